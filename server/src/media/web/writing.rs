//! Creating, changing and refreshing web links.

use std::time::Duration;

use placard_browser::Headers;
use placard_scene::{MediaKind, Size};
use reqwest::header::{HeaderName, HeaderValue};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{Link, LinkSettings, Refresh, snapshots};
use crate::{
    content,
    db::{Json, Tx},
    error::{Error, Result},
    id::MediaId,
    media::{Item, State, editing, files::FileId, labels::Labels},
    operation::{
        Call, Change, Class, Context, Name,
        Permission::{MediaCreate, MediaUpdate},
        Spec,
    },
};

/// How long a call waits for its snapshot.
const PATIENCE: Duration = Duration::from_secs(30);
const MAX_HEADERS: usize = 20;
const MAX_HEADER_BYTES: usize = 8192;
/// These belong to the connection, and a browser lets nobody set them.
const OWN_HEADERS: [&str; 8] =
    ["connection", "content-length", "host", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"];

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Choices {
    /// True for a page that only screens can reach. The server then never fetches it. At first false.
    on_screen_network: Option<bool>,
    /// The browser's window. At first 1920 by 1080; a smaller one makes the page's text larger.
    viewport: Option<Viewport>,
    /// How often the page is loaded again. At first 300.
    #[schemars(range(min = 5, max = 604_800))]
    refresh_seconds: Option<u32>,
    /// Keeps only the element that this CSS selector matches. Empty for all of the page.
    #[schemars(length(max = 500))]
    selector: Option<String>,
    /// Declines cookie banners, or else hides them. At first true.
    dismiss_cookie_banners: Option<bool>,
    /// Scrolls through a long page in this time. At first 0, for a page that stands still.
    #[schemars(range(max = 3600))]
    scroll_seconds: Option<u32>,
    /// All of its request headers, such as `Authorization`. They go to the page's own origin only, and are never shown.
    headers: Option<Headers>,
}

#[derive(Deserialize, JsonSchema)]
struct Viewport {
    /// In CSS pixels.
    #[schemars(range(min = 200, max = 4096))]
    width: u32,
    /// In CSS pixels.
    #[schemars(range(min = 200, max = 4096))]
    height: u32,
}

impl Choices {
    /// Writes those that are given, and has the page loaded.
    fn apply(self, cx: &mut Context, mut link: Link) -> Result<()> {
        let settings = &mut link.settings;
        settings.on_screen_network = self.on_screen_network.unwrap_or(settings.on_screen_network);
        settings.viewport = self.viewport.map_or(settings.viewport, |it| Size::new(it.width, it.height));
        settings.refresh_seconds = self.refresh_seconds.unwrap_or(settings.refresh_seconds);
        settings.selector = self.selector.or(settings.selector.take()).filter(|selector| !selector.trim().is_empty());
        settings.dismiss_cookie_banners = self.dismiss_cookie_banners.unwrap_or(settings.dismiss_cookie_banners);
        settings.scroll_seconds = self.scroll_seconds.or(settings.scroll_seconds).filter(|seconds| *seconds > 0);
        link.headers = self.headers.unwrap_or(link.headers);
        settings.header_names = link.headers.keys().cloned().collect();
        check_address(&settings.url)?;
        check_headers(&link.headers)?;
        if settings.on_screen_network {
            if !link.headers.is_empty() {
                let message = "A link on the screen's own network has no headers, as they would be sent to screens.";
                return Err(Error::invalid("headers", message, "Set `headers` to {}."));
            }
            if settings.selector.is_some() || settings.scroll_seconds.is_some() {
                cx.warn("A web display shows the page live, and neither crops nor scrolls it.".into());
            }
        } else {
            cx.services.outbound.check(&settings.url).map_err(|refusal| {
                let hint = format!("If screens can reach it, set `onScreenNetwork`. {}", refusal.hint);
                Error { hint, ..refusal }.with("field", "/url")
            })?;
            match cx.services.browser.find() {
                Err(lack) => cx.warn(lack.to_string()),
                Ok(_) if placard_browser::is_sandboxed() => {}
                Ok(_) => cx.warn("The server runs as root, so Chromium loads the page without its sandbox.".into()),
            }
        }
        link.renew(cx)
    }
}

fn check_address(url: &Url) -> Result<()> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Error::invalid("url", "Only http and https pages are shown.", "Upload a file instead."));
    }
    if !url.username().is_empty() || url.password().is_some() {
        let message = "The address holds a user name or password, which everyone who reads the link would see.";
        return Err(Error::invalid("url", message, "Send them as an `Authorization` header in `headers`."));
    }
    Ok(())
}

/// No message quotes a value, nor a name that is none, as that may be a whole header.
fn check_headers(headers: &Headers) -> Result<()> {
    let refuse = |message: String| Err(Error::invalid("headers", message, r#"Write {"Authorization": "Bearer …"}."#));
    if headers.len() > MAX_HEADERS || headers.iter().any(|(name, value)| name.len() + value.len() > MAX_HEADER_BYTES) {
        return refuse(format!("A link has at most {MAX_HEADERS} headers, of {MAX_HEADER_BYTES} bytes each."));
    }
    for (name, value) in headers {
        let Ok(name) = HeaderName::try_from(name) else {
            return refuse("A header's name has a space, a colon or another character that it must not.".into());
        };
        if OWN_HEADERS.contains(&name.as_str()) || name.as_str().starts_with("proxy-") {
            return refuse(format!("The header {name} is the browser's own."));
        }
        if HeaderValue::try_from(value).is_err() {
            return refuse(format!("The value of the header {name} has a line break or another control character."));
        }
    }
    Ok(())
}

fn link_of(tx: Tx, item: &Item) -> Result<Link> {
    let hint = "list_media with `kind` set to `web` lists the links.";
    Link::find(tx, &item.id)?
        .ok_or_else(|| Error::invalid("mediaId", format!("\"{}\" is no web link.", item.name), hint))
}

/// The item that a call has answered with, after a short wait for its snapshot.
async fn taken(answer: &Value, call: &Call) -> Result<Option<Item>> {
    let id = MediaId::deserialize(&answer["id"])?;
    Ok(Item::when(&call.services, &call.caller.scope, &id, PATIENCE, |item| !item.awaits_snapshot()).await.ok())
}

/// Adds a web page to the media library, of which the server keeps a fresh snapshot. Look at that with get_media. Once
/// it is `ready`, give its id to a `web` widget, a playlist or set_program.
#[derive(Deserialize, JsonSchema)]
pub struct CreateWebLink {
    /// The page's address.
    #[schemars(with = "String", length(max = 8000))]
    url: Url,
    /// What people call it.
    name: Name,
    #[serde(flatten)]
    choices: Choices,
    #[serde(flatten)]
    labels: Labels,
}

impl Change for CreateWebLink {
    const SPEC: Spec =
        Spec::new(Class::Propose, "create_web_link", "Add a web page", "POST /v1/web-links", Some(MediaCreate))
            .reaching_outside();
    type Output = Item;

    fn run(self, cx: &mut Context) -> Result<Item> {
        let id = self.labels.create(cx, &self.name)?;
        FileId::add(cx.tx, &id, State::Processing, cx.now)?.write(cx.tx, "kind = $3", &[&Json(MediaKind::Web)])?;
        let host = self.url.host_str().unwrap_or_default();
        cx.describe(format!("Add the web page \"{}\", at {host}, to the media library.", self.name));
        let settings = LinkSettings {
            url: self.url,
            on_screen_network: false,
            viewport: Size::new(1920, 1080),
            refresh_seconds: 300,
            selector: None,
            dismiss_cookie_banners: true,
            scroll_seconds: None,
            header_names: Vec::new(),
        };
        let (media_id, headers, refresh) = (id.clone(), Headers::new(), Refresh::default());
        self.choices.apply(cx, Link { media_id, settings, headers, generation: 0, refresh })?;
        editing::changed(cx, &id)
    }

    async fn finish(answer: &Value, call: &Call) -> Result<Option<Item>> {
        taken(answer, call).await
    }
}

/// Changes a web link's settings, and loads its page afresh. What is left out stays as it is, but an address on another
/// origin does not inherit the headers. To rename or archive it, use update_media.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateWebLink {
    /// The web link.
    media_id: MediaId,
    /// The item's version as you saw it. If it has changed since, nothing is written.
    expected_version: Option<u32>,
    /// The page's address.
    #[schemars(with = "Option<String>", length(max = 8000))]
    url: Option<Url>,
    #[serde(flatten)]
    choices: Choices,
}

impl Change for UpdateWebLink {
    const SPEC: Spec = Spec::new(
        Class::Propose,
        "update_web_link",
        "Change a web link",
        "PATCH /v1/web-links/{mediaId}",
        Some(MediaUpdate),
    )
    .destructive()
    .reaching_outside();
    type Output = Item;

    fn run(self, cx: &mut Context) -> Result<Item> {
        let item = editing::begin(cx, &self.media_id, self.expected_version)?;
        let mut link = link_of(cx.tx, &item)?;
        let url = self.url.unwrap_or_else(|| link.settings.url.clone());
        // Else whoever may edit a link could have its token sent to a site of their own.
        if url.origin() != link.settings.url.origin() && self.choices.headers.is_none() && !link.headers.is_empty() {
            link.headers.clear();
            cx.warn("Its headers are dropped, as the new address has another origin. Give them again.".into());
        }
        cx.describe(format!("Change the web link \"{}\", at {}.", item.name, url.host_str().unwrap_or_default()));
        link.settings.url = url;
        self.choices.apply(cx, link)?;
        editing::changed(cx, &item.id)
    }

    async fn finish(answer: &Value, call: &Call) -> Result<Option<Item>> {
        taken(answer, call).await
    }
}

/// Loads a web link's page now: on the server, or on each screen if it is on their network. The answer's `refresh` tells
/// how that went; while it is `pending`, wait with get_media.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RefreshWebLink {
    /// The web link.
    media_id: MediaId,
}

impl Change for RefreshWebLink {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "refresh_web_link",
        "Refresh a web link",
        "POST /v1/web-links/{mediaId}/refresh",
        Some(MediaUpdate),
    )
    .reaching_outside();
    type Output = Item;

    fn run(self, cx: &mut Context) -> Result<Item> {
        let item = editing::begin(cx, &self.media_id, None)?;
        let link = link_of(cx.tx, &item)?;
        let is_news = link.settings.on_screen_network || item.state == State::Failed;
        cx.describe(format!("Load the web page \"{}\" afresh.", item.name));
        cx.touched([snapshots::asked_again(&item.id)]);
        cx.reached(content::reached(cx.tx, &[item.id.to_string()])?);
        link.renew(cx)?;
        if is_news { editing::changed(cx, &item.id) } else { Item::get(cx.tx, &item.id) }
    }

    async fn finish(answer: &Value, call: &Call) -> Result<Option<Item>> {
        taken(answer, call).await
    }
}
