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

    /// Whether it has passed its checks, and is yet to be approved or published.
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::AwaitingReview | Self::Approved)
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
        let from = self.starting_states();
        if from.contains(&state) {
            return Ok(());
        }
        let names: Vec<&str> = from.iter().map(|state| state.name()).collect();
        let message = format!(
            "The set is {}, and can be {} only when {}. {}",
            state.name(),
            self.participle(),
            names.join(" or "),
            self.advice(state)
        );
        Err(Fault::of(Code::TransitionNotAllowed, message))
    }

    fn starting_states(self) -> &'static [State] {
        match self {
            Self::Submit => &[State::Open],
            Self::Reopen => &[State::ChecksFailed],
            Self::Withdraw | Self::Approve => &[State::AwaitingReview],
            Self::Discard | Self::Reject => &State::UNDECIDED,
            Self::RequestChanges => &[State::AwaitingReview, State::Approved],
            Self::Publish => &[State::Approved],
        }
    }

    fn participle(self) -> &'static str {
        match self {
            Self::Submit => "submitted",
            Self::Reopen => "reopened",
            Self::Withdraw => "withdrawn",
            Self::Discard => "discarded",
            Self::Approve => "approved",
            Self::RequestChanges => "sent back for changes",
            Self::Reject => "rejected",
            Self::Publish => "published",
        }
    }

    /// What to do instead, in a state that does not allow this step.
    fn advice(self, state: State) -> &'static str {
        let follows_checks = matches!(self, Self::Approve | Self::Publish | Self::RequestChanges);
        match state {
            State::AwaitingReview if self == Self::Publish => "Approve it first.",
            State::Approved if self == Self::Approve => "Publish it.",
            State::Open | State::ChecksFailed if follows_checks => {
                "It must be submitted and pass its checks first."
            }
            State::ChecksRunning if follows_checks => "Wait for its checks.",
            _ => state.advice(),
        }
    }
}
