//! An MCP session belongs to a grant, and not to one of its tokens.

use std::time::Duration;

use super::*;
use crate::mcp_sessions::{begin, ends, is_live, listen};

#[tokio::test]
async fn an_mcp_session_outlasts_its_token_and_ends_with_its_grant() {
    let (app, person, client) = stage().await;
    let (first, other) = (client.connect(&person).await, client.connect(&person).await);
    let session = begin(&holder(&app, &first)).await;
    assert!(!is_live(&holder(&app, &other), &session).await);
    app.clock.advance(Duration::from_hours(1));
    let second = client.refresh(&first).await.ok();
    let stream = listen(&holder(&app, &second), &session).await;
    client.revoke(&second["refresh_token"]).await;
    ends(stream).await;
}
