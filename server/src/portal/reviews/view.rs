//! A review as its page shows it.

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{
    clock::Time,
    operation::{Author, Door, count_of},
    portal::{Page, Visitor, href, parts::Notice},
    services::Services,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    pub id: String,
    status: String,
    operation: String,
    pub proposer: Author,
    pub note: Option<String>,
    pub effect: Effect,
    pub created_at: Time,
    expires_at: Time,
    ended_at: Option<Time>,
    decider: Option<Author>,
    reason: Option<String>,
    input: Option<Map<String, Value>>,
    file_bytes: Option<u64>,
    #[serde(default)]
    outdated: Vec<String>,
}

#[derive(Deserialize)]
pub struct Effect {
    pub summary: String,
    creates: Vec<Object>,
    replaces: Vec<Object>,
    pub displays: Reach,
    #[serde(default)]
    rules: Vec<Reading>,
    warnings: Vec<String>,
}

#[derive(Deserialize)]
struct Object {
    kind: String,
    name: String,
}

#[derive(Deserialize)]
pub struct Reach {
    pub count: usize,
    items: Vec<Named>,
}

#[derive(Deserialize)]
pub struct Named {
    pub id: String,
    pub name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reading {
    name: String,
    in_words: String,
    time_zone: String,
}

impl Review {
    fn is_waiting(&self) -> bool {
        self.status == "pending"
    }

    pub fn badge(&self) -> Markup {
        let status = if self.is_waiting() { "waiting".into() } else { self.status.replace('_', " ") };
        html! { span.badge { (status) } }
    }

    /// How to draw what it would show. Once that has changed, a picture would be of something else.
    pub fn drawing(&self) -> Option<(&'static str, Value)> {
        super::drawing(&self.operation, self.input.as_ref().filter(|_| self.outdated.is_empty())?)
    }

    /// `reason` is what the visitor has typed so far.
    pub fn page(&self, services: &Services, visitor: &Visitor, notice: &Notice, reason: &str) -> Page {
        let (by, here) = (&self.proposer, href(services, &format!("reviews/{}", self.id)));
        let body = html! {
            p { a href=(href(services, "reviews")) { "All reviews" } }
            h1 { (self.effect.summary) }
            p.hint {
                (self.badge()) " Proposed by the app " b { (by.app) } ", which acts for " b { (by.account_name) }
                @if by.door == Door::Mcp { ", over MCP" }
                ", on " (visitor.time(self.created_at)) "."
            }
            (notice)
            @if !self.outdated.is_empty() && !matches!(notice, Notice::Failed(_)) {
                p.error { b { "This can no longer be approved." } " " (self.outdated.join(" ")) }
            }
            @if let Some(ended_at) = self.ended_at { (self.ending(visitor, ended_at)) }
            @if let Some(note) = &self.note {
                section.card { h2 { "The app's note" } p { (note) } }
            }
            @if self.drawing().is_some() {
                section.card {
                    h2 { "What it would show" }
                    img.proposed src={ (here) "/picture" } alt="The proposed content";
                }
            }
            @if let Some(bytes) = self.file_bytes {
                section.card {
                    h2 { "The new file" }
                    // A file that is no picture then takes no room.
                    img.proposed src={ (here) "/file" } alt="";
                    p { a href={ (here) "/file" } { "Download it" } " (" (bytes.div_ceil(1000)) " KB)" }
                }
            }
            section.card { h2 { "Effect" } (self.effect()) }
            @if self.is_waiting() { (self.choices(visitor, &here, reason)) }
        };
        Page::new(services, "Reviews", body).for_visitor(visitor).status(notice.status())
    }

    fn ending(&self, visitor: &Visitor, at: Time) -> Markup {
        html! {
            section.card {
                h2 { "Outcome" }
                p {
                    (self.badge())
                    @if let Some(by) = &self.decider { " by " b { (by.account_name) } }
                    " on " (visitor.time(at))
                }
                @if let Some(reason) = &self.reason { p { (reason) } }
            }
        }
    }

    fn effect(&self) -> Markup {
        let Effect { creates, replaces, displays, rules, warnings, .. } = &self.effect;
        let names: Vec<_> = displays.items.iter().map(|display| &*display.name).collect();
        html! {
            @for warning in warnings { p.error { (warning) } }
            dl {
                dt { "Reaches" }
                dd {
                    @if displays.count == 0 { "No display" } @else {
                        b { (count_of(displays.count, "display")) } ": " (names.join(", "))
                        @if displays.count > names.len() { ", and " (displays.count - names.len()) " more" }
                    }
                }
                @for (verb, objects) in [("Creates", creates), ("Changes or replaces", replaces)] {
                    @if !objects.is_empty() {
                        dt { (verb) }
                        dd { @for object in objects { div { (object.name) " " span.badge { (object.kind) } } } }
                    }
                }
                @for rule in rules { dt { "Times of " (rule.name) } dd { (rule.in_words) " (" (rule.time_zone) ")" } }
                @for (field, value) in self.plain_fields() { dt { (in_words(field)) } dd { (value) } }
            }
            @if let Some(input) = &self.input {
                details {
                    summary { "The exact call" }
                    pre { (self.operation) " " (format!("{:#}", Value::Object(input.clone()))) }
                }
            }
        }
    }

    /// The fields of its input that a person can read as they are, such as the text of a quick post.
    fn plain_fields(&self) -> impl Iterator<Item = (&str, String)> {
        let fields =
            self.input.iter().flatten().filter(|(field, _)| !field.ends_with("Id") && !field.ends_with("Version"));
        fields.filter_map(|(field, value)| match value {
            Value::String(text) => Some((field.as_str(), text.clone())),
            Value::Number(_) | Value::Bool(_) => Some((field.as_str(), value.to_string())),
            _ => None,
        })
    }

    fn choices(&self, visitor: &Visitor, action: &str, reason: &str) -> Markup {
        html! {
            form.card method="post" action=(action) {
                h2 { "Your decision" }
                p.hint { "Nothing has changed yet. With no decision, it expires on " (visitor.time(self.expires_at)) "." }
                (visitor.csrf_field())
                label.field {
                    span { "Reason" }
                    textarea name="reason" rows="2" maxlength="1000" required { (reason) }
                    span.hint { "Needed to reject it or ask for changes. The app can read it." }
                }
                div.actions {
                    @if self.outdated.is_empty() {
                        button.button.primary name="decision" value="approve" formnovalidate { "Approve" }
                    }
                    button.button name="decision" value="changes" { "Ask for changes" }
                    button.button.danger name="decision" value="reject" { "Reject" }
                }
            }
        }
    }
}

/// Such as "Time zone" for `timeZone`.
fn in_words(field: &str) -> String {
    let spell = |(place, letter): (usize, char)| match place {
        0 => letter.to_uppercase().to_string(),
        _ if letter.is_uppercase() => format!(" {}", letter.to_lowercase()),
        _ => letter.into(),
    };
    field.char_indices().map(spell).collect()
}
