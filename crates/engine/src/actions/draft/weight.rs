//! Tells the writes that are too small to be worth another thread.

use fluentcms_core::entry::{EntryDoc, Patch};
use fluentcms_core::item::Version;
use serde_json::Value;

/// Planning so much takes a millisecond or so.
const LIGHT_BYTES: usize = 32 << 10;
const VALUE_BYTES: usize = 32;

/// About the size as JSON. It stops counting once it is heavy.
#[derive(Default)]
pub(crate) struct Weight(usize);

impl Weight {
    pub const HEAVY: Self = Self(usize::MAX / 2);

    pub fn is_light(&self) -> bool {
        self.0 <= LIGHT_BYTES
    }

    pub fn add_patch(&mut self, patch: &Patch) {
        self.add_values(patch.values.values().chain(patch.facts.values()));
        self.0 += patch.unset.len() * VALUE_BYTES;
    }

    pub fn add_version(&mut self, version: Option<&Version>) {
        if let Some(doc) = version.and_then(Version::entry) {
            self.add_doc(doc);
        }
    }

    pub fn add_doc(&mut self, doc: &EntryDoc) {
        self.add_values(doc.values.values());
    }

    fn add_values<'a>(&mut self, values: impl Iterator<Item = &'a Value>) {
        for value in values {
            if !self.is_light() {
                return;
            }
            self.0 += VALUE_BYTES;
            match value {
                Value::String(text) => self.0 += text.len(),
                Value::Array(items) => self.add_values(items.iter()),
                Value::Object(members) => self.add_values(members.values()),
                _ => {}
            }
        }
    }
}
