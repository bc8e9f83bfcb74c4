//! The MCP methods, which are the same on both transports.

use axum::http::request::Parts;
use fluentcms_tools::{
    Actor, Code, Fault, Resource, TOOL_NOT_FOUND, ToolError, ToolResult, Toolbox,
};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse,
    Implementation, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse,
    ReadResourceResult, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;

use crate::prompts;
use crate::translate::{self, protocol_error};

const INSTRUCTIONS: &str = "\
fluentcms is a CMS in which you propose and a person publishes. Nothing that you write is live \
before that.
1. Read first: get_schema_document describes each content type, with a valid example. \
list_entries and get_entry give the content and its versions; `fields`, `facts: false` and \
`count_by` give less to read.
2. Give each write one session_id of your choice, and the first a rationale for the reviewer. \
That name then stands for the set in every tool. Or call open_change_set, and pass its id.
3. Write content types and entries; one set can hold both. To change something, send the version \
that you read as base_version. Pass the set to a read to see the site as it would leave it. In \
Markdown, write [text](entry:TYPE/KEY) and ![alt](media:KEY), which follow their targets. A path \
that changes redirects by itself.
4. Never retype what exists, nor read a long entry to fix a few words: find_text shows them in \
context, and replace_text changes them. update_entries sets or computes fields by filter, \
update_entry's `patch` changes one item of a list, and revise_content_type renames and \
converts. Each takes dry_run. audit_site finds what breaks the rules.
5. Call submit_change_set with wait: true. On checks_failed: reopen_change_set, fix the findings \
and submit again.
6. At awaiting_review you are done: tell the person the set's id. No tool approves or publishes. \
If they ask for changes, the set returns to checks_failed with their words among its findings.
People also ask for work in the desk: list_requests shows it, and answer_request takes it.
A failure lists every fault and what to change. Repeating an identical write to a set is safe.";

/// How the caller of a request is known.
pub enum Caller {
    /// The HTTP layer has authenticated the request and attached its [`Actor`].
    AttachedToRequest,
    /// One key for the whole connection. It is checked on each request, so that revoking it takes
    /// effect.
    Key(String),
}

pub struct Server {
    pub toolbox: Toolbox,
    pub caller: Caller,
}

impl Server {
    async fn actor(&self, context: &RequestContext<RoleServer>) -> Result<Actor, ToolError> {
        match &self.caller {
            Caller::Key(key) => self.toolbox.authenticate(key).await,
            Caller::AttachedToRequest => attached_actor(context),
        }
    }

    fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.toolbox.registry().resources().iter()
    }
}

fn attached_actor(context: &RequestContext<RoleServer>) -> Result<Actor, ToolError> {
    let request = context.extensions.get::<Parts>();
    match request.and_then(|request| request.extensions.get::<Actor>()) {
        Some(actor) => Ok(actor.clone()),
        None => Err(Fault::of(Code::InternalError, "The request has lost its caller.").into()),
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_prompts()
            .enable_tools()
            .enable_resources();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("fluentcms", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let actor = self.actor(&context).await.map_err(protocol_error)?;
        let tools = self.toolbox.tools_for(&actor).into_iter();
        let tools = tools.map(translate::tool).collect();
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let result = match self.actor(&context).await {
            Ok(actor) => {
                let call = self.toolbox.call(&actor, &request.name, arguments);
                until_cancelled(&context, call).await
            }
            Err(refusal) => Err(refusal),
        };
        match result {
            Err(error) if error.has_code(TOOL_NOT_FOUND) => Err(protocol_error(error)),
            result => Ok(translate::tool_result(result).into()),
        }
    }

    async fn list_prompts(
        &self,
        _page: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        self.actor(&context).await.map_err(protocol_error)?;
        let prompts = self.toolbox.prompts().iter().map(prompts::describe);
        Ok(ListPromptsResult::with_all_items(prompts.collect()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        self.actor(&context).await.map_err(protocol_error)?;
        let prompt = prompts::get(self.toolbox.prompts(), &request);
        Ok(prompt.map_err(protocol_error)?.into())
    }

    async fn list_resources(
        &self,
        _page: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        self.actor(&context).await.map_err(protocol_error)?;
        let fixed = self.resources().filter(|resource| !resource.is_template());
        let fixed = fixed.map(translate::resource).collect();
        Ok(ListResourcesResult::with_all_items(fixed))
    }

    async fn list_resource_templates(
        &self,
        _page: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        self.actor(&context).await.map_err(protocol_error)?;
        let templates = self.resources().filter(|resource| resource.is_template());
        let templates = templates.map(translate::resource_template).collect();
        Ok(ListResourceTemplatesResult::with_all_items(templates))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let uri = request.uri.as_str();
        let actor = self.actor(&context).await.map_err(protocol_error)?;
        let document = until_cancelled(&context, self.toolbox.read_resource(&actor, uri)).await;
        let document = document.map_err(|error| resource_error(error, uri))?;
        let registry = self.toolbox.registry();
        let (resource, _) = registry.find_resource(uri).map_err(protocol_error)?;
        let contents = translate::contents(uri, &resource.media_type, document);
        Ok(ReadResourceResult::new(vec![contents]).into())
    }
}

/// The SDK runs a handler in a task of its own. When its client hangs up or cancels the request, it
/// only signals that.
async fn until_cancelled(
    context: &RequestContext<RoleServer>,
    work: impl Future<Output = ToolResult>,
) -> ToolResult {
    let outcome = context.ct.run_until_cancelled(work).await;
    outcome.unwrap_or_else(|| Err(Fault::of(Code::CallCancelled, "The caller has left.").into()))
}

fn resource_error(error: ToolError, uri: &str) -> ErrorData {
    let mut error = protocol_error(error);
    if let Some(Value::Object(data)) = &mut error.data {
        data.insert("uri".to_owned(), uri.into());
    }
    error
}
