//! The sitemap, unlisted types, and what front ends are told of a site.

use crate::support::*;

fn text(site: &Site, path: &str) -> String {
    let response = site.server().request(path);
    assert_eq!(response.status(), 200, "{path}");
    response.text().unwrap()
}

fn locations(xml: &str) -> Vec<&str> {
    let parts = xml.split("<loc>").skip(1);
    parts
        .map(|part| part.split_once("</loc>").unwrap().0)
        .collect()
}

fn the_sitemap_follows_and_an_unlisted_type_stays_out(site: &Site) {
    site.seed_blog();
    site.seed_shop();
    site.seed(|set| {
        set.edit("article", "a", json!({"slug": "緑茶"}));
        set.edit("product", "mug", json!({"title": "Mug <&> tea"}));
        set.settings(json!({"types": {"product": {"url": "/shop/{title}"}}}))
    });
    let blog = [
        "https://example.com/blog/%E7%B7%91%E8%8C%B6",
        "https://example.com/blog/black-tea",
    ];
    let mug = "https://example.com/shop/Mug%20%3C%26%3E%20tea";
    assert_eq!(
        locations(&text(site, "/sitemap.xml")),
        [blog[0], blog[1], mug]
    );
    let hits = || site.server().get("/api/v1/search?q=tea").1["total"].take();
    assert_eq!(hits(), 3);

    site.seed(|set| set.settings(json!({"types": {"product": {"listed": false}}})));
    assert_eq!(locations(&text(site, "/sitemap.xml")), blog);
    assert_eq!(hits(), 2);
    assert!(!text(site, "/llms.txt").contains("product"));
    assert_eq!(site.at("/shop/Mug <&> tea"), "mug");
    site.server().refuses(404, "/sitemap.xml?page=2");
}

fn components_labels_and_paths_are_described(site: &Site) {
    site.seed_blog();
    let component = |name: &str, private| json!({"name": name, "type": "component", "private": private, "settings": {"use": name}});
    let blocks = json!({"blocks": [{"name": "meta", "use": "seo"}]});
    let fields = json!([
        merged(component("seo", false), json!({"label": "Search", "group": "Meta"})),
        component("internal", true),
        {"name": "parts", "type": "blocks", "settings": blocks},
        {"name": "next", "type": "reference", "settings": {"targets": ["page", "article"]}},
    ]);
    site.seed(|set| {
        set.component("seo", None, seo_fields());
        set.component("internal", None, seo_fields());
        set.create_type("page", json!({"fields": fields}));
        set.settings(json!({"types": {"page": {"url": "/", "singleton": true}}}))
    });
    let (_, schema) = site.server().get("/api/v1/schema");
    let page = schema["content_types"].find("slug", "page");
    assert_eq!(page.pick(&["url", "singleton"]), json!(["/", true]));
    assert_eq!(
        page["fields"][0].pick(&["label", "group"]),
        json!(["Search", "Meta"])
    );
    assert_eq!(page["fields"][0]["settings"]["use"], "seo");

    let types = Run::of(&mut site.command(&["typescript"])).printed();
    for expected in [
        "export interface SeoComponent {",
        "seo?: SeoComponent;",
        "} & SeoComponent)",
        "  url: string;",
        "  url?: string;",
        "| ArticleEntry |",
    ] {
        assert!(types.contains(expected), "{expected} in {types}");
    }
    assert!(!types.contains("Internal"), "{types}");
    let (_, openapi) = site.server().get("/api/v1/openapi.json");
    assert!(openapi["components"]["schemas"]["SeoComponent"].is_object());
    assert!(openapi["paths"]["/api/v1/resolve"].is_object());
}

on_both_databases!(
    the_sitemap_follows_and_an_unlisted_type_stays_out,
    components_labels_and_paths_are_described,
);
