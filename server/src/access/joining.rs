//! Taking up an account, by an invitation or by an organization's set-up link.

use serde::Deserialize;

use super::{
    accounts, invitations, passwords,
    people::{Email, Occasion, Person},
    sign_ins::{self, SignIn, SignedIn},
};
use crate::{
    clock::Time,
    db::{Scope, Tx},
    error::{Error, Kind, Result},
    id::{AccountId, OrganizationId, PersonId},
    operation::{Name, Role},
    secret,
    services::Services,
};

/// Whether the account `a` is the owner of an organization in which no owner can sign in yet.
pub(super) const AWAITS_SETUP: &str = "a.role = 'owner' AND NOT EXISTS (SELECT 1 FROM accounts held
    WHERE held.organization_id = a.organization_id AND held.role = 'owner' AND held.person_id IS NOT NULL)";

/// The path of a link that gives an organization's first owner a sign-in, unless it has one. It replaces any earlier.
pub fn setup_link(tx: Tx, organization: &OrganizationId, now: Time) -> Result<Option<String>> {
    let code = secret::link_code();
    let sql = format!(
        "UPDATE accounts AS a SET setup_hash = $2, setup_until = $3 WHERE a.organization_id = $1 AND {AWAITS_SETUP}"
    );
    let changed = tx.run(&sql, &[organization, &secret::hash(&code), &(now + invitations::LASTS)])?;
    Ok((changed > 0).then(|| format!("setup/{code}")))
}

/// What a link offers.
#[derive(Deserialize)]
pub struct Offer {
    organization_id: OrganizationId,
    pub organization_name: String,
    pub role: Role,
    /// Whom an invitation is for. A set-up link is for whoever holds it.
    pub email: Option<Email>,
    /// The account that waits behind a set-up link.
    account_id: Option<AccountId>,
}

/// Who takes up an offer.
pub enum Joiner<P> {
    Known(SignedIn),
    New { name: Name, email: Email, password: P },
}

impl Offer {
    /// Looking does not use the link up.
    pub async fn find(services: &Services, code: &str) -> Result<Self> {
        let (hash, now) = (secret::hash(code), services.clock.now());
        services.db.read(move |tx| Self::get(tx, &hash, now)).await
    }

    fn get(tx: Tx, hash: &str, now: Time) -> Result<Self> {
        let sql = format!(
            "SELECT offer.*, o.name AS organization_name FROM (
               SELECT organization_id, role, name_key AS email, NULL AS account_id FROM invitations
               WHERE secret_hash = $1 AND expires_at > $2
               UNION ALL SELECT organization_id, role, NULL, id FROM accounts a
               WHERE setup_hash = $1 AND setup_until > $2 AND {AWAITS_SETUP}
             ) offer JOIN organizations o ON o.id = offer.organization_id"
        );
        let spent = || Kind::NotFound.because(super::SPENT_LINK, "If you have no sign-in yet, ask for a new link.");
        tx.find(&sql, &[&hash, &now])?.ok_or_else(spent)
    }

    pub fn is_for(&self, email: &Email) -> bool {
        self.email.as_ref().is_none_or(|invited| invited == email)
    }
}

/// Uses a link up, and signs its user in to the new account. `organization_name` counts only for a set-up link.
pub async fn join(
    services: &Services,
    code: &str,
    joiner: Joiner<&str>,
    organization_name: Option<Name>,
    occasion: Occasion,
) -> Result<SignIn> {
    Offer::find(services, code).await?;
    let joiner = match joiner {
        Joiner::Known(signed_in) => Joiner::Known(signed_in),
        Joiner::New { name, email, password } => {
            Joiner::New { name, email, password: passwords::hash(password).await? }
        }
    };
    let hash = secret::hash(code);
    let join = move |server_tx: Tx| {
        let offer = Offer::get(server_tx, &hash, occasion.now)?;
        let person = person_of(server_tx, joiner)?;
        let scope = Scope { organization: offer.organization_id.clone(), pin: None };
        let tx = server_tx.within(&scope);
        if !offer.is_for(&person.email) {
            let hint = "Sign out, or ask for an invitation for your own email.";
            return Err(Error::invalid("email", "This invitation is for another email.", hint));
        }
        if accounts::has_email(tx, &person.email)? {
            return Err(Error::invalid("email", "You have an account here already.", "Sign in to use it."));
        }
        let (account, operation) = match offer.account_id {
            Some(account) => {
                tx.run("UPDATE organizations SET name = coalesce($1, name) WHERE id = $org", &[&organization_name])?;
                (account, "set_up")
            }
            None => (accounts::add(tx, offer.role, occasion.now)?, "join"),
        };
        accounts::hand_to(tx, &account, &person)?;
        tx.run("DELETE FROM invitations WHERE organization_id = $org AND name_key = $1", &[&person.email])?;
        let summary = format!("{} ({}) joined as {}.", person.name, person.email, offer.role.name());
        let held = sign_ins::memberships(server_tx, &person.id, [0; 32])?;
        for joined in held.iter().filter(|membership| membership.caller.account == account) {
            occasion.audit(server_tx, &joined.caller, operation, &summary)?;
        }
        sign_ins::begin(server_tx, &person, Some(&scope.organization), occasion.now)
    };
    services.db.write(join).await
}

fn person_of(tx: Tx, joiner: Joiner<String>) -> Result<Person> {
    match joiner {
        Joiner::Known(signed_in) => signed_in.forget(tx).and_then(|()| Person::get(tx, &signed_in.person.id)),
        Joiner::New { email, .. } if Person::with_email(tx, &email)?.is_some() => {
            let hint = "Sign in with it first, by the link below.";
            Err(Error::invalid("email", format!("{email} has a sign-in already."), hint))
        }
        Joiner::New { name, email, password } => tx.one(
            "INSERT INTO people (id, email, name, password_hash) VALUES ($1, $2, $3, $4) RETURNING *",
            &[&PersonId::generate(), &email, &name, &password],
        ),
    }
}
