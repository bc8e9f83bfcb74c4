//! What every tool and resource is built from, whether it is built in or a plugin's. Nothing here
//! knows MCP.

pub mod builtin;
pub mod conformance;
mod context;
mod error;
mod handler;
mod hints;
mod picture;
mod registry;
mod resource;
mod tool;
mod toolbox;
mod uri_template;

pub use context::Context;
pub use error::{INTERNAL_ERROR, RESOURCE_NOT_FOUND, TOOL_NOT_FOUND, ToolError, ToolResult};
pub use fluentcms_core::advice::Reader;
pub use fluentcms_core::{Code, Fault};
pub use fluentcms_engine::{Actor, Engine, LibraryTask};
pub use hints::Hints;
pub use picture::Picture;
pub use registry::{Registry, RegistryError};
pub use resource::{Resource, ResourceProvider};
pub use tool::{Tool, ToolProvider};
pub use toolbox::Toolbox;
pub use uri_template::UriParams;
