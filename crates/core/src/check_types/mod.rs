//! The registry of check types. The built-in ones register as a plugin's would.

mod banned_terms;
mod built_in;
mod condition;
mod copied_fact;
mod facts;
#[cfg(test)]
pub(crate) mod fixtures;
mod judge;
mod length;
mod letters;
mod markdown_links;
mod numbers;
mod numerals;
mod pattern;
mod phrases;
mod prompt_injection;
mod required_field;
mod subject;
#[cfg(test)]
mod tests;
mod translation;

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::SignedDuration;
use serde_json::{Value, json};

pub use self::letters::is_invisible;
pub use self::subject::{Edit, Question, Ruling, Rulings, Subject, Text};
use crate::fault::Fault;

/// A kind of check that rules can name.
pub trait CheckType: Send + Sync {
    fn name(&self) -> &'static str;
    /// One line for a model or a person: what it finds.
    fn summary(&self) -> &'static str;
    /// Its `Form`'s schema.
    fn settings_schema(&self) -> Value;
    /// Reads a rule's settings with a `Form`; faults get paths under `path`.
    fn configure(&self, settings: Value, path: &str) -> Result<Arc<dyn Check>, Vec<Fault>>;
}

/// A configured check. It is a pure function, and takes time in proportion to the entry at most.
pub trait Check: Send + Sync {
    fn run(&self, subject: &Subject) -> Vec<Violation>;

    /// Names in its settings that may be fields or types, so that a rename cannot leave it behind
    /// unnoticed.
    fn names(&self) -> BTreeSet<String> {
        BTreeSet::new()
    }

    /// It makes no sense unless the rule's scope names fields.
    fn needs_fields(&self) -> bool {
        false
    }

    /// Its verdict follows from the values of the entry and of those it refers to, and from nothing
    /// else. It is then not run on a page that only gets a new address.
    fn reads_only_values(&self) -> bool {
        false
    }

    /// A rule must show that it passes and fails what it should. One with no settings cannot be
    /// mistaken.
    fn needs_examples(&self) -> bool {
        true
    }

    /// For a staleness check, how long a fact stays fresh after it was verified.
    fn max_age(&self) -> Option<SignedDuration> {
        None
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Violation {
    /// Empty when it is about the entry as a whole.
    pub path: String,
    /// The offending text, as it stands in the entry.
    pub text: Option<String>,
    /// What to write in place of `text`.
    pub replacement: Option<String>,
    /// What is wrong, and what to change. The rule's own text is added to it.
    pub message: String,
    /// The check has no answer until a model rules on this. It neither passes nor fails: a person
    /// must look.
    pub question: Option<Question>,
}

#[derive(Clone)]
pub struct CheckTypes {
    all: Vec<Arc<dyn CheckType>>,
    /// The built-in ones that are newer than a plugin may be, and so give way to its own.
    yielding: Vec<&'static str>,
}

impl Default for CheckTypes {
    fn default() -> Self {
        let all = vec![
            banned_terms::banned_terms(),
            pattern::pattern(),
            length::length(),
            required_field::required_field(),
            numbers::value_range(),
            numbers::max_change(),
            facts::source_required(),
            facts::staleness(),
            markdown_links::markdown_links(),
            condition::expression(),
            prompt_injection::prompt_injection(),
            copied_fact::copied_fact(),
            Arc::new(judge::Judge),
            translation::current(),
            translation::matches(),
        ];
        Self {
            all,
            yielding: vec![translation::CURRENT, translation::MATCHES],
        }
    }
}

impl CheckTypes {
    pub fn add(&mut self, check_type: Arc<dyn CheckType>) -> Result<(), String> {
        let name = check_type.name();
        if self.yielding.contains(&name) {
            self.yielding.retain(|yielding| *yielding != name);
            self.all.retain(|built_in| built_in.name() != name);
        }
        if self.get(name).is_some() {
            return Err(format!(
                "Two check types are named `{}`. Rename one.",
                check_type.name()
            ));
        }
        self.all.push(check_type);
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<&dyn CheckType> {
        self.all().find(|check_type| check_type.name() == name)
    }

    /// Each with its settings, as a model reads them.
    pub fn describe(&self) -> Value {
        self.all()
            .map(|check_type| {
                json!({
                    "type": check_type.name(),
                    "description": check_type.summary(),
                    "settings": check_type.settings_schema(),
                })
            })
            .collect()
    }

    pub fn all(&self) -> impl Iterator<Item = &dyn CheckType> {
        self.all.iter().map(Arc::as_ref)
    }
}
