//! Rewrites an entry's links to another, in its stored form, so that nothing else in it changes.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::EntryDoc;
use crate::field_types::ValueType;
use crate::links::Relink;
use crate::locale::{Locale, Locales, Slot};
use crate::schema::{ContentType, Field, Shape};

/// A single value as it should be; `None` if it goes.
type Rewrite<'a> = dyn Fn(&dyn ValueType, &str) -> Option<String> + 'a;

/// The same for a value of some locale.
type RewriteIn<'a> = dyn Fn(&dyn ValueType, &str, Option<&Locale>) -> Option<String> + 'a;

enum Outcome {
    Same,
    Changed,
    Gone,
}

impl EntryDoc {
    /// This version with the links in the type's fields rewritten. A fact stays with its value, and a
    /// current translation stays current.
    pub fn relinked(&self, content_type: &ContentType, relink: &Relink) -> Self {
        self.with_links(content_type, relink.locales(), &|leaf, text, locale| {
            relink.value(leaf, text, locale)
        })
    }

    pub(crate) fn with_links(
        &self,
        content_type: &ContentType,
        locales: &Locales,
        relink: &RewriteIn,
    ) -> Self {
        let mut doc = self.clone();
        for field in &content_type.fields {
            doc.relink_source(field, &|leaf, text| relink(leaf, text, None));
            doc.relink_translations(field, locales, relink);
            doc.keep_current(self, field, locales);
        }
        doc
    }

    fn relink_source(&mut self, field: &Field, relink: &Rewrite) {
        let Some(new) = relinked_member(field, self.values.get(&field.id), relink) else {
            return;
        };
        if new.is_null() {
            self.facts.remove(&field.id);
        }
        if new.is_null() && field.backfill.is_none() {
            self.values.remove(&field.id);
        } else {
            self.values.insert(field.id.clone(), new);
        }
    }

    fn relink_translations(&mut self, field: &Field, locales: &Locales, relink: &RewriteIn) {
        if !field.is_localized() {
            return;
        }
        for locale in locales.others() {
            let key = Slot::key(field, locale);
            let relink: &Rewrite = &|leaf, text| relink(leaf, text, Some(locale));
            if let Some(stored) = self.value_at_mut(&key)
                && let Outcome::Gone = rewrite(field, stored, relink)
            {
                self.values.remove(&key);
            }
        }
    }
}

/// What to store for a named field, if it changes. Null empties it.
fn relinked_member(field: &Field, stored: Option<&Value>, relink: &Rewrite) -> Option<Value> {
    let mut value = stored.or(field.backfill.as_ref())?.clone();
    match rewrite(field, &mut value, relink) {
        Outcome::Same => None,
        Outcome::Changed => Some(value),
        Outcome::Gone => Some(Value::Null),
    }
}

fn rewrite(field: &Field, stored: &mut Value, relink: &Rewrite) -> Outcome {
    if stored.is_null() {
        return Outcome::Same;
    }
    if field.leaf().is_some() {
        return rewrite_leaf(field, stored, relink);
    }
    // It was written as free JSON, and is read as if a client had sent that.
    if let Some(free) = stored.get("json") {
        let Some(mut shaped) = field.store(free, "", &mut Vec::new()) else {
            return Outcome::Same;
        };
        let outcome = rewrite(field, &mut shaped, relink);
        if let Outcome::Changed = outcome {
            *stored = shaped;
        }
        return outcome;
    }
    match (&field.shape, stored) {
        (Shape::List { of, .. }, Value::Array(items)) => rewrite_items(of, items, relink),
        (Shape::List { of, .. }, single) => rewrite(of, single, relink),
        (_, Value::Array(items)) => rewrite_items(field, items, relink),
        (Shape::Blocks(kinds), block) => {
            match kinds.iter().find(|kind| block["block"] == *kind.id) {
                Some(kind) => rewrite(kind, block, relink),
                None => Outcome::Same,
            }
        }
        (_, object) => match object.get_mut("fields") {
            Some(Value::Object(members)) => rewrite_members(field.children(), members, relink),
            _ => Outcome::Same,
        },
    }
}

fn rewrite_leaf(field: &Field, stored: &mut Value, relink: &Rewrite) -> Outcome {
    let (Some(leaf), Some(Value::String(text))) =
        (field.leaf(), field.load(stored, "", &mut Vec::new()))
    else {
        return Outcome::Same;
    };
    match relink(leaf, &text) {
        None => Outcome::Gone,
        Some(new) if new == text => Outcome::Same,
        Some(new) => {
            let new = Value::from(new);
            *stored = field.store(&new, "", &mut Vec::new()).unwrap_or(new);
            Outcome::Changed
        }
    }
}

fn rewrite_items(item_field: &Field, items: &mut Vec<Value>, relink: &Rewrite) -> Outcome {
    let is_reference = !item_field.targets().is_empty();
    let read = |item: &Value| item_field.load(item, "", &mut Vec::new());
    let mut references = HashSet::new();
    if is_reference {
        references.extend(items.iter().map(read));
    }
    let mut outcome = Outcome::Same;
    items.retain_mut(|item| {
        let stays = match rewrite(item_field, item, relink) {
            Outcome::Same => return true,
            // A list that had the replacement already does not get it twice.
            Outcome::Changed => !(is_reference && references.contains(&read(item))),
            Outcome::Gone => false,
        };
        outcome = Outcome::Changed;
        stays
    });
    outcome
}

fn rewrite_members(
    fields: &[Field],
    members: &mut Map<String, Value>,
    relink: &Rewrite,
) -> Outcome {
    let mut outcome = Outcome::Same;
    for field in fields {
        let Some(new) = relinked_member(field, members.get(&*field.id), relink) else {
            continue;
        };
        if new.is_null() && field.backfill.is_none() {
            members.shift_remove(&*field.id);
        } else {
            members.insert(field.id.to_string(), new);
        }
        outcome = Outcome::Changed;
    }
    outcome
}
