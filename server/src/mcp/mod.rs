//! The MCP door: Streamable HTTP on rmcp, stateless and with JSON answers.

mod results;
mod tools;

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    extract::Request,
    http::{HeaderValue, header, request::Parts},
    response::{IntoResponse, Response},
    routing::any,
};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams,
        ServerCapabilities, ServerConfig, Tool,
    },
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use serde_json::{Map, Value};
use tracing::Instrument;

use crate::{
    error::{Error, Kind, Result},
    http,
    id::CorrelationId,
    operation::{self, Caller, Door, Entry, Outcome, Pipeline, Repeats},
    studio::ImageLimit,
};

const INSTRUCTIONS: &str = "Placard runs digital signs. From an idea to a screen: list_widgets, render_scene (look at \
    the picture, and refine), create_scene, publish_scene, then set_program for a display from list_displays, or \
    create_web_display for a new one. capture_screenshot shows the real screen. A tool that writes only previews its \
    effect until you call it with confirm: true.";

/// Under 700 KB once it is in base64.
const IMAGE_LIMIT: ImageLimit = ImageLimit { side: 1280, bytes: 520_000 };

/// How much of a request past the rate limit is read, to see whether an emergency depends on it.
const URGENT_CALL_BYTES: usize = 256 << 10;

pub fn routes(pipeline: &Arc<Pipeline>) -> Router {
    let handler = Handler { pipeline: pipeline.clone(), tools: tools::all(&pipeline.table).into() };
    // Every request needs a bearer token, which a page that has rebound a host name to this server does not have.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(pipeline.services.limits.max_request_bytes)
        .disable_allowed_hosts();
    let service =
        StreamableHttpService::new(move || Ok(handler.clone()), Arc::new(NeverSessionManager::default()), config);
    let pipeline = pipeline.clone();
    let serve = async move |request: Request| -> Result<Response> {
        let (mut parts, body) = request.into_parts();
        let caller = http::authenticate(&pipeline, &parts.headers, Door::Mcp).await?;
        let (admission, most) = (pipeline.limit(&caller), pipeline.services.limits.max_request_bytes);
        let most = if admission.is_ok() { most } else { most.min(URGENT_CALL_BYTES) };
        let body = http::read_body(&parts.headers, body, most).await;
        let tool = || tool_called(&pipeline, body.as_ref().ok()?);
        admission.or_else(|refusal| pipeline.excuse(&caller, tool(), refusal))?;
        parts.extensions.insert(caller);
        let body = body?;
        // rmcp insists on these two, and plain curl sends neither.
        parts.headers.insert(header::ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        let body = axum::body::Body::from(http::as_text(&body).into_owned());
        Ok(service.handle(Request::from_parts(parts, body)).await.into_response())
    };
    Router::new().route("/mcp", any(serve))
}

fn tool_called<'a>(pipeline: &'a Pipeline, body: &[u8]) -> Option<&'a Entry> {
    let message: Value = serde_json::from_str(&http::as_text(body)).ok()?;
    pipeline.find(message["params"]["name"].as_str().filter(|_| message["method"] == "tools/call")?)
}

#[derive(Clone)]
struct Handler {
    pipeline: Arc<Pipeline>,
    tools: Arc<[Tool]>,
}

/// What the route in front of rmcp has put into the request.
fn of_request<T: Clone + Send + Sync + 'static>(context: &RequestContext<RoleServer>) -> T {
    let parts = context.extensions.get::<Parts>().expect("rmcp passes the request on");
    parts.extensions.get::<T>().expect("the request has been admitted").clone()
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("placard", env!("CARGO_PKG_VERSION")).with_title("Placard"))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let caller = of_request::<Arc<Caller>>(&context);
        let is_allowed =
            |tool: &&Tool| self.pipeline.find(&tool.name).is_some_and(|entry| caller.permit(&entry.spec).is_ok());
        Ok(ListToolsResult::with_all_items(self.tools.iter().filter(is_allowed).cloned().collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let entry = self.pipeline.find(&call.name).filter(|entry| entry.spec.is_tool).ok_or_else(|| {
            let names: Vec<_> = self.tools.iter().map(|tool| &*tool.name).collect();
            ErrorData::invalid_params(
                format!("There is no such tool. {}", placard_scene::suggestion(&call.name, &names)),
                None,
            )
        })?;
        let (id, limits) = (of_request::<CorrelationId>(&context), &self.pipeline.services.limits);
        let run = self.run(entry, of_request(&context), id.clone(), call.arguments.unwrap_or_default());
        let outcome = tokio::time::timeout(Duration::from_secs(limits.max_tool_seconds), run)
            .instrument(tracing::error_span!("request", %id))
            .await
            .unwrap_or_else(|_| {
                let message = format!("The tool ran past the limit of {} s.", limits.max_tool_seconds);
                Err(Kind::Timeout.because(message, "Call it again. A retried write takes effect only once."))
            });
        Ok(results::of(outcome, &id, limits.max_tool_result_bytes).into())
    }
}

impl Handler {
    async fn run(
        &self,
        entry: &Entry,
        caller: Arc<Caller>,
        id: CorrelationId,
        input: Map<String, Value>,
    ) -> Result<Outcome> {
        let mut request =
            operation::Request { image_limit: IMAGE_LIMIT, ..operation::Request::new(caller, id, Door::Mcp, input) };
        if entry.is_change() {
            request.is_preview = match request.input.shift_remove(tools::CONFIRM) {
                None | Some(Value::Null) => true,
                Some(Value::Bool(is_confirmed)) => !is_confirmed,
                _ => {
                    return Err(Error::invalid(
                        tools::CONFIRM,
                        "`confirm` is true or false.",
                        "Write it without quotes.",
                    ));
                }
            };
            request.repeats = match request.input.shift_remove(tools::IDEMPOTENCY_KEY) {
                None | Some(Value::Null) => Repeats::ReplaySame,
                Some(key) if key == "" => Repeats::ReplaySame,
                Some(key) => Repeats::ReplayKey(key.as_str().map_or_else(|| key.to_string(), str::to_owned)),
            };
        }
        self.pipeline.run(entry, request).await
    }
}
