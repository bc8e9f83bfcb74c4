//! What the set page's buttons do.

use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ChangeSet, Engine, LaterChanges, Result};

use super::commenting::POSTED;
use super::{approval, back_to, campaign, commenting, draft, selection};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::pages::unknown_action;
use crate::show::urls;
use crate::visit::{Visit, go};

pub async fn act(visit: Visit, mut fields: Fields) -> PageResult {
    let answer = answer(&visit, &mut fields).await;
    let Err(Failure(causes)) = answer else {
        return answer;
    };
    let is_revert = fields.raw("action") == "revert";
    let mut faults = Vec::new();
    for mut fault in causes {
        if is_revert && fault.is(Code::VersionConflict) {
            fault = fault.advise("Choose which value stands, under Revert.");
        }
        faults.push(fault);
    }
    super::page(visit, fields, faults).await
}

async fn answer(visit: &Visit, fields: &mut Fields) -> PageResult {
    if matches!(fields.raw("action"), "request-changes" | "split" | "reject") {
        commenting::post_unsent(visit, fields).await?;
    }
    let id = visit.segments.get("id");
    // It writes nothing unless the set stands as the form's page showed it.
    let engine = match fields.get("seen") {
        Some(moment) => visit.engine.provided(id, moment),
        None => visit.engine.clone(),
    };
    if let Some(seen) = fields.get("resolve") {
        return commenting::resolve(visit, fields, seen).await;
    }
    if let Some(thread_id) = fields.get("unresolve") {
        return commenting::unresolve(visit, fields, thread_id).await;
    }
    if fields.has("remove") {
        return selection::leave_out(visit, &engine, fields).await;
    }
    match fields.raw("action") {
        "comment" => commenting::comment(visit, fields).await,
        "leave-out" => selection::leave_out(visit, &engine, fields).await,
        "split" => selection::split(visit, &engine, fields).await,
        "request-changes" => request_changes(visit, &engine, fields).await,
        "reject" => reject(visit, &engine, fields).await,
        "approve" => engine.urgently(approval::approve(visit, fields)).await,
        "publish-own" => draft::publish_own(visit, fields).await,
        "hand-over" => draft::hand_over(visit, fields).await,
        "work" => draft::work_in(visit).await,
        _ => Ok(go(&urls::set(&step(visit, &engine, fields).await?.id))),
    }
}

/// Gives the set to show next.
async fn step(visit: &Visit, engine: &Engine, fields: &Fields) -> Result<ChangeSet> {
    let Visit { actor, person, .. } = visit;
    let id = visit.segments.get("id");
    match fields.raw("action") {
        "submit" => draft::submit_for_review(visit, engine, id).await,
        "submit-and-publish" => draft::submit_and_publish(visit, engine, id, fields).await,
        "reopen" => draft::take_up(visit, engine.reopen(actor, id).await?).await,
        "withdraw" => draft::take_up(visit, engine.withdraw(actor, id).await?).await,
        "discard" => engine.discard(actor, id).await,
        "resubmit" => resubmit(visit, id).await,
        "unschedule" => campaign::unschedule(visit, engine, id).await,
        "move-end" => campaign::move_end(visit, id, fields).await,
        "drop-end" => campaign::drop_end(visit, id, fields).await,
        "publish" => engine.urgently(approval::publish(visit, fields)).await,
        // Enter, in one of the dialog's times.
        "schedule" | "enter" => engine.urgently(approval::schedule(visit, fields)).await,
        "revert" => {
            let later = match fields.raw("later") {
                "keep" => LaterChanges::Keep,
                "overwrite" => LaterChanges::Overwrite,
                _ => LaterChanges::Refuse,
            };
            engine.revert(person, id, fields.raw("reason"), later).await
        }
        _ => Err(unknown_action().into()),
    }
}

/// Checks a failed set again. One that someone has resubmitted already is left as it is.
async fn resubmit(visit: &Visit, id: &str) -> Result<ChangeSet> {
    let Visit { engine, actor, .. } = visit;
    let set = engine.review(actor, id).await?.change_set;
    if set.state != State::ChecksFailed || !set.is_ending() {
        return Ok(set);
    }
    engine.reopen(actor, id).await?;
    engine.submit(actor, id).await
}

async fn reject(visit: &Visit, engine: &Engine, fields: &Fields) -> PageResult {
    let id = visit.segments.get("id");
    engine
        .reject(&visit.person, id, fields.raw("reason"))
        .await?;
    Ok(go(&urls::with(
        &urls::set(id),
        &[(POSTED, fields.raw(POSTED))],
    )))
}

async fn request_changes(visit: &Visit, engine: &Engine, fields: &Fields) -> PageResult {
    let id = visit.segments.get("id");
    let threads = engine.threads(&visit.actor, id).await?;
    let reason = match fields.get("reason") {
        Some(reason) => reason,
        None if threads.iter().all(|thread| thread.resolution.is_some()) => {
            let message = "Say what should change, or comment on an item first.";
            return Err(Fault::of(Code::ArgumentMissing, message).into());
        }
        None => "See the comments.",
    };
    engine
        .request_changes(&visit.person, id, reason, &[])
        .await?;
    Ok(go(&back_to(
        visit,
        &[("done", "sent-back"), (POSTED, fields.raw(POSTED))],
    )))
}
