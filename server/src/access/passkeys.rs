//! Passkeys. Each names its own person, so signing in with one asks for no email and tells of none.

use std::{net::IpAddr, num::NonZeroU32, sync::Arc, time::Duration};

use moka::sync::Cache;
use placard_program::BlobHash;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;
use webauthn_rs::prelude::{
    DiscoverableAuthentication, Passkey, PasskeyRegistration, PublicKeyCredential, Uuid, Webauthn, WebauthnBuilder,
};

use super::{
    people::{self, Occasion, Person},
    sign_ins::{self, SignIn, SignedIn},
    throttle::Throttle,
};
use crate::{
    clock::Time,
    db::{Json, Tx},
    error::{Error, Kind, Result},
    id::{PasskeyId, PersonId},
    operation::Name,
    rate::{self, Budget},
    secret,
    services::Services,
};

const CHALLENGE_LASTS: Duration = Duration::from_mins(5);
const CHALLENGES: NonZeroU32 = NonZeroU32::new(60).unwrap();
const MOST_PER_PERSON: usize = 20;

pub struct Passkeys {
    services: Arc<Services>,
    /// Or why the public URL cannot have passkeys.
    webauthn: Result<Webauthn>,
    /// Challenges that wait for their one answer, and until when.
    ceremonies: Cache<String, (Ceremony, Time)>,
    challenges: Budget<IpAddr>,
}

#[derive(Clone)]
enum Ceremony {
    /// It belongs to the sign-in with this hash.
    Adding(PasskeyRegistration, String),
    SigningIn(DiscoverableAuthentication),
}

/// What a browser needs to ask its authenticator.
#[derive(Serialize)]
pub struct Challenge {
    /// It comes back with the answer.
    ceremony: String,
    options: Value,
}

/// A challenge's `ceremony`, and the authenticator's answer as JSON.
pub type Answer<'a> = (&'a str, &'a str);

#[derive(Deserialize)]
pub struct Listed {
    pub id: PasskeyId,
    pub name: String,
    handle: String,
    pub created_at: Time,
    pub last_used_at: Option<Time>,
}

fn relying_party(public_url: &Url) -> Result<Webauthn> {
    let origin = public_url.origin().ascii_serialization();
    let unfit = |cause: &str| {
        let hint = "Whoever runs the server can give it a name and HTTPS, and set --public-url to that.";
        Kind::InvalidInput.because(format!("Browsers allow no passkeys at {origin}, because it {cause}."), hint)
    };
    let name = public_url.domain().ok_or_else(|| unfit("is an IP address"))?;
    if public_url.scheme() != "https" && name.rsplit('.').next() != Some("localhost") {
        return Err(unfit("is plain HTTP"));
    }
    let origin = origin.parse().map_err(Error::internal)?;
    WebauthnBuilder::new(name, &origin).and_then(|builder| builder.rp_name("Placard").build()).map_err(Error::internal)
}

/// What authenticators know a person by.
fn user_handle(person: &PersonId) -> Uuid {
    Uuid::from_bytes(*BlobHash::of(person.as_bytes()).0.first_chunk().expect("a hash is longer than a UUID"))
}

fn refused(cause: impl std::fmt::Display) -> Error {
    tracing::info!("a passkey was refused: {cause}");
    Kind::InvalidInput.because("That passkey was not accepted.", "It may have been removed. Try again, or use another.")
}

fn listed(tx: Tx, person: &PersonId) -> Result<Vec<Listed>> {
    tx.all("SELECT * FROM passkeys WHERE person_id = $1 ORDER BY id", &[person])
}

impl Passkeys {
    pub fn new(services: Arc<Services>) -> Self {
        Self {
            webauthn: relying_party(&services.public_url),
            ceremonies: Cache::builder().max_capacity(100_000).time_to_live(CHALLENGE_LASTS).build(),
            challenges: Budget::new(CHALLENGES, "passkey challenges a minute for one network"),
            services,
        }
    }

    /// Why this server cannot have passkeys, if it cannot.
    pub fn obstacle(&self) -> Option<&Error> {
        self.webauthn.as_ref().err()
    }

    fn webauthn(&self) -> Result<&Webauthn> {
        self.webauthn.as_ref().map_err(Clone::clone)
    }

    fn challenge(&self, options: Value, state: Ceremony) -> Challenge {
        let ceremony = secret::link_code();
        self.ceremonies.insert(ceremony.clone(), (state, self.services.clock.now() + CHALLENGE_LASTS));
        Challenge { ceremony, options }
    }

    fn take(&self, ceremony: &str) -> Result<Ceremony> {
        let open = self.ceremonies.remove(ceremony).filter(|(_, until)| *until > self.services.clock.now());
        open.map(|(state, _)| state).ok_or_else(|| Kind::InvalidInput.because("That took too long.", "Try again."))
    }

    pub async fn list(&self, signed_in: &SignedIn) -> Result<Vec<Listed>> {
        let person = signed_in.person.id.clone();
        self.services.db.read(move |tx| listed(tx, &person)).await
    }

    /// It takes the password, or a browser that was left signed in could be turned into a lasting way in.
    pub async fn begin_adding(&self, throttle: &Throttle, signed_in: &SignedIn, password: &str) -> Result<Challenge> {
        let (webauthn, person) = (self.webauthn()?, &signed_in.person);
        people::check_password(throttle, person, password, self.services.clock.now()).await?;
        let held = self.list(signed_in).await?;
        if held.len() >= MOST_PER_PERSON {
            let message = format!("A person can have {MOST_PER_PERSON} passkeys.");
            return Err(Kind::InvalidInput.because(message, "Remove one first."));
        }
        let held = held.iter().filter_map(|passkey| hex::decode(&passkey.handle).ok()).collect();
        let (challenge, state) = webauthn
            .start_passkey_registration(user_handle(&person.id), &person.email.to_string(), &person.name, Some(held))
            .map_err(Error::internal)?;
        let mut options = serde_json::to_value(challenge.public_key)?;
        // The library discourages the kind of key that an authenticator can find by itself.
        options["authenticatorSelection"]["residentKey"] = "required".into();
        options["authenticatorSelection"]["requireResidentKey"] = true.into();
        Ok(self.challenge(options, Ceremony::Adding(state, signed_in.secret_hash.clone())))
    }

    pub async fn add(&self, signed_in: &SignedIn, name: Name, answer: Answer<'_>, occasion: Occasion) -> Result<()> {
        let state = match self.take(answer.0)? {
            Ceremony::Adding(state, sign_in) if sign_in == signed_in.secret_hash => state,
            _ => return Err(refused("it answers another's challenge")),
        };
        let credential = serde_json::from_str(answer.1).map_err(|_| refused("its answer cannot be read"))?;
        let passkey = self.webauthn()?.finish_passkey_registration(&credential, &state).map_err(refused)?;
        let Person { id, email, .. } = signed_in.person.clone();
        let add = move |tx: Tx| {
            let added = tx.run(
                "INSERT INTO passkeys VALUES ($1, $2, $3, $4, $5, $6, NULL) ON CONFLICT (handle) DO NOTHING",
                &[&PasskeyId::generate(), &id, &name, &hex::encode(passkey.cred_id()), &Json(&passkey), &occasion.now],
            )?;
            if added == 0 {
                return Err(refused("it is registered already"));
            }
            occasion.audit_person(tx, &id, "add_passkey", &format!("Add the passkey \"{name}\" for {email}."))
        };
        self.services.db.write(add).await
    }

    pub async fn remove(&self, signed_in: &SignedIn, passkey: PasskeyId, occasion: Occasion) -> Result<()> {
        let Person { id, email, .. } = signed_in.person.clone();
        let remove = move |tx: Tx| {
            let name =
                tx.find("DELETE FROM passkeys WHERE id = $1 AND person_id = $2 RETURNING name", &[&passkey, &id])?;
            let name: String =
                name.ok_or_else(|| Kind::NotFound.because("You have no such passkey.", "It may be gone already."))?;
            occasion.audit_person(tx, &id, "remove_passkey", &format!("Remove the passkey \"{name}\" of {email}."))
        };
        self.services.db.write(remove).await
    }

    pub fn begin_sign_in(&self, address: IpAddr) -> Result<Challenge> {
        self.challenges.spend(&rate::network(address))?;
        let (challenge, state) = self.webauthn()?.start_discoverable_authentication().map_err(Error::internal)?;
        Ok(self.challenge(serde_json::to_value(challenge.public_key)?, Ceremony::SigningIn(state)))
    }

    pub async fn sign_in(&self, (ceremony, answer): Answer<'_>) -> Result<SignIn> {
        let Ceremony::SigningIn(state) = self.take(ceremony)? else { return Err(refused("it was being added")) };
        let answer: PublicKeyCredential =
            serde_json::from_str(answer).map_err(|_| refused("its answer cannot be read"))?;
        let (user, handle) = self.webauthn()?.identify_discoverable_authentication(&answer).map_err(refused)?;
        let (handle, now) = (hex::encode(handle), self.services.clock.now());
        let sql = "SELECT id, person_id, passkey FROM passkeys WHERE handle = $1";
        let found = self.services.db.read(move |tx| tx.find::<(PasskeyId, PersonId, String)>(sql, &[&handle])).await?;
        let (id, person, stored) =
            found.filter(|(_, person, _)| user_handle(person) == user).ok_or_else(|| refused("it is unknown"))?;
        let mut passkey: Passkey = serde_json::from_str(&stored)?;
        let result = self.webauthn()?.finish_discoverable_authentication_v2(&answer, state, &passkey);
        passkey.update_credential(&result.map_err(refused)?);
        let begin = move |tx: Tx| {
            let sql = "UPDATE passkeys SET passkey = $2, last_used_at = $3 WHERE id = $1";
            if tx.run(sql, &[&id, &Json(&passkey), &now])? == 0 {
                return Err(refused("it has just been removed"));
            }
            sign_ins::begin(tx, &Person::get(tx, &person)?, None, now)
        };
        self.services.db.write(begin).await
    }
}
