//! A small blog with addresses, and ways to change and read it.

use serde_json::{Value, json};

use super::{ChangeSet, Server, Site, merged};

pub fn article() -> Value {
    json!({"entity": true, "fields": [
        {"name": "title", "type": "text", "required": true},
        {"name": "slug", "type": "slug", "settings": {"from": "title"}},
        {"name": "body", "type": "markdown"},
        {"name": "related", "type": "list",
         "settings": {"of": {"type": "reference", "settings": {"target": "article"}}}},
        {"name": "note", "type": "text", "private": true},
    ]})
}

pub fn seo_fields() -> Value {
    json!([{"name": "title", "type": "text"}, {"name": "summary", "type": "text"}])
}

/// What `resolve` gives for a path that has moved for good.
pub fn moved_to(path: &str) -> Value {
    json!({"redirect": {"to": path, "status": 301}})
}

impl Site {
    /// Publishes `article` at `/blog/{slug}`, with `a` at /blog/green-tea and `b` at
    /// /blog/black-tea.
    pub fn seed_blog(&self) {
        self.seed(|set| {
            set.create_type("article", article());
            set.settings(json!({
                "site_url": "https://example.com",
                "types": {"article": {"url": "/blog/{slug}"}},
            }));
            set.create("article", "a", json!({"title": "Green tea"}));
            set.create("article", "b", json!({"title": "Black tea"}))
        });
    }

    /// What is at a path: an entry's key, a whole redirect, or null.
    #[track_caller]
    pub fn at(&self, path: &str) -> Value {
        self.server().at(path)
    }
}

impl Server {
    #[track_caller]
    pub fn at(&self, path: &str) -> Value {
        let path: String = url::form_urlencoded::byte_serialize(path.as_bytes()).collect();
        match self.get(&format!("/api/v1/resolve?path={path}")) {
            (200, reply) if reply.get("entry").is_some() => reply["entry"]["key"].clone(),
            (200, redirect) => redirect,
            (404, _) => Value::Null,
            (status, body) => panic!("resolve answered {status}: {body}"),
        }
    }
}

impl ChangeSet<'_> {
    #[track_caller]
    pub fn settings(&self, patch: Value) -> Value {
        self.call("update_settings", json!({"settings": patch}))
    }

    #[track_caller]
    pub fn component(&self, name: &str, base_version: Option<u64>, fields: Value) -> Value {
        let arguments = json!({"name": name, "base_version": base_version, "fields": fields});
        self.call("propose_component", arguments)["component"].take()
    }

    #[track_caller]
    pub fn move_entry(&self, slug: &str, key: &str, new_key: &str) -> Value {
        self.call(
            "move_entry",
            json!({"type": slug, "key": key, "new_key": new_key}),
        )
    }

    #[track_caller]
    pub fn redirect(&self, key: &str, from: &str, to: &str) {
        self.create("_redirect", key, json!({"from": from, "to": to}));
    }

    /// Changes an entry, at whatever version the set has it.
    #[track_caller]
    pub fn edit(&self, slug: &str, key: &str, values: Value) -> Value {
        self.update(slug, key, self.version_of(slug, key), values)
    }

    /// Deletes an entry with these further arguments.
    #[track_caller]
    pub fn delete_with(&self, slug: &str, key: &str, options: Value) -> Value {
        let entry = json!({"type": slug, "key": key, "base_version": self.version_of(slug, key)});
        self.call("delete_entry", merged(entry, options))
    }

    /// The first page of the diff's items.
    #[track_caller]
    pub fn diff(&self) -> Value {
        self.ask("get_change_set_diff")["items"].take()
    }

    #[track_caller]
    fn version_of(&self, slug: &str, key: &str) -> u64 {
        let read = self.call("get_entry", json!({"type": slug, "key": key}));
        read["entry"]["version"].as_u64().unwrap()
    }
}
