//! The start page: the addresses that a newcomer needs, and the organization's settings.

use std::sync::Arc;

use axum::{
    Router,
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use maud::html;
use serde_json::json;

use super::{
    Page, Submitted, Visitor,
    desk::Desk,
    forms::InQuery,
    parts::{Notice, field, role_summary},
    redirect,
};
use crate::{
    error::Result,
    operation::{Permission, Pipeline},
    services::Services,
};

pub fn routes(pipeline: &Arc<Pipeline>) -> Router {
    Router::new().route("/", get(show).post(save)).route("/switch", post(switch)).with_state(pipeline.clone())
}

fn page(services: &Services, visitor: &Visitor, notice: &Notice) -> Page {
    let account = visitor.current();
    let addresses = [
        ("Connect an assistant", "Add this as an MCP server. It gets only what you then grant it.", "mcp"),
        ("Add a screen", "Open this in the screen's browser. It shows a code to pair it with.", "d"),
    ];
    let body = html! {
        h1 { (account.organization_name) }
        p.hint { "Your role is " b { (account.caller.role.name()) } ". " (role_summary(account.caller.role)) }
        (notice)
        div.columns {
            @for (heading, advice, path) in addresses {
                section.card {
                    h2 { (heading) }
                    p.hint { (advice) }
                    div.copy { code { (services.url(path)) } button.button type="button" data-copy { "Copy" } }
                }
            }
        }
        @if account.caller.has(Permission::OrganizationManage) {
            form.card method="post" {
                h2 { "Organization" }
                p.hint { "Schedules are read in this time zone, unless a location or display has its own." }
                (visitor.csrf_field())
                div.columns {
                    (field("Name", "name", ("text", "off"), &account.organization_name))
                    label.field {
                        span { "Time zone" }
                        input name="timeZone" value=(String::from(account.time_zone.clone())) list="zones" required;
                    }
                }
                datalist #zones { @for zone in jiff::tz::db().available() { option value=(zone) {} } }
                div.actions { button.button.primary { "Save" } }
            }
        }
    };
    Page::new(services, &account.organization_name, body).for_visitor(visitor).status(notice.status())
}

async fn show(desk: Desk, InQuery(query): InQuery, visitor: Visitor) -> Page {
    page(desk.services(), &visitor, &Notice::done(&query, &[("saved", "The organization is saved.")]))
}

async fn save(desk: Desk, form: Submitted) -> Response {
    let input = json!({ "name": form.get("name"), "timeZone": form.get("timeZone") });
    match desk.call(&form.visitor, "update_organization", input).await {
        Ok(_) => redirect(desk.services(), "?done=saved").into_response(),
        Err(error) => page(desk.services(), &form.visitor, &Notice::Failed(error)).into_response(),
    }
}

async fn switch(desk: Desk, form: Submitted) -> Result<Redirect> {
    form.visitor.signed_in.switch(desk.services(), form.fields.text("to")).await?;
    Ok(redirect(desk.services(), ""))
}
