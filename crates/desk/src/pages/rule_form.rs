//! The inputs that make up a rule, and the difference between their shape and a rule's.

use std::sync::Arc;

use fluentcms_core::check_types::CheckTypes;
use fluentcms_core::locale::{Locale, path_in};
use fluentcms_core::snapshot::Snapshot;
use serde_json::{Map, Value, json};

use crate::form::{Control, Input, Variants, settings_inputs};

const EXAMPLES_HELP: &str = "A rule with a check needs one that passes and one that fails.";
const EXAMPLES_HELP_WITH_LOCALES: &str = "A rule with a check needs one that passes and one that \
                                          fails, unless it checks translations.";
/// The check types that need no examples.
const ABOUT_TRANSLATIONS: [&str; 2] = ["translation_current", "translation_matches"];

pub fn for_routing_rule(site: &Snapshot, present: &Value) -> Vec<Input> {
    let routing = vec![
        Input::new("when", Control::Line).required().wide().help(
            "A CEL expression, such as: content_type == 'product' && fields == ['stock'], or: \
                 risk.level == 'high'",
        ),
        Input::new(
            "then",
            Control::choice(&["review", "block", "auto_publish"]),
        )
        .required()
        .help("Only an admin can publish a routing rule."),
        Input::new("approvals", Control::Number),
        Input::new("sample_percent", Control::Number)
            .help("The share of the items that a reviewer must read."),
        Input::new("not_by_author", Control::Flag).labelled("Not by its author"),
    ];
    vec![
        text(),
        Input::new("kind", Control::Hidden),
        Input::new("routing", Control::Group(routing)),
        scope(site, present, None),
        retired(),
    ]
}

pub fn for_content_rule(site: &Snapshot, present: &Value, check_types: &CheckTypes) -> Vec<Input> {
    let fields = Input::new("fields", Control::list(Control::choice(&field_names(site))))
        .help("With none, it applies to every field.");
    vec![
        text(),
        Input::new("kind", Control::choice(&["style", "fact", "structure"])).required(),
        Input::new("severity", Control::choice(&["block", "warn"]))
            .labelled("When it is broken")
            .help("It blocks, if you choose nothing."),
        Input::new("check", check(check_types.clone())),
        scope(site, present, Some(fields)),
        Input::new("examples", Control::list(example(example_fields(site))))
            .spread()
            .help(if site.locales().is_empty() {
                EXAMPLES_HELP
            } else {
                EXAMPLES_HELP_WITH_LOCALES
            }),
        retired(),
    ]
}

fn text() -> Input {
    Input::new("text", Control::Line)
        .labelled("The rule, in plain words")
        .required()
        .wide()
}

fn scope(site: &Snapshot, present: &Value, fields: Option<Input>) -> Input {
    let mut inputs = vec![types(site)];
    inputs.extend(fields);
    let codes: Vec<&str> = site.locales().all().iter().map(Locale::code).collect();
    if !codes.is_empty() || present["scope"]["locales"].is_array() {
        let locales = Input::new("locales", Control::list(Control::choice(&codes)));
        inputs.push(locales.help("With none, it applies in every locale."));
    }
    Input::new("scope", Control::Group(inputs))
}

/// The site's fields, and each localised one in each locale, as in `title@fr`.
fn example_fields(site: &Snapshot) -> Control {
    let mut names: Vec<String> = field_names(site).into_iter().map(str::to_owned).collect();
    for collection in site.collections() {
        for field in collection.content_type.localized_fields() {
            let others = site.locales().others().iter();
            names.extend(others.map(|locale| path_in(&field.name, locale.tag())));
        }
    }
    names.sort_unstable();
    names.dedup();
    Control::Choice(names)
}

fn types(site: &Snapshot) -> Input {
    let slugs: Vec<&str> = site
        .collections()
        .map(|collection| &*collection.content_type.slug)
        .collect();
    Input::new("types", Control::list(Control::choice(&slugs)))
        .help("With none, it applies to every type.")
}

fn retired() -> Input {
    Input::new("retired", Control::Flag).help("A retired rule no longer applies.")
}

fn field_names(site: &Snapshot) -> Vec<&str> {
    let mut names: Vec<&str> = site
        .collections()
        .flat_map(|collection| &collection.content_type.fields)
        .map(|field| field.name.as_str())
        .collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// `field` chooses among the site's fields.
fn example(field: Control) -> Control {
    let row = vec![
        Input::new("field", field),
        Input::new("before", Control::Line).labelled("Published value, if it matters"),
        Input::new("value", Control::Prose { markdown: false }),
    ];
    let facts_help = r#"For checks on sources and age, such as {"price": {"source": "List"}}"#;
    let entries_help =
        r#"Entities that it refers to, such as [{"type": "product", "key": "mug", "values": {}}]"#;
    Control::Group(vec![
        Input::new("passes", Control::YesNo)
            .labelled("Should it pass?")
            .required(),
        Input::new("values", Control::list(Control::Group(row))).spread(),
        Input::new("facts", Control::Json).folded().help(facts_help),
        Input::new("entries", Control::Json)
            .folded()
            .help(entries_help),
    ])
}

fn check(check_types: CheckTypes) -> Control {
    Control::Variants(Variants {
        tag: "type",
        additions: Vec::new(),
        inputs: Arc::new(move |name| check_inputs(&check_types, name)),
    })
}

fn check_names(check_types: &CheckTypes) -> Vec<String> {
    check_types
        .all()
        .map(|check_type| check_type.name().to_owned())
        .collect()
}

fn check_inputs(check_types: &CheckTypes, name: &str) -> Vec<Input> {
    let choice = Input::new("type", Control::Choice(check_names(check_types)))
        .labelled("Check")
        .wide();
    let Some(chosen) = check_types.get(name) else {
        return vec![choice.help("With no check, the rule is advice that agents read.")];
    };
    let settings = Control::Group(settings_inputs(&chosen.settings_schema()));
    vec![
        choice.help(chosen.summary()),
        Input::new("settings", settings),
    ]
}

/// Each example's values become a list of `{field, value, before}`.
pub fn to_form(mut rule: Value) -> Value {
    if let Some(Value::Array(examples)) = rule.get_mut("examples") {
        for example in examples.iter_mut().filter_map(Value::as_object_mut) {
            values_to_rows(example);
        }
    }
    rule
}

pub fn from_form(mut rule: Value) -> Value {
    let needs_none = rule["check"].is_null()
        || ABOUT_TRANSLATIONS
            .iter()
            .any(|name| rule["check"]["type"] == *name);
    if let Some(Value::Array(examples)) = rule.get_mut("examples") {
        for example in examples.iter_mut().filter_map(Value::as_object_mut) {
            rows_to_values(example);
        }
        // The form offers two examples, which a rule that needs none leaves blank.
        if needs_none {
            examples.retain(has_a_value);
        }
    }
    rule
}

fn values_to_rows(example: &mut Map<String, Value>) {
    let values = take_object(example, "values");
    let before = take_object(example, "before");
    let mut rows = Vec::new();
    for (name, value) in &values {
        rows.push(json!({"field": name, "value": value, "before": before.get(name)}));
    }
    // A field that the example leaves out keeps its published value.
    for (name, value) in &before {
        if !values.contains_key(name) {
            rows.push(json!({"field": name, "value": value, "before": value}));
        }
    }
    example.insert("values".to_owned(), Value::Array(rows));
}

fn take_object(holder: &mut Map<String, Value>, key: &str) -> Map<String, Value> {
    match holder.shift_remove(key) {
        Some(Value::Object(members)) => members,
        _ => Map::new(),
    }
}

fn rows_to_values(example: &mut Map<String, Value>) {
    let mut values = Map::new();
    let mut before = Map::new();
    if let Some(Value::Array(rows)) = example.get("values") {
        for row in rows {
            if let Some(name) = row["field"].as_str() {
                values.insert(name.to_owned(), row["value"].clone());
                before.insert(name.to_owned(), row["before"].clone());
            }
        }
    }
    before.retain(|_, value| !value.is_null());
    example.insert("values".to_owned(), Value::Object(values));
    if !before.is_empty() {
        example.insert("before".to_owned(), Value::Object(before));
    }
}

fn has_a_value(example: &Value) -> bool {
    example["values"]
        .as_object()
        .is_some_and(|values| values.values().any(|value| !value.is_null()))
}
