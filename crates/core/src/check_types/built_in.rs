//! What the built-in check types share: reading settings, and reporting.

use std::collections::HashSet;
use std::sync::Arc;

use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Check, CheckType, Text, Violation};
use crate::Code;
use crate::fault::{Fault, child_path, clip};
use crate::field_types::parse_decimal;
use crate::form::{Form, Subject};

const REPORTED_PER_PATH: usize = 20;

/// The name of a setting, and what completes the sentence "It must be …".
pub(super) type Refusal = (&'static str, String);
pub(super) type Built = Result<Arc<dyn Check>, Refusal>;

#[derive(Deserialize, JsonSchema)]
pub(super) struct NoSettings {}

struct BuiltIn<S> {
    name: &'static str,
    summary: &'static str,
    form: Form<S>,
    build: fn(S) -> Built,
}

pub(super) fn check_type<S>(
    name: &'static str,
    summary: &'static str,
    build: fn(S) -> Built,
) -> Arc<dyn CheckType>
where
    S: JsonSchema + DeserializeOwned + 'static,
{
    Arc::new(BuiltIn {
        name,
        summary,
        form: Form::new(Subject::SETTING),
        build,
    })
}

impl<S: JsonSchema + DeserializeOwned> CheckType for BuiltIn<S> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn summary(&self) -> &'static str {
        self.summary
    }

    fn settings_schema(&self) -> Value {
        self.form.schema().clone()
    }

    fn configure(&self, settings: Value, path: &str) -> Result<Arc<dyn Check>, Vec<Fault>> {
        let settings = self.form.read(null_as_empty(settings), path)?;
        explain_refusal((self.build)(settings), path)
    }
}

fn null_as_empty(settings: Value) -> Value {
    match settings {
        Value::Null => Value::Object(Map::new()),
        given => given,
    }
}

fn explain_refusal(built: Built, path: &str) -> Result<Arc<dyn Check>, Vec<Fault>> {
    built.map_err(|(name, wanted)| {
        let path = child_path(path, name);
        let message = format!("`{path}` must be {wanted}.");
        Fault::of(Code::SettingInvalid, message).at(path).into()
    })
}

pub(super) fn decimal_setting(
    name: &'static str,
    given: Option<Value>,
) -> Result<Option<Decimal>, Refusal> {
    let Some(given) = given else {
        return Ok(None);
    };
    match parse_decimal(&given) {
        Some(decimal) => Ok(Some(decimal)),
        None => Err((name, "a number, or a string such as \"0.50\"".to_owned())),
    }
}

/// Refuses bounds that every value, or none, would satisfy.
pub(super) fn usable_bounds<T: PartialOrd>(
    min: &Option<T>,
    max: &Option<T>,
) -> Result<(), Refusal> {
    match (min, max) {
        (None, None) => Err(("max", "given, unless `min` is".to_owned())),
        (Some(min), Some(max)) if min > max => Err(("min", "no more than `max`".to_owned())),
        _ => Ok(()),
    }
}

/// The finds in one value that are worth reporting: the first of each text, up to a limit.
pub(super) fn distinct<'a, T>(
    finds: impl IntoIterator<Item = (&'a str, T)>,
) -> impl Iterator<Item = (&'a str, T)> {
    let mut seen = HashSet::new();
    finds
        .into_iter()
        .filter(move |(text, _)| seen.insert(*text))
        .take(REPORTED_PER_PATH)
}

pub(super) fn violation(path: &str, text: Option<&str>, message: String) -> Violation {
    Violation {
        path: path.to_owned(),
        text: text.map(str::to_owned),
        message,
        ..Violation::default()
    }
}

/// For something found in the text as read, which may have come from a fact that it quotes.
pub(super) fn violation_as_read(text: &Text, found: &str, mut message: String) -> Violation {
    if !text.written.contains(found) {
        message.push_str(
            " It reads so with its {{…}} filled in, so the change may belong in the quoted fact.",
        );
    }
    violation(&text.path, Some(found), message)
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", clip(text, 120))
}

/// A string without its quotes, and any other value as JSON.
pub(super) fn spelling(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
