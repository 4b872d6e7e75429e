//! The one table of what schedules, campaigns and takeovers ask of screens, and the plans that displays get from it.
//!
//! A claim reaches a display if its owner is that display, is that display's schedule, or has it in its audience.

use std::collections::{BTreeMap, HashMap};

use placard_program::{LevelKind, Rule, When, Zone};
use serde::Deserialize;

use crate::{
    access::locations::{self, Setting},
    clock::Time,
    content::{self, Stage},
    db::{Json, Tx},
    error::Result,
    id::{ContentId, DisplayId, LocationId},
};

/// The id of a level that a display has by itself. It is the same for all, so that equal plans are equal.
pub const OWN: &str = "display";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct Claim {
    pub kind: LevelKind,
    /// The schedule, campaign, takeover or location that makes it, or [`OWN`].
    pub owner_id: String,
    /// The owner's name.
    pub name: String,
    /// Among claims of one kind the higher rank wins, then the newer owner, then the owner's earlier claim.
    pub rank: u32,
    /// With none it is black, or for the level `none`, the standby card.
    pub content_id: Option<ContentId>,
    pub applies: When,
    /// For closed hours, the opening hours.
    #[serde(skip)]
    pub unless: Vec<Rule>,
    /// Its content is labelled as a drill.
    pub is_drill: bool,
    /// It never plays. Screens only keep its content at hand.
    pub is_reserve: bool,
}

impl Claim {
    /// A claim of rank 0 that always applies.
    pub fn new(kind: LevelKind, owner_id: &str, name: &str, content_id: Option<ContentId>) -> Self {
        let (owner_id, name, applies, unless) = (owner_id.into(), name.into(), When::default(), Vec::new());
        Self { kind, owner_id, name, rank: 0, content_id, applies, unless, is_drill: false, is_reserve: false }
    }

    /// Whether it is the text of an emergency whose content is the last of the claims above it.
    pub fn is_text_of(&self, above: &[Self]) -> bool {
        self.kind == LevelKind::Emergency && above.last().is_some_and(|content| content.owner_id == self.owner_id)
    }
}

/// Replaces an owner's claims, and records that it uses their content.
pub fn set(tx: Tx, owner_id: &str, claims: &[Claim]) -> Result<()> {
    tx.run("DELETE FROM claims WHERE organization_id = $org AND owner_id = $1", &[&owner_id])?;
    for (place, Claim { kind, name, rank, content_id, applies, is_drill, is_reserve, .. }) in claims.iter().enumerate()
    {
        tx.run(
            "INSERT INTO claims VALUES ($org, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
            &[
                &owner_id,
                &place,
                &Json(kind),
                name,
                rank,
                content_id,
                &Json(applies),
                &applies.ends_ms.map(Time),
                is_drill,
                is_reserve,
            ],
        )?;
    }
    let used: Vec<_> = claims.iter().filter_map(|claim| claim.content_id.as_deref()).collect();
    content::set_uses(tx, &[owner_id], Stage::Live, &used)
}

/// All that decides what a display plays, but for what its contents hold.
#[derive(Clone, Debug)]
pub struct Plan {
    pub zone: Zone,
    /// From the top down. The last is the standby card's.
    pub claims: Vec<Claim>,
    pub reserves: Vec<Claim>,
}

/// What displays with the same plan have in common.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    zone: String,
    hours_from: Option<LocationId>,
    suspended: bool,
    default: Option<ContentId>,
    shared_owners: Vec<String>,
    own: Vec<Claim>,
}

#[derive(Deserialize)]
struct Row {
    id: DisplayId,
    location_id: Option<LocationId>,
    time_zone: Option<Zone>,
    suspended: bool,
    schedule_id: Option<String>,
    default_content_id: Option<ContentId>,
    default_name: Option<String>,
}

/// The plans of those of these displays that are in scope, each with the displays that share it. Claims that had
/// ended by `since` are left out.
pub fn plans(tx: Tx, displays: &[DisplayId], since: Time) -> Result<Vec<(Plan, Vec<DisplayId>)>> {
    let ids = Json(displays);
    let sql = "SELECT d.id, d.location_id, d.time_zone, d.suspended, d.schedule_id, d.default_content_id, c.name AS default_name
               FROM displays d LEFT JOIN content c ON c.id = d.default_content_id
               WHERE d.organization_id = $org AND $within(d.location_id) AND d.id IN (SELECT value FROM $each($1))
               ORDER BY d.name_key, d.id";
    let rows = tx.all::<Row>(sql, &[&ids])?;
    let mut audiences = HashMap::<DisplayId, Vec<String>>::new();
    let sql = "SELECT display_id, owner_id FROM audience_members m
               WHERE organization_id = $org AND display_id IN (SELECT value FROM $each($1))
               AND EXISTS (SELECT 1 FROM claims WHERE owner_id = m.owner_id AND (ends_at IS NULL OR ends_at > $2))
               ORDER BY owner_id";
    for (display, owner) in tx.all(sql, &[&ids, &since])? {
        audiences.entry(display).or_default().push(owner);
    }
    let direct = rows.iter().flat_map(|row| [Some(&row.id.0), row.schedule_id.as_ref()]).flatten();
    let claims = of_owners(tx, direct.chain(audiences.values().flatten()), since)?;

    let (mut settings, mut groups, mut plans) = (HashMap::new(), HashMap::new(), Vec::<(Plan, Vec<DisplayId>)>::new());
    for row in rows {
        if !settings.contains_key(&row.location_id) {
            settings.insert(row.location_id.clone(), locations::setting(tx, row.location_id.as_ref())?);
        }
        let setting = &settings[&row.location_id];
        let own = claims.get(&*row.id).into_iter().flatten();
        let key = Key {
            zone: row.time_zone.as_ref().unwrap_or(&setting.zone).to_string(),
            hours_from: setting.hours.as_ref().map(|hours| hours.id.clone()),
            suspended: row.suspended,
            default: row.default_content_id.clone(),
            shared_owners: audiences.remove(&row.id).into_iter().flatten().chain(row.schedule_id.clone()).collect(),
            own: own.map(|claim| Claim { owner_id: OWN.into(), ..claim.clone() }).collect(),
        };
        let group = *groups.entry(key).or_insert_with_key(|key| {
            plans.push((Plan::new(&row, setting, key, &claims), Vec::new()));
            plans.len() - 1
        });
        plans[group].1.push(row.id);
    }
    Ok(plans)
}

/// One display's plan, if it is in scope.
pub fn plan(tx: Tx, display: &DisplayId, since: Time) -> Result<Plan> {
    let plan = plans(tx, std::slice::from_ref(display), since)?.pop();
    plan.map(|(plan, _)| plan).ok_or_else(|| crate::error::Error::not_found("display", display, "list_displays"))
}

/// The claims of these owners that had not ended by `since`, each owner's in order.
pub fn of_owners<'a>(
    tx: Tx,
    owners: impl IntoIterator<Item = &'a String>,
    since: Time,
) -> Result<BTreeMap<String, Vec<Claim>>> {
    let sql = "SELECT * FROM claims WHERE organization_id = $org AND owner_id IN (SELECT value FROM $each($1))
               AND (ends_at IS NULL OR ends_at > $2) ORDER BY place";
    let mut claims = BTreeMap::<_, Vec<_>>::new();
    for claim in tx.all::<Claim>(sql, &[&Json(std::collections::BTreeSet::from_iter(owners)), &since])? {
        claims.entry(claim.owner_id.clone()).or_default().push(claim);
    }
    Ok(claims)
}

impl Plan {
    /// Without what will never play again, such as last year's campaigns, whose files a screen has no use for.
    pub fn without_past(mut self, now: Time) -> Self {
        self.claims.retain(|claim| !super::rules::is_over(&claim.applies, &self.zone, now));
        self
    }

    fn new(row: &Row, setting: &Setting, key: &Key, shared: &BTreeMap<String, Vec<Claim>>) -> Self {
        let closed = setting.hours.as_ref().map(|hours| Claim {
            unless: hours.opening_hours.clone(),
            ..Claim::new(LevelKind::Closed, &hours.id, &hours.name, None)
        });
        let default = row
            .default_content_id
            .as_ref()
            .map(|id| Claim::new(LevelKind::Default, OWN, row.default_name.as_deref().unwrap_or(id), Some(id.clone())));
        let suspended = row.suspended.then(|| Claim::new(LevelKind::Suspended, OWN, "Suspended", None));
        let standby = Claim::new(LevelKind::None, OWN, "Standby card", None);
        let shared = key.shared_owners.iter().filter_map(|owner| shared.get(owner)).flatten();
        let all =
            shared.chain(&key.own).cloned().chain([suspended, closed, default, Some(standby)].into_iter().flatten());
        let (reserves, mut claims): (_, Vec<_>) = all.partition(|claim| claim.is_reserve);
        // An id's ULID tells its age. A display's own entries go before those of its schedule.
        let age = |claim: &Claim| claim.owner_id.split_once('_').map(|(_, ulid)| std::cmp::Reverse(ulid.to_owned()));
        claims.sort_by_cached_key(|claim| (claim.kind, std::cmp::Reverse(claim.rank), age(claim)));
        Self { zone: row.time_zone.clone().unwrap_or_else(|| setting.zone.clone()), claims, reserves }
    }
}
