//! What a screen plays and when, and the messages between a screen and its server. No I/O and no clock.
//!
//! Readers ignore fields that they do not know, because players update later than servers.

mod blob;
pub mod checkin;
mod composition;
mod flipbook;
mod looping;
mod motion;
mod playlist;
mod program;
mod rule;
mod stack;
mod timeline;
mod touch;
mod video;
mod wall;
mod wall_time;
mod web;
mod when;

pub use blob::{BlobHash, BlobRef};
pub use composition::{Composition, Layer, LayerContent};
pub use flipbook::{Flipbook, Step};
pub use looping::{Item, Loop, Position};
pub use motion::{Changeover, Easing, Keyframe, Keyframes, Motion, Pose};
pub use placard_scene::Zone;
pub use playlist::{Entry, MAX_DEPTH, MAX_ITEMS, Playlist, Playlists, Plays, Run};
pub use program::{Content, MediaRef, Program, Rotation, Source};
pub use rule::{Day, Monthly, Parts, Rule, TimeOfDay};
pub use stack::{Airing, Level, LevelKind, Stack, Standing};
pub use timeline::{Order, Span, TIMELINE_MS, Timeline};
pub use touch::{Lead, Spot, Touch, Visit};
pub use video::Video;
pub use wall::Crop;
pub use wall_time::{Shift, Validity, WallTime};
pub use web::{LivePage, PageView, WebLink};
pub use when::{Stretch, When, earlier};
