//! Every stored change is in the diff.

use std::collections::{BTreeMap, BTreeSet};

use super::steps::Author;
use crate::model::reading::{Leaf, child, children, differ_in, leaves, read};
use crate::model::replay::{Change, replay, segments};
use crate::model::rows::Documents;
use crate::model::tally::Tally;
use crate::support::*;

/// One publish, as the database and the reviewers saw it.
pub struct Publish<'a> {
    pub before: &'a Documents,
    pub after: &'a Documents,
    /// What was shown with the digest that went live.
    pub diff: &'a [Value],
    /// How many people approved that digest.
    pub approvals: usize,
    pub author: Author,
    pub is_revert: bool,
    /// Whether the set's writer asked for a restore, or for links to be taken out.
    pub restores: bool,
    pub unlinks: bool,
    pub once_published: &'a OncePublished,
    pub tally: &'a Tally,
}

/// All that each entry has ever held while it was live.
pub type OncePublished = BTreeMap<String, BTreeSet<Leaf>>;

impl Publish<'_> {
    pub fn assert_all_was_shown(&self) {
        for item in self.before.changed_items(self.after) {
            let Some(diff) = self.diff.iter().find(|diff| diff["item"] == item) else {
                panic!("a stored change was in no diff: {item}");
            };
            assert_eq!(diff["kind"], self.kind_of_change(item), "{item}");
            let changes = diff["changes"].list();
            if item.starts_with("entries/") {
                self.assert_nothing_unread_is_new(item);
                self.assert_fields_were_shown(item, changes);
                self.count_kind_of_write(diff);
            } else if item == "settings/site" {
                self.assert_site_settings_were_shown(item, changes);
            } else {
                self.assert_definition_was_shown(item, changes);
            }
        }
    }

    fn count_kind_of_write(&self, diff: &Value) {
        if diff["moved_from"].is_string() {
            self.tally.count("published: a move");
        }
        if diff["replaced_by"].is_string() {
            self.tally.count("published: a replacement");
        }
        if self.restores {
            self.tally.count("published: a restore");
        }
        let mut changes = diff["changes"].list().iter();
        if self.unlinks
            && diff["kind"] == "update"
            && changes.any(|change| change["path"] == "next" && change["after"].is_null())
        {
            self.tally.count("published: links that were taken out");
        }
    }

    /// The item that this one was before the publish, as its reviewer was told.
    pub fn origin<'i>(&'i self, item: &'i str) -> &'i str {
        let diff = self.diff.iter().find(|diff| diff["item"] == item);
        diff.and_then(|diff| diff["moved_from"].as_str())
            .unwrap_or(item)
    }

    /// A moved entry takes its history along.
    pub fn with_moves(&self) -> OncePublished {
        let mut all = self.once_published.clone();
        for item in self.after.entries() {
            all.insert(item.to_owned(), self.history_of(item));
        }
        all
    }

    pub fn history_of(&self, item: &str) -> BTreeSet<Leaf> {
        let mut history = BTreeSet::new();
        for item in [item, self.origin(item)] {
            history.extend(self.once_published.get(item).cloned().unwrap_or_default());
        }
        history
    }

    fn assert_site_settings_were_shown(&self, item: &str, changes: &[Value]) {
        let values = |site: &Documents| {
            let values = site.get(item)["values"].as_object();
            Value::from(values.cloned().unwrap_or_default())
        };
        // A setting is stored under its whole path.
        let changes: Vec<Change> = changes
            .iter()
            .map(|change| (vec![change["path"].text()], change))
            .collect();
        let replayed = replay(&values(self.before), &changes, self.tally);
        assert_eq!(replayed, values(self.after), "a setting was in no diff");
        self.tally.count("published: settings");
    }

    pub fn kind_of_change(&self, item: &str) -> &'static str {
        if self.before.get(item).is_null() {
            "create"
        } else if self.after.get(item).is_null() {
            "delete"
        } else {
            "update"
        }
    }

    /// No diff can show what the type does not read. So that may stay, move or go, and only a
    /// revert or a restore may bring it back.
    fn assert_nothing_unread_is_new(&self, item: &str) {
        let known = if self.is_revert || self.restores {
            self.history_of(item)
        } else {
            leaves(self.before.get(self.origin(item)))
        };
        for leaf in leaves(self.after.get(item)) {
            if leaf.is_read_by(self.after.type_of(item)) {
                continue;
            }
            assert!(
                known.contains(&leaf),
                "a stored change was in no diff: {item} holds {leaf:?}, which its type lacks"
            );
            self.tally
                .count("published: a value that its type no longer reads");
        }
    }

    /// Making the shown changes to each field as it was must give the field as it is.
    fn assert_fields_were_shown(&self, item: &str, changes: &[Value]) {
        let definition = if self.after.get(item).is_null() {
            self.before.type_of(item)
        } else {
            self.after.type_of(item)
        };
        for field in children(definition) {
            if !differ_in(field, self.before.get(item), self.after.get(item)) {
                continue;
            }
            let name = field["name"].text();
            let old = Reading::of(self.before, item, field["id"].text());
            let new = Reading::of(self.after, item, field["id"].text());
            let mut replayed = old.clone();
            let mut own = Vec::new();
            for change in changes {
                let path = segments(change["path"].text());
                if path[0] != name {
                    continue;
                }
                own.push((path[1..].to_vec(), change));
                if let Some(fact) = change.get("fact") {
                    replayed.fact = replay(&replayed.fact, &[(Vec::new(), fact)], self.tally);
                }
            }
            replayed.value = replay(&old.value, &own, self.tally);
            assert_eq!(
                replayed, new,
                "a stored change was in no diff: `{name}` of {item} was {old:?}"
            );
            if old.fact != new.fact {
                self.tally.count("published: a fact");
            }
            if old.value != new.value && name == "seo" {
                self.tally.count("published: a nested object");
            }
            if old.value != new.value && name == "body" {
                self.tally.count("published: blocks");
            }
        }
    }

    /// Each setting of a type, a component or a rule that differs must lie at or under a path of
    /// the diff.
    fn assert_definition_was_shown(&self, item: &str, changes: &[Value]) {
        let old = settings(self.before.get(item));
        let new = settings(self.after.get(item));
        let paths: BTreeSet<_> = old.keys().chain(new.keys()).collect();
        for path in paths {
            // A type's own id comes with its creation.
            if old.get(path) == new.get(path) || *path == ["id"] {
                continue;
            }
            let is_shown = changes.iter().any(|change| {
                let mut shown = segments(change["path"].text());
                shown.retain(|segment| *segment != "settings");
                path.starts_with(&shown)
            });
            assert!(
                is_shown,
                "a stored change was in no diff: {path:?} of {item}"
            );
            if item.starts_with("components/") {
                self.tally.count("published: a component");
            }
            if path.ends_with(&["type"]) && old.contains_key(path) && new.contains_key(path) {
                self.tally.count("published: a retyped field");
            }
        }
    }
}

/// One field of an entry, under the type that was live with it.
#[derive(Clone, Debug, Default, PartialEq)]
struct Reading {
    value: Value,
    fact: Value,
}

impl Reading {
    fn of(site: &Documents, item: &str, id: &str) -> Self {
        let definition = site.type_of(item);
        let mut reading = Self::default();
        if let Some(field) = child(definition, id) {
            reading.value = read(field, &site.get(item)["values"][id]);
            if definition["entity"] == true {
                reading.fact = site.get(item)["facts"][id].clone();
            }
        }
        reading
    }
}

type Settings<'a> = BTreeMap<Vec<&'a str>, &'a Value>;

/// A stored type, component or rule, flattened. A field is found by its name, and its id is one
/// more setting.
fn settings(stored: &Value) -> Settings<'_> {
    let mut settings = Settings::new();
    match &stored["values"]["fields"]["json"] {
        Value::Null => add_settings(stored, &[], &mut settings),
        component => add_settings(component, &["fields"], &mut settings),
    }
    settings
}

fn add_settings<'a>(stored: &'a Value, path: &[&'a str], settings: &mut Settings<'a>) {
    match stored {
        Value::Null => {}
        Value::Object(members) => {
            for (key, member) in members {
                let mut path = path.to_vec();
                if key != "definition" && key != "settings" {
                    path.push(key);
                }
                add_settings(member, &path, settings);
            }
        }
        Value::Array(fields) if fields.iter().all(|field| field["name"].is_string()) => {
            for field in fields {
                let mut path = path.to_vec();
                path.push(field["name"].text());
                add_settings(field, &path, settings);
            }
        }
        _ => {
            settings.insert(path.to_vec(), stored);
        }
    }
}
