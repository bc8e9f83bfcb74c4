//! Runs a rule's own examples, which must show that it passes what it should and fails what it
//! should.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::apply::VersionedRule;
use super::edits::edit_between;
use super::translated_examples::Translated;
use super::{Bench, Example, Rule};
use crate::Code;
use crate::check_types::{Question, Violation};
use crate::entry::{Entry, EntryDoc, Patch, Stamp};
use crate::fault::{Fault, unless_faults};
use crate::field_types::{FieldTypes, parse_decimal};
use crate::item::{Doc, ItemId, Published};
use crate::schema::{ContentType, Lineage};
use crate::snapshot::Snapshot;

type Values = Map<String, Value>;

const BOTH_KINDS_NEEDED: &str = "A rule with a check needs an example that passes and one that \
    fails, such as [{\"values\": {\"body\": \"…\"}, \"passes\": false}, \
    {\"values\": {\"body\": \"…\"}, \"passes\": true}].";

impl Bench<'_> {
    /// The faults of the examples, read under the types of `site`, and the questions that leave
    /// some unjudged.
    pub fn try_examples(
        &self,
        rule: &Rule,
        site: &Snapshot,
        field_types: &FieldTypes,
    ) -> (Vec<Fault>, Vec<Question>) {
        let mut faults = Vec::new();
        let mut questions = Vec::new();
        if rule.definition.check.is_none() || rule.definition.retired {
            return (faults, questions);
        }
        let examples = &rule.definition.examples;
        let passing = examples.iter().filter(|example| example.passes).count();
        let are_needed = rule.check().is_none_or(|check| check.needs_examples());
        if are_needed && (passing == 0 || passing == examples.len()) {
            faults.push(Fault::of(Code::RuleExampleFailed, BOTH_KINDS_NEEDED).at("rule.examples"));
        }
        for (index, example) in examples.iter().enumerate() {
            let problem = match self.run_example(rule, example, site, field_types) {
                Ok(violations) => disagreement(example, &violations, &mut questions),
                Err(found) => Some(unreadable(&found)),
            };
            if let Some(problem) = problem {
                let path = format!("rule.examples[{index}]");
                let message = format!("`{path}` {problem}");
                faults.push(Fault::of(Code::RuleExampleFailed, message).at(path));
            }
        }
        (faults, questions)
    }

    fn run_example(
        &self,
        rule: &Rule,
        example: &Example,
        site: &Snapshot,
        field_types: &FieldTypes,
    ) -> Result<Vec<Violation>, Vec<Fault>> {
        let (example, translated) = Translated::split(example);
        let example = &example;
        let mut made_up = ExampleSite {
            rule,
            example,
            field_types,
            site: site.clone(),
            stamp: Stamp {
                sources: Vec::new(),
                at: self.now,
                now: self.now,
            },
        };
        let referred = made_up.add_referred()?;
        let content_type = made_up.subject_type(translated.as_ref())?;
        let before = match &example.before {
            Some(values) => Some(made_up.entry("example", &content_type, patch(values), None)?),
            None => None,
        };
        let change = Patch {
            facts: example.facts.clone().unwrap_or_default(),
            ..patch(&example.values)
        };
        let after = made_up.entry("example", &content_type, change, before.as_ref())?;
        let (before, after) = match translated {
            Some(translated) => translated.sides(before, after, &made_up.stamp)?,
            None => (before, after),
        };
        let edit = edit_between(before.as_ref(), &after, self.initiator);
        let referred: Vec<&Entry> = referred.iter().collect();
        let rule = VersionedRule::proposed(rule);
        Ok(self.violations(rule, &after, &edit, &made_up.site, &referred))
    }
}

/// How the check differs from what the example expects. One that has questions does not, yet.
fn disagreement(
    example: &Example,
    violations: &[Violation],
    questions: &mut Vec<Question>,
) -> Option<String> {
    let asked = questions.len();
    questions.extend(violations.iter().filter_map(|found| found.question.clone()));
    if questions.len() > asked {
        return None;
    }
    match violations.first() {
        None if !example.passes => {
            Some("should fail, but the check lets it through. Change one of them.".to_owned())
        }
        Some(first) if example.passes => Some(format!(
            "should pass, but the check says: {}",
            first.message
        )),
        _ => None,
    }
}

fn unreadable(faults: &[Fault]) -> String {
    let messages: Vec<&str> = faults.iter().map(|fault| &*fault.message).collect();
    format!("cannot be read: {}", messages.join(" "))
}

fn patch(values: &Values) -> Patch {
    Patch {
        values: values.clone(),
        ..Patch::default()
    }
}

/// The site on which one example is run, with the entries and types that it makes up.
struct ExampleSite<'a> {
    rule: &'a Rule,
    example: &'a Example,
    field_types: &'a FieldTypes,
    site: Snapshot,
    stamp: Stamp,
}

impl ExampleSite<'_> {
    fn add_referred(&mut self) -> Result<Vec<Entry>, Vec<Fault>> {
        let mut referred = Vec::new();
        for given in &self.example.entries {
            let content_type = self.referred_type(&given.slug)?;
            let entry = self.entry(&given.key, &content_type, patch(&given.values), None)?;
            self.put(ItemId::Entry(entry.id.clone()), entry.published.clone());
            referred.push(entry);
        }
        Ok(referred)
    }

    /// A type that the site lacks is made up from all the example's entries of that type.
    fn referred_type(&mut self, slug: &str) -> Result<Arc<ContentType>, Vec<Fault>> {
        if let Some(known) = self.site.content_type(slug) {
            return Ok(known.clone());
        }
        let mut values = Values::new();
        for given in &self.example.entries {
            if given.slug == slug {
                values.extend(given.values.clone());
            }
        }
        let inferred = self.infer(slug, &values)?;
        let published = Published::draft(Doc::Schema(inferred.clone()));
        self.put(ItemId::Schema(inferred.slug.clone()), published);
        Ok(inferred)
    }

    fn put(&mut self, item: ItemId, published: Published) {
        self.site = self.site.with(0, vec![(item, Some(published))]);
    }

    /// The first type in the rule's scope that has the example's fields. With no type at hand, one
    /// is made up from them.
    fn subject_type(
        &self,
        translated: Option<&Translated>,
    ) -> Result<Arc<ContentType>, Vec<Fault>> {
        let example = self.example;
        let slugs = self.rule.types();
        let real: Vec<_> = slugs
            .iter()
            .filter_map(|slug| self.site.content_type(slug))
            .collect();
        let fitting = real
            .iter()
            .find(|real| example.values.keys().all(|name| real.field(name).is_some()));
        if let Some(real) = fitting.or(real.first()) {
            return Ok(Arc::clone(real));
        }
        let mut values = Values::new();
        for name in self.rule.fields().iter().chain(example.values.keys()) {
            values.insert(name.clone(), json!(""));
        }
        let sources = example.before.iter().flatten().chain(&example.values);
        for (name, value) in translated
            .into_iter()
            .flat_map(Translated::all)
            .chain(sources)
        {
            if !value.is_null() {
                values.insert(name.clone(), value.clone());
            }
        }
        self.infer(slugs.first().map_or("example", String::as_str), &values)
    }

    fn infer(&self, slug: &str, values: &Values) -> Result<Arc<ContentType>, Vec<Fault>> {
        let definition = json!({"entity": true, "fields": self.inferred_fields(values)});
        let lineage = Lineage::default();
        ContentType::propose(slug, "Example", definition, &lineage, self.field_types).map(Arc::new)
    }

    fn inferred_fields(&self, values: &Values) -> Vec<Value> {
        let mut fields = Vec::new();
        for (name, value) in values {
            let mut field = self.inferred_field(value);
            field["name"] = json!(name);
            fields.push(field);
        }
        fields
    }

    fn inferred_field(&self, value: &Value) -> Value {
        match value {
            Value::Bool(_) => json!({"type": "boolean"}),
            Value::Number(_) => json!({"type": "decimal"}),
            Value::String(_) if parse_decimal(value).is_some() => json!({"type": "decimal"}),
            Value::String(text) if self.is_time(text) => json!({"type": "date_time"}),
            Value::String(_) | Value::Null => json!({"type": "markdown"}),
            Value::Array(items) => {
                let of = self.inferred_field(items.first().unwrap_or(&Value::Null));
                json!({"type": "list", "settings": {"of": of}})
            }
            Value::Object(members) => {
                json!({"type": "object", "settings": {"fields": self.inferred_fields(members)}})
            }
        }
    }

    /// Only an expression tells a time from text. The other checks would pass over one.
    fn is_time(&self, text: &str) -> bool {
        let check = self.rule.definition.check.as_ref();
        check.is_some_and(|check| check.type_name == "expression")
            && text.parse::<Timestamp>().is_ok()
    }

    /// An example gives only the values that matter, and may break the fields' own constraints on
    /// purpose.
    fn entry(
        &self,
        key: &str,
        content_type: &Arc<ContentType>,
        patch: Patch,
        before: Option<&Entry>,
    ) -> Result<Entry, Vec<Fault>> {
        let empty = EntryDoc::default();
        let stored = before.and_then(|before| before.published.version.entry());
        let start = stored.map_or(&empty, |doc| doc);
        let (doc, faults) = patch.attempt(content_type, Some(start), None, &self.stamp);
        let published = Published::draft(Doc::Entry(Arc::new(doc)));
        let entry = Entry::new(key.into(), content_type.clone(), published);
        unless_faults(entry, faults)
    }
}
