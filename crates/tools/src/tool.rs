//! A tool: what a model is told about it, and the handler that its typed arguments reach.

use std::sync::Arc;

use fluentcms_core::form::{Form, Subject};
use fluentcms_core::scope::{Power, Scope};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::handler::{self, Handler, ToolFuture};
use crate::{Context, Fault, Hints, ToolResult};

/// A group of related tools.
pub trait ToolProvider {
    fn tools(&self) -> Vec<Tool>;
}

#[derive(Clone)]
pub struct Tool {
    pub name: String,
    pub title: String,
    /// Written for a model: what the tool does, when to use it, and what comes back.
    pub description: String,
    pub read_only: bool,
    /// What an agent's scope must allow for the tool to be offered and called.
    pub needs: Vec<Power>,
    /// Derived from the handler's argument type, whose doc comments describe the arguments.
    pub input_schema: Value,
    /// It is offered only on a site that has a model.
    pub(crate) needs_model: bool,
    pub(crate) hints: Option<Hints>,
    pub(crate) handler: Handler<Value>,
}

impl Tool {
    /// A tool that changes nothing.
    pub fn read<A, F, R>(name: &str, title: &str, description: &str, handler: F) -> Self
    where
        A: JsonSchema + DeserializeOwned + 'static,
        F: Fn(Context, A) -> R + Send + Sync + 'static,
        R: Future<Output = ToolResult> + Send + 'static,
    {
        Self::write(name, title, description, handler).into_read_only()
    }

    /// A tool that may store something.
    pub fn write<A, F, R>(name: &str, title: &str, description: &str, handler: F) -> Self
    where
        A: JsonSchema + DeserializeOwned + 'static,
        F: Fn(Context, A) -> R + Send + Sync + 'static,
        R: Future<Output = ToolResult> + Send + 'static,
    {
        let form = Form::<A>::new(Subject::ARGUMENT);
        let input_schema = form.schema().clone();
        let handler = Arc::new(move |context, arguments| -> ToolFuture {
            match form.read(arguments, "") {
                Ok(arguments) => Box::pin(handler(context, arguments)),
                Err(faults) => handler::refused(faults),
            }
        });
        Self::new(name, title, description, input_schema, handler)
    }

    // `read` and `write` are compiled for each tool, so all that they can leave is left to these.
    fn new(
        name: &str,
        title: &str,
        description: &str,
        mut input_schema: Value,
        handler: Handler<Value>,
    ) -> Self {
        drop_idle_bounds(&mut input_schema);
        Self {
            name: name.to_owned(),
            title: title.to_owned(),
            description: description.to_owned(),
            read_only: false,
            needs: vec![Power::Write],
            input_schema,
            needs_model: false,
            hints: None,
            handler,
        }
    }

    fn into_read_only(mut self) -> Self {
        self.read_only = true;
        self.needs.clear();
        self
    }

    pub fn needing(mut self, power: Power) -> Self {
        self.needs.push(power);
        self
    }

    pub(crate) fn needing_a_model(mut self) -> Self {
        self.needs_model = true;
        self
    }

    /// Says what a call may do. Without this, clients are told to expect the worst.
    pub fn hinting(mut self, hints: Hints) -> Self {
        self.hints = Some(hints);
        self
    }

    pub fn hints(&self) -> Hints {
        self.hints.unwrap_or(Hints::assumed(self.read_only))
    }

    pub fn allowed_by(&self, scope: &Scope) -> Result<(), Fault> {
        for power in &self.needs {
            scope.allows(*power)?;
        }
        Ok(())
    }

    /// Reads the arguments and runs the handler. [`Toolbox::call`](crate::Toolbox::call) adds the
    /// cap and the log.
    ///
    /// A success is always an object, because older clients take nothing else: another value goes
    /// under `result`.
    pub async fn call(&self, context: Context, arguments: Value) -> ToolResult {
        let arguments = if arguments.is_null() {
            json!({})
        } else {
            arguments
        };
        let result = handler::run(&self.name, &self.handler, context, arguments).await?;
        if result.is_object() {
            return Ok(result);
        }
        Ok(json!({ "result": result }))
    }
}

/// The largest `u32` tells a model nothing, nor that an object may have any members, and every list
/// of tools would carry them. A larger number is refused all the same.
fn drop_idle_bounds(schema: &mut Value) {
    let Some(Value::Object(arguments)) = schema.get_mut("properties") else {
        return;
    };
    for argument in arguments.values_mut().filter_map(Value::as_object_mut) {
        if argument.get("maximum") == Some(&json!(u32::MAX)) {
            argument.shift_remove("maximum");
        }
        if argument.get("additionalProperties") == Some(&json!(true)) {
            argument.shift_remove("additionalProperties");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::future::ready;

    use serde::Deserialize;

    use super::*;

    #[derive(Deserialize, JsonSchema)]
    struct Repeat {
        text: String,
        times: usize,
    }

    #[derive(Deserialize, JsonSchema)]
    struct Nothing {}

    async fn call(tool: Tool, arguments: Value) -> Result<Value, Vec<String>> {
        tool.call(Context::detached(), arguments)
            .await
            .map_err(|error| error.codes())
    }

    #[tokio::test]
    async fn the_handler_gets_typed_arguments() {
        let tool = Tool::read("repeat", "", "", |_, args: Repeat| {
            ready(Ok(json!(args.text.repeat(args.times))))
        });
        assert!(tool.read_only);
        assert_eq!(
            call(tool, json!({"text": "a", "times": "3"})).await,
            Ok(json!({"result": "aaa"}))
        );
    }

    #[tokio::test]
    async fn faulty_arguments_are_all_reported_and_never_reach_the_handler() {
        let tool = Tool::write("repeat", "", "", |_, _: Repeat| async { panic!("reached") });
        assert!(!tool.read_only);
        let mut codes = call(tool, json!({"txet": "a", "times": "many"}))
            .await
            .unwrap_err();
        codes.sort();
        assert_eq!(
            codes,
            ["argument_invalid", "argument_missing", "argument_unknown"]
        );
    }

    #[tokio::test]
    async fn absent_arguments_are_an_empty_object() {
        let tool = Tool::read("ping", "", "", |_, _: Nothing| ready(Ok(json!({}))));
        assert_eq!(call(tool, Value::Null).await, Ok(json!({})));
    }

    #[tokio::test]
    async fn a_panic_is_an_internal_error() {
        let at_once = Tool::read("crash", "", "", |_, _: Nothing| -> ToolFuture {
            panic!("at once")
        });
        let later = Tool::read("crash", "", "", |_, _: Nothing| async {
            tokio::task::yield_now().await;
            panic!("later")
        });
        for tool in [at_once, later] {
            assert_eq!(call(tool, json!({})).await.unwrap_err(), ["internal_error"]);
        }
    }
}
