//! A change set laid over the published site: what it would do, and whether it may.

mod blast;
mod checks;
mod diff;
mod digest;
mod rebase;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

pub use self::blast::AffectedPage;
pub(crate) use self::blast::reading_changes;
pub(crate) use self::diff::field_changes;
pub use self::diff::{Change, FactChange, ItemDiff, entry_changes};
pub use self::rebase::describe_conflict;
use crate::entry::EntryDoc;
use crate::finding::Finding;
use crate::item::{EntryId, ItemId, Provenance, Published, Version};
use crate::schema::FieldId;
use crate::scope::Scope;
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
        Provenance {
            ai_involved: earlier.ai_involved || self.ai_involved,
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
    /// Of each item among the effects.
    positions: OnceLock<HashMap<ItemId, usize>>,
    digest: OnceLock<String>,
    reach: OnceLock<BTreeSet<EntryId>>,
    affected: OnceLock<Vec<EntryId>>,
}

impl Proposal {
    pub fn new(before: Arc<Snapshot>, operations: Vec<Operation>, is_revert: bool) -> Self {
        let mut conflicts = Vec::new();
        let mut effects = Vec::new();
        let mut updates = Vec::new();
        for operation in &operations {
            let effect = rebase::effect(&before, operation, &mut conflicts);
            let published = effect.result.clone().map(|version| Published {
                version,
                provenance: effect.provenance(false),
            });
            updates.push((effect.item.clone(), published));
            effects.push(effect);
        }
        let after = Arc::new(before.with(before.revision, updates));
        Self {
            before,
            after,
            effects,
            conflicts,
            is_revert,
            operations,
            positions: OnceLock::new(),
            digest: OnceLock::new(),
            reach: OnceLock::new(),
            affected: OnceLock::new(),
        }
    }

    /// The part of this that a scope may see, laid over that scope's view of the site.
    pub fn masked(&self, scope: &Scope, before: Arc<Snapshot>) -> Self {
        let operations = self
            .operations
            .iter()
            .filter_map(|operation| self.masked_operation(scope, operation))
            .collect();
        Self::new(before, operations, self.is_revert)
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
