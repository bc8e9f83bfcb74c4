//! Lays the undoing of a deed over the site as it is now.
//!
//! An entry's three states (before, after and now) may call one target by three keys. Each is first
//! given the keys that will hold once the undo is live, so that a repointed link is no conflict.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fluentcms_core::field_types::FieldTypes;
use fluentcms_core::item::{Doc, EntryId, ItemId, Published};
use fluentcms_core::proposal::{Note, Operation};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::undo::History;
use fluentcms_core::{Code, Fault};

use super::deed::{Deed, Life, doc_of};
use super::{Inverse, Later};
use crate::moves::{self, Moves, Renames};

struct Undoing<'a> {
    site: &'a Snapshot,
    moves: &'a Moves,
    later: Later,
    field_types: &'a FieldTypes,
    /// The deed's moves that are undone: the old id, by the present one.
    backs: BTreeMap<EntryId, EntryId>,
    in_before: Renames,
    in_after: Renames,
    in_now: Renames,
    /// What each item should hold, and whether an agent had a part in that.
    results: BTreeMap<ItemId, Option<(Doc, bool)>>,
    conflicts: Vec<Fault>,
}

pub(super) fn undo(
    deed: Deed,
    moves: &Moves,
    site: &Snapshot,
    later: Later,
    field_types: &FieldTypes,
) -> Inverse {
    let mut undoing = Undoing {
        site,
        moves,
        later,
        field_types,
        backs: BTreeMap::new(),
        in_before: Vec::new(),
        in_after: Vec::new(),
        in_now: Vec::new(),
        results: BTreeMap::new(),
        conflicts: Vec::new(),
    };
    undoing.plan_moves(&deed.lives);
    for life in &deed.lives {
        undoing.undo_life(life);
    }
    undoing.repoint_newer_links();
    undoing.finish(deed)
}

impl Undoing<'_> {
    fn plan_moves(&mut self, lives: &[Life]) {
        let mut stays = Renames::new();
        let mut homes = BTreeSet::new();
        let going = self.created_entries_that_go(lives);
        for life in lives.iter().filter(|life| life.home != life.item) {
            let present = life
                .present_item(self.moves)
                .filter(|item| self.site.item(item).is_some());
            let (Some(home), Some(ItemId::Entry(present))) = (life.home.entry(), present) else {
                continue;
            };
            homes.insert(home);
            let is_free = self.site.entry(home).is_none() || going.contains(&life.home);
            let cause = if present == *home {
                continue;
            } else if !is_free {
                format!("Another entry has its old key, `{}`, since.", home.key)
            } else if life.item.entry() != Some(&present) && self.later != Later::Overwrite {
                format!("It has been moved again since, to `{}`.", present.key)
            } else {
                self.backs.insert(present, home.clone());
                continue;
            };
            self.conflict(&life.item, "", &cause);
            stays.push((home.clone(), present));
        }
        let since = self.moves.renames().into_iter();
        self.in_now = self.backs.clone().into_iter().collect();
        self.in_after = since.clone().chain(self.in_now.clone()).collect();
        self.in_before = since
            .filter(|(from, _)| !homes.contains(from))
            .chain(stays)
            .collect();
    }

    /// Such as one that took the key from which the deed moved another.
    fn created_entries_that_go(&self, lives: &[Life]) -> BTreeSet<ItemId> {
        let mut going = BTreeSet::new();
        for life in lives.iter().filter(|life| life.before.is_none()) {
            if let Some(item) = life.present_item(self.moves)
                && (self.later != Later::Keep
                    || doc_of(self.site.item(&item)) == doc_of(life.after.as_ref()))
            {
                going.insert(item);
            }
        }
        going
    }

    fn undo_life(&mut self, life: &Life) {
        let Some(present) = life.present_item(self.moves) else {
            if life.before.is_some() {
                self.conflict(
                    &life.item,
                    "",
                    "It has been deleted since, and its key given away.",
                );
            }
            return;
        };
        let back = present.entry().and_then(|id| self.backs.get(id)).cloned();
        // What the deed deleted is not the entry that now leaves its key.
        let now = self
            .site
            .item(&present)
            .filter(|_| life.after.is_some() || back.is_none());
        let now_doc = self.renamed(&present, now, &self.in_now);
        let before = self.renamed(&present, life.before.as_ref(), &self.in_before);
        let doc = if self.later == Later::EndCampaign
            && before.is_none()
            && present.plain_entry().is_some()
        {
            // Not what has been created since at the key of one that was to go anyway.
            now_doc.filter(|_| life.after.is_none())
        } else {
            let after = self.renamed(&present, life.after.as_ref(), &self.in_after);
            self.merged(
                &present,
                [before.as_ref(), after.as_ref(), now_doc.as_ref()],
            )
        };

        let has_later_words = back.is_some() && doc != before;
        let sources = [life.before.as_ref(), now.filter(|_| has_later_words)];
        let ai_involved = sources
            .iter()
            .flatten()
            .any(|source| source.provenance.ai_involved);
        let is_going_home = now.is_none() && self.site.item(&life.home).is_none();
        let item = match back {
            Some(home) if life.after.is_some() => {
                self.results.entry(present).or_default();
                ItemId::Entry(home)
            }
            _ if is_going_home => life.home.clone(),
            _ => present,
        };
        let result = self.results.entry(item).or_default();
        if let Some(doc) = doc {
            *result = Some((doc, ai_involved));
        }
    }

    fn merged(&mut self, item: &ItemId, [before, after, now]: [Option<&Doc>; 3]) -> Option<Doc> {
        let content_type = item
            .entry()
            .and_then(|id| self.site.content_type(&id.content_type));
        let history = History {
            before,
            after,
            now,
            content_type: content_type.map(Arc::as_ref),
        };
        let undo = history.undo(self.later == Later::Overwrite, self.field_types);
        for (path, what) in undo.conflicts {
            self.conflict(item, &path, &what);
        }
        undo.doc
    }

    /// An entry that moves back takes along the links that have been made to it since.
    fn repoint_newer_links(&mut self) {
        for moved in self.backs.keys() {
            for (holder, _) in self.site.referrers(moved) {
                let item = ItemId::Entry(holder.clone());
                if !self.results.contains_key(&item) {
                    let doc = self.renamed(&item, self.site.item(&item), &self.in_now);
                    self.results.insert(item, doc.map(|doc| (doc, false)));
                }
            }
        }
    }

    fn renamed(&self, item: &ItemId, state: Option<&Published>, renames: &Renames) -> Option<Doc> {
        state.map(|state| moves::renamed(self.site, item, state, renames))
    }

    fn conflict(&mut self, item: &ItemId, path: &str, what: &str) {
        let fault = Fault::of(Code::VersionConflict, format!("{item}: {what}"));
        self.conflicts.push(fault.at(path));
    }

    fn finish(self, deed: Deed) -> Inverse {
        let mut inverse = Inverse {
            conflicts: self.conflicts,
            notes: deed.replacements,
            ..Inverse::default()
        };
        for (item, result) in self.results {
            let now = self.site.item(&item);
            let (doc, ai_involved) = result.unzip();
            if doc.as_ref() == doc_of(now) {
                continue;
            }
            let operation = Operation {
                item: item.clone(),
                base: now.map(|now| now.version.clone()),
                proposed: doc.map(|doc| Published::draft(doc).version),
                ai_involved: ai_involved.unwrap_or(false),
            };
            inverse.operations.insert(item, operation);
        }
        inverse.notes.retain(|id, _| {
            let operation = inverse.operations.get(&ItemId::Entry(id.clone()));
            operation.is_some_and(|operation| operation.proposed.is_none())
        });
        for (present, home) in self.backs {
            inverse.notes.insert(home, Note::MovedFrom(present.key));
        }
        inverse
    }
}
