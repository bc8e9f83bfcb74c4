//! Running a migration again.

use super::wxr::*;
use super::*;

on_both_databases!(
    a_newer_export_proposes_only_its_differences,
    a_waiting_set_is_amended,
    what_was_done_here_stays,
    what_left_the_old_site_leaves_with_its_links,
    a_partial_export_takes_nothing_away,
    an_entry_makes_way_for_one_with_its_address,
    the_sites_own_entries_stay_whole,
    a_dry_run_stores_nothing,
    a_restored_site_remembers_its_exports,
);

fn run(site: &Site, all: &[Item], options: &[&str]) -> Value {
    migrate(site, "wordpress", export(&[], all), options).done()
}

fn a_newer_export_proposes_only_its_differences(site: &Site) {
    let mut all = vec![
        post(1, "same"),
        post(2, "edited").with("excerpt:encoded", "Short"),
        post(3, "renamed"),
        post(4, "withdrawn"),
        post(5, "deleted"),
    ];
    publish(site, &run(site, &all, &[]));
    assert_eq!(run(site, &all, &[])["change_set"], Value::Null);

    all[1] = post(2, "edited").body("New").meta("mood", "calm");
    all[2] = post(3, "new-name");
    all[3] = post(4, "withdrawn").status("draft");
    all[4] = post(6, "added");
    let result = run(site, &all, &[]);
    assert_eq!(
        items(site, &result["change_set"]),
        [
            "entries/post/added",
            "entries/post/edited",
            "entries/post/renamed",
            "entries/post/withdrawn",
            "schema/post"
        ]
    );
    assert_reported(&result, "post/deleted", "gone_there", "");
    publish(site, &result);
    assert_eq!(
        values(site, "post", "edited").pick(&["body", "excerpt", "mood"]),
        json!(["New", null, "calm"])
    );
    assert_eq!(resolve(site, "/renamed/")["redirect"]["to"], "/new-name/");
    assert_eq!(site.delivered("post", "withdrawn"), Value::Null);
    let last = run(site, &all, &[]);
    assert_eq!(last["change_set"], Value::Null);
    assert_eq!(items(site, &last["drafts"]), ["entries/post/withdrawn"]);
}

fn a_waiting_set_is_amended(site: &Site) {
    site.cli(&["user", "add", "writer@example.com", "--role", "author"]);
    site.set_variable("FLUENTCMS_AS", EDITOR);
    let as_writer = ["--as", "writer@example.com"];
    let first = run(site, &[post(1, "a")], &as_writer);
    let same = run(site, &[post(1, "a")], &as_writer);
    assert_eq!(same["change_set"]["id"], first["change_set"]["id"]);
    assert_eq!(same["counts"]["entries"], 0);

    let newer = [post(1, "a").body("New"), post(2, "b").meta("mood", "calm")];
    let by_author = run(site, &newer[..1], &as_writer);
    assert_eq!(
        by_author["change_set"].pick(&["id", "state"]),
        first["change_set"].pick(&["id", "state"])
    );
    let by_reviewer = run(site, &newer, &["--as", EDITOR]);
    assert_eq!(by_reviewer["change_set"]["id"], first["change_set"]["id"]);
    publish(site, &by_reviewer);
    assert_eq!(site.delivered("post", "a")["values"]["body"], "New");
    assert_eq!(site.delivered("post", "b")["values"]["mood"], "calm");
}

fn what_was_done_here_stays(site: &Site) {
    let mut all = vec![post(1, "a").body("<a href=\"/b/\">B</a>"), post(2, "b")];
    let first = run(site, &all, &[]);
    site.review(
        "reject",
        &site.set(first["change_set"]["id"].text()),
        &["--reason", "Not yet"],
    )
    .done();
    publish(site, &run(site, &all, &[]));
    site.seed(|set| {
        set.update(
            "post",
            "a",
            site.stored("post", "a")["version"].as_u64().unwrap(),
            json!({"body": "Ours"}),
        );
        set.delete(
            "post",
            "b",
            site.stored("post", "b")["version"].as_u64().unwrap(),
        );
    });

    all[0] = all[0].clone().with("title", "Theirs");
    let result = run(site, &all, &[]);
    assert_reported(&result, "post/b", "gone_here", "");
    publish(site, &result);
    assert_eq!(
        values(site, "post", "a").pick(&["title", "body"]),
        json!(["Theirs", "Ours"])
    );
    assert_eq!(site.delivered("post", "b"), Value::Null);

    let overwritten = run(site, &all, &["--overwrite"]);
    assert_eq!(
        items(site, &overwritten["change_set"]),
        ["entries/post/a", "entries/post/b"]
    );
    publish(site, &overwritten);
    assert_eq!(values(site, "post", "a")["body"], "[B](entry:post/b)");
}

fn what_left_the_old_site_leaves_with_its_links(site: &Site) {
    let hidden = post(1, "hidden").meta("_wp_old_slug", "older");
    let mut all = vec![
        hidden.clone(),
        post(2, "binned"),
        item("page", 3, "turned"),
        post(4, "d").status("draft"),
    ];
    publish(site, &run(site, &all, &[]));
    run(site, &all, &[]);
    site.seed(|set| {
        set.create(
            "post",
            "ours",
            json!({"title": "Ours", "body": "See [it](entry:post/hidden)."}),
        )
    });

    all = vec![
        hidden.clone().status("private"),
        post(2, "binned__trashed").status("trash"),
        post(3, "turned"),
    ];
    let result = run(site, &all, &[]);
    assert_eq!(result["counts"]["unpublished"], 3);
    assert_reported(&result, "post/d", "gone_there", "set of drafts");
    publish(site, &result);
    for path in ["/hidden/", "/older/", "/binned/"] {
        assert_eq!(resolve(site, path)["entry"], Value::Null, "{path}");
        assert_eq!(resolve(site, path)["redirect"], Value::Null, "{path}");
    }
    assert_eq!(resolve(site, "/turned/")["entry"]["type"], "post");
    assert_eq!(values(site, "post", "ours")["body"], "See it.");

    all[0] = hidden;
    publish(site, &run(site, &all, &[]));
    assert_eq!(resolve(site, "/older/")["redirect"]["to"], "/hidden/");
}

fn a_partial_export_takes_nothing_away(site: &Site) {
    put(site, "uploads/a.png", png(2, 2));
    let all = [
        post(1, "a")
            .body("<a href=\"/b/\">B</a>")
            .meta("_thumbnail_id", "3"),
        item("lesson", 4, "one")
            .under(2)
            .meta("note", "Plain")
            .meta("contact", "None"),
        item("lesson", 5, "two")
            .meta("note", "<p>Rich</p>")
            .meta("contact", "a@mail.example"),
        item("page", 2, "b"),
        item("room", 6, "kyoto"),
        attachment(3, "https://tea.example/wp-content/uploads/a.png"),
    ];
    publish(site, &run(site, &all, &["--media-from", "uploads"]));
    assert_eq!(run(site, &all[..2], &[])["change_set"], Value::Null);
}

fn an_entry_makes_way_for_one_with_its_address(site: &Site) {
    let link = post(2, "b").body("<a href=\"/about/\">About</a>");
    let old = post(1, "about").meta("_wp_old_slug", "us");
    publish(site, &run(site, &[old, link.clone(), post(4, "kept")], &[]));
    let all = [link, item("page", 3, "about")];
    let result = run(site, &all, &[]);
    assert_eq!(result["counts"]["unpublished"], 1);
    assert_reported(&result, "post/kept", "gone_there", "kept");
    assert_reported(&result, "post/about", "gone_there", "deletes it");
    publish(site, &result);
    assert_eq!(resolve(site, "/about/")["entry"]["type"], "page");
    assert_eq!(
        values(site, "post", "b")["body"],
        "[About](entry:page/about)"
    );
    assert_eq!(run(site, &all, &[])["change_set"], Value::Null);
}

fn the_sites_own_entries_stay_whole(site: &Site) {
    site.seed(|set| {
        set.create_type(
            "post",
            json!({"fields": [{"name": "contact", "type": "text"}]}),
        );
        set.create("post", "older", json!({"contact": "Us"}));
    });
    let mut all = vec![post(1, "a").meta("contact", "hush@mail.example")];
    let first = run(site, &all, &[]);
    assert_reported(&first, "schema/post", "constraint_dropped", "post/older");
    assert_reported(&first, "post/a", "field_dropped", "contact");
    publish(site, &first);

    all.push(post(2, "older").body("Theirs"));
    let second = run(site, &all, &[]);
    assert_eq!(second["change_set"], Value::Null);
    assert_reported(&second, "post/older", "entry_refused", "written here");
    assert!(!table(site, "versions").contains("hush"));
}

fn a_dry_run_stores_nothing(site: &Site) {
    put(site, "uploads/a.png", png(2, 2));
    let all = [
        post(1, "a"),
        attachment(2, "https://tea.example/wp-content/uploads/a.png"),
    ];
    let dry = run(site, &all, &["--dry-run", "--media-from", "uploads"]);
    assert_eq!(dry["change_set"], Value::Null);
    for name in ["change_sets", "move_marks", "media_files"] {
        assert_eq!(table(site, name), "");
    }
    assert!(!site.folder().join("media").exists());
    let real = run(site, &all, &["--media-from", "uploads"]);
    assert_eq!(
        dry.pick(&["counts", "skipped"]),
        real.pick(&["counts", "skipped"])
    );
}

fn a_restored_site_remembers_its_exports(site: &Site) {
    let all = [post(1, "a")];
    publish(site, &run(site, &all, &[]));
    site.seed(|set| set.update("post", "a", 1, json!({"title": "Ours"})));
    site.cli(&["backup", "site.zip"]);
    let copy = Database::sqlite();
    copy.cli(&["restore", site.folder().join("site.zip").to_str().unwrap()]);
    let export = site.folder().join("export");
    assert_eq!(
        copy.cli(&["migrate", "wordpress", export.to_str().unwrap()])["change_set"],
        Value::Null
    );
}

#[test]
fn it_is_for_people_with_the_whole_site() {
    let site = Site::from(Database::sqlite());
    site.seed_shop();
    put(&site, "export", export(&[], &[post(1, "a")]));
    let key = site.issue_key("helper", &[]);
    let mut command = site.command(&["migrate", "wordpress", "export", "--json"]);
    Run::of(command.env("FLUENTCMS_AGENT_KEY", key))
        .refused()
        .is("person_required");
    site.cli(&[
        "user",
        "add",
        "shop@example.com",
        "--role",
        "author",
        "--types",
        "product",
    ]);
    site.run(&["migrate", "wordpress", "export", "--as", "shop@example.com"])
        .refused()
        .is("outside_area");
}

#[test]
fn the_same_path_in_another_language_replaces_nothing() {
    let site = Site::from(Database::sqlite());
    let in_language = |code: &str, own: Item| {
        let details = format!(r#"a:1:{{s:6:"locale";s:2:"{code}";}}"#);
        let terms = [term(1, "language", code, "", &details)];
        export(&terms, &[own.term("language", code)])
    };
    move_in(
        &site,
        "wordpress",
        in_language("en", item("page", 1, "contact")),
        &[],
    );
    let french = post(2, "contact").with("link", "https://fr.tea.example/contact/");
    let result = migrate(&site, "wordpress", in_language("fr", french), &[]).done();
    assert_eq!(result["counts"]["unpublished"], 0);
    assert_reported(&result, "page/contact", "gone_there", "kept");
}
