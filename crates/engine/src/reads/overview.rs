//! The site as a person looks through it: as their draft would leave it, and with the entries that
//! other undecided sets would add. Its cost is bounded, whatever waits.

use std::collections::HashMap;
use std::sync::Arc;

use fluentcms_core::entry::Entry;
use fluentcms_core::item::{EntryId, ItemId, Provenance, Published};
use fluentcms_core::snapshot::{Purpose, Snapshot};
use fluentcms_core::state::State;
use fluentcms_store::{OperationRow, SetFilter, StoredDoc};
use jiff::Timestamp;

use super::pending::{Stage, moves_among};
use crate::{Actor, ChangeSet, Engine, Person, Result, compute};

/// A larger set, such as an import, is looked through by itself.
const LARGEST_SET: usize = 1_000;
const OPERATIONS_READ: usize = 2_000;

pub(super) struct Overview {
    pub live: Arc<Snapshot>,
    /// An entry that is not live as it stands here has the time of its last save for that of its
    /// publish, so that one order serves for both.
    pub site: Arc<Snapshot>,
    /// Without the old keys of moves.
    pub waiting: Vec<Waiting>,
    /// The sets that were not read, newest first.
    pub left_out: Vec<ChangeSet>,
    /// Whether the viewed set is among those.
    pub lacks_viewed_set: bool,
    /// The entries that stand here otherwise than they are live.
    unpublished: Vec<EntryId>,
}

pub(super) struct Waiting {
    pub id: EntryId,
    pub stage: Stage,
    pub is_in_viewed_set: bool,
}

type Row = (OperationRow, Option<i64>, Option<StoredDoc>);

impl Engine {
    /// With a slug, it is complete only for that type.
    pub(super) async fn overview(
        &self,
        reader: &Person,
        viewed_set: Option<&str>,
        slug: Option<&str>,
    ) -> Result<Overview> {
        let actor = Actor::Person(Arc::new(reader.clone()));
        let view = self.site_view(&actor, viewed_set).await?;
        let mut prefix = String::new();
        if let Some(slug) = slug {
            view.collection(slug)?;
            prefix = ItemId::Entry(EntryId::new(slug, "")).to_string();
        }
        let live = self.published().await?;
        let live = live.seen_in(view.site.locale(), Purpose::Editing);
        let filter = SetFilter {
            states: State::UNDECIDED.map(State::name).to_vec(),
            ..SetFilter::default()
        };
        let mut db = self.0.store.read().await?;
        let mut sets = Vec::new();
        for row in db.change_sets_touching(&filter, &prefix).await? {
            sets.push(ChangeSet::from_row(&row)?);
        }
        let viewed_set = viewed_set.unwrap_or_default().to_owned();
        sets.sort_by_key(|set| set.id != viewed_set);
        let (read, left_out) = within_budget(sets);
        let ids: Vec<String> = read.iter().map(|set| set.id.clone()).collect();
        let rows = db.operations_under(&prefix, &ids).await?;
        drop(db);

        let mut overview = Overview {
            live,
            site: view.site,
            waiting: Vec::new(),
            lacks_viewed_set: left_out.iter().any(|set| set.id == viewed_set),
            left_out,
            unpublished: Vec::new(),
        };
        let engine = self.clone();
        compute(move || {
            overview.take_in(&engine, &viewed_set, &read, rows)?;
            Ok(overview)
        })
        .await?
    }
}

/// Those to read, and the others.
fn within_budget(sets: Vec<ChangeSet>) -> (Vec<ChangeSet>, Vec<ChangeSet>) {
    let mut budget = OPERATIONS_READ;
    let mut read = Vec::new();
    let mut left_out = Vec::new();
    for set in sets {
        if set.operation_count <= budget.min(LARGEST_SET) {
            budget -= set.operation_count;
            read.push(set);
        } else {
            left_out.push(set);
        }
    }
    (read, left_out)
}

impl Overview {
    fn take_in(
        &mut self,
        engine: &Engine,
        viewed_set: &str,
        sets: &[ChangeSet],
        mut rows: Vec<Row>,
    ) -> Result<()> {
        let stages: HashMap<&str, Stage> = sets
            .iter()
            .map(|set| (set.id.as_str(), Stage::of(set)))
            .collect();
        let moves = moves_among(rows.iter().map(|(row, ..)| row))?;
        // Where several sets create one key, the last save stands for it.
        rows.sort_by_key(|(_, saved_at, _)| *saved_at);
        let mut updates = HashMap::new();
        for (row, saved_at, created) in rows {
            let item: ItemId = row.item.parse()?;
            let Some(id) = item.plain_entry().cloned() else {
                continue;
            };
            let is_in_viewed_set = row.change_set_id == viewed_set;
            let is_known = self.site.entry(&id).is_some() || self.live.entry(&id).is_some();
            let mut published = None;
            if is_in_viewed_set {
                published = self.site.item(&item).cloned();
            } else if !is_known && let Some(version) = engine.decode(&item, created)? {
                let provenance = Provenance::default();
                published = Some(Published {
                    version,
                    provenance,
                });
            }
            if let Some(mut published) = published {
                published.provenance.published_at =
                    saved_at.and_then(|at| Timestamp::from_microsecond(at).ok());
                updates.insert(item, Some(published));
            }
            if let Some(&stage) = stages.get(row.change_set_id.as_str())
                && !moves.contains_key(&(row.change_set_id, id.clone()))
            {
                self.waiting.push(Waiting {
                    id,
                    stage,
                    is_in_viewed_set,
                });
            }
        }
        self.unpublished = updates.keys().filter_map(ItemId::entry).cloned().collect();
        self.unpublished.sort_unstable();
        if !updates.is_empty() {
            let updates = updates.into_iter().collect();
            self.site = Arc::new(self.site.with(self.site.revision, updates));
        }
        Ok(())
    }

    /// The entries that no index knows as they stand here, but for those of a set that was left
    /// out.
    pub fn unindexed(&self) -> impl Iterator<Item = &Arc<Entry>> {
        let ids = self.unpublished.iter().filter(|id| id.is_content());
        ids.filter_map(|id| self.site.entry(id))
    }

    /// The entries that the viewed set changes.
    pub fn own_changes(&self) -> impl Iterator<Item = &EntryId> {
        let own = self.waiting.iter().filter(|each| each.is_in_viewed_set);
        own.map(|waiting| &waiting.id)
    }

    /// Whether the entry stands here in the version that is live.
    pub fn is_as_live(&self, id: &EntryId) -> bool {
        let version = |site: &Snapshot| site.entry(id).map(|entry| entry.version());
        version(&self.site).is_some_and(|own| Some(own) == version(&self.live))
    }
}
