//! The calls of the tools that take `locale`, and of those that show what is in one.

use super::{ANSWERED, DENIED, Row};
use crate::support::*;

fn mug(more: Value) -> Value {
    merged(json!({"type": "product", "key": "mug"}), more)
}

fn acme(more: Value) -> Value {
    merged(json!({"type": "supplier", "key": "acme"}), more)
}

/// The same calls, each with these arguments too.
pub fn with_arguments(mut table: Vec<Row>, more: &Value) -> Vec<Row> {
    for (arguments, _) in table.iter_mut().flat_map(|(_, calls)| calls) {
        *arguments = merged(arguments.take(), more.clone());
    }
    table
}

/// Those that can read the site as a set would leave it.
pub fn views() -> Vec<Row> {
    let resolved = |key| json!({"type": "page", "key": key, "resolve": true});
    let products = |more| merged(json!({"type": "product"}), more);
    vec![
        (
            "list_translations",
            vec![
                (json!({}), ANSWERED),
                (json!({"status": "outdated"}), ANSWERED),
                (products(json!({"status": "missing"})), ANSWERED),
                (json!({"type": "supplier"}), DENIED),
            ],
        ),
        (
            "get_entry",
            vec![
                (mug(json!({})), ANSWERED),
                (mug(json!({"resolve": true})), ANSWERED),
                (mug(json!({"fields": ["memo"]})), DENIED),
                (resolved("quoting"), ANSWERED),
                (resolved("whole"), ANSWERED),
                (
                    json!({"type": "product", "key": "cup", "resolve": true}),
                    ANSWERED,
                ),
                (acme(json!({})), DENIED),
            ],
        ),
        (
            "list_entries",
            vec![
                (products(json!({})), ANSWERED),
                (
                    products(json!({"filter": {"memo": {"exists": true}}})),
                    "field_unknown",
                ),
                (products(json!({"sort": "handle"})), "field_unknown"),
                (json!({"type": "page", "count_by": "body"}), ANSWERED),
                (
                    json!({"type": "page", "filter": {"body": {"contains": "hus"}}}),
                    ANSWERED,
                ),
                (json!({"type": "supplier"}), DENIED),
            ],
        ),
        (
            "find_text",
            vec![
                (json!({"find": ".+", "regex": true}), ANSWERED),
                (json!({"find": "a", "type": "supplier"}), DENIED),
            ],
        ),
        ("list_media", vec![(json!({}), ANSWERED)]),
    ]
}

/// The others that change nothing.
pub fn inquiries() -> Vec<Row> {
    let rehearsed = |arguments| merged(arguments, json!({"dry_run": true}));
    let replacing =
        |find, replace| rehearsed(json!({"find": find, "replace": replace, "regex": true}));
    let computing = |title| rehearsed(json!({"type": "product", "compute": {"title": title}}));
    let drafting = |values| mug(json!({"values": values}));
    vec![
        (
            "search_entries",
            vec![
                (json!({"query": "tasse"}), ANSWERED),
                (json!({"query": "geheim"}), ANSWERED),
                (json!({"query": "tasse", "type": "supplier"}), DENIED),
            ],
        ),
        (
            "get_entry_history",
            vec![
                (mug(json!({})), ANSWERED),
                (mug(json!({"field": "memo"})), DENIED),
                (acme(json!({})), DENIED),
            ],
        ),
        ("get_entry", vec![(mug(json!({"version": 3})), ANSWERED)]),
        (
            "check_draft",
            vec![
                (drafting(json!({"title": "Bol"})), ANSWERED),
                (drafting(json!({"memo": "Bol"})), DENIED),
                (acme(json!({"values": {}})), DENIED),
            ],
        ),
        (
            "replace_text",
            vec![
                (replacing("^.", "Z"), ANSWERED),
                (replacing("cup#title", "cup#memo"), DENIED),
            ],
        ),
        (
            "update_entries",
            vec![
                (
                    computing("entry.map(name, name).size() > 0 ? 'Bol' : 'Pot'"),
                    ANSWERED,
                ),
                (computing("entry.memo"), "field_unknown"),
            ],
        ),
    ]
}

/// In the order in which they run, on the key's own set. `version` is the mug's.
pub fn writes(version: &Value) -> Vec<Row> {
    let read = |more| mug(merged(json!({"base_version": version}), more));
    let page = |body| json!({"type": "page", "key": "new", "values": {"body": body}});
    let rows = |values| json!({"type": "product", "entries": [{"key": "mug", "values": values}]});
    let copying = json!({"op": "copy", "from": "/memo", "path": "/title"});
    let import = json!({
        "type": "supplier",
        "format": "csv",
        "key_column": "key",
        "content": "key,title\nacme,Acme\n",
    });
    vec![
        (
            "create_entry",
            vec![
                (page("{{product/mug#memo}}"), DENIED),
                (page("[Voir](entry:supplier/acme)"), DENIED),
                (
                    page("[Voir](entry:product/mug) {{product/mug#title}}"),
                    ANSWERED,
                ),
            ],
        ),
        (
            "update_entry",
            vec![
                (read(json!({"still_right": ["memo"]})), DENIED),
                (read(json!({"still_right": ["handle"]})), DENIED),
                (read(json!({"still_right": ["mem"]})), "field_unknown"),
                (read(json!({"values": {"memo": null}})), DENIED),
                (read(json!({"patch": [copying]})), DENIED),
                (
                    read(json!({"values": {"price": "2"}})),
                    "field_not_localized",
                ),
                (read(json!({"still_right": ["title"]})), ANSWERED),
                (
                    mug(json!({"base_version": 3, "values": {"title": "Bol"}})),
                    ANSWERED,
                ),
            ],
        ),
        (
            "write_entries",
            vec![
                (rows(json!({"memo": "Bol"})), DENIED),
                (rows(json!({"title": "Pot"})), ANSWERED),
            ],
        ),
        (
            "delete_entry",
            vec![
                (read(json!({})), ANSWERED),
                (acme(json!({"base_version": 1})), DENIED),
            ],
        ),
        (
            "restore_entry",
            vec![
                (mug(json!({"version": 1})), ANSWERED),
                (mug(json!({"version": 3})), ANSWERED),
                (acme(json!({})), DENIED),
            ],
        ),
        (
            "update_media",
            vec![(json!({"key": "a.png", "alt": "B"}), DENIED)],
        ),
        ("import_entries", vec![(import, DENIED)]),
    ]
}

/// Those with no `locale`, whose replies tell of each.
pub fn overviews() -> Vec<Row> {
    let trial = |check| json!({"rule": {"check": {"type": check}}});
    vec![
        ("get_settings", vec![(json!({}), ANSWERED)]),
        ("get_schema_document", vec![(json!({}), ANSWERED)]),
        (
            "get_content_type",
            vec![(json!({"slug": "product"}), ANSWERED)],
        ),
        ("get_where_used", vec![(mug(json!({})), ANSWERED)]),
        (
            "audit_site",
            vec![
                (json!({}), ANSWERED),
                (trial("translation_current"), ANSWERED),
                (trial("translation_matches"), ANSWERED),
            ],
        ),
    ]
}

pub fn set_reads(id: &str) -> Vec<Row> {
    let tools = [
        "get_change_set",
        "get_change_set_diff",
        "get_change_set_checks",
    ];
    let row = |tool| (tool, vec![(json!({"id": id}), ANSWERED)]);
    tools.map(row).into()
}
