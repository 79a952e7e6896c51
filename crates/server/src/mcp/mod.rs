//! An agent's governed verbs as an MCP server, over streamable HTTP and stdio.
//!
//! It keeps no session and never asks the client anything, so a client has no way to approve.

mod http;
mod prompts;
mod reply;
mod stdio;

use std::sync::Arc;
use std::time::Duration;

use countersign_journal::RunId;
use countersign_runtime::{Code, Error, McpClient, McpUse, McpVerb};
use rmcp::handler::server::common::reject_cursor;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, DiscoverResult,
    GetPromptRequestParams, GetPromptResponse, Implementation, InitializeRequestParams,
    InitializeResult, ListPromptsResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, ServerCapabilities,
    ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

pub(crate) use self::http::router;
pub use self::stdio::serve_stdio;

const MOST_MESSAGE_BYTES: usize = 8 << 20;
/// Under the minute after which most clients give a request up.
const LONGEST_WAIT: Duration = Duration::from_secs(45);
const GET_OUTCOME: &str = "get_outcome";

#[derive(Clone)]
struct Server {
    client: McpClient,
    /// Where people open the web app.
    origin: String,
}

/// A call's arguments as the client wrote them. The library's copy has its numbers as floats.
#[derive(Clone)]
struct Written(Arc<str>);

impl Written {
    fn in_message(message: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Message<'a> {
            #[serde(borrow)]
            params: Params<'a>,
        }
        #[derive(Deserialize)]
        struct Params<'a> {
            #[serde(borrow)]
            arguments: Option<&'a RawValue>,
        }
        let arguments = serde_json::from_slice::<Message>(message).ok()?.params.arguments;
        Some(Self(arguments.map_or("{}", RawValue::get).into()))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Awaited {
    call: RunId,
    #[serde(default)]
    wait_seconds: u64,
}

impl Server {
    async fn call(&self, verb: &str, arguments: &str) -> Result<CallToolResult, Error> {
        if verb == GET_OUTCOME {
            let Awaited { call, wait_seconds } = match serde_json::from_str(arguments) {
                Ok(awaited) => awaited,
                Err(error) => return Ok(reply::refusal(format!("Wrong arguments: {error}."))),
            };
            let patience = Duration::from_secs(wait_seconds).min(LONGEST_WAIT);
            let run = self.client.outcome(call, patience).await?;
            return Ok(reply::of_run(&run, &self.origin, false));
        }
        let called = self.client.call(verb, arguments).await?;
        let id = called.run.id;
        let run = match tokio::time::timeout(LONGEST_WAIT, called.run.rest()).await {
            Ok(rested) => rested?,
            Err(_) => self.client.outcome(id, Duration::ZERO).await?,
        };
        Ok(reply::of_run(&run, &self.origin, called.is_resend))
    }

    async fn instructed(&self, info: ServerConfig) -> Result<ServerConfig, ErrorData> {
        Ok(info.with_instructions(self.client.instructions().await.map_err(reply::fault)?))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let offers =
            ServerCapabilities::builder().enable_tools().enable_resources().enable_prompts();
        ServerConfig::new(offers.build())
            .with_server_info(Implementation::new("countersign", env!("CARGO_PKG_VERSION")))
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        let info = self.negotiate_initialize(&request)?;
        context.peer.set_peer_info(request);
        self.instructed(info).await
    }

    async fn discover(&self, _: RequestContext<RoleServer>) -> Result<DiscoverResult, ErrorData> {
        let info = self.instructed(self.get_info()).await?;
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), info))
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        reject_cursor(request.as_ref())?;
        let verbs = self.client.verbs().await.map_err(reply::fault)?;
        let tools = verbs.into_iter().chain([get_outcome()]).map(tool);
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = &*request.name;
        if name != GET_OUTCOME && !self.client.knows(name) {
            return Err(ErrorData::invalid_params(format!("There is no tool `{name}`."), None));
        }
        let of_http = || context.extensions.get::<axum::http::request::Parts>()?.extensions.get();
        let Some(Written(arguments)) = context.extensions.get().or_else(of_http) else {
            return Err(ErrorData::invalid_params("Give `arguments` once, as an object.", None));
        };
        match self.call(name, arguments).await {
            Ok(result) => Ok(result.into()),
            Err(error) if matches!(error.code(), Code::Internal | Code::DatabaseUnavailable) => {
                Err(reply::fault(error))
            }
            Err(error) => Ok(reply::refusal(error).into()),
        }
    }

    async fn list_prompts(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        reject_cursor(request.as_ref())?;
        let all = self.client.prompts().await.map_err(reply::fault)?;
        let listed = all.iter().map(|(name, prompt)| prompts::listed(name, prompt));
        Ok(ListPromptsResult::with_all_items(listed.collect()))
    }

    async fn get_prompt(
        &self,
        GetPromptRequestParams { name, arguments, .. }: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let all = self.client.prompts().await.map_err(reply::fault)?;
        let absent = || ErrorData::invalid_params(format!("There is no prompt `{name}`."), None);
        let prompt = all.get(&name).ok_or_else(absent)?;
        Ok(prompts::filled(prompt, &arguments.unwrap_or_default())?.into())
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let uri = request.uri;
        let absent = || {
            ErrorData::resource_not_found("No call made such a file.", Some(json!({"uri": uri})))
        };
        let (run, file) = reply::file_at(&uri).ok_or_else(absent)?;
        let stored = self.client.file(run, file).await.map_err(|error| match error.code() {
            Code::NotFound => absent(),
            _ => reply::fault(error),
        })?;
        Ok(ReadResourceResult::new(vec![reply::contents(&uri, stored)]).into())
    }
}

fn get_outcome() -> McpVerb {
    let wait = format!("How long to wait for it to end; {} at most.", LONGEST_WAIT.as_secs());
    McpVerb {
        name: GET_OUTCOME.to_owned(),
        description: "What has come of a call that was waiting for a person, or still running."
            .to_owned(),
        parameters: json!({
            "type": "object",
            "properties": {
                "call": {"type": "string"},
                "wait_seconds": {"type": "integer", "description": wait},
            },
            "required": ["call"],
            "additionalProperties": false,
        }),
        mcp_use: McpUse::Reads,
    }
}

fn tool(verb: McpVerb) -> Tool {
    let hints = ToolAnnotations::new()
        .read_only(verb.mcp_use == McpUse::Reads)
        .destructive(matches!(verb.mcp_use, McpUse::Changes | McpUse::ReachesOut))
        .open_world(verb.mcp_use == McpUse::ReachesOut);
    let schema = verb.parameters.as_object().cloned().unwrap_or_default();
    Tool::new(verb.name, verb.description, schema).with_annotations(hints)
}
