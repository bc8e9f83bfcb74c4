//! `connection`: assistants that people have connected, and the rules for them.

use clap::Subcommand;
use fluentcms_engine::{Agent, ConnectionRules, Limits, Roles};
use fluentcms_tools::ToolError;
use serde_json::json;

use super::administrator;
use super::agent::{Caps, Scopes};
use crate::app::Site;
use crate::cli::Common;
use crate::output::{Outcome, Output, harmless, time};

#[derive(Subcommand)]
pub enum Command {
    /// List the assistants that are connected
    List,
    /// End a connection, in running servers too
    Revoke { name: String },
    /// Show who may connect, and the most that they get
    Rules,
    /// Change those rules; what is not named stays
    Allow(Box<Allow>),
}

#[derive(clap::Args)]
pub struct Allow {
    /// The roles that may connect: everyone, reviewers, admins or nobody
    #[arg(long)]
    who: Option<Roles>,
    /// People who may connect whatever their role; '' for none
    #[arg(long, value_delimiter = ',', value_name = "EMAIL,…")]
    also: Option<Vec<String>>,
    #[command(flatten)]
    caps: Caps,
    #[command(flatten)]
    scopes: Scopes,
}

pub async fn run(site: &Site, common: &Common, command: Command) -> Outcome {
    let engine = &site.engine;
    let by = administrator(site, common).await?;
    let by = by.as_ref();
    match command {
        Command::List => {
            let headings = ["NAME", "SPONSOR", "AT", "ENDS IF UNUSED", "SCOPE"];
            Ok(Output::list(&engine.connections(by).await?, headings, row))
        }
        Command::Revoke { name } => {
            let id = engine.agent(&name).await?.id;
            let agent = engine.end_connection(by, &id).await?;
            let text = format!("“{}” no longer works.", harmless(&agent.name));
            Ok(Output::new(json!({"agent": agent}), text))
        }
        Command::Rules => Ok(shown(&engine.connection_rules().await?)),
        Command::Allow(changes) => {
            let rules = changed_rules(site, *changes).await?;
            Ok(shown(&engine.set_connection_rules(by, rules).await?))
        }
    }
}

async fn changed_rules(site: &Site, changes: Allow) -> Result<ConnectionRules, ToolError> {
    let mut rules = site.engine.connection_rules().await?;
    rules.who = changes.who.unwrap_or(rules.who);
    rules.also = changes.also.unwrap_or(rules.also);
    let mut policy = rules.most.policy;
    changes.caps.apply(&mut policy);
    changes
        .scopes
        .apply(&site.engine, &mut policy.scopes)
        .await?;
    let locales = changes.scopes.locales.or(rules.most.locales);
    rules.most = Limits::new(policy, locales.unwrap_or_default());
    Ok(rules)
}

fn shown(rules: &ConnectionRules) -> Output {
    let mut who = rules.who.name().to_owned();
    if !rules.also.is_empty() {
        who += &format!(", and also {}", harmless(&rules.also.join(", ")));
    }
    let caps = &rules.most.policy;
    let text = format!(
        "Who may connect: {who}.\n\
         The most that a connection gets: {}.\n\
         A person's connections share: {} sets a day of {} items each, {} calls a minute and {} \
         model tokens a day.",
        harmless(&rules.most.summary()),
        caps.max_sets_per_day,
        caps.max_items,
        caps.max_calls_per_minute,
        caps.max_model_tokens_per_day,
    );
    Output::new(json!({"rules": rules.to_json()}), text)
}

fn row(agent: &Agent) -> [String; 5] {
    let sponsor = agent.sponsor().map(|sponsor| sponsor.email.clone());
    let host = agent.client().map(|client| client.host.clone());
    [
        agent.name.clone(),
        sponsor.unwrap_or_default(),
        host.unwrap_or_default(),
        time(agent.expires_at),
        agent.scope_summary(),
    ]
}
