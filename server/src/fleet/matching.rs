//! Whether a capture shows what its display's program says, and since when a display's captures have not.

mod expectation;
mod watching;

use std::sync::Arc;

use expectation::Expectation;
use placard_program::{Program, checkin::ROUTINE_CAPTURE_SIDE};
use placard_render::{
    Bitmap,
    likeness::{self, Likeness, Tolerance},
};
use placard_scene::{Rect, Size};
use serde::{Deserialize, Serialize};
pub use watching::{TOPIC, work};

use super::captures::{self, Occasion, Stored};
use crate::{
    db::{Json, Scope, Tx},
    error::Result,
    services::Services,
    studio::{Format, Image},
};

/// The long side at which a routine capture is compared. Halving it evens out its JPEG noise.
const ROUTINE_SIDE: u32 = ROUTINE_CAPTURE_SIDE / 2;
const FULL_SIDE: u32 = 1920;
/// A routine capture can miss a fault that covers less than this share of the picture.
const SLIGHT: f32 = 0.05;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Verdict {
    /// `None` if that cannot be told.
    pub matches: Option<bool>,
    pub reason: String,
    /// Whether it takes a full-size capture to see the fault.
    is_slight: bool,
}

/// A capture with all that it is judged by.
struct Case {
    image: Image,
    is_full_size: bool,
    expectation: Option<Expectation>,
}

impl Verdict {
    fn new(matches: Option<bool>, reason: impl Into<String>) -> Self {
        Self { matches, reason: reason.into(), is_slight: false }
    }
}

/// A capture's verdict, at once if it has none yet.
pub(super) async fn verdict(services: &Arc<Services>, capture: &Stored, image: Image) -> Result<Verdict> {
    if let Some(verdict) = &capture.verdict {
        return Ok(verdict.clone());
    }
    let (case, shared) = (Case::of(services, capture, image).await?, services.clone());
    let verdict = services.studio.work(move |_| case.judge(&shared)).await?;
    let (capture, copy) = (capture.clone(), verdict.clone());
    services.db.write_together(move |tx| record(tx, &capture, &copy)).await?;
    Ok(verdict)
}

impl Case {
    async fn of(services: &Services, capture: &Stored, image: Image) -> Result<Self> {
        let is_full_size = capture.kind == Occasion::Asked && image.format == Format::Png;
        let (scope, capture, max_side) = (scope(capture), capture.clone(), services.limits.max_canvas_side);
        let expectation = services.read(&scope, move |tx| Expectation::of(tx, &capture, max_side)).await?;
        Ok(Self { image, is_full_size, expectation })
    }

    /// It blocks.
    fn judge(self, services: &Services) -> Result<Verdict> {
        let Some(Expectation { candidates, excuse }) = self.expectation else {
            return Ok(Verdict::new(None, "The program changed before the picture could be compared with it."));
        };
        let (seen, long_side) = (self.image.decoded()?, |size: Size| size.width.max(size.height));
        let mut fault = None;
        for candidate in candidates {
            let (side, tolerance) =
                if self.is_full_size { (FULL_SIDE, Tolerance::FULL_SIZE) } else { (ROUTINE_SIDE, Tolerance::ROUTINE) };
            let size = candidate.drawn.within(side.min(long_side(seen.size())));
            // Hairlines are a pixel wide at any size, so a scene is drawn as large as its screen has it. The standby
            // card has none, and is another on each display.
            let is_rough = !self.is_full_size && candidate.content_id == Program::STANDBY;
            let drawn = if is_rough { candidate.drawn.within(ROUTINE_CAPTURE_SIDE) } else { candidate.drawn };
            let signature = candidate.shot.signature(services, drawn, size)?;
            let resized = (seen.size() != size).then(|| seen.resized(size));
            let (seen, id) = (resized.as_ref().unwrap_or(&seen), candidate.content_id);
            match likeness::compare(&signature.picture, seen, &signature.unsteady, tolerance) {
                Likeness::Alike => {
                    let rest =
                        if signature.unsteady.is_empty() { "" } else { " Video, motion and live pages were left out." };
                    return Ok(Verdict::new(Some(true), format!("It shows {id}, as its program says.{rest}")));
                }
                Likeness::Featureless => {
                    return Ok(Verdict::new(None, "Without video, motion and live pages, nothing is left to compare."));
                }
                Likeness::Different { share, area } => {
                    let is_slight = self.is_full_size && share < SLIGHT;
                    fault.get_or_insert_with(|| Verdict {
                        is_slight,
                        ..Verdict::new(Some(false), difference(&id, seen, share, area))
                    });
                }
            }
        }
        Ok(match (excuse, fault) {
            (None, Some(fault)) => fault,
            (excuse, _) => Verdict::new(None, excuse.unwrap_or("The program has nothing for that moment.")),
        })
    }
}

fn difference(content_id: &str, seen: &Bitmap, share: f32, area: Rect) -> String {
    if likeness::is_black(seen) {
        return format!("The screen is black, and should show {content_id}.");
    }
    let Rect { w, h, .. } = seen.size().rect();
    let [share, left, right, top, bottom] =
        [share, area.x / w, area.right() / w, area.y / h, area.bottom() / h].map(|part| (part * 100.0).round());
    format!(
        "It should show {content_id}, and {}% of it differs, between {left}% and {right}% from the left and {top}% and \
         {bottom}% from the top. render_display draws what is due.",
        if share < 1.0 { "under 1".into() } else { share.to_string() }
    )
}

fn scope(capture: &Stored) -> Scope {
    Scope { organization: capture.organization_id.clone(), pin: None }
}

/// Keeps a capture's verdict, and begins or ends its display's run of mismatches.
fn record(tx: Tx, capture: &Stored, verdict: &Verdict) -> Result<()> {
    let (scope, Stored { display_id: id, captured_at: at, kind, program, .. }) = (scope(capture), capture);
    let tx = tx.within(&scope);
    let sql = "UPDATE captures SET verdict = $4
               WHERE organization_id = $org AND display_id = $1 AND kind = $2 AND captured_at = $3 AND verdict IS NULL";
    let is_news = tx.run(sql, &[id, &Json(kind), at, &Json(verdict)])? > 0;
    let Some(matches) = verdict.matches.filter(|_| is_news) else { return Ok(()) };
    let knows_better = |other: &Stored| {
        let told = other.verdict.as_ref().filter(|told| told.matches.is_some() && other.program == *program);
        other.kind != *kind && told.is_some_and(|told| other.captured_at > *at || (matches && told.is_slight))
    };
    if captures::both(tx, id)?.iter().any(knows_better) {
        return Ok(());
    }
    let sql = "UPDATE displays SET mismatch_since = CASE WHEN $3 THEN NULL ELSE coalesce(mismatch_since, $4) END
               WHERE organization_id = $org AND $within(location_id) AND id = $1 AND revision = $2
               AND $3 = (mismatch_since IS NOT NULL)";
    tx.run(sql, &[id, program, &matches, at]).map(drop)
}
