//! How a set differs from what it was.

use std::collections::HashSet;

use serde::Serialize;

use super::{Effect, ItemDiff, Proposal, Remarks, entry_changes};
use crate::item::ItemId;

/// One item, with what the set proposed then as `before` and what it proposes now as `after`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ItemSince {
    /// Its kind is that of the operation, or of the one that was left out.
    #[serde(flatten)]
    pub diff: ItemDiff,
    #[serde(flatten)]
    pub remarks: Remarks,
    pub since: Since,
}

/// What has become of an item's operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Since {
    Added,
    Changed,
    LeftOut,
}

impl Proposal {
    /// Those of the `amended` items that differ from `earlier`, which lies over the same site. The
    /// ones that are left out come last.
    pub fn since(&self, earlier: &Self, amended: &HashSet<ItemId>) -> Vec<ItemSince> {
        let mut between = Self::new(earlier.after.clone(), Vec::new(), false);
        between.after = self.after.clone();
        let mut items = Vec::new();
        for effect in &self.effects {
            if !amended.contains(&effect.item) {
                continue;
            }
            let was_in_set = earlier.effect_on(&effect.item).is_some();
            let item = ItemSince {
                diff: between.step(effect),
                remarks: self.remarks(&effect.item),
                since: if was_in_set {
                    Since::Changed
                } else {
                    Since::Added
                },
            };
            let is_as_it_was = was_in_set
                && item.diff.changes.is_empty()
                && is_tied_alike(&item.remarks, &earlier.remarks(&effect.item));
            if !is_as_it_was {
                items.push(item);
            }
        }
        for effect in &earlier.effects {
            if self.effect_on(&effect.item).is_none() {
                items.push(ItemSince {
                    diff: between.step(effect),
                    remarks: Remarks::default(),
                    since: Since::LeftOut,
                });
            }
        }
        items
    }

    /// How the effect's item differs between this proposal's two sites.
    fn step(&self, effect: &Effect) -> ItemDiff {
        let item = effect.item.clone();
        if let Some(id) = item.plain_entry() {
            let [before, after] = self.sides(id);
            let changes = entry_changes(before, after, |_| true);
            let kind = effect.kind;
            return ItemDiff {
                item,
                kind,
                changes,
            };
        }
        let current = self.before.item(&item).cloned();
        let result = self.after.item(&item).map(|new| new.version.clone());
        self.diff(&Effect {
            item,
            current,
            result,
            ..*effect
        })
    }
}

fn is_tied_alike(ours: &Remarks, theirs: &Remarks) -> bool {
    ours.moved_from == theirs.moved_from
        && ours.moved_to == theirs.moved_to
        && ours.replaced_by == theirs.replaced_by
}
