//! One display in full.

use placard_program::checkin::Capabilities;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{captures, commands, diagnosis::Diagnosis};
use crate::{
    clock::Time,
    content::{self, Summary},
    db::Tx,
    displays::{self, Display},
    error::Result,
    id::DisplayId,
    operation::{Call, Class, Permission, Query, Spec},
};

/// Gets a display's status, what it can do, what it is playing, its last commands, and a diagnosis if something is
/// wrong. Next, ask explain_display why it shows that, see its screen with capture_screenshot, or change it with
/// set_program.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetDisplay {
    /// The display.
    display_id: DisplayId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    #[serde(flatten)]
    display: Display,
    local_time: String,
    capabilities: Option<Capabilities>,
    /// What it has been given to show.
    default: Option<Summary>,
    /// What it last reported to be on screen.
    playing: Option<Playing>,
    diagnosis: Diagnosis,
    last_screenshot_at: Option<Time>,
    commands: Vec<commands::Record>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Playing {
    /// `standby` for the standby card.
    content_id: String,
    version: u32,
    /// Whether that comes from its current program.
    up_to_date: bool,
}

impl Query for GetDisplay {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "get_display",
        "Get a display",
        "GET /v1/displays/{displayId}",
        Some(Permission::DisplayView),
    )
    .tool();
    type Output = Details;

    async fn answer(self, call: &Call) -> Result<Details> {
        call.services.presence.save_news().await?;
        let now = call.services.clock.now();
        call.read(move |tx| details(tx, &self.display_id, now)).await
    }
}

fn details(tx: Tx, id: &DisplayId, now: Time) -> Result<Details> {
    let display = displays::get(tx, id, now)?;
    let reported = super::reported(tx, id)?;
    let playing = reported.as_ref().and_then(|(report, due)| {
        let showing = report.showing.clone()?;
        Some(Playing { content_id: showing.content_id, version: showing.version, up_to_date: showing.revision == *due })
    });
    let is_up_to_date = playing.as_ref().is_some_and(|playing| playing.up_to_date);
    let (capabilities, faults) = reported.map(|(report, _)| (report.capabilities, report.faults)).unzip();
    Ok(Details {
        local_time: display.time_zone.local(now.0),
        capabilities,
        default: display.default_content_id.as_ref().map_or(Ok(None), |content| content::find(tx, content))?,
        diagnosis: Diagnosis::of(tx, &display, is_up_to_date, faults.unwrap_or_default(), now)?,
        playing,
        last_screenshot_at: captures::latest(tx, id)?.map(|capture| capture.captured_at),
        commands: commands::records(tx, id, None, now)?,
        display,
    })
}
