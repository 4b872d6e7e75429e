//! Draws a series as a line or as bars, with no axes.

use placard_scene::{Color, Rect, widgets::Chart};
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, PathBuilder, Pixmap, Stroke, Transform};

use crate::{
    Bitmap, Layer,
    paint::{Surface, bitmap_layer, board::Board},
};

/// `frame` is in canvas pixels from the widget's corner. The series has at least two points; `None` is a gap.
pub(super) fn paint(
    series: &[Option<f64>],
    chart: Chart,
    frame: Rect,
    board: &Board<'_>,
    surface: &Surface<'_>,
) -> Option<Layer> {
    let whole = frame.scaled(surface.scale).translated(surface.frame.x, surface.frame.y).snapped();
    let part = surface.in_view(whole)?;
    let mut plot = Plot { pixmap: Pixmap::new(part.size().width, part.size().height)?, color: board.sheet.accent };
    let area = whole.translated(-part.x, -part.y);
    let weight = (frame.h * 0.03).clamp(3.0 * board.unit, 8.0 * board.unit) * surface.scale;
    if chart == Chart::Bars {
        plot.bars(series, area, weight)
    } else {
        plot.line(series, area, weight)
    }
    Some(bitmap_layer(part, Bitmap::from(plot.pixmap)))
}

/// Maps numbers to heights in `area`, so that all of `numbers` lie within it. Equal ones lie in the middle.
fn scale(numbers: impl Iterator<Item = f64> + Clone, area: Rect) -> impl Fn(f64) -> f32 {
    // Halves cannot overflow when they are subtracted.
    let (low, high) = (numbers.clone().fold(f64::MAX, f64::min) / 2.0, numbers.fold(f64::MIN, f64::max) / 2.0);
    move |number| area.bottom() - area.h * if high > low { ((number / 2.0 - low) / (high - low)) as f32 } else { 0.5 }
}

struct Plot {
    pixmap: Pixmap,
    color: Color,
}

impl Plot {
    fn paint(&self, opacity: f32) -> Paint<'static> {
        let (Color([red, green, blue, alpha]), mut paint) = (self.color, Paint::default());
        paint.set_color_rgba8(red, green, blue, (f32::from(alpha) * opacity) as u8);
        paint
    }

    fn fill(&mut self, path: Option<tiny_skia::Path>, opacity: f32) {
        if let Some(path) = path {
            self.pixmap.fill_path(&path, &self.paint(opacity), FillRule::Winding, Transform::identity(), None);
        }
    }

    fn line(&mut self, series: &[Option<f64>], area: Rect, weight: f32) {
        let inner = area.grown(-1.6 * weight);
        let (height, pitch) = (scale(series.iter().flatten().copied(), inner), inner.w / (series.len() - 1) as f32);
        let point = |(index, number): (usize, &Option<f64>)| Some((inner.x + pitch * index as f32, height((*number)?)));
        let points: Vec<_> = series.iter().enumerate().map(point).collect();
        let stroke =
            Stroke { width: weight, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        for run in points.split(Option::is_none) {
            let run: Vec<_> = run.iter().flatten().copied().collect();
            let (Some(&first), Some(&last)) = (run.first(), run.last()) else { continue };
            let mut path = PathBuilder::new();
            path.move_to(first.0, first.1);
            run[1..].iter().for_each(|(x, y)| path.line_to(*x, *y));
            let Some(line) = path.clone().finish() else {
                self.fill(PathBuilder::from_circle(first.0, first.1, weight), 1.0);
                continue;
            };
            path.line_to(last.0, area.bottom());
            path.line_to(first.0, area.bottom());
            self.fill(path.finish(), 0.14);
            self.pixmap.stroke_path(&line, &self.paint(1.0), &stroke, Transform::identity(), None);
        }
        let latest = points.iter().flatten().next_back();
        self.fill(latest.and_then(|(x, y)| PathBuilder::from_circle(*x, *y, 1.5 * weight)), 1.0);
    }

    /// Bars rise or fall from zero, and the latest stands out.
    fn bars(&mut self, series: &[Option<f64>], area: Rect, weight: f32) {
        let height = scale(series.iter().flatten().copied().chain([0.0]), area);
        let (pitch, latest) = (area.w / (series.len() as f32 - 0.25), series.iter().rposition(Option::is_some));
        for (index, number) in series.iter().enumerate() {
            let Some(end) = number.map(&height) else { continue };
            // Zero is a thin bar, unlike a gap.
            let length = (end - height(0.0)).abs().max(weight / 2.0);
            let top = end.min(height(0.0)).min(area.bottom() - length);
            let bar = tiny_skia::Rect::from_xywh(area.x + pitch * index as f32, top, pitch * 0.75, length);
            self.fill(bar.map(PathBuilder::from_rect), if Some(index) == latest { 1.0 } else { 0.45 });
        }
    }
}
