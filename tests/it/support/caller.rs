//! Calling tools, whoever calls and whatever carries the call.

use serde_json::{Value, json};

use super::{ChangeSet, Faults, Json};

pub trait Caller: Sync {
    fn try_call(&self, tool: &str, arguments: Value) -> Result<Value, Faults>;

    #[track_caller]
    fn call(&self, tool: &str, arguments: Value) -> Value {
        match self.try_call(tool, arguments) {
            Ok(result) => result,
            Err(Faults(errors)) => panic!("{tool} was refused: {errors:#}"),
        }
    }

    #[track_caller]
    fn refused(&self, tool: &str, arguments: Value) -> Faults {
        match self.try_call(tool, arguments) {
            Ok(result) => panic!("{tool} should have been refused: {result:#}"),
            Err(faults) => faults,
        }
    }

    /// Opens a change set.
    #[track_caller]
    fn open(&self) -> ChangeSet<'_>
    where
        Self: Sized,
    {
        // Rationales differ so that no two calls can be taken for a retry.
        let rationale = format!("Test {}", uuid::Uuid::new_v4());
        let opened = self.call("open_change_set", json!({"rationale": rationale}));
        self.set(opened["change_set"]["id"].text())
    }

    /// An existing change set, as this caller acts on it.
    fn set(&self, id: &str) -> ChangeSet<'_>
    where
        Self: Sized,
    {
        ChangeSet {
            caller: self,
            id: id.to_owned(),
        }
    }
}

/// A connection that speaks MCP.
pub trait Mcp: Sync {
    /// The whole JSON-RPC reply, with its `result` or `error`.
    fn rpc(&self, method: &str, params: Value) -> Value;

    fn tools(&self) -> Value {
        self.rpc("tools/list", json!({}))["result"]["tools"].take()
    }

    #[track_caller]
    fn resource(&self, uri: &str) -> Value {
        let reply = self.rpc("resources/read", json!({"uri": uri}));
        let content = &reply["result"]["contents"][0];
        assert_eq!(content["mimeType"], "application/json", "{reply}");
        serde_json::from_str(content["text"].text()).unwrap()
    }
}

impl<Connection: Mcp> Caller for Connection {
    /// Also holds every reply to the promise that its text and its structure say the same.
    #[track_caller]
    fn try_call(&self, tool: &str, arguments: Value) -> Result<Value, Faults> {
        let mut reply = self.rpc("tools/call", json!({"name": tool, "arguments": arguments}));
        let structured = reply["result"]["structuredContent"].take();
        assert!(
            structured.is_object(),
            "{tool} gave no structured content: {reply}"
        );
        let text = reply["result"]["content"][0]["text"].text();
        assert_eq!(serde_json::from_str::<Value>(text).unwrap(), structured);
        if reply["result"]["isError"] == true {
            Err(Faults::of(&structured))
        } else {
            Ok(structured)
        }
    }
}
