//! GraphQL's names for what people have named.

use std::collections::HashSet;

use crate::shapes::in_pascal_case;

/// The names that are taken in one scope.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// Adds `_` until the name is free.
    pub fn claim(&mut self, mut name: String) -> String {
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

/// `blogPost` for `blog-post`.
pub fn in_camel_case(slug: &str) -> String {
    let (first, rest) = slug.split_once('-').unwrap_or((slug, ""));
    first.to_owned() + &in_pascal_case(rest)
}

/// The type of a field or a kind of block, after the type that holds it.
pub fn inner_name(owner: &str, name: &str) -> String {
    format!("{owner}_{}", name.replace(['-', '.'], "_"))
}

/// Any text, as a description. What JSON escapes, GraphQL reads in the same way.
pub fn description(text: Option<&str>) -> String {
    text.map_or_else(String::new, |text| {
        format!("{} ", serde_json::Value::from(text))
    })
}
