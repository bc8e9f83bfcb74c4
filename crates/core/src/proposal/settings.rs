//! What a set does to the site's settings, and whether the site still keeps to them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::checks::block;
use super::{Change, Effect, Proposal};
use crate::finding::Finding;
use crate::item::{ItemId, Version};
use crate::media::MEDIA;
use crate::{Code, Fault, settings};

impl Proposal {
    pub(crate) fn types_with_new_settings(&self) -> BTreeSet<Arc<str>> {
        let mut slugs = self
            .after
            .settings()
            .differing_types(self.before.settings());
        if self.after.locales() != self.before.locales() {
            let collections = self.after.collections();
            slugs.extend(collections.map(|collection| collection.content_type.slug.clone()));
            slugs.insert(MEDIA.into());
        }
        slugs
    }

    pub(super) fn check_site_settings(&self, findings: &mut Vec<Finding>) {
        let settings = self.after.settings();
        let mut faults = settings.outdated_in(&self.after);
        // A revert may take away the locales that its set brought.
        if !(self.is_revert && settings.locales().is_empty()) {
            faults.extend(settings.keeps_base_of(self.before.settings()).err());
        }
        block(&settings::item(), faults, findings);
    }

    pub(super) fn check_singletons(&self, findings: &mut Vec<Finding>) {
        for collection in self.after.collections() {
            let count = collection.entry_count();
            if !collection.settings().singleton || count < 2 {
                continue;
            }
            let slug = &collection.content_type.slug;
            let mut blamed: Vec<ItemId> = collection
                .entries()
                .filter(|entry| self.before.entry(&entry.id).is_none())
                .map(|entry| ItemId::Entry(entry.id.clone()))
                .collect();
            if blamed.is_empty() {
                blamed.push(settings::item());
            }
            let message = format!(
                "`{slug}` is a singleton, and would have {count} entries. Keep one, and update that."
            );
            for item in blamed {
                let fault = Fault::of(Code::SingletonExceeded, &message);
                findings.push(Finding::blocking(&item, fault));
            }
        }
    }
}

/// One for each setting, under its path.
pub(super) fn changes(effect: &Effect) -> Vec<Change> {
    let before = effect.current.as_ref().map(|current| &current.version);
    let value = |version: Option<&Version>, path: &str| {
        let doc = version.and_then(Version::entry);
        doc.and_then(|doc| doc.values.get(path))
            .cloned()
            .unwrap_or_default()
    };
    let paths = effect.changed_fields();
    paths
        .iter()
        .map(|path| {
            Change::new(
                path,
                value(before, path),
                value(effect.result.as_ref(), path),
            )
        })
        .collect()
}
