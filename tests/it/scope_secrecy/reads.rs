//! The calls of the tools that read.

use super::{ANSWERED, DENIED, Row};
use crate::support::*;

pub fn reads(theirs: &str) -> Vec<Row> {
    let entry = |slug, key, extra| merged(json!({"type": slug, "key": key}), extra);
    let mug = |extra| entry("product", "mug", extra);
    let acme = entry("supplier", "acme", json!({}));
    let by_type = |argument: &str| {
        vec![
            (json!({argument: "product"}), ANSWERED),
            (json!({argument: "supplier"}), DENIED),
        ]
    };
    let by_entry = || {
        vec![
            (mug(json!({})), ANSWERED),
            (mug(json!({"field": "cost"})), DENIED),
            (acme.clone(), DENIED),
        ]
    };
    let their_set = || vec![(json!({"id": theirs}), ANSWERED)];
    let draft = |slug, values| json!({"type": slug, "key": "mug", "values": values});
    vec![
        ("get_my_access", vec![(json!({}), ANSWERED)]),
        ("get_settings", vec![(json!({}), ANSWERED)]),
        ("list_content_types", vec![(json!({}), ANSWERED)]),
        ("get_content_type", by_type("slug")),
        (
            "get_content_type",
            vec![
                (json!({"slug": "product", "version": 1}), ANSWERED),
                (json!({"slug": "suplier"}), DENIED),
            ],
        ),
        ("get_schema_document", by_type("slug")),
        (
            "get_schema_document",
            vec![
                (json!({}), ANSWERED),
                (json!({"change_set_id": theirs}), ANSWERED),
            ],
        ),
        ("list_entries", by_type("type")),
        (
            "list_entries",
            vec![(
                json!({"type": "product", "change_set_id": theirs}),
                ANSWERED,
            )],
        ),
        (
            "list_entries",
            vec![
                (
                    json!({"type": "product", "filter": {"cost": {"gt": 1}}}),
                    "field_unknown",
                ),
                (
                    json!({"type": "product", "filter": {"supplier.title": {"starts_with": "h"}}}),
                    "field_unknown",
                ),
                (
                    json!({"type": "page", "filter": {"product.cost": {"gt": 1}}}),
                    "field_unknown",
                ),
                (json!({"type": "product", "sort": "cost"}), "field_unknown"),
                (json!({"type": "product", "fields": ["cost"]}), DENIED),
                (
                    json!({"type": "page", "sort": "body", "limit": 1}),
                    ANSWERED,
                ),
            ],
        ),
        (
            "search_entries",
            vec![
                (json!({"query": "from"}), ANSWERED),
                (json!({"query": "mug"}), ANSWERED),
                (json!({"query": "mug", "type": "supplier"}), DENIED),
                (
                    json!({"query": "mug", "filter": {"title": "Mug"}}),
                    ANSWERED,
                ),
                (
                    json!({"query": "mug", "filter": {"cost": 1}}),
                    "field_unknown",
                ),
            ],
        ),
        (
            "list_translations",
            vec![(json!({"locale": "fr"}), "locale_unknown")],
        ),
        ("list_media", vec![(json!({}), ANSWERED)]),
        (
            "get_entry",
            vec![
                (mug(json!({"version": 1})), ANSWERED),
                (
                    mug(json!({"resolve": true, "change_set_id": theirs})),
                    ANSWERED,
                ),
                (entry("page", "quoting", json!({"resolve": true})), ANSWERED),
                (entry("page", "whole", json!({"resolve": true})), ANSWERED),
                (acme.clone(), DENIED),
            ],
        ),
        ("get_entry_history", by_entry()),
        ("get_where_used", by_entry()),
        (
            "list_facts",
            vec![
                (json!({"status": "unsourced"}), ANSWERED),
                (json!({"status": "stale", "type": "supplier"}), DENIED),
            ],
        ),
        ("list_rules", by_type("type")),
        ("list_rules", vec![(json!({}), ANSWERED)]),
        (
            "check_draft",
            vec![
                (
                    draft("product", json!({"title": "Mug", "price": "1"})),
                    ANSWERED,
                ),
                (draft("product", json!({"cost": "1"})), DENIED),
                (
                    draft("page", json!({"body": "{{product/mug#cost}}"})),
                    DENIED,
                ),
                (draft("supplier", json!({})), DENIED),
            ],
        ),
        (
            "compile_rule",
            vec![(
                json!({"text": "Be brief.", "type": "product"}),
                "model_unavailable",
            )],
        ),
        ("list_change_sets", vec![(json!({}), ANSWERED)]),
        ("get_change_set", their_set()),
        ("get_change_set_diff", their_set()),
        ("get_change_set_checks", their_set()),
    ]
}
