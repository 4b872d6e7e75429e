//! The renderer as the server uses it: one set of fonts and caches, and a queue that leaves time for check-ins.

use std::{path::PathBuf, sync::Arc};

use bytes::Bytes;
use placard_media::picture::{self, Picture};
use placard_program::{BlobHash, BlobRef, Composition};
use placard_render::{Bitmap, Composer, Fonts, encode};
use placard_scene::Size;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, Result, blocking},
    turns::Turns,
};

const JPEG_QUALITY: u8 = 88;
const FONT_SETS: u64 = 16;
const SIGNATURE_BYTES: u64 = 48 << 20;
const OUTLINE_BYTES: u64 = 4 << 20;

pub struct Studio {
    pub fonts: Arc<Fonts>,
    /// Those fonts with uploaded ones, which are mapped and take next to no memory.
    extended_fonts: moka::sync::Cache<Vec<BlobRef>, Arc<Fonts>>,
    pub composer: Composer,
    /// The pictures that captures are compared with, and where their layers lie, by the hash of all that shapes them.
    pub signatures: moka::sync::Cache<BlobHash, Arc<Bitmap>>,
    pub outlines: moka::sync::Cache<BlobHash, Arc<Composition<()>>>,
    places: Turns,
}

impl Studio {
    pub fn new(cache_bytes: u64) -> Arc<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // A render can take seconds, which an emergency is not to wait out.
        let places = Turns::new(cores, 1);
        let (fonts, extended_fonts) = (Arc::new(Fonts::installed()), moka::sync::Cache::new(FONT_SETS));
        let pixel_bytes = |_: &_, picture: &Arc<Bitmap>| size_of_val(picture.pixels()) as u32;
        let json_bytes = |_: &_, outline: &Arc<_>| serde_json::to_vec(outline).map_or(0, |json| 2 * json.len() as u32);
        let signatures = moka::sync::Cache::builder().max_capacity(SIGNATURE_BYTES).weigher(pixel_bytes).build();
        let outlines = moka::sync::Cache::builder().max_capacity(OUTLINE_BYTES).weigher(json_bytes).build();
        Arc::new(Self { fonts, extended_fonts, composer: Composer::new(cache_bytes), signatures, outlines, places })
    }

    /// The server's fonts after some uploaded ones. It blocks.
    pub fn fonts_with(&self, uploaded: &[BlobRef], path_of: impl Fn(BlobHash) -> PathBuf) -> Arc<Fonts> {
        if uploaded.is_empty() {
            return self.fonts.clone();
        }
        let open = |blob: &BlobRef| placard_media::files::map(&path_of(blob.hash)).ok();
        let extend = || Arc::new(self.fonts.with_uploaded(uploaded.iter().filter_map(open).collect()));
        self.extended_fonts.get_with_by_ref(uploaded, extend)
    }

    /// Decodes, paints or encodes, with no more such work at once than there are cores.
    pub async fn work<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let place = self.places.take().await?;
        let studio = self.clone();
        blocking(move || (work(&studio), place).0).await
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Png,
    Jpeg,
}

impl Format {
    pub fn mime_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
        }
    }

    /// The format and size of a PNG or JPEG file of at most `max_pixels`.
    pub fn probe(file: &[u8], max_pixels: u64) -> Option<(Self, Size)> {
        let info = picture::probe(file, max_pixels).ok()?;
        [Self::Png, Self::Jpeg].into_iter().find(|format| format.mime_type() == info.mime_type).zip(Some(info.size))
    }
}

/// A picture that an operation answers with.
#[derive(Clone, Debug)]
pub struct Image {
    pub format: Format,
    pub size: Size,
    pub bytes: Bytes,
}

/// How large a picture a door can carry.
#[derive(Clone, Copy, Debug)]
pub struct ImageLimit {
    /// The long side, unless a width is asked for.
    pub side: u32,
    pub bytes: usize,
}

impl ImageLimit {
    pub const NONE: Self = Self { side: u32::MAX, bytes: usize::MAX };

    /// The size at which to answer with a picture of this size.
    pub fn size(self, natural: Size, width: Option<u32>) -> Size {
        width.map_or(natural.within(self.side), |width| natural.with_width(width))
    }

    /// Makes a picture at `size`, and again smaller for as long as its file is too large.
    pub fn fit(self, mut size: Size, mut make: impl FnMut(Size) -> Image) -> Image {
        loop {
            let image = make(size);
            if image.bytes.len() <= self.bytes {
                return image;
            }
            size = size.scaled((self.bytes as f64 / image.bytes.len() as f64).sqrt() * 0.93);
        }
    }
}

impl Image {
    pub fn of(bitmap: &Bitmap, format: Format) -> Self {
        let bytes = match format {
            Format::Png => encode::png(bitmap),
            Format::Jpeg => encode::jpeg(bitmap, JPEG_QUALITY),
        };
        Self { format, size: bitmap.size(), bytes: bytes.into() }
    }

    pub fn decoded(&self) -> Result<Bitmap> {
        match picture::decode(&self.bytes, u64::MAX).map_err(Error::internal)? {
            Picture::Raster(raster) => Ok(raster.into()),
            _ => Err(Error::internal("a PNG or JPEG decoded to a drawing")),
        }
    }

    /// The same picture within a limit, and no wider than `width`.
    pub fn shrunk(self, limit: ImageLimit, width: Option<u32>) -> Result<Self> {
        let size = limit.size(self.size, width.map(|width| width.min(self.size.width)));
        if size == self.size && self.bytes.len() <= limit.bytes {
            return Ok(self);
        }
        let bitmap = self.decoded()?;
        Ok(limit.fit(size, |size| Self::of(&bitmap.resized(size), self.format)))
    }
}
