//! Applies what a client wrote to a stored entry.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::{EntryDoc, Fact, Stamp, inspect};
use crate::Code;
use crate::fault::{Fault, unless_faults};
use crate::limits;
use crate::schema::{ContentType, Field, FieldId};

#[derive(Clone, Default)]
pub struct Patch {
    /// By field name. A null clears the field.
    pub values: Map<String, Value>,
    pub unset: Vec<String>,
    /// Changes to an entity's records, by field name.
    pub facts: Map<String, Value>,
    /// The source of the facts that this changes, where it is not the set's.
    pub source: Option<String>,
    /// Counts the values that it names and leaves unchanged as verified now.
    pub confirm: bool,
}

impl Patch {
    /// The fields that the patch names.
    pub fn fields(&self, content_type: &ContentType) -> BTreeSet<FieldId> {
        let names = self
            .values
            .keys()
            .chain(&self.unset)
            .chain(self.facts.keys());
        names
            .filter_map(|name| content_type.field(name))
            .map(|field| field.id.clone())
            .collect()
    }

    /// The version that results from patching `start`, or a new entry with its defaults when there is none.
    /// A field that ends up meaning what it does in `base` is stored as there, so it counts as unchanged.
    pub fn apply(
        &self,
        content_type: &ContentType,
        start: Option<&EntryDoc>,
        base: Option<&EntryDoc>,
        stamp: &Stamp,
    ) -> Result<EntryDoc, Vec<Fault>> {
        let (doc, faults) = self.attempt(content_type, start, base, stamp);
        let faults = doc.validate(content_type, faults);
        unless_faults(doc, faults)
    }

    /// `apply` without holding the result to the fields' constraints. What cannot be stored is left out, with a fault.
    pub fn attempt(
        &self,
        content_type: &ContentType,
        start: Option<&EntryDoc>,
        base: Option<&EntryDoc>,
        stamp: &Stamp,
    ) -> (EntryDoc, Vec<Fault>) {
        let mut faults: Vec<Fault> = self
            .values
            .keys()
            .chain(&self.unset)
            .filter_map(|name| content_type.known_field(name).err())
            .collect();
        let mut doc = start.cloned().unwrap_or_default();
        for field in &content_type.fields {
            let given = self.given(field, &mut faults);
            if given.is_none() && start.is_some() {
                continue;
            }
            let stored = field.store_member(given, "", &mut faults);
            write(&mut doc, field, stored);
            match start
                .into_iter()
                .chain(base)
                .find(|earlier| means_the_same(field, earlier, &doc))
            {
                Some(same) => {
                    doc.take_field(same, &field.id);
                    if self.confirm && content_type.entity && doc.value(field).is_some() {
                        self.verify(doc.facts.entry(field.id.clone()).or_default(), stamp);
                    }
                }
                // The old record described the old value; only its owner carries over.
                None => {
                    let owner = doc.facts.remove(&field.id).and_then(|old| old.owner);
                    if content_type.entity && doc.value(field).is_some() {
                        self.verify(
                            doc.facts.entry(field.id.clone()).or_insert(Fact {
                                owner,
                                ..Fact::default()
                            }),
                            stamp,
                        );
                    }
                }
            }
        }
        for (name, given) in &self.facts {
            let amended = self.amend_fact(content_type, &mut doc, name, given, stamp);
            faults.extend(amended.err().into_iter().flatten());
        }
        (doc, faults)
    }

    fn source(&self, stamp: &Stamp) -> Option<String> {
        self.source.clone().or_else(|| stamp.source())
    }

    fn verify(&self, fact: &mut Fact, stamp: &Stamp) {
        fact.verified_at = Some(stamp.at.to_string());
        fact.source = self.source(stamp).or(fact.source.take());
    }

    fn amend_fact(
        &self,
        content_type: &ContentType,
        doc: &mut EntryDoc,
        name: &str,
        given: &Value,
        stamp: &Stamp,
    ) -> Result<(), Vec<Fault>> {
        let path = format!("facts.{}", crate::fault::clip(name, 80));
        let invalid =
            |message: String| Err(Fault::of(Code::ArgumentInvalid, message).at(&path).into());
        let field = content_type
            .known_field(name)
            .map_err(|fault| fault.at(&path))?;
        if !content_type.entity {
            return invalid(format!(
                "`{}` is not an entity, so it has no facts. Leave out `facts`.",
                content_type.slug
            ));
        }
        let Some(given) = given.as_object() else {
            return invalid(format!(
                "`{path}` must be an object such as {{\"source\": \"Price list\"}}."
            ));
        };
        if doc.value(field).is_none() {
            // A value that was refused has its own fault.
            let was_given = self.values.get(name).is_some_and(|value| !value.is_null());
            return if was_given {
                Ok(())
            } else {
                invalid(format!(
                    "`{name}` is empty, so it has no fact. Give it a value too."
                ))
            };
        }
        let (fact, mut faults) = (doc.facts.entry(field.id.clone()).or_default(), Vec::new());
        let old = fact.clone();
        fact.amend(given, stamp, &path, &mut faults);
        let needs_source =
            fact.verified_at != old.verified_at || (fact.source.is_none() && *fact != old);
        if needs_source && !given.contains_key("source") {
            fact.source = self.source(stamp).or(fact.source.take());
        }
        if *fact == Fact::default() {
            doc.facts.remove(&field.id);
        }
        unless_faults((), faults)
    }

    fn given(&self, field: &Field, faults: &mut Vec<Fault>) -> Option<&Value> {
        let given = self.values.get(&field.name);
        if !self.unset.contains(&field.name) {
            return given;
        }
        if given.is_some_and(|value| !value.is_null()) {
            let message = format!(
                "`{}` is in both `values` and `unset`. Keep one.",
                field.name
            );
            faults.push(Fault::of(Code::ArgumentInvalid, message).at("unset"));
        }
        Some(&Value::Null)
    }
}

impl EntryDoc {
    /// Adds to `faults` whatever in this version breaks its type's constraints or the limits.
    pub fn validate(&self, content_type: &ContentType, mut faults: Vec<Fault>) -> Vec<Fault> {
        let (values, mut unconverted) = self.read(content_type);
        faults.append(&mut unconverted);
        let faults = inspect::validate(&content_type.fields, &values, faults);
        if faults.is_empty() {
            check_size(&values).err().into_iter().collect()
        } else {
            faults
        }
    }
}

fn write(doc: &mut EntryDoc, field: &Field, stored: Option<Value>) {
    let old = doc.values.remove(&field.id);
    if let Some(mut new) = stored {
        old.iter().for_each(|old| field.keep_removed(old, &mut new));
        doc.values.insert(field.id.clone(), new);
    }
}

fn means_the_same(field: &Field, a: &EntryDoc, b: &EntryDoc) -> bool {
    let meaning = |doc: &EntryDoc| {
        let mut faults = Vec::new();
        let value = field.load_member(doc.values.get(&field.id), "", &mut faults);
        faults
            .is_empty()
            .then(|| value.map(|value| field.comparable(&value)))
    };
    meaning(a).is_some_and(|first| Some(first) == meaning(b))
}

/// Measured on the result, since defaults and JSON sent inside strings can add to what was given.
fn check_size(values: &Map<String, Value>) -> Result<(), Fault> {
    if let Some((name, _)) = values
        .iter()
        .find(|(_, value)| limits::depth(value) > limits::NESTING)
    {
        let message = format!(
            "A value may nest {} levels deep at most. Flatten `{name}`.",
            limits::NESTING
        );
        return Err(Fault::of(Code::LimitExceeded, message).at(name));
    }
    let bytes = serde_json::to_vec(values).map_or(0, |json| json.len());
    if bytes > limits::ITEM_BYTES {
        let message = format!(
            "An entry may take {} bytes (1 MB) at most, and this one would take {bytes}. Split it into several.",
            limits::ITEM_BYTES
        );
        return Err(Fault::of(Code::LimitExceeded, message));
    }
    Ok(())
}
