//! The checks that every provider passes, built in or not. They need no site.
//!
//! Each returns the problems found, so a plugin's test is
//! `assert_eq!(conformance::check_tools(&MyTools).await, Vec::<String>::new())`.

mod schema;
#[cfg(test)]
mod tests;

use serde_json::json;

use crate::{Context, Registry, ResourceProvider, Tool, ToolProvider};

/// Clients put the server's name in front of a tool's, and limit the whole.
const LONGEST_TOOL_NAME: usize = 28;
const UNKNOWN_ARGUMENT: &str = "no_tool_takes_this";

pub async fn check_tools(provider: &dyn ToolProvider) -> Vec<String> {
    let mut registry = Registry::default();
    let mut all = Vec::new();
    for tool in provider.tools() {
        let mut problems = check_texts(
            &tool.name,
            &[("title", &tool.title), ("description", &tool.description)],
        );
        if tool.name.len() > LONGEST_TOOL_NAME {
            problems.push(format!(
                "Shorten the name to {LONGEST_TOOL_NAME} characters."
            ));
        }
        problems.extend(schema::check(&tool.input_schema));
        problems.extend(check_unknown_argument(&tool).await);
        problems.extend(
            registry
                .add_tool(tool.clone())
                .err()
                .map(|error| error.to_string()),
        );
        all.extend(
            problems
                .iter()
                .map(|problem| format!("{}: {problem}", tool.name)),
        );
    }
    all
}

pub async fn check_resources(provider: &dyn ResourceProvider) -> Vec<String> {
    let mut registry = Registry::default();
    let mut all = Vec::new();
    for resource in provider.resources() {
        let mut problems = check_texts(&resource.name, &[("description", &resource.description)]);
        if !resource
            .media_type
            .split_once('/')
            .is_some_and(|(kind, subtype)| !kind.is_empty() && !subtype.is_empty())
        {
            problems.push("Give a media type such as `application/json`.".to_owned());
        }
        problems.extend(
            registry
                .add_resource(resource.clone())
                .err()
                .map(|error| error.to_string()),
        );
        all.extend(
            problems
                .iter()
                .map(|problem| format!("{}: {problem}", resource.name)),
        );
    }
    all
}

fn check_texts(name: &str, texts: &[(&str, &str)]) -> Vec<String> {
    let blank = texts.iter().filter(|(_, text)| text.trim().is_empty());
    let mut problems: Vec<String> = blank.map(|(what, _)| format!("Add a {what}.")).collect();
    if !is_snake_case(name) {
        problems.push("Write the name in snake_case.".to_owned());
    }
    problems
}

async fn check_unknown_argument(tool: &Tool) -> Option<String> {
    let context = Context::detached();
    let result = tool
        .call(context.clone(), json!({ UNKNOWN_ARGUMENT: true }))
        .await;
    if context.site_was_asked() {
        Some("Refuse an unknown argument before asking for the site.".to_owned())
    } else if !result.is_err_and(|error| error.has_code("argument_unknown")) {
        Some("Refuse an unknown argument with `argument_unknown`.".to_owned())
    } else {
        None
    }
}

fn is_snake_case(name: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    name.starts_with(|first: char| first.is_ascii_lowercase()) && name.split('_').all(is_word)
}
