//! TypeScript for one site: the types of what it delivers, and a client that reads it.

mod model;
mod routes;

use fluentcms_core::snapshot::Snapshot;
use serde_json::{Value, json};

pub(crate) use self::routes::{client_file, types_file};
use crate::shapes::{REFERENCE, components, entry_name, locale};

/// What the generated file starts with.
pub const TYPESCRIPT_HEADING: &str =
    "// Made by `fluentcms typescript`. Run it again when a content type changes.\n\n";
/// The same for every site.
const CLIENT: [&str; 3] = [
    include_str!("entries.ts"),
    include_str!("queries.ts"),
    include_str!("client.ts"),
];
const PAGE: &str = "\
export interface Page<Entry> {
  items: Entry[];
  total: number;
  next_cursor: string | null;
}
";

const RESOLVED: &str = "\
/** What /api/v1/resolve gives. */
export type Resolved =
  | { entry: Entries[keyof Entries] }
  | { redirect: { to: string; status: number } };
";

const RESOLVED_IN_LOCALE: &str = "\
/** What /api/v1/resolve gives. */
export type Resolved =
  | { entry: Entries[keyof Entries]; locale: Locale; alternates: Partial<Record<Locale, string>> }
  | { redirect: { to: string; status: number } };
";

pub fn typescript(site: &Snapshot) -> String {
    let mut text = TYPESCRIPT_HEADING.to_owned();
    for (name, schema) in components(site, true) {
        text += &comment(schema["description"].as_str(), "");
        text += &format!("export interface {name} {}\n\n", type_of(&schema, ""));
    }
    text += "export interface Entries {\n";
    for collection in site.collections() {
        let slug = &collection.content_type.slug;
        text += &format!("  {}: {};\n", json!(slug), entry_name(slug));
    }
    text = text + "}\n\n" + PAGE + "\n";
    let Some(locale) = locale(site) else {
        return text + RESOLVED;
    };
    text += &format!("export type Locale = {};\n\n", type_of(&locale, ""));
    text + RESOLVED_IN_LOCALE
}

/// The types, followed by a client.
pub fn typescript_client(site: &Snapshot) -> String {
    let mut text = typescript(site);
    if site.locales().is_empty() {
        text += "\nexport type Locale = never;\n";
    }
    text += "\n";
    text += &model::model(site);
    for part in CLIENT {
        text += "\n";
        text += part;
    }
    text
}

fn comment(description: Option<&str>, indent: &str) -> String {
    let Some(description) = description else {
        return String::new();
    };
    let words: Vec<&str> = description.split_whitespace().collect();
    // A compiler obeys tags such as `@ts-expect-error` and `@internal`.
    let line = words.join(" ").replace("*/", "* /").replace('@', "&#64;");
    format!("{indent}/** {line} */\n")
}

fn type_of(schema: &Value, indent: &str) -> String {
    if let Some(reference) = schema["$ref"].as_str() {
        return reference.trim_start_matches(REFERENCE).to_owned();
    }
    if let Some(only) = schema.get("const") {
        return only.to_string();
    }
    if let Some(options) = schema["enum"].as_array() {
        return union(options, &Value::to_string);
    }
    if let Some(options) = schema["anyOf"].as_array() {
        return union(options, &|option| type_of(option, indent));
    }
    if let Some(parts) = schema["allOf"].as_array() {
        let types: Vec<String> = parts.iter().map(|part| type_of(part, indent)).collect();
        return format!("({})", types.join(" & "));
    }
    if let Some(names) = schema["type"].as_array() {
        return union(names, &|name| type_of(&json!({"type": name}), indent));
    }
    match schema["type"].as_str() {
        Some("array") => format!("Array<{}>", type_of(&schema["items"], indent)),
        Some("object") if schema["additionalProperties"].is_object() => {
            format!(
                "Record<string, {}>",
                type_of(&schema["additionalProperties"], indent)
            )
        }
        Some("object") => members(schema, indent),
        Some("integer") => "number".to_owned(),
        Some(plain @ ("string" | "number" | "boolean" | "null")) => plain.to_owned(),
        _ => "unknown".to_owned(),
    }
}

fn union(options: &[Value], type_of_option: &dyn Fn(&Value) -> String) -> String {
    let types: Vec<String> = options.iter().map(type_of_option).collect();
    types.join(" | ")
}

fn members(schema: &Value, indent: &str) -> String {
    let inner = format!("{indent}  ");
    let required = schema["required"].as_array();
    let mut text = "{\n".to_owned();
    for (name, member) in schema["properties"].as_object().into_iter().flatten() {
        let is_required = required.is_some_and(|names| names.contains(&json!(name)));
        let mark = if is_required { "" } else { "?" };
        text += &comment(member["description"].as_str(), &inner);
        text += &format!("{inner}{name}{mark}: {};\n", type_of(member, &inner));
    }
    text + indent + "}"
}
