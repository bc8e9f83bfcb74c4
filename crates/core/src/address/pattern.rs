//! A type's `url`, such as `/blog/{slug}`.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::{encoded, unreachable};
use crate::schema::{ContentType, is_field_name};

const PATTERN_BYTES: usize = 500;
const BRACES: &str = "a path in which each `{…}` holds `key` or the name of a top-level field";

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    text: String,
    parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Fixed(String),
    Key,
    Field(String),
}

impl Pattern {
    /// An `Err` completes the sentence "It must be …".
    pub(crate) fn read(text: &str) -> Result<Self, &'static str> {
        if !text.starts_with('/') || text.starts_with("//") || text.len() > PATTERN_BYTES {
            return Err("a path of up to 500 bytes that starts with one `/`, such as /blog/{slug}");
        }
        if text.contains(|c: char| c.is_control() || c == '?' || c == '#') {
            return Err("a path with no `?`, `#` or control character");
        }
        if let Some(wanted) = unreachable(text) {
            return Err(wanted);
        }
        let mut parts = Vec::new();
        let mut rest = text;
        while let Some((fixed, after)) = rest.split_once('{') {
            let (name, after) = after.split_once('}').ok_or(BRACES)?;
            parts.push(Part::fixed(fixed)?);
            parts.push(Part::named(name)?);
            rest = after;
        }
        parts.push(Part::fixed(rest)?);
        Ok(Self {
            text: text.to_owned(),
            parts,
        })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            Part::Field(name) => Some(name.as_str()),
            Part::Fixed(_) | Part::Key => None,
        })
    }

    /// Its text with other names in its braces. `{key}` is no field, before or after.
    pub(crate) fn with_renamed_fields<'a>(
        &self,
        new_name: &dyn Fn(&str) -> Option<&'a str>,
    ) -> String {
        let mut parts = Vec::new();
        for part in self.text.split('{') {
            let (name, rest) = part.split_once('}').unwrap_or_default();
            match new_name(name).filter(|new| name != "key" && *new != "key") {
                Some(new) => parts.push(format!("{new}}}{rest}")),
                None => parts.push(part.to_owned()),
            }
        }
        parts.join("{")
    }

    /// An entry's path, percent-encoded. It has none while a field of the pattern is empty.
    pub(crate) fn fill(
        &self,
        content_type: &ContentType,
        key: &str,
        values: &Map<String, Value>,
    ) -> Option<String> {
        let mut path = String::new();
        for part in &self.parts {
            match part {
                Part::Fixed(text) => path += text,
                Part::Key => path += key,
                Part::Field(name) => path += &spelled(content_type, name, values)?,
            }
        }
        let mut url = encoded(&path);
        if self.text.ends_with('/') && url != "/" {
            url.push('/');
        }
        Some(url)
    }
}

impl Part {
    fn fixed(text: &str) -> Result<Self, &'static str> {
        if text.contains('}') {
            return Err(BRACES);
        }
        let decoded = percent_decode_str(text).decode_utf8_lossy();
        Ok(Self::Fixed(decoded.into_owned()))
    }

    fn named(name: &str) -> Result<Self, &'static str> {
        match name {
            "key" => Ok(Self::Key),
            _ if is_field_name(name) => Ok(Self::Field(name.to_owned())),
            _ => Err(BRACES),
        }
    }
}

fn spelled(content_type: &ContentType, name: &str, values: &Map<String, Value>) -> Option<String> {
    // An earlier revision's pattern may name a field that is private today.
    if content_type.field(name)?.private {
        return None;
    }
    match values.get(name)? {
        Value::String(text) if text.trim().is_empty() => None,
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Array(_) | Value::Object(_) | Value::Null => None,
        plain => Some(plain.to_string()),
    }
}
