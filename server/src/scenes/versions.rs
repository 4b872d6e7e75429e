//! Published versions, which never change, and going back to one.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Scene, checking,
    drafts::{self, Saved},
    measuring::Measured,
};
use crate::{
    content::{self, Body, Published},
    db::Json,
    error::Result,
    id::SceneId,
    operation::{Call, Change, Class, Context, Permission, Spec},
};

/// Publishes a scene's draft, after checking it again. Every display that has the scene changes at once; the preview
/// names them. Next, put it on a display with set_program, or see the result with capture_screenshot.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PublishScene {
    /// The scene.
    scene_id: SceneId,
    /// The draft's version as you saw it. If someone has edited it since, nothing is published.
    expected_version: Option<u32>,
    #[serde(skip)]
    measured: Measured,
}

impl Change for PublishScene {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "publish_scene",
        "Publish a scene",
        "POST /v1/scenes/{sceneId}/publish",
        Some(Permission::ScenePublish),
    )
    .tool()
    .destructive();
    type Output = Saved;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        let id = self.scene_id.clone();
        let draft = Measured::of(call, move |tx| Scene::get(tx, &id).and_then(|it| it.document(tx, it.version)));
        self.measured = draft.await?;
        Ok(())
    }

    fn run(self, cx: &mut Context) -> Result<Saved> {
        let scene = Scene::get_at(cx.tx, &self.scene_id, self.expected_version)?;
        let (id, name, version) = (&scene.id, &scene.name, scene.version);
        let written = scene.document(cx.tx, version)?;
        let accepted = checking::accept(cx.tx, cx.services, &written)?;
        let findings = [accepted.findings, self.measured.findings(cx.tx)?].concat();
        findings.iter().for_each(|finding| cx.warn(finding.message.clone()));
        if scene.published_version == Some(version) {
            cx.describe(format!("Version {version} of \"{name}\" is already published, so nothing changes."));
            // After the next edit, the same call must publish that edit.
            cx.touched([id.to_string()]);
            return Ok(Saved { scene, findings });
        }
        self.measured.permit(cx.tx, &written)?;
        let named = super::named_keys(&written, &accepted.document);
        cx.tx.run(
            "INSERT INTO scene_versions VALUES ($org, $1, $2, $3, $4)",
            &[id, &version, &cx.now, &Json(written)],
        )?;
        cx.tx.run("UPDATE scenes SET published_version = version WHERE organization_id = $org AND id = $1", &[id])?;
        content::publish(
            cx.tx,
            id,
            &Published { version, anchor: cx.now, body: Body::Scene(accepted.document) },
            &named,
        )?;
        cx.replaced("scene", id, name);
        cx.went_live([&**id]);
        cx.describe(format!("Publish version {version} of \"{name}\"."));
        Ok(Saved { scene: Scene::get(cx.tx, id)?, findings })
    }
}

/// Makes an earlier published version the draft again, under a new version number. Publish it to put it on screens.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RestoreSceneVersion {
    /// The scene.
    scene_id: SceneId,
    /// The published version to go back to.
    version: u32,
    /// The draft's version as you saw it. If someone has edited it since, nothing is written.
    expected_version: Option<u32>,
    #[serde(skip)]
    measured: Measured,
}

impl Change for RestoreSceneVersion {
    const SPEC: Spec = Spec::new(
        Class::Propose,
        "restore_scene_version",
        "Restore a scene's version",
        "POST /v1/scenes/{sceneId}/versions/{version}/restore",
        Some(Permission::SceneUpdate),
    )
    .destructive();
    type Output = Saved;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        let (id, version) = (self.scene_id.clone(), self.version);
        self.measured = Measured::of(call, move |tx| Scene::get(tx, &id)?.document(tx, version)).await?;
        Ok(())
    }

    fn run(self, cx: &mut Context) -> Result<Saved> {
        let scene = Scene::get_at(cx.tx, &self.scene_id, self.expected_version)?;
        self.measured.permit(cx.tx, &scene.document(cx.tx, self.version)?)?;
        cx.replaced("draft", &scene.id, &scene.name);
        cx.describe(format!("Replace the draft of \"{}\" with a copy of version {}.", scene.name, self.version));
        if scene.published_version != Some(scene.version) {
            cx.warn(format!("The draft of version {} was never published, and will be lost.", scene.version));
        }
        drafts::save(cx, &scene.id, &scene.name, scene.version + 1, self.measured)
    }
}
