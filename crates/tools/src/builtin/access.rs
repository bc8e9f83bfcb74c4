//! The tool that tells a caller what it may do.

use fluentcms_core::scope::Area;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::{Actor, Agent, Policy, Remaining, Sponsor};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Context, Hints, Tool, ToolProvider, ToolResult};

pub struct Access;

impl ToolProvider for Access {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::read(
                "get_my_access",
                "Read access",
                "Gives your scopes and remaining caps.",
                get,
            )
            .hinting(Hints::HARMLESS),
        ]
    }
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

/// A person has only `scopes`; the rest are null.
#[derive(Serialize)]
struct MyAccess<'a> {
    agent: Option<AgentView<'a>>,
    scopes: ScopeView<'a>,
    caps: Option<Caps>,
    remaining: Option<Remaining>,
}

async fn get(context: Context, _: Nothing) -> ToolResult {
    let (engine, actor) = context.site()?;
    let site = engine.published().await?;
    let agent = actor.agent();
    let remaining = match agent {
        Some(agent) => Some(engine.remaining(agent).await?),
        None => None,
    };
    Ok(json!(MyAccess {
        agent: agent.map(|agent| AgentView::new(agent)),
        scopes: ScopeView::new(actor, &site),
        caps: agent.map(|agent| Caps::new(&agent.policy)),
        remaining,
    }))
}

#[derive(Serialize)]
struct AgentView<'a> {
    id: &'a str,
    name: &'a str,
    expires_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    sponsor: Option<&'a Sponsor>,
}

impl<'a> AgentView<'a> {
    fn new(agent: &'a Agent) -> Self {
        Self {
            id: &agent.id,
            name: &agent.name,
            expires_at: agent.expires_at.to_string(),
            sponsor: agent.sponsor(),
        }
    }
}

#[derive(Serialize)]
struct ScopeView<'a> {
    read_only: bool,
    types: Option<&'a [String]>,
    deny_fields: Vec<String>,
    no_schema: bool,
    no_delete: bool,
    /// The only ones that it may write.
    #[serde(skip_serializing_if = "Option::is_none")]
    locales: Option<&'a [String]>,
    /// Whether it may upload by URL.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    downloads: bool,
    /// A person's own, or that of an agent's sponsor.
    #[serde(skip_serializing_if = "Area::is_everywhere")]
    area: &'a Area,
}

impl<'a> ScopeView<'a> {
    fn new(actor: &'a Actor, site: &Snapshot) -> Self {
        let scope = actor.scope();
        let denied = scope.as_named_in(site).deny_fields.into_iter();
        Self {
            read_only: scope.read_only,
            types: scope.types.as_deref(),
            deny_fields: denied
                .map(|field| format!("{}.{}", field.slug, field.name))
                .collect(),
            no_schema: scope.no_schema,
            no_delete: scope.no_delete,
            locales: actor.agent().and_then(|agent| agent.locales()),
            downloads: actor.may_download(),
            area: actor.area(),
        }
    }
}

#[derive(Serialize)]
struct Caps {
    max_items: u32,
    max_sets_per_day: u32,
    max_calls_per_minute: u32,
    max_model_tokens_per_day: u32,
}

impl Caps {
    fn new(policy: &Policy) -> Self {
        Self {
            max_items: policy.max_items,
            max_sets_per_day: policy.max_sets_per_day,
            max_calls_per_minute: policy.max_calls_per_minute,
            max_model_tokens_per_day: policy.max_model_tokens_per_day,
        }
    }
}
