//! People: an email and a password, which open one account in each of their organizations.

use std::{fmt, net::IpAddr, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    passwords,
    sign_ins::{self, SignIn, SignedIn},
    throttle::{Allowance, Throttle},
};
use crate::{
    clock::Time,
    db::{Cell, Param, Tx},
    error::{Error, Kind, Result},
    id::{CorrelationId, PersonId},
    operation::{Caller, Door, audit},
    rate, secret,
    services::Services,
};

const RESET_LASTS: Duration = Duration::from_hours(24);

/// An email address. Its letter case does not matter.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(!try_from)]
pub struct Email(#[schemars(length(max = 254))] String);

impl Email {
    /// What was typed into a form or a command.
    pub fn typed(text: &str) -> Result<Self> {
        let wrong = |_| Error::invalid("email", "That is not an email address.", "Give one such as ada@example.org.");
        text.to_owned().try_into().map_err(wrong)
    }
}

impl TryFrom<String> for Email {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let email = text.trim().to_lowercase();
        let is_part =
            |part: &str| !part.is_empty() && !part.contains(|c: char| c == '@' || c.is_whitespace() || c.is_control());
        let is_email = email.split_once('@').is_some_and(|(user, host)| is_part(user) && is_part(host));
        if is_email && email.len() <= 254 { Ok(Self(email)) } else { Err("it is not an email address") }
    }
}

impl fmt::Display for Email {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Param for Email {
    fn cell(&self) -> Cell<'_> {
        self.0.cell()
    }
}

#[derive(Clone, Deserialize)]
pub struct Person {
    pub id: PersonId,
    pub name: String,
    pub email: Email,
    pub(super) password_hash: String,
}

impl Person {
    pub(super) fn get(tx: Tx, id: &PersonId) -> Result<Self> {
        tx.find("SELECT * FROM people WHERE id = $1", &[id])?.ok_or_else(wrong_password)
    }

    pub(super) fn with_email(tx: Tx, email: &Email) -> Result<Option<Self>> {
        tx.find("SELECT * FROM people WHERE email = $1", &[email])
    }

    /// What a browser keeps to show that it has signed in before. It opens nothing, and the hash's salt hides it.
    pub(super) fn browser_mark(&self) -> String {
        secret::hash(&format!("browser {}", self.password_hash))
    }

    /// Fails if the password has been replaced since this was read.
    fn confirm(&self, tx: Tx) -> Result<()> {
        (Self::get(tx, &self.id)?.password_hash == self.password_hash).then_some(()).ok_or_else(wrong_password)
    }
}

/// When and how something happened outside the operation table, for the audit log.
pub struct Occasion {
    pub door: Door,
    pub correlation_id: CorrelationId,
    pub now: Time,
}

impl Occasion {
    pub(super) fn audit(&self, tx: Tx, caller: &Caller, operation: &str, summary: &str) -> Result<()> {
        audit::note(tx.within(&caller.scope), caller, (self.door, &self.correlation_id, self.now), operation, summary)
    }

    /// A person's sign-in opens all of their accounts, so each of their organizations is told.
    pub(super) fn audit_person(&self, tx: Tx, person: &PersonId, operation: &str, summary: &str) -> Result<()> {
        let accounts = sign_ins::memberships(tx, person, [0; 32])?;
        accounts.iter().try_for_each(|account| self.audit(tx, &account.caller, operation, summary))
    }
}

fn wrong_password() -> Error {
    let hint = "If the password is lost, whoever runs this server can make a link to reset it.";
    Kind::InvalidInput.because("The email or the password is wrong.", hint)
}

/// A try at signing in with a password.
pub struct Attempt<'a> {
    pub email: &'a str,
    pub password: &'a str,
    pub address: IpAddr,
    /// What the browser has kept from an earlier [`SignIn`].
    pub browser_mark: Option<&'a str>,
}

pub async fn sign_in(services: &Services, throttle: &Throttle, attempt: Attempt<'_>) -> Result<SignIn> {
    let (email, now) = (Email::typed(attempt.email)?, services.clock.now());
    let sought = email.clone();
    let person = services.db.read(move |tx| Person::with_email(tx, &sought)).await?;
    let marks = attempt.browser_mark.zip(person.as_ref().map(Person::browser_mark));
    let allowances = if marks.is_some_and(|(given, right)| secret::hash(given) == secret::hash(&right)) {
        vec![Allowance::KnownBrowsers(email)]
    } else {
        vec![Allowance::Email(email), Allowance::Network(rate::network(attempt.address))]
    };
    throttle.spend(&allowances, now)?;
    let is_right = passwords::matches(attempt.password, person.as_ref().map(|it| it.password_hash.clone())).await?;
    let person = person.filter(|_| is_right).ok_or_else(wrong_password)?;
    throttle.refund(&allowances);
    services.db.write(move |tx| person.confirm(tx).and_then(|()| sign_ins::begin(tx, &person, None, now))).await
}

/// Makes sure that it is the person at the keyboard, before their sign-in is changed.
pub(super) async fn check_password(throttle: &Throttle, person: &Person, password: &str, now: Time) -> Result<()> {
    let allowances = [Allowance::KnownBrowsers(person.email.clone())];
    throttle.spend(&allowances, now)?;
    if !passwords::matches(password, Some(person.password_hash.clone())).await? {
        return Err(Error::invalid("current", "That is not your current password.", "Type it again."));
    }
    throttle.refund(&allowances);
    Ok(())
}

/// Ends all of a person's sign-ins, and begins a new one.
pub async fn change_password(
    services: &Services,
    throttle: &Throttle,
    signed_in: &SignedIn,
    (current, new): (&str, &str),
    occasion: Occasion,
) -> Result<SignIn> {
    let (person, organization) = (signed_in.person.clone(), signed_in.current().caller.scope.organization.clone());
    check_password(throttle, &person, current, occasion.now).await?;
    let hash = passwords::hash(new).await?;
    let change = move |tx: Tx| {
        person.confirm(tx)?;
        let person = replace_password(tx, &person.id, &hash)?;
        let summary = format!("Change the password of {}.", person.email);
        occasion.audit_person(tx, &person.id, "change_password", &summary)?;
        sign_ins::begin(tx, &person, Some(&organization), occasion.now)
    };
    services.db.write(change).await
}

fn replace_password(tx: Tx, id: &PersonId, hash: &str) -> Result<Person> {
    tx.run("DELETE FROM sign_ins WHERE person_id = $1", &[id])?;
    tx.one("UPDATE people SET password_hash = $2, reset_hash = NULL WHERE id = $1 RETURNING *", &[id, &hash])
}

/// The path of a link that sets a new password once. It replaces any earlier one.
pub fn reset_link(tx: Tx, email: &Email, occasion: &Occasion) -> Result<String> {
    let code = secret::link_code();
    let sql = "UPDATE people SET reset_hash = $2, reset_until = $3 WHERE email = $1 RETURNING id";
    let id = tx.find(sql, &[email, &secret::hash(&code), &(occasion.now + RESET_LASTS)])?;
    let id = id.ok_or_else(|| Kind::NotFound.because(format!("Nobody signs in as {email}."), "Check the spelling."))?;
    let summary = format!("The server's operator made a link that resets the password of {email}.");
    occasion.audit_person(tx, &id, "issue_password_reset", &summary)?;
    Ok(format!("reset/{code}"))
}

fn resetting(tx: Tx, code: &str, now: Time) -> Result<Person> {
    let sql = "SELECT * FROM people WHERE reset_hash = $1 AND reset_until > $2";
    let spent = || Kind::NotFound.because(super::SPENT_LINK, "Ask whoever runs this server for a new one.");
    tx.find(sql, &[&secret::hash(code), &now])?.ok_or_else(spent)
}

/// Whose password a link resets. Looking does not use it up.
pub async fn find_reset(services: &Services, code: &str) -> Result<Person> {
    let (code, now) = (code.to_owned(), services.clock.now());
    services.db.read(move |tx| resetting(tx, &code, now)).await
}

pub async fn reset_password(services: &Services, code: String, new: &str, occasion: Occasion) -> Result<SignIn> {
    find_reset(services, &code).await?;
    let hash = passwords::hash(new).await?;
    let reset = move |tx: Tx| {
        let person = replace_password(tx, &resetting(tx, &code, occasion.now)?.id, &hash)?;
        // Whoever held the sign-in before may have been someone else, and must keep no way in.
        tx.run("DELETE FROM passkeys WHERE person_id = $1", &[&person.id])?;
        occasion.audit_person(tx, &person.id, "reset_password", &format!("Reset the password of {}.", person.email))?;
        sign_ins::begin(tx, &person, None, occasion.now)
    };
    services.db.write(reset).await
}
