//! Previews, earlier revisions, the feed of changes, and the tokens that they need.

use crate::support::*;

const MUG: &str = "/api/v1/entries/product/mug";

fn a_preview_needs_a_preview_token_and_an_undecided_set(site: &Site) {
    site.seed_pages();
    let reader = site.token("build", &[]);
    let previewer = site.token("preview", &["--preview"]);
    let set = site.open();
    set.update("product", "mug", 1, json!({"price": "12.00"}));
    let server = site.server();
    let path = format!("/api/v1/entries/page/token?change_set={}", set.id);

    server.refuses(401, &path).is("token_required");
    assert_eq!(server.get_as(&reader, &path).0, 403);
    assert_eq!(
        server.get_as(&previewer, &path).1["values"]["body"],
        "Only $12.00."
    );
    assert_eq!(
        site.delivered("page", "token")["values"]["body"],
        "Only $10.00."
    );
    set.ask("discard_change_set");
    assert_eq!(server.get_as(&previewer, &path).0, 410);
}

fn a_revision_can_be_read_for_fifteen_minutes(site: &Site) {
    site.seed_shop();
    site.seed(|set| set.update("product", "mug", 1, json!({"price": "12.00"})));
    let token = site.token("build", &[]);
    let path = format!("{MUG}?revision=1");
    site.server().refuses(401, &path);
    assert_eq!(
        site.server().get_as(&token, &path).1["values"]["price"],
        "10.00"
    );
    assert_eq!(
        site.server().get_as(&token, &format!("{MUG}?revision=3")).0,
        404
    );

    for (minutes, status) in [(14, 200), (16, 410)] {
        let at = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(minutes);
        let provenance = json!({"ai_involved": false, "published_at": at});
        site.tamper(&format!(
            "UPDATE publications SET provenance = '{provenance}' WHERE revision = 2"
        ));
        assert_eq!(site.another_server().get_as(&token, &path).0, status);
    }
}

fn what_is_private_now_is_private_in_every_edition(site: &Site) {
    site.seed_shop();
    site.seed(|set| {
        set.revise_type(
            "product",
            1,
            product_with(json!({"name": "price", "type": "decimal", "private": true})),
        )
    });
    let uncovering = site.open();
    uncovering.revise_type(
        "product",
        2,
        product_with(json!({"name": "open", "type": "decimal", "renamed_from": "price"})),
    );
    let token = site.token("preview", &["--preview"]);
    for edition in [
        "revision=1".to_owned(),
        format!("change_set={}", uncovering.id),
    ] {
        let entry = site.server().get_as(&token, &format!("{MUG}?{edition}")).1;
        assert_eq!(
            entry["values"],
            json!({"title": "Mug", "stock": 5}),
            "{edition}"
        );
        for field in ["price", "open"] {
            assert_eq!(
                site.server()
                    .get_as(
                        &token,
                        &format!("/api/v1/entries/product?sort={field}&{edition}")
                    )
                    .0,
                400
            );
        }
    }
}

fn changes_name_the_pages_whose_facts_changed(site: &Site) {
    site.seed_pages();
    site.seed(|set| {
        set.update("product", "mug", 1, json!({"price": "12.00"}));
        set.delete("page", "field", 1);
        set.create("page", "new", json!({"title": "New"}))
    });
    let feed = site.server().get("/api/v1/changes?since=2").1;
    let changes: Value = feed["items"]
        .list()
        .iter()
        .map(|item| item.pick(&["key", "change"]))
        .collect();
    let expected = json!([
        ["field", "deleted"],
        ["new", "created"],
        ["token", "affected"],
        ["whole", "affected"],
        ["mug", "updated"]
    ]);
    assert_eq!((&feed["revision"], changes), (&json!(3), expected));
    assert_eq!(
        site.server().get("/api/v1/changes?since=3").1["items"],
        json!([])
    );
    assert_eq!(
        site.server().get("/api/v1/changes?since=0").1["items"]
            .list()
            .len(),
        4
    );
}

fn a_private_site_asks_every_reader_for_a_token(site: &Site) {
    site.seed_shop();
    let token = site.token("build", &[]);
    let key = site.issue_key("writer", &[]);
    let server = Server::start(&mut site.command(&["serve", "--private"]));
    let api = [
        "entries/product",
        "entries/product/mug",
        "search?q=mug",
        "changes?since=0",
        "schema",
        "openapi.json",
    ];
    let others = [
        "/llms.txt",
        "/content/product/mug.md",
        "/media/logo.png",
        "/metrics",
    ];
    for path in api
        .map(|path| format!("/api/v1/{path}"))
        .into_iter()
        .chain(others.map(String::from))
    {
        server.refuses(401, &path).is("token_required");
    }
    assert_eq!(server.get_as(&key, MUG).0, 401);
    assert_eq!(
        server.get_as(&token, MUG).1["provenance"]["reviewers"],
        json!([EDITOR])
    );
    site.cli(&["token", "revoke", "build"]);
    eventually("the token stops working", || {
        server.get_as(&token, MUG).0 == 401
    });
}

on_both_databases!(
    a_preview_needs_a_preview_token_and_an_undecided_set,
    a_revision_can_be_read_for_fifteen_minutes,
    what_is_private_now_is_private_in_every_edition,
    changes_name_the_pages_whose_facts_changed,
    a_private_site_asks_every_reader_for_a_token
);
