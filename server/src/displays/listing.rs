//! Displays as lists show them.

use std::time::Duration;

use placard_program::{Crop, Rotation, Zone, checkin::ScreenKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    access::locations,
    clock::Time,
    db::{Json, Tx},
    error::{Error, Result},
    id::{ContentId, DisplayId, GroupId, LocationId},
    operation::{Call, Class, Name, Page, Paging, Permission, Query, Spec},
};

/// A display's status at the time `$1`.
pub const STATUS: &str =
    "CASE WHEN t.online_until > $1 THEN 'online' WHEN t.connected_at IS NULL THEN 'not_connected' ELSE 'offline' END";
const HAS_PROGRAM: &str = "EXISTS (SELECT 1 FROM uses u JOIN content c ON c.id = u.used_id WHERE u.user_id = t.id)
    OR EXISTS (SELECT 1 FROM campaigns g JOIN audience_members m ON m.owner_id = g.id
               WHERE g.organization_id = $org AND NOT g.paused AND m.display_id = t.id)";
const FROM: &str = "displays t WHERE t.organization_id = $org AND $within(t.location_id)";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Display {
    pub id: DisplayId,
    pub name: String,
    pub(super) version: u32,
    pub kind: ScreenKind,
    pub status: Status,
    pub last_seen_at: Option<Time>,
    pub location_id: Option<LocationId>,
    /// The zone in which its rules are read: its own, else its location's, else the organization's.
    pub time_zone: Zone,
    pub(super) own_time_zone: Option<Zone>,
    /// Whether it is black until it is resumed.
    pub suspended: bool,
    tags: Vec<String>,
    pub(super) groups: Vec<Membership>,
    /// Its part of the picture, if it is in a video wall.
    pub crop: Option<Crop>,
    /// The rotation set on the server, which wins over the screen's own.
    pub(super) rotation: Option<Rotation>,
    /// Per cent.
    volume: u8,
    /// What it has been given to show.
    pub default_content_id: Option<ContentId>,
    /// The schedule that it follows.
    pub schedule_id: Option<ContentId>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Membership {
    id: GroupId,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    NotConnected,
    Online,
    Offline,
}

fn columns() -> String {
    let zone = locations::zone_at("t.location_id");
    format!(
        "t.id, t.name, t.kind, {STATUS} AS status, t.last_seen_at, t.location_id, t.rotation, t.volume,
         t.version, t.suspended, t.crop, t.time_zone AS own_time_zone, coalesce(t.time_zone, {zone}) AS time_zone,
         (SELECT json_group_array(json_object('id', g.id, 'name', g.name) ORDER BY g.name_key)
          FROM group_members m JOIN display_groups g ON g.id = m.group_id WHERE m.display_id = t.id) AS groups,
         t.default_content_id, t.schedule_id, (SELECT json_group_array(tag ORDER BY tag) FROM display_tags WHERE display_id = t.id) AS tags"
    )
}

pub fn get(tx: Tx, id: &DisplayId, now: Time) -> Result<Display> {
    tx.find(&format!("SELECT {} FROM {FROM} AND t.id = $2", columns()), &[&now, id])?
        .ok_or_else(|| Error::not_found("display", id, "list_displays"))
}

/// Lists the displays with their status. Next, look at one with get_display, or give it content with set_program. If
/// there is none, add one with create_web_display (any browser) or pair_display (a screen that shows a code).
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListDisplays {
    #[serde(flatten)]
    paging: Paging,
    /// Only those with this status. `not_connected` is a web display whose link has not been opened.
    status: Option<Status>,
    /// Only those at this location or below it.
    location_id: Option<LocationId>,
    /// Only those with this tag.
    tag: Option<Name>,
    /// Only those that have been given this content.
    content_id: Option<ContentId>,
    /// Only those in this group or video wall.
    group_id: Option<GroupId>,
    /// Only those that are suspended, or only those that are not.
    suspended: Option<bool>,
    /// `false` for only those with no default, schedule or entry that no campaign reaches either.
    has_program: Option<bool>,
    /// Only those that have not checked in for this many days.
    #[schemars(range(min = 1, max = 3650))]
    silent_for_days: Option<u64>,
}

impl Query for ListDisplays {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_displays", "List displays", "GET /v1/displays", Some(Permission::DisplayView))
            .tool();
    type Output = Page<Display>;

    async fn answer(self, call: &Call) -> Result<Self::Output> {
        call.services.presence.save_news().await?;
        let now = call.services.clock.now();
        let from = format!(
            "{FROM} AND ($2 IS NULL OR {STATUS} = $2) AND ($3 IS NULL OR {})
             AND ($4 IS NULL OR t.id IN (SELECT display_id FROM display_tags WHERE organization_id = $org AND tag = $4))
             AND ($6 IS NULL OR t.id IN (SELECT display_id FROM group_members WHERE group_id = $6))
             AND ($7 IS NULL OR t.suspended = $7)
             AND ($5 IS NULL OR t.id IN (SELECT user_id FROM uses WHERE used_id = $5))
             AND ($8 IS NULL OR $8 = ({HAS_PROGRAM})) AND ($9 IS NULL OR t.last_seen_at < $9)",
            locations::is_below("t.location_id", "$3")
        );
        call.read(move |tx| {
            let tag = self.tag.as_ref().map(Name::key);
            let silent_since = self.silent_for_days.map(|days| now - Duration::from_hours(24 * days));
            self.paging.page(
                tx,
                &columns(),
                &from,
                &[
                    &now,
                    &Json(self.status),
                    &self.location_id,
                    &tag,
                    &self.content_id,
                    &self.group_id,
                    &self.suspended,
                    &self.has_program,
                    &silent_since,
                ],
            )
        })
        .await
    }
}
