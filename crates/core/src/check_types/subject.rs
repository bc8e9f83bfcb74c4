//! What a check looks at.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::entry::Entry;
use crate::links::{Prose, Resolver};
use crate::locale::Locale;
use crate::proposal::Kind;
use crate::schema::Field;
use crate::snapshot::Snapshot;

/// One operation, as rules' expressions see it.
pub struct Edit<'a> {
    pub kind: Kind,
    /// The type's slug; empty for a rule.
    pub content_type: &'a str,
    pub key: &'a str,
    /// The names of the fields that change, sorted.
    pub fields: Vec<String>,
    pub before: Option<&'a Entry>,
    pub after: Option<&'a Entry>,
    /// `{kind, id, name}`.
    pub initiator: &'a Value,
    /// How many other pages it changes. Counting may be slow, so ask only when it is needed.
    pub blast_radius: &'a dyn Fn() -> usize,
    pub set_size: usize,
}

impl Edit<'_> {
    /// The one in which `before`, `after` and `fields` are read. Only an entry's edit has one.
    pub fn locale(&self) -> Option<&Locale> {
        self.after.or(self.before)?.locale()
    }
}

/// One entry under one rule.
pub struct Subject<'a> {
    /// With the values of the locale that is being checked.
    pub entry: &'a Entry,
    /// Its top-level fields in the rule's scope: all of them, if the scope names none.
    pub fields: Vec<&'a Field>,
    /// Whether the scope names fields.
    pub is_narrowed: bool,
    /// The change that is being checked. `edit.before` is the published entry, perhaps under an
    /// older schema.
    pub edit: &'a Edit<'a>,
    /// The site in which the entry's links are followed.
    pub site: &'a Snapshot,
    /// The entries that it refers to or quotes, each once.
    pub referred: &'a [&'a Entry],
    pub now: Timestamp,
    pub rule_key: &'a str,
    pub rule_version: i64,
    pub rule_text: &'a str,
    pub rulings: &'a Rulings,
}

/// A `text` or `markdown` value, at any depth.
pub struct Text<'a> {
    pub path: String,
    pub prose: Prose,
    /// As stored, with its tokens.
    pub written: &'a str,
    /// As a reader would see it.
    pub read: String,
}

impl<'a> Subject<'a> {
    /// Every single value in scope, at any depth, with its path and field.
    pub fn values(&self) -> Vec<(String, &'a Field, &'a Value)> {
        let mut found = Vec::new();
        for &top in &self.fields {
            let Some(value) = self.entry.values.get(&top.name) else {
                continue;
            };
            top.walk(value, &top.name, &mut |field, value, path| {
                if field.leaf().is_some() {
                    found.push((path.to_owned(), field, value));
                }
                true
            });
        }
        found
    }

    pub fn texts(&self) -> Vec<Text<'a>> {
        let mut resolver = Resolver::new(self.site);
        let mut texts = Vec::new();
        for (path, field, value) in self.values() {
            if let Some(prose) = field.leaf().and_then(|leaf| leaf.prose())
                && let Some(written) = value.as_str()
            {
                let read = resolver.text(written, prose);
                texts.push(Text {
                    path,
                    prose,
                    written,
                    read: read.unwrap_or_else(|_| written.to_owned()),
                });
            }
        }
        texts
    }

    /// A top-level field's published value, found by its id, so under whatever name it had.
    pub fn published_value(&self, field: &Field) -> Option<&'a Value> {
        let before = self.edit.before?;
        before
            .values
            .get(&before.content_type.field_by_id(&field.id)?.name)
    }
}

/// Something that only a model can answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    /// A hash of the rule's version and the content, under which the ruling is stored and reused.
    pub id: String,
    pub rule_key: String,
    /// What the content must satisfy.
    pub criterion: String,
    pub content: Value,
}

/// A model's answer to a [`Question`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    pub passes: bool,
    pub reason: String,
    pub field: Option<String>,
    pub text: Option<String>,
}

/// By question id.
pub type Rulings = HashMap<String, Ruling>;
