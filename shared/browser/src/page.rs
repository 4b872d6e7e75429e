//! The steps from an empty browser to a picture of a page.

use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use placard_program::PageView;
use placard_scene::{Rect, Size};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    proxy::Proxy,
    session::{Refusal, Session, Stage},
};

const SCRIPT: &str = concat!(include_str!("script/banners.js"), include_str!("script/area.js"));
/// How long a page that has been parsed gets for its pictures, and then for what its scripts ask for.
const LOADING: Duration = Duration::from_secs(20);
const SETTLING: Duration = Duration::from_secs(5);
/// How long a banner gets to leave.
const LEAVING: Duration = Duration::from_millis(700);
/// A longer page is cut off. A screen holds all of a snapshot decoded.
const MAX_SIDE: f32 = 16_384.0;
const MAX_PIXELS: f32 = 20e6;
/// How often the steps are begun again on a page that went on to another under them.
const ATTEMPTS: usize = 3;
const NO_PAGE: &str = "The address gives a file, not a page. Use import_media for it.";

/// What the script found.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Found {
    Area(Rect),
    ErrorPage,
    File,
    BadSelector,
    NoMatch,
    Hidden,
}

pub async fn shoot(session: &mut Session<'_>, view: &PageView, proxy: &Proxy) -> anyhow::Result<Vec<u8>> {
    open(session, view.viewport, proxy).await?;
    let navigation = session.call("Page.navigate", json!({ "url": view.url })).await?;
    refuse_bad_status(session)?;
    if navigation["isDownload"] == true {
        bail!(NO_PAGE);
    }
    if let Some(code) = navigation["errorText"].as_str().filter(|code| !code.is_empty()) {
        let failure = proxy.failure.lock().take().filter(|_| code.contains("SOCKS"));
        bail!(failure.unwrap_or_else(|| format!("The page cannot be loaded: {}.", code.trim_start_matches("net::"))));
    }
    for _ in 1..ATTEMPTS {
        match capture(session, view).await {
            Err(error) if error.is::<Refusal>() => {}
            outcome => return outcome,
        }
    }
    capture(session, view).await
}

/// Opens an empty page, whose requests all go through the proxy. Without `<-loopback>`, those to this machine would not.
async fn open(session: &mut Session<'_>, Size { width, height }: Size, proxy: &Proxy) -> anyhow::Result<()> {
    let route = json!({ "proxyServer": format!("socks5://{}", proxy.address), "proxyBypassList": "<-loopback>" });
    let context = &session.call("Target.createBrowserContext", route).await?["browserContextId"];
    session.call("Browser.setDownloadBehavior", json!({ "behavior": "deny", "browserContextId": context })).await?;
    let blank = json!({ "url": "about:blank", "browserContextId": context });
    let target = &session.call("Target.createTarget", blank).await?["targetId"];
    let attached = session.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true })).await?;
    session.page_session = Some(String::deserialize(&attached["sessionId"])?);
    session.main_frame = String::deserialize(target)?;
    let window = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
    for (method, params) in [
        ("Inspector.enable", json!({})),
        ("Page.enable", json!({})),
        ("Page.setLifecycleEventsEnabled", json!({ "enabled": true })),
        ("Network.enable", json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 0 })),
        ("Fetch.enable", json!({ "handleAuthRequests": true })),
        ("Emulation.setDeviceMetricsOverride", window),
    ] {
        session.call(method, params).await?;
    }
    session.stage = Stage::Begun;
    Ok(())
}

async fn capture(session: &mut Session<'_>, view: &PageView) -> anyhow::Result<Vec<u8>> {
    settle(session).await?;
    if view.dismisses_banners {
        if evaluate(session, "declineBanners()").await? == true {
            session.run(LEAVING, |_| false).await?;
            // Some pages load again once they have their answer.
            settle(session).await?;
        }
        evaluate(session, "hideBanners()").await?;
    }
    let found = evaluate(session, &format!("findArea({}, {})", json!(view.selector), view.is_whole)).await?;
    let selector = view.selector.as_deref().unwrap_or_default();
    let area = match Found::deserialize(found).ok().context("The page cannot be measured.")? {
        Found::Area(area) => area.snapped(),
        Found::ErrorPage => bail!("The page leads on to an address that cannot be loaded."),
        Found::File => bail!(NO_PAGE),
        Found::BadSelector => bail!("\"{selector}\" is not a CSS selector."),
        Found::NoMatch => bail!("Nothing on the page matches the selector \"{selector}\"."),
        Found::Hidden => bail!("What matches the selector \"{selector}\" is hidden, or has no size."),
    };
    if view.dismisses_banners {
        // One may have come late, or as the page was scrolled.
        evaluate(session, "hideBanners()").await?;
    }
    let width = area.w.clamp(1.0, MAX_SIDE);
    let height = area.h.clamp(1.0, MAX_SIDE.min((MAX_PIXELS / width).floor()));
    let mut wish = json!({ "format": "png" });
    if view.selector.is_some() || view.is_whole {
        wish["clip"] = json!({ "x": area.x, "y": area.y, "width": width, "height": height, "scale": 1 });
        wish["captureBeyondViewport"] = true.into();
    }
    let picture = session.call("Page.captureScreenshot", wish).await?;
    refuse_bad_status(session)?;
    BASE64_STANDARD.decode(picture["data"].as_str().unwrap_or_default()).ok().context("The browser gave no picture.")
}

/// Waits for the document, and then for a while for the rest. A dashboard may never stop asking for more.
async fn settle(session: &mut Session<'_>) -> anyhow::Result<()> {
    loop {
        session.run(LOADING, |session| session.stage >= Stage::Loaded).await?;
        session.run(SETTLING, |session| session.stage == Stage::Idle).await?;
        if session.stage >= Stage::Parsed {
            return refuse_bad_status(session);
        }
    }
}

fn refuse_bad_status(session: &Session<'_>) -> anyhow::Result<()> {
    match session.status {
        Some(status @ (401 | 403)) => bail!("The page answers HTTP {status}. It may need a token in a request header."),
        Some(status @ 400..) => bail!("The page answers HTTP {status}."),
        _ => Ok(()),
    }
}

/// Calls one of the script's functions, in a world of its own that the page's scripts cannot change.
async fn evaluate(session: &mut Session<'_>, call: &str) -> anyhow::Result<Value> {
    let world = session.call("Page.createIsolatedWorld", json!({ "frameId": session.main_frame })).await?;
    let expression = format!("(() => {{ {SCRIPT}\nreturn {call}; }})()");
    let context = &world["executionContextId"];
    let wish = json!({ "expression": expression, "contextId": context, "awaitPromise": true, "returnByValue": true });
    let mut answer = session.call("Runtime.evaluate", wish).await?;
    match answer.get("exceptionDetails") {
        Some(_) => Err(anyhow!("The address gives something other than a web page.")),
        None => Ok(answer["result"]["value"].take()),
    }
}
