//! What a screen's own reports, or its silence, say is wrong with it.

use placard_program::checkin::{Health, Panel, Trouble};

use super::{Cause, Facts, Finding};
use crate::{
    clock::Time,
    displays::Status,
    fleet::{
        outages,
        wording::{length, many, size},
    },
};

/// Dropped frames count once they are this many, and a quarter of all.
const MANY_FRAMES: u64 = 1000;
/// Small boards slow themselves down from here on.
const HOT_DEGREES: i32 = 85;
const LITTLE_MEMORY_BYTES: u64 = 50_000_000;
const GREAT_SKEW_MS: i64 = 300_000;

/// The likeliest first. A display that is not online has exactly one.
pub fn findings(facts: &Facts) -> Vec<Finding> {
    match facts.display.status {
        Status::NotConnected => vec![Finding::new(
            Cause::NotConnected,
            "No browser has stayed on its link yet.",
            &["Open its connection URL on the screen. If that is lost, make another with issue_web_display_link."],
        )],
        Status::Offline => vec![offline(facts)],
        Status::Online => {
            let unknown = Health::default();
            let health = facts.health.unwrap_or(&unknown);
            let mut findings = content(facts, health);
            let is_explained = !findings.is_empty();
            findings.extend(picture(facts));
            findings.extend((!facts.is_up_to_date && !is_explained).then(|| {
                let next_steps = &["capture_screenshot waits until that is on screen."];
                Finding::new(Cause::Updating, "It is fetching its program.", next_steps)
            }));
            findings.extend(device(health));
            findings
        }
    }
}

fn offline(facts: &Facts) -> Finding {
    let since = facts.time(facts.display.last_seen_at.unwrap_or(facts.now));
    let outage = facts.outage.filter(|outage| outage.ended_at.is_none());
    let (reading, next_steps): (_, &[_]) = match outage.map(|outage| outage.cause) {
        None if facts.is_server_new => {
            ("The server has only just started.", &["Give it a minute to reconnect, and look again."])
        }
        Some(outages::Cause::PlayerCrashed) => (
            "The player has likely crashed or been stopped.",
            &[
                "Start the player or the device again. If the player turns out to be running, check its network.",
                "If it keeps happening, read the player's log on the device.",
            ],
        ),
        Some(outages::Cause::NetworkLost) => (
            "It has likely lost its network. If so, it plays on with the program that it last got.",
            &["Check the site's router and its internet connection.", "Ask whether the site has power."],
        ),
        _ => (
            "The cause is not known yet. If it has power, it plays on with the program that it last got.",
            &["Check the screen's power and network, and that the player or browser is running."],
        ),
    };
    let last_words = facts.report.faults.iter().map(|fault| format!("Before that, it reported: {fault}"));
    Finding::new(Cause::Offline, format!("It has not checked in since {since}. {reading}"), next_steps)
        .because(outage.into_iter().flat_map(|outage| outage.evidence.clone()).chain(last_words))
}

/// What keeps content from playing.
fn content(facts: &Facts, health: &Health) -> Vec<Finding> {
    let lasting = |kind: Trouble, cause, summary: &str, next_steps| {
        let errors = health.recent_errors.iter().filter(|error| error.kind == kind && error.lasts);
        let finding = Finding::new(cause, summary, next_steps).because(errors.map(|error| error.message.clone()));
        Some(finding).filter(|finding| !finding.evidence.is_empty())
    };
    let free = health.free_disk_bytes.map(|bytes| format!(" {} is free.", size(bytes))).unwrap_or_default();
    let mut findings = Vec::from_iter(
        [
            lasting(
                Trouble::DiskFull,
                Cause::DiskFull,
                &format!("Its disk has no room for all of its program.{free}"),
                &[
                    "Free space on the device, or give it smaller files.",
                    "The command clear_cache deletes what it holds.",
                ],
            ),
            lasting(
                Trouble::DamagedFile,
                Cause::DamagedFile,
                "A file of its program is damaged.",
                &[
                    "Send it clear_cache with send_player_command.",
                    "If the file is damaged again, upload it anew, and suspect the device's storage.",
                ],
            ),
            lasting(
                Trouble::Download,
                Cause::DownloadFailing,
                "It cannot fetch a file of its program, and keeps trying.",
                &["Check that no proxy or firewall between it and the server holds large files back."],
            ),
            lasting(
                Trouble::Playback,
                Cause::PlaybackFailure,
                "It cannot play some of its content.",
                &["Replace the content that the evidence names.", "See what it shows instead with capture_screenshot."],
            ),
        ]
        .into_iter()
        .flatten(),
    );
    if findings.is_empty() && !facts.report.faults.is_empty() {
        let next_steps = &["Read the evidence, and see the screen with capture_screenshot."];
        findings.push(Finding::new(Cause::Fault, "It reports a fault.", next_steps));
    }
    findings.extend(health.download.filter(|download| download.files_left > 0).map(|download| {
        let (done, total, left) = (size(download.done_bytes), size(download.total_bytes), download.files_left.into());
        let summary = format!("It is fetching its program: {done} of {total}, with {} to go.", many(left, "file"));
        Finding::new(Cause::Downloading, summary, &["Wait. Each item plays as soon as its own files are there."])
    }));
    findings
}

/// What is wrong between the player and the viewer.
fn picture(facts: &Facts) -> impl Iterator<Item = Finding> {
    let since = |what: &str, time: Option<Time>| time.map(|time| format!("{what} since {}.", facts.time(time)));
    let mismatch =
        since("Its captures have differed from the server's own picture", facts.mismatch_since).map(|ground| {
            let next_steps = &[
                "Compare capture_screenshot with render_display.",
                "Send it refresh with send_player_command, and then restart.",
            ];
            Finding::new(Cause::WrongPicture, "What it shows is not what its program says.", next_steps)
                .because([ground])
        });
    let power = facts.report.power;
    let panel = match power.panel {
        // A screen that the player has switched off is meant to be so, and some then drop off their connector.
        _ if power.off_by.is_some() => None,
        Some(Panel::Disconnected) => Some(
            Finding::new(
                Cause::PanelDisconnected,
                "The player runs, and no screen is attached to it.",
                &["Have someone check the video cable at both ends, and that the TV has power."],
            )
            .because(since("Its connector has reported no screen", facts.power_since)),
        ),
        Some(Panel::Standby) => Some(
            Finding::new(
                Cause::PanelStandby,
                "The player runs, and the TV is in standby.",
                &["Send it screen_on with send_player_command.", "Turn off the TV's own sleep timer."],
            )
            .because(since("The TV has said so over CEC", facts.power_since)),
        ),
        Some(Panel::On | Panel::Connected) | None => None,
    };
    mismatch.into_iter().chain(panel)
}

/// What makes a device play badly.
fn device(health: &Health) -> impl Iterator<Item = Finding> {
    let (dropped, all) = (health.frames_dropped, health.frames_dropped + health.frames_presented);
    let frames = (dropped >= MANY_FRAMES && dropped * 4 >= all).then(|| {
        let next_steps =
            &["Give it lighter content, such as video at a lower resolution.", "Check its videoDecoder and adapter."];
        Finding::new(Cause::DroppedFrames, "It cannot keep up with its content, so motion stutters.", next_steps)
            .because([format!("It has dropped {}% of {} since it started.", dropped * 100 / all, many(all, "frame"))])
    });
    let heat = health.temperature.filter(|degrees| *degrees >= HOT_DEGREES).map(|degrees| {
        let next_steps = &["Give the device air, or move it away from the screen's heat."];
        Finding::new(Cause::Overheating, "It is hot enough to slow down or switch off.", next_steps)
            .because([format!("Its hottest sensor reads {degrees} °C.")])
    });
    let memory = health.free_memory_bytes.filter(|bytes| *bytes < LITTLE_MEMORY_BYTES).map(|bytes| {
        let next_steps = &["Send it restart with send_player_command.", "Stop other programs on the device."];
        let own = health.memory_bytes.map(|bytes| format!("The player uses {}.", size(bytes)));
        Finding::new(Cause::LowMemory, "The device is nearly out of memory.", next_steps)
            .because([format!("It has {} left.", size(bytes))].into_iter().chain(own))
    });
    let skew = health.clock_skew_ms.filter(|skew| skew.abs() >= GREAT_SKEW_MS).map(|skew| {
        let summary = "Its clock is wrong. It follows the server's for now, but may play at the wrong times if it starts offline.";
        let side = if skew > 0 { "ahead of" } else { "behind" };
        Finding::new(Cause::ClockSkew, summary, &["Turn on network time on the device."])
            .because([format!("It is {} {side} the server's.", length(skew.abs()))])
    });
    [frames, heat, memory, skew].into_iter().flatten()
}
