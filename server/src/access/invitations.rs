//! Invitations: links that give one person an account. One ends with the credential that made it.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{accounts, people::Email};
use crate::{
    clock::Time,
    db::{Json, Tx},
    error::{Error, Result},
    id::{AccountId, InvitationId},
    operation::{Call, Change, Class, Context, Page, Paging, Permission::AccountManage, Query, Role, Spec},
    secret,
};

pub(super) const LASTS: Duration = Duration::from_hours(7 * 24);
const COLUMNS: &str =
    "t.*, t.name_key AS email, (SELECT a.name FROM credentials c JOIN accounts a ON a.id = c.account_id
                       WHERE c.id = t.credential_id) AS invited_by";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Invitation {
    pub id: InvitationId,
    pub email: Email,
    pub role: Role,
    pub invited_by: String,
    pub expires_at: Time,
}

#[derive(Serialize, JsonSchema)]
pub struct NewInvitation {
    #[serde(flatten)]
    invitation: Invitation,
    /// The link to pass on. It is not shown again.
    url: String,
}

fn find(tx: Tx, column: &str, value: &str) -> Result<Option<Invitation>> {
    tx.find(
        &format!("SELECT {COLUMNS} FROM invitations t WHERE t.organization_id = $org AND t.{column} = $1"),
        &[&value],
    )
}

fn get(tx: Tx, id: &InvitationId) -> Result<Invitation> {
    find(tx, "id", id)?.ok_or_else(|| Error::not_found("invitation", id, "list_invitations"))
}

fn end(cx: &mut Context, invitation: &Invitation) -> Result<()> {
    accounts::may_touch(cx.caller, invitation.role)?;
    cx.replaced("invitation", &invitation.id, &invitation.email.to_string());
    cx.tx.run("DELETE FROM invitations WHERE organization_id = $org AND id = $1", &[&invitation.id]).map(drop)
}

/// Ends an account's invitations that it could not make with this role, and counts them.
pub(super) fn end_beyond(tx: Tx, account: &AccountId, role: Role) -> Result<usize> {
    let is_beyond = |given: &Role| role < AccountManage.role() || *given > role;
    let beyond: Vec<_> = Role::ALL.into_iter().filter(is_beyond).collect();
    let sql = "DELETE FROM invitations WHERE organization_id = $org AND role IN (SELECT value FROM $each($2))
               AND credential_id IN (SELECT id FROM credentials WHERE account_id = $1)";
    tx.run(sql, &[account, &Json(beyond)])
}

/// Makes a link with which one person joins, within 7 days. It replaces an open one for the same email. Placard sends
/// no mail: pass the link on yourself.
#[derive(Deserialize, JsonSchema)]
pub struct CreateInvitation {
    /// What the person will sign in with.
    email: Email,
    /// Their role, which cannot be above your own.
    role: Role,
}

impl Change for CreateInvitation {
    const SPEC: Spec =
        Spec::new(Class::Act, "create_invitation", "Invite a person", "POST /v1/invitations", Some(AccountManage));
    type Output = NewInvitation;

    fn run(self, cx: &mut Context) -> Result<NewInvitation> {
        let Self { email, role } = self;
        accounts::may_give(cx.caller, role)?;
        if accounts::has_email(cx.tx, &email)? {
            return Err(Error::invalid(
                "email",
                format!("{email} has an account already."),
                "Change its role instead.",
            ));
        }
        if let Some(earlier) = find(cx.tx, "name_key", &email.to_string())? {
            end(cx, &earlier)?;
        }
        let (id, code) = (InvitationId::generate(), secret::link_code());
        cx.tx.run(
            "INSERT INTO invitations VALUES ($1, $org, $2, $3, $4, $5, $6)",
            &[&id, &cx.caller.credential, &email, &Json(role), &secret::hash(&code), &(cx.now + LASTS)],
        )?;
        cx.created("invitation", &id, &email.to_string());
        cx.describe(format!("Invite {email} as {}.", role.name()));
        Ok(NewInvitation { invitation: get(cx.tx, &id)?, url: cx.services.url(&format!("join/{code}")) })
    }
}

/// Lists the invitations that are still open, without their links.
#[derive(Deserialize, JsonSchema)]
pub struct ListInvitations {
    #[serde(flatten)]
    paging: Paging,
}

impl Query for ListInvitations {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_invitations", "List invitations", "GET /v1/invitations", Some(AccountManage));
    type Output = Page<Invitation>;

    async fn answer(self, call: &Call) -> Result<Page<Invitation>> {
        let (open, now) =
            ("invitations t WHERE t.organization_id = $org AND t.expires_at > $1", call.services.clock.now());
        call.read(move |tx| self.paging.page(tx, COLUMNS, open, &[&now])).await
    }
}

/// Ends an invitation that has not been used.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RevokeInvitation {
    /// The invitation.
    invitation_id: InvitationId,
}

impl Change for RevokeInvitation {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "revoke_invitation",
        "Revoke an invitation",
        "DELETE /v1/invitations/{invitationId}",
        Some(AccountManage),
    )
    .destructive();
    type Output = Invitation;

    fn run(self, cx: &mut Context) -> Result<Invitation> {
        let invitation = get(cx.tx, &self.invitation_id)?;
        end(cx, &invitation)?;
        cx.describe(format!("Revoke the invitation of {}.", invitation.email));
        Ok(invitation)
    }
}
