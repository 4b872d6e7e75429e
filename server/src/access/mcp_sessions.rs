//! MCP sessions. Each belongs to one credential, so it outlives a grant's tokens and ends with the grant.

use std::time::Duration;

use crate::{clock::Time, db::Tx, error::Result, operation::Caller, secret, services::Services};

/// How long a session lasts after its last use.
const LIFE: Duration = Duration::from_hours(24);
/// A session is given this much more than its life, so that it is written at most once in this time.
const SLACK: Duration = Duration::from_mins(1);

/// Begins a session, and gives its id. Past the limit, the credential's longest unused sessions make room.
pub async fn open(services: &Services, caller: &Caller) -> Result<String> {
    let id = secret::token("ses");
    let (hash, credential) = (secret::hash(&id), caller.credential.clone());
    let (expires_at, most) = (services.clock.now() + LIFE + SLACK, services.limits.max_mcp_sessions.get());
    let add = move |tx: Tx| {
        let ended = tx.all::<String>(
            "DELETE FROM mcp_sessions WHERE organization_id = $org AND credential_id = $1 AND id_hash NOT IN
               (SELECT id_hash FROM mcp_sessions WHERE credential_id = $1 ORDER BY expires_at DESC LIMIT $2)
             RETURNING id_hash",
            &[&credential, &(most - 1)],
        )?;
        tx.run("INSERT INTO mcp_sessions VALUES ($1, $org, $2, $3)", &[&hash, &credential, &expires_at])?;
        Ok(ended)
    };
    let ended = services.write(&caller.scope, add).await?;
    services.wakes.wake(ended.iter().map(String::as_str));
    Ok(id)
}

/// What is woken when a session is closed or has to make room.
pub fn topic(id: &str) -> String {
    secret::hash(id)
}

/// When a session ends, unless it has ended or is not this caller's.
pub async fn expiry(services: &Services, caller: &Caller, id: &str) -> Result<Option<Time>> {
    let (hash, credential, now) = (secret::hash(id), caller.credential.clone(), services.clock.now());
    let sql = "SELECT expires_at FROM mcp_sessions
               WHERE organization_id = $org AND id_hash = $1 AND credential_id = $2 AND expires_at > $3";
    services.read(&caller.scope, move |tx| tx.find(sql, &[&hash, &credential, &now])).await
}

/// Counts a use of a session, and tells whether the caller has that session.
pub async fn resume(services: &Services, caller: &Caller, id: &str) -> Result<bool> {
    let Some(expires_at) = expiry(services, caller, id).await? else { return Ok(false) };
    let due = services.clock.now() + LIFE;
    if expires_at < due {
        let (hash, until) = (secret::hash(id), due + SLACK);
        let sql = "UPDATE mcp_sessions SET expires_at = $2 WHERE organization_id = $org AND id_hash = $1";
        // A full disk must not stop reads. The failure is logged, and the next use tries again.
        services.write(&caller.scope, move |tx| tx.run(sql, &[&hash, &until])).await.ok();
    }
    Ok(true)
}

pub async fn close(services: &Services, caller: &Caller, id: &str) -> Result<()> {
    let (hash, credential) = (secret::hash(id), caller.credential.clone());
    let sql = "DELETE FROM mcp_sessions WHERE organization_id = $org AND id_hash = $1 AND credential_id = $2";
    services.write(&caller.scope, move |tx| tx.run(sql, &[&hash, &credential])).await?;
    services.wakes.wake([topic(id).as_str()]);
    Ok(())
}

pub fn sweep(tx: Tx, now: Time) -> Result<()> {
    tx.run("DELETE FROM mcp_sessions WHERE expires_at < $1", &[&now]).map(drop)
}
