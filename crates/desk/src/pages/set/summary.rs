//! Who proposes the set and why, what it needs, and where it stands.

use std::collections::HashSet;

use fluentcms_core::Code;
use fluentcms_core::finding::Finding;
use fluentcms_core::locale::split_path;
use fluentcms_core::rules::{Routing, Then};
use fluentcms_core::settings;
use fluentcms_core::state::State;
use maud::{Markup, html};

use super::item_parts::anchor;
use super::plan::{self, Place};
use super::{Reading, back_to};
use crate::show::{campaigns, changes, standing, text, urls, widgets};

const FINDINGS_SHOWN: usize = 50;

impl Reading<'_> {
    pub(super) fn summary(&self, pages: &[Vec<Place>], affected: usize) -> Markup {
        html! {
            (self.byline(affected))
            (self.notices())
            (self.particulars(pages))
            (self.other_findings())
        }
    }

    fn byline(&self, affected: usize) -> Markup {
        let set = self.set;
        html! {
            p.row.quiet {
                (widgets::state(set))
                (standing::approvals_badge(set))
                (campaigns::end_badge(set))
                span {
                    (widgets::actor(&set.initiator))
                    @for person in self.coauthors { ", with " (text::inline(&person.name)) }
                    " · " (widgets::time(set.created_at))
                    " · " (text::count(set.operation_count, "item", "items"))
                    @if affected > 0 {
                        " · "
                        a href="#affected" {
                            (text::count(affected, "other page", "other pages")) " affected"
                        }
                    }
                }
            }
        }
    }

    fn notices(&self) -> Markup {
        html! {
            @if self.set.state == State::ChecksRunning {
                p.notice role="status" data-reload { "The checks are running." }
            }
            @if let Some(part) = self.part_with_thread {
                @let thread = ("thread", self.visit.query.raw("thread"));
                p.notice role="status" {
                    "That thread is with its item, which has been moved out of this set. "
                    a href=(urls::with(&urls::set(part), &[thread])) { "Go to the thread" }
                }
            }
            @if self.is_overtaken() && !self.is_waiting_end() {
                p.notice.bad role="alert" {
                    "The site has changed since this set was checked, and it cannot be published "
                    "as it is. Mend what blocks it, below, or send it back to its author."
                }
            } @else if let Some(at) = self.set.publish_at {
                p.notice { "It will be checked again and published at " (widgets::time(at)) "." }
            }
            (self.standing_notices())
            (self.round_notice())
            (self.overruled())
            (self.outlook())
            (self.campaign_notice())
            (self.settings_notice())
            (self.rival_schedules())
            @if let Some(lesson) = self.lesson() && self.visit.may_change_structure() {
                p.notice {
                    "Could a rule have caught this? "
                    a href=(urls::with("/rule-editor", &[("from", lesson)])) { "Make this a rule" }
                }
            }
        }
    }

    fn standing_notices(&self) -> Markup {
        let set = self.set;
        let revert = self.undoing.filter(|undoing| !undoing.is_ending());
        html! {
            @if let Some(missed) = standing::missed(set) { p.notice.bad { (missed) } }
            @if let Some(waits) = standing::waits_for(set, &self.visit.person) {
                p.notice.waits { (waits) }
            }
            @if let Some(undoing) = revert && undoing.state.is_undecided() {
                p.notice.warn {
                    "This set is still live. " a href=(urls::set(&undoing.id)) { "Its revert" }
                    " is waiting. " (standing::revert_waits(undoing))
                }
            }
            @if let Some(id) = &set.reverts && set.state.is_undecided() && !set.is_ending() {
                p.notice.warn {
                    "Nothing is undone yet: " a href=(urls::set(id)) { "the set that this reverts" }
                    " is still live. " (standing::revert_waits(set))
                }
            }
        }
    }

    /// A reason that is about one item leads to it.
    fn risk_reason(&self, reason: &str, pages: &[Vec<Place>]) -> Markup {
        let Some(item) = self.review.subject_of(reason) else {
            return html! { (reason) };
        };
        let page = plan::page_of(pages, &item).filter(|page| *page > 1);
        let page = page.map(|page| page.to_string()).unwrap_or_default();
        let url = back_to(self.visit, &[("page", &page)]);
        html! { a href={ (url) "#" (anchor(&item)) } { (reason) } }
    }

    /// Settings that a set outdates need not be among its items, and then have no card to edit.
    fn settings_notice(&self) -> Markup {
        let mut findings = self.report.findings.iter();
        let is_outdated = findings.any(|finding| finding.is(Code::SettingsOutdated));
        let Some(editor) = self
            .editor_of(&settings::item(), None)
            .filter(|_| is_outdated)
        else {
            return html! {};
        };
        html! {
            p.notice {
                "The site's settings name something that this set changes. "
                a href=(editor) { "Change the settings in this set" }
            }
        }
    }

    /// The other warnings about a schedule are among the set's findings.
    fn rival_schedules(&self) -> Markup {
        let warnings = self.schedule_warnings.iter();
        let rivals: Vec<&Finding> = warnings
            .filter(|warning| !warning.blocks() && warning.is(Code::VersionConflict))
            .collect();
        if rivals.is_empty() {
            return html! {};
        }
        self.findings_card(&rivals)
    }

    /// The set whose content was found wrong, if this one says so.
    fn lesson(&self) -> Option<&str> {
        // A campaign that ends was not wrong.
        if self.set.is_ending() || self.ending.is_some() {
            return None;
        }
        match self.set.state {
            State::Rejected | State::Reverted => Some(&self.set.id),
            _ => self.set.reverts.as_deref(),
        }
    }

    fn particulars(&self, pages: &[Vec<Place>]) -> Markup {
        let set = self.set;
        let outgrows_title = set.rationale.chars().count() > 140 || set.rationale.contains('\n');
        html! {
            dl.card.facts {
                @if outgrows_title {
                    dt { "Why" }
                    dd { (text::block(&set.rationale)) }
                }
                @if let Some(model) = &set.declaration().model {
                    dt { "Declared model" }
                    dd { (text::inline(model)) }
                }
                @if let Some(task) = &set.declaration().task {
                    dt { "Declared task" }
                    dd { (text::inline(task)) }
                }
                (self.origins())
                dt { "Sources" }
                dd { (sources(&set.sources)) }
                @if set.state != State::ChecksRunning {
                    dt { "Checks" }
                    dd { (check_badges(&self.report.findings)) }
                }
                @if let Some(risk) = &self.report.risk {
                    dt { "Risk" }
                    dd {
                        (widgets::risk(risk))
                        @for reason in &risk.reasons { " " (self.risk_reason(reason, pages)) }
                    }
                }
                @if let Some(routing) = &self.report.routing {
                    dt { "Routing" }
                    dd { (requirement(routing)) }
                }
                (self.approvals_wanted())
                @if let Some(id) = &set.reverts {
                    dt { "Undoes" }
                    dd { (set_link(id)) }
                }
                @if let Some(undoing) = self.undoing {
                    dt { @if set.state == State::Reverted { "Undone by" } @else { "Its revert" } }
                    dd {
                        (set_link(&undoing.id))
                        span.quiet { " · " (text::label(undoing.state.name())) }
                    }
                }
                @if let Some(id) = set.split_from() {
                    dt { "Moved out of" }
                    dd { (set_link(id)) }
                }
                @if !set.parts().is_empty() {
                    dt { "Items moved to" }
                    dd { @for id in set.parts() { div { (set_link(id)) } } }
                }
                @if !self.needed_parts.is_empty() {
                    dt { "May have to wait for" }
                    dd {
                        @for id in self.needed_parts { div { (set_link(id)) } }
                        p.quiet {
                            "If this fails for want of an item there, publish that first, and "
                            "then submit this as it is."
                        }
                    }
                }
            }
        }
    }

    /// The findings that concern none of the set's items, and so stand on no card.
    fn other_findings(&self) -> Markup {
        let items: HashSet<String> = self
            .review
            .operations(0)
            .map(|operation| operation.item)
            .collect();
        let is_on_an_item = |finding: &Finding| {
            finding
                .item
                .as_ref()
                .is_some_and(|item| items.contains(item))
        };
        let others: Vec<&Finding> = self
            .report
            .findings
            .iter()
            .filter(|finding| !is_on_an_item(finding))
            .collect();
        if others.is_empty() {
            return html! {};
        }
        self.findings_card(&others)
    }

    fn findings_card(&self, findings: &[&Finding]) -> Markup {
        html! {
            div.card.findings {
                @for finding in findings.iter().take(FINDINGS_SHOWN) {
                    @let actions = html! { (self.mending_link(finding)) (self.asking_about(finding)) };
                    (changes::finding_with(finding, true, actions))
                }
                @if findings.len() > FINDINGS_SHOWN {
                    p.inset.quiet { "And " (findings.len() - FINDINGS_SHOWN) " more." }
                }
            }
        }
    }

    /// What the set would break elsewhere is mended in the set too.
    fn mending_link(&self, finding: &Finding) -> Markup {
        let item = finding.item.as_ref().and_then(|item| item.parse().ok());
        let [_, after] = self.review.sites();
        html! {
            @let code = finding.path.as_deref().and_then(|path| split_path(path).1);
            @if let Some(item) = item && after.item(&item).is_some()
                && let Some(url) = self.editor_of(&item, code)
            {
                " " a href=(url) { "Edit" }
            }
        }
    }
}

fn sources(sources: &[String]) -> Markup {
    if sources.is_empty() {
        return html! { span.quiet { "None given" } };
    }
    html! {
        @for source in sources {
            div { (text::source(source)) }
        }
    }
}

fn check_badges(findings: &[Finding]) -> Markup {
    let blocking = findings.iter().filter(|finding| finding.blocks()).count();
    let warnings = findings.len() - blocking;
    html! {
        @if blocking > 0 {
            span.badge.bad { (blocking) " blocking" }
        } @else {
            span.badge.good { "Passed" }
        }
        @if warnings > 0 {
            " " span.badge.warn { (text::count(warnings, "warning", "warnings")) }
        }
    }
}

fn requirement(routing: &Routing) -> Markup {
    html! {
        @match routing.then {
            Then::AutoPublish => "Publishes without review. ",
            Then::Block => "Not allowed. ",
            Then::Review => {
                "Needs " (text::count(routing.approvals as usize, "approval", "approvals"))
                @if routing.not_by_author { ", not by its author" }
                ". "
            }
        }
        span.quiet { (text::message(&routing.reasons.join(" "))) }
    }
}

fn set_link(id: &str) -> Markup {
    html! { a href=(urls::set(id)) { "Change set " (text::short_id(id)) } }
}
