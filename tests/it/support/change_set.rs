//! One change set in one caller's hands.

use serde_json::{Value, json};

use super::{Caller, Faults, Json, merged};

pub struct ChangeSet<'a> {
    pub(super) caller: &'a dyn Caller,
    pub id: String,
}

impl ChangeSet<'_> {
    /// Calls a tool with this set as its `change_set_id`.
    pub fn try_call(&self, tool: &str, arguments: Value) -> Result<Value, Faults> {
        self.caller.try_call(tool, self.target(arguments))
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        self.caller.call(tool, self.target(arguments))
    }

    #[track_caller]
    pub fn refused(&self, tool: &str, arguments: Value) -> Faults {
        self.caller.refused(tool, self.target(arguments))
    }

    /// Calls a tool whose only argument is this set's `id`.
    #[track_caller]
    pub fn ask(&self, tool: &str) -> Value {
        self.caller.call(tool, json!({"id": self.id}))
    }

    #[track_caller]
    pub fn cannot(&self, tool: &str) -> Faults {
        self.caller.refused(tool, json!({"id": self.id}))
    }

    #[track_caller]
    pub fn create_type(&self, slug: &str, definition: Value) -> Value {
        let arguments = json!({"name": slug, "slug": slug, "definition": definition});
        self.call("create_content_type", arguments)["content_type"].take()
    }

    #[track_caller]
    pub fn revise_type(&self, slug: &str, base_version: u64, definition: Value) -> Value {
        let arguments =
            json!({"slug": slug, "base_version": base_version, "definition": definition});
        self.call("revise_content_type", arguments)["content_type"].take()
    }

    #[track_caller]
    pub fn create(&self, slug: &str, key: &str, values: Value) -> Value {
        let arguments = json!({"type": slug, "key": key, "values": values});
        self.call("create_entry", arguments)["entry"].take()
    }

    #[track_caller]
    pub fn update(&self, slug: &str, key: &str, base_version: u64, values: Value) -> Value {
        let arguments =
            json!({"type": slug, "key": key, "base_version": base_version, "values": values});
        self.call("update_entry", arguments)["entry"].take()
    }

    #[track_caller]
    pub fn delete(&self, slug: &str, key: &str, base_version: u64) {
        let arguments = json!({"type": slug, "key": key, "base_version": base_version});
        self.call("delete_entry", arguments);
    }

    /// The set, with the first page of its operations.
    #[track_caller]
    pub fn read(&self) -> Value {
        self.ask("get_change_set")["change_set"].take()
    }

    #[track_caller]
    pub fn state(&self) -> Value {
        self.read()["state"].take()
    }

    /// Each operation as `[kind, item, base_version, proposed_version]`.
    #[track_caller]
    pub fn operations(&self) -> Value {
        let row = |operation: &Value| {
            operation.pick(&["kind", "item", "base_version", "proposed_version"])
        };
        self.read()["operations"].list().iter().map(row).collect()
    }

    /// The entries that would read differently, from every page of the diff.
    #[track_caller]
    pub fn affected(&self) -> Value {
        let mut items = Vec::new();
        let mut cursor = Value::Null;
        loop {
            let arguments = json!({"id": self.id, "limit": 200, "cursor": cursor});
            let page = self.caller.call("get_change_set_diff", arguments);
            items.extend_from_slice(page["affected"]["items"].list());
            if page["next_cursor"].is_null() {
                assert_eq!(page["affected"]["total"], items.len());
                return items.into();
            }
            assert_ne!(page["next_cursor"], cursor, "the diff makes no progress");
            cursor = page["next_cursor"].clone();
        }
    }

    /// The first page of its comments.
    #[track_caller]
    pub fn comments(&self) -> Value {
        self.call("list_comments", json!({}))["items"].take()
    }

    /// Waits for running checks, and returns the state and the findings that block.
    #[track_caller]
    pub fn checks(&self) -> (String, Faults) {
        let checks = self.ask("get_change_set_checks");
        let state = checks["state"].text().to_owned();
        let findings = checks["findings"].list().iter();
        let blocking = findings.filter(|finding| finding["severity"] == "block");
        (state, Faults(blocking.cloned().collect()))
    }

    /// Submits, and waits for the checks to pass.
    #[track_caller]
    pub fn submit(&self) -> &Self {
        self.ask("submit_change_set");
        let (state, findings) = self.checks();
        assert_eq!(state, "awaiting_review", "{:#}", findings.0);
        self
    }

    /// Submits, and waits for the checks to fail.
    #[track_caller]
    pub fn submit_failing(&self) -> Faults {
        self.ask("submit_change_set");
        let (state, findings) = self.checks();
        assert_eq!(state, "checks_failed");
        findings
    }

    fn target(&self, arguments: Value) -> Value {
        merged(arguments, json!({"change_set_id": self.id}))
    }
}
