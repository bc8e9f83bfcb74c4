//! Locales: writing, delivering and governing translations.

mod addresses;
mod delivery;
mod drift;
mod governing;
mod reshaping;
mod writing;

use crate::support::*;

/// `story/brewing` as delivery gives it for this query.
#[track_caller]
fn brewing(site: &Site, query: &str) -> Value {
    read(site, &format!("entries/story/brewing?{query}"))
}

#[track_caller]
fn read(site: &Site, route: &str) -> Value {
    let (status, body) = site.server().get(&format!("/api/v1/{route}"));
    assert_eq!(status, 200, "{route}: {body}");
    body
}

#[track_caller]
fn keys(site: &Site, route: &str) -> Value {
    read(site, route)["items"].pluck("key")
}

/// An entry as the tools give it in a locale.
#[track_caller]
fn stored_in(site: &Site, locale: &str, slug: &str, key: &str) -> Value {
    let arguments = json!({"type": slug, "key": key, "locale": locale});
    site.call("get_entry", arguments)["entry"].take()
}

/// The French translations of this status, each as `type/key#field`.
#[track_caller]
fn french(site: &Site, status: &str) -> Vec<String> {
    let arguments = json!({"locale": "fr", "status": status});
    let listed = site.call("list_translations", arguments);
    let place = |item: &Value| {
        let [slug, key, field] = ["type", "key", "field"].map(|name| item[name].text());
        format!("{slug}/{key}#{field}")
    };
    listed["items"].list().iter().map(place).collect()
}

/// `story`, with these members laid over one field.
fn story_where(name: &str, members: Value) -> Value {
    let mut definition = story();
    let mut fields = definition["fields"].as_array_mut().unwrap().iter_mut();
    let field = fields.find(|field| field["name"] == name).unwrap();
    *field = merged(field.take(), members);
    definition
}
