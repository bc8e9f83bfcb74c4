//! Changing what exists without retyping it.

mod audits;
mod brevity;
mod conversions;
mod declarations;
mod desk;
mod patches;
mod renames;
mod replacing;
mod updates;

use crate::support::*;

/// A type with text at every depth, and a default that an edit must not bring back.
fn landing() -> Value {
    let hero = json!({"name": "hero", "fields": [
        {"name": "heading", "type": "text"},
        {"name": "button", "type": "text", "default": "Buy"},
    ]});
    json!({"fields": [
        {"name": "title", "type": "text", "settings": {"max_length": 30}},
        {"name": "seo", "type": "object",
         "settings": {"fields": [{"name": "summary", "type": "text"}]}},
        {"name": "tags", "type": "list", "settings": {"of": {"type": "text"}}},
        {"name": "sections", "type": "blocks", "settings": {"blocks": [hero]}},
    ]})
}

fn seed_landing(site: &Site) {
    site.seed(|set| {
        set.create_type("landing", landing());
        let values = json!({
            "title": "Mug week",
            "seo": {"summary": "A mug."},
            "tags": ["mug", "sale"],
            "sections": [
                {"_block": "hero", "heading": "One mug", "button": null},
                {"_block": "hero", "heading": "Two cups"},
            ],
        });
        set.create("landing", "home", values)
    });
}

/// Adds `p0`, `p1` and so on to the shop, each with this price, or with none.
fn seed_products(site: &Site, prices: &[Option<&str>]) {
    let entries: Value = (0..)
        .zip(prices)
        .map(|(n, price)| json!({"key": format!("p{n}"), "values": {"title": "P", "price": price}}))
        .collect();
    site.seed(|set| {
        set.call(
            "write_entries",
            json!({"type": "product", "entries": entries}),
        )
    });
}

fn tally(reply: &Value) -> Value {
    reply.pick(&["updated", "unchanged"])
}

#[track_caller]
fn values(set: &ChangeSet, slug: &str, key: &str) -> Value {
    set.call("get_entry", json!({"type": slug, "key": key}))["entry"]["values"].take()
}

#[track_caller]
fn items(set: &ChangeSet) -> Vec<String> {
    let operations = set.read()["operations"].pluck("item");
    let mut items: Vec<String> = serde_json::from_value(operations).unwrap();
    items.sort();
    items
}
