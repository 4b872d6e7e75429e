//! Sign-ins: a browser's standing as a person, and the organization that it works in.

use std::{sync::Arc, time::Duration};

use placard_program::Zone;

use super::{credentials, people::Person};
use crate::{
    clock::Time,
    db::Tx,
    error::{Kind, Result},
    id::{CredentialId, OrganizationId, PersonId},
    operation::Caller,
    secret,
    services::Services,
};

pub const LASTS: Duration = Duration::from_hours(14 * 24);

/// What a browser is given when it signs in.
pub struct SignIn {
    pub secret: String,
    pub browser_mark: String,
}

/// A person's account in one organization.
#[derive(Clone)]
pub struct Membership {
    pub organization_name: String,
    pub time_zone: Zone,
    /// The account's own credential.
    pub caller: Arc<Caller>,
}

/// Who is behind a sign-in's secret.
#[derive(Clone)]
pub struct SignedIn {
    pub person: Person,
    /// Never empty.
    pub accounts: Vec<Membership>,
    current: usize,
    pub(super) secret_hash: String,
}

impl SignedIn {
    pub async fn find(services: &Services, secret: &str) -> Result<Option<Self>> {
        let (secret_hash, key, now) = (secret::hash(secret), credentials::sealing_key(secret), services.clock.now());
        let find = move |tx: Tx| {
            let sql = "SELECT person_id, organization_id FROM sign_ins WHERE secret_hash = $1 AND expires_at > $2";
            let found = tx.find::<(PersonId, Option<OrganizationId>)>(sql, &[&secret_hash, &now])?;
            let Some((id, chosen)) = found else { return Ok(None) };
            let accounts = memberships(tx, &id, key)?;
            let current = chosen.and_then(|chosen| position(&accounts, &chosen)).unwrap_or(0);
            let signed_in = Self { person: Person::get(tx, &id)?, accounts, current, secret_hash };
            Ok((!signed_in.accounts.is_empty()).then_some(signed_in))
        };
        let signed_in = services.db.read(find).await?;
        Ok(signed_in.inspect(|signed_in| services.last_uses.note(&signed_in.current().caller.credential)))
    }

    pub fn current(&self) -> &Membership {
        &self.accounts[self.current]
    }

    /// Works in this organization for the rest of the request.
    pub fn act_in(&mut self, organization: &str) -> Result<()> {
        let hint = "Go back, and load the page again.";
        let none = || Kind::NotFound.because("You have no account in that organization.", hint);
        self.current = position(&self.accounts, organization).ok_or_else(none)?;
        Ok(())
    }

    /// Works in this organization from now on.
    pub async fn switch(mut self, services: &Services, organization: &str) -> Result<()> {
        self.act_in(organization)?;
        let sql = "UPDATE sign_ins SET organization_id = $2 WHERE secret_hash = $1";
        let switch = move |tx: Tx| tx.run(sql, &[&self.secret_hash, &self.current().caller.scope.organization]);
        services.db.write(switch).await.map(drop)
    }

    pub async fn end(self, services: &Services) -> Result<()> {
        services.db.write(move |tx| self.forget(tx)).await
    }

    pub(super) fn forget(&self, tx: Tx) -> Result<()> {
        tx.run("DELETE FROM sign_ins WHERE secret_hash = $1", &[&self.secret_hash]).map(drop)
    }
}

fn position(accounts: &[Membership], organization: &str) -> Option<usize> {
    accounts.iter().position(|account| &*account.caller.scope.organization == organization)
}

/// A person's accounts, oldest first.
pub(super) fn memberships(tx: Tx, person: &PersonId, sealing_key: [u8; 32]) -> Result<Vec<Membership>> {
    let sql = "SELECT c.id, o.name, o.time_zone FROM accounts a JOIN organizations o ON o.id = a.organization_id
               JOIN credentials c ON c.account_id = a.id AND c.kind = 'person' WHERE a.person_id = $1 ORDER BY a.id";
    let mut accounts = Vec::new();
    for (id, organization_name, time_zone) in tx.all::<(CredentialId, _, _)>(sql, &[person])? {
        let caller = credentials::caller(tx, &id, sealing_key)?.map(Arc::new);
        accounts.extend(caller.map(|caller| Membership { organization_name, time_zone, caller }));
    }
    Ok(accounts)
}

pub(super) fn begin(tx: Tx, person: &Person, organization: Option<&OrganizationId>, now: Time) -> Result<SignIn> {
    let secret = secret::token("pli");
    tx.run(
        "INSERT INTO sign_ins VALUES ($1, $2, $3, $4)",
        &[&secret::hash(&secret), &person.id, &organization, &(now + LASTS)],
    )?;
    Ok(SignIn { secret, browser_mark: person.browser_mark() })
}

pub fn sweep(tx: Tx, now: Time) -> Result<()> {
    tx.run("DELETE FROM sign_ins WHERE expires_at < $1", &[&now])?;
    tx.run("DELETE FROM invitations WHERE expires_at < $1", &[&now]).map(drop)
}
