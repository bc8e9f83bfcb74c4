//! The one reader of arguments, definitions and settings: a typed struct gives both the schema and
//! the parse.

mod coerce;
mod draft;
mod flatten;
#[cfg(test)]
mod tests;

use std::marker::PhantomData;
use std::sync::OnceLock;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use schemars::{JsonSchema, Schema, SchemaGenerator};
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
    checker: Checker,
    reads: PhantomData<fn() -> T>,
}

impl<T: JsonSchema + DeserializeOwned> Form<T> {
    pub const fn new(subject: Subject) -> Self {
        Self {
            checker: Checker {
                subject,
                generate: SchemaGenerator::into_root_schema_for::<T>,
                schema: OnceLock::new(),
                validator: OnceLock::new(),
            },
            reads: PhantomData,
        }
    }

    /// A JSON Schema in the plain subset that every MCP client accepts. It refuses unknown keys.
    pub fn schema(&self) -> &Value {
        self.checker.schema()
    }

    /// Reads `input`, or reports every missing, malformed and unknown key, with paths under `path`.
    pub fn read(&self, input: Value, path: &str) -> Result<T, Vec<Fault>> {
        match serde_json::from_value(self.checker.check(input, path)?) {
            Ok(read) => Ok(read),
            Err(error) => Err(self.checker.unreadable(error, path)),
        }
    }
}

/// All of a form that needs no type, so that it is compiled once and not for every form.
struct Checker {
    subject: Subject,
    generate: fn(SchemaGenerator) -> Schema,
    schema: OnceLock<Value>,
    validator: OnceLock<Result<Validator, String>>,
}

impl Checker {
    fn schema(&self) -> &Value {
        self.schema
            .get_or_init(|| flatten::plain_schema(self.generate))
    }

    /// Gives `input` in the form that the schema describes.
    fn check(&self, mut input: Value, path: &str) -> Result<Value, Vec<Fault>> {
        let schema = self.schema();
        let validator = match self.validator.get_or_init(|| draft::validator(schema)) {
            Ok(validator) => validator,
            Err(error) => {
                let message = format!("The schema for this input is faulty: {error}");
                return Err(self.invalid(message, path).into());
            }
        };
        coerce::to_schema(schema, &mut input);
        let mut faults = Vec::new();
        for error in validator.iter_errors(&input) {
            self.explain(&error, path, &mut faults);
        }
        // One value can break several keywords, such as `type` and `enum`, and each gets the same
        // explanation.
        faults.dedup();
        unless_faults(input, faults)
    }

    fn explain(&self, error: &ValidationError, root: &str, faults: &mut Vec<Fault>) {
        let (path, schema) = locate(self.schema(), error.instance_path().as_str(), root);
        match error.kind() {
            ValidationErrorKind::AdditionalProperties { unexpected } => {
                for name in unexpected {
                    faults.push(self.unknown(name, schema, &path));
                }
            }
            ValidationErrorKind::Required { property } => {
                let name = property.as_str().unwrap_or_default();
                faults.push(self.missing(name, schema, &path));
            }
            _ => faults.push(self.malformed(error.instance(), schema, &path)),
        }
    }

    fn unknown(&self, name: &str, object: &Value, parent: &str) -> Fault {
        let known = object["properties"].as_object().into_iter().flatten();
        let advice = suggest(name, known.map(|(known, _)| known.as_str()));
        let noun = self.subject.noun;
        let path = child_path(parent, &clip(name, 80));
        let message = format!("Unknown {noun} `{path}`: remove it or correct its name. {advice}");
        Fault::new(self.subject.unknown, message).at(path)
    }

    fn missing(&self, name: &str, object: &Value, parent: &str) -> Fault {
        let wanted = &object["properties"][name];
        let about = wanted["description"].as_str().unwrap_or_default();
        let noun = self.subject.noun;
        let path = child_path(parent, name);
        let message = format!("Add the {noun} `{path}`, {}. {about}", describe(wanted));
        Fault::new(self.subject.missing, message.trim_end()).at(path)
    }

    fn malformed(&self, given: &Value, schema: &Value, path: &str) -> Fault {
        let name = if path.is_empty() {
            "The input".to_owned()
        } else {
            format!("`{path}`")
        };
        let message = format!("{name} must be {}, not {}.", describe(schema), quote(given));
        self.invalid(message, path)
    }

    fn unreadable(&self, error: serde_json::Error, path: &str) -> Vec<Fault> {
        let message = format!("This cannot be read: {error}.");
        self.invalid(message, path).into()
    }

    fn invalid(&self, message: String, path: &str) -> Fault {
        Fault::new(self.subject.invalid, message).at(path)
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
        let options: Vec<String> = options.iter().map(Value::to_string).collect();
        return format!("one of {}", options.join(", "));
    }
    let form = match schema["type"].as_str() {
        Some("string") if schema.get("pattern").is_some() => {
            format!("a string that matches {}", schema["pattern"])
        }
        Some("string") => {
            let length = range(schema, "minLength", "maxLength", " characters");
            format!("a string{length}")
        }
        Some("integer") => format!("a whole number{}", range(schema, "minimum", "maximum", "")),
        Some("number") => format!("a number{}", range(schema, "minimum", "maximum", "")),
        Some("boolean") => "true or false".to_owned(),
        Some("array") => {
            let length = range(schema, "minItems", "maxItems", " items");
            format!("a list{length}, each {}", describe(&schema["items"]))
        }
        Some("object") => "an object".to_owned(),
        _ => "a JSON value".to_owned(),
    };
    match schema["examples"].get(0) {
        Some(example) => format!("{form} (such as {})", quote(example)),
        None => form,
    }
}

/// The bounds that the keywords `low` and `high` set, in words.
fn range(schema: &Value, low: &str, high: &str, unit: &str) -> String {
    match (schema.get(low), schema.get(high)) {
        (Some(low), Some(high)) => format!(" of {low} to {high}{unit}"),
        (Some(low), None) => format!(" of {low} or more{unit}"),
        (None, Some(high)) => format!(" of at most {high}{unit}"),
        (None, None) => String::new(),
    }
}
