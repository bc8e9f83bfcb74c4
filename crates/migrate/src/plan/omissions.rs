//! What the site has refused, so that the next attempt leaves it out.

use std::collections::{HashMap, HashSet};

use fluentcms_core::fault::top_field;
use fluentcms_core::item::EntryId;
use fluentcms_core::{Code, Fault};

use crate::report::{Cause, Skipped};

#[derive(Default)]
pub struct Omissions {
    entries: HashSet<EntryId>,
    fields: HashMap<EntryId, HashSet<String>>,
    pub skipped: Vec<Skipped>,
}

impl Omissions {
    pub fn has_entry(&self, id: &EntryId) -> bool {
        self.entries.contains(id)
    }

    pub fn has_field(&self, id: &EntryId, name: &str) -> bool {
        self.fields
            .get(id)
            .is_some_and(|names| names.contains(name))
    }

    /// An entry goes without the fields at fault, if that can help. Otherwise it is left out.
    pub fn add(&mut self, refusals: &[(EntryId, Vec<Fault>)]) {
        for (id, faults) in refusals {
            let item = match id.is_media() {
                true => format!("media/{}", id.key),
                false => id.to_string(),
            };
            let names: Option<Vec<&str>> = faults.iter().map(field_at_fault).collect();
            let names = names.filter(|names| names.iter().all(|name| !self.has_field(id, name)));
            let messages: Vec<&str> = faults.iter().take(5).map(|fault| &*fault.message).collect();
            let messages = messages.join(" ");
            let Some(names) = names else {
                self.entries.insert(id.clone());
                self.skipped
                    .push(Skipped::new(&item, Cause::EntryRefused, messages));
                continue;
            };
            let omitted = self.fields.entry(id.clone()).or_default();
            omitted.extend(names.into_iter().map(str::to_owned));
            self.skipped
                .push(Skipped::new(&item, Cause::ValueRefused, messages));
        }
    }
}

fn field_at_fault(fault: &Fault) -> Option<&str> {
    let path = fault.path.as_deref()?;
    let top = top_field(path);
    let is_lacking = fault.is(Code::ValueMissing) && top == path;
    let name = top.split('@').next()?;
    (!is_lacking && !fault.is(Code::KeyInvalid) && !name.is_empty()).then_some(name)
}
