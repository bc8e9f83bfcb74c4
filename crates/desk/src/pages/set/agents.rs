//! What agents have to do with a set: the request and the runs behind it, and asking for help.

use fluentcms_core::finding::Finding;
use fluentcms_engine::{ActorKind, ChangeSet, Request, Run, RunQuery};
use maud::{Markup, html};

use super::Reading;
use crate::failure::Failure;
use crate::show::{asking, changes, text, urls};
use crate::visit::Visit;

#[derive(Default)]
pub struct Origins {
    request: Option<Request>,
    /// The latest, and the number of all.
    runs: Option<(Run, usize)>,
    /// The names of the agents that have written to a person's set.
    helpers: Vec<String>,
    /// For help with a draft.
    pending: Vec<Request>,
}

impl Origins {
    pub async fn load(visit: &Visit, set: &ChangeSet) -> Result<Self, Failure> {
        let Visit { engine, person, .. } = visit;
        let mut origins = Self::default();
        if let Some(id) = set.request_id() {
            origins.request = Some(engine.request(person, id).await?);
        }
        let mut query = RunQuery::default();
        query.change_set_id = Some(set.id.clone());
        let (mut runs, total) = engine.runs(&query, 0..1).await?;
        origins.runs = runs.pop().map(|latest| (latest, total));
        if set.initiator.kind == ActorKind::Person && set.is_helped() {
            let agents = engine.agents().await?.into_iter();
            let helpers = agents.filter(|agent| set.is_written_by(&agent.id));
            origins.helpers = helpers.map(|agent| agent.name).collect();
        }
        if set.initiator.kind == ActorKind::Person {
            origins.pending = engine.help_asked_for(person, set).await?;
        }
        Ok(origins)
    }
}

impl Reading<'_> {
    /// The terms and values of a `dl`.
    pub(super) fn origins(&self) -> Markup {
        let Origins {
            request,
            runs,
            helpers,
            pending,
        } = self.origins;
        html! {
            @if let Some(request) = request {
                dt { "Asked for by" }
                dd {
                    (text::inline(&request.asker.name)) ": "
                    a href=(urls::request(&request.id)) { (text::clipped(&request.text, 200)) }
                }
            }
            @if !pending.is_empty() {
                dt { "Help asked for" }
                dd {
                    @for request in pending {
                        div {
                            (asking::status(request)) " "
                            a href=(urls::request(&request.id)) { (text::clipped(&request.text, 200)) }
                        }
                    }
                    p.quiet { "Submitting the draft, or handing it over, cancels this." }
                }
            }
            @if !helpers.is_empty() {
                dt { "Written with" }
                dd { (text::inline(&helpers.join(", "))) " " span.badge { "agent" } }
            }
            @if let Some((latest, total)) = runs {
                dt { "Latest run" }
                dd {
                    (asking::run_state(latest)) " "
                    a href=(urls::run(&latest.id)) { "Its steps" }
                    @if *total > 1 {
                        " · " a href=(urls::with("/runs", &[("in", &self.set.id)])) { "All " (total) }
                    }
                }
            }
        }
    }

    /// In somebody else's set, a thread is the way to ask.
    pub(super) fn may_ask_for_help(&self) -> bool {
        self.set.takes_help_for(&self.visit.person)
    }

    pub(super) fn asking_about(&self, finding: &Finding) -> Markup {
        html! { @if self.may_ask_for_help() { (asking::finding_button(finding, &self.set.id)) } }
    }

    pub(super) fn finding(&self, finding: &Finding, names_item: bool) -> Markup {
        changes::finding_with(finding, names_item, self.asking_about(finding))
    }
}
