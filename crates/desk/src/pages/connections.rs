//! The assistants that a person has connected. An admin sees everybody's.

mod rules;

use fluentcms_core::Fault;
use fluentcms_engine::{Agent, Role};
use maud::{Markup, html};

use super::{set_rows, unknown_action};
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{text, widgets};
use crate::visit::{Visit, go};

const SETS_SHOWN: u32 = 20;

pub async fn list(visit: Visit) -> PageResult {
    page(&visit, None, &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    match fields.raw("action") {
        "revoke" => {
            let about = fields.raw("about");
            match visit
                .engine
                .end_connection(Some(&visit.person), about)
                .await
            {
                Ok(_) => Ok(go("/connections?done=disconnected")),
                Err(error) => page(&visit, None, &error.into_faults()).await,
            }
        }
        "rules" => {
            visit.person.require(Role::Admin)?;
            match rules::save(&visit, fields).await {
                Ok(()) => Ok(go("/connections?done=saved")),
                Err((typed, faults)) => page(&visit, Some(typed), &faults).await,
            }
        }
        _ => Err(unknown_action().into()),
    }
}

/// `typed` is the rules' form, if it was refused.
async fn page(visit: &Visit, typed: Option<Fields>, faults: &[Fault]) -> PageResult {
    let Visit { engine, person, .. } = visit;
    let rules = engine.connection_rules().await?;
    let connections = engine.connections(Some(person)).await?;
    let sets = set_rows::load(visit, engine.sponsored_sets(person, SETS_SHOWN).await?).await?;
    let address = format!("{}/mcp", engine.settings().public_url);
    let body = html! {
        @if rules.admits(person) {
            p {
                "Add this address to your assistant as a connector, or an MCP server. It sends you "
                "here to agree, and can then propose changes for you. It can never approve or publish."
            }
            (widgets::secret("The address to paste", &address))
        } @else {
            p.notice { "You may not connect an assistant to this site. An admin can allow it." }
        }
        (table(&connections))
        @if !sets.is_empty() {
            h2 { "What your assistants have under way" }
            (set_rows::list(&sets))
        }
        @if person.is(Role::Admin) { (rules::form(visit, &rules, typed)) }
    };
    Ok(visit.page("Connections", html! {}, faults, body))
}

fn table(connections: &[Agent]) -> Markup {
    if connections.is_empty() {
        return widgets::empty("No assistant is connected.");
    }
    let before_revoking = "It stops working at once. The sets that it has proposed stay. Go on?";
    let rows = html! {
        @for agent in connections {
            tr {
                th scope="row" {
                    (text::inline(&agent.name))
                    @if let Some(sponsor) = agent.sponsor() && !agent.name.ends_with(&sponsor.email) {
                        div.quiet { (text::inline(&sponsor.email)) }
                    }
                }
                @if let Some(client) = agent.client() {
                    td data-label="At" { (text::inline(&client.host)) }
                    td data-label="Connected" { (widgets::time(client.connected_at)) }
                }
                td data-label="Scope" { (agent.scope_summary()) }
                td data-label="Ends if unused" { (widgets::time(agent.expires_at)) }
                td { (widgets::action("revoke", &agent.id, "Revoke", Some(before_revoking))) }
            }
        }
    };
    let headings = [
        "Name",
        "At",
        "Connected",
        "Scope",
        "Ends if unused",
        "Actions",
    ];
    widgets::stacking_table("Connections", &headings, rows)
}
