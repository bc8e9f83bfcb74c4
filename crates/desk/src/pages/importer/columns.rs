//! Which column of a file feeds which field.

use std::sync::Arc;

use axum::body::Bytes;
use fluentcms_core::Fault;
use fluentcms_core::field_types::FieldTypes;
use fluentcms_core::import::{Options, Row, Rows, Table};
use fluentcms_core::schema::{ContentType, Lineage};
use fluentcms_engine::ImportOrder;
use maud::{Markup, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::SKIP;
use crate::blocking::run_blocking;
use crate::failure::Failure;
use crate::fields::Fields;
use crate::show::values::spelled;
use crate::show::{text, widgets};
use crate::visit::Visit;

/// Nothing if the file cannot be read.
pub async fn table(
    visit: &Visit,
    fields: &Fields,
    order: ImportOrder,
    bytes: Bytes,
) -> Result<Markup, Failure> {
    let ImportOrder { import, group, .. } = order;
    let view = visit.view().await?;
    let known_type = view.site().content_type(&import.slug).cloned();
    let field_types = visit.engine.settings().field_types.clone();
    let typed = fields.clone();
    let columns = run_blocking(visit.engine.clone(), move || {
        let table = Table::read_grouped(&bytes, import.format, &import.options, group.as_deref())?;
        let can_choose = known_type.is_some();
        let content_type = match known_type {
            Some(content_type) => content_type,
            None => Arc::new(inferred_type(&table, &import.options, &field_types)?),
        };
        let mapping = Mapping {
            rows: table.rows(&content_type, &import.options).ok(),
            content_type: table.fed_type(&content_type)?.into_owned(),
            can_choose,
            typed,
        };
        Ok(mapping.render(&table))
    });
    Ok(columns.await.unwrap_or_default())
}

fn inferred_type(
    table: &Table,
    options: &Options,
    field_types: &FieldTypes,
) -> Result<ContentType, Vec<Fault>> {
    let definition = table.infer_definition(options, false)?;
    ContentType::propose("new", "New", definition, &Lineage::default(), field_types)
}

/// For a field of grouped rows, such as `variants.price`, that of the first item.
fn value_in<'a>(row: &'a Row, field: &str) -> Option<&'a Value> {
    match field.split_once('.') {
        Some((list, member)) => row.values.get(list)?.get(0)?.get(member),
        None => row.values.get(field),
    }
}

struct Mapping {
    /// Without them, the file could not be read against the type, and the person's choices stand.
    rows: Option<Rows>,
    content_type: ContentType,
    can_choose: bool,
    typed: Fields,
}

impl Mapping {
    fn render(&self, table: &Table) -> Markup {
        let rows = html! {
            @for (index, column) in table.columns().iter().enumerate() {
                (self.row(index, column))
            }
        };
        widgets::stacking_table("Columns", &["Column", "Field", "First value"], rows)
    }

    fn row(&self, index: usize, column: &str) -> Markup {
        // A browser would escape a quote or a line break in it, and not reversibly.
        let name = format!("column {}", utf8_percent_encode(column, NON_ALPHANUMERIC));
        let fed_field = match &self.rows {
            Some(rows) => rows
                .columns
                .get(index)
                .and_then(|(_, field)| field.as_deref()),
            None => self.typed.get(&name),
        };
        let chosen = fed_field.unwrap_or(SKIP);
        let is_key = self.rows.as_ref().is_some_and(|rows| rows.is_key(column));
        let first_row = self.rows.as_ref().and_then(|rows| rows.rows.first());
        let first_value = fed_field.and_then(|field| value_in(first_row?, field));
        html! {
            tr {
                th scope="row" {
                    (text::inline(column))
                    @if is_key {
                        " " span.badge.info { "key" }
                    }
                }
                td {
                    select name=[self.can_choose.then_some(&name)] disabled[!self.can_choose]
                        aria-label={ "Field for " (text::flat(column)) }
                    {
                        (widgets::option(SKIP, "Not imported", chosen))
                        @for field in &self.content_type.fields {
                            @let label = format!("{} ({})", field.name, field.type_name);
                            (widgets::option(&field.name, &label, chosen))
                        }
                    }
                }
                td.quiet data-label=[first_value.map(|_| "First value")] {
                    @if let Some(value) = first_value { (text::clipped(&spelled(value), 60)) }
                }
            }
        }
    }
}
