//! Serves a [`Toolbox`](fluentcms_tools::Toolbox) over MCP, on streamable HTTP and on stdio.

mod http;
mod prompts;
mod server;
mod stdio;
mod translate;

pub use http::{REQUEST_BYTES, http_router};
pub use stdio::{StdioError, serve_stdio};
