//! JPEG, read with zune-jpeg directly: through `image`, half a file decodes and printing inks are lost.

use std::borrow::Cow;

use image::{ImageFormat, RgbaImage};
use placard_scene::Size;
use zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};
use zune_jpeg::JpegDecoder;

use super::{PictureError, color::Channels, ending};

/// A JPEG whose header has been read.
pub struct Jpeg<'a> {
    decoder: JpegDecoder<ZCursor<Cow<'a, [u8]>>>,
    /// A progressive file can stop between two passes, and then decodes to a blur without complaint.
    lacks_passes: bool,
    /// The size as stored, before any turning.
    pub size: Size,
    pub channels: Channels,
}

impl<'a> Jpeg<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, PictureError> {
        // Some cameras leave out the end marker. With one added, strict decoding fails only if data is missing too.
        let lacks_end = ending::is_missing(bytes, ImageFormat::Jpeg);
        let bytes = if lacks_end { Cow::Owned([bytes, &[0xff, 0xd9]].concat()) } else { Cow::Borrowed(bytes) };
        // The header is read leniently, since some cameras and editors leave stray bytes between its segments.
        let options =
            DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
        decoder.decode_headers().map_err(PictureError::corrupt)?;
        let info = decoder.info().ok_or_else(|| PictureError::corrupt("it has no header"))?;
        let (channels, output) = match decoder.input_colorspace() {
            Some(ColorSpace::CMYK | ColorSpace::YCCK) => (Channels::Inks, ColorSpace::CMYK),
            Some(ColorSpace::Luma) => (Channels::Grey, ColorSpace::RGBA),
            Some(ColorSpace::RGB) => (Channels::Rgb, ColorSpace::RGB),
            _ => (Channels::Rgb, ColorSpace::RGBA),
        };
        decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(output));
        let lacks_passes = lacks_end && info.sof.is_progressive();
        Ok(Self { decoder, lacks_passes, size: Size::new(info.width.into(), info.height.into()), channels })
    }

    pub fn exif(&self) -> Option<Vec<u8>> {
        self.decoder.exif().cloned()
    }

    pub fn profile(&self) -> Option<Vec<u8>> {
        self.decoder.icc_profile()
    }

    /// Four bytes a pixel, which mean what `channels` says.
    pub fn decode(mut self) -> Result<RgbaImage, PictureError> {
        if self.lacks_passes {
            return Err(PictureError::cut_off());
        }
        let mut samples = self.decoder.decode().map_err(PictureError::corrupt)?;
        match self.decoder.output_colorspace() {
            // Photoshop stores 255 for no ink, and every other program follows it.
            Some(ColorSpace::CMYK) => samples.iter_mut().for_each(|ink| *ink = !*ink),
            // zune-jpeg adds alpha only where it converts colours.
            Some(ColorSpace::RGB) => {
                samples = samples.as_chunks().0.iter().flat_map(|&[r, g, b]| [r, g, b, 255]).collect();
            }
            _ => {}
        }
        RgbaImage::from_raw(self.size.width, self.size.height, samples)
            .ok_or_else(|| PictureError::corrupt("it holds fewer pixels than its header says"))
    }
}
