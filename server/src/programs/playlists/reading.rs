//! Playlists as they are read: in lists with their item ids, and one in full with what plays now.

use std::collections::HashMap;

use placard_program::{Entry, Playlists, Plays, When, Zone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Playlist;
use crate::{
    access::locations,
    clock::Time,
    content::{self, ContentKind, PlayWindow, Sequence, SequenceItem, Summary, Uses},
    db::{Json, Tx},
    error::Result,
    id::{ContentId, MediaId, PlaylistId},
    operation::{Call, Class, Page, Paging, Permission::PlaylistView, Query, Spec},
    programs::repertoire::Repertoire,
};

/// How many items a playlist is listed with among others, and by itself. Both fit in a tool's result.
const ITEMS_OF_MANY: usize = 10;
pub const ITEMS_OF_ONE: usize = 100;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    #[serde(flatten)]
    playlist: Playlist,
    shuffle: bool,
    items: Vec<Named>,
    /// If it has more items, give this to list_playlists as `itemOffset`.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_item_offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct Named {
    #[serde(flatten)]
    item: SequenceItem,
    /// Its content's name. Null if that has been deleted.
    name: Option<String>,
    kind: Option<ContentKind>,
}

fn named(tx: Tx, items: Vec<SequenceItem>) -> Result<Vec<Named>> {
    let sql = "SELECT id, kind, name FROM content WHERE organization_id = $org AND id IN (SELECT value FROM $each($1))";
    let found = tx.all::<Summary>(sql, &[&Json(items.iter().map(|item| &item.content_id).collect::<Vec<_>>())])?;
    let found: HashMap<_, _> = found.into_iter().map(|content| (content.id, (content.name, content.kind))).collect();
    let name = |item: SequenceItem| {
        let (name, kind) = found.get(&item.content_id).cloned().unzip();
        Named { item, name, kind }
    };
    Ok(items.into_iter().map(name).collect())
}

impl Playlist {
    pub(super) fn listed(self, tx: Tx, offset: usize, count: usize) -> Result<Listed> {
        let Sequence { items, shuffle, .. } = super::sequence(tx, &self.id)?;
        let next_item_offset = offset.checked_add(count).filter(|next| *next < items.len());
        let items = named(tx, items.into_iter().skip(offset).take(count).collect())?;
        Ok(Listed { playlist: self, shuffle, items, next_item_offset })
    }
}

/// Lists the playlists, each with its first 10 items and their ids. Next, put one on displays with set_program, or
/// change it with update_playlist.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListPlaylists {
    #[serde(flatten)]
    paging: Paging,
    /// `true` for only those that nothing uses, `false` for only those in use.
    unused: Option<bool>,
    /// Only this playlist, with up to 100 items.
    playlist_id: Option<PlaylistId>,
    /// How many items of each playlist to pass over.
    #[schemars(range(max = Sequence::MAX_LENGTH))]
    item_offset: Option<usize>,
}

impl Query for ListPlaylists {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_playlists", "List playlists", "GET /v1/playlists", Some(PlaylistView)).tool();
    type Output = Page<Listed>;

    async fn answer(self, call: &Call) -> Result<Page<Listed>> {
        let unused = content::is_unused("$1");
        let from = format!("playlists t WHERE t.organization_id = $org AND {unused} AND ($2 IS NULL OR t.id = $2)");
        let count = if self.playlist_id.is_some() { ITEMS_OF_ONE } else { ITEMS_OF_MANY };
        call.read(move |tx| {
            let Page { items, next_cursor, total } =
                self.paging.page::<Playlist>(tx, "t.*", &from, &[&self.unused, &self.playlist_id])?;
            let items = items.into_iter().map(|playlist| playlist.listed(tx, self.item_offset.unwrap_or(0), count));
            Ok(Page { items: items.collect::<Result<_>>()?, next_cursor, total })
        })
        .await
    }
}

/// Gets all of a playlist's items, each with its real length and whether it plays now, and what uses the playlist.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetPlaylist {
    /// The playlist.
    playlist_id: PlaylistId,
    /// The zone in which to read its rules. Left out, it is the organization's.
    time_zone: Option<Zone>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    #[serde(flatten)]
    playlist: Playlist,
    shuffle: bool,
    play_window: Option<PlayWindow>,
    sound_id: Option<MediaId>,
    /// The length of one round with every item that can play, whatever the rules say.
    total_seconds: f64,
    /// The length of one round now.
    playing_seconds: f64,
    time_zone: Zone,
    local_time: String,
    items: Vec<Detailed>,
    uses: Uses,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Detailed {
    #[serde(flatten)]
    named: Named,
    /// How long its turn is: the duration given, or its own. It is 0 if it cannot play.
    length_seconds: f64,
    plays_now: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    why_not: Option<String>,
}

/// Times entries with the code that screens play them by.
struct Stopwatch<'a> {
    playlists: Playlists,
    zone: &'a Zone,
    now: Time,
}

impl<'a> Stopwatch<'a> {
    /// A shuffle repeats its items, so it is taken out.
    fn new(mut playlists: Playlists, zone: &'a Zone, now: Time) -> Self {
        playlists.0.values_mut().for_each(|playlist| playlist.shuffle = None);
        Self { playlists, zone, now }
    }

    fn without_conditions(&self) -> Self {
        let mut playlists = self.playlists.clone();
        for playlist in playlists.0.values_mut() {
            playlist.when = When::default();
            playlist.entries.iter_mut().for_each(|entry| entry.when = When::default());
        }
        Self { playlists, ..*self }
    }

    fn round(&self, name: &str) -> f64 {
        let items = self.playlists.run(name, self.zone, None, self.now.0).order.items;
        items.iter().map(|item| f64::from(item.duration_ms)).sum::<f64>() / 1000.0
    }

    fn turn(&self, entry: &Entry) -> f64 {
        match &entry.plays {
            Plays::Item(item) => f64::from(item.duration_ms) / 1000.0,
            Plays::Playlist(name) => self.round(name),
        }
    }

    fn holds(&self, when: &When) -> bool {
        when.stretch(self.zone, self.now.0).holds
    }
}

impl Query for GetPlaylist {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_playlist", "Get a playlist", "GET /v1/playlists/{playlistId}", Some(PlaylistView));
    type Output = Details;

    async fn answer(self, call: &Call) -> Result<Details> {
        let (now, pin) = (call.services.clock.now(), call.caller.scope.pin.clone());
        call.read(move |tx| {
            let zone = self.time_zone.map_or_else(|| locations::setting(tx, pin.as_ref()).map(|at| at.zone), Ok)?;
            details(tx, Playlist::get(tx, &self.playlist_id)?, zone, now)
        })
        .await
    }
}

fn details(tx: Tx, playlist: Playlist, time_zone: Zone, now: Time) -> Result<Details> {
    let (id, mut repertoire) = (ContentId(playlist.id.to_string()), Repertoire::for_any_screen(now));
    let Sequence { items, shuffle, play_window, sound_id } = super::sequence(tx, &id)?;
    repertoire.include(tx, &id)?;
    let current = Stopwatch::new(repertoire.playlists, &time_zone, now);
    let (timeless, played) = (current.without_conditions(), &current.playlists.0[&*id]);
    let entries: HashMap<_, _> = played.entries.iter().map(|entry| (&entry.id, entry)).collect();

    let detail = |named: Named| {
        let entry = entries.get(&named.item.key(&id)).copied();
        let why_not = match entry {
            None => Some(content::playable(tx, &named.item.content_id).err().map_or_else(
                || "It has expired.".into(),
                |fault| if named.name.is_some() { fault.message } else { "It has been deleted.".into() },
            )),
            Some(_) if !current.holds(&played.when) => Some("It is outside the playlist's play window.".into()),
            Some(entry) if !current.holds(&entry.when) => {
                Some(format!("It plays only {}.", named.item.rule.clone().unwrap_or_default()))
            }
            Some(entry) => (current.turn(entry) == 0.0).then(|| "That playlist has nothing to play now.".into()),
        };
        let length_seconds = entry.map_or(0.0, |entry| timeless.turn(entry));
        Detailed { named, length_seconds, plays_now: why_not.is_none(), why_not }
    };
    let items = named(tx, items)?.into_iter().map(detail).collect();
    let (total_seconds, playing_seconds) = (timeless.round(&id), current.round(&id));
    let (local_time, uses) = (time_zone.local(now.0), content::uses_of(tx, &[&id])?);
    Ok(Details {
        playlist,
        shuffle,
        play_window,
        sound_id,
        total_seconds,
        playing_seconds,
        time_zone,
        local_time,
        items,
        uses,
    })
}
