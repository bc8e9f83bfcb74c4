//! Why a use case was refused, or failed.

use fluentcms_core::{Code, Fault};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The caller can put this right.
    #[error("{}", messages(.0))]
    Refused(Vec<Fault>),
    #[error("the database failed: {0}")]
    Store(#[from] fluentcms_store::Error),
    #[error("stored data cannot be read: {0}")]
    Stored(#[from] serde_json::Error),
    #[error("a task crashed: {0}")]
    Crashed(#[from] tokio::task::JoinError),
    #[error("{0}")]
    Internal(String),
}

fn messages(faults: &[Fault]) -> String {
    let messages: Vec<&str> = faults.iter().map(|fault| fault.message.as_str()).collect();
    messages.join(" ")
}

impl Error {
    /// What to tell the caller. The cause of our own failures goes to the log, since it may name
    /// hosts and files.
    pub fn into_faults(self) -> Vec<Fault> {
        if let Self::Refused(faults) = self {
            return faults;
        }
        tracing::error!("{self}");
        let message = "The server could not do this; its log has the cause. It is safe to send \
                       the same call again.";
        Fault::of(Code::InternalError, message).into()
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Refused(vec![fault])
    }
}

impl From<Vec<Fault>> for Error {
    fn from(faults: Vec<Fault>) -> Self {
        Self::Refused(faults)
    }
}

pub(crate) fn refuse<T>(code: Code, message: impl Into<String>) -> Result<T> {
    Err(Fault::of(code, message).into())
}

/// Free text that a caller must give, trimmed.
pub(crate) fn required_text(name: &str, text: &str, limit: usize) -> Result<String> {
    let text = text.trim();
    if text.is_empty() || text.chars().count() > limit {
        let message = format!("Give `{name}` as text of 1 to {limit} characters.");
        return Err(Fault::of(Code::ArgumentInvalid, message).at(name).into());
    }
    Ok(text.to_owned())
}
