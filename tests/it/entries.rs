//! Writing and reading entries.

use crate::support::*;

fn an_update_leaves_unnamed_fields_alone(site: &Site) {
    site.seed_shop();
    site.seed(|set| set.update("product", "mug", 1, json!({"title": "Big mug"})));
    site.seed(|set| set.update("product", "mug", 2, json!({"stock": 0})));
    let mug = site.delivered("product", "mug");
    assert_eq!(
        mug.pick(&["version", "values"]),
        json!([3, {"title": "Big mug", "price": "10.00", "stock": 0}])
    );

    let version = |version: u64| json!({"type": "product", "key": "mug", "version": version});
    assert_eq!(
        site.call("get_entry", version(1))["entry"]["values"],
        json!({"title": "Mug", "price": "10.00", "stock": 5})
    );
    site.refused("get_entry", version(4))
        .is("version_not_found");
}

fn null_and_unset_clear_a_field_and_an_empty_string_is_a_value(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    let update = |change| {
        merged(
            json!({"type": "product", "key": "mug", "base_version": 1}),
            change,
        )
    };
    let cleared = set.call(
        "update_entry",
        update(json!({"values": {"price": null, "code": ""}, "unset": ["stock"]})),
    );
    assert_eq!(
        cleared["entry"]["values"],
        json!({"title": "Mug", "code": ""})
    );
    set.refused("update_entry", update(json!({"unset": ["title"]})))
        .is("value_missing")
        .at(&["title"]);
    set.refused("update_entry", update(json!({"unset": ["stok"]})))
        .is("field_unknown")
        .says("stock");
}

fn all_faults_in_an_entry_come_at_once_and_store_nothing(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.refused(
        "create_entry",
        json!({"type": "product", "key": "cup", "values": {"price": -1, "colour": "red"}}),
    )
    .are(&["value_missing", "value_invalid", "field_unknown"])
    .at(&["title", "price", "colour"]);
    set.refused(
        "create_entry",
        json!({"type": "product", "key": "mug", "values": {"title": "Again"}}),
    )
    .is("key_taken");
    set.refused(
        "create_entry",
        json!({"type": "absent", "key": "cup", "values": {}}),
    )
    .is("content_type_not_found");
    set.refused(
        "delete_entry",
        json!({"type": "product", "key": "cup", "base_version": 1}),
    )
    .is("entry_not_found");
    assert_eq!(set.operations(), json!([]));
    assert_eq!(
        set.create("product", "cup", json!({"title": "Cup"}))["version"],
        1
    );
}

fn unusual_keys_work_in_tools_and_urls(site: &Site) {
    let longest = "音".repeat(200);
    let keys = [
        "音楽",
        "guides/intro",
        "404.038.96",
        "00123",
        "123",
        "50% off",
        "a%2Fb",
        "what?",
        "a+b",
        "Mug",
        "mug",
        &longest,
    ];
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type("page", category());
    for key in keys {
        set.create("page", key, json!({"title": key}));
    }
    site.publish(set.submit());
    for key in keys {
        let expected = json!([key, {"title": key}]);
        assert_eq!(
            agent.call("get_entry", json!({"type": "page", "key": key}))["entry"]
                .pick(&["key", "values"]),
            expected
        );
        assert_eq!(
            site.delivered("page", key).pick(&["key", "values"]),
            expected
        );
    }
    assert_eq!(
        site.server().get("/api/v1/entries/page/guides%2Fintro").1["key"],
        "guides/intro"
    );
}

fn malformed_keys_are_refused(site: &Site) {
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type("page", category());
    for key in [
        " a",
        "a ",
        "a\nb",
        "a{b",
        "a}b",
        "a#b",
        "/a",
        "a/",
        "a//b",
        ".",
        "a/../b",
        &"a".repeat(201),
    ] {
        set.refused(
            "create_entry",
            json!({"type": "page", "key": key, "values": {"title": "x"}}),
        )
        .is("key_invalid");
    }
}

fn writing_an_entry_again_amends_its_operation(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.update("product", "mug", 1, json!({"title": "Big mug"}));
    set.create("product", "cup", json!({"title": "Cup"}));
    set.update("product", "mug", 1, json!({"stock": 4}));
    let mug = set.update("product", "mug", 3, json!({"price": "11.00"}));
    set.update("product", "cup", 1, json!({"stock": 1}));
    assert_eq!(
        mug["values"],
        json!({"title": "Big mug", "price": "11.00", "stock": 4})
    );
    assert_eq!(
        set.operations(),
        json!([
            ["update", "entries/product/mug", 1, 4],
            ["create", "entries/product/cup", null, 2]
        ])
    );

    set.delete("product", "cup", 2);
    assert_eq!(
        set.operations(),
        json!([["update", "entries/product/mug", 1, 4]])
    );
    set.call("remove_operation", json!({"item": "entries/product/mug"}));
    assert_eq!(set.operations(), json!([]));
}

fn reads_show_the_published_site_unless_given_a_set(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.create("product", "cup", json!({"title": "Cup"}));
    set.delete("product", "mug", 1);
    let products = json!({"type": "product"});
    assert_eq!(
        agent.call("list_entries", products.clone())["items"].pluck("key"),
        json!(["mug"])
    );
    assert_eq!(
        set.call("list_entries", products)["items"].pluck("key"),
        json!(["cup"])
    );
    agent
        .refused("get_entry", json!({"type": "product", "key": "cup"}))
        .is("entry_not_found");
    set.refused("get_entry", json!({"type": "product", "key": "mug"}))
        .is("entry_not_found");
}

fn a_deleted_key_comes_back_empty_with_a_new_version(site: &Site) {
    site.seed_shop();
    site.seed(|set| set.delete("product", "mug", 1));
    assert_eq!(site.delivered("product", "mug"), Value::Null);
    site.seed(|set| set.create("product", "mug", json!({"title": "New mug"})));
    let mug = site.delivered("product", "mug");
    assert_eq!(mug["values"], json!({"title": "New mug"}));
    assert!(mug["version"].as_u64() > Some(1), "{mug}");
}

on_both_databases!(
    an_update_leaves_unnamed_fields_alone,
    null_and_unset_clear_a_field_and_an_empty_string_is_a_value,
    all_faults_in_an_entry_come_at_once_and_store_nothing,
    unusual_keys_work_in_tools_and_urls,
    malformed_keys_are_refused,
    writing_an_entry_again_amends_its_operation,
    reads_show_the_published_site_unless_given_a_set,
    a_deleted_key_comes_back_empty_with_a_new_version
);
