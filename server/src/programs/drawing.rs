//! Draws one moment of a scene as a screen shows it, with what plays in its zones.

mod signature;

use placard_program::{Crop, Loop, Zone};
use placard_render::{Frame, Zones, cpu, encode};
use placard_scene::{Document, Finding, Moment, Size};
pub use signature::EARLY_MS;
use signature::LATE_MS;

use super::repertoire::{Picture, Repertoire};
use crate::{
    clock::Time,
    db::Tx,
    error::Result,
    media::Assets,
    services::Services,
    studio::{Format, Image, ImageLimit},
};

/// All that one picture is drawn from.
pub struct Shot {
    document: Document,
    assets: Assets,
    crop: Option<Crop>,
    /// Left out, all has entered and is at its start.
    elapsed_ms: Option<u64>,
    /// The time of day that it shows.
    at: Time,
    zones: Vec<InZone>,
}

struct InZone {
    playlist: String,
    is_fullscreen: bool,
    /// Whether a screen may still be changing to this item, or already from it.
    is_changing: bool,
    /// Whether this item or one next to it covers the scene.
    may_cover: bool,
    shot: Shot,
}

/// Where the playlists in a scene's zones stand.
#[derive(Clone, Copy)]
pub enum ZoneTime {
    /// Where they do on screens.
    At(Time),
    /// They began with the scene, and play the items that apply now.
    FromTheTop(Time),
}

impl Shot {
    /// One of a repertoire's pictures, `elapsed_ms` after it appeared.
    pub fn of(
        tx: Tx,
        repertoire: &Repertoire,
        picture: &Picture,
        elapsed_ms: Option<u64>,
        (zone, time): (&Zone, ZoneTime),
    ) -> Result<Self> {
        let mut zones = Vec::new();
        for playlist in &picture.zones {
            let (ZoneTime::At(now) | ZoneTime::FromTheTop(now)) = time;
            let order = repertoire.playlists.run(playlist, zone, None, now.0).order;
            let (order, played_ms) = match time {
                ZoneTime::At(now) => (order, Some(now.0)),
                ZoneTime::FromTheTop(_) => (Loop { anchor_ms: 0, ..order }, elapsed_ms.map(u64::cast_signed)),
            };
            let Some(position) = order.position(played_ms.unwrap_or_default()) else { continue };
            let item = &order.items[position.index];
            let elapsed_ms = played_ms.map(|played_ms| (played_ms - position.started_ms).max(0).cast_unsigned());
            let shot = Self::of(tx, repertoire, &repertoire.pictures[&item.content_id], elapsed_ms, (zone, time))?;
            let turn_at = |time_ms: i64| {
                let mut order = repertoire.playlists.run(playlist, zone, None, time_ms).order;
                order.position(time_ms).map(|position| (order.items.swap_remove(position.index), position.started_ms))
            };
            let lengths = order.items.iter().map(|item| repertoire.pictures[&item.content_id].transition_ms());
            let turns = [now.0 - LATE_MS - lengths.max().unwrap_or(0), now.0, now.0 + EARLY_MS].map(turn_at);
            zones.push(InZone {
                playlist: playlist.clone(),
                is_fullscreen: item.fullscreen,
                is_changing: turns.iter().any(|turn| *turn != turns[1]),
                may_cover: turns.iter().flatten().any(|(item, _)| item.fullscreen),
                shot,
            });
        }
        let assets = picture.assets(tx, repertoire.now)?;
        let at = match time {
            ZoneTime::At(now) => now,
            ZoneTime::FromTheTop(now) => Time(now.0 + elapsed_ms.unwrap_or_default().cast_signed()),
        };
        Ok(Self { document: picture.document.clone(), assets, crop: picture.crop, elapsed_ms, at, zones })
    }

    /// The picture at a size, or smaller if the limit asks for that, and what could not be drawn. It blocks.
    pub fn image(&self, services: &Services, limit: ImageLimit, size: Size, format: Format) -> (Image, Vec<String>) {
        self.image_with(services, limit, size, format, None)
    }

    /// The same, with the design findings of a scene that is shown whole.
    pub fn checked_image(
        &self,
        services: &Services,
        limit: ImageLimit,
        size: Size,
        format: Format,
    ) -> (Image, Vec<String>, Vec<Finding>) {
        let mut findings = Vec::new();
        let (image, faults) = self.image_with(services, limit, size, format, Some(&mut findings));
        (image, faults, findings)
    }

    fn image_with(
        &self,
        services: &Services,
        limit: ImageLimit,
        size: Size,
        format: Format,
        mut findings: Option<&mut Vec<Finding>>,
    ) -> (Image, Vec<String>) {
        let mut faults = Vec::new();
        let image = limit.fit(size, |size| {
            let frame;
            (frame, faults) = self.frame(services, size, true, findings.take());
            match format {
                Format::Png => Image { format, size, bytes: encode::frame_png(&frame).into() },
                Format::Jpeg => Image::of(&cpu::draw(&frame), format),
            }
        });
        (image, faults)
    }

    /// Unless it `plays_videos`, their posters show.
    fn frame(
        &self,
        services: &Services,
        size: Size,
        plays_videos: bool,
        findings: Option<&mut Vec<Finding>>,
    ) -> (Frame, Vec<String>) {
        let (composer, (media, fonts)) = (&services.studio.composer, self.assets.open(services));
        if let Some(cover) = self.zones.iter().rfind(|zone| zone.is_fullscreen) {
            if let Some(findings) = findings {
                *findings = composer.check(&self.document, &fonts, &media, self.at.0);
            }
            return cover.shot.frame(services, size, plays_videos, None);
        }
        let mut composed;
        match findings {
            Some(findings) => {
                (composed, *findings) = composer.compose_checked(&self.document, &fonts, &media, size, self.at.0)
            }
            None => composed = composer.compose_part(&self.document, &fonts, &media, size, self.crop, self.at.0),
        }
        if !plays_videos {
            composed.composition.videos_mut().into_iter().for_each(|video| video.path = None);
        }
        let mut faults = [composed.faults, placard_render::export_faults(&composed.composition)].concat();
        let mut zones = Zones::new();
        for (playlist, rect) in composed.composition.zones() {
            let Some(zone) = self.zones.iter().find(|zone| zone.playlist == playlist) else { continue };
            let (frame, more) =
                zone.shot.frame(services, rect.size().within(size.width.max(size.height)), plays_videos, None);
            zones.insert(playlist.into(), frame);
            faults.extend(more);
        }
        (placard_render::preview_with(&composed.composition, self.elapsed_ms.map(Moment::After), &zones), faults)
    }
}
