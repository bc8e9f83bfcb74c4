//! Groups of fields that are defined once.

use crate::support::*;

fn using(name: &str, component: &str) -> Value {
    json!({"name": name, "type": "component", "settings": {"use": component}})
}

/// `seo` in an object of `post`, and in a list and a block of `page`, inside `hero` there.
fn seed_users(site: &Site) {
    site.seed(|set| {
        set.component("seo", None, seo_fields());
        set.component("page.hero", None, json!([using("meta", "seo")]));
        set.create_type("post", json!({"fields": [using("seo", "seo")]}));
        let of = json!({"type": "component", "settings": {"use": "seo"}});
        let blocks = json!([{"name": "hero", "label": "Hero", "use": "page.hero"}]);
        let fields = json!([
            {"name": "cards", "type": "list", "settings": {"of": of}},
            {"name": "parts", "type": "blocks", "settings": {"blocks": blocks}},
        ]);
        set.create_type("page", json!({"fields": fields}));
        let seo = json!({"title": "Tea", "summary": "Loose"});
        set.create("post", "a", json!({"seo": seo}));
        set.create(
            "page",
            "a",
            json!({"cards": [seo], "parts": [{"_block": "hero", "meta": seo}]}),
        )
    });
}

fn revised_seo() -> Value {
    json!([
        {"name": "heading", "type": "text", "renamed_from": "title"},
        {"name": "summary", "type": "text"},
        {"name": "index", "type": "boolean", "default": true},
    ])
}

fn revising_one_revises_its_users_and_keeps_their_values(site: &Site) {
    seed_users(site);
    let agent = site.agent("writer");
    let set = agent.open();
    assert_eq!(
        set.component("seo", Some(1), revised_seo())["used_by"],
        json!(["page", "post"])
    );
    let operations = set.operations();
    set.component("seo", Some(1), revised_seo());
    assert_eq!(set.operations(), operations);

    let diff = set.diff();
    assert_eq!(
        diff.pluck("item"),
        json!(["components/seo", "schema/page", "schema/post"])
    );
    assert_eq!(
        diff[0]["changes"].pluck("path"),
        json!(["fields.heading.name", "fields.index"])
    );
    assert_eq!(
        diff.pluck("follows"),
        json!([null, ["components/seo"], ["components/seo"]])
    );
    let shown = Run::of(&mut site.command(&["review", "show", &set.id])).printed();
    assert_eq!(shown.matches("heading.name").count(), 2, "{shown}");

    site.publish(set.submit());
    let seo = json!({"heading": "Tea", "summary": "Loose", "index": true});
    assert_eq!(site.delivered("post", "a")["values"], json!({"seo": seo}));
    let page = json!({"cards": [seo], "parts": [{"_block": "hero", "meta": seo}]});
    assert_eq!(site.delivered("page", "a")["values"], page);
    site.revert(&set, &[]);
    assert_eq!(site.delivered("post", "a")["values"]["seo"]["title"], "Tea");
}

fn a_type_reads_and_is_sent_back_without_its_copies(site: &Site) {
    seed_users(site);
    let read = site.call("get_content_type", json!({"slug": "page"}))["content_type"].take();
    let block = &read["fields"][1]["settings"]["blocks"][0];
    assert_eq!(
        *block,
        json!({"name": "hero", "label": "Hero", "use": "page.hero"})
    );
    let set = site.open();
    set.revise_type("page", 1, read["definition"].clone());
    assert_eq!(set.operations(), json!([]));

    let document = site.call("get_schema_document", json!({"slug": "post"}));
    assert_eq!(
        document["components"],
        json!([{"name": "seo", "version": 1, "fields": seo_fields(), "used_by": ["page", "post"]}])
    );
    assert!(document["content_types"][0]["example"]["seo"]["summary"].is_string());
}

fn a_pasted_object_becomes_a_component_and_keeps_its_values(site: &Site) {
    let object = json!({"name": "seo", "type": "object", "settings": {"fields": seo_fields()}});
    site.seed(|set| {
        set.create_type("post", json!({"fields": [object]}));
        set.create("post", "a", json!({"seo": {"title": "Tea"}}))
    });
    site.seed(|set| {
        set.component("seo", None, seo_fields());
        set.revise_type("post", 1, json!({"fields": [using("seo", "seo")]}));
        assert_eq!(set.affected(), json!([]));
        set.component("seo", None, revised_seo());
        assert_eq!(set.diff()[1].get("follows"), None);
    });
    assert_eq!(site.stored("post", "a")["values"]["seo"]["heading"], "Tea");
}

fn circles_and_other_bad_components_are_refused(site: &Site) {
    seed_users(site);
    let agent = site.agent("writer");
    let set = agent.open();
    let unique = json!([{"name": "code", "type": "text", "unique": true}]);
    let misnamed = json!([{"name": "a", "type": "text", "renamed_from": "b"}]);
    for (name, base_version, fields, code) in [
        (
            "seo",
            Some(1),
            json!([using("again", "seo")]),
            "component_cycle",
        ),
        (
            "seo",
            Some(1),
            json!([using("hero", "page.hero")]),
            "component_cycle",
        ),
        ("seo", None, seo_fields(), "version_conflict"),
        ("seo", Some(1), misnamed, "definition_malformed"),
        (
            "new",
            None,
            json!([using("a", "sEo")]),
            "component_not_found",
        ),
        ("new", None, unique, "definition_malformed"),
        ("new", None, Value::Null, "argument_missing"),
        ("page-hero", None, seo_fields(), "name_taken"),
        ("a/b", None, seo_fields(), "name_invalid"),
    ] {
        let arguments = json!({"name": name, "base_version": base_version, "fields": fields});
        set.refused("propose_component", arguments).is(code);
    }

    // Each level doubles the fields, and the limit on a type's fields stops that early.
    set.component("level0", None, seo_fields());
    let level = |number: usize| {
        let inner = format!("level{}", number - 1);
        json!({"name": format!("level{number}"), "fields": [using("a", &inner), using("b", &inner)]})
    };
    for number in 1..8 {
        set.call("propose_component", level(number));
    }
    set.refused("propose_component", level(8))
        .is("limit_exceeded");
}

fn two_sets_cannot_make_a_circle_between_them(site: &Site) {
    site.seed(|set| ["a", "b"].map(|name| set.component(name, None, seo_fields())));
    let first = site.open();
    first.component("a", Some(1), json!([using("inner", "b")]));
    let second = site.open();
    second.component("b", Some(1), json!([using("inner", "a")]));
    site.publish(first.submit());
    second.submit_failing().include("component_cycle");
}

fn a_copy_that_falls_behind_fails_the_checks_until_it_is_proposed_again(site: &Site) {
    seed_users(site);
    let revising = site.open();
    revising.component("seo", Some(1), revised_seo());
    let late = site.open();
    late.create_type("note", json!({"fields": [using("seo", "seo")]}));
    site.seed(|set| {
        set.create_type("event", json!({"fields": [using("seo", "seo")]}));
        set.create("event", "a", json!({"seo": {"title": "Tasting"}}))
    });
    revising
        .checks()
        .1
        .is("component_outdated")
        .about(&["schema/event"]);
    revising.component("seo", Some(1), revised_seo());
    site.publish(revising.submit());
    assert_eq!(
        site.stored("event", "a")["values"]["seo"]["heading"],
        "Tasting"
    );

    late.checks()
        .1
        .is("component_outdated")
        .about(&["schema/note"]);
    let definition = json!({"fields": [using("seo", "seo")]});
    let again = json!({"slug": "note", "base_version": 1, "amend": true, "definition": definition});
    late.call("revise_content_type", again);
    late.submit();
}

fn two_sets_may_revise_different_components_of_one_type(site: &Site) {
    seed_users(site);
    let first = site.open();
    first.component("seo", Some(1), revised_seo());
    let second = site.open();
    let hero = json!([merged(
        using("head", "seo"),
        json!({"renamed_from": "meta"})
    )]);
    second.component("page.hero", Some(1), hero.clone());
    assert_eq!(second.checks().1.0, json!([]));
    site.publish(first.submit());
    second.checks().1.include("base_version_stale");
    second.component("page.hero", Some(1), hero);
    site.publish(second.submit());
    let page = site.stored("page", "a")["values"].take();
    assert_eq!(page["parts"][0]["head"]["heading"], "Tea");
    assert_eq!(page["cards"][0]["heading"], "Tea");
}

fn its_users_go_out_of_the_set_with_it(site: &Site) {
    seed_users(site);
    let set = site.open();
    set.component("seo", Some(1), revised_seo());
    set.call("remove_operation", json!({"item": "schema/post"}));
    set.checks().1.is("component_outdated");
    set.call("remove_operation", json!({"item": "components/seo"}));
    assert_eq!(set.operations(), json!([]));
}

fn one_is_retired_only_once_nothing_uses_it(site: &Site) {
    seed_users(site);
    let set = site.open();
    set.call(
        "propose_component",
        json!({"name": "page.hero", "base_version": 1, "retired": true}),
    );
    set.checks()
        .1
        .is("component_outdated")
        .about(&["schema/page"]);
    set.revise_type("page", 1, json!({"fields": []}));
    site.publish(set.submit());
    let document = site.call("get_schema_document", json!({}));
    assert_eq!(document["components"].pluck("name"), json!(["seo"]));
    let definition = json!({"fields": [using("hero", "page.hero")]});
    let arguments = json!({"slug": "page", "base_version": 2, "definition": definition});
    site.open()
        .refused("revise_content_type", arguments)
        .says("retired");
}

on_both_databases!(
    revising_one_revises_its_users_and_keeps_their_values,
    a_type_reads_and_is_sent_back_without_its_copies,
    a_pasted_object_becomes_a_component_and_keeps_its_values,
    circles_and_other_bad_components_are_refused,
    two_sets_cannot_make_a_circle_between_them,
    a_copy_that_falls_behind_fails_the_checks_until_it_is_proposed_again,
    two_sets_may_revise_different_components_of_one_type,
    its_users_go_out_of_the_set_with_it,
    one_is_retired_only_once_nothing_uses_it,
);
