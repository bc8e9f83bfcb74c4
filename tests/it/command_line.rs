//! Exit statuses, who acts, and the first start.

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
        site.command(
            &[
                &[
                    "call",
                    "open_change_set",
                    r#"{"rationale": "Mine"}"#,
                    "--json",
                ],
                options,
            ]
            .concat(),
        )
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
    assert_eq!(
        remote(&agent.key, r#"{"type": "product", "key": "mug"}"#).done()["entry"]["values"]["title"],
        "Mug"
    );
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
    first_starts_at_the_same_moment_make_one_site
);
