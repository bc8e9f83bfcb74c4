//! Keys: issued once, stored hashed, expiring, and withdrawn from running processes.

mod downloads;

use std::{fs, thread};

use jiff::{SignedDuration, Timestamp};

use crate::support::*;

fn a_request_without_a_valid_key_gets_401(site: &Site) {
    let agent = site.agent("writer");
    assert_eq!(agent.status(), 200);
    assert_eq!(
        agent.post("tools/list", json!({})).send().unwrap().status(),
        401
    );
    for wrong in [
        "nonsense",
        &agent.key[..agent.key.len() - 1],
        &format!("{}x", agent.key),
    ] {
        assert_eq!(site.server().connect(wrong).status(), 401, "{wrong}");
    }
    let in_the_url = Agent {
        endpoint: format!("{}?key={}", agent.endpoint, agent.key),
        key: String::new(),
    };
    assert_eq!(
        in_the_url
            .post("tools/list", json!({}))
            .send()
            .unwrap()
            .status(),
        401
    );
}

fn the_shell_and_stdio_refuse_a_bad_key(site: &Site) {
    let with_bad_key = |arguments| {
        Run::of(
            site.command(arguments)
                .env("FLUENTCMS_AGENT_KEY", "nonsense"),
        )
    };
    with_bad_key(&["call", "list_content_types", "--json"])
        .refused()
        .is("key_not_accepted");
    let stdio = with_bad_key(&["mcp"]);
    assert_eq!((stdio.status, stdio.stdout.as_str()), (Some(1), ""));

    let keyless = Run::of(&mut site.command(&["mcp"]));
    assert_ne!(keyless.status, Some(0));
    assert!(
        keyless.stderr.contains("FLUENTCMS_AGENT_KEY"),
        "{keyless:?}"
    );
}

fn a_key_is_shown_once_and_kept_nowhere(site: &Site) {
    let agent = site.agent("writer");
    assert_ne!(agent.key, site.issue_key("other", &[]));
    agent.open().create_type("category", category());

    let mut traces = vec![site.server().output()];
    for list in [["agent", "list"], ["audit", "list"], ["audit", "calls"]] {
        traces.push(site.cli(&list).to_string());
    }
    // On SQLite these are the database and its write-ahead log.
    for file in fs::read_dir(site.folder()).unwrap() {
        if let Ok(bytes) = fs::read(file.unwrap().path()) {
            traces.push(String::from_utf8_lossy(&bytes).into_owned());
        }
    }

    let secret_end = &agent.key[agent.key.len() - 16..];
    assert_eq!(
        traces.iter().position(|trace| trace.contains(secret_end)),
        None
    );
    assert_eq!(site.security_events("agent.key_issued"), 2);
}

fn a_new_key_works_at_once_in_a_running_server(site: &Site) {
    assert_eq!(site.agent("first").status(), 200);
    assert_eq!(site.agent("second").status(), 200);
}

fn revoking_reaches_running_processes(site: &Site) {
    let agent = site.agent("writer");
    let bystander = site.agent("bystander");
    let stdio = site.stdio(&agent.key);
    assert_eq!(agent.status(), 200);
    stdio.call("list_content_types", json!({}));

    site.cli(&["agent", "revoke", "writer"]);
    // A write decides under the site's lock, so it gets no grace at all.
    stdio
        .refused("open_change_set", json!({"rationale": "Too late"}))
        .is("key_not_accepted");
    site.settle();
    stdio
        .refused("list_content_types", json!({}))
        .is("key_not_accepted");
    assert_eq!((agent.status(), bystander.status()), (401, 200));
    assert_eq!(site.security_events("agent.key_revoked"), 1);
}

fn rotating_replaces_the_key_and_keeps_the_agents_sets(site: &Site) {
    let old = site.agent("writer");
    let id = old.open().id;
    let new = site
        .server()
        .connect(site.cli(&["agent", "rotate", "writer"])["key"].text());
    site.settle();
    assert_eq!((old.status(), new.status()), (401, 200));
    assert_eq!(
        new.set(&id).create_type("category", category())["version"],
        1
    );
}

fn a_key_stops_working_when_it_expires(site: &Site) {
    site.server();
    let expiry = Timestamp::from_second(Timestamp::now().as_second() + 4).unwrap();
    let agent = site.agent_with("brief", &["--expires", &expiry.to_string()]);
    assert_eq!(agent.status(), 200);
    let time_left = Timestamp::now().duration_until(expiry);
    thread::sleep(time_left.max(SignedDuration::ZERO).unsigned_abs() + PROPAGATION);
    assert_eq!(agent.status(), 401);
}

fn agents_need_a_free_name_and_a_future_expiry(site: &Site) {
    site.issue_key("writer", &["--expires", "2999-01-01"]);
    site.run(&["agent", "add", "writer"])
        .refused()
        .says("writer");
    site.run(&["agent", "revoke", "nobody"])
        .refused()
        .says("nobody");
    assert_ne!(
        site.run(&["agent", "add", "late", "--expires", "2001-01-01"])
            .status,
        Some(0)
    );
    assert_eq!(
        site.cli(&["agent", "list"])["items"].pluck("name"),
        json!(["writer"])
    );
}

on_both_databases!(
    a_request_without_a_valid_key_gets_401,
    the_shell_and_stdio_refuse_a_bad_key,
    a_key_is_shown_once_and_kept_nowhere,
    a_new_key_works_at_once_in_a_running_server,
    revoking_reaches_running_processes,
    rotating_replaces_the_key_and_keeps_the_agents_sets,
    a_key_stops_working_when_it_expires,
    agents_need_a_free_name_and_a_future_expiry
);
