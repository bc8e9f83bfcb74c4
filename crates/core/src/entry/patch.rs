//! Applies what a client wrote to a stored entry.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::{EntryDoc, Fact, Stamp, inspect};
use crate::Code;
use crate::fault::{Fault, clip, unless_faults};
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
    /// Every name that it uses, whether or not a field has it.
    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        self.values
            .keys()
            .chain(&self.unset)
            .chain(self.facts.keys())
    }

    /// The fields that the patch names.
    pub fn fields(&self, content_type: &ContentType) -> BTreeSet<FieldId> {
        self.names()
            .filter_map(|name| content_type.field(name))
            .map(|field| field.id.clone())
            .collect()
    }

    /// The version that results from patching `start`, or a new entry with its defaults when there
    /// is none. A field that ends up meaning what it does in `base` is stored as there, so it
    /// counts as unchanged.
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

    /// `apply` without holding the result to the fields' constraints. What cannot be stored is left
    /// out, with a fault.
    pub fn attempt(
        &self,
        content_type: &ContentType,
        start: Option<&EntryDoc>,
        base: Option<&EntryDoc>,
        stamp: &Stamp,
    ) -> (EntryDoc, Vec<Fault>) {
        let mut faults = Vec::new();
        for name in self.values.keys().chain(&self.unset) {
            if let Err(fault) = content_type.known_field(name) {
                faults.push(fault);
            }
        }
        let mut doc = start.cloned().unwrap_or_default();
        for field in &content_type.fields {
            let slug = self.implied_slug(content_type, field, start);
            let given = self.given(field, &mut faults);
            let given = slug.as_ref().or(given);
            if given.is_none() && start.is_some() {
                continue;
            }
            let stored = field.store_member(given, "", &mut faults);
            write(&mut doc, field, stored);
            let mut earlier = start.into_iter().chain(base);
            if let Some(same) = earlier.find(|earlier| means_the_same(field, earlier, &doc)) {
                doc.take_field(same, &field.id);
                if self.confirm && takes_fact(content_type, &doc, field) {
                    self.verify(doc.facts.entry(field.id.clone()).or_default(), stamp);
                }
            } else {
                self.renew_fact(content_type, &mut doc, field, stamp);
            }
        }
        for (name, given) in &self.facts {
            if let Err(found) = self.amend_fact(content_type, &mut doc, name, given, stamp) {
                faults.extend(found);
            }
        }
        (doc, faults)
    }

    /// A write of a slug's source leaves the slug as it is, or fills it if it is empty. A null
    /// beside the source, such as a blank cell gives, means the same.
    fn implied_slug(
        &self,
        content_type: &ContentType,
        field: &Field,
        start: Option<&EntryDoc>,
    ) -> Option<Value> {
        let source = field.leaf()?.slug_source()?;
        let is_given = self
            .values
            .get(&field.name)
            .is_some_and(|own| !own.is_null());
        let writes_source = start.is_none() || self.values.contains_key(source);
        if is_given || !writes_source || self.unset.contains(&field.name) {
            return None;
        }
        let Some(kept) = start.and_then(|start| start.value(field)) else {
            return field.slug_among(&content_type.fields, &self.values);
        };
        self.values.contains_key(&field.name).then_some(kept)
    }

    /// The old record described the old value; only its owner carries over.
    fn renew_fact(
        &self,
        content_type: &ContentType,
        doc: &mut EntryDoc,
        field: &Field,
        stamp: &Stamp,
    ) {
        let owner = doc.facts.remove(&field.id).and_then(|old| old.owner);
        if takes_fact(content_type, doc, field) {
            let mut fact = Fact {
                owner,
                ..Fact::default()
            };
            self.verify(&mut fact, stamp);
            doc.facts.insert(field.id.clone(), fact);
        }
    }

    /// The record keeps its source if neither the patch nor the set has one.
    fn set_source(&self, fact: &mut Fact, stamp: &Stamp) {
        if let Some(source) = self.source.clone().or_else(|| stamp.source()) {
            fact.source = Some(source);
        }
    }

    fn verify(&self, fact: &mut Fact, stamp: &Stamp) {
        fact.verified_at = Some(stamp.at.to_string());
        self.set_source(fact, stamp);
    }

    fn amend_fact(
        &self,
        content_type: &ContentType,
        doc: &mut EntryDoc,
        name: &str,
        given: &Value,
        stamp: &Stamp,
    ) -> Result<(), Vec<Fault>> {
        let path = format!("facts.{}", clip(name, 80));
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
            if was_given {
                return Ok(());
            }
            return invalid(format!(
                "`{name}` is empty, so it has no fact. Give it a value too."
            ));
        }
        let mut faults = Vec::new();
        let fact = doc.facts.entry(field.id.clone()).or_default();
        let old = fact.clone();
        fact.amend(given, stamp, &path, &mut faults);
        let needs_source =
            fact.verified_at != old.verified_at || (fact.source.is_none() && *fact != old);
        if needs_source && !given.contains_key("source") {
            self.set_source(fact, stamp);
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
    pub fn validate(&self, content_type: &ContentType, faults: Vec<Fault>) -> Vec<Fault> {
        self.validate_unless(content_type, faults, &|_| false)
    }

    pub(super) fn validate_unless(
        &self,
        content_type: &ContentType,
        mut faults: Vec<Fault>,
        is_excused: &dyn Fn(&Fault) -> bool,
    ) -> Vec<Fault> {
        let (values, mut unconverted) = self.read(content_type);
        faults.append(&mut unconverted);
        let mut faults = inspect::validate(&content_type.fields, &values, faults);
        faults.retain(|fault| !is_excused(fault));
        if faults.is_empty()
            && let Err(fault) = check_size(&values)
        {
            faults.push(fault);
        }
        faults
    }
}

fn write(doc: &mut EntryDoc, field: &Field, stored: Option<Value>) {
    let old = doc.values.remove(&field.id);
    if let Some(mut new) = stored {
        if let Some(old) = &old {
            field.keep_removed(old, &mut new);
        }
        doc.values.insert(field.id.clone(), new);
    }
}

fn takes_fact(content_type: &ContentType, doc: &EntryDoc, field: &Field) -> bool {
    content_type.entity && doc.value(field).is_some()
}

/// A value that does not convert means the same as no other.
fn means_the_same(field: &Field, a: &EntryDoc, b: &EntryDoc) -> bool {
    let mut faults = Vec::new();
    let mut meaning = |doc: &EntryDoc| {
        let value = field.load_member(doc.values.get(&field.id), "", &mut faults)?;
        Some(field.comparable(&value))
    };
    meaning(a) == meaning(b) && faults.is_empty()
}

/// Measured on the result, since defaults and JSON sent inside strings can add to what was given.
fn check_size(values: &Map<String, Value>) -> Result<(), Fault> {
    for (name, value) in values {
        if limits::depth(value) > limits::NESTING {
            let message = format!(
                "A value may nest {} levels deep at most. Flatten `{name}`.",
                limits::NESTING
            );
            return Err(Fault::of(Code::LimitExceeded, message).at(name));
        }
    }
    let bytes = serde_json::to_vec(values).map_or(0, |json| json.len());
    if bytes > limits::ITEM_BYTES {
        let message = format!(
            "An entry may take {} bytes (1 MB) at most, and this one would take {bytes}. Split \
             it into several.",
            limits::ITEM_BYTES
        );
        return Err(Fault::of(Code::LimitExceeded, message));
    }
    Ok(())
}
