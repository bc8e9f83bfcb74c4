//! Items that are told on another's card: the old key of a move, and the types that only follow a
//! component.

use fluentcms_core::entry::Entry;
use fluentcms_core::fault::top_field;
use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::{Change, ItemDiff, Kind, ReviewedItem, entry_changes};
use maud::{Markup, html};

use super::Reading;
use super::structure::sentences;
use crate::show::{changes, text, urls};

/// The item on whose card this one is told.
pub fn host(item: &ReviewedItem) -> Option<&ItemId> {
    match &item.remarks.moved_to {
        // The set may put another entry under the old key.
        Some(new) => (item.diff.kind == Kind::Delete).then_some(new),
        None => item.remarks.follows.first(),
    }
}

/// What a moved entry has otherwise than under its old key. `whole` is all of its values, of which
/// a changed one that no person has read stays: approving it vouches for the whole field.
pub fn changes_in_move(old: &Entry, new: &Entry, whole: Vec<Change>) -> Vec<Change> {
    let is_unread = |name: &str| {
        let field = new.content_type.field(name);
        field.is_some_and(|field| old.published.provenance.unreviewed.contains(&field.id))
    };
    let mut changes = entry_changes(Some(old), Some(new), |_| true);
    for change in whole {
        let is_inside = |other: &Change| top_field(&other.path) == change.path;
        if is_unread(&change.path) && changes.iter().any(is_inside) {
            changes.retain(|other| !is_inside(other));
            changes.push(change);
        }
    }
    changes
}

impl Reading<'_> {
    /// Their findings stay in sight.
    pub(super) fn folded(&self, indexes: &[usize]) -> Markup {
        let diffs: Vec<ItemDiff> = indexes
            .iter()
            .filter_map(|index| self.review.diffs(*index).next())
            .collect();
        let (types, old_keys): (Vec<_>, Vec<_>) =
            diffs.iter().partition(|diff| diff.item.is_structure());
        html! {
            @for diff in &diffs {
                @for finding in self.findings_on(&diff.item) { (changes::finding(finding, true)) }
            }
            @for diff in old_keys { span hidden data-item=(diff.item) {} }
            @if !types.is_empty() {
                details.inset {
                    @let subject = text::count(types.len(), "type takes", "types take");
                    summary { (subject) " this change" }
                    @for diff in types { (self.follower(diff)) }
                }
            }
        }
    }

    fn follower(&self, diff: &ItemDiff) -> Markup {
        html! {
            div.folded data-item=(diff.item) {
                div.row.spread {
                    strong { (self.title(&diff.item)) }
                    @if self.may_edit() {
                        a href=(urls::editor(&diff.item, &self.set.id)) { "Edit" }
                    }
                }
                (sentences(diff))
                (self.comment_box(&diff.item.to_string()))
            }
        }
    }
}
