//! Settings, components, moves, deletes and restores at the desk, where two people or a stale page
//! meet. The browser tests cover the forms themselves.

use reqwest::blocking::Response;

use crate::support::*;

/// Two addressed articles, of which `guide` links to `tea`, and a redirect to `tea`.
fn seed_blog(site: &Site) {
    site.seed(|set| {
        let seo = json!([{"name": "summary", "type": "text"}]);
        set.call("propose_component", json!({"name": "seo", "fields": seo}));
        let quote = json!({"name": "quote", "label": "Pull quote",
                           "fields": [{"name": "words", "type": "text"}]});
        let fields = json!([
            {"name": "title", "type": "text", "label": "Headline"},
            {"name": "slug", "type": "slug", "settings": {"from": "title"}},
            {"name": "body", "type": "markdown"},
            {"name": "seo", "type": "component", "settings": {"use": "seo"}},
            {"name": "sections", "type": "blocks", "settings": {"blocks": [quote]}},
        ]);
        set.create_type("article", json!({"fields": fields}));
        let settings = json!({"types": {"article": {"url": "/blog/{key}"}}});
        set.call("update_settings", json!({"settings": settings}));
        let tea = json!({"title": "Tea", "sections": quotes(&["One", "Two", "Three"])});
        set.create("article", "tea", tea);
        set.create(
            "article",
            "guide",
            json!({"body": "See [tea](entry:article/tea)."}),
        );
        set.create(
            "_redirect",
            "cha",
            json!({"from": "/cha", "to": "/blog/tea"}),
        )
    });
}

fn quotes(words: &[&str]) -> Value {
    let quote = |words| json!({"_block": "quote", "words": words});
    words.iter().map(quote).collect()
}

/// What a page reads, without its markup.
pub fn words(page: &str) -> String {
    let parts = page.split('<').filter_map(|part| part.split_once('>'));
    parts.map(|(_, text)| text).collect()
}

#[track_caller]
pub fn assert_reads(page: &str, expected: &[&str]) {
    let words = words(page);
    for text in expected {
        assert!(words.contains(text), "no `{text}` in: {words}");
    }
}

/// The value of a hidden input.
#[track_caller]
pub fn hidden(page: &str, name: &str) -> String {
    let (_, rest) = page
        .split_once(&format!(r#"name="{name}" value=""#))
        .unwrap();
    rest.split('"').next().unwrap().replace("&quot;", "\"")
}

/// The set to which a form led, or else the newest.
#[track_caller]
pub fn saved(site: &Site, response: Response) -> ChangeSet<'_> {
    let location = response.headers().get("location").cloned();
    let location = location.unwrap_or_else(|| panic!("{}", words(&response.text().unwrap())));
    let location = location.to_str().unwrap();
    if let Some(id) = location.strip_prefix("/sets/") {
        return site.set(id.split('?').next().unwrap());
    }
    assert!(location.ends_with("done=drafted"), "{location}");
    let drafts = site.call("list_change_sets", json!({"state": "open"}));
    site.set(drafts["items"][0]["id"].text())
}

#[track_caller]
fn refused(response: Response, status: u16) -> String {
    assert_eq!(response.status(), status);
    response.text().unwrap()
}

fn path(set: &ChangeSet) -> String {
    format!("/sets/{}", set.id)
}

fn change_settings(set: &ChangeSet, article: Value) {
    let settings = json!({"types": {"article": article}});
    set.call("update_settings", json!({"settings": settings}));
}

fn article_settings(site: &Site) -> Value {
    site.call("get_settings", json!({}))["settings"]["types"]["article"].take()
}

fn a_stale_settings_form_undoes_nothing_and_a_clash_is_shown_first(site: &Site) {
    seed_blog(site);
    let author = site.visitor("author");
    let stale = author.open("/settings-editor");
    site.seed(|set| {
        set.create_type("tag", category());
        change_settings(
            set,
            json!({"url": "/news/{key}", "title": "slug", "listed": false}),
        )
    });

    let untouched = stale.press("keep");
    assert_eq!(untouched.headers()["location"], "/settings?done=unchanged");
    let clash = stale.fill("Address pattern", "/a/{key}").refused("keep");
    assert_reads(
        &clash.page,
        &["Keep mine/a/{key}", "Take theirs/news/{key}"],
    );
    let set = saved(site, clash.keep_mine().press("keep"));
    let page = author.page(&path(&set));
    assert_reads(
        &page,
        &[
            "The address pattern of article changes from /news/{key} to /a/{key}.",
            "/news/tea redirects to /a/tea",
        ],
    );
    site.publish(set.submit());
    let expected = json!({"url": "/a/{key}", "title": "slug", "listed": false});
    assert_eq!(article_settings(site), expected);
}

fn a_reviewer_lets_a_contested_setting_stand(site: &Site) {
    seed_blog(site);
    let set = site.open();
    change_settings(&set, json!({"url": "/ours/{key}"}));
    set.submit();
    site.seed(|other| change_settings(other, json!({"url": "/theirs/{key}"})));
    let reviewer = site.visitor("reviewer");
    let url = format!("/settings-editor?set={}", set.id);
    let form = reviewer.open(&url);
    assert_reads(
        &form.page,
        &["Keep mine/ours/{key}", "Take theirs/theirs/{key}"],
    );
    saved(site, form.keep_mine().press("keep"));
    assert_eq!(set.checks().0, "awaiting_review");
    assert_eq!(reviewer.publish(&set), 303);
    assert_eq!(article_settings(site)["url"], "/ours/{key}");
}

fn a_deleted_type_takes_its_settings_along(site: &Site) {
    site.seed(|set| {
        set.create_type("article", category());
        change_settings(set, json!({"singleton": true}))
    });
    let author = site.visitor("author");
    assert_eq!(
        author.get("/entries/article").headers()["location"],
        "/edit/article"
    );
    let fields = [("base", "1"), ("then", "keep")];
    let spared = saved(site, author.post("/delete?item=schema/article", &fields));
    author.post(&path(&spared), &[("remove", "schema/article")]);
    assert_eq!(spared.operations(), json!([]));

    let set = saved(site, author.post("/delete?item=schema/article", &fields));
    site.publish(set.submit());
    assert_eq!(article_settings(site), Value::Null);
}

fn a_component_is_one_change_and_a_stale_form_does_not_replace_it(site: &Site) {
    seed_blog(site);
    let reviewer = site.visitor("reviewer");
    let stale = reviewer.open("/component-editor?name=seo");
    let rename = |name: &str| {
        let form = reviewer.open("/component-editor?name=seo");
        form.fill("Name", name).press("keep")
    };
    let set = saved(site, rename("teaser"));
    let page = reviewer.page(&path(set.submit()));
    assert_eq!(page.matches("<article").count(), 1);
    assert_reads(
        &page,
        &[
            "Component seo",
            "Renames summary to teaser",
            "1 type takes this",
        ],
    );

    let comment = [
        ("action", "request-changes"),
        ("comment schema/article", "Not here"),
    ];
    reviewer.post(&path(&set), &comment);
    assert_reads(
        &reviewer.page(&path(&set)),
        &["Not here", "Changes requested"],
    );
    reviewer.post(&path(&set), &[("remove", "components/seo")]);
    assert_eq!(set.operations(), json!([]));

    site.publish(saved(site, rename("teaser")).submit());
    let clash = stale.fill("Name", "blurb").refused("keep");
    assert_reads(&clash.page, &["Keep mineblurb", "Take theirsteaser"]);
    let set = saved(site, clash.keep_mine().press("keep"));
    assert_reads(&reviewer.page(&path(&set)), &["Renames teaser to blurb"]);
}

fn a_move_is_one_change_and_leaving_it_out_restores_its_links(site: &Site) {
    seed_blog(site);
    let reviewer = site.visitor("reviewer");
    let move_to = |key| {
        let fields = [("new_key", key), ("then", "keep")];
        reviewer.post("/move?item=entries/article/tea", &fields)
    };
    assert_reads(&refused(move_to("guide"), 422), &["article/guide exists"]);
    for is_edited in [false, true] {
        let set = saved(site, move_to("green"));
        if is_edited {
            let url = format!("/edit/article?key=green&set={}", set.id);
            let form = reviewer.open(&url).fill("Headline", "Green");
            saved(site, form.fill("Slug", "").press("keep"));
        }
        let page = reviewer.page(&path(&set));
        assert_eq!(page.matches("<article").count(), 2);
        assert_reads(
            &page,
            &["tea → green", "/blog/tea redirects to /blog/green"],
        );
        assert_eq!(words(&page).contains("HeadlineTeaGreen"), is_edited);
        assert_eq!(words(&page).contains("Slugteagreen"), is_edited);
        for _click in 0..2 {
            saved(
                site,
                reviewer.post(&path(&set), &[("remove", "entries/article/green")]),
            );
            assert_eq!(set.operations(), json!([]));
        }
    }

    site.publish(saved(site, move_to("green")).submit());
    let old = reviewer.page("/entries/article/tea");
    assert_reads(&old, &["It has moved to article/green."]);
    assert!(!old.contains("/restore"));
    assert_reads(
        &reviewer.page("/entries/article/green"),
        &["Moved from tea to green"],
    );
}

fn a_move_under_review_is_left_out_whole_unless_its_old_key_is_reused(site: &Site) {
    seed_blog(site);
    let reviewer = site.visitor("reviewer");
    let agent = site.agent("writer");
    let leave_out = [("remove", "entries/article/green")];
    let set = agent.open();
    set.edit("article", "tea", json!({"title": "Unwanted"}));
    set.move_entry("article", "tea", "green");
    set.edit("article", "guide", json!({"title": "Wanted"}));
    saved(site, reviewer.post(&path(set.submit()), &leave_out));
    assert_eq!(set.checks().0, "awaiting_review");
    let diff = set.diff();
    assert_eq!(diff.pluck("item"), json!(["entries/article/guide"]));
    assert_eq!(diff[0]["changes"].pluck("path"), json!(["title", "slug"]));

    let set = agent.open();
    set.move_entry("article", "tea", "green");
    set.create("article", "tea", json!({"title": "Another"}));
    assert_reads(
        &refused(reviewer.post(&path(set.submit()), &leave_out), 422),
        &["gives the old key to another entry"],
    );
    let delete = format!("/delete?item=entries/article/tea&set={}", set.id);
    let version = hidden(&reviewer.page(&delete), "base");
    let fields = [("base", version.as_str()), ("then", "keep")];
    saved(site, reviewer.post(&delete, &fields));
    set.checks();
    saved(site, reviewer.post(&path(&set), &leave_out));
    assert_eq!(set.operations(), json!([]));
}

fn a_form_keeps_what_was_typed_when_its_entry_moves(site: &Site) {
    seed_blog(site);
    let author = site.visitor("author");
    let form = author.open("/edit/article?key=guide");
    site.seed(|set| set.move_entry("article", "guide", "handbook"));
    let response = form.fill("Headline", "Typed").press("keep");
    let location = "/edit/article?key=handbook&done=drafted";
    assert_eq!(response.headers()["location"], location);
    let set = saved(site, response);
    site.publish(set.submit());
    assert_eq!(
        site.stored("article", "handbook")["values"]["title"],
        "Typed"
    );
}

fn a_second_redirect_from_one_path_is_refused(site: &Site) {
    seed_blog(site);
    let author = site.visitor("author");
    let form = author.open("/edit/_redirect").fill("From", "/cha");
    let form = form.fill("To", "/blog/guide").refused("keep");
    assert_reads(&form.page, &["a redirect from /cha already"]);
}

fn a_renamed_field_does_not_read_as_emptied_on_the_pages_that_hold_it(site: &Site) {
    seed_blog(site);
    site.seed(|set| set.edit("article", "tea", json!({"seo": {"summary": "Leaves"}})));
    let set = site.open();
    let teaser = json!({"name": "teaser", "type": "text", "renamed_from": "summary"});
    set.component("seo", Some(1), json!([teaser]));
    let page = site.visitor("reviewer").page(&path(set.submit()));
    assert_reads(&page, &["› TeaserSame value", "read it as summary"]);
    assert!(!page.contains("Emptied"));
}

fn a_delete_shows_every_use_and_the_entry_can_be_restored(site: &Site) {
    seed_blog(site);
    let author = site.visitor("author");
    let url = "/delete?item=entries/article/tea";
    let uses = [
        "1 entry and 1 redirect use it",
        "Body links to it",
        "/chaRedirects to it",
    ];
    assert_reads(&author.page(url), &uses);
    let delete = |links| author.post(url, &[("base", "1"), ("links", links), ("then", "keep")]);
    assert_reads(
        &refused(delete("replace"), 422),
        &["Choose what takes its place."],
    );
    site.publish(saved(site, delete("remove")).submit());
    assert_eq!(
        site.stored("article", "guide")["values"]["body"],
        "See tea."
    );
    assert_reads(&author.page("/redirects?view=unpublished"), &["/cha"]);

    let url = "/restore?item=entries%2Farticle%2Ftea&version=1";
    let list = author.page("/entries/article?view=unpublished");
    assert!(list.contains(r#"href="/entries/article/tea""#));
    let page = author.page("/entries/article/tea");
    assert!(page.contains(&url.replace('&', "&amp;")));
    site.publish(saved(site, author.post(url, &[("then", "keep")])).submit());
    assert_eq!(site.stored("article", "tea")["values"]["title"], "Tea");
    let stale = refused(author.post(url, &[("then", "keep")]), 422);
    assert_reads(&stale, &["has changed since you opened this page"]);
}

fn blocks_read_by_field_and_a_moved_one_is_named(site: &Site) {
    seed_blog(site);
    let reviewer = site.visitor("reviewer");
    let cases = [
        (
            vec!["Three", "One", "Two"],
            "Sections 1 (Pull quote)Moved “Three” from place 3 to place 1",
        ),
        (
            vec!["One", "Three"],
            "Sections 2 (Pull quote)RemovedWordsTwo",
        ),
        (
            vec!["One", "Two", "Three", "<b>"],
            "Sections 4 (Pull quote)AddedWords&lt;b&gt;",
        ),
        (
            vec!["One", "Two", "3"],
            "Sections 3 (Pull quote) › WordsThree3",
        ),
    ];
    for (sections, expected) in cases {
        let set = site.open();
        set.update("article", "tea", 1, json!({"sections": quotes(&sections)}));
        let page = reviewer.page(&path(&set));
        assert_reads(&page, &[expected]);
        assert!(!page.contains("_block"));
    }
}

fn the_settings_and_components_are_no_entries(site: &Site) {
    seed_blog(site);
    let author = site.visitor("author");
    for (url, status) in [
        ("/entries/_settings", 404),
        ("/entries/_component/seo", 404),
        ("/edit/_settings?key=site", 404),
        ("/component-editor?name=absent", 404),
        ("/delete?item=settings/site", 422),
        ("/move?item=components/seo", 422),
        ("/restore?item=settings/site&version=1", 422),
    ] {
        assert_eq!(author.get(url).status(), status, "{url}");
    }
}

on_both_databases!(
    a_stale_settings_form_undoes_nothing_and_a_clash_is_shown_first,
    a_reviewer_lets_a_contested_setting_stand,
    a_deleted_type_takes_its_settings_along,
    a_component_is_one_change_and_a_stale_form_does_not_replace_it,
    a_move_is_one_change_and_leaving_it_out_restores_its_links,
    a_move_under_review_is_left_out_whole_unless_its_old_key_is_reused,
    a_form_keeps_what_was_typed_when_its_entry_moves,
    a_second_redirect_from_one_path_is_refused,
    a_renamed_field_does_not_read_as_emptied_on_the_pages_that_hold_it,
    a_delete_shows_every_use_and_the_entry_can_be_restored,
    blocks_read_by_field_and_a_moved_one_is_named,
    the_settings_and_components_are_no_entries,
);
