//! What the taps of a document lead to on this server.

use std::collections::{BTreeMap, BTreeSet};

use placard_scene::{FindingType, Limits, Tap, TapFault, widgets::Config};
use serde_json::Value;

use crate::{
    clock::Time,
    content::{self, Body, ContentKind},
    db::Tx,
    error::Result,
    media::Lookup,
};

/// What validation asks about a document's taps.
#[derive(Default)]
pub struct Targets {
    pub faults: BTreeMap<String, TapFault>,
    pub are_too_many: bool,
}

impl Targets {
    pub fn of(tx: Tx, written: &Value, now: Time, limits: Limits) -> Result<Self> {
        let ids = placard_scene::tap_ids(written);
        // Such a document is refused for its size, before any tap is looked at.
        if ids.len() > limits.widgets {
            return Ok(Self::default());
        }
        let mut targets = Self { are_too_many: are_too_many(tx, &ids)?, ..Self::default() };
        for id in ids {
            targets.faults.extend(fault(tx, id, now)?.map(|fault| (id.to_owned(), fault)));
        }
        Ok(targets)
    }
}

/// What can never play blocks a scene. What cannot play yet does not, so that scenes can name each other as drafts.
fn fault(tx: Tx, id: &str, now: Time) -> Result<Option<TapFault>> {
    let missing = |cause: &str| {
        let hint = "Use the id of a scene, picture, video, document or playlist from `list_scenes`, `list_media` or \
                    `list_playlists`, or \"back\" to return to the program.";
        TapFault { kind: FindingType::TapTargetMissing, cause: cause.into(), hint }
    };
    let not_ready = |cause: &str, hint| TapFault { kind: FindingType::TapTargetNotReady, cause: cause.into(), hint };
    let body = || content::published(tx, id).map(|published| published.map(|published| published.body));
    Ok(match content::find(tx, id)?.map(|found| (found.kind, found.version)) {
        None | Some((ContentKind::Card, _)) => Some(missing("does not exist")),
        Some((ContentKind::Schedule, _)) => Some(missing("is a schedule")),
        Some((ContentKind::Scene, version)) => version.is_none().then(|| {
            not_ready("has never been published", "Publish it with `publish_scene`. Until then the tap does nothing.")
        }),
        Some((ContentKind::Playlist, _)) => {
            let is_empty = !matches!(body()?, Some(Body::Playlist(sequence)) if !sequence.items.is_empty());
            is_empty.then(|| not_ready("is an empty playlist", "Add items to it. Until then the tap does nothing."))
        }
        Some((ContentKind::Media, _)) => {
            let media = Lookup::of(tx, [id], now)?;
            media.shown(id).err().map(|cause| match media.get(id) {
                Ok(_) => missing(&cause),
                Err(_) => not_ready(&cause, "Mend that, or name other content. Until then the tap does nothing."),
            })
        }
    })
}

/// Whether these targets, and those of their own taps in turn, pass the limit.
fn are_too_many(tx: Tx, ids: &BTreeSet<&str>) -> Result<bool> {
    let mut targets: BTreeSet<_> = ids.iter().map(|id| (*id).to_owned()).collect();
    let (mut waiting, mut seen) = (Vec::from_iter(targets.clone()), BTreeSet::new());
    while let Some(id) = waiting.pop().filter(|_| targets.len() <= Tap::MAX_TARGETS) {
        let published = if seen.insert(id.clone()) { content::published(tx, &id)? } else { None };
        match published.map(|published| published.body) {
            Some(Body::Scene(document)) => {
                targets.extend(document.tap_targets().map(str::to_owned));
                waiting.extend(document.tap_targets().map(str::to_owned));
                waiting.extend(document.widgets.into_iter().filter_map(|widget| match widget.config {
                    Config::Playlist(zone) => Some(zone.playlist_id),
                    _ => None,
                }));
            }
            Some(Body::Playlist(sequence)) => waiting.extend(sequence.items.into_iter().map(|item| item.content_id.0)),
            _ => {}
        }
    }
    Ok(targets.len() > Tap::MAX_TARGETS)
}
