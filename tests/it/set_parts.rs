//! Leaving items out of a set, and moving them to a new one.

use crate::support::*;

const MUG: &str = "entries/product/mug";
const CUP: &str = "entries/product/cup";
const JUG: &str = "entries/product/jug";

fn items(set: &ChangeSet) -> Value {
    set.read()["operations"].pluck("item")
}

fn three_changes(agent: &Agent) -> ChangeSet<'_> {
    let set = agent.open();
    set.update("product", "mug", 1, json!({"stock": 7}));
    set.create("product", "cup", json!({"title": "Cup"}));
    set.create("product", "jug", json!({"title": "Jug"}));
    set.submit();
    set
}

fn split<'a>(
    site: &Site,
    set: &ChangeSet,
    caller: &'a impl Caller,
    items: &[&str],
) -> ChangeSet<'a> {
    let split = site.review(
        "split",
        set,
        &[items, &["--reason", "Mend these."]].concat(),
    );
    caller.set(split.done()["part"]["id"].text())
}

fn what_is_left_of_a_set_is_checked_again_and_never_publishes_itself(site: &Site) {
    site.seed_shop();
    site.seed_rules([("stock", auto_publishing(STOCK_ONLY))]);
    let agent = site.agent("writer");
    let set = three_changes(&agent);
    site.review("approve", &set, &[]).done();
    for _ in 0..2 {
        let left = site.review("leave-out", &set, &[CUP, JUG]).done();
        assert_eq!(left["change_set"]["state"], "awaiting_review");
    }
    assert_eq!(items(&set), json!([MUG]));
    site.review("leave-out", &set, &[MUG, "entries/product/pot"])
        .refused()
        .is("operation_not_found");
    assert_eq!(items(&set), json!([MUG]));
    assert_eq!(site.stored("product", "mug")["version"], 1);
}

fn a_part_goes_back_with_its_threads_while_the_rest_goes_live(site: &Site) {
    site.seed_shop();
    site.seed_rules([(
        "all",
        auto_publishing("content_type == 'product' && kind == 'update'"),
    )]);
    let agent = site.agent_with("writer", &["--types", "product"]);
    let set = three_changes(&agent);
    let thread = site.comment(&set, "Count again.", &["--item", MUG]);
    site.comment(&set, "Nice.", &["--item", CUP]);
    let part = split(site, &set, &agent, &[MUG]);

    assert_eq!(items(&set), json!([CUP, JUG]));
    assert_eq!(
        set.read().pick(&["state", "split_into"]),
        json!(["awaiting_review", [part.id]])
    );
    assert_eq!(set.comments().pluck("text"), json!(["Nice."]));
    let read = part.read();
    assert_eq!(
        read.pick(&["state", "round", "split_from"]),
        json!(["checks_failed", 1, set.id])
    );
    assert_eq!(read["initiator"]["name"], "writer");
    let (_, findings) = part.checks();
    findings.says("Mend these.").says("Count again.");
    // A reply that still names the old set finds its thread.
    set.call(
        "add_comment",
        json!({"text": "I will.", "reply_to": thread}),
    );
    assert_eq!(
        part.comments().pluck("text"),
        json!(["Count again.", "I will."])
    );

    site.publish(&set);
    assert_eq!(site.stored("product", "mug")["version"], 1);
    part.ask("reopen_change_set");
    // A rule would publish this, had no reviewer stopped it.
    site.publish(part.submit());
    let history = site.call(
        "get_entry_history",
        json!({"type": "product", "key": "mug"}),
    );
    assert_eq!(history["items"][0]["by"]["name"], "writer");
    assert_eq!(
        site.delivered("product", "mug")["provenance"]["ai_involved"],
        true
    );
}

fn each_part_is_checked_without_the_other(site: &Site) {
    site.seed_pages();
    let agent = site.agent("writer");
    let set = agent.open();
    set.create("product", "cup", json!({"title": "Cup"}));
    set.create("page", "cups", json!({"product": "cup"}));
    let part = split(site, set.submit(), &agent, &["entries/page/cups"]);
    part.checks().1.include("reference_broken");
    assert!(
        part.ask("get_change_set_checks")["next"]
            .text()
            .contains("not live yet")
    );
    site.publish(&set);
    part.ask("reopen_change_set");
    site.publish(part.submit());

    let set = agent.open();
    set.create("product", "jug", json!({"title": "Jug"}));
    set.create("page", "jugs", json!({"product": "jug"}));
    split(site, set.submit(), &agent, &[JUG]);
    let (state, findings) = set.checks();
    assert_eq!(state, "checks_failed");
    findings.include("reference_broken");
}

fn a_move_or_a_types_delete_is_taken_with_all_that_follows_from_it(site: &Site) {
    site.seed_blog();
    site.seed_shop();
    site.seed(|set| {
        let linking = json!({"title": "Guide", "related": ["a", "b"]});
        set.create("article", "guide", linking)
    });
    let agent = site.agent("writer");
    let set = agent.open();
    set.move_entry("article", "a", "green");
    set.move_entry("article", "b", "black");
    set.call(
        "delete_content_type",
        json!({"slug": "product", "base_version": 1}),
    );
    set.create("article", "new", json!({"title": "New"}));
    let taken = [
        "entries/article/a",
        "entries/article/black",
        "schema/product",
    ];
    let part = split(site, set.submit(), &agent, &taken);
    assert_eq!(items(&set), json!(["entries/article/new"]));
    site.publish(&set);
    assert_eq!(
        site.stored("article", "guide")["values"]["related"],
        json!(["a", "b"])
    );

    part.ask("reopen_change_set");
    assert_eq!(
        part.diff().find("item", "entries/article/green")["moved_from"],
        "entries/article/a"
    );
    site.publish(part.submit());
    assert_eq!(
        site.stored("article", "guide")["values"]["related"],
        json!(["green", "black"])
    );
    assert_eq!(site.delivered("product", "mug"), Value::Null);
}

fn a_split_that_cannot_be_made_changes_nothing(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = three_changes(&agent);
    let before = set.read();
    site.visitor("author");
    for (arguments, code) in [
        (vec![MUG, CUP, JUG], "operations_missing"),
        (vec![MUG, "entries/product/pot"], "operation_not_found"),
        (vec![MUG, "--as", "author@example.com"], "role_required"),
    ] {
        let arguments = [arguments.as_slice(), &["--reason", "No."]].concat();
        site.review("split", &set, &arguments).refused().is(code);
    }
    assert_eq!(set.read(), before);

    let runs = race(2, |_| {
        site.review("split", &set, &[CUP, "--reason", "Twice."])
    });
    assert_eq!(runs.iter().filter(|run| run.outcome().is_ok()).count(), 1);
    assert_eq!(set.read()["split_into"].list().len(), 1);
}

fn a_delete_is_taken_with_the_entries_that_change_only_for_it(site: &Site) {
    site.seed_blog();
    site.seed(|set| {
        for (key, related) in [("to-a", "a"), ("to-b", "b"), ("edited", "a")] {
            set.create("article", key, json!({"title": key, "related": [related]}));
        }
        set.redirect("old", "/old", "/blog/green-tea");
    });
    let set = site.open();
    set.delete_with("article", "a", json!({"unlink": true}));
    set.delete_with("article", "b", json!({"replace_with": "edited"}));
    set.edit("article", "edited", json!({"note": "Its own change"}));
    let deletes = ["entries/article/a", "entries/article/b"];
    site.review("leave-out", set.submit(), &deletes).done();
    assert_eq!(items(&set), json!(["entries/article/edited"]));
}

fn many_moves_are_left_out_in_one_edit(site: &Site) {
    site.seed_blog();
    let keys: Vec<String> = (0..60).map(|number| format!("n{number}")).collect();
    let agent = site.agent("writer");
    let first = agent.open();
    for key in &keys {
        first.create("article", key, json!({"title": key}));
    }
    first.edit("article", "a", json!({"related": keys}));
    site.publish(first.submit());
    let set = agent.open();
    for key in &keys {
        set.move_entry("article", key, &format!("{key}-moved"));
    }
    set.edit("article", "a", json!({"note": "Its own change"}));
    set.submit();
    let moved: Vec<String> = keys
        .iter()
        .map(|key| format!("entries/article/{key}"))
        .collect();
    let moved: Vec<&str> = moved.iter().map(String::as_str).collect();
    for _ in 0..2 {
        site.review("leave-out", &set, &moved).done();
    }
    let diff = set.diff();
    assert_eq!(diff.pluck("item"), json!(["entries/article/a"]));
    assert_eq!(diff[0]["changes"].pluck("path"), json!(["note"]));
    let events = site.audit(&["--change-set", &set.id]).pluck("event");
    let edits = events.list().iter().filter(|it| *it == "change_set.edited");
    assert_eq!(edits.count(), 1);
}

fn what_is_mended_in_a_part_is_marked_for_whoever_saw_the_whole(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = three_changes(&agent);
    let bystander = site.visitor("reviewer");
    bystander.page(&format!("/sets/{}", set.id));
    let part = split(site, &set, &agent, &[CUP]);
    part.ask("reopen_change_set");
    part.edit("product", "cup", json!({"title": "Slipped in"}));
    let path = format!("/sets/{}", part.submit().id);
    for _ in 0..2 {
        assert!(bystander.page(&path).contains("Not asked for"));
    }
}

fn a_page_from_before_two_splits_writes_to_the_set_that_has_the_item(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = three_changes(&agent);
    let thread = site.comment(&set, "Count again.", &["--item", MUG]);
    let part = split(site, &set, &agent, &[MUG, CUP]);
    let inner = split(site, &part, &agent, &[MUG]);

    let reviewer = site.visitor("reviewer");
    let path = format!("/sets/{}", set.id);
    let seen = format!("{thread} 0");
    let forms: [&[(&str, &str)]; 3] = [
        &[
            ("action", "comment"),
            ("reply_to", &thread),
            ("text", "Still wrong."),
        ],
        &[
            ("action", "comment"),
            ("item", MUG),
            ("text", "The title too."),
        ],
        &[("resolve", &seen)],
    ];
    for form in forms {
        for seen in [&[][..], &[("seen", "an earlier moment")]] {
            let reply = reviewer.post(&path, &[form, seen].concat());
            let page = reviewer.page(reply.headers()["location"].to_str().unwrap());
            let link = format!(r#"href="/sets/{}?thread="#, inner.id);
            assert!(page.contains(&link), "{form:?}");
        }
    }
    let answer = set.call("add_comment", json!({"text": "On it.", "item": MUG}));
    assert_eq!(answer["moved_to"], json!(inner.id));
    let printed = site.review("comment", &set, &["Thanks.", "--item", MUG]);
    assert_eq!(printed.done()["moved_to"], json!(inner.id));
    assert_eq!(set.comments(), json!([]));
    inner.checks().1.says("Still wrong.").says("The title too.");
}

fn a_comment_does_not_follow_its_item_into_a_decided_set(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = three_changes(&agent);
    let part = split(site, &set, &agent, &[MUG]);
    site.review("reject", &part, &["--reason", "No."]).done();
    site.comment(&set, "Never again.", &["--item", MUG]);
    assert_eq!(set.comments().list().len(), 1);
    assert_eq!(part.comments(), json!([]));
}

fn only_a_set_that_fails_a_check_is_told_to_wait_and_for_any_undecided_part(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    let origin = json!({"name": "origin", "type": "text"});
    set.revise_type("product", 1, product_with(origin));
    set.edit("product", "mug", json!({"origin": "Stoke"}));
    set.create("product", "cup", json!({"title": "Cup"}));
    let with_type = split(site, set.submit(), &agent, &["schema/product"]);
    let with_entry = split(site, &set, &agent, &[MUG]);
    site.publish(&set);
    let next = |set: &ChangeSet| set.ask("get_change_set_checks")["next"].clone();
    let advice = format!("not live yet: {}.", with_type.id);
    assert!(next(&with_entry).text().contains(&advice));
    let reopened = with_entry.ask("reopen_change_set");
    assert!(reopened["next"].text().contains(&advice));
    assert!(!next(&with_type).text().contains("not live yet"));

    site.review("reject", &with_type, &["--reason", "No."])
        .done();
    assert!(!next(&with_entry).text().contains("not live yet"));
    let path = format!("/sets/{}", with_entry.id);
    let page = site.visitor("reviewer").page(&path);
    assert!(!page.contains("publish that first"));
}

fn the_rest_is_told_to_wait_for_a_field_that_was_moved_out(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.revise_type(
        "product",
        1,
        product_with(json!({"name": "origin", "type": "text"})),
    );
    set.edit("product", "mug", json!({"origin": "Stoke"}));
    let part = split(site, set.submit(), &agent, &["schema/product"]);
    assert_eq!(set.checks().0, "checks_failed");
    let checks = set.ask("get_change_set_checks");
    let advice = format!("not live yet: {}.", part.id);
    assert!(checks["next"].text().contains(&advice), "{checks}");
    let page = site.visitor("reviewer").page(&format!("/sets/{}", set.id));
    assert!(page.contains("publish that first"));

    for waiting in [&part, &set] {
        waiting.ask("reopen_change_set");
        site.publish(waiting.submit());
    }
    assert_eq!(site.stored("product", "mug")["values"]["origin"], "Stoke");
}

on_both_databases!(
    a_comment_does_not_follow_its_item_into_a_decided_set,
    only_a_set_that_fails_a_check_is_told_to_wait_and_for_any_undecided_part,
    a_page_from_before_two_splits_writes_to_the_set_that_has_the_item,
    the_rest_is_told_to_wait_for_a_field_that_was_moved_out,
    a_delete_is_taken_with_the_entries_that_change_only_for_it,
    many_moves_are_left_out_in_one_edit,
    what_is_mended_in_a_part_is_marked_for_whoever_saw_the_whole,
    what_is_left_of_a_set_is_checked_again_and_never_publishes_itself,
    a_part_goes_back_with_its_threads_while_the_rest_goes_live,
    each_part_is_checked_without_the_other,
    a_move_or_a_types_delete_is_taken_with_all_that_follows_from_it,
    a_split_that_cannot_be_made_changes_nothing,
);
