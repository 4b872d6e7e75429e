//! What there is to play, in one form whether it comes from a server, from local files or from the player itself.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use placard_program::{
    BlobHash, Entry, Level, LevelKind, Loop, Playlist, Playlists, Plays, Rotation, Source, Stack, When, Zone,
};

use crate::{
    store::{Blobs, Edition, pages_of},
    studio::{Card, Notice},
};

type Pieces = BTreeMap<String, Arc<Piece>>;

/// A stack, and the pieces that it names.
#[derive(Debug)]
pub struct Show {
    /// The server's name for it, if it comes from a server.
    pub revision: Option<String>,
    /// The rotation set on the server.
    pub rotation: Option<Rotation>,
    /// How loud it plays, from 0 to 100.
    pub volume: u8,
    /// What plays when.
    pub stack: Stack,
    /// Where the files of its loops' own sounds are, or will be.
    pub sounds: BTreeMap<BlobHash, PathBuf>,
    /// A piece for every item.
    pub pieces: Pieces,
    /// For each emergency's text, a piece that needs no file.
    pub makeshifts: Pieces,
    /// The everyday levels of the show before it, which stand in while their replacements cannot be shown.
    pub earlier: Option<Box<Self>>,
}

/// Something that can be on screen.
#[derive(Debug, PartialEq)]
pub struct Piece {
    /// Its content id, or its file's name.
    pub id: String,
    /// Its published version.
    pub version: u32,
    /// What its picture is made from.
    pub material: Material,
}

/// What a picture is made from.
#[derive(Debug, PartialEq)]
pub enum Material {
    /// Content from the server.
    Sent(Source),
    /// The same, with the player's own fonts in place of those that have not arrived.
    Makeshift(Source),
    /// Content that the loop names, and that came in no form that this player reads.
    Unreadable,
    /// A local scene.
    SceneFile(PathBuf),
    /// A local picture, video or PDF, and the seconds for each page.
    MediaFile(PathBuf, f32),
    /// One of the player's own notices.
    Card(Card),
    /// A card over what plays.
    Notice(Notice),
}

/// Whether a level is part of what a display plays when nothing takes it over.
pub fn is_everyday(kind: LevelKind) -> bool {
    kind >= LevelKind::Schedule
}

impl Show {
    /// A stack with these pieces.
    pub fn new(stack: Stack, pieces: impl IntoIterator<Item = Piece>) -> Self {
        let (pieces, makeshifts, sounds) = (by_id(pieces), Pieces::new(), BTreeMap::new());
        Self { revision: None, rotation: None, volume: 100, stack, sounds, pieces, makeshifts, earlier: None }
    }

    /// One loop that no server knows of.
    pub fn of_own(Loop { anchor_ms, items, .. }: Loop, pieces: impl IntoIterator<Item = Piece>) -> Self {
        let entry = |item| Entry { id: String::new(), when: When::default(), plays: Plays::Item(item) };
        let playlist = Playlist { anchor_ms, entries: items.into_iter().map(entry).collect(), ..Playlist::default() };
        let (levels, playlists) = (vec![Level::constant(LevelKind::Default, "", "")], [(String::new(), playlist)]);
        Self::new(Stack { time_zone: Zone::UTC, levels, playlists: Playlists(playlists.into()) }, pieces)
    }

    /// A server's program, whose files are kept in `blobs`.
    pub fn of_edition(edition: &Edition, blobs: &Blobs) -> Self {
        let Edition { revision, program, earlier, .. } = edition;
        let Some(stack) = &program.stack else { return Card::Standby.into() };
        let piece = |id: &str, material: fn(Source) -> Material| match program.contents.get(id) {
            Some(sent) => Piece { id: id.into(), version: sent.version, material: material(sent.source.clone()) },
            None => Piece { id: id.into(), version: 0, material: Material::Unreadable },
        };
        // An emergency's last level is its text.
        let emergencies = stack.levels.iter().filter(|level| level.kind == LevelKind::Emergency);
        let texts: BTreeMap<_, _> = emergencies.map(|level| (&level.id, &level.playlist)).collect();
        let texts = texts.into_values().filter_map(|name| stack.playlists.0.get(name)).flat_map(content_ids);
        let pieces = stack.playlists.0.values().flat_map(content_ids).map(|id| piece(id, Material::Sent));
        let show = Self {
            revision: Some(revision.clone()),
            rotation: program.rotation,
            volume: program.volume,
            sounds: edition.sounds().map(|sound| (sound.hash, blobs.path(sound.hash))).collect(),
            makeshifts: by_id(texts.map(|id| piece(id, Material::Makeshift))),
            ..Self::new(stack.clone(), pieces)
        };
        match earlier {
            Some(earlier) => show.after(Self::of_edition(earlier, blobs)),
            None => show,
        }
    }

    /// The same show with another to stand in. What has ended, or was taken out of a playlist, does not come back.
    pub fn after(mut self, mut earlier: Self) -> Self {
        earlier.stack.levels.retain(|level| is_everyday(level.kind));
        earlier.stack.playlists.0.extend(self.stack.playlists.0.clone());
        earlier.pieces.retain(|id, piece| self.pieces.get(id) != Some(piece));
        self.sounds.append(&mut earlier.sounds);
        Self { earlier: Some(earlier.into()), ..self }
    }

    /// The pieces that can stand for some content, the best first, and whether each is of the earlier show.
    pub fn takes(&self, id: &str) -> impl Iterator<Item = (&Arc<Piece>, bool)> {
        let own = [self.pieces.get(id), self.makeshifts.get(id)].into_iter().flatten().map(|piece| (piece, false));
        own.chain(self.earlier.as_ref().and_then(|earlier| earlier.pieces.get(id)).map(|piece| (piece, true)))
    }

    /// Whether it has a playlist of this name.
    pub fn knows(&self, playlist: &str) -> bool {
        self.earlier.as_deref().unwrap_or(self).stack.playlists.0.contains_key(playlist)
    }

    /// Whether this very piece is part of the show, and does not merely stand in.
    pub fn has(&self, piece: &Arc<Piece>) -> bool {
        self.pieces.get(&piece.id).is_some_and(|own| Arc::ptr_eq(own, piece))
    }

    /// Takes over the pieces that have not changed since `old`, so that they are known by identity from here on.
    pub fn inherit(&mut self, old: &Self) {
        let standing_in = self.earlier.iter_mut().flat_map(|earlier| &mut earlier.pieces);
        for (id, piece) in self.pieces.iter_mut().chain(&mut self.makeshifts).chain(standing_in) {
            if let Some((same, _)) = old.takes(id).find(|(old, _)| **old == *piece) {
                *piece = same.clone();
            }
        }
    }
}

/// What a playlist's own entries show, at any time.
fn content_ids(playlist: &Playlist) -> impl Iterator<Item = &str> {
    playlist.entries.iter().filter_map(|entry| match &entry.plays {
        Plays::Item(item) => Some(item.content_id.as_str()),
        Plays::Playlist(_) => None,
    })
}

fn by_id(pieces: impl IntoIterator<Item = Piece>) -> Pieces {
    pieces.into_iter().map(|piece| (piece.id.clone(), Arc::new(piece))).collect()
}

impl Piece {
    /// Whether it shows the page whose snapshots have this name.
    pub fn shows_page(&self, key: BlobHash) -> bool {
        matches!(&self.material, Material::Sent(source) if pages_of(source).iter().any(|(own, _)| *own == key))
    }
}

impl From<Card> for Piece {
    fn from(card: Card) -> Self {
        Self { id: card.name(), version: 0, material: Material::Card(card) }
    }
}

impl From<Card> for Show {
    fn from(card: Card) -> Self {
        Self::of_own(Loop::of_one(card.name(), 0), [card.into()])
    }
}
