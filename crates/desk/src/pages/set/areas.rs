//! Which parts of a set are this person's, and whose approval the others still need.

use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::ItemDiff;
use fluentcms_core::scope::Plot;
use fluentcms_engine::Shortfall;
use maud::{Markup, html};

use super::Reading;
use super::translations::only_locale;
use crate::show::{text, urls};

impl Reading<'_> {
    /// Whether they may take the steps that act on all of the set.
    pub(super) fn governs_all(&self) -> bool {
        self.is_reviewer() && self.set.is_within_area_of(&self.visit.person)
    }

    pub(super) fn may_leave_out(&self, item: &ItemId) -> bool {
        self.may_edit() && (self.is_own() || self.plots_outside(item).is_empty())
    }

    fn plots_outside(&self, item: &ItemId) -> Vec<Plot> {
        let area = &self.visit.person.area;
        if area.is_everywhere() {
            return Vec::new();
        }
        let plots = self.review.plots_of(item).into_iter();
        plots.filter(|plot| !area.holds(plot)).collect()
    }

    pub(super) fn area_badge(&self, item: &ItemId) -> Markup {
        let outside = self.plots_outside(item).len();
        html! {
            @if outside > 0 && self.may_decide() {
                span.badge {
                    @if outside < self.review.plots_of(item).len() {
                        "Partly outside your area"
                    } @else {
                        "Outside your area"
                    }
                }
            }
        }
    }

    /// It leads to the translation editor if all of the item's changes are made there, or if that
    /// is where this person writes.
    pub(super) fn edit_link(&self, diff: &ItemDiff) -> Markup {
        let url = self.editor_of(&diff.item, only_locale(diff));
        html! { @if let Some(url) = url { a href=(url) data-item-key="e" { "Edit" } } }
    }

    /// Absent if they may not edit the item in any locale.
    pub(super) fn editor_of(&self, item: &ItemId, wanted: Option<&str>) -> Option<String> {
        if !self.may_edit() {
            return None;
        }
        let Some(id) = item.plain_entry() else {
            let url = urls::editor(item, &self.set.id);
            return self.visit.may_change_structure().then_some(url);
        };
        let code = self.visit.locale_to_write(&id.content_type, wanted)?;
        Some(urls::editor_in(id, code, &self.set.id))
    }

    /// A row of the set's particulars.
    pub(super) fn approvals_wanted(&self) -> Markup {
        html! {
            @if !self.shortfalls.is_empty() {
                dt { "Still needs" }
                dd { @for shortfall in self.shortfalls { div { (wanted(shortfall)) } } }
            }
        }
    }

    /// Absent if their approval counts for all of it.
    pub(super) fn own_part(&self) -> Option<Markup> {
        let person = &self.visit.person;
        let own = self
            .set
            .plots()
            .iter()
            .filter(|plot| person.area.holds(plot));
        let words = html! {
            "You vouch for what is in your area: " (text::inline(&Plot::list(own))) ". Others "
            "approve the rest, and someone whose area holds all of it publishes it."
        };
        (!self.set.is_within_area_of(person)).then_some(words)
    }
}

fn wanted(shortfall: &Shortfall) -> Markup {
    html! {
        (text::count(shortfall.approvals, "approval", "approvals"))
        " for " strong { (text::inline(&Plot::list(&shortfall.plots))) }
        @for (index, person) in shortfall.people.iter().enumerate() {
            @if index == 0 { ", from " } @else { " or " }
            (text::inline(&person.name))
        }
        "."
        @if shortfall.people.len() < shortfall.approvals {
            " Too few people can approve that. An admin can widen an area, add a reviewer or "
            "retire the routing rule."
        }
    }
}
