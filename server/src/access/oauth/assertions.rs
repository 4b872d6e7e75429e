//! `private_key_jwt`: a client proves who it is with a JWT that it has signed, after RFC 7523.

use std::time::Duration;

use jsonwebtoken::{
    Algorithm::{self, ES256, ES384, EdDSA, PS256, PS384, PS512, RS256, RS384, RS512},
    DecodingKey, Validation,
    jwk::{AlgorithmParameters, EllipticCurve, Jwk, PublicKeyUse},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{Code, documents};
use crate::{
    clock::Time,
    error::{Error, Result, blocking},
    secret,
    services::Services,
};

pub const ALGORITHMS: [Algorithm; 9] = [RS256, RS384, RS512, PS256, PS384, PS512, ES256, ES384, EdDSA];

const MAX_KEYS: usize = 10;
/// The length of a 2048-bit modulus in base64.
const LEAST_MODULUS: usize = 342;
const CLOCK_SKEW: Duration = Duration::from_mins(1);
/// Each is remembered until it expires.
const MAX_LIFE: Duration = Duration::from_hours(1);
/// How soon keys are fetched again when none of them fits, as a client may have changed them.
const RECHECK: Duration = Duration::from_mins(1);

/// A client's public keys.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Keys {
    Given(Vec<Jwk>),
    At(Url),
}

#[derive(Deserialize)]
struct Claims {
    exp: Option<f64>,
    nbf: Option<f64>,
    jti: Option<String>,
}

impl Keys {
    /// From a key set or its address, or why they cannot be used.
    pub fn given(set: Option<&Value>, address: Option<&Url>) -> Result<Option<Self>, String> {
        match (set, address) {
            (Some(_), Some(_)) => Err("Give the keys or their address, and not both.".into()),
            (Some(set), None) => signing_keys(set).map(|keys| Some(Self::Given(keys))),
            (None, Some(address)) => documents::check(address).map(|()| Some(Self::At(address.clone()))),
            (None, None) => Ok(None),
        }
    }

    async fn current(&self, services: &Services, max_age: Duration) -> Result<Vec<Jwk>> {
        let parse = |body: &[u8]| {
            signing_keys(&serde_json::from_slice(body).unwrap_or_default())
                .map_err(|why| Code::InvalidClient.because(why))
        };
        match self {
            Self::Given(keys) => Ok(keys.clone()),
            Self::At(address) => documents::read(services, address, max_age, parse).await,
        }
    }
}

/// The keys in a set that can check a signature. A set may hold others.
fn signing_keys(set: &Value) -> Result<Vec<Jwk>, String> {
    let all = || set["keys"].as_array().into_iter().flatten();
    if all().any(|key| key.get("d").is_some()) {
        return Err("The key set holds a private key. Give only the public one.".into());
    }
    let is_usable = |key: &Jwk| {
        let is_sound = match &key.algorithm {
            AlgorithmParameters::RSA(rsa) => rsa.n.len() >= LEAST_MODULUS,
            AlgorithmParameters::EllipticCurve(ec) => matches!(ec.curve, EllipticCurve::P256 | EllipticCurve::P384),
            AlgorithmParameters::OctetKeyPair(_) => true,
            _ => false,
        };
        is_sound && key.common.public_key_use != Some(PublicKeyUse::Encryption) && DecodingKey::from_jwk(key).is_ok()
    };
    let keys: Vec<_> = all().filter_map(|key| Jwk::deserialize(key).ok()).filter(is_usable).collect();
    if (1..=MAX_KEYS).contains(&keys.len()) {
        return Ok(keys);
    }
    Err(format!("A key set needs 1 to {MAX_KEYS} signing `keys`: RSA of 2048 bits or more, P-256, P-384 or Ed25519."))
}

fn refusal(why: impl std::fmt::Display) -> Error {
    Code::InvalidClient.because(format!("The client's assertion {why}."))
}

/// The client that an assertion claims to be from.
pub fn subject(assertion: &str) -> Result<String> {
    let claims = jsonwebtoken::dangerous::insecure_decode_claims::<Value>(assertion).unwrap_or_default();
    claims["sub"].as_str().map(str::to_owned).ok_or_else(|| refusal("is no JWT with a `sub`"))
}

/// Accepts an assertion, once.
pub async fn accept(services: &Services, client: &str, keys: &Keys, assertion: &str) -> Result<()> {
    let mut claims = signed(services, client, keys.current(services, documents::LIFE).await?, assertion).await?;
    if claims.is_none() && matches!(keys, Keys::At(_)) {
        claims = signed(services, client, keys.current(services, RECHECK).await?, assertion).await?;
    }
    let Claims { exp, nbf, jti } = claims.ok_or_else(|| refusal("is signed by none of its keys"))?;
    let (now, time) = (services.clock.now(), |seconds: f64| Time((seconds * 1000.0) as i64));
    let (exp, jti) = exp.map(time).zip(jti).ok_or_else(|| refusal("needs `exp` and `jti`"))?;
    if exp <= now - CLOCK_SKEW {
        return Err(refusal("has expired"));
    } else if exp > now + MAX_LIFE + CLOCK_SKEW {
        return Err(refusal("must expire within an hour"));
    } else if nbf.is_some_and(|nbf| time(nbf) > now + CLOCK_SKEW) {
        return Err(refusal("is not valid yet"));
    }
    let id = secret::hash(&format!("{client} {jti}"));
    let sql = "INSERT INTO oauth_assertions VALUES ($1, $2) ON CONFLICT DO NOTHING";
    let added = services.db.write(move |tx| tx.run(sql, &[&id, &(exp + CLOCK_SKEW)])).await?;
    if added == 0 { Err(refusal("has been used before")) } else { Ok(()) }
}

/// The claims of an assertion from this client to this server, unless none of the keys has signed it.
async fn signed(services: &Services, client: &str, keys: Vec<Jwk>, assertion: &str) -> Result<Option<Claims>> {
    use jsonwebtoken::errors::ErrorKind::{InvalidAudience, InvalidIssuer, InvalidSubject, MissingRequiredClaim};
    let header = jsonwebtoken::decode_header(assertion).ok().filter(|header| ALGORITHMS.contains(&header.alg));
    let header = header.ok_or_else(|| refusal(format!("must be signed with one of {ALGORITHMS:?}")))?;
    let issuer = super::issuer(services).to_owned();
    let mut rules = Validation::new(header.alg);
    // Times are checked against the server's clock, not the library's.
    (rules.validate_exp, rules.sub) = (false, Some(client.into()));
    rules.set_required_spec_claims(&["iss", "sub", "aud"]);
    rules.set_issuer(&[client]);
    rules.set_audience(&[issuer.clone(), services.url(""), services.url("oauth/token"), services.url("oauth/revoke")]);
    let assertion = assertion.to_owned();
    blocking(move || {
        for key in keys.iter().filter_map(|key| DecodingKey::from_jwk(key).ok()) {
            match jsonwebtoken::decode(&assertion, &key, &rules).map_err(|error| error.into_kind()) {
                Ok(token) => return Ok(Some(token.claims)),
                Err(InvalidAudience | InvalidIssuer | InvalidSubject | MissingRequiredClaim(_)) => {
                    return Err(refusal(format!("needs the client's id as `iss` and `sub`, and {issuer} as `aud`")));
                }
                Err(_) => {}
            }
        }
        Ok(None)
    })
    .await
}
