//! Finds out which row of a changed list was which before. Stored items have no ids.

use std::collections::HashMap;

use super::row_edits::unused_id;
use super::typed::Row;
use super::{Control, ORIGIN, Typed};

/// For each of `rows`, the index in `earlier` of the row that it continues.
pub(super) fn origins(of: &Control, earlier: &[Row], rows: &[Row]) -> Vec<Option<usize>> {
    let mut origins = vec![None; rows.len()];
    let mut is_taken = vec![false; earlier.len()];
    let marks: [fn(&Typed) -> Option<String>; 2] = [content, defined_name];
    for mark in marks {
        let mut free: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, row) in earlier.iter().enumerate().rev() {
            if !is_taken[index]
                && let Some(mark) = mark(&row.typed)
            {
                free.entry(mark).or_default().push(index);
            }
        }
        for (row, origin) in rows.iter().zip(&mut origins) {
            if origin.is_none()
                && let Some(index) = mark(&row.typed).and_then(|mark| free.get_mut(&mark)?.pop())
            {
                *origin = Some(index);
                is_taken[index] = true;
            }
        }
    }

    // Where as many are left on each side, a row that has kept its place may be an edited one.
    let left_before = is_taken.iter().filter(|is_taken| !**is_taken).count();
    let left_now = origins.iter().filter(|origin| origin.is_none()).count();
    if left_before != left_now {
        return origins;
    }
    for (index, (row, old)) in rows.iter().zip(earlier).enumerate() {
        if origins[index].is_none() && !is_taken[index] && is_edit_of(of, &old.typed, &row.typed) {
            origins[index] = Some(index);
        }
    }
    origins
}

/// An object must have kept its kind, and half of its filled members at least. Otherwise an edit of
/// the old one would land in what may be another thing altogether.
fn is_edit_of(of: &Control, old: &Typed, row: &Typed) -> bool {
    let Typed::Members(members) = old else {
        return true;
    };
    // A field that is renamed stays the same field.
    let is_renamable = |key: &str| members.contains_key(ORIGIN) && [ORIGIN, "name"].contains(&key);
    let own = members
        .iter()
        .filter(|(key, _)| of.tag() != Some(key) && !is_renamable(key));
    let kept = own
        .clone()
        .filter(|(key, member)| row.member(key) == *member);
    of.row_name(old, "") == of.row_name(row, "") && 2 * kept.count() >= own.count()
}

fn content(row: &Typed) -> Option<String> {
    Some(row.fingerprint())
}

fn defined_name(row: &Typed) -> Option<String> {
    let name = row.member(ORIGIN).text();
    (!name.is_empty()).then(|| name.to_owned())
}

impl Control {
    /// `typed`, with its rows under the ids that they have in `earlier`.
    pub fn aligned(&self, earlier: &Typed, typed: &Typed) -> Typed {
        if let Some(inputs) = self.members_of(typed) {
            let members = inputs.iter().map(|input| {
                let key = &input.key;
                let member = input
                    .control
                    .aligned(earlier.member(key), typed.member(key));
                (key.clone(), member)
            });
            return Typed::of_members(members.collect());
        }
        let Self::List(of) = self else {
            return typed.clone();
        };
        let old_rows = earlier.rows();
        let first_new_id = unused_id(old_rows);
        let origins = origins(of, old_rows, typed.rows());
        let mut rows = Vec::new();
        for (row, origin) in typed.rows().iter().zip(origins) {
            rows.push(match origin.map(|index| &old_rows[index]) {
                Some(old) => Row {
                    id: old.id,
                    typed: of.aligned(&old.typed, &row.typed),
                },
                None => Row {
                    id: first_new_id + rows.len(),
                    typed: row.typed.clone(),
                },
            });
        }
        Typed::of_rows(rows)
    }
}
