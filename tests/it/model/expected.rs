//! What the site should hold. It shares no code with the product, and panics where a promise would be broken.

use std::collections::BTreeMap;

use crate::support::*;

pub const KEYS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Size,
    Rank,
    Link,
}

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
    let merged = |field| {
        Some((
            field,
            *merge(now.get(&field), (before.get(&field), after.get(&field)))?,
        ))
    };
    [Field::Size, Field::Rank, Field::Link]
        .into_iter()
        .filter_map(merged)
        .collect()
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
            next.entries.extend(merged.map(|values| (*key, values)));
        }
        next
    }

    /// The change that leads from `next` back to this.
    pub fn undoing(&self, next: &Self) -> Change {
        let sides = |key| {
            (
                key,
                (
                    next.entries.get(&key).cloned(),
                    self.entries.get(&key).cloned(),
                ),
            )
        };
        let entries = (0..KEYS)
            .map(sides)
            .filter(|(_, (before, after))| before != after)
            .collect();
        Change {
            schema: Some((next.schema, self.schema)),
            entries,
        }
    }

    /// What a reviewer would be shown of a change: each field that it sets, and whether that would be delivered.
    pub fn diff(&self, change: &Change) -> Vec<String> {
        let schema = change.schema.map_or(self.schema, |(_, after)| after);
        let mut lines = Vec::from_iter(
            change
                .schema
                .map(|_| format!("{:?} to {schema:?}", self.schema)),
        );
        for (key, (before, after)) in &change.entries {
            let now = self.entries.get(key);
            lines.extend(
                (now.is_some() != after.is_some())
                    .then(|| format!("{key} exists: {}", after.is_some())),
            );
            for field in [Field::Size, Field::Rank, Field::Link] {
                let [old, new, live] =
                    [before.as_ref(), after.as_ref(), now].map(|side| side?.get(&field));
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
        let value = |(field, value): (&Field, &usize)| {
            let value = match field {
                Field::Rank if self.schema.rank_is_private => return None,
                Field::Link => {
                    assert!(
                        self.entries.contains_key(value),
                        "a broken reference is live: {self:?}"
                    );
                    json!({"type": "node", "key": value.to_string()})
                }
                _ => json!(value),
            };
            Some((self.schema.name(*field), value))
        };
        self.entries
            .iter()
            .map(|(key, values)| {
                (
                    key.to_string(),
                    values.iter().filter_map(value).collect::<Value>(),
                )
            })
            .collect()
    }
}
