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

    /// Visits `value` and everything inside it, each with its field and path. `visit` says whether to go inside.
    pub fn walk<'a>(
        &'a self,
        value: &'a Value,
        path: &str,
        visit: &mut impl FnMut(&'a Field, &'a Value, &str) -> bool,
    ) {
        if !visit(self, value, path) {
            return;
        }
        if let Shape::Object(fields) = &self.shape {
            for (field, member) in fields
                .iter()
                .filter_map(|field| Some((field, value.get(&field.name)?)))
            {
                field.walk(member, &child_path(path, &field.name), visit);
            }
        }
        for (index, item) in value
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
            .filter(|(_, item)| !item.is_null())
        {
            let Some(field) = self.item_field(item) else {
                return;
            };
            field.walk(item, &format!("{path}[{index}]"), visit);
        }
    }

    /// Rebuilds `value` with `leaf` applied to each single value. Only the members that `keep` accepts remain.
    pub fn map(
        &self,
        value: &Value,
        keep: &impl Fn(&Field) -> bool,
        leaf: &mut impl FnMut(&Field, &Value) -> Option<Value>,
    ) -> Option<Value> {
        match &self.shape {
            Shape::Leaf(_) => leaf(self, value),
            Shape::Object(fields) => {
                let mut members = Map::from_iter(
                    value
                        .get(BLOCK_KEY)
                        .map(|kind| (BLOCK_KEY.to_owned(), kind.clone())),
                );
                for field in fields.iter().filter(|field| keep(field)) {
                    let member = value
                        .get(&field.name)
                        .and_then(|member| field.map(member, keep, leaf));
                    members.extend(member.map(|member| (field.name.clone(), member)));
                }
                Some(members.into())
            }
            Shape::List { .. } | Shape::Blocks(_) => Some(
                value
                    .as_array()?
                    .iter()
                    .filter_map(|item| self.item_field(item)?.map(item, keep, leaf))
                    .collect(),
            ),
        }
    }

    /// A form in which values that mean the same, such as `"65"` and `"65.00"`, are equal.
    pub fn comparable(&self, value: &Value) -> Value {
        self.map(value, &|_| true, &mut |field, value| {
            Some(field.leaf()?.comparable(value))
        })
        .unwrap_or_default()
    }

    /// What is wrong with a value that a client wrote for this field.
    pub fn faults_in(&self, given: &Value, path: &str) -> Vec<Fault> {
        let mut faults = Vec::new();
        let stored = self
            .store(given, path, &mut faults)
            .filter(|_| faults.is_empty());
        if let Some(value) = stored.and_then(|stored| self.load(&stored, path, &mut faults)) {
            self.check(&value, path, &mut faults);
        }
        faults
    }

    fn check(&self, value: &Value, path: &str, faults: &mut Vec<Fault>) {
        self.walk(value, path, &mut |field, value, path| {
            match &field.shape {
                Shape::Leaf(leaf) => faults.extend(
                    leaf.check(value)
                        .err()
                        .map(|wanted| invalid(path, &wanted, value)),
                ),
                Shape::Object(fields) => {
                    faults.extend(missing(fields, |name| value.get(name).is_some(), path))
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
            true
        });
    }
}

fn missing(fields: &[Field], present: impl Fn(&str) -> bool, parent: &str) -> Vec<Fault> {
    let fault = |field: &Field| {
        let path = child_path(parent, &field.name);
        Fault::of(
            Code::ValueMissing,
            format!(
                "`{path}` is required. Give it a value of type {}.",
                field.type_name
            ),
        )
        .at(path)
    };
    fields
        .iter()
        .filter(|field| field.required && !present(&field.name))
        .map(fault)
        .collect()
}

/// Adds to `faults` what breaks the fields' constraints. A value that `faults` already names is not also missing.
pub(super) fn validate(
    fields: &[Field],
    values: &Map<String, Value>,
    mut faults: Vec<Fault>,
) -> Vec<Fault> {
    let mut found = missing(fields, |name| values.contains_key(name), "");
    for (field, value) in fields
        .iter()
        .filter_map(|field| Some((field, values.get(&field.name)?)))
    {
        field.check(value, &field.name, &mut found);
    }
    let named: HashSet<&str> = faults
        .iter()
        .filter_map(|fault| fault.path.as_deref())
        .flat_map(|path| {
            path.match_indices(['.', '['])
                .map(|(end, _)| &path[..end])
                .chain([path])
        })
        .collect();
    found.retain(|fault| {
        !fault.is(Code::ValueMissing) || !named.contains(fault.path.as_deref().unwrap_or_default())
    });
    faults.append(&mut found);
    faults
}
