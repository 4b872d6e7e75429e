//! One admitted request: who makes it, how it runs operations, and what its HTTP response has to say.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use axum::http::request::Parts;
use rmcp::{RoleServer, service::RequestContext};
use serde_json::{Map, Value};
use tracing::Instrument;

use super::tools::{CONFIRM, IDEMPOTENCY_KEY};
use crate::{
    error::{Error, Kind, Result},
    id::CorrelationId,
    operation::{Caller, Door, Entry, Outcome, Pipeline, Repeats, Request},
    studio::ImageLimit,
};

/// Under 700 KB once it is in base64.
const IMAGE_LIMIT: ImageLimit = ImageLimit { side: 1280, bytes: 520_000 };

pub struct Exchange {
    pub pipeline: Arc<Pipeline>,
    pub caller: Arc<Caller>,
    pub id: CorrelationId,
    /// A refusal that is answered with HTTP 403, so that the client can ask its person for more.
    pub above_level: OnceLock<Error>,
    /// The session that `initialize` has begun.
    pub new_session: OnceLock<String>,
}

impl Exchange {
    pub fn new(pipeline: Arc<Pipeline>, caller: Arc<Caller>, id: CorrelationId) -> Self {
        Self { pipeline, caller, id, above_level: OnceLock::new(), new_session: OnceLock::new() }
    }

    /// What the transport has put into the request.
    pub fn of(context: &RequestContext<RoleServer>) -> Arc<Self> {
        let parts = context.extensions.get::<Parts>().expect("rmcp passes the request on");
        parts.extensions.get::<Arc<Self>>().expect("the request has been admitted").clone()
    }

    pub fn max_result_bytes(&self) -> usize {
        self.pipeline.services.limits.max_tool_result_bytes
    }

    /// An operation that MCP reaches. Tools, resources and completions find theirs in no other way.
    pub fn find(&self, name: &str) -> Option<&Entry> {
        self.pipeline.find(name).filter(|entry| entry.spec.is_for_assistants())
    }

    /// Runs an operation within the limit on time. A change is a preview unless `input` confirms it.
    pub async fn run(&self, entry: &Entry, input: Map<String, Value>) -> Result<Outcome> {
        self.caller.permit(&entry.spec)?;
        let seconds = self.pipeline.services.limits.max_tool_seconds;
        let run = self.pipeline.run(entry, self.request(entry, input)?);
        let too_long = |_| {
            let message = format!("The tool ran past the limit of {seconds} s.");
            Err(Kind::Timeout.because(message, "Call it again. A retried write takes effect only once."))
        };
        tokio::time::timeout(Duration::from_secs(seconds), run)
            .instrument(tracing::error_span!("request", id = %self.id))
            .await
            .unwrap_or_else(too_long)
    }

    /// The result of an operation that only reads.
    pub async fn read(&self, operation: &str, input: Map<String, Value>) -> Result<Value> {
        let unfit = || Error::internal(format!("{operation} is no query for assistants"));
        match self.run(self.find(operation).ok_or_else(unfit)?, input).await? {
            Outcome::Answered { result, .. } => Ok(result),
            _ => Err(unfit()),
        }
    }

    fn request(&self, entry: &Entry, input: Map<String, Value>) -> Result<Request> {
        let mut request = Request::new(self.caller.clone(), self.id.clone(), Door::Mcp, input);
        request.image_limit = IMAGE_LIMIT;
        if entry.is_change() {
            request.is_preview = match request.input.shift_remove(CONFIRM) {
                None | Some(Value::Null) => true,
                Some(Value::Bool(is_confirmed)) => !is_confirmed,
                _ => return Err(Error::invalid(CONFIRM, "`confirm` is true or false.", "Write it without quotes.")),
            };
            request.repeats = match request.input.shift_remove(IDEMPOTENCY_KEY) {
                None | Some(Value::Null) => Repeats::ReplaySame,
                Some(key) if key == "" => Repeats::ReplaySame,
                Some(key) => Repeats::ReplayKey(key.as_str().map_or_else(|| key.to_string(), str::to_owned)),
            };
        }
        Ok(request)
    }
}
