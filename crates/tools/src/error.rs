//! How a tool fails: every fault found, each saying what to change.

use std::fmt;

use fluentcms_core::advice::Reader;
use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use serde_json::{Value, json};

pub const INTERNAL_ERROR: &str = Code::InternalError.name();
pub const RESOURCE_NOT_FOUND: &str = Code::ResourceNotFound.name();
pub const TOOL_NOT_FOUND: &str = Code::ToolNotFound.name();

/// Leaves room under 60 KB for the envelope and the note on what was omitted.
const REPLY_BUDGET_BYTES: usize = 56_000;
const LONGEST_MESSAGE: usize = 2_000;
const LONGEST_PATH: usize = 500;

pub type ToolResult = Result<Value, ToolError>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolError {
    pub errors: Vec<Fault>,
}

impl ToolError {
    pub fn to_json(&self) -> Value {
        json!({ "errors": self.errors })
    }

    pub fn has_code(&self, code: &str) -> bool {
        self.errors.iter().any(|fault| fault.code == code)
    }

    /// Adds to each fault what this reader can do about it.
    pub fn advised(self, reader: Reader) -> Self {
        let errors = self.errors.into_iter().map(|fault| fault.advised(reader));
        Self {
            errors: errors.collect(),
        }
    }

    /// Adds advice, which holds for one tool or command alone, to the faults of one kind.
    pub fn advising(mut self, code: Code, advice: &str) -> Self {
        for fault in self.errors.iter_mut().filter(|fault| fault.is(code)) {
            *fault = fault.clone().advise(advice);
        }
        self
    }

    /// Each code once, in the order found.
    pub(crate) fn codes(&self) -> Vec<String> {
        let mut codes = Vec::new();
        for fault in &self.errors {
            if !codes.contains(&fault.code) {
                codes.push(fault.code.clone());
            }
        }
        codes
    }

    /// The first errors that fit in a reply, then a count of the rest.
    pub(crate) fn shortened(self) -> Self {
        let total = self.errors.len();
        let mut spent = 0;
        let mut errors = Vec::new();
        for fault in self.errors {
            let fault = clipped(fault);
            spent += bytes_in_reply(&fault);
            if spent > REPLY_BUDGET_BYTES {
                break;
            }
            errors.push(fault);
        }
        let omitted = total - errors.len();
        if omitted > 0 {
            let message = format!(
                "{omitted} more errors are not shown. Fix those above and call again for the rest."
            );
            errors.push(Fault::of(Code::ErrorsOmitted, message));
        }
        Self { errors }
    }
}

fn clipped(fault: Fault) -> Fault {
    let path = fault.path.map(|path| clip(&path, LONGEST_PATH));
    Fault {
        code: fault.code,
        message: clip(&fault.message, LONGEST_MESSAGE),
        path,
    }
}

/// A reply carries each fault twice: as JSON, and as that JSON inside a string.
fn bytes_in_reply(fault: &Fault) -> usize {
    let structured = json!(fault).to_string();
    structured.len() + Value::String(structured).to_string().len()
}

impl fmt::Display for ToolError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let messages: Vec<&str> = self
            .errors
            .iter()
            .map(|fault| fault.message.as_str())
            .collect();
        formatter.write_str(&messages.join(" "))
    }
}

impl std::error::Error for ToolError {}

impl From<Fault> for ToolError {
    fn from(fault: Fault) -> Self {
        Self {
            errors: vec![fault],
        }
    }
}

impl From<Vec<Fault>> for ToolError {
    fn from(errors: Vec<Fault>) -> Self {
        Self { errors }
    }
}

impl From<fluentcms_engine::Error> for ToolError {
    fn from(error: fluentcms_engine::Error) -> Self {
        Self {
            errors: error.into_faults(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply_size(error: &ToolError) -> usize {
        let body = error.to_json();
        json!({"structuredContent": body, "content": [{"type": "text", "text": body.to_string()}]})
            .to_string()
            .len()
    }

    #[test]
    fn a_short_failure_is_sent_whole() {
        let error = ToolError::from(Fault::new("value_missing", "Add it.").at("price"));
        let expected =
            json!({"errors": [{"code": "value_missing", "message": "Add it.", "path": "price"}]});
        assert_eq!(error.shortened().to_json(), expected);
    }

    #[test]
    fn a_long_failure_keeps_its_first_errors_and_counts_the_rest() {
        let faults = (0..5_000)
            .map(|row| Fault::new("value_invalid", r#"Not "音楽"."#).at(format!("rows[{row}]")));
        let error = ToolError::from(faults.collect::<Vec<_>>());
        assert_eq!(error.codes(), ["value_invalid"]);

        let error = error.shortened();
        let (note, shown) = error.errors.split_last().unwrap();
        assert!(reply_size(&error) < 60_000);
        assert_eq!(shown[0].path.as_deref(), Some("rows[0]"));
        assert_eq!(note.code, "errors_omitted");
        assert!(
            note.message
                .starts_with(&format!("{} more", 5_000 - shown.len()))
        );
    }

    #[test]
    fn one_huge_error_is_clipped_rather_than_dropped() {
        let huge = "\u{1}".repeat(100_000);
        let error = ToolError::from(Fault::new("value_invalid", huge.clone()).at(huge)).shortened();
        assert_eq!(error.codes(), ["value_invalid"]);
        assert!(reply_size(&error) < 60_000);
    }
}
