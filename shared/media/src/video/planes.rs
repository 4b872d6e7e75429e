//! A frame of video as compositors take it: upright, in three 8-bit planes, with the colour at half the size.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use ffmpeg_next::frame;
use placard_scene::Size;

/// One frame, which never changes. Two are equal when they are the same one.
pub struct Planes {
    id: u64,
    frame: Arc<frame::Video>,
    colors: Colors,
    true_size: Size,
}

/// The samples of one plane.
#[derive(Clone, Copy)]
pub struct Plane<'a> {
    /// Rows that begin `stride` apart. What lies between them is not part of the picture.
    pub bytes: &'a [u8],
    /// The distance from one row to the next.
    pub stride: usize,
    /// Width and height in samples.
    pub size: Size,
}

/// What a frame's samples mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colors {
    /// How luma and chroma are made from red, green and blue.
    pub matrix: Matrix,
    /// Whether black and white are 0 and 255, rather than 16 and 235.
    pub is_full_range: bool,
}

/// The standards for luma and chroma.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matrix {
    /// Standard definition, and JPEG.
    Bt601,
    /// High definition.
    Bt709,
    /// Ultra-high definition.
    Bt2020,
}

impl Matrix {
    /// The shares of red and of blue in luma.
    pub(super) fn luma_shares(self) -> (f32, f32) {
        match self {
            Self::Bt601 => (0.299, 0.114),
            Self::Bt709 => (0.2126, 0.0722),
            Self::Bt2020 => (0.2627, 0.0593),
        }
    }

    /// Red chroma's weight in red, blue's and red's in green, and blue's in blue.
    pub fn chroma_weights(self) -> [f32; 4] {
        let (red, blue) = self.luma_shares();
        let (green, to_red, to_blue) = (1.0 - red - blue, 2.0 * (1.0 - red), 2.0 * (1.0 - blue));
        [to_red, -to_blue * blue / green, -to_red * red / green, to_blue]
    }
}

impl Colors {
    /// The luma of black, and how many steps luma and chroma span.
    pub fn levels(self) -> (f32, f32, f32) {
        if self.is_full_range { (0.0, 255.0, 255.0) } else { (16.0, 219.0, 224.0) }
    }
}

impl Planes {
    pub(super) fn new(frame: Arc<frame::Video>, colors: Colors, true_size: Size) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), frame, colors, true_size }
    }

    /// A number that no other frame in this process has.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Width and height in luma samples, which need not be square.
    pub fn size(&self) -> Size {
        Size::new(self.frame.width(), self.frame.height())
    }

    /// The video's size in square pixels.
    pub fn true_size(&self) -> Size {
        self.true_size
    }

    /// What the samples mean.
    pub fn colors(&self) -> Colors {
        self.colors
    }

    /// Luma, blue chroma and red chroma. Half of an odd side is rounded up.
    pub fn planes(&self) -> [Plane<'_>; 3] {
        [0, 1, 2].map(|index| Plane::of(&self.frame, index))
    }
}

impl<'a> Plane<'a> {
    pub(super) fn of(frame: &'a frame::Video, index: usize) -> Self {
        let size = Size::new(frame.plane_width(index), frame.plane_height(index));
        Self { bytes: frame.data(index), stride: frame.stride(index), size }
    }
}

impl PartialEq for Planes {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Planes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Planes #{} of {}x{}", self.id, self.size().width, self.size().height)
    }
}
