//! Entries branch from the published version, and are merged field by field.

use crate::support::*;

fn edits_to_different_fields_both_survive(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let first = agent.open();
    let second = agent.open();
    first.update("product", "mug", 1, json!({"title": "Big mug"}));
    second.update("product", "mug", 1, json!({"stock": 4}));
    site.review("approve", second.submit(), &[]).done();
    site.publish(first.submit());
    site.review("publish", &second, &[]).done();
    site.settle();
    let mug = site.delivered("product", "mug");
    assert_eq!(
        mug.pick(&["version", "values"]),
        json!([4, {"title": "Big mug", "price": "10.00", "stock": 4}])
    );
}

fn the_second_edit_to_one_field_conflicts_until_rebased(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let first = agent.open();
    let second = agent.open();
    first.update("product", "mug", 1, json!({"title": "Big mug"}));
    second.update("product", "mug", 1, json!({"title": "Tall mug"}));
    site.publish(first.submit());
    second
        .submit_failing()
        .is("base_version_stale")
        .says("title")
        .says("Big mug")
        .says("Tall mug");

    second.ask("reopen_change_set");
    second.update("product", "mug", 2, json!({"title": "Big tall mug"}));
    assert_eq!(
        second.operations(),
        json!([["update", "entries/product/mug", 2, 4]])
    );
    site.publish(second.submit());
    assert_eq!(
        site.delivered("product", "mug")["values"]["title"],
        "Big tall mug"
    );
}

fn a_write_from_an_old_base_merges_or_conflicts_at_once(site: &Site) {
    site.seed_shop();
    site.seed(|set| set.update("product", "mug", 1, json!({"title": "Big mug"})));
    let agent = site.agent("writer");
    let set = agent.open();
    let old_mug = json!({"type": "product", "key": "mug", "base_version": 1});
    set.refused(
        "update_entry",
        merged(old_mug.clone(), json!({"values": {"title": "Tall mug"}})),
    )
    .is("version_conflict")
    .says("title")
    .says("Big mug")
    .says("Tall mug");
    set.refused("delete_entry", old_mug).is("version_conflict");
    let entry = set.update("product", "mug", 1, json!({"stock": 4}));
    assert_eq!(
        entry["values"],
        json!({"title": "Big mug", "price": "10.00", "stock": 4})
    );
}

fn a_delete_is_stale_once_any_field_has_changed(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.delete("product", "mug", 1);
    site.review("approve", set.submit(), &[]).done();
    site.seed(|set| set.update("product", "mug", 1, json!({"stock": 4})));
    site.review("publish", &set, &[])
        .refused()
        .is("base_version_stale");
    assert_eq!(site.delivered("product", "mug")["values"]["stock"], 4);
}

fn an_edit_does_not_bring_back_a_deleted_entry(site: &Site) {
    site.seed_shop();
    let set = site.open();
    set.update("product", "mug", 1, json!({"stock": 4}));
    site.seed(|set| set.delete("product", "mug", 1));
    set.submit_failing()
        .is("base_version_stale")
        .about(&["entries/product/mug"]);
}

fn of_two_sets_that_create_one_key_exactly_one_publishes(site: &Site) {
    site.seed(|set| set.create_type("page", category()));
    let agent = site.agent("writer");
    let sets = [agent.open(), agent.open()];
    for set in &sets {
        set.create("page", "pricing", json!({"title": set.id}));
        site.review("approve", set.submit(), &[]).done();
    }
    let published = race(2, |n| {
        site.review("publish", &sets[n], &[]).outcome().is_ok()
    });
    site.settle();

    assert_ne!(published[0], published[1]);
    let (winner, loser) = if published[0] {
        (&sets[0], &sets[1])
    } else {
        (&sets[1], &sets[0])
    };
    assert_eq!(
        site.delivered("page", "pricing")["values"]["title"],
        winner.id
    );
    assert_eq!(loser.state(), "checks_failed");
}

on_both_databases!(
    edits_to_different_fields_both_survive,
    the_second_edit_to_one_field_conflicts_until_rebased,
    a_write_from_an_old_base_merges_or_conflicts_at_once,
    a_delete_is_stale_once_any_field_has_changed,
    an_edit_does_not_bring_back_a_deleted_entry,
    of_two_sets_that_create_one_key_exactly_one_publishes
);
