//! Takes touches, and lays the visit that a tap begins over the program, which runs on unseen.

use std::sync::Arc;

use placard_program::{LevelKind, Loop, Touch, Visit, earlier};
use placard_scene::{Size, Tap};

use super::{
    Playback,
    agenda::{self, Offer, Rundown},
    track::Track,
};
use crate::{
    clock::Now,
    show::Show,
    studio::{Order, fitted},
};

/// How many of the targets on screen are composed before they are tapped. Each holds a screen's worth of pixels.
const READY_TARGETS: usize = 4;

/// A visit, and what ends it. Its times are wall times.
#[derive(Clone, PartialEq)]
pub struct Stay {
    visit: Visit,
    wait_ms: i64,
    ends_ms: i64,
    /// The cast that it began under.
    cast: Option<String>,
    is_clock_wrong: bool,
    /// The steady time of the wall clock's 0, by which it follows a clock that is set.
    epoch_ms: f64,
}

impl Stay {
    /// The screen's rundown with the visit on top, unless there can be none at that time.
    pub fn over(&self, show: &Show, program: &Rundown) -> Option<Rundown> {
        let top = top(program, self.is_clock_wrong)?;
        let may_go_on = top.kind.is_some_and(LevelKind::takes_taps) && cast_of(top) == self.cast;
        let run = show.stack.in_zone(&Visit::playlist(&self.visit.content_id), program.from_ms);
        if !may_go_on || program.from_ms >= self.ends_ms || run.order.items.is_empty() {
            return None;
        }
        // Like a cast, it goes the moment that it ends, and proves nothing of the everyday program.
        let offer = Offer {
            kind: Some(LevelKind::Cast),
            level_id: top.level_id.clone(),
            visit: Some(self.visit.clone()),
            ..agenda::offer(show, Loop { anchor_ms: self.visit.started_ms, ..run.order })
        };
        Some(Rundown {
            from_ms: program.from_ms,
            until_ms: earlier(earlier(program.until_ms, run.until_ms), Some(self.ends_ms)),
            offers: [Arc::new(offer)].into_iter().chain(program.offers.iter().cloned()).collect(),
        })
    }
}

impl Playback {
    /// Takes a touch, which restarts the wait. One that comes down on a point of the upright picture may be a tap.
    pub fn touch(&mut self, point: Option<(f32, f32)>, now: Now) {
        let time_ms = self.wall_ms(now);
        self.review_stay(time_ms, now.is_wrong);
        if let Some(stay) = &mut self.stay {
            stay.ends_ms = time_ms + stay.wait_ms;
        }
        let Some(tap) = point.and_then(|point| self.tap_at(point)) else { return };
        let Some(content_id) = tap.target() else { return self.stay = None };
        let (program, wait_ms) = (agenda::of_screen(&self.show, time_ms), i64::from(tap.return_after_seconds) * 1000);
        let stay = Stay {
            visit: Visit { content_id: content_id.into(), started_ms: time_ms },
            wait_ms,
            ends_ms: time_ms + wait_ms,
            cast: top(&program, now.is_wrong).and_then(cast_of),
            is_clock_wrong: now.is_wrong,
            epoch_ms: self.epoch_ms,
        };
        if stay.over(&self.show, &program).is_some() {
            self.stay = Some(stay);
        }
    }

    /// Whether a touch somewhere on the screen would be a tap.
    pub fn has_taps(&self) -> bool {
        self.taps().next().is_some()
    }

    /// Ends a visit that cannot go on, for good, and tells the agenda of one that does.
    pub(super) fn review_stay(&mut self, time_ms: i64, is_clock_wrong: bool) {
        if let Some(stay) = &mut self.stay {
            let set_by_ms = (stay.epoch_ms - self.epoch_ms).round() as i64;
            stay.visit.started_ms += set_by_ms;
            stay.ends_ms += set_by_ms;
            (stay.epoch_ms, stay.is_clock_wrong) = (self.epoch_ms, is_clock_wrong);
        }
        self.agenda.follow(self.stay.as_ref());
        if self.stay.is_some() && !self.agenda.at(&self.show, None, time_ms).offers.iter().any(|it| it.visit.is_some())
        {
            self.stay = None;
            self.agenda.follow(None);
        }
    }

    /// Has the first items of the topmost taps composed, so that they show at once.
    pub(super) fn prepare_targets(&mut self, time_ms: i64) {
        let mut playlists = Vec::new();
        for playlist in self.taps().filter_map(Tap::target).map(Visit::playlist) {
            if playlists.len() < READY_TARGETS && !playlists.contains(&playlist) {
                playlists.push(playlist);
            }
        }
        for playlist in playlists {
            let rundown = self.agenda.at(&self.show, Some(&playlist), time_ms);
            let first = rundown.offers.first().and_then(|offer| offer.order.items.first());
            let piece = first.and_then(|item| self.show.pieces.get(&item.content_id)).cloned();
            self.screen.needs[1].extend(piece.map(|piece| Order { piece, size: self.screen.size }));
        }
    }

    fn takes_taps(&self) -> bool {
        let kind = self.screen.on_air.as_ref().and_then(|turn| turn.billing.offer.kind);
        // Local files have no revision, and no content for a tap to show.
        self.show.revision.is_some() && kind.is_some_and(LevelKind::takes_taps)
    }

    /// The taps that can be reached now.
    fn taps(&self) -> impl Iterator<Item = &Tap> {
        let (cover, takes_taps) = (self.cover(), self.takes_taps());
        let tracks = self.seen().filter(move |track| takes_taps && cover.is_none_or(|it| std::ptr::eq(it, *track)));
        tracks.flat_map(|track| &track.on_air).flat_map(|turn| turn.composition.touch.taps())
    }

    fn tap_at(&self, point: (f32, f32)) -> Option<Tap> {
        let in_zone = |playlist: &str, (across, down): (f32, f32)| {
            let zone = self.zones.get(playlist)?;
            let point = (across * zone.size.width as f32, down * zone.size.height as f32);
            touch_of(zone, zone.size)?.tap_at(point, |_, _| None)
        };
        let top = self.takes_taps().then(|| self.cover().unwrap_or(&self.screen))?;
        touch_of(top, self.screen.size)?.tap_at(point, in_zone)
    }
}

/// The spots of what a track has on air, as it is drawn at a size.
fn touch_of(track: &Track, size: Size) -> Option<Touch> {
    Some(fitted(&track.on_air.as_ref()?.composition, size).touch.clone())
}

/// The level that has the screen, whether or not its files are here.
fn top(program: &Rundown, is_clock_wrong: bool) -> Option<&Offer> {
    let counts = |offer: &&Offer| !is_clock_wrong || offer.kind != Some(LevelKind::Closed);
    program.offers.iter().map(|offer| &**offer).find(counts)
}

fn cast_of(offer: &Offer) -> Option<String> {
    (offer.kind == Some(LevelKind::Cast)).then(|| offer.level_id.clone())
}
