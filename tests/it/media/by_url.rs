//! Uploading by URL. Every address here is that of a test's own server.

use std::thread;
use std::time::Duration;

use super::origin::{Origin, open_to};
use crate::support::*;

const TOOL: &str = "upload_media";
const DENIED: &str = "agent_scope_denied";
const LARGEST: usize = 50 << 20;

fn from(key: &str, url: &str) -> Value {
    json!({"key": key, "url": url, "alt": "A pot"})
}

fn in_session(key: &str, url: &str) -> Value {
    let target = json!({"session_id": key, "rationale": "A picture"});
    merged(from(key, url), target)
}

fn picture_for(site: &Site) -> Origin {
    let origin = Origin::with(&png(8, 4));
    open_to(site, &[&origin]);
    origin
}

fn fetcher(site: &Site, name: &str, options: &[&str]) -> Agent {
    site.agent_with(name, &[&["--downloads"], options].concat())
}

fn the_file_is_proposed_with_its_address_as_a_source(site: &Site) {
    let origin = picture_for(site);
    let admin = site.visitor("admin");
    let agent = fetcher(site, "bot", &[]);
    let set = agent.open();
    let url = format!("http://ann:hunter2@{}/a?id=7&token=hunter3", origin.place);
    let arguments = merged(from("pot.png", &url), json!({"sources": ["The brief"]}));
    let written = set.call(TOOL, arguments);
    assert_eq!(
        written["media"].pick(&["content_type", "width", "alt"]),
        json!(["image/png", 8, "A pot"])
    );
    let request = origin.requests().remove(0);
    assert!(
        request.starts_with("GET /a?id=7&token=hunter3 "),
        "{request}"
    );
    assert!(request.contains("Basic YW5uOmh1bnRlcjI="), "{request}");

    let shown = format!("http://{}/a?id=7&token=HIDDEN", origin.place);
    assert_eq!(set.submit().read()["sources"], json!(["The brief", shown]));
    let page = admin.page(&format!("/sets/{}", set.id));
    assert!(page.contains("/a?id=7&amp;token=HIDDEN"));
    let logs = site.audit(&[]).to_string() + &site.server().output();
    for trace in [page, logs, written.to_string()] {
        assert!(!trace.contains("hunter"), "{trace}");
    }

    site.server().refuses(404, "/media/pot.png");
    site.publish(&set);
    let served = site.server().request("/media/pot.png");
    assert_eq!(served.bytes().unwrap(), png(8, 4));
}

fn a_repeat_changes_nothing(site: &Site) {
    let origin = picture_for(site);
    site.seed(|set| set.call(TOOL, upload("old.png", &png(2, 2))));
    let agent = fetcher(
        site,
        "bot",
        &["--max-sets-per-day", "2", "--max-items", "1"],
    );
    let first = agent.call(TOOL, in_session("pot.png", &origin.url()));
    let events = site.audit(&[]);
    assert_eq!(
        agent.call(TOOL, in_session("pot.png", &origin.url())),
        first
    );
    assert_eq!(site.audit(&[]), events);

    let replacing = agent.open();
    replacing.delete("_media", "old.png", 1);
    let first = replacing.call(TOOL, from("old.png", &origin.url()));
    assert_eq!(replacing.call(TOOL, from("old.png", &origin.url())), first);
}

fn the_right_is_read_at_each_call(site: &Site) {
    let origin = picture_for(site);
    let agent = site.agent("bot");
    let stdio = site.stdio(&agent.key);
    let arguments = in_session("pot.png", &origin.url());
    let is_refused = || {
        for caller in [&agent as &dyn Caller, &stdio] {
            let refusal = caller.refused(TOOL, arguments.clone());
            refusal.is(DENIED).at(&["url"]).says("upload by URL");
        }
    };
    is_refused();
    assert!(site.security_events("agent.scope_denied") > 0);
    assert_eq!(origin.requests().len(), 0);

    site.cli(&["agent", "edit", "bot", "--downloads"]);
    stdio.call(TOOL, arguments.clone());
    site.cli(&["agent", "edit", "bot", "--downloads=false"]);
    is_refused();
    assert_eq!(origin.requests().len(), 1);
}

fn a_person_may_and_their_connection_may_not(site: &Site) {
    let origin = picture_for(site);
    let connection = site.connected("Claude", &site.visitor("admin"));
    // No command can do this.
    site.tamper(r#"UPDATE agents SET policy = '{"downloads":true,' || substr(policy, 2)"#);
    site.settle();
    connection
        .refused(TOOL, in_session("pot.png", &origin.url()))
        .is(DENIED)
        .says("A connection may never");
    assert_eq!(origin.requests().len(), 0);

    let written = site.call(TOOL, in_session("pot.png", &origin.url()));
    assert_eq!(written["media"]["width"], 8);
}

fn a_key_that_may_not_write_the_file_sends_nothing(site: &Site) {
    let origin = picture_for(site);
    site.seed_locales();
    let arguments = in_session("pot.png", &origin.url());
    for options in [
        &["--read-only"][..],
        &["--types", "tea"],
        &["--locales", "fr"],
    ] {
        let agent = fetcher(site, options[0].trim_matches('-'), options);
        agent.refused(TOOL, arguments.clone()).is(DENIED);
    }

    let capped = fetcher(
        site,
        "capped",
        &["--max-items", "1", "--max-sets-per-day", "1"],
    );
    let full = capped.open();
    full.call(TOOL, upload("a.png", &png(2, 2)));
    full.refused(TOOL, from("pot.png", &origin.url()))
        .is("agent_cap_exceeded");
    capped.refused(TOOL, arguments).is("agent_cap_exceeded");
    assert_eq!(origin.requests().len(), 0);
}

fn a_write_that_would_be_refused_sends_nothing(site: &Site) {
    let origin = picture_for(site);
    let url = origin.url();
    site.seed(|set| set.call(TOOL, upload("taken.png", &png(2, 2))));
    let agent = fetcher(site, "bot", &[]);
    let set = agent.open();
    let others = site.open().id;
    let submitted = agent.open();
    submitted.call(TOOL, upload("a.png", &png(2, 2)));
    submitted.submit();
    let sources: Vec<String> = (0..500).map(|number| number.to_string()).collect();
    let long = format!("{url}?{}", "a".repeat(8_000));
    let own = merged(from("pot.png", &url), json!({"change_set_id": set.id}));
    for (change, code) in [
        (json!({"key": "taken.png"}), "key_taken"),
        (json!({"key": ""}), "key_invalid"),
        (json!({"alt": "a".repeat(1_001)}), "value_invalid"),
        (json!({"change_set_id": "none"}), "change_set_not_found"),
        (
            json!({"change_set_id": others}),
            "agent_not_change_set_owner",
        ),
        (
            json!({"change_set_id": submitted.id}),
            "change_set_not_open",
        ),
        (json!({"content_base64": "YQ=="}), "argument_invalid"),
        (json!({"url": "pot.png"}), "argument_invalid"),
        (
            json!({"url": url.replace("http", "ftp")}),
            "argument_invalid",
        ),
        (json!({"url": ""}), "argument_missing"),
        (json!({"url": long}), "limit_exceeded"),
    ] {
        agent.refused(TOOL, merged(own.clone(), change)).is(code);
    }
    agent
        .refused(TOOL, merged(own, json!({"sources": sources})))
        .is("limit_exceeded")
        .says("another set");
    set.call("update_media", json!({"key": "taken.png", "alt": "Other"}));
    set.refused(TOOL, from("taken.png", &url)).is("key_taken");
    assert_eq!(origin.requests().len(), 0);
}

fn a_failed_download_says_why_and_stores_nothing(site: &Site) {
    let unlisted = Origin::with(b"Private");
    let onward = format!("302 Found\r\nLocation: {}", unlisted.url());
    let redirecting = Origin::answering(&onward, b"");
    let missing = Origin::answering("404 Not Found", b"No such file");
    let cut = Origin::answering("200 OK\r\nContent-Length: 100", b"The start");
    let empty = Origin::with(b"");
    let page = Origin::answering("200 OK\r\nContent-Type: text/html", b"<p>Sign in");
    let packed = Origin::answering("200 OK\r\nContent-Encoding: gzip", b"\x1f\x8b");
    open_to(
        site,
        &[&redirecting, &missing, &cut, &empty, &page, &packed],
    );
    let agent = fetcher(site, "bot", &[]);
    for (origin, code, cause) in [
        (&unlisted, "outbound_denied", "private address"),
        (&redirecting, "outbound_denied", "private address"),
        (&missing, "file_unreadable", "404"),
        (&cut, "file_unreadable", "Nothing was downloaded"),
        (&empty, "file_invalid", "empty"),
        (&page, "file_invalid", "web page"),
        (&packed, "file_unreadable", "compressed"),
    ] {
        let refusal = agent.refused(TOOL, in_session("pot.png", &origin.url()));
        refusal.is(code).says(cause);
    }
    assert_eq!(unlisted.requests().len(), 0);
    assert_eq!(agent.call("list_change_sets", json!({}))["total"], 0);
}

fn it_may_be_as_large_as_any_file(site: &Site) {
    let largest = Origin::with(&vec![0; LARGEST]);
    let larger = Origin::with(&vec![0; LARGEST + 1]);
    open_to(site, &[&largest, &larger]);
    let set = site.open();
    let written = set.call(TOOL, from("a.bin", &largest.url()));
    assert_eq!(written["media"]["size"], LARGEST);
    set.refused(TOOL, from("b.bin", &larger.url()))
        .is("limit_exceeded")
        .at(&["url"]);
}

/// Waits for so many requests, and sees that no more come.
fn assert_under_way(origin: &Origin, count: usize) {
    eventually("the downloads start", || origin.requests().len() >= count);
    thread::sleep(Duration::from_secs(1));
    assert_eq!(origin.requests().len(), count);
}

fn four_files_are_downloaded_at_once_and_hold_up_no_write(site: &Site) {
    let origin = picture_for(site);
    let names = ["a", "b", "c", "d", "e", "f"];
    let agents = names.map(|name| fetcher(site, name, &[]));
    let arguments = in_session("pot.png", &origin.url());
    origin.hold(true);
    thread::scope(|scope| {
        for agent in &agents {
            scope.spawn(|| agent.call(TOOL, arguments.clone()));
        }
        assert_under_way(&origin, 4);
        agents[0].open().call(TOOL, upload("a.png", &png(2, 2)));
        origin.hold(false);
    });
    assert_eq!(origin.requests().len(), names.len());
}

fn a_call_that_loses_the_right_while_it_waits_sends_nothing(site: &Site) {
    let origin = picture_for(site);
    let agent = fetcher(site, "bot", &[]);
    let call = |key| agent.try_call(TOOL, in_session(key, &origin.url()));
    origin.hold(true);
    thread::scope(|scope| {
        let first = scope.spawn(|| call("a.png"));
        eventually("the first starts", || origin.requests().len() == 1);
        let second = scope.spawn(|| call("b.png"));
        assert_under_way(&origin, 1);
        site.cli(&["agent", "edit", "bot", "--downloads=false"]);
        origin.hold(false);
        first.join().unwrap().unwrap();
        second.join().unwrap().unwrap_err().is(DENIED);
    });
    assert_eq!(origin.requests().len(), 1);
}

on_both_databases!(
    the_file_is_proposed_with_its_address_as_a_source,
    a_repeat_changes_nothing,
    the_right_is_read_at_each_call,
    a_person_may_and_their_connection_may_not,
    a_key_that_may_not_write_the_file_sends_nothing,
    a_write_that_would_be_refused_sends_nothing,
    a_failed_download_says_why_and_stores_nothing,
    it_may_be_as_large_as_any_file,
    four_files_are_downloaded_at_once_and_hold_up_no_write,
    a_call_that_loses_the_right_while_it_waits_sends_nothing
);
