//! One part of a path, in any script.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use unicode_normalization::char::is_combining_mark;

use super::text::spelled;
use super::{FieldType, ValueType};
use crate::fault::Fault;
use crate::form::{Form, Subject};
use crate::item::normal_key;
use crate::links::{Prose, tokens};
use crate::schema::{Field, Nested, Shape};

const LONGEST: usize = 200;
const LONGEST_FILLED: usize = 100;

pub struct SlugType;

#[derive(Deserialize, JsonSchema)]
struct Slug {
    /// The field beside it from which it is filled when left out.
    from: Option<String>,
}

impl FieldType for SlugType {
    fn name(&self) -> &'static str {
        "slug"
    }

    fn summary(&self) -> &'static str {
        "Part of a path, such as \"spring-sale\". Settings: from (a field that fills it once, when \
         left out)."
    }

    fn configure(&self, settings: Value, nested: &mut Nested) -> Result<Shape, Vec<Fault>> {
        static FORM: Form<Slug> = Form::new(Subject::SETTING);
        Ok(Shape::Leaf(Arc::new(FORM.read(settings, nested.path())?)))
    }
}

impl ValueType for Slug {
    fn accept(&self, given: &Value) -> Result<Value, String> {
        let slug = normal_key(given.as_str().unwrap_or_default());
        let is_allowed = |c: char| is_in_word(c) || "-_.~".contains(c);
        if slug.chars().all(is_allowed)
            && slug.chars().count() <= LONGEST
            && slug.contains(char::is_alphanumeric)
        {
            return Ok(slug.into());
        }
        let example = slug_of(&slug).unwrap_or_else(|| "spring-sale".to_owned());
        Err(format!(
            "up to {LONGEST} letters, digits, `-`, `_`, `.` and `~`, such as \"{example}\""
        ))
    }

    fn convert(&self, stored: &Value) -> Result<Value, String> {
        self.accept(&spelled(stored))
    }

    fn json_schema(&self) -> Value {
        json!({"type": "string", "minLength": 1, "maxLength": LONGEST})
    }

    fn example(&self) -> Option<Value> {
        Some(json!("spring-sale"))
    }

    fn slug_source(&self) -> Option<&str> {
        self.from.as_deref()
    }
}

impl Field {
    /// What this slug is filled with, if `given` leaves it out and has words for its source.
    pub fn slug_among(&self, fields: &[Field], given: &Map<String, Value>) -> Option<Value> {
        let name = self.leaf()?.slug_source()?;
        if given.get(&self.name).is_some_and(|own| !own.is_null()) {
            return None;
        }
        let source = fields.iter().find(|field| field.name == name)?;
        let value = spelled(given.get(name).or(source.default.as_ref())?);
        slug_of(value.as_str()?).map(Value::from)
    }
}

/// Many scripts write their vowels as marks, and Persian has a non-joiner inside words.
fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c) || c == '\u{200c}'
}

/// A path must not change with a fact.
fn without_tokens(text: &str) -> String {
    let mut rest = String::new();
    let mut done = 0;
    for token in tokens(text, Prose::Plain) {
        rest += &text[done..token.range.start];
        rest.push(' ');
        done = token.range.end;
    }
    rest + &text[done..]
}

/// The words of a text as a slug, if it has any.
pub fn slug_of(text: &str) -> Option<String> {
    let text = without_tokens(text);
    // An emoji's variation selector counts as a mark, and would be left as a word of its own.
    let text =
        normal_key(&text.replace('İ', "i").to_lowercase()).replace(['\'', '’', '\u{fe0f}'], "");
    let words: Vec<&str> = text
        .split(|c| !is_in_word(c))
        .filter(|word| word.contains(char::is_alphanumeric))
        .collect();
    let slug: String = words.join("-").chars().take(LONGEST_FILLED).collect();
    let slug = slug.trim_end_matches('-');
    (!slug.is_empty()).then(|| slug.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_keeps_the_words_of_any_script() {
        for (text, expected) in [
            ("  Hello, World! ", Some("hello-world")),
            ("What's new in 2030?", Some("whats-new-in-2030")),
            ("Cre\u{300}me bru\u{302}le\u{301}e", Some("crème-brûlée")),
            ("緑茶の淹れ方", Some("緑茶の淹れ方")),
            ("हिन्दी चाय", Some("हिन्दी-चाय")),
            ("Tea ❤\u{fe0f} / {{tea/a#price}} only", Some("tea-only")),
            ("İstanbul می\u{200c}خواهم", Some("istanbul-می\u{200c}خواهم")),
            ("?!", None),
        ] {
            let slug = slug_of(&without_tokens(text));
            assert_eq!(slug.as_deref(), expected, "{text}");
        }
    }
}
