//! Telling a file's format from its bytes.

use super::{Failure, Result, captions, container::Container, font, heif, office::Office};
use crate::{pdf, picture::raster_format};

/// Which converter a file goes to.
pub enum Format {
    /// What [`crate::picture`] reads. That has the last word on a file that nothing else knows, which may be an SVG.
    Picture,
    /// HEIC or AVIF, with its MIME type.
    Heif(&'static str),
    /// Video or sound.
    Streams(Container),
    Pdf,
    Office(&'static Office),
    /// With its MIME type.
    Font(&'static str),
    /// With their MIME type.
    Captions(&'static str),
}

impl Format {
    /// Also refuses a file whose structure shows that its end is missing.
    pub fn of(bytes: &[u8]) -> Result<Self> {
        let head = &bytes[..bytes.len().min(1024)];
        Ok(if bytes.is_empty() {
            return Err(Failure::unknown("empty; copy or download it again"));
        } else if raster_format(bytes).is_some() {
            Self::Picture
        } else if let Some(mime_type) = heif::mime_type(bytes) {
            Self::Heif(mime_type)
        } else if let Some(office) = Office::of(bytes)? {
            Self::Office(office)
        } else if let Some(mime_type) = font::mime_type(bytes) {
            Self::Font(mime_type)
        } else if let Some(mime_type) = captions::mime_type(head) {
            Self::Captions(mime_type)
        } else if let Some(container) = Container::of(bytes) {
            if container.is_cut_off(bytes) {
                return Err(Failure::cut_off());
            }
            Self::Streams(container)
        } else if pdf::is_pdf(bytes) {
            Self::Pdf
        } else {
            Self::Picture
        })
    }
}
