//! References that may lead to entries of several types.

use crate::support::*;

fn menu(settings: Value) -> Value {
    let of = json!({"type": "reference", "settings": settings});
    json!({"fields": [{"name": "items", "type": "list", "settings": {"of": of}}]})
}

fn they_are_checked_delivered_filtered_and_repointed(site: &Site) {
    site.seed_blog();
    site.seed_shop();
    site.seed(|set| {
        set.create_type("menu", menu(json!({"targets": ["article", "product"]})));
        for item in ["a", "page/a", "article/"] {
            let entry = json!({"type": "menu", "key": "main", "values": {"items": [item]}});
            set.refused("create_entry", entry)
                .is("value_invalid")
                .says("article, product");
        }
        set.create(
            "menu",
            "main",
            json!({"items": ["article/a", "product/mug"]}),
        );
        set.create("menu", "foot", json!({"items": ["article/b"]}))
    });
    let items = site.delivered("menu", "main")["values"]["items"].take();
    assert_eq!(items.pluck("type"), json!(["article", "product"]));
    assert_eq!(items.pluck("url"), json!(["/blog/green-tea", null]));
    for filter in [
        "[items]=product/mug",
        "[items.title]=Green tea",
        "[items.stock][gt]=1",
    ] {
        let (_, found) = site
            .server()
            .get(&format!("/api/v1/entries/menu?filter{filter}"));
        assert_eq!(found["items"].pluck("key"), json!(["main"]), "{filter}");
    }
    site.server()
        .refuses(400, "/api/v1/entries/menu?filter[items.note]=x");

    let deleting = site.open();
    deleting.delete("product", "mug", 1);
    deleting
        .submit_failing()
        .is("reference_broken")
        .at(&["items[1]"]);
    site.seed(|set| set.move_entry("product", "mug", "mugs/big"));
    assert_eq!(
        site.stored("menu", "main")["values"]["items"],
        json!(["article/a", "product/mugs/big"])
    );
}

fn a_field_that_gains_targets_keeps_its_values(site: &Site) {
    site.seed_blog();
    site.seed(|set| {
        set.create_type("menu", menu(json!({"target": "article"})));
        set.create("menu", "main", json!({"items": ["a"]}))
    });
    let set = site.open();
    let both = menu(json!({"target": "article", "targets": ["article"]}));
    let arguments = json!({"slug": "menu", "base_version": 1, "definition": both});
    set.refused("revise_content_type", arguments)
        .is("setting_invalid");
    set.revise_type("menu", 1, menu(json!({"targets": ["article", "product"]})));
    set.checks().1.is("reference_broken").says("product");
    set.create_type("product", product());
    site.publish(set.submit());
    assert_eq!(
        site.stored("menu", "main")["values"]["items"],
        json!(["article/a"])
    );
}

fn a_stored_key_never_comes_to_name_another_type(site: &Site) {
    site.seed_blog();
    site.seed_shop();
    site.seed(|set| {
        set.create("article", "product/mug", json!({"title": "On mugs"}));
        set.create_type("menu", menu(json!({"target": "article"})));
        set.create("menu", "old", json!({"items": ["product/mug"]}))
    });
    let items = |key| site.stored("menu", key)["values"]["items"].take();
    site.seed(|set| set.revise_type("menu", 1, menu(json!({"targets": ["product", "article"]}))));
    site.seed(|set| {
        set.revise_type("menu", 2, menu(json!({"targets": ["article", "product"]})));
        set.create(
            "menu",
            "new",
            json!({"items": ["article/a", "product/mug"]}),
        )
    });
    assert_eq!(items("old"), json!(["article/product/mug"]));

    let narrowing = site.open();
    narrowing.revise_type("menu", 3, menu(json!({"target": "article"})));
    narrowing.checks().1.is("value_invalid").at(&["items[1]"]);
    site.seed(|set| set.edit("menu", "new", json!({"items": ["article/a"]})));
    site.publish(narrowing.submit());
    assert_eq!(
        [items("old"), items("new")],
        [json!(["product/mug"]), json!(["a"])]
    );
}

on_both_databases!(
    a_stored_key_never_comes_to_name_another_type,
    they_are_checked_delivered_filtered_and_repointed,
    a_field_that_gains_targets_keeps_its_values,
);
