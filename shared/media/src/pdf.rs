//! PDF documents, whose pages are painted at the size that they are shown at.

use std::{panic, sync::Arc};

use bytes::Bytes;
use hayro::{
    RenderCache, RenderSettings,
    hayro_interpret::{InterpreterSettings, util::TransformExt},
    hayro_syntax::{self, DecryptionError, LoadPdfError},
    kurbo::{self, Affine},
    vello_cpu::{Pixmap, RenderContext, Resources, color::palette::css::WHITE},
};
use placard_scene::{Rect, Size};

use crate::picture::Raster;

/// Readers accept this many other bytes before the header, such as a mail program leaves.
const HEAD: usize = 1024;

/// A PDF that opens without a password, and has at least one page.
#[derive(Clone, Debug)]
pub struct Pdf {
    bytes: Bytes,
    pages: Vec<Rect>,
}

/// Why a file is no usable PDF, in words for the person who brought it.
#[derive(Debug, thiserror::Error)]
pub enum PdfError {
    /// Some other kind of file.
    #[error("the file is not a PDF")]
    UnknownFormat,
    /// It cannot be opened without a password.
    #[error("the PDF is protected by a password; save or export a copy without one")]
    Password,
    /// Cut off or corrupt.
    #[error("the PDF is damaged: {0}")]
    Damaged(String),
}

/// Whether a file begins as a PDF does.
pub fn is_pdf(bytes: &[u8]) -> bool {
    last(&bytes[..bytes.len().min(HEAD)], b"%PDF-").is_some()
}

impl Pdf {
    /// Reads the list of pages.
    pub fn open(bytes: Bytes) -> Result<Self, PdfError> {
        if !is_pdf(&bytes) {
            return Err(PdfError::UnknownFormat);
        }
        // The parser would piece together what is left of a cut-off file, and show its lost pages empty.
        if last(&bytes, b"startxref").is_none_or(|end| last(&bytes[end..], b" obj").is_some()) {
            return Err(PdfError::Damaged("the file is cut off before its end; copy or download it again".into()));
        }
        let pages: Vec<_> = read(&bytes, |pdf| {
            pdf.pages().iter().map(|page| page.render_dimensions()).map(|(w, h)| Rect::new(0.0, 0.0, w, h)).collect()
        })?;
        if pages.is_empty() {
            return Err(PdfError::Damaged("it has no pages; save or export it again".into()));
        }
        Ok(Self { bytes, pages })
    }

    /// How many pages it has.
    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    /// A page's upright size in points. The first page has the index 0.
    pub fn page_size(&self, index: usize) -> Rect {
        self.pages[index]
    }

    /// A whole page, with this many pixels on its longer side.
    pub fn picture(&self, index: usize, long_side: u32) -> Result<Raster, PdfError> {
        let page = self.page_size(index);
        let Size { width, height } = page.scaled(long_side as f32 / page.w.max(page.h)).size();
        let size = Size::new(width.max(1), height.max(1));
        self.paint(index, size.rect(), size)
    }

    /// A picture of `size` in which a page, on white paper, is stretched over `placed`. The rest is transparent.
    pub fn paint(&self, index: usize, placed: Rect, size: Size) -> Result<Raster, PdfError> {
        let side = |length: u32| u16::try_from(length).expect("no output is 65,536 pixels a side");
        let (width, height, points) = (side(size.width), side(size.height), self.page_size(index));
        let [x, y, w, h] = [placed.x, placed.y, placed.w, placed.h].map(f64::from);
        let stretch = Affine::new([w / f64::from(points.w), 0.0, 0.0, h / f64::from(points.h), x, y]);
        read(&self.bytes, |pdf| {
            let (page, mut context) = (&pdf.pages()[index], RenderContext::new(width, height));
            context.set_paint(WHITE);
            context.fill_rect(&kurbo::Rect::new(x, y, x + w, y + h));
            let (interpreter, settings) = (InterpreterSettings::default(), RenderSettings::default());
            let transform = stretch * page.initial_transform(true).to_kurbo();
            hayro::render_into(page, &RenderCache::new(), &interpreter, &settings, &mut context, transform);
            context.flush();
            let mut pixmap = Pixmap::new(width, height);
            context.render_with(&mut pixmap, &mut Resources::default(), Default::default());
            Raster { size, pixels: pixmap.data_as_u8_slice().as_chunks().0.to_vec() }
        })
    }
}

/// Parses the file afresh each time, since the parser keeps every stream that it has unpacked.
fn read<T>(bytes: &Bytes, then: impl FnOnce(&hayro_syntax::Pdf) -> T) -> Result<T, PdfError> {
    let unreadable = || PdfError::Damaged("its data cannot be read; save or export it again".into());
    let work = || match hayro_syntax::Pdf::new(Arc::new(bytes.clone())) {
        Ok(pdf) => Ok(then(&pdf)),
        Err(LoadPdfError::Decryption(DecryptionError::PasswordProtected | DecryptionError::UnsupportedAlgorithm)) => {
            Err(PdfError::Password)
        }
        Err(_) => Err(unreadable()),
    };
    // Pages are painted while a screen plays, and one bad page must not end the show.
    panic::catch_unwind(panic::AssertUnwindSafe(work)).unwrap_or_else(|_| Err(unreadable()))
}

fn last(bytes: &[u8], word: &[u8]) -> Option<usize> {
    bytes.windows(word.len()).rposition(|window| window == word)
}
