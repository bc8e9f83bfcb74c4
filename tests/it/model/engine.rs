//! A real engine in the test's own process.

use std::path::Path;
use std::sync::Arc;

use fluentcms::core::links::Resolver;
use fluentcms::engine::{self, Actor, Engine, NewPerson, Person, Policy, Role, Settings};
use fluentcms::tools::{Registry, Toolbox, builtin};

use crate::support::*;

pub async fn open(url: &str) -> Engine {
    open_with_media(url, Path::new("unused")).await
}

pub async fn open_with_media(url: &str, media: &Path) -> Engine {
    let settings = Settings {
        media: media.display().to_string(),
        ..Settings::default()
    };
    Engine::open(url, settings).await.unwrap()
}

pub fn toolbox(engine: &Engine) -> Toolbox {
    let mut registry = Registry::default();
    builtin::register(&mut registry, &engine.settings().field_types).unwrap();
    Toolbox::new(engine.clone(), registry)
}

pub async fn add_admin(engine: &Engine, email: &str) -> Arc<Person> {
    let person = NewPerson {
        email,
        name: None,
        role: Role::Admin,
        password: None,
    };
    Arc::new(engine.add_person(None, person).await.unwrap())
}

pub async fn add_agent(engine: &Engine, name: &str, policy: Policy) -> Actor {
    let issued = engine.add_agent(None, name, policy, None).await.unwrap();
    Actor::Agent(Arc::new(issued.agent))
}

/// A refusal is an answer, but a failure is not.
#[track_caller]
pub fn accepted<T>(outcome: engine::Result<T>) -> Option<T> {
    match outcome {
        Err(engine::Error::Refused(_)) => None,
        other => Some(other.unwrap()),
    }
}

/// Every entry as delivery gives it at depth 0.
pub async fn delivered(engine: &Engine) -> Vec<Value> {
    let site = engine.published().await.unwrap();
    site.collections()
        .flat_map(|collection| collection.entries())
        .map(|entry| Resolver::new(&site).entry(entry, 0).unwrap())
        .collect()
}

/// A fresh load of the database must serve the same, and find the audit chain whole.
pub async fn assert_reloads(engine: &Engine, url: &str) {
    let fresh = open(url).await;
    assert_eq!(
        delivered(engine).await,
        delivered(&fresh).await,
        "the snapshot is not what the database holds"
    );
    fresh.verify_audit(None).await.unwrap();
    fresh.close().await.unwrap();
}
