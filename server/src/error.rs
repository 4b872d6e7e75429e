//! Failures as every door reports them: a kind, the cause and the remedy.

use std::{fmt::Display, io};

use placard_scene::Validation;
use serde::Serialize;
use serde_json::{Map, Value};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words for whoever made the call.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: Kind,
    pub message: String,
    pub hint: String,
    /// Field paths, ids and limits.
    pub details: Box<Map<String, Value>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    InvalidInput,
    ValidationFailed,
    Unauthenticated,
    InsufficientScope,
    PermissionDenied,
    NotFound,
    VersionConflict,
    NoSeatAvailable,
    NotAWebDisplay,
    TooLarge,
    RateLimited,
    Timeout,
    InsufficientStorage,
    Unavailable,
    Internal,
}

impl Kind {
    pub fn because(self, message: impl Into<String>, hint: impl Into<String>) -> Error {
        Error { kind: self, message: message.into(), hint: hint.into(), details: Box::default() }
    }
}

impl Error {
    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.details.insert(name.into(), serde_json::json!(value));
        self
    }

    /// One field of the input is wrong.
    pub fn invalid(field: &str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Kind::InvalidInput.because(message, hint).with("field", format!("/{field}"))
    }

    /// Says that a failure lies at or within this field of the input.
    pub fn at(field: impl Display) -> impl FnOnce(Self) -> Self {
        move |error| {
            let within = error.details.get("field").and_then(Value::as_str).unwrap_or_default();
            let pointer = format!("/{field}{within}");
            error.with("field", pointer)
        }
    }

    /// Fails if an object has changed since the caller read it with the operation `reader`.
    pub fn unless_version(name: &str, current: u32, expected: Option<u32>, reader: &str) -> Result<()> {
        let Some(expected) = expected.filter(|expected| *expected != current) else { return Ok(()) };
        let message = format!("\"{name}\" is at version {current}, not {expected}.");
        let hint = format!("Read it again with {reader}, and send its version.");
        Err(Kind::VersionConflict.because(message, hint).with("currentVersion", current))
    }

    /// `lister` is the operation that finds the right id.
    pub fn not_found(noun: &str, id: impl Display, lister: &str) -> Self {
        Kind::NotFound
            .because(format!("There is no {noun} {id}."), format!("Find its id with {lister}."))
            .with("id", id.to_string())
    }

    pub fn blocked(validation: &Validation) -> Self {
        let hint = "Mend each BLOCKING finding as its hint says, and send the whole document again.";
        Kind::ValidationFailed
            .because("The document has blocking findings, so nothing was done.", hint)
            .with("findings", &validation.findings)
    }

    pub fn rate_limited(message: impl Into<String>, wait: std::time::Duration) -> Self {
        let seconds = wait.as_secs() + 1;
        Kind::RateLimited.because(message, format!("Try again in {seconds} s.")).with("retryAfterSeconds", seconds)
    }

    /// A fault of the server's own. The cause goes to the log, and never to the caller.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!("{cause}");
        Kind::Internal.because("The server failed.", "Try again. The server's log has the cause, by correlationId.")
    }

    /// A failure of the disk or the blob store, of which a full one is the operator's to mend.
    pub fn storage(cause: &(dyn std::error::Error + 'static)) -> Self {
        use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        let is_full = |error: &io::Error| matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge);
        let mut causes = std::iter::successors(Some(cause), |cause| cause.source());
        if causes.any(|cause| cause.downcast_ref().is_some_and(is_full)) {
            Self::disk_full()
        } else {
            Self::internal(cause)
        }
    }

    pub fn disk_full() -> Self {
        tracing::error!("the disk is full");
        Kind::InsufficientStorage
            .because("The server's disk is full, so nothing was stored.", "Free some space on it, and try again.")
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::storage(&error)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::internal(error)
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::internal(error)
    }
}

/// A cache hands one failure to all who waited for the same entry.
impl From<std::sync::Arc<Self>> for Error {
    fn from(error: std::sync::Arc<Self>) -> Self {
        std::sync::Arc::unwrap_or_clone(error)
    }
}

/// Runs slow or blocking work off the async threads, within the caller's log span.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let span = tracing::Span::current();
    tokio::task::spawn_blocking(move || span.in_scope(work)).await?
}
