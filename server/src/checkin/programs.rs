//! Builds a display's program for its screen: scenes with their files for a player, and compositions for a browser.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

use bytes::Bytes;
use moka::future::Cache;
use placard_program::{
    BlobHash, BlobRef, Composition, Content, Loop, MediaRef, Program, Source,
    checkin::{Capabilities, ScreenKind},
};
use placard_scene::{Document, Size};

use super::{Held, sizes, standby};
use crate::{
    blobs,
    clock::Time,
    content::{self, Published},
    db::Tx,
    error::{Error, Result},
    id::DisplayId,
    media::{self, Lookup},
    services::Services,
    studio::Studio,
};

/// The files that are made here have no owner, so they are stored again well before they could be collected.
const REMEMBERED: Duration = blobs::GRACE.checked_div(4).unwrap();
const CACHE_BYTES: u64 = 32 << 20;

pub struct Programs {
    services: Arc<Services>,
    /// By the hash of all that shapes them.
    sources: Cache<BlobHash, Arc<Source>>,
    /// Font files by their address in memory, which spares hashing 20 MB for each scene.
    fonts: Cache<usize, BlobRef>,
    /// The files of the last program that each display was sent, which are all that it may fetch.
    sent: moka::sync::Cache<DisplayId, Arc<HashMap<BlobHash, BlobRef>>>,
}

impl Programs {
    pub fn new(services: Arc<Services>) -> Self {
        let json_length =
            |_: &_, source: &Arc<Source>| serde_json::to_vec(source).map_or(0, |json| 2 * json.len() as u32);
        let table_length = |_: &_, blobs: &Arc<HashMap<_, _>>| 128 + 80 * blobs.len() as u32;
        Self {
            services,
            sources: Cache::builder().max_capacity(CACHE_BYTES).weigher(json_length).time_to_live(REMEMBERED).build(),
            fonts: Cache::builder().time_to_live(REMEMBERED).build(),
            sent: moka::sync::Cache::builder()
                .max_capacity(CACHE_BYTES)
                .weigher(table_length)
                .time_to_live(REMEMBERED)
                .build(),
        }
    }

    pub fn blob_sent_to(&self, display: &DisplayId, hash: BlobHash) -> Option<BlobRef> {
        self.sent.get(display)?.get(&hash).copied()
    }

    pub async fn build(&self, display: &Held, screen: &Capabilities) -> Result<Program> {
        let (scope, content_id) = (display.scope(), display.default_content_id.clone());
        let read = move |tx: Tx| {
            let tx = tx.within(&scope);
            let Some(id) = content_id else { return Ok(None) };
            let Some(published) = content::published(tx, &id)? else { return Ok(None) };
            Ok(Some((id.0, Lookup::of(tx, published.body.media_ids())?.ready, published)))
        };
        let (id, media, Published { version, anchor, body }) =
            self.services.db.read(read).await?.unwrap_or_else(|| {
                let card = Published { version: 1, anchor: Time(0), body: standby::card(&display.name, screen.size) };
                (Program::STANDBY.into(), BTreeMap::new(), card)
            });

        let is_known =
            |widget: &placard_scene::Widget| screen.widgets.iter().any(|known| known == widget.config.widget_type());
        let size = match display.kind {
            ScreenKind::Native if body.widgets.iter().all(is_known) => None,
            ScreenKind::Native => Some(screen.size.within(self.services.limits.max_canvas_side)),
            ScreenKind::Web => Some(sizes::for_browser(body.canvas.size(), screen)),
        };
        let source = self.source(body, media, size).await?;
        self.sent
            .insert(display.id.clone(), Arc::new(source.blobs().into_iter().map(|blob| (blob.hash, blob)).collect()));
        Ok(Program {
            rotation: display.rotation,
            volume: 100,
            default: Loop::of_one(&id, anchor.0),
            contents: [(id, Content { version, source: Source::clone(&source) })].into(),
        })
    }

    /// A scene composed at `size`, or with none, left for the screen to compose.
    async fn source(
        &self,
        document: Document,
        media: BTreeMap<String, MediaRef>,
        size: Option<Size>,
    ) -> Result<Arc<Source>> {
        let key = BlobHash::of(&serde_json::to_vec(&(&document, &media, size))?);
        let make = async {
            Ok::<_, Error>(Arc::new(match size {
                Some(size) => Source::Composed(self.compose(document, &media, size).await?),
                None => Source::Scene { fonts: self.fonts_of(&document).await?, document, media },
            }))
        };
        // Boxed, so that each of thousands of held check-ins does not carry room for this.
        Ok(Box::pin(self.sources.try_get_with(key, make)).await?)
    }

    async fn fonts_of(&self, document: &Document) -> Result<Vec<BlobRef>> {
        let store = async |file: Bytes| {
            let (key, put) =
                (file.as_ptr().addr(), async { Ok::<_, Error>(self.services.blobs.put(vec![file.clone()]).await?[0]) });
            Ok(self.fonts.try_get_with(key, put).await?)
        };
        futures::future::try_join_all(
            self.services.studio.fonts.needed_by(document, &Default::default()).into_iter().map(store),
        )
        .await
    }

    async fn compose(
        &self,
        document: Document,
        media: &BTreeMap<String, MediaRef>,
        size: Size,
    ) -> Result<Composition<BlobRef>> {
        let media = media::load(&self.services.blobs, media).await?;
        let paint = move |studio: &Studio| {
            let composed = studio.composer.compose(&document, &studio.fonts, &media, size);
            composed.faults.iter().for_each(|fault| tracing::warn!("{fault}"));
            Ok(placard_render::export(composed.composition))
        };
        let composition = self.services.studio.work(paint).await?;
        let mut stored =
            self.services.blobs.put(composition.bitmaps().into_iter().cloned().collect()).await?.into_iter();
        composition.try_map(|_| stored.next().ok_or_else(|| Error::internal("a bitmap was not stored")))
    }
}
