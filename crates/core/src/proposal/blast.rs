//! The published pages that would read differently in a way that the set's own items do not show.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::Proposal;
use super::diff::{Change, diff_items, keys, member};
use crate::entry::Entry;
use crate::fault::child_path;
use crate::hidden::Class;
use crate::interrupt::checkpoint;
use crate::item::{EntryId, ItemId};
use crate::links::{Link, Resolver};
use crate::locale::{Locale, path_in};
use crate::snapshot::Snapshot;

/// Characters kept on each side of the part of a long text that differs.
const CONTEXT: usize = 80;
/// The path of a change to a page's address. No field can have this name.
const URL: &str = "_url";

/// The path of a change to whether a page exists in a locale.
const EXISTS: &str = "_exists";

#[derive(Clone, Debug, Serialize)]
pub struct AffectedPage {
    pub item: ItemId,
    #[serde(rename = "type")]
    pub content_type: String,
    pub key: String,
    pub changes: Vec<Change>,
}

impl Proposal {
    /// Every entry whose reading may change: those rewritten, and those that use one, however
    /// indirectly.
    pub(crate) fn reach(&self) -> &BTreeSet<EntryId> {
        self.reach
            .get_or_init(|| self.after.with_users(self.rewritten()))
    }

    /// Whether the set leaves the entry's type and values alone, and all that it links to.
    pub(crate) fn keeps_values_of(&self, entry: &Entry) -> bool {
        let Some(before) = self.before.entry(&entry.id) else {
            return false;
        };
        let is_reached = |link: &Link| self.reach().contains(&link.target);
        Arc::ptr_eq(&before.content_type, &entry.content_type)
            && self.effect_on(&ItemId::Entry(entry.id.clone())).is_none()
            && !entry.links.iter().any(is_reached)
    }

    /// How many pages of the blast radius one item reaches.
    pub fn blast_radius(&self, item: &ItemId) -> usize {
        let mut start = BTreeSet::new();
        let mut slugs = BTreeSet::new();
        match item {
            ItemId::Entry(id) if id.class() == Class::Settings => {
                slugs = self.types_with_new_settings()
            }
            ItemId::Entry(id) if id.class() == Class::Component => {
                let users = self.after.users_of_component(&id.key);
                slugs.extend(users.iter().map(|user| user.slug.clone()));
            }
            ItemId::Entry(id) => {
                start.insert(id.clone());
            }
            ItemId::Schema(slug) => {
                slugs.insert(slug.clone());
            }
            ItemId::Rule(_) => {}
        }
        for collection in slugs.iter().filter_map(|slug| self.after.collection(slug)) {
            start.extend(collection.entries().map(|entry| entry.id.clone()));
        }
        let reach = self.after.with_users(start);
        reach
            .iter()
            .filter(|id| self.affected().binary_search(id).is_ok())
            .count()
    }

    /// The blast radius, in the order of addresses.
    pub fn affected(&self) -> &[EntryId] {
        self.affected.get_or_init(|| self.find_affected())
    }

    fn find_affected(&self) -> Vec<EntryId> {
        let mut affected = Vec::new();
        for id in self.reach() {
            checkpoint();
            let is_affected = match self.effect_on(&ItemId::Entry(id.clone())) {
                Some(_) => !self.side_effects(id).is_empty(),
                None => reads_differently(&self.before, &self.after, id),
            };
            if is_affected {
                affected.push(id.clone());
            }
        }
        affected
    }

    /// An entry that the set writes has them only where the set also revises its type.
    fn side_effects(&self, id: &EntryId) -> Vec<Change> {
        let Some(effect) = self.effect_on(&ItemId::Entry(id.clone())) else {
            return reading_changes(&self.before, &self.after, id);
        };
        if self
            .effect_on(&ItemId::Schema(id.content_type.clone()))
            .is_none()
        {
            return Vec::new();
        }
        let shown = self.diff(effect).changes;
        let mut changes = reading_changes(&self.before, &self.after, id);
        changes.retain(|change| {
            // A locale reads the base's changes wherever it falls back to them.
            let path = change.plain_path();
            let mut shown = shown.iter().map(Change::plain_path);
            change.plain_path() != URL && !shown.any(|outer| lies_within(&path, &outer))
        });
        changes
    }

    /// The codes of the locales in which a page of the blast radius reads differently.
    pub fn affected_locales(&self, page: &AffectedPage) -> Vec<&str> {
        let mut locales = locales_of_either(&self.before, &self.after);
        locales.retain(|locale| {
            page.changes
                .iter()
                .any(|change| change.locale() == locale.tag())
        });
        locales.into_iter().map(Locale::code).collect()
    }

    /// How the page reads before and after, with references embedded one level, as delivery does by
    /// default.
    pub fn affected_page(&self, id: &EntryId) -> AffectedPage {
        let changes = self.side_effects(id);
        AffectedPage {
            item: ItemId::Entry(id.clone()),
            content_type: id.content_type.to_string(),
            key: id.key.to_string(),
            changes,
        }
    }
}

fn lies_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// The base first.
pub(crate) fn locales_of_either<'a>(old: &'a Snapshot, new: &'a Snapshot) -> Vec<&'a Locale> {
    let mut locales: Vec<&Locale> = new.locales().all().iter().collect();
    let gone = old.locales().all().iter();
    locales.extend(gone.filter(|locale| new.locales().find(locale.code()).is_none()));
    locales
}

/// Each of those, or `None` for a site that has no locales.
fn readers<'a>(old: &'a Snapshot, new: &'a Snapshot) -> Vec<Option<&'a Locale>> {
    let mut readers: Vec<_> = locales_of_either(old, new).into_iter().map(Some).collect();
    if readers.is_empty() {
        readers.push(None);
    }
    readers
}

pub(crate) fn reads_differently(old: &Snapshot, new: &Snapshot, id: &EntryId) -> bool {
    let mut readers = readers(old, new).into_iter();
    readers.any(|locale| reads_differently_in(old, new, id, locale))
}

pub(crate) fn reads_differently_in(
    old: &Snapshot,
    new: &Snapshot,
    id: &EntryId,
    locale: Option<&Locale>,
) -> bool {
    // A new pattern moves every page of its type, and none of them need be rendered to tell that.
    if let Some(before) = old.entry(id)
        && let Some(after) = new.entry(id)
        && (exists(before, locale) != exists(after, locale)
            || old.delivered_in(locale).url(before) != new.delivered_in(locale).url(after))
    {
        return true;
    }
    !changes_in(old, new, id, locale).is_empty()
}

fn exists(entry: &Entry, locale: Option<&Locale>) -> bool {
    locale.is_none_or(|locale| entry.exists_in(locale))
}

fn reading_changes(old: &Snapshot, new: &Snapshot, id: &EntryId) -> Vec<Change> {
    let mut changes = Vec::new();
    for locale in readers(old, new) {
        for mut change in changes_in(old, new, id, locale) {
            change.path = path_in(&change.path, locale.and_then(Locale::tag));
            changes.push(change);
        }
    }
    changes
}

/// A page that is new to a locale is compared with the base's, so that what comes to light shows.
fn changes_in(
    old: &Snapshot,
    new: &Snapshot,
    id: &EntryId,
    locale: Option<&Locale>,
) -> Vec<Change> {
    let mut changes = Vec::new();
    let (Some(before), Some(after)) = (old.entry(id), new.entry(id)) else {
        return changes;
    };
    let existed = exists(before, locale);
    let is_there = exists(after, locale);
    if existed != is_there {
        changes.push(Change::new(EXISTS, existed.into(), is_there.into()));
    }
    if is_there {
        let before = reading(old.delivered_in(locale), before);
        let after = reading(new.delivered_in(locale), after);
        compare("", &before, &after, &mut changes);
    }
    changes
}

fn reading(site: &Snapshot, entry: &Entry) -> Value {
    Resolver::new(site)
        .entry(entry, 1)
        .unwrap_or_else(|fault| fault.message.into())
}

fn is_entry(value: &Value) -> bool {
    value["provenance"].get("human_reviewed").is_some() && value.get("version").is_some()
}

/// An embedded entry's values: a new version number alone does not make a page read differently.
fn content(value: &Value) -> &Value {
    if is_entry(value) {
        &value["values"]
    } else {
        value
    }
}

fn compare(path: &str, before: &Value, after: &Value, changes: &mut Vec<Change>) {
    if is_entry(before) && is_entry(after) {
        compare(
            &child_path(path, URL),
            &before["url"],
            &after["url"],
            changes,
        );
    }
    let before = content(before);
    let after = content(after);
    if before == after {
        return;
    }
    match (before, after) {
        (Value::Object(old), Value::Object(new)) => {
            for key in keys(new, old) {
                let path = child_path(path, key);
                compare(&path, member(old, key), member(new, key), changes);
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            diff_items(path, old, new, changes, &compare);
        }
        (Value::String(old), Value::String(new)) => {
            let (old, new) = excerpts(old, new);
            changes.push(Change::new(path, old.into(), new.into()));
        }
        _ => changes.push(Change::new(path, before.clone(), after.clone())),
    }
}

/// Both texts, without most of the start and the end that they share.
fn excerpts(old: &str, new: &str) -> (String, String) {
    let start = bytes_to_cut(old.chars(), new.chars());
    let end = bytes_to_cut(old[start..].chars().rev(), new[start..].chars().rev());
    (excerpt(old, start, end), excerpt(new, start, end))
}

/// How much can go of what two texts share at the side from which they are read.
fn bytes_to_cut(old: impl Iterator<Item = char>, new: impl Iterator<Item = char>) -> usize {
    let lengths: Vec<usize> = old
        .zip(new)
        .take_while(|(a, b)| a == b)
        .map(|(c, _)| c.len_utf8())
        .collect();
    if lengths.len() <= 2 * CONTEXT {
        return 0;
    }
    lengths[..lengths.len() - CONTEXT].iter().sum()
}

/// `text` without this many bytes at its start and its end.
fn excerpt(text: &str, start: usize, end: usize) -> String {
    let opening = if start > 0 { "…" } else { "" };
    let closing = if end > 0 { "…" } else { "" };
    format!("{opening}{}{closing}", &text[start..text.len() - end])
}
