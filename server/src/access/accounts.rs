//! Accounts: a person's place and role in one organization.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    credentials::{self, Rights},
    invitations,
    people::{Email, Person},
};
use crate::{
    clock::Time,
    db::{Json, Tx},
    error::{Error, Kind, Result},
    id::{AccountId, PersonId},
    operation::{
        Area, Call, Caller, Change, Class, Context, CredentialKind, Page, Paging, Permission::AccountManage, Query,
        Role, Spec, count_of,
    },
};

const COLUMNS: &str = "t.*, (SELECT email FROM people WHERE id = t.person_id) AS email";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub id: AccountId,
    pub name: String,
    /// Null for the first owner, until its set-up link is used.
    pub email: Option<Email>,
    pub role: Role,
    created_at: Time,
}

impl Account {
    pub(super) fn get(tx: Tx, id: &AccountId) -> Result<Self> {
        tx.find(&format!("SELECT {COLUMNS} FROM accounts t WHERE t.organization_id = $org AND t.id = $1"), &[id])?
            .ok_or_else(|| Error::not_found("account", id, "list_accounts"))
    }

    /// Fails if the organization would be left with no owner, or with none who can sign in.
    fn may_step_down(&self, tx: Tx) -> Result<()> {
        let sql = "SELECT EXISTS (SELECT 1 FROM accounts
                   WHERE organization_id = $org AND role = 'owner' AND id <> $1 AND person_id IS NOT NULL)";
        if self.role == Role::Owner && !tx.one::<bool>(sql, &[&self.id])? {
            let message = format!("{} is the last owner.", self.name);
            return Err(Error::invalid("accountId", message, "Make someone else an owner first."));
        }
        Ok(())
    }
}

/// Adds an account that nobody holds yet, with its own credential.
pub(super) fn add(tx: Tx, role: Role, now: Time) -> Result<AccountId> {
    let id = AccountId::generate();
    tx.run(
        "INSERT INTO accounts (id, organization_id, name, name_key, role, created_at)
         VALUES ($1, $org, 'Owner', 'owner', $2, $3)",
        &[&id, &Json(role), &now],
    )?;
    credentials::add(tx, (CredentialKind::Person, &id, "Portal"), &Rights::full(), None, now)?;
    Ok(id)
}

pub(super) fn hand_to(tx: Tx, id: &AccountId, person: &Person) -> Result<()> {
    let sql = "UPDATE accounts SET person_id = $2, name = $3, name_key = $4, setup_hash = NULL
               WHERE organization_id = $org AND id = $1";
    let search_text = format!("{} {}", person.name.to_lowercase(), person.email);
    tx.run(sql, &[id, &person.id, &person.name, &search_text]).map(drop)
}

pub(super) fn has_email(tx: Tx, email: &Email) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM accounts a JOIN people p ON p.id = a.person_id
               WHERE a.organization_id = $org AND p.email = $1)";
    tx.one(sql, &[email])
}

/// Fails if this role, or what belongs to it, is above the caller's.
pub fn may_touch(caller: &Caller, role: Role) -> Result<()> {
    if role > caller.role {
        let message = format!("Only an {0} can make an {0}, or change what belongs to one.", role.name());
        return Err(Kind::PermissionDenied.because(message, format!("Ask an {} to do it.", role.name())));
    }
    Ok(())
}

/// A role opens every area, so a credential that lacks one would gain it by giving a role to its own holder.
pub(super) fn may_give(caller: &Caller, role: Role) -> Result<()> {
    if let Some(area) = Area::all().find(|area| !caller.areas.contains(area)) {
        let message = format!("A role opens every area, and this credential lacks \"{}\".", area.title());
        return Err(Kind::PermissionDenied.because(message, caller.remedy("every area")).with("area", area.title()));
    }
    may_touch(caller, role)
}

/// Lists the people who have an account, with their roles. `query` searches names and emails.
#[derive(Deserialize, JsonSchema)]
pub struct ListAccounts {
    #[serde(flatten)]
    paging: Paging,
}

impl Query for ListAccounts {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_accounts", "List accounts", "GET /v1/accounts", Some(AccountManage));
    type Output = Page<Account>;

    async fn answer(self, call: &Call) -> Result<Page<Account>> {
        call.read(move |tx| self.paging.page(tx, COLUMNS, "accounts t WHERE t.organization_id = $org", &[])).await
    }
}

/// Changes an account's role. Its keys and connected apps can do no more than the new role from their next call on.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateAccount {
    /// The account.
    account_id: AccountId,
    /// Its new role, which cannot be above your own.
    role: Role,
}

impl Change for UpdateAccount {
    const SPEC: Spec =
        Spec::new(Class::Act, "update_account", "Change a role", "PATCH /v1/accounts/{accountId}", Some(AccountManage))
            .destructive();
    type Output = Account;

    fn run(self, cx: &mut Context) -> Result<Account> {
        let (account, role) = (Account::get(cx.tx, &self.account_id)?, self.role);
        may_give(cx.caller, role.max(account.role))?;
        if role < account.role {
            account.may_step_down(cx.tx)?;
        }
        let sql = "UPDATE accounts SET role = $2 WHERE organization_id = $org AND id = $1";
        cx.tx.run(sql, &[&account.id, &Json(role)])?;
        let ended = invitations::end_beyond(cx.tx, &account.id, role)?;
        if ended > 0 {
            cx.warn(format!("This ends {} that the new role could not make.", count_of(ended, "open invitation")));
        }
        cx.replaced("account", &account.id, &account.name);
        cx.describe(format!("Change the role of {} from {} to {}.", account.name, account.role.name(), role.name()));
        Ok(Account { role, ..account })
    }
}

/// Removes an account, and with it its keys, connected apps and open invitations.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RemoveAccount {
    /// The account.
    account_id: AccountId,
}

impl Change for RemoveAccount {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "remove_account",
        "Remove an account",
        "DELETE /v1/accounts/{accountId}",
        Some(AccountManage),
    )
    .destructive();
    type Output = Account;

    fn run(self, cx: &mut Context) -> Result<Account> {
        let account = Account::get(cx.tx, &self.account_id)?;
        may_touch(cx.caller, account.role)?;
        account.may_step_down(cx.tx)?;
        let sql = "SELECT id FROM credentials WHERE organization_id = $org AND account_id = $1 AND kind <> 'person'";
        let ended = cx.tx.all::<String>(sql, &[&account.id])?;
        if !ended.is_empty() {
            cx.warn(format!("This ends its keys and connected apps, of which there are {}.", ended.len()));
        }
        cx.touched(ended);
        let sql = "DELETE FROM accounts WHERE organization_id = $org AND id = $1 RETURNING person_id";
        let person = cx.tx.one::<Option<PersonId>>(sql, &[&account.id])?;
        let sql = "DELETE FROM people WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM accounts WHERE person_id = $1)";
        cx.server_tx.run(sql, &[&person])?;
        cx.replaced("account", &account.id, &account.name);
        cx.describe(format!("Remove the account of {}.", account.name));
        Ok(account)
    }
}
