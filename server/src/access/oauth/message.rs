//! OAuth's messages: the parameters of a request, and the errors that answer it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Error, Kind, Result};

/// A query or a form.
pub struct Parameters(BTreeMap<String, Vec<String>>);

impl Parameters {
    /// One with no value counts as left out.
    pub fn parse(encoded: &[u8]) -> Self {
        let mut parameters = BTreeMap::<_, Vec<_>>::new();
        for (name, value) in url::form_urlencoded::parse(encoded).filter(|(_, value)| !value.is_empty()) {
            parameters.entry(name.into_owned()).or_default().push(value.into_owned());
        }
        Self(parameters)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|values| &*values[0])
    }

    pub(super) fn require(&self, name: &str) -> Result<&str> {
        self.get(name).ok_or_else(|| Code::InvalidRequest.because(format!("`{name}` is missing.")))
    }

    /// Fails if a parameter has two values. Some clients send the same one twice, which does no harm.
    pub(super) fn refuse_repeats(&self) -> Result<()> {
        match self.0.iter().find(|(_, values)| values.iter().any(|value| *value != values[0])) {
            Some((name, _)) => Err(Code::InvalidRequest.because(format!("`{name:.40}` has more than one value."))),
            None => Ok(()),
        }
    }
}

/// An error's name in OAuth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    AccessDenied,
    InvalidClient,
    InvalidClientMetadata,
    InvalidGrant,
    InvalidRedirectUri,
    InvalidRequest,
    InvalidTarget,
    ServerError,
    TemporarilyUnavailable,
    UnauthorizedClient,
    UnsupportedGrantType,
    UnsupportedResponseType,
}

impl Code {
    pub fn because(self, message: impl Into<String>) -> Error {
        let kind = if self == Self::InvalidClient { Kind::Unauthenticated } else { Kind::InvalidInput };
        kind.because(message, "").with("oauth", self)
    }

    pub(super) fn of(error: &Error) -> Self {
        let own = error.details.get("oauth").and_then(|code| Self::deserialize(code).ok());
        own.unwrap_or(match error.kind {
            Kind::RateLimited | Kind::Timeout | Kind::Unavailable => Self::TemporarilyUnavailable,
            Kind::Internal | Kind::InsufficientStorage => Self::ServerError,
            _ => Self::InvalidRequest,
        })
    }
}

/// Any failure as the two fields of an OAuth error, which allow only plain ASCII.
pub fn explained(error: &Error) -> [(&'static str, String); 2] {
    let plain = |letter| match letter {
        '"' | '\\' => '\'',
        ' '..='~' => letter,
        _ => '?',
    };
    let description = format!("{} {}", error.message, error.hint).trim_end().chars().map(plain).collect();
    [("error", json!(Code::of(error)).as_str().unwrap_or_default().into()), ("error_description", description)]
}
