//! Tells a caller who it is and what it may do.

use placard_program::Zone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    error::Result,
    id::{AccountId, LocationId, OrganizationId},
    operation::{Call, Class, Level, Permission, Query, Spec},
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
    level: Level,
    /// The location that the credential is pinned to, with all below it.
    location_id: Option<LocationId>,
    permissions: Vec<&'static str>,
    permission_count: usize,
    missing_permissions: Vec<&'static str>,
    hint: &'static str,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Account {
    id: AccountId,
    name: String,
    role: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Organization {
    id: OrganizationId,
    name: String,
    time_zone: Zone,
}

impl Query for Whoami {
    const SPEC: Spec = Spec::new(Class::Read, "whoami", "Who am I", "GET /v1/me", None).tool();
    type Output = Identity;

    async fn answer(self, call: &Call) -> Result<Identity> {
        let (caller, id) = (&call.caller, call.caller.account.clone());
        let (account, organization) = call
            .read(move |tx| {
                let account = tx.one("SELECT * FROM accounts WHERE organization_id = $org AND id = $1", &[&id])?;
                Ok((account, tx.one::<Organization>("SELECT * FROM organizations WHERE id = $org", &[])?))
            })
            .await?;
        let names = |is_held: bool| {
            let permissions = Permission::ALL.iter().filter(|permission| caller.has(**permission) == is_held);
            permissions.map(|permission| permission.name()).collect::<Vec<_>>()
        };
        let (permissions, missing_permissions) = (names(true), names(false));
        Ok(Identity {
            account,
            local_time: organization.time_zone.local(call.services.clock.now().0),
            organization,
            level: caller.level,
            location_id: caller.scope.pin.clone(),
            permission_count: permissions.len(),
            permissions,
            hint: if missing_permissions.is_empty() {
                "You have every permission."
            } else {
                "For the missing permissions, ask the organization's owner for a key that has them."
            },
            missing_permissions,
        })
    }
}
