//! Relations and media, which an export keeps apart from the rows that have them.

use std::collections::HashMap;

use serde_json::Value;

use crate::json::{text, whole_number};

/// A row of a type or a component: its uid and its id.
pub type Row<'a> = (&'a str, u64);

/// By a row and one of its fields, the rows that it leads to.
pub struct Relations<'a>(HashMap<(Row<'a>, &'a str), Vec<(f64, Row<'a>)>>);

impl<'a> Relations<'a> {
    /// A link names a field on each side that has one, and each side's `pos` orders its own list.
    pub fn of(links: &'a [Value]) -> Self {
        let mut relations: HashMap<_, Vec<_>> = HashMap::new();
        for link in links {
            for (from, to) in [
                (&link["left"], &link["right"]),
                (&link["right"], &link["left"]),
            ] {
                if let Some(field) = from["field"].as_str()
                    && let Some((holder, target)) = row(from).zip(row(to))
                {
                    let position = from["pos"].as_f64().unwrap_or_default();
                    relations
                        .entry((holder, field))
                        .or_default()
                        .push((position, target));
                }
            }
        }
        for targets in relations.values_mut() {
            targets.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        Self(relations)
    }

    pub fn targets(&self, holder: Row<'a>, field: &'a str) -> impl Iterator<Item = Row<'a>> {
        let targets = self.0.get(&(holder, field)).into_iter().flatten();
        targets.map(|(_, target)| *target)
    }
}

fn row(side: &Value) -> Option<Row<'_>> {
    Some((text(&side["type"]), whole_number(&side["ref"])?))
}
