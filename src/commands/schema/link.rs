//! The site's tools, in this process or on a server.

use std::time::Duration;

use fluentcms_tools::{Actor, Code, Fault, ToolError, ToolResult};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::app::Site;
use crate::remote::Remote;

/// Longer than a key with the lowest cap waits for its next call.
const SECONDS_OF_PATIENCE: usize = 70;

pub enum Link<'a> {
    Here { site: &'a Site, actor: Actor },
    Remote(Remote),
}

#[derive(Deserialize)]
struct Page<T> {
    items: Vec<T>,
    next_cursor: Option<String>,
}

impl Link<'_> {
    pub async fn call<T: DeserializeOwned>(
        &self,
        tool: &str,
        arguments: Value,
    ) -> Result<T, ToolError> {
        patiently(async || match self {
            Self::Here { site, actor } => site.toolbox.call(actor, tool, arguments.clone()).await,
            Self::Remote(remote) => remote.call(tool, arguments.clone()).await,
        })
        .await
    }

    pub async fn read_resource<T: DeserializeOwned>(&self, uri: &str) -> Result<T, ToolError> {
        patiently(async || match self {
            Self::Here { site, actor } => site.toolbox.read_resource(actor, uri).await,
            Self::Remote(remote) => remote.read_resource(uri).await,
        })
        .await
    }

    /// The items of every page. `arguments` is an object.
    pub async fn list<T: DeserializeOwned>(
        &self,
        tool: &str,
        mut arguments: Value,
    ) -> Result<Vec<T>, ToolError> {
        let mut items = Vec::new();
        arguments["limit"] = json!(200);
        loop {
            let page: Page<T> = self.call(tool, arguments.clone()).await?;
            items.extend(page.items);
            let Some(cursor) = page.next_cursor else {
                return Ok(items);
            };
            arguments["cursor"] = json!(cursor);
        }
    }

    /// A server runs the checks of a submitted set by itself, and a command must.
    pub async fn run_checks(&self) -> Result<(), ToolError> {
        if let Self::Here { site, .. } = self {
            site.engine.finish_own_jobs().await?;
        }
        Ok(())
    }
}

/// Waits out a key's cap on calls. Giving up there would leave a set that the key could not discard
/// either.
async fn patiently<T: DeserializeOwned>(ask: impl AsyncFn() -> ToolResult) -> Result<T, ToolError> {
    let mut reply = ask().await;
    for _ in 0..SECONDS_OF_PATIENCE {
        if !reply.as_ref().is_err_and(asks_to_wait) {
            break;
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
        reply = ask().await;
    }
    serde_json::from_value(reply?).map_err(|error| {
        let message = format!("The server's reply cannot be read: {error}. Check --url.");
        Fault::of(Code::ServerRefused, message).into()
    })
}

fn asks_to_wait(error: &ToolError) -> bool {
    error.errors.iter().any(|fault| {
        // The other caps have the same code, and waiting does not lift them.
        let is_too_fast =
            fault.is(Code::AgentCapExceeded) && fault.message.contains("calls a minute");
        is_too_fast || fault.is(Code::ServerBusy)
    })
}
