//! What a routing rule would have made of the latest sets.

use fluentcms_core::rules::{Routing, Then};
use fluentcms_engine::{PastSet, RuleTrial};
use maud::{Markup, html};

use crate::show::{text, urls, widgets};

pub fn report(trial: &RuleTrial) -> Markup {
    let sets = &trial.past_sets;
    let matched = sets.iter().filter(|set| set.trial.matched > 0).count();
    let changed = sets.iter().filter(|set| is_routed_otherwise(set)).count();
    let unanswered = sets.iter().filter(|set| set.trial.unanswered.is_some());
    let unanswered = unanswered.count();
    let concerned: Vec<&PastSet> = sets.iter().filter(|set| is_concerned(set)).collect();
    let rows = html! { @for set in &concerned { (row(set)) } };
    let headings = ["Set", "Matches", "By today's rules", "With this rule"];
    html! {
        p.notice.warn[unanswered > 0] role="status" {
            @if sets.is_empty() {
                "Its condition can be read, and nothing ran: there is no past set to try it on."
            } @else {
                "It ran on the latest " (text::count(sets.len(), "submitted set", "submitted sets"))
                ". It matches changes in " (matched) ", and would route " (changed) " differently."
            }
            @if unanswered > 0 {
                " It has no answer for " (unanswered) ", and such a set goes to a person."
            }
            @if trial.sets_skipped > 0 {
                " " (text::count(trial.sets_skipped, "other was", "others were"))
                " skipped, as too large or too slow to try."
            }
        }
        @if !concerned.is_empty() { (widgets::stacking_table("Past sets", &headings, rows)) }
    }
}

fn is_routed_otherwise(set: &PastSet) -> bool {
    need(&set.trial.with) != need(&set.trial.without)
}

fn is_concerned(set: &PastSet) -> bool {
    set.trial.matched > 0 || set.trial.unanswered.is_some() || is_routed_otherwise(set)
}

fn row(past: &PastSet) -> Markup {
    let PastSet {
        change_set, trial, ..
    } = past;
    html! {
        tr {
            th scope="row" {
                // The rule's form holds what was typed, and must stay open.
                a href=(urls::set(&change_set.id)) target="_blank" {
                    (text::clipped(&change_set.rationale, 80))
                }
                div.quiet { (widgets::state(change_set)) " " (widgets::actor(&change_set.initiator)) }
            }
            td data-label="Matches" {
                (trial.matched) " of " (text::count(change_set.operation_count, "change", "changes"))
                @if let Some(cause) = &trial.unanswered {
                    span.cause { "No answer for " (text::message(cause)) }
                }
            }
            td data-label="By today's rules" { (need(&trial.without)) }
            td data-label="With this rule" {
                @if is_routed_otherwise(past) {
                    strong { (need(&trial.with)) }
                } @else {
                    "The same"
                }
            }
        }
    }
}

fn need(routing: &Routing) -> String {
    match routing.then {
        Then::AutoPublish => return "Publishes without review".to_owned(),
        Then::Block => return "Not allowed".to_owned(),
        Then::Review => {}
    }
    let mut need = text::count(routing.approvals as usize, "approval", "approvals");
    if routing.not_by_author {
        need += ", not by its author";
    }
    if let Some(percent) = routing.sample_percent {
        need += &format!(", of a {percent}% sample");
    }
    need
}
