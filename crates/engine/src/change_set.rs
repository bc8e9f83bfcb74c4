//! A change set, apart from its operations.

use fluentcms_core::fault::clip;
use fluentcms_core::rules::{Risk, Routing};
use fluentcms_core::scope::Area;
use fluentcms_core::state::{State, Step};
use fluentcms_core::{Code, Fault};
use fluentcms_store::Db;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::{refuse, required_text};
use crate::standing::Standing;
use crate::{Actor, ActorRef, Result, Role, new_id};

pub(crate) const TEXT_LIMIT: usize = 4_000;
const SOURCES_COUNT: usize = 500;
const SOURCES_BYTES: usize = 20_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChangeSet {
    pub id: String,
    pub number: i64,
    pub state: State,
    pub rationale: String,
    pub sources: Vec<String>,
    pub session_id: Option<String>,
    pub initiator: ActorRef,
    pub created_at: Timestamp,
    /// As of its last checks or decision; absent while it is being written.
    pub digest: Option<String>,
    pub decisions: Vec<Decision>,
    pub operation_count: usize,
    /// When it is to be published, while it is approved.
    pub publish_at: Option<Timestamp>,
    /// The site's revision once this set was live.
    pub revision: Option<i64>,
    /// As of its last checks or decision.
    pub routing: Option<Routing>,
    pub risk: Option<Risk>,
    /// The published set that this one undoes.
    pub reverts: Option<String>,
    /// The latest set opened to undo this one.
    pub undone_by: Option<String>,
    /// Counts edits and submits, so that a job or an approval can tell that the set has moved on.
    pub(crate) edits: i64,
    pub(crate) next_position: i64,
    pub(crate) session_is_open: bool,
    /// A reviewer has edited it or sent it back, after which it is always reviewed in full.
    pub(crate) reviewer_stepped_in: bool,
    /// The ids of the people other than its initiator who have written to it.
    pub(crate) editors: Vec<String>,
    /// The hash of the agent's key, if an agent submitted it.
    pub(crate) submitted_with: Option<String>,
    pub(crate) sample_seed: String,
    /// The last step and who took it, by which a repeat is recognised.
    pub(crate) last_step: Option<(Step, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) until: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_ending: bool,
    /// For a campaign whose end has come: the site's revision then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) ended_after: Option<i64>,
    #[serde(default)]
    pub(crate) round: u32,
    /// Of a set from before amendments were kept: what these first rounds held is not known.
    #[serde(skip)]
    pub(crate) unrecorded_rounds: u32,
    #[serde(skip)]
    pub(crate) standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Approved,
    ChangesRequested,
    Rejected,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    pub by: ActorRef,
    pub decision: Verdict,
    pub reason: Option<String>,
    pub at: Timestamp,
    pub digest: Option<String>,
    /// The share of the items that the person was asked to read; absent for all.
    pub sample_percent: Option<u32>,
    pub(crate) edits: i64,
    /// An approval whose person could no longer give it, before the set was published.
    #[serde(default)]
    pub(crate) lapsed: bool,
    #[serde(default, skip_serializing_if = "Area::is_everywhere")]
    pub(crate) area: Area,
}

impl Decision {
    pub fn has_lapsed(&self) -> bool {
        self.lapsed
    }

    /// What an approval counts for: its person's area then, less what they have lost since.
    pub fn area(&self) -> &Area {
        &self.area
    }
}

impl ChangeSet {
    /// A set that is not stored yet; it gets its number when it is.
    pub(crate) fn new(
        initiator: ActorRef,
        rationale: &str,
        session_id: Option<String>,
        now: Timestamp,
    ) -> Result<Self> {
        Ok(Self {
            id: new_id(),
            number: 0,
            state: State::Open,
            rationale: required_text("rationale", rationale, TEXT_LIMIT)?,
            sources: Vec::new(),
            session_is_open: session_id.is_some(),
            session_id,
            initiator,
            created_at: now,
            digest: None,
            decisions: Vec::new(),
            operation_count: 0,
            revision: None,
            publish_at: None,
            reverts: None,
            undone_by: None,
            edits: 0,
            next_position: 0,
            reviewer_stepped_in: false,
            editors: Vec::new(),
            submitted_with: None,
            sample_seed: new_id(),
            routing: None,
            risk: None,
            last_step: None,
            until: None,
            is_ending: false,
            ended_after: None,
            round: 0,
            unrecorded_rounds: 0,
            standing: Standing::default(),
        })
    }

    pub(crate) async fn load(db: &mut Db, id: &str) -> Result<Self> {
        match db.change_set(&id.trim().to_lowercase()).await? {
            Some(row) => Self::from_row(&row),
            None => Err(not_found(id).into()),
        }
    }

    /// Adds those that are new, and says whether there were any.
    pub(crate) fn add_sources(&mut self, sources: &[String]) -> Result<bool> {
        let before = self.sources.len();
        let mut bytes: usize = self.sources.iter().map(String::len).sum();
        for source in sources {
            let source = source.trim();
            if source.is_empty() {
                continue;
            }
            if self.sources.iter().all(|known| known != source) {
                bytes += source.len();
                self.sources.push(source.to_owned());
            }
            if bytes > SOURCES_BYTES || self.sources.len() > SOURCES_COUNT {
                let message = format!(
                    "A set takes {SOURCES_COUNT} sources, of {SOURCES_BYTES} bytes in all. Name \
                     fewer, or shorter ones."
                );
                return Err(Fault::of(Code::LimitExceeded, message).at("sources").into());
            }
        }
        Ok(self.sources.len() > before)
    }

    pub(crate) fn enter(&mut self, state: State) {
        self.state = state;
        self.session_is_open = false;
        self.publish_at = None;
        self.standing.reopened_by = None;
        if !state.is_undecided() {
            self.standing.missed = None;
        }
        // A campaign that is reverted keeps its end, for the case that it is brought back.
        if !matches!(state, State::Published | State::Reverted) {
            self.until = None;
        }
        if matches!(state, State::Open | State::ChecksRunning) {
            self.edits += 1;
            self.digest = None;
            self.routing = None;
            self.risk = None;
        }
    }

    /// When it is to be reverted, while it is scheduled or live.
    pub fn until(&self) -> Option<Timestamp> {
        self.until.filter(|_| self.state != State::Reverted)
    }

    /// Whether it is the revert with which a campaign ends.
    pub fn is_ending(&self) -> bool {
        self.is_ending
    }

    pub(crate) fn drop_schedule(&mut self) {
        self.publish_at = None;
        self.until = None;
    }

    pub(crate) fn just_took(&self, step: Step, actor_id: &str) -> bool {
        self.last_step
            .as_ref()
            .is_some_and(|(last, by)| *last == step && by == actor_id)
    }

    /// Reviewers may work on any set, and others only on their own.
    pub(crate) fn open_to(&self, actor: &Actor) -> Result<()> {
        match actor {
            Actor::Person(person) if self.initiator.id == person.id => Ok(()),
            Actor::Person(person) => person.require(Role::Reviewer),
            Actor::Agent(_) => self.owned_by(actor),
        }
    }

    /// A sponsor can take back what their assistant has proposed.
    pub(crate) fn owned_by(&self, actor: &Actor) -> Result<()> {
        if let Some(assignment) = actor.assignment() {
            assignment.allows(self)?;
        }
        if self.initiator.id == actor.id() || self.is_sponsored_by(actor.id()) {
            return Ok(());
        }
        let owner = &self.initiator.name;
        match actor {
            Actor::Agent(_) => refuse(
                Code::AgentNotChangeSetOwner,
                format!("This set belongs to {owner}."),
            ),
            Actor::Person(_) => refuse(
                Code::TransitionNotAllowed,
                format!(
                    "Only {owner}, who opened this set, can do that. Request changes or reject it \
                     instead."
                ),
            ),
        }
    }

    /// Its page in the desk.
    pub fn url(&self, engine: &crate::Engine) -> String {
        format!("{}/sets/{}", engine.settings().public_url, self.id)
    }

    /// Whether they count as an author: they wrote to it, their assistant did, or they asked for it.
    pub fn is_by(&self, person_id: &str) -> bool {
        self.is_written_by(person_id)
            || self.is_sponsored_by(person_id)
            || self.is_asked_for_by(person_id)
    }

    pub fn is_written_by(&self, actor_id: &str) -> bool {
        self.initiator.id == actor_id || self.editors.iter().any(|editor| editor == actor_id)
    }

    /// The approvals that count: of exactly the set's present diff, and on the terms of its present
    /// routing. Of each person it is the latest.
    pub fn approvals(&self) -> Vec<&Decision> {
        let routing = self.routing.clone().unwrap_or_default();
        let mut approvals: Vec<&Decision> = Vec::new();
        for decision in &self.decisions {
            if self.counts_as_approval(decision, &routing) {
                approvals.retain(|earlier| earlier.by.id != decision.by.id);
                approvals.push(decision);
            }
        }
        approvals
    }

    fn counts_as_approval(&self, decision: &Decision, routing: &Routing) -> bool {
        let is_current =
            decision.edits == self.edits && decision.digest == self.digest && !decision.lapsed;
        let read_enough =
            decision.sample_percent.unwrap_or(100) >= routing.sample_percent.unwrap_or(100);
        let is_barred = routing.not_by_author && self.is_by(&decision.by.id);
        decision.decision == Verdict::Approved && is_current && read_enough && !is_barred
    }

    pub fn is_approved_by(&self, person_id: &str) -> bool {
        self.approvals()
            .iter()
            .any(|approval| approval.by.id == person_id)
    }

    /// For the part of it that lacks the most.
    pub fn approvals_lacking(&self) -> usize {
        let counts = self.lacking_by_plot().into_iter().map(|(_, count)| count);
        counts.max().unwrap_or(0)
    }

    /// The set without what this actor may not read. Others' free text could hold anything, and a
    /// digest could be searched for a hidden value.
    pub fn shown_to(&self, actor: &Actor) -> Self {
        let mut set = self.clone();
        let is_own = self.initiator.id == actor.id();
        if actor.agent().is_some() && !is_own {
            set.session_id = None;
        }
        if !actor.scope().hides_content() {
            return set;
        }
        set.digest = None;
        set.standing.missed = None;
        set.standing.needs_admin = false;
        set.standing.plots = None;
        set.routing = self.routing_shown_to(actor, set.routing);
        // The score follows hidden values. The set's checks give one that does not.
        set.risk = None;
        for decision in &mut set.decisions {
            decision.digest = None;
            decision.area = Area::default();
        }
        if !is_own {
            set.rationale = "(withheld from a key with a limited scope)".to_owned();
            set.sources.clear();
            set.standing.declaration = Default::default();
            for decision in &mut set.decisions {
                decision.reason = None;
            }
        }
        set
    }

    /// For a key from which content is hidden. It learns what its own set needs, but not why.
    pub(crate) fn routing_shown_to(
        &self,
        actor: &Actor,
        routing: Option<Routing>,
    ) -> Option<Routing> {
        if self.initiator.id != actor.id() {
            return None;
        }
        let mut routing = routing?;
        routing.rule = None;
        routing.reasons.clear();
        Some(routing)
    }
}

pub(crate) fn not_found(id: &str) -> Fault {
    let message = format!("There is no change set `{}`.", clip(id, 80));
    Fault::of(Code::ChangeSetNotFound, message)
}
