//! Where a set stands in review, beyond its state, and whose turn it is.

use fluentcms_core::Code;
use fluentcms_core::scope::Plots;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::state::State;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::actions::{PastRewrite, Reshapings};
use crate::error::refuse;
use crate::examine::Examined;
use crate::gate::hash_key;
use crate::writer::Writer;
use crate::{
    ActorRef, ChangeSet, Decision, Declaration, Engine, Person, Result, Role, Sponsor, Verdict,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Standing {
    /// It changes a routing rule.
    pub needs_admin: bool,
    /// Names the routing rules under which it got its routing.
    pub routed_under: Option<String>,
    /// What it changes. Absent before its first checks.
    pub plots: Option<Plots>,
    pub missed: Option<Missed>,
    /// Someone other than its initiator, until it is submitted again.
    pub reopened_by: Option<ActorRef>,
    /// The id of whoever last sent it to its checks.
    pub sent_by: Option<String>,
    /// The person for whom its initiator acts.
    pub sponsor: Option<Sponsor>,
    /// The first request that it answers.
    pub request_id: Option<String>,
    /// The ids of the people whose requests it answers.
    pub askers: Vec<String>,
    /// It is a person's, and an agent has written to it.
    pub is_helped: bool,
    /// While the checks of a reviewer's edit run: people had been called, and nobody had approved.
    pub was_waiting: bool,
    pub split_from: Option<String>,
    pub parts: Vec<String>,
    pub declaration: Declaration,
    /// The latest, oldest first.
    pub rewrites: Vec<PastRewrite>,
    pub reshapings: Reshapings,
}

/// A time at which a set was to go live, and did not or will not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Missed {
    pub at: Timestamp,
    pub cause: String,
}

/// A set's place in one person's queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Turn {
    Missed,
    Mine,
    Others,
    SentBack,
    Scheduled,
}

impl ChangeSet {
    /// How often it has been submitted.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// The set out of which a reviewer moved its items.
    pub fn split_from(&self) -> Option<&str> {
        self.standing.split_from.as_deref()
    }

    /// The sets into which reviewers have moved some of its items.
    pub fn parts(&self) -> &[String] {
        &self.standing.parts
    }

    /// Until it is scheduled again, sent back or decided.
    pub fn missed(&self) -> Option<&Missed> {
        self.standing.missed.as_ref()
    }

    pub fn reopened_by(&self) -> Option<&ActorRef> {
        self.standing.reopened_by.as_ref()
    }

    /// The least role that may publish it, as of its last checks.
    pub fn publisher(&self) -> Role {
        if self.standing.needs_admin {
            Role::Admin
        } else {
            Role::Reviewer
        }
    }

    /// The request for changes that stopped it, while nobody has taken it up.
    pub fn sent_back(&self) -> Option<&Decision> {
        let last = self.decisions.last()?;
        let stands = self.state == State::ChecksFailed
            && last.decision == Verdict::ChangesRequested
            && last.edits == self.edits;
        stands.then_some(last)
    }

    pub fn approvals_needed(&self) -> usize {
        let routing = self.routing.as_ref();
        routing.map_or(1, |routing| routing.approvals.max(1)) as usize
    }

    /// Whether this person's approval would count, and is not counted yet.
    pub fn takes_approval_from(&self, person: &Person) -> bool {
        if self.approvals_lacking() > 0 {
            return !self.plots_awaiting(person).is_empty();
        }
        person.is(Role::Reviewer)
            && !self.bars_as_author(person)
            && !self.has_all_approval_of(person)
    }

    /// Whether the person could take it a step nearer to the site.
    pub(crate) fn awaits_decision_of(&self, person: &Person) -> bool {
        if !self.state.is_waiting() {
            return false;
        }
        if self.approvals_lacking() > 0 {
            return self.takes_approval_from(person);
        }
        self.publish_at.is_none() && self.may_be_published_by(person)
    }

    /// Whether somebody else could give each approval that it awaits from this person.
    fn can_do_without(&self, person: &Person, people: &[Person]) -> bool {
        let mut others = people.iter().filter(|other| other.id != person.id);
        if self.approvals_lacking() == 0 {
            return others.any(|other| self.awaits_decision_of(other));
        }
        let offered: Plots = others
            .flat_map(|other| self.plots_awaiting(other))
            .cloned()
            .collect();
        let mut awaited = self.plots_awaiting(person).into_iter();
        awaited.all(|plot| offered.contains(plot))
    }

    /// Notes what it is judged under, along with its routing.
    pub(crate) fn note_terms(&mut self, examined: &Examined) {
        self.standing.needs_admin = examined.publisher() == Role::Admin;
        self.standing.routed_under = Some(routing_rules(&examined.proposal.before));
        self.standing.plots = Some(examined.proposal.plots().clone());
    }

    /// Absent for a first draft, for a decided set, and for others' outside the person's area.
    /// `people` are all of the site's.
    pub fn turn_for(&self, person: &Person, people: &[Person]) -> Option<Turn> {
        if !self.state.is_undecided() || self.round == 0 {
            return None;
        }
        let is_own = self.initiator.id == person.id;
        let has_reopened = self.reopened_by().is_some_and(|by| by.id == person.id);
        if !self.reaches_area_of(person) && !self.is_by(&person.id) && !has_reopened {
            return None;
        }
        // Whoever submits a set for review asks for somebody else's.
        let is_left_to_others =
            is_own && self.state == State::AwaitingReview && self.can_do_without(person, people);
        Some(match self.state {
            _ if self.is_ending || self.missed().is_some() => Turn::Missed,
            State::Approved if self.publish_at.is_some() => Turn::Scheduled,
            State::Open if has_reopened || (is_own && self.reopened_by().is_some()) => Turn::Mine,
            State::Open if is_own => return None,
            State::ChecksFailed if is_own => Turn::Mine,
            State::Open | State::ChecksFailed => Turn::SentBack,
            _ if self.awaits_decision_of(person) && !is_left_to_others => Turn::Mine,
            _ => Turn::Others,
        })
    }

    /// It changes with whatever would make a button on the set's page mean something else. An
    /// approval by somebody else does not.
    pub fn moment(&self) -> String {
        let phase = match self.state {
            State::Approved => State::AwaitingReview,
            state => state,
        };
        short_hash(&json!([
            self.edits,
            phase,
            self.publish_at,
            self.until,
            self.undone_by
        ]))
    }
}

/// It differs once a routing rule has.
pub(crate) fn routing_rules(site: &Snapshot) -> String {
    let rules = site.rules().filter(|(rule, _)| rule.is_routing());
    let definitions: Vec<_> = rules.map(|(rule, _)| rule.to_json()).collect();
    short_hash(&json!(definitions))
}

pub(crate) fn short_hash(value: &Value) -> String {
    let mut hash = hash_key(&value.to_string());
    hash.truncate(16);
    hash
}

/// What a write takes for granted.
pub(crate) struct Premise {
    change_set_id: String,
    moment: String,
}

impl Engine {
    /// The same engine, but its writes are refused, under the lock, unless the set is still at this
    /// [`ChangeSet::moment`].
    pub fn provided(&self, change_set_id: &str, moment: &str) -> Self {
        let premise = Premise {
            change_set_id: change_set_id.to_owned(),
            moment: moment.to_owned(),
        };
        let mut engine = self.clone();
        engine.1.premise = Some(premise.into());
        engine
    }
}

impl Writer {
    pub(crate) async fn check_premise(&mut self) -> Result<()> {
        let Some(premise) = self.engine.1.premise.take() else {
            return Ok(());
        };
        let set = ChangeSet::load(&mut self.tx, &premise.change_set_id).await?;
        if set.moment() == premise.moment {
            return Ok(());
        }
        let message = "This set changed while it was open on your screen, so nothing was done. \
                       Read it as it is now, then decide.";
        refuse(Code::DigestMismatch, message)
    }
}
