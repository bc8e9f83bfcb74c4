//! The registry bound to a site. Every transport calls tools through it, so every call is capped and logged.

use std::sync::Arc;
use std::time::Instant;

use fluentcms_core::fault::clip;
use fluentcms_engine::{Actor, Engine, ToolCall};
use serde_json::Value;

use crate::handler::crashed;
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
        let actor = self.engine.authenticate(key).await;
        actor.map_err(|error| for_caller(error.into()))
    }

    /// The tools to offer an actor. They never depend on the site's content.
    pub fn tools_for(&self, actor: &Actor) -> Vec<&Tool> {
        self.registry
            .tools()
            .iter()
            .filter(|tool| tool.allowed_by(actor.scope()).is_ok())
            .collect()
    }

    /// Runs a tool and logs the outcome, whatever it is.
    pub async fn call(&self, actor: &Actor, name: &str, arguments: Value) -> ToolResult {
        // In a task of its own, so that a caller who hangs up cancels neither a write nor its log row.
        let task = tokio::spawn(self.clone().call_and_record(
            actor.clone(),
            name.to_owned(),
            arguments,
        ));
        task.await
            .unwrap_or_else(|_| Err(crashed(name)))
            .map_err(for_caller)
    }

    pub async fn read_resource(&self, actor: &Actor, uri: &str) -> ToolResult {
        self.admit_and_read(actor, uri).await.map_err(for_caller)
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
        let tool = self.registry.find_tool(&name);
        let read_only = tool.as_ref().map_or(true, |tool| tool.read_only);
        let result = match (self.engine.admit_call(&actor).await, tool) {
            (Err(refusal), _) => Err(refusal.into()),
            (Ok(()), Err(unknown)) => Err(unknown.into()),
            (Ok(()), Ok(tool)) => match tool.allowed_by(actor.scope()) {
                Ok(()) => tool.call(self.context(&actor), arguments).await,
                Err(denied) => Err(denied.into()),
            },
        };
        if let Err(error) = &result {
            self.engine.note_refusal(&actor, &name, &error.errors).await;
        }
        let error_codes = result
            .as_ref()
            .err()
            .map(ToolError::codes)
            .unwrap_or_default();
        let call = ToolCall {
            tool: loggable(&name),
            read_only,
            error_codes,
            duration: started.elapsed(),
        };
        self.engine.record_call(&actor, call).await;
        result
    }

    fn context(&self, actor: &Actor) -> Context {
        Context::new(self.engine.clone(), actor.clone())
    }
}

fn for_caller(error: ToolError) -> ToolError {
    error.advised(Reader::Agent).shortened()
}

/// An unknown tool's name is the caller's own text: PostgreSQL refuses a NUL, and a terminal obeys an escape.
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
