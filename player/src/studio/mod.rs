//! The thread that turns pieces into compositions, so that drawing never waits for a photo to decode.

mod card;
mod fit;

use std::{
    panic::{self, AssertUnwindSafe},
    path::Path,
    sync::{Arc, mpsc},
    thread,
    time::Instant,
};

use anyhow::{Context, anyhow};
pub use card::Card;
pub use fit::fitted;
use placard_media::{Media, MediaSet, files};
use placard_program::{BlobRef, Source};
use placard_render::{Composed, Composer, Fonts, local, merge_stills};
use placard_scene::{Document, Severity, Size};
use serde_json::json;

use crate::{
    app::{Event, Remote},
    memory,
    show::{Material, Piece},
    store::Store,
};

/// Asks for one piece at one size.
#[derive(Debug)]
pub struct Order {
    /// What to compose.
    pub piece: Arc<Piece>,
    /// The upright size of the screen.
    pub size: Size,
}

/// Why there is no composition.
#[derive(Debug)]
pub enum Failure {
    /// A file is not in the cache, or not yet.
    Lacking,
    /// It cannot be shown, for this reason.
    Broken(anyhow::Error),
}

/// Takes orders, and answers each with [`Event::Composed`].
pub struct Studio(mpsc::Sender<Order>);

impl Studio {
    /// Starts the thread. A player with no server has no store.
    pub fn start(store: Option<Arc<Store>>, remote: Remote) -> std::io::Result<Self> {
        let (orders, inbox) = mpsc::channel::<Order>();
        thread::Builder::new().name("studio".into()).spawn(move || {
            for order in inbox {
                let started = Instant::now();
                // A decoder that panics on one file must not end the show.
                let result = panic::catch_unwind(AssertUnwindSafe(|| compose(&order, store.as_deref())));
                tracing::debug!(id = order.piece.id, took = ?started.elapsed(), "composed");
                remote
                    .send(Event::Composed(result.unwrap_or_else(|_| Err(anyhow!("the renderer failed on it").into()))));
                memory::release();
            }
        })?;
        Ok(Self(orders))
    }

    /// Queues an order.
    pub fn order(&self, order: Order) {
        self.0.send(order).expect("the studio runs for as long as it can be reached");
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

fn compose(Order { piece, size }: &Order, store: Option<&Store>) -> Result<Composed, Failure> {
    let open = |blob: &BlobRef| store.and_then(|store| store.blobs.open(*blob)).ok_or(Failure::Lacking);
    // No picture cache, and fonts that end with this call: only the merged result stays in memory.
    let paint =
        |document: &Document, fonts: &Fonts, media: &MediaSet| Composer::new(0).compose(document, fonts, media, *size);
    let Composed { composition, faults } = match &piece.material {
        Material::Sent(Source::Scene { document, media, fonts }) => {
            let fonts = Fonts::new(fonts.iter().map(open).collect::<Result<_, _>>()?);
            let mut files = MediaSet::new();
            for (id, item) in media {
                files.insert(
                    id.clone(),
                    Media {
                        hash: item.blob.hash,
                        bytes: open(&item.blob)?,
                        fit: item.fit,
                        kind: item.kind,
                        path: None,
                        captions: None,
                    },
                );
            }
            paint(document, &fonts, &files)
        }
        Material::Sent(Source::Composed(layers)) => {
            let layers = placard_render::import(&layers.try_map(open)?).map_err(|fault| anyhow!(fault))?;
            Composed { composition: fitted(&layers, *size).into_owned(), faults: Vec::new() }
        }
        Material::Unreadable => return Err(anyhow!("this version of the player cannot read it").into()),
        Material::SceneFile(path) => {
            let (document, fonts, media) = open_scene(path)?;
            paint(&document, fonts, &media)
        }
        Material::PictureFile(path) => {
            let picture = files::read_media(path).map_err(|fault| anyhow!("it {fault}"))?;
            let config = json!({ "mediaId": "picture" });
            let widgets = vec![json!({ "widgetType": "image", "frame": size.rect(), "config": config })];
            paint(&own_scene(*size, "black", widgets), &Fonts::new(Vec::new()), &[("picture".into(), picture)].into())
        }
        Material::Card(card) => {
            let (document, media) = card.scene(*size);
            paint(&document, &Fonts::new(placard_media::fonts::bundled()), &media)
        }
    };
    Ok(Composed { composition: merge_stills(composition), faults })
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
