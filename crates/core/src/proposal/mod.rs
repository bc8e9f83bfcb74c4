//! A change set laid over the published site: what it would do, and whether it may.

mod addresses;
mod align;
mod blast;
mod checks;
mod components;
mod diff;
mod digest;
mod field_changes;
mod notes;
mod plots;
mod rebase;
mod remarks;
mod renamed;
mod settings;
mod since;
#[cfg(test)]
mod tests;
mod type_diff;
mod unique;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

pub use self::blast::AffectedPage;
pub(crate) use self::blast::{locales_of_either, reads_differently, reads_differently_in};
pub use self::diff::{Change, FactChange, ItemDiff, entry_changes};
pub(crate) use self::field_changes::field_changes;
pub use self::notes::{Note, Notes};
pub use self::rebase::describe_conflict;
pub use self::remarks::{Confirmation, Remarks, ReviewedItem, UrlChange};
pub use self::since::{ItemSince, Since};
use crate::address::{FormerPath, Succession};
use crate::entry::EntryDoc;
use crate::finding::Finding;
use crate::interrupt::checkpoint;
use crate::item::{EntryId, ItemId, Provenance, Published, Version};
use crate::locale::Slot;
use crate::schema::FieldId;
use crate::scope::{Plots, Scope};
use crate::snapshot::Snapshot;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Create,
    Update,
    Delete,
}

impl Kind {
    pub fn between<T>(before: Option<T>, after: Option<T>) -> Self {
        match (before, after) {
            (_, None) => Self::Delete,
            (None, Some(_)) => Self::Create,
            (Some(_), Some(_)) => Self::Update,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Delete => "delete",
        }
    }
}

/// One item's change in a set: a create has no base, and a delete proposes nothing.
#[derive(Clone)]
pub struct Operation {
    pub item: ItemId,
    pub base: Option<Version>,
    pub proposed: Option<Version>,
    pub ai_involved: bool,
}

/// What an operation does to the site as it is now.
pub struct Effect {
    pub item: ItemId,
    pub kind: Kind,
    pub current: Option<Published>,
    pub result: Option<Version>,
    /// The result holds changes published since the operation's base, so it is not a stored version
    /// yet.
    pub merged: bool,
    pub ai_involved: bool,
}

impl Effect {
    /// The fields of an entry that it changes.
    pub fn changed_fields(&self) -> BTreeSet<FieldId> {
        let empty = EntryDoc::default();
        let before = self
            .current
            .as_ref()
            .and_then(|current| current.version.entry());
        let after = self.result.as_ref().and_then(Version::entry);
        let before = before.map_or(&empty, Arc::as_ref);
        let after = after.map_or(&empty, Arc::as_ref);
        before.changed_fields(after)
    }

    /// The item's provenance once this is live, with or without a person having approved it.
    pub fn provenance(&self, reviewed: bool) -> Provenance {
        let earlier = self
            .current
            .as_ref()
            .map(|current| current.provenance.clone())
            .unwrap_or_default();
        let changed = self.changed_fields();
        let unreviewed = if reviewed {
            &earlier.unreviewed - &changed
        } else {
            &earlier.unreviewed | &changed
        };
        // A translation records for itself whether an agent wrote it.
        let only_translates = self.kind == Kind::Update
            && !changed.is_empty()
            && changed.iter().all(|key| Slot::parse(key).tag.is_some());
        Provenance {
            ai_involved: earlier.ai_involved || (self.ai_involved && !only_translates),
            unreviewed,
            published_at: None,
        }
    }
}

pub struct Proposal {
    pub before: Arc<Snapshot>,
    pub after: Arc<Snapshot>,
    /// In the order of the set's operations.
    pub effects: Vec<Effect>,
    conflicts: Vec<Finding>,
    /// It undoes a published set.
    pub is_revert: bool,
    operations: Vec<Operation>,
    /// Only those that still hold.
    notes: Notes,
    succession: Succession,
    retired: Vec<FormerPath>,
    /// Of each item among the effects.
    positions: OnceLock<HashMap<ItemId, usize>>,
    digest: OnceLock<String>,
    plots: OnceLock<Plots>,
    reach: OnceLock<BTreeSet<EntryId>>,
    affected: OnceLock<Vec<EntryId>>,
}

impl Proposal {
    pub fn new(before: Arc<Snapshot>, operations: Vec<Operation>, is_revert: bool) -> Self {
        Self::with_notes(before, operations, Notes::new(), is_revert)
    }

    pub fn with_notes(
        before: Arc<Snapshot>,
        operations: Vec<Operation>,
        notes: Notes,
        is_revert: bool,
    ) -> Self {
        let mut conflicts = Vec::new();
        let mut effects = Vec::new();
        for operation in &operations {
            checkpoint();
            effects.push(rebase::effect(&before, operation, &mut conflicts));
        }
        let mut proposal = Self {
            after: before.clone(),
            before,
            effects,
            conflicts,
            is_revert,
            operations,
            notes: Notes::new(),
            succession: Succession::default(),
            retired: Vec::new(),
            positions: OnceLock::new(),
            digest: OnceLock::new(),
            plots: OnceLock::new(),
            reach: OnceLock::new(),
            affected: OnceLock::new(),
        };
        proposal.take_notes(notes);
        proposal.lay_over_site();
        proposal
    }

    fn lay_over_site(&mut self) {
        let mut updates = Vec::new();
        for effect in &self.effects {
            let published = effect.result.clone().map(|version| Published {
                version,
                provenance: self.provenance(effect, false),
            });
            updates.push((effect.item.clone(), published));
        }
        self.after = Arc::new(self.before.with(self.before.revision, updates));
        self.retired =
            self.succession
                .retired(&self.before, &self.after, &self.rewritten(), self.is_revert);
        if !self.retired.is_empty() {
            let after = Snapshot::clone(&self.after);
            self.after = Arc::new(after.with_former_paths(self.retired.clone()));
        }
    }

    /// The paths that its publish must record, so that they redirect.
    pub fn retired_paths(&self) -> &[FormerPath] {
        &self.retired
    }

    /// The types whose entries it reads again, under a new schema or new settings.
    pub fn revised_types(&self) -> BTreeSet<Arc<str>> {
        let mut slugs = self.types_with_new_settings();
        for effect in &self.effects {
            if let ItemId::Schema(slug) = &effect.item {
                slugs.insert(slug.clone());
            }
        }
        slugs
    }

    fn position_of(&self, item: &ItemId) -> Option<usize> {
        let positions = self.positions.get_or_init(|| {
            let items = self.effects.iter().map(|effect| effect.item.clone());
            items.zip(0..).collect()
        });
        positions.get(item).copied()
    }

    pub fn effect_on(&self, item: &ItemId) -> Option<&Effect> {
        self.effects.get(self.position_of(item)?)
    }

    /// The part of this that a scope may see, laid over that scope's view of the site.
    pub fn masked(&self, scope: &Scope, before: Arc<Snapshot>) -> Self {
        let operations = self
            .operations
            .iter()
            .filter_map(|operation| self.masked_operation(scope, operation))
            .collect();
        Self::with_notes(before, operations, self.notes.clone(), self.is_revert)
    }

    /// `None` if the scope may not see one of its versions.
    fn masked_operation(&self, scope: &Scope, operation: &Operation) -> Option<Operation> {
        let sites = [&*self.before, &*self.after];
        let mut masked = operation.clone();
        if let Some(base) = &mut masked.base {
            *base = scope.mask_version(&operation.item, base, &sites)?;
        }
        if let Some(proposed) = &mut masked.proposed {
            *proposed = scope.mask_version(&operation.item, proposed, &sites)?;
        }
        Some(masked)
    }

    /// Where its operations clash with what has been published since they were written.
    pub fn conflicts(&self) -> &[Finding] {
        &self.conflicts
    }

    pub fn operations(&self) -> &[Operation] {
        &self.operations
    }

    /// Names exactly what a reviewer approves.
    pub fn digest(&self) -> &str {
        self.digest.get_or_init(|| digest::of(self))
    }
}
