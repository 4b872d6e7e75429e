//! The likely reason that a display does not show what someone expects of it.

use placard_program::LevelKind;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    clock::Time,
    db::Tx,
    displays::{Display, Status},
    error::Result,
    programs::{
        explain::{Situation, words::Names},
        repertoire::Repertoire,
    },
};

#[derive(Serialize, JsonSchema)]
pub struct Diagnosis {
    cause: Cause,
    summary: String,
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
    Takeover,
    Suspended,
    Closed,
    NothingAssigned,
    NothingDue,
    Updating,
    None,
}

type Finding = (Cause, String, &'static str);

impl Diagnosis {
    pub fn of(tx: Tx, display: &Display, is_up_to_date: bool, evidence: Vec<String>, now: Time) -> Result<Self> {
        let (cause, summary, hint) = match display.status {
            Status::NotConnected => (
                Cause::NotConnected,
                "No browser has stayed on its link yet.".into(),
                "Open its connection URL on the screen. If that is lost, make another with issue_web_display_link.",
            ),
            Status::Offline => (
                Cause::Offline,
                "It has stopped checking in. If it has power, it goes on with the program that it last got.".into(),
                "Check the screen's power and network, and that the player or browser is running.",
            ),
            Status::Online if !evidence.is_empty() => (
                Cause::Fault,
                "It reports a fault.".into(),
                "Read the evidence, and see the screen with capture_screenshot.",
            ),
            Status::Online => match (in_program(tx, display, now)?, is_up_to_date) {
                (Some(finding), true) => finding,
                (Some((cause, summary, hint)), false) => {
                    (cause, format!("{summary} Its screen is still fetching that program."), hint)
                }
                (None, false) => (
                    Cause::Updating,
                    "It is fetching its program.".into(),
                    "capture_screenshot waits until that is on screen.",
                ),
                (None, true) => (
                    Cause::None,
                    "It is online and shows its program.".into(),
                    "See the screen with capture_screenshot.",
                ),
            },
        };
        Ok(Self { cause, summary, evidence, hint })
    }
}

/// What in its own program keeps its usual content off the screen.
fn in_program(tx: Tx, display: &Display, now: Time) -> Result<Option<Finding>> {
    let situation = Situation::of(tx, &display.id, &mut Repertoire::for_any_screen(now))?;
    let title = Names::of(tx, [situation.claim()])?.title(situation.claim());
    let has_content = situation.plan.claims.iter().any(|claim| claim.content_id.is_some());
    Ok(Some(match situation.claim().kind {
        LevelKind::Emergency | LevelKind::Cast => (
            Cause::Takeover,
            format!("It is taken over by {title}."),
            "See it with list_takeovers; end_takeover ends it.",
        ),
        LevelKind::Suspended => (
            Cause::Suspended,
            "It is suspended, so it is black.".into(),
            "Resume the display to bring its program back.",
        ),
        LevelKind::Closed => (
            Cause::Closed,
            format!("It is black because of {title}."),
            "explain_display tells the opening hours, and when it comes back on.",
        ),
        LevelKind::None if has_content => (
            Cause::NothingDue,
            "Nothing in its program plays at this time, so it shows the standby card.".into(),
            "explain_display says why, and when something next plays. A default from set_program fills such hours.",
        ),
        LevelKind::None => (
            Cause::NothingAssigned,
            "It has nothing to play, and shows the standby card.".into(),
            "Give it content with set_program.",
        ),
        LevelKind::Campaign | LevelKind::Schedule | LevelKind::Default => return Ok(None),
    }))
}
