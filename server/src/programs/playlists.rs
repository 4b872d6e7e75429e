//! Playlists: scenes, media and other playlists that play in turn.

mod checking;
mod editing;
pub mod nesting;
mod reading;

pub use editing::{DeletePlaylist, UpdatePlaylist, restore};
pub use reading::{GetPlaylist, ListPlaylists};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::reading::Listed;
use super::{Created, rules};
use crate::{
    clock::Time,
    content::{self, Body, ContentKind, PlayWindow, Published, Sequence, SequenceItem},
    db::Tx,
    error::{Error, Result},
    id::{MediaId, PlaylistId},
    operation::{Change, Class, Context, Name, Permission::PlaylistCreate, Spec},
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Playlist {
    id: PlaylistId,
    name: String,
    version: u32,
    item_count: usize,
    updated_at: Time,
}

impl Playlist {
    fn get(tx: Tx, id: &PlaylistId) -> Result<Self> {
        tx.find("SELECT * FROM playlists WHERE organization_id = $org AND id = $1", &[id])?
            .ok_or_else(|| Error::not_found("playlist", id, "list_playlists"))
    }

    /// Stores a playlist's next version, without changing what it plays.
    fn record(cx: &Context, id: &PlaylistId, name: &str, item_count: usize) -> Result<Self> {
        content::declare(cx.tx, id, ContentKind::Playlist, name)?;
        cx.tx.one(
            "INSERT INTO playlists VALUES ($1, $org, $2, $3, 1, $4, $5) ON CONFLICT (id) DO UPDATE SET name = $2,
               name_key = $3, version = playlists.version + 1, item_count = $4, updated_at = $5 RETURNING *",
            &[id, &name, &name.to_lowercase(), &item_count, &cx.now],
        )
    }

    /// Makes it play this from now on, unless that nests playlists in a way that cannot play.
    fn publish(&self, cx: &Context, sequence: Sequence) -> Result<()> {
        let published = Published { version: self.version, anchor: cx.now, body: Body::Playlist(sequence) };
        content::publish(cx.tx, &self.id, &published, &[])?;
        nesting::check(cx.tx, &self.id)
    }
}

fn sequence(tx: Tx, id: &str) -> Result<Sequence> {
    match content::published(tx, id)? {
        Some(Published { body: Body::Playlist(sequence), .. }) => Ok(sequence),
        _ => Err(Error::internal(format!("the playlist {id} has no items"))),
    }
}

/// Creates a playlist of published scenes, pictures, videos, documents and other playlists, which play in turn without
/// end. Next, put it on displays with set_program, or change it with update_playlist.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreatePlaylist {
    /// What people call it.
    name: Name,
    /// What plays, in order.
    #[schemars(length(max = Sequence::MAX_LENGTH))]
    items: Vec<SequenceItem>,
    /// Plays them in a random order, which is the same on every screen.
    #[serde(default)]
    shuffle: bool,
    /// Outside this, the playlist has nothing to play.
    play_window: Option<PlayWindow>,
    /// A sound file that repeats in the background.
    sound_id: Option<MediaId>,
}

impl CreatePlaylist {
    fn create(self, cx: &mut Context) -> Result<Playlist> {
        let (id, Self { name, items, shuffle, play_window, sound_id }) = (PlaylistId::generate(), self);
        let mut sequence = Sequence { shuffle, ..Sequence::default() };
        let mut checks = checking::Checks::default();
        checks.append(cx, &mut sequence, items, "items")?;
        checking::set_options(cx, &mut sequence, play_window, sound_id)?;
        rules::preview(cx, &[&id], &checks.rules)?;
        let playlist = Playlist::record(cx, &id, &name, sequence.items.len())?;
        cx.created("playlist", &id, &name);
        cx.describe(format!("Create the playlist \"{name}\"."));
        playlist.publish(cx, sequence).map(|()| playlist)
    }
}

impl Change for CreatePlaylist {
    const SPEC: Spec =
        Spec::new(Class::Propose, "create_playlist", "Create a playlist", "POST /v1/playlists", Some(PlaylistCreate))
            .tool();
    type Output = Listed;

    fn run(self, cx: &mut Context) -> Result<Listed> {
        self.create(cx)?.listed(cx.tx, 0, reading::ITEMS_OF_ONE)
    }
}

/// Creates many playlists at once: all of them, or if one is refused, none.
#[derive(Deserialize, JsonSchema)]
pub struct CreatePlaylists {
    /// Each as create_playlist takes it.
    #[schemars(length(min = 1, max = 1000))]
    playlists: Vec<CreatePlaylist>,
}

impl Change for CreatePlaylists {
    const SPEC: Spec = Spec::new(
        Class::Propose,
        "create_playlists",
        "Create many playlists",
        "POST /v1/playlists/bulk",
        Some(PlaylistCreate),
    );
    type Output = Created<Playlist>;

    fn run(self, cx: &mut Context) -> Result<Self::Output> {
        Created::all(cx, "playlists", self.playlists, CreatePlaylist::create)
    }
}
