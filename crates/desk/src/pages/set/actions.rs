//! What the set page's buttons do.

use fluentcms_core::item::ItemId;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ChangeSet, LaterChanges, Result};

use crate::failure::PageResult;
use crate::fields::Fields;
use crate::pages::unknown_action;
use crate::show::urls;
use crate::visit::{Visit, go};

const STALE: &str = "This set changed while it was open on your screen, so nothing was approved. Read it as it is now, then decide.";

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    let id = visit.segments.get("id").to_owned();
    match perform(&visit, &id, &fields).await {
        Ok(set) => Ok(go(&urls::set(&set.id))),
        Err(error) => {
            let mut faults = error.into_faults();
            if fields.raw("action") == "revert" {
                for fault in faults
                    .iter_mut()
                    .filter(|fault| fault.is(Code::VersionConflict))
                {
                    *fault = fault
                        .clone()
                        .advise("Choose which value stands, under Revert.");
                }
            }
            super::page(visit, &id, fields, faults).await
        }
    }
}

async fn perform(visit: &Visit, id: &str, fields: &Fields) -> Result<ChangeSet> {
    let Visit {
        engine,
        person,
        actor,
        ..
    } = visit;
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

async fn approve(
    Visit {
        engine,
        person,
        actor,
        ..
    }: &Visit,
    id: &str,
    fields: &Fields,
) -> Result<ChangeSet> {
    let (action, seen) = (fields.raw("action"), fields.raw("digest"));
    let at = format!("{}Z", fields.raw("at"))
        .parse::<jiff::Timestamp>()
        .ok()
        .filter(|at| *at > jiff::Timestamp::now());
    if action == "schedule" && at.is_none() {
        return Err(Fault::of(
            Code::ArgumentInvalid,
            "Choose a time that is still to come, in UTC.",
        )
        .into());
    }
    let mut set = engine.review(actor, id).await?.change_set;
    if set.state.is_undecided()
        && (set.digest.as_deref() != Some(seen)
            || !matches!(set.state, State::AwaitingReview | State::Approved))
    {
        return Err(Fault::of(Code::DigestMismatch, STALE).into());
    }
    if set.state != State::Approved {
        // The engine compares the digest again, under the lock.
        set = engine.approve(person, id, Some(seen)).await?;
    }
    match action {
        "publish" if set.state == State::Approved => engine.publish(person, id).await,
        "schedule" if set.state == State::Approved => engine.schedule(person, id, at).await,
        _ => Ok(set),
    }
}

async fn request_changes(visit: &Visit, id: &str, fields: &Fields) -> Result<ChangeSet> {
    let comment = |(about, text): (&str, &str)| {
        Ok(match about.strip_prefix("table ") {
            Some(first) => (
                first.parse()?,
                format!("(On this and the changes like it.) {text}"),
            ),
            None => (about.parse::<ItemId>()?, text.to_owned()),
        })
    };
    let comments = fields
        .under("comment ")
        .into_iter()
        .map(comment)
        .collect::<Result<Vec<_>>>()?;
    let reason = fields.get("reason").unwrap_or(if comments.is_empty() {
        ""
    } else {
        "See the comments on items."
    });
    visit
        .engine
        .request_changes(&visit.person, id, reason, &comments)
        .await
}
