//! How many of a query's entries have each value of a field.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;

use super::Query;
use super::key::KeyKind;
use super::path::Path;
use crate::fault::clip;
use crate::interrupt::checkpoint;
use crate::{Code, Fault};

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Count {
    /// Null for the entries that have none.
    pub value: Value,
    pub count: usize,
}

impl Query<'_> {
    /// The commonest first. An entry counts once for each different value in a list.
    pub fn counts(&self, field: &str) -> Result<Vec<Count>, Fault> {
        let path = Path::read(self.site, &self.collection.content_type, field)?;
        if path.kind == KeyKind::Opaque {
            let message = format!(
                "`{}` holds more than single values. Count by a field inside it.",
                clip(field, 200)
            );
            return Err(Fault::of(Code::ArgumentInvalid, message));
        }
        let mut by_key = BTreeMap::new();
        for entry in self.all()? {
            checkpoint();
            let found = path.find(self.site, &entry).values;
            let mut values: Vec<&Value> = found.iter().map(AsRef::as_ref).collect();
            if values.is_empty() {
                values.push(&Value::Null);
            }
            let mut seen = BTreeSet::new();
            for value in values {
                let key = path.kind.exact(value);
                if !seen.insert(key.clone()) {
                    continue;
                }
                let counted = by_key.entry(key).or_insert_with(|| Count {
                    value: value.clone(),
                    count: 0,
                });
                counted.count += 1;
            }
        }
        let mut counts: Vec<Count> = by_key.into_values().collect();
        counts.sort_by_key(|counted| Reverse(counted.count));
        Ok(counts)
    }
}
