//! An agent that reaches MCP over HTTP.

use std::sync::LazyLock;

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use super::Mcp;
use super::timing::PATIENCE;

pub fn http_client() -> &'static Client {
    static CLIENT: LazyLock<Client> = LazyLock::new(|| {
        // Ports are reused from test to test, so no connection may outlive its request.
        Client::builder()
            .no_gzip()
            .no_proxy()
            .pool_max_idle_per_host(0)
            .timeout(PATIENCE)
            .redirect(reqwest::redirect::Policy::none())
            .build()
            .unwrap()
    });
    &CLIENT
}

pub struct Agent {
    pub endpoint: String,
    pub key: String,
}

impl Agent {
    /// A JSON-RPC request that has no key yet.
    pub fn post(&self, method: &str, params: Value) -> RequestBuilder {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        http_client()
            .post(&self.endpoint)
            .header("Accept", "application/json, text/event-stream")
            .json(&message)
    }

    /// The HTTP status that a read with this key gets.
    pub fn status(&self) -> u16 {
        let params = json!({"name": "list_content_types", "arguments": {}});
        let request = self.post("tools/call", params).bearer_auth(&self.key);
        request.send().unwrap().status().as_u16()
    }
}

impl Mcp for Agent {
    fn rpc(&self, method: &str, params: Value) -> Value {
        let request = self.post(method, params).bearer_auth(&self.key);
        let response = request.send().unwrap();
        let status = response.status();
        let body = response.text().unwrap();
        serde_json::from_str(&body).unwrap_or_else(|_| panic!("{method} answered {status}: {body}"))
    }
}
