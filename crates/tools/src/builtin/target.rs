//! The arguments by which a write names its set.

use fluentcms_core::Code;
use fluentcms_core::state::State;
use fluentcms_engine::{Declaration, Error, Mode, Target};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Context, Fault, ToolError};

/// The arguments by which every write names its set.
#[derive(Deserialize, JsonSchema)]
pub struct TargetArguments {
    /// An open set.
    change_set_id: Option<String>,
    /// Or any name.
    session_id: Option<String>,
    /// Why; needed first.
    rationale: Option<String>,
    /// URLs, files.
    sources: Option<Vec<String>>,
}

impl TargetArguments {
    fn opens_a_session(&self) -> bool {
        self.session_id.is_some() && self.rationale.is_some()
    }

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

/// What the caller says that it is.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Declared {
    /// Your model.
    model: Option<String>,
    /// Your task.
    task: Option<String>,
}

impl Declared {
    pub fn read(self, context: Context) -> Result<Context, ToolError> {
        let declaration = Declaration::new(self.model.as_deref(), self.task.as_deref())?;
        Ok(context.declaring(declaration))
    }
}

/// The target of a built-in write. `model` and `task` are not among `TargetArguments`, since a
/// plugin's tool may have arguments of its own by those names.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Destination {
    #[serde(flatten)]
    target: TargetArguments,
    #[serde(flatten)]
    declared: Declared,
}

impl Destination {
    pub fn read(self, context: Context) -> Result<(Context, Target), ToolError> {
        Ok((self.declared.read(context)?, self.target.read()?))
    }

    /// A dry run needs no set, and builds on one that is named.
    pub async fn read_for(
        self,
        mode: Mode,
        context: Context,
    ) -> Result<(Context, Target), ToolError> {
        let mut target = self.target;
        if mode == Mode::Store || target.change_set_id.is_some() || target.opens_a_session() {
            return Self { target, ..self }.read(context);
        }
        if let Some(session_id) = &target.session_id {
            let (engine, actor) = context.site()?;
            match engine.set_of_session(actor, session_id).await {
                Ok(set) if set.state == State::Open => target.change_set_id = Some(set.id),
                Ok(_) | Err(Error::Refused(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
        if target.change_set_id.is_some() {
            return Ok((context, target.read()?));
        }
        Ok((context, Target::nowhere(target.sources.unwrap_or_default())))
    }
}

/// The same for a write that takes `dry_run`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Rehearsable {
    /// Store nothing.
    dry_run: Option<bool>,
    #[serde(flatten)]
    destination: Destination,
}

impl Rehearsable {
    pub async fn read(self, context: Context) -> Result<(Context, Target, Mode), ToolError> {
        let mode = mode_of(self.dry_run);
        let (context, target) = self.destination.read_for(mode, context).await?;
        Ok((context, target, mode))
    }
}

pub(super) fn mode_of(dry_run: Option<bool>) -> Mode {
    if dry_run == Some(true) {
        Mode::DryRun
    } else {
        Mode::Store
    }
}
