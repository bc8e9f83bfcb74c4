//! TypeScript types for what one site delivers.

use fluentcms_core::snapshot::Snapshot;
use serde_json::{Value, json};

use crate::shapes::{REFERENCE, components, entry_name};

const PAGE: &str = "export interface Page<Entry> {\n  items: Entry[];\n  total: number;\n  next_cursor: string | null;\n}\n";

pub fn typescript(site: &Snapshot) -> String {
    let mut text =
        "// Made by `fluentcms typescript`. Run it again when a content type changes.\n\n"
            .to_owned();
    for (name, schema) in components(site, true) {
        text += &format!(
            "{}export interface {name} {}\n\n",
            comment(&schema, ""),
            type_of(&schema, "")
        );
    }
    let slugs = site
        .collections()
        .map(|collection| &collection.content_type.slug);
    let by_slug: String = slugs
        .map(|slug| format!("  {}: {};\n", json!(slug), entry_name(slug)))
        .collect();
    format!("{text}export interface Entries {{\n{by_slug}}}\n\n{PAGE}")
}

fn comment(schema: &Value, indent: &str) -> String {
    let on_one_line = |text: &str| {
        text.split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace("*/", "* /")
    };
    schema["description"]
        .as_str()
        .map(|text| format!("{indent}/** {} */\n", on_one_line(text)))
        .unwrap_or_default()
}

fn type_of(schema: &Value, indent: &str) -> String {
    let union = |options: &[Value], each: &dyn Fn(&Value) -> String| {
        options.iter().map(each).collect::<Vec<_>>().join(" | ")
    };
    if let Some(reference) = schema["$ref"].as_str() {
        return reference.trim_start_matches(REFERENCE).to_owned();
    }
    match (
        schema.get("const"),
        schema["enum"].as_array(),
        schema["anyOf"].as_array(),
        &schema["type"],
    ) {
        (Some(only), ..) => only.to_string(),
        (_, Some(options), ..) => union(options, &Value::to_string),
        (_, _, Some(options), _) => union(options, &|option| type_of(option, indent)),
        (.., Value::Array(kinds)) => union(kinds, &|kind| type_of(&json!({"type": kind}), indent)),
        (.., kind) => match kind.as_str() {
            Some("array") => format!("Array<{}>", type_of(&schema["items"], indent)),
            Some("object") => members(schema, indent),
            Some("integer") => "number".to_owned(),
            Some(plain @ ("string" | "number" | "boolean" | "null")) => plain.to_owned(),
            _ => "unknown".to_owned(),
        },
    }
}

fn members(schema: &Value, indent: &str) -> String {
    let inner = format!("{indent}  ");
    let member = |(name, member): (&String, &Value)| {
        let mark = if schema["required"]
            .as_array()
            .is_some_and(|required| required.contains(&json!(name)))
        {
            ""
        } else {
            "?"
        };
        format!(
            "{}{inner}{name}{mark}: {};\n",
            comment(member, &inner),
            type_of(member, &inner)
        )
    };
    format!(
        "{{\n{}{indent}}}",
        schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(member)
            .collect::<String>()
    )
}
