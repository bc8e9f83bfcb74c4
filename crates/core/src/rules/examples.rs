//! Runs a rule's own examples, which must show that it passes what it should and fails what it should.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::apply::edit_between;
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

impl Bench<'_> {
    /// The faults of the examples, read under the types of `site`, and the questions that leave some unjudged.
    pub fn try_examples(
        &self,
        rule: &Rule,
        site: &Snapshot,
        field_types: &FieldTypes,
    ) -> (Vec<Fault>, Vec<Question>) {
        let (mut faults, mut questions, examples) =
            (Vec::new(), Vec::new(), &rule.definition.examples);
        if rule.definition.check.is_none() || rule.definition.retired {
            return (faults, questions);
        }
        if ![true, false]
            .iter()
            .all(|passes| examples.iter().any(|example| example.passes == *passes))
        {
            let message = "A rule with a check needs an example that passes and one that fails, such as [{\"values\": \
                           {\"body\": \"…\"}, \"passes\": false}, {\"values\": {\"body\": \"…\"}, \"passes\": true}].";
            faults.push(Fault::of(Code::RuleExampleFailed, message).at("rule.examples"));
        }
        for (index, example) in examples.iter().enumerate() {
            let path = format!("rule.examples[{index}]");
            let message = match self
                .run_example(rule, example, site, field_types)
                .as_deref()
            {
                Err(found) => {
                    format!(
                        "cannot be read: {}",
                        found
                            .iter()
                            .map(|each| &*each.message)
                            .collect::<Vec<_>>()
                            .join(" ")
                    )
                }
                Ok(found) if found.iter().any(|violation| violation.question.is_some()) => {
                    questions.extend(
                        found
                            .iter()
                            .filter_map(|violation| violation.question.clone()),
                    );
                    continue;
                }
                Ok([]) if !example.passes => {
                    "should fail, but the check lets it through. Change one of them.".to_owned()
                }
                Ok([first, ..]) if example.passes => {
                    format!("should pass, but the check says: {}", first.message)
                }
                Ok(_) => continue,
            };
            faults.push(Fault::of(Code::RuleExampleFailed, format!("`{path}` {message}")).at(path));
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
        let stamp = Stamp {
            sources: Vec::new(),
            at: self.now,
            now: self.now,
        };
        let mut site = site.clone();
        let mut referred = Vec::new();
        for given in &example.entries {
            let siblings = example
                .entries
                .iter()
                .filter(|each| each.slug == given.slug)
                .flat_map(|each| each.values.clone());
            let content_type = match site.content_type(&given.slug) {
                Some(real) => real.clone(),
                None => {
                    let inferred = infer(&given.slug, &siblings.collect(), field_types)?;
                    site = site.with(
                        0,
                        vec![(
                            ItemId::Schema(inferred.slug.clone()),
                            Some(Published::draft(Doc::Schema(inferred.clone()))),
                        )],
                    );
                    inferred
                }
            };
            let entry = entry(
                &given.key,
                &content_type,
                Patch {
                    values: given.values.clone(),
                    ..Patch::default()
                },
                None,
                &stamp,
            )?;
            site = site.with(
                0,
                vec![(
                    ItemId::Entry(entry.id.clone()),
                    Some(entry.published.clone()),
                )],
            );
            referred.push(entry);
        }
        let content_type = subject_type(rule, example, &site, field_types)?;
        let before = example
            .before
            .clone()
            .map(|values| {
                entry(
                    "example",
                    &content_type,
                    Patch {
                        values,
                        ..Patch::default()
                    },
                    None,
                    &stamp,
                )
            })
            .transpose()?;
        let patch = Patch {
            values: example.values.clone(),
            facts: example.facts.clone().unwrap_or_default(),
            ..Patch::default()
        };
        let after = entry("example", &content_type, patch, before.as_ref(), &stamp)?;
        let edit = edit_between(before.as_ref(), &after, self.initiator);
        Ok(self.violations(
            (rule, 0),
            &after,
            &edit,
            &site,
            &referred.iter().collect::<Vec<_>>(),
        ))
    }
}

/// The first type in the rule's scope that has the example's fields. With no type at hand, one is made up from them.
fn subject_type(
    rule: &Rule,
    example: &Example,
    site: &Snapshot,
    field_types: &FieldTypes,
) -> Result<Arc<ContentType>, Vec<Fault>> {
    let real: Vec<_> = rule
        .types()
        .iter()
        .filter_map(|slug| site.content_type(slug))
        .collect();
    let fitting = real
        .iter()
        .find(|each| example.values.keys().all(|name| each.field(name).is_some()));
    if let Some(real) = fitting.or(real.first()) {
        return Ok((*real).clone());
    }
    let named = rule.fields().iter().map(|name| (name.clone(), json!("")));
    let given = example
        .before
        .iter()
        .flatten()
        .chain(&example.values)
        .filter(|(_, value)| !value.is_null());
    let unset = example.values.keys().map(|name| (name.clone(), json!("")));
    let values = named
        .chain(unset)
        .chain(given.map(|(name, value)| (name.clone(), value.clone())))
        .collect();
    infer(
        rule.types().first().map_or("example", String::as_str),
        &values,
        field_types,
    )
}

fn infer(
    slug: &str,
    values: &Values,
    field_types: &FieldTypes,
) -> Result<Arc<ContentType>, Vec<Fault>> {
    let definition = json!({"entity": true, "fields": inferred_fields(values)});
    ContentType::propose(
        slug,
        "Example",
        definition,
        &Lineage::default(),
        field_types,
    )
    .map(Arc::new)
}

fn inferred_fields(values: &Values) -> Value {
    let field = |(name, value): (&String, &Value)| {
        let mut field = inferred_field(value);
        field["name"] = json!(name);
        field
    };
    values.iter().map(field).collect()
}

fn inferred_field(value: &Value) -> Value {
    match value {
        Value::Bool(_) => json!({"type": "boolean"}),
        Value::Number(_) => json!({"type": "decimal"}),
        Value::String(_) if parse_decimal(value).is_some() => json!({"type": "decimal"}),
        Value::String(_) | Value::Null => json!({"type": "markdown"}),
        Value::Array(items) => {
            json!({"type": "list", "settings": {"of": inferred_field(items.first().unwrap_or(&Value::Null))}})
        }
        Value::Object(members) => {
            json!({"type": "object", "settings": {"fields": inferred_fields(members)}})
        }
    }
}

/// An example gives only the values that matter, and may break the fields' own constraints on purpose.
fn entry(
    key: &str,
    content_type: &Arc<ContentType>,
    patch: Patch,
    before: Option<&Entry>,
    stamp: &Stamp,
) -> Result<Entry, Vec<Fault>> {
    let empty = EntryDoc::default();
    let start = before
        .and_then(|before| before.published.version.entry())
        .map_or(&empty, |doc| doc);
    let (doc, faults) = patch.attempt(content_type, Some(start), None, stamp);
    unless_faults(
        Entry::new(
            key.into(),
            content_type.clone(),
            Published::draft(Doc::Entry(Arc::new(doc))),
        ),
        faults,
    )
}
