//! Setting and lifting holds. The pipeline enforces them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    access::locations,
    clock::Time,
    error::Result,
    id::LocationId,
    operation::{Call, Change, Class, Context, Page, Paging, Permission::HoldManage, Query, Spec},
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hold {
    /// That of the organization or the location.
    id: String,
    /// Null for the whole organization.
    location_id: Option<LocationId>,
    name: String,
    /// Null when it is not held.
    held_since: Option<Time>,
}

impl Hold {
    /// The hold that a call is about to set or lift.
    fn begin(cx: &mut Context, location_id: Option<LocationId>) -> Result<Self> {
        cx.caller.refuse_assistant(cx.author.door, "set or lift a hold")?;
        let (id, name) = match &location_id {
            Some(id) => (id.to_string(), locations::get(cx.tx, id)?.name),
            None => cx.tx.one("SELECT id, name FROM organizations WHERE id = $org", &[])?,
        };
        cx.replaced("hold", &id, &name);
        Ok(Self { id, location_id, name, held_since: None })
    }
}

/// Lists where assistants are held to the propose level.
#[derive(Deserialize, JsonSchema)]
pub struct ListHolds {
    #[serde(flatten)]
    paging: Paging,
}

impl Query for ListHolds {
    const SPEC: Spec = Spec::new(Class::Read, "list_holds", "List holds", "GET /v1/holds", Some(HoldManage));
    type Output = Page<Hold>;

    async fn answer(self, call: &Call) -> Result<Self::Output> {
        let from = "(SELECT h.*, coalesce(l.name, o.name) AS name, coalesce(l.name_key, lower(o.name)) AS name_key
                     FROM holds h JOIN organizations o ON o.id = h.organization_id
                     LEFT JOIN locations l ON l.id = h.location_id AND $within(l.id)) t WHERE t.organization_id = $org";
        call.read(move |tx| self.paging.page(tx, "t.*", from, &[])).await
    }
}

/// Holds every assistant to the propose level, whatever it was granted: in the whole organization, or for all that
/// reaches or changes a display or location at or below one location. An assistant is a connected app, a service
/// client, or a key that is used over MCP.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HoldAssistants {
    /// The location. Left out, the whole organization.
    location_id: Option<LocationId>,
}

impl Change for HoldAssistants {
    const SPEC: Spec =
        Spec::new(Class::Act, "hold_assistants", "Hold assistants to proposing", "POST /v1/holds", Some(HoldManage));
    type Output = Hold;

    fn run(self, cx: &mut Context) -> Result<Hold> {
        let hold = Hold::begin(cx, self.location_id)?;
        cx.describe(format!("Hold all assistants to the propose level in \"{}\".", hold.name));
        cx.warn("No assistant can then start or end an emergency that reaches a display there.".into());
        let sql = "INSERT INTO holds VALUES ($1, $org, $2, $3)
                   ON CONFLICT (id) DO UPDATE SET held_since = holds.held_since RETURNING held_since";
        Ok(Hold { held_since: cx.tx.one(sql, &[&hold.id, &hold.location_id, &cx.now])?, ..hold })
    }
}

/// Lifts the hold of the organization or of one location. Other holds stay, and so do the proposals that wait.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LiftHold {
    /// The location. Left out, the organization's own hold.
    location_id: Option<LocationId>,
}

impl Change for LiftHold {
    const SPEC: Spec =
        Spec::new(Class::Act, "lift_hold", "Lift a hold", "POST /v1/holds/lift", Some(HoldManage)).destructive();
    type Output = Hold;

    fn run(self, cx: &mut Context) -> Result<Hold> {
        let hold = Hold::begin(cx, self.location_id)?;
        let lifted = cx.tx.run("DELETE FROM holds WHERE organization_id = $org AND id = $1", &[&hold.id])?;
        cx.describe(match lifted {
            0 => format!("Nothing changes: \"{}\" has no hold of its own.", hold.name),
            _ => format!("Lift the hold on assistants in \"{}\".", hold.name),
        });
        Ok(hold)
    }
}
