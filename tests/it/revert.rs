//! Undoing a published set.

use crate::support::*;

fn a_revert_undoes_every_kind_of_operation_and_can_be_reverted(site: &Site) {
    site.seed_shop();
    site.seed(|set| set.create("product", "cup", json!({"title": "Cup", "code": "C"})));
    let catalogue = || {
        let entries = site.call("list_entries", json!({"type": "product"}))["items"].take();
        let row = |key: &Value| {
            site.stored("product", key.text())
                .pick(&["key", "values", "facts"])
        };
        entries
            .pluck("key")
            .list()
            .iter()
            .map(row)
            .collect::<Vec<_>>()
    };
    let before = catalogue();
    let set = site.change(|set| {
        set.update(
            "product",
            "mug",
            1,
            json!({"price": "12.00", "stock": null, "code": "C"}),
        );
        set.delete("product", "cup", 1);
        set.create("product", "jug", json!({"title": "Jug"}))
    });
    let after = catalogue();

    let undoing = site.revert(&set, &[]);
    assert_eq!(catalogue(), before);
    assert_eq!(
        (set.state(), undoing.read()["reverts"].take()),
        (json!("reverted"), json!(set.id))
    );
    assert_eq!(site.stored("product", "mug")["version"], 3);

    site.revert(&undoing, &[]);
    assert_eq!(catalogue(), after);
    assert_eq!([set.state(), undoing.state()], ["published", "reverted"]);
}

fn later_changes_to_other_fields_stay(site: &Site) {
    site.seed_shop();
    let set = site.change(|set| set.update("product", "mug", 1, json!({"price": "12.00"})));
    site.seed(|set| set.update("product", "mug", 2, json!({"stock": 4})));
    site.revert(&set, &[]);
    assert_eq!(
        site.delivered("product", "mug")["values"],
        json!({"title": "Mug", "price": "10.00", "stock": 4})
    );
}

fn a_field_changed_since_needs_a_choice(site: &Site) {
    site.seed_shop();
    for (key, choice, price) in [("cup", "--keep-later", "3"), ("jug", "--overwrite", "1")] {
        site.seed(|set| set.create("product", key, json!({"title": "Old", "price": "1"})));
        let set =
            site.change(|set| set.update("product", key, 1, json!({"title": "New", "price": "2"})));
        site.seed(|set| set.update("product", key, 2, json!({"price": "3"})));
        site.review("revert", &set, &["--reason", "No"])
            .refused()
            .is("version_conflict")
            .names("price")
            .names(key);
        site.revert(&set, &[choice]);
        assert_eq!(
            site.stored("product", key)["values"],
            json!({"title": "Old", "price": price})
        );
    }
}

fn a_revert_that_would_break_a_reference_leaves_nothing(site: &Site) {
    site.seed_pages();
    let set = site.change(|set| set.create("product", "jug", json!({"title": "Jug"})));
    site.seed(|set| set.create("page", "jugs", json!({"product": "jug"})));
    let sets = || site.call("list_change_sets", json!({}))["items"].take();
    let before = sets();
    site.review("revert", &set, &["--reason", "No"])
        .refused()
        .is("reference_broken")
        .names("page/jugs");
    assert_eq!(sets(), before);
    assert_eq!(site.stored("product", "jug")["version"], 1);
}

fn only_a_person_reverts_and_only_what_is_published(site: &Site) {
    site.seed_shop();
    let set = site.open();
    set.update("product", "mug", 1, json!({"stock": 4}));
    site.review("revert", set.submit(), &["--reason", "No"])
        .refused()
        .is("transition_not_allowed");
    site.publish(&set);

    let mut as_agent = site.command(&["review", "revert", &set.id, "--reason", "No", "--json"]);
    Run::of(as_agent.env("FLUENTCMS_AGENT_KEY", site.issue_key("writer", &[]))).refused();
    for usage in [&[][..], &["--reason", "No", "--keep-later", "--overwrite"]] {
        assert_eq!(site.review("revert", &set, usage).status, Some(2));
    }
    assert_eq!(set.state(), "published");
}

fn racing_reverts_undo_once(site: &Site) {
    site.seed_shop();
    let set = site.change(|set| set.update("product", "mug", 1, json!({"stock": 4})));
    race(3, |_| site.review("revert", &set, &["--reason", "No"]));
    assert_eq!(site.call("list_change_sets", json!({}))["total"], 3);
    let mug = site.stored("product", "mug");
    assert_eq!(
        (&mug["version"], &mug["values"]["stock"]),
        (&json!(3), &json!(5))
    );
}

on_both_databases!(
    a_revert_undoes_every_kind_of_operation_and_can_be_reverted,
    later_changes_to_other_fields_stay,
    a_field_changed_since_needs_a_choice,
    a_revert_that_would_break_a_reference_leaves_nothing,
    only_a_person_reverts_and_only_what_is_published,
    racing_reverts_undo_once
);
