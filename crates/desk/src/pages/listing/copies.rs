//! The copy that "Duplicate" makes of a selected entry.

use fluentcms_core::entry::{Entry, Patch};
use fluentcms_core::item::EntryId;
use fluentcms_core::snapshot::Collection;
use fluentcms_engine::{EntryWrite, Expected, Result};
use serde_json::{Value, json};

use super::table::title_field;
use crate::pages::history;
use crate::visit::Visit;

/// Leaves room for "-copy-N" in a key's 200 characters.
const KEY_CHARACTERS: usize = 185;

/// What must be unique gets the ending of its key too, or is left out.
pub async fn copy_of(visit: &Visit, entry: &Entry, collection: &Collection) -> Result<EntryWrite> {
    let stem: String = entry.id.key.chars().take(KEY_CHARACTERS).collect();
    let id_with = |ending: &str| EntryId::new(&entry.id.content_type, &format!("{stem}{ending}"));
    let mut ending = "-copy".to_owned();
    let mut number = 1;
    while history::is_spoken_for(visit, &id_with(&ending)).await? {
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
    Ok(EntryWrite {
        key: format!("{stem}{ending}"),
        expected: Expected::Nothing,
        patch,
    })
}
