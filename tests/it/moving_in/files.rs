//! Files from old addresses, and from a folder.

use super::wxr::*;
use super::*;

on_both_databases!(
    downloads_go_on_where_they_failed,
    a_folder_becomes_one_set_of_media,
    an_agent_imports_media_within_its_rights,
);

fn downloads_go_on_where_they_failed(site: &Site) {
    let old_site = StandIn::start(|request, earlier| match &*request.path {
        "/b.txt" if earlier < 2 => Answer::new(503, json!("busy")),
        path => Answer::new(200, json!(path)),
    });
    let b = format!("{}/b.txt", old_site.url);
    let export = export(
        &[],
        &[
            post(1, "one")
                .body(&format!("<a href=\"{b}\">B</a>"))
                .meta("_thumbnail_id", "3"),
            attachment(2, &format!("{}/a.txt", old_site.url)),
            attachment(3, &b),
        ],
    );
    let guarded = migrate(site, "wordpress", &export, &["--download"]).done();
    assert_reported(&guarded, "media/a.txt", "file_missing", "private address");
    site.set_variable(
        "FLUENTCMS_ALLOW_PRIVATE_FETCH",
        old_site.url.trim_start_matches("http://"),
    );
    migrate(site, "wordpress", &export, &["--download", "--dry-run"]).done();
    migrate(site, "wordpress", &export, &[]).done();
    assert!(old_site.received().is_empty());

    let first = move_in(site, "wordpress", &export, &["--download"]);
    assert_reported(&first, "media/b.txt", "file_missing", "503");
    let fields = ["body", "featured_image", "featured_image_old_url"];
    assert_eq!(
        values(site, "post", "one").pick(&fields),
        json!([format!("[B]({b})"), null, b])
    );

    move_in(site, "wordpress", &export, &["--download"]);
    assert_eq!(
        old_site.received().len(),
        3,
        "only the missing file is asked for again"
    );
    assert_eq!(
        values(site, "post", "one").pick(&fields),
        json!(["[B](media:b.txt)", "b.txt", null])
    );
    assert_eq!(
        site.server().request("/media/b.txt").text().unwrap(),
        "\"/b.txt\""
    );
    let without = migrate(site, "wordpress", &export, &[]).done();
    assert_eq!(without["change_set"], Value::Null);
    assert_eq!(reported(&without, "media/b.txt", "file_missing"), "");
}

fn a_folder_becomes_one_set_of_media(site: &Site) {
    put(site, "photos/pot.png", png(4, 3));
    put(site, "photos/2030/thé vert.png", png(2, 2));
    put(site, "photos/.DS_Store", "x");
    put(site, "photos/empty.png", "");
    put(site, "photos/a#b.png", png(1, 1));
    let import = |options: &[&str]| site.cli(&[&["media", "import", "photos"], options].concat());
    let tally = |result: &Value| result.pick(&["created", "updated", "unchanged"]);
    assert_eq!(tally(&import(&["--dry-run"])), json!([2, 0, 0]));
    assert!(!site.folder().join("media").exists());

    let result = import(&[]);
    assert_eq!(
        items(site, &result["change_set"]),
        ["media/2030/thé vert.png", "media/pot.png"]
    );
    assert_eq!(
        result["skipped"].pluck("item"),
        json!(["a#b.png", "empty.png"])
    );
    publish(site, &result);
    assert_eq!(
        site.server().request("/media/pot.png").bytes().unwrap(),
        png(4, 3)
    );
    assert_eq!(import(&[])["change_set"], Value::Null);
    put(site, "photos/pot.png", png(5, 3));
    assert_eq!(tally(&import(&[])), json!([0, 1, 1]));
    let prefixed = import(&["--prefix", "shop/"]);
    assert!(items(site, &prefixed["change_set"]).contains(&"media/shop/pot.png".to_owned()));
    site.run(&["media", "import", "photos", "--prefix", "../x"])
        .refused()
        .at(&["prefix"]);
    site.run(&["media", "import", "none"])
        .refused()
        .is("file_unreadable");
}

fn an_agent_imports_media_within_its_rights(site: &Site) {
    site.seed_shop();
    put(site, "photos/a.png", png(1, 1));
    put(site, "photos/b.png", png(2, 2));
    let import_as = |name, options: &[&str]| {
        let key = site.issue_key(name, options);
        let mut command = site.command(&["media", "import", "photos", "--json"]);
        Run::of(command.env("FLUENTCMS_AGENT_KEY", key))
    };
    import_as("narrow", &["--types", "product"])
        .refused()
        .is("agent_scope_denied");
    import_as("capped", &["--max-items", "1"])
        .refused()
        .is("agent_cap_exceeded");
    assert!(!site.folder().join("media").exists());
    assert_eq!(import_as("free", &[]).done()["created"], 2);
}
