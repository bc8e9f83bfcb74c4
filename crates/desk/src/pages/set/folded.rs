//! Items that are told on another's card: the old key of a move, and the types that only follow a
//! component.

use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::{ItemDiff, ReviewedItem};
use maud::{Markup, html};

use super::Reading;
use super::structure::sentences;
use crate::show::text;

/// The item on whose card this one is told.
pub fn host(item: &ReviewedItem) -> Option<&ItemId> {
    let remarks = &item.remarks;
    remarks.moved_to.as_ref().or(remarks.follows.first())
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
                @for finding in self.findings_on(&diff.item) { (self.finding(finding, true)) }
            }
            @for diff in old_keys { (self.item_threads(self.threads_on(&diff.item))) }
            @if !types.is_empty() {
                details.inset open[types.iter().any(|diff| self.needs_a_look(&diff.item))] {
                    @let subject = text::count(types.len(), "type takes", "types take");
                    summary { (subject) " this change" }
                    @for diff in types { (self.follower(diff)) }
                }
            }
        }
    }

    fn needs_a_look(&self, item: &ItemId) -> bool {
        !self.threads_on(item).is_empty() || self.is_unasked(item)
    }

    fn follower(&self, diff: &ItemDiff) -> Markup {
        html! {
            div.folded data-item=(diff.item) data-comments-place {
                div.row.spread {
                    strong { (self.title(&diff.item)) }
                    span.row {
                        (self.change_badges(&diff.item))
                        (self.item_comment_link(&diff.item))
                        @if let Some(url) = self.editor_of(&diff.item, None) {
                            a href=(url) { "Edit" }
                        }
                    }
                }
                (sentences(diff))
                (self.item_threads(self.threads_on(&diff.item)))
            }
        }
    }
}
