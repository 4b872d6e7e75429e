//! The web display's pages and files. Fetching a page changes nothing and tells nothing: only its check-in does.

use std::sync::{Arc, LazyLock};

use axum::{
    Router,
    extract::{Path, State},
    http::{Uri, header},
    response::{Html, IntoResponse, Response},
    routing::get,
};
use include_dir::{Dir, include_dir};
use placard_program::BlobHash;

use crate::{secret, services::Services};

static SCRIPTS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../player/web/script");
const PAGE: &str = include_str!("../../../player/web/page.html");
const PAIRING_GUIDE: &str = include_str!("../../../player/web/pair.html");
const WORKER: &str = include_str!("../../../player/web/worker/worker.js");
const JAVASCRIPT: &str = "text/javascript; charset=utf-8";
/// A live web page is framed, and probed before it is loaded again. Its address is not known when this is sent.
const POLICY: &str = "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; frame-src http: https:; \
                      connect-src 'self' http: https:; base-uri 'none'";

/// A file whose path carries its hash, so that no cache can serve an old one.
struct Asset {
    /// How pages and the worker name it.
    placeholder: &'static str,
    path: String,
    content_type: &'static str,
    bytes: Vec<u8>,
}

static ASSETS: LazyLock<[Asset; 3]> = LazyLock::new(|| {
    let asset = |placeholder, extension, content_type, bytes: Vec<u8>| {
        let path = format!("display/{:.16}.{extension}", BlobHash::of(&bytes).to_string());
        Asset { placeholder, path, content_type, bytes }
    };
    let sources = SCRIPTS.files().flat_map(|file| file.contents());
    let script = b"(function () {\n'use strict';\n".iter().chain(sources).chain(b"})();\n").copied().collect();
    [
        asset("{script}", "js", JAVASCRIPT, script),
        asset("{styles}", "css", "text/css; charset=utf-8", include_bytes!("../../../player/web/styles.css").into()),
        asset("{video}", "mp4", "video/mp4", include_bytes!("../../../player/web/awake.mp4").into()),
    ]
});

pub fn routes(services: Arc<Services>) -> Router {
    let mut router = Router::new()
        .route("/pair/{code}", get(pairing_guide))
        .route("/display-worker.js", get(async || ([(header::CONTENT_TYPE, JAVASCRIPT)], filled(WORKER, &[]))));
    // A remote's keyboard may be stuck in capitals, and some browsers add a slash.
    for start in ["/d", "/D"] {
        for rest in ["", "/", "/{code}", "/{code}/"] {
            router = router.route(&format!("{start}{rest}"), get(display));
        }
    }
    for Asset { path, content_type, bytes, .. } in &*ASSETS {
        let headers =
            [(header::CONTENT_TYPE, *content_type), (header::CACHE_CONTROL, "public, max-age=31536000, immutable")];
        router = router.route(&format!("/{path}"), get(async move || (headers, bytes.as_slice())));
    }
    router.with_state(services)
}

async fn display(uri: Uri, code: Option<Path<String>>) -> Response {
    let link = code.map(|code| secret::as_issued(&code)).unwrap_or_default();
    page(PAGE, &uri, &[("{link}", &link), ("{version}", env!("CARGO_PKG_VERSION"))])
}

async fn pairing_guide(State(services): State<Arc<Services>>, uri: Uri, Path(code): Path<String>) -> Response {
    let server = services.url("").trim_end_matches('/').replace('&', "&amp;");
    page(PAIRING_GUIDE, &uri, &[("{code}", &secret::as_issued(&code)), ("{server}", &server)])
}

/// A page whose addresses are relative, so that it works at whichever address and sub-path it was reached.
fn page(template: &str, uri: &Uri, values: &[(&str, &str)]) -> Response {
    let root = format!("./{}", "../".repeat(uri.path().matches('/').count() - 1));
    let headers = [(header::CONTENT_SECURITY_POLICY, POLICY), (header::REFERRER_POLICY, "no-referrer")];
    (headers, Html(filled(template, &[values, &[("{root}", &root)]].concat()))).into_response()
}

fn filled(template: &str, values: &[(&str, &str)]) -> String {
    let assets = ASSETS.iter().map(|asset| (asset.placeholder, asset.path.as_str()));
    assets.chain(values.iter().copied()).fold(template.to_owned(), |text, (name, value)| text.replace(name, value))
}
