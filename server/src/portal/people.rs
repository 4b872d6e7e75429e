//! The page of an organization's people: their roles, and invitations for more.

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
    href,
    parts::{Notice, confirmed, field, older, role_summary},
    redirect,
};
use crate::{
    access::{accounts::Account, invitations::Invitation},
    error::Result,
    operation::{Permission, Pipeline, Role},
};

const DONE: &[(&str, &str)] = &[
    ("update_account", "The role is changed."),
    ("remove_account", "The account is removed."),
    ("revoke_invitation", "The invitation is revoked."),
];

pub fn routes(pipeline: &Arc<Pipeline>) -> Router {
    let changing = |operation, id| post(move |desk, form| change(desk, form, operation, id));
    Router::new()
        .route("/people", get(show).post(invite))
        .route("/people/role", changing("update_account", "accountId"))
        .route("/people/remove", changing("remove_account", "accountId"))
        .route("/people/revoke", changing("revoke_invitation", "invitationId"))
        .with_state(pipeline.clone())
}

/// The roles that a visitor can give.
fn roles(visitor: &Visitor) -> impl Iterator<Item = Role> {
    Role::ALL.into_iter().filter(|role| *role <= visitor.current().caller.role)
}

fn account_row(desk: &Desk, visitor: &Visitor, account: &Account) -> Markup {
    let (caller, services) = (&visitor.current().caller, desk.services());
    let question = format!("{} loses access at once, as do their keys and connected apps.", account.name);
    html! {
        tr {
            td {
                b { (account.name) }
                @if account.id == caller.account { " " span.badge { "you" } }
                span.hint { @match &account.email { Some(email) => (email), None => "No sign-in; holds the owner key" } }
            }
            @if account.role <= caller.role {
                td {
                    form.actions method="post" action=(href(services, "people/role")) {
                        (visitor.csrf_field())
                        select name="role" aria-label={ "Role of " (account.name) } {
                            @for role in roles(visitor) { option selected[role == account.role] { (role.name()) } }
                        }
                        button.button name="id" value=(account.id) { "Save" }
                    }
                }
                td { (confirmed(visitor, "Remove", &question, &href(services, "people/remove"), &account.id)) }
            } @else {
                td colspan="2" { span.badge { (account.role.name()) } }
            }
        }
    }
}

fn invitation_row(desk: &Desk, visitor: &Visitor, invitation: &Invitation) -> Markup {
    let revoke = href(desk.services(), "people/revoke");
    html! {
        tr {
            td { b { (invitation.email) } span.hint { "Invited by " (invitation.invited_by) } }
            td { span.badge { (invitation.role.name()) } }
            td data-label="Expires" { (visitor.time(invitation.expires_at)) }
            td {
                @if invitation.role <= visitor.current().caller.role {
                    (confirmed(visitor, "Revoke", "The link will stop working.", &revoke, &invitation.id))
                }
            }
        }
    }
}

/// `sent` is the query, or a form that was refused.
async fn page(desk: &Desk, visitor: &Visitor, sent: &Fields, notice: Notice) -> Result<Page> {
    let accounts: Rows<Account> = desk.list(visitor, "list_accounts", sent.get("accounts")).await?;
    let invitations: Rows<Invitation> = desk.list(visitor, "list_invitations", sent.get("invitations")).await?;
    let chosen = sent.get("role").unwrap_or(Role::Editor.name());
    let body = html! {
        h1 { "People" }
        p.hint { "Who can sign in to " (visitor.current().organization_name) ", and what each can do." }
        (notice)
        section.card {
            h2 { "Accounts" }
            table {
                thead { tr { th { "Person" } th { "Role" } th { span.unseen { "Remove" } } } }
                tbody { @for account in &accounts.items { (account_row(desk, visitor, account)) } }
            }
            (older("accounts", accounts.next_cursor.as_deref()))
        }
        @if !invitations.items.is_empty() {
            section.card {
                h2 { "Open invitations" }
                table {
                    thead { tr { th { "Email" } th { "Role" } th { "Expires" } th { span.unseen { "Revoke" } } } }
                    tbody { @for invitation in &invitations.items { (invitation_row(desk, visitor, invitation)) } }
                }
                (older("invitations", invitations.next_cursor.as_deref()))
            }
        }
        form.card method="post" action=(href(desk.services(), "people")) {
            h2 { "Invite someone" }
            p.hint { "You get a link to pass on. It works once, within 7 days." }
            (visitor.csrf_field())
            (field("Email", "email", ("email", "off"), sent.text("email")))
            fieldset {
                legend { "Role" }
                @for role in roles(visitor) {
                    label.toggle {
                        input type="radio" name="role" value=(role.name()) checked[role.name() == chosen];
                        span { (role_summary(role)) }
                    }
                }
            }
            div.actions { button.button.primary { "Create invitation" } }
        }
    };
    Ok(Page::new(desk.services(), "People", body).for_visitor(visitor).status(notice.status()))
}

async fn show(desk: Desk, InQuery(query): InQuery, visitor: Visitor) -> Result<Page> {
    page(&desk, &visitor, &query, Notice::done(&query, DONE)).await
}

async fn invite(desk: Desk, Submitted { visitor, fields }: Submitted) -> Result<Page> {
    let input = json!({ "email": fields.get("email"), "role": fields.get("role") });
    match desk.call(&visitor, "create_invitation", input).await {
        Ok(new) => {
            let heading = format!("The invitation for {}", fields.text("email"));
            let advice = "Send them this link yourself. It is not shown again.";
            let secret = new["url"].as_str().unwrap_or_default().into();
            page(&desk, &visitor, &Fields::default(), Notice::Secret { heading, advice, secret }).await
        }
        Err(error) => page(&desk, &visitor, &fields, Notice::Failed(error)).await,
    }
}

/// Runs an operation on the object that the form names, which the operation knows as `id`.
async fn change(desk: Desk, form: Submitted, operation: &'static str, id: &'static str) -> Result<Response> {
    let input = json!({ id: form.get("id"), "role": form.get("role") });
    Ok(match desk.call(&form.visitor, operation, input).await {
        Ok(account) => {
            let is_own = form.get("id") == Some(&form.visitor.current().caller.account);
            let role = serde_json::from_value::<Role>(account["role"].clone())?;
            let has_left = is_own && (operation == "remove_account" || role < Permission::AccountManage.role());
            let onward = if has_left { String::new() } else { format!("people?done={operation}") };
            redirect(desk.services(), &onward).into_response()
        }
        Err(error) => page(&desk, &form.visitor, &Fields::default(), Notice::Failed(error)).await?.into_response(),
    })
}
