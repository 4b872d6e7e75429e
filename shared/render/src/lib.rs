//! The one renderer behind previews, native players and web displays.
//!
//! ```text
//! Document + fonts + media --compose--> Composition --Frame::at--> quads --cpu or gpu--> pixels
//! ```
//!
//! Time and files are passed in: nothing here reads a clock or a network, and the only files opened are videos, by the
//! paths that come with them.

mod art;
mod bitmap;
mod checks;
mod choice;
mod compose;
pub mod cpu;
pub mod encode;
mod export;
mod frame;
pub mod gpu;
pub mod likeness;
pub mod local;
mod merge;
mod paint;
mod pictures;
mod placement;
mod preview;
mod spots;
mod text;
mod transition;

pub use art::Art;
pub use bitmap::{Bitmap, Pixel};
pub use choice::RendererChoice;
pub use compose::{Composed, Composer};
pub use export::{export, export_faults, import};
pub use frame::{Fill, Frame, Quad, Zones};
pub use merge::merge_stills;
pub use placement::{ZoneShape, zone_shapes};
pub use preview::{preview, preview_with};
pub use text::Fonts;

/// A composition whose bitmaps are at hand.
pub type Composition = placard_program::Composition<Art>;
/// A layer whose bitmaps are at hand.
pub type Layer = placard_program::Layer<Art>;
/// A video whose poster is at hand.
pub type Video = placard_program::Video<Art>;
