//! Many like changes as one table.

use fluentcms_core::proposal::{Change, ItemDiff};
use fluentcms_core::schema::Field;
use maud::{Markup, html};
use serde_json::Value;

use super::Reading;
use super::plan::Place;
use crate::show::values::spelled;
use crate::show::{changes, text, urls, values, widgets};

/// A field that every row changes.
struct ChangedField {
    name: String,
    is_numeric: bool,
}

impl Reading<'_> {
    pub(super) fn table(&self, places: &[Place]) -> Markup {
        let diffs: Vec<ItemDiff> = places
            .iter()
            .filter_map(|place| self.review.diffs(place.index).next())
            .collect();
        let Some(first) = diffs.first() else {
            return html! {};
        };
        let fields = self.changed_fields(first, &diffs);
        let paths: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
        let paths = paths.join(", ");
        let slug = first.item.entry().map_or("", |id| &id.content_type);
        // Where every row has the same records, they are said once.
        let first_records = records(first);
        let has_own_records = diffs.iter().any(|diff| records(diff).0 != first_records.0);
        html! {
            article.card.item tabindex="-1" data-stop {
                header {
                    span.badge.info { "Changed" }
                    h3 { (paths) " of " (diffs.len()) " " (slug) " entries" }
                    (self.viewed_box())
                }
                div.scroll tabindex="0" role="region" aria-label={ "Changes to " (paths) } {
                    table {
                        thead { (self.headings(&fields, has_own_records)) }
                        tbody {
                            @for diff in &diffs { (self.row(diff, &fields, has_own_records)) }
                        }
                    }
                }
                @if !has_own_records && !first_records.0.is_empty() {
                    div.inset.quiet { (first_records) }
                }
                (self.comment_box(&format!("table {}", first.item)))
            }
        }
    }

    fn headings(&self, fields: &[ChangedField], has_own_records: bool) -> Markup {
        html! {
            tr {
                (self.heading("key", "Entry", false))
                @for (index, ChangedField { name, is_numeric }) in fields.iter().enumerate() {
                    (self.heading(&format!("old.{index}"), &format!("Old {name}"), *is_numeric))
                    (self.heading(&format!("new.{index}"), &format!("New {name}"), *is_numeric))
                    @if *is_numeric { (self.heading(&format!("percent.{index}"), "Change", true)) }
                }
                @if has_own_records {
                    th scope="col" { "Source" }
                }
                th scope="col" { span.offscreen { "Actions" } }
            }
        }
    }

    fn heading(&self, column: &str, label: &str, is_numeric: bool) -> Markup {
        html! {
            th.number[is_numeric] scope="col" aria-sort=[widgets::sort_order(self.visit, column)] {
                (widgets::sort_link(self.visit, column, label))
            }
        }
    }

    fn row(&self, diff: &ItemDiff, fields: &[ChangedField], has_own_records: bool) -> Markup {
        html! {
            tr data-item=(diff.item) {
                th scope="row" { (self.title(&diff.item)) }
                @for (change, field) in diff.changes.iter().zip(fields) {
                    (cells(change, field.is_numeric))
                }
                @if has_own_records {
                    td.quiet { (records(diff)) }
                }
                td.number {
                    (self.preview_link(&diff.item)) " "
                    @if self.may_edit() {
                        a href=(urls::editor(&diff.item, &self.set.id)) { "Edit" }
                    }
                }
            }
        }
    }

    fn changed_fields(&self, first: &ItemDiff, diffs: &[ItemDiff]) -> Vec<ChangedField> {
        let [_, site] = self.review.sites();
        let entry = first.item.entry().and_then(|id| site.entry(id));
        let mut fields = Vec::new();
        for (index, change) in first.changes.iter().enumerate() {
            let field = entry.and_then(|entry| entry.content_type.field(&change.path));
            let mut column = diffs.iter().filter_map(|diff| diff.changes.get(index));
            fields.push(ChangedField {
                name: text::flat(field.and_then(Field::label).unwrap_or(&change.path)),
                is_numeric: column.any(|change| changes::percent(change).is_some()),
            });
        }
        fields
    }
}

fn cells(change: &Change, is_numeric: bool) -> Markup {
    let old = cell_value(&change.before);
    html! {
        @if change.before == change.after {
            td.number[is_numeric] { (old) }
            td.number[is_numeric].quiet { "the same" }
        } @else {
            td.number[is_numeric] { del { (old) } }
            td.number[is_numeric] { ins { (cell_value(&change.after)) } }
        }
        @if is_numeric {
            td.number { (changes::percent_badge(change)) }
        }
    }
}

fn cell_value(value: &Value) -> Markup {
    if value.is_null() {
        return html! { i { "empty" } };
    }
    html! { bdi.text { (text::revealed(&spelled(value), true)) } }
}

fn records(diff: &ItemDiff) -> Markup {
    html! {
        @for change in &diff.changes {
            @if let Some(fact) = &change.fact {
                p { (change.path) ": " (values::fact(fact.after.as_ref())) }
            }
        }
    }
}
