//! A connection acts for its sponsor: in names, in rules and in caps.

use super::{let_trust_lapse, names};
use crate::support::*;

const REVIEWER: &str = "reviewer@example.com";
const CLAUDE: &str = "Claude, for reviewer@example.com";

fn restock<'a>(agent: &'a Agent, key: &str) -> ChangeSet<'a> {
    let set = agent.open();
    set.create(
        "product",
        key,
        json!({"title": key, "price": "1", "stock": 1}),
    );
    set
}

fn it_is_named_for_its_sponsor_everywhere_and_cannot_publish(site: &Site) {
    site.seed_shop();
    let person = site.visitor("reviewer");
    let agent = site.connected("Claude", &person);
    assert_eq!(agent.tools(), site.agent("writer").tools());
    let set = restock(&agent, "cup");
    let initiator = set.submit().read()["initiator"].take();
    assert_eq!(initiator.pick(&["kind", "name"]), json!(["agent", CLAUDE]));
    assert_eq!(initiator["sponsor"]["email"], REVIEWER);
    let listed = site.cli(&["agent", "list"])["items"].take();
    assert_eq!(listed.pluck("sponsor"), json!([initiator["sponsor"], null]));
    let own = agent.call("get_my_access", json!({}));
    assert_eq!(own["agent"]["sponsor"], initiator["sponsor"]);
    for path in ["/", &format!("/sets/{}", set.id), "/audit"] {
        assert!(person.page(path).contains(CLAUDE), "{path}");
    }

    let mut approving = site.command(&["review", "approve", &set.id, "--publish", "--json"]);
    Run::of(approving.env("FLUENTCMS_AGENT_KEY", &agent.key))
        .refused()
        .is("person_required");
    assert_eq!(person.publish(&set), 303);
    assert_eq!(set.state(), "published");
}

fn not_by_author_counts_the_sponsor_in_a_split_too(site: &Site) {
    site.seed_shop();
    let terms = json!({"then": "review", "not_by_author": true, "sample_percent": 50});
    site.seed_rules([(
        "second-eyes",
        routing_rule("content_type == 'product'", terms),
    )]);
    let agent = site.connected("Claude", &site.visitor("reviewer"));
    let set = restock(&agent, "cup");
    set.create("product", "jug", json!({"title": "Jug", "price": "2"}));
    set.submit();
    let split = site.review("split", &set, &["entries/product/jug", "--reason", "Later"]);
    let part = agent.set(split.done()["part"]["id"].text());
    part.ask("reopen_change_set");
    part.submit();
    for set in [&set, &part] {
        site.review("approve", set, &["--as", REVIEWER])
            .refused()
            .is("approval_by_author")
            .says("assistant");
    }
    site.publish(&part);
}

fn a_rule_lets_a_sponsored_set_off_only_if_it_names_the_sponsor(site: &Site) {
    site.seed_shop();
    let sampled = json!({"then": "review", "approvals": 2, "sample_percent": 10});
    site.seed_rules([
        ("any", auto_publishing("key.startsWith('any')")),
        (
            "word",
            auto_publishing("key.startsWith('word') && key != 'sponsor'"),
        ),
        (
            "sampled",
            routing_rule("key.startsWith('sampled')", sampled),
        ),
        (
            "strict",
            routing_rule("key == 'strict'", json!({"then": "review", "approvals": 2})),
        ),
        (
            "named",
            auto_publishing(&format!(
                "key.startsWith('named') && sponsor != null && sponsor.email == '{REVIEWER}'"
            )),
        ),
        (
            "member",
            auto_publishing("key.startsWith('member') && has(initiator.sponsor)"),
        ),
    ]);
    let keyed = site.agent("writer");
    let trusted = site.connected("Claude", &site.visitor("reviewer"));
    let other = site.connected("Claude", &site.visitor("author"));
    for (agent, key, expected) in [
        (&keyed, "any-1", json!(["auto_publish", 0, null])),
        (&trusted, "any-2", json!(["review", 1, null])),
        (&trusted, "word", json!(["review", 1, null])),
        (&keyed, "sampled-1", json!(["review", 2, 10])),
        (&trusted, "sampled-2", json!(["review", 2, null])),
        (&trusted, "strict", json!(["review", 2, null])),
        (&trusted, "named-1", json!(["auto_publish", 0, null])),
        (&other, "named-2", json!(["review", 1, null])),
        (&keyed, "named-3", json!(["review", 1, null])),
        (&other, "member", json!(["auto_publish", 0, null])),
    ] {
        let routing = restock(agent, key).routed()["routing"].take();
        assert_eq!(
            routing.pick(&["then", "approvals", "sample_percent"]),
            expected,
            "{key}"
        );
    }
}

fn disabling_the_sponsor_ends_it_for_good(site: &Site) {
    site.seed_shop();
    let client = site.server().assistant("Claude");
    let tokens = client.connect(&site.visitor("reviewer"));
    let agent = site.server().connect(tokens.access());
    let set = restock(&agent, "cup");
    set.submit();
    for command in ["disable", "enable"] {
        site.cli(&["user", command, REVIEWER]);
        let_trust_lapse();
        assert_eq!(agent.status(), 401);
        assert_eq!(
            client.refresh(tokens.refresh()).unwrap_err(),
            "invalid_grant"
        );
    }
    site.publish(&site.set(&set.id));
}

fn a_client_that_comes_back_has_its_name_and_its_sets_again(site: &Site) {
    site.seed_shop();
    let person = site.visitor("reviewer");
    let first = site.connected("Claude", &person);
    let set = restock(&first, "cup");
    let second = site.connected("claude", &person);
    assert_eq!(
        names(site),
        json!([CLAUDE, "claude (2), for reviewer@example.com"])
    );
    second
        .set(&set.id)
        .cannot("submit_change_set")
        .is("agent_not_change_set_owner");

    site.cli(&["agent", "revoke", CLAUDE]);
    let elsewhere = "https://other.example/callback";
    let metadata = json!({"client_name": "Claude", "redirect_uris": [elsewhere]});
    let registered: Value = site.server().register(&metadata).json().unwrap();
    site.server()
        .assistant_as(registered["client_id"].text(), elsewhere)
        .connect(&person);
    assert_eq!(names(site)[1], "Claude (3), for reviewer@example.com");
    site.connected("Claude", &person).set(&set.id).submit();
    assert_eq!(first.status(), 401);
}

fn a_sponsor_finds_and_discards_what_their_assistant_left(site: &Site) {
    site.seed_shop();
    let person = site.visitor("author");
    let agent = site.connected("Claude", &person);
    let set = site.set(&restock(&agent, "cup").submit().id);
    site.cli(&["connection", "revoke", "Claude, for author@example.com"]);
    let path = format!("/sets/{}", set.id);
    assert!(person.page("/connections").contains(&path));
    assert!(person.page(&path).contains(r#"value="discard""#));
    set.cannot("discard_change_set")
        .is("transition_not_allowed");
    assert_eq!(person.post(&path, &[("action", "discard")]).status(), 303);
    assert_eq!(set.state(), "discarded");
    assert!(!person.page("/connections").contains(&path));
}

fn people_of_one_name_are_told_apart(site: &Site) {
    site.set_variable("FLUENTCMS_AS", EDITOR);
    for email in ["first@example.com", "second@example.com"] {
        let add = [
            "user",
            "add",
            email,
            "--name",
            "Made Up",
            "--password-stdin",
            "--json",
        ];
        Run::with_input(&mut site.command(&add), PASSWORD).done();
        site.connected("Claude", &Visitor::signed_in(site.server(), email));
    }
    assert_eq!(
        names(site),
        json!(["Claude, for Made Up", "Claude, for second@example.com"])
    );
}

fn a_persons_connections_share_their_caps_and_their_record(site: &Site) {
    site.seed_shop();
    let person = site.visitor("reviewer");
    site.cli(&["connection", "allow", "--max-sets-per-day", "2"]);
    let first = site.connected("Claude", &person);
    let rejected = restock(&first, "cup");
    site.review("reject", rejected.submit(), &["--reason", "No"])
        .done();

    let second = site.connected("Another", &person);
    let stranger = site.connected("Claude", &site.visitor("author"));
    let risk = |agent, key| {
        restock(agent, key).routed()["risk"]["score"]
            .as_u64()
            .unwrap()
    };
    assert!(risk(&second, "jug") > risk(&stranger, "pot"));
    second
        .refused("open_change_set", json!({"rationale": "A third"}))
        .is("agent_cap_exceeded");
    stranger.open();

    site.cli(&["connection", "allow", "--max-calls-per-minute", "1"]);
    let_trust_lapse();
    first.call("list_content_types", json!({}));
    second
        .refused("list_content_types", json!({}))
        .is("agent_cap_exceeded");
    stranger.call("list_content_types", json!({}));
}

on_both_databases!(
    it_is_named_for_its_sponsor_everywhere_and_cannot_publish,
    not_by_author_counts_the_sponsor_in_a_split_too,
    a_rule_lets_a_sponsored_set_off_only_if_it_names_the_sponsor,
    disabling_the_sponsor_ends_it_for_good,
    a_client_that_comes_back_has_its_name_and_its_sets_again,
    a_sponsor_finds_and_discards_what_their_assistant_left,
    people_of_one_name_are_told_apart,
    a_persons_connections_share_their_caps_and_their_record,
);
