//! A set's approvals, counted for each type and locale that it changes, and whose area it lies in.

use std::sync::LazyLock;

use fluentcms_core::Code;
use fluentcms_core::scope::{Plot, Plots};
use fluentcms_store::Db;

use crate::error::refuse;
use crate::writer::Writer;
use crate::{ActorRef, ChangeSet, Decision, Engine, Person, Result, Role, compute};

/// Only a person with no area holds these.
static WHOLE_SITE: LazyLock<Plots> = LazyLock::new(|| Plots::from([Plot::Structure]));

/// A part of a set that lacks approvals.
#[derive(Debug)]
#[non_exhaustive]
pub struct Shortfall {
    pub plots: Vec<Plot>,
    pub approvals: usize,
    /// Those who could give one. They may be too few.
    pub people: Vec<ActorRef>,
}

impl ChangeSet {
    /// What it changes, as of its last checks. Where that is not known, it may be anything.
    pub fn plots(&self) -> &Plots {
        self.standing.plots.as_ref().unwrap_or(&WHOLE_SITE)
    }

    /// Whether the person's area holds all of it.
    pub fn is_within_area_of(&self, person: &Person) -> bool {
        person.area.holds_all(self.plots())
    }

    /// Whether it holds any of it.
    pub fn reaches_area_of(&self, person: &Person) -> bool {
        person.area.holds_any(self.plots())
    }

    pub fn may_be_published_by(&self, person: &Person) -> bool {
        person.is(self.publisher()) && self.is_within_area_of(person)
    }

    /// Each plot, with the approvals that count for it. An empty set needs some too.
    pub(crate) fn approvals_by_plot(&self) -> Vec<(&Plot, Vec<&Decision>)> {
        let approvals = self.approvals();
        let plots = Some(self.plots()).filter(|plots| !plots.is_empty());
        let mut by_plot = Vec::new();
        for plot in plots.unwrap_or(&WHOLE_SITE) {
            let mut counted = approvals.clone();
            counted.retain(|approval| approval.area.holds(plot));
            by_plot.push((plot, counted));
        }
        by_plot
    }

    /// Those that count for something of this type.
    pub(crate) fn approvals_for_type(&self, slug: &str) -> Vec<&Decision> {
        let mut plots = self.plots().clone();
        plots.retain(|plot| plot.is_of_type(slug));
        let mut approvals = self.approvals();
        approvals.retain(|approval| approval.area.holds_any(&plots));
        approvals
    }

    /// The plots that lack approvals, each with how many.
    pub fn lacking_by_plot(&self) -> Vec<(&Plot, usize)> {
        let mut lacking = Vec::new();
        for (plot, approvals) in self.approvals_by_plot() {
            if approvals.len() < self.approvals_needed() {
                lacking.push((plot, self.approvals_needed() - approvals.len()));
            }
        }
        lacking
    }

    /// How many it would still lack with this person's.
    pub fn approvals_lacking_after(&self, person: &Person) -> usize {
        let mut most = 0;
        for (plot, approvals) in self.approvals_by_plot() {
            let given = approvals.len() + usize::from(adds_to(&approvals, plot, person));
            most = most.max(self.approvals_needed().saturating_sub(given));
        }
        most
    }

    /// Whether they have approved all of it that their area holds. That may have grown since.
    pub(crate) fn has_all_approval_of(&self, person: &Person) -> bool {
        let by_plot = self.approvals_by_plot();
        let mut plots = by_plot.iter();
        !plots.any(|(plot, approvals)| adds_to(approvals, plot, person))
    }

    pub fn bars_as_author(&self, person: &Person) -> bool {
        let routing = self.routing.as_ref();
        routing.is_some_and(|routing| routing.not_by_author) && self.is_by(&person.id)
    }

    /// The plots that lack an approval which this person could give.
    pub(crate) fn plots_awaiting(&self, person: &Person) -> Vec<&Plot> {
        let mut awaiting = Vec::new();
        if !person.is(Role::Reviewer) || self.bars_as_author(person) {
            return awaiting;
        }
        for (plot, approvals) in self.approvals_by_plot() {
            if approvals.len() < self.approvals_needed() && adds_to(&approvals, plot, person) {
                awaiting.push(plot);
            }
        }
        awaiting
    }

    /// What lacks approval, and from whom. `people` are all of the site's. There are none unless a
    /// reviewer has an area, since a count then says it all.
    pub fn shortfalls(&self, people: &[Person]) -> Vec<Shortfall> {
        let mut shortfalls: Vec<Shortfall> = Vec::new();
        let is_limited =
            |person: &Person| person.is(Role::Reviewer) && !person.area.is_everywhere();
        if !self.state.is_waiting() || !people.iter().any(is_limited) {
            return shortfalls;
        }
        let awaited: Vec<_> = people
            .iter()
            .map(|person| (person, self.plots_awaiting(person)))
            .collect();
        for (plot, approvals) in self.lacking_by_plot() {
            let able = awaited.iter().filter(|(_, plots)| plots.contains(&plot));
            let people: Vec<ActorRef> = able.map(|(person, _)| person.reference()).collect();
            let alike = shortfalls
                .iter_mut()
                .find(|other| other.approvals == approvals && other.people == people);
            match alike {
                Some(shortfall) => shortfall.plots.push(plot.clone()),
                None => shortfalls.push(Shortfall {
                    plots: vec![plot.clone()],
                    approvals,
                    people,
                }),
            }
        }
        shortfalls
    }
}

fn adds_to(approvals: &[&Decision], plot: &Plot, person: &Person) -> bool {
    person.area.holds(plot) && approvals.iter().all(|given| given.by.id != person.id)
}

impl Person {
    /// `step` is what they would do to a set with these plots, such as "publish".
    pub fn require_all_of(&self, plots: &Plots, step: &str) -> Result<()> {
        let outside = self.area.lacks(plots);
        if outside.is_empty() {
            return Ok(());
        }
        let message = format!(
            "This reaches {}, outside your area ({}). Ask someone whose area holds all of the \
             set, such as an admin, to {step} it.",
            Plot::list(outside),
            self.area
        );
        refuse(Code::OutsideArea, message)
    }

    pub fn require_some_of(&self, plots: &Plots, step: &str) -> Result<()> {
        if self.area.holds_any(plots) {
            return Ok(());
        }
        let message = format!(
            "This set changes {}, and nothing in your area ({}). Ask someone whose area holds \
             that to {step} it.",
            Plot::list(plots),
            self.area
        );
        refuse(Code::OutsideArea, message)
    }
}

impl Engine {
    /// What the set changes now, or did change.
    pub(crate) async fn present_plots(&self, db: &mut Db, set: &ChangeSet) -> Result<Plots> {
        let proposal = self.proposal(db, set).await?;
        compute(move || proposal.plots().clone()).await
    }
}

impl Writer {
    /// Refuses unless the person's area, as it is under the lock, holds all of the set.
    pub(crate) async fn require_all_of(
        &mut self,
        person: &Person,
        set: &ChangeSet,
        step: &str,
    ) -> Result<()> {
        self.hold_to_area(person, set, step, Person::require_all_of)
            .await
    }

    /// The same for any part of the set.
    pub(crate) async fn require_some_of(
        &mut self,
        person: &Person,
        set: &ChangeSet,
        step: &str,
    ) -> Result<()> {
        self.hold_to_area(person, set, step, Person::require_some_of)
            .await
    }

    async fn hold_to_area(
        &mut self,
        person: &Person,
        set: &ChangeSet,
        step: &str,
        require: fn(&Person, &Plots, &str) -> Result<()>,
    ) -> Result<()> {
        let person = self.person(person, Role::Author).await?;
        if person.area.is_everywhere() {
            return Ok(());
        }
        let plots = self.engine.present_plots(&mut self.tx, set).await?;
        require(&person, &plots, step)
    }
}
