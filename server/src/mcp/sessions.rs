//! Sessions as HTTP has them: the header, its two refusals, and the event stream.

use std::{convert::Infallible, sync::Arc, time::Duration};

use axum::{
    Json,
    http::{HeaderMap, StatusCode},
    response::{
        IntoResponse, Response,
        sse::{Event, KeepAlive, Sse},
    },
};
use futures::{FutureExt, StreamExt, stream};
use serde_json::json;

use crate::{access::mcp_sessions, error::Result, operation::Caller, services::Services, turns::urgent_if};

pub const HEADER: &str = "mcp-session-id";

/// How often a quiet stream sends a comment, for the sake of proxies, and looks whether its session is still there.
const PULSE: Duration = Duration::from_secs(15);

/// Why a request has no session.
pub enum Missing {
    /// The header is absent or malformed.
    Id,
    /// It names none of this credential's.
    Session,
}

impl IntoResponse for Missing {
    fn into_response(self) -> Response {
        let (status, error) = match self {
            Self::Id => (StatusCode::BAD_REQUEST, "no_session_id"),
            Self::Session => (StatusCode::NOT_FOUND, "no_session"),
        };
        (status, Json(json!({ "error": error }))).into_response()
    }
}

/// The id of the session that a request names, which this counts as a use.
pub async fn resume(services: &Services, caller: &Caller, headers: &HeaderMap) -> Result<Result<String, Missing>> {
    // Another server's id passes too: it gets the 404 on which a client begins anew.
    let is_well_formed = |id: &&str| {
        (32..=128).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    };
    let Some(id) = headers.get(HEADER).and_then(|id| id.to_str().ok()).filter(is_well_formed) else {
        return Ok(Err(Missing::Id));
    };
    // An emergency may be in the request.
    let is_live = urgent_if(true, mcp_sessions::resume(services, caller, id)).await?;
    Ok(is_live.then(|| id.to_owned()).ok_or(Missing::Session))
}

/// A session's event stream. Every answer goes back on its own request, so this carries only comments.
pub fn events(services: Arc<Services>, caller: Arc<Caller>, id: String) -> Response {
    let opening = stream::iter([Ok::<_, Infallible>(Event::default().comment("open"))]);
    let events = opening.chain(stream::pending()).take_until(until_over(services, caller, id).boxed());
    // Without this header nginx holds the stream back until its buffer is full.
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::new().interval(PULSE))).into_response()
}

/// Waits until the session has ended, it has a newer stream, or the server stops.
async fn until_over(services: Arc<Services>, caller: Arc<Caller>, id: String) {
    let topic = mcp_sessions::topic(&id);
    // With one stream for each session, streams are as bounded as sessions.
    services.wakes.wake([topic.as_str()]);
    let (mut session, mut credential) = (services.wakes.listen(&topic), services.wakes.listen(&caller.credential));
    while let Ok(Some(expires_at)) = mcp_sessions::expiry(&services, &caller, &id).await {
        tokio::select! {
            () = session.woken() => return,
            () = services.stopping.cancelled() => return,
            () = credential.woken() => {}
            // A credential that goes with its account wakes nobody.
            () = services.clock.reach(expires_at.min(services.clock.now() + PULSE)) => {}
        }
    }
}
