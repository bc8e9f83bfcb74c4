//! `agent`: agents, their keys and their limits.

use clap::{Args, Subcommand, value_parser};
use fluentcms_core::scope::Scope;
use fluentcms_engine::{Agent, Engine, IssuedKey, Limits, Policy};
use jiff::Timestamp;
use serde_json::json;

use super::{administrator, client_settings};
use crate::app::Site;
use crate::cli::{Common, moment};
use crate::output::{BOLD, Outcome, Output, PLACEHOLDER, harmless, time};

#[derive(Subcommand)]
pub enum Command {
    /// Add an agent, and print its key once
    Add {
        name: String,
        /// The server runs it with its model, and it has no key
        #[arg(long, conflicts_with = "expires")]
        built_in: bool,
        #[command(flatten)]
        caps: Caps,
        #[command(flatten)]
        scopes: Scopes,
        #[command(flatten)]
        rights: Rights,
        #[command(flatten)]
        expiry: Expiry,
    },
    /// Change an agent's caps and scopes; what is not named stays
    Edit {
        name: String,
        #[command(flatten)]
        caps: Caps,
        #[command(flatten)]
        scopes: Scopes,
        #[command(flatten)]
        rights: Rights,
    },
    /// List the agents
    List,
    /// Replace an agent's key, or make a revoked agent active again
    Rotate {
        name: String,
        #[command(flatten)]
        expiry: Expiry,
    },
    /// Stop an agent's key from working, in running servers too
    Revoke { name: String },
}

#[derive(Args)]
pub struct Caps {
    /// The most items in one set [default: 5000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_items: Option<u32>,
    /// The most sets opened in 24 hours [default: 200]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_sets_per_day: Option<u32>,
    /// The most calls a minute, to each server process [default: 1200]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_calls_per_minute: Option<u32>,
    /// The most model tokens spent on its behalf in 24 hours [default: 1000000]
    #[arg(long, value_name = "N")]
    max_model_tokens_per_day: Option<u32>,
}

impl Caps {
    pub fn apply(self, policy: &mut Policy) {
        policy.max_items = self.max_items.unwrap_or(policy.max_items);
        policy.max_sets_per_day = self.max_sets_per_day.unwrap_or(policy.max_sets_per_day);
        policy.max_calls_per_minute = self
            .max_calls_per_minute
            .unwrap_or(policy.max_calls_per_minute);
        policy.max_model_tokens_per_day = self
            .max_model_tokens_per_day
            .unwrap_or(policy.max_model_tokens_per_day);
    }
}

#[derive(Args)]
pub struct Scopes {
    /// It may only read; lift this with =false
    #[arg(long, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", value_name = "BOOL")]
    read_only: Option<bool>,
    /// The only content types that it may read and write; '' for all
    #[arg(long, value_delimiter = ',', value_name = "SLUG,…")]
    types: Option<Vec<String>>,
    /// Top-level fields that it may neither read nor write; '' for none
    #[arg(long, value_delimiter = ',', value_name = "TYPE.FIELD,…")]
    deny_fields: Option<Vec<String>>,
    /// The only locales that it may write, though it reads them all; '' for all
    #[arg(long, value_delimiter = ',', value_name = "CODE,…")]
    pub locales: Option<Vec<String>>,
    /// It may not propose changes to content types; lift this with =false
    #[arg(long, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", value_name = "BOOL")]
    no_schema: Option<bool>,
    /// It may not propose deletions; lift this with =false
    #[arg(long, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", value_name = "BOOL")]
    no_delete: Option<bool>,
}

impl Scopes {
    pub async fn apply(&self, engine: &Engine, scope: &mut Scope) -> fluentcms_engine::Result<()> {
        let slugs = self.types.as_deref().unwrap_or_default();
        let fields = self.deny_fields.as_deref().unwrap_or_default();
        let (types, deny_fields) = engine.scope_lists(slugs, fields).await?;
        if self.types.is_some() {
            scope.types = types;
        }
        if self.deny_fields.is_some() {
            scope.deny_fields = deny_fields;
        }
        scope.read_only = self.read_only.unwrap_or(scope.read_only);
        scope.no_schema = self.no_schema.unwrap_or(scope.no_schema);
        scope.no_delete = self.no_delete.unwrap_or(scope.no_delete);
        Ok(())
    }
}

// Apart from `Scopes`, which connections share, since only a key may have these.
#[derive(Args)]
pub struct Rights {
    /// It may upload files by URL, though a URL can carry content out; end this with =false
    #[arg(long, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", value_name = "BOOL")]
    downloads: Option<bool>,
}

#[derive(Args)]
pub struct Expiry {
    /// When the key stops working: a date (its start, in UTC) or an RFC 3339 time [default: in 365
    /// days]
    #[arg(long, value_name = "DATE", value_parser = moment)]
    expires: Option<Timestamp>,
}

pub async fn run(site: &Site, common: &Common, command: Command) -> Outcome {
    let engine = &site.engine;
    let by = administrator(site, common).await?;
    let by = by.as_ref();
    match command {
        Command::Edit {
            name,
            caps,
            scopes,
            rights,
        } => {
            let mut policy = engine.agent(&name).await?.policy;
            caps.apply(&mut policy);
            scopes.apply(engine, &mut policy.scopes).await?;
            let locales = scopes.locales.as_deref();
            let agent = engine
                .set_policy_in(by, &name, policy, locales, rights.downloads)
                .await?;
            let text = format!("{} now has: {}.", agent.name, agent.scope_summary());
            Ok(Output::new(json!({"agent": agent}), harmless(&text)))
        }
        Command::Add {
            name,
            built_in,
            caps,
            scopes,
            rights,
            expiry,
        } => {
            let mut policy = Policy::default();
            caps.apply(&mut policy);
            scopes.apply(engine, &mut policy.scopes).await?;
            let mut limits = Limits::new(policy, scopes.locales.unwrap_or_default());
            limits.downloads = rights.downloads.unwrap_or(false);
            if built_in {
                return Ok(at_work(
                    &engine.add_built_in_agent(by, &name, limits).await?,
                ));
            }
            let issued = engine
                .add_agent_in(by, &name, limits, expiry.expires)
                .await?;
            Ok(with_settings(site, common, &issued))
        }
        Command::Rotate { name, expiry } => {
            let agent = engine.agent(&name).await?;
            if agent.is_built_in() && !agent.is_active() && expiry.expires.is_none() {
                return Ok(at_work(&engine.restore_built_in_agent(by, &name).await?));
            }
            let issued = engine.rotate_key(by, &name, expiry.expires).await?;
            Ok(with_settings(site, common, &issued))
        }
        Command::Revoke { name } => {
            let agent = engine.revoke_key(by, &name).await?;
            let name = harmless(&agent.name);
            let text = if agent.is_built_in() {
                format!("{name} does nothing more.")
            } else {
                format!("The key of {name} no longer works.")
            };
            Ok(Output::new(json!({"agent": agent}), text))
        }
        Command::List => {
            let headings = [
                "NAME",
                "KEY",
                "EXPIRES",
                "ITEMS A SET",
                "SETS A DAY",
                "CALLS A MINUTE",
                "SCOPE",
            ];
            Ok(Output::list(&engine.agents().await?, headings, row))
        }
    }
}

fn row(agent: &Agent) -> [String; 7] {
    let key = match agent.revoked_at {
        Some(_) => "revoked",
        None if agent.is_built_in() => "built in",
        None if agent.is_active() => "active",
        None => "expired",
    };
    let expiry = if agent.is_built_in() {
        "never".to_owned()
    } else {
        time(agent.expires_at)
    };
    let policy = &agent.policy;
    [
        agent.name.clone(),
        key.to_owned(),
        expiry,
        policy.max_items.to_string(),
        policy.max_sets_per_day.to_string(),
        policy.max_calls_per_minute.to_string(),
        agent.scope_summary(),
    ]
}

fn at_work(agent: &Agent) -> Output {
    let text = format!(
        "{} is built in, and has no key. A server with a --model runs it: give it a request with \
         `request add --for`, or a task with `task add --agent`.",
        harmless(&agent.name)
    );
    Output::new(json!({"agent": agent}), text)
}

fn with_settings(site: &Site, common: &Common, issued: &IssuedKey) -> Output {
    let IssuedKey { agent, key } = issued;
    let name = harmless(&agent.name);
    let expiry = time(agent.expires_at);
    let http = client_settings::over_http(site.engine.settings(), key);
    let stdio = client_settings::over_stdio(site.engine.settings(), common, key);
    let mut text = format!(
        "The key of {name}, good until {expiry}. It is shown only now:\n\n  \
         {BOLD}{key}{BOLD:#}\n\n\
         Connect over HTTP, with `fluentcms serve` running. Paste this into your MCP client's \
         settings:\n\n{http}\n\n\
         Or over stdio, for an agent that you trust. Whoever can open the database can publish, \
         and an agent with a shell on this machine can open it:\n\n{stdio}"
    );
    if stdio.contains(PLACEHOLDER) {
        text += &format!("\n\nReplace each {PLACEHOLDER} with the value that the server has.");
    }
    Output::new(json!(issued), text)
}
