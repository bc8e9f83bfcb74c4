//! What only a reader can tell, such as tone. The check itself asks nobody: it looks up a model's ruling.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::{Check, CheckType, Question, Ruling, Subject, Violation};
use crate::fault::{Fault, clip};
use crate::form::{self, Form};
use crate::links::Resolver;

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
            None => {
                let (rule_key, criterion) = (subject.rule_key.to_owned(), criterion.to_owned());
                vec![Violation {
                    message: "No model has ruled on this. Unless one does, a person must judge it."
                        .to_owned(),
                    question: Some(Question {
                        id,
                        rule_key,
                        criterion,
                        content: content.into(),
                    }),
                    ..Violation::default()
                }]
            }
        }
    }
}

/// The fields in scope as they read. This leaves the site, so it has a private field only if the scope names it.
fn content(subject: &Subject) -> Map<String, Value> {
    let (entry, mut resolver) = (subject.entry, Resolver::new(subject.site));
    let sent = subject
        .fields
        .iter()
        .filter(|field| subject.is_narrowed || !field.private);
    sent.filter_map(|field| {
        let as_written = || {
            field.map(
                entry.values.get(&field.name)?,
                &|inner| !inner.private,
                &mut |_, value| Some(value.clone()),
            )
        };
        Some((
            field.name.clone(),
            resolver
                .field(entry, field, 0)
                .unwrap_or_else(|_| as_written())?,
        ))
    })
    .collect()
}

/// Models invent fields and quotations, so each is kept only if the content bears it out.
fn violation(ruling: &Ruling, content: &Map<String, Value>) -> Violation {
    let quoted = ruling.text.as_deref().filter(|text| !text.is_empty());
    let holders = || {
        content
            .iter()
            .filter(|(_, value)| quoted.is_some_and(|text| holds(value, text)))
    };
    let named = ruling
        .field
        .as_ref()
        .filter(|name| content.contains_key(*name));
    let holder = holders()
        .map(|(name, _)| name)
        .min_by_key(|name| Some(*name) != named);
    let only = content.keys().next().filter(|_| content.len() == 1);
    Violation {
        path: holder.or(named).or(only).cloned().unwrap_or_default(),
        text: holder.and(quoted).map(|text| clip(text, 200)),
        message: format!("A model ruled against this: {}", ruling.reason),
        ..Violation::default()
    }
}

fn holds(value: &Value, text: &str) -> bool {
    match value {
        Value::String(whole) => whole.contains(text),
        Value::Array(items) => items.iter().any(|item| holds(item, text)),
        Value::Object(fields) => fields.values().any(|field| holds(field, text)),
        _ => false,
    }
}
