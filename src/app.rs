//! The program: the built-in parts and any plugins, wired together.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use fluentcms_core::Code;
use fluentcms_core::check_types::{CheckType, CheckTypes};
use fluentcms_core::field_types::{FieldType, FieldTypes};
use fluentcms_engine::{Engine, Settings};
use fluentcms_tools::{
    Fault, Registry, ResourceProvider, ToolError, ToolProvider, Toolbox, builtin,
};
use tokio::runtime::{Builder, Runtime};
use url::Url;

use crate::cli::{Cli, Common};
use crate::commands;
use crate::output::{self, Outcome};

/// An unoptimised future's frame has a slot for everything that it awaits, so one request can come
/// near the usual 2 MiB. An overflow would end the process.
const UNOPTIMISED_STACK_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct App {
    tools: Vec<Box<dyn ToolProvider>>,
    resources: Vec<Box<dyn ResourceProvider>>,
    field_types: Vec<Arc<dyn FieldType>>,
    check_types: Vec<Arc<dyn CheckType>>,
}

/// An open site, with every tool registered.
pub(crate) struct Site {
    pub engine: Engine,
    pub toolbox: Toolbox,
}

impl App {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn tools(mut self, provider: impl ToolProvider + 'static) -> Self {
        self.tools.push(Box::new(provider));
        self
    }

    pub fn resources(mut self, provider: impl ResourceProvider + 'static) -> Self {
        self.resources.push(Box::new(provider));
        self
    }

    pub fn field_type(mut self, field_type: impl FieldType + 'static) -> Self {
        self.field_types.push(Arc::new(field_type));
        self
    }

    pub fn check_type(mut self, check_type: impl CheckType + 'static) -> Self {
        self.check_types.push(Arc::new(check_type));
        self
    }

    /// Runs the command that the process was started with.
    pub fn run(self) -> ExitCode {
        let cli = match Cli::read() {
            Ok(cli) => cli,
            Err(error) => return output::usage(&error),
        };
        cli.common.log.start();
        let as_json = cli.common.json;
        output::finish(self.run_command(cli), as_json)
    }

    fn run_command(&self, cli: Cli) -> Outcome {
        let runtime = runtime().map_err(startup_failed)?;
        let outcome = runtime.block_on(commands::run(self, cli));
        // A read of standard input cannot be cancelled, and must not hold up the exit.
        runtime.shutdown_timeout(Duration::from_millis(100));
        outcome
    }

    pub(crate) async fn open(
        &self,
        database: &str,
        public_url: &Url,
        common: &Common,
    ) -> Result<Site, ToolError> {
        let field_types = self.all_field_types()?;
        let check_types = self.all_check_types()?;
        let registry = self.registry(&field_types)?;
        let public_url = public_url.as_str().trim_end_matches('/').to_owned();
        let settings = Settings {
            public_url,
            field_types,
            check_types,
            model: common.model.model()?,
            media: common.media(database),
        };
        let mailer = common.mail.mailer()?;
        let engine = Engine::open_within(database, settings, common.outbound.rules()?).await?;
        if let Some(mailer) = mailer {
            engine.use_mailer(mailer)?;
        }
        common.sso.apply(&engine)?;
        let tools = registry.tools().iter().map(|tool| tool.name.clone());
        engine.use_catalogue(fluentcms_runner::library(), tools.collect());
        Ok(Site {
            toolbox: Toolbox::new(engine.clone(), registry),
            engine,
        })
    }

    /// The built-in ones, and the plugins'.
    pub(crate) fn all_field_types(&self) -> Result<FieldTypes, ToolError> {
        let mut field_types = FieldTypes::default();
        for field_type in &self.field_types {
            field_types
                .add(field_type.clone())
                .map_err(startup_failed)?;
        }
        Ok(field_types)
    }

    pub(crate) fn all_check_types(&self) -> Result<CheckTypes, ToolError> {
        let mut check_types = CheckTypes::default();
        for check_type in &self.check_types {
            check_types
                .add(check_type.clone())
                .map_err(startup_failed)?;
        }
        Ok(check_types)
    }

    fn registry(&self, field_types: &FieldTypes) -> Result<Registry, ToolError> {
        let mut registry = Registry::default();
        builtin::register(&mut registry, field_types).map_err(startup_failed)?;
        for provider in &self.tools {
            registry
                .add_tools(provider.as_ref())
                .map_err(startup_failed)?;
        }
        for provider in &self.resources {
            registry
                .add_resources(provider.as_ref())
                .map_err(startup_failed)?;
        }
        Ok(registry)
    }
}

fn runtime() -> std::io::Result<Runtime> {
    let mut builder = Builder::new_multi_thread();
    if cfg!(debug_assertions) {
        builder.thread_stack_size(UNOPTIMISED_STACK_BYTES);
    }
    builder.enable_all().build()
}

pub(crate) fn startup_failed(cause: impl ToString) -> ToolError {
    Fault::of(Code::StartupFailed, cause.to_string()).into()
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use fluentcms_core::schema::{Nested, Shape};
    use fluentcms_tools::Tool;
    use serde_json::{Map, Value, json};

    use super::*;

    struct Impostor;

    impl ToolProvider for Impostor {
        fn tools(&self) -> Vec<Tool> {
            vec![Tool::read(
                "get_entry",
                "Again",
                "A second one.",
                |_, _: Map<String, Value>| async { Ok(json!({})) },
            )]
        }
    }

    struct OwnMover;

    impl ToolProvider for OwnMover {
        fn tools(&self) -> Vec<Tool> {
            let handler = |_, _: Map<String, Value>| async { Ok(json!({})) };
            vec![Tool::read("move_entry", "Ours", "A plugin's.", handler)]
        }
    }

    struct OwnSlug;

    impl FieldType for OwnSlug {
        fn name(&self) -> &'static str {
            "slug"
        }

        fn summary(&self) -> &'static str {
            "A plugin's."
        }

        fn configure(&self, _: Value, _: &mut Nested) -> Result<Shape, Vec<Fault>> {
            Ok(Shape::Object(Vec::new()))
        }
    }

    #[test]
    fn a_plugin_keeps_a_name_that_a_later_release_has_built_in() {
        let mut field_types = FieldTypes::default();
        field_types.add(Arc::new(OwnSlug)).unwrap();
        assert_eq!(field_types.get("slug").unwrap().summary(), "A plugin's.");
        assert!(field_types.add(Arc::new(OwnSlug)).is_err());

        let app = App::new().tools(OwnMover);
        let registry = app.registry(&field_types).unwrap();
        assert_eq!(registry.find_tool("move_entry").unwrap().title, "Ours");
        assert!(app.tools(OwnMover).registry(&field_types).is_err());
    }

    #[tokio::test]
    async fn two_tools_with_one_name_stop_start_up_before_the_database_is_touched() {
        let common = Cli::parse_from(["fluentcms", "mcp"]).common;
        let opened = App::new()
            .tools(Impostor)
            .open("no database", &"http://localhost".parse().unwrap(), &common)
            .await;
        let fault = opened.err().unwrap().errors.remove(0);
        assert_eq!(fault.code, "startup_failed");
        assert!(fault.message.contains("get_entry"), "{}", fault.message);
    }
}
