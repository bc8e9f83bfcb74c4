//! Who proposes the set and why, what it needs, and what has been said about it.

use std::collections::HashSet;

use fluentcms_core::rules::Then;
use fluentcms_core::state::State;
use fluentcms_engine::Verdict;
use maud::{Markup, html};

use super::Reading;
use crate::show::{changes, text, urls, widgets};

const FINDINGS_SHOWN: usize = 50;

impl Reading<'_> {
    pub(super) fn summary(&self, affected: usize) -> Markup {
        let set = self.set;
        let items: HashSet<String> = self
            .review
            .operations(0)
            .map(|operation| operation.item)
            .collect();
        let others: Vec<_> = self
            .report
            .findings
            .iter()
            .filter(|finding| {
                finding
                    .item
                    .as_ref()
                    .is_none_or(|item| !items.contains(item))
            })
            .collect();
        let blocking = self
            .report
            .findings
            .iter()
            .filter(|finding| finding.blocks())
            .count();
        html! {
            p.row.quiet {
                (widgets::state(set))
                span { (widgets::actor(&set.initiator)) " · " (widgets::time(set.created_at)) " · " (text::count(set.operation_count, "item", "items"))
                    @if affected > 0 { " · " a href="#affected" { (text::count(affected, "other page", "other pages")) " affected" } }
                }
            }
            @if set.state == State::ChecksRunning { p.notice role="status" data-reload { "The checks are running." } }
            @if let Some(at) = set.publish_at { p.notice { "It will be checked again and published at " (widgets::time(at)) "." } }
            @if let Some(lesson) = self.lesson() { p.notice { "Could a rule have caught this? " a href=(urls::with("/rule-editor", &[("from", lesson)])) { "Make this a rule" } } }
            dl.card.facts {
                @if set.rationale.chars().count() > 140 || set.rationale.contains('\n') { dt { "Why" } dd { (text::block(&set.rationale)) } }
                dt { "Sources" }
                dd { @for source in &set.sources { div { (text::source(source)) } } @if set.sources.is_empty() { span.quiet { "None given" } } }
                @if set.state != State::ChecksRunning { dt { "Checks" } dd {
                    @if blocking > 0 { span.badge.bad { (blocking) " blocking" } } @else { span.badge.good { "Passed" } }
                    @if self.report.findings.len() > blocking { " " span.badge.warn { (text::count(self.report.findings.len() - blocking, "warning", "warnings")) } }
                } }
                @if let Some(risk) = &self.report.risk { dt { "Risk" } dd { (widgets::risk(set)) " " (risk.reasons.join(" ")) } }
                @if let Some(routing) = &self.report.routing { dt { "Routing" } dd {
                    @match routing.then {
                        Then::AutoPublish => "Publishes without review. ",
                        Then::Block => "Not allowed. ",
                        Then::Review => { "Needs " (text::count(routing.approvals as usize, "approval", "approvals")) @if routing.not_by_author { ", not by its author" } ". " }
                    }
                    span.quiet { (text::message(&routing.reasons.join(" "))) }
                } }
                @for (label, other) in [("Undoes", &set.reverts), ("Undone by", &set.undone_by)] {
                    @if let Some(id) = other { dt { (label) } dd { a href=(urls::set(id)) { "Change set " (id.get(..8).unwrap_or(id)) } } }
                }
                @for decision in &set.decisions {
                    dt { @match decision.decision { Verdict::Approved => "Approved", Verdict::ChangesRequested => "Sent back", Verdict::Rejected => "Rejected" } }
                    dd { (widgets::actor(&decision.by)) span.quiet { " · " (widgets::time(decision.at)) } @if let Some(reason) = &decision.reason { (text::block(reason)) } }
                }
            }
            @if !others.is_empty() { div.card.findings {
                @for finding in others.iter().take(FINDINGS_SHOWN) { (changes::finding(finding, true)) }
                @if others.len() > FINDINGS_SHOWN { p.inset.quiet { "And " (others.len() - FINDINGS_SHOWN) " more." } }
            } }
        }
    }

    /// The set whose content was found wrong, if this one says so.
    fn lesson(&self) -> Option<&str> {
        let was_wrong = matches!(self.set.state, State::Rejected | State::Reverted);
        if was_wrong {
            Some(&self.set.id)
        } else {
            self.set.reverts.as_deref()
        }
    }
}
