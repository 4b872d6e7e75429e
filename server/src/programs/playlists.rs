//! Playlists: scenes and media that play in turn.

use placard_scene::MediaKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    clock::Time,
    content::{self, Body, ContentKind, Published, Sequence, Uses},
    db::Tx,
    error::{Error, Kind, Result},
    id::PlaylistId,
    media::Lookup,
    operation::{
        Call, Change, Class, Context, Name, Page, Paging,
        Permission::{PlaylistCreate, PlaylistView},
        Query, Spec,
    },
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

fn get(tx: Tx, id: &PlaylistId) -> Result<Playlist> {
    tx.find("SELECT * FROM playlists WHERE organization_id = $org AND id = $1", &[id])?
        .ok_or_else(|| Error::not_found("playlist", id, "list_playlists"))
}

/// Creates a playlist of published scenes and of pictures, videos and documents, which play in turn without end. Next,
/// put it on displays with set_program.
#[derive(Deserialize, JsonSchema)]
pub struct CreatePlaylist {
    /// What people call it.
    name: Name,
    #[serde(flatten)]
    sequence: Sequence,
}

impl Change for CreatePlaylist {
    const SPEC: Spec =
        Spec::new(Class::Propose, "create_playlist", "Create a playlist", "POST /v1/playlists", Some(PlaylistCreate))
            .tool();
    type Output = Playlist;

    fn run(self, cx: &mut Context) -> Result<Playlist> {
        let Self { name, sequence } = self;
        check(cx, &sequence)?;
        let (id, count) = (PlaylistId::generate(), sequence.items.len());
        let sql = "INSERT INTO playlists VALUES ($1, $org, $2, $3, 1, $4, $5)";
        cx.tx.run(sql, &[&id, &name, &name.key(), &count, &cx.now])?;
        content::declare(cx.tx, &id, ContentKind::Playlist, &name)?;
        content::publish(cx.tx, &id, &Published { version: 1, anchor: cx.now, body: Body::Playlist(sequence) }, &[])?;
        cx.created("playlist", &id, &name);
        cx.describe(format!("Create the playlist \"{name}\"."));
        get(cx.tx, &id)
    }
}

fn check(cx: &Context, sequence: &Sequence) -> Result<()> {
    for (index, item) in sequence.items.iter().enumerate() {
        let field = format!("items/{index}/contentId");
        let content = content::playable(cx.tx, &item.content_id);
        if content.map_err(|error| error.with("field", format!("/{field}")))?.kind == ContentKind::Playlist {
            return Err(Error::invalid(&field, "A playlist holds scenes and media.", "List that playlist's items."));
        }
    }
    let Some(sound) = &sequence.sound_id else { return Ok(()) };
    let fault = match Lookup::of(cx.tx, [&**sound], cx.now)?.get(sound) {
        Ok(item) if item.kind == MediaKind::Sound => return Ok(()),
        Ok(item) => format!("is {}", item.kind.in_words()),
        Err(fault) => fault,
    };
    let refusal = Kind::ValidationFailed.because(format!("Media {sound} {fault}."), "Give the id of a sound file.");
    Err(refusal.with("field", "/soundId"))
}

/// Lists the playlists. Next, put one on displays with set_program.
#[derive(Deserialize, JsonSchema)]
pub struct ListPlaylists {
    #[serde(flatten)]
    paging: Paging,
    /// `true` for only those that nothing uses, `false` for only those in use.
    unused: Option<bool>,
}

impl Query for ListPlaylists {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_playlists", "List playlists", "GET /v1/playlists", Some(PlaylistView)).tool();
    type Output = Page<Playlist>;

    async fn answer(self, call: &Call) -> Result<Page<Playlist>> {
        let from = format!("playlists t WHERE t.organization_id = $org AND {}", content::is_unused("$1"));
        call.read(move |tx| self.paging.page(tx, "t.*", &from, &[&self.unused])).await
    }
}

/// Gets a playlist's items, and what uses it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetPlaylist {
    /// The playlist.
    playlist_id: PlaylistId,
}

#[derive(Serialize, JsonSchema)]
pub struct Details {
    #[serde(flatten)]
    playlist: Playlist,
    #[serde(flatten)]
    sequence: Sequence,
    uses: Uses,
}

impl Query for GetPlaylist {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_playlist", "Get a playlist", "GET /v1/playlists/{playlistId}", Some(PlaylistView));
    type Output = Details;

    async fn answer(self, call: &Call) -> Result<Details> {
        call.read(move |tx| {
            let playlist = get(tx, &self.playlist_id)?;
            let Some(Published { body: Body::Playlist(sequence), .. }) = content::published(tx, &playlist.id)? else {
                return Err(Error::internal("a playlist has no items"));
            };
            Ok(Details { uses: content::uses_of(tx, &[&playlist.id])?, playlist, sequence })
        })
        .await
    }
}
