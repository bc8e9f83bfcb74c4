//! The states of a change set, and the steps that lead between them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Code;
use crate::fault::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Open,
    ChecksRunning,
    ChecksFailed,
    AwaitingReview,
    Approved,
    Published,
    Rejected,
    Discarded,
    Reverted,
}

impl State {
    pub const UNDECIDED: [Self; 5] = [
        Self::Open,
        Self::ChecksRunning,
        Self::ChecksFailed,
        Self::AwaitingReview,
        Self::Approved,
    ];

    pub fn is_undecided(self) -> bool {
        Self::UNDECIDED.contains(&self)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::ChecksRunning => "checks_running",
            Self::ChecksFailed => "checks_failed",
            Self::AwaitingReview => "awaiting_review",
            Self::Approved => "approved",
            Self::Published => "published",
            Self::Rejected => "rejected",
            Self::Discarded => "discarded",
            Self::Reverted => "reverted",
        }
    }

    /// What the set's initiator can do now.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Open => "Add any other changes, then call submit_change_set.",
            Self::ChecksRunning => "Call get_change_set_checks, which waits for the result.",
            Self::ChecksFailed => {
                "Read get_change_set_checks, call reopen_change_set, fix it, and submit again."
            }
            Self::AwaitingReview => {
                "A person must approve it now. To change it first, call withdraw_change_set."
            }
            Self::Approved => "It is approved, and a person will publish it.",
            Self::Published => "It is live. Open a new set for further changes.",
            Self::Rejected => {
                "Its `decisions` say why it was rejected. Open a new set for further changes."
            }
            Self::Discarded | Self::Reverted => "Open a new set for further changes.",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Submit,
    Reopen,
    Withdraw,
    Discard,
    Approve,
    RequestChanges,
    Reject,
    Publish,
}

impl Step {
    pub fn allowed_from(self, state: State) -> Result<(), Fault> {
        let (done, from): (&str, &[State]) = match self {
            Self::Submit => ("submitted", &[State::Open]),
            Self::Reopen => ("reopened", &[State::ChecksFailed]),
            Self::Withdraw => ("withdrawn", &[State::AwaitingReview]),
            Self::Discard => ("discarded", &State::UNDECIDED),
            Self::Approve => ("approved", &[State::AwaitingReview]),
            Self::RequestChanges => (
                "sent back for changes",
                &[State::AwaitingReview, State::Approved],
            ),
            Self::Reject => ("rejected", &State::UNDECIDED),
            Self::Publish => ("published", &[State::Approved]),
        };
        if from.contains(&state) {
            return Ok(());
        }
        let from = from
            .iter()
            .map(|state| state.name())
            .collect::<Vec<_>>()
            .join(" or ");
        let advice = match (self, state) {
            (Self::Publish, State::AwaitingReview) => "Approve it first.",
            (Self::Approve, State::Approved) => "Publish it.",
            (
                Self::Approve | Self::Publish | Self::RequestChanges,
                State::Open | State::ChecksFailed,
            ) => "It must be submitted and pass its checks first.",
            (Self::Approve | Self::Publish | Self::RequestChanges, State::ChecksRunning) => {
                "Wait for its checks."
            }
            _ => state.advice(),
        };
        let message = format!(
            "The set is {}, and can be {done} only when {from}. {advice}",
            state.name()
        );
        Err(Fault::of(Code::TransitionNotAllowed, message))
    }
}
