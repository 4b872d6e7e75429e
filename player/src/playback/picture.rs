//! Puts the frames of the screen's track and of its zones together into one.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use placard_media::video::Planes;
use placard_program::LayerContent;
use placard_render::{Composition, Frame, Layer, Video, Zones};
use placard_scene::{Color, Rect, Size};

use super::{projector::Projection, track::Track, turn::Turn};
use crate::{clock::Now, studio::fitted};

/// One side of a transition, ready to be drawn.
struct Side<'a> {
    composition: Cow<'a, Composition>,
    videos: &'a [Option<Arc<Planes>>],
    zones: Zones,
    turn: &'a Turn,
}

/// The screen's picture, once there is one.
pub fn frame(screen: &Track, zones: &BTreeMap<String, Track>, now: Now) -> Option<Frame> {
    change(screen, now, |turn, videos| {
        let mut scene = Side::new(turn, videos, screen.size);
        let own = || turn.composition.zones().into_iter().filter_map(|(playlist, _)| zones.get_key_value(playlist));
        let inside = |(playlist, zone): (&String, _)| Some((playlist.clone(), inside(zone, now)?));
        scene.zones = own().filter_map(inside).collect();
        for (_, zone) in own().filter(|(_, zone)| is_covering(zone)) {
            if let Some(covered) = cover(zone, &scene.alone(now), now) {
                let Composition { entrance, exit, .. } = scene.composition.into_owned();
                scene = Side::of_frame(turn, covered, "covered");
                (scene.composition.to_mut().entrance, scene.composition.to_mut().exit) = (entrance, exit);
            }
        }
        Some(scene)
    })
}

/// A frame with a band along its bottom.
pub fn with_band(frame: Frame, band: &Composition) -> Frame {
    let (whole, height) = (frame.size.rect(), band.size.rect().h);
    let (mut composition, zones) = window(frame, "beneath");
    let area = Rect::new(0.0, whole.h - height, whole.w, height);
    composition.layers.push(Layer::new(area, LayerContent::Group(band.layers.clone())));
    Frame::at_with(&composition, (0.0, 0.0), |_, _| None, &zones)
}

/// The picture of a screen that is switched off.
pub fn black(size: Size) -> Frame {
    Frame::at(&Composition::plain(size, Color::BLACK, Vec::new()), 0.0)
}

fn is_covering(zone: &Track) -> bool {
    zone.on_air.iter().chain(&zone.leaving).any(|turn| turn.billing.covers)
}

/// What a zone shows within its own rectangle.
fn inside(zone: &Track, now: Now) -> Option<Frame> {
    change(zone, now, |turn, videos| (!turn.billing.covers).then(|| Side::new(turn, videos, zone.size)))
}

/// A scene under a zone's item that covers it, is arriving over it, or is leaving it.
fn cover(zone: &Track, scene: &Frame, now: Now) -> Option<Frame> {
    change(zone, now, |turn, videos| {
        Some(match turn.billing.covers {
            true => Side::new(turn, videos, scene.size),
            false => Side::of_frame(turn, scene.clone(), "beneath"),
        })
    })
}

/// The frame of a track, whose turns look as `side` says. One that has no side leaves the other alone.
fn change<'a>(
    track: &'a Track,
    now: Now,
    side: impl Fn(&'a Turn, &'a Projection) -> Option<Side<'a>>,
) -> Option<Frame> {
    let old = track.leaving.as_ref().and_then(|turn| side(turn, &track.videos[1]));
    match (old, side(track.on_air.as_ref()?, &track.videos[0])) {
        (Some(old), Some(new)) => new.after(&old, now).or_else(|| Some(new.alone(now))),
        (old, new) => Some(new.or(old)?.alone(now)),
    }
}

impl<'a> Side<'a> {
    fn new(turn: &'a Turn, videos: &'a Projection, size: Size) -> Self {
        Self { composition: fitted(&turn.composition, size), videos: &videos.pictures, zones: Zones::new(), turn }
    }

    /// A frame that is drawn already, in a turn's place.
    fn of_frame(turn: &'a Turn, frame: Frame, name: &str) -> Self {
        let (composition, zones) = window(frame, &format!("{name} {}", turn.piece.id));
        Self { composition: Cow::Owned(composition), videos: &[], zones, turn }
    }

    fn alone(&self, now: Now) -> Frame {
        Frame::at_with(
            &self.composition,
            (self.turn.elapsed_ms(now.steady_ms), now.wall_ms as f64),
            pictures(&[self]),
            &self.zones,
        )
    }

    fn after(&self, old: &Self, now: Now) -> Option<Frame> {
        let (since_ms, zones) = (self.turn.since_ms, old.zones.clone().into_iter().chain(self.zones.clone()).collect());
        let (old_ms, new_ms) = (old.turn.elapsed_ms(since_ms), now.steady_ms - since_ms);
        Frame::between_with(
            &old.composition,
            old_ms,
            &self.composition,
            (new_ms, now.wall_ms as f64),
            pictures(&[self, old]),
            &zones,
        )
    }
}

/// Looks up the picture of each video of these sides.
fn pictures<'a>(sides: &[&'a Side<'a>]) -> impl Fn(&Video, f64) -> Option<Arc<Planes>> + use<'a> {
    let pictures: Vec<_> =
        sides.iter().flat_map(|side| side.composition.videos().into_iter().zip(side.videos)).collect();
    move |video, _| pictures.iter().find(|(own, _)| std::ptr::eq(*own, video))?.1.clone()
}

/// A composition that shows nothing but a frame, as a zone of this name.
fn window(frame: Frame, name: &str) -> (Composition, Zones) {
    let (size, layers) = (frame.size, vec![Layer::new(frame.size.rect(), LayerContent::Zone(name.into()))]);
    (Composition::plain(size, Color::BLACK, layers), [(name.into(), frame)].into())
}
