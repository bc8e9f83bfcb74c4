//! Finding the JSON in a model's reply.

use serde::de::DeserializeOwned;

/// The reply must be one JSON object, bare or fenced. One found amid prose might be a quotation of
/// the content.
pub(super) fn read<T: DeserializeOwned>(reply: &str) -> Option<T> {
    let json = without_fence(without_thinking(reply.trim()));
    if !json.starts_with('{') {
        return None;
    }
    serde_json::from_str(json).ok()
}

fn without_thinking(reply: &str) -> &str {
    if let Some(rest) = reply.strip_prefix("<think>")
        && let Some((_, answer)) = rest.split_once("</think>")
    {
        return answer.trim();
    }
    reply
}

fn without_fence(answer: &str) -> &str {
    if let Some(rest) = answer.strip_prefix("```")
        && let Some(inside) = rest.strip_suffix("```")
    {
        return inside.strip_prefix("json").unwrap_or(inside).trim();
    }
    answer
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    #[test]
    fn only_a_whole_object_is_an_answer() {
        for reply in [
            r#" {"a": 1} "#,
            "```json\n{\"a\": 1}\n```",
            "<think>{}</think>\n```{\"a\": 1}```",
        ] {
            assert_eq!(super::read(reply), Some(json!({"a": 1})), "{reply}");
        }
        for reply in [
            "",
            "yes",
            "[true]",
            r#"It says {"a": 1}"#,
            r#"{"a": 1} {"a": 2}"#,
            r#"{"a": 1"#,
        ] {
            assert_eq!(super::read::<Value>(reply), None, "{reply}");
        }
    }
}
