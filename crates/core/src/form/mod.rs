//! The one reader of arguments, definitions and settings: a typed struct gives both the schema and the parse.

mod coerce;
mod flatten;
#[cfg(test)]
mod tests;

use std::marker::PhantomData;
use std::sync::OnceLock;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Code;
use crate::fault::{Fault, child_path, clip, quote, suggest, unless_faults};

/// What a form's keys are called, and the codes of its faults.
#[derive(Clone, Copy)]
pub struct Subject {
    noun: &'static str,
    missing: &'static str,
    invalid: &'static str,
    unknown: &'static str,
}

impl Subject {
    pub const ARGUMENT: Self = Self {
        noun: "argument",
        missing: Code::ArgumentMissing.name(),
        invalid: Code::ArgumentInvalid.name(),
        unknown: Code::ArgumentUnknown.name(),
    };
    pub const SETTING: Self = Self {
        noun: "setting",
        missing: Code::SettingMissing.name(),
        invalid: Code::SettingInvalid.name(),
        unknown: Code::SettingUnknown.name(),
    };
    pub const DEFINITION: Self = Self::document(Code::DefinitionMalformed.name());

    /// The keys of a document, where every fault has the same code.
    pub const fn document(code: &'static str) -> Self {
        Self {
            noun: "key",
            missing: code,
            invalid: code,
            unknown: code,
        }
    }
}

/// Reads a `T` from JSON. It is built on first use, so it can be a `static`.
pub struct Form<T> {
    subject: Subject,
    schema: OnceLock<Value>,
    validator: OnceLock<Result<Validator, String>>,
    reads: PhantomData<fn() -> T>,
}

impl<T: JsonSchema + DeserializeOwned> Form<T> {
    pub const fn new(subject: Subject) -> Self {
        Self {
            subject,
            schema: OnceLock::new(),
            validator: OnceLock::new(),
            reads: PhantomData,
        }
    }

    /// A JSON Schema in the plain subset that every MCP client accepts. It refuses unknown keys.
    pub fn schema(&self) -> &Value {
        self.schema.get_or_init(flatten::schema_for::<T>)
    }

    /// Reads `input`, or reports every missing, malformed and unknown key, with paths under `path`.
    pub fn read(&self, mut input: Value, path: &str) -> Result<T, Vec<Fault>> {
        let schema = self.schema();
        let invalid = |message: String| Fault::new(self.subject.invalid, message).at(path);
        let validator = self
            .validator
            .get_or_init(|| jsonschema::validator_for(schema).map_err(|error| error.to_string()))
            .as_ref()
            .map_err(|error| invalid(format!("The schema for this input is faulty: {error}")))?;
        coerce::to_schema(schema, &mut input);
        let mut faults: Vec<Fault> = validator
            .iter_errors(&input)
            .flat_map(|error| self.explain(&error, path))
            .collect();
        // One value can break several keywords, such as `type` and `enum`, and each gets the same explanation.
        faults.dedup();
        unless_faults((), faults)?;
        serde_json::from_value(input)
            .map_err(|error| invalid(format!("This cannot be read: {error}.")).into())
    }

    fn explain(&self, error: &ValidationError, root: &str) -> Vec<Fault> {
        let Subject {
            noun,
            missing,
            invalid,
            unknown,
        } = self.subject;
        let (path, schema) = locate(self.schema(), error.instance_path().as_str(), root);
        let unknown_key = |name: &String| {
            let known = schema["properties"]
                .as_object()
                .into_iter()
                .flat_map(|known| known.keys());
            let advice = suggest(name, known.map(String::as_str));
            let path = child_path(&path, &clip(name, 80));
            Fault::new(
                unknown,
                format!("Unknown {noun} `{path}`: remove it or correct its name. {advice}"),
            )
            .at(path)
        };
        match error.kind() {
            ValidationErrorKind::AdditionalProperties { unexpected } => {
                unexpected.iter().map(unknown_key).collect()
            }
            ValidationErrorKind::Required { property } => {
                let name = property.as_str().unwrap_or_default();
                let (path, wanted) = (child_path(&path, name), &schema["properties"][name]);
                let about = wanted["description"].as_str().unwrap_or_default();
                let message = format!("Add the {noun} `{path}`, {}. {about}", describe(wanted));
                vec![Fault::new(missing, message.trim_end()).at(path)]
            }
            _ => {
                let name = if path.is_empty() {
                    "The input".to_owned()
                } else {
                    format!("`{path}`")
                };
                let message = format!(
                    "{name} must be {}, not {}.",
                    describe(schema),
                    quote(error.instance())
                );
                vec![Fault::new(invalid, message).at(path)]
            }
        }
    }
}

/// The path and the schema of the value at a JSON pointer.
fn locate<'a>(mut schema: &'a Value, pointer: &str, root: &str) -> (String, &'a Value) {
    let mut path = root.to_owned();
    for step in pointer.split('/').skip(1) {
        if schema["type"] == "array" {
            path = format!("{path}[{step}]");
            schema = &schema["items"];
        } else {
            let name = step.replace("~1", "/").replace("~0", "~");
            path = child_path(&path, &name);
            schema = schema["properties"]
                .get(&name)
                .unwrap_or(&schema["additionalProperties"]);
        }
    }
    (path, schema)
}

/// The form that a value takes, in words.
fn describe(schema: &Value) -> String {
    if let Some(options) = schema["enum"].as_array() {
        return format!(
            "one of {}",
            options
                .iter()
                .map(Value::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        );
    }
    let range = |low: &str, high: &str, unit: &str| match (schema.get(low), schema.get(high)) {
        (Some(low), Some(high)) => format!(" of {low} to {high}{unit}"),
        (Some(low), None) => format!(" of {low} or more{unit}"),
        (None, Some(high)) => format!(" of at most {high}{unit}"),
        (None, None) => String::new(),
    };
    let form = match schema["type"].as_str() {
        Some("string") if schema.get("pattern").is_some() => {
            format!("a string that matches {}", schema["pattern"])
        }
        Some("string") => format!("a string{}", range("minLength", "maxLength", " characters")),
        Some("integer") => format!("a whole number{}", range("minimum", "maximum", "")),
        Some("number") => format!("a number{}", range("minimum", "maximum", "")),
        Some("boolean") => "true or false".to_owned(),
        Some("array") => {
            format!(
                "a list{}, each {}",
                range("minItems", "maxItems", " items"),
                describe(&schema["items"])
            )
        }
        Some("object") => "an object".to_owned(),
        _ => "a JSON value".to_owned(),
    };
    match schema["examples"].get(0) {
        Some(example) => format!("{form} (such as {})", quote(example)),
        None => form,
    }
}
