//! Lists of fields as JSON, at any depth. A kind of block counts as a field. Whatever is malformed
//! is passed over here, and refused when the definition is read.

mod differences;
mod overlay;

use std::collections::BTreeSet;

use serde_json::{Value, json};

pub use self::differences::describe;
pub use self::overlay::Overlay;

const RENAMED_FROM: &str = "renamed_from";

/// The site's field that this one continues.
fn predecessor<'a>(field: &Value, fields: &[Value], live: &'a [Value]) -> Option<&'a Value> {
    if let Some(old) = former_name(field) {
        return named(live, old);
    }
    let is_given_up = fields.iter().any(|it| former_name(it) == Some(name(field)));
    named(live, name(field)).filter(|_| !is_given_up)
}

/// Gives each field of `body` the `renamed_from` of its namesake in `source`.
pub fn copy_hints(body: &mut Value, source: &Value) {
    if let Some(Value::Array(fields)) = body.get_mut("fields") {
        copy_hints_at(fields, top_level(source));
    }
}

fn copy_hints_at(fields: &mut [Value], source: &[Value]) {
    for field in fields {
        let Some(namesake) = named(source, name(field)) else {
            continue;
        };
        if let Some(old) = former_name(namesake)
            && let Some(object) = field.as_object_mut()
        {
            // Just after the name, which the site puts first.
            object.shift_insert(1, RENAMED_FROM.to_owned(), json!(old));
        }
        if let Some(inner) = members_mut(field) {
            copy_hints_at(inner, members(namesake));
        }
    }
}

pub fn without_hints(body: &Value) -> Value {
    rewritten(body, &mut |level| level.iter_mut().for_each(remove_hint))
}

pub fn has_hints(body: &Value) -> bool {
    without_hints(body) != *body
}

/// The body as it was before its renames, with each `renamed_from` pointing forwards. A rename
/// whose old name another field has taken is left out, since that name then means the other field.
pub fn reversed(body: &Value) -> Value {
    rewritten(body, &mut |level| {
        let names: BTreeSet<String> = level.iter().map(|it| name(it).to_owned()).collect();
        for field in level {
            let old = former_name(field).filter(|old| !names.contains(*old));
            match old.map(str::to_owned) {
                Some(old) => {
                    field[RENAMED_FROM] = json!(name(field));
                    field["name"] = json!(old);
                }
                None => remove_hint(field),
            }
        }
    })
}

/// The names of the components that the body uses directly.
pub fn components_used(body: &Value) -> BTreeSet<String> {
    let mut used = BTreeSet::new();
    rewritten(body, &mut |level| {
        for field in level {
            let (inner, _) = innermost(field);
            let component = inner["use"].as_str().or(inner["settings"]["use"].as_str());
            used.extend(component.map(str::to_owned));
        }
    });
    used
}

/// A copy of the body, after `change` has had every list of fields in it.
fn rewritten(body: &Value, change: &mut dyn FnMut(&mut [Value])) -> Value {
    fn visit(level: &mut [Value], change: &mut dyn FnMut(&mut [Value])) {
        change(level);
        for inner in level.iter_mut().filter_map(members_mut) {
            visit(inner, change);
        }
    }
    let mut copy = body.clone();
    if let Some(Value::Array(fields)) = copy.get_mut("fields") {
        visit(fields, change);
    }
    copy
}

fn top_level(body: &Value) -> &[Value] {
    body["fields"].as_array().map_or(&[], Vec::as_slice)
}

fn name(field: &Value) -> &str {
    field["name"].as_str().unwrap_or_default()
}

fn former_name(field: &Value) -> Option<&str> {
    field[RENAMED_FROM].as_str()
}

fn remove_hint(field: &mut Value) {
    if former_name(field).is_some()
        && let Some(object) = field.as_object_mut()
    {
        object.shift_remove(RENAMED_FROM);
    }
}

fn named<'a>(fields: &'a [Value], wanted: &str) -> Option<&'a Value> {
    fields.iter().find(|field| name(field) == wanted)
}

/// The field itself or, for a list, the field of its items; and a JSON pointer to that.
fn innermost(mut field: &Value) -> (&Value, String) {
    let mut place = String::new();
    while field["settings"]["of"].is_object() {
        field = &field["settings"]["of"];
        place += "/settings/of";
    }
    (field, place)
}

fn place_of_members(field: &Value) -> Option<String> {
    let (inner, place) = innermost(field);
    let mut lists = ["/settings/blocks", "/settings/fields", "/fields"].into_iter();
    let list = lists.find(|list| inner.pointer(list).is_some_and(Value::is_array))?;
    Some(place + list)
}

fn holds_blocks(field: &Value) -> bool {
    place_of_members(field).is_some_and(|place| place.ends_with("/blocks"))
}

fn members(field: &Value) -> &[Value] {
    let list = place_of_members(field).and_then(|place| field.pointer(&place)?.as_array());
    list.map_or(&[], Vec::as_slice)
}

fn members_mut(field: &mut Value) -> Option<&mut Vec<Value>> {
    let place = place_of_members(field)?;
    field.pointer_mut(&place)?.as_array_mut()
}
