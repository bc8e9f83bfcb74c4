//! What a set changes, field by field.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Effect, Kind, Proposal};
use crate::entry::{Entry, Fact};
use crate::fault::child_path;
use crate::item::{EntryId, ItemId};
use crate::schema::{ContentType, Field, FieldId, Shape};
use crate::snapshot::Snapshot;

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
                for change in field_changes(before, after) {
                    // Approving the change vouches for the whole field, so what nobody has read is shown.
                    let is_unreviewed = before.is_some_and(|entry| {
                        entry
                            .published
                            .provenance
                            .unreviewed
                            .contains(&change.field.id)
                    });
                    if is_unreviewed {
                        changes.push(change.whole());
                    } else {
                        changes.extend(change.by_path());
                    }
                }
            }
            ItemId::Rule(_) => {
                let [before, after] = self.rule_sides(effect);
                diff_members("", &members(&before), &members(&after), &mut changes);
            }
            ItemId::Schema(slug) => {
                let before = self.before.content_type(slug).map(Arc::as_ref);
                let after = self.after.content_type(slug).map(Arc::as_ref);
                diff_type(before, after, &mut changes);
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
        let before = rule_definition(&self.before, &effect.item);
        let after = rule_definition(&self.after, &effect.item);
        [before, after]
    }

    /// An entry before and after the set.
    pub fn sides(&self, id: &EntryId) -> [Option<&Entry>; 2] {
        let before = self.before.entry(id).map(Arc::as_ref);
        let after = self.after.entry(id).map(Arc::as_ref);
        [before, after]
    }
}

fn rule_definition(site: &Snapshot, item: &ItemId) -> Value {
    match site
        .item(item)
        .and_then(|published| published.version.rule())
    {
        Some(rule) => json!(rule.definition),
        None => Value::Null,
    }
}

/// How an entry differs between two versions, in the fields that are `wanted`.
pub fn entry_changes(
    before: Option<&Entry>,
    after: Option<&Entry>,
    wanted: impl Fn(&Field) -> bool,
) -> Vec<Change> {
    diff_entry(before, after, &wanted)
}

fn diff_entry(
    before: Option<&Entry>,
    after: Option<&Entry>,
    wanted: &dyn Fn(&Field) -> bool,
) -> Vec<Change> {
    let mut changes = Vec::new();
    for change in field_changes(before, after) {
        if wanted(change.field) {
            changes.extend(change.by_path());
        }
    }
    changes
}

impl FieldChange<'_> {
    /// A change for each place that differs. A change to the fact goes with the first.
    fn by_path(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        diff_value(
            self.field,
            &self.field.name,
            self.before,
            self.after,
            &mut changes,
        );
        match changes.first_mut() {
            Some(first) => first.fact = self.fact_change(),
            None if self.fact_change().is_some() => changes.push(self.whole()),
            None => {}
        }
        changes
    }

    fn whole(&self) -> Change {
        Change {
            fact: self.fact_change(),
            ..Change::new(&self.field.name, self.before.clone(), self.after.clone())
        }
    }

    fn fact_change(&self) -> Option<FactChange> {
        let [before, after] = self.facts;
        (before != after).then(|| FactChange {
            before: before.cloned(),
            after: after.cloned(),
        })
    }
}

pub(crate) fn field_changes<'a>(
    before: Option<&'a Entry>,
    after: Option<&'a Entry>,
) -> Vec<FieldChange<'a>> {
    let Some(entry) = after.or(before) else {
        return Vec::new();
    };
    let rewritten = rewritten_fields(before, after);
    let mut changes = Vec::new();
    for field in &entry.content_type.fields {
        if let Some(rewritten) = &rewritten
            && !rewritten.contains(&field.id)
        {
            continue;
        }
        let old_fact = before.and_then(|entry| entry.fact(field));
        let new_fact = after.and_then(|entry| entry.fact(field));
        let change = FieldChange {
            field,
            before: value_of(before, &field.id),
            after: value_of(after, &field.id),
            facts: [old_fact, new_fact],
        };
        // A new or deleted entry is shown whole, with what it reads from defaults.
        if rewritten.is_some() || change.before != change.after || old_fact != new_fact {
            changes.push(change);
        }
    }
    changes
}

/// The fields that are stored differently; `None` for a new or deleted entry.
fn rewritten_fields(before: Option<&Entry>, after: Option<&Entry>) -> Option<BTreeSet<FieldId>> {
    let old = before?.published.version.entry()?;
    let new = after?.published.version.entry()?;
    Some(old.changed_fields(new))
}

fn value_of<'a>(entry: Option<&'a Entry>, id: &FieldId) -> &'a Value {
    if let Some(entry) = entry
        && let Some(field) = entry.content_type.field_by_id(id)
    {
        return member(&entry.values, &field.name);
    }
    &Value::Null
}

pub(super) fn member<'a>(object: &'a Map<String, Value>, key: &str) -> &'a Value {
    object.get(key).unwrap_or(&Value::Null)
}

/// Empty for what is not an object.
fn members(value: &Value) -> Map<String, Value> {
    value.as_object().cloned().unwrap_or_default()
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
                let path = child_path(path, name);
                let before = member(old, name);
                let after = member(new, name);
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
                let item = field.item_field(new).unwrap_or(field);
                diff_value(item, &format!("{path}[{index}]"), old, new, changes);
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
        let path = child_path(path, key);
        push(&path, member(before, key), member(after, key), changes);
    }
}

fn diff_type(before: Option<&ContentType>, after: Option<&ContentType>, changes: &mut Vec<Change>) {
    diff_members("", &heading(before), &heading(after), changes);
    diff_fields("fields", fields_of(before), fields_of(after), changes);
}

/// Everything about a type but its fields.
fn heading(content_type: Option<&ContentType>) -> Map<String, Value> {
    let Some(content_type) = content_type else {
        return Map::new();
    };
    members(&json!({
        "name": content_type.name,
        "entity": content_type.entity,
        "description": content_type.description,
        "preview_url": content_type.preview_url,
    }))
}

fn fields_of(content_type: Option<&ContentType>) -> &[Field] {
    content_type.map_or(&[], |content_type| &content_type.fields)
}

fn diff_fields(parent: &str, before: &[Field], after: &[Field], changes: &mut Vec<Change>) {
    for field in before {
        if position(after, field).is_none() {
            let path = child_path(parent, &field.name);
            push(&path, &field.to_json(false), &Value::Null, changes);
        }
    }
    let mut old_positions = Vec::new();
    for field in after {
        let path = child_path(parent, &field.name);
        if let Some(index) = position(before, field) {
            diff_field(&path, &before[index], field, changes);
            old_positions.push(index);
        } else {
            push(&path, &Value::Null, &field.to_json(false), changes);
        }
    }
    if !old_positions.is_sorted() {
        push(parent, &names(before), &names(after), changes);
    }
}

fn position(fields: &[Field], wanted: &Field) -> Option<usize> {
    fields.iter().position(|field| field.id == wanted.id)
}

fn names(fields: &[Field]) -> Value {
    fields.iter().map(|field| field.name.as_str()).collect()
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
            let old = members(&before.to_json(false)["settings"]);
            let new = members(&after.to_json(false)["settings"]);
            diff_members(&settings, &old, &new, changes);
        }
    }
}
