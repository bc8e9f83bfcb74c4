//! The end of every editor: the set that the change goes to, and how far that is sent.

use fluentcms_core::advice::Reader;
use fluentcms_core::fault::clip;
use fluentcms_core::scope::Plots;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ChangeSet, Error, Target};
use maud::{Markup, html};

use super::sending::{self, Then};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::once;
use crate::show::{urls, widgets};
use crate::visit::{Visit, go};

/// A rationale holds 4,000, and a clipped one gets an ellipsis.
const NOTE_CHARACTERS: usize = 3_999;

impl Visit {
    /// The inputs and buttons. `extra` buttons stand first.
    pub async fn destination(&self, typed: &Fields, extra: Markup) -> Result<Markup, Failure> {
        if let Some(set) = self.query.get("set") {
            let state = self.engine.change_set(&self.actor, set).await?.state;
            return Ok(html! {
                (once::mark())
                div.bar {
                    div.standing {
                        span.kept aria-live="polite" {}
                        @if !state.is_undecided() { "This set is closed, and takes no changes." }
                        a href=(urls::set(set)) { "Back to the set" }
                    }
                    div.row {
                        (extra)
                        @if state.is_undecided() {
                            button.primary name="then" value="keep" { "Save to the set" }
                        } @else {
                            button.primary name="then" value="keep"
                                formaction=(self.here(&[("set", "")])) { "Save to my draft" }
                        }
                    }
                }
            });
        }
        let outlook = sending::Outlook::of(self).await?;
        Ok(html! {
            (once::mark())
            details.card.note open[typed.has("rationale") || typed.has("source")] {
                summary { "Add a note for the reviewer" }
                div.inputs {
                    (widgets::input(typed, "rationale", "Why this change?", "text", false))
                    (widgets::input(typed, "source", "Where is it from?", "text", false))
                }
            }
            div.bar {
                div.standing {
                    span.kept aria-live="polite" {}
                    (outlook.statement(self))
                }
                div.row {
                    (extra)
                    button name="then" value="keep" { "Save" }
                    (outlook.buttons())
                }
            }
        })
    }

    /// The same for a change to these plots, or else why this person cannot make it.
    pub async fn destination_in(&self, plots: &Plots, typed: &Fields) -> Result<Markup, Failure> {
        match self.outside_area(plots) {
            Some(notice) => Ok(notice),
            None => self.destination(typed, html! {}).await,
        }
    }

    /// `what` says what is done, and names the draft if this starts one.
    pub fn target(&self, typed: &Fields, what: &str) -> Target {
        let sources = match typed.get("source") {
            Some(source) => vec![source.to_owned()],
            None => Vec::new(),
        };
        match self.set_id() {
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

    /// Goes on from a write to `set`, or from a form that had nothing to write. It leads `back`,
    /// unless the set has gone on to others or needs a look.
    pub async fn conclude(&self, typed: &Fields, set: Option<ChangeSet>, back: &str) -> PageResult {
        // From here on the change is saved, and no failure may say otherwise.
        self.forget_typing(typed).await.ok();
        if let Some(id) = self.query.get("set") {
            return Ok(go(&urls::set(id)));
        }
        let unchanged = urls::with(back, &[("done", "unchanged")]);
        let has_written = set.is_some();
        let Some(mut set) = set.or_else(|| self.draft.clone()) else {
            return Ok(go(&unchanged));
        };
        if self.draft.is_none() && set.operation_count == 0 {
            self.engine.discard(&self.actor, &set.id).await?;
            return Ok(go(&unchanged));
        }
        // The next page must show what was saved, though another tab may have switched drafts.
        self.engine
            .choose_draft(&self.person, Some(&set.id))
            .await?;
        if let Some(note) = typed.get("rationale")
            && self.draft.is_some()
            && !set.rationale.contains(note)
        {
            let both = clip(&format!("{} · {note}", set.rationale), NOTE_CHARACTERS);
            let renamed = self.engine.rename_draft(&self.person, &set.id, &both).await;
            set = renamed.unwrap_or(set);
        }
        match Then::pressed(typed) {
            Some(then) if set.operation_count > 0 => {
                let sent = sending::send(self, typed, &set, then, Some(back)).await;
                let not_sent = urls::with(&urls::set(&set.id), &[("done", "not-sent")]);
                Ok(sent.unwrap_or_else(|_| go(&not_sent)))
            }
            _ if has_written => Ok(go(&urls::with(back, &[("done", "drafted")]))),
            _ => Ok(go(&unchanged)),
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
