//! How a call to the model ended, in the words that its record keeps.

use super::Failure;

pub const ANSWERED: &str = "answered";
pub const NONSENSE: &str = "nonsense";
pub const CUT_OFF: &str = "cut_off";
pub const PROMPT_TRUNCATED: &str = "prompt_truncated";

impl Failure {
    pub fn outcome(&self) -> &'static str {
        match self {
            Self::TimedOut => "timed_out",
            Self::Busy { .. } => "rate_limited",
            Self::Failed(_) => "failed",
        }
    }
}
