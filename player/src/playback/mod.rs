//! Decides what is on screen, what to compose next and when to wake. Time is passed in, and nothing here waits.

mod agenda;
mod casting;
mod lighting;
mod notices;
mod picture;
#[cfg(test)]
mod power_tests;
mod projector;
mod shelf;
mod sightings;
#[cfg(test)]
mod stack_tests;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod touch_tests;
mod touching;
mod track;
mod turn;
#[cfg(test)]
mod video_tests;
#[cfg(test)]
mod zone_tests;

use std::{collections::BTreeMap, iter, sync::Arc};

use agenda::Agenda;
use casting::{Casting, Place};
pub use lighting::Lighting;
use notices::Notices;
pub use notices::Receipt;
use placard_program::{
    BlobHash, LevelKind, Program, Rotation,
    checkin::{OffBy, Showing},
};
use placard_render::{Composed, Frame};
use placard_scene::Size;
pub use projector::Projector;
use shelf::{Shelf, Stock};
use touching::Stay;
use track::Track;
use turn::Turn;

use crate::{
    clock::Now,
    show::{Material, Piece, Show, is_everyday},
    speaker::Score,
    studio::{Card, Failure, Order},
};

/// The wall clock counts whole milliseconds. A change in its distance from the steady one counts only beyond this.
const JITTER_MS: f64 = 2.0;
/// The share of the screen's height that an emergency leaves free for when it was last confirmed.
const BAND: f64 = 0.04;
const LEAST_BAND_PIXELS: u32 = 14;

/// Plays a show on a screen.
pub struct Playback {
    /// Plays its videos.
    pub projector: Projector,
    /// What lies over its picture.
    pub notices: Notices,
    show: Show,
    show_since_ms: f64,
    agenda: Agenda,
    /// The visit that a tap has begun.
    stay: Option<Stay>,
    standby: Arc<Piece>,
    /// While the server is lost, the notice of when it last answered.
    unconfirmed: Option<Arc<Piece>>,
    shelf: Shelf,
    screen: Track,
    /// The zones of the screen's turns, by playlist.
    zones: BTreeMap<String, Track>,
    showing: Option<Showing>,
    proven: Option<String>,
    /// The steady time of the wall clock's 0.
    epoch_ms: f64,
    /// The wall times of the `screen_off` that is in force, and of the last that an opening time has ended.
    off_since_ms: Option<i64>,
    lapsed_off_ms: Option<i64>,
    /// As it was last worked out, unless the show or the switch has changed since.
    lighting: Option<Lighting>,
}

/// What to do now.
pub struct Step {
    /// The picture, once there is one.
    pub frame: Option<Frame>,
    /// What goes over it.
    pub notice: Option<Frame>,
    /// The sound.
    pub score: Score,
    /// Work for the studio.
    pub order: Option<Order>,
    /// The steady time of the next step, unless only an event can change anything.
    pub wake_ms: Option<f64>,
    /// Whether nothing moves but videos and flipbooks, and what is due is on screen or never will be.
    pub is_at_rest: bool,
}

impl Playback {
    /// Begins with an empty screen, at steady time 0.
    pub fn new(show: Show, projector: Projector) -> Self {
        Self {
            projector,
            notices: Notices::default(),
            show,
            show_since_ms: 0.0,
            agenda: Agenda::default(),
            stay: None,
            standby: Arc::new(Card::Standby.into()),
            unconfirmed: None,
            shelf: Shelf::default(),
            screen: Track::default(),
            zones: BTreeMap::new(),
            showing: None,
            proven: None,
            epoch_ms: 0.0,
            off_since_ms: None,
            lapsed_off_ms: None,
            lighting: None,
        }
    }

    /// Changes to another show. Pieces that are the same in both carry on undisturbed.
    pub fn play(&mut self, mut show: Show, steady_ms: f64) {
        show.inherit(&self.show);
        if show.revision.is_none() || show.revision != self.show.revision {
            self.show_since_ms = steady_ms;
        }
        (self.show, self.agenda, self.lighting) = (show, Agenda::default(), None);
    }

    /// Switches the screen off as of a wall time, or on.
    pub fn switch(&mut self, off_since_ms: Option<i64>) {
        (self.off_since_ms, self.lighting) = (off_since_ms, None);
    }

    /// Whether the screen is lit, as of the last step.
    pub fn lighting(&self) -> Lighting {
        self.lighting.unwrap_or_default()
    }

    /// The wall time of the last `screen_off` that an opening time has ended.
    pub fn lapsed_off_ms(&self) -> Option<i64> {
        self.lapsed_off_ms
    }

    /// Notes the wall time of the server's last answer when the server is lost, and none when it is back.
    pub fn set_unconfirmed(&mut self, since_ms: Option<i64>) {
        let words = |ms| self.show.stack.time_zone.wall(ms).strftime("%-d %b %Y at %H:%M").to_string();
        self.unconfirmed = since_ms.map(|ms| Arc::new(Card::Unconfirmed(words(ms)).into()));
    }

    /// Takes the result of the last order.
    pub fn deliver(&mut self, result: Result<Composed, Failure>, steady_ms: f64) {
        self.shelf.deliver(result, steady_ms);
    }

    /// Tries the pieces that waited for a file again.
    pub fn file_arrived(&mut self, hash: BlobHash) {
        self.shelf.file_arrived(hash);
        self.projector.retry();
    }

    /// Composes everything again. The picture stays meanwhile.
    pub fn recompose(&mut self) {
        self.shelf.clear();
        self.projector.retry();
    }

    /// The rotation that the show asks for.
    pub fn rotation(&self) -> Option<Rotation> {
        self.show.rotation
    }

    /// The server's content that last came to rest on screen, unless a card has since.
    pub fn showing(&self) -> Option<Showing> {
        self.showing.clone()
    }

    /// The latest revision of which an everyday level has been on air.
    pub fn proven(&self) -> Option<String> {
        self.proven.clone()
    }

    /// What is wrong with the show's pieces.
    pub fn faults(&mut self) -> Vec<String> {
        let matters = |piece: &Arc<Piece>| self.show.has(piece);
        [self.shelf.faults(matters), self.projector.faults(matters)].concat()
    }

    /// Moves on to `now`, on a screen of this upright size.
    pub fn advance(&mut self, now: Now, size: Size) -> Step {
        let steady_ms = now.steady_ms;
        let time_ms = self.wall_ms(now);
        let lighting = self.light(time_ms, now.is_wrong);
        let relight_ms = lighting.until_ms.map(|until_ms| self.epoch_ms + until_ms as f64);
        if lighting.off_by() == Some(OffBy::Command) {
            return Step { wake_ms: relight_ms, ..self.darken(steady_ms, size) };
        }
        self.review_stay(time_ms, now.is_wrong);
        self.plan(now, time_ms, size);
        self.roll(steady_ms);
        self.prepare_targets(time_ms);
        let (mut frame, band) = (picture::frame(&self.screen, &self.zones, now), self.band());
        if let Some(Stock::Ready(band, _)) = band.as_ref().and_then(|band| self.shelf.get(band)) {
            frame = frame.map(|frame| picture::with_band(frame, band));
        }
        let notice = self.notices.frame(&self.shelf, size, steady_ms);
        let order = self.restock(band.into_iter().chain(self.notices.order(size)).collect(), now.wall_ms);
        let renew_ms = self.shelf.renews_ms(now.wall_ms).map(|renew_ms| steady_ms + (renew_ms - now.wall_ms) as f64);
        let notice_ms = notice.as_ref().and_then(|notice| notice.next_change_ms);

        let change_ms = frame.as_ref().and_then(|frame| frame.next_change_ms).map(|wait_ms| steady_ms + wait_ms);
        let settles_ms = |track: &Track| track.settles_ms(steady_ms).filter(|_| change_ms.is_some());
        let is_still =
            |track: &Track| track.leaving.is_none() && settles_ms(track).is_none() && !track.videos[0].is_starting;
        let is_at_rest = self.seen().all(|track| is_still(track) && track.is_current && !track.lacks_files);
        // What moves in a zone must not keep its scene from counting as arrived.
        let has_arrived = self.screen.leaving.is_none() && !self.screen.videos[0].is_starting;
        let is_shown = has_arrived && settles_ms(&self.screen).is_none();
        let wakes = self.tracks().flat_map(Track::wakes).chain(self.seen().filter_map(settles_ms)).chain(change_ms);
        let wakes = wakes.chain(renew_ms);
        let wake_ms = wakes.chain(relight_ms).chain(notice_ms.map(|wait_ms| steady_ms + wait_ms)).reduce(f64::min);
        let is_at_rest = is_at_rest && notice_ms != Some(0.0);
        self.note_on_air(is_shown);
        Step { frame, notice, score: self.score(), order, wake_ms, is_at_rest }
    }

    /// The wall time, kept a fixed distance from the steady one until it is set.
    fn wall_ms(&mut self, now: Now) -> i64 {
        let epoch_ms = now.steady_ms - now.wall_ms as f64;
        if (epoch_ms - self.epoch_ms).abs() > JITTER_MS {
            self.epoch_ms = epoch_ms;
        }
        (now.steady_ms - self.epoch_ms).floor() as i64
    }

    fn light(&mut self, time_ms: i64, is_clock_wrong: bool) -> Lighting {
        let known = self.lighting.filter(|known| known.holds(time_ms, is_clock_wrong));
        let lighting =
            known.unwrap_or_else(|| Lighting::at(&self.show.stack, self.off_since_ms, time_ms, is_clock_wrong));
        if let Some(lapsed_ms) = self.off_since_ms.take_if(|_| lighting.has_opened) {
            self.lapsed_off_ms = Some(lapsed_ms);
        }
        if lighting.is_emergency {
            self.notices.refuse("An emergency is on screen, and nothing may cover it.");
        } else if lighting.reason.is_some() {
            self.notices.refuse("The screen is switched off.");
        }
        *self.lighting.insert(lighting)
    }

    /// Lets go of all that plays, and gives black and silence. Closed hours need none of this: their level is black.
    fn darken(&mut self, steady_ms: f64, size: Size) -> Step {
        let black = |revision| Showing { revision, content_id: Program::BLACK.into(), ..Showing::default() };
        self.stay = None;
        (self.screen, self.zones, self.showing) =
            (Track::default(), BTreeMap::new(), self.show.revision.clone().map(black));
        self.project(steady_ms);
        self.restock(Vec::new(), 0);
        let frame = Some(picture::black(size));
        Step { frame, notice: None, score: self.score(), order: None, wake_ms: None, is_at_rest: true }
    }

    fn tracks(&self) -> impl Iterator<Item = &Track> {
        iter::once(&self.screen).chain(self.zones.values())
    }

    /// The screen's track, and those of the zones that are on it.
    fn seen(&self) -> impl Iterator<Item = &Track> {
        iter::once(&self.screen).chain(self.zones_of(self.screen.on_air.as_ref()))
    }

    fn zones_of<'a>(&'a self, turn: Option<&'a Turn>) -> impl Iterator<Item = &'a Track> {
        turn.into_iter().flat_map(|turn| turn.composition.zones()).filter_map(|(playlist, _)| self.zones.get(playlist))
    }

    /// Has every track work out what is due. A scene's zones run from when it is cued, so that they are ready with it.
    fn plan(&mut self, now: Now, time_ms: i64, size: Size) {
        let mut casting = Casting {
            show: &self.show,
            shelf: &self.shelf,
            agenda: &mut self.agenda,
            standby: &self.standby,
            screen: size,
            now,
            epoch_ms: self.epoch_ms,
            show_since_ms: self.show_since_ms,
            on_air: self.screen.on_air.as_ref().map(|turn| turn.piece.clone()),
        };
        self.screen.plan(&mut casting, Place { zone: None, size }, time_ms);
        let mut before = std::mem::take(&mut self.zones);
        for place in self.screen.turns().into_iter().flatten().flat_map(|turn| casting::zones(&turn.composition)) {
            let Some(playlist) = place.zone.filter(|playlist| !self.zones.contains_key(*playlist)) else { continue };
            let mut track = before.remove(playlist).unwrap_or_default();
            // The zone of a scene that has just been taken out of the program keeps its picture until the scene goes.
            if self.show.knows(playlist) {
                track.plan(&mut casting, place, time_ms);
            } else {
                track.freeze();
            }
            self.zones.insert(playlist.into(), track);
        }
    }

    /// Runs the videos, and puts on air what is ready.
    fn roll(&mut self, steady_ms: f64) {
        self.project(steady_ms);
        if self.zones.values_mut().map(|zone| zone.admit(steady_ms)).filter(|has_changed| *has_changed).count() > 0 {
            self.project(steady_ms);
        }
        if self.zones_of(self.screen.waiting.as_ref()).all(Track::is_presentable) && self.screen.admit(steady_ms) {
            self.project(steady_ms);
        }
        iter::once(&mut self.screen).chain(self.zones.values_mut()).for_each(|track| track.tidy(steady_ms));
    }

    fn project(&mut self, steady_ms: f64) {
        let turns: Vec<_> = iter::once(&self.screen).chain(self.zones.values()).flat_map(Track::turns).collect();
        let projections = self.projector.project(&turns, steady_ms);
        // Composing it again shows whether its file has been lost or damaged, and has that fetched.
        let faulty = turns.iter().zip(&projections).filter(|(_, projection)| projection.has_new_fault);
        faulty.filter_map(|(turn, _)| *turn).for_each(|turn| self.shelf.forget(&turn.order()));
        let places = iter::once(&mut self.screen).chain(self.zones.values_mut()).flat_map(|track| &mut track.videos);
        places.zip(projections).for_each(|(place, projection)| *place = projection);
    }

    /// The notice along the bottom of an emergency that the server no longer confirms.
    fn band(&self) -> Option<Order> {
        self.screen.on_air.as_ref().filter(|turn| turn.billing.offer.kind == Some(LevelKind::Emergency))?;
        let Size { width, height } = self.screen.size;
        let size = Size::new(width, ((f64::from(height) * BAND) as u32).max(LEAST_BAND_PIXELS).min(height));
        Some(Order { piece: self.unconfirmed.clone()?, size })
    }

    /// Lets go of what is no longer needed, and gives the most urgent thing that has yet to be composed.
    fn restock(&mut self, overlays: Vec<Order>, wall_ms: i64) -> Option<Order> {
        let tracks = || iter::once(&self.screen).chain(self.zones.values());
        let on_air: Vec<_> = tracks().flat_map(|track| &track.on_air).map(Turn::order).collect();
        let needed = tracks().flat_map(|track| track.needs.iter().flatten()).chain(&overlays).chain(&on_air);
        self.shelf.keep_only(needed, |piece| self.show.has(piece));
        // What comes next waits for the transition, which needs the processor and still holds the old picture.
        let later = tracks().filter(|track| track.leaving.is_none()).flat_map(|track| &track.needs[1]);
        self.shelf.order(tracks().flat_map(|track| &track.needs[0]).chain(&overlays).chain(later), wall_ms)
    }

    /// The zone whose item fills the screen, if one's does.
    fn cover(&self) -> Option<&Track> {
        self.seen().filter(|track| track.on_air.as_ref().is_some_and(|turn| turn.billing.covers)).last()
    }

    /// The sound of the screen and its zones. A video that a fullscreen item covers is silent.
    fn score(&self) -> Score {
        let (cover, volume) = (self.cover(), f32::from(self.show.volume.min(100)) / 100.0);
        let is_covered = |track| cover.is_some_and(|cover| !std::ptr::eq(cover, track));
        let voices = self.seen().flat_map(|track| track.voices(self.epoch_ms, is_covered(track)));
        Score { voices: voices.filter(|_| volume > 0.0).collect(), volume }
    }

    fn note_on_air(&mut self, is_shown: bool) {
        let Some(Turn { piece, billing, .. }) = self.screen.on_air.as_ref().filter(|_| self.screen.is_current) else {
            return;
        };
        if self.show.has(piece) && !billing.is_earlier && billing.offer.kind.is_some_and(is_everyday) {
            self.proven.clone_from(&self.show.revision);
        }
        if is_shown {
            let show = self.show.earlier.as_deref().filter(|_| billing.is_earlier).unwrap_or(&self.show);
            let revision = show.revision.clone().filter(|_| !matches!(piece.material, Material::Card(_)));
            let (content_id, level_id) = (piece.id.clone(), billing.offer.level_id.clone());
            let (version, visit) = (piece.version, billing.offer.visit.clone());
            self.showing = revision.map(|revision| Showing { revision, content_id, version, level_id, visit });
        }
    }
}
