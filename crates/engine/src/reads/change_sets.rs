//! Listing sets, and reading one for review.

use std::collections::HashSet;
use std::sync::Arc;

use fluentcms_core::Code;
use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::{AffectedPage, ItemDiff, Kind, Proposal, Remarks, ReviewedItem};
use fluentcms_core::rules::Risk;
use fluentcms_core::scope::Plots;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::state::State;
use fluentcms_store::SetFilter;
use serde::Serialize;

use crate::change_set::not_found;
use crate::error::refuse;
use crate::{Actor, ChangeSet, Engine, Result, compute};

pub struct SetQuery {
    /// Any state, if empty.
    pub states: Vec<State>,
    pub mine: bool,
    /// Only sets with a lower number.
    pub before: Option<i64>,
    pub limit: u32,
}

#[derive(Serialize)]
pub struct OperationSummary {
    pub kind: Kind,
    pub item: String,
    pub base_version: Option<i64>,
    pub proposed_version: Option<i64>,
}

/// A set with what it changes. Its digest is that of this diff.
pub struct SetReview {
    pub change_set: ChangeSet,
    /// The items to read, where routing asks only for a sample. Agents are not told.
    pub sample: Option<HashSet<ItemId>>,
    proposal: Arc<Proposal>,
}

impl SetReview {
    /// The number of other published pages that would read differently, and those from `skip` on.
    pub async fn affected(
        &self,
        skip: usize,
    ) -> Result<(usize, impl Iterator<Item = AffectedPage>)> {
        let proposal = self.proposal.clone();
        let total = compute(move || proposal.affected().len()).await?;
        Ok((total, self.affected_pages(skip)))
    }

    /// Those pages alone. It is costly, so call it in a turn.
    pub fn affected_pages(&self, skip: usize) -> impl Iterator<Item = AffectedPage> {
        let ids = self.proposal.affected().iter().skip(skip);
        ids.map(|id| self.proposal.affected_page(id))
    }

    /// The codes of the locales in which one of those pages reads differently.
    pub fn affected_locales(&self, page: &AffectedPage) -> Vec<&str> {
        self.proposal.affected_locales(page)
    }

    pub fn operations(&self, skip: usize) -> impl Iterator<Item = OperationSummary> {
        let operations = self.proposal.operations().iter().skip(skip);
        operations.map(|operation| {
            let base_version = operation.base.as_ref().map(|version| version.number);
            let proposed_version = operation.proposed.as_ref().map(|version| version.number);
            OperationSummary {
                kind: Kind::between(base_version, proposed_version),
                item: operation.item.to_string(),
                base_version,
                proposed_version,
            }
        })
    }

    /// The site before and after the set, as the reader may see it.
    pub fn sites(&self) -> [&Arc<Snapshot>; 2] {
        [&self.proposal.before, &self.proposal.after]
    }

    pub fn item_count(&self) -> usize {
        self.proposal.effects.len()
    }

    /// The diffs, each with its remarks.
    pub fn items(&self, skip: usize) -> impl Iterator<Item = ReviewedItem> {
        let effects = self.proposal.effects.iter().skip(skip);
        effects.map(|effect| self.proposal.reviewed_item(effect))
    }

    /// The types and locales in which it changes one item.
    pub fn plots_of(&self, item: &ItemId) -> Plots {
        self.proposal.plots_of(item)
    }

    pub fn remarks(&self, item: &ItemId) -> Remarks {
        self.proposal.remarks(item)
    }

    /// The item that one of the risk's reasons is about, where it is about one.
    pub fn subject_of(&self, reason: &str) -> Option<ItemId> {
        Risk::subject(reason, &self.proposal)
    }

    pub fn diffs(&self, skip: usize) -> impl Iterator<Item = ItemDiff> {
        self.proposal
            .effects
            .iter()
            .skip(skip)
            .map(|effect| self.proposal.diff(effect))
    }
}

impl Engine {
    /// Newest first, with the number of sets that match.
    pub async fn change_sets(
        &self,
        actor: &Actor,
        query: &SetQuery,
    ) -> Result<(Vec<ChangeSet>, i64)> {
        let states = query.states.iter().map(|state| state.name()).collect();
        let filter = SetFilter {
            states,
            initiator_id: query.mine.then(|| actor.id()),
            ..SetFilter::default()
        };
        let mut db = self.0.store.read().await?;
        let before = query.before.unwrap_or(i64::MAX);
        let rows = db.change_sets(&filter, before, query.limit.into()).await?;
        let mut sets = Vec::new();
        for row in &rows {
            sets.push(ChangeSet::from_row(row)?.shown_to(actor));
        }
        Ok((sets, db.count_change_sets(&filter).await?))
    }

    /// The whole id of the one set whose id starts so.
    pub async fn complete_set_id(&self, prefix: &str) -> Result<String> {
        let prefix = prefix.trim().to_lowercase();
        let mut db = self.0.store.read().await?;
        let rows = db.change_sets_by_prefix(&prefix).await?;
        match rows.as_slice() {
            [only] if prefix.len() >= 4 => Ok(only.id.clone()),
            [] => Err(not_found(&prefix).into()),
            _ => refuse(
                Code::ChangeSetNotFound,
                format!("`{prefix}` is too short to name one set. Give more of the id."),
            ),
        }
    }

    /// The set alone. [`Engine::review`] also works out its diff and its present digest.
    pub async fn change_set(&self, actor: &Actor, id: &str) -> Result<ChangeSet> {
        let mut db = self.0.store.read().await?;
        Ok(ChangeSet::load(&mut db, id).await?.shown_to(actor))
    }

    pub async fn review(&self, actor: &Actor, id: &str) -> Result<SetReview> {
        let mut db = self.0.store.read().await?;
        let mut change_set = ChangeSet::load(&mut db, id).await?;
        let proposal = self.proposal(&mut db, &change_set).await?;
        if change_set.state.is_undecided() {
            let proposal = proposal.clone();
            change_set.digest = Some(compute(move || proposal.digest().to_owned()).await?);
        }
        let mut sample = None;
        if let Actor::Person(person) = actor {
            let shared = proposal.clone();
            change_set.standing.plots = Some(compute(move || shared.plots().clone()).await?);
            sample = change_set.sample_for(&person.area, &proposal);
        }
        Ok(SetReview {
            change_set: change_set.shown_to(actor),
            sample,
            proposal: self.visible_proposal(actor, proposal).await?,
        })
    }
}
