//! The operations that answer with a picture of a real screen.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    captures,
    commands::{self, Order},
    matching::{self, Verdict},
};
use crate::{
    clock::Time,
    db::Tx,
    displays::{self, Display},
    error::{Kind, Result},
    id::DisplayId,
    operation::{Call, Class, Permission::DisplayView, Query, Spec},
};

/// The longest wait for a display to get its program on screen and capture it.
const PATIENCE: Duration = Duration::from_secs(45);
/// How often a wait looks at whether the display has gone offline.
const RECHECK: Duration = Duration::from_secs(3);

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Screenshot {
    status: Status,
    #[serde(flatten)]
    taken: Option<Taken>,
    /// True when the display is not online, so that the picture may be out of date.
    stale: bool,
    last_seen_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    NoScreenshot,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Taken {
    captured_at: Time,
    /// What was on screen; `standby` for the standby card, and null for a notice of the screen's own.
    content_id: Option<String>,
    version: Option<u32>,
    /// Whether that comes from the display's current program.
    up_to_date: bool,
    /// Whether the picture is what the program said for that moment, leaving out video and motion. Null if that
    /// cannot be told.
    matches_program: Option<bool>,
    /// What matches or differs, or why that cannot be told.
    match_reason: String,
    /// True where a TV hides video from the page, so that the picture has each video's poster in its place.
    video_hidden: bool,
    /// True where a web display shows a live page, which it cannot capture. The picture has a card in its place.
    page_hidden: bool,
    width: u32,
    height: u32,
}

async fn display(call: &Call, id: &DisplayId) -> Result<Display> {
    call.services.presence.save_news().await?;
    let (id, now) = (id.clone(), call.services.clock.now());
    call.read(move |tx| displays::get(tx, &id, now)).await
}

/// A display's latest capture, and whether it is up to date.
async fn stored(call: &Call, id: &DisplayId) -> Result<Option<(captures::Stored, bool)>> {
    call.services.presence.save_news().await?;
    let id = id.clone();
    call.read(move |tx| {
        let Some(capture) = captures::latest(tx, &id)? else { return Ok(None) };
        capture.is_up_to_date(tx).map(|up_to_date| Some((capture, up_to_date)))
    })
    .await
}

/// Answers with a display's latest capture.
async fn latest(call: &Call, display: Display, width: Option<u32>) -> Result<Screenshot> {
    let Display { id, status, last_seen_at, .. } = display;
    let stale = status != displays::Status::Online;
    let Some((capture, up_to_date)) = stored(call, &id).await? else {
        let hint = match status {
            displays::Status::Online => "Take one with capture_screenshot.",
            displays::Status::Offline => "The display is offline. Once it is back, take one with capture_screenshot.",
            displays::Status::NotConnected => {
                "Open the display's connection URL in a browser, then call capture_screenshot."
            }
        };
        return Ok(Screenshot { status: Status::NoScreenshot, taken: None, stale, last_seen_at, hint: Some(hint) });
    };
    let (image, limit) = (capture.image(&call.services).await?, call.image_limit);
    let Verdict { matches: matches_program, reason: match_reason, .. } =
        matching::verdict(&call.services, &capture, image.clone()).await?;
    let image = call.services.studio.work(move |_| image.shrunk(limit, width)).await?;
    let captures::Stored { captured_at, content_id, version, video_hidden, page_hidden, .. } = capture;
    let (content_id, version) = (!content_id.is_empty()).then_some((content_id, version)).unzip();
    let (width, height) = (image.size.width, image.size.height);
    let taken = Taken {
        captured_at,
        content_id,
        version,
        up_to_date,
        matches_program,
        match_reason,
        video_hidden,
        page_hidden,
        width,
        height,
    };
    call.attach(image);
    let hint = if stale {
        Some("The display is offline, and this is its last capture. get_display tells more.")
    } else {
        (!up_to_date).then_some("This is not of the display's current program. get_display tells what it shows now.")
    };
    Ok(Screenshot { status: Status::Ok, taken: Some(taken), stale, last_seen_at, hint })
}

/// Gets the last picture that a display captured of its own screen, at once. Displays send a small one after each
/// change and every five minutes. For a new one at full size, call capture_screenshot.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetPlayerScreenshot {
    /// The display.
    display_id: DisplayId,
    /// Shrinks the picture to this width in pixels.
    #[schemars(range(min = 1))]
    width: Option<u32>,
}

impl Query for GetPlayerScreenshot {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "get_player_screenshot",
        "Get a display's last screenshot",
        "GET /v1/displays/{displayId}/screenshot",
        Some(DisplayView),
    )
    .tool()
    .answering_image();
    type Output = Screenshot;

    async fn answer(self, call: &Call) -> Result<Screenshot> {
        latest(call, display(call, &self.display_id).await?, self.width).await
    }
}

/// Takes a new screenshot of what a display really shows, and says whether that matches its program. It waits up to
/// 45 s for the current program to be on screen, so it can follow set_program or publish_scene at once. For an offline
/// display it answers straight away with the last picture, marked `stale`; then call get_display for the cause.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CaptureScreenshot {
    /// The display.
    display_id: DisplayId,
    /// Shrinks the picture to this width in pixels.
    #[schemars(range(min = 1))]
    width: Option<u32>,
}

impl Query for CaptureScreenshot {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "capture_screenshot",
        "Take a screenshot of a display",
        "POST /v1/displays/{displayId}/screenshot",
        Some(DisplayView),
    )
    .tool()
    .answering_image();
    type Output = Screenshot;

    async fn answer(self, call: &Call) -> Result<Screenshot> {
        let late = |_| {
            let message = format!("The display sent no screenshot within {} s.", PATIENCE.as_secs());
            Kind::Timeout.because(message, "It may still be downloading. See get_display, and try again.")
        };
        // A screen that is slow to load its program captures what it has after 20 s, which leaves time to ask again.
        let ask = async {
            match capture(call, &self.display_id).await? {
                (_, Some(false)) => capture(call, &self.display_id).await,
                answered => Ok(answered),
            }
        };
        let (display, _) = tokio::time::timeout(PATIENCE, ask).await.map_err(late)??;
        latest(call, display, self.width).await
    }
}

/// Has a display take a capture, and waits until it has, or is offline. Of a new capture, it tells whether that is
/// up to date.
async fn capture(call: &Call, id: &DisplayId) -> Result<(Display, Option<bool>)> {
    let (services, found) = (&call.services, display(call, id).await?);
    if found.status != displays::Status::Online {
        return Ok((found, None));
    }
    // A capture has its time from the screen, whose clock may be a little behind.
    let last_at = stored(call, id).await?.map(|(capture, _)| capture.captured_at);
    let (scope, asked_at) = (call.caller.scope.clone(), services.clock.now());
    let queue = move |tx: Tx| Order::screenshot(true).queue(tx.within(&scope), &[found.id], asked_at);
    let command = services.db.write(queue).await?.remove(0);
    let mut listener = services.wakes.listen(&command);
    services.wakes.wake([&**id]);
    loop {
        let (id, command, now) = (id.clone(), command.clone(), services.clock.now());
        let look =
            move |tx: Tx| Ok((displays::get(tx, &id, now)?, commands::records(tx, &id, Some(&command), now)?.pop()));
        let (display, record) = call.read(look).await?;
        let is_open = record.as_ref().is_some_and(|record| record.state.is_open());
        let failed = |cause: &str| {
            Kind::Unavailable
                .because(format!("The display could not take a screenshot: {cause}"), "get_display tells more.")
        };
        if let Some(error) = record.and_then(|record| record.error) {
            return Err(failed(&error));
        }
        if !is_open {
            let is_new = |capture: &captures::Stored| last_at.is_none_or(|last_at| capture.captured_at != last_at);
            let new = stored(call, &display.id).await?.filter(|(capture, _)| is_new(capture));
            return Ok((display, Some(new.ok_or_else(|| failed("it sent no picture."))?.1)));
        }
        if display.status != displays::Status::Online {
            return Ok((display, None));
        }
        tokio::time::timeout(RECHECK, listener.woken()).await.ok();
    }
}
