//! `?at=`: the site as its schedules will leave it.

use crate::support::*;

fn it_applies_every_start_and_end_that_will_succeed(site: &Site) {
    site.seed_pages();
    let plan = |times: &[&str], write: &dyn Fn(&ChangeSet) -> Value| {
        let set = site.open();
        write(&set);
        site.review("approve", set.submit(), &[]).done();
        site.review("publish", &set, times).done();
        set
    };
    plan(&["--until", "2100-01-01"], &|set| {
        set.edit("product", "mug", json!({"stock": 1}))
    });
    let sale = plan(&["--at", "2100-02-01", "--until", "2100-04-01"], &|set| {
        set.create("product", "bundle", json!({"title": "Bundle"}));
        set.edit("product", "mug", json!({"price": "8.00"}))
    });
    plan(&["--at", "2100-03-01"], &|set| {
        set.edit("product", "mug", json!({"price": "1.00"}))
    });
    plan(&["--at", "2100-04-01"], &|set| {
        set.edit("product", "mug", json!({"price": "12.00"}))
    });

    let preview = site.token("preview", &["--preview"]);
    let server = site.server();
    let shop_at = |time: &str| {
        let (_, list) = server.get_as(&preview, &format!("/api/v1/entries/product?at={time}"));
        let mug = &list["items"].find("key", "mug")["values"];
        json!([list["total"], mug["stock"], mug["price"]])
    };
    assert_eq!(shop_at("2020-01-01"), json!([1, 1, "10.00"]));
    assert_eq!(shop_at("2100-01-01T00:30:00+01:00"), json!([1, 1, "10.00"]));
    assert_eq!(shop_at("2100-01-01"), json!([1, 5, "10.00"]));
    assert_eq!(shop_at("2100-03-15"), json!([2, 5, "8.00"]));
    assert_eq!(shop_at("2100-04-01"), json!([1, 5, "12.00"]));
    let (_, page) = server.get_as(&preview, "/api/v1/entries/page/token?at=2100-02-01");
    assert_eq!(page["values"]["body"], "Only $8.00.");
    assert_eq!(site.delivered("product", "mug")["values"]["price"], "10.00");

    site.review("unschedule", &sale, &[]).done();
    assert_eq!(shop_at("2100-03-15"), json!([1, 5, "1.00"]));
}

fn it_needs_a_preview_token_and_a_time(site: &Site) {
    site.seed_shop();
    let preview = site.token("preview", &["--preview"]);
    let read = site.token("build", &[]);
    let server = site.server();
    let path = "/api/v1/entries/product/mug?at=";
    server.refuses(401, &format!("{path}2100-01-01"));
    assert_eq!(server.get_as(&read, &format!("{path}2100-01-01")).0, 403);
    for rest in ["soon", "2100-01-01&revision=1"] {
        assert_eq!(server.get_as(&preview, &format!("{path}{rest}")).0, 400);
    }
}

on_both_databases!(
    it_applies_every_start_and_end_that_will_succeed,
    it_needs_a_preview_token_and_a_time,
);
