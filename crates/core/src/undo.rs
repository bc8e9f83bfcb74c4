//! What it takes to undo one item's change, keeping whatever else has changed since.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::entry::EntryDoc;
use crate::fault::{child_path, quote};
use crate::field_types::FieldTypes;
use crate::hidden::SETTINGS;
use crate::item::Doc;
use crate::locale::{Slot, path_in};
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
        let mut undoing = Undoing {
            overwrite,
            conflicts: Vec::new(),
        };
        let doc = match (self.before, self.after, self.now) {
            _ if self.is_of_settings() && self.now != self.after => Some(undoing.settings(self)),
            (Some(Doc::Entry(before)), Some(Doc::Entry(after)), Some(Doc::Entry(now))) => {
                let doc = undoing.entry(before, after, now, self.content_type);
                Some(Doc::Entry(Arc::new(doc)))
            }
            (Some(Doc::Schema(before)), Some(Doc::Schema(after)), Some(Doc::Schema(now))) => {
                let stored = undoing.json(
                    "",
                    &before.to_stored(),
                    &after.to_stored(),
                    &now.to_stored(),
                );
                let content_type = ContentType::from_stored(&now.slug, stored, field_types);
                Some(Doc::Schema(Arc::new(content_type)))
            }
            _ => undoing.whole(self).cloned(),
        };
        Undo {
            doc,
            conflicts: undoing.conflicts,
        }
    }

    fn is_of_settings(&self) -> bool {
        self.content_type
            .is_some_and(|content_type| *content_type.slug == *SETTINGS)
    }
}

/// An undo under way.
struct Undoing {
    overwrite: bool,
    conflicts: Vec<(String, String)>,
}

impl Undoing {
    /// For what is not undone in parts: a rule, or an item that is absent at some point.
    fn whole<'a>(&mut self, history: &History<'a>) -> Option<&'a Doc> {
        if history.now == history.after || history.now == history.before {
            return history.before;
        }
        let since = if history.now.is_none() {
            "It has been deleted since."
        } else if history.after.is_none() {
            "It has been created again since."
        } else {
            "It has been changed since."
        };
        self.conflicts.push((String::new(), since.to_owned()));
        if self.overwrite {
            history.before
        } else {
            history.now
        }
    }

    /// Setting by setting, also where the change made the site's first.
    fn settings(&mut self, history: &History) -> Doc {
        let [before, after, now] =
            [history.before, history.after, history.now].map(|doc| match doc {
                Some(Doc::Entry(doc)) => doc.clone(),
                _ => Arc::default(),
            });
        let (mut doc, contested) = before.merged(&after, &now);
        for path in contested {
            let value = |doc: &EntryDoc| doc.values.get(&path).cloned().unwrap_or_default();
            self.conflict(&path, &value(&before), &value(&now));
            if !self.overwrite {
                doc.take_field(&now, &path);
            }
        }
        Doc::Entry(Arc::new(doc))
    }

    fn entry(
        &mut self,
        before: &EntryDoc,
        after: &EntryDoc,
        now: &EntryDoc,
        content_type: Option<&ContentType>,
    ) -> EntryDoc {
        let (mut doc, contested) = before.merged(after, now);
        for id in contested {
            let slot = Slot::parse(&id);
            if let Some(content_type) = content_type
                && let Some(field) = content_type.field_by_id(slot.field)
            {
                let old = before.value_in_slot(field, &id).unwrap_or_default();
                let current = now.value_in_slot(field, &id).unwrap_or_default();
                self.conflict(&path_in(&field.name, slot.tag), &old, &current);
            } else {
                self.conflict("a removed field", &Value::Null, &Value::Null);
            }
            if !self.overwrite {
                doc.take_field(now, &id);
            }
        }
        doc
    }

    /// Undoes a change to a stored definition, key by key and field by field. Null is absence.
    fn json(&mut self, path: &str, before: &Value, after: &Value, now: &Value) -> Value {
        if before == after || now == before {
            return now.clone();
        }
        if now == after {
            return before.clone();
        }
        if is_object(path, before) && is_object(path, after) && is_object(path, now) {
            return self.members(path, before, after, now);
        }
        if let Some(order) = field_order(before, after, now) {
            return self.fields(path, &order, before, after, now);
        }
        self.conflict(path, before, now);
        if self.overwrite {
            before.clone()
        } else {
            now.clone()
        }
    }

    fn members(&mut self, path: &str, before: &Value, after: &Value, now: &Value) -> Value {
        let removed = keys(before).filter(|key| now.get(key).is_none());
        let mut members = Map::new();
        for key in keys(now).chain(removed) {
            let path = if key == "definition" {
                path.to_owned()
            } else {
                child_path(path, key)
            };
            let undone = self.json(&path, &before[key], &after[key], &now[key]);
            if !undone.is_null() {
                members.insert(key.clone(), undone);
            }
        }
        members.into()
    }

    fn fields(
        &mut self,
        path: &str,
        order: &[&str],
        before: &Value,
        after: &Value,
        now: &Value,
    ) -> Value {
        let mut fields = Vec::new();
        for id in order {
            let before = field_with_id(before, id);
            let after = field_with_id(after, id);
            let now = field_with_id(now, id);
            let latest_name = [now, after, before]
                .into_iter()
                .find_map(|field| field["name"].as_str());
            let path = child_path(path, latest_name.unwrap_or_default());
            let undone = self.json(&path, before, after, now);
            if !undone.is_null() {
                fields.push(undone);
            }
        }
        fields.into()
    }

    fn conflict(&mut self, path: &str, before: &Value, now: &Value) {
        let message = format!(
            "`{path}` has changed since: it is {}, and a revert would make it {}.",
            show(now),
            show(before)
        );
        self.conflicts.push((path.to_owned(), message));
    }
}

fn show(value: &Value) -> String {
    if value.is_null() {
        "empty".to_owned()
    } else {
        quote(value)
    }
}

/// A field's settings are left out when there are none.
fn is_object(path: &str, value: &Value) -> bool {
    value.is_object() || (value.is_null() && path.ends_with(".settings"))
}

fn keys(value: &Value) -> impl Iterator<Item = &String> {
    value.as_object().into_iter().flat_map(Map::keys)
}

/// The ids of the fields of `before` and `now`, in the old order unless the list has changed since.
/// `None` unless all three are lists of fields.
fn field_order<'a>(before: &'a Value, after: &'a Value, now: &'a Value) -> Option<Vec<&'a str>> {
    let before = field_ids(before)?;
    let after = field_ids(after)?;
    let now = field_ids(now)?;
    let (mut order, others) = if after == now {
        (before, now)
    } else {
        (now, before)
    };
    for (index, id) in others.into_iter().enumerate() {
        if !order.contains(&id) {
            order.insert(index.min(order.len()), id);
        }
    }
    Some(order)
}

fn field_with_id<'a>(list: &'a Value, id: &str) -> &'a Value {
    let mut fields = list.as_array().into_iter().flatten();
    fields
        .find(|field| field["id"] == id)
        .unwrap_or(&Value::Null)
}

/// The ids in a list of fields; `None` for any other value.
fn field_ids(list: &Value) -> Option<Vec<&str>> {
    list.as_array()?
        .iter()
        .map(|field| field.get("name").and(field["id"].as_str()))
        .collect()
}
