//! What the site should hold. It shares no code with the product, and panics where a promise would
//! be broken.

use std::collections::BTreeMap;

use crate::support::*;

pub const KEYS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Size,
    Rank,
    Link,
}

pub const FIELDS: &[Field] = &[Field::Size, Field::Rank, Field::Link];

pub type Values = BTreeMap<Field, usize>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Schema {
    pub size_is_renamed: bool,
    pub rank_is_private: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub schema: Schema,
    pub entries: BTreeMap<usize, Values>,
}

/// Something as it was, and as it should become.
pub type Move<T> = (T, T);

#[derive(Clone, Debug, Default)]
pub struct Change {
    pub schema: Option<Move<Schema>>,
    pub entries: BTreeMap<usize, Move<Option<Values>>>,
}

impl Schema {
    pub fn name(self, field: Field) -> &'static str {
        match field {
            Field::Size if self.size_is_renamed => "weight",
            Field::Size => "size",
            Field::Rank => "rank",
            Field::Link => "link",
        }
    }

    pub fn definition(self) -> Value {
        json!({"fields": [
            {"name": self.name(Field::Size), "type": "number"},
            {"name": "rank", "type": "number", "private": self.rank_is_private},
            {"name": "link", "type": "reference", "settings": {"target": "node"}},
        ]})
    }
}

/// The three-way merge of one thing.
fn merge<T: PartialEq + std::fmt::Debug>(now: T, (before, after): Move<T>) -> T {
    if before == after {
        return now;
    }
    assert!(
        now == before || now == after,
        "a later change was lost: {now:?} under {before:?} to {after:?}"
    );
    after
}

pub fn merge_values(now: &Values, before: &Values, after: &Values) -> Values {
    let mut merged = Values::new();
    for field in FIELDS {
        if let Some(value) = merge(now.get(field), (before.get(field), after.get(field))) {
            merged.insert(*field, *value);
        }
    }
    merged
}

impl State {
    pub fn after(&self, change: &Change) -> Self {
        let mut next = self.clone();
        if let Some((before, after)) = change.schema {
            next.schema = Schema {
                size_is_renamed: merge(
                    self.schema.size_is_renamed,
                    (before.size_is_renamed, after.size_is_renamed),
                ),
                rank_is_private: merge(
                    self.schema.rank_is_private,
                    (before.rank_is_private, after.rank_is_private),
                ),
            };
        }
        for (key, (before, after)) in &change.entries {
            let merged = match (next.entries.remove(key), before, after) {
                (Some(now), Some(before), Some(after)) => Some(merge_values(&now, before, after)),
                (now, ..) => merge(now, (before.clone(), after.clone())),
            };
            if let Some(values) = merged {
                next.entries.insert(*key, values);
            }
        }
        next
    }

    /// The change that leads from `next` back to this.
    pub fn undoing(&self, next: &Self) -> Change {
        let mut entries = BTreeMap::new();
        for key in 0..KEYS {
            let before = next.entries.get(&key).cloned();
            let after = self.entries.get(&key).cloned();
            if before != after {
                entries.insert(key, (before, after));
            }
        }
        Change {
            schema: Some((next.schema, self.schema)),
            entries,
        }
    }

    pub fn schema_under(&self, change: &Change) -> Schema {
        change.schema.map_or(self.schema, |(_, after)| after)
    }

    /// What a reviewer would be shown of a change: each field that it sets, and whether that would
    /// be delivered.
    pub fn diff(&self, change: &Change) -> Vec<String> {
        let schema = self.schema_under(change);
        let mut lines = Vec::new();
        if change.schema.is_some() {
            lines.push(format!("{:?} to {schema:?}", self.schema));
        }
        for (key, (before, after)) in &change.entries {
            let now = self.entries.get(key);
            if now.is_some() != after.is_some() {
                lines.push(format!("{key} exists: {}", after.is_some()));
            }
            for &field in FIELDS {
                let old = before.as_ref().and_then(|values| values.get(&field));
                let new = after.as_ref().and_then(|values| values.get(&field));
                let live = now.and_then(|values| values.get(&field));
                if old != new && live != new {
                    let is_private =
                        field == Field::Rank && schema.rank_is_private && after.is_some();
                    lines.push(format!(
                        "{key} {field:?}: {live:?} to {new:?}, private: {is_private}"
                    ));
                }
            }
        }
        lines
    }

    /// Each entry's values as delivery should give them at depth 0.
    pub fn delivered(&self) -> Value {
        self.entries
            .iter()
            .map(|(key, values)| (key.to_string(), self.delivered_values(values)))
            .collect()
    }

    fn delivered_values(&self, values: &Values) -> Value {
        let mut delivered = json!({});
        for (field, value) in values {
            delivered[self.schema.name(*field)] = match field {
                Field::Rank if self.schema.rank_is_private => continue,
                Field::Link => {
                    assert!(
                        self.entries.contains_key(value),
                        "a broken reference is live: {self:?}"
                    );
                    json!({"type": "node", "key": value.to_string()})
                }
                _ => json!(value),
            };
        }
        delivered
    }
}
