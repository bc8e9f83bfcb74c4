//! Which of an export's constraints its own published entries break. Other systems let old entries
//! stand when a rule is added, so those constraints are left out, and no entry is.

use std::collections::{BTreeMap, HashMap, HashSet};

use fluentcms_core::field_types::FieldTypes;
use fluentcms_core::item::EntryId;
use fluentcms_core::schema::{ContentType, Lineage};
use serde_json::{Value, json};

use super::Situation;
use super::keys::Keys;
use super::locales::Locales;
use crate::export::{Export, Field, Kind, Record, Rendition};

pub const REQUIRED: &str = "required";
pub const UNIQUE: &str = "unique";

/// By `schema/TYPE` or `components/NAME`, and then by field.
#[derive(Default)]
pub struct Constraints(HashMap<String, HashMap<String, OfField>>);

#[derive(Default)]
pub struct OfField {
    /// For each setting that a single value can break, a type with one field that has just that.
    probes: Vec<(String, ContentType)>,
    /// By constraint, a clause on why it is left out.
    pub broken: BTreeMap<String, String>,
    pub lacks_file: bool,
    /// For a unique field, the entry that has each value.
    holders: HashMap<String, String>,
}

impl Constraints {
    pub fn of(export: &Export, locales: &Locales) -> Self {
        let mut constraints = Self::default();
        for own in &export.types {
            constraints.prepare(&format!("schema/{}", own.slug), &own.fields);
        }
        for own in &export.components {
            constraints.prepare(&format!("components/{}", own.name), &own.fields);
        }
        // These decide in which locales an entry exists, so they are known before any link is made.
        for own in &export.types {
            let owner = format!("schema/{}", own.slug);
            for field in own
                .fields
                .iter()
                .filter(|field| field.required && field.localized)
            {
                let mut records = export.records.iter();
                let lacking = records.find(|record| {
                    record.is_published()
                        && record.slug == own.slug
                        && lacks(record, field, locales)
                });
                if let Some(record) = lacking {
                    constraints
                        .field(&owner, &field.name)
                        .breach(REQUIRED, &record.name());
                }
            }
        }
        constraints
    }

    /// A field does not become required while an entry that this run does not write lacks it, nor
    /// narrower than a value that such an entry was once given there.
    pub fn allow_for_other_entries(&mut self, situation: &Situation, keys: &Keys) {
        let export = &situation.export;
        let published = export.published();
        let written = published.filter_map(|record| keys.ids.get(&record.name()));
        let written = written.filter(|id| !situation.is_someone_elses(id));
        let written: HashSet<&EntryId> = written.chain(&keys.withdrawn).collect();
        for entry in keys.absent.iter().filter_map(|id| situation.site.entry(id)) {
            let owner = format!("schema/{}", entry.id.content_type);
            let item = entry.id.to_string();
            for (name, value) in entry.values.iter().filter(|(_, value)| !value.is_null()) {
                let items = value
                    .as_array()
                    .map_or(std::slice::from_ref(value), Vec::as_slice);
                for value in items {
                    self.field(&owner, name).check_value(value, &item);
                }
            }
        }
        for own in &export.types {
            let Some(collection) = situation.site.collection(&own.slug) else {
                continue;
            };
            for field in own.fields.iter().filter(|field| field.required) {
                let present = collection.content_type.field(&field.name);
                let mut others = collection
                    .entries()
                    .filter(|entry| !written.contains(&entry.id));
                if !present.is_some_and(|present| present.required)
                    && let Some(lacking) = others
                        .find(|entry| entry.values.get(&field.name).is_none_or(Value::is_null))
                {
                    let of_field = self.field(&format!("schema/{}", own.slug), &field.name);
                    of_field.breach(REQUIRED, &lacking.id.to_string());
                }
            }
        }
    }

    fn prepare(&mut self, owner: &str, fields: &[Field]) {
        for field in fields {
            let leaf = field.innermost();
            let of_field = self.field(owner, &field.name);
            for (setting, value) in &leaf.limits {
                if matches!(leaf.kind, Kind::Media | Kind::Blocks(_)) {
                    continue;
                }
                match probe(&leaf.kind, json!({setting: value})) {
                    Some(probe) => of_field.probes.push((setting.clone(), probe)),
                    None => {
                        let cause = format!("a field here cannot have {value} for it");
                        of_field.broken.insert(setting.clone(), cause);
                    }
                }
            }
        }
    }

    pub fn field(&mut self, owner: &str, name: &str) -> &mut OfField {
        let fields = self.0.entry(owner.to_owned()).or_default();
        fields.entry(name.to_owned()).or_default()
    }

    pub fn find(&self, owner: &str, name: &str) -> Option<&OfField> {
        self.0.get(owner)?.get(name)
    }

    pub fn is_broken(&self, owner: &str, name: &str, constraint: &str) -> bool {
        let of_field = self.find(owner, name);
        of_field.is_some_and(|of_field| of_field.broken.contains_key(constraint))
    }

    pub fn take_missing_files(&mut self, others: Self) {
        for (owner, fields) in others.0 {
            for (name, mut other) in fields.into_iter().filter(|(_, other)| other.lacks_file) {
                let own = self.field(&owner, &name);
                own.lacks_file = true;
                own.broken.extend(other.broken.remove_entry(REQUIRED));
            }
        }
    }
}

impl OfField {
    pub fn breach(&mut self, constraint: &str, item: &str) {
        if !self.broken.contains_key(constraint) {
            let cause = format!("`{item}` does not meet it");
            self.broken.insert(constraint.to_owned(), cause);
        }
    }

    pub fn check_value(&mut self, value: &Value, item: &str) {
        let failed = self
            .probes
            .extract_if(.., |(_, probe)| !passes(probe, value));
        let failed: Vec<String> = failed.map(|(setting, _)| setting).collect();
        for setting in failed {
            self.breach(&setting, item);
        }
    }

    pub fn check_length(&mut self, field: &Field, length: usize, item: &str) {
        let limit = |setting| field.limits.get(setting).and_then(Value::as_u64);
        if limit("min_items").is_some_and(|least| (length as u64) < least) {
            self.breach("min_items", item);
        }
        if limit("max_items").is_some_and(|most| length as u64 > most) {
            self.breach("max_items", item);
        }
    }

    pub fn check_unique(&mut self, value: &Value, item: &str) {
        let holder = self.holders.entry(value.to_string());
        if holder.or_insert_with(|| item.to_owned()) != item {
            self.breach(UNIQUE, item);
        }
    }

    pub fn allows_default(&self, field: &Field, default: &Value) -> bool {
        let is_of_kind = probe(&field.kind, json!({})).is_some_and(|probe| passes(&probe, default));
        is_of_kind && self.probes.iter().all(|(_, probe)| passes(probe, default))
    }
}

fn probe(kind: &Kind, settings: Value) -> Option<ContentType> {
    let type_name = match settings.get("values") {
        Some(_) => "enum",
        None => kind.type_name(),
    };
    let definition = json!({"fields": [{"name": "a", "type": type_name, "settings": settings}]});
    ContentType::propose(
        "a",
        "a",
        definition,
        &Lineage::default(),
        &FieldTypes::default(),
    )
    .ok()
}

fn passes(probe: &ContentType, value: &Value) -> bool {
    let leaf = probe.fields.first().and_then(|field| field.leaf());
    leaf.is_some_and(|leaf| {
        leaf.accept(value)
            .and_then(|value| leaf.check(&value))
            .is_ok()
    })
}

/// Whether some locale in which the record is written has no value for the field.
fn lacks(record: &Record, field: &Field, locales: &Locales) -> bool {
    let written = record.renditions.iter();
    let mut places = written.filter_map(|rendition| locales.place(rendition.locale.as_deref()));
    places.any(|place| delivered(&record.renditions, field, place, locales).is_none())
}

/// The value that a reader of that locale gets, and the rendition that it is from.
pub fn delivered<'a>(
    renditions: &'a [Rendition],
    field: &Field,
    place: usize,
    locales: &Locales,
) -> Option<(&'a Value, &'a Rendition)> {
    let value_of = |rendition: &'a Rendition| Some((rendition.values.get(&field.name)?, rendition));
    if !field.localized {
        return renditions.iter().find_map(value_of);
    }
    locales.chain(place).iter().find_map(|place| {
        let is_there = |own: &&Rendition| locales.place(own.locale.as_deref()) == Some(*place);
        renditions.iter().find(is_there).and_then(value_of)
    })
}
