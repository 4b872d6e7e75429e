//! Cards as content: how one is stored, and the scene that it makes on a screen.

mod layout;
mod measure;
mod overlay;
mod painting;

pub use overlay::Overlay;
pub use painting::document;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    clock::Time,
    content::{self, Body, Card, ContentKind, Published},
    db::Tx,
    error::Result,
    id::ContentId,
};

/// The smaller text of a card, which may have several paragraphs.
#[derive(Clone, Deserialize, JsonSchema)]
pub struct Paragraphs(#[schemars(length(max = 1000))] String);

impl Paragraphs {
    /// Without control characters, spaces at the ends of lines, or runs of empty lines. `None` if nothing is left.
    pub fn tidy(&self) -> Option<String> {
        let text = self.0.replace("\r\n", "\n");
        let lines = text.split(['\n', '\r', '\u{2028}', '\u{2029}']);
        let mut lines: Vec<_> = lines.map(|line| line.replace(char::is_control, " ").trim().to_owned()).collect();
        lines.dedup_by(|line, before| line.is_empty() && before.is_empty());
        Some(lines.join("\n").trim().to_owned()).filter(|text| !text.is_empty())
    }
}

/// The id of a takeover's or template's card.
pub fn id_for(owner_id: &str) -> ContentId {
    ContentId(format!("crd_{}", owner_id.split_once('_').map_or(owner_id, |(_, ulid)| ulid)))
}

/// Stores a takeover's or template's card, and gives its id.
pub fn store(tx: Tx, owner_id: &str, card: Card, version: u32, now: Time) -> Result<ContentId> {
    let id = id_for(owner_id);
    content::declare(tx, &id, ContentKind::Card, &card.headline)?;
    content::publish(tx, &id, &Published { version, anchor: now, body: Body::Card(card) }, &[]).map(|()| id)
}

/// A warning for a card that has more words than passers-by can read.
pub fn too_wordy(card: &Card) -> Option<String> {
    const MOST: usize = 400;
    let length = card.headline.chars().count() + card.body.as_ref().map_or(0, |body| body.chars().count());
    let warning = || format!("With {length} characters, the text is small. Up to {MOST} can be read across a room.");
    (length > MOST).then(warning)
}
