//! Finding a set by the name that its initiator gave its session.

use fluentcms_core::fault::clip;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_store::Db;

use crate::{Actor, ChangeSet, Engine, Result};

impl Engine {
    /// The set that the session writes to or, once that is submitted, its latest.
    pub async fn set_of_session(&self, actor: &Actor, session_id: &str) -> Result<ChangeSet> {
        let mut db = self.0.store.read().await?;
        if let Some(set) = latest_of_session(&mut db, actor, session_id.trim()).await? {
            return Ok(set.shown_to(actor));
        }
        let message = format!(
            "You have no set in a session `{}`. Its first write opens one.",
            clip(session_id, 200)
        );
        Err(Fault::of(Code::ChangeSetNotFound, message)
            .at("session_id")
            .into())
    }

    /// Makes later writes of the set's session join it, after it has been opened again.
    pub async fn resume_session(&self, actor: &Actor, id: &str) -> Result<()> {
        let (mut writer, actor) = self.writer_for(actor).await?;
        let mut set = ChangeSet::load(&mut writer.tx, id).await?;
        set.owned_by(&actor)?;
        if let Some(session_id) = &set.session_id
            && set.state == State::Open
            && writer
                .tx
                .change_set_of_session(actor.id(), session_id)
                .await?
                .is_none()
        {
            set.session_is_open = true;
            writer
                .save(
                    &set,
                    "change_set.session_resumed",
                    actor.reference(),
                    serde_json::json!({}),
                )
                .await?;
        }
        writer.commit().await
    }
}

pub(crate) async fn latest_of_session(
    db: &mut Db,
    actor: &Actor,
    session_id: &str,
) -> Result<Option<ChangeSet>> {
    // In a run, every name stands for its one set.
    if let Some(assignment) = actor.assignment() {
        return match &assignment.change_set_id {
            Some(id) => Ok(Some(ChangeSet::load(db, id).await?)),
            None => Ok(None),
        };
    }
    let mut row = db.change_set_of_session(actor.id(), session_id).await?;
    if row.is_none() {
        let quoted = serde_json::to_string(session_id)?;
        row = db.latest_set_of_session(actor.id(), &quoted).await?;
    }
    row.as_ref().map(ChangeSet::from_row).transpose()
}
