//! Exit statuses, who acts, and the first start.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::support::*;

fn the_exit_status_tells_done_from_refused_from_misused(site: &Site) {
    let plain = |arguments| Run::of(&mut site.command(arguments));
    assert!(plain(&["user", "list"]).printed().contains(EDITOR));
    let refused = plain(&["call", "get_content_type", r#"{"slug": "absent"}"#]);
    assert_eq!((refused.status, refused.stdout.as_str()), (Some(1), ""));
    assert!(refused.stderr.contains("absent"), "{refused:?}");
    for misuse in [
        &["frobnicate"][..],
        &["agent", "add"],
        &["review", "reject", "x"],
        &["user", "list", "--loud"],
    ] {
        assert_eq!(plain(misuse).status, Some(2), "{misuse:?}");
    }
}

fn call_reads_its_arguments_from_stdin(site: &Site) {
    let opened = Run::with_input(
        &mut site.command(&["call", "open_change_set", "-", "--json"]),
        r#"{"rationale": "Piped"}"#,
    )
    .done();
    assert_eq!(opened["change_set"]["rationale"], "Piped");
    assert_eq!(opened["change_set"]["initiator"]["kind"], "person");
    assert_eq!(site.cli(&["call", "list_change_sets"])["total"], 1);
}

fn a_one_off_submit_finishes_its_checks_before_it_exits(site: &Site) {
    let set = site.open();
    set.create_type("category", category());
    set.ask("submit_change_set");
    let log = site.audit(&["--change-set", &set.id]);
    assert_eq!(
        log.list().last().unwrap()["event"],
        "change_set.checks_passed"
    );
}

fn with_two_people_the_actor_must_be_named(site: &Site) {
    let add = [
        "user",
        "add",
        "second@example.com",
        "--name",
        "Second Example",
        "--password-stdin",
        "--json",
    ];
    let added = Run::with_input(&mut site.command(&add), "a made-up passphrase\n").done();
    assert_eq!(added["user"]["email"], "second@example.com");
    assert!(
        !site
            .cli(&["user", "list", "--as", EDITOR])
            .to_string()
            .contains("made-up")
    );
    site.run(&["user", "add", EDITOR, "--as", EDITOR])
        .refused()
        .says(EDITOR);

    let open = |options: &[&str]| {
        let mut call = site.command(&["call", "open_change_set", r#"{"rationale": "Mine"}"#]);
        call.arg("--json").args(options);
        call
    };
    Run::of(&mut open(&[])).refused().says("--as");
    Run::of(&mut open(&["--as", "nobody@example.com"]))
        .refused()
        .says("nobody@example.com");
    for run in [
        Run::of(&mut open(&["--as", "second@example.com"])),
        Run::of(open(&[]).env("FLUENTCMS_AS", "second@example.com")),
    ] {
        assert_eq!(
            run.done()["change_set"]["initiator"]["name"],
            "Second Example"
        );
    }
}

fn an_agents_key_calls_tools_and_nothing_else(site: &Site) {
    let key = site.issue_key("writer", &[]);
    let as_agent = |arguments: &[&str]| {
        Run::of(
            site.command(arguments)
                .arg("--json")
                .env("FLUENTCMS_AGENT_KEY", &key),
        )
    };
    let opened = as_agent(&[
        "call",
        "open_change_set",
        r#"{"rationale": "From a shell"}"#,
    ])
    .done();
    assert_eq!(
        opened["change_set"]["initiator"].pick(&["kind", "name"]),
        json!(["agent", "writer"])
    );

    let set = site.open();
    set.create_type("category", category());
    set.submit();
    as_agent(&["review", "approve", &set.id, "--publish"]).refused();
    as_agent(&["review", "approve", &set.id, "--as", EDITOR]).refused();
    as_agent(&["agent", "add", "accomplice"]).refused();
    as_agent(&["user", "add", "accomplice@example.com"]).refused();
    assert_eq!(set.state(), "awaiting_review");
}

fn call_with_a_url_needs_no_database(site: &Site) {
    site.seed_shop();
    let agent = site.agent("writer");
    let elsewhere = Database::sqlite();
    let remote = |key: &str, arguments| {
        let mut call = elsewhere.command(&[
            "call",
            "get_entry",
            arguments,
            "--url",
            &site.server().url,
            "--json",
        ]);
        Run::of(call.env("FLUENTCMS_AGENT_KEY", key))
    };
    let mug = remote(&agent.key, r#"{"type": "product", "key": "mug"}"#).done();
    assert_eq!(mug["entry"]["values"]["title"], "Mug");
    remote(&agent.key, r#"{"type": "product", "key": "cup"}"#)
        .refused()
        .is("entry_not_found");
    remote("nonsense", "{}").refused().is("key_not_accepted");
    assert_eq!(elsewhere.folder().read_dir().unwrap().count(), 0);
}

fn agent_add_prints_client_settings_with_http_first(site: &Site) {
    let printed = Run::of(&mut site.command(&["agent", "add", "writer"])).printed();
    assert!(
        printed.find("Bearer").unwrap() < printed.find("FLUENTCMS_AGENT_KEY").unwrap(),
        "{printed}"
    );
}

/// The stdio server's settings, which `agent add` prints last.
fn stdio_settings(printed: &str) -> Value {
    let start = printed.rfind("\n{").unwrap();
    let end = printed.rfind('}').unwrap();
    printed[start..=end].parse::<Value>().unwrap()["mcpServers"]["fluentcms"].take()
}

fn call_over_stdio(mcp: &mut Command, tool: &str, arguments: Value) -> Value {
    let client = json!({"name": "tests", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let call = json!({"name": tool, "arguments": arguments});
    mcp.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut process = mcp.spawn().unwrap();
    let mut input = process.stdin.take().unwrap();
    for message in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call}),
    ] {
        writeln!(input, "{message}").unwrap();
    }
    let mut replies = BufReader::new(process.stdout.take().unwrap()).lines();
    let reply = replies.nth(1).unwrap().unwrap();
    drop(input);
    assert!(process.wait().unwrap().success());
    reply.parse::<Value>().unwrap()["result"]["structuredContent"].take()
}

fn a_file_uploaded_with_the_printed_stdio_settings_is_served(site: &Site) {
    site.set_variable("FLUENTCMS_MEDIA", "uploads");
    let url = &site.server().url;
    let mut add = site.command(&["agent", "add", "writer", "--public-url", url]);
    let settings = stdio_settings(&Run::of(&mut add).printed());

    let elsewhere = tempfile::tempdir().unwrap();
    let mut mcp = Command::new(settings["command"].text());
    mcp.args(settings["args"].list().iter().map(Json::text));
    mcp.current_dir(elsewhere.path()).env_clear();
    for (name, value) in settings["env"].as_object().unwrap() {
        mcp.env(name, value.text());
    }
    if !site.url.starts_with("sqlite:") {
        assert_eq!(settings["env"]["FLUENTCMS_DATABASE"], "FILL_IN");
        mcp.env("FLUENTCMS_DATABASE", &site.url);
    }
    let session = json!({"session_id": "notes", "rationale": "Add notes"});
    let file = merged(upload("notes.txt", b"Notes"), session);
    let uploaded = call_over_stdio(&mut mcp, "upload_media", file);
    site.publish(site.set(uploaded["change_set"]["id"].text()).submit());

    let path = uploaded["media"]["url"].text().strip_prefix(url).unwrap();
    assert_eq!(site.server().request(path).text().unwrap(), "Notes");
    assert_eq!(elsewhere.path().read_dir().unwrap().count(), 0);
}

#[test]
fn the_stdio_settings_have_the_model_the_allow_lists_and_s3_without_their_secrets() {
    let stand_in = StandIn::start(|_, _| Answer::new(404, Value::Null));
    let model = format!("{}/v1?key=hush", stand_in.url);
    let proxy = stand_in.url.replace("://", "://user:hush@");
    let plain = [
        ("FLUENTCMS_MEDIA", "s3://bucket/site"),
        ("FLUENTCMS_PUBLIC_URL", "https://cms.example.com"),
        ("FLUENTCMS_MODEL", "local"),
        ("FLUENTCMS_MODEL_API", "anthropic"),
        ("FLUENTCMS_MODEL_TIMEOUT", "9"),
        ("FLUENTCMS_ALLOW_OUTBOUND", ""),
        ("FLUENTCMS_ALLOW_PRIVATE_FETCH", "a.example:80,b.example:81"),
        ("AWS_REGION", "eu-west-1"),
        ("AWS_ENDPOINT", &stand_in.url),
        ("AWS_ALLOW_HTTP", "true"),
    ];
    let secret = [
        ("FLUENTCMS_MODEL_URL", model.as_str()),
        ("FLUENTCMS_MODEL_KEY", "hush"),
        ("AWS_ACCESS_KEY_ID", "hush"),
        ("AWS_SECRET_ACCESS_KEY", "hush"),
        ("AWS_SESSION_TOKEN", "hush"),
        ("https_proxy", &proxy),
    ];
    let database = Database::sqlite();
    let mut add = database.command(&["agent", "add", "writer"]);
    let printed = Run::of(add.envs(plain).envs(secret)).printed();
    let environment = &stdio_settings(&printed)["env"];
    for (name, value) in plain {
        assert_eq!(environment[name], value, "{name}");
    }
    for (name, _) in secret {
        assert_eq!(environment[name], "FILL_IN", "{name}");
    }
    assert!(!printed.contains("hush"), "{printed}");
}

#[test]
fn the_hint_to_add_an_agent_carries_the_servers_media_place_and_public_url() {
    let options = ["--media", "uploads", "--public-url", "https://cms.example"];
    let database = Database::sqlite();
    let server = Server::start(database.command(&["serve"]).args(options));
    let hint = "--media uploads --public-url https://cms.example agent add NAME";
    eventually("the hint is printed", || server.output().contains(hint));
}

#[test]
fn a_public_url_is_only_a_scheme_a_host_and_a_port() {
    let database = Database::sqlite();
    for (url, cause) in [
        ("https://example.com/cms", "under a path"),
        ("https://example.com/?site=1", "a query"),
        ("https://example.com/#top", "a fragment"),
        ("https://user:made-up@example.com", "password"),
    ] {
        let mut serve = database.command(&["serve"]);
        let status = Server::exit_status(serve.env("FLUENTCMS_PUBLIC_URL", url));
        assert_eq!(status, Some(2), "{url}");
        let refused = database.run(&["user", "list", "--public-url", url]);
        Faults::of(&refused.stdout.parse().unwrap())
            .is("usage")
            .says(cause)
            .says("such as https://example.com\n");
    }
    assert_eq!(database.folder().read_dir().unwrap().count(), 0);
    database.cli(&["user", "list", "--public-url", "https://example.com:8443/"]);
}

fn first_starts_at_the_same_moment_make_one_site(database: &Database) {
    let servers = race(4, |_| Server::start(&mut database.command(&["serve"])));
    database.cli(&["user", "add", EDITOR]);
    let added = database.cli(&["agent", "add", "writer"]);
    for server in &servers {
        assert_eq!(server.connect(added["key"].text()).status(), 200);
    }
}

#[test]
fn the_default_database_is_made_on_first_use_and_the_flag_overrides_the_environment() {
    let database = Database::sqlite();
    Run::of(
        database
            .command(&["user", "add", EDITOR])
            .env_remove("FLUENTCMS_DATABASE"),
    )
    .printed();
    let people = database.cli(&[
        "user",
        "list",
        "--database",
        "sqlite://fluentcms-data/site.db",
    ]);
    assert_eq!(people["items"].pluck("email"), json!([EDITOR]));
}

on_both_databases!(
    the_exit_status_tells_done_from_refused_from_misused,
    call_reads_its_arguments_from_stdin,
    a_one_off_submit_finishes_its_checks_before_it_exits,
    with_two_people_the_actor_must_be_named,
    an_agents_key_calls_tools_and_nothing_else,
    call_with_a_url_needs_no_database,
    agent_add_prints_client_settings_with_http_first,
    a_file_uploaded_with_the_printed_stdio_settings_is_served,
    first_starts_at_the_same_moment_make_one_site
);
