//! Reference fields: how they resolve, and that no publish leaves one broken.

use crate::support::*;

fn delivery_resolves_references_and_tools_give_keys(site: &Site) {
    site.seed_pages();
    assert_eq!(
        site.delivered("page", "whole")["values"],
        json!({"product": site.delivered("product", "mug")})
    );
    assert_eq!(
        site.delivered("page", "field")["values"],
        json!({"price": "10.00"})
    );
    for (key, stored) in [
        ("whole", json!({"product": "mug"})),
        ("field", json!({"price": "mug"})),
    ] {
        assert_eq!(site.stored("page", key)["values"], stored);
        let resolved = site.call(
            "get_entry",
            json!({"type": "page", "key": key, "resolve": true}),
        );
        assert_eq!(
            resolved["entry"]["values"],
            site.delivered("page", key)["values"]
        );
    }
    let shallow = site.server().get("/api/v1/entries/page?depth=0").1["items"].pluck("values");
    let stub = json!({"type": "product", "key": "mug"});
    assert_eq!(
        shallow,
        json!([{"price": "10.00"}, {"body": "Only $10.00."}, {"product": stub}])
    );
}

fn references_work_in_lists_objects_and_blocks(site: &Site) {
    site.seed_shop();
    let price = json!({
        "name": "price",
        "type": "reference",
        "settings": {"target": "product", "field": "price"},
    });
    let blocks = json!([
        {"name": "offer", "fields": [price]},
        {"name": "prose", "fields": [{"name": "text", "type": "text"}]},
    ]);
    let definition = json!({
        "fields": [
            {
                "name": "related",
                "type": "list",
                "settings": {"of": {"type": "reference", "settings": {"target": "product"}}},
            },
            {"name": "hero", "type": "object", "settings": {"fields": [price]}},
            {"name": "sections", "type": "blocks", "settings": {"blocks": blocks}},
        ],
    });
    let values = |product: Value, price, text| {
        let sections =
            json!([{"_block": "offer", "price": price}, {"_block": "prose", "text": text}]);
        json!({"related": [product], "hero": {"price": price}, "sections": sections})
    };
    site.seed(|set| {
        set.create_type("landing", definition);
        set.create(
            "landing",
            "home",
            values(json!("mug"), "mug", "A {{product/mug#title}}"),
        )
    });
    assert_eq!(
        site.delivered("landing", "home")["values"],
        values(site.delivered("product", "mug"), "10.00", "A Mug")
    );

    let set = site.open();
    set.create(
        "landing",
        "broken",
        values(json!("jug"), "jug", "A {{product/jug#title}}"),
    );
    let places = [
        "related[0]",
        "hero.price",
        "sections[0].price",
        "sections[1].text",
    ];
    set.submit_failing()
        .are(&["reference_broken"; 4])
        .at(&places);
}

fn a_cycle_of_references_ends_at_the_depth(site: &Site) {
    site.seed_pages();
    site.seed(|set| {
        set.create("page", "a", json!({"next": "b"}));
        set.create("page", "b", json!({"next": "a"}))
    });
    for (query, hops, key) in [
        ("?depth=0", 1, "b"),
        ("", 2, "a"),
        ("?depth=2", 3, "b"),
        ("?depth=3", 4, "a"),
    ] {
        let entry = site
            .server()
            .get(&format!("/api/v1/entries/page/a{query}"))
            .1;
        assert_eq!(
            entry.pointer(&"/values/next".repeat(hops)),
            Some(&json!({"type": "page", "key": key})),
            "{query}"
        );
    }
    assert_eq!(site.server().get("/api/v1/entries/page/a?depth=4").0, 400);
}

fn a_target_must_be_published_or_in_the_same_set(site: &Site) {
    site.seed_pages();
    let elsewhere = site.open();
    elsewhere.create("product", "jug", json!({"title": "Jug"}));
    elsewhere.submit();
    let set = site.open();
    set.create("page", "new", json!({"product": "jug"}));
    set.submit_failing()
        .is("reference_broken")
        .about(&["entries/page/new"])
        .at(&["product"])
        .says("jug");

    set.ask("reopen_change_set");
    set.create("product", "jug", json!({"title": "Our jug"}));
    site.publish(set.submit());
    assert_eq!(
        site.delivered("page", "new")["values"]["product"]["values"],
        json!({"title": "Our jug"})
    );
}

fn a_used_entry_goes_only_with_its_uses(site: &Site) {
    site.seed_pages();
    let set = site.open();
    set.delete("product", "mug", 1);
    let pages = [
        "entries/page/field",
        "entries/page/token",
        "entries/page/whole",
    ];
    set.submit_failing()
        .are(&["reference_broken"; 3])
        .about(&pages)
        .says("mug");

    set.ask("reopen_change_set");
    set.delete("page", "field", 1);
    set.update("page", "token", 1, json!({"body": "Sold out."}));
    set.update("page", "whole", 1, json!({"product": null}));
    site.publish(set.submit());
    assert_eq!(site.delivered("product", "mug"), Value::Null);
}

fn of_a_delete_and_a_new_use_only_the_first_publishes(site: &Site) {
    site.seed_pages();
    for (key, delete_first) in [("cup", true), ("jug", false)] {
        site.seed(|set| set.create("product", key, json!({"title": key})));
        let delete = site.open();
        let link = site.open();
        delete.delete("product", key, 1);
        link.create("page", key, json!({"product": key}));
        let (first, second) = if delete_first {
            (delete, link)
        } else {
            (link, delete)
        };
        site.review("approve", second.submit(), &[]).done();
        site.publish(first.submit());
        site.review("publish", &second, &[])
            .refused()
            .include("reference_broken");
        assert_eq!(second.state(), "checks_failed");
    }
}

fn a_reference_field_needs_a_real_target(site: &Site) {
    site.seed_shop();
    let definition =
        |settings| json!({"fields": [{"name": "link", "type": "reference", "settings": settings}]});
    let without_target = json!({"name": "Ad", "slug": "ad", "definition": definition(json!({}))});
    site.open()
        .refused("create_content_type", without_target)
        .is("setting_missing");
    for (slug, settings, name) in [
        ("ad", json!({"target": "prodcut"}), "prodcut"),
        (
            "banner",
            json!({"target": "product", "field": "prise"}),
            "prise",
        ),
    ] {
        let set = site.open();
        set.create_type(slug, definition(settings));
        set.submit_failing()
            .about(&[&format!("schema/{slug}")])
            .says(name);
    }
}

fn a_private_field_is_delivered_by_no_route(site: &Site) {
    site.seed_pages();
    site.seed(|set| {
        set.revise_type(
            "product",
            1,
            product_with(json!({"name": "cost", "type": "text", "private": true})),
        );
        set.update("product", "mug", 1, json!({"cost": "secret"}))
    });
    let resolved = site.call(
        "get_entry",
        json!({"type": "page", "key": "whole", "resolve": true}),
    )["entry"]
        .take();
    for entry in [site.delivered("page", "whole"), resolved] {
        assert_eq!(
            entry["values"]["product"]["values"],
            json!({"title": "Mug", "price": "10.00", "stock": 5})
        );
        assert!(!entry.to_string().contains("secret"));
    }

    let by_token = site.open();
    by_token.create("page", "leak", json!({"title": "{{product/mug#cost}}"}));
    by_token
        .submit_failing()
        .is("reference_broken")
        .says("private");

    let by_field = site.open();
    let cost = json!({
        "name": "cost",
        "type": "reference",
        "settings": {"target": "product", "field": "cost"},
    });
    by_field.create_type("leak", json!({"fields": [cost]}));
    by_field.create("leak", "one", json!({"cost": "mug"}));
    by_field
        .submit_failing()
        .include("reference_broken")
        .says("private");
}

fn where_used_answers_for_an_entry_and_for_a_field(site: &Site) {
    site.seed_pages();
    let used = |field: Value| {
        site.call(
            "get_where_used",
            json!({"type": "product", "key": "mug", "field": field}),
        )
    };
    let user = |key: &str, path, field: Value, via| {
        let uses = json!([{"path": path, "field": field, "via": via}]);
        json!({"item": format!("entries/page/{key}"), "type": "page", "key": key, "uses": uses})
    };
    let whole = user("whole", "product", Value::Null, "reference");
    let all = json!([
        user("field", "price", json!("price"), "reference"),
        user("token", "body", json!("price"), "token"),
        whole
    ]);
    assert_eq!(used(Value::Null).pick(&["items", "total"]), json!([all, 3]));
    assert_eq!(used(json!("price"))["items"], all);
    assert_eq!(used(json!("stock"))["items"], json!([whole]));

    site.seed(|set| set.update("page", "token", 1, json!({"body": "Ask us."})));
    assert_eq!(
        used(Value::Null)["items"].pluck("key"),
        json!(["field", "whole"])
    );
    site.refused("get_where_used", json!({"type": "product", "key": "jug"}))
        .is("entry_not_found");
    site.refused(
        "get_where_used",
        json!({"type": "product", "key": "mug", "field": "prise"}),
    )
    .says("price");
}

fn a_token_broken_by_a_rename_is_told_the_new_name(site: &Site) {
    site.seed_pages();
    let set = site.open();
    set.revise_type(
        "product",
        1,
        product_with(json!({"name": "amount", "type": "decimal", "renamed_from": "price"})),
    );
    let late = json!({"body": "{{product/mug#price}}"});
    set.create("page", "late", late);
    set.submit_failing()
        .says("Write {{product/mug#amount}} instead");
}

on_both_databases!(
    a_token_broken_by_a_rename_is_told_the_new_name,
    delivery_resolves_references_and_tools_give_keys,
    references_work_in_lists_objects_and_blocks,
    a_cycle_of_references_ends_at_the_depth,
    a_target_must_be_published_or_in_the_same_set,
    a_used_entry_goes_only_with_its_uses,
    of_a_delete_and_a_new_use_only_the_first_publishes,
    a_reference_field_needs_a_real_target,
    a_private_field_is_delivered_by_no_route,
    where_used_answers_for_an_entry_and_for_a_field
);
