//! The part of the tour that uses settings, components, addresses and campaigns.

use super::script::publish;
use super::tour::{Tour, TouringAgent};
use crate::support::*;

const RESOLVE: &str = "/api/v1/resolve";

pub fn run(tour: &Tour, agent: &TouringAgent) {
    let set = agent.open();
    set.component("seo", None, seo_fields());
    let mut definition = article();
    definition["fields"][4] =
        json!({"name": "seo", "type": "component", "settings": {"use": "seo"}});
    set.create_type("article", definition);
    set.settings(
        json!({"site_url": "https://example.com", "types": {"article": {"url": "/{key}"}}}),
    );
    for key in ["a", "b", "c"] {
        set.create("article", key, json!({"title": key}));
    }
    publish(tour, &set);
    agent.call("get_settings", json!({}));
    agent.call("get_schema_document", json!({}));

    let set = agent.open();
    set.component("seo", Some(1), json!([]));
    set.move_entry("article", "a", "moved");
    set.delete_with("article", "b", json!({"replace_with": "c"}));
    set.diff();
    publish(tour, &set);
    for path in ["/a", "/moved"] {
        tour.get(RESOLVE, &format!("{RESOLVE}?path={path}"), None);
    }
    tour.get("/sitemap.xml", "/sitemap.xml", None);

    let set = agent.open();
    agent.call(
        "list_entries",
        json!({"type": "article", "unpublished": true}),
    );
    set.call("restore_entry", json!({"type": "article", "key": "b"}));
    tour.run("review approve", &[&set.submit().id]);
    tour.run("review publish", &[&set.id, "--until", "2100-01-01"]);
}

pub fn run_locales(tour: &Tour, agent: &TouringAgent) {
    let set = agent.open();
    set.create_type("tea", tea());
    set.settings(json!({"locales": locales()}));
    set.create("tea", "green", json!({"name": "Green"}));
    set.translate("fr", "tea", "green", json!({"name": "Vert"}));
    set.diff();
    publish(tour, &set);
    agent.call("list_translations", json!({"locale": "fr"}));
    let route = "/api/v1/entries/{type}/{key}";
    tour.get(route, "/api/v1/entries/tea/green?locale=fr", None);
}

pub fn run_front_ends(tour: &Tour, agent: &TouringAgent) {
    let set = agent.open();
    set.call(
        "update_media",
        json!({"key": "mug.png", "focus": {"x": 0.9, "y": 0.5}}),
    );
    publish(tour, &set);
    let search = "/api/v1/search";
    for (route, address) in [
        (
            "/api/v1/entries/{type}/{key}",
            "/api/v1/entries/product/mug",
        ),
        (
            "/api/v1/entries/{type}",
            "/api/v1/entries/tea?locale=de&fallback=none",
        ),
        ("/media/{key}", "/media/mug.png?w=2&h=2&fit=cover"),
        ("/media/{key}", "/media/mug.png?format=webp&quality=50"),
        (search, "/api/v1/search?q=mug&filter[title]=Home"),
        (search, "/api/v1/search?q=mug&fields=title"),
        (search, "/api/v1/search?q=mug&depth=0"),
        ("/graphql", "/graphql?query={_revision}"),
        ("/api/v1/types.ts", "/api/v1/types.ts"),
        ("/api/v1/client.ts", "/api/v1/client.ts"),
    ] {
        tour.get(route, address, None);
    }
    tour.run("typescript", &["--client", "--url", &tour.server.url]);
}
