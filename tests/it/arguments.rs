//! The forms in which clients send arguments, and what they are told about wrong ones.

use crate::support::*;

fn json_in_a_string_is_read_as_json(site: &Site) {
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type("product", product().to_string().into());
    let entry = set.create(
        "product",
        "mug",
        json!({"title": "{}", "code": "[1]"}).to_string().into(),
    );
    assert_eq!(entry["values"], json!({"title": "{}", "code": "[1]"}));

    let as_strings =
        json!({"type": "product", "key": "mug", "base_version": "1", "unset": r#"["code"]"#});
    assert_eq!(
        set.call("update_entry", as_strings)["entry"]["values"],
        json!({"title": "{}"})
    );
    let amend = json!({
        "slug": "product",
        "base_version": 1.0,
        "definition": product_without("stock"),
        "amend": "true",
    });
    assert_eq!(
        set.call("revise_content_type", amend)["content_type"]["version"],
        2
    );
    let opened = agent.call(
        "open_change_set",
        json!({"rationale": "Prices", "sources": r#"["list.csv"]"#}),
    );
    assert_eq!(opened["change_set"]["sources"], json!(["list.csv"]));
}

fn null_and_empty_optional_arguments_count_as_absent(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    for unused in [json!(null), json!("")] {
        let list =
            json!({"type": "product", "limit": unused, "cursor": unused, "change_set_id": unused});
        assert_eq!(agent.call("list_entries", list)["total"], 1);
        let read = agent.call(
            "get_content_type",
            json!({"slug": "product", "version": unused}),
        );
        assert_eq!(read["content_type"]["version"], 1);

        let write =
            json!({"type": "product", "key": "mug", "base_version": 1, "values": {"stock": 1}});
        let extras =
            json!({"session_id": unused, "rationale": unused, "sources": unused, "unset": unused});
        assert_eq!(
            agent.open().call("update_entry", merged(write, extras))["entry"]["values"]["stock"],
            1
        );
    }
}

fn a_typo_is_refused_with_its_path_and_the_nearest_name(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    agent
        .refused("list_entries", json!({"type": "product", "limits": 5}))
        .is("argument_unknown")
        .at(&["limits"])
        .says("limit");
    agent
        .refused(
            "list_entries",
            json!({"type": "product", "filters": {"stock": 5}}),
        )
        .is("argument_unknown")
        .at(&["filters"]);

    let entry = json!({"type": "product", "key": "cup", "values": {"title": "Cup", "prise": 3}});
    set.refused("create_entry", entry)
        .is("field_unknown")
        .at(&["prise"])
        .says("price");

    let definition =
        json!({"fields": [{"name": "title", "type": "text", "settings": {"max_lenght": 5}}]});
    set.refused(
        "create_content_type",
        json!({"name": "Page", "slug": "page", "definition": definition}),
    )
    .is("setting_unknown")
    .at(&["fields.title.settings.max_lenght"])
    .says("max_length");
    assert_eq!(set.operations(), json!([]));
}

fn a_typo_deep_in_a_value_is_refused(site: &Site) {
    let agent = site.agent("writer");
    let set = agent.open();
    let image = json!({
        "name": "image",
        "type": "object",
        "settings": {"fields": [{"name": "caption", "type": "text"}]},
    });
    set.create_type(
        "page",
        json!({"fields": [{"name": "seo", "type": "object", "settings": {"fields": [image]}}]}),
    );
    set.refused(
        "create_entry",
        json!({"type": "page", "key": "home", "values": {"seo": {"image": {"captoin": "x"}}}}),
    )
    .is("field_unknown")
    .at(&["seo.image.captoin"])
    .says("caption");
}

fn every_wrong_argument_is_reported_at_once(site: &Site) {
    // The type does not exist either, but nothing is looked up while the arguments are wrong.
    site.agent("writer")
        .refused(
            "get_entry",
            json!({"type": "absent", "version": "latest", "colour": "red"}),
        )
        .are(&["argument_missing", "argument_invalid", "argument_unknown"])
        .at(&["key", "version", "colour"]);
}

fn every_tool_refuses_an_unknown_argument(site: &Site) {
    let agent = site.agent("writer");
    for tool in agent.tools().list() {
        let errors = agent
            .refused(tool["name"].text(), json!({"no_such_argument": 1}))
            .0;
        assert_eq!(
            errors.find("code", "argument_unknown")["path"],
            "no_such_argument"
        );
    }
    assert_eq!(agent.call("list_change_sets", json!({}))["total"], 0);
}

fn a_write_without_a_target_names_the_missing_argument(site: &Site) {
    let agent = site.agent("writer");
    let create = json!({"name": "Category", "slug": "category", "definition": category()});
    agent
        .refused("create_content_type", create.clone())
        .is("argument_missing")
        .names("change_set_id");
    agent
        .refused(
            "create_content_type",
            merged(create, json!({"session_id": "s"})),
        )
        .is("argument_missing")
        .names("rationale");
    assert_eq!(
        agent.open().create_type("category", category())["version"],
        1
    );
}

fn a_nul_character_in_a_key_is_the_callers_fault(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let codes = agent
        .open()
        .refused(
            "create_entry",
            json!({"type": "product", "key": "a\0b", "values": {"title": "x"}}),
        )
        .0
        .pluck("code");
    assert!(
        codes == json!(["key_invalid"]) || codes == json!(["argument_invalid"]),
        "{codes}"
    );
}

on_both_databases!(
    json_in_a_string_is_read_as_json,
    null_and_empty_optional_arguments_count_as_absent,
    a_typo_is_refused_with_its_path_and_the_nearest_name,
    a_typo_deep_in_a_value_is_refused,
    every_wrong_argument_is_reported_at_once,
    every_tool_refuses_an_unknown_argument,
    a_write_without_a_target_names_the_missing_argument,
    a_nul_character_in_a_key_is_the_callers_fault
);
