//! Pixels in the one colour model: premultiplied sRGB.

use std::{
    fmt,
    sync::atomic::{AtomicU64, Ordering},
};

use fast_image_resize::{
    FilterType, ResizeAlg, ResizeOptions, Resizer,
    images::{TypedImage, TypedImageRef},
    pixels::U8x4,
};
use placard_media::picture::Raster;
use placard_scene::{Rect, Size};

/// Premultiplied red, green, blue and alpha.
pub type Pixel = [u8; 4];

/// Pixels that never change. Two bitmaps are equal when they are the same one.
pub struct Bitmap {
    id: u64,
    size: Size,
    pixels: Vec<Pixel>,
    is_opaque: bool,
}

impl Bitmap {
    /// Wraps pixels, row by row.
    pub fn new(size: Size, pixels: Vec<Pixel>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        assert_eq!(pixels.len(), size.area(), "a bitmap's pixels fill its size");
        // Within a chunk there is no branch, so the loop is vectorised.
        let is_opaque = pixels
            .chunks(256)
            .all(|chunk| chunk.iter().fold(u32::MAX, |all, pixel| all & u32::from_le_bytes(*pixel)) >> 24 == 255);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), size, pixels, is_opaque }
    }

    /// A number that no other bitmap in this process has.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The pixels, row by row.
    pub fn pixels(&self) -> &[Pixel] {
        &self.pixels
    }

    /// One row of pixels.
    pub fn row(&self, y: usize) -> &[Pixel] {
        let width = self.size.width as usize;
        &self.pixels[y * width..][..width]
    }

    /// Whether every pixel hides what lies behind it.
    pub fn is_opaque(&self) -> bool {
        self.is_opaque
    }

    /// A copy stretched to another size.
    pub fn resized(&self, size: Size) -> Self {
        self.part_resized(self.size.rect(), size)
    }

    /// One part of the bitmap, stretched to `size`.
    pub(crate) fn part_resized(&self, part: Rect, size: Size) -> Self {
        let mut pixels = blank(size);
        let source = TypedImageRef::<U8x4>::from_buffer(self.size.width, self.size.height, self.pixels.as_flattened());
        let target = TypedImage::<U8x4>::from_buffer(size.width, size.height, pixels.as_flattened_mut());
        let (width, height) = (f64::from(self.size.width), f64::from(self.size.height));
        let (x, y) = (f64::from(part.x).clamp(0.0, width), f64::from(part.y).clamp(0.0, height));
        let options = ResizeOptions::new()
            .resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom))
            .crop(x, y, f64::from(part.w).min(width - x), f64::from(part.h).min(height - y))
            .use_alpha(false);
        let (source, mut target) = (source.expect("the size is the pixels'"), target.expect("the size is the pixels'"));
        // Only a part with no area is refused, and that leaves the copy transparent.
        if Resizer::new().resize_typed(&source, &mut target, &options).is_ok() && !self.is_opaque {
            // The filter overshoots at hard edges, and a premultiplied channel must not exceed its alpha.
            pixels.iter_mut().for_each(|pixel| *pixel = pixel.map(|channel| channel.min(pixel[3])));
        }
        Self::new(size, pixels)
    }
}

/// Transparent pixels, which take no memory until they are written.
pub(crate) fn blank(size: Size) -> Vec<Pixel> {
    bytemuck::zeroed_vec(size.area())
}

impl From<Raster> for Bitmap {
    fn from(raster: Raster) -> Self {
        Self::new(raster.size, raster.pixels)
    }
}

impl From<tiny_skia::Pixmap> for Bitmap {
    fn from(pixmap: tiny_skia::Pixmap) -> Self {
        Self::new(Size::new(pixmap.width(), pixmap.height()), bytemuck::cast_vec(pixmap.take()))
    }
}

impl PartialEq for Bitmap {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Bitmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bitmap #{} of {}x{}", self.id, self.size.width, self.size.height)
    }
}
