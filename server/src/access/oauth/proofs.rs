//! Who a request at the token or revocation endpoint is from.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{
    Code, Parameters, assertions,
    clients::{self, Client, Proof},
};
use crate::{error::Result, id::CredentialId, secret, services::Services};

const JWT_BEARER: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";

/// A client that has proved who it is.
pub struct Sender {
    pub id: String,
    pub secret: Option<String>,
    /// A service client's credential.
    pub service: Option<CredentialId>,
}

/// `basic` is what follows `Authorization: Basic`.
pub async fn sender(services: &Services, basic: Option<&str>, parameters: &Parameters) -> Result<Sender> {
    parameters.refuse_repeats()?;
    let refuse = |why| Code::InvalidClient.because(why);
    let (basic_id, basic_secret) = basic.map(id_and_secret).transpose()?.unzip();
    let secret = basic_secret.flatten().or(parameters.get("client_secret").map(str::to_owned));
    let assertion = parameters.get("client_assertion");
    if assertion.is_some() && parameters.get("client_assertion_type") != Some(JWT_BEARER) {
        return Err(Code::InvalidRequest.because(format!("`client_assertion_type` must be {JWT_BEARER}.")));
    }
    let (posted_id, subject) = (parameters.get("client_id").map(str::to_owned), assertion.map(assertions::subject));
    let mut ids = [basic_id, posted_id, subject.transpose()?].into_iter().flatten();
    let id = ids.next().ok_or_else(|| refuse("The request names no client. Send `client_id`."))?;
    if ids.any(|other| other != id) {
        return Err(refuse("The request names more than one client."));
    }

    if clients::document_address(&id).is_some() {
        require_grant(services, &id).await?;
    }
    let Client { proof, credential_id: service, .. } = Client::find(services, &id).await?;
    match (&proof, &secret, assertion) {
        (Proof::None | Proof::Assertion { is_optional: true, .. }, None, None) => {}
        (Proof::Secret(hash), Some(secret), None) if *hash == secret::hash(secret) => {}
        (Proof::Assertion { keys, .. }, None, Some(assertion)) => {
            if service.is_none() {
                require_grant(services, &id).await?;
            }
            assertions::accept(services, &id, keys, assertion).await?;
        }
        (Proof::None, ..) => return Err(refuse("This client has no secret and no keys. Send only its `client_id`.")),
        (Proof::Secret(_), ..) => return Err(refuse("The client's secret is wrong or missing.")),
        (Proof::Assertion { .. }, ..) => {
            return Err(refuse("This client must send a `client_assertion`, and no secret."));
        }
    }
    Ok(Sender { id, secret, service })
}

/// Goes before any fetch or write, so that nobody can cause one without a person's consent.
async fn require_grant(services: &Services, id: &str) -> Result<()> {
    let has_grant = clients::has_grant(services, id).await?;
    has_grant.then_some(()).ok_or_else(|| Code::InvalidGrant.because("Nobody has this client connected."))
}

/// Each half is form-encoded, and an empty secret is none.
fn id_and_secret(basic: &str) -> Result<(String, Option<String>)> {
    let pair = String::from_utf8(BASE64_STANDARD.decode(basic).unwrap_or_default()).unwrap_or_default();
    let decoded = |half: &str| Parameters::parse(format!("half={half}").as_bytes()).get("half").map(str::to_owned);
    let halves = pair.rsplit_once(':').and_then(|(id, secret)| Some((decoded(id)?, decoded(secret))));
    halves.ok_or_else(|| Code::InvalidClient.because("Basic credentials are `client_id:client_secret` in base64."))
}
