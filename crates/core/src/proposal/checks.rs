//! The checks that every set must pass, whatever the rule book says.

use std::collections::BTreeSet;

use super::{Effect, Proposal};
use crate::entry::Entry;
use crate::fault::{Fault, quote};
use crate::finding::Finding;
use crate::item::{EntryId, ItemId};
use crate::schema::same_slug;

impl Proposal {
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = self.conflicts.clone();
        for effect in &self.effects {
            let faults = match &effect.item {
                ItemId::Schema(slug) => self.type_faults(slug),
                ItemId::Entry(id) => self.write_faults(id, effect),
            };
            findings.extend(faults.into_iter().map(|fault| Finding::blocking(&effect.item, fault)));
        }
        for entry in self.rewritten().iter().filter_map(|id| self.after.entry(id)) {
            let faults = entry.faults().into_iter().chain(self.duplicates(entry));
            findings.extend(faults.map(|fault| Finding::blocking(&ItemId::Entry(entry.id.clone()), fault)));
        }
        findings
    }

    /// The entries that the set writes, and those that it reads under a new schema.
    pub(crate) fn rewritten(&self) -> BTreeSet<EntryId> {
        let mut ids = BTreeSet::new();
        for effect in &self.effects {
            match &effect.item {
                ItemId::Entry(id) => drop(ids.insert(id.clone())),
                ItemId::Schema(slug) => {
                    let collection = self.after.collection(slug).or(self.before.collection(slug));
                    ids.extend(collection.iter().flat_map(|each| each.entries()).map(|entry| entry.id.clone()));
                }
            }
        }
        ids
    }

    fn type_faults(&self, slug: &str) -> Vec<Fault> {
        let Some(content_type) = self.after.content_type(slug) else { return Vec::new() };
        let slugs = self.after.collections().map(|collection| &*collection.content_type.slug);
        let twins = slugs.filter(|other| *other != slug && same_slug(other, slug)).map(|other| {
            let message = format!("The type `{other}` differs from this one only in hyphens. Choose another slug.");
            Fault::new("slug_taken", message).at("slug")
        });
        content_type.faults.iter().cloned().chain(twins).collect()
    }

    fn write_faults(&self, id: &EntryId, effect: &Effect) -> Vec<Fault> {
        let Some(result) = effect.result.as_ref().and_then(|result| result.entry()) else { return Vec::new() };
        let Some(content_type) = self.after.content_type(&id.content_type) else {
            let message =
                format!("There would be no type `{}`. Add it to this set, or remove this operation.", id.content_type);
            return vec![Fault::new("content_type_not_found", message)];
        };
        let written =
            effect.changed_fields().into_iter().filter(|id| result.values.get(id).is_some_and(|v| !v.is_null()));
        written
            .filter(|field| content_type.field_by_id(field).is_none())
            .map(|field| {
                let known = self.before.content_type(&id.content_type).and_then(|old| old.field_by_id(&field));
                let name = known.map_or_else(|| "a field".to_owned(), |field| format!("`{}`, a field", field.name));
                let message = format!(
                    "This writes {name} that `{}` would not have (the value is {}). Write the entry again, which drops \
                     that value, or restore the field.",
                    id.content_type,
                    result.values.get(&field).map(quote).unwrap_or_default()
                );
                Fault::new("field_unknown", message).at(known.map(|field| field.name.as_str()).unwrap_or_default())
            })
            .collect()
    }

    fn duplicates(&self, entry: &Entry) -> Vec<Fault> {
        let Some(collection) = self.after.collection(&entry.id.content_type) else { return Vec::new() };
        entry
            .unique_values()
            .filter_map(|(field, value)| {
                let other = collection.holders(&field.id, value).find(|key| **key != entry.id.key)?;
                let value = quote(entry.values.get(&field.name)?);
                let message = format!("`{}` must be unique, and `{other}` also has {value}. Change one.", field.name);
                Some(Fault::new("value_not_unique", message).at(&field.name))
            })
            .collect()
    }
}
