//! A person's drafts: which one they work in, and starting, naming, handing over and sending one.

use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ChangeSet, Person, Role, SetQuery};
use maud::{Markup, html};

use super::sending::{self, Outlook, Then};
use super::{autosave, unknown_action};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::once;
use crate::show::{text, urls, widgets};
use crate::visit::{Visit, go};

const DRAFTS_OFFERED: u32 = 50;

pub async fn show(visit: Visit) -> PageResult {
    page(&visit, &[]).await
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    match perform(&visit, &fields).await {
        Err(Failure(faults)) => page(&visit, &faults).await,
        done => done,
    }
}

async fn perform(visit: &Visit, fields: &Fields) -> PageResult {
    let Visit { engine, person, .. } = visit;
    let back = urls::ours(visit.query.raw("back")).unwrap_or("/draft");
    let id = fields.raw("draft");
    if let Some(then) = Then::pressed(fields) {
        let draft = visit.draft.as_ref().filter(|draft| draft.id == id);
        return sending::send(visit, fields, draft.ok_or_else(gone)?, then, None).await;
    }
    match fields.raw("action") {
        "switch" => engine.choose_draft(person, fields.get("to")).await?,
        "start" => {
            let name = fields.raw("rationale").to_owned();
            let set = engine
                .open_change_set(&visit.actor, name, Vec::new())
                .await?;
            engine.choose_draft(person, Some(&set.id)).await?;
        }
        "rename" => {
            engine
                .rename_draft(person, id, fields.raw("rationale"))
                .await?;
        }
        "hand-over" => {
            engine.hand_over(person, id, fields.raw("to")).await?;
            return Ok(go(&urls::with(&urls::set(id), &[("done", "handed-over")])));
        }
        _ => return Err(unknown_action().into()),
    }
    Ok(go(back))
}

fn gone() -> Fault {
    let message = "That draft has been submitted, discarded or handed over since.";
    Fault::of(Code::ChangeSetNotOpen, message)
}

async fn page(visit: &Visit, faults: &[Fault]) -> PageResult {
    let query = SetQuery {
        states: vec![State::Open],
        mine: true,
        before: None,
        limit: DRAFTS_OFFERED,
    };
    let (mut others, _) = visit.engine.change_sets(&visit.actor, &query).await?;
    let current_id = visit.draft.as_ref().map(|draft| &draft.id);
    others.retain(|set| set.is_draft_of(&visit.person) && Some(&set.id) != current_id);
    let mut colleagues = visit.engine.people().await?;
    colleagues.retain(|other| other.is(Role::Author) && other.id != visit.person.id);
    let outlook = Outlook::of(visit).await?;
    let body = html! {
        div.stack.drafts data-panel {
            @match &visit.draft {
                Some(draft) => (current(visit, draft, &outlook, &colleagues)),
                None => p.quiet {
                    "You see the live site. Your next save starts a draft, which only goes live "
                    "when you send it on."
                },
            }
            @if !others.is_empty() || visit.draft.is_some() { (switches(visit, &others)) }
            form.row.bottom.tight method="post" action=(visit.here(&[])) {
                (once::mark())
                (name_input("Start a draft, named", ""))
                button name="action" value="start" { "Start" }
            }
            (autosave::unsaved_forms(visit).await?)
        }
    };
    Ok(visit.page("Your drafts", html! {}, faults, body))
}

fn current(visit: &Visit, draft: &ChangeSet, outlook: &Outlook, colleagues: &[Person]) -> Markup {
    let action = visit.here(&[]);
    let marks = || {
        html! {
            (once::mark())
            input type="hidden" name="draft" value=(draft.id);
        }
    };
    html! {
        section.card.padded.stack aria-label="Current draft" {
            h2 { a href=(urls::set(&draft.id)) { (text::clipped(&draft.rationale, 140)) } }
            form.stack method="post" action=(action) {
                (once::mark())
                @if draft.operation_count == 0 {
                    p.quiet { "It is empty. What you save goes into it." }
                } @else {
                    (outlook.statement(visit))
                    div.row { (outlook.buttons()) }
                }
            }
            details {
                summary { "Rename it" }
                form.row.bottom.tight method="post" action=(action) {
                    (marks())
                    (name_input("Its name, which reviewers read", &draft.rationale))
                    button name="action" value="rename" { "Rename" }
                }
            }
            @if !colleagues.is_empty() {
                details {
                    summary { "Hand it over" }
                    form.row.bottom.tight method="post" action=(action) {
                        (marks())
                        (colleague_choice(colleagues))
                        button name="action" value="hand-over" { "Hand over" }
                    }
                }
            }
        }
    }
}

fn colleague_choice(colleagues: &[Person]) -> Markup {
    html! {
        label.field.grow {
            span { "To" }
            select name="to" {
                @for other in colleagues { (widgets::option(&other.email, &other.name, "")) }
            }
        }
    }
}

fn name_input(label: &str, name: &str) -> Markup {
    html! {
        label.field.grow {
            span { (label) }
            input name="rationale" value=(name) required maxlength="4000" dir="auto"
                autocomplete="off";
        }
    }
}

fn switches(visit: &Visit, drafts: &[ChangeSet]) -> Markup {
    html! {
        form method="post" action=(visit.here(&[])) {
            (once::mark())
            input type="hidden" name="action" value="switch";
            h2 { "Switch to" }
            @for draft in drafts {
                button.choice name="to" value=(draft.id) {
                    (text::clipped(&draft.rationale, 80))
                    span.quiet.aside { (text::count(draft.operation_count, "change", "changes")) }
                }
            }
            @if visit.draft.is_some() {
                button.choice name="to" value="" {
                    "The live site" span.quiet.aside { "Your draft is kept" }
                }
            }
        }
    }
}
