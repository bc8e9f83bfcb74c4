//! Who changed an entry, why, and from what source.

use crate::support::*;

fn history_gives_who_why_and_from_what(site: &Site) {
    site.seed_shop();
    let agent = site.agent("pricer");
    let opened = agent.call(
        "open_change_set",
        json!({"rationale": "Spring prices", "sources": ["prices.csv"]}),
    );
    let set = agent.set(opened["change_set"]["id"].text());
    set.update("product", "mug", 1, json!({"price": "12.00"}));
    site.publish(set.submit());
    site.seed(|set| set.update("product", "mug", 2, json!({"stock": 4})));
    agent
        .open()
        .update("product", "mug", 3, json!({"price": "99.00"}));

    let history = |field: Value| {
        agent.call(
            "get_entry_history",
            json!({"type": "product", "key": "mug", "field": field}),
        )["items"]
            .take()
    };
    let all = history(Value::Null);
    assert_eq!(all.pluck("version"), json!([3, 2, 1]));
    let repricing = &all[1];
    assert_eq!(
        repricing.pick(&["kind", "revision", "change_set_id", "rationale", "sources"]),
        json!(["update", 2, set.id, "Spring prices", ["prices.csv"]])
    );
    assert_eq!(
        repricing["by"].pick(&["kind", "name"]),
        json!(["agent", "pricer"])
    );
    assert!(
        repricing["approved_by"].to_string().contains(EDITOR),
        "{repricing}"
    );
    assert_eq!(
        repricing["changes"][0].pick(&["path", "before", "after"]),
        json!(["price", "10.00", "12.00"])
    );
    assert_eq!(
        all[0]["published_at"],
        site.delivered("product", "mug")["provenance"]["published_at"]
    );
    assert_eq!(history(json!("price")).pluck("version"), json!([2, 1]));
}

fn history_outlives_a_delete(site: &Site) {
    site.seed_shop();
    let deletion = site.change(|set| set.delete("product", "mug", 1));
    let kinds = || {
        site.call(
            "get_entry_history",
            json!({"type": "product", "key": "mug"}),
        )["items"]
            .pluck("kind")
    };
    assert_eq!(kinds(), json!(["delete", "create"]));
    site.revert(&deletion, &[]);
    assert_eq!(kinds(), json!(["create", "delete", "create"]));
    site.refused(
        "get_entry_history",
        json!({"type": "product", "key": "jug"}),
    )
    .is("entry_not_found");
}

on_both_databases!(
    history_gives_who_why_and_from_what,
    history_outlives_a_delete
);
