//! A change of schema never rewrites entries, so it loses nothing.

use crate::support::*;

fn renaming_a_field_keeps_its_values_there_and_back(site: &Site) {
    site.seed_shop();
    site.seed(|set| {
        set.revise_type(
            "product",
            1,
            product_with(json!({"name": "headline", "type": "text", "renamed_from": "title"})),
        )
    });
    let renamed = site.delivered("product", "mug");
    assert_eq!(
        renamed.pick(&["version", "values"]),
        json!([1, {"headline": "Mug", "price": "10.00", "stock": 5}])
    );
    assert!(
        !site
            .call("get_content_type", json!({"slug": "product"}))
            .to_string()
            .contains("renamed_from")
    );

    site.seed(|set| {
        set.revise_type(
            "product",
            2,
            product_with(json!({"name": "title", "type": "text", "renamed_from": "headline"})),
        )
    });
    assert_eq!(
        site.delivered("product", "mug")["values"],
        json!({"title": "Mug", "price": "10.00", "stock": 5})
    );
}

fn a_waiting_edit_follows_its_field_through_a_rename(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let edit = agent.open();
    edit.update("product", "mug", 1, json!({"title": "Big mug"}));
    site.seed(|set| {
        set.revise_type(
            "product",
            1,
            product_with(json!({"name": "headline", "type": "text", "renamed_from": "title"})),
        )
    });
    site.publish(edit.submit());
    assert_eq!(
        site.delivered("product", "mug")["values"]["headline"],
        "Big mug"
    );
}

fn renaming_from_a_field_that_never_was_is_refused(site: &Site) {
    site.seed_shop();
    let definition =
        product_with(json!({"name": "headline", "type": "text", "renamed_from": "titel"}));
    site.open()
        .refused(
            "revise_content_type",
            json!({"slug": "product", "base_version": 1, "definition": definition}),
        )
        .says("titel");
}

fn a_removed_field_is_hidden_and_its_name_starts_empty(site: &Site) {
    site.seed_shop();
    site.seed(|set| set.revise_type("product", 1, product_without("stock")));
    let without_stock = json!([1, {"title": "Mug", "price": "10.00"}]);
    assert_eq!(
        site.delivered("product", "mug")
            .pick(&["version", "values"]),
        without_stock
    );
    site.seed(|set| set.revise_type("product", 2, product()));
    assert_eq!(
        site.delivered("product", "mug")
            .pick(&["version", "values"]),
        without_stock
    );
}

fn a_field_keeps_its_values_when_its_type_is_amended_in_the_set(site: &Site) {
    site.seed(|set| {
        set.create_type("product", product_without("code"));
        set.create("product", "mug", json!({"title": "Mug", "stock": 5}));
        set.call(
            "revise_content_type",
            json!({"slug": "product", "base_version": 1, "definition": product(), "amend": true}),
        )
    });
    assert_eq!(
        site.delivered("product", "mug")["values"],
        json!({"title": "Mug", "stock": 5})
    );
}

fn retyping_converts_values_or_names_the_entry_that_will_not(site: &Site) {
    let size_as = |field_type| json!({"fields": [{"name": "size", "type": field_type}]});
    site.seed(|set| {
        set.create_type("shoe", size_as("text"));
        set.create("shoe", "boot", json!({"size": "12"}));
        set.create("shoe", "clog", json!({"size": "abc"}))
    });
    let agent = site.agent("modeller");
    let set = agent.open();
    set.revise_type("shoe", 1, size_as("number"));
    set.submit_failing()
        .about(&["entries/shoe/clog"])
        .at(&["size"])
        .says("abc");

    set.ask("reopen_change_set");
    set.update("shoe", "clog", 1, json!({"size": 9}));
    site.publish(set.submit());
    assert_eq!(
        site.delivered("shoe", "boot").pick(&["version", "values"]),
        json!([1, {"size": 12}])
    );

    site.seed(|set| set.revise_type("shoe", 2, size_as("text")));
    assert_eq!(
        ["boot", "clog"].map(|key| site.delivered("shoe", key)["values"]["size"].take()),
        ["12", "9"]
    );
}

fn older_entries_read_the_default_that_the_field_was_added_with(site: &Site) {
    site.seed_shop();
    let colour = |default| {
        product_with(
            json!({"name": "colour", "type": "text", "required": true, "default": default}),
        )
    };
    site.seed(|set| set.revise_type("product", 1, colour("white")));
    site.seed(|set| set.create("product", "cup", json!({"title": "Cup"})));
    site.seed(|set| {
        set.revise_type("product", 2, colour("black"));
        set.create("product", "jug", json!({"title": "Jug"}))
    });
    let colours =
        ["mug", "cup", "jug"].map(|key| site.delivered("product", key)["values"]["colour"].take());
    assert_eq!(colours, ["white", "white", "black"]);
}

fn a_cleared_field_does_not_fall_back_to_its_default(site: &Site) {
    site.seed_shop();
    site.seed(|set| {
        set.revise_type(
            "product",
            1,
            product_with(json!({"name": "colour", "type": "text", "default": "white"})),
        )
    });
    site.seed(|set| set.update("product", "mug", 1, json!({"colour": null})));
    assert_eq!(
        site.delivered("product", "mug")["values"],
        json!({"title": "Mug", "price": "10.00", "stock": 5})
    );
}

on_both_databases!(
    renaming_a_field_keeps_its_values_there_and_back,
    a_waiting_edit_follows_its_field_through_a_rename,
    renaming_from_a_field_that_never_was_is_refused,
    a_removed_field_is_hidden_and_its_name_starts_empty,
    a_field_keeps_its_values_when_its_type_is_amended_in_the_set,
    retyping_converts_values_or_names_the_entry_that_will_not,
    older_entries_read_the_default_that_the_field_was_added_with,
    a_cleared_field_does_not_fall_back_to_its_default
);
