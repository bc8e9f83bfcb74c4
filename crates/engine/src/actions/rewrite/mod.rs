//! Writes whose values are worked out from those that entries have. Each expands at once into
//! ordinary operations: all of them, or none.

mod batch;
mod convert;
mod origins;
mod patch;
mod repeats;
mod replace;
mod unlocked;
mod update;

use std::sync::Arc;

use fluentcms_core::entry::{Entry, EntryDoc};
use fluentcms_core::finding::Finding;
use fluentcms_core::item::{Doc, EntryId, Published};
use fluentcms_core::proposal::{Change, entry_changes};
use fluentcms_core::schema::ContentType;

pub(super) use self::batch::Planned;
pub(crate) use self::origins::{Reshaping, Reshapings};
pub use self::patch::EditedEntry;
pub(crate) use self::repeats::PastRewrite;
pub use self::replace::Replaced;
pub use self::update::EntriesUpdate;
use super::draft::Draft;
use crate::{ChangeSet, Result, Target};

/// How many of the changed entries are shown, and how many changes of each.
const EXAMPLES: usize = 5;

/// Whether a write is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    Store,
    /// It is refused exactly when the write would be, and stores nothing.
    DryRun,
}

#[derive(Default)]
#[non_exhaustive]
pub struct Rewritten {
    /// Absent for a dry run, and when nothing changed and there was no set yet.
    pub change_set: Option<ChangeSet>,
    pub updated: usize,
    pub unchanged: usize,
    /// Those of the unchanged that an identical call has written to this set already.
    pub repeated: usize,
    pub examples: Vec<Example>,
    pub warnings: Vec<Finding>,
    /// How many of the entries the warnings are about, if not all.
    pub warned_of: Option<usize>,
    /// The entries in which a conversion left a value, as it was written after the field was reshaped.
    pub spared: Vec<EntryId>,
    /// The same for two runs that would give the same entries the same values.
    pub fingerprint: String,
}

impl Rewritten {
    /// Counts an entry whose `doc` is new, which reads under `content_type`.
    pub(super) fn count(
        &mut self,
        entry: &Entry,
        content_type: &Arc<ContentType>,
        doc: &Arc<EntryDoc>,
    ) {
        self.updated += 1;
        if self.examples.len() < EXAMPLES {
            let version = Published::draft(Doc::Entry(doc.clone()));
            let after = Entry::new(entry.id.key.clone(), content_type.clone(), version);
            let after = after.under(entry.settings());
            self.examples.push(Example::between(entry, &after));
        }
    }
}

/// One of the changed entries.
#[non_exhaustive]
pub struct Example {
    pub id: EntryId,
    pub changes: Vec<Change>,
}

impl Example {
    fn between(before: &Entry, after: &Entry) -> Self {
        let mut changes = entry_changes(Some(before), Some(after), |_| true);
        changes.truncate(EXAMPLES);
        Self {
            id: after.id.clone(),
            changes,
        }
    }
}

impl Target {
    /// For a dry run that builds on no set.
    pub fn nowhere(sources: Vec<String>) -> Self {
        Self::New {
            rationale: "A dry run".to_owned(),
            sources,
        }
    }
}

impl Draft {
    /// Gives the set, unless nothing is stored and it is a dry run or there is no set yet.
    async fn conclude(self, mode: Mode) -> Result<Option<ChangeSet>> {
        if self.is_new && self.changes_nothing() {
            return Ok(None);
        }
        if mode == Mode::DryRun {
            self.within_caps().await?;
            return Ok(None);
        }
        Ok(Some(self.commit().await?.set))
    }
}
