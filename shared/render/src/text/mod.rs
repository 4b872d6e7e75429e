//! Text: choosing fonts, shaping, fitting to a frame, and drawing glyphs.

mod fallback;
mod fonts;
mod glyphs;
mod layout;
mod shaper;

pub use fonts::Fonts;
