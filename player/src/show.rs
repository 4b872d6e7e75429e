//! What there is to play, in one form whether it comes from a server, from local files or from the player itself.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use placard_program::{Loop, Rotation, Source};

use crate::{
    store::{Blobs, Edition},
    studio::Card,
};

/// A loop, and the pieces that it names.
#[derive(Debug)]
pub struct Show {
    /// The server's name for it, if it comes from a server.
    pub revision: Option<String>,
    /// The rotation set on the server.
    pub rotation: Option<Rotation>,
    /// How loud it plays, from 0 to 100.
    pub volume: u8,
    /// Where the file of the loop's own sound is, or will be.
    pub sound: Option<PathBuf>,
    /// What plays when.
    pub order: Loop,
    /// A piece for every id in the loop.
    pub pieces: BTreeMap<String, Arc<Piece>>,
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
    /// Content that the loop names, and that came in no form that this player reads.
    Unreadable,
    /// A local scene.
    SceneFile(PathBuf),
    /// A local picture, video or PDF, and the seconds for each page.
    MediaFile(PathBuf, f32),
    /// One of the player's own notices.
    Card(Card),
}

impl Show {
    /// A show that no server knows of.
    pub fn of_own(order: Loop, pieces: impl IntoIterator<Item = Piece>) -> Self {
        let pieces = pieces.into_iter().map(|piece| (piece.id.clone(), Arc::new(piece))).collect();
        Self { revision: None, rotation: None, volume: 100, sound: None, order, pieces }
    }

    /// A server's program, whose files are kept in `blobs`.
    pub fn of_edition(Edition { revision, program }: &Edition, blobs: &Blobs) -> Self {
        let piece = |id: &String| match program.contents.get(id) {
            Some(sent) => {
                Piece { id: id.clone(), version: sent.version, material: Material::Sent(sent.source.clone()) }
            }
            None => Piece { id: id.clone(), version: 0, material: Material::Unreadable },
        };
        let pieces = program.default.items.iter().map(|item| piece(&item.content_id));
        let own = Self::of_own(program.default.clone(), pieces);
        let sound = program.default.sound.map(|sound| blobs.path(sound.hash));
        Self { revision: Some(revision.clone()), rotation: program.rotation, volume: program.volume, sound, ..own }
    }

    /// The piece of the item at `index`, counting on round the loop, which must have items.
    pub fn piece(&self, index: usize) -> &Arc<Piece> {
        &self.pieces[&self.order.items[index % self.order.items.len()].content_id]
    }

    /// Whether this very piece is part of the show.
    pub fn has(&self, piece: &Arc<Piece>) -> bool {
        self.pieces.get(&piece.id).is_some_and(|own| Arc::ptr_eq(own, piece))
    }

    /// Takes over the pieces that have not changed since `earlier`, so that they are known by identity from here on.
    pub fn inherit(&mut self, earlier: &Self) {
        for (id, piece) in &mut self.pieces {
            if let Some(same) = earlier.pieces.get(id).filter(|old| *old == piece) {
                *piece = same.clone();
            }
        }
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
