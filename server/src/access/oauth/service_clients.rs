//! Service clients: programs that get tokens with `client_credentials`, with no person at hand.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use super::{
    assertions::Keys,
    clients::{Client, Proof},
    consent,
};
use crate::{
    access::credentials,
    error::{Error, Result},
    id::{CredentialId, LocationId},
    operation::{
        Area, CHECKED_LATER, Change, Class, Context, CredentialKind, Level, Name, Permission::AppManage, Spec,
    },
    secret,
};

/// Creates a client that gets its tokens with OAuth's `client_credentials`. It gets a secret, unless it is given keys
/// to sign with. list_connected_apps lists it, and disconnect_app revokes it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateServiceClient {
    /// What it is for.
    name: Name,
    /// How far its writes go.
    level: Level,
    /// The areas that it works in; all but administration if left out.
    areas: Option<BTreeSet<Area>>,
    /// Pins it to this location and all below it.
    location_id: Option<LocationId>,
    /// Its public keys as a JWK set, for `private_key_jwt`.
    #[schemars(transform = |schema: &mut schemars::Schema| drop(schema.insert(CHECKED_LATER.into(), true.into())))]
    jwks: Option<Map<String, Value>>,
    /// The https address of such a set.
    #[schemars(with = "Option<String>")]
    jwks_uri: Option<Url>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewServiceClient {
    id: CredentialId,
    /// Its `client_id`. It is not shown again.
    client_id: String,
    /// Its `client_secret`, unless it has keys. It is not shown again.
    client_secret: Option<String>,
    token_endpoint: String,
}

impl Change for CreateServiceClient {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "create_service_client",
        "Create a service client",
        "POST /v1/service-clients",
        Some(AppManage),
    );
    type Output = NewServiceClient;

    fn run(self, cx: &mut Context) -> Result<NewServiceClient> {
        let areas = self.areas.unwrap_or(Area::OF_SIGNAGE.into());
        if areas.contains(&Area::Administration) {
            return Err(Error::invalid("areas", "OAuth never grants administration.", "Use an API key for that."));
        }
        let rights = consent::for_app(cx, self.level, &areas, self.location_id)?;
        let field = if self.jwks.is_some() { "jwks" } else { "jwksUri" };
        let keys = Keys::given(self.jwks.map(Value::Object).as_ref(), self.jwks_uri.as_ref())
            .map_err(|why| Error::invalid(field, why, "Mend that, or leave it out to get a secret."))?;
        let (proof, client_secret) = match keys {
            Some(keys) => (Proof::Assertion { keys, is_optional: false }, None),
            None => {
                let secret = secret::token("pls");
                (Proof::Secret(secret::hash(&secret)), Some(secret))
            }
        };
        let id =
            credentials::add(cx.tx, (CredentialKind::Service, &cx.caller.account, &self.name), &rights, None, cx.now)?;
        let (client_id, name) = (secret::token("plc"), self.name.to_string());
        let client = Client { name, redirect_uris: Vec::new(), proof, credential_id: Some(id.clone()) };
        client.add(cx.server_tx, &client_id, None)?;
        cx.created("service_client", &id, &self.name);
        cx.describe(format!("Create the service client \"{}\" {}.", self.name, consent::in_words(&rights)));
        Ok(NewServiceClient { id, client_id, client_secret, token_endpoint: cx.services.url("oauth/token") })
    }
}
