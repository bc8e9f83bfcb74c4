//! Finding the JSON in a model's reply.

use serde::de::DeserializeOwned;

/// The reply must be one JSON object, bare or fenced. One found amid prose might be a quotation of the content.
pub(super) fn read<T: DeserializeOwned>(reply: &str) -> Option<T> {
    let reply = reply.trim();
    let after_thinking = reply
        .strip_prefix("<think>")
        .and_then(|rest| rest.split_once("</think>"));
    let answer = after_thinking.map_or(reply, |(_, answer)| answer.trim());
    let fenced = answer
        .strip_prefix("```")
        .and_then(|rest| rest.strip_suffix("```"));
    let json = fenced.map_or(answer, |inside| {
        inside.strip_prefix("json").unwrap_or(inside).trim()
    });
    json.starts_with('{')
        .then(|| serde_json::from_str(json).ok())
        .flatten()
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
