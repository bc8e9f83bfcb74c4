//! The input types of `filter`. Their values have the form that the planner reads.

use std::collections::{BTreeMap, HashMap, HashSet};

use apollo_compiler::response::JsonValue;
use fluentcms_core::entry::BLOCK_KEY;
use fluentcms_core::query::{AND, OR};
use fluentcms_core::schema::{Field, Shape};
use fluentcms_core::snapshot::Snapshot;
use serde_json::{Map, Value};

use super::names::{Names, inner_name};
use super::scalars::{JSON, Leaf};
use crate::shapes::{component_name, entry_name, in_pascal_case};

const SCALARS: [&str; 7] = [
    "String", "Float", "Decimal", "Boolean", "Date", "DateTime", JSON,
];

/// The name and type of each field of an input type. Of two with one name, the first counts.
type Members = Vec<(String, String)>;

pub fn filter_name(slug: &str) -> String {
    entry_name(slug) + "Filter"
}

/// `None` if it sets no condition, as a null or an absent variable does. An alternative that sets
/// none is left out too, since it would let every entry pass.
pub fn as_planned(given: &JsonValue) -> Option<Value> {
    match given {
        JsonValue::Object(members) => {
            let mut planned = Map::new();
            for (name, member) in members {
                if let Some(member) = as_planned(member) {
                    planned.insert(name.as_str().to_owned(), as_list(name.as_str(), member));
                }
            }
            (!planned.is_empty()).then(|| planned.into())
        }
        JsonValue::Array(items) => {
            let planned: Vec<Value> = items.iter().filter_map(as_planned).collect();
            (items.is_empty() || !planned.is_empty()).then(|| planned.into())
        }
        JsonValue::String(text) => Some(text.as_str().into()),
        JsonValue::Number(number) => Some(number.clone().into()),
        JsonValue::Bool(flag) => Some((*flag).into()),
        JsonValue::Null => None,
    }
}

/// One value stands for a list of it, but the library leaves a variable's default as it is written.
fn as_list(name: &str, value: Value) -> Value {
    match (name, &value) {
        ("in", Value::String(_)) | (OR | AND, Value::Object(_)) => vec![value].into(),
        _ => value,
    }
}

pub fn inputs(site: &Snapshot, types: &mut Names) -> String {
    let mut writer = Writer {
        site,
        types,
        text: String::new(),
        components: HashMap::new(),
        references: BTreeMap::new(),
    };
    for scalar in SCALARS {
        writer.input(&scalar_filter(scalar), &operators(scalar));
    }
    let of_file = ["_key", "alt", "caption"].map(|name| member(name, &scalar_filter("String")));
    writer.input(
        "MediaFilter",
        &[of_file.into(), operators("String")].concat(),
    );

    let mut by_slug = HashMap::new();
    for collection in site.collections() {
        let content_type = &collection.content_type;
        let name = filter_name(&content_type.slug);
        let mut members = writer.members(&entry_name(&content_type.slug), &content_type.fields);
        members.push(member("_key", &scalar_filter("String")));
        members.push(member("_published_at", &scalar_filter("DateTime")));
        let lists = [OR, AND].map(|list| member(list, &format!("[{name}!]")));
        writer.input(&name, &[members.clone(), lists.into()].concat());
        by_slug.insert(&*content_type.slug, members);
    }
    for (slugs, name) in std::mem::take(&mut writer.references) {
        let targets = slugs.iter().filter_map(|slug| by_slug.get(slug.as_str()));
        let mut members: Members = targets.flatten().cloned().collect();
        members.extend(operators("String"));
        writer.input(&name, &members);
    }
    writer.text
}

struct Writer<'a, 'b> {
    site: &'a Snapshot,
    types: &'b mut Names,
    text: String,
    components: HashMap<&'a str, String>,
    /// By the types that they lead to. They are written last, since types may refer in a circle.
    references: BTreeMap<&'a [String], String>,
}

impl<'a> Writer<'a, '_> {
    fn input(&mut self, name: &str, members: &[(String, String)]) {
        let mut seen = HashSet::new();
        self.text += &format!("input {name} {{\n");
        for (member, held) in members.iter().filter(|(member, _)| seen.insert(member)) {
            self.text += &format!("  {member}: {held}\n");
        }
        self.text += "}\n";
    }

    fn members(&mut self, owner: &str, fields: impl IntoIterator<Item = &'a Field>) -> Members {
        let mut members = Members::new();
        let mut seen = HashSet::new();
        for field in fields {
            if !field.private && seen.insert(&field.name) {
                let held = self.filter_of(&inner_name(owner, &field.name), field.innermost());
                members.push((field.name.clone(), held));
            }
        }
        members
    }

    fn filter_of(&mut self, name: &str, field: &'a Field) -> String {
        if field.leaf().is_none() {
            return self.container(name, field);
        }
        match Leaf::of(self.site, field) {
            Leaf::Scalar(scalar) => scalar_filter(scalar),
            Leaf::File => "MediaFilter".to_owned(),
            Leaf::Quote(quoted) => self.filter_of(name, quoted.innermost()),
            Leaf::Entry(slugs) => {
                let claim = || {
                    let targets: Vec<String> =
                        slugs.iter().map(|slug| in_pascal_case(slug)).collect();
                    self.types.claim(targets.join("Or") + "ReferenceFilter")
                };
                self.references.entry(slugs).or_insert_with(claim).clone()
            }
        }
    }

    fn container(&mut self, name: &str, field: &'a Field) -> String {
        let component = field.component();
        if let Some(written) = component.and_then(|component| self.components.get(component)) {
            return written.clone();
        }
        let owner = component.map_or_else(|| name.to_owned(), component_name);
        let name = self.types.claim(format!("{owner}Filter"));
        if let Some(component) = component {
            self.components.insert(component, name.clone());
        }
        let mut members = match &field.shape {
            Shape::Blocks(blocks) => {
                let mut members = self.members(&owner, blocks.iter().flat_map(Field::children));
                members.push(member(BLOCK_KEY, &scalar_filter("String")));
                members
            }
            _ => self.members(&owner, field.children()),
        };
        members.extend(operators(JSON));
        self.input(&name, &members);
        name
    }
}

fn scalar_filter(scalar: &str) -> String {
    format!("{scalar}Filter")
}

fn member(name: &str, held: &str) -> (String, String) {
    (name.to_owned(), held.to_owned())
}

fn operators(scalar: &str) -> Members {
    let mut members = Members::new();
    if scalar != JSON {
        members.extend(["eq", "ne"].map(|name| member(name, scalar)));
    }
    if scalar != JSON && scalar != "Boolean" {
        members.extend(["lt", "lte", "gt", "gte"].map(|name| member(name, scalar)));
        members.push(member("in", &format!("[{scalar}!]")));
    }
    if scalar == "String" || scalar == "Date" {
        members.extend(["contains", "starts_with"].map(|name| member(name, "String")));
    }
    members.push(member("exists", "Boolean"));
    members
}
