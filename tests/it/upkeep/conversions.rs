//! `revise_content_type` with `convert`.

use super::*;

on_both_databases!(
    values_are_filled_and_reshaped_once,
    a_repeat_or_a_correction_starts_from_the_old_values,
    a_field_that_keeps_its_type_is_converted_once_too,
    a_late_conversion_takes_earlier_edits_and_spares_later_ones,
    an_old_value_that_is_in_doubt_is_not_guessed,
    a_correction_reads_the_set_s_edits_of_a_removed_field,
    a_correction_follows_a_moved_entry,
    what_is_split_off_is_not_converted_twice,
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
    assert_eq!(prices(), [1000, 250]);
}

fn a_field_that_keeps_its_type_is_converted_once_too(site: &Site) {
    site.seed_shop();
    let set = site.open();
    set.edit("product", "mug", json!({"price": "50"}));
    set.call("remove_operation", json!({"item": "entries/product/mug"}));
    let cents = product_with(json!({"name": "cents", "type": "decimal", "renamed_from": "price"}));
    for convert in [
        json!({"cents": "entry.price * 10"}),
        json!({"cents": "entry.price * 100"}),
        json!({"cents": "entry.price * 100", "code": "string(entry.price)"}),
    ] {
        set.call("revise_content_type", revision(cents.clone(), convert));
    }
    let mug = values(&set, "product", "mug");
    assert_eq!(mug.pick(&["cents", "code"]), json!(["1000.00", "10.00"]));
}

fn a_late_conversion_takes_earlier_edits_and_spares_later_ones(site: &Site) {
    site.seed_shop();
    seed_products(site, &[Some("0.99")]);
    let set = site.open();
    set.edit("product", "mug", json!({"price": "12.50"}));
    set.create("product", "early", json!({"title": "E", "price": "2.50"}));
    set.call("revise_content_type", revision(in_cents(), Value::Null));
    set.edit("product", "p0", json!({"price": 95}));
    set.create("product", "late", json!({"title": "L", "price": 300}));
    let convert = json!({"price": "entry.price * 100", "code": "key"});
    for _ in 0..2 {
        let reply = set.call("revise_content_type", revision(in_cents(), convert.clone()));
        assert_eq!(reply["spared"]["keys"], json!(["late", "p0"]));
        for (key, price) in [("mug", 1250), ("early", 250), ("p0", 95), ("late", 300)] {
            assert_eq!(
                values(&set, "product", key).pick(&["price", "code"]),
                json!([price, key])
            );
        }
    }
    site.publish(set.submit());
}

fn an_old_value_that_is_in_doubt_is_not_guessed(site: &Site) {
    site.seed_shop();
    let set = site.open();
    set.edit("product", "mug", json!({"stock": 1}));
    site.seed(|other| other.edit("product", "mug", json!({"price": "20.00"})));
    let by = |factor| {
        revision(
            in_cents(),
            json!({"price": format!("entry.price * {factor}")}),
        )
    };
    set.call("revise_content_type", by(10));
    assert_eq!(values(&set, "product", "mug")["price"], 200);
    set.refused("revise_content_type", by(100))
        .is("version_conflict")
        .says("product/mug");
    set.call("remove_operation", json!({"item": "entries/product/mug"}));
    set.call("revise_content_type", by(100));
    assert_eq!(values(&set, "product", "mug")["price"], 2000);
}

fn a_correction_reads_the_set_s_edits_of_a_removed_field(site: &Site) {
    let text = |name| json!({"name": name, "type": "text"});
    site.seed(|set| {
        set.create_type("street", json!({"fields": [text("first"), text("last")]}));
        set.create("street", "kept", json!({"first": "High", "last": "Road"}));
        set.create("street", "edited", json!({"first": "Mill", "last": "Lain"}))
    });
    let set = site.open();
    set.edit("street", "edited", json!({"last": "Lane"}));
    set.create("street", "new", json!({"first": "New", "last": "Row"}));
    for joint in ["", "-", " "] {
        let convert = json!({"name": format!("entry.first + '{joint}' + entry.last")});
        let definition = json!({"fields": [text("name")]});
        let joining = merged(revision(definition, convert), json!({"slug": "street"}));
        set.call("revise_content_type", joining);
    }
    site.publish(set.submit());
    assert_eq!(
        ["kept", "edited", "new"].map(|key| site.stored("street", key)["values"]["name"].take()),
        ["High Road", "Mill Lane", "New Row"]
    );
}

fn a_correction_follows_a_moved_entry(site: &Site) {
    site.seed_shop();
    seed_products(site, &[Some("1.00"), Some("2.00")]);
    let set = site.open();
    let by = |factor| {
        revision(
            in_cents(),
            json!({"price": format!("entry.price * {factor}")}),
        )
    };
    let shift = |key, new_key| {
        set.call(
            "move_entry",
            json!({"type": "product", "key": key, "new_key": new_key}),
        )
    };
    set.edit("product", "mug", json!({"price": "12.00"}));
    shift("p0", "before");
    set.call("revise_content_type", revision(in_cents(), Value::Null));
    shift("p1", "between");
    set.call("revise_content_type", by(10));
    shift("mug", "after");
    assert_eq!(
        set.call("revise_content_type", by(100))["spared"],
        Value::Null
    );
    site.publish(set.submit());
    assert_eq!(
        ["before", "between", "after"]
            .map(|key| site.stored("product", key)["values"]["price"].take()),
        [100, 200, 1200]
    );
}

fn what_is_split_off_is_not_converted_twice(site: &Site) {
    site.seed_shop();
    let set = site.open();
    set.create_type("category", category());
    let converting = revision(in_cents(), json!({"price": "entry.price * 100"}));
    set.call("revise_content_type", converting.clone());
    let moving = ["schema/product", "entries/product/mug", "--reason", "Later"];
    site.review("split", set.submit(), &moving).done();
    let part = site.set(set.read()["split_into"][0].text());
    part.ask("reopen_change_set");
    part.call("revise_content_type", converting);
    assert_eq!(values(&part, "product", "mug")["price"], 1000);
}

fn a_revision_says_what_its_checks_will_find(site: &Site) {
    site.seed_shop();
    seed_products(site, &[Some("0.99"), None]);
    let sets = site.set_count();
    let plain = revision(in_cents(), Value::Null);
    let rehearsed = site.call(
        "revise_content_type",
        merged(plain.clone(), json!({"dry_run": true})),
    );
    assert_eq!(
        rehearsed["warnings"].pluck("item"),
        json!(["entries/product/p0"])
    );
    assert_eq!(site.set_count(), sets);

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
