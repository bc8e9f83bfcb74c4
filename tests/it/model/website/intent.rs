//! What a set's writer asked for, kept apart from what the product made of it.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::reading::{children, differ_in};
use crate::model::rows::Documents;
use crate::support::*;

use super::content::content;

/// What becomes of an entry or a file that leaves its key. Each holds an item.
#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    Moved(String),
    Replaced(String),
}

impl Fate {
    pub fn item(&self) -> &str {
        match self {
            Self::Moved(item) | Self::Replaced(item) => item,
        }
    }
}

/// By the item that was live.
pub type Fates = BTreeMap<String, Fate>;

#[derive(Default)]
pub struct Intent {
    /// The kinds of step that the set holds, for the tally.
    pub steps: BTreeSet<String>,
    /// The item that the last step left or led to.
    pub latest: String,
    pub is_revert: bool,
    fates: Fates,
    /// The items that the set itself brought about.
    new: BTreeSet<String>,
    removed: BTreeSet<String>,
    /// Each item with a field that was written outright.
    written: BTreeSet<(String, String)>,
    written_whole: BTreeSet<String>,
}

impl Intent {
    pub fn write(&mut self, item: &str, field: &str) {
        self.latest = item.to_owned();
        self.written.insert((item.to_owned(), field.to_owned()));
    }

    /// A create or a restore. `was_absent` is about the site as the set saw it.
    pub fn write_whole(&mut self, item: &str, was_absent: bool) {
        self.latest = item.to_owned();
        self.written_whole.insert(item.to_owned());
        if was_absent && !self.removed.contains(item) {
            self.new.insert(item.to_owned());
        }
        if let Some(Fate::Replaced(_)) = self.fates.get(item) {
            self.fates.remove(item);
        }
    }

    pub fn move_item(&mut self, from: &str, to: &str) {
        self.leave(from, Some(Fate::Moved(to.to_owned())));
        self.fates.retain(|origin, fate| origin != fate.item());
        for (item, field) in self.written.clone() {
            if item == from {
                self.write(to, &field);
            }
        }
        if self.written_whole.contains(from) {
            self.written_whole.insert(to.to_owned());
        }
        if !self.removed.contains(to) {
            self.new.insert(to.to_owned());
        }
    }

    pub fn delete(&mut self, item: &str, heir: Option<String>) {
        self.leave(item, heir.map(Fate::Replaced));
    }

    /// What was on its way to `item` shares its fate.
    fn leave(&mut self, item: &str, fate: Option<Fate>) {
        self.latest = fate.as_ref().map_or(item, Fate::item).to_owned();
        for (origin, earlier) in self.fates.clone() {
            if earlier.item() != item {
                continue;
            }
            let next = match (earlier, &fate) {
                (Fate::Moved(_), _) => fate.clone(),
                (Fate::Replaced(_), Some(fate)) => Some(Fate::Replaced(fate.item().to_owned())),
                (earlier, None) => Some(earlier),
            };
            match next {
                Some(next) => self.fates.insert(origin, next),
                None => self.fates.remove(&origin),
            };
        }
        if let Some(fate) = fate
            && !self.new.contains(item)
        {
            self.fates.entry(item.to_owned()).or_insert(fate);
        }
        self.removed.insert(item.to_owned());
    }

    /// Those that came about. Another set may have been first, or this one have taken a step back.
    pub fn fates(&self, before: &Documents, after: &Documents) -> Fates {
        let mut fates = self.fates.clone();
        let is_changed = |item: &str| before.get(item) != after.get(item);
        fates.retain(|origin, fate| {
            let has_left = match fate {
                Fate::Moved(to) => after.has(to) && is_changed(to) && is_changed(origin),
                Fate::Replaced(_) => !after.has(origin),
            };
            before.has(origin) && has_left
        });
        fates
    }

    pub fn sees_to_its_links(&self) -> bool {
        let kinds = ["a move", "an unlinking", "a rename", "an upload"];
        let mut steps = self.steps.iter();
        steps.all(|step| kinds.iter().any(|kind| step.starts_with(kind)))
    }

    pub fn moves_to(&self, item: &str) -> bool {
        arrives(&self.fates, item)
    }

    pub fn wrote(&self, item: &str, field: &str) -> bool {
        self.written_whole.contains(item)
            || self.written.contains(&(item.to_owned(), field.to_owned()))
    }

    /// Whether the set took it away at some point, and so may have rewritten the links to it.
    pub fn has_removed(&self, item: &str) -> bool {
        self.removed.contains(item)
    }
}

/// One publish.
pub struct Deed {
    pub id: String,
    pub before: Documents,
    pub after: Documents,
    pub fates: Fates,
    /// The fates in the set that it undid, if it is a revert.
    pub undone: Fates,
}

impl Deed {
    /// A revert moves back what was moved, replaces again what had been replaced, and writes only
    /// what the set changed.
    pub fn undoing(&self, since: &[&Deed]) -> Intent {
        let mut intent = Intent {
            is_revert: true,
            ..Intent::default()
        };
        for (origin, fate) in &self.undone {
            if let Fate::Replaced(_) = fate {
                intent.fates.insert(origin.clone(), fate.clone());
            }
        }
        for (origin, fate) in &self.fates {
            if let Fate::Moved(to) = fate
                && let Some(present) = whereabouts(to, since).filter(|present| present != origin)
            {
                intent
                    .fates
                    .insert(present.to_owned(), Fate::Moved(origin.clone()));
            }
        }
        for item in content(&self.before) {
            let later = match self.fates.get(item) {
                Some(Fate::Moved(to)) => to,
                _ => item,
            };
            if !self.after.has(later) {
                intent.written_whole.insert(item.to_owned());
            }
            for field in children(self.before.type_of(item)) {
                if differ_in(field, self.before.get(item), self.after.get(later)) {
                    let name = field["name"].text();
                    intent.write(item, name);
                    intent.write(whereabouts(later, since).unwrap_or(item), name);
                }
            }
        }
        intent
    }

    /// The articles and pages that it brought about, other than by a move.
    pub fn created(&self) -> impl Iterator<Item = &str> {
        content(&self.after).filter(|item| !self.before.has(item) && !arrives(&self.fates, item))
    }
}

/// Where an item is after these publishes; nowhere if another has been moved to its key.
pub fn whereabouts<'a>(mut item: &'a str, since: &[&'a Deed]) -> Option<&'a str> {
    for deed in since {
        if let Some(Fate::Moved(to)) = deed.fates.get(item) {
            item = to;
        } else if arrives(&deed.fates, item) {
            return None;
        }
    }
    Some(item)
}

fn arrives(fates: &Fates, item: &str) -> bool {
    let arrival = Fate::Moved(item.to_owned());
    fates.values().any(|fate| *fate == arrival)
}
