//! From a document to a composition: fits the canvas to the output, and has each widget painted into layers.

use placard_media::MediaSet;
use placard_program::{Crop, LayerContent, Motion};
use placard_scene::{Color, Document, Placed, Rect, Size};

use crate::{
    Art, Composition, Fonts, Frame, Layer, cpu,
    merge::merged,
    paint::{self, Occasion, Surface},
    pictures::{PictureCache, Pictures},
    placement::Placement,
    transition::{Role, keyframes},
};

/// The long side of the sketch from which default colours are chosen.
const SKETCH_SIDE: f64 = 160.0;
/// Still layers are merged early once they hold this many screens' worth of pixels.
const STILL_SCREENS: usize = 3;
/// Widgets stop entering and playing once the layers that they keep apart hold this many screens' worth.
const MOVING_SCREENS: usize = 16;

/// Composes scenes, and keeps decoded and scaled pictures for the next time.
pub struct Composer {
    pub(crate) pictures: PictureCache,
}

/// A composed scene.
#[derive(Debug)]
pub struct Composed {
    /// The layers, a few for each widget. `merge_stills` prepares them for a screen.
    pub composition: Composition,
    /// What was left out, and why. The rest of the scene still shows.
    pub faults: Vec<String>,
}

impl Composer {
    /// A composer whose cache holds at most this many bytes.
    pub fn new(cache_bytes: u64) -> Self {
        Self { pictures: PictureCache::new(cache_bytes) }
    }

    /// Paints a scene at the output's own pixel size, to be shown from `now_ms` on.
    pub fn compose(&self, document: &Document, fonts: &Fonts, media: &MediaSet, size: Size, now_ms: i64) -> Composed {
        self.compose_part(document, fonts, media, size, None, now_ms)
    }

    /// The same for one screen of a video wall. Only what that screen can show is painted.
    pub fn compose_part(
        &self,
        document: &Document,
        fonts: &Fonts,
        media: &MediaSet,
        size: Size,
        crop: Option<Crop>,
        now_ms: i64,
    ) -> Composed {
        self.compose_for(document, fonts, media, size, crop, &Occasion::of(document, now_ms))
    }

    pub(crate) fn compose_for(
        &self,
        document: &Document,
        fonts: &Fonts,
        media: &MediaSet,
        size: Size,
        crop: Option<Crop>,
        occasion: &Occasion,
    ) -> Composed {
        let (canvas, screen) = (document.canvas.size(), size.rect());
        let background = document.canvas.background_color.over(Color::BLACK);
        let pictures = Pictures::new(&self.pictures, media);
        let stage =
            Stage { place: Placement::new(canvas, size, crop), fonts, pictures: &pictures, occasion, is_sketch: false };
        // The sketch has one size whatever the output's, so that every screen chooses the same colours.
        let sketch_area = canvas.scaled(SKETCH_SIDE / f64::from(canvas.width.max(canvas.height))).rect();
        let place = Placement { canvas, area: sketch_area, screen: sketch_area };
        let sketch_stage = Stage { place, is_sketch: true, ..stage };
        let mut sketch = vec![Layer::new(sketch_area, LayerContent::Solid(background))];

        let stack = document.stack();
        let last_to_look = stack.iter().rposition(|placed| paint::looks_behind(&placed.widget.config)).unwrap_or(0);
        let (mut pile, mut faults) = (Pile { screen, ..Pile::default() }, Vec::new());
        for (index, &placed) in stack.iter().enumerate() {
            let is_looking = paint::looks_behind(&placed.widget.config);
            let behind = is_looking.then(|| average(&sketch, place.frame(placed.frame), sketch_area));
            let behind = behind.flatten().unwrap_or(background);
            let name = || placed.widget.id.as_deref().unwrap_or(placed.widget.config.widget_type());
            let allowance = MOVING_SCREENS * size.area().max(1920 * 1080);
            let may_move = pile.kept_pixels < allowance;
            if !may_move && placed.widget.enter.is_some() {
                faults.push(format!("The widget {} appears at once: too many large widgets enter", name()));
            }
            let painted = stage.layers(placed, behind, may_move);
            occasion.notes.iter().for_each(|notes| notes.close(behind, painted.as_deref().unwrap_or_default()));
            match painted {
                // A clock that stood still would be wrong, so it may take as much again, and is then left out.
                Ok(layers) if layers.iter().any(Layer::tells_time) => match pile.kept_pixels < 2 * allowance {
                    true => layers.into_iter().for_each(|layer| pile.push(layer)),
                    false => faults.push(format!("The widget {} is left out: too many large widgets move", name())),
                },
                Ok(layers) if !may_move && !layers.iter().all(Layer::is_still) => {
                    faults.push(format!("The widget {} stands still: too many videos or large widgets move", name()));
                    merged(&layers, screen).into_iter().for_each(|layer| pile.push(layer));
                }
                Ok(layers) => layers.into_iter().for_each(|layer| pile.push(layer)),
                Err(cause) => faults.push(format!("The widget {} is left out: {cause}", name())),
            }
            if index < last_to_look {
                sketch.extend(sketch_stage.layers(placed, behind, false).unwrap_or_default());
            }
        }

        let mut layers = pile.layers;
        layers.extend(stage.place.bars().map(|bar| Layer::new(bar, LayerContent::Solid(background))));
        let entrance = keyframes(document.transitions.r#in, Role::SceneIn, screen, screen);
        let exit = keyframes(document.transitions.out, Role::SceneOut, screen, screen);
        let validity = occasion.validity.get();
        let touch = crate::spots::touch(&stack, stage.place);
        Composed { composition: Composition { size, background, layers, entrance, exit, validity, touch }, faults }
    }
}

/// The canvas as it lies in an output.
#[derive(Clone, Copy)]
struct Stage<'a> {
    place: Placement,
    fonts: &'a Fonts,
    pictures: &'a Pictures<'a>,
    occasion: &'a Occasion,
    is_sketch: bool,
}

impl Stage<'_> {
    fn layers(&self, placed: Placed<'_>, behind: Color, may_move: bool) -> paint::Painted {
        let (Self { place, fonts, pictures, occasion, is_sketch }, Placed { widget, frame: canvas_frame }) =
            (*self, placed);
        let (Placement { canvas, area, .. }, on_screen) = (place, place.on_screen(placed));
        let (frame, rotation) = (place.frame(canvas_frame), widget.rotation.rem_euclid(360.0));
        let enter = |bounds| widget.enter.filter(|_| may_move).and_then(|t| keyframes(t, Role::WidgetIn, bounds, area));
        // Only what can come into view is painted: a frame may be far larger than the canvas.
        let moves = enter(frame).is_some();
        if place.view(moves).is_empty() {
            return Ok(Vec::new());
        }
        let view = turned_about(place.view(moves), frame.center(), -rotation).turned_bounds(rotation).rounded_out();
        let scale = area.w.max(area.h) / canvas.width.max(canvas.height) as f32;
        let surface = Surface {
            frame,
            canvas_frame,
            canvas,
            scale,
            view,
            on_screen,
            behind,
            fonts,
            pictures,
            occasion,
            is_sketch,
        };

        let mut layers = paint::placed(&widget.config, &surface)?;
        let has_own_timing = layers.iter().any(|layer| layer.motion.is_some() || layer.clock.is_some());
        if (layers.len() > 1 || has_own_timing) && (moves || rotation != 0.0 || widget.opacity < 1.0) {
            layers = Vec::from_iter(if layers.iter().all(Layer::is_still) {
                merged(&layers, view)
            } else {
                layers.iter().map(|layer| layer.rect).reduce(Rect::union).map(|area| paint::grouped(layers, area))
            });
        }
        for layer in &mut layers {
            layer.rect = turned_about(layer.rect, frame.center(), rotation);
            layer.rotation += rotation;
            layer.opacity *= widget.opacity;
            layer.motion = enter(layer.rect.turned_bounds(rotation)).map(Motion::Keyframes).or(layer.motion.take());
        }
        Ok(layers)
    }
}

/// The layers so far. It bounds their memory by the size of the screen, not by the number of widgets.
#[derive(Default)]
struct Pile {
    screen: Rect,
    layers: Vec<Layer>,
    /// Where the still layers on top begin, and their pixels.
    stills_from: usize,
    still_pixels: usize,
    /// The pixels of all layers below those.
    kept_pixels: usize,
}

impl Pile {
    fn push(&mut self, layer: Layer) {
        self.still_pixels += pixels(&layer);
        let is_still = layer.is_still();
        self.layers.push(layer);
        if !is_still {
            self.kept_pixels += std::mem::take(&mut self.still_pixels);
            self.stills_from = self.layers.len();
        } else if self.still_pixels > STILL_SCREENS * self.screen.size().area() {
            let stills = self.layers.split_off(self.stills_from);
            self.layers.extend(merged(&stills, self.screen));
            self.still_pixels = self.screen.size().area();
        }
    }
}

fn pixels(layer: &Layer) -> usize {
    match &layer.content {
        LayerContent::Solid(_) | LayerContent::Zone(_) | LayerContent::Page(_) => 0,
        LayerContent::Bitmap(art) => art.held_pixels(),
        LayerContent::Flipbook(flipbook) => flipbook.frames.first().map_or(0, Art::held_pixels),
        // A decoder takes its memory however small the video shows.
        LayerContent::Video(video) => 2 * video.poster.held_pixels().max(1920 * 1080),
        LayerContent::Group(children) => children.iter().map(pixels).sum(),
    }
}

/// `rect`, still upright, with its middle carried round `pivot`.
fn turned_about(rect: Rect, pivot: (f32, f32), degrees: f32) -> Rect {
    if degrees == 0.0 {
        return rect;
    }
    let (sin, cos) = degrees.to_radians().sin_cos();
    let (x, y) = (rect.center().0 - pivot.0, rect.center().1 - pivot.1);
    Rect::around((pivot.0 + x * cos - y * sin, pivot.1 + x * sin + y * cos), rect.w, rect.h)
}

/// The mean colour of the sketch within `frame`.
fn average(sketch: &[Layer], frame: Rect, area: Rect) -> Option<Color> {
    let area = Some(frame.intersection(area)).filter(|area| !area.is_empty())?;
    let bitmap = cpu::draw(&Frame::of_layers(sketch, area));
    let mean = |channel: usize| {
        (bitmap.pixels().iter().map(|pixel| usize::from(pixel[channel])).sum::<usize>() / bitmap.size().area()) as u8
    };
    Some(Color([mean(0), mean(1), mean(2), 255]))
}
