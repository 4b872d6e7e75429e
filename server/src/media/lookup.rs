//! The library as scenes and programs see it: which items can play now, and with which files.

use std::{collections::BTreeMap, sync::Arc};

use placard_media::{Media, MediaSet, intake::Role};
use placard_program::{BlobRef, MediaRef};
use placard_render::Fonts;
use placard_scene::{
    Document, MediaKind,
    widgets::{Config, Fit},
};
use serde::{Deserialize, Serialize};

use super::{
    FROM, State,
    files::{Copies, FileId},
    web::LinkSettings,
};
use crate::{
    clock::Time,
    db::{Json, Tx},
    error::Result,
    id::MediaId,
    services::Services,
};

/// Whether the item `t`, with its file `f`, plays at the time `$1`.
const PLAYS: &str = "f.state = 'ready' AND NOT t.archived AND (t.expires_at IS NULL OR t.expires_at > $1)";

/// What the library holds of some items.
#[derive(Default)]
pub struct Lookup {
    ready: BTreeMap<String, Ready>,
    faults: BTreeMap<String, String>,
}

/// An item that can play.
#[derive(Clone, Deserialize)]
pub struct Ready {
    id: MediaId,
    file_version: u32,
    pub kind: MediaKind,
    fit: Option<Fit>,
    pub duration_ms: Option<u64>,
    pub pages: Option<u32>,
    pub expires_at: Option<Time>,
    copies: Copies,
    captions_id: Option<MediaId>,
    pub link: Option<LinkSettings>,
    generation: Option<u32>,
}

impl Ready {
    pub(super) fn file(&self) -> FileId {
        FileId { media_id: self.id.clone(), file_version: self.file_version }
    }

    pub fn playable(&self) -> BlobRef {
        self.copies.roles[&Role::Playable]
    }

    /// The copy for browsers.
    pub fn web(&self) -> BlobRef {
        self.copies.roles.get(&Role::Web).copied().unwrap_or_else(|| self.playable())
    }

    pub fn turned(&self, rotation: placard_program::Rotation) -> Option<BlobRef> {
        self.copies.turned.get(&rotation.into()).copied()
    }
}

impl Lookup {
    /// These items, and the captions of those that are videos.
    pub fn of<'a>(tx: Tx, ids: impl IntoIterator<Item = &'a str>, now: Time) -> Result<Self> {
        let (ids, mut lookup) = (ids.into_iter().collect::<Vec<_>>(), Self::default());
        if ids.is_empty() {
            return Ok(lookup);
        }
        let from = format!(
            "{FROM} AND t.id IN (SELECT value FROM $each($2)
                                 UNION SELECT captions_id FROM media WHERE id IN (SELECT value FROM $each($2)))"
        );
        let sql = format!(
            "SELECT t.*, f.duration_ms, f.pages, f.copies, (SELECT settings FROM web_links WHERE media_id = t.id) AS link,
               (SELECT generation FROM web_links WHERE media_id = t.id) AS generation FROM {from} AND {PLAYS}"
        );
        lookup.ready =
            tx.all::<Ready>(&sql, &[&now, &Json(&ids)])?.into_iter().map(|item| (item.id.0.clone(), item)).collect();

        let sql = format!("SELECT t.id, f.state, f.failure, t.archived, f.kind FROM {from} AND NOT ({PLAYS})");
        for (id, state, failure, is_archived, kind) in
            tx.all::<(_, _, Option<String>, bool, Option<_>)>(&sql, &[&now, &Json(&ids)])?
        {
            let fault = match state {
                State::AwaitingUpload => "still awaits its upload".into(),
                State::Processing if kind == Some(MediaKind::Web) => {
                    "has no snapshot yet; get_media can wait for it".into()
                }
                State::Processing => "is still being converted; get_media can wait for it".into(),
                State::AwaitingReview => "waits for a person's review".into(),
                State::Failed => format!("cannot be shown: {}", failure.unwrap_or_default().trim_end_matches('.')),
                State::Ready if is_archived => "is archived; update_media (by api_write) can bring it back".into(),
                State::Ready => "has expired; update_media (by api_write) can give it more time".into(),
            };
            lookup.faults.insert(id, fault);
        }
        Ok(lookup)
    }

    /// The item, or else why it cannot play, as the rest of the sentence "Media X …".
    pub fn get(&self, id: &str) -> Result<&Ready, String> {
        self.ready
            .get(id)
            .ok_or_else(|| self.faults.get(id).map_or("is not in the media library", |fault| fault).into())
    }

    /// The same, for an item that is to fill a screen.
    pub fn shown(&self, id: &str) -> Result<&Ready, String> {
        match self.get(id)? {
            item if item.kind.widget_type().is_some() => Ok(item),
            item => Err(format!("is {}, which has no picture of its own", item.kind.in_words())),
        }
    }

    pub fn videos(&self) -> impl Iterator<Item = &Ready> {
        self.ready.values().filter(|item| item.kind == MediaKind::Video)
    }

    /// The files that a document is drawn from. Its media must have been looked up.
    pub fn assets(&self, tx: Tx, document: &Document, now: Time) -> Result<Assets> {
        let reference = |id: &str| {
            let item = self.ready.get(id)?;
            let captions = item.captions_id.as_ref().and_then(|id| self.ready.get(&id.0)).map(Ready::playable);
            let link = item.link.as_ref().zip(item.generation).map(|(link, generation)| link.for_screen(generation));
            let blob = item.copies.roles.get(&Role::Playable).copied();
            Some((id.to_owned(), MediaRef { blob, fit: item.fit, kind: item.kind, captions, link }))
        };
        // Newest first, so that a font that is uploaded again wins over its earlier self.
        let sql =
            "SELECT f.copies FROM media_files f JOIN media t ON t.id = f.media_id AND t.file_version = f.file_version
                   WHERE f.organization_id = $org AND f.font_key IN (SELECT value FROM $each($2))";
        let fonts =
            tx.all::<(Copies,)>(&format!("{sql} AND {PLAYS} ORDER BY t.id DESC"), &[&now, &Json(font_keys(document))])?;
        Ok(Assets {
            media: document.media_ids().filter_map(reference).collect(),
            fonts: fonts.iter().map(|(copies,)| copies.roles[&Role::Playable]).collect(),
        })
    }
}

/// The files that a document is drawn from.
#[derive(Default, Serialize)]
pub struct Assets {
    pub media: BTreeMap<String, MediaRef>,
    /// The uploaded fonts that it names. No other can change how it looks.
    fonts: Vec<BlobRef>,
}

impl Assets {
    /// Opens them for the renderer. It blocks. A file that has gone from the disk is left out.
    pub fn open(&self, services: &Services) -> (MediaSet, Arc<Fonts>) {
        let path_of = |hash| services.blobs.local(hash);
        let open = |(id, media): (&String, &MediaRef)| {
            let opened = Media::of(media, path_of).inspect_err(|error| tracing::error!("cannot open {id}: {error}"));
            Some((id.clone(), opened.ok()?))
        };
        (self.media.iter().filter_map(open).collect(), services.studio.fonts_with(&self.fonts, path_of))
    }
}

/// What stands for a font family in the table of uses.
pub fn font_key(family: &str) -> String {
    format!("font:{}", family.to_lowercase())
}

/// The keys of all the families that a document names, whether or not they exist.
pub fn font_keys(document: &Document) -> Vec<String> {
    let lists = document.widgets.iter().filter_map(|widget| match &widget.config {
        Config::Text(text) => Some(&text.font_family),
        other => other.look().map(|look| &look.font_family),
    });
    let mut keys: Vec<_> = lists.flat_map(|list| Fonts::names_in(list)).map(font_key).collect();
    keys.sort();
    keys.dedup();
    keys
}

pub fn uploaded_families(tx: Tx, now: Time) -> Result<Vec<String>> {
    let sql = "SELECT DISTINCT f.font_family FROM media_files f JOIN media t ON t.id = f.media_id AND t.file_version = f.file_version
               WHERE f.organization_id = $org AND f.font_key IS NOT NULL";
    tx.all(&format!("{sql} AND {PLAYS} ORDER BY f.font_family"), &[&now])
}
