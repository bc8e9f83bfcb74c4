//! A change to a content type, said in words.

use fluentcms_core::proposal::Change;
use serde_json::Value;

/// Backticks set names apart.
pub fn sentence(
    Change {
        path,
        before,
        after,
        ..
    }: &Change,
) -> String {
    let Some(inner) = path.strip_prefix("fields") else {
        return match (path.as_str(), after) {
            ("entity", Value::Bool(true)) => {
                "It is an entity: its values are facts that other entries can quote.".to_owned()
            }
            ("entity", _) => "It is not an entity.".to_owned(),
            _ => setting(&format!("Its {}", path.replace('_', " ")), before, after),
        };
    };
    // After each `fields` or `blocks` comes a name, which could itself be any word.
    let (mut names, mut rest) = (Vec::new(), inner);
    while let Some(named) = rest.strip_prefix('.') {
        let (name, more) = named.split_at(named.find('.').unwrap_or(named.len()));
        names.push(name);
        let more = more.trim_start_matches(".settings.of");
        match [".settings.fields", ".settings.blocks"]
            .iter()
            .find_map(|deeper| more.strip_prefix(deeper))
        {
            Some(deeper) => rest = deeper,
            None => {
                return about_field(
                    &names.join("."),
                    more.trim_start_matches(".settings").trim_start_matches('.'),
                    before,
                    after,
                );
            }
        }
    }
    match (before, after) {
        (Value::Array(_), Value::Array(order)) if order.iter().all(Value::is_string) => {
            format!(
                "The fields are put in this order: {}.",
                order
                    .iter()
                    .filter_map(Value::as_str)
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        _ => setting(&format!("What `{}` holds", names.join(".")), before, after),
    }
}

fn about_field(name: &str, attribute: &str, before: &Value, after: &Value) -> String {
    let is_on = *after == true;
    match attribute {
        "" if before.is_null() => format!("Adds `{name}`: {}.", described(after)),
        "" if after.is_null() => {
            format!("Removes `{name}`. Its values are no longer delivered, and return on a revert.")
        }
        "name" => format!(
            "Renames `{}` to `{}`, keeping its values.",
            plain(before),
            plain(after)
        ),
        "type" => format!(
            "Changes `{name}` from {} to {}, converting its values.",
            plain(before),
            plain(after)
        ),
        "private" if is_on => format!("Makes `{name}` private, so that it is no longer delivered."),
        "private" => format!("Makes `{name}` public: its values will be delivered to anyone."),
        "required" | "unique" => format!(
            "`{name}` is {} {attribute}.",
            if is_on { "now" } else { "no longer" }
        ),
        _ => setting(
            &format!("The {} of `{name}`", attribute.replace('_', " ")),
            before,
            after,
        ),
    }
}

fn setting(subject: &str, before: &Value, after: &Value) -> String {
    match (before, after) {
        (Value::Null, _) => format!("{subject} is set to {after}."),
        (_, Value::Null) => format!("{subject}, {before}, is removed."),
        _ => format!("{subject} changes from {before} to {after}."),
    }
}

fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// A field's definition in a phrase.
pub fn described(field: &Value) -> String {
    let mut parts = vec![field["type"].as_str().unwrap_or("block").replace('_', " ")];
    let members = [field, &field["settings"]]
        .into_iter()
        .filter_map(Value::as_object)
        .flatten();
    for (key, value) in
        members.filter(|(key, _)| !["name", "type", "settings"].contains(&key.as_str()))
    {
        parts.push(match (key.as_str(), value) {
            ("of", _) => format!("of ({})", described(value)),
            ("fields" | "blocks", Value::Array(inner)) => {
                format!(
                    "with {}",
                    inner
                        .iter()
                        .map(|each| format!("`{}` ({})", plain(&each["name"]), described(each)))
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
            ("required" | "unique" | "private" | "integer", Value::Bool(true)) => key.clone(),
            _ => format!("{} {value}", key.replace('_', " ")),
        });
    }
    parts.join(", ")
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
            assert_eq!(
                sentence(&Change {
                    path: path.to_owned(),
                    before,
                    after,
                    fact: None
                }),
                expected
            );
        }
    }
}
