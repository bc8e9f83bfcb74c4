//! Builds a schema's validator under the cheapest draft that gives it the same meaning.
//!
//! `jsonschema` always checks a schema against its draft's meta-schema, which each process must
//! compile first. That of draft 7 is much smaller than that of 2020-12.

use jsonschema::Validator;
use serde_json::Value;

/// The keywords that hold no schema, and that mean the same in both drafts.
const UNCHANGED: [&str; 11] = [
    "type",
    "description",
    "examples",
    "required",
    "enum",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
];

pub fn validator(schema: &Value) -> Result<Validator, String> {
    // The builder is generic, and would compile every keyword again in this crate.
    let built = if is_also_draft_7(schema) {
        jsonschema::draft7::new(schema)
    } else {
        jsonschema::draft202012::new(schema)
    };
    built.map_err(|error| error.to_string())
}

fn is_also_draft_7(schema: &Value) -> bool {
    let Some(keywords) = schema.as_object() else {
        return schema.is_boolean();
    };
    keywords
        .iter()
        .all(|(keyword, value)| match keyword.as_str() {
            "items" | "additionalProperties" => is_also_draft_7(value),
            "properties" => value
                .as_object()
                .is_some_and(|properties| properties.values().all(is_also_draft_7)),
            other => UNCHANGED.contains(&other),
        })
}
