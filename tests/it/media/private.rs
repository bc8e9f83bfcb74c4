//! A private file is for the desk alone, in every edition.

use crate::support::*;

const SCAN: &str = "scan.png";

fn privacy(is_private: bool) -> Value {
    json!({"key": SCAN, "private": is_private})
}

fn fields(is_private: bool) -> Value {
    let file = |name: &str| json!({"name": name, "type": "media"});
    let inner = json!([
        {"name": "own", "type": "list", "private": is_private,
         "settings": {"of": {"type": "media"}}},
        file("own_too"),
    ]);
    json!({"fields": [
        file("photo"),
        {"name": "body", "type": "markdown"},
        {"name": "notes", "type": "markdown", "private": true},
        {"name": "papers", "type": "object", "settings": {"fields": inner}},
    ]})
}

/// `hidden` names the file in private fields, and `shown` in public ones.
fn seed(site: &Site) {
    site.seed(|set| {
        set.create_type("page", fields(true));
        set.call("upload_media", upload(SCAN, &png(8, 4)));
        let hidden = json!({"papers": {"own": [SCAN]}, "notes": "![](media:scan.png)"});
        set.create("page", "hidden", hidden);
        let shown = json!({"photo": SCAN, "body": "![](media:scan.png)"});
        set.create("page", "shown", shown)
    });
}

fn a_private_file_is_in_no_edition_and_breaks_no_page(site: &Site) {
    seed(site);
    let server = site.server();
    let token = site.token("preview", &["--preview"]);
    assert_eq!(server.request("/media/scan.png?w=4").status(), 200);
    let set = site.open();
    let written = set.call("update_media", privacy(true));
    assert_eq!(
        written["media"].pick(&["private", "url"]),
        json!([true, null])
    );
    set.submit_failing()
        .about(&["entries/page/shown", "entries/page/shown"])
        .says("would be private");
    let hiding = site.change(|set| {
        set.call("update_media", privacy(true));
        set.delete("page", "shown", 1)
    });
    for path in ["/media/scan.png", "/media/scan.png?w=4"] {
        server.refuses(404, path).is("media_not_found");
        assert_eq!(server.get_as(&token, path).0, 404);
    }

    for values in [
        json!({"photo": SCAN}),
        json!({"body": "[A scan](/media/scan.png)"}),
        json!({"papers": {"own": [SCAN], "own_too": SCAN}}),
    ] {
        let set = site.open();
        set.create("page", "leak", values);
        set.submit_failing().is("reference_broken");
    }
    let opening = site.open();
    opening.revise_type("page", 1, fields(false));
    opening.submit_failing().about(&["entries/page/hidden"]);

    let lifting = site.open();
    lifting.call("update_media", privacy(false));
    let moving = json!({"type": "_media", "key": SCAN, "new_key": "moved.png"});
    lifting.call("move_entry", moving);
    let body = "![](media:moved.png)";
    lifting.create("page", "shown", json!({"photo": "moved.png", "body": body}));
    for edition in [
        "revision=1".to_owned(),
        format!("change_set={}", lifting.id),
    ] {
        let read = |path: &str| server.get_as(&token, &format!("/api/v1/entries/{path}{edition}"));
        let values = read("page/shown?").1["values"].take();
        assert_eq!(values.get("photo"), None, "{edition}");
        assert!(values["body"].text().starts_with("![](media:"), "{edition}");
        assert_eq!(read("page?filter[photo.alt][contains]=a&").1["total"], 0);
    }

    let agent = site.agent("looker");
    for view in [
        json!({"view": SCAN}),
        json!({"view": "moved.png", "change_set_id": lifting.id}),
    ] {
        agent.refused("list_media", view).says("private");
    }
    let desk = site.visitor("author");
    let page = desk.page("/entries/page/hidden");
    let (_, notes) = page.split_once("data-field=\"notes\"").unwrap();
    let (notes, _) = notes.split_once("</dd>").unwrap();
    let (_, address) = notes.split_once("src=\"/media/").unwrap();
    let address = address.split('"').next().unwrap().replace("&amp;", "&");
    let signed = server.request(&format!("/media/{address}"));
    assert_eq!(signed.status(), 200);
    assert_eq!(signed.headers()["cache-control"], "private, max-age=3600");

    site.revert(&hiding, &[]);
    assert_eq!(server.request("/media/scan.png?w=4").status(), 200);
}

on_both_databases!(a_private_file_is_in_no_edition_and_breaks_no_page);

#[test]
fn a_backup_keeps_a_file_private_and_no_rule_lifts_that() {
    let site = Site::from(Database::sqlite());
    let marks = json!({"private": true, "focus": {"x": 0.25, "y": 0}});
    site.seed(|set| {
        set.call("upload_media", merged(upload(SCAN, &png(8, 4)), marks));
        set.propose("anything", auto_publishing("true"))
    });
    let agent = site.agent("writer");
    for (change, state) in [
        (privacy(false), "awaiting_review"),
        (json!({"key": SCAN, "alt": "A scan"}), "published"),
    ] {
        let set = agent.open();
        set.call("update_media", change);
        set.ask("submit_change_set");
        assert_eq!(set.checks().0, state);
    }

    site.cli(&["backup", "site.zip"]);
    let copy = Database::sqlite();
    let archive = site.folder().join("site.zip");
    copy.run(&["restore", archive.to_str().unwrap()]).done();
    let listed = copy.run(&["call", "list_media", "{}"]).done();
    assert_eq!(
        listed["items"][0].pick(&["private", "focus"]),
        json!([true, {"x": 0.25, "y": 0}])
    );

    site.seed(|set| {
        set.delete(
            "_media",
            SCAN,
            listed["items"][0]["version"].as_u64().unwrap(),
        )
    });
    let set = agent.open();
    set.call("restore_entry", json!({"type": "_media", "key": SCAN}));
    for lifting in [privacy(false), json!({"key": SCAN, "unset": ["private"]})] {
        set.refused("update_media", lifting).says("only a person");
    }
}

#[test]
fn a_restore_makes_no_private_bytes_public() {
    let site = Site::from(Database::sqlite());
    site.seed(|set| set.call("upload_media", upload(SCAN, &png(8, 4))));
    let replaced = merged(upload(SCAN, &png(4, 4)), privacy(true));
    site.seed(|set| set.call("update_media", replaced));
    let agent = site.agent("writer");
    let set = agent.open();
    set.call(
        "restore_entry",
        json!({"type": "_media", "key": SCAN, "version": 1}),
    );
    let restored = agent.call("list_media", json!({"change_set_id": set.id}));
    assert_eq!(
        restored["items"][0].pick(&["private", "width"]),
        json!([true, 8])
    );
    set.refused("update_media", privacy(false))
        .says("only a person");
}
