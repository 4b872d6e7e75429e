//! Tells a caller who it is and what it may do.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::organizations::Organization;
use crate::{
    error::Result,
    id::{AccountId, LocationId},
    operation::{Area, Call, Caller, Class, CredentialKind, Door, Level, Permission, Query, Role, Spec},
};

/// Tells which account and organization you act for, what you may do, and the local time. To design a sign, go on
/// with list_widgets; to see the screens, with list_displays.
#[derive(Deserialize, JsonSchema)]
pub struct Whoami {}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    account: Account,
    organization: Organization,
    local_time: String,
    /// The name of the key or the connected app.
    app: String,
    role: Role,
    level: Level,
    /// True if it was given the manage level, and a hold keeps assistants to proposing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    held: bool,
    /// As the consent page calls them.
    areas: Vec<&'static str>,
    /// The location that the credential is pinned to, with all below it.
    location_id: Option<LocationId>,
    permissions: Vec<&'static str>,
    permission_count: usize,
    missing_permissions: Vec<&'static str>,
    hint: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Account {
    id: AccountId,
    name: String,
    role: Role,
}

impl Query for Whoami {
    const SPEC: Spec = Spec::new(Class::Read, "whoami", "Who am I", "GET /v1/me", None).tool();
    type Output = Identity;

    async fn answer(self, call: &Call) -> Result<Identity> {
        let (caller, id) = (&call.caller, call.caller.account.clone());
        let (account, organization) = call
            .read(move |tx| {
                let account = tx.one("SELECT * FROM accounts WHERE organization_id = $org AND id = $1", &[&id])?;
                Ok((account, Organization::get(tx)?))
            })
            .await?;
        // No assistant can be given administration, so to name it would only send one asking.
        let is_for_assistants = call.door == Door::Mcp || caller.kind == CredentialKind::Grant;
        let counts = |area: Option<Area>| !(is_for_assistants && area == Some(Area::Administration));
        let all = Permission::ALL.iter().copied().filter(|permission| counts(permission.area()));
        let (held, missing): (Vec<_>, Vec<_>) = all.partition(|permission| caller.has(*permission));
        let names = |permissions: &[Permission]| permissions.iter().map(|permission| permission.name()).collect();
        Ok(Identity {
            account,
            local_time: organization.time_zone.local(call.services.clock.now().0),
            organization,
            app: caller.app.clone(),
            role: caller.role,
            level: caller.level,
            held: caller.is_held,
            areas: caller.areas.iter().filter(|area| counts(Some(**area))).map(|area| area.title()).collect(),
            location_id: caller.scope.pin.clone(),
            permission_count: held.len(),
            permissions: names(&held),
            missing_permissions: names(&missing),
            hint: hint(caller, &missing),
        })
    }
}

/// Why these permissions are missing, and how to get them.
fn hint(caller: &Caller, missing: &[Permission]) -> String {
    let is_needed = |area: &Area| missing.iter().any(|permission| permission.area() == Some(*area));
    let lacking = Area::all().filter(|area| !caller.areas.contains(area)).filter(is_needed);
    let areas = lacking.map(|area| format!("\"{}\"", area.title())).collect::<Vec<_>>().join(", ");
    let level = missing.iter().map(|permission| permission.level()).max().unwrap_or(Level::Read);
    let role = missing.iter().map(|permission| permission.role()).max().filter(|role| *role > caller.role);

    let mut wants = Vec::new();
    wants.extend((!areas.is_empty()).then(|| format!("{areas} switched on")));
    wants.extend(
        (!caller.is_held && level.min(caller.role.level()) > caller.level)
            .then(|| format!("the {} level", level.name())),
    );
    let mut sentences = Vec::new();
    sentences.extend((!wants.is_empty()).then(|| caller.remedy(&wants.join(" and "))));
    sentences.extend(
        caller.is_held.then(|| "A hold keeps all assistants to the propose level; only an admin can lift it.".into()),
    );
    sentences.extend(role.map(|role| {
        let (own, needed) = (caller.role.name(), role.name());
        format!("The account's role is {own}, and some need {needed}: an admin can change that on the People page.")
    }));
    if sentences.is_empty() {
        return "You have every permission.".into();
    }
    format!("Some permissions are missing. {}", sentences.join(" "))
}
