//! The checks that every provider passes, built in or not. They need no site.
//!
//! Each returns the problems found, so a plugin's test is
//! `assert_eq!(conformance::check_tools(&MyTools).await, Vec::<String>::new())`.

mod schema;
#[cfg(test)]
mod tests;

use serde_json::json;

use crate::{Context, Registry, Resource, ResourceProvider, Tool, ToolProvider};

/// Clients put the server's name in front of a tool's, and limit the whole.
const LONGEST_TOOL_NAME: usize = 28;
const UNKNOWN_ARGUMENT: &str = "no_tool_takes_this";

pub async fn check_tools(provider: &dyn ToolProvider) -> Vec<String> {
    let mut registry = Registry::default();
    let mut problems = Vec::new();
    for tool in provider.tools() {
        for problem in check_tool(&tool, &mut registry).await {
            problems.push(format!("{}: {problem}", tool.name));
        }
    }
    problems
}

async fn check_tool(tool: &Tool, registry: &mut Registry) -> Vec<String> {
    let texts = [("title", &*tool.title), ("description", &tool.description)];
    let mut problems = check_texts(&tool.name, &texts);
    if tool.name.len() > LONGEST_TOOL_NAME {
        problems.push(format!(
            "Shorten the name to {LONGEST_TOOL_NAME} characters."
        ));
    }
    problems.extend(schema::check(&tool.input_schema));
    if let Some(problem) = check_unknown_argument(tool).await {
        problems.push(problem);
    }
    if let Err(error) = registry.add_tool(tool.clone()) {
        problems.push(error.to_string());
    }
    problems
}

pub async fn check_resources(provider: &dyn ResourceProvider) -> Vec<String> {
    let mut registry = Registry::default();
    let mut problems = Vec::new();
    for resource in provider.resources() {
        for problem in check_resource(&resource, &mut registry) {
            problems.push(format!("{}: {problem}", resource.name));
        }
    }
    problems
}

fn check_resource(resource: &Resource, registry: &mut Registry) -> Vec<String> {
    let mut problems = check_texts(&resource.name, &[("description", &resource.description)]);
    let (kind, subtype) = resource.media_type.split_once('/').unwrap_or_default();
    if kind.is_empty() || subtype.is_empty() {
        problems.push("Give a media type such as `application/json`.".to_owned());
    }
    if let Err(error) = registry.add_resource(resource.clone()) {
        problems.push(error.to_string());
    }
    problems
}

fn check_texts(name: &str, texts: &[(&str, &str)]) -> Vec<String> {
    let mut problems = Vec::new();
    for (what, text) in texts {
        if text.trim().is_empty() {
            problems.push(format!("Add a {what}."));
        }
    }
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
    name.starts_with(|first: char| first.is_ascii_lowercase()) && name.split('_').all(is_word)
}

fn is_word(word: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    !word.is_empty() && word.chars().all(is_plain)
}
