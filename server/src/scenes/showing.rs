//! Chooses the document that a preview shows.

use placard_scene::{Document, Finding};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Scene,
    checking::{self, Accepted, Written},
    measuring::Policy,
};
use crate::{
    content::{self, Body, Published},
    db::Tx,
    error::{Error, Result},
    id::SceneId,
    services::Services,
};

/// Which document it is, and what is wrong with it.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Chosen {
    source: Source,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
    /// Set when the scene has a newer draft than what was drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    newer_draft_version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'static str>,
    findings: Vec<Finding>,
    #[serde(skip)]
    policy: Policy,
}

impl Chosen {
    /// Adds what the design checks found while it was drawn. Even a blocking finding leaves a preview its picture.
    pub fn with_measured(mut self, findings: Vec<Finding>) -> Self {
        self.findings.extend(self.policy.judge(findings));
        self
    }
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Source {
    #[default]
    Document,
    Draft,
    Published,
}

/// The document that was sent, or else a saved scene's published version, or its draft.
pub fn choose(
    tx: Tx,
    services: &Services,
    scene_id: Option<SceneId>,
    written: Option<Written>,
    wants_draft: bool,
) -> Result<(Document, Chosen)> {
    let (Accepted { document, findings }, chosen) = match (scene_id, written) {
        (Some(id), None) => saved(tx, services, &id, wants_draft)?,
        (None, Some(written)) => (checking::accept(tx, services, &written.0)?, Chosen::default()),
        _ => return Err(Error::invalid("sceneId", "Give sceneId, document or starterId.", "Give exactly one.")),
    };
    Ok((document, Chosen { findings, policy: Policy::of(tx)?, ..chosen }))
}

fn saved(tx: Tx, services: &Services, id: &SceneId, wants_draft: bool) -> Result<(Accepted, Chosen)> {
    let scene = Scene::get(tx, id)?;
    let (source, version) = match scene.published_version {
        Some(published) if !wants_draft => (Source::Published, published),
        _ => (Source::Draft, scene.version),
    };
    let newer_draft_version = (scene.version > version).then_some(scene.version);
    let hint =
        newer_draft_version.map(|_| "This is what displays show. A newer draft exists: see it with draft: true.");
    let chosen = Chosen { source, version: Some(version), newer_draft_version, hint, ..Chosen::default() };
    let blocked = match checking::check(tx, services, &scene.document(tx, version)?)? {
        Ok(accepted) => return Ok((accepted, chosen)),
        Err(blocked) => blocked,
    };
    // A published scene plays on without the media that has gone since, and so does its preview.
    match content::published(tx, id)?.filter(|published| published.version == version) {
        Some(Published { body: Body::Scene(document), .. }) => {
            Ok((Accepted { document, findings: blocked.findings }, chosen))
        }
        _ => Err(Error::blocked(&blocked)),
    }
}
