//! Hidden types and denied fields stay hidden in every locale, with their statuses and paths.

use std::collections::BTreeSet;

use super::locale_probes::{inquiries, overviews, set_reads, views, with_arguments, writes};
use super::{ANSWERED, Row, problems_with};
use crate::support::*;

fn localized(name: &str, kind: &str) -> Value {
    json!({"name": name, "type": kind, "localized": true})
}

fn required(name: &str) -> Value {
    merged(localized(name, "text"), json!({"required": true}))
}

fn create_types(set: &ChangeSet) {
    let reference = |slug| json!({"name": slug, "type": "reference", "settings": {"target": slug}});
    let product = [
        required("title"),
        json!({"name": "price", "type": "decimal"}),
        required("memo"),
        localized("handle", "slug"),
    ];
    let page = [localized("body", "markdown"), reference("product")];
    set.create_type(
        "supplier",
        json!({"entity": true, "fields": [required("title")]}),
    );
    set.create_type("product", json!({"entity": true, "fields": product}));
    set.create_type("page", json!({"fields": page}));
    // German takes no fallback, so a denied field decides whether a product exists there.
    let locales = json!([{"code": "en"}, {"code": "fr"}, {"code": "de", "fallback": []}]);
    let types = json!({
        "supplier": {"url": {"en": "/s/{key}", "fr": "/hush/{key}"}},
        "product": {"url": {"en": "/p/{key}", "fr": "/fr/{handle}", "de": "/de/{key}"}},
    });
    set.settings(json!({"locales": locales, "types": types}));
}

/// Translates the mug, as its version 3, and then outdates its title and its memo.
fn seed_secrets(site: &Site) {
    let product = |title, secret: &str| json!({"title": title, "memo": format!("hush {secret}"), "handle": format!("hush-{secret}")});
    site.seed(|set| {
        create_types(set);
        set.create("supplier", "acme", json!({"title": "hush"}));
        set.create("product", "mug", product("Mug", "mug"));
        set.create("product", "cup", product("Cup", "cup"));
    });
    site.seed(|set| {
        set.translate("fr", "supplier", "acme", json!({"title": "hush 1"}));
        set.translate("fr", "product", "mug", product("Tasse", "tasse"));
        set.translate("de", "product", "mug", product("Becher", "becher"));
        set.translate("de", "product", "cup", json!({"title": "Schale"}));
        set.create("page", "whole", json!({"product": "mug"}));
        set.create("page", "quoting", json!({"body": "Plain words"}));
        let body = "{{product/cup#title}} de {{supplier/acme#title}}, [ici](entry:product/mug)";
        set.translate("fr", "page", "quoting", json!({"body": body}));
        set.translate(
            "de",
            "page",
            "quoting",
            json!({"body": "Zu {{product/mug#memo}}"}),
        );
        let rule = json!({
            "text": "Keep translations up to date.",
            "kind": "style",
            "severity": "warn",
            "scope": {"types": ["product"]},
            "check": {"type": "translation_current"},
        });
        set.propose("current", rule)
    });
    site.seed(|set| {
        set.edit("supplier", "acme", json!({"title": "hush anew"}));
        set.edit(
            "product",
            "mug",
            json!({"title": "Big mug", "memo": "hush anew"}),
        )
    });
}

/// Changes words, statuses, paths and where a product exists, but only through what is hidden.
fn change_secrets(site: &Site, set: &ChangeSet) {
    let confirmation = json!({
        "type": "product",
        "key": "mug",
        "base_version": site.stored("product", "mug")["version"],
        "locale": "fr",
        "still_right": ["memo"],
    });
    set.call("update_entry", confirmation);
    set.translate("fr", "product", "mug", json!({"handle": "hush-bol"}));
    set.translate(
        "de",
        "product",
        "mug",
        json!({"memo": "hush geheim 7", "handle": null}),
    );
    set.translate("de", "product", "cup", json!({"memo": "hush geheim"}));
    set.translate("fr", "supplier", "acme", json!({"title": "hush tasse"}));
    set.create_in(
        "de",
        "supplier",
        "hush-gmbh",
        json!({"title": "hush geheim"}),
    );
}

fn narrow_agent(site: &Site) -> Agent {
    let denied = "product.memo,product.handle";
    site.agent_with(
        "narrow",
        &["--types", "product,page", "--deny-fields", denied],
    )
}

fn in_locale(code: &str, table: Vec<Row>) -> Vec<Row> {
    with_arguments(table, &json!({"locale": code}))
}

/// All that changes nothing, in both translations.
fn reads() -> Vec<Row> {
    let mut german = inquiries();
    // Only the French page has a token to respell.
    german.retain(|(tool, _)| *tool != "replace_text");
    let french = [views(), inquiries()].concat();
    let german = [views(), german].concat();
    [
        in_locale("fr", french),
        in_locale("de", german),
        overviews(),
    ]
    .concat()
}

fn no_call_in_a_locale_gives_a_forbidden_value(site: &Site) {
    seed_secrets(site);
    let theirs = site.open();
    change_secrets(site, &theirs);
    theirs.submit();
    let agent = narrow_agent(site);
    let mine = agent.open();
    let within = |set: &ChangeSet, table| with_arguments(table, &json!({"change_set_id": set.id}));
    let version = site.stored("product", "mug")["version"].take();
    let moving = json!({"type": "product", "key": "mug", "new_key": "jug"});
    let table = [
        reads(),
        within(&theirs, in_locale("fr", views())),
        within(&theirs, in_locale("de", views())),
        set_reads(&theirs.id),
        within(&mine, in_locale("fr", writes(&version))),
        within(&mine, vec![("move_entry", vec![(moving, ANSWERED)])]),
        vec![(
            "submit_change_set",
            vec![(json!({"id": mine.id}), ANSWERED)],
        )],
        set_reads(&mine.id),
    ]
    .concat();

    let mut probed = BTreeSet::new();
    for (tool, calls) in &table {
        if calls
            .iter()
            .any(|(arguments, _)| arguments["locale"].is_string())
        {
            probed.insert(*tool);
        }
    }
    let tools = site.every_tool();
    let takes_locale = |tool: &&Value| tool["inputSchema"]["properties"]["locale"].is_object();
    let expected = tools.list().iter().filter(takes_locale);
    let expected: BTreeSet<_> = expected.map(|tool| tool["name"].text()).collect();
    assert_eq!(probed, expected, "every tool with `locale` needs a row");

    let problems = problems_with(&agent, table);
    assert!(problems.is_empty(), "{}", problems.join("\n\n"));
}

/// That an entry has a new version is no secret, though what is new in it may be.
fn without_versions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(without_versions),
        Value::Object(members) => {
            members.retain(|name, _| !["version", "published_at", "revision"].contains(&&**name));
            members.values_mut().for_each(without_versions);
        }
        _ => {}
    }
}

fn replies(agent: &Agent) -> Vec<(String, Value)> {
    let mut replies = Vec::new();
    for (tool, calls) in reads() {
        for (arguments, _) in calls {
            let asked = format!("{tool} {arguments}");
            let mut reply = agent
                .try_call(tool, arguments)
                .unwrap_or_else(|faults| faults.0);
            without_versions(&mut reply);
            replies.push((asked, reply));
        }
    }
    replies
}

fn a_change_to_hidden_translations_alters_no_reply(site: &Site) {
    seed_secrets(site);
    let agent = narrow_agent(site);
    let before = replies(&agent);
    site.seed(|set| change_secrets(site, set));
    let mut problems = Vec::new();
    for ((asked, old), (_, new)) in before.iter().zip(replies(&agent)) {
        if *old != new {
            problems.push(format!("{asked} went from {old} to {new}"));
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n\n"));
}

fn only_the_translations_in_scope_are_listed_and_counted(site: &Site) {
    seed_secrets(site);
    let listed = narrow_agent(site).call("list_translations", json!({"locale": "fr"}));
    let row = |item: &Value| item.pick(&["key", "field", "status", "source_before"]);
    assert_eq!(
        listed["items"].list().iter().map(row).collect::<Value>(),
        json!([
            ["quoting", "body", "current", null],
            ["cup", "title", "missing", null],
            ["mug", "title", "outdated", "Mug"],
        ])
    );
    assert_eq!(
        listed["counts"],
        json!({"missing": 1, "outdated": 1, "current": 1})
    );
}

fn a_diff_names_only_the_locales_that_change_within_scope(site: &Site) {
    seed_secrets(site);
    let theirs = site.open();
    change_secrets(site, &theirs);
    theirs.translate("fr", "product", "cup", json!({"title": "Coupe"}));
    theirs.submit();
    assert_eq!(
        theirs.affected().find("key", "quoting")["locales"],
        json!(["fr", "de"])
    );

    let agent = narrow_agent(site);
    let seen = agent.set(&theirs.id);
    let diff = seen.ask("get_change_set_diff");
    let mut changes = Vec::new();
    for item in diff["items"].list() {
        assert_eq!(
            item.pick(&["still_right", "urls"]),
            json!([null, null]),
            "{item}"
        );
        changes.extend(
            item["changes"]
                .list()
                .iter()
                .map(|it| it.pick(&["path", "locale"])),
        );
    }
    assert_eq!(changes, [json!(["title", "fr"])]);
    let affected = seen.affected();
    assert_eq!(affected.pluck("key"), json!(["quoting"]));
    assert_eq!(affected[0]["locales"], json!(["fr"]));
    let findings = seen.ask("get_change_set_checks")["findings"].take();
    assert_eq!(findings.pluck("path"), json!(["title", "title"]));
}

fn clearing_or_restoring_a_locale_leaves_its_denied_fields(site: &Site) {
    seed_secrets(site);
    let agent = narrow_agent(site);
    let mug = |code| json!({"type": "product", "key": "mug", "locale": code});
    let french = || site.call("get_entry", mug("fr"))["entry"]["values"].take();
    let hidden = json!({"memo": "hush tasse", "handle": "hush-tasse"});
    let version = site.stored("product", "mug")["version"].take();
    let steps = [
        ("delete_entry", json!({"base_version": version}), json!({})),
        (
            "restore_entry",
            json!({"version": 3}),
            json!({"title": "Tasse"}),
        ),
        ("restore_entry", json!({"version": 1}), json!({})),
    ];
    for (tool, arguments, visible) in steps {
        let set = agent.open();
        set.call(tool, merged(mug("fr"), arguments));
        site.publish(set.submit());
        assert_eq!(french(), merged(hidden.clone(), visible), "after {tool}");
    }
}

on_both_databases!(
    no_call_in_a_locale_gives_a_forbidden_value,
    a_change_to_hidden_translations_alters_no_reply,
    only_the_translations_in_scope_are_listed_and_counted,
    a_diff_names_only_the_locales_that_change_within_scope,
    clearing_or_restoring_a_locale_leaves_its_denied_fields
);
