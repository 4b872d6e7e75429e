//! Cards as content: how one is stored, and the scene that it makes on a screen.

mod layout;
mod measure;
mod overlay;
mod painting;
mod palette;

pub use overlay::Overlay;
use placard_scene::{Brand, Document, Size};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    clock::Time,
    content::{self, Body, Card, CardStyle, ContentKind, Published},
    db::Tx,
    error::Result,
    id::ContentId,
    media::Lookup,
    scenes::brand,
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
    let uses = kit_of(tx, &card)?.as_ref().map(brand::keys).unwrap_or_default();
    content::publish(tx, &id, &Published { version, anchor: now, body: Body::Card(card) }, &uses).map(|()| id)
}

/// An emergency has none: it looks the same everywhere, and waits for no file.
fn kit_of(tx: Tx, card: &Card) -> Result<Option<Brand>> {
    matches!(card.style, CardStyle::Post(_)).then(|| brand::kit(tx)).transpose()
}

/// The scene of a card on a screen of this shape, and its media.
pub fn scene(tx: Tx, card: &Card, screen: Size, is_drill: bool, now: Time) -> Result<(Document, Lookup)> {
    let mut kit = kit_of(tx, card)?.unwrap_or_else(|| Brand::standard().clone());
    let media = Lookup::of(tx, kit.logo_id.as_deref(), now)?;
    kit.logo_id.take_if(|id| media.get(id).is_err());
    Ok((painting::document(card, &kit, screen, is_drill), media))
}

/// A warning for a card that has more words than passers-by can read.
pub fn too_wordy(card: &Card) -> Option<String> {
    const MOST: usize = 400;
    let length = card.headline.chars().count() + card.body.as_ref().map_or(0, |body| body.chars().count());
    let warning = || format!("With {length} characters, the text is small. Up to {MOST} can be read across a room.");
    (length > MOST).then(warning)
}
