//! The portal: pages for people. A door, which changes things through the operation table.

mod account;
mod assets;
mod connected_apps;
mod consent;
mod cookies;
pub mod desk;
pub mod forms;
mod home;
mod join;
mod keys;
pub mod layout;
pub mod parts;
mod people;
mod reviews;
mod sign_in;
pub mod visitor;

use std::sync::Arc;

use axum::{
    Extension, Router,
    extract::State,
    http::{HeaderMap, header},
    middleware,
    response::{IntoResponse, Redirect, Response},
};
pub use forms::{Fields, Submitted};
pub use layout::Page;
use maud::html;
use serde_json::Value;
pub use visitor::Visitor;

use crate::{
    access::{passkeys::Passkeys, people::Occasion, throttle::Throttle},
    error::{Error, Kind, Result},
    id::CorrelationId,
    operation::{Caller, Door, Outcome, Pipeline, Request},
    services::Services,
};

pub fn routes(pipeline: &Arc<Pipeline>) -> Router {
    Router::new()
        .merge(account::routes(pipeline))
        .merge(connected_apps::routes(pipeline))
        .merge(consent::routes(pipeline))
        .merge(home::routes(pipeline))
        .merge(keys::routes(pipeline))
        .merge(people::routes(pipeline))
        .merge(join::routes(pipeline))
        .merge(reviews::routes(pipeline))
        .merge(sign_in::routes(pipeline))
        .route_layer(Extension(Arc::new(Passkeys::new(pipeline.services.clone()))))
        .route_layer(Extension(Arc::new(Throttle::default())))
        .route_layer(middleware::map_response_with_state(pipeline.services.clone(), error_page))
        .merge(assets::routes())
}

/// Runs an operation as this caller, by the portal's door.
pub async fn call(
    pipeline: &Pipeline,
    caller: &Arc<Caller>,
    id: &CorrelationId,
    operation: &str,
    input: Value,
) -> Result<Value> {
    let entry = pipeline.find(operation).ok_or_else(|| Error::internal(format!("no operation {operation}")))?;
    pipeline.limit(caller).or_else(|refusal| pipeline.excuse(caller, Some(entry), refusal))?;
    let request = Request::new(caller.clone(), id.clone(), Door::Portal, serde_json::from_value(input)?);
    match pipeline.run(entry, request).await? {
        Outcome::Answered { result, .. } | Outcome::Executed { result, .. } => Ok(result),
        _ => Err(Error::internal(format!("{operation} was not carried out for a person"))),
    }
}

/// The link to a path such as `people`. It names no host, so the portal works under any name of the server.
pub fn href(services: &Services, path: &str) -> String {
    format!("{}/{path}", services.public_url.path().trim_end_matches('/'))
}

pub fn redirect(services: &Services, path: &str) -> Redirect {
    Redirect::to(&href(services, path))
}

fn occasion(services: &Services, correlation_id: CorrelationId) -> Occasion {
    Occasion { door: Door::Portal, correlation_id, now: services.clock.now() }
}

/// Shows a handler's error as a page, unless a script asked and wants the problem document.
async fn error_page(State(services): State<Arc<Services>>, headers: HeaderMap, response: Response) -> Response {
    let is_script = headers.get(header::ACCEPT).is_some_and(|accept| accept == "application/json");
    let Some(error) = response.extensions().get::<Error>().filter(|_| !is_script) else { return response };
    let title = match error.kind {
        Kind::NotFound => "Nothing here",
        Kind::PermissionDenied | Kind::InsufficientScope => "Not allowed",
        _ => "That did not work",
    };
    let body = html! {
        section.card {
            h1 { (title) }
            p { (error.message) }
            p.hint { (error.hint) }
            div.actions { a.button href=(href(&services, "")) { "Go to the start page" } }
        }
    };
    Page::new(&services, title, body).status(response.status()).into_response()
}
