//! The arguments by which a call names a set that exists: its id, or its session.

use fluentcms_engine::View;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Code, Context, Fault, ToolError};

/// For a tool that is about a set.
#[derive(Deserialize, JsonSchema)]
pub(super) struct SetId {
    /// Set id.
    id: Option<String>,
    /// Or session.
    session_id: Option<String>,
}

impl SetId {
    pub async fn read(&self, context: &Context) -> Result<String, ToolError> {
        let id = find(context, &self.id, &self.session_id).await?;
        id.ok_or_else(|| missing("id"))
    }

    pub fn is_by_session(&self) -> bool {
        self.id.is_none()
    }
}

/// For a tool that is about something in a set.
#[derive(Deserialize, JsonSchema)]
pub(super) struct InSet {
    /// Set id.
    change_set_id: Option<String>,
    /// Or session.
    session_id: Option<String>,
}

impl InSet {
    pub async fn read(&self, context: &Context) -> Result<String, ToolError> {
        let id = find(context, &self.change_set_id, &self.session_id).await?;
        id.ok_or_else(|| missing("change_set_id"))
    }
}

/// For a read of the site.
#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct AsOfSet {
    /// As of this set.
    change_set_id: Option<String>,
    /// Or session.
    session_id: Option<String>,
}

impl AsOfSet {
    pub async fn read(&self, context: &Context) -> Result<Option<String>, ToolError> {
        find(context, &self.change_set_id, &self.session_id).await
    }

    pub async fn view(&self, context: &Context) -> Result<View, ToolError> {
        let (engine, actor) = context.site()?;
        let id = self.read(context).await?;
        Ok(engine.site_view(actor, id.as_deref()).await?)
    }
}

/// An id wins over a session, as in a write.
pub(super) async fn find(
    context: &Context,
    id: &Option<String>,
    session_id: &Option<String>,
) -> Result<Option<String>, ToolError> {
    let (None, Some(session_id)) = (id, session_id) else {
        return Ok(id.clone());
    };
    let (engine, actor) = context.site()?;
    Ok(Some(engine.set_of_session(actor, session_id).await?.id))
}

fn missing(name: &str) -> ToolError {
    let message = format!("Add the argument `{name}`, the set's id, or else its `session_id`.");
    Fault::of(Code::ArgumentMissing, message).at(name).into()
}
