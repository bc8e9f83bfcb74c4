//! Every stored change is in the diff.

use std::collections::{BTreeMap, BTreeSet};

use super::reading::{Leaf, child, children, differ_in, leaves, read};
use super::rows::Documents;
use super::steps::Author;
use super::tally::Tally;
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
    pub tally: &'a Tally,
}

/// All that each entry has ever held while it was live.
pub type OncePublished = BTreeMap<String, BTreeSet<Leaf>>;

impl Publish<'_> {
    pub fn assert_all_was_shown(&self, once_published: &OncePublished) {
        for item in self.before.changed_items(self.after) {
            let Some(diff) = self.diff.iter().find(|diff| diff["item"] == item) else {
                panic!("a stored change was in no diff: {item}");
            };
            assert_eq!(diff["kind"], self.kind_of_change(item), "{item}");
            let changes = diff["changes"].list();
            if item.starts_with("entries/") {
                self.assert_nothing_unread_is_new(item, once_published);
                self.assert_fields_were_shown(item, changes);
            } else {
                self.assert_definition_was_shown(item, changes);
            }
        }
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

    /// No diff can show what the type does not read. So that may stay or go, and only a revert may
    /// bring it back.
    fn assert_nothing_unread_is_new(&self, item: &str, once_published: &OncePublished) {
        let known = if self.is_revert {
            once_published.get(item).cloned().unwrap_or_default()
        } else {
            leaves(self.before.get(item))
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
            for change in changes {
                let path = segments(change["path"].text());
                if path[0] == name {
                    replayed.make(change, &path[1..]);
                }
            }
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

    /// Each setting of a type or a rule that differs must lie at or under a path of the diff.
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

    fn make(&mut self, change: &Value, path: &[&str]) {
        replace(&mut self.value, path, change);
        if let Some(fact) = change.get("fact") {
            replace(&mut self.fact, &[], fact);
        }
    }
}

fn replace(value: &mut Value, path: &[&str], change: &Value) {
    let Some((segment, rest)) = path.split_first() else {
        assert_eq!(*value, change["before"], "a diff misstates what was live");
        *value = change["after"].clone();
        return;
    };
    if let Ok(place) = segment.parse::<usize>() {
        return replace(&mut value[place], rest, change);
    }
    replace(&mut value[segment], rest, change);
    let members = value.as_object_mut().unwrap();
    members.retain(|_, member| !member.is_null());
}

fn segments(path: &str) -> Vec<&str> {
    let segments = path.split(['.', '[', ']']);
    segments.filter(|segment| !segment.is_empty()).collect()
}

type Settings<'a> = BTreeMap<Vec<&'a str>, &'a Value>;

/// A stored type or rule, flattened. A field is found by its name, and its id is one more setting.
fn settings(stored: &Value) -> Settings<'_> {
    let mut settings = Settings::new();
    add_settings(stored, &[], &mut settings);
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
        Value::Array(fields) if fields.iter().all(|field| field["id"].is_string()) => {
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
