//! Previews, from the same renderer that draws on screens.

use std::sync::Arc;

use placard_render::{cpu, encode};
use placard_scene::{Finding, Moment};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Scene,
    checking::{self, Accepted, Written},
};
use crate::{
    content::{self, Body, Published},
    db::Tx,
    error::{Error, Kind, Result},
    id::SceneId,
    media::Lookup,
    operation::{Call, Class, Permission, Query, Spec},
    services::Services,
    studio::{Format, Image, Studio},
};

/// Draws a scene exactly as a screen will show it, and reports its findings. Give a `document` to try a design without
/// saving it, or a `sceneId` for its published version (its draft if it has none, or with `draft: true`). Look at the
/// picture, and when it is right go on with create_scene or publish_scene.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RenderScene {
    /// A saved scene. Give this or `document`.
    scene_id: Option<SceneId>,
    /// A scene document. Give this or `sceneId`.
    document: Option<Written>,
    /// Draws the scene's draft rather than its published version.
    #[serde(default)]
    draft: bool,
    /// The picture's width in pixels.
    #[schemars(range(min = 1))]
    width: Option<u32>,
    /// The time since the scene appeared, such as "300ms" or "12s". It picks the frame of a video and the page of a
    /// document, and shows widgets as they enter. Left out, all have entered.
    at: Option<Moment>,
    /// The picture's format.
    #[serde(default)]
    format: Format,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rendered {
    source: Source,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
    /// Set when the scene has a newer draft than what was drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    newer_draft_version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'static str>,
    width: u32,
    height: u32,
    findings: Vec<Finding>,
    /// What could not be drawn, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    faults: Vec<String>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Source {
    #[default]
    Document,
    Draft,
    Published,
}

impl Query for RenderScene {
    const SPEC: Spec =
        Spec::new(Class::Read, "render_scene", "Preview a scene", "POST /v1/renders", Some(Permission::SceneView))
            .tool()
            .answering_image();
    type Output = Rendered;

    async fn answer(self, call: &Call) -> Result<Rendered> {
        let Self { scene_id, document, draft, width, at, format } = self;
        let services = Arc::clone(&call.services);
        let (document, findings, assets, mut rendered) = call
            .read(move |tx| {
                let (Accepted { document, findings, media }, rendered) = match (scene_id, document) {
                    (Some(id), None) => saved(tx, &services, &id, draft)?,
                    (None, Some(written)) => (checking::accept(tx, &services, &written.0)?, Rendered::default()),
                    _ => {
                        return Err(Error::invalid("sceneId", "Give either sceneId or document.", "Give exactly one."));
                    }
                };
                let assets = media.assets(tx, &document, services.clock.now())?;
                Ok((document, findings, assets, rendered))
            })
            .await?;

        let (limit, max_side) = (call.image_limit, call.services.limits.max_canvas_side);
        let size = limit.size(document.canvas.size(), width);
        if size.width.max(size.height) > max_side {
            let message = format!(
                "A picture of {} by {} is past the limit of {max_side} pixels a side.",
                size.width, size.height
            );
            return Err(Kind::TooLarge.because(message, "Ask for a smaller width.").with("field", "/width"));
        }
        let services = Arc::clone(&call.services);
        let draw = move |studio: &Studio| {
            let (media, fonts) = assets.open(&services);
            let image = limit.fit(size, |size| {
                let composed = studio.composer.compose(&document, &fonts, &media, size);
                rendered.faults = [composed.faults, placard_render::export_faults(&composed.composition)].concat();
                let frame = placard_render::preview(&composed.composition, at);
                match format {
                    Format::Png => Image { format, size, bytes: encode::frame_png(&frame).into() },
                    Format::Jpeg => Image::of(&cpu::draw(&frame), format),
                }
            });
            Ok((Rendered { width: image.size.width, height: image.size.height, findings, ..rendered }, image))
        };
        let (rendered, image) = call.services.studio.work(draw).await?;
        call.attach(image);
        Ok(rendered)
    }
}

fn saved(tx: Tx, services: &Services, id: &SceneId, wants_draft: bool) -> Result<(Accepted, Rendered)> {
    let scene = Scene::get(tx, id)?;
    let (source, version) = match scene.published_version {
        Some(published) if !wants_draft => (Source::Published, published),
        _ => (Source::Draft, scene.version),
    };
    let newer_draft_version = (scene.version > version).then_some(scene.version);
    let hint =
        newer_draft_version.map(|_| "This is what displays show. A newer draft exists: see it with draft: true.");
    let rendered = Rendered { source, version: Some(version), newer_draft_version, hint, ..Rendered::default() };
    let blocked = match checking::check(tx, services, &scene.document(tx, version)?)? {
        Ok(accepted) => return Ok((accepted, rendered)),
        Err(blocked) => blocked,
    };
    // A published scene plays on without the media that has gone since, and so does its preview.
    match content::published(tx, id)?.filter(|published| published.version == version) {
        Some(Published { body: Body::Scene(document), .. }) => {
            let media = Lookup::of(tx, document.media_ids(), services.clock.now())?;
            Ok((Accepted { document, findings: blocked.findings, media }, rendered))
        }
        _ => Err(Error::blocked(&blocked)),
    }
}
