//! Paths through references that stand for one field.

use super::keys;
use crate::support::*;

fn a_quoted_field_is_compared_as_deep_as_it_is_delivered(site: &Site) {
    let agent = site.agent("writer");
    let set = agent.open();
    let quote = |name: &str, tier: usize| {
        let settings = json!({"target": format!("tier{tier}"), "field": name});
        json!({"name": name, "type": "reference", "settings": settings})
    };
    let tier = |number: usize, field: Value, values: Value| {
        let slug = format!("tier{number}");
        set.create_type(&slug, json!({"entity": true, "fields": [field]}));
        set.create(&slug, "a", values);
    };
    let prices = json!({"name": "prices", "type": "list", "settings": {"of": {"type": "decimal"}}});
    tier(0, prices, json!({"prices": ["9.50", "12"]}));
    for number in 1..=6 {
        tier(number, quote("prices", number - 1), json!({"prices": "a"}));
    }
    let members = json!({"fields": [quote("prices", 6)]});
    let offer = json!({"name": "offer", "type": "object", "settings": members});
    tier(7, offer, json!({"offer": {"prices": "a"}}));
    tier(8, quote("offer", 7), json!({"offer": "a"}));
    site.publish(set.submit());

    let delivered = site.server().delivered("tier8", "a");
    assert_eq!(
        delivered["values"]["offer"]["prices"],
        json!(["9.50", "12"])
    );
    for (slug, path) in [
        ("tier3", "prices"),
        ("tier6", "prices"),
        ("tier8", "offer.prices"),
    ] {
        for (operator, expected) in [("gt", "a"), ("lt", "")] {
            let address = format!("/api/v1/entries/{slug}?filter[{path}][{operator}]=9.50");
            assert_eq!(keys(&site.server().get(&address).1), expected, "{address}");
        }
    }
}

fn a_filter_ends_on_lists_that_quote_one_another_in_a_circle(site: &Site) {
    let agent = site.agent("writer");
    let set = agent.open();
    let echo = json!({"type": "reference", "settings": {"target": "cave", "field": "echoes"}});
    let echoes = json!({"name": "echoes", "type": "list", "settings": {"of": echo}});
    set.create_type("cave", json!({"entity": true, "fields": [echoes]}));
    set.create("cave", "a", json!({"echoes": vec!["a"; 1000]}));
    let cave = json!({"type": "reference", "settings": {"target": "cave"}});
    let caves = json!({"name": "caves", "type": "list", "settings": {"of": cave}});
    set.create_type("hill", json!({"entity": true, "fields": [caves]}));
    set.create("hill", "a", json!({"caves": vec!["a"; 100]}));

    for (slug, path) in [("cave", "echoes"), ("hill", "caves.echoes")] {
        for (exists, total) in [(true, 0), (false, 1)] {
            let query = json!({"type": slug, "filter": {path: {"exists": exists}}});
            assert_eq!(set.call("list_entries", query)["total"], total, "{path}");
        }
    }
}

on_both_databases!(
    a_quoted_field_is_compared_as_deep_as_it_is_delivered,
    a_filter_ends_on_lists_that_quote_one_another_in_a_circle
);
