//! Many like changes as one table.

use fluentcms_core::item::ItemId;
use fluentcms_core::locale::Locale;
use fluentcms_core::proposal::{Change, ItemDiff, ItemSince, Since};
use fluentcms_core::schema::Field;
use maud::{Markup, html};
use serde_json::Value;

use super::Reading;
use super::item_parts::anchor;
use super::plan::{Part, Place};
use super::translations::{only_locale, outdated_badge};
use crate::show::values::spelled;
use crate::show::{changes, locales, text, values, widgets};

/// A field that every row changes.
struct ChangedField {
    name: String,
    is_numeric: bool,
    /// The language of its values, if it is localised.
    locale: Option<Locale>,
}

impl ChangedField {
    fn is_translation(&self) -> bool {
        self.locale.as_ref().is_some_and(|locale| !locale.is_base())
    }
}

struct Columns {
    table_id: String,
    fields: Vec<ChangedField>,
    has_own_records: bool,
    has_amendments: bool,
}

impl Columns {
    fn count(&self) -> usize {
        let values = self
            .fields
            .iter()
            .map(|it| 2 + usize::from(it.is_numeric) + usize::from(it.is_translation()));
        2 + values.sum::<usize>()
            + usize::from(self.has_own_records)
            + usize::from(self.has_amendments)
    }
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
        let columns = Columns {
            // It stays the same whatever the order, so that sorting comes back here.
            table_id: format!("table-{}", places[0].table.unwrap_or_default()),
            has_own_records,
            has_amendments: places[0].part == Part::Changed,
            fields,
        };
        html! {
            article.card.item id=(columns.table_id) tabindex="-1" data-stop {
                header {
                    @if self.may_edit() {
                        input type="checkbox" data-take-all data-item-key="x" autocomplete="off"
                            aria-label="Select all of these";
                    }
                    span.badge.info { "Changed" }
                    h3 { (paths) " of " (diffs.len()) " " (slug) " entries" }
                    (self.viewed_box(places.iter().map(|place| place.index)))
                }
                div.scroll.changes tabindex="0" role="region" aria-label={ "Changes to " (paths) } {
                    table {
                        thead { (self.headings(&columns)) }
                        tbody {
                            @for diff in &diffs { (self.row(diff, &columns)) }
                        }
                    }
                }
                @if !has_own_records && !first_records.0.is_empty() {
                    div.inset.quiet { (first_records) }
                }
            }
        }
    }

    fn headings(&self, columns: &Columns) -> Markup {
        let heading = |column: &str, label: &str, is_numeric: bool| {
            let url = format!(
                "{}#{}",
                widgets::sort_url(self.visit, column),
                columns.table_id
            );
            let order = widgets::sort_order(self.visit, column);
            html! {
                th.number[is_numeric] scope="col" aria-sort=[order] {
                    a href=(url) { (label) }
                }
            }
        };
        let fields = columns.fields.iter().enumerate();
        html! {
            tr {
                (heading("key", "Entry", false))
                @for (index, field @ ChangedField { name, is_numeric, .. }) in fields {
                    @if field.is_translation() { th scope="col" { "Translated from" } }
                    (heading(&format!("old.{index}"), &format!("Old {name}"), *is_numeric))
                    (heading(&format!("new.{index}"), &format!("New {name}"), *is_numeric))
                    @if *is_numeric { (heading(&format!("percent.{index}"), "Change", true)) }
                }
                @if columns.has_amendments { th scope="col" { "Since " (self.earlier_moment()) } }
                @if columns.has_own_records { th scope="col" { "Source" } }
                th scope="col" { span.offscreen { "Actions" } }
            }
        }
    }

    fn row(&self, diff: &ItemDiff, columns: &Columns) -> Markup {
        let item = &diff.item;
        let threads = self.threads_on(item);
        let base = self.review.sites()[1].locales().base();
        html! {
            tr id=(anchor(item)) data-item=(item) data-comments-place {
                th scope="row" {
                    (self.pick_box(item)) " " (self.title(item))
                    (outdated_badge(self.sides_of(diff)))
                }
                @for (change, field) in diff.changes.iter().zip(&columns.fields) {
                    @if field.is_translation() {
                        @let source = self.current_source(diff, change).unwrap_or(&Value::Null);
                        td.wide data-label="Translated from" { (cell_value(source, base)) }
                    }
                    (cells(change, field))
                }
                @if columns.has_amendments { td.wide { (self.amendment_cell(item)) } }
                @if columns.has_own_records { td.quiet.wide { (records(diff)) } }
                td.wide {
                    div.row.row-actions {
                        (self.preview_link(item, only_locale(diff)))
                        (self.item_comment_link(item))
                        (self.edit_link(diff))
                        (self.leave_out_button(item))
                        (self.area_badge(item))
                    }
                }
            }
            @if !threads.is_empty() {
                tr.under-row {
                    td.wide colspan=(columns.count()) {
                        @for thread in threads { (self.thread(thread, true)) }
                    }
                }
            }
        }
    }

    fn amendment_cell(&self, item: &ItemId) -> Markup {
        html! {
            (self.change_badges(item))
            @if let Some(changed) = self.change_to(item) { (former_values(changed, "")) }
            @for carried in self.carried(item) {
                (former_values(&carried.changed, ", from an earlier round"))
            }
        }
    }

    fn changed_fields(&self, first: &ItemDiff, diffs: &[ItemDiff]) -> Vec<ChangedField> {
        let [_, site] = self.review.sites();
        let entry = first.item.entry().and_then(|id| site.entry(id));
        let mut fields = Vec::new();
        for (index, change) in first.changes.iter().enumerate() {
            let field = entry.and_then(|entry| entry.content_type.field(&change.plain_path()));
            let path = change.plain_path();
            let mut name = text::flat(field.and_then(Field::label).unwrap_or(&path));
            let mut locale =
                field.and_then(|field| locales::of_field(field, site.locales().base()));
            if let Some(code) = change.locale() {
                name += &format!(" ({code})");
                locale = site.locales().find(code);
            }
            let mut column = diffs.iter().filter_map(|diff| diff.changes.get(index));
            fields.push(ChangedField {
                name,
                locale: locale.cloned(),
                is_numeric: column.any(|change| changes::percent(change).is_some()),
            });
        }
        fields
    }
}

/// On a narrow screen the first names the field, since the row is no longer under its headings.
fn cells(change: &Change, field: &ChangedField) -> Markup {
    let is_numeric = field.is_numeric;
    let locale = field.locale.as_ref();
    let old = cell_value(&change.before, locale);
    html! {
        @if change.before == change.after {
            td.number[is_numeric] data-label=(field.name) { (old) }
            td.number[is_numeric].quiet { "the same" }
        } @else {
            td.number[is_numeric] data-label=(field.name) { del { (old) } }
            td.number[is_numeric] { ins { (cell_value(&change.after, locale)) } }
        }
        @if is_numeric {
            td.number { (changes::percent_badge(change)) }
        }
    }
}

fn cell_value(value: &Value, locale: Option<&Locale>) -> Markup {
    if value.is_null() {
        return html! { i { "empty" } };
    }
    html! {
        bdi.text lang=[locale.map(Locale::code)] dir=[locale.map(locales::direction)] {
            (text::revealed(&spelled(value), true))
        }
    }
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

fn former_values(changed: &ItemSince, when: &str) -> Markup {
    html! {
        @if changed.since == Since::Changed {
            @for change in &changed.diff.changes {
                div.quiet {
                    (text::inline(&change.path))
                    @if change.before == change.after {
                        " has another source"
                    } @else {
                        " was " (cell_value(&change.before, None))
                    }
                    (when)
                }
            }
        }
    }
}
