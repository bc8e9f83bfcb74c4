//! Agents: their keys, and what each may do.

use fluentcms_core::Fault;
use fluentcms_engine::{Agent, Engine, IssuedKey, Policy, Remaining, Result, Role};
use maud::{Markup, html};
use serde_json::json;

use super::{policy_form, unknown_action};
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{text, urls, widgets};
use crate::visit::{Visit, go};

pub async fn list(visit: Visit) -> PageResult {
    page(&visit, None, html! {}, &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    match perform(&visit, &fields).await {
        Ok(Some(issued)) => page(&visit, None, client_settings(&visit.engine, &issued), &[]).await,
        Ok(None) => Ok(go("/agents?done=saved")),
        Err(error) => {
            // The buttons in the table send no policy.
            let refused = fields.has("items").then_some(&fields);
            page(&visit, refused, html! {}, &error.into_faults()).await
        }
    }
}

/// Gives a key to show, if the action makes one.
async fn perform(visit: &Visit, fields: &Fields) -> Result<Option<IssuedKey>> {
    let engine = &visit.engine;
    let by = Some(&*visit.person);
    let about = fields.raw("about");
    match fields.raw("action") {
        "add" => {
            let policy = policy_form::read(engine, fields, &Policy::default()).await?;
            let issued = engine
                .add_agent(by, fields.raw("name"), policy, None)
                .await?;
            Ok(Some(issued))
        }
        "edit" => {
            let agent = engine.agent(about).await?;
            let policy = policy_form::read(engine, fields, &agent.policy).await?;
            engine.set_policy(by, about, policy).await?;
            Ok(None)
        }
        "rotate" => Ok(Some(engine.rotate_key(by, about, None).await?)),
        "revoke" => {
            engine.revoke_key(by, about).await?;
            Ok(None)
        }
        _ => Err(unknown_action().into()),
    }
}

async fn page(
    visit: &Visit,
    refused: Option<&Fields>,
    issued: Markup,
    faults: &[Fault],
) -> PageResult {
    visit.person.require(Role::Admin)?;
    let agents = visit.engine.agents().await?;
    let table = table(&visit.engine, &agents).await?;
    let edited = agents
        .iter()
        .find(|agent| agent.name == visit.query.raw("edit"));
    let typed = if let Some(refused) = refused {
        refused.clone()
    } else if let Some(agent) = edited {
        policy_form::typed(&agent.policy)
    } else {
        policy_form::typed(&Policy::default())
    };
    let body = html! {
        (issued)
        (table)
        @match edited {
            Some(agent) => (limits_form(agent, &typed)),
            None => (addition_form(&typed)),
        }
    };
    Ok(visit.page("Agents", html! {}, faults, body))
}

async fn table(engine: &Engine, agents: &[Agent]) -> Result<Markup> {
    if agents.is_empty() {
        return Ok(widgets::empty(
            "No agent is connected. Add one below, and paste its settings into an MCP client.",
        ));
    }
    let mut rows = Vec::new();
    for agent in agents {
        rows.push(row(agent, &engine.remaining(agent).await?));
    }
    let rows = html! { @for row in &rows { (row) } };
    let headings = ["Name", "Key", "Scope", "Last 24 hours", "Actions"];
    Ok(widgets::table("Agents", &headings, rows))
}

fn row(agent: &Agent, remaining: &Remaining) -> Markup {
    let name = &agent.name;
    let policy = &agent.policy;
    let sets_used = i64::from(policy.max_sets_per_day) - remaining.sets_today;
    let tokens_used = i64::from(policy.max_model_tokens_per_day) - remaining.model_tokens_today;
    let limits_url = urls::with("/agents", &[("edit", name)]);
    let before_rotating = "Its present key stops working. Go on?";
    let before_revoking = "Its key stops working at once. Go on?";
    html! {
        tr {
            th scope="row" { (text::inline(name)) }
            td {
                @if agent.revoked_at.is_some() {
                    span.badge.bad { "Revoked" }
                } @else if agent.is_active() {
                    span.badge.good { "Until " (agent.expires_at.strftime("%-d %b %Y")) }
                } @else {
                    span.badge.warn { "Expired" }
                }
            }
            td { (policy.scopes) }
            td.quiet {
                (sets_used) " of " (policy.max_sets_per_day) " sets, " (tokens_used) " model tokens"
            }
            td {
                div.row {
                    a.button.small href={ (limits_url) "#policy" } { "Limits" }
                    (widgets::action("rotate", name, "New key", Some(before_rotating)))
                    @if agent.revoked_at.is_none() {
                        (widgets::action("revoke", name, "Revoke", Some(before_revoking)))
                    }
                }
            }
        }
    }
}

fn addition_form(typed: &Fields) -> Markup {
    let identity = widgets::input(typed, "name", "Name", "text", true);
    html! {
        h2 #policy { "Add an agent" }
        form.card.padded.stack method="post" {
            (policy_form::render(identity, typed))
            div { button.primary name="action" value="add" { "Add and show its key" } }
        }
    }
}

fn limits_form(agent: &Agent, typed: &Fields) -> Markup {
    let identity = html! { input type="hidden" name="about" value=(agent.name); };
    html! {
        h2 #policy { "Limits of " (text::inline(&agent.name)) }
        form.card.padded.stack method="post" {
            (policy_form::render(identity, typed))
            div { button.primary name="action" value="edit" { "Save" } }
        }
    }
}

fn client_settings(engine: &Engine, issued: &IssuedKey) -> Markup {
    let servers = json!({
        "fluentcms": {
            "type": "http",
            "url": format!("{}/mcp", engine.settings().public_url),
            "headers": {"Authorization": format!("Bearer {}", issued.key)},
        },
    });
    let heading = format!("The key of {}. It is shown only now.", issued.agent.name);
    let for_most = format!("{:#}", json!({"mcpServers": servers}));
    let for_vs_code = format!("{:#}", json!({"servers": servers}));
    html! {
        (widgets::secret(&heading, &issued.key))
        (widgets::secret("For Claude Code (.mcp.json) and Cursor (.cursor/mcp.json)", &for_most))
        (widgets::secret("For VS Code (.vscode/mcp.json)", &for_vs_code))
    }
}
