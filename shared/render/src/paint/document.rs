//! Paints the document widget: a flipbook of pages, each at the output's own pixel size.

use std::sync::Arc;

use placard_media::pdf::Pdf;
use placard_program::{Flipbook, LayerContent, Step};
use placard_scene::{MediaKind, Rect, Size, widgets::Document};

use super::{Painted, Surface, fit::Fitting};
use crate::{Art, Bitmap, Frame, Layer, cpu};

pub(super) fn paint(document: &Document, surface: &Surface<'_>) -> Painted {
    let media = surface.pictures.media(&document.media_id, MediaKind::Document)?;
    let pdf = Pdf::open(media.bytes.clone()).map_err(|error| error.to_string())?;
    let (chosen, count) = (document.pages.clone().unwrap_or_default(), pdf.page_count());
    let fit = document.fit.or(media.fit).unwrap_or_default();
    let place = |page| (page, Fitting::new(pdf.page_size(page), fit, surface));
    let pages: Vec<_> = chosen.indices(count).into_iter().map(place).collect();
    if let [(page, fitting)] = pages[..] {
        return Ok(still(&pdf, page, fitting)?.into_iter().collect());
    }
    // Pages may differ in shape, and the layer holds each of them.
    let outlines = pages.iter().map(|(_, fitting)| fitting.outline).reduce(Rect::union);
    let outlines = outlines.ok_or_else(|| format!("`pages` is {chosen}, but its document ends at page {count}"))?;
    let Some(area) = surface.in_view(outlines) else { return Ok(Vec::new()) };

    let steps = (0..pages.len()).map(|frame| Step { frame: Some(frame), duration_ms: document.page_ms() }).collect();
    let frames = Art::frames(pages.len(), area.size(), move |index| {
        let (page, fitting) = pages[index];
        let painted = still(&pdf, page, fitting).inspect_err(|cause| tracing::warn!("page {}: {cause}", page + 1));
        match painted.ok()?? {
            Layer { rect, content: LayerContent::Bitmap(art), .. } if rect == area => art.bitmap(),
            smaller => Some(Arc::new(cpu::draw(&Frame::of_layers(&[smaller], area)))),
        }
    });
    Ok(vec![Layer::new(area, LayerContent::Flipbook(Flipbook { frames, steps, r#loop: true }))])
}

fn still(pdf: &Pdf, page: usize, fitting: Fitting) -> Result<Option<Layer>, String> {
    fitting.still(&|part: Rect, size: Size| {
        let (whole, x, y) = (pdf.page_size(page), size.width as f32 / part.w, size.height as f32 / part.h);
        // Rounded outwards, so that the paper leaves no faint edge.
        let placed = Rect::new(-part.x * x, -part.y * y, whole.w * x, whole.h * y).snapped().union(size.rect());
        let raster = pdf.paint(page, placed, size).map_err(|error| error.to_string())?;
        Ok(Arc::new(Bitmap::from(raster)))
    })
}
