//! Turns values between the form that clients see and the form that is stored.
//!
//! A stored value says what it is, so that it can be read under another field type: an object is
//! `{"fields": {ID: …}}`, a block adds `"block": ID`, and free JSON that is not a plain value is `{"json": …}`.

use serde_json::{Map, Value, json};

use crate::Code;
use crate::fault::{Fault, child_path, quote, suggest};
use crate::schema::{Field, Shape, unknown_field};

/// Names a block's kind in the form that clients see.
pub const BLOCK_KEY: &str = "_block";

/// Holds the place of a list item that was refused, so that the items after it are still checked.
const REFUSED: Option<Value> = Some(Value::Null);

pub(super) fn invalid(path: &str, wanted: &str, value: &Value) -> Fault {
    Fault::of(
        Code::ValueInvalid,
        format!("`{path}` must be {wanted}, not {}.", quote(value)),
    )
    .at(path)
}

impl Field {
    /// The stored form of what a client wrote. What it returns counts only if it adds no fault.
    pub fn store(&self, given: &Value, path: &str, faults: &mut Vec<Fault>) -> Option<Value> {
        let parsed = given
            .as_str()
            .filter(|_| self.leaf().is_none())
            .and_then(|text| serde_json::from_str(text).ok());
        let given = parsed
            .as_ref()
            .filter(|parsed: &&Value| parsed.is_array() || parsed.is_object())
            .unwrap_or(given);
        let wanted = match (&self.shape, given) {
            (_, Value::Null) => "a value".to_owned(),
            (Shape::Leaf(leaf), _) => match leaf.accept(given) {
                Ok(value) if value.is_array() || value.is_object() => {
                    return Some(json!({"json": value}));
                }
                Ok(value) => return Some(value),
                Err(wanted) => wanted,
            },
            (Shape::List { of, .. }, Value::Array(items)) => {
                return each_item(items, path, |item, path| {
                    of.store(item, path, faults).or(REFUSED)
                });
            }
            (Shape::Blocks(blocks), Value::Array(items)) => {
                return each_item(items, path, |item, path| {
                    store_block(blocks, item, path, faults).or(REFUSED)
                });
            }
            (Shape::Object(fields), Value::Object(members)) => {
                return Some(json!({"fields": store_members(fields, members, path, faults)}));
            }
            (Shape::List { .. } | Shape::Blocks(_), _) => "a list".to_owned(),
            (Shape::Object(_), _) => "an object".to_owned(),
        };
        faults.push(invalid(path, &wanted, given));
        None
    }

    /// What to store for a named field, where a null clears it and no value at all takes its default.
    pub(super) fn store_member(
        &self,
        given: Option<&Value>,
        parent: &str,
        faults: &mut Vec<Fault>,
    ) -> Option<Value> {
        match given.or(self.default.as_ref()) {
            None | Some(Value::Null) => self.backfill.as_ref().map(|_| Value::Null),
            Some(value) => self.store(value, &child_path(parent, &self.name), faults),
        }
    }

    /// Reads a stored value, converting it if it was written under another type.
    pub fn load(&self, stored: &Value, path: &str, faults: &mut Vec<Fault>) -> Option<Value> {
        if let (Some(free), None) = (stored.get("json"), self.leaf()) {
            return self.load(&self.store(free, path, faults)?, path, faults);
        }
        let wanted = match (&self.shape, stored) {
            (Shape::Leaf(leaf), _) => {
                let Some(plain) = unwrapped(stored) else {
                    return unconverted(path, self, faults);
                };
                let only_item = plain
                    .as_array()
                    .filter(|items| items.len() == 1)
                    .and_then(|items| items.first());
                match leaf
                    .convert(&plain)
                    .or_else(|wanted| leaf.convert(only_item.ok_or(wanted)?))
                {
                    Ok(value) => return Some(value),
                    Err(wanted) => invalid(path, &wanted, &plain),
                }
            }
            (Shape::List { of, .. }, _) => {
                let items = stored
                    .as_array()
                    .map_or(std::slice::from_ref(stored), Vec::as_slice);
                return each_item(items, path, |item, path| {
                    if item.is_null() {
                        REFUSED
                    } else {
                        of.load(item, path, faults)
                    }
                });
            }
            (Shape::Blocks(blocks), Value::Array(items)) => {
                return each_item(items, path, |item, path| {
                    if item.is_null() {
                        REFUSED
                    } else {
                        load_block(blocks, item, path, faults)
                    }
                });
            }
            (Shape::Object(_), Value::Array(items)) if items.len() == 1 => {
                return self.load(&items[0], path, faults);
            }
            (Shape::Object(fields), _)
                if stored.get("fields").is_some() && stored.get("block").is_none() =>
            {
                return Some(
                    load_members(fields, |id| stored["fields"].get(id), path, faults).into(),
                );
            }
            _ => return unconverted(path, self, faults),
        };
        faults.push(wanted);
        None
    }

    pub(super) fn load_member(
        &self,
        stored: Option<&Value>,
        parent: &str,
        faults: &mut Vec<Fault>,
    ) -> Option<Value> {
        let stored = stored
            .or(self.backfill.as_ref())
            .filter(|stored| !stored.is_null())?;
        self.load(stored, &child_path(parent, &self.name), faults)
    }

    /// Copies into `new` what `old` holds for nested fields that were removed, so that an edit does not drop it.
    pub(super) fn keep_removed(&self, old: &Value, new: &mut Value) {
        if let (Value::Array(old_items), Value::Array(new_items)) = (old, &mut *new) {
            let item = if let Shape::List { of, .. } = &self.shape {
                of
            } else {
                self
            };
            let reading = |stored: &Value| {
                self.load(&json!([stored]), "", &mut Vec::new())
                    .map(|v| v.to_string())
            };
            if item.children().is_empty() {
                return;
            }
            // An item is followed where it moved unchanged; an edited one is known only by its place.
            let moved: std::collections::HashMap<_, _> =
                old_items.iter().map(|old| (reading(old), old)).collect();
            let same_length = old_items.len() == new_items.len();
            for (index, new) in new_items.iter_mut().enumerate() {
                let in_place = old_items.get(index).filter(|_| same_length);
                let unchanged = in_place.filter(|old| reading(old) == reading(new));
                if let Some(old) = unchanged
                    .or_else(|| moved.get(&reading(new)).copied())
                    .or(in_place)
                {
                    item.keep_removed(old, new);
                }
            }
        } else if let (Some(old_members), true) =
            (old["fields"].as_object(), old["block"] == new["block"])
        {
            let block = self
                .children()
                .iter()
                .find(|block| new["block"] == *block.id);
            let fields = block.unwrap_or(self).children();
            let Some(Value::Object(new_members)) = new.get_mut("fields") else {
                return;
            };
            for (id, old) in old_members {
                match (
                    fields.iter().find(|field| *field.id == **id),
                    new_members.get_mut(id),
                ) {
                    (Some(field), Some(new)) => field.keep_removed(old, new),
                    (None, _) => drop(new_members.insert(id.clone(), old.clone())),
                    (Some(_), None) => {}
                }
            }
        }
    }
}

/// Maps every item, so that each fault is found, and gives a list only if all succeed.
fn each_item(
    items: &[Value],
    path: &str,
    mut map: impl FnMut(&Value, &str) -> Option<Value>,
) -> Option<Value> {
    let mapped: Vec<_> = items
        .iter()
        .enumerate()
        .map(|(index, item)| map(item, &format!("{path}[{index}]")))
        .collect();
    mapped.into_iter().collect()
}

fn store_members(
    fields: &[Field],
    given: &Map<String, Value>,
    path: &str,
    faults: &mut Vec<Fault>,
) -> Value {
    let unknown = given
        .keys()
        .filter(|name| fields.iter().all(|field| field.name != **name));
    faults.extend(unknown.map(|name| unknown_field(fields, name, &child_path(path, name))));
    let stored = |field: &Field| {
        Some((
            field.id.to_string(),
            field.store_member(given.get(&field.name), path, faults)?,
        ))
    };
    fields
        .iter()
        .filter_map(stored)
        .collect::<Map<_, _>>()
        .into()
}

fn store_block(
    blocks: &[Field],
    given: &Value,
    path: &str,
    faults: &mut Vec<Fault>,
) -> Option<Value> {
    let name = given[BLOCK_KEY].as_str().unwrap_or_default();
    let (Some(block), Some(members)) = (
        blocks.iter().find(|block| block.name == name),
        given.as_object(),
    ) else {
        let advice = suggest(name, blocks.iter().map(|block| block.name.as_str()));
        let message =
            format!("`{path}` must be an object whose `{BLOCK_KEY}` names its kind. {advice}");
        faults.push(Fault::of(Code::ValueInvalid, message).at(child_path(path, BLOCK_KEY)));
        return None;
    };
    let mut members = members.clone();
    members.shift_remove(BLOCK_KEY);
    Some(
        json!({"block": block.id, "fields": store_members(block.children(), &members, path, faults)}),
    )
}

pub(super) fn load_members<'a>(
    fields: &[Field],
    stored: impl Fn(&str) -> Option<&'a Value>,
    path: &str,
    faults: &mut Vec<Fault>,
) -> Map<String, Value> {
    let loaded = |field: &Field| {
        Some((
            field.name.clone(),
            field.load_member(stored(&field.id), path, faults)?,
        ))
    };
    // Sized to fit, since every published entry holds one.
    let members: Vec<_> = fields.iter().filter_map(loaded).collect();
    members.into_iter().collect()
}

fn load_block(
    blocks: &[Field],
    stored: &Value,
    path: &str,
    faults: &mut Vec<Fault>,
) -> Option<Value> {
    let Some(block) = blocks.iter().find(|block| stored["block"] == *block.id) else {
        let message = format!(
            "`{path}` is not a kind of block that the field has. Keep that kind, or rewrite the value."
        );
        faults.push(Fault::of(Code::ValueInvalid, message).at(path));
        return None;
    };
    let mut members = Map::from_iter([(BLOCK_KEY.to_owned(), block.name.as_str().into())]);
    members.extend(load_members(
        block.children(),
        |id| stored["fields"].get(id),
        path,
        faults,
    ));
    Some(members.into())
}

/// A stored value as plain JSON. An object's members have no names without the fields that wrote them.
fn unwrapped(stored: &Value) -> Option<std::borrow::Cow<'_, Value>> {
    use std::borrow::Cow;
    match stored {
        Value::Object(wrapper) => wrapper.get("json").map(Cow::Borrowed),
        Value::Array(items) => items
            .iter()
            .map(|item| unwrapped(item).map(Cow::into_owned))
            .collect::<Option<_>>()
            .map(Cow::Owned),
        plain => Some(Cow::Borrowed(plain)),
    }
}

fn unconverted(path: &str, field: &Field, faults: &mut Vec<Fault>) -> Option<Value> {
    let message = format!(
        "`{path}` holds a value that does not convert to `{}`. Write it anew.",
        field.type_name
    );
    faults.push(Fault::of(Code::ValueInvalid, message).at(path));
    None
}
