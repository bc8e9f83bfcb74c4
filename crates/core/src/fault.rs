//! What was wrong with an input, said so that its sender can fix it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Code;
use crate::locale::{path_in, split_path};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub code: String,
    /// Says what to change.
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl Fault {
    /// A fault with a code of a plugin's own.
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self::from_parts(code, message.into())
    }

    pub fn of(code: Code, message: impl Into<String>) -> Self {
        Self::from_parts(code.name(), message.into())
    }

    // The generic functions in this file have many callers, so each hands over at once to one that
    // is compiled only once.
    fn from_parts(code: &str, message: String) -> Self {
        Self {
            code: code.to_owned(),
            message,
            path: None,
        }
    }

    pub fn is(&self, code: Code) -> bool {
        self.code == code.name()
    }

    /// The HTTP status of a reply that fails with it.
    pub fn status(&self) -> u16 {
        match Code::named(&self.code) {
            Some(code) => code.status(),
            // A plugin has only its code's name by which to say this.
            None if self.code.ends_with("_not_found") => 404,
            None => 400,
        }
    }

    /// Adds a sentence to the message.
    pub fn advise(mut self, advice: &str) -> Self {
        self.message = format!("{} {advice}", self.message);
        self
    }

    pub fn at(self, path: impl Into<String>) -> Self {
        self.with_path(path.into())
    }

    /// For a fault of the locale with this tag. The base has none.
    pub(crate) fn in_locale(mut self, tag: Option<&str>) -> Self {
        if let Some(code) = tag {
            self.message = format!("In {code}: {}", self.message);
            self.path = Some(path_in(self.path.as_deref().unwrap_or_default(), tag));
        }
        self
    }

    /// For a reply, whose errors have no `locale`. The message names it.
    pub(crate) fn with_plain_path(mut self) -> Self {
        let path = self.path.take().unwrap_or_default();
        self.at(split_path(&path).0)
    }

    fn with_path(mut self, path: String) -> Self {
        self.path = if path.is_empty() { None } else { Some(path) };
        self
    }
}

impl From<Fault> for Vec<Fault> {
    fn from(fault: Fault) -> Self {
        vec![fault]
    }
}

/// `value`, unless faults were found on the way to it.
pub fn unless_faults<T>(value: T, faults: Vec<Fault>) -> Result<T, Vec<Fault>> {
    if faults.is_empty() {
        Ok(value)
    } else {
        Err(faults)
    }
}

/// The path of `name` inside `parent`, such as `seo.title`.
pub fn child_path(parent: &str, name: &str) -> String {
    if parent.is_empty() {
        name.to_owned()
    } else {
        format!("{parent}.{name}")
    }
}

/// The field that a path starts with: `seo` for `seo.title`, and for `seo@fr.title`.
pub fn top_field(path: &str) -> &str {
    path.split(['.', '[', '@']).next().unwrap_or(path)
}

/// At most `limit` characters of `text`, with an ellipsis where it was cut.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A value as a message quotes it.
pub fn quote(value: &Value) -> String {
    clip(&value.to_string(), 120)
}

/// A sentence that leads from an unknown name to the known ones.
pub fn suggest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    suggest_among(given, &mut known.into_iter())
}

fn suggest_among(given: &str, known: &mut dyn Iterator<Item = &str>) -> String {
    const LISTED: usize = 30;
    let known: Vec<&str> = known.collect();
    if let Some(name) = nearest(given, &known) {
        format!("Did you mean `{name}`?")
    } else if known.is_empty() {
        "There are none to choose from.".to_owned()
    } else if known.len() > LISTED {
        format!("Use one of: {}, and more.", known[..LISTED].join(", "))
    } else {
        format!("Use one of: {}.", known.join(", "))
    }
}

/// The name most like `given`, if any is like it enough.
fn nearest<'a>(given: &str, known: &[&'a str]) -> Option<&'a str> {
    let given = clip(given, 80).to_lowercase();
    let (_, name) = known
        .iter()
        .map(|name| (strsim::jaro_winkler(&given, &name.to_lowercase()), *name))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|(a, _), (b, _)| a.total_cmp(b))?;
    Some(name)
}
