//! No reply to a narrowly scoped key holds anything from outside its scope.

use std::collections::BTreeSet;

use crate::support::*;

/// Every cost starts with the first. Whatever else the key must not learn contains the second.
const FORBIDDEN: [&str; 2] = ["7319.", "hush"];
const DENIED: &str = "agent_scope_denied";
const ANSWERED: &str = "answered";

/// The calls of one tool, each with its arguments and the code of its first error.
type Row = (&'static str, Vec<(Value, &'static str)>);

fn product_with_cost() -> Value {
    let mut definition = product_with(
        json!({"name": "cost", "type": "decimal", "description": "hush", "example": "7319.01"}),
    );
    let supplier =
        json!({"name": "supplier", "type": "reference", "settings": {"target": "supplier"}});
    definition["fields"].as_array_mut().unwrap().push(supplier);
    definition
}

/// A site whose costs and suppliers reach into pages, rules, history and someone else's waiting
/// set.
fn seed_secrets(site: &Site) -> ChangeSet<'_> {
    let open = || {
        let opened = site.call(
            "open_change_set",
            json!({"rationale": "hush", "sources": ["prices.csv"]}),
        );
        site.set(opened["change_set"]["id"].text())
    };
    let first = open();
    first.create_type(
        "supplier",
        merged(category(), json!({"entity": true, "description": "hush"})),
    );
    first.create_type("product", product_with_cost());
    first.create_type("page", page());
    first.create("supplier", "acme", json!({"title": "hush"}));
    first.create(
        "supplier",
        "hush-ltd",
        json!({"title": "hush {{product/mug#title}}"}),
    );
    first.create(
        "product",
        "mug",
        json!({"title": "Mug", "price": "9000", "cost": "7319.11", "supplier": "acme"}),
    );
    first.create("product", "cup", json!({"title": "Cup", "cost": "7319.12"}));
    first.create(
        "page",
        "quoting",
        json!({"body": "{{product/mug#cost}} from {{supplier/acme#title}}"}),
    );
    // A source that comes last is the set's alone: no visible fact takes it.
    first.call(
        "create_entry",
        json!({
            "type": "page",
            "key": "whole",
            "values": {"product": "mug"},
            "sources": ["hush.csv"],
        }),
    );
    site.publish(first.submit());

    let margin = json!({
        "type": "expression",
        "settings": {"expression": "!has(after.price) || after.price > after.cost"},
    });
    let example =
        |price, passes| json!({"values": {"price": price, "cost": "7319.02"}, "passes": passes});
    let margin = json!({
        "text": "Sell at a profit.",
        "kind": "fact",
        "severity": "block",
        "scope": {"types": ["product"]},
        "check": margin,
        "examples": [example("1", false), example("9000", true)],
    });
    site.seed(|set| {
        let cost =
            json!({"values": {"cost": "7319.22"}, "facts": {"cost": {"source": "hush.csv"}}});
        set.call(
            "update_entry",
            merged(
                json!({"type": "product", "key": "mug", "base_version": 1}),
                cost,
            ),
        );
        let types = json!({"supplier": {"url": "/hush/{key}"}, "product": {"url": "/{cost}"}});
        set.settings(json!({"types": types}));
        set.propose("margin", margin);
        set.propose("suppliers", banning("supplier", "title", "hush money"));
        set.propose("plain-suppliers", banning("supplier", "title", "amazing"));
        set.propose(
            "costly",
            routing_rule("after.cost > 7319.5", json!({"then": "review"})),
        )
    });

    let waiting = open();
    waiting.update("product", "mug", 2, json!({"cost": "7319.33", "stock": 9}));
    waiting.update("supplier", "hush-ltd", 1, json!({"title": "hush money"}));
    waiting.call(
        "delete_entry",
        json!({"type": "product", "key": "cup", "base_version": 1, "sources": ["hush.csv"]}),
    );
    waiting.submit_failing().include("rule_violated");
    waiting
}

fn reads(theirs: &str) -> Vec<Row> {
    let entry = |slug, key, extra| merged(json!({"type": slug, "key": key}), extra);
    let mug = |extra| entry("product", "mug", extra);
    let acme = entry("supplier", "acme", json!({}));
    let by_type = |argument: &str| {
        vec![
            (json!({argument: "product"}), ANSWERED),
            (json!({argument: "supplier"}), DENIED),
        ]
    };
    let by_entry = || {
        vec![
            (mug(json!({})), ANSWERED),
            (mug(json!({"field": "cost"})), DENIED),
            (acme.clone(), DENIED),
        ]
    };
    let their_set = || vec![(json!({"id": theirs}), ANSWERED)];
    let draft = |slug, values| json!({"type": slug, "key": "mug", "values": values});
    vec![
        ("get_my_access", vec![(json!({}), ANSWERED)]),
        ("get_settings", vec![(json!({}), ANSWERED)]),
        ("list_content_types", vec![(json!({}), ANSWERED)]),
        ("get_content_type", by_type("slug")),
        (
            "get_content_type",
            vec![
                (json!({"slug": "product", "version": 1}), ANSWERED),
                (json!({"slug": "suplier"}), DENIED),
            ],
        ),
        ("get_schema_document", by_type("slug")),
        (
            "get_schema_document",
            vec![
                (json!({}), ANSWERED),
                (json!({"change_set_id": theirs}), ANSWERED),
            ],
        ),
        ("list_entries", by_type("type")),
        (
            "list_entries",
            vec![(
                json!({"type": "product", "change_set_id": theirs}),
                ANSWERED,
            )],
        ),
        (
            "list_entries",
            vec![
                (
                    json!({"type": "product", "filter": {"cost": {"gt": 1}}}),
                    "field_unknown",
                ),
                (
                    json!({"type": "product", "filter": {"supplier.title": {"starts_with": "h"}}}),
                    "field_unknown",
                ),
                (
                    json!({"type": "page", "filter": {"product.cost": {"gt": 1}}}),
                    "field_unknown",
                ),
                (json!({"type": "product", "sort": "cost"}), "field_unknown"),
                (json!({"type": "product", "fields": ["cost"]}), DENIED),
                (
                    json!({"type": "page", "sort": "body", "limit": 1}),
                    ANSWERED,
                ),
            ],
        ),
        (
            "search_entries",
            vec![
                (json!({"query": "from"}), ANSWERED),
                (json!({"query": "mug"}), ANSWERED),
                (json!({"query": "mug", "type": "supplier"}), DENIED),
            ],
        ),
        ("list_media", vec![(json!({}), ANSWERED)]),
        (
            "get_entry",
            vec![
                (mug(json!({"version": 1})), ANSWERED),
                (
                    mug(json!({"resolve": true, "change_set_id": theirs})),
                    ANSWERED,
                ),
                (entry("page", "quoting", json!({"resolve": true})), ANSWERED),
                (entry("page", "whole", json!({"resolve": true})), ANSWERED),
                (acme.clone(), DENIED),
            ],
        ),
        ("get_entry_history", by_entry()),
        ("get_where_used", by_entry()),
        (
            "list_facts",
            vec![
                (json!({"status": "unsourced"}), ANSWERED),
                (json!({"status": "stale", "type": "supplier"}), DENIED),
            ],
        ),
        ("list_rules", by_type("type")),
        ("list_rules", vec![(json!({}), ANSWERED)]),
        (
            "check_draft",
            vec![
                (
                    draft("product", json!({"title": "Mug", "price": "1"})),
                    ANSWERED,
                ),
                (draft("product", json!({"cost": "1"})), DENIED),
                (
                    draft("page", json!({"body": "{{product/mug#cost}}"})),
                    DENIED,
                ),
                (draft("supplier", json!({})), DENIED),
            ],
        ),
        (
            "compile_rule",
            vec![(
                json!({"text": "Be brief.", "type": "product"}),
                "model_unavailable",
            )],
        ),
        ("list_change_sets", vec![(json!({}), ANSWERED)]),
        ("get_change_set", their_set()),
        ("get_change_set_diff", their_set()),
        ("get_change_set_checks", their_set()),
    ]
}

/// In the order in which they run, on the key's own set.
fn writes(mine: &str) -> Vec<Row> {
    let to = |arguments| merged(arguments, json!({"change_set_id": mine}));
    let mug = |base_version, change| {
        to(merged(
            json!({"type": "product", "key": "mug", "base_version": base_version}),
            change,
        ))
    };
    let new_page = |body| to(json!({"type": "page", "key": "new", "values": {"body": body}}));
    let rows =
        |values| to(json!({"type": "product", "entries": [{"key": "mug", "values": values}]}));
    let rule = |slug, field| to(json!({"key": "probe", "rule": banning(slug, field, "from")}));
    let cost_window = json!({
        "fields": [
            {
                "name": "cost",
                "type": "reference",
                "settings": {"target": "product", "field": "cost"},
            },
        ],
    });
    let revision =
        |slug, definition| to(json!({"slug": slug, "base_version": 1, "definition": definition}));
    let renamed = product_with(json!({"name": "open", "type": "decimal", "renamed_from": "cost"}));
    let my_set = |outcome| vec![(json!({"id": mine}), outcome)];
    vec![
        (
            "open_change_set",
            vec![(json!({"rationale": "Another"}), ANSWERED)],
        ),
        (
            "create_content_type",
            vec![(
                to(json!({"name": "Window", "slug": "window", "definition": cost_window})),
                DENIED,
            )],
        ),
        (
            "revise_content_type",
            vec![
                (revision("product", renamed), DENIED),
                (revision("page", cost_window.clone()), DENIED),
            ],
        ),
        (
            "delete_content_type",
            vec![(to(json!({"slug": "product", "base_version": 1})), DENIED)],
        ),
        (
            "create_entry",
            vec![
                (new_page("{{product/mug#cost}}"), DENIED),
                (new_page("{{supplier/acme#title}}"), DENIED),
                (new_page("{{product/mug#title}}"), ANSWERED),
                (
                    to(json!({"type": "product", "key": "mug", "values": {"title": "Mug"}})),
                    "key_taken",
                ),
            ],
        ),
        (
            "delete_entry",
            vec![(mug(1, json!({})), "version_conflict")],
        ),
        (
            "update_entry",
            vec![
                (mug(2, json!({"values": {"cost": "1"}})), DENIED),
                (mug(2, json!({"unset": ["cost"]})), DENIED),
                (mug(2, json!({"facts": {"cost": {"owner": "Me"}}})), DENIED),
                (
                    mug(2, json!({"values": {"colour": "Red"}})),
                    "field_unknown",
                ),
                (mug(1, json!({"values": {"title": "Big mug"}})), ANSWERED),
            ],
        ),
        (
            "write_entries",
            vec![
                (rows(json!({"cost": "1"})), DENIED),
                (rows(json!({"price": "1"})), ANSWERED),
            ],
        ),
        (
            "delete_entry",
            vec![
                (mug(1, json!({"key": "cup"})), ANSWERED),
                (mug(1, json!({"type": "supplier", "key": "acme"})), DENIED),
            ],
        ),
        (
            "propose_rule",
            vec![
                (rule("product", "cost"), DENIED),
                (rule("supplier", "title"), DENIED),
                (rule("page", "body"), ANSWERED),
            ],
        ),
        (
            "upload_media",
            vec![(
                to(json!({"key": "a.txt", "content_base64": "YQ==", "alt": "A"})),
                DENIED,
            )],
        ),
        (
            "update_media",
            vec![(to(json!({"key": "a.txt", "alt": "B"})), DENIED)],
        ),
        (
            "remove_operation",
            vec![(to(json!({"item": "rules/probe"})), ANSWERED)],
        ),
        (
            "update_settings",
            vec![
                (
                    to(json!({"settings": {"types": {"product": {"url": null}}}})),
                    DENIED,
                ),
                (
                    to(json!({"settings": {"types": {"page": {"url": "/p/{key}"}}}})),
                    ANSWERED,
                ),
            ],
        ),
        (
            "propose_component",
            vec![(
                to(json!({"name": "window", "fields": cost_window["fields"]})),
                DENIED,
            )],
        ),
        (
            "restore_entry",
            vec![
                (
                    to(json!({"type": "product", "key": "mug", "version": 1})),
                    ANSWERED,
                ),
                (to(json!({"type": "supplier", "key": "acme"})), DENIED),
            ],
        ),
        (
            "move_entry",
            vec![
                (
                    to(json!({"type": "product", "key": "mug", "new_key": "jug"})),
                    ANSWERED,
                ),
                (
                    to(json!({"type": "supplier", "key": "acme", "new_key": "b"})),
                    DENIED,
                ),
            ],
        ),
        ("submit_change_set", my_set(ANSWERED)),
        ("get_change_set_checks", my_set(ANSWERED)),
        ("get_change_set_diff", my_set(ANSWERED)),
        ("get_change_set", my_set(ANSWERED)),
        ("withdraw_change_set", my_set("transition_not_allowed")),
        ("reopen_change_set", my_set(ANSWERED)),
        ("discard_change_set", my_set(ANSWERED)),
    ]
}

/// Searches, expressions, counts and audits that would tell what is hidden, if they saw it.
fn upkeep(theirs: &str) -> Vec<Row> {
    let anything = json!({"find": ".+", "regex": true});
    let searching = |more| merged(anything.clone(), more);
    let rehearsed = |arguments| merged(arguments, json!({"dry_run": true}));
    let replacing = |more| rehearsed(merged(searching(more), json!({"replace": "$0!"})));
    let updating = |change| rehearsed(merged(json!({"type": "product"}), change));
    let computing = |source: &str| updating(json!({"compute": {"code": source}}));
    let patching = |operation| {
        let mug = json!({"key": "mug", "base_version": 2, "patch": [operation]});
        updating(mug)
    };
    let trial = |source: &str| json!({"rule": {"check": {"type": "expression", "settings": {"expression": source}}}});
    let by_cost = json!({"type": "product", "filter": {"cost": {"gt": 1}}});
    vec![
        (
            "find_text",
            vec![
                (searching(json!({"change_set_id": theirs})), ANSWERED),
                (searching(json!({"type": "supplier"})), DENIED),
                (searching(by_cost.clone()), "field_unknown"),
            ],
        ),
        (
            "replace_text",
            vec![
                (replacing(json!({})), ANSWERED),
                (replacing(json!({"type": "supplier"})), DENIED),
                (
                    rehearsed(json!({"find": "#title", "replace": "#cost"})),
                    DENIED,
                ),
            ],
        ),
        (
            "update_entries",
            vec![
                (
                    computing("entry.map(name, string(entry[name])).join()"),
                    ANSWERED,
                ),
                (computing("string(entry.cost)"), "field_unknown"),
                (computing("entry['co' + 'st']"), "value_invalid"),
                (updating(json!({"compute": {"cost": "1"}})), DENIED),
                (updating(json!({"values": {"cost": "1"}})), DENIED),
                (
                    updating(merged(by_cost, json!({"values": {"stock": 1}}))),
                    "field_unknown",
                ),
            ],
        ),
        (
            "update_entry",
            vec![
                (
                    patching(json!({"op": "copy", "from": "/cost", "path": "/code"})),
                    DENIED,
                ),
                (
                    patching(json!({"op": "test", "path": "/cost", "value": "1"})),
                    DENIED,
                ),
                (
                    patching(json!({"op": "copy", "from": "", "path": "/code"})),
                    "argument_invalid",
                ),
            ],
        ),
        (
            "list_entries",
            vec![
                (json!({"type": "page", "count_by": "body"}), ANSWERED),
                (
                    json!({"type": "product", "count_by": "cost"}),
                    "field_unknown",
                ),
                (
                    json!({"type": "product", "count_by": "supplier.title"}),
                    "field_unknown",
                ),
            ],
        ),
        (
            "audit_site",
            vec![
                (json!({}), ANSWERED),
                (json!({"type": "supplier"}), DENIED),
                (json!({"rule_key": "margin"}), "rule_not_found"),
                (trial("after.cost > 1"), "rule_invalid"),
                (
                    trial("{'a': true}[after.map(name, string(after[name])).join()]"),
                    ANSWERED,
                ),
            ],
        ),
    ]
}

/// Each import runs first, so that its job is there to be read.
fn imports(agent: &Agent) -> Vec<Row> {
    let import = |slug, content, session| {
        json!({
            "type": slug,
            "format": "csv",
            "key_column": "key",
            "content": content,
            "session_id": session,
            "rationale": "Import",
        })
    };
    let job = |content, session| {
        let queued = agent.call("import_entries", import("product", content, session));
        let id = json!({"id": queued["job"]["id"]});
        eventually("the job is over", || {
            matches!(
                agent.call("get_job", id.clone())["job"]["state"].text(),
                "done" | "failed"
            )
        });
        id
    };
    let allowed = job("key,stock\nmug,3\n", "stock");
    let denied = job("key,cost\nmug,1\n", "cost");
    assert_eq!(
        agent.call("get_job", denied.clone())["job"]["state"],
        "failed"
    );
    vec![
        (
            "import_entries",
            vec![(
                import("supplier", "key,title\nacme,Acme\n", "supplier"),
                DENIED,
            )],
        ),
        ("get_job", vec![(allowed, ANSWERED), (denied, ANSWERED)]),
    ]
}

/// A person has commented on what is hidden, in their own set and in the agent's.
fn conversation(site: &Site, theirs: &ChangeSet, agent: &Agent) -> Vec<Row> {
    let mine = agent.open();
    mine.edit("product", "mug", json!({"stock": 1}));
    let on_cost = ["--item", "entries/product/mug", "--path", "cost"];
    let hidden = site.comment(&mine, "It costs 7319.22.", &on_cost);
    site.comment(theirs, "Keep it hush.", &[]);
    let saying =
        |set: &ChangeSet, more| merged(json!({"change_set_id": set.id, "text": "Hm"}), more);
    let listing = |set: &ChangeSet| (json!({"change_set_id": set.id}), ANSWERED);
    let renaming = |set: &ChangeSet| json!({"id": set.id, "rationale": "Mine"});
    let not_mine = "agent_not_change_set_owner";
    vec![
        (
            "add_comment",
            vec![
                (saying(&mine, json!({})), ANSWERED),
                (
                    saying(&mine, json!({"reply_to": hidden})),
                    "comment_not_found",
                ),
                (saying(theirs, json!({})), not_mine),
            ],
        ),
        ("list_comments", vec![listing(&mine), listing(theirs)]),
        (
            "update_change_set",
            vec![(renaming(&mine), ANSWERED), (renaming(theirs), not_mine)],
        ),
    ]
}

fn narrow_agent(site: &Site) -> Agent {
    site.agent_with(
        "narrow",
        &["--types", "product,page", "--deny-fields", "product.cost"],
    )
}

fn leak(asked: &str, reply: &Value) -> Option<String> {
    let text = reply.to_string();
    FORBIDDEN
        .iter()
        .find(|secret| text.contains(**secret))
        .map(|secret| format!("{asked} gave {secret}: {text}"))
}

fn no_tool_or_resource_gives_a_forbidden_value(site: &Site) {
    let theirs = seed_secrets(site);
    let agent = narrow_agent(site);
    let table = [
        reads(&theirs.id),
        upkeep(&theirs.id),
        conversation(site, &theirs, &agent),
        imports(&agent),
        writes(&agent.open().id),
    ]
    .concat();
    let registered = site.every_tool();
    let registered: BTreeSet<_> = registered
        .list()
        .iter()
        .map(|tool| tool["name"].text())
        .collect();
    assert_eq!(
        table.iter().map(|row| row.0).collect::<BTreeSet<_>>(),
        registered,
        "every tool needs a row"
    );

    let mut problems = Vec::new();
    for (tool, calls) in table {
        for (arguments, expected) in calls {
            let asked = format!("{tool} {arguments}");
            let reply = agent
                .try_call(tool, arguments)
                .unwrap_or_else(|faults| faults.0);
            if reply[0]["code"].as_str().unwrap_or(ANSWERED) != expected {
                problems.push(format!("{asked} should be {expected}: {reply}"));
            }
            problems.extend(leak(&asked, &reply));
        }
    }
    let readable = [
        "schema",
        "schema/product",
        "rules",
        "entries/product/mug",
        "entries/page/quoting",
    ];
    for path in readable
        .into_iter()
        .chain(["schema/supplier", "entries/supplier/acme"])
    {
        let reply = agent.rpc(
            "resources/read",
            json!({"uri": format!("fluentcms://{path}")}),
        );
        assert_eq!(
            reply["result"].is_object(),
            readable.contains(&path),
            "{reply}"
        );
        problems.extend(leak(path, &reply));
    }
    for method in ["tools/list", "resources/list", "resources/templates/list"] {
        problems.extend(leak(method, &agent.rpc(method, json!({}))));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n\n"));
}

fn what_is_in_scope_still_shows(site: &Site) {
    let theirs = seed_secrets(site);
    let agent = narrow_agent(site);
    assert_eq!(
        agent.call("list_content_types", json!({}))["items"].pluck("slug"),
        json!(["page", "product"])
    );
    let history = agent.call(
        "get_entry_history",
        json!({"type": "product", "key": "mug"}),
    );
    assert_eq!(
        history["items"].list().last().unwrap()["changes"].pluck("path"),
        json!(["title", "price", "supplier"])
    );
    let rules = agent.call("list_rules", json!({}))["items"].take();
    assert!(
        rules
            .list()
            .iter()
            .all(|rule| rule["kind"] != "routing" && rule["examples"].is_null()),
        "{rules}"
    );

    let found = |query| agent.call("search_entries", json!({"query": query}))["total"].take();
    assert_eq!(["cup", "hush", "7319.22"].map(found), [1, 0, 0]);

    let matched = |find| agent.call("find_text", json!({"find": find}))["total"].take();
    assert_eq!(["cup", "hush"].map(matched), [1, 0]);

    let seen = agent.set(&theirs.id);
    let diff = seen.ask("get_change_set_diff");
    assert_eq!(
        diff["items"].pluck("item"),
        json!(["entries/product/mug", "entries/product/cup"])
    );
    assert_eq!(diff["items"][0]["changes"].pluck("path"), json!(["stock"]));
    // A digest would confirm a guess at a hidden value.
    assert_eq!(
        json!([diff["digest"], seen.read()["digest"]]),
        json!([null, null])
    );
    assert_eq!(seen.read()["sources"], json!([]));
    seen.checks().1.is("outside_scope");
}

on_both_databases!(
    no_tool_or_resource_gives_a_forbidden_value,
    what_is_in_scope_still_shows
);
