//! Assertions on a list of errors or findings, which share `code`, `message` and `path`.

use serde_json::Value;

use super::Json;

#[derive(Debug)]
pub struct Faults(pub Value);

impl Faults {
    /// The `errors` of a failure.
    #[track_caller]
    pub fn of(failure: &Value) -> Self {
        let errors = &failure["errors"];
        assert!(
            errors.as_array().is_some_and(|errors| !errors.is_empty()),
            "no errors in {failure}"
        );
        for error in errors.list() {
            let message = error["message"].text();
            assert!(!message.is_empty(), "no message in {failure}");
        }
        Self(errors.clone())
    }

    /// There is exactly one fault, with this code.
    #[track_caller]
    pub fn is(&self, code: &str) -> &Self {
        self.are(&[code])
    }

    /// The codes are exactly these, in any order.
    #[track_caller]
    pub fn are(&self, codes: &[&str]) -> &Self {
        self.assert_all("code", codes)
    }

    /// The paths are exactly these, in any order.
    #[track_caller]
    pub fn at(&self, paths: &[&str]) -> &Self {
        self.assert_all("path", paths)
    }

    /// The findings concern exactly these items, in any order.
    #[track_caller]
    pub fn about(&self, items: &[&str]) -> &Self {
        self.assert_all("item", items)
    }

    #[track_caller]
    pub fn include(&self, code: &str) -> &Self {
        self.0.find("code", code);
        self
    }

    /// Some message contains this text.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        let says = |fault: &Value| fault["message"].text().contains(text);
        let said = self.0.list().iter().any(says);
        assert!(said, "no message says {text:?} in {:#}", self.0);
        self
    }

    /// Some message, path or item contains this text.
    #[track_caller]
    pub fn names(&self, text: &str) -> &Self {
        let names = |fault: &Value| {
            let parts = fault.pick(&["message", "path", "item"]);
            parts.to_string().contains(text)
        };
        let named = self.0.list().iter().any(names);
        assert!(named, "nothing names {text:?} in {:#}", self.0);
        self
    }

    #[track_caller]
    fn assert_all(&self, key: &str, expected: &[&str]) -> &Self {
        let mut actual: Vec<_> = self
            .0
            .list()
            .iter()
            .map(|fault| fault[key].as_str().unwrap_or(""))
            .collect();
        let mut expected = expected.to_vec();
        actual.sort_unstable();
        expected.sort_unstable();
        assert_eq!(actual, expected, "in {:#}", self.0);
        self
    }
}
