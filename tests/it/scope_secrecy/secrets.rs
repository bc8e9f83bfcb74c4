//! What there is to keep from the key.

use crate::support::*;

fn product_with_cost() -> Value {
    let mut definition = product_with(
        json!({"name": "cost", "type": "decimal", "description": "hush", "example": "7319.01"}),
    );
    let supplier =
        json!({"name": "supplier", "type": "reference", "settings": {"target": "supplier"}});
    definition["fields"].as_array_mut().unwrap().push(supplier);
    definition
}

/// A site whose costs and suppliers reach into pages, rules, history and someone else's waiting
/// set.
pub fn seed_secrets(site: &Site) -> ChangeSet<'_> {
    let open = || {
        let opened = site.call(
            "open_change_set",
            json!({"rationale": "hush", "sources": ["prices.csv"]}),
        );
        site.set(opened["change_set"]["id"].text())
    };
    let first = open();
    first.create_type(
        "supplier",
        merged(category(), json!({"entity": true, "description": "hush"})),
    );
    first.create_type("product", product_with_cost());
    first.create_type("page", page());
    first.create("supplier", "acme", json!({"title": "hush"}));
    first.create(
        "supplier",
        "hush-ltd",
        json!({"title": "hush {{product/mug#title}}"}),
    );
    first.create(
        "product",
        "mug",
        json!({"title": "Mug", "price": "9000", "cost": "7319.11", "supplier": "acme"}),
    );
    first.create("product", "cup", json!({"title": "Cup", "cost": "7319.12"}));
    first.create(
        "page",
        "quoting",
        json!({"body": "{{product/mug#cost}} from {{supplier/acme#title}}"}),
    );
    // A source that comes last is the set's alone: no visible fact takes it.
    first.call(
        "create_entry",
        json!({
            "type": "page",
            "key": "whole",
            "values": {"product": "mug"},
            "sources": ["hush.csv"],
        }),
    );
    site.publish(first.submit());

    let margin = json!({
        "type": "expression",
        "settings": {"expression": "!has(after.price) || after.price > after.cost"},
    });
    let example =
        |price, passes| json!({"values": {"price": price, "cost": "7319.02"}, "passes": passes});
    let margin = json!({
        "text": "Sell at a profit.",
        "kind": "fact",
        "severity": "block",
        "scope": {"types": ["product"]},
        "check": margin,
        "examples": [example("1", false), example("9000", true)],
    });
    site.seed(|set| {
        let cost =
            json!({"values": {"cost": "7319.22"}, "facts": {"cost": {"source": "hush.csv"}}});
        set.call(
            "update_entry",
            merged(
                json!({"type": "product", "key": "mug", "base_version": 1}),
                cost,
            ),
        );
        let types = json!({"supplier": {"url": "/hush/{key}"}, "product": {"url": "/{cost}"}});
        set.settings(json!({"types": types}));
        set.propose("margin", margin);
        set.propose("suppliers", banning("supplier", "title", "hush money"));
        set.propose("plain-suppliers", banning("supplier", "title", "amazing"));
        set.propose(
            "costly",
            routing_rule("after.cost > 7319.5", json!({"then": "review"})),
        )
    });

    let waiting = open();
    waiting.update("product", "mug", 2, json!({"cost": "7319.33", "stock": 9}));
    waiting.update("supplier", "hush-ltd", 1, json!({"title": "hush money"}));
    waiting.call(
        "delete_entry",
        json!({"type": "product", "key": "cup", "base_version": 1, "sources": ["hush.csv"]}),
    );
    waiting.submit_failing().include("rule_violated");
    waiting
}
