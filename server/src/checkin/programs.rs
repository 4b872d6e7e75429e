//! Builds a display's program for its screen: scenes with their files for a player, and compositions for a browser.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use bytes::Bytes;
use moka::future::Cache;
use placard_program::{
    BlobHash, BlobRef, Composition, Content, Crop, LevelKind, Program, Rotation, Source, Timeline, Visit,
    checkin::{Capabilities, ScreenKind},
};
use placard_scene::{Document, Size, Widget};

use super::Held;
use crate::{
    blobs,
    data::Binder,
    db::Tx,
    error::{Error, Result, blocking},
    id::DisplayId,
    media::{self, Assets, Ready},
    programs::{
        claims,
        repertoire::{Picture, Repertoire},
        sizes,
    },
    services::Services,
    studio::Studio,
    turns::urgent_if,
};

/// The files that are made here have no owner until a program with them is sent, so they are stored again
/// well before they could be collected.
const REMEMBERED: Duration = blobs::GRACE.checked_div(4).unwrap();
const CACHE_BYTES: u64 = 32 << 20;

pub struct Programs {
    services: Arc<Services>,
    /// By the hash of all that shapes them.
    sources: Cache<BlobHash, Arc<Source>>,
    /// Font files by their address in memory, which spares hashing 20 MB for each scene. Holding a file keeps its
    /// address from going to another.
    fonts: Cache<usize, (BlobRef, Bytes)>,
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
        let shape = sizes::for_screen(display.kind, screen, self.services.limits.max_canvas_side);
        let now = self.services.clock.now();
        let id = display.id.clone();
        let mut repertoire =
            Repertoire::new(&display.name, shape, display.crop, now).bound_by(Binder::for_display(&id));
        let read = move |tx: Tx| {
            let plan = claims::plan(tx, &id, now)?.without_past(now);
            let stack = repertoire.stack_with_taps(tx, &plan)?;
            let mut reserves = Vec::new();
            for claim in &plan.reserves {
                let name = repertoire.claimed(tx, claim)?;
                reserves.extend(repertoire.playlists.run(&name, &plan.zone, None, now.0).order.items);
            }
            let with_assets = |(name, picture): (String, Picture)| Ok((name, picture.assets(tx, now)?, picture));
            Ok((stack, reserves, repertoire.pictures.into_iter().map(with_assets).collect::<Result<Vec<_>>>()?))
        };
        let (stack, reserves, pictures) = self.services.read(&display.scope(), read).await?;

        let (mut contents, mut zones) = (BTreeMap::new(), BTreeSet::new());
        let is_urgent = stack.levels.iter().any(|level| level.kind == LevelKind::Emergency);
        for (name, assets, picture) in pictures {
            zones.extend(picture.zones.clone());
            contents.insert(name, urgent_if(is_urgent, self.content(display, screen, picture, assets)).await?);
        }
        let sounds = stack.playlists.0.values().filter_map(|playlist| playlist.sound);
        let blobs = contents.values().flat_map(|content| content.source.blobs()).chain(sounds);
        self.sent.insert(display.id.clone(), Arc::new(blobs.map(|blob| (blob.hash, blob)).collect()));
        let (stack, timeline) = match display.kind {
            ScreenKind::Native => (Some(stack), None),
            ScreenKind::Web => {
                zones.extend(stack.playlists.0.keys().filter(|name| Visit::is_playlist(name)).cloned());
                (None, Some(blocking(move || Ok(Timeline::of(&stack, zones.iter().map(String::as_str), now.0))).await?))
            }
        };
        let reserves = reserves.into_iter().map(|item| item.content_id).collect();
        Ok(Program { rotation: display.rotation, volume: display.volume, stack, timeline, reserves, contents })
    }

    async fn content(
        &self,
        display: &Held,
        screen: &Capabilities,
        picture: Picture,
        assets: Assets,
    ) -> Result<Content> {
        let videos = picture.videos();
        let Picture { version, document, size, crop, is_in_zone, .. } = picture;
        let is_known = |widget: &Widget| screen.widgets.iter().any(|known| known == widget.config.widget_type());
        let size = match display.kind {
            ScreenKind::Native if document.widgets.iter().all(is_known) => None,
            ScreenKind::Web if crop.is_none() && !is_in_zone => {
                Some(sizes::for_browser(document.canvas.size(), screen))
            }
            ScreenKind::Native | ScreenKind::Web => Some(size),
        };
        let mut source = Source::clone(&*self.source(document, assets, size, crop).await?);
        if let (ScreenKind::Web, Source::Composed(composition)) = (display.kind, &mut source) {
            self.use_web_copies(display, composition, &videos).await?;
        }
        Ok(Content { version, source })
    }

    /// Gives a browser each video's web copy. Many TVs cannot turn a video, so a turned display gets a turned copy,
    /// and the upright one until that has been made.
    async fn use_web_copies(
        &self,
        display: &Held,
        composition: &mut Composition<BlobRef>,
        videos: &[Ready],
    ) -> Result<()> {
        let rotation = display.rotation.unwrap_or_default();
        for layer in composition.videos_mut() {
            let Some(video) = videos.iter().find(|video| video.playable() == layer.file) else { continue };
            (layer.file, layer.turned) =
                video.turned(rotation).map_or((video.web(), Rotation::None), |file| (file, rotation));
            if layer.turned != rotation {
                media::order_turned_copy(&self.services, &display.scope(), video, rotation).await?;
            }
        }
        Ok(())
    }

    /// A scene composed at `size`, or with none, left for the screen to compose.
    async fn source(
        &self,
        document: Document,
        assets: Assets,
        size: Option<Size>,
        crop: Option<Crop>,
    ) -> Result<Arc<Source>> {
        let key = BlobHash::of(&serde_json::to_vec(&(&document, &assets, size, crop))?);
        let (kept, now) = (self.sources.get(&key).await, self.services.clock.now());
        if kept.and_then(|source| source.validity()).is_some_and(|validity| !validity.holds(now.0)) {
            self.sources.invalidate(&key).await;
        }
        let make = async {
            Ok::<_, Error>(Arc::new(match size {
                Some(size) => Source::Composed(self.compose(document, assets, size, crop).await?),
                None => self.with_fonts(document, assets, crop).await?,
            }))
        };
        // Boxed, so that each of thousands of held check-ins does not carry room for this.
        Ok(Box::pin(self.sources.try_get_with(key, make)).await?)
    }

    async fn with_fonts(&self, document: Document, assets: Assets, crop: Option<Crop>) -> Result<Source> {
        let services = self.services.clone();
        let choose = move || {
            let (media, fonts) = assets.open(&services);
            Ok((fonts.needed_by(&document, &media), document, assets.media))
        };
        let (files, document, media) = blocking(choose).await?;
        let store = async |file: Bytes| {
            let key = file.as_ptr().addr();
            let put = async { Ok::<_, Error>((self.services.blobs.put(vec![file.clone()]).await?[0], file)) };
            Ok::<_, Error>(self.fonts.try_get_with(key, put).await?.0)
        };
        Ok(Source::Scene {
            fonts: futures::future::try_join_all(files.into_iter().map(store)).await?,
            document,
            media,
            crop,
        })
    }

    async fn compose(
        &self,
        document: Document,
        assets: Assets,
        size: Size,
        crop: Option<Crop>,
    ) -> Result<Composition<BlobRef>> {
        let services = self.services.clone();
        let paint = move |studio: &Studio| {
            let (media, fonts) = assets.open(&services);
            let composed = studio.composer.compose_part(&document, &fonts, &media, size, crop, services.clock.now().0);
            composed.faults.iter().for_each(|fault| tracing::warn!("{fault}"));
            Ok(placard_render::export(composed.composition))
        };
        let composition = self.services.studio.work(paint).await?;
        let mut stored =
            self.services.blobs.put(composition.bitmaps().into_iter().cloned().collect()).await?.into_iter();
        composition.try_map(|_| stored.next().ok_or_else(|| Error::internal("a bitmap was not stored")))
    }
}
