//! What the set page's buttons do.

use std::collections::HashSet;

use fluentcms_core::item::ItemId;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ChangeSet, LaterChanges, Result};
use jiff::Timestamp;

use super::{campaign, draft};
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::pages::unknown_action;
use crate::show::urls;
use crate::visit::{Visit, go};

const STALE: &str = "This set changed while it was open on your screen, so nothing was approved. \
                     Read it as it is now, then decide.";

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    let answer = match fields.raw("action") {
        "publish-own" => draft::publish_own(&visit, &fields).await,
        "hand-over" => draft::hand_over(&visit, &fields).await,
        "work" => draft::work_in(&visit).await,
        _ => match perform(&visit, &fields).await {
            Ok(set) => Ok(go(&urls::set(&set.id))),
            Err(error) => Err(error.into()),
        },
    };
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

async fn perform(visit: &Visit, fields: &Fields) -> Result<ChangeSet> {
    let Visit { engine, actor, .. } = visit;
    let person = &visit.person;
    let id = visit.segments.get("id");
    if let Some(item) = fields.get("remove") {
        return engine.remove_operation(actor, id, &item.parse()?).await;
    }
    if let Some(item) = fields.get("unmove") {
        let item: ItemId = item.parse()?;
        let moved = item.entry().ok_or_else(unknown_action)?;
        return engine.remove_move(actor, id, moved).await;
    }
    match fields.raw("action") {
        "submit" => draft::submit_for_review(visit, id).await,
        "submit-and-publish" => draft::submit_and_publish(visit, id, fields).await,
        "reopen" => draft::take_up(visit, engine.reopen(actor, id).await?).await,
        "withdraw" => draft::take_up(visit, engine.withdraw(actor, id).await?).await,
        "discard" => engine.discard(actor, id).await,
        "resubmit" => resubmit(visit, id).await,
        "unschedule" => campaign::unschedule(visit, id).await,
        "move-end" => campaign::move_end(visit, id, fields).await,
        "drop-end" => campaign::drop_end(visit, id, fields).await,
        "reject" => engine.reject(person, id, fields.raw("reason")).await,
        "request-changes" => request_changes(visit, id, fields).await,
        action @ ("approve" | "publish" | "schedule") => approve(visit, id, action, fields).await,
        // Enter, in one of the approval dialog's times.
        "enter" if fields.has("at") => approve(visit, id, "schedule", fields).await,
        "enter" => approve(visit, id, "publish", fields).await,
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

/// Approves the set as it was seen and, if that is approval enough, publishes or schedules it.
async fn approve(visit: &Visit, id: &str, action: &str, fields: &Fields) -> Result<ChangeSet> {
    let Visit { engine, person, .. } = visit;
    let seen_digest = fields.raw("digest");
    let at = future_time(visit, fields, "at");
    if action == "schedule" && at.is_none() {
        let zone = visit.zone.name();
        let message = format!("Choose a time that is still to come, in {zone}.");
        return Err(Fault::of(Code::ArgumentInvalid, message).into());
    }
    let start = at.filter(|_| action == "schedule");
    let until = campaign::typed_end(visit, fields, start)?;
    if action == "approve" && until.is_some() {
        let message = "An end is given when the set is published or scheduled. Do one of those, \
                       or leave the end empty.";
        return Err(Fault::of(Code::ArgumentInvalid, message).into());
    }
    let review = engine.review(&visit.actor, id).await?;
    let to_read = review
        .sample
        .as_ref()
        .map_or(review.item_count(), HashSet::len);
    let has_read_enough = fields
        .number("sample")
        .is_none_or(|read| read as usize >= to_read);
    let mut set = review.change_set;
    let is_as_seen = has_read_enough
        && set.digest.as_deref() == Some(seen_digest)
        && matches!(set.state, State::AwaitingReview | State::Approved);
    if set.state.is_undecided() && !is_as_seen {
        return Err(Fault::of(Code::DigestMismatch, STALE).into());
    }
    let may_set_times = action != "approve" && set.state.is_undecided();
    if may_set_times && set.until() != until {
        campaign::check_end_seen(&set, fields)?;
    }
    if set.state != State::Approved || set.approvals_lacking() > 0 {
        // The engine compares the digest again, under the lock.
        set = engine.approve(person, id, Some(seen_digest)).await?;
    }
    if action == "approve" || set.state != State::Approved {
        return Ok(set);
    }
    if let Some(until) = until {
        // The button says now, and the engine would keep a start that the set has.
        if start.is_none() && set.publish_at.is_some() {
            engine.schedule(person, id, None).await?;
        }
        return engine.publish_until(person, id, start, until).await;
    }
    // The end that it had was emptied in the form.
    if set.until().is_some() {
        engine.schedule(person, id, None).await?;
    }
    match start {
        Some(_) => engine.schedule(person, id, start).await,
        None => engine.publish(person, id).await,
    }
}

/// What was typed into the `time_input` of this name.
pub(super) fn future_time(visit: &Visit, fields: &Fields, name: &str) -> Option<Timestamp> {
    let shown = fields.raw(&format!("seen_{name}")).parse().ok();
    let at = visit.zone.read_over(fields.raw(name), shown)?;
    (at > Timestamp::now()).then_some(at)
}

async fn request_changes(visit: &Visit, id: &str, fields: &Fields) -> Result<ChangeSet> {
    let mut comments: Vec<(ItemId, String)> = Vec::new();
    for (about, text) in fields.under("comment ") {
        match about.strip_prefix("table ") {
            Some(first_row) => {
                let text = format!("(On this and the changes like it.) {text}");
                comments.push((first_row.parse()?, text));
            }
            None => comments.push((about.parse()?, text.to_owned())),
        }
    }
    let reason = match fields.get("reason") {
        Some(reason) => reason,
        None if comments.is_empty() => "",
        None => "See the comments on items.",
    };
    visit
        .engine
        .request_changes(&visit.person, id, reason, &comments)
        .await
}
