//! Writing drafts. No display ever sees one.

use placard_scene::Finding;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Scene,
    checking::{self, Written},
    measuring::Measured,
    starters::{self, StarterId},
};
use crate::{
    content::{self, ContentKind, Stage},
    db::Json,
    error::{Error, Result},
    id::{self, SceneId},
    operation::{Call, Change, Class, Context, Name, Permission, Spec},
};

#[derive(Serialize, JsonSchema)]
pub struct Saved {
    #[serde(flatten)]
    pub scene: Scene,
    /// What is wrong with the document. A draft with a `BLOCKING` design finding cannot be published.
    pub findings: Vec<Finding>,
}

/// Stores a document as a scene's draft of this version, unless a finding blocks it.
pub fn save(cx: &mut Context, id: &SceneId, name: &str, version: u32, measured: Measured) -> Result<Saved> {
    let (design_findings, mut written) = (measured.findings(cx.tx)?, measured.written);
    // Checked first, so that a finding never names a widget by an id that the caller has not seen.
    let accepted = checking::accept(cx.tx, cx.services, &written)?;
    let named = super::named_keys(&written, &accepted.document);
    placard_scene::assign_widget_ids(&mut written, || id::generate("wgi"));
    cx.tx.run(
        "INSERT INTO scenes VALUES ($1, $org, $2, $3, $4, NULL, $5, $6)
         ON CONFLICT (id) DO UPDATE SET name = $2, name_key = $3, version = $4, updated_at = $5, draft = $6",
        &[id, &name, &name.to_lowercase(), &version, &cx.now, &Json(written)],
    )?;
    content::declare(cx.tx, id, ContentKind::Scene, name)?;
    let uses: Vec<_> = accepted.document.used_ids().chain(named.iter().map(String::as_str)).collect();
    content::set_uses(cx.tx, &[id], Stage::Draft, &uses)?;
    let findings = [accepted.findings, design_findings].concat();
    findings.iter().for_each(|finding| cx.warn(finding.message.clone()));
    Ok(Saved { scene: Scene::get(cx.tx, id)?, findings })
}

/// Saves a new scene as a draft, which no display shows. The smallest document is
/// `{"canvas": {"width": 1920, "height": 1080}, "widgets": [{"widgetType": "text", "frame": {"x": 0, "y": 0, "w": 1920,
/// "h": 1080}, "config": {"content": "Good morning"}}]}`; list_widgets tells what else there is. Next, look at it with
/// render_scene, then publish_scene, then set_program.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateScene {
    /// What people call it.
    name: Name,
    /// The scene document. Give this or `starterId`.
    document: Option<Written>,
    /// A scene from list_starter_scenes to copy. Give this or `document`.
    starter_id: Option<StarterId>,
    #[serde(skip)]
    measured: Measured,
}

impl Change for CreateScene {
    const SPEC: Spec =
        Spec::new(Class::Propose, "create_scene", "Create a scene", "POST /v1/scenes", Some(Permission::SceneCreate))
            .tool();
    type Output = Saved;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        let missing =
            || Error::invalid("document", "`document` is missing.", "Give a scene document, or a `starterId`.");
        let written = starters::or_starter(self.document.take(), self.starter_id.take())?.ok_or_else(missing)?;
        self.measured = Measured::of(call, |_| Ok(written.0)).await?;
        Ok(())
    }

    fn run(self, cx: &mut Context) -> Result<Saved> {
        let id = SceneId::generate();
        cx.created("scene", &id, &self.name);
        cx.describe(format!("Create the scene \"{}\" as a draft.", self.name));
        save(cx, &id, &self.name, 1, self.measured)
    }
}

/// Replaces a scene's draft with a whole new document. Read the current one and its version with get_scene_document
/// first. Displays keep showing the published version, so next call publish_scene.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateScene {
    /// The scene.
    scene_id: SceneId,
    /// The whole new document.
    document: Written,
    /// The draft's version as you read it. If someone has edited it since, nothing is written.
    expected_version: u32,
    /// A new name.
    name: Option<Name>,
    #[serde(skip)]
    measured: Measured,
}

impl Change for UpdateScene {
    const SPEC: Spec = Spec::new(
        Class::Propose,
        "update_scene",
        "Edit a scene's draft",
        "PUT /v1/scenes/{sceneId}",
        Some(Permission::SceneUpdate),
    )
    .tool()
    .destructive();
    type Output = Saved;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        let written = self.document.0.take();
        self.measured = Measured::of(call, |_| Ok(written)).await?;
        Ok(())
    }

    fn run(self, cx: &mut Context) -> Result<Saved> {
        let Scene { id, name, version, published_version, .. } =
            Scene::get_at(cx.tx, &self.scene_id, Some(self.expected_version))?;
        let new_name = self.name.as_deref().filter(|new| *new != name);
        // The published version has no name of its own.
        cx.replaced(if new_name.is_some() && published_version.is_some() { "scene" } else { "draft" }, &id, &name);
        let renaming = new_name.map(|new| format!(", and call it \"{new}\"")).unwrap_or_default();
        cx.describe(format!("Replace the draft of \"{name}\" with version {}{renaming}.", version + 1));
        save(cx, &id, new_name.unwrap_or(&name), version + 1, self.measured)
    }
}
