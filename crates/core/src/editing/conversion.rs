//! Gives the fields of a revised type their values, from each entry as it read before.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::Fault;
use crate::entry::{Entry, EntryDoc, Patch};
use crate::expression::Formulas;
use crate::item::{Doc, EntryId, Published};
use crate::schema::{ContentType, FieldId};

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
    /// The fields that have been written in their new form since, and stay as they are.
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

    pub fn patch(&mut self, id: &EntryId, origin: Origin) -> Result<Patch, Vec<Fault>> {
        let version = Published::draft(Doc::Entry(Arc::new(origin.doc)));
        let entry = Entry::new(id.key.clone(), self.read_as.clone(), version);
        Ok(Patch {
            values: self.formulas.values(&entry, &origin.settled)?,
            ..Patch::default()
        })
    }
}
