//! A waiting set shows at once what later publishes have done to it.

use crate::support::*;

fn repricing<'a>(caller: &'a impl Caller, price: &str) -> ChangeSet<'a> {
    let set = caller.open();
    set.update("product", "mug", 1, json!({"price": price}));
    set.submit();
    set
}

fn a_conflict_shows_as_soon_as_the_other_set_is_published(site: &Site) {
    site.seed_pages();
    let agent = site.agent("writer");
    let reviewer = site.visitor("reviewer");
    let waiting = repricing(&agent, "11.00");
    let scheduled = repricing(&agent, "12.00");
    site.review("approve", &scheduled, &[]).done();
    site.review("publish", &scheduled, &["--at", "2999-01-01"])
        .done();
    let linking = agent.open();
    linking.create("page", "new", json!({"next": "whole"}));
    linking.submit();
    let unharmed = agent.open();
    unharmed.update("product", "mug", 1, json!({"stock": 1}));
    unharmed.submit();

    let other = site.change(|set| {
        set.update("product", "mug", 1, json!({"price": "13.00"}));
        set.delete("page", "whole", 1)
    });
    for set in [&waiting, &scheduled] {
        set.checks().1.is("base_version_stale").says("13.00");
        assert!(
            set.ask("get_change_set_checks")["next"]
                .text()
                .contains("could not be published")
        );
        assert!(
            set.ask("get_change_set")["next"]
                .text()
                .contains("could not be published")
        );
        let page = reviewer.page(&format!("/sets/{}", set.id));
        assert!(page.contains("cannot be published as it is"), "{page}");
    }
    linking.checks().1.is("reference_broken");
    unharmed.checks().1.are(&[]);
    assert_eq!(reviewer.page("/").matches("In conflict").count(), 2);
    let listed = Run::of(&mut site.command(&["review", "list"])).printed();
    assert_eq!(listed.matches("in conflict").count(), 2, "{listed}");

    let listed = site.cli(&["review", "list"])["items"].take();
    assert_eq!(listed.find("id", &waiting.id)["in_conflict"], true);
    assert_eq!(listed.find("id", &unharmed.id)["in_conflict"], false);
    let approved = Run::of(&mut site.command(&["review", "approve", &waiting.id])).printed();
    assert!(approved.contains("would fail its checks now"), "{approved}");
    let shown = Run::of(&mut site.command(&["review", "show", &waiting.id])).printed();
    assert!(
        shown.contains("13.00") && !shown.contains("with base_version"),
        "{shown}"
    );

    // Nothing was stored, so the conflict goes with its cause.
    site.revert(&other, &[]);
    waiting.checks().1.are(&[]);
    assert_eq!(scheduled.read()["publish_at"], "2999-01-01T00:00:00Z");
}

fn scheduling_over_a_known_conflict_warns(site: &Site) {
    site.seed_shop();
    let first = repricing(site, "11.00");
    let second = repricing(site, "12.00");
    let schedule = |set: &ChangeSet, day: &str| {
        site.review("approve", set, &[]).done();
        Faults(site.review("publish", set, &["--at", day]).done()["warnings"].take())
    };
    schedule(&first, "2999-01-01").are(&[]);
    schedule(&second, "2999-01-02")
        .is("version_conflict")
        .says(&first.id);
    let page = site
        .visitor("reviewer")
        .page(&format!("/sets/{}", second.id));
    assert!(page.contains("Whichever is later"), "{page}");

    site.review("publish", &first, &[]).done();
    let printed =
        Run::of(&mut site.command(&["review", "publish", &second.id, "--at", "2999-01-03"]))
            .printed();
    assert!(
        printed.contains("Warning") && printed.contains("11.00"),
        "{printed}"
    );
}

fn an_approval_that_no_longer_holds_is_named_and_can_be_given_again(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let set = agent.open();
    set.create("product", "jug", json!({"title": "Jug"}));
    site.review("approve", set.submit(), &[]).done();
    let colour = json!({"name": "colour", "type": "text", "default": "white"});
    site.seed(|set| set.revise_type("product", 1, product_with(colour)));

    let warnings = site.review("publish", &set, &["--at", "2999-01-01"]).done()["warnings"].take();
    Faults(warnings).is("approvals_missing");
    let approved = site.review("approve", &set, &[]).done();
    assert_eq!(approved["warnings"], json!([]));
    assert_eq!(approved["change_set"]["publish_at"], "2999-01-01T00:00:00Z");
    site.review("publish", &set, &[]).done();
    site.settle();
    assert_eq!(
        site.delivered("product", "jug")["values"]["colour"],
        "white"
    );
}

on_both_databases!(
    an_approval_that_no_longer_holds_is_named_and_can_be_given_again,
    a_conflict_shows_as_soon_as_the_other_set_is_published,
    scheduling_over_a_known_conflict_warns
);
