//! `/oauth/authorize`: where a person decides what an app gets.

mod page;
mod words;

use std::sync::Arc;

use axum::{
    Extension, Router,
    extract::{RawQuery, State},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use page::Consent;
use words::Words;

use super::{Submitted, Visitor, visitor::Membership};
use crate::{
    access::{
        credentials::Rights,
        oauth::{Authorization, Code, Fault, Parameters, consent},
    },
    error::Result,
    http::Correlation,
    id::LocationId,
    operation::{Level, Pipeline},
    services::Services,
};

pub fn routes(pipeline: &Arc<Pipeline>) -> Router {
    Router::new().route("/oauth/authorize", get(ask).post(decide)).with_state(pipeline.clone())
}

/// The app's request, which stays in the query and is checked afresh at each step, and the person's language.
async fn read(
    services: &Services,
    query: &str,
    headers: &HeaderMap,
) -> Result<(Authorization, &'static Words), Response> {
    let parameters = Parameters::parse(query.as_bytes());
    let words = Words::preferred(parameters.get("ui_locales"), headers);
    match Authorization::read(services, &parameters).await {
        Ok(asked) => Ok((asked, words)),
        Err(Fault::Request { error, back, is_trusted: true }) => {
            Err(Redirect::to(back.with_error(&error).as_str()).into_response())
        }
        Err(fault) => Err(page::refusal(services, words, &fault).into_response()),
    }
}

async fn ask(
    State(pipeline): State<Arc<Pipeline>>,
    visitor: Visitor,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Result<Response> {
    let (services, query, account) = (&pipeline.services, query.unwrap_or_default(), visitor.current());
    pipeline.limit(&account.caller)?;
    let (asked, words) = match read(services, &query, &headers).await {
        Ok(request) => request,
        Err(refusal) => return Ok(refusal),
    };
    let rights = Rights { level: Level::Read, areas: asked.areas.clone(), pin: None };
    let places = consent::places(services, &account.caller, "", None).await?;
    let consent =
        Consent { words, asked: &asked, visitor: &visitor, account, rights, places, search: "", mistake: None };
    Ok(consent.page(services, &query).into_response())
}

/// Allows or denies, or shows the page again for another organization or a search among its locations.
async fn decide(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(id): Correlation,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    form: Submitted,
) -> Result<Response> {
    let (services, query, visitor) = (&pipeline.services, query.unwrap_or_default(), &form.visitor);
    pipeline.limit(&visitor.current().caller)?;
    let (asked, words) = match read(services, &query, &headers).await {
        Ok(request) => request,
        Err(refusal) => return Ok(refusal),
    };
    let decision = form.fields.text("decision");
    if decision == "deny" {
        let refusal = Code::AccessDenied.because("The person did not allow it.");
        return Ok(Redirect::to(asked.back.with_error(&refusal).as_str()).into_response());
    }

    let is_switching = form.get("switch").is_some();
    let account = chosen_account(visitor, form.get("switch").or(form.get("organization")));
    let (is_gone, account) = (account.is_none(), account.unwrap_or(visitor.current()));
    let of_this_organization = |field| if is_switching { "" } else { form.fields.text(field).trim() };
    let (search, location) = (of_this_organization("search"), of_this_organization("location"));
    let mut rights = Rights {
        level: choice(form.fields.text("level")).unwrap_or(Level::Read).min(account.caller.level),
        areas: form.all("area").into_iter().filter_map(choice).collect(),
        pin: (!location.is_empty()).then(|| LocationId(location.into())),
    };
    let places = consent::places(services, &account.caller, search, rights.pin.clone()).await?;
    let mistake = if is_gone || (rights.pin.is_some() && places.chosen.is_none()) {
        Some(words.choice_is_gone)
    } else {
        (decision == "allow" && rights.areas.is_empty()).then_some(words.no_area)
    };
    if decision == "allow" && mistake.is_none() {
        let back = consent::allow(&pipeline, &account.caller, id, &asked, rights).await?;
        return Ok(Redirect::to(back.as_str()).into_response());
    }
    // Whoever searches for a location does not mean to leave the whole organization chosen.
    if let Some(first) = places.found.first().filter(|_| decision == "search" && !search.is_empty()) {
        rights.pin = Some(first.id.clone());
    }
    let status = if mistake.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    let consent = Consent { words, asked: &asked, visitor, account, rights, places, search, mistake };
    Ok(consent.page(services, &query).status(status).into_response())
}

fn chosen_account<'a>(visitor: &'a Visitor, organization: Option<&str>) -> Option<&'a Membership> {
    let Some(organization) = organization else { return Some(visitor.current()) };
    visitor.accounts.iter().find(|account| &*account.caller.scope.organization == organization)
}

/// A level or an area, by its name in JSON.
fn choice<T: serde::de::DeserializeOwned>(name: &str) -> Option<T> {
    serde_json::from_value(name.into()).ok()
}
