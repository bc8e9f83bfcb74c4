//! The field types that hold text, or one of a list of texts.

use std::collections::HashSet;
use std::sync::Arc;

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::pattern::{compile_pattern, matching_text};
use super::{FieldType, ValueType, invalid_setting, ordered, within};
use crate::fault::{Fault, quote};
use crate::form::{Form, Subject};
use crate::links::Prose;
use crate::schema::{Nested, Shape};

pub struct TextType {
    name: &'static str,
    prose: Prose,
}

impl TextType {
    pub const PLAIN: Self = Self {
        name: "text",
        prose: Prose::Plain,
    };
    pub const MARKDOWN: Self = Self {
        name: "markdown",
        prose: Prose::Markdown,
    };
}

#[derive(Deserialize, JsonSchema)]
struct TextSettings {
    min_length: Option<usize>,
    max_length: Option<usize>,
    pattern: Option<String>,
}

impl FieldType for TextType {
    fn name(&self) -> &'static str {
        self.name
    }

    fn summary(&self) -> &'static str {
        match self.prose {
            Prose::Plain => {
                "A string, in which {{type/key#field}} quotes an entity's value. Settings: \
                 min_length, max_length, pattern."
            }
            Prose::Markdown => {
                "As text, in Markdown. Link with [text](entry:TYPE/KEY) and ![alt](media:KEY), \
                 which follow their targets."
            }
        }
    }

    fn configure(&self, settings: Value, nested: &mut Nested) -> Result<Shape, Vec<Fault>> {
        static FORM: Form<TextSettings> = Form::new(Subject::SETTING);
        let TextSettings {
            min_length,
            max_length,
            pattern,
        } = FORM.read(settings, nested.path())?;
        ordered(
            nested,
            ["min_length", "max_length"],
            &min_length,
            &max_length,
        )?;
        let pattern = pattern.as_deref().map(compile_pattern).transpose();
        let pattern = pattern.map_err(|wanted| invalid_setting(nested, "pattern", &wanted))?;
        Ok(Shape::Leaf(Arc::new(Text {
            min_length,
            max_length,
            pattern,
            prose: self.prose,
        })))
    }
}

struct Text {
    min_length: Option<usize>,
    max_length: Option<usize>,
    pattern: Option<Regex>,
    prose: Prose,
}

impl ValueType for Text {
    fn prose(&self) -> Option<Prose> {
        Some(self.prose)
    }

    fn accept(&self, given: &Value) -> Result<Value, String> {
        if given.is_string() {
            Ok(given.clone())
        } else {
            Err("a string".to_owned())
        }
    }

    fn convert(&self, stored: &Value) -> Result<Value, String> {
        self.accept(&spelled(stored))
    }

    fn check(&self, value: &Value) -> Result<(), String> {
        let text = value.as_str().unwrap_or_default();
        let length = text.chars().count();
        within(
            &length,
            &self.min_length,
            &self.max_length,
            " characters long",
        )
        .map_err(|wanted| format!("{wanted} (it has {length})"))?;
        if let Some(pattern) = &self.pattern
            && !pattern.is_match(text)
        {
            return Err(format!("text that matches the pattern {pattern}"));
        }
        Ok(())
    }

    fn json_schema(&self) -> Value {
        json!({
            "type": "string",
            "minLength": self.min_length,
            "maxLength": self.max_length,
            "pattern": self.pattern.as_ref().map(Regex::as_str),
        })
    }

    fn example(&self) -> Option<Value> {
        let shortest = self.min_length.unwrap_or(0).min(10_000);
        let length = shortest
            .max("Example".len())
            .min(self.max_length.unwrap_or(usize::MAX));
        let plain: String = "Example text ".chars().cycle().take(length).collect();
        let mut candidates = vec![plain];
        if let Some(pattern) = &self.pattern {
            candidates.extend(matching_text(pattern.as_str(), shortest));
        }
        candidates
            .into_iter()
            .map(Value::from)
            .find(|text| self.check(text).is_ok())
    }
}

/// A number or a boolean as text; anything else as it is.
pub(super) fn spelled(stored: &Value) -> Value {
    if stored.is_number() || stored.is_boolean() {
        stored.to_string().into()
    } else {
        stored.clone()
    }
}

pub struct EnumType;

#[derive(Deserialize, JsonSchema)]
struct Enum {
    /// The strings that the field may hold.
    #[schemars(length(min = 1))]
    values: Vec<String>,
}

impl FieldType for EnumType {
    fn name(&self) -> &'static str {
        "enum"
    }

    fn summary(&self) -> &'static str {
        "One of a list of strings. Settings: values (required)."
    }

    fn configure(&self, settings: Value, nested: &mut Nested) -> Result<Shape, Vec<Fault>> {
        static FORM: Form<Enum> = Form::new(Subject::SETTING);
        let read = FORM.read(settings, nested.path())?;
        let distinct: HashSet<&String> = read.values.iter().collect();
        if distinct.len() < read.values.len() {
            return Err(invalid_setting(nested, "values", "a list with no value twice").into());
        }
        Ok(Shape::Leaf(Arc::new(read)))
    }
}

impl ValueType for Enum {
    fn accept(&self, given: &Value) -> Result<Value, String> {
        if self.values.iter().any(|value| given == value) {
            return Ok(given.clone());
        }
        let mut listed: Vec<String> = self
            .values
            .iter()
            .take(30)
            .map(|value| quote(&json!(value)))
            .collect();
        if listed.len() < self.values.len() {
            listed.push("…".to_owned());
        }
        Err(format!("one of {}", listed.join(", ")))
    }

    fn convert(&self, stored: &Value) -> Result<Value, String> {
        self.accept(&spelled(stored))
    }

    fn json_schema(&self) -> Value {
        json!({"type": "string", "enum": self.values})
    }

    fn example(&self) -> Option<Value> {
        self.values.first().map(|value| json!(value))
    }
}
