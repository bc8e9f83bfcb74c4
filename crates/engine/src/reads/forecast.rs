//! The site as it will be, once every schedule up to some time has run.

use std::collections::HashMap;
use std::sync::Arc;

use fluentcms_core::proposal::Proposal;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::state::State;
use fluentcms_store::Db;
use jiff::Timestamp;
use serde_json::json;

use super::editions::EDITION_ENTRIES;
use crate::examine::Examined;
use crate::inverse::{Foreseen, Later};
use crate::jobs::JobKind;
use crate::memo::Built;
use crate::standing::short_hash;
use crate::{ChangeSet, Engine, Person, Result, compute, now};

/// An end comes before a start at the same time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Turn {
    End,
    Start,
}

struct Event {
    at: Timestamp,
    turn: Turn,
    set: ChangeSet,
}

/// All that a forecast follows from: the site's serial, people's roles and areas and, for each
/// event, its set's id and edits, and the number of approvals that count.
pub(crate) type ForecastKey = (u64, String, Vec<(Turn, String, i64, usize)>);

impl Engine {
    /// A start or an end that would not go live by itself is left out, as it will be then.
    pub async fn edition_as_of(&self, time: Timestamp) -> Result<Arc<Snapshot>> {
        let mut db = self.0.store.read().await?;
        let published = self.catch_up(&mut db).await?;
        let events = events_until(&mut db, time).await?;
        if events.is_empty() {
            return Ok(published);
        }
        let identities = events.iter().map(|Event { turn, set, .. }| {
            (*turn, set.id.clone(), set.edits, set.approvals().len())
        });
        let people = db.people().await?.into_iter().map(Person::from_row);
        let rights = short_hash(&json!(people.collect::<Vec<_>>()));
        let key = (published.serial(), rights, identities.collect());
        let forecast = async {
            let site = self.forecast(&mut db, published.clone(), &events).await?;
            Ok(Built {
                value: site.clone(),
                site,
                entries: EDITION_ENTRIES,
            })
        };
        let editions = &self.0.editions;
        let lane = Some(&editions.forecasting);
        let site = editions
            .forecasts
            .get_or_build(&key, lane, forecast)
            .await?;
        drop(db);
        self.guarded(None, site, published).await
    }

    async fn forecast(
        &self,
        db: &mut Db,
        mut site: Arc<Snapshot>,
        events: &[Event],
    ) -> Result<Arc<Snapshot>> {
        let mut foreseen = Foreseen::default();
        let mut revision = site.revision;
        let mut started = HashMap::new();
        for Event { turn, set, .. } in events {
            let live = if *turn == Turn::Start {
                self.foresee_start(db, set, &site).await?
            } else {
                let mut campaign = set.clone();
                campaign.revision = set.revision.or(started.get(&set.id).copied());
                if campaign.revision.is_none() {
                    continue;
                }
                let live = self.foresee_end(db, &campaign, &foreseen, &site).await?;
                campaign.ended_after = Some(revision);
                foreseen.add_end(campaign);
                live
            };
            let Some(proposal) = live else {
                continue;
            };
            revision += 1;
            if *turn == Turn::Start {
                started.insert(&set.id, revision);
                foreseen.add_deed(set, &proposal);
            }
            foreseen.add_moves(&proposal, revision);
            site = proposal.after.clone();
        }
        Ok(site)
    }

    async fn foresee_start(
        &self,
        db: &mut Db,
        set: &ChangeSet,
        site: &Arc<Snapshot>,
    ) -> Result<Option<Arc<Proposal>>> {
        let proposal = self.laid_over(db, set, site.clone()).await?;
        let examined = self.judge(db, set, proposal).await?;
        going_live(db, as_examined(set.clone(), &examined), examined).await
    }

    async fn foresee_end(
        &self,
        db: &mut Db,
        campaign: &ChangeSet,
        foreseen: &Foreseen,
        site: &Arc<Snapshot>,
    ) -> Result<Option<Arc<Proposal>>> {
        let inverse = self
            .inverse(db, site.clone(), campaign, Later::EndCampaign, foreseen)
            .await?;
        let site = site.clone();
        let proposal = compute(move || {
            let operations = inverse.operations.into_values().collect();
            Arc::new(Proposal::with_notes(site, operations, inverse.notes, true))
        })
        .await?;
        let ending = campaign.ending(now())?;
        let examined = self.judge(db, &ending, proposal).await?;
        let mut ending = as_examined(ending, &examined);
        ending.carry_approvals(campaign);
        going_live(db, ending, examined).await
    }
}

fn as_examined(mut set: ChangeSet, examined: &Examined) -> ChangeSet {
    set.digest = Some(examined.proposal.digest().to_owned());
    set.routing = examined.report.routing.clone();
    set.note_terms(examined);
    set
}

async fn going_live(
    db: &mut Db,
    mut set: ChangeSet,
    examined: Examined,
) -> Result<Option<Arc<Proposal>>> {
    set.lapse_approvals(db).await?;
    let goes_live = !examined.report.blocks() && set.approvals_lacking() == 0;
    Ok(goes_live.then_some(examined.proposal))
}

/// In the order in which they happen.
async fn events_until(db: &mut Db, time: Timestamp) -> Result<Vec<Event>> {
    let mut events = Vec::new();
    for job in db.unfinished_jobs(JobKind::Schedule.name()).await? {
        let set = ChangeSet::load(db, &job.change_set_id).await?;
        if !matches!(set.state, State::Approved | State::Published) {
            continue;
        }
        for (turn, at) in [(Turn::Start, set.publish_at), (Turn::End, set.until)] {
            if let Some(at) = at.filter(|at| *at <= time) {
                let set = set.clone();
                events.push(Event { at, turn, set });
            }
        }
    }
    events.sort_by_key(|event| (event.at, event.turn, event.set.number));
    Ok(events)
}
