//! Walks values in the form that clients see, beside the fields that describe them.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::codec::{BLOCK_KEY, invalid};
use crate::Code;
use crate::fault::{Fault, child_path};
use crate::field_types::within;
use crate::schema::{Field, Shape};

impl Field {
    /// The field that describes one item of this list or these blocks.
    pub fn item_field(&self, item: &Value) -> Option<&Field> {
        match &self.shape {
            Shape::List { of, .. } => Some(of),
            Shape::Blocks(blocks) => blocks
                .iter()
                .find(|block| item[BLOCK_KEY] == block.name.as_str()),
            Shape::Leaf(_) | Shape::Object(_) => None,
        }
    }

    /// Visits `value` and everything inside it, each with its field and path. `visit` says whether
    /// to go inside.
    pub fn walk<'a>(
        &'a self,
        value: &'a Value,
        path: &str,
        visit: &mut impl FnMut(&'a Field, &'a Value, &str) -> bool,
    ) {
        self.walk_dyn(value, path, visit);
    }

    /// Not generic, so that it is compiled once for all callers.
    fn walk_dyn<'a>(
        &'a self,
        value: &'a Value,
        path: &str,
        visit: &mut dyn FnMut(&'a Field, &'a Value, &str) -> bool,
    ) {
        if !visit(self, value, path) {
            return;
        }
        if let Shape::Object(fields) = &self.shape {
            for field in fields {
                if let Some(member) = value.get(&field.name) {
                    field.walk_dyn(member, &child_path(path, &field.name), visit);
                }
            }
        }
        let Value::Array(items) = value else {
            return;
        };
        for (index, item) in items.iter().enumerate() {
            if item.is_null() {
                continue;
            }
            let Some(field) = self.item_field(item) else {
                return;
            };
            field.walk_dyn(item, &format!("{path}[{index}]"), visit);
        }
    }

    /// Rebuilds `value` with `leaf` applied to each single value. Only the members that `keep`
    /// accepts remain.
    pub fn map(
        &self,
        value: &Value,
        keep: &impl Fn(&Field) -> bool,
        leaf: &mut impl FnMut(&Field, &Value) -> Option<Value>,
    ) -> Option<Value> {
        self.map_dyn(value, keep, leaf)
    }

    /// Not generic, so that it is compiled once for all callers.
    fn map_dyn(
        &self,
        value: &Value,
        keep: &dyn Fn(&Field) -> bool,
        leaf: &mut dyn FnMut(&Field, &Value) -> Option<Value>,
    ) -> Option<Value> {
        match &self.shape {
            Shape::Leaf(_) => leaf(self, value),
            Shape::Object(fields) => {
                let mut members = Map::new();
                if let Some(kind) = value.get(BLOCK_KEY) {
                    members.insert(BLOCK_KEY.to_owned(), kind.clone());
                }
                for field in fields {
                    if keep(field)
                        && let Some(member) = value.get(&field.name)
                        && let Some(mapped) = field.map_dyn(member, keep, leaf)
                    {
                        members.insert(field.name.clone(), mapped);
                    }
                }
                Some(members.into())
            }
            Shape::List { .. } | Shape::Blocks(_) => {
                let mut items = Vec::new();
                for item in value.as_array()? {
                    if let Some(field) = self.item_field(item)
                        && let Some(mapped) = field.map_dyn(item, keep, leaf)
                    {
                        items.push(mapped);
                    }
                }
                Some(items.into())
            }
        }
    }

    /// A form in which values that mean the same, such as `"65"` and `"65.00"`, are equal.
    pub fn comparable(&self, value: &Value) -> Value {
        let mut leaf = |field: &Field, value: &Value| Some(field.leaf()?.comparable(value));
        self.map(value, &|_| true, &mut leaf).unwrap_or_default()
    }

    /// What is wrong with a value that a client wrote for this field.
    pub fn faults_in(&self, given: &Value, path: &str) -> Vec<Fault> {
        let mut faults = Vec::new();
        if let Some(stored) = self.store(given, path, &mut faults)
            && faults.is_empty()
            && let Some(value) = self.load(&stored, path, &mut faults)
        {
            self.check(&value, path, &mut faults);
        }
        faults
    }

    fn check(&self, value: &Value, path: &str, faults: &mut Vec<Fault>) {
        self.walk(value, path, &mut |field, value, path| {
            field.check_own_settings(value, path, faults);
            true
        });
    }

    /// Leaves what is inside the value to the fields inside this one.
    fn check_own_settings(&self, value: &Value, path: &str, faults: &mut Vec<Fault>) {
        match &self.shape {
            Shape::Leaf(leaf) => {
                if let Err(wanted) = leaf.check(value) {
                    faults.push(invalid(path, &wanted, value));
                }
            }
            Shape::Object(fields) => {
                faults.extend(missing(fields, &|name| value.get(name).is_some(), path));
            }
            Shape::List {
                min_items,
                max_items,
                ..
            } => {
                let count = value.as_array().map_or(0, Vec::len);
                if let Err(wanted) = within(&count, min_items, max_items, " items") {
                    let message = format!("`{path}` must have {wanted}, not {count}.");
                    faults.push(Fault::of(Code::ValueInvalid, message).at(path));
                }
            }
            Shape::Blocks(_) => {}
        }
    }
}

/// Adds to `faults` what breaks the constraints of one top-level field.
pub(super) fn check(field: &Field, value: &Value, faults: &mut Vec<Fault>) {
    field.check(value, &field.name, faults);
}

fn missing(fields: &[Field], is_present: &dyn Fn(&str) -> bool, parent: &str) -> Vec<Fault> {
    let mut faults = Vec::new();
    for field in fields {
        if field.required && !is_present(&field.name) {
            let path = child_path(parent, &field.name);
            let type_name = &field.type_name;
            let message = format!("`{path}` is required. Give it a value of type {type_name}.");
            faults.push(Fault::of(Code::ValueMissing, message).at(path));
        }
    }
    faults
}

/// Adds to `faults` what breaks the fields' constraints. A value that `faults` already names is not
/// also missing.
pub(super) fn validate(
    fields: &[Field],
    values: &Map<String, Value>,
    mut faults: Vec<Fault>,
) -> Vec<Fault> {
    let mut found = missing(fields, &|name| values.contains_key(name), "");
    for field in fields {
        if let Some(value) = values.get(&field.name) {
            check(field, value, &mut found);
        }
    }
    let named = named_paths(&faults);
    found.retain(|fault| {
        !fault.is(Code::ValueMissing) || !named.contains(fault.path.as_deref().unwrap_or_default())
    });
    faults.append(&mut found);
    faults
}

/// The faults' paths, and those of the values that hold them.
fn named_paths(faults: &[Fault]) -> HashSet<&str> {
    let mut named = HashSet::new();
    for path in faults.iter().filter_map(|fault| fault.path.as_deref()) {
        named.insert(path);
        for (end, _) in path.match_indices(['.', '[']) {
            named.insert(&path[..end]);
        }
    }
    named
}
