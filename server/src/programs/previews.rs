//! Previews of scenes, from the same renderer that draws on screens.

use std::sync::Arc;

use placard_scene::Moment;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    drawing::{Shot, ZoneTime},
    repertoire::Repertoire,
};
use crate::{
    access::locations,
    clock::Time,
    data::Binder,
    displays,
    error::{Kind, Result},
    id::{DisplayId, SceneId},
    operation::{Call, Class, Permission, Query, Spec},
    scenes::{
        self, Chosen, Written,
        starters::{self, StarterId},
    },
    studio::Format,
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
    /// A scene from list_starter_scenes, in place of either.
    starter_id: Option<StarterId>,
    /// Draws it with this display's name, location, time zone and rows of data. Left out, samples stand in.
    display_id: Option<DisplayId>,
    /// Draws the scene's draft rather than its published version.
    #[serde(default)]
    draft: bool,
    /// The picture's width in pixels.
    #[schemars(range(min = 1))]
    width: Option<u32>,
    /// The time since the scene appeared, such as "300ms" or "12s". It picks the frame of a video, the page of a
    /// document and the item in a zone, and shows widgets as they enter. Left out, all have entered. With an RFC 3339
    /// time, zones show what they will on screens then.
    at: Option<Moment>,
    /// The picture's format.
    #[serde(default)]
    format: Format,
}

#[derive(Serialize, JsonSchema)]
pub struct Rendered {
    #[serde(flatten)]
    chosen: Chosen,
    width: u32,
    height: u32,
    /// What could not be drawn, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    faults: Vec<String>,
}

impl Query for RenderScene {
    const SPEC: Spec =
        Spec::new(Class::Read, "render_scene", "Preview a scene", "POST /v1/renders", Some(Permission::SceneView))
            .tool()
            .answering_image();
    type Output = Rendered;

    async fn answer(self, call: &Call) -> Result<Rendered> {
        let Self { scene_id, document, starter_id, display_id, draft, width, at, format } = self;
        let document = starters::or_starter(document, starter_id)?;
        let (services, limit, pin) = (Arc::clone(&call.services), call.image_limit, call.caller.scope.pin.clone());
        if display_id.is_some() {
            call.caller.require(Permission::DisplayView, "Drawing a scene for a display")?;
        }
        let mut binder = Binder::for_caller(&call.caller, display_id.clone());
        let (shot, size, chosen) = call
            .read(move |tx| {
                let display = display_id.map(|id| displays::get(tx, &id, services.clock.now())).transpose()?;
                let (mut document, chosen) = scenes::choose(tx, &services, scene_id, document, draft)?;
                let chosen = chosen.with_measured(binder.bind(tx, &mut document)?);
                let (size, max_side) = (limit.size(document.canvas.size(), width), services.limits.max_canvas_side);
                if size.width.max(size.height) > max_side {
                    let message = format!(
                        "A picture of {} by {} is past the limit of {max_side} pixels a side.",
                        size.width, size.height
                    );
                    return Err(Kind::TooLarge.because(message, "Ask for a smaller width.").with("field", "/width"));
                }
                let now = services.clock.now();
                let time = match at {
                    Some(Moment::At(time)) => ZoneTime::At(Time(time.as_millisecond())),
                    _ => ZoneTime::FromTheTop(now),
                };
                let mut repertoire = Repertoire::new("", size, None, now).bound_by(binder);
                let picture = repertoire.picture_of(tx, document)?;
                let zone = match display {
                    Some(display) => display.time_zone,
                    None if picture.zones.is_empty() => placard_program::Zone::UTC,
                    None => locations::setting(tx, pin.as_ref())?.zone,
                };
                Ok((Shot::of(tx, &repertoire, &picture, at.and_then(Moment::elapsed_ms), (&zone, time))?, size, chosen))
            })
            .await?;

        let services = Arc::clone(&call.services);
        let (image, faults, findings) =
            call.services.studio.work(move |_| Ok(shot.checked_image(&services, limit, size, format))).await?;
        let rendered = Rendered {
            chosen: chosen.with_measured(findings),
            width: image.size.width,
            height: image.size.height,
            faults,
        };
        call.attach(image);
        Ok(rendered)
    }
}
