//! Paths that lead to a file, which reach only what is delivered of it.

use super::keys;
use crate::support::*;

/// The page `a` reaches a file with the tag `embargoed` in every way, and `b` links to a brand.
fn seed_files(site: &Site) -> Agent {
    let agent = site.agent("writer");
    let set = agent.open();
    let about = json!({"caption": "Spring", "tags": ["embargoed"]});
    set.call("upload_media", merged(upload("s.png", &png(2, 2)), about));
    set.call("upload_media", upload("other.png", &png(3, 3)));
    let sheet = json!({"name": "sheet", "type": "media"});
    let tags = json!({"name": "tags", "type": "list", "settings": {"of": {"type": "text"}}});
    set.create_type("brand", json!({"entity": true, "fields": [sheet, tags]}));
    let download = json!({"name": "download", "fields": [{"name": "to", "type": "media"}]});
    let link = json!({"name": "link", "fields": [
        {"name": "to", "type": "reference", "settings": {"target": "brand"}},
    ]});
    let fields = json!([
        sheet,
        {"name": "sheets", "type": "list", "settings": {"of": {"type": "media"}}},
        {"name": "seo", "type": "object", "settings": {"fields": [sheet]}},
        {"name": "brand", "type": "reference", "settings": {"target": "brand"}},
        {"name": "quoted", "type": "reference", "settings": {"target": "brand", "field": "sheet"}},
        {"name": "files", "type": "blocks", "settings": {"blocks": [download]}},
        {"name": "link_first", "type": "blocks", "settings": {"blocks": [link, download]}},
        {"name": "file_first", "type": "blocks", "settings": {"blocks": [download, link]}},
    ]);
    set.create_type("page", json!({"fields": fields}));
    set.create("brand", "acme", json!({"sheet": "s.png", "tags": ["new"]}));
    let downloads = json!([{"_block": "download", "to": "s.png"}]);
    let values = json!({
        "sheet": "s.png", "sheets": ["s.png"], "seo": {"sheet": "s.png"}, "brand": "acme",
        "quoted": "acme", "files": downloads, "link_first": downloads, "file_first": downloads,
    });
    set.create("page", "a", values);
    let links = json!([{"_block": "link", "to": "acme"}]);
    set.create(
        "page",
        "b",
        json!({"link_first": links, "file_first": links}),
    );
    site.publish(set.submit());
    agent
}

const WAYS_TO_A_FILE: [&str; 6] = [
    "sheet",
    "sheets",
    "seo.sheet",
    "brand.sheet",
    "quoted",
    "files.to",
];

/// The pages that one filter finds, which delivery and `list_entries` must agree on.
#[track_caller]
fn pages_with(site: &Site, agent: &Agent, path: &str, operand: &str) -> String {
    let address = format!("/api/v1/entries/page?filter[{path}]={operand}");
    let (status, delivered) = site.server().get(&address);
    assert_eq!(status, 200, "{path}: {delivered}");
    let query = json!({"type": "page", "filter": {path: operand}});
    assert_eq!(keys(&agent.call("list_entries", query)), keys(&delivered));
    keys(&delivered)
}

fn what_is_not_delivered_of_a_file_is_refused(site: &Site) {
    let agent = seed_files(site);
    let refusals = |parameter: String, arguments: Value| {
        let address = format!("/api/v1/entries/page?{parameter}");
        let query = merged(json!({"type": "page"}), arguments);
        [
            site.server().refuses(400, &address),
            agent.refused("list_entries", query),
        ]
    };
    for way in WAYS_TO_A_FILE {
        for name in ["tags", "file", "_published_at"] {
            let path = format!("{way}.{name}");
            let filter = json!({"filter": {&path: {"exists": true}}});
            for refusal in refusals(format!("filter[{path}][exists]=true"), filter) {
                refusal.is("field_unknown").says(&path);
            }
            for refusal in refusals(format!("sort={path}"), json!({"sort": path})) {
                refusal.is("field_unknown").says(&path);
            }
        }
        let near_miss = format!("{way}.tag");
        let filter = json!({"filter": {&near_miss: "embargoed"}});
        for refusal in refusals(format!("filter[{near_miss}]=embargoed"), filter) {
            refusal.says("Use one of: alt, caption, _key.");
        }
    }
}

fn what_is_delivered_of_a_file_can_be_queried(site: &Site) {
    let agent = seed_files(site);
    for way in WAYS_TO_A_FILE {
        for (rest, operand) in [
            ("", "s.png"),
            ("._key", "s.png"),
            (".alt", "A gradient"),
            (".caption", "Spring"),
        ] {
            let path = format!("{way}{rest}");
            assert_eq!(pages_with(site, &agent, &path, operand), "a", "{path}");
        }
    }
    let (_, sorted) = site.server().get("/api/v1/entries/page?sort=-sheet.alt");
    assert_eq!(keys(&sorted), "ab");

    let tagged = agent.call("list_media", json!({"tag": "embargoed"}));
    assert_eq!(keys(&tagged), "s.png");
    let query = json!({"type": "_media", "filter": {"tags": "embargoed"}, "sort": "_published_at"});
    assert_eq!(keys(&agent.call("list_entries", query)), "s.png");
}

fn a_name_that_blocks_share_does_not_lead_to_a_files_tags(site: &Site) {
    let agent = seed_files(site);
    for blocks in ["link_first", "file_first"] {
        let found = |rest, operand| pages_with(site, &agent, &format!("{blocks}.{rest}"), operand);
        assert_eq!(found("to.tags", "embargoed"), "");
        assert_eq!(found("to.tags.starts_with", "emb"), "");
        assert_eq!(found("to.tags", "new"), "b");
        assert_eq!(found("to._published_at.exists", "true"), "b");
    }
}

on_both_databases!(
    what_is_not_delivered_of_a_file_is_refused,
    what_is_delivered_of_a_file_can_be_queried,
    a_name_that_blocks_share_does_not_lead_to_a_files_tags
);
