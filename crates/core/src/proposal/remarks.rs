//! What a reviewer is told of an item besides its changed values.

use serde::Serialize;

use super::diff::changes_for_review;
use super::{Change, Effect, ItemDiff, Proposal};
use crate::entry::Entry;
use crate::item::{EntryId, ItemId};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReviewedItem {
    #[serde(flatten)]
    pub diff: ItemDiff,
    #[serde(flatten)]
    pub remarks: Remarks,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Remarks {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<ItemId>,
    /// How a moved entry differs from what it was under its old key.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Change>,
    /// Only on a delete, whose values the new key has but for its `edits`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<ItemId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<ItemId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<UrlChange>,
    /// For a type: the components whose changes are all that it has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub follows: Vec<ItemId>,
}

/// Where there are both, the first redirects to the second.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UrlChange {
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Proposal {
    pub fn reviewed_item(&self, effect: &Effect) -> ReviewedItem {
        ReviewedItem {
            diff: self.diff(effect),
            remarks: self.remarks(&effect.item),
        }
    }

    pub fn remarks(&self, item: &ItemId) -> Remarks {
        match item {
            ItemId::Entry(id) => self.entry_remarks(id),
            ItemId::Schema(slug) => Remarks {
                follows: self.followed_components(slug),
                ..Remarks::default()
            },
            ItemId::Rule(_) => Remarks::default(),
        }
    }

    fn edits_in_move(&self, id: &EntryId) -> Vec<Change> {
        if self.moved_from(id).is_none() {
            return Vec::new();
        }
        let [before, after] = self.sides_across_move(id);
        changes_for_review(before, after)
    }

    fn entry_remarks(&self, id: &EntryId) -> Remarks {
        let moved_from = self.moved_from(id);
        let moved_to = self.succession.moves.get(id);
        let replaced_by = self.succession.replacement(id);
        // A move's change of address is told once, with the new key.
        let before = match moved_to {
            Some(_) => None,
            None => self.before.entry(moved_from.as_ref().unwrap_or(id)),
        };
        let after = self.after.entry(replaced_by.unwrap_or(id));
        let is_gone = self.after.entry(id).is_none();
        let url_of = |entry: &Entry| entry.url().map(str::to_owned);
        let url = UrlChange {
            before: before.and_then(|entry| url_of(entry)),
            after: after.and_then(|entry| url_of(entry)),
        };
        Remarks {
            edits: self.edits_in_move(id),
            moved_from: moved_from.map(ItemId::Entry),
            moved_to: moved_to.filter(|_| is_gone).cloned().map(ItemId::Entry),
            replaced_by: replaced_by.cloned().map(ItemId::Entry),
            url: (url.before != url.after).then_some(url),
            follows: Vec::new(),
        }
    }
}
