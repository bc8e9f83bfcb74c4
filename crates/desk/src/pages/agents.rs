//! Agents: their keys, and what each may do.

mod keys;

use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Agent, Engine, IssuedKey, Limits, Policy, Remaining, Result, Role};
use maud::{Markup, html};

use super::policy_form::{self, DOWNLOADS};
use super::unknown_action;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::once;
use crate::show::{text, urls, widgets};
use crate::visit::{Visit, go};

const BUILT_IN: &str = "add-built-in";

pub async fn list(visit: Visit) -> PageResult {
    page(&visit, &Fields::default(), &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    visit.person.require(Role::Admin)?;
    if fields.raw("action") == "edit" {
        let agent = visit.engine.agent(fields.raw("about")).await?;
        let stored = policy_form::of_agent(&agent);
        if let Some(merged) = policy_form::overtaken(&fields, stored, &[DOWNLOADS]) {
            let fault = Fault::of(Code::VersionConflict, policy_form::OVERTAKEN);
            return page(&visit, &merged, &[fault]).await;
        }
    }
    match perform(&visit, &fields).await {
        Ok(Some(issued)) => Ok(once::go_showing(
            "/agents",
            keys::client_settings(&visit.engine, &issued),
        )),
        Ok(None) => Ok(go("/agents?done=saved")),
        Err(error) => page(&visit, &fields, &error.into_faults()).await,
    }
}

/// Gives a key to show, if the action makes one.
async fn perform(visit: &Visit, fields: &Fields) -> Result<Option<IssuedKey>> {
    let engine = &visit.engine;
    let by = Some(&*visit.person);
    let about = fields.raw("about");
    match fields.raw("action") {
        "add" | BUILT_IN => {
            let policy = policy_form::read(visit, fields, &Policy::default()).await?;
            let expiry = keys::typed_expiry(visit, fields)?;
            let locales = policy_form::locales(fields).unwrap_or_default();
            let mut limits = Limits::new(policy, locales);
            limits.downloads = fields.has(DOWNLOADS);
            if fields.raw("action") == BUILT_IN {
                if expiry.is_some() {
                    let message = "A built-in agent has no key, so leave its last day empty.";
                    return Err(Fault::of(Code::ArgumentInvalid, message).into());
                }
                engine
                    .add_built_in_agent(by, fields.raw("name"), limits)
                    .await?;
                return Ok(None);
            }
            let adding = engine.add_agent_in(by, fields.raw("name"), limits, expiry);
            Ok(Some(adding.await?))
        }
        "edit" => {
            let agent = engine.agent(about).await?;
            let policy = policy_form::read(visit, fields, &agent.policy).await?;
            let locales = policy_form::locales(fields);
            let downloads = Some(fields.has(DOWNLOADS));
            engine
                .set_policy_in(by, about, policy, locales.as_deref(), downloads)
                .await?;
            Ok(None)
        }
        "rotate" => {
            let expiry = keys::typed_expiry(visit, fields)?;
            Ok(Some(engine.renew_key(by, about, expiry).await?))
        }
        "revive" => {
            if engine.agent(about).await?.is_active() {
                let message = "It has been given a key since you opened this page.";
                return Err(Fault::of(Code::VersionConflict, message).into());
            }
            let expiry = keys::typed_expiry(visit, fields)?;
            Ok(Some(engine.rotate_key(by, about, expiry).await?))
        }
        "restore" => {
            engine.restore_built_in_agent(by, about).await?;
            Ok(None)
        }
        "revoke" => {
            engine.revoke_key(by, about).await?;
            Ok(None)
        }
        _ => Err(unknown_action().into()),
    }
}

/// `sent` is a form that was refused.
async fn page(visit: &Visit, sent: &Fields, faults: &[Fault]) -> PageResult {
    visit.person.require(Role::Admin)?;
    let mut agents = visit.engine.agents().await?;
    agents.retain(|agent| agent.sponsor().is_none());
    let named = |parameter: &str| {
        let name = visit.query.raw(parameter);
        agents.iter().find(|agent| agent.name == name)
    };
    let edited = named("edit");
    // The buttons in the table send no policy.
    let typed = if sent.has("items") {
        sent.clone()
    } else if let Some(agent) = edited {
        policy_form::of_agent(agent)
    } else {
        policy_form::typed(&Policy::default())
    };
    let body = html! {
        p.quiet {
            "These have keys, or are built in. The assistants that act for a person are under "
            a href="/connections" { "Connections" } "."
        }
        (table(&visit.engine, &agents).await?)
        @if let Some(agent) = named("key") {
            (keys::renewal_form(visit, agent, sent))
        } @else if let Some(agent) = edited {
            (limits_form(visit, agent, &typed))
        } @else {
            (addition_form(visit, &typed))
        }
    };
    Ok(visit.page("Agents", html! {}, faults, body))
}

async fn table(engine: &Engine, agents: &[Agent]) -> Result<Markup> {
    if agents.is_empty() {
        return Ok(widgets::empty(
            "No agent has a key. Add one below, and paste its settings into an MCP client.",
        ));
    }
    let mut rows = Vec::new();
    for agent in agents {
        rows.push(row(agent, &engine.remaining(agent).await?));
    }
    let rows = html! { @for row in &rows { (row) } };
    let headings = ["Name", "Key", "Scope", "Last 24 hours", "Actions"];
    Ok(widgets::stacking_table("Agents", &headings, rows))
}

fn row(agent: &Agent, remaining: &Remaining) -> Markup {
    let name = &agent.name;
    let policy = &agent.policy;
    let sets_used = i64::from(policy.max_sets_per_day) - remaining.sets_today;
    let tokens_used = i64::from(policy.max_model_tokens_per_day) - remaining.model_tokens_today;
    let limits_url = urls::with("/agents", &[("edit", name)]);
    let key_url = urls::with("/agents", &[("key", name)]);
    let before_revoking = if agent.is_built_in() {
        "Its runs end, and its tasks start no more. Go on?"
    } else {
        "Its key stops working at once. Go on?"
    };
    html! {
        tr {
            th scope="row" { (text::inline(name)) }
            td data-label="Key" {
                @if agent.revoked_at.is_some() {
                    span.badge.bad { "Revoked" }
                } @else if agent.is_built_in() {
                    "None: it is built in"
                } @else if agent.is_active() {
                    "Until " (widgets::time(agent.expires_at))
                } @else {
                    span.badge.warn { "Expired" }
                }
            }
            td data-label="Scope" { (agent.scope_summary()) }
            td.quiet data-label="Last 24 hours" {
                (sets_used) " of " (policy.max_sets_per_day) " sets, " (tokens_used) " model tokens"
            }
            td {
                div.row.actions {
                    a.button.small href={ (limits_url) "#policy" } { "Limits" }
                    @if !agent.is_built_in() {
                        a.button.small href={ (key_url) "#new-key" } { "New key" }
                    } @else if !agent.is_active() {
                        (widgets::action("restore", name, "Restore", None))
                    }
                    @if agent.revoked_at.is_none() {
                        (widgets::action("revoke", name, "Revoke", Some(before_revoking)))
                    }
                }
            }
        }
    }
}

fn addition_form(visit: &Visit, typed: &Fields) -> Markup {
    let identity = html! {
        div.inputs {
            (widgets::input(typed, "name", "Name", "text", true))
            (keys::expiry_input(visit, typed.raw(keys::EXPIRY), "Left empty, it lasts a year."))
        }
    };
    html! {
        h2 #policy { "Add an agent" }
        form.card.padded.stack method="post" {
            (once::mark())
            (policy_form::render(visit, identity, typed))
            (policy_form::downloads_input(typed))
            div.row {
                button.primary name="action" value="add" { "Add and show its key" }
                button name="action" value=(BUILT_IN) { "Add as a built-in agent" }
            }
            p.quiet {
                "A built-in agent has no key and no expiry. The server runs it with its model, for "
                a href="/requests" { "requests" } " and " a href="/tasks" { "tasks" } "."
            }
        }
    }
}

fn limits_form(visit: &Visit, agent: &Agent, typed: &Fields) -> Markup {
    let identity = html! {
        input type="hidden" name="about" value=(agent.name);
        (policy_form::mark(&policy_form::of_agent(agent)))
    };
    html! {
        h2 #policy { "Limits of " (text::inline(&agent.name)) }
        form.card.padded.stack method="post" {
            (once::mark())
            (policy_form::render(visit, identity, typed))
            @if !agent.is_built_in() { (policy_form::downloads_input(typed)) }
            div.row {
                button.primary name="action" value="edit" { "Save" }
                (widgets::button_link("/agents", "Cancel"))
            }
        }
    }
}
