//! The site's settings as JSON: what a file lacks, and the patch that leads to it.

use fluentcms_core::fault::child_path;
use serde_json::{Map, Value, json};

const LOCALES: &str = "locales";

/// Gives the paths of the site's settings that the file lacks, and puts them back unless they are
/// to be deleted. The base locale always stays.
pub fn lay(body: &mut Value, live: &Value, deletes: bool) -> Vec<String> {
    let mut missing = Vec::new();
    let mut whole = body.clone();
    put_back(&mut whole, live, "", &mut missing);
    if !deletes {
        *body = whole;
    } else if body[LOCALES].is_null()
        && let Some(base) = live[LOCALES].get(0)
        && let Some(members) = body.as_object_mut()
    {
        members.insert(LOCALES.to_owned(), json!([{"code": base["code"]}]));
    }
    missing
}

fn put_back(given: &mut Value, live: &Value, path: &str, missing: &mut Vec<String>) {
    match (given, live) {
        (given @ Value::Null, _) => {
            missing.push(path.to_owned());
            *given = live.clone();
        }
        (Value::Object(given), Value::Object(live)) => {
            for (name, old) in live {
                // A locale's code may be written in another case.
                let written = given.keys().find(|key| key.eq_ignore_ascii_case(name));
                let key = written.unwrap_or(name).clone();
                let member = given.entry(key).or_insert(Value::Null);
                put_back(member, old, &child_path(path, name), missing);
            }
        }
        (Value::Array(given), Value::Array(live)) => put_back_locales(given, live, missing),
        _ => {}
    }
}

/// Each goes after the locale that it follows on the site.
fn put_back_locales(given: &mut Vec<Value>, live: &[Value], missing: &mut Vec<String>) {
    let mut next = 0;
    for old in live {
        let is_same = |locale: &Value| code(locale).eq_ignore_ascii_case(code(old));
        match given.iter().position(is_same) {
            Some(index) => next = index + 1,
            None => {
                missing.push(child_path(LOCALES, code(old)));
                given.insert(next, old.clone());
                next += 1;
            }
        }
    }
}

fn code(locale: &Value) -> &str {
    locale["code"].as_str().unwrap_or_default()
}

/// A JSON merge patch that names only what differs, so that the set merges with others.
pub fn patch(wanted: &Value, live: &Value) -> Value {
    let Value::Object(old) = live else {
        return wanted.clone();
    };
    let empty = Map::new();
    let new = match wanted {
        Value::Object(new) => new,
        // A scoped key may not clear `types` as a whole.
        Value::Null => &empty,
        _ => return wanted.clone(),
    };
    let mut members = Map::new();
    for name in new.keys().chain(old.keys()) {
        if wanted[name] != live[name] {
            members.insert(name.clone(), patch(&wanted[name], &live[name]));
        }
    }
    members.into()
}

/// What a patch does to the site's settings, in words.
pub fn describe(patch: &Value, live: &Value) -> Vec<String> {
    let mut changes = Vec::new();
    describe_at(patch, live, "", &mut changes);
    changes
}

fn describe_at(patch: &Value, live: &Value, path: &str, changes: &mut Vec<String>) {
    match patch {
        Value::Object(members) => {
            for (name, member) in members {
                describe_at(member, &live[name], &child_path(path, name), changes);
            }
        }
        Value::Null => changes.push(format!("delete `{path}`")),
        Value::Array(locales) => {
            changes.push(format!("set `{path}` to {patch}"));
            for old in live.as_array().into_iter().flatten() {
                if locales.iter().all(|locale| code(locale) != code(old)) {
                    changes.push(format!("delete `{}`", child_path(path, code(old))));
                }
            }
        }
        _ => changes.push(format!("set `{path}` to {patch}")),
    }
}
