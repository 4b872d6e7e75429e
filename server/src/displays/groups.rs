//! Groups: named sets of displays, wherever they hang. A video wall is a group too.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{counted, target::check_displays};
use crate::{
    audiences,
    db::{Json, Tx},
    error::{Error, Kind, Result},
    id::{DisplayId, GroupId},
    obstacles,
    operation::{
        Call, Change, Class, Context, Name, Page, Paging,
        Permission::{DisplayUpdate, DisplayView},
        Query, Spec, replay,
    },
};

/// The members of the group `t` that are in scope.
pub(super) const MEMBERS: &str = "group_members m JOIN displays d ON d.id = m.display_id
                                  WHERE m.group_id = t.id AND $within(d.location_id)";
const FROM: &str = "display_groups t WHERE t.organization_id = $org";
/// Whether the caller sees the group `t`: it was made within the caller's location, or has a display there.
pub(super) const VISIBLE: &str = "($within(t.location_id) OR EXISTS (
    SELECT 1 FROM group_members m JOIN displays d ON d.id = m.display_id WHERE m.group_id = t.id AND $within(d.location_id)))";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    pub(super) id: GroupId,
    pub(super) name: String,
    pub(super) version: u32,
    /// Whether it is a video wall, whose members are set with update_wall.
    is_wall: bool,
    /// list_displays lists them, by `groupId`.
    display_count: usize,
}

fn columns() -> String {
    format!("t.id, t.name, t.version, t.wall IS NOT NULL AS is_wall, (SELECT count(*) FROM {MEMBERS}) AS display_count")
}

pub(super) fn get(tx: Tx, id: &GroupId) -> Result<Group> {
    tx.find(&format!("SELECT {} FROM {FROM} AND t.id = $1 AND {VISIBLE}", columns()), &[id])?
        .ok_or_else(|| Error::not_found("group", id, "list_groups"))
}

/// A group that the caller has just changed, and may so have lost sight of.
fn changed(tx: Tx, id: &GroupId) -> Result<Group> {
    tx.one(&format!("SELECT {} FROM {FROM} AND t.id = $1", columns()), &[id])
}

/// All of a group's members, in scope or not.
fn members(tx: Tx, id: &GroupId) -> Result<BTreeSet<DisplayId>> {
    let sql = "SELECT display_id FROM group_members WHERE organization_id = $org AND group_id = $1";
    Ok(tx.all(sql, &[id])?.into_iter().collect())
}

/// Creates an empty group. `kind` is what the effect calls it.
pub(super) fn create(cx: &mut Context, kind: &'static str, name: &Name) -> Result<GroupId> {
    let id = GroupId::generate();
    let sql =
        "INSERT INTO display_groups (id, organization_id, name, name_key, location_id) VALUES ($1, $org, $2, $3, $4)";
    cx.tx.run(sql, &[&id, name, &name.key(), &cx.caller.scope.pin])?;
    audiences::note_peak(cx.tx, &id, 0, cx.now)?;
    cx.created(kind, &id, name);
    Ok(id)
}

/// Gives a group its next version, and perhaps another name.
pub(super) fn revise(cx: &mut Context, group: &Group, name: Option<&Name>) -> Result<()> {
    if name.is_some_and(|name| **name != group.name) && members(cx.tx, &group.id)?.len() > group.display_count {
        let message = format!("\"{}\" has displays outside this credential's location.", group.name);
        return Err(Kind::PermissionDenied.because(message, "Ask someone whose access covers all of them."));
    }
    cx.replaced(group.kind(), &group.id, &group.name);
    let sql = "UPDATE display_groups SET name = coalesce($2, name), name_key = coalesce($3, name_key),
               version = version + 1 WHERE organization_id = $org AND id = $1";
    cx.tx.run(sql, &[&group.id, &name, &name.map(Name::key)]).map(drop)
}

/// Makes these displays the group's members. Those that join or leave get a new program, and a leaver of a wall the
/// whole picture.
pub(super) fn set_members(cx: &mut Context, id: &GroupId, wanted: &BTreeSet<DisplayId>) -> Result<()> {
    let before = members(cx.tx, id)?;
    let [joining, leaving] = [wanted - &before, &before - wanted];
    check_displays(cx.tx, &joining)?;
    let leavers = "group_members WHERE organization_id = $org AND group_id = $1
                   AND display_id IN (SELECT value FROM $each($2))";
    let uncrop =
        format!("UPDATE displays SET crop = NULL WHERE id IN (SELECT display_id FROM {leavers} AND place IS NOT NULL)");
    cx.tx.whole_organization().run(&uncrop, &[id, &Json(&leaving)])?;
    cx.tx.run(&format!("DELETE FROM {leavers}"), &[id, &Json(&leaving)])?;
    cx.tx.run("INSERT INTO group_members SELECT $org, $1, value, NULL FROM $each($2)", &[id, &Json(&joining)])?;
    if !joining.is_empty() {
        audiences::note_peak(cx.tx, id, wanted.len(), cx.now)?;
    }
    cx.went_live(joining.iter().chain(&leaving).map(|id| &**id));
    if before == *wanted { Ok(()) } else { replay::outdate_open_targets(cx.tx) }
}

pub(super) fn delete(cx: &mut Context, group: &Group) -> Result<()> {
    let Group { id, name, .. } = group;
    obstacles::refuse_deletion(cx, id, name)?;
    set_members(cx, id, &BTreeSet::new())?;
    cx.replaced(group.kind(), id, name);
    cx.describe(format!("Delete the {} \"{name}\". Its displays stay.", group.kind()));
    cx.tx.run("DELETE FROM display_groups WHERE organization_id = $org AND id = $1", &[id]).map(drop)
}

impl Group {
    fn kind(&self) -> &'static str {
        if self.is_wall { "wall" } else { "group" }
    }
}

/// Lists the groups of displays, video walls among them. Give one's id as `groupId` to list_displays, or as a target.
#[derive(Deserialize, JsonSchema)]
pub struct ListGroups {
    #[serde(flatten)]
    paging: Paging,
}

impl Query for ListGroups {
    const SPEC: Spec = Spec::new(Class::Read, "list_groups", "List groups", "GET /v1/groups", Some(DisplayView));
    type Output = Page<Group>;

    async fn answer(self, call: &Call) -> Result<Self::Output> {
        call.read(move |tx| self.paging.page(tx, &columns(), &format!("{FROM} AND {VISIBLE}"), &[])).await
    }
}

/// Gets a group with the ids of its displays.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetGroup {
    /// The group.
    group_id: GroupId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    #[serde(flatten)]
    group: Group,
    display_ids: Vec<DisplayId>,
}

impl Query for GetGroup {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_group", "Get a group", "GET /v1/groups/{groupId}", Some(DisplayView));
    type Output = Details;

    async fn answer(self, call: &Call) -> Result<Details> {
        let sql = format!(
            "SELECT d.id FROM display_groups t, {MEMBERS} AND t.organization_id = $org AND t.id = $1 ORDER BY d.id"
        );
        let id = self.group_id;
        call.read(move |tx| Ok(Details { group: get(tx, &id)?, display_ids: tx.all(&sql, &[&id])? })).await
    }
}

/// Creates a group of displays. Next, give its id as `groupId` in a target, or in a campaign's audience.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateGroup {
    /// What people call it.
    name: Name,
    /// Its displays. One can be in any number of groups.
    #[serde(default)]
    #[schemars(with = "Vec<DisplayId>")]
    display_ids: BTreeSet<DisplayId>,
}

impl Change for CreateGroup {
    const SPEC: Spec = Spec::new(Class::Act, "create_group", "Create a group", "POST /v1/groups", Some(DisplayUpdate));
    type Output = Group;

    fn run(self, cx: &mut Context) -> Result<Group> {
        let id = create(cx, "group", &self.name)?;
        set_members(cx, &id, &self.display_ids)?;
        cx.describe(format!("Create the group \"{}\", of {}.", self.name, counted(self.display_ids.len())));
        get(cx.tx, &id)
    }
}

/// Renames a group or changes its displays. One that joins or leaves gets or loses the group's campaigns and takeovers.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateGroup {
    /// The group.
    group_id: GroupId,
    /// The group's version as you saw it. If it has changed since, nothing is written.
    expected_version: Option<u32>,
    /// What people call it.
    name: Option<Name>,
    /// All of its displays.
    display_ids: Option<Vec<DisplayId>>,
    /// Displays that join it.
    #[serde(default)]
    add: Vec<DisplayId>,
    /// Displays that leave it.
    #[serde(default)]
    remove: Vec<DisplayId>,
}

impl Change for UpdateGroup {
    const SPEC: Spec =
        Spec::new(Class::Act, "update_group", "Change a group", "PATCH /v1/groups/{groupId}", Some(DisplayUpdate))
            .destructive();
    type Output = Group;

    fn run(self, cx: &mut Context) -> Result<Group> {
        let group = get(cx.tx, &self.group_id)?;
        let Group { id, name, .. } = &group;
        Error::unless_version(name, group.version, self.expected_version, "get_group")?;
        check_displays(cx.tx, &[self.display_ids.as_deref().unwrap_or_default(), &self.add, &self.remove].concat())?;
        let (before, removed) = (members(cx.tx, id)?, BTreeSet::from_iter(self.remove));
        if let Some(both) = self.add.iter().find(|display| removed.contains(display)) {
            let message = format!("The display {both} is in both `add` and `remove`.");
            return Err(Error::invalid("remove", message, "Leave it out of one of them."));
        }
        let kept = &self.display_ids.map_or_else(|| before.clone(), BTreeSet::from_iter) - &removed;
        let wanted: BTreeSet<_> = kept.into_iter().chain(self.add).collect();
        if group.is_wall && wanted != before {
            let message = format!("\"{name}\" is a video wall, in which each display has a place.");
            return Err(Error::invalid("groupId", message, "Give its `places` to update_wall."));
        }
        revise(cx, &group, self.name.as_ref())?;
        set_members(cx, id, &wanted)?;
        let moves = [("add", &wanted - &before), ("remove", &before - &wanted)];
        let moves =
            moves.iter().filter(|(_, ids)| !ids.is_empty()).map(|(verb, ids)| format!("{verb} {}", counted(ids.len())));
        let edits: Vec<_> = self.name.iter().map(|name| format!("call it \"{name}\"")).chain(moves).collect();
        let edits = if edits.is_empty() { "it stays as it is".into() } else { edits.join(", ") };
        cx.describe(format!("Change the group \"{name}\": {edits}."));
        changed(cx.tx, id)
    }
}

/// Deletes a group, and none of its displays. If a campaign or takeover is aimed at it, the refusal lists them.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteGroup {
    /// The group.
    group_id: GroupId,
}

impl Change for DeleteGroup {
    const SPEC: Spec =
        Spec::new(Class::Act, "delete_group", "Delete a group", "DELETE /v1/groups/{groupId}", Some(DisplayUpdate))
            .destructive();
    type Output = Group;

    fn run(self, cx: &mut Context) -> Result<Group> {
        let group = get(cx.tx, &self.group_id)?;
        delete(cx, &group).map(|()| group)
    }
}
