//! `/apps`: the apps that people have connected, and the service clients.

use std::sync::Arc;

use axum::{
    Router,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use maud::{Markup, html};
use serde_json::json;

use super::{
    Fields, Page, Submitted, Visitor,
    desk::{Desk, Rows},
    forms::InQuery,
    href, keys,
    parts::{self, Notice},
    redirect,
};
use crate::{
    access::oauth::{
        self,
        apps::{AppKind, ConnectedApp},
    },
    error::Result,
    operation::{Area, Permission::AppManage, Pipeline},
    services::Services,
};

pub fn routes(pipeline: &Arc<Pipeline>) -> Router {
    Router::new()
        .route("/apps", get(show).post(create))
        .route("/apps/disconnect", post(disconnect))
        .with_state(pipeline.clone())
}

/// `sent` is the query, or a form that was refused.
async fn page(desk: &Desk, visitor: &Visitor, sent: &Fields, notice: Notice) -> Result<Page> {
    let (services, caller) = (desk.services(), &visitor.current().caller);
    let Rows { items: apps, next_cursor } = desk.list(visitor, "list_connected_apps", sent.get("cursor")).await?;
    let service_form = if caller.has(AppManage) {
        let labels = ("apps", "Create a service client", "Create service client");
        keys::form(desk, visitor, labels, &Area::OF_SIGNAGE, sent).await?
    } else {
        Markup::default()
    };
    let body = html! {
        h1 { "Connected apps" }
        p.hint {
            (if caller.has(AppManage) { "Everyone's apps in this organization." } else { "The apps that you have connected." })
            " To connect one, give it the address " code { (services.url("mcp")) } "."
        }
        (notice)
        section.card {
            @if apps.is_empty() {
                p.hint { "No app is connected." }
            } @else {
                table {
                    thead { tr { th { "App" } th { "Access" } th { "Connected by" } th { "Last used" } th { span.unseen { "Actions" } } } }
                    tbody { @for app in &apps { (row(services, visitor, app)) } }
                }
                (parts::older("cursor", next_cursor.as_deref()))
            }
        }
        (service_form)
    };
    Ok(Page::new(services, "Connected apps", body).for_visitor(visitor).status(notice.status()))
}

fn row(services: &Services, visitor: &Visitor, app: &ConnectedApp) -> Markup {
    let areas: Vec<_> = app.areas.iter().map(|area| area.title()).collect();
    let back = app.redirect_uri.as_ref().and_then(|address| address.parse().ok());
    let question = format!("{} loses its access at once.", app.name);
    html! {
        tr {
            td.wide {
                b { bdi { (app.name) } }
                @if app.kind == AppKind::Service { span.hint { "Service client" } }
                @if let Some(back) = back { span.hint { (oauth::destination(&back)) } }
            }
            td {
                span.badge { (app.level.name()) }
                @if let Some(location) = &app.location_name { " at " (location) }
                span.hint { @if areas.len() == Area::OF_SIGNAGE.len() { "Every area" } @else { (areas.join(", ")) } }
            }
            td data-label="Connected by" { (app.connected_by) span.hint { (visitor.time(app.created_at)) } }
            td data-label="Last used" { (visitor.time_or_never(app.last_used_at)) }
            td { (parts::confirmed(visitor, "Disconnect", &question, &href(services, "apps/disconnect"), &app.id)) }
        }
    }
}

async fn show(desk: Desk, InQuery(query): InQuery, visitor: Visitor) -> Result<Page> {
    page(&desk, &visitor, &query, Notice::done(&query, &[("disconnected", "The app is disconnected.")])).await
}

async fn create(desk: Desk, Submitted { visitor, fields }: Submitted) -> Result<Page> {
    match desk.call(&visitor, "create_service_client", keys::input(&fields)).await {
        Ok(new) => {
            let [id, secret] = ["clientId", "clientSecret"].map(|field| new[field].as_str().unwrap_or_default());
            let notice = Notice::Secret {
                heading: format!("The service client \"{}\"", fields.text("name")),
                advice: "Copy its id and secret now. Neither is shown again.",
                secret: format!("client_id={id}&client_secret={secret}"),
            };
            page(&desk, &visitor, &Fields::default(), notice).await
        }
        Err(error) => page(&desk, &visitor, &fields, Notice::Failed(error)).await,
    }
}

async fn disconnect(desk: Desk, form: Submitted) -> Result<Response> {
    Ok(match desk.call(&form.visitor, "disconnect_app", json!({ "connectedAppId": form.get("id") })).await {
        Ok(_) => redirect(desk.services(), "apps?done=disconnected").into_response(),
        Err(error) => page(&desk, &form.visitor, &Fields::default(), Notice::Failed(error)).await?.into_response(),
    })
}
