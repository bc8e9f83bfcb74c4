//! `update_entries`.

use super::*;

on_both_databases!(
    prices_rise_by_filter_and_round_half_up,
    the_entries_that_fail_are_named_and_nothing_is_stored,
    what_is_wrong_for_all_is_said_once,
    a_repeat_does_not_compute_twice,
    expressions_share_one_budget,
    nothing_is_evaluated_again_at_publish,
);

fn rise(more: Value) -> Value {
    let compute = json!({"price": "round(entry.price * 1.1, 2)"});
    merged(json!({"type": "product", "compute": compute}), more)
}

fn prices_rise_by_filter_and_round_half_up(site: &Site) {
    site.seed_shop();
    seed_products(site, &[Some("0.15"), Some("19.99"), Some("0"), None]);
    let agent = site.agent("bot");
    let set = agent.open();
    let more = json!({
        "filter": {"price": {"exists": true}, "_key": {"starts_with": "p"}},
        "sources": ["Price list"],
    });
    let reply = set.call("update_entries", rise(more));
    assert_eq!(tally(&reply), json!([2, 1]));
    assert_eq!(reply["examples"].pluck("after"), json!(["0.17", "21.99"]));

    let both = json!({
        "type": "product",
        "keys": ["p3", "mug"],
        "values": {"stock": null},
        "compute": {"code": "key.upperAscii() + '-' + entry.title"},
    });
    assert_eq!(tally(&set.call("update_entries", both)), json!([2, 0]));
    site.publish(set.submit());
    assert_eq!(
        site.stored("product", "p1")["facts"]["price"]["source"],
        "Price list"
    );
    assert_eq!(
        site.stored("product", "mug")["values"],
        json!({"title": "Mug", "price": "10.00", "code": "MUG-Mug"})
    );
}

fn the_entries_that_fail_are_named_and_nothing_is_stored(site: &Site) {
    site.seed_shop();
    seed_products(site, &[None; 12]);
    let set = site.open();
    set.refused("update_entries", rise(json!({})))
        .says("`product/p0`: The expression for `price` has no answer: `price` has no value")
        .says("12 entries fail in all")
        .says("product/p9");
    let negative =
        json!({"type": "product", "keys": ["mug"], "compute": {"price": "-entry.price"}});
    set.refused("update_entries", negative)
        .is("value_invalid")
        .says("`product/mug`");
    assert_eq!(items(&set), [""; 0]);
}

fn what_is_wrong_for_all_is_said_once(site: &Site) {
    site.seed_shop();
    seed_products(site, &[Some("1"); 3]);
    let set = site.open();
    for (change, code) in [
        (json!({}), "argument_missing"),
        (json!({"values": {"price": "dear"}}), "value_invalid"),
        (json!({"values": {"prise": 1}}), "field_unknown"),
        (json!({"compute": {"prise": "1"}}), "field_unknown"),
        (
            json!({"compute": {"price": "has(entry.prise) ? 1 : 2"}}),
            "field_unknown",
        ),
        (
            json!({"compute": {"price": "after.price"}}),
            "argument_invalid",
        ),
        (json!({"compute": {"price": "1 +"}}), "argument_invalid"),
        (
            json!({"compute": {"price": "1"}, "values": {"price": 1}}),
            "argument_invalid",
        ),
        (
            json!({"values": {"price": 1}, "filter": {"colour": "red"}}),
            "field_unknown",
        ),
    ] {
        set.refused("update_entries", merged(json!({"type": "product"}), change))
            .is(code);
    }
}

fn a_repeat_does_not_compute_twice(site: &Site) {
    site.seed_shop();
    let agent = site.agent("bot");
    let call = rise(json!({"session_id": "rise", "rationale": "Costs are up"}));
    let replies = race(3, |_| agent.call("update_entries", call.clone()));
    let updated: u64 = replies
        .iter()
        .map(|reply| reply["updated"].as_u64().unwrap())
        .sum();
    assert_eq!(updated, 1);
    let set = agent.set(replies[0]["change_set"]["id"].text());
    assert_eq!(values(&set, "product", "mug")["price"], "11.00");

    // Another expression is another wish.
    set.call(
        "update_entries",
        json!({"type": "product", "compute": {"price": "entry.price + 1"}}),
    );
    assert_eq!(values(&set, "product", "mug")["price"], "12.00");

    // So is the same one, once what it reads has changed.
    let copy = json!({"type": "product", "compute": {"stock": "entry.price"}});
    set.call("update_entries", copy.clone());
    set.edit("product", "mug", json!({"price": "20"}));
    set.call("update_entries", copy);
    assert_eq!(values(&set, "product", "mug")["stock"], 20);
}

fn expressions_share_one_budget(site: &Site) {
    site.seed_shop();
    seed_products(site, &[Some("1"); 200]);
    // Joining is paid for by the byte, so this spends its budget in little time.
    let text = "x".repeat(1_000);
    let parts = "y".repeat(1_500);
    let heavy = format!("size('{parts}'.split('').join('{text}').split('y').join('').trim())");
    let call = |more| {
        let compute = json!({"stock": heavy});
        merged(
            json!({"type": "product", "compute": compute, "dry_run": true}),
            more,
        )
    };
    assert_eq!(
        site.call("update_entries", call(json!({"keys": ["p0"]})))["updated"],
        1
    );
    site.refused("update_entries", call(json!({})))
        .is("limit_exceeded")
        .says("too much work");
}

fn nothing_is_evaluated_again_at_publish(site: &Site) {
    site.seed_shop();
    let set = site.open();
    set.call(
        "update_entries",
        json!({"type": "product", "compute": {"price": "entry.stock"}}),
    );
    site.seed(|other| {
        other.edit("product", "mug", json!({"stock": 7}));
        other.create("product", "cup", json!({"title": "Cup", "stock": 1}))
    });
    site.publish(set.submit());
    assert_eq!(
        site.stored("product", "mug")["values"].pick(&["price", "stock"]),
        json!(["5", 7])
    );
    assert_eq!(
        site.stored("product", "cup")["values"]["price"],
        Value::Null
    );
}
