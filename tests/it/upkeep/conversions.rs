//! `revise_content_type` with `convert`.

use super::*;

on_both_databases!(
    values_are_filled_and_reshaped_once,
    a_repeat_or_a_correction_starts_from_the_old_values,
    a_revision_says_what_its_checks_will_find,
    an_entry_can_be_converted_and_carried_at_once,
);

fn revision(definition: Value, convert: Value) -> Value {
    json!({"slug": "product", "base_version": 1, "definition": definition, "convert": convert})
}

fn in_cents() -> Value {
    product_with(json!({"name": "price", "type": "number", "settings": {"integer": true}}))
}

fn values_are_filled_and_reshaped_once(site: &Site) {
    site.seed_shop();
    site.seed(|set| set.edit("product", "mug", json!({"code": "a, b"})));
    let of = json!({"of": {"type": "text"}});
    let mut definition = product_with(
        json!({"name": "codes", "type": "list", "settings": of, "renamed_from": "code"}),
    );
    let sku = json!({"name": "sku", "type": "text", "required": true});
    definition["fields"].as_array_mut().unwrap().push(sku);
    let convert = json!({"codes": "entry.code.split(', ')", "sku": "'SKU-' + key"});

    let set = site.open();
    let reply = set.call("revise_content_type", revision(definition, convert));
    assert_eq!(
        reply.pick(&["updated", "unchanged", "finding_count"]),
        json!([1, 0, 0])
    );
    site.publish(set.submit());
    let mug = site.stored("product", "mug")["values"].take();
    assert_eq!(mug.pick(&["codes", "sku"]), json!([["a", "b"], "SKU-mug"]));
    let cup = json!({"type": "product", "key": "cup", "values": {"title": "Cup"}});
    site.open().refused("create_entry", cup).at(&["sku"]);

    site.revert(&set, &[]);
    assert_eq!(site.stored("product", "mug")["values"]["code"], "a, b");
}

fn a_repeat_or_a_correction_starts_from_the_old_values(site: &Site) {
    site.seed_shop();
    let set = site.open();
    set.create("product", "cup", json!({"title": "Cup", "price": "2.50"}));
    let prices = || ["mug", "cup"].map(|key| values(&set, "product", key)["price"].take());
    for _ in 0..2 {
        set.call(
            "revise_content_type",
            revision(in_cents(), json!({"price": "entry.price * 10"})),
        );
        assert_eq!(prices(), [100, 25]);
    }
    let corrected = revision(in_cents(), json!({"price": "entry.price * 100"}));
    set.call("revise_content_type", corrected);
    // The cup has no published price to start from again.
    assert_eq!(prices(), [1000, 25]);
}

fn a_revision_says_what_its_checks_will_find(site: &Site) {
    site.seed_shop();
    seed_products(site, &[Some("0.99"), None]);
    let sets = set_count(site);
    let plain = revision(in_cents(), Value::Null);
    let rehearsed = site.call(
        "revise_content_type",
        merged(plain.clone(), json!({"dry_run": true})),
    );
    assert_eq!(
        rehearsed["warnings"].pluck("item"),
        json!(["entries/product/p0"])
    );
    assert_eq!(set_count(site), sets);

    let set = site.open();
    let careless = revision(in_cents(), json!({"price": "entry.price * 100"}));
    set.refused("revise_content_type", careless)
        .is("value_invalid")
        .says("`product/p1`");
    assert_eq!(items(&set), [""; 0]);
    let reply = set.call("revise_content_type", plain);
    assert_eq!(
        reply["warnings"],
        set.ask("get_change_set_checks")["findings"]
    );
    assert_eq!(reply["warnings"], rehearsed["warnings"]);

    let careful = json!({"price": "has(entry.price) ? entry.price * 100 : null"});
    let reply = set.call("revise_content_type", revision(in_cents(), careful));
    assert_eq!(
        reply.pick(&["updated", "unchanged", "finding_count"]),
        json!([2, 1, 0])
    );
    site.publish(set.submit());
    assert_eq!(site.stored("product", "p0")["values"]["price"], 99);
}

fn an_entry_can_be_converted_and_carried_at_once(site: &Site) {
    site.seed_shop();
    site.seed(|set| {
        set.edit(
            "product",
            "mug",
            json!({"title": "Mug at {{product/mug#price}}"}),
        )
    });
    let mut definition =
        product_with(json!({"name": "cost", "type": "decimal", "renamed_from": "price"}));
    let lead = json!({"name": "lead", "type": "text"});
    definition["fields"].as_array_mut().unwrap().push(lead);
    let convert = json!({"lead": "entry.title + '!'"});
    site.seed(|set| set.call("revise_content_type", revision(definition, convert)));
    assert_eq!(
        site.delivered("product", "mug")["values"].pick(&["title", "lead"]),
        json!(["Mug at 10.00", "Mug at 10.00!"])
    );
}
