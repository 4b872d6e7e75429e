//! The likely reason that a display does not show what someone expects of it.

mod program;
mod signals;

use placard_program::checkin::Health;
use schemars::JsonSchema;
use serde::Serialize;

use super::outages::Outage;
use crate::{
    clock::Time,
    db::Tx,
    displays::{Display, Status},
    error::Result,
    operation::audit::{self, LastChange},
    presence::Report,
    programs::{
        explain::{Situation, words::Watch},
        repertoire::Repertoire,
    },
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    cause: Cause,
    summary: String,
    /// What the screen itself reports as going wrong, and then what speaks for the cause.
    evidence: Vec<String>,
    next_steps: Vec<&'static str>,
    /// Whether nothing was found, so that the summary only guesses.
    is_guess: bool,
    /// What else holds, and is less likely to be what someone has noticed.
    also: Vec<Aside>,
    /// The latest change to the display or its program.
    last_change: Option<LastChange>,
}

#[derive(Serialize, JsonSchema)]
struct Aside {
    cause: Cause,
    summary: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Cause {
    NotConnected,
    Takeover,
    Suspended,
    Closed,
    NothingAssigned,
    Expired,
    NothingDue,
    SwitchedOff,
    Offline,
    DiskFull,
    DamagedFile,
    DownloadFailing,
    Downloading,
    PlaybackFailure,
    Fault,
    WrongPicture,
    PanelDisconnected,
    PanelStandby,
    Updating,
    DroppedFrames,
    Overheating,
    LowMemory,
    ClockSkew,
    MissingData,
    None,
}

struct Finding {
    cause: Cause,
    summary: String,
    evidence: Vec<String>,
    next_steps: &'static [&'static str],
}

/// What is known of a display.
pub struct Facts<'a> {
    pub display: &'a Display,
    pub report: &'a Report,
    pub health: Option<&'a Health>,
    /// Whether what it last showed comes from its current program.
    pub is_up_to_date: bool,
    /// Its latest.
    pub outage: Option<&'a Outage>,
    pub mismatch_since: Option<Time>,
    /// When `report.power` last changed.
    pub power_since: Option<Time>,
    /// Whether the server has started so recently that the screen may still be on its way back.
    pub is_server_new: bool,
    /// Whether the caller sees only one location.
    pub is_pinned: bool,
    pub now: Time,
}

impl Finding {
    fn new(cause: Cause, summary: impl Into<String>, next_steps: &'static [&'static str]) -> Self {
        Self { cause, summary: summary.into(), evidence: Vec::new(), next_steps }
    }

    fn because(self, evidence: impl IntoIterator<Item = String>) -> Self {
        Self { evidence: evidence.into_iter().collect(), ..self }
    }
}

impl Facts<'_> {
    fn watch(&self) -> Watch<'_> {
        Watch { zone: &self.display.time_zone, at_ms: self.now.0 }
    }

    /// To the minute.
    fn time(&self, time: Time) -> String {
        self.watch().time(time.0 - time.0.rem_euclid(60_000))
    }
}

impl Diagnosis {
    pub fn of(tx: Tx, facts: &Facts) -> Result<Self> {
        let Facts { display, report, is_up_to_date, .. } = *facts;
        let situation = Situation::of(tx, &display.id, &mut Repertoire::for_any_screen(facts.now))?;
        let mut last_change = audit::last_change(tx, &[&display.id])?;
        if let Some(change) = last_change.as_mut().filter(|_| facts.is_pinned) {
            change.summary = "Its details may name other locations, and are in the audit log.".into();
        }
        let (mut program, mut signals) = (program::findings(tx, facts, &situation)?, signals::findings(facts));
        // It comes last, as a cell may be empty on purpose.
        if display.status == Status::Online {
            signals.extend(program::missing_data(tx, facts, &situation)?);
        }
        if let Some(first) = program.first_mut() {
            match display.status {
                Status::Offline => {
                    first.summary = format!("{} It is also offline. {}", first.summary, signals[0].summary)
                }
                Status::Online if !is_up_to_date => first.summary += " Its screen is still fetching that program.",
                _ => {}
            }
            first.summary.extend(last_change.as_ref().map(|LastChange { summary, author, app, at, .. }| {
                format!(" The last change was by {author}, through \"{app}\", at {}: {summary}", facts.time(*at))
            }));
        }
        // A takeover explains nothing of a screen that it has not reached.
        let is_unreached = !is_up_to_date && program.first().is_some_and(|first| first.cause == Cause::Takeover);
        if display.status == Status::NotConnected || (display.status == Status::Offline && is_unreached) {
            std::mem::swap(&mut program, &mut signals);
        }
        let mut findings = program.into_iter().chain(signals);
        let Finding { cause, summary, evidence: grounds, next_steps } = findings.next().unwrap_or_else(guess);
        let mut evidence = if display.status == Status::Online { report.faults.clone() } else { Vec::new() };
        let grounds: Vec<_> = grounds.into_iter().filter(|ground| !evidence.contains(ground)).collect();
        evidence.extend(grounds);
        let also = findings.map(|Finding { cause, summary, .. }| Aside { cause, summary }).collect();
        let (next_steps, is_guess) = (next_steps.into(), cause == Cause::None);
        Ok(Self { cause, summary, evidence, next_steps, is_guess, also, last_change })
    }
}

fn guess() -> Finding {
    Finding::new(
        Cause::None,
        "It is online, shows its program and reports nothing wrong. If the screen is blank all the same, the cause may \
         be the TV, its input or the cable. That is a guess, as the server cannot see those.",
        &[
            "See what the player puts out with capture_screenshot.",
            "If that is right, have someone check that the TV is on and set to the player's input, and the cable.",
        ],
    )
}
