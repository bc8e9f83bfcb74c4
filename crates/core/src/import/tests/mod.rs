mod front_matter;
mod inference;
mod keys;
mod old_workbooks;
mod sheets;
mod tables;
mod values;
mod workbooks;

use serde_json::{Value, json};

use super::{Format, Options, Rows, Table};
use crate::fault::Fault;
use crate::field_types::FieldTypes;
use crate::schema::{ContentType, Lineage};

fn content_type(definition: Value) -> ContentType {
    ContentType::propose(
        "product",
        "Product",
        definition,
        &Lineage::default(),
        &FieldTypes::default(),
    )
    .unwrap()
}

fn product() -> ContentType {
    content_type(json!({"fields": [
        {"name": "name", "type": "text"},
        {"name": "price", "type": "decimal"},
        {"name": "stock", "type": "number"},
        {"name": "on_sale", "type": "boolean"},
        {"name": "added", "type": "date"},
        {"name": "seen", "type": "date_time"},
        {"name": "size", "type": "enum", "settings": {"values": ["Small", "Large"]}},
        {"name": "tags", "type": "list", "settings": {"of": {"type": "text"}}},
        {"name": "seo", "type": "object",
         "settings": {"fields": [{"name": "title", "type": "text"}]}},
        {"name": "variants", "type": "list", "settings": {"of": {"type": "object", "settings": {
            "fields": [
                {"name": "colour", "type": "text"},
                {"name": "cost", "type": "decimal"},
                {"name": "stock", "type": "number"}]}}}},
        {"name": "ean", "type": "text"},
        {"name": "body", "type": "markdown"}]}))
}

fn import(format: Format, bytes: &[u8], options: &Value) -> Result<Rows, Vec<Fault>> {
    let group = options["group"].as_str();
    let options: Options = serde_json::from_value(options.clone()).unwrap();
    let rows = Table::read_grouped(bytes, format, &options, group)?.rows(&product(), &options)?;
    if rows.faults.is_empty() {
        Ok(rows)
    } else {
        Err(rows.faults)
    }
}

/// `expected` is the values by key, or a list of phrases that the refusal must hold.
#[track_caller]
fn check(format: Format, file: impl AsRef<[u8]>, options: Value, expected: Value) {
    let shown = crate::fault::clip(&String::from_utf8_lossy(file.as_ref()), 200);
    match (import(format, file.as_ref(), &options), expected.as_array()) {
        (Ok(rows), _) => {
            let found: Value = rows
                .rows
                .into_iter()
                .map(|row| (row.key, row.values))
                .collect();
            assert_eq!(found, expected, "{shown:?}");
        }
        (Err(faults), None) => panic!("{shown:?}: {faults:?}"),
        (Err(faults), Some(phrases)) => {
            let is_said = |phrase: &Value| {
                faults
                    .iter()
                    .any(|fault| fault.message.contains(phrase.as_str().unwrap()))
            };
            assert!(
                phrases.iter().all(is_said),
                "{shown:?}: {faults:?} lacks {expected}"
            );
        }
    }
}
