//! Diffs that say what their writer did, and values that count as the same.

use crate::support::*;

fn a_moved_item_is_one_move_and_blocks_differ_by_field(site: &Site) {
    let text = |name: &str| json!({"name": name, "type": "text"});
    let blocks = json!([{"name": "hero", "fields": [text("title"), text("text")]}]);
    let fields = json!([
        {"name": "steps", "type": "list", "settings": {"of": {"type": "text"}}},
        {"name": "parts", "type": "blocks", "settings": {"blocks": blocks}},
    ]);
    let hero = |title, text| json!({"_block": "hero", "title": title, "text": text});
    site.seed(|set| {
        set.create_type("page", json!({"fields": fields}));
        let parts = [hero("One", "1"), hero("Two", "2"), hero("Three", "3")];
        set.create(
            "page",
            "a",
            json!({"steps": ["a", "b", "c", "d"], "parts": parts}),
        )
    });
    let set = site.open();
    let parts = [
        hero("New", "0"),
        hero("One", "1"),
        hero("Two", "2!"),
        hero("Three", "3"),
    ];
    set.update(
        "page",
        "a",
        1,
        json!({"steps": ["d", "a", "b", "c"], "parts": parts}),
    );
    let expected = json!([
        {"path": "steps[0]._position", "before": 3, "after": 0},
        {"path": "parts[0]", "before": null, "after": hero("New", "0")},
        {"path": "parts[2].text", "before": "2", "after": "2!"},
    ]);
    assert_eq!(set.diff()[0]["changes"], expected);
    let shown = Run::of(&mut site.command(&["review", "show", &set.id])).printed();
    assert!(shown.contains("steps[0]: moved here from [3]"), "{shown}");
    site.publish(set.submit());
    let history = site.call("get_entry_history", json!({"type": "page", "key": "a"}));
    assert_eq!(history["items"][0]["changes"], expected);
}

fn unique_values_are_compared_as_people_read_them(site: &Site) {
    let fields = json!([{"name": "code", "type": "text", "unique": true}]);
    site.seed(|set| {
        set.create_type("tag", json!({"fields": fields}));
        set.create("tag", "empty", json!({"code": ""}));
        set.create("tag", "composed", json!({"code": "caf\u{e9}"}))
    });
    for (code, advice) in [("", "use null"), ("cafe\u{301}", "Change one")] {
        let set = site.open();
        set.create("tag", "new", json!({"code": code}));
        set.submit_failing().is("value_not_unique").says(advice);
    }
}

on_both_databases!(
    a_moved_item_is_one_move_and_blocks_differ_by_field,
    unique_values_are_compared_as_people_read_them,
);
