//! The page of an organization's API keys.

use std::sync::Arc;

use axum::{
    Router,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;

use super::{
    Fields, Page, Submitted, Visitor,
    desk::{Desk, Rows},
    forms::InQuery,
    href,
    parts::{Notice, confirmed, field, older},
    redirect,
};
use crate::{
    access::keys::Key,
    error::Result,
    operation::{Area, Level, Pipeline},
};

const LEVELS: [(Level, &str, &str); 3] = [
    (Level::Read, "Read", "It can look, and change nothing."),
    (Level::Propose, "Propose", "It makes drafts. A person decides its other changes."),
    (Level::Manage, "Manage", "Its changes apply at once."),
];

#[derive(Deserialize)]
struct Place {
    id: String,
    name: String,
}

pub fn routes(pipeline: &Arc<Pipeline>) -> Router {
    Router::new()
        .route("/keys", get(show).post(create))
        .route("/keys/revoke", post(revoke))
        .with_state(pipeline.clone())
}

fn row(desk: &Desk, visitor: &Visitor, key: &Key) -> Markup {
    let areas = match key.areas.iter().map(|area| area.title()).collect::<Vec<_>>() {
        all if all.len() == Area::all().count() => "Every area, and administration".into(),
        _ if key.areas.iter().eq(&Area::OF_SIGNAGE) => "Every area".into(),
        some => some.join(", "),
    };
    let (question, revoke) = ("Whatever uses this key stops working at once.", href(desk.services(), "keys/revoke"));
    html! {
        tr {
            td { b { (key.name) } span.hint { "Acts for " (key.account_name) } }
            td { span.badge { (key.level.name()) } }
            td { (areas) @if let Some(location) = &key.location_name { span.hint { "Only at " (location) } } }
            td data-label="Last used" { (visitor.time_or_never(key.last_used_at)) }
            td { (confirmed(visitor, "Revoke", question, &revoke, &key.id)) }
        }
    }
}

/// The form that creates a key, or another credential with a name and rights.
pub(super) async fn form(
    desk: &Desk,
    visitor: &Visitor,
    (path, heading, button): (&str, &str, &str),
    areas: &[Area],
    sent: &Fields,
) -> Result<Markup> {
    let places = desk.call(visitor, "list_locations", json!({ "limit": 1000 })).await?;
    let mut places = serde_json::from_value::<Rows<Place>>(places)?.items;
    places.sort_by_cached_key(|place| place.name.to_lowercase());
    let is_new = sent.get("level").is_none();
    Ok(html! {
        form.card method="post" action=(href(desk.services(), path)) {
            h2 { (heading) }
            p.hint { "It acts for you, and can never do more than your role allows." }
            (visitor.csrf_field())
            div.columns {
                (field("Name", "name", ("text", "off"), sent.text("name")))
                label.field {
                    span { "Location" }
                    select name="locationId" {
                        option value="" { "The whole organization" }
                        @for Place { id, name } in places {
                            option value=(id) selected[sent.text("locationId") == id] { (name) }
                        }
                    }
                }
            }
            div.columns {
                fieldset {
                    legend { "Level" }
                    @for (level, title, meaning) in LEVELS {
                        label.toggle {
                            input type="radio" name="level" value=(level.name())
                                checked[sent.get("level").unwrap_or(Level::Read.name()) == level.name()];
                            span { (title) span.hint { (meaning) } }
                        }
                    }
                }
                fieldset {
                    legend { "Areas" }
                    @for &area in areas {
                        @let name = json!(area).as_str().unwrap_or_default().to_owned();
                        @let is_on = if is_new { area != Area::Administration } else { sent.all("area").contains(&&*name) };
                        label.toggle { input type="checkbox" name="area" value=(name) checked[is_on]; span { (area.title()) } }
                    }
                }
            }
            div.actions { button.button.primary { (button) } }
        }
    })
}

/// `sent` is the query, or a form that was refused.
async fn page(desk: &Desk, visitor: &Visitor, sent: &Fields, notice: Notice) -> Result<Page> {
    let keys: Rows<Key> = desk.list(visitor, "list_api_keys", sent.get("cursor")).await?;
    let form = form(desk, visitor, ("keys", "Create a key", "Create key"), &Vec::from_iter(Area::all()), sent).await?;
    let body = html! {
        h1 { "Keys" }
        p.hint { "An API key lets a script or an assistant act without signing in." }
        (notice)
        @if !keys.items.is_empty() {
            section.card {
                h2 { "API keys" }
                table {
                    thead {
                        tr { th { "Name" } th { "Level" } th { "Reaches" } th { "Last used" } th { span.unseen { "Revoke" } } }
                    }
                    tbody { @for key in &keys.items { (row(desk, visitor, key)) } }
                }
                (older("cursor", keys.next_cursor.as_deref()))
            }
        }
        (form)
    };
    Ok(Page::new(desk.services(), "Keys", body).for_visitor(visitor).status(notice.status()))
}

async fn show(desk: Desk, InQuery(query): InQuery, visitor: Visitor) -> Result<Page> {
    page(&desk, &visitor, &query, Notice::done(&query, &[("revoked", "The key is revoked.")])).await
}

/// What that form asks for.
pub(super) fn input(fields: &Fields) -> serde_json::Value {
    json!({
        "name": fields.get("name"),
        "level": fields.get("level"),
        "areas": fields.all("area"),
        "locationId": fields.get("locationId").filter(|id| !id.is_empty()),
    })
}

async fn create(desk: Desk, Submitted { visitor, fields }: Submitted) -> Result<Page> {
    match desk.call(&visitor, "create_api_key", input(&fields)).await {
        Ok(new) => {
            let (heading, advice) =
                (format!("The key \"{}\"", fields.text("name")), "Copy it now. It is not shown again.");
            let secret = new["key"].as_str().unwrap_or_default().into();
            page(&desk, &visitor, &Fields::default(), Notice::Secret { heading, advice, secret }).await
        }
        Err(error) => page(&desk, &visitor, &fields, Notice::Failed(error)).await,
    }
}

async fn revoke(desk: Desk, form: Submitted) -> Result<Response> {
    Ok(match desk.call(&form.visitor, "revoke_api_key", json!({ "keyId": form.get("id") })).await {
        Ok(_) => redirect(desk.services(), "keys?done=revoked").into_response(),
        Err(error) => page(&desk, &form.visitor, &Fields::default(), Notice::Failed(error)).await?.into_response(),
    })
}
