//! Entries and edits for the tests of checks and expressions.

use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::Edit;
use crate::entry::{Entry, Patch, Stamp};
use crate::field_types::FieldTypes;
use crate::item::{Doc, Provenance, Published, Version};
use crate::proposal::Kind;
use crate::schema::{ContentType, Lineage};

pub fn now() -> Timestamp {
    "2030-06-01T00:00:00Z".parse().unwrap()
}

pub fn published(doc: Doc) -> Published {
    Published {
        version: Version {
            number: 1,
            change_set: "set".into(),
            doc,
        },
        provenance: Provenance::default(),
    }
}

fn product_type() -> Arc<ContentType> {
    let tier = json!({"type": "object", "settings": {"fields": [
        {"name": "cost", "type": "decimal"},
        {"name": "from", "type": "date_time"},
    ]}});
    let definition = json!({"entity": true, "fields": [
        {"name": "name", "type": "text"},
        {"name": "body", "type": "markdown"},
        {"name": "price", "type": "decimal"},
        {"name": "bundle", "type": "decimal"},
        {"name": "margin", "type": "decimal", "private": true},
        {"name": "stock", "type": "number"},
        {"name": "tags", "type": "list", "settings": {"of": {"type": "text"}}},
        {"name": "tiers", "type": "list", "settings": {"of": tier}},
        {"name": "day", "type": "date"},
        {"name": "at", "type": "date_time"},
    ]});
    let lineage = Lineage::default();
    let field_types = FieldTypes::default();
    let proposed = ContentType::propose("product", "Product", definition, &lineage, &field_types);
    Arc::new(proposed.unwrap())
}

pub fn product(values: Value, facts: Value) -> Entry {
    static TYPE: LazyLock<Arc<ContentType>> = LazyLock::new(product_type);
    let object = |value: Value| value.as_object().cloned().unwrap_or_default();
    let patch = Patch {
        values: object(values),
        facts: object(facts),
        ..Patch::default()
    };
    let stamp = Stamp {
        sources: Vec::new(),
        at: now(),
        now: now(),
    };
    let doc = patch.apply(&TYPE, None, None, &stamp).unwrap();
    Entry::new(
        "mug".into(),
        TYPE.clone(),
        published(Doc::Entry(Arc::new(doc))),
    )
}

pub fn edit<'a>(before: Option<&'a Entry>, after: &'a Entry) -> Edit<'a> {
    static INITIATOR: LazyLock<Value> =
        LazyLock::new(|| json!({"kind": "agent", "id": "1", "name": "Stock bot"}));
    Edit {
        kind: Kind::between(before, Some(after)),
        content_type: "product",
        key: "mug",
        fields: vec!["stock".to_owned()],
        before,
        after: Some(after),
        initiator: &INITIATOR,
        blast_radius: &|| 0,
        set_size: 1,
    }
}
