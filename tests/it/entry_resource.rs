//! `fluentcms://entries/{type}/{key}`.

use crate::support::*;

fn the_resource_gives_published_entries_by_any_key(site: &Site) {
    site.seed_shop();
    let keys = [
        ("音楽", "%E9%9F%B3%E6%A5%BD"),
        ("a/b", "a/b"),
        ("c/d", "c%2Fd"),
        ("50% off", "50%25%20off"),
    ];
    site.seed(|set| keys.map(|(key, _)| set.create("product", key, json!({"title": key}))));
    let agent = site.agent("reader");
    for (key, escaped) in keys {
        let resource = agent.resource(&format!("fluentcms://entries/product/{escaped}"));
        assert_eq!(resource["entry"], site.stored("product", key));
    }
    agent
        .open()
        .create("product", "draft", json!({"title": "Draft"}));
    let draft = agent.rpc(
        "resources/read",
        json!({"uri": "fluentcms://entries/product/draft"}),
    );
    assert!(draft["error"]["code"].is_i64(), "{draft}");
    let templates = agent.rpc("resources/templates/list", json!({}))["result"]["resourceTemplates"]
        .pluck("uriTemplate");
    assert!(
        templates
            .list()
            .contains(&json!("fluentcms://entries/{type}/{key}")),
        "{templates}"
    );
}

on_both_databases!(the_resource_gives_published_entries_by_any_key);
