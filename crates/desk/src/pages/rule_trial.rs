//! Trying a rule before it is proposed.

mod routing;

use fluentcms_core::finding::Finding;
use fluentcms_engine::{Judging, Result, RuleTrial};
use maud::{Markup, html};
use serde_json::Value;

use super::PAGE_SIZE;
use crate::show::{changes, text};
use crate::visit::Visit;

const FAILURES_IN_A_FOLD: usize = 250;
const FAILURES_LISTED: usize = 10_000;

/// Says what ran, and what it found.
pub async fn report(visit: &Visit, key: &str, rule: Value) -> Result<Markup> {
    let Visit { engine, person, .. } = visit;
    let trial = engine.rule_trial(person, visit.set_id(), key, rule).await?;
    let rule = &trial.tried.rule;
    Ok(html! {
        @if !trial.unknown_names.is_empty() {
            div.notice.warn role="note" {
                @for warning in &trial.unknown_names { p { (text::message(warning)) } }
            }
        }
        @if rule.definition.retired {
            p.notice role="status" { "Nothing ran: a retired rule no longer applies." }
        } @else if rule.is_routing() {
            (routing::report(&trial))
        } @else if rule.check().is_none() {
            p.notice role="status" {
                "Nothing ran: with no check, this rule is advice. Agents and editors read it, and "
                "it stops no set."
            }
        } @else if trial.judging == Judging::NotNeeded {
            (backtest(&trial))
        } @else {
            (judged(&trial, engine.settings().model.is_some()))
        }
    })
}

fn judged(trial: &RuleTrial, has_model: bool) -> Markup {
    html! {
        @if trial.judging == Judging::Done {
            p.notice role="status" {
                "The model ruled on its " (examples(trial)) ", and they behave. No published "
                "entry was sent to it."
            }
        } @else {
            p.notice.warn role="status" {
                @if has_model {
                    "The model did not rule on all of its examples, so the rule is untried. "
                } @else {
                    "Nothing ran: a model judges this rule, and this site has none. "
                }
                "Without a ruling, each set that the rule concerns goes to a person."
            }
        }
    }
}

fn backtest(trial: &RuleTrial) -> Markup {
    let findings = &trial.tried.backtest;
    let failing = findings.chunk_by(|a, b| a.item == b.item).count();
    let entries = |count| text::count(count, "published entry", "published entries");
    html! {
        p.notice.good[failing == 0 && trial.entries > 0] role="status" {
            "Its " (examples(trial)) " ran, and behave. "
            @if trial.entries == 0 {
                "It applies to no published entry."
            } @else if failing == 0 {
                "It ran on " (entries(trial.entries)) ", and none would fail it."
            } @else {
                (entries(failing)) " would fail it, of the " (trial.entries) " that it ran on."
            }
        }
        @if failing > 0 { (failures(findings)) }
    }
}

fn examples(trial: &RuleTrial) -> String {
    let count = trial.tried.rule.definition.examples.len();
    text::count(count, "example", "examples")
}

/// The page is the answer to a form, so it has no second page: the rest is folded.
fn failures(findings: &[Finding]) -> Markup {
    let (listed, unlisted) = findings.split_at(findings.len().min(FAILURES_LISTED));
    let (shown, folded) = listed.split_at(listed.len().min(PAGE_SIZE));
    html! {
        div.card.findings {
            @for finding in shown { (changes::finding(finding, true)) }
            @for (index, fold) in folded.chunks(FAILURES_IN_A_FOLD).enumerate() {
                @let before = PAGE_SIZE + index * FAILURES_IN_A_FOLD;
                details.fold {
                    summary { "Failures " (before + 1) " to " (before + fold.len()) }
                    @for finding in fold { (changes::finding(finding, true)) }
                }
            }
            @if !unlisted.is_empty() {
                p.inset.quiet {
                    "And " (text::count(unlisted.len(), "more failure", "more failures"))
                    ". To see those, try the rule on fewer types or fields."
                }
            }
        }
    }
}
