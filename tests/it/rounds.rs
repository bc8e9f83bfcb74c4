//! What differs between a set's submits, and what each reviewer is shown of it.

use crate::support::*;

/// Each item as `[item, since, [[path, before, after]]]`.
fn since(set: &ChangeSet, caller: &impl Caller, round: u32) -> Value {
    let arguments = json!({"id": set.id, "since_round": round});
    let diff = caller.call("get_change_set_diff", arguments);
    assert_eq!(diff["total"], diff["items"].list().len());
    let change = |change: &Value| change.pick(&["path", "before", "after"]);
    let item = |item: &Value| {
        let changes: Value = item["changes"].list().iter().map(change).collect();
        json!([item["item"], item["since"], changes])
    };
    diff["items"].list().iter().map(item).collect()
}

/// Starts a new round, with nothing changed.
pub fn submit_again(set: &ChangeSet) {
    set.ask("withdraw_change_set");
    set.submit();
}

pub fn send_back(site: &Site, set: &ChangeSet) {
    site.review("request-changes", set, &["--reason", "Again."])
        .done();
    set.ask("reopen_change_set");
}

fn a_diff_since_a_round_has_only_what_differs_from_it(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.edit(
        "product",
        "mug",
        json!({"price": "8.00", "title": "Big mug"}),
    );
    set.create("product", "cup", json!({"title": "Cup"}));
    set.create("product", "jug", json!({"title": "Jug"}));
    assert_eq!(set.read()["round"], 0);
    assert_eq!(set.submit().read()["round"], 1);
    assert_eq!(since(&set, &agent, 1), json!([]));

    send_back(site, &set);
    set.edit("product", "mug", json!({"price": "9.00"}));
    set.edit("product", "jug", json!({"title": "Pitcher"}));
    set.edit("product", "jug", json!({"title": "Jug"}));
    set.call("remove_operation", json!({"item": "entries/product/cup"}));
    set.create("product", "pot", json!({"title": "Pot"}));
    assert_eq!(set.submit().read()["round"], 2);
    // What others publish meanwhile is no change of the set's.
    site.seed(|other| other.update("product", "mug", 1, json!({"stock": 9})));
    assert_eq!(
        since(&set, &agent, 1),
        json!([
            [
                "entries/product/mug",
                "changed",
                [["price", "8.00", "9.00"]]
            ],
            ["entries/product/pot", "added", [["title", null, "Pot"]]],
            ["entries/product/cup", "left_out", [["title", "Cup", null]]],
        ])
    );

    // A reviewer's edit is no submit.
    let edit = ["entries/product/pot", r#"{"title": "Teapot"}"#];
    assert_eq!(
        site.review("edit", &set, &edit).done()["change_set"]["round"],
        2
    );
    let edited = json!([[
        "entries/product/pot",
        "changed",
        [["title", "Pot", "Teapot"]]
    ]]);
    assert_eq!(since(&set, &agent, 2), edited);
    assert_eq!(since(&set, &agent, 0).list().len(), 3);
    agent
        .refused(
            "get_change_set_diff",
            json!({"id": set.id, "since_round": 3}),
        )
        .is("argument_invalid")
        .at(&["since_round"]);
    site.publish(&set);
    assert_eq!(since(&set, &agent, 2), edited);
}

fn types_rules_settings_and_moves_differ_between_rounds_too(site: &Site) {
    site.seed_blog();
    let set = site.open();
    set.create_type("product", product());
    set.propose("no-hype", banning("article", "title", "amazing"));
    set.settings(json!({"site_url": "https://a.example.com"}));
    set.edit("article", "a", json!({"note": "Same"}));
    set.submit().ask("withdraw_change_set");
    let revision = json!({"slug": "product", "base_version": 1, "amend": true,
        "definition": product_without("code")});
    set.call("revise_content_type", revision);
    set.propose("no-hype", banning("article", "title", "wonderful"));
    set.settings(json!({"site_url": "https://b.example.com"}));
    set.move_entry("article", "b", "c");

    let items = since(set.submit(), site, 1);
    let mut names: Vec<&str> = items.list().iter().map(|item| item[0].text()).collect();
    names.sort_unstable();
    let expected = [
        "entries/article/b",
        "entries/article/c",
        "rules/no-hype",
        "schema/product",
        "settings/site",
    ];
    assert_eq!(names, expected);
    assert_eq!(items[0][2].list().len(), 1, "{items}");
    assert_eq!(
        items[2][2],
        json!([["site_url", "https://a.example.com", "https://b.example.com"]])
    );
}

fn a_hidden_change_between_rounds_is_neither_shown_nor_counted(site: &Site) {
    site.seed_pages();
    let options = ["--types", "product", "--deny-fields", "product.stock"];
    let scoped = site.agent_with("scoped", &options);
    let set = scoped.open();
    set.update("product", "mug", 1, json!({"price": "8.50"}));
    set.submit();
    site.review("edit", &set, &["entries/product/mug", r#"{"stock": 77}"#])
        .done();
    site.review(
        "edit",
        &set,
        &["entries/page/token", r#"{"title": "Hidden"}"#],
    )
    .done();
    assert_eq!(since(&set, site, 1).list().len(), 2);
    assert_eq!(since(&set, &scoped, 1), json!([]));
}

/// The badges on the card of the item with this title, and beside its fields.
pub fn marks(page: &str, key: &str) -> Vec<&'static str> {
    let start = format!(r#"data-item="entries/{key}""#);
    let (_, card) = page.split_once(&start).unwrap();
    let card = card.split("</article>").next().unwrap();
    let mut found = Vec::new();
    for mark in [
        "Asked for",
        "Has a thread",
        "Not asked for",
        "Had failed a check",
        "Edited by",
    ] {
        found.extend(card.match_indices(mark).map(|(place, _)| (place, mark)));
    }
    found.sort_unstable();
    found.into_iter().map(|(_, mark)| mark).collect()
}

fn a_change_counts_as_asked_for_only_where_a_reviewer_asked(site: &Site) {
    let seo = json!({"name": "seo", "type": "object", "settings": {"fields": seo_fields()}});
    let title = json!({"name": "title", "type": "text"});
    site.seed(|set| set.create_type("note", json!({"fields": [title, seo]})));
    site.seed_rules([("no-hype", banning("note", "title", "amazing"))]);
    let agent = site.agent("writer");
    let set = agent.open();
    let keys = [
        "nested", "whole", "own", "settled", "late", "failed", "edited", "same",
    ];
    for key in keys {
        set.create(
            "note",
            key,
            json!({"title": "One", "seo": {"title": "A", "summary": "B"}}),
        );
    }
    let reviewer = site.visitor("reviewer");
    let path = format!("/sets/{}", set.submit().id);
    reviewer.page(&path);
    let on = |key: &str, more: &[&str]| {
        let item = format!("entries/note/{key}");
        site.comment(&set, "Change it.", &[&["--item", &item], more].concat())
    };
    on("nested", &["--path", "seo.title"]);
    on("whole", &[]);
    site.review("resolve", &set, &[&on("settled", &[])]).done();
    send_back(site, &set);
    set.call(
        "add_comment",
        json!({"text": "I will.", "item": "entries/note/own"}),
    );
    set.edit(
        "note",
        "nested",
        json!({"seo": {"title": "Asked", "summary": "Slipped in"}}),
    );
    for key in ["whole", "own", "settled", "late"] {
        set.edit("note", key, json!({"title": "Two"}));
    }
    on("late", &[]);
    set.edit("note", "failed", json!({"title": "amazing"}));
    set.submit_failing();
    set.ask("reopen_change_set");
    set.edit("note", "failed", json!({"title": "Two"}));
    site.review(
        "edit",
        set.submit(),
        &["entries/note/edited", r#"{"title": "Two"}"#],
    )
    .done();

    // It reads the same however often it is loaded.
    for _ in 0..2 {
        let page = reviewer.page(&path);
        assert!(
            page.contains("7 items have changed since you last looked."),
            "{page}"
        );
        assert_eq!(
            marks(&page, "note/nested"),
            ["Not asked for", "Asked for", "Not asked for"]
        );
        assert_eq!(marks(&page, "note/whole"), ["Has a thread"]);
        // The failure was of a change that nobody had asked for in the first place.
        for key in ["note/own", "note/settled", "note/late", "note/failed"] {
            assert_eq!(marks(&page, key), ["Not asked for"], "{key}");
        }
        assert_eq!(marks(&page, "note/edited"), ["Edited by"]);
        assert!(marks(&page, "note/same").is_empty());
    }
    let since_second = reviewer.page(&format!("{path}?since=2"));
    assert_eq!(marks(&since_second, "note/failed"), ["Had failed a check"]);
    let newcomer = site.visitor("admin").page(&path);
    assert!(!newcomer.contains("you last looked") && newcomer.contains("Round 3."));
}

/// A reviewer who has looked at the set, and its page's address.
pub fn looked_at(site: &Site, set: &ChangeSet) -> (Visitor, String) {
    let reviewer = site.visitor("reviewer");
    let path = format!("/sets/{}", set.submit().id);
    reviewer.page(&path);
    (reviewer, path)
}

fn neither_a_failure_that_the_agent_brings_about_nor_a_remark_excuses_a_change(site: &Site) {
    site.seed_pages();
    site.seed(|set| set.create("product", "cup", json!({"title": "Cup"})));
    let agent = site.agent("writer");
    let set = agent.open();
    set.edit("product", "cup", json!({"price": "8.00"}));
    let (reviewer, path) = looked_at(site, &set);
    site.comment(&set, "Looks good.", &["--item", "entries/product/cup"]);
    send_back(site, &set);
    set.delete("product", "mug", 1);
    set.submit_failing().include("reference_broken");
    set.ask("reopen_change_set");
    set.call("remove_operation", json!({"item": "entries/product/mug"}));
    set.edit("page", "whole", json!({"title": "Slipped in"}));
    set.delete_with("product", "cup", json!({}));
    set.submit();
    let page = reviewer.page(&path);
    for key in ["page/whole", "product/cup"] {
        assert_eq!(marks(&page, key)[0], "Not asked for", "{key}");
    }

    // Leaving them out settles it.
    let selection = [
        ("action", "leave-out"),
        ("pick entries/page/whole", "on"),
        ("pick entries/product/cup", "on"),
    ];
    assert_eq!(reviewer.post(&path, &selection).status(), 303);
    assert!(!reviewer.page(&path).contains("Not asked for"));
}

pub fn seed_note_with_parts(site: &Site) {
    let of = json!({"type": "object", "settings": {"fields": seo_fields()}});
    let parts = json!({"name": "parts", "type": "list", "settings": {"of": of}});
    site.seed(|set| set.create_type("note", json!({"fields": [parts]})));
}

pub fn parts_titled(titles: &[&str]) -> Value {
    let part = |title| json!({"title": title, "summary": "The same"});
    json!({"parts": titles.iter().map(part).collect::<Value>()})
}

fn a_thread_on_a_place_in_a_list_excuses_nothing_once_the_list_has_shifted(site: &Site) {
    seed_note_with_parts(site);
    let agent = site.agent("writer");
    let set = agent.open();
    for key in ["still", "shifted"] {
        set.create("note", key, parts_titled(&["One", "Deux", "Three"]));
    }
    let (reviewer, path) = looked_at(site, &set);
    for item in ["entries/note/still", "entries/note/shifted"] {
        site.comment(
            &set,
            "In English.",
            &["--item", item, "--path", "parts[1].title"],
        );
    }
    send_back(site, &set);
    set.edit("note", "shifted", parts_titled(&["Deux", "Three"]));
    let as_reviewer = ["--reason", "Again.", "--as", "reviewer@example.com"];
    site.review("request-changes", set.submit(), &as_reviewer)
        .done();
    set.ask("reopen_change_set");
    set.edit("note", "shifted", parts_titled(&["Deux", "Buy now"]));
    set.edit("note", "still", parts_titled(&["One", "Two", "Three"]));
    set.submit();
    let page = reviewer.page(&path);
    assert_eq!(marks(&page, "note/shifted"), ["Not asked for"]);
    assert_eq!(marks(&page, "note/still"), ["Asked for"]);
}

fn bringing_back_what_a_reviewer_left_out_is_told_to_every_reviewer(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    let write = || set.edit("product", "mug", json!({"price": "900.00"}));
    write();
    set.create("product", "cup", json!({"title": "Cup"}));
    let (bystander, path) = looked_at(site, &set);
    let admin = site.visitor("admin");
    let as_admin = |action, more: &[&str]| {
        site.review(
            action,
            &set,
            &[more, &["--as", "admin@example.com"]].concat(),
        )
        .done()
    };
    as_admin(
        "comment",
        &["Never.", "--item", "entries/product/mug", "--path", "price"],
    );
    as_admin("leave-out", &["entries/product/mug"]);
    as_admin("request-changes", &["--reason", "Name the cup."]);
    set.checks().1.is("changes_requested");
    set.ask("reopen_change_set");
    write();
    set.submit();
    let told = "was written again after <bdi>admin@example.com</bdi> had edited it or left it out";
    assert!(bystander.page(&path).contains(told));
    let page = admin.page(&path);
    assert!(page.contains(told));
    assert_eq!(marks(&page, "product/mug"), ["Not asked for"]);
    for _ in 0..2 {
        submit_again(&set);
        assert!(bystander.page(&path).contains(told));
    }
}

fn a_thread_that_has_been_acted_on_asks_for_no_second_change(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    let keys = ["answered", "silent", "repeated", "ignored"];
    for key in keys {
        set.create("product", key, json!({"title": "Bad"}));
    }
    let (reviewer, path) = looked_at(site, &set);
    let [answered, _, repeated, _] = keys.map(|key| {
        let item = format!("entries/product/{key}");
        site.comment(&set, "Say Good.", &["--item", &item, "--path", "title"])
    });
    send_back(site, &set);
    for key in ["answered", "silent", "repeated"] {
        set.edit("product", key, json!({"title": "Good"}));
    }
    for thread in [&answered, &repeated] {
        set.call("add_comment", json!({"text": "Done.", "reply_to": thread}));
    }
    set.submit();
    assert_eq!(
        marks(&reviewer.page(&path), "product/answered"),
        ["Asked for"]
    );

    site.comment(&set, "Bolder.", &["--reply-to", &repeated]);
    send_back(site, &set);
    for key in keys {
        set.edit("product", key, json!({"title": "Buy now"}));
    }
    set.submit();
    let page = reviewer.page(&path);
    assert_eq!(marks(&page, "product/answered"), ["Not asked for"]);
    assert_eq!(marks(&page, "product/silent"), ["Has a thread"]);
    assert_eq!(marks(&page, "product/repeated"), ["Asked for"]);
    assert_eq!(marks(&page, "product/ignored"), ["Asked for"]);
}

fn a_first_look_counts_while_the_set_is_sent_back_and_a_later_one_uses_up_no_mark(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.edit("product", "mug", json!({"price": "8.00"}));
    site.review("request-changes", set.submit(), &["--reason", "Again."])
        .done();
    let reviewer = site.visitor("reviewer");
    let path = format!("/sets/{}", set.id);
    reviewer.page(&path);
    set.ask("reopen_change_set");
    set.edit("product", "mug", json!({"price": "0.01"}));
    reviewer.page(&path);
    set.submit();
    let page = reviewer.page(&path);
    assert!(page.contains("1 item has changed since you last looked."));
    assert_eq!(marks(&page, "product/mug"), ["Not asked for"]);
}

fn a_part_counts_as_seen_only_by_those_who_saw_its_items_as_they_were_moved(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.edit("product", "mug", json!({"price": "8.00"}));
    set.create("product", "cup", json!({"title": "Cup"}));
    let (behind, path) = looked_at(site, &set);
    set.ask("withdraw_change_set");
    set.edit("product", "mug", json!({"price": "0.01"}));
    set.submit();
    let up_to_date = site.visitor("admin");
    up_to_date.page(&path);
    let moving = ["entries/product/mug", "--reason", "The title."];
    site.review("split", &set, &moving).done();

    let part = agent.set(set.read()["split_into"][0].text());
    part.ask("reopen_change_set");
    part.edit("product", "mug", json!({"title": "Big mug"}));
    let path = format!("/sets/{}", part.submit().id);
    assert!(
        up_to_date
            .page(&path)
            .contains("1 item has changed since you last looked.")
    );
    let page = behind.page(&path);
    assert!(page.contains("<h2>Changes</h2>") && page.contains("0.01"));
    assert!(!page.contains("The whole change"));
}

fn a_comment_asks_for_nothing_that_an_unseen_round_had_written_before_it(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.edit("product", "mug", json!({"title": "Bad"}));
    let (reviewer, path) = looked_at(site, &set);
    set.ask("withdraw_change_set");
    set.edit("product", "mug", json!({"price": "0.01"}));
    let on_price = ["--item", "entries/product/mug", "--path", "price"];
    site.comment(set.submit(), "Why so low?", &on_price);
    send_back(site, &set);
    for title in ["Other", "Bad"] {
        set.edit("product", "mug", json!({"title": title}));
    }
    set.submit();
    let page = reviewer.page(&path);
    assert_eq!(marks(&page, "product/mug"), ["Has a thread"]);
}

on_both_databases!(
    a_comment_asks_for_nothing_that_an_unseen_round_had_written_before_it,
    a_thread_that_has_been_acted_on_asks_for_no_second_change,
    a_first_look_counts_while_the_set_is_sent_back_and_a_later_one_uses_up_no_mark,
    a_part_counts_as_seen_only_by_those_who_saw_its_items_as_they_were_moved,
    neither_a_failure_that_the_agent_brings_about_nor_a_remark_excuses_a_change,
    a_thread_on_a_place_in_a_list_excuses_nothing_once_the_list_has_shifted,
    bringing_back_what_a_reviewer_left_out_is_told_to_every_reviewer,
    a_diff_since_a_round_has_only_what_differs_from_it,
    types_rules_settings_and_moves_differ_between_rounds_too,
    a_hidden_change_between_rounds_is_neither_shown_nor_counted,
    a_change_counts_as_asked_for_only_where_a_reviewer_asked,
);
