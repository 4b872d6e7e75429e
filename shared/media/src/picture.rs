//! Pictures: the bytes decide the format, and the result is upright sRGB.

mod color;
pub(crate) mod ending;
mod jpeg;
mod source;
pub(crate) mod tiff;

use std::fmt::Display;

use image::ImageFormat;
use placard_scene::Size;
use resvg::usvg::Tree;

use crate::svg;
pub(crate) use ending::field;
pub(crate) use source::Source;

/// The default limit on a picture's pixels.
pub const MAX_PIXELS: u64 = 250_000_000;

/// A decoded picture.
#[derive(Debug)]
pub enum Picture {
    /// Pixels.
    Raster(Raster),
    /// A drawing, to be painted at the size that it is shown at.
    Vector(Box<Tree>),
}

/// Upright sRGB pixels.
#[derive(Clone, Debug)]
pub struct Raster {
    /// Width and height.
    pub size: Size,
    /// Premultiplied red, green, blue and alpha, row by row.
    pub pixels: Vec<[u8; 4]>,
}

/// What a picture's header says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PictureInfo {
    /// Such as `image/jpeg`.
    pub mime_type: &'static str,
    /// The upright size.
    pub size: Size,
}

/// Why a file is no usable picture, in words for the person who brought it.
#[derive(Debug, thiserror::Error)]
pub enum PictureError {
    /// Not a format that is read.
    #[error("the file is not a JPEG, PNG, WebP, GIF, TIFF, BMP or SVG picture")]
    UnknownFormat,
    /// Past the pixel limit.
    #[error("the picture is {} by {} pixels, past the limit of {} megapixels", .size.width, .size.height, *.limit as f64 / 1e6)]
    TooLarge {
        /// Its size.
        size: Size,
        /// The limit, in pixels.
        limit: u64,
    },
    /// Cut off or corrupt.
    #[error("the picture is damaged: {0}")]
    Damaged(String),
}

impl PictureError {
    pub(crate) fn cut_off() -> Self {
        Self::Damaged("the file is cut off before its end; copy or download it again".into())
    }

    pub(crate) fn corrupt(detail: impl Display) -> Self {
        let detail = detail.to_string();
        Self::Damaged(format!("its data cannot be read ({}); save or export it again", detail.trim()))
    }
}

/// Reads the header, and refuses a picture of more than `max_pixels` or a file that is cut off. Damage in the middle
/// of the file shows only in [`decode`].
pub fn probe(bytes: &[u8], max_pixels: u64) -> Result<PictureInfo, PictureError> {
    let Some(format) = raster_format(bytes) else {
        return Ok(PictureInfo { mime_type: "image/svg+xml", size: decode(bytes, max_pixels)?.size() });
    };
    let size = read(bytes, format, max_pixels, |source| {
        let size = source.upright_size();
        // Some programs leave out the end marker of a whole picture, so only decoding can tell.
        if ending::is_missing(bytes, format) {
            source.decode()?;
        }
        Ok(size)
    })?;
    Ok(PictureInfo { mime_type: format.to_mime_type(), size })
}

/// Decodes a whole picture, and refuses one of more than `max_pixels` before decoding any of it.
pub fn decode(bytes: &[u8], max_pixels: u64) -> Result<Picture, PictureError> {
    match raster_format(bytes) {
        Some(format) => read(bytes, format, max_pixels, Source::decode).map(Picture::Raster),
        None => svg::parse_within(bytes, max_pixels).map(|tree| Picture::Vector(Box::new(tree))),
    }
}

pub(crate) fn raster_format(bytes: &[u8]) -> Option<ImageFormat> {
    image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled)
}

/// Opens a file, holds it to the limit and passes it on. Decoders describe a cut-off file in many obscure ways, so
/// that cause is named here.
pub(crate) fn read<'a, T>(
    bytes: &'a [u8],
    format: ImageFormat,
    max_pixels: u64,
    then: impl FnOnce(Source<'a>) -> Result<T, PictureError>,
) -> Result<T, PictureError> {
    let result = Source::open(bytes, format, max_pixels).and_then(|source| {
        hold_to_limit(source.upright_size(), max_pixels)?;
        then(source)
    });
    match result {
        Err(PictureError::Damaged(_)) if ending::is_missing(bytes, format) => Err(PictureError::cut_off()),
        other => other,
    }
}

pub(crate) fn hold_to_limit(size: Size, limit: u64) -> Result<(), PictureError> {
    if u64::from(size.width) * u64::from(size.height) > limit {
        Err(PictureError::TooLarge { size, limit })
    } else {
        Ok(())
    }
}

impl Picture {
    /// The upright size. For a drawing it is the size that the file declares.
    pub fn size(&self) -> Size {
        match self {
            Self::Raster(raster) => raster.size,
            Self::Vector(tree) => {
                let size = tree.size().to_int_size();
                Size::new(size.width(), size.height())
            }
        }
    }
}
