//! Decoded and scaled pictures, cached by the hash of their file. A video counts as the picture that is typical of it.

use std::{cell::RefCell, path::Path, sync::Arc};

use placard_media::{
    Media, MediaSet,
    picture::{self, Picture},
    video::{self, VideoInfo},
};
use placard_program::BlobHash;
use placard_scene::{MediaKind, Rect, Size};
use quick_cache::{OptionsBuilder, Weighter, sync::Cache};
use resvg::usvg::Tree;
use tiny_skia::{Pixmap, Transform};

use crate::Bitmap;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Size(BlobHash),
    PixelSize(BlobHash),
    Decoded(BlobHash),
    /// The part of the picture, as the bits of its four numbers, and the size that it was scaled to.
    Scaled(BlobHash, [u32; 4], Size),
    Poster(BlobHash, Size),
}

#[derive(Clone)]
enum Entry {
    Size(Size),
    Pixels(Arc<Bitmap>),
    /// With the length of its file, which stands in for its size in memory.
    Drawing(Arc<Tree>, usize),
}

#[derive(Clone, Default)]
struct Bytes;

impl Weighter<Key, Entry> for Bytes {
    fn weight(&self, _: &Key, entry: &Entry) -> u64 {
        256 + match entry {
            Entry::Size(_) => 0,
            Entry::Pixels(bitmap) => bitmap.size().area() as u64 * 4,
            Entry::Drawing(_, file_bytes) => *file_bytes as u64 * 4,
        }
    }
}

/// Pictures kept between scenes, within a limit in bytes.
pub(crate) struct PictureCache(Cache<Key, Entry, Bytes>);

impl PictureCache {
    pub fn new(limit_bytes: u64) -> Self {
        // One shard, because an entry has to fit into its shard and a decoded photo is large.
        let options =
            OptionsBuilder::new().shards(1).estimated_items_capacity(256).weight_capacity(limit_bytes).build();
        Self(Cache::with_options(
            options.expect("the capacities are set"),
            Bytes,
            Default::default(),
            Default::default(),
        ))
    }
}

/// The pictures of one scene while it is composed.
pub(crate) struct Pictures<'a> {
    cache: &'a Cache<Key, Entry, Bytes>,
    media: &'a MediaSet,
    /// A widget asks for its picture several times in a row; this decodes it once even with no cache.
    latest: RefCell<Option<(BlobHash, Entry)>>,
}

impl<'a> Pictures<'a> {
    pub fn new(cache: &'a PictureCache, media: &'a MediaSet) -> Self {
        Self { cache: &cache.0, media, latest: RefCell::default() }
    }

    /// The item that a widget names, if it is of the kind that the widget shows. Replacing its file can change that.
    pub fn media(&self, media_id: &str, kind: MediaKind) -> Result<&'a Media, String> {
        match self.media.get(media_id) {
            Some(media) if media.kind == kind => Ok(media),
            Some(media) => Err(format!("its media {media_id} is {}, not {}", media.kind.in_words(), kind.in_words())),
            None => Err(format!("its media {media_id} is missing")),
        }
    }

    /// An item to keep for painting later. Its bytes are copied, as a file may be cut short under its map.
    pub fn own(&self, media_id: &str) -> Option<(String, Media)> {
        let media = self.media.get(media_id)?;
        Some((media_id.into(), Media { bytes: media.bytes.to_vec().into(), ..media.clone() }))
    }

    /// A video's size and length.
    pub fn clip(&self, media: &Media) -> Result<VideoInfo, String> {
        video::probe(path(media)?).map_err(|error| error.to_string())
    }

    /// A video's first frame, stretched to `size`.
    pub fn poster(&self, media: &Media, size: Size) -> Result<Arc<Bitmap>, String> {
        let decode = || video_frame(media, 0, size).map(|bitmap| Entry::Pixels(Arc::new(bitmap)));
        match self.cache.get_or_insert_with(&Key::Poster(media.hash, size), decode)? {
            Entry::Pixels(bitmap) => Ok(bitmap),
            _ => unreachable!("a poster is pixels"),
        }
    }

    /// The picture's own size.
    pub fn size(&self, media: &Media) -> Result<Rect, String> {
        let entry = self.cache.get_or_insert_with(&Key::Size(media.hash), || {
            self.decoded(media).map(|decoded| Entry::Size(decoded.size()))
        })?;
        Ok(entry.size().rect())
    }

    /// The picture's size by its header, unless it is a drawing, which is sharp at any size.
    pub fn pixel_size(&self, media: &Media) -> Option<Size> {
        let probe = || {
            let info = picture::probe(&media.bytes, u64::MAX).ok().filter(|info| info.mime_type != "image/svg+xml");
            Ok::<_, ()>(Entry::Size(info.map(|info| info.size).unwrap_or_default()))
        };
        Some(self.cache.get_or_insert_with(&Key::PixelSize(media.hash), probe).ok()?.size()).filter(|it| it.area() > 0)
    }

    /// One part of the picture, measured in its own size, stretched to `size`.
    pub fn scaled(&self, media: &Media, part: Rect, size: Size) -> Result<Arc<Bitmap>, String> {
        let key = Key::Scaled(media.hash, [part.x, part.y, part.w, part.h].map(f32::to_bits), size);
        if let Some(Entry::Pixels(bitmap)) = self.cache.get(&key) {
            return Ok(bitmap);
        }
        let decoded = self.decoded(media)?;
        let bitmap = match &decoded {
            Entry::Pixels(whole) if whole.size() == size && part == size.rect() => return Ok(whole.clone()),
            Entry::Pixels(whole) => whole.part_resized(part, size),
            Entry::Drawing(tree, _) => {
                // The declared size has been rounded, and the drawing has to fill it.
                let (whole, exact) = (decoded.size().rect(), tree.size());
                let transform = Transform::from_scale(size.width as f32 / part.w, size.height as f32 / part.h)
                    .pre_translate(-part.x, -part.y)
                    .pre_scale(whole.w / exact.width(), whole.h / exact.height());
                draw_svg(tree, transform, size)
            }
            Entry::Size(_) => unreachable!("a decoded picture is pixels or a drawing"),
        };
        let bitmap = Arc::new(bitmap);
        self.cache.insert(key, Entry::Pixels(bitmap.clone()));
        Ok(bitmap)
    }

    fn decoded(&self, media: &Media) -> Result<Entry, String> {
        let kept = self.latest.take().filter(|(hash, _)| *hash == media.hash).map(|(_, entry)| entry);
        let decode = || {
            if media.kind == MediaKind::Video {
                // Many clips open on black, which would make a poor backdrop and mislead the choice of a text's colour.
                let VideoInfo { size, duration_ms, .. } = self.clip(media)?;
                return Ok(Entry::Pixels(Arc::new(video_frame(media, duration_ms / 3, size)?)));
            }
            match picture::decode(&media.bytes, u64::MAX).map_err(|error| error.to_string())? {
                Picture::Raster(raster) => Ok::<_, String>(Entry::Pixels(Arc::new(raster.into()))),
                Picture::Vector(tree) => Ok(Entry::Drawing(tree.into(), media.bytes.len())),
            }
        };
        let entry = kept.map_or_else(|| self.cache.get_or_insert_with(&Key::Decoded(media.hash), decode), Ok)?;
        self.latest.replace(Some((media.hash, entry.clone())));
        Ok(entry)
    }
}

impl Entry {
    fn size(&self) -> Size {
        match self {
            Self::Size(size) => *size,
            Self::Pixels(bitmap) => bitmap.size(),
            Self::Drawing(tree, _) => {
                let size = tree.size().to_int_size();
                Size::new(size.width(), size.height())
            }
        }
    }
}

fn path(media: &Media) -> Result<&Path, String> {
    media.path.as_deref().ok_or_else(|| "its video is not in a file".into())
}

fn video_frame(media: &Media, at_ms: u64, size: Size) -> Result<Bitmap, String> {
    let frame = Bitmap::from(&video::still(path(media)?, at_ms).map_err(|error| error.to_string())?);
    Ok(if frame.size() == size { frame } else { frame.resized(size) })
}

/// Paints a drawing into a new bitmap, which must have an area.
pub(crate) fn draw_svg(tree: &Tree, transform: Transform, size: Size) -> Bitmap {
    let mut pixmap = Pixmap::new(size.width, size.height).expect("the size has an area");
    resvg::render(tree, transform, &mut pixmap.as_mut());
    pixmap.into()
}
