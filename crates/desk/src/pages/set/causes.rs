//! Whether anybody asked for a change between rounds. In doubt, nobody did.

use fluentcms_core::fault::top_field;
use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::{ItemSince, Kind, Since};
use fluentcms_engine::{ActorKind, Amended, ChangeSet, Interim, Thread};
use maud::{Markup, html};

use super::Reading;
use crate::show::places::is_at_or_under;
use crate::show::text;

/// Why something changed.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// A thread is on that field.
    Asked,
    /// A thread is on the whole item, or has led to a change already. It may or may not have meant
    /// this.
    Discussed,
    /// Only reviewers wrote it.
    Edited,
    FailedCheck,
    Unasked,
}

/// A thread that was waiting for an item's writes.
struct Request<'a> {
    thread: &'a Thread,
    /// The item had been written since the last word in it, or these writes span several rounds.
    is_acted_on: bool,
}

impl Reading<'_> {
    /// Of the whole item or, with a path, of one of its changes. Absent where nothing is on record.
    pub(super) fn cause(&self, changed: &ItemSince, path: Option<&str>) -> Option<Cause> {
        let changes = self.changes?;
        let cause = self.judge(&changes.interim, changed, path)?;
        // Nothing that is said afterwards has asked for it.
        let was_marked = cause != Cause::Edited && changes.kept.is_fresh(&changed.diff.item, path);
        Some(if was_marked { Cause::Unasked } else { cause })
    }

    /// By the threads as they are now.
    fn judge(&self, interim: &Interim, changed: &ItemSince, path: Option<&str>) -> Option<Cause> {
        let item = &changed.diff.item;
        let amended = interim.amended.get(item)?;
        if is_by_reviewers(self.set, amended, changed.since) {
            return Some(Cause::Edited);
        }
        let mut threads = self.threads_on(item).to_vec();
        for component in &changed.remarks.follows {
            threads.extend(self.threads_on(component));
        }
        let requests: Vec<Request> = threads
            .into_iter()
            .filter_map(|thread| self.request_in(thread, amended))
            .collect();
        let paths: Vec<&str> = match path {
            Some(path) => vec![path],
            None => changed.diff.changes.iter().map(|it| &*it.path).collect(),
        };
        let is_covered_by = |counts: fn(&Request) -> bool| {
            let is_named = |path: &&str| {
                let mut counted = requests.iter().filter(|it| counts(it));
                counted.any(|it| asks_for(it.thread, path, changed, amended))
            };
            !paths.is_empty() && paths.iter().all(is_named)
        };
        let is_all_asked = is_covered_by(|request| !request.is_acted_on);
        let is_left_out = changed.since == Since::LeftOut;
        let is_discussed = is_covered_by(|_| true)
            || requests
                .iter()
                .any(|it| is_left_out || it.thread.first.path.is_none());
        // No remark on an entry excuses its end, or its return after a reviewer has left it out.
        let goes = changed.diff.kind == Kind::Delete && !is_left_out;
        let returns = changed.since == Since::Added && amended.overruled.is_some();
        Some(if is_all_asked && !goes && !returns {
            Cause::Asked
        } else if amended.overruled.is_some() {
            Cause::Unasked
        } else if is_discussed && !goes {
            Cause::Discussed
        } else if amended.had_failed {
            Cause::FailedCheck
        } else {
            Cause::Unasked
        })
    }

    /// Absent unless a reviewer had written in it, and it was open, when the item was amended. What
    /// had been both acted on and answered asks for nothing more.
    fn request_in<'a>(&self, thread: &'a Thread, amended: &Amended) -> Option<Request<'a>> {
        let resolution = thread.resolution.as_ref();
        if resolution.is_some_and(|(_, at)| *at <= amended.first_at) {
            return None;
        }
        let mut comments = thread.comments();
        let asked =
            comments.rfind(|it| it.is_by_reviewer_of(self.set) && it.at < amended.last_at)?;
        let was_answered = thread.replies.iter().any(|reply| {
            reply.by.id == self.set.initiator.id && (asked.at..amended.first_at).contains(&reply.at)
        });
        let is_mended = amended.mended_at.is_some_and(|at| at > asked.at);
        if was_answered && is_mended {
            return None;
        }
        let is_acted_on = amended.took_tries || is_mended;
        Some(Request {
            thread,
            is_acted_on,
        })
    }

    pub(super) fn is_freshly_unasked(&self, item: &ItemId) -> bool {
        let cause = self.change_to(item).and_then(|it| self.cause(it, None));
        cause == Some(Cause::Unasked)
    }

    pub(super) fn is_unasked(&self, item: &ItemId) -> bool {
        !self.carried(item).is_empty() || self.is_freshly_unasked(item)
    }

    pub(super) fn cause_badge(&self, changed: &ItemSince, path: Option<&str>) -> Markup {
        html! {
            @match self.cause(changed, path) {
                Some(Cause::Asked) => span.badge.good { "Asked for" },
                Some(Cause::Discussed) => span.badge { "Has a thread" },
                Some(Cause::Edited) => span.badge { "Edited by " (self.editors_of(changed)) },
                Some(Cause::FailedCheck) => span.badge { "Had failed a check" },
                Some(Cause::Unasked) => (unasked_badge()),
                None => {}
            }
        }
    }

    fn editors_of(&self, changed: &ItemSince) -> Markup {
        let item = &changed.diff.item;
        let amended = self.changes.and_then(|it| it.interim.amended.get(item));
        let editors = amended.into_iter().flat_map(|it| it.writers(changed.since));
        let names: Vec<&str> = editors.map(|by| by.name.as_str()).collect();
        text::clipped(&names.join(", "), 40)
    }
}

pub fn unasked_badge() -> Markup {
    html! { span.badge.warn.unasked { "Not asked for" } }
}

pub fn is_by_reviewers(set: &ChangeSet, amended: &Amended, since: Since) -> bool {
    let mut writers = amended.writers(since).iter();
    writers.all(|by| by.kind == ActorKind::Person && by.id != set.initiator.id)
}

/// A path names a list's item by its place, which means nothing once the list may have shifted.
fn asks_for(thread: &Thread, path: &str, changed: &ItemSince, amended: &Amended) -> bool {
    let Some(place) = &thread.first.path else {
        return false;
    };
    if !is_at_or_under(path, place) {
        return false;
    }
    if !place.contains('[') {
        return true;
    }
    let changes = changed.diff.changes.iter();
    let mut others =
        changes.filter(|it| top_field(&it.path) == top_field(place) && it.path != path);
    let shifts = others.any(|it| it.path.ends_with(']') || it.movement().is_some());
    !shifts && amended.earlier_at.is_none_or(|at| at < thread.first.at)
}
