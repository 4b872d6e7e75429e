//! What a screen is sure to show of a shot: its picture, less the parts that depend on the exact instant.
//!
//! Both the picture and the layers that it is made of are cached by what shapes them, and so are shared by all displays
//! that show the same.

use std::sync::Arc;

use placard_program::{BlobHash, Composition, Layer, LayerContent, Motion, Pose};
use placard_render::{Bitmap, cpu};
use placard_scene::{Rect, Size};

use super::Shot;
use crate::{error::Result, services::Services};

/// How far a healthy screen may be behind the clock within a scene, and how far ahead of it.
pub(super) const LATE_MS: i64 = 2000;
pub const EARLY_MS: i64 = 500;
/// The long side at which a scene is composed to learn where its layers lie.
const OUTLINE_SIDE: u32 = 640;
/// How many poses of a moving layer tell the area that it sweeps.
const POSES: u32 = 16;

pub struct Signature {
    pub picture: Arc<Bitmap>,
    /// Videos, and whatever moves, tells the time or is about to change.
    pub unsteady: Vec<Rect>,
}

/// One pass over a shot's layers.
struct Survey<'a> {
    services: &'a Services,
    /// All that decides the picture outside its unsteady parts.
    key: String,
}

impl Shot {
    /// Drawn at `drawn`, as its screen does, and then scaled to `size`. It blocks.
    pub fn signature(&self, services: &Services, drawn: Size, size: Size) -> Result<Signature> {
        let mut survey = Survey { services, key: String::new() };
        let unsteady = survey.shot(self, size)?;
        let key = BlobHash::of(format!("{} {unsteady:?} {drawn:?} {size:?}", survey.key).as_bytes());
        let draw = || {
            let picture = cpu::draw(&self.frame(services, drawn, false, None).0);
            Arc::new(if drawn == size { picture } else { picture.resized(size) })
        };
        Ok(Signature { picture: services.studio.signatures.get_with(key, draw), unsteady })
    }
}

impl Survey<'_> {
    /// The unsteady parts of a shot that fills `size`.
    fn shot(&mut self, shot: &Shot, size: Size) -> Result<Vec<Rect>> {
        if shot.zones.iter().any(|zone| zone.is_changing && zone.may_cover) {
            return Ok(vec![size.rect()]);
        }
        if let Some(cover) = shot.zones.iter().rfind(|zone| zone.is_fullscreen) {
            return self.shot(&cover.shot, size);
        }
        let outline = self.outline(shot, size.within(OUTLINE_SIDE))?;
        let scale = size.rect().w / outline.size.rect().w;
        let parts = self.layers(shot, &outline.layers, outline.size.rect())?;
        Ok(parts.into_iter().map(|part| part.scaled(scale)).collect())
    }

    fn outline(&mut self, shot: &Shot, size: Size) -> Result<Arc<Composition<()>>> {
        let key = BlobHash::of(&serde_json::to_vec(&(&shot.document, &shot.assets, shot.crop, size))?);
        let studio = &self.services.studio;
        if studio.outlines.get(&key).and_then(|kept| kept.validity).is_some_and(|validity| !validity.holds(shot.at.0)) {
            studio.outlines.invalidate(&key);
        }
        let compose = || {
            let (media, fonts) = shot.assets.open(self.services);
            let composed = studio.composer.compose_part(&shot.document, &fonts, &media, size, shot.crop, shot.at.0);
            let Ok(outline) = composed.composition.try_map(|_| Ok::<_, std::convert::Infallible>(()));
            Arc::new(outline)
        };
        let outline = studio.outlines.get_with(key, compose);
        self.key += &format!("{key} {:?}", outline.validity);
        Ok(outline)
    }

    /// The unsteady parts of some layers, in their parent's coordinates and within its `clip`.
    fn layers(&mut self, shot: &Shot, layers: &[Layer<()>], clip: Rect) -> Result<Vec<Rect>> {
        let elapsed_ms = shot.elapsed_ms.unwrap_or_default() as f64;
        let span = (elapsed_ms - LATE_MS as f64, elapsed_ms + EARLY_MS as f64);
        let mut parts = Vec::new();
        for layer in layers {
            let (bounds, own) = (layer.rect.turned_bounds(layer.rotation), layer.rect.size().rect());
            if let Some(swept) = timed(layer).or_else(|| swept(layer, span)) {
                parts.push(swept);
                continue;
            }
            let inner = match &layer.content {
                LayerContent::Group(children) => self.layers(shot, children, own)?,
                LayerContent::Zone(playlist) => match shot.zones.iter().find(|zone| zone.playlist == *playlist) {
                    Some(zone) if zone.is_changing => vec![own],
                    Some(zone) => self.shot(&zone.shot, layer.rect.size())?,
                    None => Vec::new(),
                },
                // One that plays once counts from whenever its screen began it.
                LayerContent::Flipbook(book) if book.r#loop && book.step_at(span.0) == book.step_at(span.1) => {
                    self.key += &format!(" {:?}", book.step_at(span.0).map(|(step, _)| step));
                    Vec::new()
                }
                content if Layer::new(own, content.clone()).is_still() => Vec::new(),
                _ => vec![own],
            };
            let place =
                |part: Rect| if layer.rotation == 0.0 { part.translated(layer.rect.x, layer.rect.y) } else { bounds };
            parts.extend(inner.into_iter().map(place));
        }
        Ok(parts.into_iter().map(|part| part.intersection(clip)).filter(|part| !part.is_empty()).collect())
    }
}

/// All that a layer can touch, if it goes by the time of day.
fn timed(layer: &Layer<()>) -> Option<Rect> {
    let (rect, diagonal) = (layer.rect, layer.rect.w.hypot(layer.rect.h));
    layer.clock.as_ref().map(|_| match layer.motion {
        Some(Motion::Spin { .. }) => Rect::around(rect.center(), diagonal, diagonal),
        _ => rect.turned_bounds(layer.rotation),
    })
}

/// All that a layer can touch between two times, unless it has come to rest for good before them.
fn swept(layer: &Layer<()>, (from_ms, to_ms): (f64, f64)) -> Option<Rect> {
    let motion = layer.motion.as_ref().filter(|motion| motion.next_change(from_ms).is_some())?;
    let posed = |Pose { dx, dy, scale, .. }| {
        let Rect { w, h, .. } = layer.rect;
        Rect::around(layer.rect.translated(dx, dy).center(), w * scale, h * scale).turned_bounds(layer.rotation)
    };
    let times = (0..=POSES).map(|step| from_ms + (to_ms - from_ms) * f64::from(step) / f64::from(POSES));
    Some(times.map(|time| posed(motion.pose(time))).fold(posed(Pose::REST), Rect::union))
}
