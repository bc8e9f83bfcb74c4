//! What each field type takes, returns and refuses.

use crate::support::*;

fn every_field_type() -> Value {
    json!({"fields": [
        {"name": "text", "type": "text",
         "settings": {"min_length": 2, "max_length": 3, "pattern": "^\\D*$"}},
        {"name": "markdown", "type": "markdown"},
        {"name": "number", "type": "number", "settings": {"min": 0, "max": 1}},
        {"name": "count", "type": "number", "settings": {"integer": true}},
        {"name": "decimal", "type": "decimal", "settings": {"max": 100, "scale": 2}},
        {"name": "boolean", "type": "boolean"},
        {"name": "date", "type": "date"},
        {"name": "time", "type": "date_time"},
        {"name": "json", "type": "json"},
        {"name": "size", "type": "enum", "settings": {"values": ["small", "large"]}},
        {"name": "tags", "type": "list",
         "settings": {"of": {"type": "date"}, "min_items": 1, "max_items": 3}},
        {"name": "seo", "type": "object",
         "settings": {"fields": [{"name": "title", "type": "text", "required": true}]}},
    ]})
}

fn values_come_back_as_written(site: &Site) {
    let values = json!({
        "text": "音楽家", "markdown": "# Hi\r\n\n{{ not a token }}", "number": 0.1,
        "count": 9_007_199_254_740_991_u64, "decimal": "5.50", "boolean": false,
        "date": "2024-02-29", "time": "2030-01-02T03:04:05Z",
        "json": {"z": [1, null], "a": {"b": "{}"}}, "size": "large", "tags": ["2030-01-01"],
        "seo": {"title": "Hi"},
    });
    site.seed(|set| {
        set.create_type("sample", every_field_type());
        set.create("sample", "all", values.clone());
        set.create(
            "sample",
            "tidied",
            json!({"decimal": 5.5, "time": "2030-01-02T05:04:05+02:00"}),
        )
    });
    assert_eq!(site.delivered("sample", "all")["values"], values);
    assert_eq!(
        site.delivered("sample", "tidied")["values"],
        json!({"decimal": "5.50", "time": "2030-01-02T03:04:05Z"})
    );
}

fn wrong_values_are_refused_at_their_path(site: &Site) {
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type("sample", every_field_type());
    let refused = |values| {
        set.refused(
            "create_entry",
            json!({"type": "sample", "key": "wrong", "values": values}),
        )
    };
    let day = "2030-01-01";
    for (field, wrong_values) in [
        ("text", json!(["a", "abcd", "a1", ["ab"]])),
        ("number", json!([-0.1, 1.1, "many"])),
        ("count", json!([1.5])),
        ("decimal", json!(["100.01", "1,5", true])),
        ("boolean", json!(["perhaps"])),
        ("date", json!(["2023-02-29", "03/04/2030"])),
        ("time", json!(["noon"])),
        ("size", json!(["medium"])),
        ("tags", json!([[day, day, day, day], {}])),
        ("seo", json!([7])),
    ] {
        for value in wrong_values.list() {
            refused(json!({field: value}))
                .is("value_invalid")
                .at(&[field]);
        }
    }
    refused(json!({"tags": [day, day, "soon"]}))
        .is("value_invalid")
        .at(&["tags[2]"]);
    refused(json!({"seo": {"title": null}}))
        .is("value_missing")
        .at(&["seo.title"]);
}

fn decimals_are_exact(site: &Site) {
    let prices = ["0.00000001", "19.90", "12345678901234567.89"];
    site.seed(|set| {
        set.create_type("product", product());
        prices.map(|price| set.create("product", price, json!({"title": "Thing", "price": price})))
    });
    for price in prices {
        assert_eq!(site.delivered("product", price)["values"]["price"], price);
        assert_eq!(site.stored("product", price)["values"]["price"], price);
    }
}

fn decimals_are_compared_by_value(site: &Site) {
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type(
        "coin",
        json!({"fields": [{"name": "worth", "type": "decimal", "unique": true}]}),
    );
    set.create("coin", "a", json!({"worth": "0.5"}));
    set.create("coin", "b", json!({"worth": "0.50"}));
    set.submit_failing().include("value_not_unique");
}

on_both_databases!(
    values_come_back_as_written,
    wrong_values_are_refused_at_their_path,
    decimals_are_exact,
    decimals_are_compared_by_value
);
