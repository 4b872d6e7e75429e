//! One display in full, with the likely reason if it is not showing its program.

use placard_program::checkin::Capabilities;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{captures, commands};
use crate::{
    clock::Time,
    content::{self, Summary},
    db::Tx,
    displays::{self, Display, Status},
    error::Result,
    id::DisplayId,
    operation::{Call, Class, Permission, Query, Spec},
};

/// Gets a display's status, what it can do, what it is playing, its last commands, and a diagnosis if something is
/// wrong. Next, see its screen with capture_screenshot, or change it with set_program.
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
    time_zone: String,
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

#[derive(Serialize, JsonSchema)]
struct Diagnosis {
    cause: Cause,
    summary: &'static str,
    /// What the screen itself reports as going wrong.
    evidence: Vec<String>,
    hint: &'static str,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Cause {
    NotConnected,
    Offline,
    Fault,
    NothingAssigned,
    Updating,
    None,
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
    let (capabilities, faults) = reported.map(|(report, _)| (report.capabilities, report.faults)).unzip();
    let time_zone = crate::access::locations::time_zone(tx, display.location_id.as_ref())?;
    Ok(Details {
        local_time: now.local(&time_zone),
        time_zone,
        capabilities,
        default: display.default_content_id.as_ref().map_or(Ok(None), |content| content::find(tx, content))?,
        diagnosis: diagnose(&display, playing.as_ref(), faults.unwrap_or_default()),
        playing,
        last_screenshot_at: captures::latest(tx, id)?.map(|capture| capture.captured_at),
        commands: commands::records(tx, id, None, now)?,
        display,
    })
}

fn diagnose(display: &Display, playing: Option<&Playing>, evidence: Vec<String>) -> Diagnosis {
    let (cause, summary, hint) = match display.status {
        Status::NotConnected => (
            Cause::NotConnected,
            "No browser has stayed on its link yet.",
            "Open its connection URL on the screen. If that is lost, make another with issue_web_display_link.",
        ),
        Status::Offline => (
            Cause::Offline,
            "It has stopped checking in. If it has power, it goes on showing what it last had.",
            "Check the screen's power and network, and that the player or browser is running.",
        ),
        Status::Online if !evidence.is_empty() => {
            (Cause::Fault, "It reports a fault.", "Read the evidence, and see the screen with capture_screenshot.")
        }
        Status::Online if display.default_content_id.is_none() => (
            Cause::NothingAssigned,
            "It has nothing to play, and shows the standby card.",
            "Give it content with set_program.",
        ),
        Status::Online if !playing.is_some_and(|playing| playing.up_to_date) => {
            (Cause::Updating, "It is fetching its program.", "capture_screenshot waits until that is on screen.")
        }
        Status::Online => {
            (Cause::None, "It is online and shows its program.", "See the screen with capture_screenshot.")
        }
    };
    Diagnosis { cause, summary, evidence, hint }
}
