//! What a reader with a token is told besides the public's reply.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use fluentcms_core::entry::Entry;
use fluentcms_core::links::Extras;
use fluentcms_core::media::File;
use fluentcms_core::snapshot::Snapshot;
use serde_json::{Map, Value};

use crate::Source;
use crate::memory::Audience;
use crate::reading::Reading;

pub struct Privileges<S: Source> {
    names_reviewers: bool,
    signer: Option<S::Signer>,
    /// By change set.
    attributions: HashMap<Arc<str>, Arc<Value>>,
    /// The sets that were looked for there in vain.
    unattributed: RefCell<HashSet<Arc<str>>>,
    /// Something has been told that may change while the site does not.
    told_passing: Cell<bool>,
}

impl<S: Source> Privileges<S> {
    pub fn of(reading: &Reading<S>) -> Self {
        Self {
            names_reviewers: reading.audience != Audience::Public,
            signer: reading.signer.clone(),
            attributions: HashMap::new(),
            unattributed: RefCell::default(),
            told_passing: Cell::new(false),
        }
    }

    pub fn without_reviewers(self) -> Self {
        Self {
            names_reviewers: false,
            ..self
        }
    }

    /// Learns who reviewed the entries that these sets wrote.
    pub async fn attribute(&mut self, source: &S, sets: HashSet<Arc<str>>) {
        for set in sets {
            let Some(attribution) = source.attribution(&set).await else {
                return;
            };
            self.attributions.insert(set, attribution);
        }
    }

    pub fn take_unattributed(&self) -> HashSet<Arc<str>> {
        self.unattributed.take()
    }

    /// Whether all that was told since the last call holds for as long as its entries do.
    pub fn were_lasting(&self) -> bool {
        !self.told_passing.take()
    }
}

impl<S: Source> Extras for Privileges<S> {
    fn media_url(&self, key: &str, file: &File) -> Option<String> {
        let url = self.signer.as_ref()?.media_url(key, file);
        // The signature expires.
        self.told_passing.set(true);
        url
    }

    fn provenance(&self, entry: &Entry) -> Map<String, Value> {
        if !self.names_reviewers {
            return Map::new();
        }
        let set = &entry.published.version.change_set;
        let attribution = self.attributions.get(set);
        if attribution.is_none() {
            self.unattributed.borrow_mut().insert(set.clone());
        }
        // The database may be down for a moment, and a set that waits may get more approvals.
        if attribution.is_none() || entry.published.provenance.published_at.is_none() {
            self.told_passing.set(true);
        }
        let members = attribution.and_then(|known| known.as_object().cloned());
        let mut members = members.unwrap_or_default();
        members.insert("change_set_id".to_owned(), Value::from(&**set));
        members
    }
}

/// The sets that wrote these entries and those that are embedded in them, unless that means
/// following more than `most_links`.
pub fn sets_behind(
    site: &Snapshot,
    entries: &[Arc<Entry>],
    depth: u8,
    mut most_links: usize,
) -> Option<HashSet<Arc<str>>> {
    let mut level: Vec<&Arc<Entry>> = entries.iter().collect();
    let mut seen = HashSet::new();
    let mut sets = HashSet::new();
    for levels_left in (0..=depth).rev() {
        let mut next = Vec::new();
        for entry in level {
            sets.insert(entry.published.version.change_set.clone());
            if levels_left == 0 {
                continue;
            }
            most_links = most_links.checked_sub(entry.links.len())?;
            for link in &entry.links {
                if link.field.is_none() && !link.is_in_prose() && seen.insert(&link.target) {
                    next.extend(site.entry(&link.target));
                }
            }
        }
        level = next;
    }
    Some(sets)
}
