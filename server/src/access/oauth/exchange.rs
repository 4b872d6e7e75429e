//! The token and revocation endpoints: what a client gets for a code, a refresh token or its own credentials.

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;

use super::{
    Code, Parameters, Resource, clients,
    proofs::{self, Sender},
    tokens::{self, Family},
};
use crate::{
    access::{credentials, people::Occasion},
    clock::Time,
    db::Tx,
    error::{Error, Result},
    id::{CorrelationId, CredentialId},
    operation::{Caller, Door, Pipeline},
    secret,
};

pub const GRANT_TYPES: [&str; 3] = ["authorization_code", "refresh_token", "client_credentials"];

/// A grant ends when its app has not refreshed for this long.
const IDLE_LIFE: Duration = Duration::from_hours(24 * 90);

#[derive(Serialize)]
pub struct Tokens {
    access_token: String,
    token_type: &'static str,
    expires_in: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    refresh_token: Option<String>,
    scope: String,
}

#[derive(Deserialize)]
struct Grant {
    credential_id: CredentialId,
    redirect_uri: Url,
    resource: Resource,
    challenge: String,
    /// None until the code is redeemed.
    family_hash: Option<String>,
    salt: String,
}

/// One request, within its transaction.
struct Exchange<'a> {
    tx: Tx<'a>,
    now: Time,
    id: &'a CorrelationId,
    sender: &'a Sender,
    parameters: &'a Parameters,
}

/// What a request has earned.
enum Verdict {
    Issue {
        caller: Caller,
        resource: Resource,
        refresh_token: Option<String>,
    },
    /// What it showed was spent, and the grant has been ended. It is no error, as that must be committed.
    Reused(&'static str),
}

pub async fn exchange(
    pipeline: &Pipeline,
    id: CorrelationId,
    basic: Option<&str>,
    parameters: Parameters,
) -> Result<Tokens> {
    let services = &pipeline.services;
    if !GRANT_TYPES.contains(&parameters.require("grant_type")?) {
        return Err(
            Code::UnsupportedGrantType.because(format!("`grant_type` must be one of {}.", GRANT_TYPES.join(", ")))
        );
    }
    let sender = proofs::sender(services, basic, &parameters).await?;
    let (asked, now) = (Resource::asked_for(services, &parameters)?, services.clock.now());
    let work = move |tx: Tx| {
        let exchange = Exchange { tx, now, id: &id, sender: &sender, parameters: &parameters };
        let verdict = match parameters.require("grant_type")? {
            "authorization_code" => exchange.redeem()?,
            "refresh_token" => exchange.refresh()?,
            _ => exchange.serve(asked.unwrap_or_default())?,
        };
        match verdict {
            Verdict::Reused(what) => Ok(Err(invalid(&format!("The {what} was used before, so the grant has ended.")))),
            Verdict::Issue { resource, .. } if asked.is_some_and(|asked| asked != resource) => {
                Err(Code::InvalidTarget.because(format!("The grant is for /{} alone.", resource.path())))
            }
            Verdict::Issue { caller, resource, refresh_token } => {
                Ok(Ok((tokens::issue(tx, &caller, resource, now)?, refresh_token, caller)))
            }
        }
    };
    let (access_token, refresh_token, caller) = services.db.write(work).await??;
    let scope = super::scopes(&pipeline.table, Some(&caller)).join(" ");
    Ok(Tokens { access_token, token_type: "Bearer", expires_in: tokens::ACCESS_LIFE.as_secs(), refresh_token, scope })
}

/// Ends a token of the sender's: an access token by itself, and a refresh token with its grant. Any other is as good
/// as revoked already.
pub async fn revoke(pipeline: &Pipeline, id: CorrelationId, basic: Option<&str>, parameters: Parameters) -> Result<()> {
    let (services, token) = (&pipeline.services, parameters.require("token")?.to_owned());
    let sender = match proofs::sender(services, basic, &parameters).await {
        Err(error) if Code::of(&error) == Code::InvalidGrant => return Ok(()),
        sender => sender?,
    };
    let now = services.clock.now();
    let work = move |tx: Tx| {
        let exchange = Exchange { tx, now, id: &id, sender: &sender, parameters: &parameters };
        if let Some(grant) = exchange.grant("family_hash", tokens::family_secret(&token))? {
            return exchange.end(&grant, "it has revoked its own access");
        }
        let sql = "DELETE FROM oauth_access_tokens WHERE hash = $1 AND (credential_id = $2 OR EXISTS (
                     SELECT 1 FROM oauth_grants g WHERE g.credential_id = oauth_access_tokens.credential_id AND client_id = $3))";
        tx.run(sql, &[&secret::hash(&token), &sender.service, &sender.id]).map(drop)
    };
    services.db.write(work).await
}

fn invalid(why: &str) -> Error {
    Code::InvalidGrant.because(why)
}

impl Exchange<'_> {
    /// The sender's grant that has the hash of this secret in a column.
    fn grant(&self, column: &str, secret: Option<&str>) -> Result<Option<Grant>> {
        let sql = format!("SELECT * FROM oauth_grants WHERE {column} = $1 AND client_id = $2 AND expires_at > $3");
        self.tx.find(&sql, &[&secret.map(secret::hash), &self.sender.id, &self.now])
    }

    fn redeem(&self) -> Result<Verdict> {
        let (code, verifier) = (self.parameters.require("code")?, self.parameters.require("code_verifier")?);
        let grant = self.grant("code_hash", Some(code))?;
        let grant = grant.ok_or_else(|| invalid("The code is wrong, has expired or is another client's."))?;
        if BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(verifier)) != grant.challenge {
            return Err(invalid("The `code_verifier` does not match the `code_challenge`."));
        }
        if self
            .parameters
            .get("redirect_uri")
            .is_some_and(|given| Url::parse(given).as_ref() != Ok(&grant.redirect_uri))
        {
            return Err(invalid("The `redirect_uri` is not the one that the code was sent to."));
        }
        // This comes last, so that whoever finds an old code in a browser's history cannot end the grant with it.
        if grant.family_hash.is_some() {
            return self.end(&grant, "its code was used twice").map(|()| Verdict::Reused("code"));
        }
        let secret = secret::token("plr");
        let family = Family { secret: &secret, credential: &grant.credential_id, salt: &grant.salt };
        self.prolong(&grant, &family, family.begin(self.tx)?)
    }

    fn refresh(&self) -> Result<Verdict> {
        let token = self.parameters.require("refresh_token")?;
        let secret = tokens::family_secret(token);
        let wrong = || invalid("The refresh token is wrong, has expired or has been revoked.");
        let (grant, secret) = self.grant("family_hash", secret)?.zip(secret).ok_or_else(wrong)?;
        let family = Family { secret, credential: &grant.credential_id, salt: &grant.salt };
        match family.rotate(self.tx, token, self.now)? {
            Some(next) => self.prolong(&grant, &family, next),
            None => self.end(&grant, "a spent refresh token was used again").map(|()| Verdict::Reused("refresh token")),
        }
    }

    fn serve(&self, resource: Resource) -> Result<Verdict> {
        let Sender { id, secret, service } = self.sender;
        let no_service =
            || Code::UnauthorizedClient.because("Only a service client, which an admin creates, can do this.");
        // A client that signs has no secret to seal with, which is why even its id is stored only as a hash.
        let seed = format!("{id} {}", secret.as_deref().unwrap_or_default());
        let caller = self.caller(service.as_ref().ok_or_else(no_service)?, &seed)?;
        Ok(Verdict::Issue { caller, resource, refresh_token: None })
    }

    fn prolong(&self, grant: &Grant, family: &Family, refresh_token: String) -> Result<Verdict> {
        self.tx.run(
            "UPDATE oauth_grants SET family_hash = $2, expires_at = $3 WHERE credential_id = $1",
            &[&grant.credential_id, &secret::hash(family.secret), &(self.now + IDLE_LIFE)],
        )?;
        clients::keep(self.tx, &self.sender.id, self.now)?;
        let caller = self.caller(&grant.credential_id, family.secret)?;
        Ok(Verdict::Issue { caller, resource: grant.resource, refresh_token: Some(refresh_token) })
    }

    /// The caller behind a credential, with the sealing key that `seed` gives.
    fn caller(&self, credential: &CredentialId, seed: &str) -> Result<Caller> {
        let caller = credentials::caller(self.tx, credential, credentials::sealing_key(seed))?;
        caller.ok_or_else(|| invalid("The app has been disconnected."))
    }

    fn end(&self, grant: &Grant, why: &str) -> Result<()> {
        let caller = self.caller(&grant.credential_id, "")?;
        let summary = format!("Disconnect \"{}\", as {why}.", caller.app);
        let occasion = Occasion { door: Door::Rest, correlation_id: self.id.clone(), now: self.now };
        occasion.audit(self.tx, &caller, "disconnect_app", &summary)?;
        self.tx.run("DELETE FROM credentials WHERE id = $1", &[&caller.credential]).map(drop)
    }
}
