//! Which files of a program to fetch, and in what order.

use std::collections::BTreeSet;

use placard_program::{BlobRef, LevelKind, Loop, Program, Source, Stack};
use placard_scene::widgets::Config;

use crate::store::Edition;

const SOUND: &str = "The background sound";

/// The files that fit in the cache.
#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    /// Those of emergencies that are on.
    pub urgent: Vec<BlobRef>,
    /// What is due, then the reserves, then the rest.
    pub others: Vec<BlobRef>,
    /// A fault for each content that does not fit beside those before it.
    pub too_large: Vec<String>,
    /// When something else is due.
    pub until_ms: Option<i64>,
}

/// The name of something that plays, and its files.
type Need<'a> = (&'a str, Vec<BlobRef>);

impl Plan {
    /// For a cache of `limit` bytes, at a wall time.
    pub fn of(edition: &Edition, limit: u64, time_ms: i64) -> Self {
        let program = &*edition.program;
        let Some(stack) = &program.stack else { return Self::default() };
        let (mut emergencies, mut due) = (Vec::new(), Vec::new());
        // What plays under a takeover is due when that ends, which may be at any moment.
        let airing = stack.at_without(time_ms, |level, order| {
            let needs = needs_of_loop(program, Some(stack), order, time_ms);
            if level.kind == LevelKind::Emergency { &mut emergencies } else { &mut due }.extend(needs);
            level.kind < LevelKind::Campaign
        });
        // An emergency's text is small, and must not wait for its video.
        emergencies.sort_by_key(|(_, blobs)| blobs.iter().fold(0, |sum, blob| blob.bytes.saturating_add(sum)));
        let rest = program.reserves.iter().chain(program.contents.keys()).filter_map(|id| need(program, id));
        let others = due.into_iter().chain(rest).chain(edition.sounds().map(|sound| (SOUND, vec![sound])));

        let (mut planned, mut too_large, mut room) = (BTreeSet::new(), BTreeSet::new(), limit);
        let mut fit = |(name, blobs): Need<'_>| {
            let more: BTreeSet<_> = blobs.into_iter().filter(|blob| !planned.contains(blob)).collect();
            let Some(left) = more.iter().try_fold(room, |room, blob| room.checked_sub(blob.bytes)) else {
                too_large
                    .insert(format!("{name}: Its files do not fit in the cache of {} MiB (--cache-mb)", limit >> 20));
                return BTreeSet::new();
            };
            room = left;
            planned.extend(more.iter().copied());
            more
        };
        let (urgent, others) = (emergencies.into_iter().flat_map(&mut fit).collect(), others.flat_map(fit).collect());
        Self { urgent, others, too_large: too_large.into_iter().collect(), until_ms: airing.until_ms }
    }
}

/// A loop's needs from the item that is on. Given a stack, those of each scene's zones follow the scene's.
fn needs_of_loop<'a>(program: &'a Program, stack: Option<&Stack>, order: &Loop, time_ms: i64) -> Vec<Need<'a>> {
    let (before, from_now) = order.items.split_at(order.position(time_ms).map_or(0, |position| position.index));
    let (mut needs, mut seen) = (Vec::new(), BTreeSet::new());
    for item in from_now.iter().chain(before).filter(|item| seen.insert(&item.content_id)) {
        needs.extend(need(program, &item.content_id));
        if let (Some(stack), Some(content)) = (stack, program.contents.get(&item.content_id)) {
            let loops = zones(&content.source).into_iter().map(|playlist| stack.in_zone(playlist, time_ms).order);
            needs.extend(loops.flat_map(|order| needs_of_loop(program, None, &order, time_ms)));
        }
    }
    needs.extend(order.sound.map(|sound| (SOUND, vec![sound])));
    needs
}

fn need<'a>(program: &'a Program, id: &str) -> Option<Need<'a>> {
    program.contents.get_key_value(id).map(|(id, content)| (id.as_str(), content.source.blobs()))
}

/// The playlists of a content's zones.
fn zones(source: &Source) -> Vec<&str> {
    match source {
        Source::Composed(composition) => composition.zones().into_iter().map(|(playlist, _)| playlist).collect(),
        Source::Scene { document, .. } => {
            let playlists = document.widgets.iter().filter_map(|widget| match &widget.config {
                Config::Playlist(zone) => Some(zone.playlist_id.as_str()),
                _ => None,
            });
            playlists.collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// A file that is known by its length.
    fn file(bytes: usize) -> BlobRef {
        BlobRef::of(&vec![0; bytes])
    }

    fn edition() -> Edition {
        let content = |bytes, widgets: Value| {
            let document = json!({ "canvas": { "width": 16, "height": 16 }, "widgets": widgets });
            json!({ "version": 1, "source": { "scene": { "document": document, "media": {}, "fonts": [file(bytes)] } } })
        };
        let zone = json!([{ "widgetType": "playlist", "frame": { "x": 0, "y": 0, "w": 8, "h": 8 }, "config": { "playlistId": "zone" } }]);
        let entry = |id: &&str| json!({ "item": { "contentId": id, "durationMs": 1000 } });
        let playlist = |ids: &[&str]| json!({ "entries": Vec::from_iter(ids.iter().map(entry)) });
        let level =
            |kind, playlist, when: Value| json!({ "kind": kind, "id": kind, "playlist": playlist, "when": when });
        let program = json!({
            "stack": {
                "timeZone": "UTC",
                "levels": [
                    level("emergency", "film", json!({})),
                    level("emergency", "text", json!({})),
                    level("schedule", "evening", json!({ "startsMs": 9000 })),
                    level("default", "day", json!({})),
                ],
                "playlists": {
                    "film": playlist(&["film"]), "text": playlist(&["text"]), "evening": playlist(&["evening"]),
                    "day": playlist(&["first", "second"]), "zone": playlist(&["zoned"]),
                },
            },
            "reserves": ["reserve"],
            "contents": {
                "film": content(90, json!([])), "text": content(1, json!([])), "evening": content(2, json!([])),
                "first": content(3, json!([])), "second": content(4, zone), "zoned": content(5, json!([])),
                "reserve": content(6, json!([])),
            },
        });
        serde_json::from_value(json!({ "revision": "a", "program": program })).unwrap()
    }

    #[test]
    fn an_emergencys_text_comes_first_then_its_content_what_is_due_the_reserves_and_the_rest() {
        let Plan { urgent, others, until_ms, .. } = Plan::of(&edition(), 1000, 1500);
        assert_eq!(
            (urgent, others, until_ms),
            ([1, 90].map(file).into(), [4, 5, 3, 6, 2].map(file).into(), Some(9000))
        );
        assert_eq!(Plan::of(&edition(), 1000, 9000).others[..2], [2, 6].map(file));
    }

    #[test]
    fn what_does_not_fit_is_reported_once_and_leaves_room_for_the_rest() {
        let Plan { urgent, others, too_large, .. } = Plan::of(&edition(), 50, 0);
        assert_eq!((urgent, others.len(), too_large.len()), (vec![file(1)], 5, 1));
        assert!(too_large[0].starts_with("film: Its files do not fit"));
    }
}
