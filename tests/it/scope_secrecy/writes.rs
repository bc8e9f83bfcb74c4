//! The calls of the tools that write.

use super::{ANSWERED, DENIED, Row};
use crate::support::*;

/// In the order in which they run, on the key's own set.
pub fn writes(mine: &str) -> Vec<Row> {
    let to = |arguments| merged(arguments, json!({"change_set_id": mine}));
    let mug = |base_version, change| {
        to(merged(
            json!({"type": "product", "key": "mug", "base_version": base_version}),
            change,
        ))
    };
    let new_page = |body| to(json!({"type": "page", "key": "new", "values": {"body": body}}));
    let rows =
        |values| to(json!({"type": "product", "entries": [{"key": "mug", "values": values}]}));
    let rule = |slug, field| to(json!({"key": "probe", "rule": banning(slug, field, "from")}));
    let cost_window = json!({
        "fields": [
            {
                "name": "cost",
                "type": "reference",
                "settings": {"target": "product", "field": "cost"},
            },
        ],
    });
    let revision =
        |slug, definition| to(json!({"slug": slug, "base_version": 1, "definition": definition}));
    let renamed = product_with(json!({"name": "open", "type": "decimal", "renamed_from": "cost"}));
    let my_set = |outcome| vec![(json!({"id": mine}), outcome)];
    vec![
        (
            "open_change_set",
            vec![(json!({"rationale": "Another"}), ANSWERED)],
        ),
        (
            "create_content_type",
            vec![(
                to(json!({"name": "Window", "slug": "window", "definition": cost_window})),
                DENIED,
            )],
        ),
        (
            "revise_content_type",
            vec![
                (revision("product", renamed), DENIED),
                (revision("page", cost_window.clone()), DENIED),
            ],
        ),
        (
            "delete_content_type",
            vec![(to(json!({"slug": "product", "base_version": 1})), DENIED)],
        ),
        (
            "create_entry",
            vec![
                (new_page("{{product/mug#cost}}"), DENIED),
                (new_page("{{supplier/acme#title}}"), DENIED),
                (new_page("{{product/mug#title}}"), ANSWERED),
                (
                    to(json!({"type": "product", "key": "mug", "values": {"title": "Mug"}})),
                    "key_taken",
                ),
            ],
        ),
        (
            "delete_entry",
            vec![(mug(1, json!({})), "version_conflict")],
        ),
        (
            "update_entry",
            vec![
                (mug(2, json!({"values": {"cost": "1"}})), DENIED),
                (mug(2, json!({"unset": ["cost"]})), DENIED),
                (mug(2, json!({"facts": {"cost": {"owner": "Me"}}})), DENIED),
                (
                    mug(2, json!({"values": {"colour": "Red"}})),
                    "field_unknown",
                ),
                (mug(1, json!({"values": {"title": "Big mug"}})), ANSWERED),
            ],
        ),
        (
            "write_entries",
            vec![
                (rows(json!({"cost": "1"})), DENIED),
                (rows(json!({"price": "1"})), ANSWERED),
            ],
        ),
        (
            "delete_entry",
            vec![
                (mug(1, json!({"key": "cup"})), ANSWERED),
                (mug(1, json!({"type": "supplier", "key": "acme"})), DENIED),
            ],
        ),
        (
            "propose_rule",
            vec![
                (rule("product", "cost"), DENIED),
                (rule("supplier", "title"), DENIED),
                (rule("page", "body"), ANSWERED),
            ],
        ),
        (
            "upload_media",
            vec![(
                to(json!({"key": "a.txt", "content_base64": "YQ==", "alt": "A"})),
                DENIED,
            )],
        ),
        (
            "update_media",
            vec![(to(json!({"key": "a.txt", "alt": "B"})), DENIED)],
        ),
        (
            "remove_operation",
            vec![(to(json!({"item": "rules/probe"})), ANSWERED)],
        ),
        (
            "update_settings",
            vec![
                (
                    to(json!({"settings": {"types": {"product": {"url": null}}}})),
                    DENIED,
                ),
                (
                    to(json!({"settings": {"types": {"page": {"url": "/p/{key}"}}}})),
                    ANSWERED,
                ),
            ],
        ),
        (
            "propose_component",
            vec![(
                to(json!({"name": "window", "fields": cost_window["fields"]})),
                DENIED,
            )],
        ),
        (
            "restore_entry",
            vec![
                (
                    to(json!({"type": "product", "key": "mug", "version": 1})),
                    ANSWERED,
                ),
                (to(json!({"type": "supplier", "key": "acme"})), DENIED),
            ],
        ),
        (
            "move_entry",
            vec![
                (
                    to(json!({"type": "product", "key": "mug", "new_key": "jug"})),
                    ANSWERED,
                ),
                (
                    to(json!({"type": "supplier", "key": "acme", "new_key": "b"})),
                    DENIED,
                ),
            ],
        ),
        ("submit_change_set", my_set(ANSWERED)),
        ("get_change_set_checks", my_set(ANSWERED)),
        ("get_change_set_diff", my_set(ANSWERED)),
        ("get_change_set", my_set(ANSWERED)),
        ("withdraw_change_set", my_set("transition_not_allowed")),
        ("reopen_change_set", my_set(ANSWERED)),
        ("discard_change_set", my_set(ANSWERED)),
    ]
}
