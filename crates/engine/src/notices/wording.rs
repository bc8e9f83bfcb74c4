//! Notices in words, for any kind of message.

use std::collections::{HashMap, HashSet};

use fluentcms_core::fault::clip;
use fluentcms_core::invisible::is_invisible;
use fluentcms_core::state::State;
use fluentcms_store::{Db, NoticeRow};

use super::Notice;
use super::notice::StoredNotice;
use crate::{ChangeSet, Engine, Person, Request, RequestStatus, Result};

const TITLE_LIMIT: usize = 120;
const QUOTE_LIMIT: usize = 600;

/// One notice. Only `heading` and `url` are ours; the rest is somebody's text, on one line.
pub(super) struct Told {
    pub heading: &'static str,
    /// What it is about: as a rule, a set's rationale.
    pub title: String,
    pub by: Option<String>,
    pub quote: Option<String>,
    pub url: String,
}

impl Engine {
    /// Those that are still news, each once. With a person, news to them.
    pub(super) async fn in_words(
        &self,
        db: &mut Db,
        rows: &[NoticeRow],
        wanted: impl Fn(&Notice) -> bool,
        person: Option<&Person>,
    ) -> Result<Vec<Told>> {
        let mut sets: HashMap<String, ChangeSet> = HashMap::new();
        let mut seen = HashSet::new();
        let mut told = Vec::new();
        for row in rows {
            let stored: StoredNotice = serde_json::from_str(&row.content)?;
            if !wanted(&stored.notice) || !seen.insert(&row.content) {
                continue;
            }
            if let Notice::Answered { request_id } = &stored.notice {
                told.extend(self.about_request(&Request::load(db, request_id).await?));
                continue;
            }
            let Some(id) = stored.change_set_id else {
                told.extend(self.about_facts(&stored.notice, person));
                continue;
            };
            if !sets.contains_key(&id) {
                sets.insert(id.clone(), ChangeSet::load(db, &id).await?);
            }
            if let Some(set) = sets.get(&id)
                && is_still_news(&stored.notice, set, person)
            {
                told.push(self.about_set(stored.notice, set));
            }
        }
        Ok(told)
    }

    fn about_set(&self, notice: Notice, set: &ChangeSet) -> Told {
        let mut url = set.url(self);
        let initiator = Some(set.initiator.name.clone());
        let (heading, by, quote) = match notice {
            Notice::PublishNeeded if set.standing.needs_admin => {
                ("Approved, and waiting for an admin", initiator, None)
            }
            Notice::PublishNeeded => ("Approved, and waiting to be published", initiator, None),
            Notice::ReviewNeeded if set.reverts.is_some() && !set.is_ending => {
                ("A revert waits", initiator, None)
            }
            Notice::ReviewNeeded if set.round > 1 => ("Review needed again", initiator, None),
            Notice::ReviewNeeded | Notice::ReviewStillNeeded => ("Review needed", initiator, None),
            Notice::ChecksFailed => ("Checks failed", initiator, None),
            Notice::ChangesRequested { by, reason } => {
                ("Changes requested", Some(by.name), Some(reason))
            }
            Notice::Rejected { by, reason } => ("Rejected", Some(by.name), Some(reason)),
            Notice::Reply {
                by,
                id,
                thread_id,
                text,
                ..
            } => {
                url += &format!("?thread={thread_id}#thread-{thread_id}");
                let heading = if id == thread_id { "Comment" } else { "Reply" };
                (heading, Some(by.name), Some(text))
            }
            Notice::Published { .. } if set.is_ending => ("Campaign ended", None, None),
            Notice::Published { by, is_revert } if is_revert => ("Reverted", Some(by.name), None),
            Notice::Published { by, .. } => ("Published", Some(by.name), None),
            Notice::Missed { cause } if set.is_ending => ("Campaign end missed", None, Some(cause)),
            Notice::Missed { cause } => ("Schedule missed", None, Some(cause)),
            Notice::FactsStale { .. } => ("Facts gone stale", None, None),
            Notice::Answered { .. } => ("Request answered", None, None),
        };
        Told {
            heading,
            title: one_line(&set.rationale, TITLE_LIMIT),
            by: by.map(|name| one_line(&name, TITLE_LIMIT)),
            quote: quote.map(|text| one_line(&text, QUOTE_LIMIT)),
            url,
        }
    }

    /// The reply may quote a private value, so it stays in the desk.
    fn about_request(&self, request: &Request) -> Option<Told> {
        let heading = match request.status {
            RequestStatus::Done => "Your request is done",
            RequestStatus::Declined => "Your request was not done",
            _ => return None,
        };
        let agent = request.taken_by.as_ref();
        Some(Told {
            heading,
            title: one_line(&request.text, TITLE_LIMIT),
            by: agent.map(|agent| one_line(&agent.name, TITLE_LIMIT)),
            quote: None,
            url: request.url(self),
        })
    }

    fn about_facts(&self, notice: &Notice, person: Option<&Person>) -> Option<Told> {
        let Notice::FactsStale { facts, total } = notice else {
            return None;
        };
        let mut names = facts.join(", ");
        if *total > facts.len() {
            names += &format!(" and {} more", total - facts.len());
        }
        let (heading, query) = match person {
            Some(_) => ("Your facts have gone stale", "?status=mine"),
            None => ("Facts have gone stale", ""),
        };
        Some(Told {
            heading,
            title: format!("{total} to check"),
            by: None,
            quote: Some(one_line(&names, QUOTE_LIMIT)),
            url: format!("{}/facts{query}", self.settings().public_url),
        })
    }
}

/// Nobody is called to a set that a colleague has dealt with meanwhile.
fn is_still_news(notice: &Notice, set: &ChangeSet, person: Option<&Person>) -> bool {
    let is_waiting = set.state.is_waiting();
    match (notice, person) {
        // A colleague's edit is being checked, after which nobody may be called again.
        (Notice::ReviewNeeded, _) if set.state == State::ChecksRunning => true,
        (Notice::ReviewNeeded | Notice::PublishNeeded, Some(person)) => {
            set.awaits_decision_of(person)
        }
        (Notice::ReviewNeeded | Notice::PublishNeeded, None) => {
            is_waiting && set.publish_at.is_none()
        }
        (Notice::ChecksFailed, _) => set.state == State::ChecksFailed,
        (Notice::ChangesRequested { .. }, Some(_)) => {
            matches!(set.state, State::ChecksFailed | State::Open)
        }
        _ => true,
    }
}

/// It can then start no header, and no line that passes for ours.
pub(super) fn one_line(text: &str, limit: usize) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    let mut line = words.join(" ");
    line.retain(|c| !c.is_control() && !is_invisible(c));
    clip(&line, limit)
}
