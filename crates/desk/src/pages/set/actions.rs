//! What the set page's buttons do.

use std::collections::HashSet;

use fluentcms_core::item::ItemId;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ChangeSet, LaterChanges, Result};
use jiff::Timestamp;

use crate::failure::PageResult;
use crate::fields::Fields;
use crate::pages::unknown_action;
use crate::show::urls;
use crate::visit::{Visit, go};

const STALE: &str = "This set changed while it was open on your screen, so nothing was approved. \
                     Read it as it is now, then decide.";

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    let error = match perform(&visit, &fields).await {
        Ok(set) => return Ok(go(&urls::set(&set.id))),
        Err(error) => error,
    };
    let is_revert = fields.raw("action") == "revert";
    let mut faults = Vec::new();
    for mut fault in error.into_faults() {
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
    match fields.raw("action") {
        "submit" => engine.submit(actor, id).await,
        "reopen" => engine.reopen(actor, id).await,
        "withdraw" => engine.withdraw(actor, id).await,
        "discard" => engine.discard(actor, id).await,
        "unschedule" => engine.schedule(person, id, None).await,
        "reject" => engine.reject(person, id, fields.raw("reason")).await,
        "request-changes" => request_changes(visit, id, fields).await,
        "approve" | "publish" | "schedule" => approve(visit, id, fields).await,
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

/// Approves the set as it was seen and, if that is approval enough, publishes or schedules it.
async fn approve(visit: &Visit, id: &str, fields: &Fields) -> Result<ChangeSet> {
    let Visit { engine, person, .. } = visit;
    let action = fields.raw("action");
    let seen_digest = fields.raw("digest");
    let at = future_time(fields.raw("at"));
    if action == "schedule" && at.is_none() {
        let message = "Choose a time that is still to come, in UTC.";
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
    if set.state != State::Approved || set.approvals_lacking() > 0 {
        // The engine compares the digest again, under the lock.
        set = engine.approve(person, id, Some(seen_digest)).await?;
    }
    match action {
        "publish" if set.state == State::Approved => engine.publish(person, id).await,
        "schedule" if set.state == State::Approved => engine.schedule(person, id, at).await,
        _ => Ok(set),
    }
}

fn future_time(typed_in_utc: &str) -> Option<Timestamp> {
    let at: Timestamp = format!("{typed_in_utc}Z").parse().ok()?;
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
