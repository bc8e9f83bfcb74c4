//! The copy that "Duplicate" makes of a selected entry.

use fluentcms_core::entry::{Entry, Patch};
use fluentcms_core::item::EntryId;
use fluentcms_core::snapshot::{Collection, Snapshot};
use fluentcms_engine::{EntryWrite, Expected};
use serde_json::{Value, json};

use super::table::title_field;

/// Leaves room for "-copy-N" in a key's 200 characters.
const KEY_CHARACTERS: usize = 185;

/// Its key is free in both `sites`. What must be unique gets the key's ending too, or is left out.
pub fn copy_of(entry: &Entry, collection: &Collection, sites: [&Snapshot; 2]) -> EntryWrite {
    let stem: String = entry.id.key.chars().take(KEY_CHARACTERS).collect();
    let is_taken = |ending: &str| {
        let id = EntryId::new(&entry.id.content_type, &format!("{stem}{ending}"));
        sites.iter().any(|site| site.entry(&id).is_some())
    };
    let mut ending = "-copy".to_owned();
    let mut number = 1;
    while is_taken(&ending) {
        number += 1;
        ending = format!("-copy-{number}");
    }

    let title = title_field(collection);
    let mut patch = Patch::default();
    for field in &entry.content_type.fields {
        let is_title = title.is_some_and(|title| title.id == field.id);
        let value = match (entry.values.get(&field.name), field.type_name.as_str()) {
            (Some(Value::String(slug)), "slug") => json!(format!("{slug}{ending}")),
            (Some(Value::String(text)), "text") if is_title => {
                json!(format!("{text} ({})", ending.replace('-', " ").trim()))
            }
            (Some(Value::String(text)), "text") if field.unique => json!(format!("{text}{ending}")),
            (Some(value), _) if !field.unique => value.clone(),
            _ => Value::Null,
        };
        if let Some(fact) = entry.fact(field).filter(|_| !value.is_null()) {
            patch.facts.insert(field.name.clone(), json!(fact));
        }
        patch.values.insert(field.name.clone(), value);
    }
    EntryWrite {
        key: format!("{stem}{ending}"),
        expected: Expected::Nothing,
        patch,
    }
}
