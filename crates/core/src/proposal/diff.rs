//! What a set changes, field by field.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Effect, Kind, Proposal};
use crate::entry::{Entry, Fact};
use crate::fault::child_path;
use crate::item::{EntryId, ItemId};
use crate::schema::{ContentType, Field, FieldId, Shape};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ItemDiff {
    pub item: ItemId,
    pub kind: Kind,
    pub changes: Vec<Change>,
}

/// Null stands for "empty" on either side.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub path: String,
    pub before: Value,
    pub after: Value,
    /// Present when an entity's record for the field changes, with or without the value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fact: Option<FactChange>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FactChange {
    pub before: Option<Fact>,
    pub after: Option<Fact>,
}

impl Change {
    pub(super) fn new(path: &str, before: Value, after: Value) -> Self {
        Self {
            path: path.to_owned(),
            before,
            after,
            fact: None,
        }
    }
}

/// One changed field of an entry, read on each side under that side's schema.
pub(crate) struct FieldChange<'a> {
    pub field: &'a Field,
    pub before: &'a Value,
    pub after: &'a Value,
    pub facts: [Option<&'a Fact>; 2],
}

impl Proposal {
    pub fn diff(&self, effect: &Effect) -> ItemDiff {
        let mut changes = Vec::new();
        match &effect.item {
            ItemId::Entry(id) => {
                let [before, after] = self.sides(id);
                changes = entry_changes(before, after, |_| true);
            }
            ItemId::Rule(_) => {
                let [before, after] = self
                    .rule_sides(effect)
                    .map(|side| side.as_object().cloned().unwrap_or_default());
                diff_members("", &before, &after, &mut changes);
            }
            ItemId::Schema(slug) => {
                let (before, after) = (
                    self.before.content_type(slug),
                    self.after.content_type(slug),
                );
                diff_type(
                    before.map(|each| &**each),
                    after.map(|each| &**each),
                    &mut changes,
                );
            }
        }
        ItemDiff {
            item: effect.item.clone(),
            kind: effect.kind,
            changes,
        }
    }

    /// A rule's definition before and after the set.
    pub(super) fn rule_sides(&self, effect: &Effect) -> [Value; 2] {
        let rules = [&self.before, &self.after]
            .map(|site| site.item(&effect.item).and_then(|each| each.version.rule()));
        rules.map(|rule| json!(rule.map(|rule| &rule.definition)))
    }

    /// An entry before and after the set.
    pub fn sides(&self, id: &EntryId) -> [Option<&Entry>; 2] {
        [&self.before, &self.after].map(|site| site.entry(id).map(|entry| &**entry))
    }
}

/// How an entry differs between two versions, in the fields that are `wanted`.
pub fn entry_changes(
    before: Option<&Entry>,
    after: Option<&Entry>,
    wanted: impl Fn(&Field) -> bool,
) -> Vec<Change> {
    let mut changes = Vec::new();
    for FieldChange {
        field,
        before,
        after,
        facts: [old, new],
    } in field_changes(before, after)
        .into_iter()
        .filter(|each| wanted(each.field))
    {
        let first = changes.len();
        diff_value(field, &field.name, before, after, &mut changes);
        if old != new {
            if changes.len() == first {
                changes.push(Change::new(&field.name, before.clone(), after.clone()));
            }
            changes[first].fact = Some(FactChange {
                before: old.cloned(),
                after: new.cloned(),
            });
        }
    }
    changes
}

pub(crate) fn field_changes<'a>(
    before: Option<&'a Entry>,
    after: Option<&'a Entry>,
) -> Vec<FieldChange<'a>> {
    let docs = [before, after].map(|side| side.and_then(|entry| entry.published.version.entry()));
    // A new or deleted entry is shown whole, with what it reads from defaults.
    let changed = docs[0]
        .zip(docs[1])
        .map(|(old, new)| old.changed_fields(new));
    let fields = after
        .or(before)
        .into_iter()
        .flat_map(|entry| &entry.content_type.fields);
    fields
        .filter(|field| {
            changed
                .as_ref()
                .is_none_or(|changed| changed.contains(&field.id))
        })
        .map(|field| FieldChange {
            field,
            before: value_of(before, &field.id),
            after: value_of(after, &field.id),
            facts: [before, after].map(|side| side?.fact(field)),
        })
        .filter(|change| {
            changed.is_some() || change.before != change.after || change.facts[0] != change.facts[1]
        })
        .collect()
}

fn value_of<'a>(entry: Option<&'a Entry>, id: &FieldId) -> &'a Value {
    entry
        .and_then(|entry| entry.values.get(&entry.content_type.field_by_id(id)?.name))
        .unwrap_or(&Value::Null)
}

fn push(path: &str, before: &Value, after: &Value, changes: &mut Vec<Change>) {
    if before != after {
        changes.push(Change::new(path, before.clone(), after.clone()));
    }
}

fn diff_value(field: &Field, path: &str, before: &Value, after: &Value, changes: &mut Vec<Change>) {
    match (&field.shape, before, after) {
        (Shape::Object(fields), Value::Object(old), Value::Object(new)) => {
            for name in keys(new, old) {
                let (path, before, after) = (child_path(path, name), &before[name], &after[name]);
                match fields.iter().find(|field| field.name == *name) {
                    Some(field) => diff_value(field, &path, before, after, changes),
                    None => push(&path, before, after, changes),
                }
            }
        }
        (Shape::List { .. } | Shape::Blocks(_), Value::Array(old), Value::Array(new))
            if old.len() == new.len() =>
        {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                diff_value(
                    field.item_field(new).unwrap_or(field),
                    &format!("{path}[{index}]"),
                    old,
                    new,
                    changes,
                );
            }
        }
        _ => push(path, before, after, changes),
    }
}

pub(super) fn keys<'a>(
    first: &'a Map<String, Value>,
    second: &'a Map<String, Value>,
) -> impl Iterator<Item = &'a String> {
    first
        .keys()
        .chain(second.keys().filter(|key| !first.contains_key(*key)))
}

fn diff_members(
    path: &str,
    before: &Map<String, Value>,
    after: &Map<String, Value>,
    changes: &mut Vec<Change>,
) {
    for key in keys(after, before) {
        let [before, after] = [before, after].map(|side| side.get(key).unwrap_or(&Value::Null));
        push(&child_path(path, key), before, after, changes);
    }
}

fn diff_type(before: Option<&ContentType>, after: Option<&ContentType>, changes: &mut Vec<Change>) {
    let heading = |side: Option<&ContentType>| {
        side.map_or(
            Value::Null,
            |side| json!({"name": side.name, "entity": side.entity, "description": side.description, "preview_url": side.preview_url}),
        )
    };
    let [old, new] = [before, after].map(heading);
    ["name", "entity", "description", "preview_url"]
        .into_iter()
        .for_each(|key| push(key, &old[key], &new[key], changes));
    let [old, new] = [before, after].map(|side| side.map_or(&[][..], |side| &side.fields));
    diff_fields("fields", old, new, changes);
}

fn diff_fields(parent: &str, before: &[Field], after: &[Field], changes: &mut Vec<Change>) {
    let position =
        |fields: &[Field], field: &Field| fields.iter().position(|each| each.id == field.id);
    for removed in before
        .iter()
        .filter(|field| position(after, field).is_none())
    {
        push(
            &child_path(parent, &removed.name),
            &removed.to_json(false),
            &Value::Null,
            changes,
        );
    }
    for field in after {
        let path = child_path(parent, &field.name);
        match position(before, field) {
            Some(index) => diff_field(&path, &before[index], field, changes),
            None => push(&path, &Value::Null, &field.to_json(false), changes),
        }
    }
    if !after
        .iter()
        .filter_map(|field| position(before, field))
        .is_sorted()
    {
        let [old, new] =
            [before, after].map(|fields| fields.iter().map(|field| field.name.as_str()).collect());
        push(parent, &old, &new, changes);
    }
}

fn diff_field(path: &str, before: &Field, after: &Field, changes: &mut Vec<Change>) {
    diff_members(
        path,
        &before.attributes(false),
        &after.attributes(false),
        changes,
    );
    let settings = child_path(path, "settings");
    match (&before.shape, &after.shape) {
        (Shape::List { of: old, .. }, Shape::List { of: new, .. }) => {
            diff_members(&settings, &before.settings, &after.settings, changes);
            diff_field(&child_path(&settings, "of"), old, new, changes);
        }
        (Shape::Object(old), Shape::Object(new)) => {
            diff_fields(&child_path(&settings, "fields"), old, new, changes)
        }
        (Shape::Blocks(old), Shape::Blocks(new)) => {
            diff_fields(&child_path(&settings, "blocks"), old, new, changes)
        }
        _ => {
            let [old, new] = [before, after].map(|field| {
                field.to_json(false)["settings"]
                    .as_object()
                    .cloned()
                    .unwrap_or_default()
            });
            diff_members(&settings, &old, &new, changes);
        }
    }
}
