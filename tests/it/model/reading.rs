//! The stored format, as the architecture's page describes it.

use std::collections::BTreeSet;

use serde_json::Map;

use crate::support::*;

/// The fields directly inside a definition, a field or a kind of block.
pub fn children(holder: &Value) -> &[Value] {
    let settings = &holder["settings"];
    if holder["type"] == "list" {
        return children(&settings["of"]);
    }
    for fields in [&holder["fields"], &settings["fields"], &settings["blocks"]] {
        if let Some(fields) = fields.as_array() {
            return fields;
        }
    }
    &[]
}

pub fn child<'a>(holder: &'a Value, id: &str) -> Option<&'a Value> {
    children(holder).iter().find(|field| field["id"] == id)
}

/// Whether two versions of an entry differ in a field's value or fact.
pub fn differ_in(field: &Value, before: &Value, after: &Value) -> bool {
    let id = field["id"].text();
    before["values"][id] != after["values"][id] || before["facts"][id] != after["facts"][id]
}

/// Stored members by name, as `holder` reads them.
pub fn read_members(holder: &Value, stored: &Value) -> Value {
    let mut values = Map::new();
    for field in children(holder) {
        let value = read(field, &stored[field["id"].text()]);
        if !value.is_null() {
            values.insert(field["name"].text().to_owned(), value);
        }
    }
    values.into()
}

/// Converts what was stored under another type, and panics if it cannot.
pub fn read(field: &Value, stored: &Value) -> Value {
    let of = &field["settings"]["of"];
    match (field["type"].text(), stored) {
        (_, Value::Null) => Value::Null,
        ("list", Value::Array(items)) => items.iter().map(|item| read(of, item)).collect(),
        ("list", _) => json!([read(of, stored)]),
        ("blocks", Value::Array(blocks)) => blocks
            .iter()
            .map(|block| read_block(field, block))
            .collect(),
        (_, Value::Array(items)) if items.len() == 1 => read(field, &items[0]),
        ("object" | "component", Value::Object(_)) => read_members(field, &stored["fields"]),
        ("text", Value::String(_)) | ("number", Value::Number(_)) => stored.clone(),
        ("slug" | "markdown" | "reference" | "media", Value::String(_)) => stored.clone(),
        ("reference", Value::Object(_)) => stored["entry"].clone(),
        ("text", Value::Number(number)) => json!(number.to_string()),
        ("number", Value::String(text)) if text.parse::<u64>().is_ok() => text.parse().unwrap(),
        _ => panic!("a value is live that its type cannot read: {stored} under {field}"),
    }
}

fn read_block(field: &Value, stored: &Value) -> Value {
    let kind = child(field, stored["block"].text()).unwrap();
    merged(
        json!({"_block": kind["name"]}),
        read_members(kind, &stored["fields"]),
    )
}

/// One stored value or fact, with the ids that lead to it. A place in a list is no step.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Leaf {
    trail: Vec<String>,
    is_fact: bool,
    json: String,
}

impl Leaf {
    pub fn is_read_by(&self, definition: &Value) -> bool {
        let mut holder = definition;
        for id in &self.trail {
            let Some(field) = child(holder, id) else {
                return false;
            };
            holder = field;
        }
        !self.is_fact || definition["entity"] == true
    }
}

/// Everything that an entry stores, found without its type.
pub fn leaves(entry: &Value) -> BTreeSet<Leaf> {
    let mut leaves = BTreeSet::new();
    add_members(&entry["values"], &[], &mut leaves);
    if let Some(facts) = entry["facts"].as_object() {
        for (id, fact) in facts {
            leaves.insert(Leaf {
                trail: vec![id.clone()],
                is_fact: true,
                json: fact.to_string(),
            });
        }
    }
    leaves
}

pub fn leaves_of(field: &Value, entry: &Value) -> BTreeSet<Leaf> {
    let mut leaves = leaves(entry);
    leaves.retain(|leaf| field["id"] == leaf.trail[0]);
    leaves
}

fn add_members(members: &Value, trail: &[String], leaves: &mut BTreeSet<Leaf>) {
    let Some(members) = members.as_object() else {
        return;
    };
    for (id, member) in members {
        let mut trail = trail.to_vec();
        trail.push(id.clone());
        add_value(member, trail, leaves);
    }
}

fn add_value(stored: &Value, mut trail: Vec<String>, leaves: &mut BTreeSet<Leaf>) {
    if let Some(items) = stored.as_array() {
        for item in items {
            add_value(item, trail.clone(), leaves);
        }
    } else if stored.is_object() {
        if let Some(kind) = stored["block"].as_str() {
            trail.push(kind.to_owned());
        }
        add_members(&stored["fields"], &trail, leaves);
    } else {
        leaves.insert(Leaf {
            trail,
            is_fact: false,
            json: stored.to_string(),
        });
    }
}
