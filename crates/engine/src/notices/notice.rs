//! What a person can be told of, and its stored form.

use fluentcms_core::state::State;
use serde::{Deserialize, Serialize};

use super::Topic;
use crate::webhooks::{
    CHANGES_REQUESTED, CHECKS_FAILED, FACTS_STALE, MISSED, PUBLISH, REPLY, REVERT, REVIEW_NEEDED,
};
use crate::{ActorRef, ChangeSet, Comment};

/// Something that happened. It is stored as JSON, so a change to it needs a migration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Notice {
    ReviewNeeded,
    /// A reviewer has edited a set that was waiting. People have been called already.
    ReviewStillNeeded,
    /// It is approved, and waits for an admin.
    PublishNeeded,
    ChecksFailed,
    ChangesRequested {
        by: Somebody,
        reason: String,
    },
    Rejected {
        by: Somebody,
        reason: String,
    },
    Reply {
        by: Somebody,
        id: String,
        thread_id: String,
        item: Option<String>,
        text: String,
    },
    Published {
        by: Somebody,
        is_revert: bool,
    },
    /// A start or, if the set is a campaign's end, that.
    Missed {
        cause: String,
    },
    FactsStale {
        /// The first few, each as `TYPE/KEY#FIELD`.
        facts: Vec<String>,
        total: usize,
    },
    /// It goes to the asker alone.
    Answered {
        request_id: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Somebody {
    pub id: String,
    pub name: String,
}

impl From<ActorRef> for Somebody {
    fn from(ActorRef { id, name, .. }: ActorRef) -> Self {
        Self { id, name }
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct StoredNotice {
    pub change_set_id: Option<String>,
    pub notice: Notice,
}

/// A finding may quote a private value, and a notice goes to people who have no account.
pub(crate) fn cause_to_tell<'a>(cause: &'a str, set: &ChangeSet) -> &'a str {
    match set.state {
        State::ChecksFailed => "It does not pass its checks on the site as it is now.",
        _ => cause,
    }
}

impl Notice {
    pub fn reply(comment: &Comment) -> Self {
        Self::Reply {
            by: comment.by.clone().into(),
            id: comment.id.clone(),
            thread_id: comment.reply_to.as_ref().unwrap_or(&comment.id).clone(),
            item: comment.item.as_ref().map(ToString::to_string),
            text: comment.text.clone(),
        }
    }

    /// What a person chooses a pace for. Absent for what is never mailed.
    pub(super) fn topic(&self) -> Option<Topic> {
        Some(match self {
            Self::ReviewNeeded | Self::PublishNeeded => Topic::ReviewNeeded,
            Self::ReviewStillNeeded | Self::ChecksFailed => return None,
            Self::ChangesRequested { .. } | Self::Rejected { .. } => Topic::ChangesRequested,
            Self::Reply { .. } => Topic::Reply,
            Self::Published { .. } => Topic::Published,
            Self::Missed { .. } => Topic::Missed,
            Self::FactsStale { .. } => Topic::FactsStale,
            Self::Answered { .. } => Topic::Answered,
        })
    }

    /// What a webhook asks for.
    pub fn event(&self) -> &'static str {
        match self {
            Self::ReviewNeeded | Self::ReviewStillNeeded | Self::PublishNeeded => REVIEW_NEEDED,
            Self::ChecksFailed => CHECKS_FAILED,
            Self::ChangesRequested { .. } | Self::Rejected { .. } => CHANGES_REQUESTED,
            Self::Reply { .. } | Self::Answered { .. } => REPLY,
            Self::Published { is_revert, .. } if *is_revert => REVERT,
            Self::Published { .. } => PUBLISH,
            Self::Missed { .. } => MISSED,
            Self::FactsStale { .. } => FACTS_STALE,
        }
    }

    /// Whoever did it, and need not be told.
    pub(super) fn doer(&self) -> Option<&Somebody> {
        match self {
            Self::ChangesRequested { by, .. }
            | Self::Rejected { by, .. }
            | Self::Reply { by, .. }
            | Self::Published { by, .. } => Some(by),
            _ => None,
        }
    }
}
