//! What the buttons of a list do. Each sends `edit=ACTION PATH ARGUMENT`.

use std::collections::BTreeMap;

use super::typed::{DEEPEST, Row};
use super::{Control, ORIGIN, ROOT, Typed};

/// So high that a new row is never taken for one that the form showed.
const FIRST_NEW_ID: usize = 1_000_000;

impl Control {
    /// Gives the path of the row that it adds, if it adds one.
    pub fn edit_rows(&self, typed: &mut Typed, edit: &str) -> Option<String> {
        let mut words = edit.splitn(3, ' ');
        let action = words.next()?;
        let path = words.next()?;
        let argument = words.next().unwrap_or_default();
        let steps = path.strip_prefix(ROOT)?.strip_prefix('.')?;
        let (Self::List(of), list) = self.reach(typed, steps)? else {
            return None;
        };
        let mut rows = list.rows().to_vec();
        let added = edit_list(&of, &mut rows, action, argument);
        *list = Typed::of_rows(rows);
        Some(format!("{path}.{}", added?))
    }

    /// Makes the blank objects on the way.
    fn reach<'a>(&self, typed: &'a mut Typed, path: &str) -> Option<(Self, &'a mut Typed)> {
        let mut control = self.clone();
        let mut place = typed;
        for key in path.split('.').take(DEEPEST) {
            control = match control {
                Self::List(of) => *of,
                object => {
                    let inputs = object.members_of(place)?;
                    inputs
                        .iter()
                        .find(|input| input.key == key)?
                        .control
                        .clone()
                }
            };
            if place.is_blank() {
                *place = Typed::Members(BTreeMap::new());
            }
            place = match place {
                Typed::Members(members) => members.entry(key.to_owned()).or_default(),
                Typed::Rows(rows) => {
                    let id: usize = key.parse().ok()?;
                    &mut rows.iter_mut().find(|row| row.id == id)?.typed
                }
                _ => return None,
            };
        }
        Some((control, place))
    }

    fn new_row(&self, option: &str) -> Typed {
        let mut members = BTreeMap::new();
        for input in self.members(option).unwrap_or_default().iter() {
            members.insert(input.key.clone(), input.control.typed(&input.default));
        }
        if let Some(tag) = self.tag() {
            members.insert(tag.to_owned(), Typed::of_text(option.to_owned()));
        }
        Typed::of_members(members)
    }
}

impl Typed {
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

/// `argument` is a row's id or, for a new row, its kind if it has one. Gives a new row's id.
fn edit_list(of: &Control, rows: &mut Vec<Row>, action: &str, argument: &str) -> Option<usize> {
    let id = unused_id(rows);
    if action == "add" {
        let typed = of.new_row(argument);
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
