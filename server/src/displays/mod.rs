//! Displays: their records, and how a screen comes to be one.

mod assigning;
mod deleting;
mod groups;
pub mod links;
mod listing;
pub mod pairing;
mod suspending;
mod target;
mod update;
mod walls;
mod web;

pub use assigning::{assign, reassigned};
pub use deleting::restore;
pub use listing::{Display, ListDisplays, STATUS, Status, get};
use placard_program::{Rotation, checkin::ScreenKind};
use schemars::JsonSchema;
use serde::Deserialize;
pub use target::{Target, checked_audience};

use crate::{
    access::locations,
    db::Json,
    error::{Kind, Result},
    id::{ContentId, DisplayId, LocationId},
    operation::{Context, Entry, Name, count_of, replay},
};

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<ListDisplays>(),
        Entry::change::<web::CreateWebDisplay>(),
        Entry::change::<web::IssueWebDisplayLink>(),
        Entry::change::<web::DeleteWebDisplay>(),
        Entry::change::<pairing::PairDisplay>(),
        Entry::change::<update::UpdateDisplay>(),
        Entry::change::<update::DeleteDisplay>(),
        Entry::change::<pairing::ReplaceDevice>(),
        Entry::change::<suspending::SuspendDisplays>(),
        Entry::change::<suspending::ResumeDisplays>(),
        Entry::query::<groups::ListGroups>(),
        Entry::query::<groups::GetGroup>(),
        Entry::change::<groups::CreateGroup>(),
        Entry::change::<groups::UpdateGroup>(),
        Entry::change::<groups::DeleteGroup>(),
        Entry::query::<walls::ListWalls>(),
        Entry::query::<walls::GetWall>(),
        Entry::change::<walls::CreateWall>(),
        Entry::change::<walls::UpdateWall>(),
        Entry::change::<walls::DeleteWall>(),
    ]
}

/// What is said of a new display, whichever way its screen connects.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct NewDisplay {
    /// What people call it, such as "Lobby".
    name: Name,
    /// Where it hangs.
    location_id: Option<LocationId>,
    /// A published scene, a media item, a playlist or a schedule to show. Left out, it shows a standby card.
    content_id: Option<ContentId>,
    /// Degrees clockwise to turn the picture, for a screen that is mounted on its side.
    rotation: Option<Rotation>,
    /// Labels by which to target it, such as `menu-board`.
    #[serde(default)]
    #[schemars(length(max = 50))]
    tags: Vec<Name>,
}

impl NewDisplay {
    /// Creates the display, which takes a seat.
    fn create(&self, cx: &mut Context, kind: ScreenKind) -> Result<DisplayId> {
        let (id, location) = (DisplayId::generate(), locations::chosen(cx, self.location_id.clone())?);
        check_seat(cx)?;
        cx.tx.run(
            "INSERT INTO displays (id, organization_id, location_id, name, name_key, kind, rotation)
             VALUES ($1, $org, $2, $3, $4, $5, $6)",
            &[&id, &location, &self.name, &self.name.key(), &Json(kind), &Json(self.rotation)],
        )?;
        set_tags(cx, &id, &self.tags)?;
        replay::outdate_open_targets(cx.tx)?;
        cx.created("display", &id, &self.name);
        if let Some(content) = &self.content_id {
            assign(cx, std::slice::from_ref(&id), content)?;
        }
        Ok(id)
    }
}

/// Such as "1 display" or "12 displays".
pub fn counted(count: usize) -> String {
    count_of(count, "display")
}

fn set_tags(cx: &Context, id: &DisplayId, tags: &[Name]) -> Result<()> {
    cx.tx.run("DELETE FROM display_tags WHERE organization_id = $org AND display_id = $1", &[id])?;
    let tags = Json(tags.iter().map(Name::key).collect::<Vec<_>>());
    cx.tx.run("INSERT INTO display_tags SELECT DISTINCT $org, $1, value FROM $each($2)", &[id, &tags]).map(drop)
}

/// Fails unless there is a seat for one more display.
fn check_seat(cx: &Context) -> Result<()> {
    let Some(seats) = cx.services.limits.seats else { return Ok(()) };
    if cx.tx.whole_organization().one::<u32>("SELECT count(*) FROM displays WHERE organization_id = $org", &[])? < seats
    {
        return Ok(());
    }
    let hint = "Free one with delete_web_display, or have the server's operator raise --seats.";
    Err(Kind::NoSeatAvailable.because(format!("All {seats} seats are taken."), hint).with("seats", seats))
}
