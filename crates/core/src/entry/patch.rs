//! Applies what a client wrote to a stored entry.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::{EntryDoc, inspect};
use crate::fault::{Fault, unless_faults};
use crate::limits;
use crate::schema::{ContentType, Field, FieldId};

#[derive(Clone, Default)]
pub struct Patch {
    /// By field name. A null clears the field.
    pub values: Map<String, Value>,
    pub unset: Vec<String>,
}

impl Patch {
    /// The fields that the patch names.
    pub fn fields(&self, content_type: &ContentType) -> BTreeSet<FieldId> {
        let names = self.values.keys().chain(&self.unset);
        names.filter_map(|name| content_type.field(name)).map(|field| field.id.clone()).collect()
    }

    /// The version that results from patching `start`, or a new entry with its defaults when there is none.
    /// A field that ends up meaning what it does in `base` is stored as there, so it counts as unchanged.
    pub fn apply(
        &self,
        content_type: &ContentType,
        start: Option<&EntryDoc>,
        base: Option<&EntryDoc>,
    ) -> Result<EntryDoc, Vec<Fault>> {
        let mut faults: Vec<Fault> =
            self.values.keys().chain(&self.unset).filter_map(|name| content_type.known_field(name).err()).collect();
        let mut doc = start.cloned().unwrap_or_default();
        for field in &content_type.fields {
            let given = self.given(field, &mut faults);
            if given.is_none() && start.is_some() {
                continue;
            }
            let stored = field.store_member(given, "", &mut faults);
            write(&mut doc, field, stored);
            if let Some(same) = base.into_iter().chain(start).find(|earlier| means_the_same(field, earlier, &doc)) {
                doc.take_field(same, &field.id);
            }
        }
        let (values, mut unconverted) = doc.read(content_type);
        faults.append(&mut unconverted);
        let faults = inspect::validate(&content_type.fields, &values, faults);
        if faults.is_empty() {
            check_size(&values)?;
        }
        unless_faults(doc, faults)
    }

    fn given(&self, field: &Field, faults: &mut Vec<Fault>) -> Option<&Value> {
        let given = self.values.get(&field.name);
        if !self.unset.contains(&field.name) {
            return given;
        }
        if given.is_some_and(|value| !value.is_null()) {
            let message = format!("`{}` is in both `values` and `unset`. Keep one.", field.name);
            faults.push(Fault::new("argument_invalid", message).at("unset"));
        }
        Some(&Value::Null)
    }
}

fn write(doc: &mut EntryDoc, field: &Field, stored: Option<Value>) {
    let old = doc.values.remove(&field.id);
    if let Some(mut new) = stored {
        old.iter().for_each(|old| field.keep_removed(old, &mut new));
        doc.values.insert(field.id.clone(), new);
    }
}

fn means_the_same(field: &Field, a: &EntryDoc, b: &EntryDoc) -> bool {
    let meaning = |doc: &EntryDoc| {
        let mut faults = Vec::new();
        let value = field.load_member(doc.values.get(&field.id), "", &mut faults);
        faults.is_empty().then(|| value.map(|value| field.comparable(&value)))
    };
    meaning(a).is_some_and(|first| Some(first) == meaning(b))
}

/// Measured on the result, since defaults and JSON sent inside strings can add to what was given.
fn check_size(values: &Map<String, Value>) -> Result<(), Fault> {
    if let Some((name, _)) = values.iter().find(|(_, value)| limits::depth(value) > limits::NESTING) {
        let message = format!("A value may nest {} levels deep at most. Flatten `{name}`.", limits::NESTING);
        return Err(Fault::new("limit_exceeded", message).at(name));
    }
    let bytes = serde_json::to_vec(values).map_or(0, |json| json.len());
    if bytes > limits::ITEM_BYTES {
        let message = format!(
            "An entry may take {} bytes (1 MB) at most, and this one would take {bytes}. Split it into several.",
            limits::ITEM_BYTES
        );
        return Err(Fault::new("limit_exceeded", message));
    }
    Ok(())
}
