//! Text: choosing fonts, shaping, fitting to a frame, and drawing glyphs.

mod fallback;
mod fonts;
mod glyphs;
mod han;
mod layout;
mod shaper;

pub use fonts::Fonts;
pub(crate) use han::han_language;
