//! Less to read, and fewer calls.

use super::*;

on_both_databases!(
    entries_can_be_counted_or_read_in_part,
    a_long_change_can_be_read_as_the_words_that_differ,
    one_rule_s_many_findings_are_sampled_and_counted,
    a_session_names_its_set_from_start_to_end,
    every_tool_that_names_a_set_takes_a_session,
    a_small_import_answers_at_once_and_can_skip_new_keys,
);

fn entries_can_be_counted_or_read_in_part(site: &Site) {
    site.seed_shop();
    seed_products(site, &[Some("10"), Some("2"), None]);
    let counted = site.call(
        "list_entries",
        json!({"type": "product", "count_by": "price"}),
    );
    let counts = json!([
        {"value": "10.00", "count": 2},
        {"value": null, "count": 1},
        {"value": "2", "count": 1},
    ]);
    assert_eq!(
        counted.pick(&["counts", "items", "total"]),
        json!([counts, [], 4])
    );
    let filtered = json!({"type": "product", "count_by": "title", "filter": {"price": {"gt": 1}}});
    let first = site.call(
        "list_entries",
        merged(filtered.clone(), json!({"limit": 1})),
    );
    assert_eq!(first["counts"], json!([{"value": "P", "count": 2}]));
    let rest = site.call(
        "list_entries",
        merged(filtered, json!({"cursor": first["next_cursor"]})),
    );
    assert_eq!(rest["counts"], json!([{"value": "Mug", "count": 1}]));

    let lean = json!({"type": "product", "fields": ["stock"], "facts": false});
    let mug = json!({"type": "product", "key": "mug", "version": 1, "values": {"stock": 5}});
    assert_eq!(site.call("list_entries", lean.clone())["items"][0], mug);
    let one = merged(lean, json!({"key": "mug"}));
    assert_eq!(site.call("get_entry", one.clone())["entry"], mug);
    let delivered = site.call("get_entry", merged(one.clone(), json!({"resolve": true})));
    assert_eq!(delivered["entry"]["values"], mug["values"]);
    site.refused("get_entry", merged(one, json!({"fields": ["stok"]})))
        .is("field_unknown");
}

fn a_long_change_can_be_read_as_the_words_that_differ(site: &Site) {
    site.seed_pages();
    let filler = "Some words go by. ".repeat(200);
    let body = format!("{filler}It is grey at {{{{product/mug#price}}}}. {filler}");
    site.seed(|set| set.edit("page", "token", json!({"body": body})));
    let set = site.open();
    let reply = set.call("replace_text", json!({"find": "grey", "replace": "gray"}));
    assert!(reply.to_string().len() < 1_200, "{reply}");
    assert_eq!(set.diff()[0]["changes"][0]["before"], body);
    let brief = site.call("get_change_set_diff", json!({"id": set.id, "brief": true}));
    let change = &brief["items"][0]["changes"][0];
    assert_eq!(
        change.pick(&["after", "excerpt"]),
        json!(["…. It is gray at {{product…", true])
    );
    assert_eq!(change["after"], reply["examples"][0]["after"]);

    site.publish(set.submit());
    let history = json!({"type": "page", "key": "token", "brief": true, "limit": 1});
    assert_eq!(
        &site.call("get_entry_history", history)["items"][0]["changes"][0],
        change
    );
    let repricing = site.open();
    repricing.edit("product", "mug", json!({"price": "12.00"}));
    let diff = site.call(
        "get_change_set_diff",
        json!({"id": repricing.id, "brief": true}),
    );
    assert!(diff["affected"].to_string().len() < 1_000, "{diff}");
}

fn one_rule_s_many_findings_are_sampled_and_counted(site: &Site) {
    site.seed_shop();
    seed_products(site, &[None; 29]);
    let mild = merged(
        banning("product", "title", "great"),
        json!({"severity": "warn"}),
    );
    site.seed_rules([
        ("mild", mild),
        ("plain", banning("product", "title", "miracle")),
    ]);
    for (title, rule, sampled, listed) in [("Great", "mild", 1, 4), ("Miracle", "plain", 5, 15)] {
        let set = site.open();
        let reply = set.call(
            "update_entries",
            json!({"type": "product", "values": {"title": title}}),
        );
        assert_eq!(reply["warnings"].list().len(), sampled);
        assert_eq!(reply["by_rule"], json!({rule: 30}));
        let submitted = site.call("submit_change_set", json!({"id": set.id, "wait": true}));
        assert_eq!(submitted["by_rule"], reply["by_rule"]);
        let rest = json!({"id": set.id, "cursor": submitted["next_cursor"]});
        let rest = site.call("get_change_set_checks", rest)["findings"].take();
        assert_eq!(
            [&submitted["findings"], &rest].map(|page| page.list().len()),
            [listed, 30 - listed]
        );
    }
}

fn a_session_names_its_set_from_start_to_end(site: &Site) {
    site.seed_shop();
    site.seed_rules([("plain", banning("product", "title", "miracle"))]);
    let agent = site.agent("bot");
    let session = r#"Fix "100%_"#;
    let call = |tool, more| agent.call(tool, merged(json!({"session_id": session}), more));
    let retitle = |title| {
        let write = json!({"type": "product", "values": {"title": title}, "rationale": "Why"});
        call("update_entries", write)["change_set"]["id"].take()
    };
    agent
        .refused("get_change_set", json!({"session_id": session}))
        .is("change_set_not_found");
    agent
        .refused("get_change_set", json!({}))
        .is("argument_missing")
        .at(&["id"]);

    let id = retitle("Miracle");
    assert_eq!(call("find_text", json!({"find": "miracle"}))["total"], 1);
    let failed = call("submit_change_set", json!({"wait": true}));
    assert_eq!(
        failed["change_set"].pick(&["id", "state"]),
        json!([id, "checks_failed"])
    );
    let checks = call("get_change_set_checks", json!({}));
    for (key, value) in checks.as_object().unwrap() {
        assert_eq!(&failed[key], value, "{key}");
    }
    assert_eq!(failed["findings"].pluck("rule"), json!(["plain"]));
    for other in [session.to_uppercase(), "Fix".to_owned()] {
        agent
            .refused("get_change_set", json!({"session_id": other}))
            .is("change_set_not_found");
    }
    site.refused("get_change_set", json!({"session_id": session}))
        .is("change_set_not_found");

    call("reopen_change_set", json!({}));
    assert_eq!(retitle("Jug"), id);
    assert_eq!(
        call("submit_change_set", json!({"wait": true}))["state"],
        "awaiting_review"
    );
    agent.call("withdraw_change_set", json!({"id": id}));
    let stock = json!({"type": "product", "values": {"stock": 1}});
    assert_eq!(call("update_entries", stock)["change_set"]["id"], id);
    call("discard_change_set", json!({}));
    let next = retitle("Pot");
    assert_ne!(next, id);
    assert_eq!(call("get_change_set", json!({}))["change_set"]["id"], next);
}

fn every_tool_that_names_a_set_takes_a_session(site: &Site) {
    for tool in site.agent("bot").tools().list() {
        let name = tool["name"].text();
        let takes = |argument: &str| tool["inputSchema"]["properties"][argument].is_object();
        let names_a_set = takes("change_set_id") || (takes("id") && name != "get_job");
        assert_eq!(takes("session_id"), names_a_set, "{name}");
        let can_open_one = takes("rationale") && name != "update_change_set";
        assert_eq!(takes("model") && takes("task"), can_open_one, "{name}");
    }
}

fn a_small_import_answers_at_once_and_can_skip_new_keys(site: &Site) {
    site.seed_shop();
    let agent = site.agent("bot");
    let content = "key,price\nmug,11.00\ncup,3.00\npot,ask us\n";
    let import = |options| json!({"type": "product", "format": "csv", "content": content, "options": options});
    let counts = ["created", "updated", "skipped_keys"];
    let expected = json!([0, 1, ["cup", "pot"]]);
    let rehearsal = import(json!({"existing_only": true, "dry_run": true}));
    assert_eq!(
        agent.call("import_entries", rehearsal).pick(&counts),
        expected
    );

    let set = agent.open();
    let failed = set.call("import_entries", import(json!({})));
    assert_eq!(failed["job"]["state"], "failed");
    let done = set.call("import_entries", import(json!({"existing_only": true})));
    assert_eq!(done["job"].pick(&counts), expected);
    assert_eq!(done["change_set"]["operation_count"], 1);
    set.refused(
        "import_entries",
        import(json!({"existing_only": true, "create_type": true})),
    )
    .is("argument_invalid");

    std::fs::write(site.folder().join("prices.csv"), content).unwrap();
    let command = [
        "import",
        "prices.csv",
        "--type",
        "product",
        "--existing-only",
    ];
    assert_eq!(site.cli(&command).pick(&counts), expected);
    site.set_variable("FLUENTCMS_AGENT_KEY", &agent.key);
    let remote = [&command[..], &["--url", &site.server().url]].concat();
    assert_eq!(site.cli(&remote).pick(&counts), expected);
}
