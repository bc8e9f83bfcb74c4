//! The end of every editor: which set the change goes to, and whether that is submitted.

use fluentcms_core::advice::Reader;
use fluentcms_core::fault::clip;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ChangeSet, Error, SetQuery, Target};
use maud::{Markup, html};

use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::show::{urls, widgets};
use crate::visit::{Visit, go};

const DRAFTS_OFFERED: u32 = 20;

impl Visit {
    /// The inputs and buttons. `extra` buttons stand first.
    pub async fn destination(&self, typed: &Fields, extra: Markup) -> Result<Markup, Failure> {
        if let Some(set) = self.query.get("set") {
            return Ok(html! {
                div.bar {
                    a href=(urls::set(set)) { "Back to the set" }
                    div.row {
                        (extra)
                        button.primary name="then" value="keep" { "Save to the set" }
                    }
                }
            });
        }
        let query = SetQuery {
            states: vec![State::Open],
            mine: true,
            before: None,
            limit: DRAFTS_OFFERED,
        };
        let (drafts, _) = self.engine.change_sets(&self.actor, &query).await?;
        Ok(html! {
            div.card.padded.inputs {
                (widgets::input(typed, "rationale", "Why this change?", "text", false))
                (widgets::input(typed, "source", "Where is it from?", "text", false))
                @if !drafts.is_empty() { (draft_choice(&drafts, typed.raw("into"))) }
            }
            div.bar {
                span.quiet { "Nothing goes live before it is approved." }
                div.row {
                    (extra)
                    button name="then" value="keep" { "Save as a draft" }
                    button.primary name="then" value="submit" { "Submit for review" }
                }
            }
        })
    }

    /// `what` says what is done, for a person who gives no reason.
    pub fn target(&self, typed: &Fields, what: &str) -> Target {
        let sources = match typed.get("source") {
            Some(source) => vec![source.to_owned()],
            None => Vec::new(),
        };
        match self.chosen_set(typed) {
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
        let unchanged = urls::with(back, &[("done", "unchanged")]);
        let Some(set) = set else {
            return Ok(go(&unchanged));
        };
        let is_empty = set.operation_count == 0;
        if is_empty && self.chosen_set(typed).is_none() {
            self.engine.discard(&self.actor, &set.id).await?;
            return Ok(go(&unchanged));
        }
        if !is_empty && typed.raw("then") == "submit" {
            self.engine.submit(&self.actor, &set.id).await?;
        }
        Ok(go(&urls::set(&set.id)))
    }

    /// The set under review, or else the draft that was chosen.
    fn chosen_set<'a>(&'a self, typed: &'a Fields) -> Option<&'a str> {
        self.query.get("set").or(typed.get("into"))
    }
}

fn draft_choice(drafts: &[ChangeSet], chosen: &str) -> Markup {
    html! {
        label.field {
            span { "Add to" }
            select name="into" {
                (widgets::option("", "A new change set", chosen))
                @for draft in drafts {
                    @let label = format!("Your draft: {}", clip(&draft.rationale, 60));
                    (widgets::option(&draft.id, &label, chosen))
                }
            }
        }
    }
}

/// After a conflict the form holds the version that is there, so saving again settles it.
pub fn faults_for_a_person(error: Error) -> Vec<Fault> {
    let mut faults = Vec::new();
    for fault in error.into_faults() {
        let fault = fault.advised(Reader::Person);
        if fault.is(Code::VersionConflict) {
            faults.push(fault.advise("Save again to let yours stand."));
        } else {
            faults.push(fault);
        }
    }
    faults
}
