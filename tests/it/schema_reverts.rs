//! Every schema change reverts without loss, and none leaves a link dangling.

use crate::support::*;

fn definition(site: &Site) -> Value {
    site.call("get_content_type", json!({"slug": "product"}))["content_type"]["definition"].take()
}

fn each_kind_of_change_reverts(site: &Site) {
    site.seed_shop();
    let original = (definition(site), site.stored("product", "mug"));
    let changes = [
        (
            product_with(json!({"name": "headline", "type": "text", "renamed_from": "title"})),
            json!({"headline": "Mug", "price": "10.00", "stock": 5}),
        ),
        (
            product_without("price"),
            json!({"title": "Mug", "stock": 5}),
        ),
        (
            product_with(json!({"name": "stock", "type": "text"})),
            json!({"title": "Mug", "price": "10.00", "stock": "5"}),
        ),
        (
            product_with(
                json!({"name": "colour", "type": "text", "required": true, "default": "white"}),
            ),
            json!({"title": "Mug", "price": "10.00", "stock": 5, "colour": "white"}),
        ),
    ];
    for (base_version, (revised, values)) in (1..).step_by(2).zip(changes) {
        let set = site.change(|set| set.revise_type("product", base_version, revised));
        assert_eq!(site.stored("product", "mug")["values"], values);
        site.revert(&set, &[]);
        assert_eq!((definition(site), site.stored("product", "mug")), original);
    }
}

fn a_removed_value_returns_after_later_edits_and_revisions(site: &Site) {
    site.seed_shop();
    let removal = site.change(|set| set.revise_type("product", 1, product_without("stock")));
    let mut later = definition(site);
    later["fields"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "colour", "type": "text"}));
    site.seed(|set| {
        set.revise_type("product", 2, later);
        set.update("product", "mug", 1, json!({"colour": "red"}))
    });
    site.revert(&removal, &[]);
    assert_eq!(
        site.stored("product", "mug")["values"],
        json!({"title": "Mug", "price": "10.00", "stock": 5, "colour": "red"})
    );
}

fn an_edit_reverts_through_a_later_rename(site: &Site) {
    site.seed_shop();
    let edit = site.change(|set| set.update("product", "mug", 1, json!({"stock": 4})));
    let renamed = product_with(json!({"name": "left", "type": "number", "renamed_from": "stock"}));
    site.seed(|set| set.revise_type("product", 1, renamed));
    site.revert(&edit, &[]);
    assert_eq!(
        site.stored("product", "mug")["values"],
        json!({"title": "Mug", "price": "10.00", "left": 5})
    );
}

fn a_later_value_that_would_not_convert_blocks_the_revert(site: &Site) {
    site.seed_shop();
    let retyping = site.change(|set| {
        set.revise_type(
            "product",
            1,
            product_with(json!({"name": "stock", "type": "text"})),
        )
    });
    site.seed(|set| set.update("product", "mug", 1, json!({"stock": "plenty"})));
    site.review("revert", &retyping, &["--reason", "No"])
        .refused()
        .is("value_invalid")
        .names("mug")
        .says("plenty");
}

fn a_quoted_field_is_renamed_only_with_its_uses(site: &Site) {
    site.seed_pages();
    let removal = site.open();
    removal.revise_type("product", 1, product_without("price"));
    removal
        .submit_failing()
        .include("reference_broken")
        .names("entries/page/token")
        .names("schema/page");
    removal.ask("discard_change_set");

    let set = site.open();
    let base_version =
        site.call("get_content_type", json!({"slug": "product"}))["content_type"]["version"].take();
    let renamed = product_with(json!({"name": "cost", "type": "decimal", "renamed_from": "price"}));
    set.revise_type("product", base_version.as_u64().unwrap(), renamed);
    for carried in ["entries/page/token", "schema/page"] {
        set.call("remove_operation", json!({"item": carried}));
    }
    set.submit_failing()
        .include("reference_broken")
        .names("entries/page/token")
        .names("schema/page");

    set.ask("reopen_change_set");
    let mut following = page();
    following["fields"][3]["settings"]["field"] = json!("cost");
    set.revise_type("page", 1, following);
    set.update(
        "page",
        "token",
        1,
        json!({"body": "Only ${{product/mug#cost}}."}),
    );
    let pages = || ["field", "token"].map(|key| site.delivered("page", key)["values"].take());
    let unchanged = [json!({"price": "10.00"}), json!({"body": "Only $10.00."})];
    site.publish(set.submit());
    assert_eq!(pages(), unchanged);
    site.revert(&set, &[]);
    assert_eq!(pages(), unchanged);
}

fn a_deleted_type_takes_its_entries_and_brings_them_back(site: &Site) {
    site.seed_shop();
    let original = (
        definition(site),
        site.stored("product", "mug").pick(&["values", "facts"]),
    );
    let set = site.open();
    set.refused(
        "delete_content_type",
        json!({"slug": "shoe", "base_version": 1}),
    )
    .is("content_type_not_found");
    set.refused(
        "delete_content_type",
        json!({"slug": "product", "base_version": 7}),
    )
    .is("version_conflict");
    for _retry in 0..2 {
        set.call(
            "delete_content_type",
            json!({"slug": "product", "base_version": 1}),
        );
    }
    let operations = set.read()["operations"].take();
    assert_eq!(operations.pluck("kind"), json!(["delete", "delete"]));
    assert_eq!(
        ["schema/product", "entries/product/mug"]
            .map(|item| &operations.find("item", item)["base_version"]),
        [1, 1]
    );
    site.publish(set.submit());
    assert_eq!(site.call("list_content_types", json!({}))["total"], 0);
    assert_eq!(site.delivered("product", "mug"), Value::Null);

    site.revert(&set, &[]);
    assert_eq!(
        (
            definition(site),
            site.stored("product", "mug").pick(&["values", "facts"])
        ),
        original
    );
}

fn a_type_in_use_cannot_be_deleted(site: &Site) {
    site.seed_pages();
    let set = site.open();
    set.call(
        "delete_content_type",
        json!({"slug": "product", "base_version": 1}),
    );
    set.submit_failing()
        .include("reference_broken")
        .names("schema/page")
        .names("entries/page/token");
}

fn an_entry_published_since_blocks_the_end_of_its_type(site: &Site) {
    let creation = site.change(|set| set.create_type("product", product()));
    let deletion = site.open();
    deletion.call(
        "delete_content_type",
        json!({"slug": "product", "base_version": 1}),
    );
    site.seed(|set| set.create("product", "jug", json!({"title": "Jug"})));
    deletion.submit_failing().names("jug");
    site.review("revert", &creation, &["--reason", "No"])
        .refused()
        .names("jug");
}

on_both_databases!(
    each_kind_of_change_reverts,
    a_removed_value_returns_after_later_edits_and_revisions,
    an_edit_reverts_through_a_later_rename,
    a_later_value_that_would_not_convert_blocks_the_revert,
    a_quoted_field_is_renamed_only_with_its_uses,
    a_deleted_type_takes_its_entries_and_brings_them_back,
    a_type_in_use_cannot_be_deleted,
    an_entry_published_since_blocks_the_end_of_its_type
);
