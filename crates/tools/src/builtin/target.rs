use fluentcms_core::Code;
use fluentcms_engine::Target;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Fault;

/// The arguments by which every write names its set.
#[derive(Deserialize, JsonSchema)]
pub struct TargetArguments {
    /// An open set. Give this or session_id.
    change_set_id: Option<String>,
    /// Any name for this task; its writes share a set.
    session_id: Option<String>,
    /// Why, for the reviewer. Needed in a session's first write.
    rationale: Option<String>,
    /// Where it came from: URLs, files.
    sources: Option<Vec<String>>,
}

impl TargetArguments {
    pub fn read(self) -> Result<Target, Fault> {
        let sources = self.sources.unwrap_or_default();
        if let Some(id) = self.change_set_id {
            return Ok(Target::Set { id, sources });
        }
        let Some(id) = self.session_id else {
            let message = "Say which set this goes to: add `change_set_id` (from \
                           open_change_set), or `session_id` (any name) with `rationale`.";
            return Err(Fault::of(Code::ArgumentMissing, message).at("change_set_id"));
        };
        Ok(Target::Session {
            id,
            rationale: self.rationale,
            sources,
        })
    }
}
