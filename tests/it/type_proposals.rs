//! A content type has one line of versions, through every undecided proposal.

use crate::support::*;

fn with_text(name: &str) -> Value {
    product_with(json!({"name": name, "type": "text"}))
}

fn current(caller: &impl Caller) -> Value {
    let read = caller.call("get_content_type", json!({"slug": "product"}));
    read["content_type"].pick(&["version", "published_version", "proposed_in"])
}

fn a_stale_base_is_a_conflict_and_changes_nothing(site: &Site) {
    site.seed_shop();
    site.seed(|set| set.revise_type("product", 1, with_text("colour")));
    let agent = site.agent("modeller");
    let set = agent.open();
    set.refused(
        "revise_content_type",
        json!({"slug": "product", "base_version": 1, "definition": with_text("size")}),
    )
    .is("version_conflict")
    .says("get_content_type");
    assert_eq!(current(&agent), json!([2, 2, null]));
    assert_eq!(set.operations(), json!([]));
}

fn a_set_built_on_a_proposal_waits_for_it(site: &Site) {
    site.seed_shop();
    let agent = site.agent("modeller");
    let first = agent.open();
    let second = agent.open();
    first.revise_type("product", 1, with_text("colour"));
    assert_eq!(current(&agent), json!([2, 1, first.id]));
    let listed = agent.call("list_content_types", json!({}));
    assert_eq!(
        listed["items"][0].pick(&["version", "published_version", "proposed_in"]),
        current(&agent)
    );

    second
        .refused(
            "revise_content_type",
            json!({"slug": "product", "base_version": 1, "definition": with_text("size")}),
        )
        .is("version_conflict")
        .says(&first.id);
    second.revise_type("product", 2, with_text("size"));
    second.submit_failing().says(&first.id);

    site.publish(first.submit());
    second.ask("reopen_change_set");
    site.publish(second.submit());
    assert_eq!(current(&agent), json!([3, 3, null]));
}

fn rejecting_a_proposal_drops_what_was_built_on_it(site: &Site) {
    site.seed_shop();
    let agent = site.agent("modeller");
    let first = agent.open();
    let second = agent.open();
    first.revise_type("product", 1, with_text("colour"));
    second.revise_type("product", 2, with_text("size"));
    site.review("reject", first.submit(), &["--reason", "No colours"])
        .done();

    assert_eq!(current(&agent), json!([1, 1, null]));
    second.submit_failing().include("base_version_stale");
    assert_eq!(
        agent.open().revise_type("product", 1, with_text("weight"))["version"],
        4,
        "numbers are never reused"
    );
    let rejected = agent.call("get_content_type", json!({"slug": "product", "version": 2}));
    assert_eq!(rejected["content_type"]["fields"][4]["name"], "colour");
}

fn amending_a_proposal_drops_what_was_built_on_it(site: &Site) {
    site.seed_shop();
    let agent = site.agent("modeller");
    let first = agent.open();
    let second = agent.open();
    let amend = |set: &ChangeSet, base: u64, field| {
        set.call(
            "revise_content_type",
            json!({
                "slug": "product",
                "base_version": base,
                "definition": with_text(field),
                "amend": true,
            }),
        )
    };
    first.revise_type("product", 1, with_text("colour"));
    second.revise_type("product", 2, with_text("size"));
    amend(&first, 1, "shade");
    amend(&first, 4, "hue");
    assert_eq!(
        first.operations(),
        json!([["update", "schema/product", 1, 5]])
    );
    assert_eq!(current(&agent), json!([5, 1, first.id]));

    site.publish(first.submit());
    second.checks().1.include("base_version_stale");
    amend(&second, 5, "size");
    assert_eq!(
        second.operations(),
        json!([["update", "schema/product", 5, 6]])
    );
    second.submit();
}

fn a_proposed_slug_is_taken_until_its_set_is_discarded(site: &Site) {
    let agent = site.agent("modeller");
    let first = agent.open();
    let second = agent.open();
    first.create_type("product", product());
    assert_eq!(current(&agent), json!([1, null, first.id]));
    second
        .refused(
            "create_content_type",
            json!({"name": "Other", "slug": "product", "definition": category()}),
        )
        .is("slug_taken");

    first.ask("discard_change_set");
    assert_eq!(
        agent.call("list_content_types", json!({}))["items"],
        json!([])
    );
    assert_eq!(
        second.create_type("product", category())["fields"].pluck("name"),
        json!(["title"])
    );
    second.submit();
}

fn of_racing_revisions_one_wins(site: &Site) {
    site.seed_shop();
    let agent = site.agent("modeller");
    let outcomes = race(4, |n| {
        let revise = json!({
            "slug": "product",
            "base_version": 1,
            "definition": with_text(&format!("extra{n}")),
        });
        agent.open().try_call("revise_content_type", revise)
    });
    let refusals: Vec<_> = outcomes
        .into_iter()
        .filter_map(Result::err)
        .map(|faults| faults.0.pluck("code"))
        .collect();
    assert_eq!(refusals, vec![json!(["version_conflict"]); 3]);
}

on_both_databases!(
    a_stale_base_is_a_conflict_and_changes_nothing,
    a_set_built_on_a_proposal_waits_for_it,
    rejecting_a_proposal_drops_what_was_built_on_it,
    amending_a_proposal_drops_what_was_built_on_it,
    a_proposed_slug_is_taken_until_its_set_is_discarded,
    of_racing_revisions_one_wins
);
