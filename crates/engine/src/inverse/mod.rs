//! The operations that undo a publish, keeping whatever else has changed since.

mod deed;
mod undoing;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use fluentcms_core::Fault;
use fluentcms_core::item::{ItemId, Published};
use fluentcms_core::proposal::{Notes, Operation, Proposal};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_store::Db;

use self::deed::Deed;
use crate::moves::{self, Move, Moves};
use crate::{ChangeSet, Engine, Result, compute};

/// What to do with what has changed again since.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Later {
    Keep,
    Overwrite,
    /// Keep it, except in the entries that the publish created.
    EndCampaign,
}

#[derive(Default)]
pub(crate) struct Inverse {
    pub operations: BTreeMap<ItemId, Operation>,
    pub notes: Notes,
    /// Each place that has changed again since.
    pub conflicts: Vec<Fault>,
}

/// The publishes that a forecast takes to follow those that are stored.
#[derive(Default)]
pub(crate) struct Foreseen {
    /// By set.
    deeds: HashMap<String, Deed>,
    moves: Vec<Move>,
    ended: Vec<ChangeSet>,
}

impl Foreseen {
    pub fn add_moves(&mut self, proposal: &Proposal, revision: i64) {
        self.moves.extend(moves::among(proposal.notes(), revision));
    }

    /// Only a campaign's is ever asked for.
    pub fn add_deed(&mut self, set: &ChangeSet, proposal: &Proposal) {
        if set.until.is_some() {
            self.deeds.insert(set.id.clone(), Deed::of(proposal));
        }
    }

    pub fn add_end(&mut self, campaign: ChangeSet) {
        self.ended.push(campaign);
    }
}

impl Engine {
    pub(crate) async fn inverse(
        &self,
        db: &mut Db,
        site: Arc<Snapshot>,
        set: &ChangeSet,
        later: Later,
        foreseen: &Foreseen,
    ) -> Result<Inverse> {
        let deed = self
            .deed_to_undo(db, &site, set, later == Later::EndCampaign, foreseen)
            .await?;
        let moves = Moves::after(db, set.revision.unwrap_or_default(), &foreseen.moves).await?;
        let engine = self.clone();
        compute(move || undoing::undo(deed, &moves, &site, later, &engine.settings().field_types))
            .await
    }

    /// What undoing the set brings back, under each key to which it may bring it.
    pub(crate) async fn sources(
        &self,
        db: &mut Db,
        site: &Snapshot,
        set: &ChangeSet,
        is_ending: bool,
    ) -> Result<HashMap<ItemId, Published>> {
        let deed = self
            .deed_to_undo(db, site, set, is_ending, &Foreseen::default())
            .await?;
        let moves = Moves::after(db, set.revision.unwrap_or_default(), &[]).await?;
        let mut sources = HashMap::new();
        for life in deed.lives {
            let Some(before) = life.before.clone() else {
                continue;
            };
            if let Some(present) = life.present_item(&moves) {
                sources.entry(present).or_insert_with(|| before.clone());
            }
            sources.insert(life.home, before);
        }
        Ok(sources)
    }

    /// A campaign does not bring back a set that has ended or been reverted while it ran.
    async fn deed_to_undo(
        &self,
        db: &mut Db,
        site: &Snapshot,
        set: &ChangeSet,
        is_ending: bool,
        foreseen: &Foreseen,
    ) -> Result<Deed> {
        let mut deed = self.known_deed(db, set, foreseen).await?;
        if !is_ending {
            return Ok(deed);
        }
        let mut ended = foreseen.ended.clone();
        ended.extend(earlier_sets_that_are_over(db, set).await?);
        ended.sort_by_key(|other| Reverse(other.revision));
        let mut start = set.revision;
        for other in ended {
            if other.revision < start && other.ended_after >= start {
                let expired = self.known_deed(db, &other, foreseen).await?;
                let since = other.revision.unwrap_or_default();
                let mut between = Moves::after(db, since, &foreseen.moves).await?;
                between
                    .0
                    .retain(|moved| Some(moved.revision) < set.revision);
                let expired = expired.after_moves(&between, site);
                deed.start_before(&expired, &self.settings().field_types);
                start = other.revision;
            }
        }
        Ok(deed)
    }

    async fn known_deed(&self, db: &mut Db, set: &ChangeSet, foreseen: &Foreseen) -> Result<Deed> {
        match foreseen.deeds.get(&set.id) {
            Some(deed) => Ok(deed.clone()),
            None => self.stored_deed(db, set).await,
        }
    }
}

/// The sets published before this one that are over, each with its `ended_after`.
async fn earlier_sets_that_are_over(db: &mut Db, set: &ChangeSet) -> Result<Vec<ChangeSet>> {
    let mut over = Vec::new();
    for row in db.ended_or_reverted_sets().await? {
        let mut other = ChangeSet::from_row(&row)?;
        if other.revision >= set.revision {
            continue;
        }
        if let (None, Some(id)) = (other.ended_after, &other.undone_by) {
            let revert = ChangeSet::load(db, id).await?;
            other.ended_after = revert.revision.map(|revision| revision - 1);
        }
        over.push(other);
    }
    Ok(over)
}
