//! Defining content types, and what is refused.

use crate::support::*;

fn all_faults_in_a_type_come_at_once_and_store_nothing(site: &Site) {
    let agent = site.agent("modeller");
    let set = agent.open();
    let definition =
        json!({"fields": [{"name": "price", "type": "money"}, {"name": "2nd", "type": "text"}]});
    let create = |slug| json!({"name": "Product", "slug": slug, "definition": definition});
    let faults = set.refused("create_content_type", create("Bad Slug"));
    faults.are(&["slug_invalid", "field_type_unknown", "field_name_invalid"]);
    assert_eq!(
        faults.0.find("code", "field_type_unknown")["path"],
        "fields.price.type"
    );
    set.refused("create_content_type", create("product"))
        .are(&["field_type_unknown", "field_name_invalid"]);

    assert_eq!(agent.call("list_content_types", json!({}))["total"], 0);
    assert_eq!(set.operations(), json!([]));
    assert_eq!(set.create_type("product", product())["version"], 1);
}

fn each_fault_in_a_definition_has_its_code(site: &Site) {
    let agent = site.agent("modeller");
    let set = agent.open();
    for (fields, code) in [
        (
            json!([{"name": "title", "type": "text"}, {"name": "Title", "type": "text"}]),
            "field_name_duplicate",
        ),
        (
            json!([{"name": "a".repeat(65), "type": "text"}]),
            "field_name_invalid",
        ),
        (json!([{"name": "size", "type": "enum"}]), "setting_missing"),
        (json!([{"name": "tags", "type": "list"}]), "setting_missing"),
        (
            json!([{"name": "title", "type": "text", "settings": {"max_length": "long"}}]),
            "setting_invalid",
        ),
        (
            json!([{"name": "title", "type": "text", "settings": {"pattern": "("}}]),
            "setting_invalid",
        ),
        (
            json!([{"name": "done", "type": "boolean", "settings": {"min": 1}}]),
            "setting_unknown",
        ),
        (
            json!([{"name": "title", "type": "text", "requird": true}]),
            "definition_malformed",
        ),
        (json!(7), "definition_malformed"),
    ] {
        set.refused(
            "create_content_type",
            json!({"name": "Page", "slug": "page", "definition": {"fields": fields}}),
        )
        .is(code);
    }
}

fn slugs_follow_the_pattern_and_are_unique_ignoring_hyphens(site: &Site) {
    site.seed(|set| set.create_type("blog-post", category()));
    let agent = site.agent("modeller");
    let set = agent.open();
    let refused = |slug: &str| {
        set.refused(
            "create_content_type",
            json!({"name": "Post", "slug": slug, "definition": category()}),
        )
    };
    for slug in ["Post", "1post", "post-", "a--b", "a_b", &"a".repeat(65)] {
        refused(slug).is("slug_invalid");
    }
    for slug in ["blog-post", "blogpost", "b-log-post"] {
        refused(slug).is("slug_taken");
    }
    assert_eq!(set.create_type(&"a".repeat(64), category())["version"], 1);
}

fn a_returned_definition_is_accepted_back(site: &Site) {
    site.seed_shop();
    let agent = site.agent("modeller");
    let read = agent.call("get_content_type", json!({"slug": "product"}))["content_type"].take();
    assert_eq!(
        read.pick(&["slug", "version", "published_version", "entity"]),
        json!(["product", 1, 1, true])
    );
    assert_eq!(
        read["fields"].pluck("name"),
        json!(["title", "price", "stock", "code"])
    );

    let rename = json!({
        "slug": "product",
        "base_version": 1,
        "name": "Goods",
        "definition": read["definition"],
    });
    let revised = agent.open().call("revise_content_type", rename)["content_type"].take();
    assert_eq!(
        revised.pick(&["id", "name", "definition"]),
        json!([read["id"], "Goods", read["definition"]])
    );
}

fn a_second_write_to_a_type_in_one_set_needs_amend(site: &Site) {
    let agent = site.agent("modeller");
    let set = agent.open();
    set.create_type("product", product());
    let revise =
        json!({"slug": "product", "base_version": 1, "definition": product_without("code")});
    set.refused("revise_content_type", revise.clone())
        .is("item_duplicate")
        .says("amend");
    assert_eq!(
        set.operations(),
        json!([["create", "schema/product", null, 1]])
    );

    set.call(
        "revise_content_type",
        merged(revise, json!({"amend": true})),
    );
    assert_eq!(
        set.operations(),
        json!([["create", "schema/product", null, 2]])
    );
}

fn unknown_names_say_how_to_find_valid_ones(site: &Site) {
    site.seed_shop();
    let agent = site.agent("modeller");
    for tool in ["get_content_type", "get_schema_document"] {
        agent
            .refused(tool, json!({"slug": "absent"}))
            .is("content_type_not_found")
            .says("list_content_types");
    }
    agent
        .refused("get_content_type", json!({"slug": "product", "version": 9}))
        .is("version_not_found")
        .says("version");
    let absent = "00000000-0000-4000-8000-000000000000";
    agent
        .set(absent)
        .cannot("get_change_set")
        .is("change_set_not_found")
        .says("list_change_sets");
    agent
        .set(absent)
        .refused("get_schema_document", json!({}))
        .is("change_set_not_found");
    agent
        .refused("get_entry", json!({"type": "product", "key": "cup"}))
        .is("entry_not_found")
        .says("list_entries");
}

on_both_databases!(
    all_faults_in_a_type_come_at_once_and_store_nothing,
    each_fault_in_a_definition_has_its_code,
    slugs_follow_the_pattern_and_are_unique_ignoring_hyphens,
    a_returned_definition_is_accepted_back,
    a_second_write_to_a_type_in_one_set_needs_amend,
    unknown_names_say_how_to_find_valid_ones
);
