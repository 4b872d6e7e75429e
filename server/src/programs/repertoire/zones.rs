//! The playlists that play in the zones of scenes. Each zone gets its own, with pictures of the zone's shape.

use placard_render::{ZoneShape, zone_shapes};
use placard_scene::{Document, widgets::Config};

use super::{Look, Picture, Repertoire, VARIANT};
use crate::{db::Tx, error::Result, id::ContentId, media::Lookup};

/// Where some content shows.
#[derive(Clone)]
pub(super) enum Setting {
    Screen,
    /// In a zone of a scene that has this look.
    Zone(Box<Look>),
    /// Over the whole of a scene, as an item of one of its zones.
    Cover,
}

impl Look {
    /// The look of an item in a playlist that has this one.
    pub(super) fn for_item(&self, is_marked_fullscreen: bool) -> Self {
        match &self.setting {
            Setting::Zone(scene) if is_marked_fullscreen => {
                Self { suffix: format!("{}{VARIANT}full", scene.suffix), setting: Setting::Cover, ..Self::clone(scene) }
            }
            _ => self.clone(),
        }
    }

    pub(super) fn is_fullscreen(&self) -> bool {
        matches!(self.setting, Setting::Cover)
    }
}

impl Repertoire {
    /// A document that need not be published, as it fills the screen. What its zones play is taken in.
    pub fn picture_of(&mut self, tx: Tx, document: Document) -> Result<Picture> {
        let media = Lookup::of(tx, document.media_ids(), self.now)?;
        self.picture(tx, 0, document, media, &self.look("", self.crop))
    }

    /// Makes a picture, and takes in what its zones play. A zone inside a zone stays empty, so there is an end to it.
    pub(super) fn picture(
        &mut self,
        tx: Tx,
        version: u32,
        mut document: Document,
        media: Lookup,
        look: &Look,
    ) -> Result<Picture> {
        crate::scenes::apps::leave_out_uninstalled(tx, &mut document)?;
        let mut zones = Vec::new();
        if matches!(look.setting, Setting::Screen) {
            for (index, ZoneShape { size, crop }) in zone_shapes(&document, look.size, look.crop) {
                let Config::Playlist(zone) = &mut document.widgets[index].config else { continue };
                let part = crop.map(|crop| format!("@{:.4},{:.4},{:.4},{:.4}", crop.x, crop.y, crop.w, crop.h));
                let suffix =
                    format!("{}{VARIANT}{}x{}{}", look.suffix, size.width, size.height, part.unwrap_or_default());
                let inner =
                    Look { suffix, size, crop, setting: Setting::Zone(look.clone().into()), ..self.look("", None) };
                zone.playlist_id = self.add(tx, &ContentId(zone.playlist_id.clone()), &inner)?;
                zones.push(zone.playlist_id.clone());
            }
        } else {
            document.widgets.retain(|widget| !matches!(widget.config, Config::Playlist(_)));
        }
        let is_in_zone = matches!(look.setting, Setting::Zone(_));
        Ok(Picture { version, document, size: look.size, crop: look.crop, is_in_zone, zones, media })
    }
}
