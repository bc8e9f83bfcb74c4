//! Calls a tool on a running server, as the agent whose key it holds.

use std::time::Duration;

use fluentcms_tools::{Code, Fault, ToolError, ToolResult};
use reqwest::StatusCode;
use serde_json::{Value, json};
use url::Url;

pub struct Remote {
    client: reqwest::Client,
    endpoint: String,
    key: String,
}

impl Remote {
    pub fn new(url: &Url, key: String) -> Result<Self, ToolError> {
        let base = url.as_str().trim_end_matches('/').trim_end_matches("/mcp");
        let endpoint = format!("{base}/mcp");
        let client = reqwest::Client::builder()
            .connect_timeout(Duration::from_secs(10))
            .timeout(Duration::from_secs(600))
            .build()
            .map_err(|error| unreachable_server(&endpoint, &error))?;
        Ok(Self {
            client,
            endpoint,
            key,
        })
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> ToolResult {
        let params = json!({"name": tool, "arguments": arguments});
        let (status, mut reply) = self.ask("tools/call", params).await?;
        if reply["result"]["isError"] != true
            && let Some(result) = reply.pointer_mut("/result/structuredContent")
        {
            return Ok(result.take());
        }
        Err(self.refusal(status, &reply))
    }

    /// For a resource that holds JSON.
    pub async fn read_resource(&self, uri: &str) -> ToolResult {
        let (status, reply) = self.ask("resources/read", json!({"uri": uri})).await?;
        let text = reply["result"]["contents"][0]["text"].as_str();
        serde_json::from_str(text.unwrap_or_default()).map_err(|_| self.refusal(status, &reply))
    }

    async fn ask(&self, method: &str, params: Value) -> Result<(StatusCode, Value), ToolError> {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let response = self
            .client
            .post(&self.endpoint)
            .bearer_auth(self.key.trim())
            .json(&request)
            .send()
            .await
            .map_err(|error| unreachable_server(&self.endpoint, &error))?;
        let status = response.status();
        Ok((status, response.json().await.unwrap_or_default()))
    }

    fn refusal(&self, status: StatusCode, reply: &Value) -> ToolError {
        if let Some(faults) = faults_in(reply) {
            return faults.into();
        }
        let said = reply["error"]["message"].as_str();
        let said = said.unwrap_or("Check --url, and the server's --public-url.");
        let message = format!("{} answered {status}. {said}", self.endpoint);
        Fault::of(Code::ServerRefused, message).into()
    }
}

/// A tool, the HTTP layer and the protocol each put them in a place of their own.
pub fn faults_in(reply: &Value) -> Option<Vec<Fault>> {
    let places = [
        "/result/structuredContent/errors",
        "/errors",
        "/error/data/errors",
    ];
    let errors = places.iter().find_map(|place| reply.pointer(place))?;
    serde_json::from_value(errors.clone()).ok()
}

pub fn unreachable_server(endpoint: &str, error: &reqwest::Error) -> ToolError {
    let mut cause: &dyn std::error::Error = error;
    while let Some(source) = cause.source() {
        cause = source;
    }
    let message = format!("{endpoint} cannot be reached ({cause}). Check --url.");
    Fault::of(Code::ServerUnreachable, message).into()
}
