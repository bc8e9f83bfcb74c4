//! Tells which item of a list became which, so that a diff shows what its writer did.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

use crate::entry::BLOCK_KEY;

/// Past this many pairs, edited items are matched by their places alone.
const COMPARISONS: usize = 10_000;

/// What happened at one place. `from` is in the old list, and `to` in the new.
#[derive(Debug, PartialEq)]
pub(super) enum Step {
    Removed {
        from: usize,
    },
    Added {
        to: usize,
    },
    /// It may have been edited too.
    Kept {
        from: usize,
        to: usize,
        moved: bool,
    },
}

/// The removals, and then a step for each new item.
pub(super) fn align(old: &[Value], new: &[Value]) -> Vec<Step> {
    let mut pairs = Pairs {
        old,
        new,
        sources: vec![None; new.len()],
        taken: vec![false; old.len()],
    };
    pairs.match_ends();
    pairs.match_equal();
    pairs.match_alike();
    let mut stays = longest_in_order(&pairs.sources);
    pairs.match_by_place(&mut stays);

    let mut steps = Vec::new();
    for from in pairs.free_old() {
        steps.push(Step::Removed { from });
    }
    for (to, source) in pairs.sources.iter().enumerate() {
        steps.push(match *source {
            Some(from) => Step::Kept {
                from,
                to,
                moved: !stays[to],
            },
            None => Step::Added { to },
        });
    }
    steps
}

struct Pairs<'a> {
    old: &'a [Value],
    new: &'a [Value],
    /// For each new item, the old one that it was.
    sources: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl Pairs<'_> {
    fn pair(&mut self, from: usize, to: usize) {
        self.sources[to] = Some(from);
        self.taken[from] = true;
    }

    fn free_old(&self) -> Vec<usize> {
        (0..self.old.len())
            .filter(|from| !self.taken[*from])
            .collect()
    }

    fn free_new(&self) -> Vec<usize> {
        (0..self.new.len())
            .filter(|to| self.sources[*to].is_none())
            .collect()
    }

    /// First, so that an item which a list has twice is not taken for its twin.
    fn match_ends(&mut self) {
        let shorter = self.old.len().min(self.new.len());
        let mut start = 0;
        while start < shorter && self.old[start] == self.new[start] {
            self.pair(start, start);
            start += 1;
        }
        for back in 1..=shorter - start {
            let from = self.old.len() - back;
            let to = self.new.len() - back;
            if self.old[from] != self.new[to] {
                break;
            }
            self.pair(from, to);
        }
    }

    fn match_equal(&mut self) {
        let old = self.old;
        let mut places: HashMap<&Value, VecDeque<usize>> = HashMap::new();
        for from in self.free_old() {
            places.entry(&old[from]).or_default().push_back(from);
        }
        for to in self.free_new() {
            if let Some(from) = places.get_mut(&self.new[to]).and_then(VecDeque::pop_front) {
                self.pair(from, to);
            }
        }
    }

    /// An edited object is known by the members that it has kept.
    fn match_alike(&mut self) {
        let free_old = self.free_old();
        let free_new = self.free_new();
        if free_old.len().saturating_mul(free_new.len()) > COMPARISONS {
            return;
        }
        let mut candidates = Vec::new();
        for &from in &free_old {
            for &to in &free_new {
                let percent = likeness(&self.old[from], &self.new[to]);
                if percent >= 50 {
                    candidates.push((100 - percent, from.abs_diff(to), from, to));
                }
            }
        }
        candidates.sort_unstable();
        for (_, _, from, to) in candidates {
            if !self.taken[from] && self.sources[to].is_none() {
                self.pair(from, to);
            }
        }
    }

    /// What is left counts as edited where an old and a new item stand between the same neighbours.
    fn match_by_place(&mut self, stays: &mut [bool]) {
        let mut from = 0;
        let mut is_anchor = vec![false; self.old.len()];
        for (source, stays) in self.sources.iter().zip(stays.iter()) {
            if let Some(source) = source {
                is_anchor[*source] = *stays;
            }
        }
        for (to, stays) in stays.iter_mut().enumerate() {
            if let Some(source) = self.sources[to] {
                if *stays {
                    from = source + 1;
                }
                continue;
            }
            while from < self.old.len() && self.taken[from] && !is_anchor[from] {
                from += 1;
            }
            if from < self.old.len()
                && !self.taken[from]
                && same_kind(&self.old[from], &self.new[to])
            {
                self.pair(from, to);
                *stays = true;
            }
        }
    }
}

fn same_kind(old: &Value, new: &Value) -> bool {
    old[BLOCK_KEY] == new[BLOCK_KEY]
}

/// The share of two objects' members that are equal, in percent.
fn likeness(old: &Value, new: &Value) -> usize {
    let (Value::Object(old_members), Value::Object(new_members)) = (old, new) else {
        return 0;
    };
    if !same_kind(old, new) {
        return 0;
    }
    let kind = usize::from(old_members.contains_key(BLOCK_KEY));
    let all = old_members
        .len()
        .max(new_members.len())
        .saturating_sub(kind);
    let equal = new_members
        .iter()
        .filter(|(name, value)| old_members.get(*name) == Some(value));
    (100 * equal.count().saturating_sub(kind))
        .checked_div(all)
        .unwrap_or(0)
}

/// Marks the most items that have kept their order. The others are the fewest moves.
fn longest_in_order(sources: &[Option<usize>]) -> Vec<bool> {
    // For each length, the last item of the run that ends lowest.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = vec![None; sources.len()];
    for (to, source) in sources.iter().enumerate() {
        if source.is_none() {
            continue;
        }
        let length = ends.partition_point(|end| sources[*end] < *source);
        previous[to] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) => *end = to,
            None => ends.push(to),
        }
    }
    let mut stays = vec![false; sources.len()];
    let mut next = ends.last().copied();
    while let Some(to) = next {
        stays[to] = true;
        next = previous[to];
    }
    stays
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn told(old: Value, new: Value) -> Vec<String> {
        let old = old.as_array().unwrap();
        let new = new.as_array().unwrap();
        let mut told = Vec::new();
        for step in align(old, new) {
            match step {
                Step::Removed { from } => told.push(format!("-{from}")),
                Step::Added { to } => told.push(format!("+{to}")),
                Step::Kept { from, to, moved } => {
                    if moved {
                        told.push(format!("{from}>{to}"));
                    }
                    if old[from] != new[to] {
                        told.push(format!("~{to}"));
                    }
                }
            }
        }
        told
    }

    #[test]
    fn each_edit_reads_as_what_it_was() {
        let hero = json!({"_block": "hero", "title": "Tea", "text": "Fresh"});
        let edited = json!({"_block": "hero", "title": "Tea", "text": "Loose"});
        let quote = json!({"_block": "quote", "text": "Good"});
        let faq = json!({"_block": "faq"});
        let cases = [
            (json!([1, 2, 3, 4]), json!([4, 1, 2, 3]), vec!["3>0"]),
            (json!([1, 2, 3, 4]), json!([2, 3, 4, 1]), vec!["0>3"]),
            (json!([1, 1, 2]), json!([2, 1, 1]), vec!["2>0"]),
            (json!([1, 2, 1]), json!([3, 2, 1]), vec!["~0"]),
            (json!([1, 2, 3]), json!([7, 8, 9]), vec!["~0", "~1", "~2"]),
            (json!([1, 2, 3]), json!([2, 3, 4]), vec!["-0", "+2"]),
            (
                json!([hero, quote]),
                json!([faq, edited, quote]),
                vec!["+0", "~1"],
            ),
            (json!([hero]), json!([quote]), vec!["-0", "+0"]),
            (
                json!([faq, quote, hero]),
                json!([edited, faq, quote]),
                vec!["2>0", "~0"],
            ),
        ];
        for (old, new, expected) in cases {
            assert_eq!(told(old.clone(), new.clone()), expected, "{old} {new}");
        }
    }

    proptest! {
        #[test]
        fn every_item_is_accounted_for_and_those_that_stay_are_in_order(
            old in prop::collection::vec(0..6, 0..9),
            new in prop::collection::vec(0..6, 0..9),
        ) {
            let object = |n: &i32| json!({"a": n / 2, "b": n});
            let old: Vec<Value> = old.iter().map(object).collect();
            let new: Vec<Value> = new.iter().map(object).collect();
            let mut froms = Vec::new();
            let mut tos = Vec::new();
            let mut staying = Vec::new();
            for step in align(&old, &new) {
                match step {
                    Step::Removed { from } => froms.push(from),
                    Step::Added { to } => tos.push(to),
                    Step::Kept { from, to, moved } => {
                        froms.push(from);
                        tos.push(to);
                        if !moved {
                            staying.push(from);
                        }
                    }
                }
            }
            froms.sort();
            prop_assert_eq!(froms, (0..old.len()).collect::<Vec<_>>());
            prop_assert_eq!(tos, (0..new.len()).collect::<Vec<_>>());
            prop_assert!(staying.is_sorted());
        }
    }
}
