//! The consent page's markup. It needs no script: a search or a change of organization posts the form back.

use axum::http::StatusCode;
use maud::{Markup, html};
use url::Url;

use super::words::Words;
use crate::{
    access::{
        credentials::Rights,
        oauth::{self, Authorization, Fault, consent::Places},
    },
    portal::{Page, Visitor, href, visitor::Membership},
    services::Services,
};

pub struct Consent<'a> {
    pub words: &'static Words,
    pub asked: &'a Authorization,
    pub visitor: &'a Visitor,
    /// The organization and the rights that are chosen so far.
    pub account: &'a Membership,
    pub rights: Rights,
    pub places: Places,
    pub search: &'a str,
    pub mistake: Option<&'static str>,
}

/// A sentence with a name in its place. A name's writing direction cannot spill over into the sentence.
fn filled(sentence: &str, name: &str) -> Markup {
    let (before, after) = sentence.split_once("{}").unwrap_or((sentence, ""));
    html! { (before) b { bdi { (name) } } (after) }
}

impl Consent<'_> {
    pub fn page(&self, services: &Services, query: &str) -> Page {
        let Self { words, asked, visitor, .. } = self;
        let back = &asked.back.address;
        let returns = if back.scheme() == "https" { words.returns_to_site } else { words.returns_to_program };
        let body = html! {
            form.card method="post" action={ (href(services, "oauth/authorize")) "?" (query) } {
                // The Enter key presses a form's first button, which must not be one that grants.
                button hidden name="decision" value="search" {}
                (visitor.csrf_field())
                h1 { (filled(words.heading, &asked.app)) }
                p.hint {
                    @if let Some(host) = &asked.publisher { (filled(words.published_by, host)) } @else { (words.self_named) }
                }
                @if let Some(mistake) = self.mistake { p.error role="alert" { (mistake) } }
                (self.organization())
                (self.location())
                (self.rights())
                p.return { (filled(returns, &oauth::destination(back))) }
                div.actions {
                    button.button name="decision" value="deny" { (words.deny) }
                    button.button.primary name="decision" value="allow" { (words.allow) }
                }
            }
            p.hint { (filled(words.signed_in_as, &visitor.email)) }
        };
        // Browsers hold every redirect after a form to this policy, also those by which the app sends them on. A
        // policy cannot name an IPv6 host either, so it names schemes.
        let page = Page::new(services, words.title, body).language(words.tag).form_action("https:");
        if back.scheme() == "https" { page } else { page.form_action(&format!("{}:", back.scheme())) }
    }

    fn organization(&self) -> Markup {
        let chosen = &self.account.caller.scope.organization;
        html! {
            fieldset {
                legend { (self.words.organization) }
                input type="hidden" name="organization" value=(chosen);
                @if let [only] = &self.visitor.accounts[..] {
                    (only.organization_name)
                } @else {
                    div.actions {
                        @for account in &self.visitor.accounts {
                            @let id = &account.caller.scope.organization;
                            button.button name="switch" value=(id) aria-pressed=(id == chosen) { (account.organization_name) }
                        }
                    }
                }
            }
        }
    }

    fn location(&self) -> Markup {
        let Self { words, places: Places { found, count, chosen }, search, .. } = self;
        let (left_out, is_searched) = (count - found.len(), !search.is_empty());
        let unlisted = chosen.iter().filter(|chosen| found.iter().all(|place| place.id != chosen.id));
        html! {
            div.field {
                label for="location" { (words.location) }
                @if left_out > 0 || is_searched {
                    div.search {
                        input type="search" name="search" value=(search) maxlength="200"
                            placeholder=(words.find_location) aria-label=(words.find_location);
                        button.button name="decision" value="search" { (words.search) }
                    }
                }
                select #location name="location" autofocus[is_searched] {
                    option value="" { (words.all_locations) }
                    @for place in unlisted.chain(found) {
                        option value=(place.id) selected[self.rights.pin.as_ref() == Some(&place.id)] {
                            @if let Some(parent) = &place.parent { (parent) " › " }
                            (place.name)
                        }
                    }
                }
                @if left_out > 0 { span.hint { (filled(words.more_locations, &left_out.to_string())) } }
                @if is_searched && found.is_empty() { span.hint role="alert" { b { (words.no_location_found) } } }
                @if *count > 0 { span.hint { (words.location_hint) } }
            }
        }
    }

    fn rights(&self) -> Markup {
        let Self { words, rights, account, .. } = self;
        html! {
            fieldset {
                legend { (words.level) }
                @for (level, name, sentence) in words.levels {
                    @let is_beyond = level > account.caller.level;
                    label.toggle {
                        input type="radio" name="level" value=(level.name()) checked[level == rights.level] disabled[is_beyond];
                        span { (name) span.hint { (if is_beyond { words.beyond_role } else { sentence }) } }
                    }
                }
            }
            fieldset {
                legend { (words.area) }
                @for (area, name, sentence) in words.areas {
                    label.toggle {
                        input type="checkbox" role="switch" name="area" value=[serde_json::json!(area).as_str()] checked[rights.areas.contains(&area)];
                        span { (name) span.hint { (sentence) } }
                    }
                }
            }
        }
    }
}

/// Says why nothing can be granted. It sends the browser nowhere.
pub fn refusal(services: &Services, words: &'static Words, fault: &Fault) -> Page {
    let (sentence, error, onward): (_, _, Option<Url>) = match fault {
        Fault::Client(error) => (words.unknown_app, Some(error), None),
        Fault::Redirect => (words.unknown_return, None, None),
        Fault::Request { error, back, .. } => (words.faulty_request, Some(error), Some(back.with_error(error))),
    };
    let body = html! {
        section.card {
            h1 { (words.refused) }
            p { (sentence) }
            @if let Some(error) = error {
                details { summary.hint { (words.for_developers) } pre lang="en" { (error.message) " " (error.hint) } }
            }
            @if let Some(onward) = onward {
                p { a href=(onward) { (filled(words.go_back_to, &oauth::destination(&onward))) } }
            }
        }
    };
    Page::new(services, words.refused, body).language(words.tag).status(StatusCode::BAD_REQUEST)
}
