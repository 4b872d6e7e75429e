//! What displays are given to play.

mod anchors;
pub mod claims;
mod notices;
mod playlists;
pub mod repertoire;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    content::Summary,
    db::Json,
    displays::{self, Target},
    error::Result,
    id::ContentId,
    operation::{Change, Class, Context, Entry, Permission, Spec},
};

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<playlists::ListPlaylists>(),
        Entry::query::<playlists::GetPlaylist>(),
        Entry::change::<playlists::CreatePlaylist>(),
        Entry::change::<SetProgram>(),
    ]
}

/// Puts a published scene, a picture, video or document, or a playlist on displays, as what they show from now on.
/// Online displays change at once, and the others when they come back.
/// Next, see the real screen with capture_screenshot.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SetProgram {
    /// Which displays: give exactly one of its fields.
    target: Target,
    /// The id of a published scene, a media item or a playlist.
    content_id: ContentId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Assigned {
    content_id: ContentId,
    display_count: usize,
}

impl Change for SetProgram {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "set_program",
        "Put content on displays",
        "POST /v1/programs",
        Some(Permission::ProgramAssign),
    )
    .tool()
    .destructive();
    type Output = Assigned;

    fn run(self, cx: &mut Context) -> Result<Assigned> {
        let displays = self.target.displays(cx.tx)?;
        let sql = "SELECT id, kind, name, version FROM content WHERE organization_id = $org AND id <> $2 AND id IN (
                     SELECT default_content_id FROM displays WHERE $within(location_id) AND id IN (SELECT value FROM $each($1))
                   ) ORDER BY id LIMIT 20";
        for before in cx.tx.all::<Summary>(sql, &[&Json(&displays), &self.content_id])? {
            cx.displaced("default", &before.id, &before.name);
        }
        let name = displays::set_default(cx, &displays, &self.content_id)?;
        cx.describe(format!("Show \"{name}\" on {}.", displays::counted(displays.len())));
        Ok(Assigned { content_id: self.content_id, display_count: displays.len() })
    }
}
