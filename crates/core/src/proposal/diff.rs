//! What a set changes, field by field.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::align::{Step, align};
use super::field_changes::{FieldChange, field_changes};
use super::type_diff::{Depth, diff_type};
use super::{Effect, Kind, Proposal, settings};
use crate::entry::{Entry, Fact};
use crate::fault::child_path;
use crate::hidden::Class;
use crate::item::{EntryId, ItemId};
use crate::locale::split_path;
use crate::schema::{Field, Shape};
use crate::snapshot::Snapshot;

/// Ends the path of a change that moves an item. No field can have this name.
const POSITION: &str = "._position";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ItemDiff {
    pub item: ItemId,
    pub kind: Kind,
    pub changes: Vec<Change>,
}

/// Null stands for "empty" on either side.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// In a translation it has the locale too, as in `title@fr`.
    pub path: String,
    pub before: Value,
    pub after: Value,
    /// Present when an entity's record for the field changes, with or without the value.
    pub fact: Option<FactChange>,
}

/// A change as clients get it, with its locale apart from its path.
#[derive(Serialize)]
struct SentChange<'a> {
    path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    locale: Option<&'a str>,
    before: &'a Value,
    after: &'a Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    fact: Option<&'a FactChange>,
}

impl Serialize for Change {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let sent = SentChange {
            path: &self.plain_path(),
            locale: self.locale(),
            before: &self.before,
            after: &self.after,
            fact: self.fact.as_ref(),
        };
        sent.serialize(serializer)
    }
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

    /// The code of the locale whose value changes, unless that is the base.
    pub fn locale(&self) -> Option<&str> {
        split_path(&self.path).1
    }

    /// Its path without the locale.
    pub fn plain_path(&self) -> Cow<'_, str> {
        split_path(&self.path).0
    }

    /// If it moves an item of a list: the item's new path, and its index before and after.
    pub fn movement(&self) -> Option<(&str, usize, usize)> {
        let item = self.path.strip_suffix(POSITION)?;
        Some((
            item,
            self.before.as_u64()? as usize,
            self.after.as_u64()? as usize,
        ))
    }
}

impl Proposal {
    pub fn diff(&self, effect: &Effect) -> ItemDiff {
        let mut changes = Vec::new();
        match &effect.item {
            ItemId::Entry(id) if id.class() == Class::Settings => {
                changes = settings::changes(effect)
            }
            ItemId::Entry(id) if id.class() == Class::Component => {
                changes = self.component_changes(&id.key);
            }
            ItemId::Entry(id) => {
                let [before, after] = self.sides(id);
                changes = changes_for_review(before, after);
            }
            ItemId::Rule(_) => {
                let [before, after] = self.rule_sides(effect);
                diff_members("", &members(&before), &members(&after), &mut changes);
            }
            ItemId::Schema(slug) => {
                let before = self.before.content_type(slug).map(Arc::as_ref);
                let after = self.after.content_type(slug).map(Arc::as_ref);
                changes = diff_type(before, after, Depth::Everything);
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

pub(super) fn changes_for_review(before: Option<&Entry>, after: Option<&Entry>) -> Vec<Change> {
    let mut changes = Vec::new();
    for change in field_changes(before, after) {
        // Approving the change vouches for the whole field, so what nobody has read is shown.
        let is_unreviewed = before.is_some_and(|entry| {
            entry
                .published
                .provenance
                .unreviewed
                .contains(&change.slot())
        });
        if is_unreviewed {
            changes.push(change.whole());
        } else {
            changes.extend(change.by_path());
        }
    }
    changes
}

fn rule_definition(site: &Snapshot, item: &ItemId) -> Value {
    match site
        .item(item)
        .and_then(|published| published.version.rule())
    {
        Some(rule) => rule.to_json(),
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
    /// A change for each place that differs. A change to the fact goes with the first. A
    /// translation that is only confirmed is shown whole.
    fn by_path(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        diff_value(
            self.field,
            &self.path(),
            &self.before,
            &self.after,
            &mut changes,
        );
        match changes.first_mut() {
            Some(first) => first.fact = self.fact_change(),
            None if self.fact_change().is_some() || self.locale.is_some() => {
                changes.push(self.whole())
            }
            None => {}
        }
        changes
    }

    fn whole(&self) -> Change {
        Change {
            fact: self.fact_change(),
            ..Change::new(
                &self.path(),
                Value::clone(&self.before),
                Value::clone(&self.after),
            )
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

pub(super) fn member<'a>(object: &'a Map<String, Value>, key: &str) -> &'a Value {
    object.get(key).unwrap_or(&Value::Null)
}

/// Empty for what is not an object.
pub(super) fn members(value: &Value) -> Map<String, Value> {
    value.as_object().cloned().unwrap_or_default()
}

pub(super) fn push(path: &str, before: &Value, after: &Value, changes: &mut Vec<Change>) {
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
        // A list of single values that grows or shrinks reads best whole.
        (Shape::List { .. } | Shape::Blocks(_), Value::Array(old), Value::Array(new))
            if old.len() == new.len() || field.holds_members() =>
        {
            diff_items(path, old, new, changes, &|path, old, new, changes| {
                diff_value(
                    field.item_field(new).unwrap_or(field),
                    path,
                    old,
                    new,
                    changes,
                );
            });
        }
        _ => push(path, before, after, changes),
    }
}

type DiffItem<'a> = dyn Fn(&str, &Value, &Value, &mut Vec<Change>) + 'a;

/// A removed item's path has its old index, and every other its new one.
pub(super) fn diff_items(
    path: &str,
    old: &[Value],
    new: &[Value],
    changes: &mut Vec<Change>,
    diff_item: &DiffItem,
) {
    for step in align(old, new) {
        match step {
            Step::Removed { from } => push(
                &format!("{path}[{from}]"),
                &old[from],
                &Value::Null,
                changes,
            ),
            Step::Added { to } => push(&format!("{path}[{to}]"), &Value::Null, &new[to], changes),
            Step::Kept { from, to, moved } => {
                if moved {
                    let path = format!("{path}[{to}]{POSITION}");
                    changes.push(Change::new(&path, from.into(), to.into()));
                }
                if old[from] != new[to] {
                    diff_item(&format!("{path}[{to}]"), &old[from], &new[to], changes);
                }
            }
        }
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

pub(super) fn diff_members(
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
