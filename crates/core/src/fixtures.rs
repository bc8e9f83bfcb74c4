//! Types, versions and sites for this crate's tests.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::Fault;
use crate::entry::{Patch, Stamp};
use crate::field_types::FieldTypes;
use crate::item::{Doc, EntryId, ItemId, Provenance, Published, Version};
use crate::schema::{ContentType, Lineage};
use crate::snapshot::Snapshot;

pub fn content_type(slug: &str, fields: Value) -> Arc<ContentType> {
    let definition = json!({"fields": fields});
    let proposed = ContentType::propose(
        slug,
        slug,
        definition,
        &Lineage::default(),
        &FieldTypes::default(),
    );
    Arc::new(proposed.unwrap())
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

/// A site with one type, and these entries by key.
pub fn site<const N: usize>(
    content_type: &Arc<ContentType>,
    entries: [(&str, Version); N],
) -> Snapshot {
    let schema = version(1, Doc::Schema(content_type.clone()));
    let mut updates = vec![(ItemId::Schema(content_type.slug.clone()), published(schema))];
    for (key, version) in entries {
        updates.push((
            ItemId::Entry(EntryId::new(&content_type.slug, key)),
            published(version),
        ));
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
