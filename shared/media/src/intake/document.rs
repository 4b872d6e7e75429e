//! PDF documents, which serve as they are.

use std::path::Path;

use bytes::Bytes;
use placard_scene::MediaKind;

use super::{Converted, Failure, FailureKind, Job, Limits, Result, Role, still};
use crate::pdf::Pdf;

/// Refuses a PDF that is locked, cut off or past the limit.
pub fn open(bytes: Bytes, limits: Limits) -> Result<Pdf> {
    let (pdf, limit) = (Pdf::open(bytes)?, limits.max_pages);
    match pdf.page_count() {
        pages if pages > limit as usize => {
            let message = format!("the document has {pages} pages, past the limit of {limit}; export fewer of them");
            Err(Failure::new(FailureKind::TooLarge, message))
        }
        _ => Ok(pdf),
    }
}

/// `file` is the original, or the PDF that was made from it.
pub fn convert(job: Job, file: &Path, mime_type: &str, progress: &mut dyn FnMut(f32)) -> Result<Converted> {
    let pdf = open(crate::files::map(file)?, job.limits)?;
    let thumbnail = still::thumbnail(&pdf.picture(0, still::THUMBNAIL)?, job.folder)?;
    // Servers and players paint pages with no limit on time or memory, so one that never ends has to show itself here.
    for page in 1..pdf.page_count() {
        pdf.picture(page, still::THUMBNAIL)?;
        progress(page as f32 / pdf.page_count() as f32);
    }
    let converted = Converted::new(MediaKind::Document, mime_type, file).with(Role::Thumbnail, thumbnail);
    Ok(Converted { size: Some(pdf.page_size(0).size()), pages: Some(pdf.page_count() as u32), ..converted })
}
