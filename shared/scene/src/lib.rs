//! Scene documents: their types, schemas and validation, and the catalogues that they refer to. No I/O.

pub mod bindings;
mod brand;
mod color;
pub mod data;
mod document;
mod geometry;
pub mod graphics;
pub mod layouts;
mod locale;
mod media;
mod moment;
mod pages;
pub mod schema;
mod spelling;
mod tap;
mod transition;
mod validate;
pub mod widgets;
pub mod words;
mod zone;

pub use brand::{Brand, Unknown};
pub use color::Color;
pub use document::{Canvas, Document, Placed, Widget};
pub use geometry::{Rect, Size};
pub use locale::{DateStyle, Locale};
pub use media::MediaKind;
pub use moment::Moment;
pub use pages::Pages;
pub use spelling::{nearest, suggestion};
pub use tap::Tap;
pub use transition::{Direction, Transition, TransitionKind, Transitions};
pub use validate::{
    Catalog, Checked, Fault, Finding, FindingType, Limits, Severity, Structure, TapFault, Validation,
    assign_widget_ids, media_ids, playlist_ids, tap_ids, validate,
};
pub use zone::Zone;
