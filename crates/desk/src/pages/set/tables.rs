//! Many like changes as one table.

use fluentcms_core::proposal::{Change, ItemDiff};
use maud::{Markup, html};

use super::Reading;
use super::plan::Place;
use crate::show::values::spelled;
use crate::show::{changes, text, urls, values};

impl Reading<'_> {
    pub(super) fn table(&self, places: &[Place]) -> Markup {
        let diffs: Vec<ItemDiff> = places
            .iter()
            .filter_map(|place| self.review.diffs(place.index).next())
            .collect();
        let Some(first) = diffs.first() else {
            return html! {};
        };
        let fields = first
            .changes
            .iter()
            .map(|change| change.path.as_str())
            .collect::<Vec<_>>()
            .join(", ");
        let is_numeric: Vec<bool> = (0..first.changes.len())
            .map(|at| {
                diffs
                    .iter()
                    .filter_map(|diff| diff.changes.get(at))
                    .any(|change| changes::percent(change).is_some())
            })
            .collect();
        // Where every row has the same record, it is said once.
        let records: Vec<Markup> = diffs.iter().map(records).collect();
        let shared = records
            .first()
            .filter(|first| records.iter().all(|each| each.0 == first.0));
        let (address, slug) = (
            first.item.to_string(),
            first.item.entry().map_or("", |id| &id.content_type),
        );
        html! { article.card.item tabindex="-1" data-stop {
            header { span.badge.info { "Changed" } h3 { (fields) " of " (diffs.len()) " " (slug) " entries" } (self.viewed_box()) }
            div.scroll tabindex="0" role="region" aria-label={ "Changes to " (fields) } { table {
                thead { tr {
                    (self.heading("key", "Entry", false))
                    @for (at, change) in first.changes.iter().enumerate() {
                        (self.heading(&format!("old.{at}"), &format!("Old {}", change.path), is_numeric[at]))
                        (self.heading(&format!("new.{at}"), &format!("New {}", change.path), is_numeric[at]))
                        @if is_numeric[at] { (self.heading(&format!("percent.{at}"), "Change", true)) }
                    }
                    @if shared.is_none() { th scope="col" { "Source" } }
                    th scope="col" { span.offscreen { "Actions" } }
                } }
                tbody { @for (diff, record) in diffs.iter().zip(&records) { tr data-item=(diff.item) {
                    th scope="row" { (self.title(&diff.item)) }
                    @for (change, is_numeric) in diff.changes.iter().zip(&is_numeric) { (cells(change, *is_numeric)) }
                    @if shared.is_none() { td.quiet { (record) } }
                    td.number { (self.preview_link(&diff.item)) " " @if self.may_edit() { a href=(urls::editor(&diff.item, &self.set.id)) { "Edit" } } }
                } } }
            } }
            @if let Some(record) = shared.filter(|record| !record.0.is_empty()) { div.inset.quiet { (record) } }
            (self.comment_box(&format!("table {address}")))
        } }
    }

    fn heading(&self, column: &str, label: &str, is_numeric: bool) -> Markup {
        let sort = self.visit.query.raw("sort");
        let order = (sort.trim_start_matches('-') == column).then(|| {
            if sort.starts_with('-') {
                "descending"
            } else {
                "ascending"
            }
        });
        let next = if sort == column {
            format!("-{column}")
        } else {
            column.to_owned()
        };
        html! { th.number[is_numeric] scope="col" aria-sort=[order] { a href=(self.visit.here(&[("sort", &next), ("page", "")])) { (label) } } }
    }
}

fn cells(change: &Change, is_numeric: bool) -> Markup {
    let [old, new] = [&change.before, &change.after].map(|side| html! { @if side.is_null() { i { "empty" } } @else { bdi.text { (text::revealed(&spelled(side), true)) } } });
    html! {
        @if change.before == change.after { td.number[is_numeric] { (old) } td.number[is_numeric].quiet { "the same" } }
        @else { td.number[is_numeric] { del { (old) } } td.number[is_numeric] { ins { (new) } } }
        @if is_numeric { td.number { (changes::percent_badge(change)) } }
    }
}

fn records(diff: &ItemDiff) -> Markup {
    html! { @for change in &diff.changes { @if let Some(fact) = &change.fact { p { (change.path) ": " (values::fact(fact.after.as_ref())) } } } }
}
