//! What waits for whom, and what is planned for when.

use fluentcms_core::rules::Routing;
use fluentcms_core::scope::Plots;
use fluentcms_core::state::State;
use fluentcms_store::{ChangeSetRow, Db};
use jiff::Timestamp;

use crate::audit::published_at;
use crate::cache::{Cache, Weighed};
use crate::standing::routing_rules;
use crate::{Actor, ChangeSet, Engine, Person, Result, Role, Turn};

/// By a set's id, its count of edits and the routing rules: its routing, who may publish it, and
/// what it changes.
pub(crate) type Reroutings = Cache<(String, i64, String), (Routing, Role, Plots)>;

#[non_exhaustive]
pub struct Queued {
    pub set: ChangeSet,
    pub turn: Turn,
}

impl Queued {
    /// A missed time is for any reviewer of its area to look into, unless the set is being mended.
    pub fn needs(&self, person: &Person) -> bool {
        let is_mended = matches!(self.set.state, State::Open | State::ChecksRunning);
        match self.turn {
            Turn::Mine => true,
            Turn::Missed => {
                person.is(Role::Reviewer) && self.set.reaches_area_of(person) && !is_mended
            }
            _ => false,
        }
    }
}

/// A set in the calendar.
#[non_exhaustive]
pub struct Planned {
    pub set: ChangeSet,
    /// When it goes live, went live, or should have.
    pub start: Timestamp,
}

impl Engine {
    /// Every set that is in review, with its place for this person, newest first.
    pub async fn queue(&self, person: &Person) -> Result<Vec<Queued>> {
        let mut db = self.0.store.read().await?;
        let rows = db.sets_in_review().await?;
        self.queued(&mut db, &rows, person).await
    }

    /// How many of them need the person. It is cheap enough for every page.
    pub async fn count_waiting(&self, person: &Person) -> Result<usize> {
        let mut db = self.0.store.read().await?;
        let rows = db.sets_that_may_wait_for(&person.id).await?;
        let queue = self.queued(&mut db, &rows, person).await?;
        Ok(queue.iter().filter(|queued| queued.needs(person)).count())
    }

    /// The sets that are scheduled or have missed their time, and the running campaigns, by their
    /// start.
    pub async fn calendar(&self, person: &Person) -> Result<Vec<Planned>> {
        let actor = Actor::Person(person.clone().into());
        let running = self.running_campaigns(&actor).await?;
        let mut db = self.0.store.read().await?;
        let mut planned = Vec::new();
        for row in db.sets_that_may_wait_for(&person.id).await? {
            let set = ChangeSet::from_row(&row)?;
            let missed_at = set.missed().map(|missed| missed.at);
            let end_due_at = set.is_ending().then_some(set.created_at);
            if let Some(start) = set.publish_at.or(missed_at).or(end_due_at) {
                planned.push(Planned { set, start });
            }
        }
        for set in running {
            let start = published_at(&mut db, set.revision.unwrap_or_default()).await?;
            let start = start.unwrap_or(set.created_at);
            planned.push(Planned { set, start });
        }
        planned.sort_by_key(|planned| planned.start);
        Ok(planned)
    }

    async fn queued(
        &self,
        db: &mut Db,
        rows: &[ChangeSetRow],
        person: &Person,
    ) -> Result<Vec<Queued>> {
        let mut queue = Vec::new();
        if rows.is_empty() {
            return Ok(queue);
        }
        let people = Person::all(db).await?;
        let rules = routing_rules(&*self.catch_up(db).await?);
        for row in rows {
            let mut set = ChangeSet::from_row(row)?;
            let is_current =
                set.standing.routed_under.as_ref() == Some(&rules) && set.standing.plots.is_some();
            if set.state.is_waiting() && !is_current {
                self.reroute(db, &mut set, &rules).await?;
            }
            if let Some(turn) = set.turn_for(person, &people) {
                queue.push(Queued { set, turn });
            }
        }
        Ok(queue)
    }

    /// Gives the set the routing that it would get under today's rules, and stores nothing.
    async fn reroute(&self, db: &mut Db, set: &mut ChangeSet, rules: &str) -> Result<()> {
        let key = (set.id.clone(), set.edits, rules.to_owned());
        let (routing, publisher, plots) = match self.0.reroutings.get(&key) {
            Some(known) => known.value,
            None => {
                let examined = self.examine_for_approval(db, set).await?;
                let plots = examined.proposal.plots().clone();
                let value = (examined.routing(), examined.publisher(), plots);
                let weighed = Weighed {
                    value: value.clone(),
                    entries: 1,
                };
                self.0.reroutings.insert(key, weighed);
                value
            }
        };
        set.routing = Some(routing);
        set.standing.needs_admin = publisher == Role::Admin;
        set.standing.plots = Some(plots);
        Ok(())
    }
}
