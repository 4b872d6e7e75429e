//! The documents that clients publish, their metadata and their keys: fetched with care, and kept for an hour.

use std::{pin::pin, time::Duration};

use futures::TryStreamExt;
use url::Url;

use super::redirects;
use crate::{
    db::Tx,
    error::{Error, Kind, Result},
    services::Services,
};

pub const LIFE: Duration = Duration::from_hours(1);
const MAX_BYTES: usize = 64 << 10;
const MAX_ADDRESS: usize = 1000;
const MAX_KEPT: u32 = 500;
const PATIENCE: Duration = Duration::from_secs(10);

/// Says why an address is not fetched. Loopback needs `--allow-fetch` too, which the outbound client sees to.
pub fn check(address: &Url) -> Result<(), String> {
    if !(address.scheme() == "https" || redirects::is_loopback(address)) {
        Err("A client's documents are fetched only over https.".into())
    } else if !redirects::is_plain(address) || address.as_str().len() > MAX_ADDRESS {
        Err(format!("A document's address must have no user or fragment, and at most {MAX_ADDRESS} characters."))
    } else {
        Ok(())
    }
}

/// What `parse` makes of a copy that is younger than `max_age`. One that it refuses is not kept.
pub async fn read<T>(
    services: &Services,
    address: &Url,
    max_age: Duration,
    parse: impl Fn(&[u8]) -> Result<T>,
) -> Result<T> {
    check(address).map_err(|why| super::Code::InvalidClientMetadata.because(why))?;
    let (key, expires_at) = (address.to_string(), services.clock.now() + LIFE);
    let sql = "SELECT body FROM oauth_documents WHERE url = $1 AND expires_at > $2";
    if let Some(body) = services.db.read(move |tx| tx.find::<String>(sql, &[&key, &(expires_at - max_age)])).await? {
        return parse(body.as_bytes());
    }
    // Not `invalid_client`, on which a client throws its tokens away: the fault may pass.
    let failed = |error: Error| {
        let hint = if error.kind == Kind::PermissionDenied { error.hint } else { String::new() };
        Kind::Unavailable.because(format!("The client's document {address} was not read. {}", error.message), hint)
    };
    let (key, body) = (address.to_string(), fetch(services, address).await.map_err(failed)?);
    let parsed = parse(body.as_bytes())?;
    let store = move |tx: Tx| {
        let make_room = "DELETE FROM oauth_documents WHERE url = $1 OR url IN (
                           SELECT url FROM oauth_documents ORDER BY expires_at DESC LIMIT $2 OFFSET $2 - 1)";
        tx.run(make_room, &[&key, &MAX_KEPT])?;
        tx.run("INSERT INTO oauth_documents VALUES ($1, $2, $3)", &[&key, &body, &expires_at])
    };
    services.db.write(store).await.map(|_| parsed)
}

/// It follows no redirect, as the consent page names the host that vouches for the document.
async fn fetch(services: &Services, address: &Url) -> Result<String> {
    let (mut chunks, mut body) = (pin!(services.outbound.get_directly(address.clone(), PATIENCE).await?), Vec::new());
    while let Some(chunk) = chunks.try_next().await? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_BYTES {
            return Err(Kind::TooLarge.because(format!("It is past the limit of {MAX_BYTES} bytes."), ""));
        }
    }
    Ok(encoding_rs::UTF_8.decode(&body).0.into_owned())
}
