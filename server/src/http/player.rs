//! The routes that screens call.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    Json, Router,
    body::Body,
    extract::{ConnectInfo, FromRequestParts, Path, Query, State},
    http::{HeaderMap, StatusCode, header, request::Parts},
    middleware::map_response,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use placard_program::{
    BlobHash,
    checkin::{Answer, BLOBS_PATH, CAPTURES_PATH, CHECK_IN_PATH, Capture},
};

use crate::{
    checkin::{Screen, Screens, Stream},
    error::{Error, Result},
};

const MAX_CHECK_IN_BYTES: usize = 512 << 10;
const MAX_CAPTURE_BYTES: usize = 64 << 20;

pub fn routes(screens: Arc<Screens>) -> Router {
    Router::new()
        .route(&format!("/{CHECK_IN_PATH}"), post(check_in))
        .route(&format!("/{BLOBS_PATH}/{{hash}}"), get(blob))
        .route("/v1/player/streams/{hash}", get(stream_address))
        .route("/v1/player/streams/{hash}/{display}/{pass}/sound", get(stream))
        .route("/v1/player/streams/{hash}/{display}/{pass}/video.mp4", get(stream).layer(map_response(as_video)))
        .route(&format!("/{CAPTURES_PATH}"), post(capture))
        .with_state(screens)
}

impl<S: Sync> FromRequestParts<S> for Screen {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let peer = parts.extensions.get::<ConnectInfo<SocketAddr>>().expect("the server tells each connection's peer");
        Self::new(super::bearer(&parts.headers), peer.ip())
    }
}

async fn check_in(
    State(screens): State<Arc<Screens>>,
    screen: Screen,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<Answer>> {
    let check_in = super::parse_json(&super::read_body(&headers, body, MAX_CHECK_IN_BYTES).await?)?;
    screens.check_in(&screen, check_in).await.map(Json)
}

async fn blob(
    State(screens): State<Arc<Screens>>,
    screen: Screen,
    Path(hash): Path<BlobHash>,
    headers: HeaderMap,
) -> Result<impl IntoResponse> {
    let blob = screens.blob(&screens.display_of(&screen).await?, hash).await?;
    super::download::blob(&screens.services.blobs, blob, &headers).await
}

async fn stream_address(
    State(screens): State<Arc<Screens>>,
    screen: Screen,
    Path(hash): Path<BlobHash>,
) -> Result<Json<Stream>> {
    screens.stream_for(&screen, hash).await.map(Json)
}

async fn stream(
    State(screens): State<Arc<Screens>>,
    Path(stream): Path<Stream>,
    headers: HeaderMap,
) -> Result<impl IntoResponse> {
    super::download::blob(&screens.services.blobs, screens.streamed_blob(stream).await?, &headers).await
}

async fn as_video(response: Response) -> Response {
    let is_file = response.status().is_success();
    (is_file.then_some([(header::CONTENT_TYPE, "video/mp4")]), response).into_response()
}

async fn capture(
    State(screens): State<Arc<Screens>>,
    screen: Screen,
    Query(capture): Query<Capture>,
    headers: HeaderMap,
    body: Body,
) -> Result<StatusCode> {
    let display = screens.display_of(&screen).await?;
    let file = super::read_body(&headers, body, MAX_CAPTURE_BYTES).await?;
    screens.capture(display, capture, file).await.map(|()| StatusCode::NO_CONTENT)
}
