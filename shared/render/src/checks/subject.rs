//! A widget under inspection, and the scene round it.

use std::cell::OnceCell;

use placard_scene::{Color, Finding, FindingType, Placed, Rect, Widget, widgets::Config};

use super::{
    notes::{Mark, Notes},
    swatch::{Easel, Point, Swatch, over},
};
use crate::Pixel;

/// A scene under inspection.
pub(super) struct Inspection<'a> {
    pub easel: Easel<'a>,
    pub background: Color,
    /// The widgets that can be seen, from bottom to top.
    pub subjects: Vec<Subject<'a>>,
}

pub(super) struct Subject<'a> {
    pub widget: &'a Widget,
    /// Its place in the document's list.
    pub index: usize,
    pub frame: Rect,
    /// The box on the canvas that it can touch.
    pub reach: Rect,
    pub opacity: u8,
    pub notes: Notes,
    /// The sine and cosine of its rotation.
    turn: (f32, f32),
    swatch: OnceCell<Option<Swatch>>,
}

impl<'a> Inspection<'a> {
    /// The widgets below and above `subject` that reach into `area`, each from bottom to top.
    pub fn around(&self, subject: &Subject<'_>, area: Rect) -> [Vec<&Subject<'a>>; 2] {
        let place = self.subjects.iter().position(|other| other.index == subject.index).unwrap_or_default();
        [&self.subjects[..place], &self.subjects[place + 1..]]
            .map(|others| others.iter().filter(|other| !other.reach.intersection(area).is_empty()).collect())
    }

    /// What some widgets, listed from bottom to top, show together at a point.
    pub fn blend(&self, subjects: &[&Subject<'_>], point: Point) -> Pixel {
        let mut seen = [0; 4];
        for subject in subjects.iter().rev() {
            seen = over(seen, 255, subject.pixel(&self.easel, point));
            if seen[3] == 255 {
                break;
            }
        }
        seen
    }

    /// Where a point of one of a widget's texts lies on the canvas, unless it is cut off.
    pub fn shown(&self, subject: &Subject<'_>, mark: &Mark, (x, y): Point) -> Option<Point> {
        let point = subject.to_canvas((x, y));
        let is_kept = holds(mark.frame.intersection(subject.frame), (x, y));
        (is_kept && holds(self.easel.canvas.rect(), point)).then_some(point)
    }
}

impl<'a> Subject<'a> {
    pub fn new(Placed { widget, frame }: Placed<'a>, index: usize, mut notes: Notes) -> Self {
        // Captions and stand-ins are not the designer's to mend.
        notes.marks.retain(|_| matches!(widget.config, Config::Text(_)) || widget.config.look().is_some());
        let stroke = if let Config::Shape(shape) = &widget.config { shape.stroke_width } else { 0.0 };
        let (reach, turn) =
            (frame.grown(stroke).turned_bounds(widget.rotation), widget.rotation.to_radians().sin_cos());
        let opacity = (widget.opacity * 255.0).round() as u8;
        Self { widget, index, frame, reach, opacity, notes, turn, swatch: OnceCell::new() }
    }

    /// Whether its texts are the designer's own, rather than laid out by an app.
    pub fn is_text(&self) -> bool {
        matches!(self.widget.config, Config::Text(_))
    }

    pub fn worded_marks(&self) -> impl Iterator<Item = &Mark> {
        self.notes.marks.iter().filter(|mark| mark.is_worded())
    }

    /// What it shows at a point of the canvas, but for letters.
    pub fn pixel(&self, easel: &Easel<'_>, point: Point) -> Pixel {
        let swatch = self.swatch.get_or_init(|| easel.swatch(&self.widget.config, self.frame, self.notes.behind));
        swatch.as_ref().map_or([0; 4], |swatch| over(swatch.at(self.to_upright(point)), self.opacity, [0; 4]))
    }

    pub fn to_canvas(&self, point: Point) -> Point {
        self.turned(point, self.turn.0)
    }

    pub fn to_upright(&self, point: Point) -> Point {
        self.turned(point, -self.turn.0)
    }

    /// The box on the canvas round a part of the widget.
    pub fn box_of(&self, part: Rect) -> Rect {
        Rect::around(self.to_canvas(part.center()), part.w, part.h).turned_bounds(self.widget.rotation)
    }

    fn turned(&self, (x, y): Point, sin: f32) -> Point {
        let (middle, cos) = (self.frame.center(), self.turn.1);
        let (x, y) = (x - middle.0, y - middle.1);
        (middle.0 + x * cos - y * sin, middle.1 + x * sin + y * cos)
    }

    /// How a message about another widget names it.
    pub fn name(&self) -> String {
        let kind = self.widget.config.widget_type();
        match &self.widget.id {
            Some(id) => format!("the {kind} widget \"{id}\""),
            None => format!("the {kind} widget at /widgets/{}", self.index),
        }
    }

    /// A finding at a pointer into the widget, such as `/config/color`.
    pub fn finding(&self, r#type: FindingType, pointer: &str, message: String, mut hint: String) -> Finding {
        if self.widget.slot_name.is_some() && hint.contains("`frame.") {
            let Rect { x, y, w, h } = self.frame;
            hint += &format!(" A `frame` must then replace `slotName`, whose slot is {w} by {h} at {x}, {y}.");
        }
        Finding {
            severity: r#type.severity(),
            r#type,
            message,
            hint,
            widget_id: self.widget.id.clone(),
            field: pointer.strip_prefix("/config").map(str::to_owned),
            path: format!("/widgets/{}{pointer}", self.index),
        }
    }
}

pub(super) fn holds(rect: Rect, (x, y): Point) -> bool {
    rect.contains(Rect::new(x, y, 0.0, 0.0))
}
