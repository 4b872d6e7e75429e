//! Audiences: the displays that a campaign or takeover is for. One follows later changes, as it names no more than
//! conditions. The view `audience_members` says who meets them now.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    clock::Time,
    db::{Json, Tx},
    error::Result,
    id::{DisplayId, GroupId, LocationId},
};

/// SQL for whether the caller sees `t`: its audience keeps to the caller's location, or has a display there.
pub const VISIBLE: &str = "t.organization_id = $org AND (
      EXISTS (SELECT 1 FROM audiences a WHERE a.owner_id = t.id AND $within(a.within_location_id))
      OR EXISTS (SELECT 1 FROM audience_members m JOIN displays d ON d.id = m.display_id
                 WHERE m.owner_id = t.id AND $within(d.location_id)))";

/// A display belongs if it matches one entry of each list that has any. With none, every display does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Audience {
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub display_ids: BTreeSet<DisplayId>,
    /// Each stands for all below it too.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub location_ids: BTreeSet<LocationId>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub group_ids: BTreeSet<GroupId>,
    /// In lower case.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub tags: BTreeSet<String>,
    /// No display outside this location belongs. An audience made by a pinned credential has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within_location_id: Option<LocationId>,
}

/// Sets an object's audience, and gives the displays that were in it before, which are to go live with the object.
pub fn set(tx: Tx, owner_id: &str, audience: &Audience) -> Result<Vec<DisplayId>> {
    let before = remove(tx, owner_id)?;
    let Audience { display_ids, location_ids, group_ids, tags, within_location_id } = audience;
    let terms = [
        ("display", serde_json::to_string(display_ids)?),
        ("location", serde_json::to_string(location_ids)?),
        ("group", serde_json::to_string(group_ids)?),
        ("tag", serde_json::to_string(tags)?),
    ];
    let counts = [display_ids.len(), location_ids.len(), group_ids.len(), tags.len()].map(|count| count > 0);
    tx.run(
        "INSERT INTO audiences VALUES ($1, $org, $2, $3, $4, $5, $6)",
        &[&owner_id, within_location_id, &counts[0], &counts[1], &counts[2], &counts[3]],
    )?;
    for (kind, values) in terms {
        tx.run("INSERT INTO audience_terms SELECT $org, $1, $2, value FROM $each($3)", &[&owner_id, &kind, &values])?;
    }
    Ok(before)
}

/// Deletes an object's audience, and gives the displays that were in it.
pub fn remove(tx: Tx, owner_id: &str) -> Result<Vec<DisplayId>> {
    let before = members(tx, owner_id)?;
    tx.run("DELETE FROM audiences WHERE organization_id = $org AND owner_id = $1", &[&owner_id]).map(|_| before)
}

pub fn get(tx: Tx, owner_id: &str) -> Result<Option<Audience>> {
    let terms =
        |kind| format!("(SELECT json_group_array(value) FROM audience_terms WHERE owner_id = $1 AND kind = '{kind}')");
    let sql = format!(
        "SELECT within_location_id, {} AS display_ids, {} AS location_ids, {} AS group_ids, {} AS tags
         FROM audiences WHERE organization_id = $org AND owner_id = $1",
        terms("display"),
        terms("location"),
        terms("group"),
        terms("tag"),
    );
    tx.find(&sql, &[&owner_id])
}

/// The displays that are in an object's audience now, in the whole organization.
pub fn members(tx: Tx, owner_id: &str) -> Result<Vec<DisplayId>> {
    tx.all("SELECT display_id FROM audience_members WHERE organization_id = $org AND owner_id = $1", &[&Json(owner_id)])
}

/// Notes how many displays a campaign or group has at its fullest, so that an alert can tell when they are gone.
pub fn note_peak(tx: Tx, owner_id: &str, size: usize, now: Time) -> Result<()> {
    let sql = "INSERT INTO peaks VALUES ($1, $org, $2, $3) ON CONFLICT (owner_id) DO UPDATE SET size = $2, at = $3";
    tx.run(sql, &[&owner_id, &size, &now]).map(drop)
}
