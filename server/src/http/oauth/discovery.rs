//! How a client that has only the address finds the rest: the challenge, and the metadata of RFC 9728 and RFC 8414.

use std::collections::BTreeMap;

use axum::{
    Json, Router,
    http::{HeaderValue, Uri},
    routing::get,
};
use serde_json::{Value, json};

use crate::{
    access::oauth::{self, Resource},
    error::Kind,
    operation::Pipeline,
};

const RESOURCE: &str = "/.well-known/oauth-protected-resource";
const SERVER: &str = "/.well-known/oauth-authorization-server";
const OPENID: &str = "/.well-known/openid-configuration";

/// The `WWW-Authenticate` value of a refusal at `/mcp`. With no `scope` it names all that the tools need.
pub fn challenge(pipeline: &Pipeline, error: Option<&str>, scope: Option<&str>) -> HeaderValue {
    let error = error.map(|error| format!("error=\"{error}\", ")).unwrap_or_default();
    let scope = scope.map_or_else(|| oauth::scopes(&pipeline.table, None).join(" "), str::to_owned);
    // Below the public URL's path, since a proxy may pass on nothing else.
    let issuer = oauth::issuer(&pipeline.services);
    HeaderValue::try_from(format!("Bearer {error}resource_metadata=\"{issuer}{RESOURCE}/mcp\", scope=\"{scope}\""))
        .expect("addresses, error codes and scopes are ASCII")
}

/// Clients put a path after the well-known name, before it or nowhere, and some take `/mcp` for the issuer.
pub fn routes(pipeline: &Pipeline) -> Router {
    let (server, mut documents) = (server(pipeline), BTreeMap::new());
    let openid = as_openid(pipeline, server.clone());
    for path in ["", pipeline.services.public_url.path().trim_end_matches('/')] {
        for path in [path.to_owned(), format!("{path}/mcp")] {
            documents.insert(format!("{RESOURCE}{path}"), resource(pipeline, Resource::Mcp));
            documents.insert(format!("{SERVER}{path}"), server.clone());
            documents.insert(format!("{OPENID}{path}"), openid.clone());
        }
        documents.insert(format!("{RESOURCE}{path}/v1"), resource(pipeline, Resource::Rest));
    }
    documents.insert(format!("/mcp{OPENID}"), openid);
    documents.insert("/oauth/jwks".into(), json!({ "keys": [] }));
    // The public URL's path may hold what the router would read as a pattern, so the documents are looked up.
    let documents = std::sync::Arc::new(documents);
    let serve = get(async move |uri: Uri| {
        let unknown = || Kind::NotFound.because("There is no such metadata.", format!("Start at {RESOURCE}/mcp."));
        documents.get(uri.path().trim_end_matches('/')).cloned().map(Json).ok_or_else(unknown)
    })
    .options(super::preflight);
    let names = [RESOURCE, SERVER, OPENID]
        .into_iter()
        .flat_map(|name| [name.into(), format!("{name}/"), format!("{name}/{{*path}}")]);
    let paths = names.chain([format!("/mcp{OPENID}"), "/oauth/jwks".into()]);
    paths.fold(Router::new(), |router, path| router.route(&path, serve.clone()))
}

fn resource(pipeline: &Pipeline, resource: Resource) -> Value {
    json!({
        "resource": pipeline.services.url(resource.path()),
        "resource_name": "Placard",
        "authorization_servers": [oauth::issuer(&pipeline.services)],
        "scopes_supported": oauth::scopes(&pipeline.table, None),
        "bearer_methods_supported": ["header"],
    })
}

fn server(pipeline: &Pipeline) -> Value {
    let services = &pipeline.services;
    json!({
        "issuer": oauth::issuer(services),
        "authorization_endpoint": services.url("oauth/authorize"),
        "token_endpoint": services.url("oauth/token"),
        "registration_endpoint": services.url("oauth/register"),
        "revocation_endpoint": services.url("oauth/revoke"),
        "scopes_supported": oauth::scopes(&pipeline.table, None),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": oauth::GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": oauth::METHODS,
        "token_endpoint_auth_signing_alg_values_supported": oauth::ALGORITHMS,
        "revocation_endpoint_auth_methods_supported": oauth::METHODS,
        "revocation_endpoint_auth_signing_alg_values_supported": oauth::ALGORITHMS,
        "authorization_response_iss_parameter_supported": true,
        "client_id_metadata_document_supported": true,
        "ui_locales_supported": ["en", "de"],
    })
}

/// There are no ID tokens. But this is the only form that clients look for below a sub-path, and they insist on these.
fn as_openid(pipeline: &Pipeline, mut server: Value) -> Value {
    server["jwks_uri"] = pipeline.services.url("oauth/jwks").into();
    server["subject_types_supported"] = json!(["public"]);
    server["id_token_signing_alg_values_supported"] = json!([]);
    server
}
