//! The inputs that make up a rule, and the difference between their shape and a rule's.

use std::sync::Arc;

use fluentcms_core::check_types::CheckTypes;
use fluentcms_core::snapshot::Snapshot;
use serde_json::{Map, Value, json};

use crate::form::{Control, Input, Variants, settings_inputs};
use crate::show::values::spelled;

pub fn control(site: &Snapshot, check_types: &CheckTypes, is_routing: bool) -> Control {
    let text = Input::new("text", Control::Line)
        .labelled("The rule, in plain words")
        .required()
        .wide();
    let slugs: Vec<&str> = site
        .collections()
        .map(|each| &*each.content_type.slug)
        .collect();
    let types = Input::new("types", Control::list(Control::choice(&slugs)))
        .help("With none, it applies to every type.");
    let retired = Input::new("retired", Control::Flag).help("A retired rule no longer applies.");
    if is_routing {
        let routing = vec![
            Input::new("when", Control::Line).required().wide().help(
                "A CEL expression, such as: content_type == 'product' && fields == ['stock']",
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
        let scope = Input::new("scope", Control::Group(vec![types]));
        return Control::Group(vec![
            text,
            Input::new("kind", Control::Hidden),
            Input::new("routing", Control::Group(routing)),
            scope,
            retired,
        ]);
    }
    let mut names: Vec<&str> = site
        .collections()
        .flat_map(|each| &each.content_type.fields)
        .map(|field| field.name.as_str())
        .collect();
    names.sort_unstable();
    names.dedup();
    let fields = Input::new("fields", Control::list(Control::choice(&names)))
        .help("With none, it applies to every field.");
    let value = vec![
        Input::new("field", Control::choice(&names)),
        Input::new("before", Control::Line).labelled("Published value, if it matters"),
        Input::new("value", Control::Prose { markdown: false }),
    ];
    let example = vec![
        Input::new("passes", Control::YesNo).labelled("Should it pass?").required(),
        Input::new("values", Control::list(Control::Group(value))),
        Input::new("facts", Control::Json)
            .folded()
            .help("For checks on sources and age, such as {\"price\": {\"source\": \"List\"}}"),
        Input::new("entries", Control::Json)
            .folded()
            .help("Entities that it refers to, such as [{\"type\": \"product\", \"key\": \"mug\", \"values\": {}}]"),
    ];
    Control::Group(vec![
        text,
        Input::new("kind", Control::choice(&["style", "fact", "structure"])).required(),
        Input::new("severity", Control::choice(&["block", "warn"]))
            .labelled("When it is broken")
            .help("It blocks, if you choose nothing."),
        Input::new("check", check(check_types.clone())),
        Input::new("scope", Control::Group(vec![types, fields])),
        Input::new("examples", Control::list(Control::Group(example)))
            .help("A rule with a check needs one that passes and one that fails."),
        retired,
    ])
}

fn check(check_types: CheckTypes) -> Control {
    let options: Vec<String> = check_types
        .all()
        .map(|each| each.name().to_owned())
        .collect();
    let kind = Input::new("type", Control::Choice(options.clone()))
        .labelled("Check")
        .wide();
    let inputs = move |name: &str| match check_types.get(name) {
        Some(chosen) => vec![
            kind.clone().help(chosen.summary()),
            Input::new(
                "settings",
                Control::Group(settings_inputs(&chosen.settings_schema())),
            ),
        ],
        None => vec![
            kind.clone()
                .help("With no check, the rule is advice that agents read."),
        ],
    };
    Control::Variants(Variants {
        tag: "type",
        options,
        inputs: Arc::new(inputs),
    })
}

fn examples(rule: &mut Value) -> impl Iterator<Item = &mut Map<String, Value>> {
    rule.get_mut("examples")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .filter_map(Value::as_object_mut)
}

/// Each example's values become a list of `{field, value, before}`.
pub fn to_form(mut rule: Value) -> Value {
    for example in examples(&mut rule) {
        let [values, before] =
            ["values", "before"].map(|key| example.shift_remove(key).unwrap_or_default());
        let only_before = before
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| values.get(name).is_none());
        let row = |(name, value): (&String, &Value)| json!({"field": name, "value": value, "before": before[name]});
        example.insert(
            "values".to_owned(),
            values
                .as_object()
                .into_iter()
                .flatten()
                .chain(only_before)
                .map(row)
                .collect(),
        );
    }
    rule
}

pub fn from_form(mut rule: Value) -> Value {
    for example in examples(&mut rule) {
        let rows = example
            .get("values")
            .and_then(Value::as_array)
            .cloned()
            .unwrap_or_default();
        let side = |key: &str| {
            rows.iter()
                .filter(|row| row["field"].is_string())
                .map(|row| (spelled(&row["field"]), row[key].clone()))
                .collect::<Map<_, _>>()
        };
        let before: Map<_, _> = side("before")
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .collect();
        example.insert("values".to_owned(), side("value").into());
        example.extend((!before.is_empty()).then(|| ("before".to_owned(), before.into())));
    }
    // The form offers two examples, which advice leaves blank.
    if let (true, Some(Value::Array(examples))) =
        (rule["check"].is_null(), rule.get_mut("examples"))
    {
        examples.retain(|example| {
            example["values"]
                .as_object()
                .is_some_and(|values| values.values().any(|value| !value.is_null()))
        });
    }
    rule
}
