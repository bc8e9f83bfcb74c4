//! Matches an export's records with the entries that earlier runs brought.

use std::collections::{BTreeSet, HashMap, HashSet};

use fluentcms_core::item::EntryId;

use super::Situation;
use super::settings::Settings;
use super::successors::Claims;
use crate::export::names::Names;
use crate::export::{Record, Standing};
use crate::marks::{ItemMarks, Marks, ORIGINS, hash_text};

pub struct Keys {
    /// By the export's `TYPE/KEY`.
    pub ids: HashMap<String, EntryId>,
    /// Entries whose source is now unpublished, in the trash, part of another entry, or replaced.
    pub withdrawn: BTreeSet<EntryId>,
    /// Those of them that the export lacks, and whose place another has.
    pub replaced: Vec<EntryId>,
    /// Entries of which the export says nothing.
    pub absent: Vec<EntryId>,
}

impl Keys {
    pub fn of(situation: &Situation, settings: &Settings) -> Self {
        let export = &situation.export;
        let mut keys = Self {
            ids: ids(situation),
            withdrawn: BTreeSet::new(),
            replaced: Vec::new(),
            absent: Vec::new(),
        };
        let mut standings: HashMap<&EntryId, Standing> = HashMap::new();
        for record in &export.records {
            standings.extend(keys.ids.get(&record.name()).map(|id| (id, record.standing)));
        }
        let origins = export.records.iter().flat_map(|record| &record.origins);
        let origins: HashSet<String> = origins
            .chain(&export.discarded)
            .map(|origin| hash_text(origin))
            .collect();
        let claims = Claims::of(situation, settings);
        for (id, marks) in brought(&situation.main.marks).filter(|(id, _)| id.is_content()) {
            let is_withdrawn = match standings.get(&id) {
                Some(standing) => *standing == Standing::Unpublished,
                None => origins_in(marks).any(|origin| origins.contains(origin)),
            };
            let is_missing = !standings.contains_key(&id) && situation.has(&id);
            if is_withdrawn {
                keys.withdrawn.insert(id);
            } else if is_missing && claims.displace(&id, marks) {
                keys.withdrawn.insert(id.clone());
                keys.replaced.push(id);
            } else if is_missing {
                keys.absent.push(id);
            }
        }
        keys
    }
}

/// A record keeps the key that an earlier run gave it, even if its slug has changed there.
fn ids(situation: &Situation) -> HashMap<String, EntryId> {
    let export = &situation.export;
    let of_published = ids_by_origin(&situation.main.marks);
    let of_drafts = ids_by_origin(&situation.drafts.marks);
    let published: HashSet<String> = export.published().map(Record::name).collect();
    let mut taken = Names::of_keys();
    let mut ids = HashMap::new();
    for record in &export.records {
        let name = record.name();
        // A draft that never went live here has no claim to its key once it is published there.
        let stands = |id: &&EntryId| situation.has(id) || !published.contains(&name);
        let origins = record.origins.iter().map(|origin| hash_text(origin));
        let mut earlier = origins.filter_map(|origin| {
            of_published
                .get(&*origin)
                .or(of_drafts.get(&*origin).filter(stands))
        });
        let is_free =
            |id: &&EntryId| *id.content_type == record.slug && !taken.has(&id.to_string());
        if let Some(id) = earlier.find(is_free).filter(|_| !ids.contains_key(&name)) {
            taken.take(&id.to_string());
            ids.insert(name, id.clone());
        }
    }
    for record in &export.records {
        ids.entry(record.name()).or_insert_with_key(|name| {
            let free = taken.take(name);
            EntryId::new(&record.slug, &free[record.slug.len() + 1..])
        });
    }
    ids
}

fn ids_by_origin(marks: &Marks) -> HashMap<&str, EntryId> {
    let mut ids = HashMap::new();
    for (id, marks) in brought(marks) {
        ids.extend(origins_in(marks).map(|origin| (origin, id.clone())));
    }
    ids
}

fn origins_in(marks: &ItemMarks) -> impl Iterator<Item = &str> {
    marks
        .get(ORIGINS)
        .into_iter()
        .flat_map(|all| all.split_whitespace())
}

/// The entries, files and redirects among the marked items.
pub fn brought(marks: &Marks) -> impl Iterator<Item = (EntryId, &ItemMarks)> {
    marks.iter().filter_map(|(item, marks)| {
        let (slug, key) = item.strip_prefix("entries/")?.split_once('/')?;
        Some((EntryId::new(slug, key), marks))
    })
}
