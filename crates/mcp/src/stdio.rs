//! MCP on standard input and output, for a client that starts the server itself.

use std::pin::Pin;

use fluentcms_tools::{ToolError, Toolbox};
use rmcp::ServiceExt;
use rmcp::service::{QuitReason, ServerInitializeError};

use crate::server::{Caller, Server};

#[derive(Debug, thiserror::Error)]
pub enum StdioError {
    #[error(transparent)]
    KeyRefused(#[from] ToolError),
    #[error("The MCP connection failed: {0}")]
    Connection(String),
}

/// Serves the agent that holds `key` until the client closes standard input.
///
/// It is boxed, or the caller's crate would compile the SDK's server and all its methods again.
pub fn serve_stdio(
    toolbox: Toolbox,
    key: String,
) -> Pin<Box<dyn Future<Output = Result<(), StdioError>> + Send>> {
    Box::pin(serve(toolbox, key))
}

async fn serve(toolbox: Toolbox, key: String) -> Result<(), StdioError> {
    // A wrong key should show when the client starts the server, not at the first call.
    toolbox.authenticate(&key).await?;
    let server = Server {
        toolbox,
        caller: Caller::Key(key),
    };
    let running = match server.serve(rmcp::transport::stdio()).await {
        Ok(running) => running,
        // A client may look and leave without starting a session.
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        Err(error) => return Err(StdioError::Connection(error.to_string())),
    };
    match running.waiting().await {
        Ok(QuitReason::JoinError(error)) | Err(error) => {
            Err(StdioError::Connection(error.to_string()))
        }
        Ok(_) => Ok(()),
    }
}
