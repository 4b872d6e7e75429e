//! The page that lists reviews, and on which an admin sets holds.

use std::sync::Arc;

use axum::{
    Extension,
    extract::{RawQuery, State},
    response::Redirect,
};
use maud::{Markup, html};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::view::{Named, Review};
use crate::{
    error::Result,
    http::Correlation,
    id::CorrelationId,
    operation::{Permission, Pipeline},
    portal::{Fields, Page, Submitted, Visitor, call, href, parts::older, redirect},
    services::Services,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed<T> {
    items: Vec<T>,
    next_cursor: Option<String>,
}

async fn list<T: DeserializeOwned>(
    (pipeline, visitor, id): (&Pipeline, &Visitor, &CorrelationId),
    operation: &str,
    input: Value,
) -> Result<Listed<T>> {
    Ok(serde_json::from_value(call(pipeline, &visitor.current().caller, id, operation, input).await?)?)
}

pub async fn show(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(id): Correlation,
    RawQuery(query): RawQuery,
    visitor: Visitor,
) -> Result<Page> {
    let (query, asking) = (Fields::parse(query.unwrap_or_default().as_bytes()), (&*pipeline, &visitor, &id));
    let (services, caller) = (&pipeline.services, &visitor.current().caller);
    let waiting: Listed<Review> =
        list(asking, "list_reviews", json!({ "status": "pending", "cursor": query.get("waiting") })).await?;
    let ended: Listed<Review> =
        list(asking, "list_reviews", json!({ "status": "ended", "cursor": query.get("ended"), "limit": 20 })).await?;
    let holds = if caller.has(Permission::HoldManage) {
        let held = list(asking, "list_holds", json!({ "limit": 1000 })).await?.items;
        let locations = list(asking, "list_locations", json!({ "limit": 1000 })).await?.items;
        holds(services, &visitor, &held, locations)
    } else {
        html! {}
    };
    let body = html! {
        h1 { "Reviews" }
        p.hint { "What an assistant proposes changes nothing until an editor, admin or owner approves it." }
        section.card {
            h2 { "Waiting" }
            @if !caller.has(Permission::ReviewDecide) { p.hint { "Your role does not decide on reviews." } }
            @else if waiting.items.is_empty() { p.hint { "Nothing waits for a decision." } }
            @else { (table(services, &visitor, &waiting.items)) }
            (older("waiting", waiting.next_cursor.as_deref()))
        }
        @if !ended.items.is_empty() {
            section.card {
                h2 { "Earlier" }
                (table(services, &visitor, &ended.items))
                (older("ended", ended.next_cursor.as_deref()))
            }
        }
        (holds)
    };
    Ok(Page::new(services, "Reviews", body).for_visitor(&visitor))
}

fn table(services: &Services, visitor: &Visitor, reviews: &[Review]) -> Markup {
    html! {
        table {
            thead { tr { th { "Proposal" } th { "From" } th { "Displays" } th { "When" } th { "Status" } } }
            tbody {
                @for review in reviews {
                    tr {
                        td {
                            a href=(href(services, &format!("reviews/{}", review.id))) { (review.effect.summary) }
                            @if let Some(note) = &review.note { span.hint { (note) } }
                        }
                        td.whole { (review.proposer.app) span.hint { (review.proposer.account_name) } }
                        td data-label="Displays" { (review.effect.displays.count) }
                        td { (visitor.time(review.created_at)) }
                        td { (review.badge()) }
                    }
                }
            }
        }
    }
}

fn holds(services: &Services, visitor: &Visitor, held: &[Named], mut locations: Vec<Named>) -> Markup {
    let (action, organization) = (href(services, "reviews/holds"), &*visitor.current().caller.scope.organization);
    let is_held = |id: &str| held.iter().any(|hold| hold.id == id);
    locations.retain(|location| !is_held(&location.id));
    locations.sort_by_key(|location| location.name.to_lowercase());
    html! {
        section.card #holds {
            h2 { "Holds" }
            p.hint {
                "Under a hold every assistant only proposes, whatever it was granted. It then cannot delete, change "
                "campaigns, or start or end an emergency there."
            }
            @if !held.is_empty() {
                form method="post" action=(action) {
                    (visitor.csrf_field())
                    table { tbody {
                        @for hold in held {
                            tr {
                                td { @if hold.id == organization { "The whole organization" } @else { (hold.name) } }
                                td { div.confirm { button.button name="lift" value=(hold.id) { "Lift" } } }
                            }
                        }
                    } }
                }
            }
            @if !is_held(organization) {
                form method="post" action=(action) {
                    (visitor.csrf_field())
                    label.field {
                        span { "Where" }
                        select name="hold" {
                            option value=(organization) { "The whole organization" }
                            @for location in &locations { option value=(location.id) { (location.name) } }
                        }
                    }
                    div.actions { button.button { "Hold assistants" } }
                }
            }
        }
    }
}

pub async fn hold(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(id): Correlation,
    form: Submitted,
) -> Result<Redirect> {
    let caller = &form.visitor.current().caller;
    let (operation, place) =
        form.get("lift").map_or(("hold_assistants", form.fields.text("hold")), |id| ("lift_hold", id));
    let location = Some(place).filter(|place| *place != &*caller.scope.organization);
    call(&pipeline, caller, &id, operation, json!({ "locationId": location })).await?;
    Ok(redirect(&pipeline.services, "reviews#holds"))
}
