//! Suspending displays, which blanks them and keeps their programs, and resuming them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Target, counted};
use crate::{
    db::Json,
    error::Result,
    id::DisplayId,
    operation::{Change, Class, Context, Permission::DisplayUpdate, Spec},
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Switched {
    /// How many the target means.
    display_count: usize,
    /// How many of them were not so already.
    changed: usize,
}

fn switch(cx: &mut Context, target: Target, is_suspended: bool) -> Result<Switched> {
    let displays = target.displays(cx.tx)?;
    let sql = "UPDATE displays SET suspended = $2 WHERE organization_id = $org AND $within(location_id)
               AND suspended <> $2 AND id IN (SELECT value FROM $each($1)) RETURNING id";
    let changed = cx.tx.all::<DisplayId>(sql, &[&Json(&displays), &is_suspended])?;
    cx.went_live(changed.iter().map(|id| &**id));
    // Once one that was so already has been switched back, the same call is no retry.
    cx.touched(displays.iter().map(DisplayId::to_string));
    Ok(Switched { display_count: displays.len(), changed: changed.len() })
}

/// Turns displays black until they are resumed. They keep their programs and seats, and still show emergencies.
#[derive(Deserialize, JsonSchema)]
pub struct SuspendDisplays {
    target: Target,
}

impl Change for SuspendDisplays {
    const SPEC: Spec =
        Spec::new(Class::Act, "suspend_displays", "Suspend displays", "POST /v1/displays/suspend", Some(DisplayUpdate))
            .destructive();
    type Output = Switched;

    fn run(self, cx: &mut Context) -> Result<Switched> {
        let switched = switch(cx, self.target, true)?;
        cx.describe(format!("Suspend {}: black until resumed, but for emergencies.", counted(switched.changed)));
        Ok(switched)
    }
}

/// Lets suspended displays play their programs again.
#[derive(Deserialize, JsonSchema)]
pub struct ResumeDisplays {
    target: Target,
}

impl Change for ResumeDisplays {
    const SPEC: Spec =
        Spec::new(Class::Act, "resume_displays", "Resume displays", "POST /v1/displays/resume", Some(DisplayUpdate));
    type Output = Switched;

    fn run(self, cx: &mut Context) -> Result<Switched> {
        let switched = switch(cx, self.target, false)?;
        cx.describe(format!("Resume {}.", counted(switched.changed)));
        Ok(switched)
    }
}
