//! The published pages that would read differently in a way that the set's own items do not show.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::diff::{Change, keys, member};
use super::{Effect, Proposal};
use crate::entry::Entry;
use crate::fault::child_path;
use crate::item::{EntryId, ItemId};
use crate::links::Resolver;
use crate::snapshot::Snapshot;

/// Characters kept on each side of the part of a long text that differs.
const CONTEXT: usize = 80;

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

    /// How many pages of the blast radius one item reaches.
    pub fn blast_radius(&self, item: &ItemId) -> usize {
        let mut start = BTreeSet::new();
        match item {
            ItemId::Entry(id) => {
                start.insert(id.clone());
            }
            ItemId::Schema(slug) => {
                if let Some(collection) = self.after.collection(slug) {
                    start.extend(collection.entries().map(|entry| entry.id.clone()));
                }
            }
            ItemId::Rule(_) => {}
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
            if !self.side_effects(id).is_empty() {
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
            !shown
                .iter()
                .any(|shown| lies_within(&change.path, &shown.path))
        });
        changes
    }

    fn effect_on(&self, item: &ItemId) -> Option<&Effect> {
        let positions = self.positions.get_or_init(|| {
            let items = self.effects.iter().map(|effect| effect.item.clone());
            items.zip(0..).collect()
        });
        self.effects.get(*positions.get(item)?)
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

pub(crate) fn reading_changes(old: &Snapshot, new: &Snapshot, id: &EntryId) -> Vec<Change> {
    let mut changes = Vec::new();
    if let (Some(before), Some(after)) = (old.entry(id), new.entry(id)) {
        let before = reading(old, before);
        let after = reading(new, after);
        compare("", &before, &after, &mut changes);
    }
    changes
}

fn reading(site: &Snapshot, entry: &Entry) -> Value {
    Resolver::new(site)
        .entry(entry, 1)
        .unwrap_or_else(|fault| fault.message.into())
}

/// An embedded entry's values: a new version number alone does not make a page read differently.
fn content(value: &Value) -> &Value {
    let is_entry =
        value["provenance"].get("human_reviewed").is_some() && value.get("version").is_some();
    if is_entry { &value["values"] } else { value }
}

fn compare(path: &str, before: &Value, after: &Value, changes: &mut Vec<Change>) {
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
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                compare(&format!("{path}[{index}]"), old, new, changes);
            }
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
