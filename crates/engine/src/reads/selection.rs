//! The entries that one call is about.

use std::collections::HashSet;
use std::sync::Arc;

use fluentcms_core::entry::Entry;
use fluentcms_core::fault::unless_faults;
use fluentcms_core::media::MEDIA;
use fluentcms_core::snapshot::Collection;
use fluentcms_core::{Code, Fault};
use serde::Serialize;
use serde_json::Value;

use crate::{Result, View};

/// With nothing set, every entry and file. With both keys and a filter, those that meet both.
#[derive(Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Selection {
    pub slug: Option<String>,
    pub keys: Option<Vec<String>>,
    /// As in a query.
    pub filter: Value,
}

impl Selection {
    pub fn of_type(slug: &str) -> Self {
        Self {
            slug: Some(slug.to_owned()),
            ..Self::default()
        }
    }
}

impl View {
    pub(crate) fn selected_collections(&self, selection: &Selection) -> Result<Vec<&Collection>> {
        if let Some(slug) = &selection.slug {
            return Ok(vec![self.collection(slug)?]);
        }
        if selection.keys.is_some() || !selection.filter.is_null() {
            let message = "Keys and filters choose among one type's entries. Add `type`.";
            return Err(Fault::of(Code::ArgumentMissing, message).at("type").into());
        }
        Ok(self
            .collections()
            .chain(self.site.collection(MEDIA))
            .collect())
    }

    /// By type and key, each in the locale of the view.
    pub fn select(&self, selection: &Selection) -> Result<Vec<Arc<Entry>>> {
        let mut entries = Vec::new();
        for collection in self.selected_collections(selection)? {
            let slug = &collection.content_type.slug;
            if selection.filter.is_null() {
                entries.extend(collection.entries().cloned());
            } else {
                entries.extend(self.query(slug, &selection.filter, "")?.all()?);
            }
            if let Some(keys) = &selection.keys {
                let named = self.known_keys(slug, keys)?;
                entries.retain(|entry| named.contains(&entry.id.key));
            }
        }
        Ok(entries
            .iter()
            .map(|entry| self.site.as_read(entry))
            .collect())
    }

    fn known_keys(&self, slug: &str, keys: &[String]) -> Result<HashSet<Arc<str>>> {
        if keys.is_empty() {
            let message = "Give at least one key, or leave out `keys` to mean every entry.";
            return Err(Fault::of(Code::ArgumentInvalid, message).at("keys").into());
        }
        let mut known = HashSet::new();
        let mut faults = Vec::new();
        for key in keys {
            match self.site.known_entry(slug, key) {
                Ok(entry) => {
                    known.insert(entry.id.key.clone());
                }
                Err(fault) => faults.push(fault.at("keys")),
            }
        }
        Ok(unless_faults(known, faults)?)
    }
}
