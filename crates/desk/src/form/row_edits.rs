//! What the buttons of a list do. Each sends `edit=ACTION PATH ARGUMENT`.

use std::collections::BTreeMap;

use super::typed::{DEEPEST, Row};
use super::{ORIGIN, ROOT, Typed};

/// So high that a new row is never taken for one that the form showed.
const FIRST_NEW_ID: usize = 1_000_000;

impl Typed {
    /// Gives the path of the row that it adds, if it adds one.
    pub fn edit_rows(&mut self, edit: &str) -> Option<String> {
        let mut words = edit.splitn(3, ' ');
        let action = words.next()?;
        let path = words.next()?;
        let argument = words.next().unwrap_or_default();
        let list = self.reach(path.strip_prefix(ROOT)?.strip_prefix('.')?)?;
        let mut rows = list.rows().to_vec();
        let added = edit_list(&mut rows, action, argument);
        *list = Self::of_rows(rows);
        Some(format!("{path}.{}", added?))
    }

    /// Makes the blank objects on the way.
    fn reach(&mut self, path: &str) -> Option<&mut Self> {
        let mut place = self;
        for key in path.split('.').take(DEEPEST) {
            if place.is_blank() {
                *place = Self::Members(BTreeMap::new());
            }
            place = match place {
                Self::Members(members) => members.entry(key.to_owned()).or_default(),
                Self::Rows(rows) => {
                    let id: usize = key.parse().ok()?;
                    &mut rows.iter_mut().find(|row| row.id == id)?.typed
                }
                _ => return None,
            };
        }
        Some(place)
    }

    /// A copy of a field's definition is a new field, and no rename of the first.
    fn copy(&self) -> Self {
        match self {
            Self::Members(members) => {
                let kept = members.iter().filter(|(key, _)| *key != ORIGIN);
                let copies = kept.map(|(key, member)| (key.clone(), member.copy()));
                Self::of_members(copies.collect())
            }
            Self::Rows(rows) => {
                let copies = rows.iter().map(|row| Row {
                    id: row.id,
                    typed: row.typed.copy(),
                });
                Self::Rows(copies.collect())
            }
            _ => self.clone(),
        }
    }
}

pub(super) fn unused_id(rows: &[Row]) -> usize {
    let above = rows.iter().map(|row| row.id + 1).max();
    above.unwrap_or(0).max(FIRST_NEW_ID)
}

/// `argument` is a row's id or, for a new row, `TAG=OPTION` or nothing. Gives a new row's id.
fn edit_list(rows: &mut Vec<Row>, action: &str, argument: &str) -> Option<usize> {
    let id = unused_id(rows);
    if action == "add" {
        let mut members = BTreeMap::new();
        if let Some((tag, option)) = argument.split_once('=') {
            members.insert(tag.to_owned(), Typed::of_text(option.to_owned()));
        }
        let typed = Typed::of_members(members);
        rows.push(Row { id, typed });
        return Some(id);
    }
    let named: usize = argument.parse().ok()?;
    let index = rows.iter().position(|row| row.id == named)?;
    match action {
        "duplicate" => {
            let typed = rows[index].typed.copy();
            rows.insert(index + 1, Row { id, typed });
            return Some(id);
        }
        "remove" => {
            rows.remove(index);
        }
        "raise" if index > 0 => rows.swap(index - 1, index),
        "lower" if index + 1 < rows.len() => rows.swap(index, index + 1),
        _ => {}
    }
    None
}
