//! The portal's files. Each path carries its file's hash, so that no cache can serve an old one.

use std::sync::LazyLock;

use axum::{Router, http::header, routing::get};
use placard_program::BlobHash;

pub struct Asset {
    pub path: String,
    content_type: &'static str,
    text: &'static str,
}

macro_rules! asset {
    ($name:literal, $content_type:literal) => {
        LazyLock::new(|| {
            let text = include_str!(concat!("assets/", $name));
            let path = format!("portal/{:.16}-{}", BlobHash::of(text.as_bytes()).to_string(), $name);
            Asset { path, content_type: $content_type, text }
        })
    };
}

pub static STYLES: LazyLock<Asset> = asset!("styles.css", "text/css; charset=utf-8");
pub static SCRIPT: LazyLock<Asset> = asset!("script.js", "text/javascript; charset=utf-8");
pub static ICON: LazyLock<Asset> = asset!("icon.svg", "image/svg+xml");

pub fn routes() -> Router {
    [&*STYLES, &*SCRIPT, &*ICON].into_iter().fold(Router::new(), |router, asset| {
        let headers = [
            (header::CONTENT_TYPE, asset.content_type),
            (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        ];
        router.route(&format!("/{}", asset.path), get(async move || (headers, asset.text)))
    })
}
