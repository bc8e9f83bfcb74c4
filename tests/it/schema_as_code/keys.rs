//! Pulling and pushing over HTTP, with an agent's key.

use super::*;

fn an_agent_pushes_all_but_the_routing_rules(site: &Site) {
    seed_magazine(site);
    let key = site.issue_key("ci", &[]);
    let files = Files::new();
    files.with_key(site, &key, "pull", &[]).done();
    assert_eq!(files.texts(), Files::pulled(site).texts());
    let pushed = files.with_key(site, &key, "push", &[]).done();
    assert_eq!(pushed.pick(&["changes", "left"]), json!([[], []]));

    files.add_field("types/author.json", text_field("bio"));
    files.edit("rules/authors.json", |it| {
        it["routing"]["when"] = json!("true")
    });
    files.write(
        "rules/posts.json",
        auto_publishing("content_type == 'post'"),
    );
    let reader = site.issue_key("reader", &["--read-only"]);
    let rehearsed = files.with_key(site, &reader, "push", &["--dry-run"]).done();
    files
        .with_key(site, &reader, "push", &[])
        .refused()
        .is("agent_scope_denied");

    let pushed = files.with_key(site, &key, "push", &[]).done();
    assert_eq!(pushed["changes"], rehearsed["changes"]);
    assert_eq!(changes(&pushed), ["update schema/author"]);
    assert_eq!(
        pushed["left"].pluck("item"),
        json!(["rules/authors", "rules/posts"])
    );
    site.publish(&set_of(site, &pushed));

    files.remove("rules/authors.json");
    files.remove("rules/posts.json");
    let pushed = files.with_key(site, &key, "push", &["--delete"]).done();
    let left = json!([{"item": "rules/authors", "reason": "routing_rule"}]);
    assert_eq!(pushed.pick(&["change_set", "left"]), json!([null, left]));
    files
        .with_key(site, "fcms_wrong", "push", &[])
        .refused()
        .is("key_not_accepted");
}

fn a_scoped_key_neither_learns_nor_loses_what_is_hidden_from_it(site: &Site) {
    seed_magazine(site);
    site.seed(|set| {
        set.component("vault", None, seo_fields());
        let vault = json!({"name": "vault", "type": "component", "settings": {"use": "vault"}});
        set.create_type("secret", json!({"fields": [text_field("title"), vault]}));
        set.settings(json!({"types": {"secret": {"listed": false}}}));
        set.propose("hush", banning("secret", "title", "psst"))
    });
    let scopes = ["--types", "post,author", "--deny-fields", "author.fee"];
    let key = site.issue_key("narrow", &scopes);
    let seen = Files::new();
    assert_eq!(
        seen.with_key(site, &key, "pull", &[]).done()["partial"],
        true
    );
    let everything = format!("{:?}", seen.texts());
    for hidden in ["secret", "vault", "fee", "hush", "auto_publish"] {
        assert!(!everything.contains(hidden), "{hidden}");
    }
    let pushed = seen.with_key(site, &key, "push", &["--delete"]).done();
    assert_eq!(
        pushed.pick(&["changes", "kept", "left"]),
        json!([[], [], []])
    );

    let files = Files::pulled(site);
    let whole = files.texts();
    let pulled = files.with_key(site, &key, "pull", &[]).done();
    assert_eq!(pulled["left"].list().len(), 3);
    assert_eq!(files.texts(), whole);

    files.add_field("types/post.json", text_field("teaser"));
    files.edit("settings.json", |it| {
        it["types"]["post"]["listed"] = json!(false)
    });
    let pushed = files.with_key(site, &key, "push", &["--delete"]).done();
    assert_eq!(
        changes(&pushed),
        ["update schema/post", "update settings/site"]
    );
    assert_eq!(
        pushed["left"].pluck("item"),
        json!([
            "components/vault",
            "schema/secret",
            "rules/authors",
            "rules/hush"
        ])
    );
    site.publish(&set_of(site, &pushed));
    files.assert_nothing_to_push(site);

    seen.with_key(site, &key, "pull", &[]).done();
    seen.add_field("types/author.json", text_field("bio"));
    let refused = seen.with_key(site, &key, "push", &["--delete"]).refused();
    refused.is("agent_scope_denied").says("author.json");
    assert_eq!(site.stored("author", "ana")["values"]["fee"], "5");
}

#[test]
fn the_server_judges_a_field_type_that_the_command_does_not_know() {
    let site = Site::from(Database::sqlite());
    let key = site.issue_key("ci", &[]);
    let files = Files::new();
    let fields = json!([{"name": "place", "type": "geo_point"}]);
    files.write("types/shop.json", json!({"name": "Shop", "fields": fields}));
    let refused = files.with_key(&site, &key, "push", &[]).refused();
    refused.is("field_type_unknown").says("shop.json");
    let asked = json!(["create_content_type", false, ["field_type_unknown"]]);
    assert!(site.calls_by("ci").list().contains(&asked));
}

#[test]
fn a_key_that_runs_out_of_calls_waits_for_more() {
    let site = Site::from(Database::sqlite());
    let key = site.issue_key("slow", &["--max-calls-per-minute", "60"]);
    let agent = site.server().connect(&key);
    while agent.try_call("get_settings", json!({})).is_ok() {}
    let files = Files::new();
    files.with_key(&site, &key, "pull", &[]).done();
    assert_eq!(files.read("settings.json"), json!({}));
}

on_both_databases!(
    a_scoped_key_neither_learns_nor_loses_what_is_hidden_from_it,
    an_agent_pushes_all_but_the_routing_rules,
);
