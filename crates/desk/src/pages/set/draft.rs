//! An open set: what sending it on would do, and what its owner does with it.

use fluentcms_core::item::ItemId;
use fluentcms_core::rules::{Routing, Then};
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ChangeSet, Engine, Person, Report, Result, Role, SetReview};
use maud::{Markup, html};

use super::Reading;
use super::decisions::{dialog_button, step_button};
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::pages::sending;
use crate::show::{asking, text, urls, widgets};
use crate::visit::{Visit, go};

const CHANGED: &str = "This set, or what it needs, changed while it was open on your screen, so \
                       it was not sent. Read it as it is now, then decide.";
const WOULD_GO_LIVE: &str = "This set would now go live without review, so it was not submitted. \
                             Read it as it is now, then decide.";

/// What submitting an open set leads to.
#[derive(PartialEq)]
enum Prospect {
    Blocked,
    LiveByRule,
    /// This person's own approval is enough.
    OwnApproval,
    Review,
}

impl Prospect {
    fn of(person: &Person, review: &SetReview, report: &Report) -> Self {
        let routing = report.routing.clone().unwrap_or_default();
        let publisher = publisher(review);
        let needs_no_other = routing.approvals <= 1 && !routing.not_by_author;
        if report.blocks() {
            Self::Blocked
        } else if routing.then == Then::AutoPublish {
            Self::LiveByRule
        } else if needs_no_other && person.is(publisher) && review.change_set.is_only_by(person) {
            Self::OwnApproval
        } else {
            Self::Review
        }
    }
}

/// The least role that may publish the set.
pub fn publisher(review: &SetReview) -> Role {
    if changes_routing(review) {
        Role::Admin
    } else {
        Role::Reviewer
    }
}

fn changes_routing(review: &SetReview) -> bool {
    for site in review.sites() {
        for (rule, _) in site.all_rules().filter(|(rule, _)| rule.is_routing()) {
            let item = ItemId::Rule(rule.key.clone()).to_string();
            if review.operations(0).any(|operation| operation.item == item) {
                return true;
            }
        }
    }
    false
}

impl Reading<'_> {
    pub(super) fn is_own_draft(&self) -> bool {
        self.set.is_draft_of(&self.visit.person)
    }

    fn is_current_draft(&self) -> bool {
        let current = self.visit.draft.as_ref();
        current.is_some_and(|draft| draft.id == self.set.id)
    }

    /// Absent unless there is something that this person could submit.
    fn prospect(&self) -> Option<Prospect> {
        let is_ready = self.set.state == State::Open && self.set.operation_count > 0;
        let may_submit = self.is_own() || self.governs_all();
        (is_ready && may_submit).then(|| Prospect::of(&self.visit.person, self.review, self.report))
    }

    pub(super) fn outlook(&self) -> Markup {
        let Some(prospect) = self.prospect() else {
            return html! {};
        };
        let routing = self.report.routing.clone().unwrap_or_default();
        let is_risky = matches!(prospect, Prospect::Blocked | Prospect::LiveByRule);
        html! {
            p.notice.warn[is_risky] data-prospect {
                @match prospect {
                    Prospect::Blocked => {
                        "Submitted as it is, it would fail its checks. Mend what blocks it first."
                    }
                    Prospect::LiveByRule => {
                        "Submitting publishes it at once, with no review"
                        @if let Some(key) = &routing.rule {
                            ", by the rule " a href="/rules" { (text::inline(key)) }
                        }
                        "."
                    }
                    Prospect::OwnApproval => {
                        "“Publish” makes it live now, and counts as your approval. Submitted for "
                        "review, it goes live only after " (approvals(&routing)) "."
                    }
                    Prospect::Review => {
                        "Submitting sends it to review. It goes live only after "
                        (approvals(&routing)) "."
                        @if changes_routing(self.review) { " An admin must publish it." }
                    }
                }
            }
        }
    }

    pub(super) fn sending_buttons(&self) -> Markup {
        let primary = |action: &str, label: &str| {
            html! { button.primary form="step" name="action" value=(action) { (label) } }
        };
        match self.prospect() {
            None => html! {},
            Some(Prospect::LiveByRule) => primary("submit-and-publish", "Submit and publish"),
            Some(Prospect::OwnApproval) => html! {
                button form="step" name="action" value="submit" { "Submit for review" }
                (primary("publish-own", "Publish"))
            },
            Some(Prospect::Blocked | Prospect::Review) => primary("submit", "Submit for review"),
        }
    }

    pub(super) fn draft_buttons(&self) -> Markup {
        html! {
            @if self.is_own_draft() { (asking::draft_button(&self.set.id)) }
            @if !self.colleagues.is_empty() { (dialog_button("hand-over", None, "Hand over")) }
            @if self.is_own_draft() && !self.is_current_draft() {
                (step_button("work", "Work in this draft"))
            }
        }
    }

    pub(super) fn hand_over_dialog(&self) -> Markup {
        if self.colleagues.is_empty() {
            return html! {};
        }
        let people = self.colleagues.iter();
        let options: Vec<_> = people.map(|other| (&*other.email, &*other.name)).collect();
        let inputs = html! {
            p { "It becomes their draft. You stay one of its authors, and it is reviewed in full." }
            (widgets::select(self.typed, "to", "To", &options))
        };
        self.action_dialog("hand-over", "Hand over", inputs)
    }

    pub(super) fn emptiness(&self) -> Markup {
        html! {
            p.empty {
                @if self.is_current_draft() {
                    "This draft is empty. Edit " a href="/entries" { "some content" }
                    ", and what you save goes into it."
                } @else if self.is_own_draft() {
                    "This draft is empty. Work in it, and what you save goes into it."
                } @else {
                    "This set is empty."
                }
            }
        }
    }
}

fn approvals(routing: &Routing) -> String {
    let count = text::count(routing.approvals.max(1) as usize, "approval", "approvals");
    if routing.not_by_author {
        return format!("{count}, not by one of its authors");
    }
    count
}

/// Nobody, unless the set is this person's draft.
pub fn colleagues(visit: &Visit, set: &ChangeSet, people: &[Person]) -> Vec<Person> {
    if !set.is_draft_of(&visit.person) {
        return Vec::new();
    }
    let is_colleague = |other: &&Person| other.is(Role::Author) && other.id != visit.person.id;
    people.iter().filter(is_colleague).cloned().collect()
}

/// The set as it is now, with its prospect if it is open.
async fn look_again(visit: &Visit, id: &str) -> Result<(ChangeSet, Option<Prospect>)> {
    let Visit { engine, actor, .. } = visit;
    let review = engine.review(actor, id).await?;
    if review.change_set.state != State::Open {
        return Ok((review.change_set, None));
    }
    let report = engine.checks(actor, id).await?.report;
    let prospect = Prospect::of(&visit.person, &review, &report);
    Ok((review.change_set, Some(prospect)))
}

/// The set, provided that it is as its page showed it, and still has this prospect.
async fn as_promised(
    visit: &Visit,
    id: &str,
    fields: &Fields,
    promised: Prospect,
) -> Result<ChangeSet> {
    let (set, prospect) = look_again(visit, id).await?;
    if prospect != Some(promised) || set.digest.as_deref() != Some(fields.raw("digest")) {
        return Err(Fault::of(Code::DigestMismatch, CHANGED).into());
    }
    Ok(set)
}

pub async fn submit_for_review(visit: &Visit, engine: &Engine, id: &str) -> Result<ChangeSet> {
    let (_, prospect) = look_again(visit, id).await?;
    if prospect == Some(Prospect::LiveByRule) {
        return Err(Fault::of(Code::DigestMismatch, WOULD_GO_LIVE).into());
    }
    engine.submit(&visit.actor, id).await
}

pub async fn submit_and_publish(
    visit: &Visit,
    engine: &Engine,
    id: &str,
    fields: &Fields,
) -> Result<ChangeSet> {
    as_promised(visit, id, fields, Prospect::LiveByRule).await?;
    engine.submit(&visit.actor, id).await
}

pub async fn publish_own(visit: &Visit, fields: &Fields) -> PageResult {
    let id = visit.segments.get("id");
    let set = as_promised(visit, id, fields, Prospect::OwnApproval).await?;
    sending::send(visit, fields, &set, sending::Then::Publish, None).await
}

/// A set of their own that has become a draft again is the one that they work in.
pub async fn take_up(visit: &Visit, set: ChangeSet) -> Result<ChangeSet> {
    let Visit { engine, person, .. } = visit;
    if set.is_draft_of(person) {
        engine.choose_draft(person, Some(&set.id)).await?;
    }
    Ok(set)
}

pub async fn work_in(visit: &Visit) -> PageResult {
    let id = visit.segments.get("id");
    visit.engine.choose_draft(&visit.person, Some(id)).await?;
    Ok(go(&urls::set(id)))
}

pub async fn hand_over(visit: &Visit, fields: &Fields) -> PageResult {
    let Visit { engine, person, .. } = visit;
    let id = visit.segments.get("id");
    engine.hand_over(person, id, fields.raw("to")).await?;
    Ok(go(&urls::with(&urls::set(id), &[("done", "handed-over")])))
}
