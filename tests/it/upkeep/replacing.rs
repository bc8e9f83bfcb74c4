//! `find_text` and `replace_text`.

use std::time::{Duration, Instant};

use super::*;

on_both_databases!(
    text_is_replaced_at_any_depth_and_nothing_else_changes,
    a_search_can_be_narrowed,
    a_dry_run_needs_no_set_and_stores_nothing,
    one_entry_that_fails_stores_nothing,
    a_repeat_replaces_nothing_twice,
    a_replacement_builds_on_its_set_and_settles_no_conflict,
    files_descriptions_are_text_too,
    caps_hold,
    a_costly_pattern_is_refused_quickly,
);

fn mug_to(replacement: &str) -> Value {
    json!({"find": "mug", "replace": replacement})
}

fn text_is_replaced_at_any_depth_and_nothing_else_changes(site: &Site) {
    site.seed_pages();
    seed_landing(site);
    let body = "A [mug](https://example.com/mug) for {{product/mug#price}}.";
    site.seed(|set| set.edit("page", "token", json!({"body": body})));
    let agent = site.agent("bot");

    let found = agent.call("find_text", json!({"find": "mug"}));
    let places: Value = found["items"]
        .list()
        .iter()
        .map(|it| it.pick(&["type", "path"]))
        .collect();
    let expected = json!([
        ["landing", "title"],
        ["landing", "seo.summary"],
        ["landing", "tags[0]"],
        ["landing", "sections[0].heading"],
        ["page", "body"],
        ["product", "title"],
    ]);
    assert_eq!(places, expected);
    assert_eq!(found["items"][0]["context"], "Mug week");
    let totals = found.pick(&["total", "entries", "matched", "skipped_in_links"]);
    assert_eq!(totals, json!([6, 3, {"mug": 4, "Mug": 2}, 2]));

    let set = agent.open();
    let replaced = set.call("replace_text", mug_to("jug"));
    assert_eq!(tally(&replaced), json!([3, 2]));
    assert_eq!(replaced["matched"], found["matched"]);
    site.publish(set.submit());
    let expected = json!({
        "title": "jug week",
        "seo": {"summary": "A jug."},
        "tags": ["jug", "sale"],
        "sections": [
            {"_block": "hero", "heading": "One jug"},
            {"_block": "hero", "heading": "Two cups", "button": "Buy"},
        ],
    });
    assert_eq!(site.stored("landing", "home")["values"], expected);
    assert_eq!(
        site.stored("page", "token")["values"]["body"],
        "A [jug](https://example.com/mug) for {{product/mug#price}}."
    );
    site.revert(&set, &[]);
    assert_eq!(site.stored("page", "token")["values"]["body"], body);
}

fn a_search_can_be_narrowed(site: &Site) {
    site.seed_shop();
    seed_landing(site);
    let total = |more| site.call("find_text", merged(json!({"find": "mug"}), more))["total"].take();
    for (more, expected) in [
        (json!({"match_case": true}), 3),
        (json!({"type": "product"}), 1),
        (json!({"fields": ["title"]}), 2),
        (json!({"fields": ["sections.heading", "seo"]}), 2),
        (json!({"type": "landing", "filter": {"tags": "new"}}), 0),
        (json!({"type": "landing", "keys": ["home"]}), 4),
        (json!({"find": "cup", "whole_word": true}), 0),
        (json!({"find": "^(one|two) ", "regex": true}), 2),
    ] {
        assert_eq!(total(more.clone()), expected, "{more}");
    }
    let first = site.call("find_text", json!({"find": "mug", "limit": 4}));
    let rest = site.call(
        "find_text",
        json!({"find": "mug", "cursor": first["next_cursor"]}),
    );
    assert_eq!(rest["items"].pluck("key"), json!(["mug"]));
    assert_eq!(rest["next_cursor"], Value::Null);

    for (more, code) in [
        (json!({"fields": ["price"]}), "field_unknown"),
        (json!({"keys": ["mug"]}), "argument_missing"),
        (json!({"type": "product", "keys": []}), "argument_invalid"),
        (
            json!({"type": "product", "keys": ["cup"]}),
            "entry_not_found",
        ),
        (json!({"type": "_settings"}), "content_type_not_found"),
    ] {
        site.refused("find_text", merged(json!({"find": "mug"}), more))
            .is(code);
    }
}

fn a_dry_run_needs_no_set_and_stores_nothing(site: &Site) {
    site.seed_shop();
    site.seed_rules([("plain", banning("product", "title", "miracle"))]);
    let sets = site.set_count();
    for target in [json!({}), json!({"session_id": "new"})] {
        let arguments = merged(mug_to("Miracle"), merged(json!({"dry_run": true}), target));
        let reply = site.call("replace_text", arguments);
        assert_eq!(reply.pick(&["updated", "change_set"]), json!([1, null]));
        let example = json!({
            "type": "product", "key": "mug", "path": "title", "before": "Mug", "after": "Miracle",
        });
        assert_eq!(reply["examples"], json!([example]));
        assert_eq!(reply["warnings"].pluck("rule"), json!(["plain"]));
    }
    let nothing = json!({"find": "vase", "replace": "", "session_id": "s", "rationale": "Why"});
    assert_eq!(
        site.call("replace_text", nothing)["change_set"],
        Value::Null
    );
    assert_eq!(site.set_count(), sets);
    site.refused("replace_text", mug_to("Jug"))
        .is("argument_missing");
}

fn one_entry_that_fails_stores_nothing(site: &Site) {
    site.seed_shop();
    seed_landing(site);
    let set = site.open();
    set.refused(
        "replace_text",
        mug_to("a name that is much too long for it"),
    )
    .is("value_invalid")
    .says("`landing/home`");
    assert_eq!(items(&set), [""; 0]);
}

fn a_repeat_replaces_nothing_twice(site: &Site) {
    site.seed_shop();
    let set = site.open();
    set.call("replace_text", mug_to("big mug"));
    set.edit("product", "mug", json!({"stock": 1}));
    set.create("product", "cup", json!({"title": "No mug"}));
    let again = set.call("replace_text", mug_to("big mug"));
    assert_eq!(again.pick(&["updated", "already_done"]), json!([1, 1]));
    assert_eq!(values(&set, "product", "mug")["title"], "big mug");
    assert_eq!(values(&set, "product", "cup")["title"], "No big mug");

    set.call("remove_operation", json!({"item": "entries/product/mug"}));
    assert_eq!(set.call("replace_text", mug_to("big mug"))["updated"], 1);
}

fn a_replacement_builds_on_its_set_and_settles_no_conflict(site: &Site) {
    site.seed_shop();
    let set = site.open();
    set.edit("product", "mug", json!({"stock": 1}));
    site.seed(|other| other.edit("product", "mug", json!({"title": "Red mug"})));
    set.call("replace_text", mug_to("jug"));
    let mug = values(&set, "product", "mug");
    assert_eq!(mug.pick(&["title", "stock"]), json!(["Red jug", 1]));

    site.seed(|other| other.edit("product", "mug", json!({"title": "Blue mug"})));
    set.refused("replace_text", json!({"find": "jug", "replace": "pot"}))
        .is("version_conflict")
        .says("Blue mug");
}

fn files_descriptions_are_text_too(site: &Site) {
    site.seed_shop();
    let file = json!({"key": "mug.txt", "content_base64": "YQ==", "alt": "A mug"});
    site.seed(|set| set.call("upload_media", file));
    let narrow = site.agent_with("narrow", &["--types", "product"]);
    let set = narrow.open();
    set.call("replace_text", mug_to("jug"));
    assert_eq!(items(&set), ["entries/product/mug"]);

    site.seed(|set| set.call("replace_text", mug_to("jug")));
    assert_eq!(
        site.call("list_media", json!({}))["items"][0]["alt"],
        "A jug"
    );
}

fn caps_hold(site: &Site) {
    site.seed_shop();
    seed_landing(site);
    let agent = site.agent_with("small", &["--max-items", "1"]);
    let set = agent.open();
    for dry_run in [true, false] {
        let arguments = merged(mug_to("jug"), json!({"dry_run": dry_run}));
        set.refused("replace_text", arguments)
            .is("agent_cap_exceeded");
    }
    assert_eq!(items(&set), [""; 0]);
}

fn a_costly_pattern_is_refused_quickly(site: &Site) {
    site.seed_pages();
    let agent = site.agent("bot");
    let set = agent.open();
    set.edit("page", "token", json!({"body": "A".repeat(900_000)}));
    // The first costs too much in one search, and the second in very many.
    for find in ["(?:[a-c]{1,40}[0-9]?){1,40}z", ".*[^A-Z]|[A-Z]"] {
        let started = Instant::now();
        set.refused(
            "find_text",
            json!({"find": find, "regex": true, "match_case": true}),
        )
        .is("limit_exceeded");
        assert!(started.elapsed() < Duration::from_secs(20));
    }
    set.refused(
        "replace_text",
        json!({"find": "A", "replace": "B".repeat(100_000)}),
    )
    .is("limit_exceeded")
    .says("page/token");
}
