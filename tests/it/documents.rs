//! The site described for programs and for other agents.

use crate::support::*;

fn text(site: &Site, path: &str) -> String {
    let response = site.server().request(path);
    assert_eq!(response.status(), 200, "{path}");
    response.text().unwrap()
}

fn the_index_leads_to_each_entry_as_markdown(site: &Site) {
    site.seed_pages();
    site.seed(|set| {
        set.update(
            "page",
            "token",
            1,
            json!({"title": "[Sale](https://example.com)"}),
        )
    });
    let index = text(site, "/llms.txt");
    let links = index
        .lines()
        .filter_map(|line| line.rsplit_once(&site.server().url)?.1.strip_suffix(')'));
    let pages: Vec<String> = links.map(|path| text(site, path)).collect();
    assert_eq!(pages.len(), 4, "{index}");
    assert!(
        pages[1].ends_with("# \\[Sale\\](https://example.com)\n\nOnly $10.00.\n"),
        "{}",
        pages[1]
    );
    assert!(pages[3].contains("- **price:** 10.00\n"), "{}", pages[3]);
}

fn no_document_names_a_private_field(site: &Site) {
    site.seed(|set| {
        set.create_type(
            "product",
            product_with(json!({"name": "hush", "type": "text", "private": true})),
        );
        set.create(
            "product",
            "mug",
            json!({"title": "Mug", "price": "10.00", "hush": "hush"}),
        )
    });
    let documents = [
        text(site, "/api/v1/schema"),
        text(site, "/api/v1/openapi.json"),
        text(site, "/content/product/mug.md"),
        Run::of(&mut site.command(&["typescript"])).printed(),
    ];
    for document in documents {
        assert!(
            document.contains("price") && !document.contains("hush"),
            "{document}"
        );
    }
}

on_both_databases!(
    the_index_leads_to_each_entry_as_markdown,
    no_document_names_a_private_field
);
