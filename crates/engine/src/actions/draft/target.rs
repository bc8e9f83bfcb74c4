//! Finding the set that a write goes to, and whether it may be written.

use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};

use super::Target;
use crate::error::{refuse, required_text};
use crate::sessions::latest_of_session;
use crate::writer::Writer;
use crate::{Actor, ChangeSet, Result, Role};

/// The stored set that the target names, or a new one that is not stored yet. A run has one set,
/// to which every target leads that would open another.
pub(super) async fn target_set(
    writer: &mut Writer,
    actor: &Actor,
    target: &Target,
) -> Result<ChangeSet> {
    let assigned = actor.assignment().and_then(|it| it.change_set_id.as_ref());
    if let Some(id) = assigned
        && !matches!(target, Target::Set { .. })
    {
        return ChangeSet::load(&mut writer.tx, id).await;
    }
    let mut set = named_set(writer, actor, target).await?;
    if let Some(agent) = actor.agent()
        && set.number == 0
    {
        writer.bind_new_set(agent, &mut set).await?;
    }
    Ok(set)
}

async fn named_set(writer: &mut Writer, actor: &Actor, target: &Target) -> Result<ChangeSet> {
    match target {
        Target::Set { id, .. } => ChangeSet::load(&mut writer.tx, id).await,
        Target::New { rationale, .. } => ChangeSet::opened_by(actor, rationale, None, writer.now),
        Target::Session { id, rationale, .. } => {
            let id = required_text("session_id", id, 200)?;
            // A run's session is its own, whatever an earlier run called one.
            let is_in_run = actor.assignment().is_some();
            if !is_in_run
                && let Some(row) = writer.tx.change_set_of_session(actor.id(), &id).await?
            {
                return ChangeSet::from_row(&row);
            }
            let Some(rationale) = rationale else {
                let latest = latest_of_session(&mut writer.tx, actor, &id).await?;
                if let Some(reopened) = latest.filter(|set| set.state == State::Open) {
                    return Ok(reopened);
                }
                let message = "This session has no open set, so this call would open one. Add \
                               `rationale`: why the change is made.";
                return Err(Fault::of(Code::ArgumentMissing, message)
                    .at("rationale")
                    .into());
            };
            ChangeSet::opened_by(actor, rationale, (!is_in_run).then_some(id), writer.now)
        }
    }
}

pub(super) fn check_editable(set: &ChangeSet, actor: &Actor) -> Result<()> {
    set.open_to(actor)?;
    // Rules only warn on a revert, which is safe while it holds nothing but the inverse of a set.
    if set.reverts.is_some() && set.state.is_undecided() {
        let message = "This set undoes another, and cannot be edited. Approve it or reject it as \
                       it is, and make other changes in a set of their own.";
        return refuse(Code::ChangeSetNotOpen, message);
    }
    let reviewer_may_edit = matches!(
        set.state,
        State::ChecksFailed | State::AwaitingReview | State::Approved
    );
    if set.state == State::Open || (reviewer_may_edit && actor.is(Role::Reviewer)) {
        return Ok(());
    }
    let message = format!("The set is {}. {}", set.state.name(), set.state.advice());
    refuse(Code::ChangeSetNotOpen, message)
}
