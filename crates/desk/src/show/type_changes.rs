//! A change to a content type, said in words.

use fluentcms_core::proposal::Change;
use serde_json::Value;

use super::values::compact;

/// Backticks set names apart.
pub fn sentence(change: &Change) -> String {
    let Some(mut rest) = change.path.strip_prefix("fields") else {
        return about_type(change);
    };
    // After each `fields` or `blocks` comes a name, which could itself be any word.
    let mut names = Vec::new();
    while let Some(named) = rest.strip_prefix('.') {
        let (name, more) = named.split_at(named.find('.').unwrap_or(named.len()));
        names.push(name);
        let more = more.trim_start_matches(".settings.of");
        let deeper = more
            .strip_prefix(".settings.fields")
            .or_else(|| more.strip_prefix(".settings.blocks"));
        let Some(deeper) = deeper else {
            let attribute = more.trim_start_matches(".settings").trim_start_matches('.');
            return about_field(&names.join("."), attribute, change);
        };
        rest = deeper;
    }
    about_members(&names.join("."), change)
}

fn about_type(change: &Change) -> String {
    if change.path == "retired" && change.after == true {
        return "It is retired, and can no longer be used.".to_owned();
    }
    if change.path == "retired" {
        return "It is no longer retired.".to_owned();
    }
    if change.path != "entity" {
        return setting(&format!("Its {}", change.path.replace('_', " ")), change);
    }
    if change.after == true {
        "It is an entity: its values are facts that other entries can quote.".to_owned()
    } else {
        "It is not an entity.".to_owned()
    }
}

/// A change to a whole list of fields or blocks.
fn about_members(holder: &str, change: &Change) -> String {
    if change.before.is_array()
        && let Value::Array(order) = &change.after
        && order.iter().all(Value::is_string)
    {
        let names: Vec<&str> = order.iter().filter_map(Value::as_str).collect();
        return format!("The fields are put in this order: {}.", names.join(", "));
    }
    setting(&format!("What `{holder}` holds"), change)
}

fn about_field(name: &str, attribute: &str, change: &Change) -> String {
    let old = compact(&change.before);
    let new = compact(&change.after);
    let is_on = change.after == true;
    match attribute {
        "" if change.before.is_null() => format!("Adds `{name}`: {}.", described(&change.after)),
        "" if change.after.is_null() => {
            format!("Removes `{name}`. Its values are no longer delivered, and return on a revert.")
        }
        "name" => format!("Renames `{old}` to `{new}`, keeping its values."),
        "type" => format!("Changes `{name}` from {old} to {new}, converting its values."),
        "use" if change.after.is_null() => {
            format!("`{name}` no longer uses the component `{old}`.")
        }
        "use" => format!("`{name}` now uses the component `{new}`."),
        "private" if is_on => format!("Makes `{name}` private, so that it is no longer delivered."),
        "private" => format!("Makes `{name}` public: its values will be delivered to anyone."),
        "localized" if is_on => {
            format!("`{name}` is now localised: it has a value in each locale.")
        }
        "localized" => {
            format!("`{name}` is now shared by every locale. Its translations are kept, unread.")
        }
        "required" | "unique" if is_on => format!("`{name}` is now {attribute}."),
        "required" | "unique" => format!("`{name}` is no longer {attribute}."),
        _ => {
            let subject = format!("The {} of `{name}`", attribute.replace('_', " "));
            setting(&subject, change)
        }
    }
}

fn setting(subject: &str, change: &Change) -> String {
    let Change { before, after, .. } = change;
    if before.is_null() {
        format!("{subject} is set to {after}.")
    } else if after.is_null() {
        format!("{subject}, {before}, is removed.")
    } else {
        format!("{subject} changes from {before} to {after}.")
    }
}

/// A field's definition in a phrase.
pub fn described(field: &Value) -> String {
    let mut parts = vec![field["type"].as_str().unwrap_or("block").replace('_', " ")];
    for holder in [field, &field["settings"]] {
        let Some(attributes) = holder.as_object() else {
            continue;
        };
        for (key, value) in attributes {
            if !matches!(key.as_str(), "name" | "type" | "settings") {
                parts.push(described_attribute(key, value));
            }
        }
    }
    parts.join(", ")
}

fn described_attribute(key: &str, value: &Value) -> String {
    match (key, value) {
        ("of", _) => format!("of ({})", described(value)),
        ("fields" | "blocks", Value::Array(members)) => {
            let members: Vec<String> = members
                .iter()
                .map(|member| format!("`{}` ({})", compact(&member["name"]), described(member)))
                .collect();
            format!("with {}", members.join(", "))
        }
        ("use", _) => format!("uses `{}`", compact(value)),
        ("targets", Value::Array(slugs)) => {
            let slugs: Vec<String> = slugs.iter().map(compact).collect();
            format!("to {}", slugs.join(" or "))
        }
        ("localized", Value::Bool(true)) => "localised".to_owned(),
        ("required" | "unique" | "private" | "integer", Value::Bool(true)) => key.to_owned(),
        _ => format!("{} {value}", key.replace('_', " ")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_kind_of_change_has_its_sentence() {
        for (path, before, after, expected) in [
            (
                "fields.type",
                json!(null),
                json!({"name": "type", "type": "text", "required": true}),
                "Adds `type`: text, required.",
            ),
            (
                "fields.headline.name",
                json!("title"),
                json!("headline"),
                "Renames `title` to `headline`, keeping its values.",
            ),
            (
                "fields.seo.settings.fields.cost.private",
                json!(true),
                json!(null),
                "Makes `seo.cost` public: its values will be delivered to anyone.",
            ),
            (
                "fields.tags.settings.of.settings.max_length",
                json!(5),
                json!(9),
                "The max length of `tags` changes from 5 to 9.",
            ),
            (
                "fields",
                json!(["a", "b"]),
                json!(["b", "a"]),
                "The fields are put in this order: b, a.",
            ),
        ] {
            let change = Change {
                path: path.to_owned(),
                before,
                after,
                fact: None,
            };
            assert_eq!(sentence(&change), expected);
        }
    }
}
