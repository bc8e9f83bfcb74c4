//! The inputs for an entry's values, and for the records of its facts.

use fluentcms_core::hidden::REDIRECT;
use fluentcms_core::rules::Rule;
use fluentcms_core::schema::ContentType;
use fluentcms_engine::View;
use serde_json::{Map, Value, json};

use super::redirects;
use crate::failure::Failure;
use crate::form::{Control, Input, inputs_for};
use crate::show::text;

/// Each input carries the rules that name its field.
pub fn values_control(view: &View, content_type: &ContentType) -> Result<Control, Failure> {
    if *content_type.slug == *REDIRECT {
        return Ok(redirects::control());
    }
    let mut inputs = inputs_for(&content_type.fields);
    for (rule, _) in view.rules(Some(&content_type.slug))? {
        for input in &mut inputs {
            if rule.fields().contains(&input.name) {
                input.rules.push(reminder(rule));
            }
        }
    }
    Ok(Control::Group(inputs))
}

pub fn facts_control(content_type: &ContentType) -> Control {
    if !content_type.entity {
        return Control::Group(Vec::new());
    }
    let record = Control::Group(vec![
        Input::new("source", Control::Line),
        Input::new("owner", Control::Line),
        Input::new("valid_from", Control::Date),
        Input::new("valid_until", Control::Date),
        Input::new("confirm", Control::Flag).labelled("I have just verified it"),
    ]);
    let inputs = content_type
        .fields
        .iter()
        .map(|field| Input::new(&field.name, record.clone()).labelled(&text::field_label(field)));
    Control::Group(inputs.collect())
}

/// What was changed in the record of one fact.
pub fn record_patch(old: &Value, new: &Value) -> Map<String, Value> {
    let mut patch = Map::new();
    for key in ["source", "owner", "valid_from", "valid_until"] {
        if new[key] != old[key] {
            patch.insert(key.to_owned(), new[key].clone());
        }
    }
    if new["confirm"] == true {
        patch.insert("verified_at".to_owned(), json!("now"));
    }
    patch
}

pub fn reminder(rule: &Rule) -> String {
    let standing = if rule.is_enforced() { "Rule" } else { "Advice" };
    format!("{standing}: {}", rule.definition.text)
}
