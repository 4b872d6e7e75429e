//! The one renderer behind previews, native players and web displays.
//!
//! ```text
//! Document + fonts + media --compose--> Composition --Frame::at--> quads --cpu or gpu--> pixels
//! ```
//!
//! Time and files are passed in: nothing here reads a clock, a disk or a network.

mod bitmap;
mod choice;
mod compose;
pub mod cpu;
pub mod encode;
mod frame;
pub mod gpu;
pub mod local;
mod merge;
mod paint;
mod pictures;
mod text;
mod transition;

use std::sync::Arc;

pub use bitmap::{Bitmap, Pixel};
pub use choice::RendererChoice;
pub use compose::{Composed, Composer};
pub use frame::{Fill, Frame, Quad};
pub use merge::merge_stills;
pub use text::Fonts;

/// A composition whose bitmaps are at hand.
pub type Composition = placard_program::Composition<Arc<Bitmap>>;
/// A layer whose bitmaps are at hand.
pub type Layer = placard_program::Layer<Arc<Bitmap>>;
