//! What a set does not write stays as it is, through moves and renames, and its links follow what
//! they led to.

use std::collections::BTreeSet;

use super::content::content;
use super::intent::{Deed, Fate, Intent, whereabouts};
use super::links::{destination, named, referred};
use crate::model::reading::{child, children, read};
use crate::model::rows::Documents;
use crate::model::tally::Tally;
use crate::support::*;

/// What a field holds, whatever its members are called.
#[derive(Default)]
struct Substance {
    words: Vec<String>,
    /// Items. A list that has the replacement already does not get it twice.
    links: BTreeSet<String>,
}

impl Substance {
    fn of(site: &Documents, item: &str, id: &str) -> Self {
        let mut substance = Self::default();
        if let Some(field) = child(site.type_of(item), id) {
            substance.add(field, &read(field, &site.get(item)["values"][id]));
        }
        substance
    }

    fn add(&mut self, field: &Value, value: &Value) {
        match (field["type"].text(), value) {
            (_, Value::Null) => {}
            ("component", _) => {
                for member in children(field) {
                    self.add(member, &value[member["name"].text()]);
                }
            }
            ("list", _) => {
                for item in value.list() {
                    self.add(&field["settings"]["of"], item);
                }
            }
            ("reference" | "media", _) => {
                self.links.insert(referred(field, value.text()));
            }
            ("markdown", _) => {
                let mut lines = value.text().lines();
                self.words.extend(lines.next().map(str::to_owned));
                self.links
                    .extend(lines.filter_map(destination).map(|link| named(link).0));
            }
            _ => self.words.push(value.text().to_owned()),
        }
    }
}

impl Deed {
    pub fn assert_the_rest_survived(&self, intent: &Intent, tally: &Tally) {
        for origin in content(&self.before) {
            let item = match self.fates.get(origin) {
                Some(Fate::Moved(to)) => to,
                _ if self.after.has(origin) => origin,
                _ => continue,
            };
            // A revert may bring the entry back to a key that another is leaving.
            if self.before.has(item) && intent.moves_to(item) {
                continue;
            }
            for field in children(self.before.type_of(origin)) {
                let name = field["name"].text();
                if intent.wrote(item, name) {
                    continue;
                }
                let old = Substance::of(&self.before, origin, field["id"].text());
                let new = Substance::of(&self.after, item, field["id"].text());
                assert_eq!(new.words, old.words, "`{name}` of {item} did not survive");
                if let Some(links) = self.followed(&old.links, intent, tally) {
                    assert_eq!(new.links, links, "the links in `{name}` of {item} strayed");
                }
            }
        }
    }

    /// Undoing a move may not lose the entry, even if its old key has been taken since.
    pub fn assert_nothing_moved_is_lost(&self, since: &[&Deed], undoing: &Deed) {
        for fate in self.fates.values() {
            if let Fate::Moved(moved) = fate
                && let Some(present) = whereabouts(moved, since)
                && undoing.before.has(present)
            {
                let is_kept = undoing.after.has(present) || undoing.fates.contains_key(present);
                assert!(is_kept, "undoing its move lost {present}");
            }
        }
    }

    /// Where these links should lead now. Unknown if one had no target, or if its target went and
    /// came back within the set.
    fn followed(
        &self,
        links: &BTreeSet<String>,
        intent: &Intent,
        tally: &Tally,
    ) -> Option<BTreeSet<String>> {
        let mut followed = BTreeSet::new();
        for link in links {
            if !self.before.has(link) || (self.after.has(link) && intent.has_removed(link)) {
                return None;
            }
            if self.after.has(link) {
                followed.insert(link.clone());
                continue;
            }
            let fate = self.fates.get(link);
            followed.extend(fate.map(|fate| fate.item().to_owned()));
            tally.count(match fate {
                Some(Fate::Moved(_)) => "link: followed a move",
                Some(Fate::Replaced(_)) => "link: followed a replacement",
                None => "link: taken out",
            });
        }
        Some(followed)
    }
}
