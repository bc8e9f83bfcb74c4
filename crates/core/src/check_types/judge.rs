//! What only a reader can tell, such as tone. The check itself asks nobody: it looks up a model's
//! ruling.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::{Check, CheckType, Question, Ruling, Subject, Violation};
use crate::entry::Entry;
use crate::fault::{Fault, clip};
use crate::form::{self, Form};
use crate::links::Resolver;
use crate::schema::Field;

#[derive(Deserialize, JsonSchema)]
struct Settings {
    /// What the content must satisfy. The default is the rule's text.
    #[schemars(length(min = 1, max = 2000))]
    criterion: Option<String>,
}

static FORM: Form<Settings> = Form::new(form::Subject::SETTING);

pub(super) struct Judge;

impl CheckType for Judge {
    fn name(&self) -> &'static str {
        "judge"
    }

    fn summary(&self) -> &'static str {
        "A language model rules on tone or claims. Without its ruling, the set goes to a person."
    }

    fn settings_schema(&self) -> Value {
        FORM.schema().clone()
    }

    fn configure(&self, settings: Value, path: &str) -> Result<Arc<dyn Check>, Vec<Fault>> {
        Ok(Arc::new(FORM.read(settings, path)?))
    }
}

impl Check for Settings {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        let content = content(subject);
        if content.is_empty() {
            return Vec::new();
        }
        let criterion = self.criterion.as_deref().unwrap_or(subject.rule_text);
        let mut asked = json!([subject.rule_key, subject.rule_version, criterion, content]);
        asked.sort_all_objects();
        let id = hex::encode(Sha256::digest(asked.to_string()));
        match subject.rulings.get(&id) {
            Some(ruling) if ruling.passes => Vec::new(),
            Some(ruling) => vec![violation(ruling, &content)],
            None => vec![unjudged(Question {
                id,
                rule_key: subject.rule_key.to_owned(),
                criterion: criterion.to_owned(),
                content: content.into(),
            })],
        }
    }
}

fn unjudged(question: Question) -> Violation {
    Violation {
        message: "No model has ruled on this. Unless one does, a person must judge it.".to_owned(),
        question: Some(question),
        ..Violation::default()
    }
}

/// The fields in scope as they read. This leaves the site, so it has a private field only if the
/// scope names it.
fn content(subject: &Subject) -> Map<String, Value> {
    let entry = subject.entry;
    let mut resolver = Resolver::new(subject.site);
    let mut content = Map::new();
    for field in &subject.fields {
        if field.private && !subject.is_narrowed {
            continue;
        }
        let read = resolver.field(entry, field, 0);
        if let Some(value) = read.unwrap_or_else(|_| as_written(entry, field)) {
            content.insert(field.name.clone(), value);
        }
    }
    content
}

fn as_written(entry: &Entry, field: &Field) -> Option<Value> {
    let value = entry.values.get(&field.name)?;
    field.map(value, &|inner| !inner.private, &mut |_, leaf| {
        Some(leaf.clone())
    })
}

/// Models invent fields and quotations, so each is kept only if the content bears it out.
fn violation(ruling: &Ruling, content: &Map<String, Value>) -> Violation {
    let mut violation = Violation {
        message: format!("A model ruled against this: {}", ruling.reason),
        ..Violation::default()
    };
    let named = ruling.field.as_ref();
    if let Some(quoted) = &ruling.text
        && !quoted.is_empty()
        && let Some(holder) = holder_of(quoted, named, content)
    {
        violation.path = holder.clone();
        violation.text = Some(clip(quoted, 200));
    } else if let Some(named) = named
        && content.contains_key(named)
    {
        violation.path = named.clone();
    } else if content.len() == 1 {
        violation.path = content.keys().next().cloned().unwrap_or_default();
    }
    violation
}

/// The field that has the text: the one that the model named, or else the first.
fn holder_of<'a>(
    text: &str,
    named: Option<&'a String>,
    content: &'a Map<String, Value>,
) -> Option<&'a String> {
    let mut names = named.into_iter().chain(content.keys());
    names.find(|name| content.get(*name).is_some_and(|value| holds(value, text)))
}

fn holds(value: &Value, text: &str) -> bool {
    match value {
        Value::String(whole) => whole.contains(text),
        Value::Array(items) => items.iter().any(|item| holds(item, text)),
        Value::Object(fields) => fields.values().any(|field| holds(field, text)),
        _ => false,
    }
}
