//! Sends the server pictures of the screen: in full when asked, and small ones unasked.

use std::time::Duration;

use bytes::Bytes;
use placard_program::checkin::{Capture, ROUTINE_CAPTURE_MS, ROUTINE_CAPTURE_SIDE, Showing};
use placard_render::{Bitmap, encode};
use tokio::time::{sleep, timeout};

use super::{Link, aside, backoff::Backoff};
use crate::{app::Captured, memory};

const ROUTINE: Duration = Duration::from_millis(ROUTINE_CAPTURE_MS);
const JPEG_QUALITY: u8 = 80;
const UPLOAD_ATTEMPTS: u32 = 4;

/// Runs a `screenshot` command.
pub(super) async fn screenshot(link: &Link, id: &str) -> anyhow::Result<()> {
    send(link, Some(id.into()), "image/png", encode::png).await
}

/// Sends a small capture whenever another program has come to rest on screen, and routinely in between.
pub(super) async fn run(link: &Link) {
    let (mut screen, mut captured) = (link.screen.clone(), None);
    loop {
        let is_news = |showing: &Showing| captured.as_ref() != Some(&showing.revision);
        let news = screen.wait_for(|status| status.showing.as_ref().is_some_and(is_news));
        // Screens that were switched on together drift apart.
        if let Ok(Err(_)) = timeout(ROUTINE.mul_f64(rand::random_range(0.9..=1.0)), news).await {
            return;
        }
        captured = screen.borrow().showing.as_ref().map(|showing| showing.revision.clone());
        let small = |full: &Bitmap| encode::jpeg(&full.resized(full.size().within(ROUTINE_CAPTURE_SIDE)), JPEG_QUALITY);
        let is_paired = link.edition.borrow().is_some();
        if is_paired && let Err(cause) = send(link, None, "image/jpeg", small).await {
            tracing::debug!("a routine capture was not sent: {cause:#}");
        }
    }
}

async fn send(
    link: &Link,
    command_id: Option<String>,
    mime_type: &str,
    encode: fn(&Bitmap) -> Vec<u8>,
) -> anyhow::Result<()> {
    let Captured { picture, showing } = link.remote.capture(command_id.is_some()).await?;
    let now = link.clock.now();
    let at_ms = (!now.is_wrong).then_some(now.wall_ms);
    let file = Bytes::from(aside(move || encode(&picture)).await);
    let capture = match showing {
        Some(Showing { revision, content_id, version, visit, .. }) => {
            let (visit_id, visit_started_ms) = visit.map(|visit| (visit.content_id, visit.started_ms)).unzip();
            Capture {
                command_id,
                revision,
                content_id,
                version,
                visit_id,
                visit_started_ms,
                at_ms,
                ..Capture::default()
            }
        }
        None => Capture { command_id, at_ms, ..Capture::default() },
    };
    let mut backoff = Backoff::up_to(ROUTINE);
    let mut result = link.client.upload(&capture, mime_type, file.clone()).await;
    for _ in 1..UPLOAD_ATTEMPTS {
        if result.is_err() {
            sleep(backoff.next()).await;
            result = link.client.upload(&capture, mime_type, file.clone()).await;
        }
    }
    drop(file);
    memory::release();
    result
}
