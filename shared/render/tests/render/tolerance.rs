//! The picture tolerance: when two pictures count as the same.

use placard_render::Bitmap;

/// How far a channel may be off before its pixel is an outlier. It allows for rounding, and no more.
pub const CHANNEL_TOLERANCE: u8 = 4;
/// The share of pixels that may be outliers. It allows for edges that a GPU covers slightly differently.
pub const OUTLIER_SHARE: f64 = 0.0005;

/// Where two pictures of one size differ.
#[derive(Debug)]
pub struct Difference {
    /// The pixels in which a channel is off by more than [`CHANNEL_TOLERANCE`].
    pub outliers: usize,
    /// The first picture, pale, with the outliers in red.
    pub map: Bitmap,
}

impl Difference {
    /// Compares two pictures, or answers `None` when their sizes differ.
    pub fn between(a: &Bitmap, b: &Bitmap) -> Option<Self> {
        let mut outliers = 0;
        let mark = |(a, b): (&[u8; 4], &[u8; 4])| {
            let is_outlier = a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > CHANNEL_TOLERANCE);
            outliers += usize::from(is_outlier);
            if is_outlier { [255, 0, 0, 255] } else { [a[0] / 4 + 192, a[1] / 4 + 192, a[2] / 4 + 192, 255] }
        };
        let map = (a.size() == b.size()).then(|| a.pixels().iter().zip(b.pixels()).map(mark).collect())?;
        Some(Self { outliers, map: Bitmap::new(a.size(), map) })
    }

    /// Whether the pictures count as the same.
    pub fn is_tolerable(&self) -> bool {
        self.outliers as f64 <= self.map.size().area() as f64 * OUTLIER_SHARE
    }
}
