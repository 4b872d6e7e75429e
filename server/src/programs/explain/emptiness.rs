//! Why some content has nothing to play.

use placard_program::{MAX_DEPTH, When};

use super::words::Watch;
use crate::{
    clock::Time,
    content::{self, Body, Sequence, SequenceItem},
    db::Tx,
    error::Result,
    media::Lookup,
};

/// How many of a playlist's items are accounted for.
const MAX_CAUSES: usize = 3;

/// The cause as a clause, for content that is known to have nothing to play at the watch's time.
pub fn cause(tx: Tx, id: &str, watch: Watch) -> Result<String> {
    cause_at_depth(tx, id, watch, 1)
}

fn cause_at_depth(tx: Tx, id: &str, watch: Watch, depth: usize) -> Result<String> {
    let Some(content::Summary { name, kind, .. }) = content::find(tx, id)? else {
        return Ok(format!("{id} has been deleted"));
    };
    if kind == content::ContentKind::Media {
        let fault = Lookup::of(tx, [id], Time(watch.at_ms))?.shown(id).err();
        // The remedy that follows the cause would break up a list.
        let fault = fault.as_deref().and_then(|fault| fault.split(';').next());
        return Ok(format!("\"{name}\" {}", fault.unwrap_or("can no longer be shown")));
    }
    let Some(Body::Playlist(Sequence { items, play_window, .. })) = content::published(tx, id)?.map(|it| it.body)
    else {
        return Ok(format!("\"{name}\" is not published"));
    };
    let When { starts_ms, ends_ms, .. } = play_window.map(When::from).unwrap_or_default();
    if let Some(end) = ends_ms.filter(|end| *end <= watch.at_ms) {
        return Ok(format!("the play window of \"{name}\" closed at {}", watch.time(end)));
    }
    if let Some(start) = starts_ms.filter(|start| watch.at_ms < *start) {
        return Ok(format!("the play window of \"{name}\" opens at {}", watch.time(start)));
    }
    if items.is_empty() {
        return Ok(format!("the playlist \"{name}\" is empty"));
    }
    if depth >= MAX_DEPTH {
        return Ok(format!("no item of \"{name}\" can play"));
    }
    let of_item = |SequenceItem { content_id, rule, .. }: &SequenceItem| {
        let rule = rule.as_ref().filter(|rule| !rule.stretch(watch.zone, watch.at_ms).holds);
        match rule.zip(content::find(tx, content_id)?) {
            Some((rule, item)) => Ok(format!("\"{}\" plays only {rule}", item.name)),
            None => cause_at_depth(tx, content_id, watch, depth + 1),
        }
    };
    let told = if depth == 1 { MAX_CAUSES } else { 1 };
    let mut causes = items.iter().take(told).map(of_item).collect::<Result<Vec<_>>>()?;
    causes.extend((items.len() > told).then(|| format!("and {} more cannot play either", items.len() - told)));
    Ok(format!("in the playlist \"{name}\", {}", causes.join("; ")))
}
