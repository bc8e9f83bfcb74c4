//! The site's types, and the few names from which the steps choose, so that they often meet.

use crate::model::rows::Documents;
use crate::support::*;

pub const TYPES: &[&str] = &["article", "page"];
pub const KEYS: &[&str] = &["a", "b", "c", "d", "e", "f/g"];
pub const FILES: &[&str] = &["u.png", "v.png", "w.png", "x.png", "y/z.png"];
pub const REDIRECTS: &[&str] = &["r", "s", "t"];
pub const SLUGS: &[&str] = &[
    "a", "b", "thé", "leaf", "pot", "cup", "tin", "mug", "lid", "tray", "urn", "jug",
];
pub const PATTERNS: &[&str] = &["/blog/{slug}", "/{slug}", "/news/{slug}/", "/{key}"];
/// Paths that no pattern gives.
pub const OLD_PATHS: &[&str] = &["/old", "/older"];
pub const OTHER_SITE: &str = "https://example.com/tea";

pub fn component_fields() -> Value {
    json!([
        {"name": "summary", "type": "text"},
        {"name": "canonical", "type": "reference", "settings": {"targets": TYPES}},
        {"name": "image", "type": "media"},
    ])
}

/// Of both types. `mark` is written only when an entry is created.
pub fn definition() -> Value {
    let either = json!({"type": "reference", "settings": {"targets": TYPES}});
    json!({"fields": [
        {"name": "mark", "type": "text"},
        {"name": "slug", "type": "slug"},
        {"name": "body", "type": "markdown"},
        {"name": "next", "type": "reference", "settings": {"target": "article"}},
        {"name": "related", "type": "list", "settings": {"of": either}},
        {"name": "seo", "type": "component", "settings": {"use": "seo"}},
    ]})
}

pub fn item(slug: &str, key: &str) -> String {
    match slug {
        "_media" => format!("media/{key}"),
        _ => format!("entries/{slug}/{key}"),
    }
}

/// The type's slug and the key.
pub fn parts(item: &str) -> (&str, &str) {
    match item.split_once('/').unwrap() {
        ("media", key) => ("_media", key),
        (_, rest) => rest.split_once('/').unwrap(),
    }
}

/// The live articles and pages.
pub fn content(live: &Documents) -> impl Iterator<Item = &str> {
    let entries = live.entries();
    entries.filter(|item| TYPES.contains(&parts(item).0))
}
