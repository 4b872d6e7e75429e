//! The thread that turns pieces into compositions, so that drawing never waits for a photo to decode.

mod card;
mod fit;
mod notice;

use std::{
    panic::{self, AssertUnwindSafe},
    path::Path,
    sync::{Arc, mpsc},
    thread,
    time::Instant,
};

use anyhow::{Context, anyhow};
use bytes::Bytes;
pub use card::Card;
pub use fit::fitted;
pub use notice::Notice;
use placard_media::{Media, MediaSet, files, video};
use placard_program::{BlobHash, BlobRef, LayerContent, MediaRef, Source};
use placard_render::{Composed, Composer, Fonts, Layer, local, merge_stills};
use placard_scene::{Document, MediaKind, Severity, Size};
use serde_json::json;

use crate::{
    app::{Event, Remote},
    memory,
    show::{Material, Piece},
    store::{Blobs, Snapshots, Store, page_of},
};

/// Asks for one piece at one size.
#[derive(Clone, Debug)]
pub struct Order {
    /// What to compose.
    pub piece: Arc<Piece>,
    /// The upright size of the screen, or the size of a zone.
    pub size: Size,
}

/// Why there is no composition.
#[derive(Debug)]
pub enum Failure {
    /// This file is not in the cache, or not yet.
    Lacking(BlobHash),
    /// It cannot be shown, for this reason.
    Broken(anyhow::Error),
}

/// Takes orders, and answers each with [`Event::Composed`].
pub struct Studio(mpsc::Sender<(Order, i64)>);

impl Studio {
    /// Starts the thread. A player with no server has no store.
    pub fn start(store: Option<Arc<Store>>, remote: Remote) -> std::io::Result<Self> {
        let (orders, inbox) = mpsc::channel::<(Order, i64)>();
        thread::Builder::new().name("studio".into()).spawn(move || {
            for (order, now_ms) in inbox {
                let started = Instant::now();
                // A decoder that panics on one file must not end the show.
                let result = panic::catch_unwind(AssertUnwindSafe(|| compose(&order, now_ms, store.as_deref())));
                tracing::debug!(id = order.piece.id, took = ?started.elapsed(), "composed");
                remote
                    .send(Event::Composed(result.unwrap_or_else(|_| Err(anyhow!("the renderer failed on it").into()))));
                memory::release();
            }
        })?;
        Ok(Self(orders))
    }

    /// Queues an order, at this time of day.
    pub fn order(&self, order: Order, now_ms: i64) {
        self.0.send((order, now_ms)).expect("the studio runs for as long as it can be reached");
    }
}

impl Order {
    /// Tells orders apart. Pieces are known by identity.
    pub fn key(&self) -> (usize, Size) {
        (Arc::as_ptr(&self.piece).addr(), self.size)
    }
}

impl From<anyhow::Error> for Failure {
    fn from(cause: anyhow::Error) -> Self {
        Self::Broken(cause)
    }
}

/// Reads a local scene, or says all that keeps it from being shown.
pub fn open_scene(path: &Path) -> anyhow::Result<(Document, &'static Fonts, MediaSet)> {
    let local::LocalDocument { checked, media, fonts } = local::open(path)?;
    let blocking = checked.validation.findings.iter().filter(|finding| finding.severity == Severity::Blocking);
    let findings: String = blocking.map(|f| format!("\n  {}: {} {}", f.path, f.message, f.hint)).collect();
    Ok((checked.document.with_context(|| format!("{} is not a valid scene:{findings}", path.display()))?, fonts, media))
}

fn compose(Order { piece, size }: &Order, now_ms: i64, store: Option<&Store>) -> Result<Composed, Failure> {
    let blobs = || store.map(|store| &store.blobs).context("a player with no server has no cache");
    let open = |blob: &BlobRef| blobs()?.open(*blob).ok_or(Failure::Lacking(blob.hash));
    // No picture cache, and fonts that end with this call: only the merged result stays in memory.
    let paint = |document: &Document, fonts: &Fonts, media: &MediaSet| {
        Composer::new(0).compose(document, fonts, media, *size, now_ms)
    };
    let Composed { composition, faults } = match &piece.material {
        Material::Sent(Source::Scene { document, media, fonts, crop })
        | Material::Makeshift(Source::Scene { document, media, fonts, crop }) => {
            let fonts = Fonts::new(match piece.material {
                Material::Makeshift(_) => fonts.iter().flat_map(open).chain(placard_media::fonts::bundled()).collect(),
                _ => fonts.iter().map(open).collect::<Result<_, _>>()?,
            });
            let mut files = MediaSet::new();
            for (id, item) in media {
                let file = match page_of(id, item).zip(store) {
                    Some(((key, _), store)) => snapshot(item, &Snapshots(store).path(key)),
                    None => Some(read(item, blobs()?)?),
                };
                files.extend(file.map(|file| (id.clone(), file)));
            }
            let (mut document, is_untaken) =
                (document.clone(), |id: &str| media.contains_key(id) && !files.contains_key(id));
            let untaken =
                document.widgets.extract_if(.., |widget| widget.config.media_id().is_some_and(is_untaken)).count();
            let mut composed = Composer::new(0).compose_part(&document, &fonts, &files, *size, *crop, now_ms);
            composed.faults.extend((untaken > 0).then(|| "A web page is left out: it has no snapshot yet".into()));
            composed
        }
        Material::Sent(Source::Composed(layers)) | Material::Makeshift(Source::Composed(layers)) => {
            let files = layers.try_map(|blob| open(blob).map(|file| Bytes::copy_from_slice(&file)))?;
            let mut layers = placard_render::import(&files).map_err(|fault| anyhow!(fault))?;
            // Only the server can compose it again, and sends it when it has.
            layers.validity = None;
            for video in layers.videos_mut() {
                open(&video.file)?;
                let path = video.path.insert(blobs()?.path(video.file.hash));
                video::probe(path).context("its video does not play")?;
            }
            Composed { composition: fitted(&layers, *size).into_owned(), faults: Vec::new() }
        }
        Material::Unreadable => return Err(anyhow!("this version of the player cannot read it").into()),
        Material::SceneFile(path) => {
            let (document, fonts, media) = open_scene(path)?;
            paint(&document, fonts, &media)
        }
        Material::MediaFile(path, seconds_per_page) => {
            let media = files::read_media(path).map_err(|fault| anyhow!("it {fault}"))?;
            let document = Document::of_media("file", media.kind, *size, None, Some(*seconds_per_page));
            let Document { transitions, .. } = own_scene(*size, "black", Vec::new());
            let document = Document { transitions, ..document.context("it cannot be seen")? };
            let fonts = Fonts::new(media.captions.as_ref().map_or_else(Vec::new, |_| placard_media::fonts::bundled()));
            paint(&document, &fonts, &[("file".into(), media)].into())
        }
        Material::Card(card) => {
            paint(&card.scene(*size), &Fonts::new(placard_media::fonts::bundled()), &MediaSet::new())
        }
        Material::Notice(notice) => {
            let (document, fonts) = (notice.scene(*size), fonts_at_hand(notice.text(), store));
            Composer::new(0).compose(&document, &fonts, &MediaSet::new(), notice.area(*size).size(), now_ms)
        }
    };
    // With all of its widgets left out, a scene would be a blank screen.
    let is_background = |layer: &Layer| layer.content == LayerContent::Solid(composition.background);
    if !faults.is_empty() && composition.layers.iter().all(is_background) {
        return Err(anyhow!(faults.join(". ")).into());
    }
    Ok(Composed { composition: merge_stills(composition), faults })
}

/// The bundled fonts and, for a text that may need more, those of the program and of this machine.
fn fonts_at_hand(text: &str, store: Option<&Store>) -> Fonts {
    let mut files = placard_media::fonts::bundled();
    if let Some(store) = store.filter(|_| !text.is_ascii()) {
        let sent = store.saved().map(|edition| edition.fonts()).unwrap_or_default();
        files.extend(sent.into_iter().filter_map(|font| store.blobs.open(font)).chain(placard_media::fonts::system()));
    }
    Fonts::new(files)
}

/// A media item whose files are in the cache, and intact.
fn read(item: &MediaRef, blobs: &Blobs) -> Result<Media, Failure> {
    if let Some(absent) = item.blob.into_iter().chain(item.captions).find(|blob| blobs.open(*blob).is_none()) {
        return Err(Failure::Lacking(absent.hash));
    }
    let mut media = Media::of(item, |hash| blobs.path(hash)).ok().context("a file of it cannot be opened")?;
    // Pages and GIF frames are painted later, and reading the map of a file that has been cut short ends the process.
    if item.kind == MediaKind::Document || media.bytes.starts_with(b"GIF8") {
        media.bytes = Bytes::copy_from_slice(&media.bytes);
    }
    Ok(media)
}

/// A web link with the snapshot that this player has taken of it. Without one, its widget is left out.
fn snapshot(item: &MediaRef, path: &Path) -> Option<Media> {
    let file = std::fs::read(path).ok()?;
    Some(Media { fit: item.fit, kind: item.kind, link: item.link.clone(), ..Media::picture(file) })
}

/// A scene of the player's own making, which fades in and out.
fn own_scene(canvas: Size, background: &str, widgets: Vec<serde_json::Value>) -> Document {
    let scene = json!({
        "canvas": { "width": canvas.width, "height": canvas.height, "backgroundColor": background },
        "widgets": widgets,
        "transitions": { "in": { "kind": "fade" }, "out": { "kind": "fade" } },
    });
    serde_json::from_value(scene).expect("the player's own scenes are valid")
}
