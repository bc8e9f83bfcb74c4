//! Giving work to an agent, and following it.

pub mod ask;
pub mod request;
pub mod requests;
pub mod run;
pub mod runs;
mod subject;
pub mod task_editor;
pub mod tasks;

use fluentcms_engine::{Agent, Role};
use maud::{Markup, html};

use crate::visit::Visit;

/// Those that the server could put to work now.
fn built_in(agents: &[Agent]) -> impl Iterator<Item = &Agent> {
    let agents = agents.iter();
    agents.filter(|agent| agent.is_built_in() && agent.is_active())
}

/// What the server lacks to do work by itself, and who can supply it.
pub fn what_to_set(visit: &Visit, agents: &[Agent]) -> Markup {
    let is_admin = visit.person.is(Role::Admin);
    html! {
        @if visit.engine.settings().model.is_none() {
            p.notice {
                "This server has no model, so it runs no agent itself, and requests wait for a "
                a href="/connections" { "connected assistant" } ". To change that, "
                @if !is_admin { "ask an admin to " }
                "start it with " code { "FLUENTCMS_MODEL" } " and " code { "FLUENTCMS_MODEL_KEY" }
                " set, and add a built-in agent."
            }
        } @else if built_in(agents).next().is_none() {
            p.notice {
                "This server has a model, but no built-in agent to use it. "
                @if is_admin {
                    a href="/agents#policy" { "Add one" } "."
                } @else {
                    "An admin can add one."
                }
            }
        }
    }
}
