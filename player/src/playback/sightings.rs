//! Tells proof of play what is on air.

use placard_program::Source;

use super::{Playback, track::Track, turn::Turn};
use crate::{
    plays::{Miss, Sighting},
    show::Material,
};

impl Playback {
    /// The server's content on the screen and in its zones. Black and the standby card are none.
    pub fn sightings(&self, steady_ms: f64) -> Vec<Sighting> {
        let cover = self.cover();
        let sighting = |(zone, track): (Option<&str>, &Track)| {
            let turn = track.on_air.as_ref().filter(|turn| is_content(turn))?;
            let is_covered = cover.is_some_and(|cover| !std::ptr::eq(cover, track));
            let slot = turn.ends_ms.map(|ends_ms| (turn.starts_ms, ends_ms)).or_else(|| lap(turn, steady_ms));
            Some(Sighting { zone: zone.map(Into::into), content_id: turn.piece.id.clone(), slot, is_covered })
        };
        let zones = self.screen.on_air.iter().flat_map(|turn| turn.composition.zones());
        let mut zones: Vec<_> = zones.filter_map(|(name, _)| Some((Some(name), self.zones.get(name)?))).collect();
        zones.sort_by_key(|(name, _)| *name);
        zones.dedup_by_key(|(name, _)| *name);
        [(None, &self.screen)].into_iter().chain(zones).filter_map(sighting).collect()
    }

    /// The turns that are due there, and cannot be shown.
    pub fn misses(&self) -> Vec<Miss> {
        self.seen().flat_map(|track| track.missed.clone()).collect()
    }
}

fn is_content(turn: &Turn) -> bool {
    turn.billing.offer.is_content() && !matches!(turn.piece.material, Material::Card(_))
}

/// The time round of a lone video that repeats. One behind other widgets is only their background.
fn lap(turn: &Turn, steady_ms: f64) -> Option<(f64, f64)> {
    let Material::Sent(Source::Scene { document, .. }) = &turn.piece.material else { return None };
    let video = turn.composition.videos().into_iter().find(|video| video.r#loop && document.widgets.len() == 1)?;
    let lap_ms = video.duration_ms.max(1) as f64;
    let starts_ms = steady_ms - (steady_ms - turn.origin_ms()).rem_euclid(lap_ms);
    Some((starts_ms, starts_ms + lap_ms))
}
