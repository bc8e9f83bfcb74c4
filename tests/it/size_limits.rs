//! Limits on what is stored and on what a reply may grow to.

use crate::support::*;

fn an_entry_is_limited_in_size_and_nesting(site: &Site) {
    site.seed(|set| {
        set.create_type(
            "note",
            json!({"fields": [{"name": "data", "type": "json"}]}),
        )
    });
    let agent = site.agent("writer");
    let set = agent.open();
    let nested = |levels| (0..levels).fold(json!(1), |inner, _| json!([inner]));
    set.create("note", "long", json!({"data": "x".repeat(1_000_000)}));
    set.create("note", "deep", json!({"data": nested(31)}));
    for data in [json!("x".repeat(1_100_000)), nested(33)] {
        set.refused(
            "create_entry",
            json!({"type": "note", "key": "over", "values": {"data": data}}),
        )
        .is("limit_exceeded");
    }
}

fn a_resolved_reply_is_limited(site: &Site) {
    let node = json!({"type": "reference", "settings": {"target": "node"}});
    let links = json!({"name": "links", "type": "list", "settings": {"of": node}});
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type(
        "node",
        json!({"fields": [{"name": "text", "type": "text"}, links]}),
    );
    set.create(
        "node",
        "loop",
        json!({"text": "x".repeat(1000), "links": vec!["loop"; 200]}),
    );
    set.create("node", "big", json!({"text": "x".repeat(900_000)}));
    set.create("node", "wide", json!({"links": vec!["big"; 20]}));
    site.publish(set.submit());

    for path in ["node/loop?depth=3", "node/wide", "node"] {
        site.server()
            .refuses(400, &format!("/api/v1/entries/{path}"))
            .is("limit_exceeded");
    }
    agent
        .refused(
            "get_entry",
            json!({"type": "node", "key": "wide", "resolve": true}),
        )
        .is("limit_exceeded");
    assert_eq!(
        site.delivered("node", "loop")["values"]["links"]
            .list()
            .len(),
        200
    );
    assert_eq!(
        site.server().get("/api/v1/entries/node/wide?depth=0").0,
        200
    );
}

fn tokens_cannot_multiply_without_bound(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    for pair in ["mug", "1", "2", "3", "4", "5", "6"].windows(2) {
        set.create(
            "product",
            pair[1],
            json!({"title": format!("{{{{product/{}#title}}}}", pair[0]).repeat(100)}),
        );
    }
    set.refused(
        "get_entry",
        json!({"type": "product", "key": "6", "resolve": true}),
    )
    .is("limit_exceeded");
    assert_eq!(set.checks().0, "open");
}

on_both_databases!(
    an_entry_is_limited_in_size_and_nesting,
    a_resolved_reply_is_limited,
    tokens_cannot_multiply_without_bound
);
