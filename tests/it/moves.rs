//! Giving an entry another key, and deleting one that others link to.

use crate::support::*;

/// `b` uses `a` in every way, and entries are at `/blog/{key}`.
fn seed_links(site: &Site) {
    site.seed_blog();
    site.seed(|set| {
        set.settings(json!({"types": {"article": {"url": "/blog/{key}"}}}));
        let facts = json!({"title": {"source": "The tin", "owner": "Shop"}});
        let own = json!({"body": "[top](entry:article/a#top)"});
        let arguments = json!({"type": "article", "key": "a", "base_version": 1});
        set.call(
            "update_entry",
            merged(arguments, json!({"values": own, "facts": facts})),
        );
        let body = "See [this](entry:article/a) on {{article/a#title}}.";
        set.edit("article", "b", json!({"body": body, "related": ["a"]}));
        set.create("article", "c", json!({"title": "White tea"}))
    });
}

fn history(site: &Site, key: &str) -> Value {
    let items =
        site.call("get_entry_history", json!({"type": "article", "key": key}))["items"].take();
    items
        .list()
        .iter()
        .map(|item| item.pick(&["version", "kind"]))
        .collect()
}

fn a_moved_entry_keeps_its_facts_links_paths_and_history(site: &Site) {
    seed_links(site);
    let before = [site.stored("article", "a"), site.stored("article", "b")];
    let agent = site.agent("writer");
    let set = agent.open();
    assert_eq!(set.move_entry("article", "a", "green")["repointed"], 1);
    let operations = set.operations();
    set.move_entry("article", "a", "green");
    assert_eq!(set.operations(), operations);
    let diff = set.diff();
    assert_eq!(
        diff.find("item", "entries/article/green")["moved_from"],
        "entries/article/a"
    );
    assert_eq!(
        diff.find("item", "entries/article/a")["moved_to"],
        "entries/article/green"
    );
    site.publish(set.submit());

    let moved = site.stored("article", "green");
    assert_eq!(moved["facts"], before[0]["facts"]);
    assert_eq!(moved["values"]["body"], "[top](entry:article/green#top)");
    assert_eq!(site.stored("article", "b")["facts"], before[1]["facts"]);
    let holder = site.delivered("article", "b")["values"].take();
    assert_eq!(holder["body"], "See [this](/blog/green) on Green tea.");
    assert_eq!(holder["related"][0]["key"], "green");
    assert_eq!(
        history(site, "green"),
        json!([[3, "update"], [2, "update"], [1, "create"]])
    );
    let first = site.call(
        "get_entry",
        json!({"type": "article", "key": "green", "version": 1}),
    );
    assert_eq!(first["entry"]["values"].get("body"), None);
    let gone = site.call(
        "list_entries",
        json!({"type": "article", "unpublished": true}),
    );
    assert_eq!(gone["total"], 0);

    site.seed(|set| set.create("article", "a", json!({"title": "Another"})));
    assert_eq!(site.at("/blog/green-tea"), moved_to("/blog/green"));
}

fn a_reverted_move_goes_back_with_later_changes(site: &Site) {
    seed_links(site);
    let set = site.change(|set| set.move_entry("article", "a", "green"));
    site.seed(|set| set.edit("article", "green", json!({"title": "Sencha"})));
    let undoing = site.revert(&set, &[]);
    assert_eq!(site.delivered("article", "green"), Value::Null);
    assert_eq!(
        site.delivered("article", "b")["values"]["body"],
        "See [this](/blog/a) on Sencha."
    );
    for path in ["/blog/green", "/blog/green-tea"] {
        assert_eq!(site.at(path), moved_to("/blog/a"));
    }
    assert_eq!(history(site, "a").list().len(), 5);
    site.revert(&undoing, &[]);
    assert_eq!(site.at("/blog/a"), moved_to("/blog/green"));
}

fn moves_in_one_set_add_up(site: &Site) {
    seed_links(site);
    let agent = site.agent("writer");
    let set = agent.open();
    for (new_key, code) in [
        ("b", "key_taken"),
        ("a", "key_taken"),
        ("a#b", "key_invalid"),
    ] {
        let arguments = json!({"type": "article", "key": "a", "new_key": new_key});
        set.refused("move_entry", arguments)
            .is(code)
            .at(&["new_key"]);
    }
    set.move_entry("article", "a", "x");
    set.move_entry("article", "x", "a");
    assert_eq!(set.operations(), json!([]));

    set.create("article", "new", json!({"title": "New", "related": ["a"]}));
    set.move_entry("article", "a", "x");
    set.edit("article", "x", json!({"title": "Sencha"}));
    set.move_entry("article", "x", "y");
    set.move_entry("article", "new", "newer");
    site.publish(set.submit());
    assert_eq!(
        site.stored("article", "newer")["values"]["related"],
        json!(["y"])
    );
    assert_eq!(site.at("/blog/a"), moved_to("/blog/y"));
    assert_eq!(site.at("/blog/x"), Value::Null);
}

fn a_move_that_is_overtaken_loses_nothing(site: &Site) {
    seed_links(site);
    let set = site.open();
    set.move_entry("article", "a", "green");
    site.seed(|other| {
        other.edit("article", "a", json!({"title": "Sencha"}));
        other.edit("article", "c", json!({"related": ["a"]}))
    });
    set.checks()
        .1
        .include("base_version_stale")
        .include("reference_broken");
    set.move_entry("article", "a", "green");
    site.publish(set.submit());
    assert_eq!(
        site.delivered("article", "c")["values"]["related"][0]["values"]["title"],
        "Sencha"
    );
}

fn a_move_is_no_review_and_no_writing(site: &Site) {
    site.seed_blog();
    let agent = site.agent("writer");
    site.seed_rules([("anything", auto_publishing("true"))]);
    let publish = |write: &dyn Fn(&ChangeSet) -> Value| {
        let set = agent.open();
        write(&set);
        assert_eq!(set.routed()["state"], "published");
    };
    let provenance =
        |key| site.delivered("article", key)["provenance"].pick(&["ai_involved", "human_reviewed"]);
    publish(&|set| set.move_entry("article", "a", "green"));
    assert_eq!(provenance("green"), json!([false, true]));

    publish(&|set| set.edit("article", "b", json!({"title": "Assam"})));
    let retire = json!({"key": "anything", "rule": {"retired": true}, "base_version": 1});
    site.seed(|set| set.call("propose_rule", retire));
    site.seed(|set| set.move_entry("article", "b", "black"));
    assert_eq!(provenance("black"), json!([true, false]));
}

fn a_move_carries_the_values_of_removed_fields(site: &Site) {
    seed_links(site);
    site.seed(|set| set.edit("article", "c", json!({"note": "Kept"})));
    let mut definition = article();
    definition["fields"].as_array_mut().unwrap().pop();
    let removing = site.change(|set| set.revise_type("article", 1, definition));
    site.seed(|set| set.move_entry("article", "c", "white"));
    site.revert(&removing, &[]);
    assert_eq!(site.stored("article", "white")["values"]["note"], "Kept");
}

fn a_replacement_takes_the_links_and_the_paths(site: &Site) {
    seed_links(site);
    site.seed(|set| set.edit("article", "b", json!({"related": ["a", "c"]})));
    let set = site.open();
    let delete = json!({"type": "article", "key": "a", "base_version": 2});
    for (options, code) in [
        (json!({"replace_with": "a"}), "argument_invalid"),
        (json!({"replace_with": "gone"}), "entry_not_found"),
        (
            json!({"replace_with": "c", "unlink": true}),
            "argument_invalid",
        ),
    ] {
        set.refused("delete_entry", merged(delete.clone(), options))
            .is(code);
    }
    let digest_with = |key| {
        let other = site.open();
        other.delete_with("article", "b", json!({"replace_with": key}));
        other.ask("get_change_set_diff")["digest"].take()
    };
    assert_ne!(digest_with("a"), digest_with("c"));

    set.call("delete_entry", merged(delete, json!({"replace_with": "c"})));
    assert_eq!(set.diff()[0]["replaced_by"], "entries/article/c");
    site.publish(set.submit());
    assert_eq!(
        site.stored("article", "b")["values"]["related"],
        json!(["c"])
    );
    assert_eq!(
        site.delivered("article", "b")["values"]["body"],
        "See [this](/blog/c) on White tea."
    );
    for path in ["/blog/a", "/blog/green-tea"] {
        assert_eq!(site.at(path), moved_to("/blog/c"));
    }
    let undoing = site.revert(&set, &[]);
    assert_eq!(site.at("/blog/green-tea"), moved_to("/blog/a"));
    site.revert(&undoing, &[]);
    assert_eq!(site.at("/blog/green-tea"), moved_to("/blog/c"));
}

fn links_are_taken_out_at_any_depth_unless_they_are_required(site: &Site) {
    seed_links(site);
    let reference = |name: &str, more| {
        let field = json!({"name": name, "type": "reference", "settings": {"target": "article"}});
        merged(field, more)
    };
    let members = json!([
        reference("page", json!({"default": "a"})),
        {"name": "colour", "type": "text", "default": "red"},
    ]);
    let blocks = json!({"blocks": [{"name": "teaser", "fields": members}]});
    let fields = json!([
        reference("home", json!({"required": true})),
        {"name": "parts", "type": "blocks", "settings": blocks},
    ]);
    site.seed(|set| {
        set.create_type("menu", json!({"fields": fields}));
        let parts =
            json!([{"_block": "teaser", "colour": null}, {"_block": "teaser", "page": "b"}]);
        set.create("menu", "main", json!({"home": "a", "parts": parts}))
    });
    let set = site.open();
    let delete = json!({"type": "article", "key": "a", "base_version": 2, "unlink": true});
    set.refused("delete_entry", delete.clone())
        .is("value_missing")
        .says("menu/main");
    set.edit("menu", "main", json!({"home": "c"}));
    assert_eq!(set.call("delete_entry", delete)["rewritten"], 2);
    site.publish(set.submit());
    assert_eq!(
        site.stored("menu", "main")["values"]["parts"],
        json!([{"_block": "teaser"}, {"_block": "teaser", "page": "b", "colour": "red"}])
    );
    let holder = site.stored("article", "b")["values"].pick(&["body", "related"]);
    assert_eq!(holder, json!(["See this on Green tea.", []]));
}

fn what_takes_a_vacated_key_is_shown_and_a_moved_entry_can_be_replaced(site: &Site) {
    seed_links(site);
    let archiving = site.open();
    archiving.move_entry("article", "c", "old");
    archiving.create("article", "c", json!({"title": "Yellow tea"}));
    let shown = Run::of(&mut site.command(&["review", "show", &archiving.id])).printed();
    assert!(shown.contains("Yellow tea"), "{shown}");

    site.seed(|set| {
        set.move_entry("article", "a", "green");
        set.create("article", "new", json!({"title": "New"}));
        set.delete_with("article", "green", json!({"replace_with": "new"}));
        set.move_entry("article", "new", "newer")
    });
    assert_eq!(site.at("/blog/a"), moved_to("/blog/newer"));
}

fn a_move_counts_against_the_cap_on_items(site: &Site) {
    seed_links(site);
    let agent = site.agent_with("small", &["--max-items", "2"]);
    let set = agent.open();
    let arguments = json!({"type": "article", "key": "a", "new_key": "green"});
    set.refused("move_entry", arguments)
        .is("agent_cap_exceeded");
    assert_eq!(set.operations(), json!([]));
}

fn what_is_changed_in_a_move_is_shown_and_routed_as_an_update(site: &Site) {
    seed_links(site);
    site.seed(|set| set.edit("article", "c", json!({"note": "Has nuts"})));
    let keep_notes = "kind == 'update' && 'note' in fields";
    site.seed_rules([("notes", routing_rule(keep_notes, json!({"then": "block"})))]);
    let set = site.open();
    set.move_entry("article", "c", "white");
    assert_eq!(set.checks().1.0, json!([]));
    set.edit("article", "white", json!({"note": null}));
    let edits = set.diff()[0]["edits"].take();
    assert_eq!(
        edits[0].pick(&["path", "before", "after"]),
        json!(["note", "Has nuts", null])
    );
    let shown = Run::of(&mut site.command(&["review", "show", &set.id])).printed();
    assert!(shown.contains("- note: \"Has nuts\""), "{shown}");
    set.submit_failing().is("routing_blocked");
}

fn a_revert_finds_a_moved_entry_and_repoints_newer_links(site: &Site) {
    seed_links(site);
    let retitling = site.change(|set| set.edit("article", "a", json!({"title": "Sencha"})));
    let moving = site.change(|set| set.move_entry("article", "a", "green"));
    site.seed(|set| set.edit("article", "c", json!({"related": ["green"]})));
    site.revert(&retitling, &[]);
    assert_eq!(
        site.stored("article", "green")["values"]["title"],
        "Green tea"
    );
    site.revert(&moving, &[]);
    assert_eq!(
        site.stored("article", "c")["values"]["related"],
        json!(["a"])
    );
}

fn an_entry_whose_old_key_is_taken_stays_where_it_is(site: &Site) {
    seed_links(site);
    let set = site.change(|set| {
        set.move_entry("article", "a", "green");
        set.edit("article", "green", json!({"title": "Sencha"}))
    });
    site.seed(|later| later.create("article", "a", json!({"title": "Another"})));
    site.review("revert", &set, &["--reason", "No"])
        .refused()
        .says("Another entry has its old key");
    site.revert(&set, &["--keep-later"]);
    assert_eq!(site.stored("article", "a")["values"]["title"], "Another");
    assert_eq!(
        site.delivered("article", "b")["values"]["body"],
        "See [this](/blog/green) on Green tea."
    );
}

fn a_move_that_makes_room_for_a_new_entry_is_undone_and_redone_whole(site: &Site) {
    seed_links(site);
    let titles = || {
        site.call("list_entries", json!({"type": "article"}))["items"]
            .pluck("values")
            .pluck("title")
    };
    let before = titles();
    let set = site.change(|set| {
        set.move_entry("article", "a", "old");
        set.create("article", "a", json!({"title": "New"}))
    });
    let after = titles();
    let undoing = site.revert(&set, &[]);
    assert_eq!(titles(), before);
    site.revert(&undoing, &[]);
    assert_eq!(titles(), after);
    assert_eq!(
        site.stored("article", "b")["values"]["related"],
        json!(["old"])
    );
}

fn a_replacement_that_comes_back_has_its_inherited_paths_again(site: &Site) {
    site.seed_blog();
    site.seed(|set| {
        set.create("article", "c", json!({"title": "White tea"}));
        set.delete_with("article", "b", json!({"replace_with": "a"}))
    });
    let set = site.change(|set| set.delete_with("article", "a", json!({"replace_with": "c"})));
    assert_eq!(site.at("/blog/black-tea"), moved_to("/blog/white-tea"));
    site.revert(&set, &[]);
    assert_eq!(site.at("/blog/black-tea"), moved_to("/blog/green-tea"));
}

on_both_databases!(
    what_is_changed_in_a_move_is_shown_and_routed_as_an_update,
    a_revert_finds_a_moved_entry_and_repoints_newer_links,
    an_entry_whose_old_key_is_taken_stays_where_it_is,
    a_move_that_makes_room_for_a_new_entry_is_undone_and_redone_whole,
    a_replacement_that_comes_back_has_its_inherited_paths_again,
    a_moved_entry_keeps_its_facts_links_paths_and_history,
    a_reverted_move_goes_back_with_later_changes,
    moves_in_one_set_add_up,
    a_move_that_is_overtaken_loses_nothing,
    a_move_is_no_review_and_no_writing,
    a_move_carries_the_values_of_removed_fields,
    a_replacement_takes_the_links_and_the_paths,
    links_are_taken_out_at_any_depth_unless_they_are_required,
    what_takes_a_vacated_key_is_shown_and_a_moved_entry_can_be_replaced,
    a_move_counts_against_the_cap_on_items,
);
