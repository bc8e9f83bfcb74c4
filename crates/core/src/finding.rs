//! What the checks found in a set.

use serde::{Deserialize, Serialize};

use crate::Code;
use crate::fault::Fault;
use crate::item::ItemId;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Block,
    Warn,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Finding {
    pub code: String,
    pub message: String,
    pub severity: Severity,
    /// Absent for a finding about the whole set.
    pub item: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The key of the rule that it comes from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// The offending text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// What to write in its place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replacement: Option<String>,
}

impl Finding {
    pub fn blocking(item: &ItemId, fault: Fault) -> Self {
        Self {
            item: Some(item.to_string()),
            ..Self::about_set(fault)
        }
    }

    pub fn about_set(fault: Fault) -> Self {
        Self {
            code: fault.code,
            message: fault.message,
            severity: Severity::Block,
            item: None,
            path: fault.path,
            rule: None,
            text: None,
            replacement: None,
        }
    }

    pub fn is(&self, code: Code) -> bool {
        self.code == code.name()
    }

    pub fn blocks(&self) -> bool {
        self.severity == Severity::Block
    }

    pub fn to_fault(&self) -> Fault {
        let message = match &self.item {
            Some(item) => format!("{item}: {}", self.message),
            None => self.message.clone(),
        };
        Fault {
            code: self.code.clone(),
            message,
            path: self.path.clone(),
        }
    }
}
