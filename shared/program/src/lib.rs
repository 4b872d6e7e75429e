//! What a screen plays and when, and the messages between a screen and its server. No I/O and no clock.
//!
//! Readers ignore fields that they do not know, because players update later than servers.

mod blob;
pub mod checkin;
mod composition;
mod flipbook;
mod looping;
mod motion;
mod program;
mod video;

pub use blob::{BlobHash, BlobRef};
pub use composition::{Composition, Layer, LayerContent};
pub use flipbook::{Flipbook, Step};
pub use looping::{Item, Loop, Position};
pub use motion::{Changeover, Easing, Keyframe, Keyframes, Motion, Pose};
pub use program::{Content, MediaRef, Program, Rotation, Source};
pub use video::Video;
