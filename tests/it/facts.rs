//! The record that each field of an entity carries.

use crate::support::*;

fn record() -> Value {
    json!({"source": "Price list", "owner": "Sales", "valid_from": "2001-01-01T00:00:00Z",
        "valid_until": "2002-01-01T00:00:00Z", "verified_at": "2001-06-01T00:00:00Z"})
}

fn record_price(set: &ChangeSet, base_version: u64, record: Value) -> Value {
    set.call(
        "update_entry",
        json!({
            "type": "product",
            "key": "mug",
            "base_version": base_version,
            "facts": {"price": record},
        }),
    )
}

fn a_changed_value_takes_its_sets_sources_and_keeps_its_owner(site: &Site) {
    site.seed_shop();
    site.seed(|set| record_price(set, 1, record()));
    site.seed(|set| set.update("product", "mug", 2, json!({"stock": 4})));
    assert_eq!(site.stored("product", "mug")["facts"]["price"], record());

    let opened = site.call(
        "open_change_set",
        json!({"rationale": "New price", "sources": ["Email", "Call"]}),
    );
    let set = site.set(opened["change_set"]["id"].text());
    set.update("product", "mug", 3, json!({"price": "12.00"}));
    let renewed = json!({
        "source": "Email; Call",
        "owner": "Sales",
        "verified_at": opened["change_set"]["created_at"],
    });
    let change = json!({
        "path": "price",
        "before": "10.00",
        "after": "12.00",
        "fact": {"before": record(), "after": renewed},
    });
    assert_eq!(
        set.ask("get_change_set_diff")["items"][0]["changes"],
        json!([change])
    );
    site.publish(set.submit());
    assert_eq!(site.stored("product", "mug")["facts"]["price"], renewed);
    assert!(
        !site
            .delivered("product", "mug")
            .to_string()
            .contains("Sales")
    );
}

fn confirming_a_value_is_a_change_to_review(site: &Site) {
    site.seed_pages();
    site.seed(|set| record_price(set, 1, record()));
    let set = site.open();
    let started = jiff::Timestamp::now();
    record_price(&set, 2, json!({"verified_at": "now"}));
    let changes = set.ask("get_change_set_diff")["items"][0]["changes"].take();
    assert_eq!(changes.pluck("path"), json!(["price"]));
    assert_eq!(
        changes[0].pick(&["before", "after"]),
        json!(["10.00", "10.00"])
    );
    assert_eq!(set.affected(), json!([]));
    assert_eq!(site.stored("product", "mug")["facts"]["price"], record());

    site.publish(set.submit());
    let confirmed = site.stored("product", "mug")["facts"]["price"].take();
    let verified_at: jiff::Timestamp = confirmed["verified_at"].text().parse().unwrap();
    assert!(
        verified_at.duration_since(started).as_secs().abs() < 60,
        "{confirmed}"
    );
    assert_eq!(
        confirmed,
        merged(record(), json!({"verified_at": confirmed["verified_at"]}))
    );
}

fn a_confirmation_conflicts_with_a_new_value(site: &Site) {
    site.seed_shop();
    let confirmation = site.open();
    record_price(
        &confirmation,
        1,
        json!({"verified_at": "now", "source": "Shelf"}),
    );
    site.seed(|set| set.update("product", "mug", 1, json!({"price": "12.00"})));
    confirmation
        .submit_failing()
        .is("base_version_stale")
        .names("price");
}

fn stale_and_unsourced_facts_are_listed(site: &Site) {
    site.seed_pages();
    site.seed(|set| record_price(set, 1, record()));
    let list = |status| {
        site.call("list_facts", json!({"status": status, "type": "product"}))["items"].take()
    };
    assert_eq!(
        list("stale"),
        json!([
            {"type": "product", "key": "mug", "field": "price", "value": "10.00", "fact": record()},
        ])
    );
    assert_eq!(list("unsourced").pluck("field"), json!(["title", "stock"]));
    assert_eq!(
        site.call("list_facts", json!({"status": "unsourced"}))["total"],
        2
    );

    site.seed(|set| record_price(set, 2, json!({"valid_until": "2999-01-01T00:00:00Z"})));
    assert_eq!(list("stale"), json!([]));
    site.refused("list_facts", json!({"status": "old"}))
        .is("argument_invalid");
    site.refused("list_facts", json!({"status": "stale", "type": "shoe"}))
        .is("content_type_not_found");
}

fn faulty_records_are_refused(site: &Site) {
    site.seed_pages();
    let set = site.open();
    let refused = |slug, facts: Value| {
        set.refused(
            "create_entry",
            json!({"type": slug, "key": "new", "values": {"title": "New"}, "facts": facts}),
        )
    };
    refused("page", json!({"title": {"source": "Me"}})).is("argument_invalid");
    refused("product", json!({"titel": {"source": "Me"}}))
        .names("titel")
        .says("title");
    refused("product", json!({"title": {"sorce": "Me"}}))
        .names("sorce")
        .says("source");
    refused("product", json!({"title": {"valid_until": "soon"}})).names("valid_until");
    assert_eq!(set.operations(), json!([]));
}

on_both_databases!(
    a_changed_value_takes_its_sets_sources_and_keeps_its_owner,
    confirming_a_value_is_a_change_to_review,
    a_confirmation_conflicts_with_a_new_value,
    stale_and_unsourced_facts_are_listed,
    faulty_records_are_refused
);
