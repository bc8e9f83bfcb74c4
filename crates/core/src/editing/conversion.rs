//! Gives the fields of a revised type their values, from each entry as it read before.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::Fault;
use crate::entry::{Entry, EntryDoc, Patch};
use crate::expression::Formulas;
use crate::item::{Doc, EntryId, Published};
use crate::schema::{ContentType, Field};

pub struct Conversion {
    formulas: Formulas,
    /// The fields that `entry` has.
    read_as: Arc<ContentType>,
    /// Those that the set has retyped or added already, and so may have converted once.
    reshaped: Vec<Field>,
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
        let mut reshaped = Vec::new();
        for field in formulas.fields() {
            if let Some(amended) = amended.and_then(|amended| amended.field_by_id(&field.id))
                && old
                    .field_by_id(&field.id)
                    .is_none_or(|old| !is_same_shape(old, amended))
            {
                reshaped.push(field.clone());
            }
        }
        Ok(Self {
            formulas,
            read_as: Arc::new(read_as),
            reshaped,
        })
    }

    pub fn names(&self) -> Vec<String> {
        self.formulas
            .fields()
            .map(|field| field.name.clone())
            .collect()
    }

    /// `standing` is the entry as the set has it.
    pub fn patch(
        &mut self,
        id: &EntryId,
        standing: &EntryDoc,
        published: Option<&EntryDoc>,
    ) -> Result<Patch, Vec<Fault>> {
        let mut doc = standing.clone();
        for field in &self.reshaped {
            match published {
                Some(published) => doc.take_field(published, &field.id),
                // It has no earlier form to go back to, so what the set has written stays.
                None if standing.values.contains_key(&field.id) => return Ok(Patch::default()),
                None => {}
            }
        }
        let version = Published::draft(Doc::Entry(Arc::new(doc)));
        let entry = Entry::new(id.key.clone(), self.read_as.clone(), version);
        Ok(Patch {
            values: self.formulas.values(&entry)?,
            ..Patch::default()
        })
    }
}

fn is_same_shape(a: &Field, b: &Field) -> bool {
    a.type_name == b.type_name && a.to_json(true)["settings"] == b.to_json(true)["settings"]
}
