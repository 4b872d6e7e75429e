//! Content as one screen plays it: playlists with each item's length, and the scene that each item shows.

mod taps;
mod zones;

use std::collections::BTreeMap;

use placard_program::{Crop, Entry, Item, Level, LevelKind, Playlist, Playlists, Plays, Program, Stack, When};
use placard_scene::{Document, MediaKind, Size, TransitionKind};
use zones::Setting;

use super::{
    cards::{self, Overlay},
    claims::{Claim, Plan},
    notices,
};
use crate::{
    clock::Time,
    content::{self, Body, Published, Sequence, SequenceItem},
    data::Binder,
    db::Tx,
    error::Result,
    id::ContentId,
    media::{Assets, Lookup, Ready},
};

const STILL_SECONDS: f32 = 10.0;
/// In the name of a playlist or picture, it parts the content's id from what is particular to its looks.
const VARIANT: char = '#';

/// What one screen may come to show. It grows as stacks are built from it.
pub struct Repertoire {
    /// The display's name, for its standby card.
    name: String,
    screen: Size,
    crop: Option<Crop>,
    /// Without one, scenes stay as they were written, which is enough to tell what plays when.
    binder: Option<Binder>,
    pub now: Time,
    pub playlists: Playlists,
    /// By the name that an item gives as its `content_id`.
    pub pictures: BTreeMap<String, Picture>,
}

/// A scene to show.
pub struct Picture {
    pub version: u32,
    pub document: Document,
    /// The pixels that it is to fill: the screen's, or a zone's.
    pub size: Size,
    /// The part of it that fills them, on a video wall.
    pub crop: Option<Crop>,
    /// Whether it shows inside a zone.
    pub is_in_zone: bool,
    /// The playlists of its own zones.
    pub zones: Vec<String>,
    media: Lookup,
}

/// How some content is to look.
#[derive(Clone)]
struct Look {
    /// Ends the names of its playlists and pictures.
    suffix: String,
    size: Size,
    crop: Option<Crop>,
    setting: Setting,
    overlay: Overlay,
}

/// Makes a picture's name, as a screen reports it, the id of its content.
pub fn to_content_id(name: &mut String) {
    name.truncate(name.find(VARIANT).unwrap_or(name.len()));
}

impl Picture {
    pub fn assets(&self, tx: Tx, now: Time) -> Result<Assets> {
        self.media.assets(tx, &self.document, now)
    }

    /// The longer of the times that it takes to arrive and to leave.
    pub fn transition_ms(&self) -> i64 {
        let sides = [self.document.transitions.r#in, self.document.transitions.out];
        let moving = sides.into_iter().filter(|side| side.kind != TransitionKind::None);
        moving.map(|side| i64::from(side.delay_ms) + i64::from(side.duration_ms)).max().unwrap_or(0)
    }

    pub fn videos(&self) -> Vec<Ready> {
        self.media.videos().cloned().collect()
    }
}

impl Look {
    /// The shape of all that is drawn: on a video wall, the whole wall's.
    fn canvas(&self) -> Size {
        self.crop.map_or(self.size, |crop| crop.whole(self.size)).within(placard_scene::Limits::default().canvas_side)
    }
}

impl Repertoire {
    /// For a display of this name, upright size and place in a video wall.
    pub fn new(name: &str, screen: Size, crop: Option<Crop>, now: Time) -> Self {
        Self {
            name: name.into(),
            screen,
            crop,
            binder: None,
            now,
            playlists: Playlists::default(),
            pictures: BTreeMap::new(),
        }
    }

    /// The same, with its scenes bound to their data.
    pub fn bound_by(self, binder: Binder) -> Self {
        Self { binder: Some(binder), ..self }
    }

    /// For working out what plays when, which is the same on any screen.
    pub fn for_any_screen(now: Time) -> Self {
        Self::new("", Size::new(1920, 1080), None, now)
    }

    /// A plan's stack, with one level for each of its claims.
    pub fn stack(&mut self, tx: Tx, plan: &Plan) -> Result<Stack> {
        let mut levels = Vec::<Level>::new();
        for claim in &plan.claims {
            let Claim { kind, owner_id, applies, unless, .. } = claim.clone();
            let is_constant =
                |level: &Level| level.kind == LevelKind::Default && self.playlists.never_runs_dry(&level.playlist);
            // A card that can never show is not worth painting and sending.
            let playlist =
                if levels.last().is_some_and(is_constant) { String::new() } else { self.claimed(tx, claim)? };
            levels.push(Level { kind, id: owner_id, when: applies, unless, playlist });
        }
        Ok(Stack { time_zone: plan.zone.clone(), levels, playlists: self.playlists.clone() })
    }

    /// Takes in what a claim plays, and gives the name of its playlist.
    pub fn claimed(&mut self, tx: Tx, claim: &Claim) -> Result<String> {
        let Some(id) = &claim.content_id else {
            return Ok(match claim.kind {
                LevelKind::None => self.add_notice(Program::STANDBY, notices::standby(&self.name, self.screen)),
                _ => self.black(),
            });
        };
        // Each screen of a wall shows all of a message, so that it can be read even if others are dark or not targeted.
        let is_card =
            || content::find(tx, id).map(|found| found.is_some_and(|it| it.kind == content::ContentKind::Card));
        let mut look = match self.crop {
            Some(_) if claim.kind == LevelKind::Emergency || is_card()? => self.look("#whole", None),
            crop => self.look("", crop),
        };
        if claim.kind == LevelKind::Emergency
            && let Some((overlay, variant)) = Overlay::of(tx, claim)?
        {
            (look.overlay, look.suffix) = (overlay, format!("{}{VARIANT}{variant}", look.suffix));
        }
        self.add(tx, id, &look)
    }

    /// Takes in a black screen, and gives the name of its playlist and its picture.
    pub fn black(&mut self) -> String {
        self.add_notice(Program::BLACK, notices::black(self.screen))
    }

    /// Takes in some content as the whole screen plays it. The name of its playlist is its id.
    pub fn include(&mut self, tx: Tx, id: &ContentId) -> Result<()> {
        self.add(tx, id, &self.look("", self.crop)).map(drop)
    }

    fn look(&self, suffix: &str, crop: Option<Crop>) -> Look {
        Look { suffix: suffix.into(), size: self.screen, setting: Setting::Screen, crop, overlay: Overlay::default() }
    }

    fn add_notice(&mut self, name: &str, document: Document) -> String {
        let (size, zones, media) = (self.screen, Vec::new(), Lookup::default());
        let picture = Picture { version: 1, document, size, crop: None, is_in_zone: false, zones, media };
        self.pictures.insert(name.into(), picture);
        let entry = Entry { id: name.into(), when: When::default(), plays: Plays::Item(Item::new(name, 0)) };
        self.playlists.0.insert(name.into(), Playlist { entries: vec![entry], ..Playlist::default() });
        name.into()
    }

    /// Gives the name of the content's playlist, which is empty if the content cannot play.
    fn add(&mut self, tx: Tx, id: &ContentId, look: &Look) -> Result<String> {
        let name = format!("{id}{}", look.suffix);
        if self.playlists.0.contains_key(&name) {
            return Ok(name);
        }
        self.playlists.0.insert(name.clone(), Playlist::default());
        let Some(Published { anchor, body, .. }) = content::published(tx, id)? else { return Ok(name) };
        let Sequence { items, sound_id, shuffle, play_window } = match body {
            Body::Playlist(sequence) => sequence,
            _ => Sequence { items: vec![SequenceItem::of(id.clone())], ..Sequence::default() },
        };
        let sound = |id: crate::id::MediaId| {
            Lookup::of(tx, [&*id], self.now).map(|lookup| lookup.get(&id).ok().map(Ready::playable))
        };
        let mut playlist = Playlist {
            anchor_ms: anchor.0,
            resumed: content::resumed(tx, id)?,
            when: play_window.map(When::from).unwrap_or_default(),
            shuffle: shuffle.then(|| seed(id)),
            sound: sound_id.map(sound).transpose()?.flatten(),
            entries: Vec::new(),
        };
        for item in items {
            playlist.entries.extend(self.entry(tx, SequenceItem { id: item.key(id), ..item }, look)?);
        }
        self.playlists.0.insert(name.clone(), playlist);
        Ok(name)
    }

    /// `None` for an item that cannot play.
    fn entry(&mut self, tx: Tx, item: SequenceItem, look: &Look) -> Result<Option<Entry>> {
        let SequenceItem { id, content_id, duration_seconds, fit, seconds_per_page, rule, fullscreen } = item;
        let Some(Published { version, body, .. }) = content::published(tx, &content_id)? else { return Ok(None) };
        let look = &look.for_item(fullscreen);
        let mut when = When { rule, ..When::default() };
        let (mut name, mut seconds) = (format!("{content_id}{}", look.suffix), f64::from(STILL_SECONDS));
        let is_card = matches!(body, Body::Card(_));
        let (mut document, media) = match body {
            Body::Card(card) => cards::scene(tx, &card, look.canvas(), look.overlay.is_drill, self.now)?,
            Body::Playlist(_) => {
                return Ok(Some(Entry { id, when, plays: Plays::Playlist(self.add(tx, &content_id, look)?) }));
            }
            Body::Scene(mut document) => {
                self.binder.as_mut().map(|binder| binder.bind(tx, &mut document)).transpose()?;
                let media = Lookup::of(tx, document.media_ids(), self.now)?;
                (document, media)
            }
            Body::Media { .. } => {
                let media = Lookup::of(tx, [&*content_id], self.now)?;
                let Ok(file) = media.shown(&content_id) else { return Ok(None) };
                let per_page = seconds_per_page.unwrap_or(STILL_SECONDS);
                match (file.kind, file.duration_ms, file.pages) {
                    (MediaKind::Video, Some(length_ms), _) => seconds = length_ms as f64 / 1000.0,
                    (MediaKind::Document, _, Some(pages)) => seconds = f64::from(pages) * f64::from(per_page),
                    _ => seconds = file.link.as_ref().and_then(|link| link.scroll_seconds).map_or(seconds, f64::from),
                }
                if fit.is_some() || seconds_per_page.is_some() {
                    name += &format!("{VARIANT}{fit:?} {per_page}");
                }
                when.ends_ms = file.expires_at.map(|time| time.0);
                let document = Document::of_media(&content_id, file.kind, look.canvas(), fit, Some(per_page));
                let Some(document) = document else { return Ok(None) };
                (document, media)
            }
        };
        if !is_card {
            look.overlay.lay_over(&mut document);
        }
        let picture = self.picture(tx, version, document, media, look)?;
        self.pictures.insert(name.clone(), picture);
        let duration_ms = (duration_seconds.unwrap_or(seconds) * 1000.0).round() as u32;
        Ok(Some(Entry {
            id,
            when,
            plays: Plays::Item(Item { fullscreen: look.is_fullscreen(), ..Item::new(name, duration_ms) }),
        }))
    }
}

/// A playlist's shuffle is its own, and the same on every screen.
fn seed(id: &str) -> u32 {
    let [a, b, c, d, ..] = placard_program::BlobHash::of(id.as_bytes()).0;
    u32::from_be_bytes([a, b, c, d])
}
