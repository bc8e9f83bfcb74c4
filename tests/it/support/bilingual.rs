//! A tea shop in English, French, Canadian French and German.

use serde_json::{Value, json};

use super::{ChangeSet, Site};

pub fn locales() -> Value {
    json!([
        {"code": "en"},
        {"code": "fr"},
        {"code": "fr-CA", "fallback": ["fr", "en"]},
        {"code": "de"},
    ])
}

pub fn tea() -> Value {
    json!({"entity": true, "fields": [
        {"name": "name", "type": "text", "required": true, "localized": true},
        {"name": "price", "type": "decimal"},
    ]})
}

pub fn story() -> Value {
    json!({"fields": [
        {"name": "title", "type": "text", "required": true, "localized": true},
        {"name": "slug", "type": "slug", "unique": true, "localized": true,
         "settings": {"from": "title"}},
        {"name": "body", "type": "markdown", "localized": true},
        {"name": "tea", "type": "reference", "settings": {"target": "tea"}},
        {"name": "minutes", "type": "number"},
    ]})
}

impl Site {
    /// Publishes the locales, and `tea/sencha` and `story/brewing` in English and French, both at
    /// version 2.
    pub fn seed_locales(&self) {
        self.seed(|set| {
            set.create_type("tea", tea());
            set.create_type("story", story());
            let url =
                json!({"en": "/stories/{slug}", "fr": "/fr/recits/{slug}", "de": "/de/{slug}"});
            let settings = json!({
                "site_url": "https://tea.example",
                "locales": locales(),
                "types": {"story": {"url": url}},
            });
            set.call("update_settings", json!({"settings": settings}));
            set.create(
                "tea",
                "sencha",
                json!({"name": "Green tea", "price": "9.00"}),
            );
            set.translate("fr", "tea", "sencha", json!({"name": "Thé vert"}));
            let body = "Steep {{tea/sencha#name}} for 2 minutes. It costs {{tea/sencha#price}}.";
            let english = json!({"title": "Brewing", "body": body, "tea": "sencha", "minutes": 2});
            set.create("story", "brewing", english);
            let body = "Infusez {{tea/sencha#name}} 2 minutes. Il coûte {{tea/sencha#price}}.";
            set.translate(
                "fr",
                "story",
                "brewing",
                json!({"title": "Infusion", "body": body}),
            )
        });
    }
}

impl ChangeSet<'_> {
    #[track_caller]
    pub fn create_in(&self, locale: &str, slug: &str, key: &str, values: Value) -> Value {
        let arguments = json!({"type": slug, "key": key, "values": values, "locale": locale});
        self.call("create_entry", arguments)["entry"].take()
    }

    /// Patches whatever version is there, in a locale.
    #[track_caller]
    pub fn translate(&self, locale: &str, slug: &str, key: &str, values: Value) -> Value {
        let entries = json!([{"key": key, "values": values}]);
        self.call(
            "write_entries",
            json!({"type": slug, "locale": locale, "entries": entries}),
        )
    }
}
