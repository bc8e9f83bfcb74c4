//! Makes the changes of a diff to a value, as a reviewer would understand them.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::tally::Tally;
use crate::support::*;

/// With what is left of its path.
pub type Change<'a> = (Vec<&'a str>, &'a Value);

pub fn segments(path: &str) -> Vec<&str> {
    let segments = path.split(['.', '[', ']']);
    segments.filter(|segment| !segment.is_empty()).collect()
}

pub fn replay(value: &Value, changes: &[Change], tally: &Tally) -> Value {
    match changes {
        [] => return value.clone(),
        [(path, change)] if path.is_empty() => {
            assert_eq!(*value, change["before"], "a diff misstates what was live");
            return change["after"].clone();
        }
        _ => {}
    }
    if let Some(items) = value.as_array() {
        return replay_list(items, changes, tally);
    }
    let mut members = value.as_object().unwrap().clone();
    for (name, inner) in by_first_segment(changes) {
        members.insert(name.to_owned(), replay(&value[name], &inner, tally));
    }
    members.retain(|_, member| !member.is_null());
    members.into()
}

/// A removed item is named by its old index, and any other by its new one. Those that are neither
/// added nor moved keep their order.
fn replay_list(old: &[Value], changes: &[Change], tally: &Tally) -> Value {
    let mut left = BTreeSet::new();
    let mut placed = BTreeMap::new();
    let mut edits = Vec::new();
    for (path, change) in changes {
        let index: usize = path[0].parse().unwrap();
        match path[1..] {
            [] if change["after"].is_null() => {
                assert_eq!(old[index], change["before"], "a diff misstates an item");
                left.insert(index);
                tally.count("published: a list item that was removed");
            }
            [] if change["before"].is_null() => {
                placed.insert(index, change["after"].clone());
                tally.count("published: a list item that was added");
            }
            ["_position"] => {
                assert_eq!(change["after"], index, "a diff misstates a move");
                let from = change["before"].as_u64().unwrap() as usize;
                left.insert(from);
                placed.insert(index, old[from].clone());
                tally.count("published: a list item that moved");
            }
            _ => edits.push((path.clone(), *change)),
        }
    }
    let staying = (0..old.len()).filter(|index| !left.contains(index));
    let mut items: Vec<Value> = staying.map(|index| old[index].clone()).collect();
    for (index, item) in placed {
        items.insert(index, item);
    }
    for (index, inner) in by_first_segment(&edits) {
        let item = &mut items[index.parse::<usize>().unwrap()];
        *item = replay(item, &inner, tally);
    }
    items.into()
}

fn by_first_segment<'a>(changes: &[Change<'a>]) -> BTreeMap<&'a str, Vec<Change<'a>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (path, change) in changes {
        let group = groups.entry(path[0]).or_default();
        group.push((path[1..].to_vec(), *change));
    }
    groups
}
