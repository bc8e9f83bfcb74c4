//! The registry bound to a site. Every transport calls tools through it, so every call is capped
//! and logged.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Actor, Caller, Engine, LibraryTask, ToolCall};
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use crate::handler::{Boxed, crashed};
use crate::{Context, Reader, Registry, Tool, ToolError, ToolResult};

#[derive(Clone)]
pub struct Toolbox {
    engine: Engine,
    registry: Arc<Registry>,
}

impl Toolbox {
    pub fn new(engine: Engine, registry: Registry) -> Self {
        Self {
            engine,
            registry: Arc::new(registry),
        }
    }

    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    pub async fn authenticate(&self, key: &str) -> Result<Actor, ToolError> {
        let actor = self.holder_of(key).await;
        actor.map_err(|error| for_caller(error.into()))
    }

    /// The parameters of `WWW-Authenticate` that tell a client how to connect. `host` is the
    /// request's.
    pub fn challenge(&self, host: &str) -> String {
        self.engine.issuer().challenge(host)
    }

    fn holder_of<'a>(&'a self, key: &'a str) -> Boxed<'a, fluentcms_engine::Result<Actor>> {
        Box::pin(self.engine.authenticate(key))
    }

    /// The tools to offer an actor. They never depend on the site's content.
    pub fn tools_for(&self, actor: &Actor) -> Vec<&Tool> {
        let has_model = self.engine.settings().model.is_some();
        self.registry
            .tools()
            .iter()
            .filter(|tool| tool.allowed_by(actor.scope()).is_ok())
            .filter(|tool| has_model || !tool.needs_model)
            .collect()
    }

    /// The tasks that an assistant can be given as prompts.
    pub fn prompts(&self) -> &[LibraryTask] {
        &self.engine.catalogue().library
    }

    /// Refuses a tool that the actor was not offered, and logs that as a call.
    pub async fn withhold(&self, actor: &Actor, name: &str) -> ToolError {
        let tool = self.registry.find_tool(name);
        let refusal = tool.and_then(|tool| tool.allowed_by(actor.scope())).err();
        let error = ToolError::from(refusal.unwrap_or_else(|| {
            let message = format!("This run may not call `{name}`. Use the tools that it offers.");
            Fault::of(Code::AgentScopeDenied, message)
        }));
        self.record(actor, name, Some(&error), true, Duration::ZERO)
            .await;
        error
    }

    /// Runs a tool and logs the outcome, whatever it is. Dropping the future stops the call's
    /// costly work.
    pub async fn call(&self, actor: &Actor, name: &str, arguments: Value) -> ToolResult {
        let (_present, has_left) = oneshot::channel();
        let finished = self.start_call(actor, name, arguments, has_left).await;
        let result = finished.unwrap_or_else(|_| Err(crashed(name)));
        result.map_err(for_caller)
    }

    /// In a task of its own, so that a caller who hangs up stops only what is costly: neither a
    /// write that has begun, nor the log's row.
    fn start_call(
        &self,
        actor: &Actor,
        name: &str,
        arguments: Value,
        has_left: oneshot::Receiver<()>,
    ) -> JoinHandle<ToolResult> {
        let actor = actor.clone();
        let engine = self.engine.clone();
        let call = self
            .clone()
            .call_and_record(actor.clone(), name.to_owned(), arguments);
        let call = Engine::as_call(actor.clone(), loggable(name), Box::pin(call));
        tokio::spawn(async move {
            let stop = async {
                tokio::select! {
                    _ = has_left => Fault::of(Code::CallCancelled, "The caller has left."),
                    fault = engine.key_revoked(&actor) => fault,
                }
            };
            Caller::of(&actor).run_until(stop, call).await
        })
    }

    pub async fn read_resource(&self, actor: &Actor, uri: &str) -> ToolResult {
        self.start_read(actor, uri).await.map_err(for_caller)
    }

    fn start_read<'a>(&'a self, actor: &'a Actor, uri: &'a str) -> Boxed<'a, ToolResult> {
        let read = Box::pin(self.admit_and_read(actor, uri));
        Box::pin(Caller::of(actor).run_until(self.engine.key_revoked(actor), read))
    }

    async fn admit_and_read(&self, actor: &Actor, uri: &str) -> ToolResult {
        self.engine.admit_call(actor).await?;
        let (resource, params) = self.registry.find_resource(uri)?;
        let result = resource.read(self.context(actor), params).await;
        if let Err(error) = &result {
            self.engine
                .note_refusal(actor, &resource.name, &error.errors)
                .await;
        }
        result
    }

    async fn call_and_record(self, actor: Actor, name: String, arguments: Value) -> ToolResult {
        let started = Instant::now();
        let result = self.admit_and_call(&actor, &name, arguments).await;
        let tool = self.registry.find_tool(&name);
        let may_write = tool.is_ok_and(|tool| !tool.read_only);
        let error = result.as_ref().err();
        self.record(&actor, &name, error, !may_write, started.elapsed())
            .await;
        result
    }

    async fn record(
        &self,
        actor: &Actor,
        name: &str,
        error: Option<&ToolError>,
        read_only: bool,
        duration: Duration,
    ) {
        if let Some(error) = error {
            self.engine.note_refusal(actor, name, &error.errors).await;
        }
        let call = ToolCall {
            tool: loggable(name),
            read_only,
            error_codes: error.map(ToolError::codes).unwrap_or_default(),
            duration,
        };
        self.engine.record_call(actor, call).await;
    }

    async fn admit_and_call(&self, actor: &Actor, name: &str, arguments: Value) -> ToolResult {
        self.engine.admit_call(actor).await?;
        let tool = self.registry.find_tool(name)?;
        tool.allowed_by(actor.scope())?;
        tool.call(self.context(actor), arguments).await
    }

    fn context(&self, actor: &Actor) -> Context {
        Context::new(self.engine.clone(), actor.clone())
    }
}

fn for_caller(error: ToolError) -> ToolError {
    error.advised(Reader::Agent).shortened()
}

/// An unknown tool's name is the caller's own text: PostgreSQL refuses a NUL, and a terminal obeys
/// an escape.
fn loggable(name: &str) -> String {
    clip(name, 80).replace(char::is_control, "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::loggable;

    #[test]
    fn a_logged_name_is_short_and_printable() {
        assert_eq!(loggable("get_entry"), "get_entry");
        assert_eq!(loggable("a\0b\u{1b}"), "a\u{fffd}b\u{fffd}");
        assert_eq!(loggable(&"x".repeat(9_000)).chars().count(), 81);
    }
}
