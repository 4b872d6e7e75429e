//! Finding and reading scenes.

use placard_scene::{Finding, FindingType};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{COLUMNS, Scene, checking::Written, measuring};
use crate::{
    clock::Time,
    content::{self, Uses},
    error::Result,
    id::SceneId,
    operation::{Call, Class, Page, Paging, Permission::SceneView, Query, Spec},
};

/// Lists the scenes. One with a `publishedVersion` can be given to a display with set_program. Next, look at one with
/// render_scene, or read it with get_scene_document.
#[derive(Deserialize, JsonSchema)]
pub struct ListScenes {
    #[serde(flatten)]
    paging: Paging,
    /// `true` for only those that have been published, `false` for only those that never were.
    published: Option<bool>,
    /// `true` for only those that nothing uses, `false` for only those in use.
    unused: Option<bool>,
}

impl Query for ListScenes {
    const SPEC: Spec = Spec::new(Class::Read, "list_scenes", "List scenes", "GET /v1/scenes", Some(SceneView)).tool();
    type Output = Page<Scene>;

    async fn answer(self, call: &Call) -> Result<Page<Scene>> {
        let from = format!(
            "scenes t WHERE t.organization_id = $org AND ($1 IS NULL OR $1 = (t.published_version IS NOT NULL)) AND {}",
            content::is_unused("$2")
        );
        call.read(move |tx| self.paging.page(tx, COLUMNS, &from, &[&self.published, &self.unused])).await
    }
}

/// Gets a scene's published versions, where it is used, and what is wrong with it. For its contents, call
/// get_scene_document next.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetScene {
    /// The scene.
    scene_id: SceneId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    #[serde(flatten)]
    scene: Scene,
    /// The last 100 published versions, newest first.
    versions: Vec<Version>,
    uses: Uses,
    /// What is wrong with the published version, or with the draft if there is none.
    open_issues: Vec<OpenIssue>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Version {
    version: u32,
    published_at: Time,
}

#[derive(Serialize, JsonSchema)]
struct OpenIssue {
    r#type: FindingType,
    hint: String,
    payload: Finding,
}

impl Query for GetScene {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_scene", "Get a scene", "GET /v1/scenes/{sceneId}", Some(SceneView)).tool();
    type Output = Details;

    async fn answer(self, call: &Call) -> Result<Details> {
        let id = self.scene_id.clone();
        let validation = measuring::validation(call, move |tx| {
            let scene = Scene::get(tx, &id)?;
            scene.document(tx, scene.published_version.unwrap_or(scene.version))
        });
        let findings = validation.await?.findings.into_iter();
        call.read(move |tx| {
            let scene = Scene::get(tx, &self.scene_id)?;
            let issue =
                |finding: Finding| OpenIssue { r#type: finding.r#type, hint: finding.hint.clone(), payload: finding };
            let sql = "SELECT version, published_at FROM scene_versions WHERE organization_id = $org AND scene_id = $1
                       ORDER BY version DESC LIMIT 100";
            Ok(Details {
                versions: tx.all(sql, &[&scene.id])?,
                uses: content::uses_of(tx, &[&scene.id])?,
                open_issues: findings.map(issue).collect(),
                scene,
            })
        })
        .await
    }
}

/// Gets the whole document of a scene's draft, or of a published version. To edit, change it and send it to
/// update_scene with the draft's `version` as `expectedVersion`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetSceneDocument {
    /// The scene.
    scene_id: SceneId,
    /// A published version. Left out, it is the draft.
    version: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SceneDocument {
    id: SceneId,
    name: String,
    /// The version of this document.
    version: u32,
    draft_version: u32,
    published_version: Option<u32>,
    document: Written,
}

impl Query for GetSceneDocument {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "get_scene_document",
        "Get a scene's document",
        "GET /v1/scenes/{sceneId}/document",
        Some(SceneView),
    )
    .tool();
    type Output = SceneDocument;

    async fn answer(self, call: &Call) -> Result<SceneDocument> {
        call.read(move |tx| {
            let scene = Scene::get(tx, &self.scene_id)?;
            let version = self.version.unwrap_or(scene.version);
            let document = Written(scene.document(tx, version)?);
            let Scene { id, name, version: draft_version, published_version, .. } = scene;
            Ok(SceneDocument { id, name, version, draft_version, published_version, document })
        })
        .await
    }
}
