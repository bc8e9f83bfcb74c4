//! What MCP clients see: the greeting, the tool list and protocol errors.

use crate::support::*;

const READ_TOOLS: &[&str] = &[
    "audit_site",
    "check_draft",
    "compile_rule",
    "find_text",
    "get_change_set",
    "get_change_set_checks",
    "get_change_set_diff",
    "get_content_type",
    "get_entry",
    "get_entry_history",
    "get_job",
    "get_my_access",
    "get_schema_document",
    "get_settings",
    "get_where_used",
    "list_change_sets",
    "list_comments",
    "list_content_types",
    "list_entries",
    "list_facts",
    "list_media",
    "list_requests",
    "list_rules",
    "list_translations",
    "search_entries",
];
const WRITE_TOOLS: &[&str] = &[
    "add_comment",
    "answer_request",
    "create_content_type",
    "create_entry",
    "delete_content_type",
    "delete_entry",
    "discard_change_set",
    "import_entries",
    "move_entry",
    "open_change_set",
    "propose_component",
    "propose_rule",
    "remove_operation",
    "reopen_change_set",
    "replace_text",
    "restore_entry",
    "revise_content_type",
    "submit_change_set",
    "update_change_set",
    "update_entries",
    "update_entry",
    "update_media",
    "update_settings",
    "upload_media",
    "withdraw_change_set",
    "write_entries",
];

/// Fails on the JSON Schema constructs that some clients refuse.
fn assert_portable(schema: &Value, place: &str) {
    for keyword in ["$ref", "$defs", "$schema", "oneOf", "anyOf", "allOf"] {
        assert_eq!(schema.get(keyword), None, "{place} has {keyword}");
    }
    assert!(!schema["type"].is_array(), "{place} has several types");
    assert!(
        schema["type"] != "array" || schema["items"].is_object(),
        "{place} has no items"
    );
    assert!(
        schema
            .get("format")
            .is_none_or(|format| format == "date-time"),
        "{place} has a format"
    );
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        assert_portable(property, &format!("{place}.{name}"));
    }
    for inner in ["items", "additionalProperties"]
        .iter()
        .filter_map(|keyword| schema.get(keyword))
    {
        assert_portable(inner, &format!("{place}[]"));
    }
}

fn the_tools_are_exactly_these_and_none_publishes(site: &Site) {
    let tools = site.every_tool();
    assert_eq!(
        site.stdio_agent("stdio").tools(),
        site.agent("http").tools()
    );
    for (read_only, expected) in [(true, READ_TOOLS), (false, WRITE_TOOLS)] {
        let marked = tools
            .list()
            .iter()
            .filter(|tool| tool["annotations"]["readOnlyHint"] == read_only);
        let mut names: Vec<_> = marked.map(|tool| tool["name"].text()).collect();
        names.sort_unstable();
        assert_eq!(names, expected);
    }
    assert_eq!(tools.list().len(), READ_TOOLS.len() + WRITE_TOOLS.len());
}

fn the_list_is_short_and_has_only_what_the_site_can_use(site: &Site) {
    let whole = site.every_tool();
    let bytes = whole.to_string().len();
    assert!(bytes < 48_000, "{bytes}");
    let mut usable = whole.list().to_vec();
    usable.retain(|tool| tool["name"] != "compile_rule");
    assert_eq!(site.agent("bot").tools(), json!(usable));
}

fn every_tool_has_all_four_hints(site: &Site) {
    let destructive = ["discard_change_set", "remove_operation"];
    let not_idempotent = ["compile_rule", "import_entries", "open_change_set"];
    let open_world = [
        "compile_rule",
        "propose_rule",
        "submit_change_set",
        "upload_media",
    ];
    for tool in site.every_tool().list() {
        let name = tool["name"].text();
        let expected = json!({
            "title": tool["title"],
            "readOnlyHint": READ_TOOLS.contains(&name),
            "destructiveHint": destructive.contains(&name),
            "idempotentHint": !not_idempotent.contains(&name),
            "openWorldHint": open_world.contains(&name),
        });
        assert_eq!(tool["annotations"], expected, "{name}");
    }
}

fn a_failed_job_advises_its_agent(site: &Site) {
    site.seed_pages();
    let agent = site.agent_with("narrow", &["--deny-fields", "product.price"]);
    let content = "key,body\nsale,{{product/mug#price}}\n";
    let file = json!({"type": "page", "format": "csv", "key_column": "key", "content": content});
    let queued = agent.open().call("import_entries", file);
    let read_job = || agent.call("get_job", json!({"id": queued["job"]["id"]}))["job"].take();
    eventually("the job fails", || read_job()["state"] == "failed");
    Faults::of(&read_job())
        .is("agent_scope_denied")
        .says("get_my_access");
}

fn every_tool_is_described_in_a_schema_that_all_clients_take(site: &Site) {
    for tool in site.agent("reader").tools().list() {
        let name = tool["name"].text();
        let schema = &tool["inputSchema"];
        assert!(name.len() <= 28, "{name}");
        assert!(
            !tool["title"].text().is_empty() && !tool["description"].text().is_empty(),
            "{name}"
        );
        assert_eq!(tool.get("outputSchema"), None, "{name}");
        assert_eq!(
            schema.pick(&["type", "additionalProperties"]),
            json!(["object", false]),
            "{name}"
        );
        assert_portable(schema, name);
        for (argument, property) in schema["properties"].as_object().unwrap() {
            assert!(
                property["description"]
                    .as_str()
                    .is_some_and(|text| !text.is_empty()),
                "{name}.{argument}"
            );
        }
    }
}

fn older_revisions_are_greeted_with_the_loop(site: &Site) {
    let agent = site.agent("http");
    let instructions = site.stdio_agent("stdio").greeting["instructions"].clone();
    assert!(
        instructions.text().contains("submit_change_set"),
        "{instructions}"
    );
    for revision in ["2025-03-26", "2025-06-18", "2025-11-25"] {
        let client = json!({"name": "tests", "version": "1"});
        let hello = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client});
        let greeting = agent.rpc("initialize", hello)["result"].take();
        assert_eq!(
            greeting.pick(&["protocolVersion", "instructions"]),
            json!([revision, instructions])
        );
    }
}

fn an_unknown_tool_or_resource_is_a_protocol_error(site: &Site) {
    for connection in [&site.agent("http") as &dyn Mcp, &site.stdio_agent("stdio")] {
        let tool = connection.rpc(
            "tools/call",
            json!({"name": "publish_change_set", "arguments": {}}),
        );
        assert!(
            tool["error"]["message"]
                .text()
                .contains("publish_change_set"),
            "{tool}"
        );
        let resource = connection.rpc("resources/read", json!({"uri": "fluentcms://absent"}));
        assert!(resource["error"]["code"].is_i64(), "{resource}");
        let without_arguments = connection.rpc("tools/call", json!({"name": "list_content_types"}));
        assert_eq!(without_arguments["result"]["structuredContent"]["total"], 0);
    }
}

fn the_public_url_settles_hosts_origins_and_links(site: &Site) {
    let key = site.issue_key("writer", &[]);
    let server =
        Server::start(&mut site.command(&["serve", "--public-url", "https://cms.example.com"]));
    let agent = server.connect(&key);
    // Only the headers name other hosts: every request goes to the server above.
    let status = |host, origin| {
        let request = agent
            .post("tools/list", json!({}))
            .bearer_auth(&key)
            .header("Host", host)
            .header("Origin", origin);
        request.send().unwrap().status().as_u16()
    };
    assert_eq!(status("cms.example.com", "https://cms.example.com"), 200);
    assert_eq!(status("cms.example.com", "https://other.example.com"), 403);
    assert_eq!(status("other.example.com", "https://cms.example.com"), 403);
    assert!(
        agent.open().read()["url"]
            .text()
            .starts_with("https://cms.example.com/")
    );
}

on_both_databases!(
    the_tools_are_exactly_these_and_none_publishes,
    the_list_is_short_and_has_only_what_the_site_can_use,
    every_tool_has_all_four_hints,
    a_failed_job_advises_its_agent,
    every_tool_is_described_in_a_schema_that_all_clients_take,
    older_revisions_are_greeted_with_the_loop,
    an_unknown_tool_or_resource_is_a_protocol_error,
    the_public_url_settles_hosts_origins_and_links
);
