//! Changing and deleting playlists, while screens play them.

use placard_program::{Rule, Zone};
use placard_scene::widgets::Fit;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Playlist,
    checking::{self, Checks},
    reading::{ITEMS_OF_ONE, Listed},
};
use crate::{
    content::{PlayWindow, Sequence, SequenceItem},
    db::Bundle,
    error::{Error, Kind, Result},
    id::{ContentId, MediaId, PlaylistId},
    operation::{
        Change, Class, Context, Name,
        Permission::{PlaylistDelete, PlaylistUpdate},
        Spec, count_of,
    },
    programs::{anchors, rules},
    recycle_bin::{BinKind, Deleted, Discard},
};

/// Changes a playlist. Any of the edits can be combined, and they take effect together or not at all, in the order
/// remove, patch, append, order. list_playlists gives the item ids. Displays change at once: the item on screen keeps
/// running, unless it is removed. Next, see a screen with capture_screenshot.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdatePlaylist {
    /// The playlist.
    playlist_id: PlaylistId,
    /// Its version as you saw it. If it has changed since, nothing is written.
    expected_version: Option<u32>,
    /// What people call it.
    name: Option<Name>,
    /// Whether it plays in a random order, which is the same on every screen.
    shuffle: Option<bool>,
    /// The ids of items to take out.
    #[serde(default)]
    #[schemars(length(max = Sequence::MAX_LENGTH))]
    remove: Vec<String>,
    /// Changes to items. What one leaves out stays as it is.
    #[serde(default)]
    #[schemars(length(max = Sequence::MAX_LENGTH))]
    patch: Vec<Patch>,
    /// Items to add at the end.
    #[serde(default)]
    #[schemars(length(max = Sequence::MAX_LENGTH))]
    append: Vec<SequenceItem>,
    /// Item ids in their new order. Those left out follow, in the order that they had.
    #[serde(default)]
    #[schemars(length(max = Sequence::MAX_LENGTH))]
    order: Vec<String>,
    /// Outside this, the playlist has nothing to play.
    play_window: Option<PlayWindow>,
    /// A sound file that repeats in the background.
    sound_id: Option<MediaId>,
    /// The fields to empty.
    #[serde(default)]
    clear: Vec<Clearable>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Clearable {
    PlayWindow,
    SoundId,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Patch {
    /// The item's id.
    item_id: String,
    /// Other content to play in its place.
    content_id: Option<ContentId>,
    /// How long it shows.
    #[schemars(range(min = 0.5, max = 86400))]
    duration_seconds: Option<f64>,
    /// How a media item fills the screen.
    fit: Option<Fit>,
    /// How long each page of a document shows.
    #[schemars(range(min = 0.5, max = 3600))]
    seconds_per_page: Option<f32>,
    /// When it is part of the playlist, in each display's own time zone.
    rule: Option<Rule>,
    /// Where the playlist plays in a zone of a scene, whether this item covers the whole scene.
    fullscreen: Option<bool>,
    /// The fields to empty.
    #[serde(default)]
    clear: Vec<ItemField>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum ItemField {
    DurationSeconds,
    Fit,
    SecondsPerPage,
    Rule,
}

impl Patch {
    fn apply(self, item: &mut SequenceItem) {
        for field in self.clear {
            match field {
                ItemField::DurationSeconds => item.duration_seconds = None,
                ItemField::Fit => item.fit = None,
                ItemField::SecondsPerPage => item.seconds_per_page = None,
                ItemField::Rule => item.rule = None,
            }
        }
        item.content_id = self.content_id.unwrap_or_else(|| item.content_id.clone());
        item.duration_seconds = self.duration_seconds.or(item.duration_seconds);
        item.fit = self.fit.or(item.fit);
        item.seconds_per_page = self.seconds_per_page.or(item.seconds_per_page);
        item.rule = self.rule.or(item.rule.take());
        item.fullscreen = self.fullscreen.unwrap_or(item.fullscreen);
    }
}

/// Where the item lies that the input names at `field`.
fn place(items: &[SequenceItem], id: &str, field: String) -> Result<usize> {
    items.iter().position(|item| item.id == id).ok_or_else(|| {
        let message = format!("The playlist has no item \"{id}\", or this call removes it or names it twice.");
        let hint = "Give an item's `id`, not its `contentId`. list_playlists with `playlistId` lists them.";
        Error::at(field)(Kind::NotFound.because(message, hint).with("id", id))
    })
}

/// The playlist that is about to change, provided that nobody has changed it since the caller read it.
fn begin(cx: &mut Context, id: &PlaylistId, expected_version: Option<u32>) -> Result<Playlist> {
    let playlist = Playlist::get(cx.tx, id)?;
    Error::unless_version(&playlist.name, playlist.version, expected_version, "list_playlists")?;
    cx.replaced("playlist", id, &playlist.name);
    Ok(playlist)
}

impl UpdatePlaylist {
    fn in_words(&self) -> String {
        let items = |verb: &str, count: usize| (count > 0).then(|| format!("{verb} {}", count_of(count, "item")));
        let option = |is_set: bool, field: Clearable, noun: &str| {
            let verb = if is_set { Some("set") } else { self.clear.contains(&field).then_some("clear") };
            verb.map(|verb| format!("{verb} its {noun}"))
        };
        let edits = [
            self.name.as_ref().map(|name| format!("call it \"{name}\"")),
            items("remove", self.remove.len()),
            items("change", self.patch.len()),
            items("add", self.append.len()),
            (!self.order.is_empty()).then(|| "reorder it".into()),
            self.shuffle.map(|is_on| format!("turn shuffle {}", if is_on { "on" } else { "off" })),
            option(self.play_window.is_some(), Clearable::PlayWindow, "play window"),
            option(self.sound_id.is_some(), Clearable::SoundId, "sound"),
        ];
        let edits: Vec<_> = edits.into_iter().flatten().collect();
        if edits.is_empty() { "no edit is given".into() } else { edits.join(", ") }
    }

    fn edit(self, cx: &mut Context, mut sequence: Sequence, zones: &[Zone]) -> Result<Sequence> {
        let mut checks = Checks::default();
        for (index, id) in self.remove.iter().enumerate() {
            sequence.items.remove(place(&sequence.items, id, format!("remove/{index}"))?);
        }
        for (index, patch) in self.patch.into_iter().enumerate() {
            let at = place(&sequence.items, &patch.item_id, format!("patch/{index}/itemId"))?;
            let item = &mut sequence.items[at];
            let is_new = patch.content_id.as_ref().is_some_and(|id| *id != item.content_id);
            patch.apply(item);
            checks.item(cx, item, is_new).map_err(Error::at(format!("patch/{index}")))?;
        }
        checks.append(cx, &mut sequence, self.append, "append")?;
        for (index, id) in self.order.iter().enumerate() {
            let rest = sequence.items.get_mut(index..).unwrap_or_default();
            let at = place(rest, id, format!("order/{index}"))?;
            rest[..=at].rotate_right(1);
        }
        for field in self.clear {
            match field {
                Clearable::PlayWindow => sequence.play_window = None,
                Clearable::SoundId => sequence.sound_id = None,
            }
        }
        sequence.shuffle = self.shuffle.unwrap_or(sequence.shuffle);
        checking::set_options(cx, &mut sequence, self.play_window, self.sound_id)?;
        checks.rules.iter().for_each(|(name, rule)| cx.read_rule(name, rule, zones));
        Ok(sequence)
    }
}

impl Change for UpdatePlaylist {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "update_playlist",
        "Change a playlist",
        "PATCH /v1/playlists/{playlistId}",
        Some(PlaylistUpdate),
    )
    .tool()
    .destructive();
    type Output = Listed;

    fn run(self, cx: &mut Context) -> Result<Listed> {
        let Playlist { id, name: old_name, .. } = begin(cx, &self.playlist_id, self.expected_version)?;
        let (name, before) = (self.name.as_deref().unwrap_or(&old_name).to_owned(), super::sequence(cx.tx, &id)?);
        cx.describe(format!("Change the playlist \"{old_name}\": {}.", self.in_words()));
        let zones = rules::zones(cx, &[&id])?;
        let after = self.edit(cx, before.clone(), &zones)?;
        if after.items.is_empty() && !before.items.is_empty() {
            cx.warn("The playlist is left empty, so its displays show what lies below it.".into());
        }
        let playlist = Playlist::record(cx, &id, &name, after.items.len())?;
        if after != before {
            anchors::keeping_place(cx, &id, &zones, |cx| playlist.publish(cx, after))?;
            cx.went_live([&*id]);
        }
        playlist.listed(cx.tx, 0, ITEMS_OF_ONE)
    }
}

/// Moves a playlist to the recycle bin, but not its scenes and media. What uses it plays on without it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeletePlaylist {
    /// The playlist.
    playlist_id: PlaylistId,
    /// Its version as you saw it. If it has changed since, nothing is deleted.
    expected_version: Option<u32>,
}

impl Change for DeletePlaylist {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "delete_playlist",
        "Delete a playlist",
        "DELETE /v1/playlists/{playlistId}",
        Some(PlaylistDelete),
    )
    .destructive();
    type Output = Deleted<Playlist>;

    fn run(self, cx: &mut Context) -> Result<Self::Output> {
        let (id, playlist) = (&self.playlist_id, begin(cx, &self.playlist_id, self.expected_version)?);
        let (zones, name) = (rules::zones(cx, &[id])?, playlist.name.clone());
        anchors::keeping_place(cx, id, &zones, |cx| Discard::new(BinKind::Playlist, id, &name).finish(cx, playlist))
    }
}

/// Puts a playlist back, unless what has been put in its playlists meanwhile would make a cycle or pass a limit.
pub fn restore(cx: &mut Context, id: &str, rows: Bundle) -> Result<()> {
    let zones = rules::zones(cx, &[id])?;
    anchors::keeping_place(cx, id, &zones, |cx| {
        rows.put_back(cx.tx)?;
        super::nesting::check(cx.tx, id)
    })
}
