//! Approving, publishing and scheduling. Each button does all that it says, or nothing.

use std::collections::HashSet;

use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ChangeSet, Person, Report, Result, Role, SetReview};
use jiff::Timestamp;

use super::back_to;
use super::campaign::{self, future_time};
use super::draft::publisher;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::visit::{Visit, go};

const STALE: &str = "This set changed while it was open on your screen, so nothing was approved. \
                     Read it as it is now, then decide.";
const NOT_ENOUGH: &str = "Your approval is not enough to publish this set, so nothing was done. \
                          Read what it needs now, then decide.";
const OVERTAKEN: &str = "Another set has been published since this page was loaded, and stands in \
                         the way, so nothing was done.";
const TIME_UNUSED: &str = "You typed a time under “Publish later”, so nothing was done. Press \
                           “Schedule”, or empty the time.";

/// What one person can do for a waiting set.
#[derive(Clone, Copy, PartialEq)]
pub enum Offer {
    Nothing,
    Approve,
    ApproveAndPublish,
    Publish,
}

impl Offer {
    pub fn of(set: &ChangeSet, review: &SetReview, person: &Person) -> Self {
        let may_publish = person.is(publisher(review)) && set.is_within_area_of(person);
        match set.approvals_lacking() {
            0 if may_publish => Self::Publish,
            0 if set.state == State::Approved => Self::Nothing,
            0 => Self::Approve,
            _ if !set.takes_approval_from(person) => Self::Nothing,
            _ if may_publish && set.approvals_lacking_after(person) == 0 => Self::ApproveAndPublish,
            _ => Self::Approve,
        }
    }

    pub fn publishes(self) -> bool {
        matches!(self, Self::ApproveAndPublish | Self::Publish)
    }
}

/// The set with the routing that it would get now, by which its approvals are counted.
pub fn as_routed_now(review: &SetReview, report: &Report) -> ChangeSet {
    let mut set = review.change_set.clone();
    if set.state.is_waiting() {
        set.routing = report.routing.clone();
    }
    set
}

fn invalid(message: &str) -> Fault {
    Fault::of(Code::ArgumentInvalid, message)
}

/// The set, provided that it and its diff are as the form's page showed it.
async fn as_seen(visit: &Visit, fields: &Fields) -> Result<SetReview> {
    visit.person.require(Role::Reviewer)?;
    let id = visit.segments.get("id");
    let review = visit.engine.review(&visit.actor, id).await?;
    let sample = review.sample.as_ref();
    let to_read = sample.map_or(review.item_count(), HashSet::len);
    let read = fields.number("sample");
    let set = &review.change_set;
    let is_as_seen = read.is_none_or(|read| read as usize >= to_read)
        && set.digest.as_deref() == Some(fields.raw("digest"))
        && fields.get("seen").is_none_or(|seen| seen == set.moment())
        && set.state.is_waiting();
    if set.state.is_undecided() && !is_as_seen {
        return Err(Fault::of(Code::DigestMismatch, STALE).into());
    }
    Ok(review)
}

/// It never publishes, whoever else has approved meanwhile.
pub async fn approve(visit: &Visit, fields: &Fields) -> PageResult {
    if fields.has("at") {
        return Err(invalid(TIME_UNUSED).into());
    }
    let review = as_seen(visit, fields).await?;
    let id = &review.change_set.id;
    let report = visit.engine.checks(&visit.actor, id).await?.report;
    let set = as_routed_now(&review, &report);
    if campaign::typed_end(visit, fields, None)?.is_some_and(|end| Some(end) != set.until()) {
        let message = "An end is given when the set is published or scheduled. Do one of those, \
                       or leave the end empty.";
        return Err(invalid(message).into());
    }
    if set.state == State::Approved && set.approvals_lacking() == 0 {
        let is_repeat = set.is_approved_by(&visit.person.id);
        let done = if is_repeat {
            "approved"
        } else {
            "approved-already"
        };
        return Ok(go(&back_to(visit, &[("done", done)])));
    }
    // The engine compares the digest again, under the lock.
    let digest = Some(fields.raw("digest"));
    visit.engine.approve(&visit.person, id, digest).await?;
    Ok(go(&back_to(visit, &[("done", "approved")])))
}

pub async fn publish(visit: &Visit, fields: &Fields) -> Result<ChangeSet> {
    if fields.has("at") {
        return Err(invalid(TIME_UNUSED).into());
    }
    release(visit, fields, None).await
}

pub async fn schedule(visit: &Visit, fields: &Fields) -> Result<ChangeSet> {
    if fields.raw("action") == "enter" && !fields.has("at") {
        let message = "Nothing was done. Press the button to publish now, or give a time under \
                       “Publish later”.";
        return Err(invalid(message).into());
    }
    let Some(at) = future_time(visit, fields, "at") else {
        let zone = visit.zone.name();
        let message = format!("Choose a time that is still to come, in {zone}.");
        return Err(invalid(&message).into());
    };
    release(visit, fields, Some(at)).await
}

/// Approves the set as it was seen, if it still needs that, and publishes it at `start` or now.
async fn release(visit: &Visit, fields: &Fields, start: Option<Timestamp>) -> Result<ChangeSet> {
    let Visit { engine, person, .. } = visit;
    let until = campaign::typed_end(visit, fields, start)?;
    let review = as_seen(visit, fields).await?;
    let id = &review.change_set.id;
    let report = engine.checks(&visit.actor, id).await?.report;
    let mut set = as_routed_now(&review, &report);
    if set.state.is_undecided() {
        if set.until() != until {
            campaign::check_end_seen(&set, fields)?;
        }
        person.require(publisher(&review))?;
        person.require_all_of(set.plots(), "publish")?;
        if report.blocks() {
            return Err(Fault::of(Code::VersionConflict, OVERTAKEN).into());
        }
        if !Offer::of(&set, &review, person).publishes() {
            return Err(Fault::of(Code::ApprovalsMissing, NOT_ENOUGH).into());
        }
    }
    // Each step is taken only if the one before it is the last that anybody took.
    let after = |set: &ChangeSet| engine.provided(id, &set.moment());
    if set.state != State::Approved || set.approvals_lacking() > 0 {
        let digest = Some(fields.raw("digest"));
        set = after(&set).approve(person, id, digest).await?;
    }
    // The engine would keep a start or an end that the set has, and the form has not.
    let drops_start = until.is_some() && start.is_none() && set.publish_at.is_some();
    let drops_end = until.is_none() && set.until().is_some();
    if drops_start || drops_end {
        set = after(&set).schedule(person, id, None).await?;
    }
    match (start, until) {
        (_, Some(until)) => after(&set).publish_until(person, id, start, until).await,
        (Some(_), None) => after(&set).schedule(person, id, start).await,
        (None, None) => after(&set).publish(person, id).await,
    }
}
