//! What the checks found in a set.

use serde::{Deserialize, Serialize};

use crate::Code;
use crate::fault::Fault;
use crate::item::ItemId;
use crate::locale::{path_in, split_path};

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
#[serde(from = "Sent", into = "Sent")]
pub struct Finding {
    pub code: String,
    pub message: String,
    pub severity: Severity,
    /// Absent for a finding about the whole set.
    pub item: Option<String>,
    /// In a translation it has the locale too, as in `title@fr`.
    pub path: Option<String>,
    /// The key of the rule that it comes from.
    pub rule: Option<String>,
    /// The offending text.
    pub text: Option<String>,
    /// What to write in its place.
    pub replacement: Option<String>,
}

/// A finding as clients get it, with its locale apart from its path.
#[derive(Serialize, Deserialize)]
struct Sent {
    code: String,
    message: String,
    severity: Severity,
    item: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    locale: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    replacement: Option<String>,
}

impl From<Finding> for Sent {
    fn from(finding: Finding) -> Self {
        Self {
            path: finding.plain_path(),
            locale: finding.locale().map(str::to_owned),
            code: finding.code,
            message: finding.message,
            severity: finding.severity,
            item: finding.item,
            rule: finding.rule,
            text: finding.text,
            replacement: finding.replacement,
        }
    }
}

impl From<Sent> for Finding {
    fn from(sent: Sent) -> Self {
        let path = path_in(&sent.path.unwrap_or_default(), sent.locale.as_deref());
        Self {
            code: sent.code,
            message: sent.message,
            severity: sent.severity,
            item: sent.item,
            path: (!path.is_empty()).then_some(path),
            rule: sent.rule,
            text: sent.text,
            replacement: sent.replacement,
        }
    }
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

    /// The code of the locale that it is about, unless that is the base.
    pub fn locale(&self) -> Option<&str> {
        split_path(self.path.as_ref()?).1
    }

    /// Its path without the locale.
    pub fn plain_path(&self) -> Option<String> {
        let (path, _) = split_path(self.path.as_ref()?);
        (!path.is_empty()).then(|| path.into_owned())
    }

    /// For a finding in the locale with this tag. The base has none.
    pub(crate) fn in_locale(mut self, tag: Option<&str>) -> Self {
        let mut fault = Fault::new(&self.code, self.message);
        fault.path = self.path;
        fault = fault.in_locale(tag);
        self.message = fault.message;
        self.path = fault.path;
        self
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
            path: self.plain_path(),
        }
    }
}
