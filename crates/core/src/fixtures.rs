//! Types, versions and sites for this crate's tests.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::Fault;
use crate::check_types::CheckTypes;
use crate::entry::{Patch, Stamp};
use crate::field_types::FieldTypes;
use crate::item::{Doc, EntryId, ItemId, Provenance, Published, Version};
use crate::proposal::Operation;
use crate::rules::Rule;
use crate::schema::{ContentType, Lineage};
use crate::snapshot::{Snapshot, Update};

pub fn field(name: &str, type_name: &str) -> Value {
    json!({"name": name, "type": type_name})
}

pub fn text(name: &str) -> Value {
    field(name, "text")
}

pub fn renamed(old_name: &str, mut field: Value) -> Value {
    field["renamed_from"] = old_name.into();
    field
}

pub fn object(name: &str, fields: Value) -> Value {
    json!({"name": name, "type": "object", "settings": {"fields": fields}})
}

/// A list of what `field` holds, under its name.
pub fn list(mut field: Value) -> Value {
    let name = field.as_object_mut().unwrap().shift_remove("name");
    json!({"name": name, "type": "list", "settings": {"of": field}})
}

/// Blocks of one kind.
pub fn blocks(name: &str, kind: &str, fields: Value) -> Value {
    let kinds = json!([{"name": kind, "fields": fields}]);
    json!({"name": name, "type": "blocks", "settings": {"blocks": kinds}})
}

pub fn propose(slug: &str, fields: Value, lineage: &Lineage) -> Result<ContentType, Vec<Fault>> {
    let entity = lineage.base.is_some_and(|base| base.entity);
    let definition = json!({"entity": entity, "fields": fields});
    ContentType::propose(slug, slug, definition, lineage, &FieldTypes::default())
}

pub fn content_type(slug: &str, fields: Value) -> Arc<ContentType> {
    Arc::new(propose(slug, fields, &Lineage::default()).unwrap())
}

pub fn entity(slug: &str, fields: Value) -> Arc<ContentType> {
    let mut content_type = propose(slug, fields, &Lineage::default()).unwrap();
    content_type.entity = true;
    Arc::new(content_type)
}

/// `base` with these fields, as a later set proposes it.
pub fn revised(base: &ContentType, fields: Value) -> Arc<ContentType> {
    let lineage = Lineage {
        change_set: "later",
        base: Some(base),
        ..Lineage::default()
    };
    Arc::new(propose(&base.slug, fields, &lineage).unwrap())
}

pub fn stamp() -> Stamp {
    Stamp::default()
}

pub fn patch(values: Value) -> Patch {
    Patch {
        values: values.as_object().unwrap().clone(),
        ..Patch::default()
    }
}

pub fn version(number: i64, doc: Doc) -> Version {
    Version {
        number,
        change_set: "set".into(),
        doc,
    }
}

pub fn schema(number: i64, content_type: &Arc<ContentType>) -> Version {
    version(number, Doc::Schema(content_type.clone()))
}

pub fn rule(key: &str, number: i64, definition: Value) -> Version {
    let definition = serde_json::from_value(definition).unwrap();
    let rule = Rule::from_stored(key, definition, &CheckTypes::default());
    version(number, Doc::Rule(Arc::new(rule)))
}

/// A version with these values, laid over those of `start`.
pub fn entry(
    content_type: &ContentType,
    number: i64,
    start: Option<&Version>,
    values: Value,
) -> Version {
    let start = start.and_then(Version::entry).map(|doc| &**doc);
    let doc = patch(values)
        .apply(content_type, start, start, &stamp())
        .unwrap();
    version(number, Doc::Entry(Arc::new(doc)))
}

pub fn published(version: Version) -> Option<Published> {
    Some(Published {
        version,
        provenance: Provenance::default(),
    })
}

pub fn put(address: &str, version: Version) -> Update {
    (address.parse().unwrap(), published(version))
}

pub fn remove(address: &str) -> Update {
    (address.parse().unwrap(), None)
}

pub fn operation(address: &str, base: Option<&Version>, proposed: Option<Version>) -> Operation {
    Operation {
        item: address.parse().unwrap(),
        base: base.cloned(),
        proposed,
        ai_involved: true,
    }
}

/// A site with one type, and these entries by key.
pub fn site<const N: usize>(
    content_type: &Arc<ContentType>,
    entries: [(&str, Version); N],
) -> Snapshot {
    let slug = &content_type.slug;
    let mut updates = vec![put(&format!("schema/{slug}"), schema(1, content_type))];
    for (key, version) in entries {
        let id = EntryId::new(slug, key);
        updates.push((ItemId::Entry(id), published(version)));
    }
    Snapshot::default().with(1, updates)
}

/// Each fault as `code path`.
pub fn codes_and_paths(faults: &[Fault]) -> Value {
    let describe = |fault: &Fault| match &fault.path {
        Some(path) => format!("{} {path}", fault.code),
        None => fault.code.clone(),
    };
    faults.iter().map(describe).collect()
}
