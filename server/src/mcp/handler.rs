//! The protocol's methods, each handed to the module that answers it.

use std::{collections::BTreeMap, sync::Arc};

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CompleteRequestParams, CompleteResult, CustomRequest, CustomResult,
        GetPromptRequestParams, GetPromptResponse, Implementation, InitializeRequestParams, InitializeResult,
        ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
        ProtocolVersion, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, ServerCapabilities,
        ServerConfig,
    },
    service::RequestContext,
};
use serde_json::Map;

use super::{card, completions, events, exchange::Exchange, prompts, resources, results, tools::Tools};
use crate::{access::mcp_sessions, error::Kind, operation::Pipeline};

const INSTRUCTIONS: &str = "Placard runs digital signs. From an idea to a screen: list_widgets, render_scene (look at \
    the picture, and refine), create_scene, publish_scene, then set_program for a display from list_displays, or \
    create_web_display for a new one. For a quick start, copy a finished design from list_starter_scenes. \
    capture_screenshot shows the real screen. A tool that writes only previews its \
    effect until you call it with confirm: true. Where no tool fits, or a hint names an operation that is not among \
    your tools, look it up with list_api_operations and call it with api_read or api_write.";

type Context = RequestContext<RoleServer>;
type Answer<T> = Result<T, ErrorData>;

#[derive(Clone)]
pub struct Handler {
    tools: Arc<Tools>,
}

impl Handler {
    pub fn new(pipeline: &Pipeline) -> Self {
        Self { tools: Arc::new(Tools::new(&pipeline.table)) }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder()
            .enable_completions()
            .enable_prompts()
            .enable_resources()
            .enable_tools()
            .build();
        capabilities.extensions = Some(BTreeMap::from([(card::EXTENSION.to_owned(), Map::new())]));
        events::advertise(&mut capabilities);
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("placard", env!("CARGO_PKG_VERSION")).with_title("Placard"))
            .with_instructions(INSTRUCTIONS)
    }

    async fn initialize(&self, hello: InitializeRequestParams, context: Context) -> Answer<InitializeResult> {
        let (agreed, exchange) = (self.negotiate_initialize(&hello)?, Exchange::of(&context));
        // A client does without a session, so a full disk need not keep it out.
        if let Ok(id) = mcp_sessions::open(&exchange.pipeline.services, &exchange.caller).await {
            exchange.new_session.get_or_init(|| id);
        }
        Ok(agreed)
    }

    /// Some clients set a level unasked. No log is sent to them, which suits every level.
    #[expect(deprecated, reason = "the revisions up to 2025-11-25 have it")]
    async fn set_level(&self, _: rmcp::model::SetLevelRequestParams, _: Context) -> Answer<()> {
        Ok(())
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, context: Context) -> Answer<ListToolsResult> {
        Ok(ListToolsResult::with_all_items(self.tools.at(Exchange::of(&context).caller.level)))
    }

    async fn call_tool(&self, call: CallToolRequestParams, context: Context) -> Answer<CallToolResponse> {
        let exchange = Exchange::of(&context);
        let outcome = self.tools.call(&exchange, &call.name, call.arguments.unwrap_or_default()).await?;
        if let Some(refusal) = outcome.as_ref().err().filter(|error| error.kind == Kind::InsufficientScope) {
            exchange.above_level.get_or_init(|| refusal.clone());
        }
        Ok(results::of(outcome, &exchange.id, exchange.max_result_bytes()).into())
    }

    async fn list_resources(&self, _: Option<PaginatedRequestParams>, context: Context) -> Answer<ListResourcesResult> {
        let all = resources::list(&Exchange::of(&context)).into_iter().chain([card::resource()]);
        Ok(ListResourcesResult::with_all_items(all.collect()))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Answer<ListResourceTemplatesResult> {
        Ok(ListResourceTemplatesResult::with_all_items(resources::templates(&Exchange::of(&context))))
    }

    async fn read_resource(&self, read: ReadResourceRequestParams, context: Context) -> Answer<ReadResourceResponse> {
        let contents = match &*read.uri {
            card::URI => card::contents(),
            uri => resources::read(&Exchange::of(&context), uri).await?,
        };
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    async fn list_prompts(&self, _: Option<PaginatedRequestParams>, _: Context) -> Answer<ListPromptsResult> {
        Ok(ListPromptsResult::with_all_items(prompts::list()))
    }

    async fn get_prompt(&self, get: GetPromptRequestParams, _: Context) -> Answer<GetPromptResponse> {
        prompts::get(&get.name, &get.arguments.unwrap_or_default()).map(Into::into)
    }

    async fn on_custom_request(&self, request: CustomRequest, context: Context) -> Answer<CustomResult> {
        let (exchange, params) = (Exchange::of(&context), request.params.unwrap_or_default());
        let mut result = events::handle(&exchange.pipeline, &exchange.caller, &request.method, &params).await?;
        // That revision requires it of every result, and the library adds it only to those that it knows.
        if context.protocol_version().is_some_and(|it| it.as_str() >= ProtocolVersion::V_2026_07_28.as_str()) {
            result["resultType"] = "complete".into();
        }
        Ok(CustomResult::new(result))
    }

    async fn complete(&self, typed: CompleteRequestParams, context: Context) -> Answer<CompleteResult> {
        Ok(completions::of(&Exchange::of(&context), &typed.argument).await)
    }
}
