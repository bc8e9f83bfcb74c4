//! Search, for front ends, agents and the desk.

mod results;
mod words;

use crate::support::*;

fn found(site: &Site, words: &str) -> Value {
    let (status, page) = site.server().get(&format!("/api/v1/search?q={words}"));
    assert_eq!(status, 200, "{words}: {page}");
    page["items"].pluck("key")
}

fn search_ranks_in_any_script_and_leaves_out_private_text(site: &Site) {
    let agent = site.agent("writer");
    let set = agent.open();
    let fields = json!([{"name": "title", "type": "text"}, {"name": "body", "type": "markdown"},
        {"name": "notes", "type": "text", "private": true}]);
    set.create_type("page", json!({"fields": fields}));
    set.create(
        "page",
        "a",
        json!({"title": "Kettles", "body": "Good for **café** tea.", "notes": "unannounced"}),
    );
    set.create("page", "b", json!({"title": "Tea", "body": "Leaves."}));
    set.create("page", "zh", json!({"body": "我们的绿茶来自杭州。"}));
    set.create(
        "page",
        "ja",
        json!({"body": "東京のカフェラテはおいしい。"}),
    );
    site.publish(set.submit());

    for (words, keys) in [
        ("tea", json!(["b", "a"])),
        ("CAFE tea", json!(["a"])),
        ("绿茶", json!(["zh"])),
        ("茶绿", json!([])),
        ("ラテ", json!(["ja"])),
        ("unannounced", json!([])),
        ("title:(\"*", json!([])),
    ] {
        assert_eq!(found(site, words), keys, "{words}");
    }
    let hit = agent.call("search_entries", json!({"query": "café"}))["items"][0].take();
    assert_eq!(
        hit.pick(&["type", "key", "title"]),
        json!(["page", "a", "Kettles"])
    );
    assert!(
        hit["snippet"].text().contains("Good for café tea."),
        "{hit}"
    );
    assert!(
        site.visitor("author")
            .page("/entries?q=kettles")
            .contains("/entries/page/a")
    );
}

fn search_follows_publishes_and_quoted_facts(site: &Site) {
    site.seed_pages();
    assert_eq!(found(site, "10.00"), json!(["token"]));
    let change = site.change(|set| {
        set.update(
            "product",
            "mug",
            1,
            json!({"title": "Beaker", "price": "12.00"}),
        )
    });
    assert_eq!(
        ["10.00", "12.00", "beaker"].map(|words| found(site, words)),
        [json!([]), json!(["token"]), json!(["mug"])]
    );
    site.revert(&change, &[]);
    assert_eq!(found(site, "beaker"), json!([]));
}

fn searches_beside_publishes_agree_with_their_revision(site: &Site) {
    site.seed_shop();
    site.seed_rules([("all", auto_publishing("true"))]);
    let agent = site.agent("writer");
    let server = site.server();
    let search = || {
        let reply = server.request("/api/v1/search?q=mug");
        let revision = reply.headers()["x-site-revision"].to_str().unwrap();
        let revision: usize = revision.parse().unwrap();
        (revision, reply.json::<Value>().unwrap())
    };
    let (first, _) = search();
    race(3, |runner| {
        if runner == 0 {
            for number in 1..=8 {
                let set = agent.open();
                set.create("product", &format!("k{number}"), json!({"title": "Mug"}));
                assert_eq!(set.routed()["state"], "published");
            }
        }
        eventually("the last publish is found", || {
            let (revision, page) = search();
            assert_eq!(page["total"], 1 + revision - first);
            revision == first + 8
        });
    });
}

#[test]
fn each_scope_searches_an_index_of_its_own() {
    let site = Site::from(Database::sqlite());
    site.seed_pages();
    let whole = site.agent("whole");
    let narrow = site.agent_with("narrow", &["--types", "page"]);
    for (version, title) in [(1, "Beaker"), (2, "Tumbler")] {
        site.seed(|set| set.update("product", "mug", version, json!({"title": title})));
        let totals = race(4, |runner| {
            let agent = [&whole, &narrow][runner % 2];
            agent.call("search_entries", json!({"query": title}))["total"].take()
        });
        assert_eq!(json!(totals), json!([1, 0, 1, 0]));
    }
}

on_both_databases!(
    searches_beside_publishes_agree_with_their_revision,
    search_ranks_in_any_script_and_leaves_out_private_text,
    search_follows_publishes_and_quoted_facts
);
