//! Text: choosing fonts, shaping, fitting to a frame, and drawing glyphs.

mod fallback;
mod fonts;
mod glyphs;
mod han;
mod layout;
mod letters;
mod shaper;

pub use fonts::Fonts;
pub(crate) use han::han_language;
pub(crate) use layout::Block;
pub(crate) use letters::Letter;
pub(crate) use shaper::Shaper;
