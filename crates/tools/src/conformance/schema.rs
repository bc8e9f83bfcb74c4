//! Holds an input schema to what a model needs and what the strictest clients accept.

use fluentcms_core::fault::{child_path, quote};
use serde_json::Value;

use super::is_snake_case;

const REFUSED_KEYWORDS: [&str; 7] = [
    "$ref", "$defs", "$schema", "oneOf", "anyOf", "allOf", "format",
];

pub fn check(schema: &Value) -> Vec<String> {
    let mut problems = Vec::new();
    if schema["type"] != "object" || !schema["properties"].is_object() {
        problems.push("Take the arguments as a struct with named fields.".to_owned());
    }
    if let Err(error) = jsonschema::validator_for(schema) {
        problems.push(format!("The input schema is not valid: {error}"));
    }
    let names = schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(|arguments| arguments.keys());
    problems.extend(
        names
            .filter(|name| !is_snake_case(name))
            .map(|name| format!("Write `{name}` in snake_case.")),
    );
    visit(schema, "", &mut problems);
    problems
}

fn visit(schema: &Value, path: &str, problems: &mut Vec<String>) {
    let place = if path.is_empty() {
        "the input schema".to_owned()
    } else {
        format!("`{path}`")
    };
    for keyword in REFUSED_KEYWORDS
        .into_iter()
        .filter(|keyword| schema.get(keyword).is_some())
    {
        problems.push(format!(
            "Some clients refuse `{keyword}`: remove it from {place}."
        ));
    }
    if schema["type"].is_array() {
        problems.push(format!(
            "Some clients refuse a list of types: give {place} one."
        ));
    }
    if schema["type"] == "array" && !schema["items"].is_object() {
        problems.push(format!(
            "Some clients refuse an array without `items`: add it to {place}."
        ));
    }
    if schema["properties"].is_object() && schema["additionalProperties"] != false {
        problems.push(format!("Set `additionalProperties` to false in {place}."));
    }
    problems.extend(
        invalid_examples(schema)
            .map(|example| format!("The example {example} does not fit {place}.")),
    );

    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let path = child_path(path, name);
        if property["description"]
            .as_str()
            .is_none_or(|text| text.trim().is_empty())
        {
            problems.push(format!("Describe `{path}` with a doc comment."));
        }
        visit(property, &path, problems);
    }
    for (keyword, inner_path) in [
        ("items", format!("{path}[]")),
        ("additionalProperties", child_path(path, "*")),
    ] {
        if schema[keyword].is_object() {
            visit(&schema[keyword], &inner_path, problems);
        }
    }
}

fn invalid_examples(schema: &Value) -> impl Iterator<Item = String> {
    let fits = |example: &Value| {
        jsonschema::validator_for(schema).is_ok_and(|validator| validator.is_valid(example))
    };
    schema["examples"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(move |example| !fits(example))
        .map(quote)
}
