//! Passwords, which are stored as Argon2id hashes.

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;

use crate::error::{Error, Result, blocking};

/// In characters.
pub const SHORTEST: usize = 10;
const LONGEST: usize = 256;

/// Each hash takes a core and 19 MiB, so a crowd at the sign-in page must not get all of either.
static HASHING: Semaphore = Semaphore::const_new(2);

async fn in_turn<T: Send + 'static>(work: impl FnOnce(Argon2) -> Result<T> + Send + 'static) -> Result<T> {
    let turn = HASHING.acquire().await.map_err(Error::internal)?;
    // The turn goes with the work, which carries on if its caller hangs up.
    blocking(move || {
        let _turn = turn;
        work(Argon2::default())
    })
    .await
}

/// The hash of a new password, if it is fit to be one.
pub(super) async fn hash(password: &str) -> Result<String> {
    if !(SHORTEST..=LONGEST).contains(&password.chars().count()) {
        let message = format!("A password has {SHORTEST} to {LONGEST} characters.");
        return Err(Error::invalid("password", message, "A few unrelated words make a good one."));
    }
    let password = password.to_owned();
    in_turn(move |argon| Ok(argon.hash_password(password.as_bytes()).map_err(Error::internal)?.to_string())).await
}

/// With no hash to compare, it takes as long, so that the time does not tell who has a sign-in.
pub(super) async fn matches(password: &str, hash: Option<String>) -> Result<bool> {
    let password = password.to_owned();
    in_turn(move |argon| match hash {
        Some(hash) => Ok(argon.verify_password(password.as_bytes(), hash.as_str()).is_ok()),
        None => argon.hash_password(password.as_bytes()).map(|_| false).map_err(Error::internal),
    })
    .await
}
