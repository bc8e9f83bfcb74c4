//! Posts' custom fields. The export does not say their types, so each is a text unless it holds
//! arrays or HTML.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use super::php;
use super::wxr::Post;
use crate::export::names::{self, Names};
use crate::export::{Export, Field, Kind};
use crate::report::Cause;

/// Fields that WordPress hides, but that a visitor sees.
const HIDDEN_BUT_SHOWN: [(&str, &str); 8] = [
    ("_wp_page_template", "template"),
    ("_yoast_wpseo_title", "seo_title"),
    ("_yoast_wpseo_metadesc", "seo_description"),
    ("_sku", "sku"),
    ("_price", "price"),
    ("_regular_price", "regular_price"),
    ("_sale_price", "sale_price"),
    ("_variation_description", "description"),
];
/// These are carried in other ways.
const READ_ELSEWHERE: [&str; 3] = ["_thumbnail_id", "_wp_old_slug", "footnotes"];
/// The starts of the names of WordPress's locks and caches.
const BOOKKEEPING: [&str; 8] = [
    "_edit_",
    "_oembed_",
    "_pingme",
    "_encloseme",
    "_wp_old_date",
    "_wp_desired_",
    "_publicize_",
    "_pll_",
];
const SECRETS: [&str; 6] = ["password", "passwd", "secret", "api_key", "apikey", "token"];
/// A type may have 1,000 fields, and needs some of its own.
const MOST: usize = 900;

/// Those of one type, by their names there.
pub struct CustomFields<'a>(pub BTreeMap<&'a str, Field>);

impl<'a> CustomFields<'a> {
    /// `names` holds those of the type's other fields.
    pub fn of(posts: &[&'a Post], names: &mut Names) -> Self {
        let mut kinds: BTreeMap<&str, Kind> = BTreeMap::new();
        let mut personal = HashSet::new();
        for post in posts {
            for (key, values) in by_key(post).into_iter().filter(|(key, _)| is_carried(key)) {
                if values.iter().any(|value| holds_mail_address(value)) {
                    personal.insert(key);
                }
                let kind = kinds.entry(key).or_insert(Kind::Text);
                if values.len() > 1 || values.iter().any(|value| php::read_array(value).is_some()) {
                    *kind = Kind::Json;
                } else if matches!(kind, Kind::Text) && values.iter().any(|value| is_html(value)) {
                    *kind = Kind::Markdown;
                }
            }
        }
        let mut fields = BTreeMap::new();
        for (key, kind) in kinds.into_iter().take(MOST) {
            let name = names::field_name(shown_name(key).unwrap_or(key));
            let mut field = Field::new(&names.take(&name), kind);
            if personal.contains(key) {
                field.private = true;
                field.description =
                    Some("It is private, since it holds mail addresses.".to_owned());
            }
            fields.insert(key, field);
        }
        Self(fields)
    }

    /// Each field with its value, which for Markdown is still HTML.
    pub fn values(&self, post: &Post, item: &str, export: &mut Export) -> Vec<(&Field, Value)> {
        let mut found = Vec::new();
        let mut dropped = Vec::new();
        for (key, values) in by_key(post) {
            match self.0.get(key) {
                Some(field) => found.push((field, value_of(field, &values))),
                None if is_bookkeeping(key, &values) => {}
                None => dropped.push(format!("`{key}`")),
            }
        }
        if !dropped.is_empty() {
            let message = format!(
                "These custom fields are a plugin's own, or may hold a secret: {}.",
                dropped.join(", ")
            );
            export.skip(item, Cause::FieldDropped, message);
        }
        found
    }
}

fn by_key(post: &Post) -> BTreeMap<&str, Vec<&str>> {
    let mut by_key: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (key, value) in &post.meta {
        let is_unset =
            value.trim().is_empty() || (key == "_wp_page_template" && value == "default");
        if !is_unset {
            by_key.entry(key).or_default().push(value);
        }
    }
    by_key
}

fn shown_name(key: &str) -> Option<&'static str> {
    let found = HIDDEN_BUT_SHOWN.iter().find(|(hidden, _)| *hidden == key);
    found.map(|(_, name)| *name)
}

fn is_carried(key: &str) -> bool {
    let lower = key.to_lowercase();
    let words = format!("_{}_", lower.replace(['-', ' '], "_"));
    let is_secret = SECRETS
        .iter()
        .any(|word| words.contains(&format!("{word}_")));
    let is_own = !key.starts_with('_') && !READ_ELSEWHERE.contains(&key);
    shown_name(key).is_some() || (is_own && !is_secret)
}

fn is_bookkeeping(key: &str, values: &[&str]) -> bool {
    // Beside each of its fields, Advanced Custom Fields keeps the id of that field's definition.
    let names_a_definition = values.iter().all(|value| value.starts_with("field_"));
    READ_ELSEWHERE.contains(&key)
        || names_a_definition
        || BOOKKEEPING.iter().any(|start| key.starts_with(start))
}

/// As all of the value, or as one string of a serialised array.
fn holds_mail_address(value: &str) -> bool {
    let is_address = |text: &str| {
        let (name, domain) = text.split_once('@').unwrap_or_default();
        !name.is_empty() && domain.contains('.') && !text.contains([' ', '/', '<', ':'])
    };
    value.trim().split('"').any(is_address)
}

fn is_html(value: &str) -> bool {
    [
        "</p>",
        "</a>",
        "</li>",
        "</strong>",
        "</em>",
        "<br",
        "<img ",
    ]
    .iter()
    .any(|tag| value.contains(tag))
}

fn value_of(field: &Field, values: &[&str]) -> Value {
    let read = |value: &&str| php::read_array(value).unwrap_or_else(|| (*value).into());
    match (values, &field.kind) {
        ([only], Kind::Json) => read(only),
        ([only], _) => (*only).into(),
        _ => values.iter().map(read).collect(),
    }
}
