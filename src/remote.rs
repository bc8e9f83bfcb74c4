//! Calls a tool on a running server, as the agent whose key it holds.

use std::time::Duration;

use fluentcms_tools::{Code, Fault, ToolError, ToolResult};
use serde_json::{Value, json};
use url::Url;

pub struct Remote {
    client: reqwest::Client,
    endpoint: String,
    key: String,
}

impl Remote {
    pub fn new(url: &Url, key: String) -> Result<Self, ToolError> {
        let endpoint = format!(
            "{}/mcp",
            url.as_str().trim_end_matches('/').trim_end_matches("/mcp")
        );
        let client = reqwest::Client::builder()
            .connect_timeout(Duration::from_secs(10))
            .timeout(Duration::from_secs(600));
        let client = client
            .build()
            .map_err(|error| unreachable_server(&endpoint, &error))?;
        Ok(Self {
            client,
            endpoint,
            key,
        })
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> ToolResult {
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}});
        let failed = |error| unreachable_server(&self.endpoint, &error);
        let response = self
            .client
            .post(&self.endpoint)
            .bearer_auth(self.key.trim())
            .json(&call)
            .send()
            .await
            .map_err(failed)?;
        let status = response.status();
        let mut reply: Value = response.json().await.unwrap_or_default();
        let places = ["/errors", "/error/data/errors"];
        let errors = match reply
            .pointer_mut("/result/structuredContent")
            .map(Value::take)
        {
            Some(result) if reply["result"]["isError"] != true => return Ok(result),
            Some(failure) => Some(failure["errors"].clone()),
            None => places
                .into_iter()
                .find_map(|place| reply.pointer(place).cloned()),
        };
        let faults = errors.and_then(|errors| serde_json::from_value::<Vec<Fault>>(errors).ok());
        Err(faults.map(ToolError::from).unwrap_or_else(|| {
            let said = reply["error"]["message"]
                .as_str()
                .unwrap_or("Check --url, and the server's --public-url.");
            Fault::of(
                Code::ServerRefused,
                format!("{} answered {status}. {said}", self.endpoint),
            )
            .into()
        }))
    }
}

fn unreachable_server(endpoint: &str, error: &reqwest::Error) -> ToolError {
    let cause = std::iter::successors(Some(error as &dyn std::error::Error), |error| {
        error.source()
    })
    .last();
    let cause = cause.map(ToString::to_string).unwrap_or_default();
    Fault::of(
        Code::ServerUnreachable,
        format!("{endpoint} cannot be reached ({cause}). Check --url."),
    )
    .into()
}
