//! Calls tools as the site's person, in this process. Seeding is half of all the commands that
//! tests would run, and a command's start costs more than its work.

use std::sync::{Arc, LazyLock};

use fluentcms::core::field_types::FieldTypes;
use fluentcms::engine::{Actor, Engine, Settings};
use fluentcms::tools::{Registry, Toolbox, builtin};
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

use super::database::pooled;
use super::{Caller, Database, Faults};

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut registry = Registry::default();
    builtin::register(&mut registry, &FieldTypes::default()).unwrap();
    registry
});

pub struct Seeder {
    engine: Engine,
    toolbox: Toolbox,
    actor: Actor,
    runtime: Runtime,
}

impl Seeder {
    /// `None` if the site has settings that only the binary reads.
    pub fn for_site(site: &Database) -> Option<Self> {
        let mut email = None;
        for (name, value) in site.variables() {
            if name != "FLUENTCMS_AS" {
                return None;
            }
            email = Some(value).filter(|email| !email.is_empty());
        }
        let url = pooled(&site.url);
        let media = if url.starts_with("sqlite") {
            "media"
        } else {
            "fluentcms-data/media"
        };
        let settings = Settings {
            public_url: "http://127.0.0.1:8420".to_owned(),
            media: site.folder().join(media).display().to_string(),
            ..Settings::default()
        };
        // The stack is the binary's own in a debug build.
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .thread_stack_size(8 << 20)
            .enable_all()
            .build()
            .unwrap();
        let (engine, person) = finish(&runtime, async move {
            let engine = Engine::open(&url, settings).await.unwrap();
            let person = engine.person(email.as_deref()).await.unwrap();
            (engine, person)
        });
        Some(Self {
            toolbox: Toolbox::new(engine.clone(), REGISTRY.clone()),
            actor: Actor::Person(Arc::new(person)),
            engine,
            runtime,
        })
    }

    pub fn close(self) {
        let engine = self.engine;
        finish(&self.runtime, async move { engine.close().await }).unwrap();
    }
}

impl Caller for Seeder {
    fn try_call(&self, tool: &str, arguments: Value) -> Result<Value, Faults> {
        let engine = self.engine.clone();
        let toolbox = self.toolbox.clone();
        let actor = self.actor.clone();
        let tool = tool.to_owned();
        let result = finish(&self.runtime, async move {
            let result = toolbox.call(&actor, &tool, arguments).await;
            engine.finish_own_jobs().await.unwrap();
            result
        });
        result.map_err(|error| Faults::of(&error.to_json()))
    }
}

/// On the worker, since a test's own thread has too small a stack.
fn finish<T: Send + 'static>(
    runtime: &Runtime,
    work: impl Future<Output = T> + Send + 'static,
) -> T {
    runtime.block_on(runtime.spawn(work)).unwrap()
}
