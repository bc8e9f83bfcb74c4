//! Turns values between the form that clients see and the form that is stored.
//!
//! A stored value says what it is, so that it can be read under another field type: an object is
//! `{"fields": {ID: …}}`, a block adds `"block": ID`, and free JSON that is not a plain value is
//! `{"json": …}`. A reference that names its type is `{"entry": "type/key"}`, since a bare key may
//! have a slash too.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::{Map, Value, json};

use crate::Code;
use crate::fault::{Fault, child_path, quote, suggest};
use crate::field_types::ValueType;
use crate::schema::{Field, Shape, unknown_field};

/// Names a block's kind in the form that clients see.
pub const BLOCK_KEY: &str = "_block";

/// Holds the place of a list item that was refused, so that the items after it are still checked.
const REFUSED: Option<Value> = Some(Value::Null);

pub(super) fn invalid(path: &str, wanted: &str, value: &Value) -> Fault {
    let message = format!("`{path}` must be {wanted}, not {}.", quote(value));
    Fault::of(Code::ValueInvalid, message).at(path)
}

impl Field {
    /// The stored form of what a client wrote. What it returns counts only if it adds no fault.
    pub fn store(&self, given: &Value, path: &str, faults: &mut Vec<Fault>) -> Option<Value> {
        let parsed = self.parse_container(given);
        let given = parsed.as_ref().unwrap_or(given);
        let wanted = match (&self.shape, given) {
            (_, Value::Null) => "a value".to_owned(),
            (Shape::Leaf(leaf), _) => match leaf.accept(given) {
                Ok(value) if leaf.several_targets().is_empty() => return Some(wrapped(value)),
                Ok(value) => return Some(json!({"entry": value})),
                Err(wanted) => wanted,
            },
            (Shape::List { of, .. }, Value::Array(items)) => {
                return map_items(items, path, &mut |item, path| {
                    of.store(item, path, faults).or(REFUSED)
                });
            }
            (Shape::Blocks(blocks), Value::Array(items)) => {
                return map_items(items, path, &mut |item, path| {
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

    /// A list or an object that a client sent as JSON inside a string.
    fn parse_container(&self, given: &Value) -> Option<Value> {
        if self.leaf().is_some() {
            return None;
        }
        match serde_json::from_str(given.as_str()?) {
            Ok(parsed @ (Value::Array(_) | Value::Object(_))) => Some(parsed),
            _ => None,
        }
    }

    /// What to store for a named field, where a null clears it and no value at all takes its
    /// default.
    pub(super) fn store_member(
        &self,
        given: Option<&Value>,
        parent: &str,
        faults: &mut Vec<Fault>,
    ) -> Option<Value> {
        match given.or(self.default.as_ref()) {
            // Without a null in its place, it would read its backfill.
            None | Some(Value::Null) => self.backfill.is_some().then_some(Value::Null),
            Some(value) => self.store(value, &child_path(parent, &self.name), faults),
        }
    }

    /// Reads a stored value, converting it if it was written under another type.
    pub fn load(&self, stored: &Value, path: &str, faults: &mut Vec<Fault>) -> Option<Value> {
        if let Some(free) = stored.get("json")
            && self.leaf().is_none()
        {
            let restored = self.store(free, path, faults)?;
            return self.load(&restored, path, faults);
        }
        match &self.shape {
            Shape::Leaf(leaf) => self.load_leaf(leaf.as_ref(), stored, path, faults),
            Shape::List { of, .. } => {
                let items = match stored {
                    Value::Array(items) => items.as_slice(),
                    single => std::slice::from_ref(single),
                };
                load_items(items, path, &mut |item, path| of.load(item, path, faults))
            }
            Shape::Blocks(blocks) => {
                let Value::Array(items) = stored else {
                    return unconverted(path, self, faults);
                };
                load_items(items, path, &mut |item, path| {
                    load_block(blocks, item, path, faults)
                })
            }
            Shape::Object(fields) => {
                if let Some(item) = only_item(stored) {
                    return self.load(item, path, faults);
                }
                if stored.get("fields").is_none() || stored.get("block").is_some() {
                    return unconverted(path, self, faults);
                }
                let members = load_members(fields, &|id| stored["fields"].get(id), path, faults);
                Some(members.into())
            }
        }
    }

    fn load_leaf(
        &self,
        leaf: &dyn ValueType,
        stored: &Value,
        path: &str,
        faults: &mut Vec<Fault>,
    ) -> Option<Value> {
        let Some(plain) = self
            .retargeted(stored)
            .map(Cow::Owned)
            .or_else(|| unwrapped(stored))
        else {
            return unconverted(path, self, faults);
        };
        let mut converted = leaf.convert(&plain);
        if converted.is_err()
            && let Some(item) = only_item(&plain)
        {
            converted = leaf.convert(item);
        }
        match converted {
            Ok(value) => Some(value),
            Err(wanted) => {
                faults.push(invalid(path, &wanted, &plain));
                None
            }
        }
    }

    /// A reference that was stored under one `target` and is read under `targets`, or the other way
    /// round.
    fn retargeted(&self, stored: &Value) -> Option<Value> {
        if self.targets().is_empty() {
            return None;
        }
        let stored = only_item(stored).unwrap_or(stored);
        let Some(reference) = self.reference() else {
            return Some(format!("{}/{}", self.former_target()?, stored.as_str()?).into());
        };
        let (slug, key) = stored["entry"].as_str()?.split_once('/')?;
        // What is no key reads as a fault, and never as another entry.
        Some(if slug == reference.target {
            key.into()
        } else {
            json!({"type": slug, "key": key})
        })
    }

    pub(super) fn load_member(
        &self,
        stored: Option<&Value>,
        parent: &str,
        faults: &mut Vec<Fault>,
    ) -> Option<Value> {
        let stored = stored.or(self.backfill.as_ref())?;
        if stored.is_null() {
            return None;
        }
        self.load(stored, &child_path(parent, &self.name), faults)
    }

    /// Copies into `new` what `old` holds for nested fields that were removed, so that an edit does
    /// not drop it.
    pub(super) fn keep_removed(&self, old: &Value, new: &mut Value) {
        match (old, new) {
            (Value::Array(old), Value::Array(new)) => self.keep_removed_in_items(old, new),
            (old, new) => self.keep_removed_members(old, new),
        }
    }

    fn keep_removed_in_items(&self, old_items: &[Value], new_items: &mut [Value]) {
        let item: &Field = match &self.shape {
            Shape::List { of, .. } => of,
            _ => self,
        };
        if !item.holds_members() {
            return;
        }
        // An item is followed where it moved unchanged; an edited one is known only by its place.
        let by_reading: HashMap<_, _> = old_items
            .iter()
            .map(|old| (self.item_reading(old), old))
            .collect();
        let same_length = old_items.len() == new_items.len();
        for (index, new) in new_items.iter_mut().enumerate() {
            let reading = self.item_reading(new);
            let in_place = if same_length {
                old_items.get(index)
            } else {
                None
            };
            let unchanged = in_place.filter(|old| self.item_reading(old) == reading);
            let moved = by_reading.get(&reading).copied();
            if let Some(old) = unchanged.or(moved).or(in_place) {
                item.keep_removed(old, new);
            }
        }
    }

    /// A text that two stored items share if they read the same.
    fn item_reading(&self, stored: &Value) -> Option<String> {
        let list = self.load(&json!([stored]), "", &mut Vec::new())?;
        Some(list.to_string())
    }

    fn keep_removed_members(&self, old: &Value, new: &mut Value) {
        let Some(old_members) = old["fields"].as_object() else {
            return;
        };
        if old["block"] != new["block"] {
            return;
        }
        let block = self
            .children()
            .iter()
            .find(|block| new["block"] == *block.id);
        let fields = block.unwrap_or(self).children();
        let Some(Value::Object(new_members)) = new.get_mut("fields") else {
            return;
        };
        for (id, old) in old_members {
            let Some(field) = fields.iter().find(|field| *field.id == **id) else {
                new_members.insert(id.clone(), old.clone());
                continue;
            };
            if let Some(new) = new_members.get_mut(id) {
                field.keep_removed(old, new);
            }
        }
    }
}

/// Maps every item, so that each fault is found, and gives a list only if all succeed.
fn map_items(
    items: &[Value],
    path: &str,
    map: &mut dyn FnMut(&Value, &str) -> Option<Value>,
) -> Option<Value> {
    let mapped: Vec<_> = items
        .iter()
        .enumerate()
        .map(|(index, item)| map(item, &format!("{path}[{index}]")))
        .collect();
    let mut mapped = mapped.into_iter().collect::<Option<Vec<Value>>>()?;
    // Every published entry holds its lists.
    mapped.shrink_to_fit();
    Some(mapped.into())
}

fn load_items(
    items: &[Value],
    path: &str,
    load: &mut dyn FnMut(&Value, &str) -> Option<Value>,
) -> Option<Value> {
    map_items(items, path, &mut |item, path| {
        if item.is_null() {
            REFUSED
        } else {
            load(item, path)
        }
    })
}

fn only_item(value: &Value) -> Option<&Value> {
    match value.as_array()?.as_slice() {
        [item] => Some(item),
        _ => None,
    }
}

fn store_members(
    fields: &[Field],
    given: &Map<String, Value>,
    path: &str,
    faults: &mut Vec<Fault>,
) -> Value {
    for name in given.keys() {
        if fields.iter().all(|field| field.name != *name) {
            faults.push(unknown_field(fields, name, &child_path(path, name)));
        }
    }
    let mut members = Map::new();
    for field in fields {
        let slug = field.slug_among(fields, given);
        let value = slug.as_ref().or(given.get(&field.name));
        if let Some(stored) = field.store_member(value, path, faults) {
            members.insert(field.id.to_string(), stored);
        }
    }
    members.into()
}

fn store_block(
    blocks: &[Field],
    given: &Value,
    path: &str,
    faults: &mut Vec<Fault>,
) -> Option<Value> {
    let name = given[BLOCK_KEY].as_str().unwrap_or_default();
    let block = blocks.iter().find(|block| block.name == name);
    let (Some(block), Some(members)) = (block, given.as_object()) else {
        let advice = suggest(name, blocks.iter().map(|block| block.name.as_str()));
        let message =
            format!("`{path}` must be an object whose `{BLOCK_KEY}` names its kind. {advice}");
        faults.push(Fault::of(Code::ValueInvalid, message).at(child_path(path, BLOCK_KEY)));
        return None;
    };
    let mut members = members.clone();
    members.shift_remove(BLOCK_KEY);
    let fields = store_members(block.children(), &members, path, faults);
    Some(json!({"block": block.id, "fields": fields}))
}

pub(super) fn load_members<'a>(
    fields: &[Field],
    stored: &dyn Fn(&str) -> Option<&'a Value>,
    path: &str,
    faults: &mut Vec<Fault>,
) -> Map<String, Value> {
    let mut members = Vec::new();
    for field in fields {
        if let Some(value) = field.load_member(stored(&field.id), path, faults) {
            members.push((field.name.clone(), value));
        }
    }
    // Sized to fit, since every published entry holds one.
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
            "`{path}` is not a kind of block that the field has. Keep that kind, or rewrite the \
             value."
        );
        faults.push(Fault::of(Code::ValueInvalid, message).at(path));
        return None;
    };
    let mut members = Map::from_iter([(BLOCK_KEY.to_owned(), block.name.as_str().into())]);
    let stored_member = |id: &str| stored["fields"].get(id);
    members.extend(load_members(block.children(), &stored_member, path, faults));
    Some(members.into())
}

/// The stored form of a single value.
fn wrapped(value: Value) -> Value {
    if value.is_array() || value.is_object() {
        json!({"json": value})
    } else {
        value
    }
}

/// A stored value as plain JSON. An object's members have no names without the fields that wrote
/// them.
fn unwrapped(stored: &Value) -> Option<Cow<'_, Value>> {
    match stored {
        Value::Object(wrapper) => wrapper
            .get("json")
            .or(wrapper.get("entry"))
            .map(Cow::Borrowed),
        Value::Array(items) => {
            let mut plain = Vec::new();
            for item in items {
                plain.push(unwrapped(item)?.into_owned());
            }
            Some(Cow::Owned(plain.into()))
        }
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
