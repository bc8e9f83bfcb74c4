//! The operations that undo a publish, keeping whatever else has changed since.

use std::collections::BTreeMap;
use std::sync::Arc;

use fluentcms_core::field_types::FieldTypes;
use fluentcms_core::item::{Doc, EntryId, ItemId, Published};
use fluentcms_core::proposal::{Note, Notes, Operation, Proposal};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::undo::History;
use fluentcms_core::{Code, Fault};
use fluentcms_store::Db;

use crate::{ChangeSet, Engine, Result};

/// What one publish did.
#[derive(Default)]
pub(crate) struct Deed {
    items: BTreeMap<ItemId, Sides>,
    /// Its own and, if it was a revert, those of the set that it undid.
    notes: Notes,
}

#[derive(Default)]
struct Sides {
    before: Option<Published>,
    after: Option<Published>,
}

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

impl Engine {
    pub(crate) async fn deed(&self, db: &mut Db, set: &ChangeSet, revision: i64) -> Result<Deed> {
        let mut deed = Deed::default();
        for (item, after) in self.updates_between(db, revision - 1, revision).await? {
            deed.items.entry(item).or_default().after = after;
        }
        let addresses: Vec<String> = deed.items.keys().map(ItemId::to_string).collect();
        for (item, before) in self.updates(db.published_at(revision - 1, &addresses).await?)? {
            deed.items.entry(item).or_default().before = before;
        }
        if let Some(undone) = &set.reverts {
            let rows = db.noted_operations_in(undone).await?;
            deed.notes = self.notes(db, rows.iter().collect()).await?;
            deed.notes
                .retain(|_, note| matches!(note, Note::ReplacedBy(_)));
        }
        let rows = db.noted_operations_in(&set.id).await?;
        deed.notes
            .extend(self.notes(db, rows.iter().collect()).await?);
        Ok(deed)
    }
}

impl Deed {
    /// What a set would do that is not published yet.
    pub fn of(proposal: &Proposal) -> Self {
        let mut items = BTreeMap::new();
        for effect in &proposal.effects {
            let sides = Sides {
                before: effect.current.clone(),
                after: proposal.after.item(&effect.item).cloned(),
            };
            items.insert(effect.item.clone(), sides);
        }
        Self {
            items,
            notes: proposal.notes().clone(),
        }
    }

    pub fn inverse(&self, site: &Snapshot, later: Later, field_types: &FieldTypes) -> Inverse {
        let mut undoing = Undoing {
            site,
            later,
            field_types,
            inverse: Inverse::default(),
        };
        let mut rest: BTreeMap<&ItemId, &Sides> = self.items.iter().collect();
        for (origin, moved) in self.moves() {
            let origin = ItemId::Entry(origin);
            let moved = ItemId::Entry(moved.clone());
            if let Some(left) = rest.get(&origin)
                && let Some(arrived) = rest.get(&moved)
                && undoing.move_back((&origin, left), (&moved, arrived))
            {
                rest.remove(&origin);
                rest.remove(&moved);
            }
        }
        for (item, sides) in rest {
            let doc = undoing.undone(item, sides.before.as_ref(), sides.after.as_ref());
            undoing.stage(item, doc, sides.before.as_ref());
        }
        self.add_notes(&mut undoing.inverse);
        undoing.inverse
    }

    /// Each with its old id and its new one.
    fn moves(&self) -> impl Iterator<Item = (EntryId, &EntryId)> {
        self.notes.iter().filter_map(|(id, note)| match note {
            Note::MovedFrom(key) => Some((EntryId::new(&id.content_type, key), id)),
            _ => None,
        })
    }

    /// A move that is undone is a move back, and a replacement that is redone still replaces.
    fn add_notes(&self, inverse: &mut Inverse) {
        let writes = |id: &EntryId| {
            let operation = inverse.operations.get(&ItemId::Entry(id.clone()));
            operation.map(|operation| operation.proposed.is_some())
        };
        for (origin, moved) in self.moves() {
            if writes(&origin) == Some(true) && writes(moved).is_some() {
                inverse
                    .notes
                    .insert(origin, Note::MovedFrom(moved.key.clone()));
            }
        }
        for (id, note) in &self.notes {
            if matches!(note, Note::ReplacedBy(_)) && writes(id) == Some(false) {
                inverse.notes.insert(id.clone(), note.clone());
            }
        }
    }
}

struct Undoing<'a> {
    site: &'a Snapshot,
    later: Later,
    field_types: &'a FieldTypes,
    inverse: Inverse,
}

impl Undoing<'_> {
    /// Takes a moved entry back to its old key, with what has been changed in it since. False where
    /// either key has been used for something else, and the two are undone apart.
    fn move_back(&mut self, old: (&ItemId, &Sides), new: (&ItemId, &Sides)) -> bool {
        let (origin, left) = old;
        let (moved, arrived) = new;
        if left.after.is_some() || arrived.before.is_some() || self.site.item(origin).is_some() {
            return false;
        }
        let doc = self.undone(moved, left.before.as_ref(), arrived.after.as_ref());
        let has_agents_words = self
            .site
            .item(moved)
            .filter(|now| now.provenance.ai_involved);
        let is_as_it_was = doc.as_ref() == doc_of(left.before.as_ref());
        let source = if is_as_it_was { None } else { has_agents_words };
        self.stage(origin, doc, source.or(left.before.as_ref()));
        self.stage(moved, None, None);
        true
    }

    /// What the item should hold.
    fn undone(
        &mut self,
        item: &ItemId,
        before: Option<&Published>,
        after: Option<&Published>,
    ) -> Option<Doc> {
        if self.later == Later::EndCampaign && before.is_none() && item.plain_entry().is_some() {
            return None;
        }
        let content_type = item
            .entry()
            .and_then(|id| self.site.content_type(&id.content_type));
        let history = History {
            before: doc_of(before),
            after: doc_of(after),
            now: doc_of(self.site.item(item)),
            content_type: content_type.map(Arc::as_ref),
        };
        let undo = history.undo(self.later == Later::Overwrite, self.field_types);
        for (path, what) in undo.conflicts {
            let fault = Fault::of(Code::VersionConflict, format!("{item}: {what}"));
            self.inverse.conflicts.push(fault.at(path));
        }
        undo.doc
    }

    /// `source` is where the document comes from, and says whether an agent had a part in it.
    fn stage(&mut self, item: &ItemId, doc: Option<Doc>, source: Option<&Published>) {
        let now = self.site.item(item);
        if doc.as_ref() == doc_of(now) {
            return;
        }
        let operation = Operation {
            item: item.clone(),
            base: now.map(|now| now.version.clone()),
            proposed: doc.map(|doc| Published::draft(doc).version),
            ai_involved: source.is_some_and(|source| source.provenance.ai_involved),
        };
        self.inverse.operations.insert(item.clone(), operation);
    }
}

fn doc_of(published: Option<&Published>) -> Option<&Doc> {
    published.map(|published| &published.version.doc)
}
