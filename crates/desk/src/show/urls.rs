//! The desk's own addresses.

use fluentcms_core::hidden::Class;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::media::key_in_url;

/// Leaves out the parameters that are empty.
pub fn with(path: &str, parameters: &[(&str, &str)]) -> String {
    let given = parameters.iter().filter(|(_, value)| !value.is_empty());
    let query = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(given)
        .finish();
    if query.is_empty() {
        path.to_owned()
    } else if path.contains('?') {
        format!("{path}&{query}")
    } else {
        format!("{path}?{query}")
    }
}

/// The path, if it leads within the desk. A browser reads `//host` and `/\host` as another site.
pub fn ours(path: &str) -> Option<&str> {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && byte != b'\\';
    let is_ours = path.starts_with('/') && !path.starts_with("//") && path.bytes().all(is_plain);
    is_ours.then_some(path)
}

pub fn set(id: &str) -> String {
    format!("/sets/{}", key_in_url(id))
}

pub fn request(id: &str) -> String {
    format!("/requests/{}", key_in_url(id))
}

pub fn run(id: &str) -> String {
    format!("/runs/{}", key_in_url(id))
}

pub fn entry(id: &EntryId) -> String {
    match id.class() {
        Class::Settings => "/settings".to_owned(),
        Class::Component => format!("/components#component-{}", key_in_url(&id.key)),
        _ => format!("/entries/{}/{}", id.content_type, key_in_url(&id.key)),
    }
}

/// The page that lists a type's entries.
pub fn list(slug: &str) -> String {
    match Class::of(slug) {
        Class::Media => "/files".to_owned(),
        Class::Redirect => "/redirects".to_owned(),
        _ => format!("/entries/{slug}"),
    }
}

/// `set` may be empty.
pub fn editor(item: &ItemId, set: &str) -> String {
    match item {
        ItemId::Entry(id) => entry_editor(id, set),
        ItemId::Schema(slug) => with("/type-editor", &[("slug", slug), ("set", set)]),
        ItemId::Rule(key) => with("/rule-editor", &[("key", key), ("set", set)]),
    }
}

/// The editor of an entry or a file in a locale. For the base, `code` is empty.
pub fn editor_in(id: &EntryId, code: &str, set: &str) -> String {
    if code.is_empty() {
        return entry_editor(id, set);
    }
    let path = format!("/translate/{}", id.content_type);
    with(&path, &[("key", &id.key), ("locale", code), ("set", set)])
}

/// What is left to translate into a locale.
pub fn translations(code: &str) -> String {
    with("/translations", &[("locale", code)])
}

/// A page of the front end, asked for in a locale.
pub fn web_in(address: &str, code: &str) -> Option<String> {
    let mut url = url::Url::parse(address).ok()?;
    url.query_pairs_mut().append_pair("locale", code);
    Some(url.into())
}

fn entry_editor(id: &EntryId, set: &str) -> String {
    match id.class() {
        Class::Media => with("/file-editor", &[("key", &id.key), ("set", set)]),
        Class::Settings => with("/settings-editor", &[("set", set)]),
        Class::Component => with("/component-editor", &[("name", &id.key), ("set", set)]),
        _ => {
            let path = format!("/edit/{}", id.content_type);
            with(&path, &[("key", &id.key), ("set", set)])
        }
    }
}

pub fn moving(item: &ItemId) -> String {
    with("/move", &[("item", &item.to_string())])
}

pub fn restoring(id: &EntryId, version: i64) -> String {
    let item = ItemId::Entry(id.clone()).to_string();
    with(
        "/restore",
        &[("item", &item), ("version", &version.to_string())],
    )
}

pub fn deletion(item: &ItemId) -> String {
    with("/delete", &[("item", &item.to_string())])
}

/// An address that someone else wrote, if it is safe to link to.
pub fn web(text: &str) -> Option<String> {
    let url = url::Url::parse(text).ok()?;
    let is_safe = matches!(url.scheme(), "http" | "https")
        && url.username().is_empty()
        && !text.contains(char::is_whitespace);
    is_safe.then(|| url.into())
}
