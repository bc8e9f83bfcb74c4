//! What it takes to undo one item's change, keeping whatever else has changed since.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::entry::EntryDoc;
use crate::fault::{child_path, quote};
use crate::field_types::FieldTypes;
use crate::item::Doc;
use crate::schema::ContentType;

/// An item as it was before the change, as the change left it, and as it is now. `None` is absence.
pub struct History<'a> {
    pub before: Option<&'a Doc>,
    pub after: Option<&'a Doc>,
    pub now: Option<&'a Doc>,
    /// An entry's type, for naming its fields.
    pub content_type: Option<&'a ContentType>,
}

pub struct Undo {
    pub doc: Option<Doc>,
    /// Each place that has changed again since: its path, and a sentence with both values.
    pub conflicts: Vec<(String, String)>,
}

impl History<'_> {
    /// Where a place has changed again since, `overwrite` says whether it too goes back.
    pub fn undo(&self, overwrite: bool, field_types: &FieldTypes) -> Undo {
        let mut conflicts = Vec::new();
        let doc = match (self.before, self.after, self.now) {
            (Some(Doc::Entry(before)), Some(Doc::Entry(after)), Some(Doc::Entry(now))) => {
                Some(Doc::Entry(Arc::new(self.undo_entry(
                    [before, after, now],
                    overwrite,
                    &mut conflicts,
                ))))
            }
            (Some(Doc::Schema(before)), Some(Doc::Schema(after)), Some(Doc::Schema(now))) => {
                let [old, new, current] = [before, after, now].map(|each| each.to_stored());
                let stored = undo_json("", [&old, &new, &current], overwrite, &mut conflicts);
                Some(Doc::Schema(Arc::new(ContentType::from_stored(
                    &now.slug,
                    stored,
                    field_types,
                ))))
            }
            (before, after, now) if now == after || now == before => before.cloned(),
            (before, after, now) => {
                let since = match (after, now) {
                    (_, None) => "It has been deleted since.",
                    (None, _) => "It has been created again since.",
                    _ => "It has been changed since.",
                };
                conflicts.push((String::new(), since.to_owned()));
                if overwrite {
                    before.cloned()
                } else {
                    now.cloned()
                }
            }
        };
        Undo { doc, conflicts }
    }

    fn undo_entry(
        &self,
        [before, after, now]: [&EntryDoc; 3],
        overwrite: bool,
        conflicts: &mut Vec<(String, String)>,
    ) -> EntryDoc {
        let (mut doc, contested) = before.merged(after, now);
        for id in contested {
            let field = self
                .content_type
                .and_then(|content_type| content_type.field_by_id(&id));
            let [old, current] = [before, now]
                .map(|doc| field.and_then(|field| doc.value(field)).unwrap_or_default());
            conflicts.push(conflict(
                field.map_or("a removed field", |field| &field.name),
                &old,
                &current,
            ));
            if !overwrite {
                doc.take_field(now, &id);
            }
        }
        doc
    }
}

fn conflict(path: &str, before: &Value, now: &Value) -> (String, String) {
    let [before, now] = [before, now].map(|value| {
        if value.is_null() {
            "empty".to_owned()
        } else {
            quote(value)
        }
    });
    (
        path.to_owned(),
        format!("`{path}` has changed since: it is {now}, and a revert would make it {before}."),
    )
}

/// Undoes a change to a stored definition, key by key and field by field. Null is absence.
fn undo_json(
    path: &str,
    sides: [&Value; 3],
    overwrite: bool,
    conflicts: &mut Vec<(String, String)>,
) -> Value {
    let [before, after, now] = sides;
    if before == after || now == before {
        return now.clone();
    } else if now == after {
        return before.clone();
    }
    let no_settings = Map::new();
    let members = sides.map(|side| {
        side.as_object()
            .or((side.is_null() && path.ends_with(".settings")).then_some(&no_settings))
    });
    if let [Some(old), Some(_), Some(current)] = members {
        let keys = current
            .keys()
            .chain(old.keys().filter(|key| !current.contains_key(*key)));
        let undone = keys.map(|key| {
            let path = if key == "definition" {
                path.to_owned()
            } else {
                child_path(path, key)
            };
            (
                key.clone(),
                undo_json(&path, sides.map(|side| &side[key]), overwrite, conflicts),
            )
        });
        return undone
            .filter(|(_, value)| !value.is_null())
            .collect::<Map<_, _>>()
            .into();
    }
    if let [Some(old), Some(new), Some(current)] = sides.map(field_ids).each_ref() {
        let mut order = if new == current {
            old.clone()
        } else {
            current.clone()
        };
        for (index, id) in old.iter().enumerate().chain(current.iter().enumerate()) {
            if !order.contains(id) {
                order.insert(index.min(order.len()), id);
            }
        }
        let undone = order.into_iter().map(|id| {
            let fields = sides.map(|side| {
                side.as_array()
                    .into_iter()
                    .flatten()
                    .find(|each| each["id"] == id)
                    .unwrap_or(&Value::Null)
            });
            let name = fields
                .iter()
                .rev()
                .find_map(|field| field["name"].as_str())
                .unwrap_or_default();
            undo_json(&child_path(path, name), fields, overwrite, conflicts)
        });
        return undone.filter(|field| !field.is_null()).collect();
    }
    conflicts.push(conflict(path, before, now));
    if overwrite {
        before.clone()
    } else {
        now.clone()
    }
}

/// The ids in a list of fields; `None` for any other value.
fn field_ids(list: &Value) -> Option<Vec<&str>> {
    list.as_array()?
        .iter()
        .map(|field| field.get("name").and(field["id"].as_str()))
        .collect()
}
