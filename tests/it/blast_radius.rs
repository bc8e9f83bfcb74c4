//! A diff names every published entry that would read differently.

use crate::support::*;

fn a_new_price_changes_every_page_that_shows_it(site: &Site) {
    site.seed_pages();
    site.seed(|set| set.create("page", "name", json!({"title": "{{product/mug#title}}"})));
    let etags = || {
        let etag = |key| {
            site.server()
                .request(&format!("/api/v1/entries/page/{key}"))
                .headers()["etag"]
                .clone()
        };
        ["field", "token", "whole", "name"].map(etag)
    };
    let before = etags();
    let set = site.open();
    set.update("product", "mug", 1, json!({"price": "12.00"}));
    let page = |key: &str, path, before, after| {
        let changes = json!([{"path": path, "before": before, "after": after}]);
        json!({
            "item": format!("entries/page/{key}"),
            "type": "page",
            "key": key,
            "changes": changes,
        })
    };
    let expected = json!([
        page("field", "price", "10.00", "12.00"),
        page("token", "body", "Only $10.00.", "Only $12.00."),
        page("whole", "product.price", "10.00", "12.00"),
    ]);
    assert_eq!(set.affected(), expected);
    let preview = set.call(
        "get_entry",
        json!({"type": "page", "key": "token", "resolve": true}),
    );
    assert_eq!(preview["entry"]["values"]["body"], "Only $12.00.");
    let shown = Run::of(&mut site.command(&["review", "show", &set.submit().id])).printed();
    assert!(shown.contains("page/token"), "{shown}");
    assert_eq!(etags(), before);

    site.publish(&set);
    assert_eq!(
        site.delivered("page", "token")["values"]["body"],
        "Only $12.00."
    );
    let changed: Vec<_> = etags()
        .iter()
        .zip(&before)
        .map(|(after, before)| after != before)
        .collect();
    assert_eq!(changed, [true, true, true, false]);
    assert_eq!(set.affected(), expected);
}

fn entries_that_the_set_writes_or_that_read_the_same_are_left_out(site: &Site) {
    site.seed_pages();
    site.seed(|set| {
        set.revise_type(
            "product",
            1,
            product_with(json!({"name": "cost", "type": "text", "private": true})),
        )
    });
    let set = site.open();
    set.update("product", "mug", 1, json!({"cost": "3"}));
    assert_eq!(set.affected(), json!([]));
    set.update("product", "mug", 1, json!({"stock": 4}));
    assert_eq!(set.affected().pluck("key"), json!(["whole"]));
    set.update("page", "whole", 1, json!({"title": "Nearly gone"}));
    assert_eq!(set.affected(), json!([]));
}

fn a_schema_change_affects_its_entries_and_their_users(site: &Site) {
    site.seed_pages();
    let set = site.open();
    set.revise_type("product", 1, product_without("stock"));
    let affected = set.affected();
    assert_eq!(affected.list().len(), 2);
    for (item, path) in [
        ("entries/product/mug", "stock"),
        ("entries/page/whole", "product.stock"),
    ] {
        assert_eq!(
            affected.find("item", item)["changes"],
            json!([{"path": path, "before": 5, "after": null}])
        );
    }
}

fn long_text_is_cut_to_the_part_that_differs(site: &Site) {
    site.seed_pages();
    let filler = "長い文章 ".repeat(2000);
    site.seed(|set| {
        set.update(
            "page",
            "token",
            1,
            json!({"body": format!("{filler}Only ${{{{product/mug#price}}}}. {filler}")}),
        )
    });
    let set = site.open();
    set.update("product", "mug", 1, json!({"price": "12.00"}));
    let change = set.affected().find("key", "token")["changes"][0].clone();
    assert!(
        change["before"].text().contains("$10.00") && change["after"].text().contains("$12.00"),
        "{change}"
    );
    assert!(change.to_string().len() < 2000, "{change}");
}

on_both_databases!(
    a_new_price_changes_every_page_that_shows_it,
    entries_that_the_set_writes_or_that_read_the_same_are_left_out,
    a_schema_change_affects_its_entries_and_their_users,
    long_text_is_cut_to_the_part_that_differs
);
