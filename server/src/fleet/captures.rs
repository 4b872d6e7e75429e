//! Captures of what displays presented. Each display keeps its last one that was asked for and its last routine one.

use std::{collections::HashSet, time::Duration};

use bytes::Bytes;
use placard_media::picture;
use placard_program::{
    Visit,
    checkin::{Capture, CommandResult},
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    commands,
    matching::{self, Verdict},
};
use crate::{
    clock::Time,
    db::{Json, Scope, Tx},
    error::{Error, Kind, Result},
    events::{self, EventName},
    id::{DisplayId, OrganizationId},
    services::Services,
    studio::{Format, Image},
};

/// A little more than an 8K screen.
const MAX_PIXELS: u64 = 36_000_000;
const FOLDER: &str = "captures";
/// A small routine capture displaces a full-size one of the same program only when it is this much newer.
const FULL_SIZE_PREFERRED: Duration = Duration::from_secs(10);
/// The longest that encoding and sending a capture is believed to take.
const LONGEST_WAY: Duration = Duration::from_mins(2);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Occasion {
    Asked,
    Routine,
}

#[derive(Clone, Deserialize)]
pub(super) struct Stored {
    pub organization_id: OrganizationId,
    pub display_id: DisplayId,
    pub kind: Occasion,
    pub captured_at: Time,
    /// Empty, as `content_id` is, when the screen showed a card of its own.
    pub revision: String,
    pub content_id: String,
    pub version: u32,
    pub video_hidden: bool,
    pub page_hidden: bool,
    /// The number of the display's program when it arrived.
    pub program: u64,
    pub verdict: Option<Verdict>,
    /// Present if the screen said that a tap led to what it showed.
    pub visit: Option<Visit>,
}

fn file_name(display: &DisplayId, occasion: Occasion) -> String {
    format!("{FOLDER}/{display}.{}", if occasion == Occasion::Asked { "asked" } else { "routine" })
}

fn unusable() -> Error {
    Kind::InvalidInput.because("The capture is no whole PNG or JPEG of at most 8K.", "Send one.")
}

fn image(bytes: Bytes) -> Result<Image> {
    let (format, size) = Format::probe(&bytes, MAX_PIXELS).ok_or_else(unusable)?;
    Ok(Image { format, size, bytes })
}

/// Keeps a capture from a display. One that answers a command ends that command.
pub async fn store(services: &Services, scope: Scope, display: DisplayId, capture: Capture, file: Bytes) -> Result<()> {
    let (now, occasion) =
        (services.clock.now(), capture.command_id.as_ref().map_or(Occasion::Routine, |_| Occasion::Asked));
    // Decoded in full, so that a damaged file cannot take the place of a good one.
    let whole =
        |Image { bytes, .. }| picture::decode(&bytes, MAX_PIXELS).map(|_| bytes.clone()).map_err(|_| unusable());
    let file = services.studio.work(move |_| image(file).and_then(whole)).await?;
    services.blobs.put_named(&file_name(&display, occasion), file).await?;
    let command = capture.command_id.clone();
    let captured_at = capture.at_ms.map_or(now, Time).clamp(now - LONGEST_WAY, now);
    let visit = capture.visit_id.clone().zip(capture.visit_started_ms);
    let visit = visit.map(|(content_id, ms)| Json(Visit { content_id, started_ms: ms.clamp(0, captured_at.0) }));
    let record = move |tx: Tx| {
        let tx = tx.within(&scope);
        tx.run(
            "INSERT INTO captures SELECT $org, $1, $2, $3, $4, $5, $6, $7, $8, revision, NULL, $9
             FROM displays WHERE $within(location_id) AND id = $1 ON CONFLICT (display_id, kind)
             DO UPDATE SET captured_at = $3, revision = $4, content_id = $5, version = $6, video_hidden = $7,
               page_hidden = $8, program = excluded.program, verdict = NULL, visit = $9",
            &[
                &display,
                &Json(occasion),
                &captured_at,
                &capture.revision,
                &capture.content_id,
                &capture.version,
                &capture.video_hidden,
                &capture.page_hidden,
                &visit,
            ],
        )?;
        if let Some(id) = capture.command_id
            && commands::end(tx, &display, &CommandResult { id: id.clone(), error: None }, now)?
        {
            let data = json!({ "displayId": display, "commandId": id, "capturedAt": captured_at });
            events::emit(tx, EventName::ScreenshotCaptured, Some(&display), data, now)?;
        }
        Ok(())
    };
    services.db.write_together(record).await?;
    services.wakes.wake(command.iter().flat_map(|id| [id.as_str(), events::TOPIC]).chain([matching::TOPIC]));
    Ok(())
}

/// A display's captures, newest first.
pub(super) fn both(tx: Tx, display: &DisplayId) -> Result<Vec<Stored>> {
    let sql = "SELECT * FROM captures WHERE organization_id = $org AND display_id = $1 ORDER BY captured_at DESC, kind";
    tx.all(sql, &[display])
}

/// The capture that best tells what a display shows.
pub(super) fn latest(tx: Tx, display: &DisplayId) -> Result<Option<Stored>> {
    let mut captures = both(tx, display)?.into_iter();
    let Some(newest) = captures.next() else { return Ok(None) };
    let is_better = |older: &Stored| {
        older.kind == Occasion::Asked
            && older.revision == newest.revision
            && newest.captured_at.since(older.captured_at) < FULL_SIZE_PREFERRED
    };
    Ok(Some(captures.find(is_better).unwrap_or(newest)))
}

impl Stored {
    /// Whether it shows the program that its display has now.
    pub fn is_up_to_date(&self, tx: Tx) -> Result<bool> {
        Ok(super::reported(tx, &self.display_id)?.is_some_and(|(_, due)| due == self.revision))
    }

    pub async fn image(&self, services: &Services) -> Result<Image> {
        image(services.blobs.get_named(&file_name(&self.display_id, self.kind)).await?)
    }
}

/// Deletes the captures of displays that have been deleted.
pub async fn sweep(services: &Services) -> Result<()> {
    let files = services.blobs.list_named(FOLDER).await?;
    let displays = services
        .db
        .read(|tx| tx.all::<DisplayId>("SELECT id FROM displays UNION ALL SELECT object_id FROM recycle_bin", &[]))
        .await?;
    let names = |id| [Occasion::Asked, Occasion::Routine].map(|occasion| file_name(id, occasion));
    let kept: HashSet<_> = displays.iter().flat_map(names).collect();
    for file in files.iter().filter(|file| !kept.contains(*file)) {
        services.blobs.delete_named(file).await?;
    }
    Ok(())
}
