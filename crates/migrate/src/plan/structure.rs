//! Lays an export's types and components over the site's, field by field. No field is ever removed.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::constraints::Constraints;
use super::{Plan, Situation, definitions};
use crate::export::Type;
use crate::json::{items, text};
use crate::marks::{BROUGHT, hash};

/// By type, the names of the fields that take the export's values.
pub type FieldNames = HashMap<String, HashSet<String>>;

pub fn merge(situation: &Situation, constraints: &Constraints, plan: &mut Plan) -> FieldNames {
    let export = &situation.export;
    if situation.is_main() {
        let present = situation.site.components();
        for own in &export.components {
            let item = format!("components/{}", own.name);
            let theirs = definitions::of_fields(&item, &own.fields, constraints, plan);
            let ours = present
                .get(&own.name)
                .filter(|component| !component.retired);
            let ours = ours.map(|component| &component.fields);
            if ours.is_none() && situation.earlier(&item).is_some() && !situation.overwrite {
                plan.skip_gone(&item);
            } else if let Some(fields) = merged(situation, item, ours, theirs, plan) {
                plan.bundle.add_component(&own.name, fields);
            }
        }
    }
    let mut names = FieldNames::new();
    for own in &export.types {
        let definition = merge_type(situation, own, constraints, plan);
        let marks = situation.earlier(&format!("schema/{}", own.slug));
        let mut writable = HashSet::new();
        for field in items(&definition["fields"]) {
            let name = text(&field["name"]);
            // What is private there must not be delivered through a field that the site had.
            let is_private_there = own.field(name).is_some_and(|theirs| theirs.private);
            let is_brought = marks.is_some_and(|marks| marks.contains_key(name));
            if field["private"] == true || !is_private_there || is_brought {
                writable.insert(name.to_owned());
            }
        }
        names.insert(own.slug.clone(), writable);
    }
    names
}

/// Gives the definition that the type will have.
fn merge_type(
    situation: &Situation,
    own: &Type,
    constraints: &Constraints,
    plan: &mut Plan,
) -> Value {
    let item = format!("schema/{}", own.slug);
    let present = situation.site.content_type(&own.slug);
    let mut definition = match present {
        Some(present) => present.definition(),
        None => json!({"description": own.description}),
    };
    if !situation.is_main() {
        return definition;
    }
    if situation.is_type_gone(&own.slug) {
        plan.skip_gone(&item);
        return definition;
    }
    let theirs = definitions::of_fields(&item, &own.fields, constraints, plan);
    if let Some(fields) = merged(situation, item, definition.get("fields"), theirs, plan) {
        definition["fields"] = fields;
        let name = present.map_or(&own.name, |present| &present.name);
        plan.bundle.add_type(&own.slug, name, definition.clone());
    }
    definition
}

/// The fields as they should be, unless they are so already.
fn merged(
    situation: &Situation,
    item: String,
    ours: Option<&Value>,
    theirs: Vec<Value>,
    plan: &mut Plan,
) -> Option<Value> {
    let mut marks = situation.earlier(&item).cloned().unwrap_or_default();
    marks.insert(BROUGHT.to_owned(), String::new());
    let mut fields = ours.and_then(Value::as_array).cloned().unwrap_or_default();
    let mut is_changed = ours.is_none();
    for field in theirs {
        let name = field["name"].as_str().unwrap_or_default();
        let now = hash(&field);
        let present = fields.iter().find(|own| own["name"] == name);
        if !marks.contains_key(name) && present.is_some() {
            // It is the site's own, and stays as it is.
            continue;
        }
        if situation.export.infers_types && present.is_some_and(|own| is_narrower(&field, own)) {
            continue;
        }
        let earlier = marks.insert(name.to_owned(), now.clone());
        match fields.iter_mut().find(|own| own["name"] == name) {
            Some(own) if earlier.as_ref().is_some_and(|earlier| *earlier != now) => *own = field,
            None if earlier.is_none() || situation.overwrite => fields.push(field),
            // It is unchanged there, or was removed here.
            _ => continue,
        }
        is_changed = true;
    }
    if !is_changed {
        return None;
    }
    plan.marks.insert(item, marks);
    Some(fields.into())
}

/// Whether the entries that an export lacks might not fit, or be shown though they are private.
fn is_narrower(theirs: &Value, ours: &Value) -> bool {
    let breadth = |field: &Value| {
        ["markdown", "json"]
            .iter()
            .position(|it| field["type"] == *it)
    };
    let own_targets = targets_in(ours);
    let targets = targets_in(theirs);
    breadth(theirs) < breadth(ours)
        || (ours["private"] == true && theirs["private"] != true)
        || (targets.is_subset(&own_targets) && targets != own_targets)
}

/// The types that its references to several may lead to, at any depth.
fn targets_in(field: &Value) -> HashSet<&str> {
    let mut targets = HashSet::new();
    let mut fields = vec![field];
    while let Some(field) = fields.pop() {
        let settings = &field["settings"];
        targets.extend(items(&settings["targets"]).iter().map(text));
        fields.extend(settings.get("of"));
        fields.extend(items(&settings["fields"]));
    }
    targets
}
