//! How many of a query's entries have each value of a field.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::Query;
use super::key::KeyKind;
use super::path::Path;
use super::values::Trail;
use crate::fault::clip;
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
            let mut own = BTreeMap::new();
            path.visit(self.site, &entry, &mut Trail::unlimited(), |value| {
                own.entry(path.kind.exact(value))
                    .or_insert_with(|| value.clone());
            });
            if own.is_empty() {
                own.insert(None, Value::Null);
            }
            for (key, value) in own {
                by_key.entry(key).or_insert(Count { value, count: 0 }).count += 1;
            }
        }
        let mut counts: Vec<Count> = by_key.into_values().collect();
        counts.sort_by_key(|counted| Reverse(counted.count));
        Ok(counts)
    }
}
