//! Says in words how a file's fields differ from the site's.

use std::collections::BTreeSet;

use fluentcms_core::fault::child_path;
use serde_json::Value;

use super::{members, members_mut, name, place_of_members, predecessor, remove_hint, top_level};

/// What changes, in words. Both bodies are in their normal form, but for `renamed_from`.
pub fn describe(body: &Value, live: &Value) -> Vec<String> {
    let mut changes = Vec::new();
    for member in ["name", "entity", "description", "preview_url"] {
        if body[member] != live[member] {
            changes.push(format!("change its {member}"));
        }
    }
    describe_level(top_level(body), top_level(live), "", &mut changes);
    changes
}

fn describe_level(fields: &[Value], live: &[Value], parent: &str, changes: &mut Vec<String>) {
    let mut continued = Vec::new();
    for field in fields {
        let path = child_path(parent, name(field));
        let Some(old) = predecessor(field, fields, live) else {
            changes.push(format!("add `{path}`"));
            continue;
        };
        continued.push(name(old));
        if name(old) != name(field) {
            let old_path = child_path(parent, name(old));
            changes.push(format!("rename `{old_path}` to `{}`", name(field)));
        }
        let differences = differences(&attributes(field), &attributes(old));
        if !differences.is_empty() {
            changes.push(format!("change `{path}`: {}", differences.join(", ")));
        }
        if place_of_members(field).is_some() && place_of_members(old).is_some() {
            describe_level(members(field), members(old), &path, changes);
        }
    }
    let (staying, gone): (Vec<&str>, Vec<&str>) =
        live.iter().map(name).partition(|it| continued.contains(it));
    for old in gone {
        changes.push(format!("delete `{}`", child_path(parent, old)));
    }
    if staying != continued {
        changes.push(match parent {
            "" => "reorder the fields".to_owned(),
            _ => format!("reorder the fields of `{parent}`"),
        });
    }
}

/// Between two fields' attributes, such as `no longer private` and `its settings`.
fn differences(new: &Value, old: &Value) -> Vec<String> {
    let sides = [new, old].into_iter().filter_map(Value::as_object);
    let names: BTreeSet<&String> = sides.flat_map(|side| side.keys()).collect();
    let mut differences = Vec::new();
    for name in names.into_iter().filter(|name| new[name] != old[name]) {
        differences.push(match name.as_str() {
            "default" => "its default".to_owned(),
            _ if new[name] == true => format!("now {name}"),
            _ if old[name] == true => format!("no longer {name}"),
            _ => format!("its {name}"),
        });
    }
    differences
}

/// The field without its name and the fields in it.
fn attributes(field: &Value) -> Value {
    let mut bare = field.clone();
    if let Some(inner) = members_mut(&mut bare) {
        inner.clear();
    }
    if let Some(object) = bare.as_object_mut() {
        object.shift_remove("name");
    }
    remove_hint(&mut bare);
    bare
}
