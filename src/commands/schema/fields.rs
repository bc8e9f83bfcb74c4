//! Lists of fields as JSON, at any depth. A kind of block counts as a field. Whatever is malformed
//! is passed over here, and refused when the definition is read.

use std::collections::BTreeSet;

use fluentcms_core::fault::child_path;
use fluentcms_tools::{Code, Fault};
use serde_json::{Value, json};

const RENAMED_FROM: &str = "renamed_from";

/// What came of laying a file's fields over the site's.
#[derive(Default)]
pub struct Overlay {
    /// Otherwise what the file lacks is put back.
    pub deletes: bool,
    /// The paths of the site's fields that the file lacks.
    pub missing: Vec<String>,
    pub notes: Vec<String>,
    pub faults: Vec<Fault>,
}

impl Overlay {
    /// Leaves `renamed_from` only where the rename is still to be made, since the site refuses any
    /// other. `live` is absent where the site has no such list.
    pub fn lay(&mut self, body: &mut Value, live: Option<&Value>) {
        if let Some(Value::Array(fields)) = body.get_mut("fields") {
            self.lay_level(fields, live.map_or(&[], top_level), "");
        }
    }

    fn lay_level(&mut self, fields: &mut Vec<Value>, live: &[Value], parent: &str) {
        let pending = pending_renames(fields, live);
        for (index, field) in fields.iter().enumerate() {
            if !pending.contains(&index) {
                self.doubt_rename(field, fields, live, parent);
            }
        }
        for (index, field) in fields.iter_mut().enumerate() {
            if !pending.contains(&index) && former_name(field).is_some() {
                remove_hint(field);
            }
        }
        let earlier: Vec<Option<&Value>> = fields
            .iter()
            .map(|field| predecessor(field, fields, live))
            .collect();
        for (field, earlier) in fields.iter_mut().zip(&earlier) {
            let path = child_path(parent, name(field));
            let earlier = earlier.filter(|earlier| holds_blocks(earlier) == holds_blocks(field));
            if let Some(inner) = members_mut(field) {
                self.lay_level(inner, earlier.map_or(&[], members), &path);
            }
        }
        self.put_back(fields, earlier, live, parent);
    }

    /// Each goes after the field that it follows on the site.
    fn put_back<'a>(
        &mut self,
        fields: &mut Vec<Value>,
        mut earlier: Vec<Option<&'a Value>>,
        live: &'a [Value],
        parent: &str,
    ) {
        let mut next = 0;
        for old in live {
            let is_old = |each: &Option<&Value>| each.map(name) == Some(name(old));
            if let Some(index) = earlier.iter().position(is_old) {
                next = index + 1;
                continue;
            }
            self.missing.push(child_path(parent, name(old)));
            if !self.deletes {
                fields.insert(next, old.clone());
                earlier.insert(next, Some(old));
                next += 1;
            }
        }
    }

    /// For a `renamed_from` that will not be sent. Usually its rename is live already.
    fn doubt_rename(&mut self, field: &Value, fields: &[Value], live: &[Value], parent: &str) {
        let Some(old) = former_name(field).filter(|old| *old != name(field)) else {
            return;
        };
        let path = child_path(parent, name(field));
        if named(live, old).is_none() {
            if !live.is_empty() && named(live, name(field)).is_none() {
                self.notes.push(format!(
                    "`{path}` is renamed from `{old}`, which the site lacks, so it starts empty."
                ));
            }
            return;
        }
        let mut others = fields.iter().filter(|other| name(other) != name(field));
        let is_spoken_for = others.any(|it| name(it) == old || former_name(it) == Some(old));
        let message = if is_in_a_circle(field, fields) {
            format!(
                "`{path}` and `{old}` trade names, and nothing shows whether they have done so \
                 already. Rename one to a third name first, and publish that."
            )
        } else if !is_spoken_for {
            format!(
                "`{path}` is renamed from `{old}`, and the site has both. Remove `renamed_from`, \
                 or first delete `{path}` in a push of its own."
            )
        } else {
            return;
        };
        let fault = Fault::of(Code::DefinitionMalformed, message);
        self.faults.push(fault.at(format!("{path}.{RENAMED_FROM}")));
    }
}

/// The positions of the fields whose old names the site has, and whose new ones it lacks or is
/// about to give up.
fn pending_renames(fields: &[Value], live: &[Value]) -> BTreeSet<usize> {
    let mut pending = BTreeSet::new();
    let mut vacated = BTreeSet::new();
    loop {
        let count = pending.len();
        for (index, field) in fields.iter().enumerate() {
            if let Some(old) = former_name(field)
                && named(live, old).is_some()
                && (vacated.contains(name(field)) || named(live, name(field)).is_none())
            {
                pending.insert(index);
                vacated.insert(old);
            }
        }
        if pending.len() == count {
            return pending;
        }
    }
}

fn is_in_a_circle(start: &Value, fields: &[Value]) -> bool {
    let mut field = start;
    for _ in fields {
        match former_name(field).and_then(|old| named(fields, old)) {
            Some(next) if name(next) == name(start) => return true,
            Some(next) => field = next,
            None => break,
        }
    }
    false
}

/// The site's field that this one continues.
fn predecessor<'a>(field: &Value, fields: &[Value], live: &'a [Value]) -> Option<&'a Value> {
    if let Some(old) = former_name(field) {
        return named(live, old);
    }
    let is_given_up = fields.iter().any(|it| former_name(it) == Some(name(field)));
    named(live, name(field)).filter(|_| !is_given_up)
}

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

#[cfg(test)]
mod tests {
    use super::*;

    /// `b<a` is the field `b`, renamed from `a`.
    fn body(fields: &str) -> Value {
        let field = |text: &str| match text.split_once('<') {
            Some((name, old)) => json!({"name": name, "renamed_from": old}),
            None => json!({"name": text}),
        };
        json!({"fields": fields.split_whitespace().map(field).collect::<Vec<_>>()})
    }

    #[test]
    fn a_rename_is_sent_once_and_what_is_missing_keeps_its_place() {
        for (file, live, sent, missing) in [
            ("b<a", "a", "b<a", ""),
            ("b<a", "b", "b", ""),
            ("b<a", "", "b", ""),
            ("a<a", "a", "a", ""),
            ("b<a a", "a", "b<a a", ""),
            ("b<a a", "b a", "b a", ""),
            ("b<a c<b", "a b", "b<a c<b", ""),
            ("b<a c<b", "b c", "b c", ""),
            ("b<a d<a", "b a", "b d<a", ""),
            ("new c<b", "a b x y", "a new c<b x y", "a x y"),
        ] {
            let mut overlay = Overlay::default();
            let mut laid = body(file);
            overlay.lay(&mut laid, Some(&body(live)));
            assert_eq!(laid, body(sent), "{file} over {live}");
            assert_eq!(overlay.missing.join(" "), missing, "{file} over {live}");
            assert_eq!(overlay.faults, [], "{file} over {live}");
        }
    }

    #[test]
    fn a_rename_that_could_mean_two_things_is_refused() {
        for (file, live, says) in [
            ("a<b b<a", "a b", "trade names"),
            ("b<a", "a b", "has both"),
        ] {
            let mut overlay = Overlay::default();
            overlay.lay(&mut body(file), Some(&body(live)));
            assert!(overlay.faults[0].message.contains(says), "{file}");
        }
    }
}
