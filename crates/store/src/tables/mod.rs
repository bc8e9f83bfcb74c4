mod actors;
mod change_sets;
mod import_files;
mod jobs;
mod logs;
mod models;
mod operations;
mod publications;
mod versions;

pub use actors::{AgentRow, PersonRow};
pub use change_sets::{ChangeSetRow, SetFilter};
pub use import_files::ImportFileRow;
pub use jobs::JobRow;
pub use logs::{AuditFilter, AuditRow, ToolCallRow};
pub use models::{ModelCallRow, RulingRow};
pub use operations::{LoadedOperation, OperationRow};
pub use publications::{LoadedPublication, PublicationRow};
pub use versions::{StoredDoc, VersionRow};
