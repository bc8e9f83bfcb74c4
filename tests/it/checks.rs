//! The checks that run on a whole set, after submit and again at publish.

use crate::support::*;

fn a_failed_set_is_reopened_fixed_and_submitted_again(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.revise_type(
        "product",
        1,
        product_with(json!({"name": "colour", "type": "text", "required": true})),
    );
    set.submit_failing()
        .is("value_missing")
        .about(&["entries/product/mug"])
        .at(&["colour"]);

    assert_eq!(set.ask("reopen_change_set")["change_set"]["state"], "open");
    set.update("product", "mug", 1, json!({"colour": "blue"}));
    site.publish(set.submit());
    assert_eq!(site.delivered("product", "mug")["values"]["colour"], "blue");
}

fn a_new_constraint_must_hold_for_existing_entries(site: &Site) {
    site.seed_shop();
    let set = site.open();
    set.revise_type(
        "product",
        1,
        product_with(json!({"name": "price", "type": "decimal", "settings": {"min": 20}})),
    );
    set.submit_failing()
        .is("value_invalid")
        .about(&["entries/product/mug"])
        .at(&["price"]);
}

fn a_field_cannot_become_unique_over_duplicates(site: &Site) {
    site.seed_shop();
    site.seed(|set| set.create("product", "twin", json!({"title": "Mug"})));
    let set = site.open();
    set.revise_type(
        "product",
        1,
        product_with(json!({"name": "title", "type": "text", "unique": true})),
    );
    set.submit_failing()
        .include("value_not_unique")
        .names("mug")
        .names("twin");
}

fn uniqueness_is_judged_on_the_whole_set(site: &Site) {
    site.seed(|set| {
        set.create_type("product", product());
        set.create("product", "mug", json!({"title": "Mug", "code": "A"}));
        set.create("product", "cup", json!({"title": "Cup", "code": "B"}))
    });
    let agent = site.agent("writer");
    let set = agent.open();
    set.update("product", "mug", 1, json!({"code": "B"}));
    let (state, findings) = set.checks();
    findings.include("value_not_unique").names("cup");
    assert_eq!((state.as_str(), set.state().text()), ("open", "open"));

    set.update("product", "cup", 1, json!({"code": "A"}));
    site.publish(set.submit());
    assert_eq!(
        ["mug", "cup"].map(|key| site.delivered("product", key)["values"]["code"].take()),
        ["B", "A"]
    );
}

fn publish_checks_again_and_is_all_or_nothing(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type("category", category());
    set.create("category", "kitchen", json!({"title": "Kitchen"}));
    set.create("product", "cup", json!({"title": "Cup", "code": "A"}));
    site.review("approve", set.submit(), &[]).done();
    site.seed(|set| set.update("product", "mug", 1, json!({"code": "A"})));

    site.review("publish", &set, &[])
        .refused()
        .include("value_not_unique");
    site.settle();
    assert_eq!(set.state(), "checks_failed");
    assert_eq!(
        [
            site.delivered("category", "kitchen"),
            site.delivered("product", "cup")
        ],
        [Value::Null, Value::Null]
    );
}

fn an_entry_that_writes_a_field_the_set_removes_fails(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.update("product", "mug", 1, json!({"stock": 9}));
    set.revise_type("product", 1, product_without("stock"));
    set.submit_failing()
        .is("field_unknown")
        .about(&["entries/product/mug"]);
}

fn an_entry_whose_type_left_the_set_fails(site: &Site) {
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type("category", category());
    set.create("category", "kitchen", json!({"title": "Kitchen"}));
    set.call("remove_operation", json!({"item": "schema/category"}));
    set.submit_failing()
        .is("content_type_not_found")
        .about(&["entries/category/kitchen"]);
}

on_both_databases!(
    a_failed_set_is_reopened_fixed_and_submitted_again,
    a_new_constraint_must_hold_for_existing_entries,
    a_field_cannot_become_unique_over_duplicates,
    uniqueness_is_judged_on_the_whole_set,
    publish_checks_again_and_is_all_or_nothing,
    an_entry_that_writes_a_field_the_set_removes_fails,
    an_entry_whose_type_left_the_set_fails
);
