//! Holds each unique field to one entry for a value, in every locale.

use serde_json::Value;

use super::Proposal;
use crate::entry::{Entry, Fallback};
use crate::fault::quote;
use crate::locale::Locale;
use crate::schema::Field;
use crate::{Code, Fault};

impl Proposal {
    /// Locales that fall back to one pair of twins share its fault, which is told once.
    pub(super) fn duplicates(&self, entry: &Entry) -> Vec<Fault> {
        let mut faults = Vec::new();
        let mut told = Vec::new();
        for (field, text) in entry.unique_values() {
            if let Some(value) = entry.values.get(&field.name)
                && let Some(fault) = self.duplicate(entry, field, None, &text, value)
            {
                told.push(fault.clone());
                faults.push(fault);
            }
        }
        for (field, locale, text) in entry.unique_translations() {
            if let Some(value) = entry.value_in(field, locale, Fallback::Used)
                && let Some(fault) = self.duplicate(entry, field, Some(locale), &text, &value)
                && !told.contains(&fault)
            {
                told.push(fault.clone());
                faults.push(fault.in_locale(locale.tag()));
            }
        }
        faults
    }

    fn duplicate(
        &self,
        entry: &Entry,
        field: &Field,
        locale: Option<&Locale>,
        comparable: &str,
        value: &Value,
    ) -> Option<Fault> {
        let collection = self.after.collection(&entry.id.content_type)?;
        let place = locale.map_or(0, Locale::index);
        let mut holders = collection.holders_at(&field.id, place, comparable.to_owned());
        let other = holders.find(|key| **key != entry.id.key)?;
        if self.is_old_twin(entry, field, comparable) {
            return None;
        }
        let advice = if *value == "" {
            "An empty text is a value too: use null to leave the field empty."
        } else {
            "Change one."
        };
        let name = &field.name;
        let value = quote(value);
        let message = format!("`{name}` must be unique, and `{other}` also has {value}. {advice}");
        Some(Fault::of(Code::ValueNotUnique, message).at(name))
    }

    /// Two spellings of one text may have been published before they counted as equal.
    fn is_old_twin(&self, entry: &Entry, field: &Field, comparable: &str) -> bool {
        let Some(published) = self.before.collection(&entry.id.content_type) else {
            return false;
        };
        let holders: Vec<_> = published
            .holders(&field.id, comparable.to_owned())
            .collect();
        holders.len() > 1 && holders.contains(&&entry.id.key)
    }
}
