//! The picture that a display shows at any time.

use std::sync::Arc;

use placard_program::{Crop, Rotation};
use placard_scene::Size;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    drawing::{Shot, ZoneTime},
    explain::{self, OnScreen, Situation},
    repertoire::Repertoire,
};
use crate::{
    clock::Time,
    data::Binder,
    db::Tx,
    displays,
    error::Result,
    id::DisplayId,
    operation::{Call, Class, Permission, Query, Spec},
    presence::Report,
    studio::Format,
};

/// Stands in for a screen that has not yet told its size.
const USUAL_PANEL: Size = Size::new(1920, 1080);
/// A widget that has entered by this time counts as there from the start.
const OPENING_MS: u64 = 3000;

/// Draws what a display shows now or at any other time, upright and in its screen's shape. It needs no screen, so it
/// also works for next week and for a display that is offline. Next, ask explain_display why, or see the real screen
/// with capture_screenshot.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RenderDisplay {
    /// The display.
    display_id: DisplayId,
    /// An RFC 3339 time, such as "2030-05-01T09:00:00+02:00". Left out, it is now.
    at: Option<Time>,
    /// Shrinks the picture to this width in pixels.
    #[schemars(range(min = 1))]
    width: Option<u32>,
    /// The picture's format.
    #[serde(default)]
    format: Format,
}

#[derive(Serialize, JsonSchema)]
pub struct Drawn {
    #[serde(flatten)]
    on_screen: OnScreen,
    width: u32,
    height: u32,
    /// What could not be drawn, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    faults: Vec<String>,
}

impl Query for RenderDisplay {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "render_display",
        "Draw what a display shows",
        "GET /v1/displays/{displayId}/render",
        Some(Permission::DisplayView),
    )
    .tool()
    .answering_image();
    type Output = Drawn;

    async fn answer(self, call: &Call) -> Result<Drawn> {
        let Self { display_id, at, width, format } = self;
        call.services.presence.save_news().await?;
        let (now, max_side) = (call.services.clock.now(), call.services.limits.max_canvas_side);
        let at = explain::asked("at", at, now)?;
        let binder = Binder::for_caller(&call.caller, Some(display_id.clone()));
        let read = move |tx: Tx| {
            let display = displays::get(tx, &display_id, now)?;
            let (screen, crop) = screen(tx, &display_id)?;
            let screen = screen.within(max_side);
            let mut repertoire = Repertoire::new(&display.name, screen, crop, at).bound_by(binder);
            let situation = Situation::of(tx, &display_id, &mut repertoire)?;
            let picture = &repertoire.pictures[&situation.item.content_id];
            // People ask about the very moment that something begins, when its widgets have yet to enter.
            let entrances = picture.document.widgets.iter().filter_map(|widget| widget.enter.as_ref());
            let ends_ms = entrances.map(|enter| u64::from(enter.delay_ms + enter.duration_ms));
            let entered_ms = ends_ms.filter(|end_ms| *end_ms <= OPENING_MS).max().unwrap_or_default();
            let elapsed_ms = entered_ms.max(at.since(Time(situation.position.started_ms)).as_millis() as u64);
            let shot = Shot::of(tx, &repertoire, picture, Some(elapsed_ms), (&situation.plan.zone, ZoneTime::At(at)))?;
            Ok((shot, screen, OnScreen::of(tx, &display, &situation, at, now)?))
        };
        let (shot, screen, on_screen) = call.read(read).await?;

        let (services, limit) = (Arc::clone(&call.services), call.image_limit);
        let size = limit.size(screen, width.map(|width| width.min(screen.width)));
        let (image, faults) =
            call.services.studio.work(move |_| Ok(shot.image(&services, limit, size, format))).await?;
        let drawn = Drawn { on_screen, width: image.size.width, height: image.size.height, faults };
        call.attach(image);
        Ok(drawn)
    }
}

/// A display's upright size, and its place in a video wall.
fn screen(tx: Tx, id: &DisplayId) -> Result<(Size, Option<Crop>)> {
    let sql =
        "SELECT report, rotation, crop FROM displays WHERE organization_id = $org AND $within(location_id) AND id = $1";
    let (report, rotation, crop) = tx.one::<(Option<Report>, Option<Rotation>, _)>(sql, &[id])?;
    let reported = report.map(|report| report.capabilities.size).filter(|size| size.area() > 1);
    Ok((reported.unwrap_or(rotation.unwrap_or_default().apply(USUAL_PANEL)), crop))
}
