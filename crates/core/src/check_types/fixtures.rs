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

pub fn product(values: Value, facts: Value) -> Entry {
    static TYPE: LazyLock<Arc<ContentType>> = LazyLock::new(|| {
        let tier = json!({"type": "object", "settings": {"fields": [{"name": "cost", "type": "decimal"}]}});
        let definition = json!({"entity": true, "fields": [
            {"name": "name", "type": "text"},
            {"name": "body", "type": "markdown"},
            {"name": "price", "type": "decimal"},
            {"name": "bundle", "type": "decimal"},
            {"name": "margin", "type": "decimal", "private": true},
            {"name": "stock", "type": "number"},
            {"name": "tags", "type": "list", "settings": {"of": {"type": "text"}}},
            {"name": "tiers", "type": "list", "settings": {"of": tier}},
        ]});
        Arc::new(
            ContentType::propose(
                "product",
                "Product",
                definition,
                &Lineage::default(),
                &FieldTypes::default(),
            )
            .unwrap(),
        )
    });
    let object = |value: Value| value.as_object().cloned().unwrap_or_default();
    let patch = Patch {
        values: object(values),
        facts: object(facts),
        ..Patch::default()
    };
    let doc = patch
        .apply(
            &TYPE,
            None,
            None,
            &Stamp {
                sources: Vec::new(),
                at: now(),
                now: now(),
            },
        )
        .unwrap();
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
