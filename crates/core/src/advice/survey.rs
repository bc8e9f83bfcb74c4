//! A test: no message of `core` or `engine` names a tool, an argument or a flag to a person.

use std::fs;
use std::path::Path;

use regex::Regex;

use super::Reader;
use crate::{Code, Fault};

/// The starts of those that nobody meets at the desk as a fault.
const NOT_FOR_THE_DESK: &[&str] = &[
    // What `list_rules` and `create_content_type` say of check and field types
    "Finds an entity's values that were not verified",
    "An array",
    "The key of a file from",
    "A string, in which",
    // Arguments that no form sends
    "`entity` describes a new type",
    "This session has no open set",
    "use review_needed, changes_requested",
    "use at_once, daily",
    "use publish, facts_stale",
    // Examples of a field's name
    "7 cannot be a field's name",
];

fn messages(folder: &Path, found: &mut Vec<String>) {
    let literal = Regex::new(r#"(?s)//[^\n]*|'\\?"'|"((?:[^"\\]|\\.)*)""#).unwrap();
    let continuation = Regex::new(r"\\\n\s*").unwrap();
    let placeholder = Regex::new(r"\{[\w:?.]*\}").unwrap();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        if ["tests", "fixtures", "advice"].contains(&name) {
            continue;
        }
        if path.is_dir() {
            messages(&path, found);
            continue;
        }
        if path.extension().is_none_or(|ending| ending != "rs") {
            continue;
        }
        let source = fs::read_to_string(&path).unwrap();
        let source = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for text in literal.captures_iter(source).filter_map(|it| it.get(1)) {
            let text = continuation.replace_all(text.as_str(), "");
            let text = placeholder.replace_all(&text, "7").replace("\\\"", "\"");
            if text.matches(' ').count() >= 2 && !text.contains('\n') {
                found.push(text);
            }
        }
    }
}

#[test]
fn no_message_names_a_tool_an_argument_or_a_flag() {
    let mut found = Vec::new();
    let core = Path::new(env!("CARGO_MANIFEST_DIR"));
    messages(&core.join("src"), &mut found);
    messages(&core.join("../engine/src"), &mut found);
    assert!(found.len() > 400, "{}", found.len());

    let jargon = Regex::new(r"[a-z]_[a-z]|--[a-z]|: true|\bamend\b|`facts\.").unwrap();
    let mut unfit = Vec::new();
    for message in found {
        if NOT_FOR_THE_DESK.iter().any(|it| message.starts_with(it)) {
            continue;
        }
        // Some are only the end of a message.
        let fault = Fault::of(Code::ArgumentInvalid, format!("It failed. {message}"));
        let told = fault.advised(Reader::Person).message;
        if jargon.is_match(&told) {
            unfit.push(told);
        }
    }
    assert!(
        unfit.is_empty(),
        "reword in advice/rewording.rs: {unfit:#?}"
    );
}
