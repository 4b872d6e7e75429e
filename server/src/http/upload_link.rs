//! An upload URL: a page to a browser, and the place for one file. Fetching the page does not use the link up.

use std::sync::{Arc, LazyLock};

use axum::{
    Json, Router,
    extract::{Path, Request, State},
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
    routing::{get, put},
};
use base64::prelude::{BASE64_STANDARD, Engine};
use placard_program::BlobHash;
use serde::Deserialize;

use super::upload;
use crate::{
    error::{Kind, Result},
    media::links::{Link, Receipt},
    services::Services,
};

const PAGE: &str = include_str!("upload_link/page.html");
const SCRIPT: &str = include_str!("upload_link/script.js");

static POLICY: LazyLock<String> = LazyLock::new(|| {
    let script = BASE64_STANDARD.encode(BlobHash::of(SCRIPT.as_bytes()).0);
    format!(
        "default-src 'none'; script-src 'sha256-{script}'; style-src 'unsafe-inline'; img-src data:; \
         connect-src 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
});

#[derive(Deserialize)]
struct Code {
    code: String,
}

pub fn routes(services: Arc<Services>) -> Router {
    Router::new()
        .route("/u/{code}", get(page).put(take).post(take))
        // Given a URL that ends in a slash, `curl -T` adds the file's name.
        .route("/u/{code}/{name}", put(take))
        .with_state(services)
}

async fn page(State(services): State<Arc<Services>>, Path(Code { code }): Path<Code>) -> Result<Response> {
    let (status, stage, heading) = match Link::find(&services, &code).await {
        Ok(link) => (StatusCode::OK, "choosing", link.name),
        Err(error) if error.kind == Kind::NotFound => (StatusCode::NOT_FOUND, "spent", error.message),
        Err(error) => return Err(error),
    };
    let heading = heading.replace('&', "&amp;").replace('<', "&lt;");
    // The heading goes in last, so that a name is never read for placeholders.
    let page = PAGE.replace("{stage}", stage).replace("{script}", SCRIPT).replace("{heading}", &heading);
    let headers = [(header::CONTENT_SECURITY_POLICY, POLICY.as_str()), (header::REFERRER_POLICY, "no-referrer")];
    Ok((status, headers, Html(page)).into_response())
}

async fn take(
    State(services): State<Arc<Services>>,
    Path(Code { code }): Path<Code>,
    request: Request,
) -> Result<Json<Receipt>> {
    let link = Link::find(&services, &code).await?;
    let (file, _) = upload::receive(&services, request).await?;
    link.take(&services, &file).await.map(Json)
}
