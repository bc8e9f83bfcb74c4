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
    for (name, _) in properties(schema) {
        if !is_snake_case(name) {
            problems.push(format!("Write `{name}` in snake_case."));
        }
    }
    visit(schema, "", &mut problems);
    problems
}

fn visit(schema: &Value, path: &str, problems: &mut Vec<String>) {
    if path.is_empty() {
        check_keywords(schema, "the input schema", problems);
    } else {
        check_keywords(schema, &format!("`{path}`"), problems);
    }
    for (name, property) in properties(schema) {
        let path = child_path(path, name);
        let description = property["description"].as_str().unwrap_or_default();
        if description.trim().is_empty() {
            problems.push(format!("Describe `{path}` with a doc comment."));
        }
        visit(property, &path, problems);
    }
    if schema["items"].is_object() {
        visit(&schema["items"], &format!("{path}[]"), problems);
    }
    let others = &schema["additionalProperties"];
    if others.is_object() {
        visit(others, &child_path(path, "*"), problems);
    }
}

fn check_keywords(schema: &Value, place: &str, problems: &mut Vec<String>) {
    for keyword in REFUSED_KEYWORDS {
        if schema.get(keyword).is_some() {
            problems.push(format!(
                "Some clients refuse `{keyword}`: remove it from {place}."
            ));
        }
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
    for example in schema["examples"].as_array().into_iter().flatten() {
        let validator = jsonschema::validator_for(schema);
        if !validator.is_ok_and(|validator| validator.is_valid(example)) {
            let example = quote(example);
            problems.push(format!("The example {example} does not fit {place}."));
        }
    }
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}
