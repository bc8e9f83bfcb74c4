//! Pushes that meet other sets, and pushes that fail.

use super::*;

const PRODUCT: &str = "types/product.json";

fn changed_shop(site: &Site) -> Files {
    site.seed_shop();
    let files = Files::pulled(site);
    files.add_field(PRODUCT, text_field("colour"));
    files.write(
        "types/category.json",
        merged(category(), json!({"name": "Category"})),
    );
    files
}

fn a_second_push_finds_its_set_or_replaces_it(site: &Site) {
    let files = changed_shop(site);
    let first = files.push(site, &[]).done();
    let second = files.push(site, &["--rationale", "Another run"]).done();
    assert_eq!(second["already_proposed"], true);
    assert_eq!(second["change_set"], first["change_set"]);

    let set = set_of(site, &first);
    site.review("request-changes", &set, &["--reason", "Add a size"])
        .done();
    files.push(site, &[]).refused().is("changes_requested");
    assert_eq!(states(site), ["published", "checks_failed"]);

    files.add_field(PRODUCT, text_field("size"));
    assert_eq!(
        files.push(site, &["--dry-run"]).done()["replaced"],
        json!([set.id])
    );
    assert_eq!(set.state(), "checks_failed");
    let third = files.push(site, &[]).done();
    assert_eq!(third["replaced"], json!([set.id]));
    assert_eq!(states(site), ["published", "discarded", "awaiting_review"]);

    let set = set_of(site, &third);
    let unchanged = Files::pulled(site).push(site, &[]).done();
    assert!(unchanged["notes"][0].text().contains(&set.id));
    site.review("approve", &set, &[]).done();
    files.add_field(PRODUCT, text_field("weight"));
    files
        .push(site, &[])
        .refused()
        .include("version_conflict")
        .says(&set.id);
    assert_eq!(states(site), ["published", "discarded", "approved"]);
}

fn pushes_at_the_same_moment_make_one_set(site: &Site) {
    let key = site.issue_key("ci", &[]);
    let push_together = |files: &Files| {
        let pushed = race(4, |runner| {
            std::thread::sleep(std::time::Duration::from_millis(15 * runner as u64));
            files.with_key(site, &key, "push", &[]).done()
        });
        for each in &pushed {
            assert_eq!(each["change_set"]["id"], pushed[0]["change_set"]["id"]);
        }
        site.publish(&set_of(site, &pushed[0]));
        files.assert_nothing_to_push(site);
        let states = states(site);
        assert!(
            states
                .iter()
                .all(|it| it == "published" || it == "discarded")
        );
    };
    seed_magazine(site);
    site.server();
    let files = Files::pulled(site);
    files.write(
        "types/category.json",
        merged(category(), json!({"name": "Category"})),
    );
    push_together(&files);
    super::renames::rename_at_every_depth(&files);
    push_together(&files);
    assert_eq!(
        site.stored("post", "hello")["values"]["seo"]["cover"]["legend"],
        "A cat"
    );
    // Unlike a type, a rule can wait in any number of sets.
    files.write(
        "rules/kind.json",
        json!({"text": "Be kind.", "kind": "style"}),
    );
    push_together(&files);
}

fn a_push_that_was_killed_is_finished_by_the_next(site: &Site) {
    let files = changed_shop(site);
    let first = files.push(site, &[]).done();
    set_of(site, &first).ask("discard_change_set");
    let half = json!({
        "session_id": first["change_set"]["session_id"], "rationale": "Half",
        "slug": "category", "name": "Category", "definition": category(),
    });
    site.call("create_content_type", half);
    files.publish(site, &[]);
    assert_eq!(states(site), ["published", "discarded", "published"]);
    files.assert_nothing_to_push(site);
}

fn a_push_that_is_refused_half_way_leaves_no_half_set(site: &Site) {
    let files = changed_shop(site);
    let mut rule = banning("product", "title", "amazing");
    rule["examples"][0]["values"]["title"] = json!("Plain");
    files.write("rules/calm.json", rule);
    let refused = files.push(site, &[]).refused();
    refused.is("rule_example_failed").says("calm.json");
    assert_eq!(states(site), ["published", "discarded"]);

    files.remove("rules/calm.json");
    let key = site.issue_key("small", &["--max-items", "1"]);
    files
        .with_key(site, &key, "push", &[])
        .refused()
        .is("agent_cap_exceeded");
    assert_eq!(states(site), ["published", "discarded", "discarded"]);
}

fn entries_that_do_not_fit_fail_the_push_until_they_are_mended(site: &Site) {
    site.seed_shop();
    let files = Files::pulled(site);
    files.edit(PRODUCT, |it| it["fields"][3]["required"] = json!(true));
    let rehearsed = files.push(site, &["--dry-run"]).refused();
    rehearsed.is("value_missing").says("entries/product/mug");
    assert_eq!(states(site), ["published"]);

    let failed = files.push(site, &[]);
    failed.refused().is("value_missing");
    let printed: Value = serde_json::from_str(&failed.stdout).unwrap();
    assert_eq!(printed["change_set"]["state"], "checks_failed");

    site.seed(|set| set.update("product", "mug", 1, json!({"code": "M1"})));
    files.publish(site, &[]);
    assert_eq!(
        states(site),
        ["published", "discarded", "published", "published"]
    );
}

fn entries_that_were_mended_in_a_pushed_set_are_not_discarded(site: &Site) {
    site.seed_shop();
    let files = Files::pulled(site);
    files.edit(PRODUCT, |it| it["fields"][3]["required"] = json!(true));
    let failed: Value = serde_json::from_str(&files.push(site, &[]).stdout).unwrap();
    let set = set_of(site, &failed);
    set.update("product", "mug", 1, json!({"code": "M1"}));

    files.add_field(PRODUCT, text_field("colour"));
    files
        .push(site, &[])
        .refused()
        .is("version_conflict")
        .says("also changes entries");
    site.publish(&set);
    files.publish(site, &[]);
}

fn a_dry_run_tells_what_its_key_cannot_see_or_do(site: &Site) {
    let files = changed_shop(site);
    let key = site.issue_key("ci", &["--no-schema", "--deny-fields", "product.code"]);
    let notes = files.with_key(site, &key, "push", &["--dry-run"]).done()["notes"].to_string();
    assert!(
        notes.contains("not compared") && notes.contains("would be refused"),
        "{notes}"
    );
}

fn a_type_that_somebody_else_proposes_is_not_built_on(site: &Site) {
    let files = changed_shop(site);
    let other = site.open();
    other.revise_type("product", 1, product_with(text_field("size")));
    files
        .push(site, &[])
        .refused()
        .is("version_conflict")
        .says(&other.id);
    let rehearsed = files.push(site, &["--dry-run"]).done();
    assert_eq!(
        changes(&rehearsed),
        ["create schema/category", "update schema/product"]
    );
    assert!(rehearsed["notes"][0].text().contains(&other.id));
    assert_eq!(states(site), ["published", "open"]);
}

on_both_databases!(
    entries_that_were_mended_in_a_pushed_set_are_not_discarded,
    a_dry_run_tells_what_its_key_cannot_see_or_do,
    a_push_that_is_refused_half_way_leaves_no_half_set,
    a_push_that_was_killed_is_finished_by_the_next,
    a_second_push_finds_its_set_or_replaces_it,
    a_type_that_somebody_else_proposes_is_not_built_on,
    entries_that_do_not_fit_fail_the_push_until_they_are_mended,
    pushes_at_the_same_moment_make_one_set,
);
