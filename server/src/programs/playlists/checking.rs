//! Checks what is written into a playlist. What it already holds is left alone, even if that cannot play now.

use std::collections::HashSet;

use placard_program::Rule;
use placard_scene::MediaKind;

use crate::{
    content::{self, ContentKind, PlayWindow, Sequence, SequenceItem, Summary},
    error::{Error, Kind, Result},
    id::MediaId,
    media::Lookup,
    operation::Context,
};

/// Checks items, and gathers their rules for the preview.
#[derive(Default)]
pub struct Checks {
    pub rules: Vec<(String, Rule)>,
}

impl Checks {
    /// Adds the items that the input's `field` holds.
    pub fn append(&mut self, cx: &Context, to: &mut Sequence, items: Vec<SequenceItem>, field: &str) -> Result<()> {
        if to.items.len() + items.len() > Sequence::MAX_LENGTH {
            let message = format!("That is past the limit of {} items in one playlist.", Sequence::MAX_LENGTH);
            return Err(Error::invalid(field, message, "Put some in another playlist, and that in this one."));
        }
        let mut ids: HashSet<_> = to.items.iter().map(|item| item.id.clone()).collect();
        for (index, item) in items.into_iter().enumerate() {
            if !ids.insert(item.id.clone()) {
                let message = format!("Two items have the id \"{}\".", item.id);
                return Err(Error::invalid(
                    &format!("{field}/{index}/id"),
                    message,
                    "Give it another, or leave it out.",
                ));
            }
            self.item(cx, &item, true).map_err(Error::at(format!("{field}/{index}")))?;
            to.items.push(item);
        }
        Ok(())
    }

    /// Checks that an item's options fit its content, and if that `is_new` to it, that it can play.
    pub fn item(&mut self, cx: &Context, item: &SequenceItem, is_new: bool) -> Result<()> {
        let id = &item.content_id;
        let content = if is_new { content::playable(cx.tx, id).map(Some) } else { content::find(cx.tx, id) };
        let Some(Summary { kind, name, .. }) = content.map_err(Error::at("contentId"))? else { return Ok(()) };
        let refuse = |field: &str, what: &str, hint: &str| {
            Err(Error::invalid(field, format!("\"{name}\" is {what}, so `{field}` does not apply to it."), hint))
        };
        let what = if kind == ContentKind::Playlist { "a playlist" } else { "a scene" };
        if kind == ContentKind::Playlist && (item.duration_seconds.is_some() || item.fullscreen) {
            let field = if item.fullscreen { "fullscreen" } else { "durationSeconds" };
            return refuse(field, what, "It plays all its items as they are. Set this on those.");
        }
        if kind != ContentKind::Media && item.fit.is_some() {
            return refuse("fit", what, "Only a picture, video or document has a fit. Leave it out, or clear it.");
        }
        if item.seconds_per_page.is_some() {
            let hint = "Only a document has pages. Use `durationSeconds`.";
            match Lookup::of(cx.tx, [&**id], cx.now)?.get(id) {
                _ if kind != ContentKind::Media => return refuse("secondsPerPage", what, hint),
                Ok(file) if file.kind != MediaKind::Document => {
                    return refuse("secondsPerPage", file.kind.in_words(), hint);
                }
                _ => {}
            }
        }
        self.rules.extend(item.rule.clone().map(|rule| (name, rule)));
        Ok(())
    }
}

/// Sets those of a playlist's play window and sound that are given.
pub fn set_options(
    cx: &mut Context,
    sequence: &mut Sequence,
    window: Option<PlayWindow>,
    sound: Option<MediaId>,
) -> Result<()> {
    if let Some(PlayWindow { starts_at, ends_at }) = window {
        if starts_at.zip(ends_at).is_some_and(|(start, end)| end <= start) {
            let message = "The play window ends before it starts.";
            return Err(Error::invalid("playWindow/endsAt", message, "Give an `endsAt` after `startsAt`."));
        }
        if ends_at.is_some_and(|end| end <= cx.now) {
            cx.warn("The play window has ended, so the playlist never plays again.".into());
        }
        sequence.play_window = window;
    }
    let Some(sound) = sound else { return Ok(()) };
    let fault = match Lookup::of(cx.tx, [&*sound], cx.now)?.get(&sound) {
        Ok(item) if item.kind == MediaKind::Sound => {
            sequence.sound_id = Some(sound);
            return Ok(());
        }
        Ok(item) => format!("is {}", item.kind.in_words()),
        Err(fault) => fault,
    };
    let refusal = Kind::ValidationFailed.because(format!("Media {sound} {fault}."), "Give the id of a sound file.");
    Err(refusal.with("field", "/soundId"))
}
