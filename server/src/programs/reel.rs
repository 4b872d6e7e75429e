//! Content as one screen plays it: a row of scenes, each with its files and its length.

use placard_program::BlobRef;
use placard_scene::{Document, MediaKind, Size};

use crate::{
    clock::Time,
    content::{self, Body, Published, Sequence, SequenceItem},
    db::Tx,
    error::Result,
    id::ContentId,
    media::{Assets, Lookup, Ready},
};

const STILL_SECONDS: f32 = 10.0;
/// Parts an item's content id from what its playlist says about its looks.
const VARIANT: char = '#';

pub struct Reel {
    pub anchor: Time,
    /// Never empty.
    pub turns: Vec<Turn>,
    pub sound: Option<BlobRef>,
}

pub struct Turn {
    /// Names the picture in a program. It begins with the content's id.
    pub key: String,
    pub version: u32,
    pub document: Document,
    pub assets: Assets,
    pub videos: Vec<Ready>,
    pub duration_ms: u32,
}

/// Makes a turn's key, as a screen reports it, the id of its content.
pub fn to_content_id(key: &mut String) {
    key.truncate(key.find(VARIANT).unwrap_or(key.len()));
}

impl Reel {
    /// What cannot play is left out. `None` if that leaves nothing.
    pub fn of(tx: Tx, id: &ContentId, screen: Size, now: Time) -> Result<Option<Self>> {
        let Some(published) = content::published(tx, id)? else { return Ok(None) };
        let (anchor, mut turns, mut sound) = (published.anchor, Vec::new(), None);
        if let Body::Playlist(Sequence { items, sound_id }) = published.body {
            for item in items {
                let Some(published) = content::published(tx, &item.content_id)? else { continue };
                turns.extend(Turn::of(tx, &item, published, screen, now)?);
            }
            if let Some(id) = sound_id {
                sound = Lookup::of(tx, [&*id], now)?.get(&id).ok().map(Ready::playable);
            }
        } else {
            let item =
                SequenceItem { content_id: id.clone(), duration_seconds: None, fit: None, seconds_per_page: None };
            turns.extend(Turn::of(tx, &item, published, screen, now)?);
        }
        Ok((!turns.is_empty()).then_some(Self { anchor, turns, sound }))
    }

    /// A scene that the server makes itself.
    pub fn of_card(key: &str, document: Document) -> Self {
        let (assets, videos) = (Assets::default(), Vec::new());
        let turn = Turn { key: key.into(), version: 1, document, assets, videos, duration_ms: 0 };
        Self { anchor: Time(0), turns: vec![turn], sound: None }
    }
}

impl Turn {
    fn of(tx: Tx, item: &SequenceItem, published: Published, screen: Size, now: Time) -> Result<Option<Self>> {
        let SequenceItem { content_id: id, duration_seconds, fit, seconds_per_page } = item;
        let (mut key, mut seconds) = (id.to_string(), f64::from(STILL_SECONDS));
        let (document, lookup) = match published.body {
            Body::Scene(document) => {
                let lookup = Lookup::of(tx, document.media_ids(), now)?;
                (document, lookup)
            }
            Body::Media { .. } => {
                let lookup = Lookup::of(tx, [&**id], now)?;
                let Ok(media) = lookup.shown(id) else { return Ok(None) };
                let per_page = seconds_per_page.unwrap_or(STILL_SECONDS);
                match (media.kind, media.duration_ms, media.pages) {
                    (MediaKind::Video, Some(length_ms), _) => seconds = length_ms as f64 / 1000.0,
                    (MediaKind::Document, _, Some(pages)) => seconds = f64::from(pages) * f64::from(per_page),
                    _ => {}
                }
                if fit.is_some() || seconds_per_page.is_some() {
                    key = format!("{id}{VARIANT}{fit:?} {per_page}");
                }
                let Some(document) = Document::of_media(id, media.kind, screen, *fit, Some(per_page)) else {
                    return Ok(None);
                };
                (document, lookup)
            }
            Body::Playlist(_) => return Ok(None),
        };
        Ok(Some(Self {
            key,
            version: published.version,
            assets: lookup.assets(tx, &document, now)?,
            videos: lookup.videos().cloned().collect(),
            duration_ms: (duration_seconds.unwrap_or(seconds) * 1000.0).round() as u32,
            document,
        }))
    }
}
