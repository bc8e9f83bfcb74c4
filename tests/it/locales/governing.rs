//! Rules, routing and agents' limits, by locale.

use crate::support::*;

fn blocking(check: &str) -> Value {
    json!({
        "text": "Keep translations true.",
        "kind": "style",
        "severity": "block",
        "scope": {"types": ["story"]},
        "check": {"type": check},
    })
}

fn only_in(locale: &str, mut rule: Value) -> Value {
    rule["scope"]["locales"] = json!([locale]);
    rule
}

/// Each finding as `[locale, path]`.
fn places(faults: &Faults) -> Value {
    let place = |fault: &Value| fault.pick(&["locale", "path"]);
    faults.0.list().iter().map(place).collect()
}

fn a_rule_runs_in_each_locale_and_reports_a_fallback_once(site: &Site) {
    site.seed_locales();
    site.seed_rules([("plain", banning("story", "body", "premium"))]);
    let set = site.open();
    set.translate("fr", "story", "brewing", json!({"body": "Du thé premium."}));
    assert_eq!(places(&set.submit_failing()), json!([["fr", "body"]]));

    let set = site.open();
    set.edit("story", "brewing", json!({"body": "A premium tea."}));
    set.translate("de", "story", "brewing", json!({"title": "Aufguss"}));
    assert_eq!(places(&set.submit_failing()), json!([[null, "body"]]));
}

fn a_rule_can_be_limited_to_some_locales(site: &Site) {
    site.seed_locales();
    site.seed_rules([("gift", only_in("de", banning("story", "body", "gift")))]);
    site.seed(|set| set.edit("story", "brewing", json!({"body": "A gift."})));
    let set = site.open();
    set.translate("de", "story", "brewing", json!({"body": "Ein Gift."}));
    assert_eq!(places(&set.submit_failing()), json!([["de", "body"]]));

    let set = site.open();
    set.propose("other", only_in("es", banning("story", "body", "gift")));
    set.submit_failing().says("the locale `es`");
}

fn a_rule_blocks_drift(site: &Site) {
    site.seed_locales();
    site.seed_rules([("current", blocking("translation_current"))]);
    let set = site.open();
    set.edit("story", "brewing", json!({"title": "Steeping"}));
    assert_eq!(places(&set.submit_failing()), json!([["fr", "title"]]));
    let confirmed = json!({"type": "story", "key": "brewing", "base_version": 3, "locale": "fr", "still_right": ["title"]});
    set.call("update_entry", confirmed);
    assert_eq!(set.checks().0, "awaiting_review");
}

fn a_fault_in_one_locale_holds_up_no_other(site: &Site) {
    site.seed_locales();
    site.seed(|set| set.edit("story", "brewing", json!({"title": "Steeping"})));
    site.seed_rules([
        ("current", blocking("translation_current")),
        ("plain", banning("story", "body", "steep")),
    ]);
    let set = site.open();
    let german = json!({"title": "Aufguss", "body": "Zwei Minuten."});
    set.translate("de", "story", "brewing", german);
    assert_eq!(
        set.routed().pick(&["state", "findings"]),
        json!(["awaiting_review", []])
    );
}

fn a_translation_is_checked_where_it_is_quoted(site: &Site) {
    site.seed_locales();
    site.seed(|set| {
        let body = json!({"body": "Du {{tea/sencha#name}}."});
        set.translate("fr-CA", "story", "brewing", body)
    });
    site.seed_rules([("plain", banning("story", "body", "premium"))]);
    let set = site.open();
    set.translate("fr", "tea", "sencha", json!({"name": "Thé premium"}));
    assert_eq!(
        places(&set.submit_failing()),
        json!([["fr", "body"], ["fr-CA", "body"]])
    );
}

fn a_rule_warns_of_drift(site: &Site) {
    site.seed_locales();
    site.seed_rules([(
        "current",
        merged(blocking("translation_current"), json!({"severity": "warn"})),
    )]);
    let set = site.open();
    set.edit("story", "brewing", json!({"title": "Steeping"}));
    let checks = set.routed();
    assert_eq!(checks["state"], "awaiting_review");
    assert_eq!(
        checks["findings"][0].pick(&["severity", "locale"]),
        json!(["warn", "fr"])
    );
}

fn a_rule_holds_a_translation_to_its_tokens_links_and_numbers(site: &Site) {
    site.seed_locales();
    site.seed_rules([("same", blocking("translation_matches"))]);
    let source = "{{tea/sencha#name}}, [1,299.50 g](https://tea.example/a), in 2 minutes.";
    let attempt = |translation: &str| {
        let set = site.open();
        set.edit("story", "brewing", json!({"body": source}));
        set.translate("fr", "story", "brewing", json!({"body": translation}));
        set.ask("submit_change_set");
        set.checks().1
    };
    attempt("En 2 minutes : [1 299,50 g](https://tea.example/a) de {{tea/sencha#name}}.").are(&[]);
    attempt("En 2 minutes : [1 299,50 g](https://tea.example/a) de thé.").says("tea/sencha#name");
    attempt("En 2 minutes : [1 299,50 g](https://tea.example/b) de {{tea/sencha#name}}.")
        .says("tea.example/b");
    let faults =
        attempt("En 3 minutes : [1 299,50 g](https://tea.example/a) de {{tea/sencha#name}}.");
    assert_eq!(places(&faults), json!([["fr", "body"], ["fr", "body"]]));

    let set = site.open();
    let body = "Steep {{tea/sencha#name}} for 4 minutes. It costs {{tea/sencha#price}}.";
    set.edit("story", "brewing", json!({"body": body}));
    set.submit_failing().says("4");
}

fn a_number_inside_a_translated_object_must_match(site: &Site) {
    site.seed_locales();
    site.seed_rules([("same", blocking("translation_matches"))]);
    let members = json!([{"name": "cups", "type": "number"}, {"name": "price", "type": "decimal"}]);
    let offer = json!({"type": "object", "localized": true, "settings": {"fields": members}});
    let mut definition = story();
    definition["fields"]
        .as_array_mut()
        .unwrap()
        .push(merged(offer, json!({"name": "offer"})));
    site.seed(|set| {
        set.revise_type("story", 1, definition);
        set.edit(
            "story",
            "brewing",
            json!({"offer": {"cups": 2, "price": "5.50"}}),
        );
        set.translate(
            "fr",
            "story",
            "brewing",
            json!({"offer": {"cups": 2, "price": "5.5"}}),
        )
    });
    let set = site.open();
    set.edit(
        "story",
        "brewing",
        json!({"offer": {"cups": 3, "price": "6.50"}}),
    );
    assert_eq!(
        set.submit_failing().0.pluck("text"),
        json!(["3", "6.50", "2", "5.5"])
    );
}

fn an_example_may_hold_a_translation(site: &Site) {
    site.seed_locales();
    let rule = |passes: bool| {
        let examples = json!([
            {"values": {"title": "2 cups", "title@fr": "3 tasses"}, "passes": passes},
            {"values": {"title": "2 cups", "title@fr": "2 tasses"}, "passes": true},
        ]);
        json!({"key": "same", "rule": merged(blocking("translation_matches"), json!({"examples": examples}))})
    };
    let set = site.open();
    set.refused("propose_rule", rule(true));
    set.call("propose_rule", rule(false));
    set.submit();
}

fn a_translation_is_not_sampled_but_needs_the_rules_approvals(site: &Site) {
    site.seed_locales();
    let terms =
        json!({"then": "review", "approvals": 2, "not_by_author": true, "sample_percent": 10});
    site.seed_rules([("stories", routing_rule("content_type == 'story'", terms))]);
    let set = site.open();
    set.translate("fr", "story", "brewing", json!({"title": "Infuser"}));
    assert_eq!(
        set.routed()["routing"].pick(&["approvals", "not_by_author", "sample_percent"]),
        json!([2, true, null])
    );
}

fn auto_publishing_reaches_a_translation_only_by_name(site: &Site) {
    site.seed_locales();
    site.seed_rules([
        (
            "titles",
            auto_publishing("content_type == 'story' && fields == ['title']"),
        ),
        ("canada", auto_publishing("locales == ['fr-CA']")),
    ]);
    let agent = site.agent("writer");
    let state = |writes: &[(&str, &str)]| {
        let set = agent.open();
        for (locale, title) in writes {
            set.translate(locale, "story", "brewing", json!({"title": title}));
        }
        set.routed()["state"].take()
    };
    assert_eq!(state(&[("en", "Steeping")]), "published");
    assert_eq!(state(&[("fr", "Infuser")]), "awaiting_review");
    assert_eq!(
        state(&[("en", "Making"), ("fr", "Faire")]),
        "awaiting_review"
    );
    assert_eq!(
        state(&[("fr-CA", "Le thé"), ("de", "Tee")]),
        "awaiting_review"
    );
    assert_eq!(state(&[("fr-CA", "Le thé")]), "published");

    let set = agent.open();
    let version = site.stored("story", "brewing")["version"].take();
    let confirmed = json!({"type": "story", "key": "brewing", "base_version": version, "locale": "fr", "still_right": ["title"]});
    set.call("update_entry", confirmed);
    assert_eq!(set.routed()["state"], "awaiting_review");
}

fn a_blocking_route_matches_every_locale(site: &Site) {
    site.seed_locales();
    site.seed_rules([(
        "frozen",
        routing_rule("'title' in fields", json!({"then": "block"})),
    )]);
    let agent = site.agent("writer");
    let set = agent.open();
    set.translate("fr", "story", "brewing", json!({"title": "Infuser"}));
    assert_eq!(set.routed()["state"], "checks_failed");
}

fn an_agent_writes_only_its_locales_and_reads_the_source(site: &Site) {
    site.seed_locales();
    let agent = site.agent_with("translator", &["--locales", "de"]);
    let listed = agent.call("list_translations", json!({"locale": "de", "type": "tea"}));
    assert_eq!(listed["items"][0]["source"], "Green tea");
    let set = agent.open();
    set.translate("de", "tea", "sencha", json!({"name": "Grüntee"}));

    let entry = json!({"type": "story", "key": "brewing", "base_version": 2});
    let on_entry = |more| merged(entry.clone(), more);
    for (tool, arguments) in [
        (
            "update_entry",
            on_entry(json!({"values": {"title": "Mine"}})),
        ),
        ("update_entry", on_entry(json!({"values": {"minutes": 9}}))),
        (
            "update_entry",
            on_entry(json!({"locale": "fr", "values": {"title": "À moi"}})),
        ),
        ("delete_entry", entry.clone()),
        ("delete_entry", on_entry(json!({"locale": "fr"}))),
        (
            "move_entry",
            json!({"type": "story", "key": "brewing", "new_key": "mine"}),
        ),
        ("replace_text", json!({"find": "Steep", "replace": "Boil"})),
        (
            "create_entry",
            json!({"type": "story", "key": "new", "locale": "de", "values": {"title": "Neu", "minutes": 1}}),
        ),
        (
            "update_settings",
            json!({"settings": {"site_url": "https://other.example"}}),
        ),
    ] {
        set.refused(tool, arguments).include("agent_scope_denied");
    }
    assert_eq!(set.operations().list().len(), 1);
    set.submit();
    site.run(&["agent", "add", "lost", "--locales", "es"])
        .refused()
        .says("es");
}

on_both_databases!(
    a_rule_runs_in_each_locale_and_reports_a_fallback_once,
    a_rule_can_be_limited_to_some_locales,
    a_rule_blocks_drift,
    a_fault_in_one_locale_holds_up_no_other,
    a_translation_is_checked_where_it_is_quoted,
    a_rule_warns_of_drift,
    a_rule_holds_a_translation_to_its_tokens_links_and_numbers,
    a_number_inside_a_translated_object_must_match,
    an_example_may_hold_a_translation,
    a_translation_is_not_sampled_but_needs_the_rules_approvals,
    auto_publishing_reaches_a_translation_only_by_name,
    a_blocking_route_matches_every_locale,
    an_agent_writes_only_its_locales_and_reads_the_source,
);
