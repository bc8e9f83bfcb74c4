//! The calls of the tools that change many entries, or look through them.

use super::{ANSWERED, DENIED, Row};
use crate::support::*;

/// Searches, expressions, counts and audits that would tell what is hidden, if they saw it.
pub fn upkeep(theirs: &str) -> Vec<Row> {
    let anything = json!({"find": ".+", "regex": true});
    let searching = |more| merged(anything.clone(), more);
    let rehearsed = |arguments| merged(arguments, json!({"dry_run": true}));
    let replacing = |more| rehearsed(merged(searching(more), json!({"replace": "$0!"})));
    let updating = |change| rehearsed(merged(json!({"type": "product"}), change));
    let computing = |source: &str| updating(json!({"compute": {"code": source}}));
    let patching = |operation| {
        let mug = json!({"key": "mug", "base_version": 2, "patch": [operation]});
        updating(mug)
    };
    let trial = |source: &str| json!({"rule": {"check": {"type": "expression", "settings": {"expression": source}}}});
    let by_cost = json!({"type": "product", "filter": {"cost": {"gt": 1}}});
    vec![
        (
            "find_text",
            vec![
                (searching(json!({"change_set_id": theirs})), ANSWERED),
                (searching(json!({"type": "supplier"})), DENIED),
                (searching(by_cost.clone()), "field_unknown"),
            ],
        ),
        (
            "replace_text",
            vec![
                (replacing(json!({})), ANSWERED),
                (replacing(json!({"type": "supplier"})), DENIED),
                (
                    rehearsed(json!({"find": "#title", "replace": "#cost"})),
                    DENIED,
                ),
            ],
        ),
        (
            "update_entries",
            vec![
                (
                    computing("entry.map(name, string(entry[name])).join()"),
                    ANSWERED,
                ),
                (computing("string(entry.cost)"), "field_unknown"),
                (computing("entry['co' + 'st']"), "value_invalid"),
                (updating(json!({"compute": {"cost": "1"}})), DENIED),
                (updating(json!({"values": {"cost": "1"}})), DENIED),
                (
                    updating(merged(by_cost, json!({"values": {"stock": 1}}))),
                    "field_unknown",
                ),
            ],
        ),
        (
            "update_entry",
            vec![
                (
                    patching(json!({"op": "copy", "from": "/cost", "path": "/code"})),
                    DENIED,
                ),
                (
                    patching(json!({"op": "test", "path": "/cost", "value": "1"})),
                    DENIED,
                ),
                (
                    patching(json!({"op": "copy", "from": "", "path": "/code"})),
                    "argument_invalid",
                ),
            ],
        ),
        (
            "list_entries",
            vec![
                (json!({"type": "page", "count_by": "body"}), ANSWERED),
                (
                    json!({"type": "product", "count_by": "cost"}),
                    "field_unknown",
                ),
                (
                    json!({"type": "product", "count_by": "supplier.title"}),
                    "field_unknown",
                ),
            ],
        ),
        (
            "audit_site",
            vec![
                (json!({}), ANSWERED),
                (json!({"type": "supplier"}), DENIED),
                (json!({"rule_key": "margin"}), "rule_not_found"),
                (trial("after.cost > 1"), "rule_invalid"),
                (
                    trial("{'a': true}[after.map(name, string(after[name])).join()]"),
                    ANSWERED,
                ),
            ],
        ),
    ]
}
