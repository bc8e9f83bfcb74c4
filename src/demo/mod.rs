//! A made-up tea shop and its blog in two languages, built with the same tools that agents use.

use std::sync::Arc;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use fluentcms_core::state::State;
use fluentcms_engine::{Actor, Engine, NewPerson, Person, Policy, Role, SetQuery};
use fluentcms_tools::ToolError;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::app::{Site, startup_failed};
use crate::cli::{DEFAULT_ADDRESS, invocation};

pub const DATABASE: &str = "sqlite://fluentcms-data/demo.db";

#[derive(Deserialize)]
struct Script {
    published: Vec<DemoSet>,
    /// An agent's, left as their checks leave them.
    proposed: Vec<DemoSet>,
}

#[derive(Deserialize)]
struct DemoSet {
    rationale: String,
    sources: Vec<String>,
    #[serde(default)]
    pictures: Vec<Picture>,
    calls: Vec<(String, Map<String, Value>)>,
}

#[derive(Deserialize)]
struct Picture {
    key: String,
    alt: String,
    svg: String,
}

/// Fills an empty site, and says what to try.
pub async fn prepare(site: &Site, database: &str) -> Result<String, ToolError> {
    let engine = &site.engine;
    if engine.claim_for_demo().await? {
        seed(site).await?;
    }
    let Some(person) = engine.people().await?.into_iter().next() else {
        return Err(startup_failed(
            "Delete the demo's database and start again.",
        ));
    };
    let desk = engine.demo_link(&person).await?;
    let run = invocation(database, &engine.settings().media);
    let url = &engine.settings().public_url;
    let review = review_advice(engine, person, &run).await?;
    let mut add_agent = format!("{run} agent add my-agent");
    if !url.ends_with(DEFAULT_ADDRESS) {
        add_agent += &format!(" --public-url {url}");
    }
    Ok(format!(
        "\nThis is a made-up tea shop. Open its desk:\n  {desk}\n\
         In another terminal, read a page as a site would, by its key or by its path:\n  \
         curl {url}/api/v1/entries/page/home\n  \
         curl '{url}/api/v1/resolve?path=/blog/cold-brew'\n  \
         curl '{url}/api/v1/resolve?path=/fr/blog/infusion-a-froid'\n\
         {review}\n\
         Connect your own agent:\n  {add_agent}"
    ))
}

async fn review_advice(engine: &Engine, person: Person, run: &str) -> Result<String, ToolError> {
    let query = SetQuery {
        states: vec![State::AwaitingReview],
        mine: false,
        before: None,
        limit: 1,
    };
    let actor = Actor::Person(Arc::new(person));
    let (waiting, _) = engine.change_sets(&actor, &query).await?;
    Ok(match waiting.first().and_then(|set| set.id.get(..8)) {
        Some(id) => format!(
            "Or review in the terminal what an agent proposed, publish it, and read the page \
             again:\n  {run} review show {id}\n  {run} review approve {id} --publish"
        ),
        None => format!("See what has been proposed and published:\n  {run} review list --all"),
    })
}

async fn seed(site: &Site) -> Result<(), ToolError> {
    let script: Script = serde_json::from_str(include_str!("shop.json")).map_err(startup_failed)?;
    let blog: DemoSet = serde_json::from_str(include_str!("blog.json")).map_err(startup_failed)?;
    let french: Vec<DemoSet> =
        serde_json::from_str(include_str!("french.json")).map_err(startup_failed)?;
    let engine = &site.engine;
    let editor = NewPerson {
        email: "demo@example.com",
        name: Some("Demo editor"),
        role: Role::Admin,
        password: None,
    };
    let person = Arc::new(engine.add_person(None, editor).await?);
    for set in script.published.into_iter().chain([blog]).chain(french) {
        let id = propose(site, &Actor::Person(person.clone()), set).await?;
        engine.approve(&person, &id, None).await?;
        engine.publish(&person, &id).await?;
    }
    let agent = engine
        .add_agent(Some(&person), "demo-agent", Policy::default(), None)
        .await?
        .agent;
    let agent = Actor::Agent(Arc::new(agent));
    for set in script.proposed {
        propose(site, &agent, set).await?;
    }
    Ok(())
}

async fn propose(site: &Site, actor: &Actor, set: DemoSet) -> Result<String, ToolError> {
    let id = site
        .engine
        .open_change_set(actor, set.rationale, set.sources)
        .await?
        .id;
    for picture in set.pictures {
        let arguments = json!({
            "key": picture.key,
            "alt": picture.alt,
            "content_base64": BASE64_STANDARD.encode(picture.svg),
            "change_set_id": id,
        });
        site.toolbox.call(actor, "upload_media", arguments).await?;
    }
    for (tool, mut arguments) in set.calls {
        arguments.insert("change_set_id".to_owned(), id.as_str().into());
        site.toolbox.call(actor, &tool, arguments.into()).await?;
    }
    site.engine.submit(actor, &id).await?;
    site.engine.finish_own_jobs().await?;
    Ok(id)
}
