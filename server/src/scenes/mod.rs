//! Scenes: what they can be made of, and their drafts and published versions.

pub mod apps;
pub mod brand;
mod catalog;
mod checking;
mod deleting;
mod drafts;
mod listing;
mod measuring;
mod showing;
pub mod starters;
mod taps;
mod versions;

pub use checking::Written;
pub use listing::ListScenes;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use showing::{Chosen, choose};

use crate::{
    clock::Time,
    db::Tx,
    error::{Error, Kind, Result},
    id::SceneId,
    operation::{Context, Entry},
};

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<catalog::ListWidgets>(),
        Entry::query::<catalog::GetWidgetSchema>(),
        Entry::query::<catalog::ListGraphics>(),
        Entry::query::<starters::ListStarterScenes>(),
        Entry::query::<starters::GetStarterScene>(),
        Entry::query::<apps::ListApps>(),
        Entry::change::<apps::InstallApp>(),
        Entry::change::<apps::UninstallApp>(),
        Entry::query::<brand::GetBrandKit>(),
        Entry::change::<brand::UpdateBrandKit>(),
        Entry::query::<ListScenes>(),
        Entry::query::<listing::GetScene>(),
        Entry::query::<listing::GetSceneDocument>(),
        Entry::query::<checking::ValidateScene>(),
        Entry::change::<drafts::CreateScene>(),
        Entry::change::<drafts::UpdateScene>(),
        Entry::change::<versions::PublishScene>(),
        Entry::change::<versions::RestoreSceneVersion>(),
        Entry::change::<deleting::DeleteScene>(),
    ]
}

/// The keys in the table of uses for what a document refers to by name: fonts, apps, data and the brand kit.
fn named_keys(written: &Value, document: &placard_scene::Document) -> Vec<String> {
    let kit = placard_scene::Brand::is_named_in(written).then(|| brand::KEY.to_owned());
    let data = crate::data::used_names(document);
    crate::media::font_keys(document).into_iter().chain(apps::keys(document)).chain(data).chain(kit).collect()
}

/// Keeps a credential for one location from changing what all share. `subject` begins the message.
fn refuse_pinned(cx: &Context, subject: &str) -> Result<()> {
    if cx.caller.scope.pin.is_none() {
        return Ok(());
    }
    let message = format!("{subject} to the whole organization, and this credential is for one location.");
    Err(Kind::PermissionDenied.because(message, "Ask someone whose access covers all locations."))
}

const COLUMNS: &str = "t.id, t.name, t.version, t.published_version, t.updated_at";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Scene {
    id: SceneId,
    name: String,
    /// The draft's version. It grows with every edit.
    version: u32,
    /// The version that displays show, if there is one.
    published_version: Option<u32>,
    updated_at: Time,
}

impl Scene {
    fn get(tx: Tx, id: &SceneId) -> Result<Self> {
        tx.find(&format!("SELECT {COLUMNS} FROM scenes t WHERE t.organization_id = $org AND t.id = $1"), &[id])?
            .ok_or_else(|| Error::not_found("scene", id, "list_scenes"))
    }

    /// The scene, provided that nobody has edited it since the caller read it.
    fn get_at(tx: Tx, id: &SceneId, expected_version: Option<u32>) -> Result<Self> {
        let scene = Self::get(tx, id)?;
        let Some(expected) = expected_version.filter(|expected| *expected != scene.version) else { return Ok(scene) };
        let message = format!("The draft of \"{}\" is at version {}, not {expected}.", scene.name, scene.version);
        let hint = "Read it again with get_scene_document, make your change on that, and send its version.";
        Err(Kind::VersionConflict.because(message, hint).with("currentVersion", scene.version))
    }

    /// The document of the draft or of a published version, as it was written.
    fn document(&self, tx: Tx, version: u32) -> Result<Value> {
        let sql = if version == self.version {
            "SELECT draft FROM scenes WHERE organization_id = $org AND id = $1"
        } else {
            "SELECT document FROM scene_versions WHERE organization_id = $org AND scene_id = $1 AND version = $2"
        };
        let missing = || {
            let message = format!("\"{}\" has no published version {version}.", self.name);
            Kind::NotFound.because(message, "get_scene lists its versions.")
        };
        tx.find(sql, &[&self.id, &version])?.map(Value::Object).ok_or_else(missing)
    }
}
