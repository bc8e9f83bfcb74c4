//! Gives the fields of a revised type their values, from each entry as it read before.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::Fault;
use crate::entry::{Entry, EntryDoc, Fallback, Patch};
use crate::expression::Formulas;
use crate::fault::unless_faults;
use crate::item::{Doc, EntryId, Published};
use crate::locale::{Locale, Locales, Slot, Translation};
use crate::schema::{ContentType, Field, FieldId};
use crate::settings::TypeSettings;

pub struct Conversion {
    formulas: Formulas,
    /// The fields that `entry` has.
    read_as: Arc<ContentType>,
}

/// An entry as a conversion finds it.
#[non_exhaustive]
pub struct Origin {
    /// With the values that it had before its set reshaped them.
    pub doc: EntryDoc,
    /// The slots that have been written in their new form since, and stay as they are.
    pub settled: Vec<FieldId>,
}

impl Origin {
    pub fn new(doc: EntryDoc) -> Self {
        Self {
            doc,
            settled: Vec::new(),
        }
    }
}

impl Conversion {
    /// `amended` is what the set proposed for the type until now, if it revises `old` twice.
    pub fn new(
        sources: &BTreeMap<String, String>,
        old: &ContentType,
        amended: Option<&ContentType>,
        new: &ContentType,
    ) -> Result<Self, Vec<Fault>> {
        let mut read_as = old.clone();
        // A renamed field answers to either name, and one that the set has added to its own.
        for field in &new.fields {
            let earlier = old.field_by_id(&field.id);
            let earlier = earlier.or(amended.and_then(|amended| amended.field_by_id(&field.id)));
            if read_as.field(&field.name).is_none()
                && let Some(earlier) = earlier
            {
                let mut alias = earlier.clone();
                alias.name = field.name.clone();
                read_as.fields.push(alias);
            }
        }
        let formulas = Formulas::compile(sources, &read_as, new, "convert")?;
        Ok(Self {
            formulas,
            read_as: Arc::new(read_as),
        })
    }

    pub fn field_ids(&self) -> Vec<FieldId> {
        self.formulas
            .fields()
            .map(|field| field.id.clone())
            .collect()
    }

    pub fn patch(&mut self, id: &EntryId, origin: &Origin) -> Result<Patch, Vec<Fault>> {
        let entry = self.read(id, origin);
        Ok(Patch {
            values: self.formulas.values(&entry, &origin.settled)?,
            ..Patch::default()
        })
    }

    /// Converts the translations of `doc`, whose sources are converted already. Each stays as
    /// current as it was.
    pub fn translate(
        &mut self,
        id: &EntryId,
        origin: &Origin,
        locales: &Arc<Locales>,
        doc: &mut EntryDoc,
    ) -> Result<(), Vec<Fault>> {
        let fields: Vec<Field> = self.formulas.fields().cloned().collect();
        if locales.others().is_empty() || !fields.iter().any(Field::is_localized) {
            return Ok(());
        }
        let entry = self
            .read(id, origin)
            .under(&TypeSettings::with_locales(locales.clone()));
        for locale in locales.others() {
            let is_due = |field: &&Field| {
                origin.doc.translation(field, locale).is_some()
                    && !origin.settled.contains(&Slot::key(field, locale))
            };
            let (due, spared): (Vec<&Field>, Vec<&Field>) = fields.iter().partition(is_due);
            if due.is_empty() {
                continue;
            }
            let spared: Vec<FieldId> = spared.iter().map(|field| field.id.clone()).collect();
            let converted = self
                .formulas
                .values(&entry.in_locale(locale, Fallback::Used), &spared);
            let stored = converted.and_then(|values| store(&values, &due, origin, locale, doc));
            if let Err(faults) = stored {
                let told = faults
                    .into_iter()
                    .map(|fault| fault.in_locale(locale.tag()).with_plain_path());
                return Err(told.collect());
            }
        }
        Ok(())
    }

    fn read(&self, id: &EntryId, origin: &Origin) -> Entry {
        let version = Published::draft(Doc::Entry(Arc::new(origin.doc.clone())));
        Entry::new(id.key.clone(), self.read_as.clone(), version)
    }
}

fn store(
    values: &Map<String, Value>,
    fields: &[&Field],
    origin: &Origin,
    locale: &Locale,
    doc: &mut EntryDoc,
) -> Result<(), Vec<Fault>> {
    let mut faults = Vec::new();
    for field in fields {
        let Some(old) = origin.doc.translation(field, locale) else {
            continue;
        };
        let given = values.get(&field.name).filter(|value| !value.is_null());
        let value = given.and_then(|given| field.store(given, &field.name, &mut faults));
        let mut source = old.source.to_owned();
        if source == origin.doc.source_hash(field) {
            source = doc.source_hash(field);
        }
        let new = value.as_ref().map(|value| Translation {
            value,
            source: &source,
            ..old
        });
        doc.put_translation(Slot::key(field, locale), new);
    }
    unless_faults((), faults)
}
