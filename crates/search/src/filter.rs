//! Which of the entries that have the words are wanted, by their values.

use std::collections::BTreeMap;

use fluentcms_core::item::EntryId;
use fluentcms_core::query::{Matches, Query};
use fluentcms_core::snapshot::{Collection, Snapshot};
use fluentcms_core::{Code, Fault};
use jiff::Timestamp;
use serde_json::Value;

/// The entries that pass the filter of a list, in each type that could be listed with it.
pub struct Filter<'a> {
    by_type: BTreeMap<&'a str, Matches<'a>>,
    /// It uses `now`, so its answer may change while the site does not.
    pub reads_clock: bool,
}

impl<'a> Filter<'a> {
    /// For one type, or for all that are searched. One of those must take the filter.
    pub fn read(
        site: &'a Snapshot,
        slug: Option<&str>,
        given: &Value,
        now: Timestamp,
    ) -> Result<Self, Vec<Fault>> {
        let collections: Vec<&Collection> = match slug {
            Some(slug) => vec![site.known_collection(slug)?],
            None => site
                .collections()
                .filter(|it| it.settings().listed)
                .collect(),
        };
        let mut filter = Self {
            by_type: BTreeMap::new(),
            reads_clock: false,
        };
        let mut refusals = Vec::new();
        for collection in collections {
            match Query::read_at(site, collection, given, "", now) {
                Ok(query) => {
                    filter.reads_clock |= query.reads_clock();
                    let slug = &*collection.content_type.slug;
                    filter.by_type.insert(slug, query.matches()?);
                }
                Err(faults) => refusals.push(faults),
            }
        }
        if filter.by_type.is_empty() && !refusals.is_empty() {
            return Err(nearest(refusals));
        }
        Ok(filter)
    }

    pub fn passes(&self, id: &EntryId) -> bool {
        let matches = self.by_type.get(&*id.content_type);
        matches.is_some_and(|matches| matches.has(&id.key))
    }
}

/// The faults of the type that has most of the filter's fields.
fn nearest(refusals: Vec<Vec<Fault>>) -> Vec<Fault> {
    let is_only = refusals.len() == 1;
    let is_unknown = |fault: &Fault| fault.is(Code::FieldUnknown);
    let unknowns = |faults: &Vec<Fault>| faults.iter().filter(|it| is_unknown(it)).count();
    let mut faults = refusals
        .into_iter()
        .min_by_key(unknowns)
        .unwrap_or_default();
    for fault in faults.iter_mut().filter(|it| is_unknown(it) && !is_only) {
        // That type's own fields would be advice at random.
        fault.message = "No type that is searched has this public field, with all the others of \
                         the filter. Add `type` to learn which fields one has."
            .to_owned();
    }
    faults
}
