//! `update_entry` with `patch`.

use super::*;

on_both_databases!(
    one_item_changes_and_the_diff_shows_only_that,
    patches_build_on_each_other_and_a_repeat_is_safe,
    a_list_that_has_changed_since_it_was_read_is_a_conflict,
    a_bad_patch_says_what_is_there,
);

fn patch(operations: Value) -> Value {
    json!({"type": "landing", "key": "home", "base_version": 1, "patch": operations})
}

fn one_item_changes_and_the_diff_shows_only_that(site: &Site) {
    seed_landing(site);
    let change = patch(json!([{"op": "replace", "path": "/sections/1/heading", "value": "Pots"}]));
    let rehearsed = site.call(
        "update_entry",
        merged(change.clone(), json!({"dry_run": true})),
    );
    assert_eq!(rehearsed.pick(&["updated", "change_set"]), json!([1, null]));

    let set = site.open();
    let reply = set.call("update_entry", merged(change, json!({"brief": true})));
    assert_eq!(
        reply["entry"],
        json!({"type": "landing", "key": "home", "version": 2})
    );
    assert_eq!(reply["examples"], rehearsed["examples"]);
    let expected = json!([{"path": "sections[1].heading", "before": "Two cups", "after": "Pots"}]);
    assert_eq!(set.diff()[0]["changes"], expected);
}

fn patches_build_on_each_other_and_a_repeat_is_safe(site: &Site) {
    seed_landing(site);
    let set = site.open();
    let append = patch(json!([{"op": "add", "path": "/tags/-", "value": "new"}]));
    set.call("update_entry", append.clone());
    let again = set.call("update_entry", append);
    assert_eq!(
        again.pick(&["updated", "unchanged", "already_done"]),
        json!([0, 1, 1])
    );
    let others = json!([
        {"op": "test", "path": "/tags/0", "value": "mug"},
        {"op": "remove", "path": "/tags/0"},
        {"op": "remove", "path": "/sections/1/button"},
        {"op": "move", "from": "/sections/1", "path": "/sections/0"},
        {"op": "add", "path": "/sections/-", "value": {"_block": "hero"}},
        {"op": "copy", "from": "/title", "path": "/seo/summary"},
        {"op": "remove", "path": "/title"},
    ]);
    let expected = json!({
        "seo": {"summary": "Mug week"},
        "tags": ["sale", "new"],
        "sections": [
            {"_block": "hero", "heading": "Two cups"},
            {"_block": "hero", "heading": "One mug"},
            {"_block": "hero", "button": "Buy"},
        ],
    });
    assert_eq!(
        set.call("update_entry", patch(others))["entry"]["values"],
        expected
    );
}

fn a_list_that_has_changed_since_it_was_read_is_a_conflict(site: &Site) {
    seed_landing(site);
    site.seed(|set| set.edit("landing", "home", json!({"tags": ["first", "mug", "sale"]})));
    let set = site.open();
    set.refused(
        "update_entry",
        patch(json!([{"op": "remove", "path": "/tags/0"}])),
    )
    .is("version_conflict");
    set.call(
        "update_entry",
        patch(json!([{"op": "remove", "path": "/sections/0"}])),
    );
    assert_eq!(
        values(&set, "landing", "home")["tags"],
        json!(["first", "mug", "sale"])
    );
}

fn a_bad_patch_says_what_is_there(site: &Site) {
    seed_landing(site);
    let set = site.open();
    let doubling = vec![json!({"op": "copy", "from": "/tags", "path": "/tags/0"}); 100];
    for (operations, text) in [
        (
            json!([{"op": "remove", "path": "/tags/2"}]),
            "`/tags` is a list of 2",
        ),
        (
            json!([{"op": "remove", "path": "/seo/title"}]),
            "an object with summary",
        ),
        (
            json!([{"op": "test", "path": "/tags/0", "value": "cup"}]),
            "is \"mug\"",
        ),
        (
            json!([{"op": "remove", "path": "/tag/0"}]),
            "Did you mean `tags`?",
        ),
        (
            json!([{"op": "replace", "path": "tags.0", "value": 1}]),
            "It must be like",
        ),
        (
            json!([{"op": "replace", "path": "", "value": {}}]),
            "It must be like",
        ),
        (
            json!([{"op": "add", "path": "/tags/0", "value": 1}]),
            "must be a string",
        ),
        (json!(doubling), "too large"),
    ] {
        set.refused("update_entry", patch(operations)).says(text);
    }
    let both = patch(json!([{"op": "remove", "path": "/tags/0"}]));
    set.refused(
        "update_entry",
        merged(both.clone(), json!({"unset": ["tags"]})),
    )
    .says("Keep one");
    set.refused("update_entry", merged(both, json!({"key": "away"})))
        .is("entry_not_found");
    assert_eq!(items(&set), [""; 0]);
}
