//! Holds a writer to some locales. Shared values belong to the base, and the writer reads them all.

use std::collections::BTreeSet;

use super::denied;
use crate::Fault;
use crate::entry::{EntryDoc, Patch, Stamp};
use crate::finding::Finding;
use crate::hidden::Class;
use crate::item::{ItemId, Version};
use crate::locale::{Locales, Slot};
use crate::proposal::Proposal;
use crate::schema::{ContentType, FieldId};

/// The codes of the locales that may be written.
#[derive(Clone, Copy)]
pub struct LocaleLimit<'a> {
    codes: &'a [String],
    locales: &'a Locales,
}

impl<'a> LocaleLimit<'a> {
    pub fn new(codes: &'a [String], locales: &'a Locales) -> Self {
        Self { codes, locales }
    }

    /// For the locale with this tag. The base has none.
    pub fn allows(&self, tag: Option<&str>) -> Result<(), Fault> {
        let code = tag.or(self.locales.base().map(|base| base.code()));
        if code.is_some_and(|code| self.codes.iter().any(|own| own == code)) {
            return Ok(());
        }
        let own = self.codes.join(", ");
        Err(denied(match tag {
            Some(code) => format!("write in {code}, only in {own}"),
            None => format!("change the base locale or shared values, only write in {own}"),
        }))
    }

    /// Types, rules, components, the settings and redirects are every locale's.
    pub fn allows_item(&self, item: &ItemId) -> Result<(), Fault> {
        match item.entry().map(|id| id.class()) {
            Some(Class::Content | Class::Media) => Ok(()),
            _ => Err(denied(format!(
                "change `{item}`, since it writes only in {}",
                self.codes.join(", ")
            ))),
        }
    }

    /// A change to an entry, from or to nothing. What `settled` has already is not this writer's.
    pub fn allows_change(
        &self,
        content_type: &ContentType,
        [before, after]: [Option<&EntryDoc>; 2],
        settled: Option<&EntryDoc>,
    ) -> Result<(), Fault> {
        let empty = EntryDoc::default();
        let mut slots = before
            .unwrap_or(&empty)
            .changed_fields(after.unwrap_or(&empty));
        if let (Some(settled), Some(after)) = (settled, after) {
            slots = &slots & &settled.changed_fields(after);
        }
        let comes_or_goes = before
            .xor(after)
            .filter(|_| settled.is_none() || after.is_none());
        if let Some(doc) = comes_or_goes {
            let base = self.locales.base();
            if base.is_none_or(|base| doc.is_whole_in(content_type, self.locales, base)) {
                self.allows(None)?;
            }
            slots = &slots - &given_to_all(content_type, doc);
        }
        slots
            .iter()
            .try_for_each(|key| self.allows(Slot::parse(key).tag))
    }

    /// A finding for each operation that the writer could not write now.
    pub fn findings(&self, proposal: &Proposal) -> Vec<Finding> {
        let mut findings = Vec::new();
        for operation in proposal.operations().iter().filter(|it| it.ai_involved) {
            let item = &operation.item;
            let mut allowed = self.allows_item(item);
            if allowed.is_ok()
                && let Some(id) = item.entry()
                && let Some(content_type) = proposal.after.content_type(&id.content_type)
            {
                let sides = [&operation.base, &operation.proposed].map(doc_of);
                allowed = self.allows_change(content_type, sides, None);
            }
            if let Err(mut fault) = allowed {
                fault.message = format!(
                    "The key's scopes have changed since this was written. {}",
                    fault.message
                );
                findings.push(Finding::blocking(item, fault));
            }
        }
        findings
    }
}

fn doc_of(version: &Option<Version>) -> Option<&EntryDoc> {
    version.as_ref()?.entry().map(AsRef::as_ref)
}

/// The base slots that hold their defaults, which an entry gets whoever creates it.
fn given_to_all(content_type: &ContentType, doc: &EntryDoc) -> BTreeSet<FieldId> {
    let (defaults, _) = Patch::default().attempt(content_type, None, None, &Stamp::default());
    let mut given = BTreeSet::new();
    for field in &content_type.fields {
        if doc.value(field) == defaults.value(field) {
            given.insert(field.id.clone());
        }
    }
    given
}
