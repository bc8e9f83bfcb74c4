//! Rules that several tests use, and ways to propose, publish and observe them.

use serde_json::{Value, json};

use super::{ChangeSet, Site, merged};

pub const STOCK_ONLY: &str = "content_type == 'product' && fields == ['stock']";

/// A blocking rule on one field, with a value that fails it and one that passes.
pub fn field_rule(slug: &str, field: &str, check: Value, [failing, passing]: [&str; 2]) -> Value {
    json!({
        "text": format!("Mind the {field}."),
        "kind": "style",
        "severity": "block",
        "scope": {"types": [slug], "fields": [field]},
        "check": check,
        "examples": [
            {"values": {field: failing}, "passes": false},
            {"values": {field: passing}, "passes": true},
        ],
    })
}

pub fn banning(slug: &str, field: &str, term: &str) -> Value {
    let check =
        json!({"type": "banned_terms", "settings": {"terms": [term], "replacement": "well made"}});
    field_rule(slug, field, check, [term, "Warm."])
}

pub fn no_hype() -> Value {
    banning("page", "body", "best in class")
}

pub fn routing_rule(when: &str, outcome: Value) -> Value {
    let routing = merged(json!({"when": when}), outcome);
    json!({"text": "Route it so.", "kind": "routing", "routing": routing})
}

pub fn auto_publishing(when: &str) -> Value {
    routing_rule(when, json!({"then": "auto_publish"}))
}

impl ChangeSet<'_> {
    #[track_caller]
    pub fn propose(&self, key: &str, rule: Value) -> Value {
        self.call("propose_rule", json!({"key": key, "rule": rule}))
    }

    #[track_caller]
    pub fn revise_rule(&self, key: &str, base_version: u64, rule: Value) -> Value {
        let arguments = json!({"key": key, "rule": rule, "base_version": base_version});
        self.call("propose_rule", arguments)
    }

    /// Submits, and returns the whole result of the checks, whichever way the set is routed.
    #[track_caller]
    pub fn routed(&self) -> Value {
        self.ask("submit_change_set");
        self.ask("get_change_set_checks")
    }
}

impl Site {
    #[track_caller]
    pub fn seed_rules<const N: usize>(&self, rules: [(&str, Value); N]) {
        self.seed(|set| {
            for (key, rule) in rules {
                set.propose(key, rule);
            }
        });
    }
}
