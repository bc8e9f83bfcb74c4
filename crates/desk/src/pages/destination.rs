//! The end of every editor: which set the change goes to, and whether that is submitted.

use fluentcms_core::Fault;
use fluentcms_core::fault::clip;
use fluentcms_core::state::State;
use fluentcms_engine::{ChangeSet, SetQuery, Target};
use maud::{Markup, html};

use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::show::{urls, widgets};
use crate::visit::{Visit, go};

impl Visit {
    /// The inputs and buttons. `extra` buttons stand first.
    pub async fn destination(&self, typed: &Fields, extra: Markup) -> Result<Markup, Failure> {
        if let Some(set) = self.query.get("set") {
            return Ok(
                html! { div.bar { a href=(urls::set(set)) { "Back to the set" } div.row { (extra) button.primary name="then" value="keep" { "Save to the set" } } } },
            );
        }
        let (drafts, _) = self
            .engine
            .change_sets(
                &self.actor,
                &SetQuery {
                    states: vec![State::Open],
                    mine: true,
                    before: None,
                    limit: 20,
                },
            )
            .await?;
        let choices = drafts.iter().map(|set| {
            (
                set.id.as_str(),
                format!("Your draft: {}", clip(&set.rationale, 60)),
            )
        });
        Ok(html! {
            div.card.padded.inputs {
                (widgets::input(typed, "rationale", "Why this change?", "text", false))
                (widgets::input(typed, "source", "Where is it from?", "text", false))
                @if !drafts.is_empty() { label.field { span { "Add to" } select name="into" { (widgets::options([("", "A new change set".to_owned())].into_iter().chain(choices), typed.raw("into"))) } } }
            }
            div.bar { span.quiet { "Nothing goes live before it is approved." } div.row {
                (extra)
                button name="then" value="keep" { "Save as a draft" }
                button.primary name="then" value="submit" { "Submit for review" }
            } }
        })
    }

    /// `what` says what is done, for a person who gives no reason.
    pub fn target(&self, typed: &Fields, what: &str) -> Target {
        let sources = typed.get("source").into_iter().map(str::to_owned).collect();
        match self.query.get("set").or(typed.get("into")) {
            Some(id) => Target::Set {
                id: id.to_owned(),
                sources,
            },
            None => Target::New {
                rationale: typed.get("rationale").unwrap_or(what).to_owned(),
                sources,
            },
        }
    }

    /// Goes on from a write. If that opened a set and changed nothing, it goes `back` instead.
    pub async fn conclude(&self, typed: &Fields, set: Option<ChangeSet>, back: &str) -> PageResult {
        let is_new = self.query.get("set").or(typed.get("into")).is_none();
        match set {
            Some(set) if set.operation_count > 0 || !is_new => {
                if typed.raw("then") == "submit" && set.operation_count > 0 {
                    self.engine.submit(&self.actor, &set.id).await?;
                }
                return Ok(go(&urls::set(&set.id)));
            }
            Some(empty) => drop(self.engine.discard(&self.actor, &empty.id).await?),
            None => {}
        }
        Ok(go(&urls::with(back, &[("done", "unchanged")])))
    }
}

/// A conflict's advice is for an agent. A person reads the other value and saves again, on the version that is there.
pub fn for_a_person(mut fault: Fault) -> Fault {
    for (theirs, ours) in [
        (
            " Read the entry, then write again",
            " Save again to let yours stand.",
        ),
        (
            " Choose another key, or change it with",
            " Choose another key.",
        ),
    ] {
        if let Some((said, _)) = fault.message.split_once(theirs) {
            fault.message = format!("{said}{ours}");
        }
    }
    fault
}
