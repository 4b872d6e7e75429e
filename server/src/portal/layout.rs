//! The frame round every page: its head, its navigation and its security headers.

use axum::{
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use maud::{DOCTYPE, Markup, html};

use super::{Visitor, assets, href};
use crate::{operation::Permission, services::Services};

/// The pages of the navigation, and the permission without which each is left out.
const SECTIONS: &[(&str, &str, Option<Permission>)] = &[
    ("Reviews", "reviews", None),
    ("Connected apps", "apps", None),
    ("People", "people", Some(Permission::AccountManage)),
    ("Keys", "keys", Some(Permission::KeyManage)),
    ("Account", "account", None),
];

/// A whole page. Without a visitor it is one narrow column.
pub struct Page {
    root: String,
    title: String,
    body: Markup,
    language: &'static str,
    status: StatusCode,
    navigation: Option<Markup>,
    form_actions: String,
}

impl Page {
    /// `body` brings its own heading.
    pub fn new(services: &Services, title: &str, body: Markup) -> Self {
        Self {
            root: href(services, ""),
            title: title.into(),
            body,
            language: "en",
            status: StatusCode::OK,
            navigation: None,
            form_actions: "'self'".into(),
        }
    }

    pub fn language(self, tag: &'static str) -> Self {
        Self { language: tag, ..self }
    }

    pub fn status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    /// Lets the page's forms lead, also by a redirect, to one more source.
    pub fn form_action(self, source: &str) -> Self {
        // Anything else could add a source or a directive.
        let is_one_source = source.chars().all(|c| c.is_ascii_graphic() && !matches!(c, ';' | ','));
        if is_one_source { Self { form_actions: format!("{} {source}", self.form_actions), ..self } } else { self }
    }

    /// Adds the navigation.
    pub fn for_visitor(self, visitor: &Visitor) -> Self {
        let (root, current) = (&self.root, visitor.current());
        let sections = SECTIONS.iter().filter(|(.., needs)| needs.is_none_or(|needs| current.caller.has(needs)));
        let navigation = html! {
            nav aria-label="Main" {
                @for (label, path, _) in sections {
                    a href={ (root) (path) } aria-current=[(*label == self.title).then_some("page")] { (label) }
                }
            }
            details.menu {
                summary { span { (current.organization_name) } }
                form.sheet method="post" action={ (root) "switch" } {
                    (visitor.csrf_field())
                    p { b { (visitor.name) } br; span.hint { (visitor.email) } }
                    @for account in &visitor.accounts {
                        @let id = &account.caller.scope.organization;
                        button name="to" value=(id) aria-current=[(*id == current.caller.scope.organization).then_some("true")] {
                            span { (account.organization_name) }
                            span.badge { (account.caller.role.name()) }
                        }
                    }
                    hr;
                    button formaction={ (root) "sign-out" } { "Sign out" }
                }
            }
        };
        Self { navigation: Some(navigation), ..self }
    }
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        let root = &self.root;
        let document = html! {
            (DOCTYPE)
            html lang=(self.language) {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="robots" content="noindex";
                    title { (self.title) " · Placard" }
                    link rel="icon" href={ (root) (assets::ICON.path) };
                    link rel="stylesheet" href={ (root) (assets::STYLES.path) };
                    script type="module" src={ (root) (assets::SCRIPT.path) } {}
                }
                body.narrow[self.navigation.is_none()] {
                    header.top {
                        a.brand href=(root) { img src={ (root) (assets::ICON.path) } alt=""; "Placard" }
                        @if let Some(navigation) = &self.navigation { (navigation) }
                    }
                    main { (self.body) }
                }
            }
        };
        let policy = format!(
            "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self' data:; \
             form-action {}; base-uri 'none'; frame-ancestors 'none'",
            self.form_actions
        );
        // With `no-referrer`, browsers would send the page's own forms with `Origin: null`.
        let headers = [(header::CONTENT_SECURITY_POLICY, &*policy), (header::REFERRER_POLICY, "same-origin")];
        (self.status, headers, document).into_response()
    }
}
