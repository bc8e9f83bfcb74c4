//! The schema document, as a tool and as resources.

use crate::support::*;

fn the_tool_and_the_resources_give_one_document(site: &Site) {
    site.seed_shop();
    site.seed(|set| set.create_type("category", category()));
    let http = site.agent("http");
    let stdio = site.stdio_agent("stdio");
    let whole = http.call("get_schema_document", json!({}));
    let one = http.call("get_schema_document", json!({"slug": "product"}));
    assert_eq!(whole["content_types"].list().len(), 2);
    assert_eq!(
        one["content_types"],
        json!([whole["content_types"].find("slug", "product")])
    );
    assert!(one.to_string().contains("As on the box."));

    for connection in [&http as &dyn Mcp, &stdio] {
        assert_eq!(connection.resource("fluentcms://schema"), whole);
        assert_eq!(connection.resource("fluentcms://schema/product"), one);
        let unknown = connection.rpc(
            "resources/read",
            json!({"uri": "fluentcms://schema/absent"}),
        );
        assert!(
            unknown["error"]["message"].text().contains("absent"),
            "{unknown}"
        );
    }
}

fn the_resources_are_listed(site: &Site) {
    let agent = site.agent("reader");
    let fixed = agent.rpc("resources/list", json!({}));
    let templated = agent.rpc("resources/templates/list", json!({}));
    for resource in [
        fixed["result"]["resources"].find("uri", "fluentcms://schema"),
        templated["result"]["resourceTemplates"].find("uriTemplate", "fluentcms://schema/{slug}"),
    ] {
        assert_eq!(resource["mimeType"], "application/json");
        assert!(!resource["name"].text().is_empty() && !resource["description"].text().is_empty());
    }
}

fn a_proposed_type_shows_only_through_its_set(site: &Site) {
    let agent = site.agent("modeller");
    let set = agent.open();
    set.create_type("product", product());
    assert_eq!(
        agent.call("get_schema_document", json!({}))["content_types"],
        json!([])
    );
    assert_eq!(
        set.call("get_schema_document", json!({}))["content_types"].pluck("slug"),
        json!(["product"])
    );
}

fn the_example_is_a_valid_entry(site: &Site) {
    let agent = site.agent("modeller");
    let set = agent.open();
    let fields = json!([
        {
            "name": "title",
            "type": "text",
            "required": true,
            "settings": {"min_length": 30, "max_length": 32},
        },
        {
            "name": "code",
            "type": "text",
            "required": true,
            "example": "AB-12",
            "settings": {"pattern": "^[A-Z]{2}-\\d{2}$"},
        },
        {
            "name": "price",
            "type": "decimal",
            "required": true,
            "settings": {"min": 500, "scale": 2},
        },
        {
            "name": "depth",
            "type": "number",
            "required": true,
            "settings": {"max": -3, "integer": true},
        },
        {"name": "size", "type": "enum", "required": true, "settings": {"values": ["s", "m"]}},
        {
            "name": "days",
            "type": "list",
            "required": true,
            "settings": {"of": {"type": "date"}, "min_items": 2},
        },
    ]);
    set.create_type("sample", json!({"fields": fields}));
    let example = set.call("get_schema_document", json!({}))["content_types"][0]["example"].take();
    assert_eq!(
        set.create("sample", "example", example)["values"]["code"],
        "AB-12"
    );
}

on_both_databases!(
    the_tool_and_the_resources_give_one_document,
    the_resources_are_listed,
    a_proposed_type_shows_only_through_its_set,
    the_example_is_a_valid_entry
);
