//! Organizations. Those of one server know nothing of each other.

use std::collections::BTreeSet;

use placard_program::Zone;
use placard_scene::{FindingType, Locale};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{accounts, joining::AWAITS_SETUP};
use crate::{
    clock::Time,
    db::{Json, Scope, Tx},
    error::Result,
    id::{AccountId, DisplayId, OrganizationId},
    operation::{Change, Class, Context, Name, Permission::OrganizationManage, Role, Spec},
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Organization {
    pub id: OrganizationId,
    pub name: String,
    /// That of every location and display that has none of its own.
    pub time_zone: Zone,
    /// How dates and numbers are written in every scene that has no locale of its own.
    pub locale: Locale,
    /// The design checks that a scene must pass to be published.
    pub blocking_checks: BTreeSet<BlockingCheck>,
}

/// A design check that an organization can make blocking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum BlockingCheck {
    TextTooSmall,
    LowContrast,
    WidgetCovered,
}

impl From<BlockingCheck> for FindingType {
    fn from(check: BlockingCheck) -> Self {
        match check {
            BlockingCheck::TextTooSmall => Self::TextTooSmall,
            BlockingCheck::LowContrast => Self::LowContrast,
            BlockingCheck::WidgetCovered => Self::WidgetCovered,
        }
    }
}

impl Organization {
    pub fn get(tx: Tx) -> Result<Self> {
        tx.one("SELECT * FROM organizations WHERE id = $org", &[])
    }
}

/// Every organization, oldest first, and whether it still waits for its set-up link to be used.
pub fn all(tx: Tx) -> Result<Vec<(OrganizationId, String, bool)>> {
    let waits = format!("EXISTS (SELECT 1 FROM accounts a WHERE a.organization_id = o.id AND {AWAITS_SETUP})");
    tx.all(&format!("SELECT id, name, {waits} FROM organizations o ORDER BY id"), &[])
}

/// Creates an organization in this machine's time zone and locale, and its owner's account.
pub fn create(server_tx: Tx, name: &str, now: Time) -> Result<(Scope, AccountId)> {
    let scope = Scope { organization: OrganizationId::generate(), pin: None };
    let (tx, zone) = (server_tx.within(&scope), jiff::tz::TimeZone::system());
    tx.run(
        "INSERT INTO organizations (id, name, time_zone, locale) VALUES ($org, $1, $2, $3)",
        &[&name, &zone.iana_name().unwrap_or("UTC"), &Json(machine_locale())],
    )?;
    let owner = accounts::add(tx, Role::Owner, now)?;
    Ok((scope, owner))
}

/// From `LANG`, such as `de_CH.UTF-8`. `C` and `POSIX` name no language.
fn machine_locale() -> Locale {
    let lang = std::env::var("LANG").unwrap_or_default();
    let tag = lang.split(['.', '@']).next().filter(|tag| *tag != "POSIX");
    tag.and_then(|tag| tag.parse().ok()).unwrap_or_default()
}

/// Renames the organization, or sets its time zone, its locale or the design checks that block publishing.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateOrganization {
    /// What people call it.
    name: Option<Name>,
    /// The zone of every location and display that has none of its own, such as "Europe/Berlin".
    time_zone: Option<Zone>,
    /// How dates and numbers are written in every scene that has no locale of its own, such as "en-GB" or "de".
    locale: Option<Locale>,
    /// The design checks that a scene must pass to be published. The list replaces the one before.
    blocking_checks: Option<BTreeSet<BlockingCheck>>,
}

impl Change for UpdateOrganization {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "update_organization",
        "Change the organization",
        "PATCH /v1/organization",
        Some(OrganizationManage),
    )
    .destructive();
    type Output = Organization;

    fn run(self, cx: &mut Context) -> Result<Organization> {
        let before = Organization::get(cx.tx)?;
        let after: Organization = cx.tx.one(
            "UPDATE organizations SET name = coalesce($1, name), time_zone = coalesce($2, time_zone),
             locale = coalesce($3, locale), blocking_checks = coalesce($4, blocking_checks) WHERE id = $org RETURNING *",
            &[&self.name, &Json(&self.time_zone), &Json(&self.locale), &Json(&self.blocking_checks)],
        )?;
        if after.locale != before.locale {
            let sql = "SELECT id FROM displays WHERE organization_id = $org";
            cx.went_live(cx.tx.whole_organization().all::<DisplayId>(sql, &[])?.iter().map(|id| &**id));
        } else if after.time_zone != before.time_zone {
            let sql =
                "SELECT id FROM displays WHERE organization_id = $org AND $within(location_id) AND time_zone IS NULL
                       AND NOT EXISTS (SELECT 1 FROM location_tree up JOIN locations l ON l.id = up.ancestor_id
                                       WHERE up.location_id = displays.location_id AND l.time_zone IS NOT NULL)";
            cx.went_live(cx.tx.all::<DisplayId>(sql, &[])?.iter().map(|id| &**id));
        }
        cx.replaced("organization", &before.id, &before.name);
        let zone = String::from(after.time_zone.clone());
        let Organization { name, locale, .. } = &after;
        let checks = match after.blocking_checks.iter().map(|check| format!("{check:?}")).collect::<Vec<_>>() {
            _ if after.blocking_checks == before.blocking_checks => String::new(),
            names if names.is_empty() => " No design check blocks publishing.".into(),
            names => format!(" These design checks block publishing: {}.", names.join(", ")),
        };
        cx.describe(format!(
            "Call the organization \"{name}\", in the time zone {zone} and the locale {locale}.{checks}"
        ));
        Ok(after)
    }
}
