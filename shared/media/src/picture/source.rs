//! A raster file between its header and its pixels, and the steps from there to upright, premultiplied sRGB.

use std::io::{Cursor, ErrorKind};

use image::{
    DynamicImage, ExtendedColorType, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, metadata::Orientation,
};
use placard_scene::{Color, Size};

use super::{
    PictureError, Raster,
    color::{self, Channels},
    jpeg::Jpeg,
    tiff,
};

/// A file of which only the header has been read.
pub struct Source<'a> {
    decoder: Decoder<'a>,
    stored_size: Size,
    channels: Channels,
    pub orientation: Orientation,
    pub profile: Option<Vec<u8>>,
}

enum Decoder<'a> {
    Jpeg(Box<Jpeg<'a>>),
    PrintTiff(&'a [u8]),
    Other(Box<dyn ImageDecoder + 'a>),
}

impl<'a> Source<'a> {
    /// Metadata that cannot be read is passed over, since the picture can be shown without it.
    pub fn open(bytes: &'a [u8], format: ImageFormat, max_pixels: u64) -> Result<Self, PictureError> {
        if format == ImageFormat::Jpeg {
            let jpeg = Jpeg::open(bytes)?;
            return Ok(Self {
                stored_size: jpeg.size,
                channels: jpeg.channels,
                orientation: exif_orientation(jpeg.exif()).unwrap_or(Orientation::NoTransforms),
                profile: jpeg.profile(),
                decoder: Decoder::Jpeg(Box::new(jpeg)),
            });
        }
        // The default allowance is too small for a picture at our limit, whose pixels take 8 bytes at 16 bits.
        let mut limits = Limits::default();
        limits.max_alloc = limits.max_alloc.map(|default| default.saturating_add(max_pixels.saturating_mul(8)));
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        reader.limits(limits);
        let mut decoder = reader.into_decoder().map_err(explain)?;
        let (width, height) = decoder.dimensions();
        let channels = match decoder.original_color_type() {
            ExtendedColorType::Cmyk8 | ExtendedColorType::Cmyk16 => Channels::Inks,
            _ if decoder.color_type().has_color() => Channels::Rgb,
            _ => Channels::Grey,
        };
        Ok(Self {
            stored_size: Size::new(width, height),
            channels,
            orientation: exif_orientation(decoder.exif_metadata().ok().flatten())
                .or_else(|| decoder.orientation().ok())
                .unwrap_or(Orientation::NoTransforms),
            profile: if format == ImageFormat::Tiff {
                tiff::profile(bytes)
            } else {
                decoder.icc_profile().ok().flatten()
            },
            decoder: if channels == Channels::Inks {
                Decoder::PrintTiff(bytes)
            } else {
                Decoder::Other(Box::new(decoder))
            },
        })
    }

    pub fn upright_size(&self) -> Size {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        match self.orientation {
            Rotate90 | Rotate90FlipH | Rotate270 | Rotate270FlipH => self.stored_size.turned(),
            _ => self.stored_size,
        }
    }

    pub fn decode(self) -> Result<Raster, PictureError> {
        self.decode_noting_changes().map(|(raster, _)| raster)
    }

    /// Also says whether the file was upright sRGB as it was stored.
    pub fn decode_noting_changes(self) -> Result<(Raster, bool), PictureError> {
        let size = self.upright_size();
        let mut image = DynamicImage::from(match self.decoder {
            Decoder::Jpeg(jpeg) => jpeg.decode()?,
            Decoder::PrintTiff(bytes) => tiff::inks(bytes, self.stored_size)?,
            Decoder::Other(decoder) => DynamicImage::from_decoder(decoder).map_err(explain)?.into_rgba8(),
        });
        image.apply_orientation(self.orientation);
        // A vector can be cast in place only if its spare capacity, too, is whole pixels.
        let mut pixels: Vec<[u8; 4]> = bytemuck::try_cast_vec(image.into_bytes())
            .unwrap_or_else(|(_, samples)| bytemuck::pod_collect_to_vec(&samples));
        let is_converted = color::to_srgb(&mut pixels, self.channels, self.profile.as_deref());
        for pixel in pixels.iter_mut().filter(|pixel| pixel[3] < 255) {
            *pixel = Color(*pixel).premultiplied();
        }
        Ok((Raster { size, pixels }, !is_converted && self.orientation == Orientation::NoTransforms))
    }
}

/// Programs that turn a JPEG into a WebP often carry over the label that belongs to JPEG's own segment.
fn exif_orientation(exif: Option<Vec<u8>>) -> Option<Orientation> {
    let exif = exif?;
    Orientation::from_exif_chunk(exif.strip_prefix(b"Exif\0\0").unwrap_or(&exif))
}

fn explain(error: ImageError) -> PictureError {
    match error {
        ImageError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => PictureError::cut_off(),
        other => PictureError::corrupt(other),
    }
}
