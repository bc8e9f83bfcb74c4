//! Links and pictures in Markdown, which are references.

use crate::support::*;

fn body(site: &Site, key: &str) -> String {
    site.delivered("article", key)["values"]["body"]
        .text()
        .to_owned()
}

fn a_page_changes_in_the_publish_that_moves_what_it_links_to(site: &Site) {
    site.seed_blog();
    site.seed(|set| {
        set.edit(
            "article",
            "b",
            json!({"body": "Try [green](entry:article/a#brewing)."}),
        );
        let linking = json!({"title": "C", "body": "[black](entry:article/b)"});
        set.create("article", "c", linking);
        set.create("article", "d", json!({"title": "D", "related": ["b"]}))
    });
    assert_eq!(body(site, "b"), "Try [green](/blog/green-tea#brewing).");
    let used = site.call("get_where_used", json!({"type": "article", "key": "a"}));
    assert_eq!(
        used["items"][0]["uses"],
        json!([{"path": "body", "field": null, "via": "reference"}])
    );

    let retitled = site.open();
    retitled.edit("article", "a", json!({"title": "Sencha"}));
    assert_eq!(retitled.affected(), json!([]));
    site.seed(|set| {
        set.edit("article", "a", json!({"slug": "sencha"}));
        assert_eq!(set.affected().pluck("key"), json!(["b", "d"]));
    });
    assert_eq!(body(site, "b"), "Try [green](/blog/sencha#brewing).");
    let (_, changes) = site.server().get("/api/v1/changes?since=2");
    assert_eq!(changes["items"].pluck("key"), json!(["a", "b", "d"]));
}

fn a_link_that_would_lead_nowhere_fails_the_checks(site: &Site) {
    site.seed_blog();
    site.seed_shop();
    site.seed(|set| {
        set.redirect("old", "/old", "/blog/black-tea");
        set.edit("article", "b", json!({"body": "[green](entry:article/a)"}))
    });
    for address in [
        "entry:article/gone",
        "entry:product/mug",
        "entry:_redirect/old",
        "entry:a",
        "media:gone.png",
    ] {
        let set = site.open();
        set.edit("article", "a", json!({"body": format!("[x]({address})")}));
        set.checks().1.is("reference_broken").at(&["body"]);
    }
    let deleting = site.open();
    deleting.delete("article", "a", 1);
    let unaddressing = site.open();
    unaddressing.edit("article", "a", json!({"slug": null}));
    for set in [deleting, unaddressing] {
        set.submit_failing()
            .is("reference_broken")
            .about(&["entries/article/b"]);
    }
}

fn a_file_that_markdown_shows_is_in_use_however_it_is_written(site: &Site) {
    site.seed_blog();
    let server = site.server();
    site.seed(|set| set.call("upload_media", upload("leaf.png", &png(8, 8))));
    let url = site.agent("reader").call("list_media", json!({}))["items"][0]["url"].take();
    site.seed(|set| {
        set.edit(
            "article",
            "a",
            json!({"body": "![A leaf](media:leaf.png?w=4)"}),
        );
        set.edit(
            "article",
            "b",
            json!({"body": "![A leaf](/media/leaf.png)"}),
        );
        set.create(
            "article",
            "c",
            json!({"title": "C", "body": format!("<img src={url}>")}),
        )
    });
    assert_eq!(body(site, "a"), format!("![A leaf]({}&w=4)", url.text()));
    assert_eq!(body(site, "b"), "![A leaf](/media/leaf.png)");
    assert_eq!(site.call("list_media", json!({}))["items"][0]["used_by"], 3);

    let deleting = site.open();
    deleting.delete("_media", "leaf.png", 1);
    deleting.submit_failing().are(&["reference_broken"; 3]);

    site.seed(|set| {
        set.call("update_media", upload("leaf.png", &png(9, 9)));
        assert_eq!(set.affected().pluck("key"), json!(["a"]));
    });
    let shown = body(site, "a");
    assert!(!shown.contains(url.text()), "{shown}");
    assert_eq!(server.request(address_in(&shown)).status(), 200);
}

fn a_plain_address_of_no_file_only_warns(site: &Site) {
    site.seed_blog();
    site.seed(|set| {
        set.edit(
            "article",
            "a",
            json!({"body": "![Ours](/media/banner.png)"}),
        );
        let findings = set.ask("get_change_set_checks")["findings"].take();
        assert_eq!(findings.pluck("severity"), json!(["warn"]));
    });
    assert_eq!(body(site, "a"), "![Ours](/media/banner.png)");
}

fn a_new_picture_is_signed_in_a_preview(site: &Site) {
    site.seed_blog();
    let token = site.token("preview", &["--preview"]);
    let server = site.server();
    let set = site.open();
    set.call("upload_media", upload("new leaf.png", &png(8, 8)));
    for address in ["media:new%20leaf.png?w=4", "/media/new%20leaf.png?w=4"] {
        set.edit(
            "article",
            "a",
            json!({"body": format!("![A leaf]({address})")}),
        );
        let path = format!("/api/v1/entries/article/a?change_set={}", set.id);
        let (_, entry) = server.get_as(&token, &path);
        let picture = server.request(address_in(entry["values"]["body"].text()));
        assert_eq!(picture.status(), 200);
        assert_eq!(
            image::load_from_memory(&picture.bytes().unwrap())
                .unwrap()
                .width(),
            4
        );
    }
    assert_eq!(server.request("/media/new%20leaf.png").status(), 404);
}

/// The path and query of the one picture.
fn address_in(markdown: &str) -> &str {
    markdown[markdown.find("/media/").unwrap()..].trim_end_matches(')')
}

on_both_databases!(
    a_page_changes_in_the_publish_that_moves_what_it_links_to,
    a_link_that_would_lead_nowhere_fails_the_checks,
    a_file_that_markdown_shows_is_in_use_however_it_is_written,
    a_plain_address_of_no_file_only_warns,
    a_new_picture_is_signed_in_a_preview,
);
