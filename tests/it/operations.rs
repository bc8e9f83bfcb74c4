//! What a host relies on: logs, metrics, health, shutdown and a proxy in front.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::support::*;

fn requests_are_counted_and_logged_as_json_without_secrets(site: &Site) {
    site.seed_shop();
    let key = site.issue_key("writer", &[]);
    let server =
        Server::start(&mut site.command(&["serve", "--log-format", "json", "--log-level", "info"]));
    server.delivered("product", "mug");
    server.connect(&key).open();
    server.request("/welcome/hush");
    let metrics = server.request("/metrics").text().unwrap();
    for line in [
        r#"fluentcms_http_requests_total{area="delivery",status="2xx"} 1"#,
        "fluentcms_site_revision 1",
    ] {
        assert!(metrics.lines().any(|each| each == line), "{metrics}");
    }
    let output = server.output();
    let logged: Value = output
        .lines()
        .filter_map(|line| line.parse::<Value>().ok())
        .collect();
    assert_eq!(
        logged.find("route", "/mcp").pick(&["method", "status"]),
        json!(["POST", 200])
    );
    assert!(
        !output.contains(&key) && !output.contains("hush"),
        "{output}"
    );
}

fn health_tells_the_truth_while_delivery_goes_on(site: &Site) {
    site.seed_shop();
    let server = site.server();
    site.tamper("ALTER TABLE sites RENAME TO lost");
    eventually("health fails", || server.get("/health").0 == 503);
    assert_eq!(server.delivered("product", "mug")["version"], 1);
    site.tamper("ALTER TABLE lost RENAME TO sites");
    eventually("health returns", || server.get("/health").0 == 200);
}

#[cfg(unix)]
#[test]
fn a_request_in_flight_is_answered_before_the_server_stops() {
    let site = Site::from(Database::sqlite());
    let key = site.issue_key("writer", &[]);
    let mut server = site.another_server();
    let call = json!({"name": "open_change_set", "arguments": {"rationale": "At the last moment"}});
    let body =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}).to_string();
    let address = server.url.replace("http://", "");
    let mut stream = TcpStream::connect(&address).unwrap();
    let headers = format!(
        "Authorization: Bearer {key}\r\nContent-Type: application/json\r\nExpect: 100-continue"
    );
    write!(
        stream,
        "POST /mcp HTTP/1.1\r\nHost: {address}\r\n{headers}\r\nContent-Length: {}\r\n\r\n",
        body.len()
    )
    .unwrap();
    stream.read_exact(&mut [0; 12]).unwrap();

    server.signal("TERM");
    eventually("it stops listening", || {
        TcpStream::connect(&address).is_err()
    });
    stream.write_all(body.as_bytes()).unwrap();
    assert!(
        std::io::read_to_string(stream)
            .unwrap()
            .contains("At the last moment")
    );
    assert_eq!(server.wait(), Some(0));
}

fn behind_a_tls_proxy_links_cookies_and_hosts_follow_the_public_url(site: &Site) {
    site.visitor("author");
    let key = site.issue_key("writer", &[]);
    let server =
        Server::start(&mut site.command(&["serve", "--public-url", "https://cms.example"]));
    let sign_in = |origin: &str| {
        let form = Visitor::stranger(&server).form(
            "/sign-in",
            &[("email", "author@example.com"), ("password", PASSWORD)],
        );
        form.header("Host", "cms.example")
            .header("Origin", origin)
            .send()
            .unwrap()
    };
    assert_eq!(sign_in("http://cms.example").status(), 403);
    let cookie = sign_in("https://cms.example").headers()["set-cookie"]
        .to_str()
        .unwrap()
        .to_owned();
    assert!(
        ["__Host-", "Secure", "HttpOnly", "SameSite=Lax"]
            .iter()
            .all(|part| cookie.contains(part)),
        "{cookie}"
    );

    let agent = server.connect(&key);
    assert!(
        agent.open().read()["url"]
            .text()
            .starts_with("https://cms.example/sets/")
    );
    let status = |host| {
        agent
            .post("tools/list", json!({}))
            .bearer_auth(&key)
            .header("Host", host)
            .send()
            .unwrap()
            .status()
    };
    assert_eq!(["cms.example", "other.example"].map(status), [200, 403]);
}

fn a_database_of_a_newer_release_is_refused_untouched(site: &Site) {
    site.tamper("INSERT INTO migrations (site_id, number) VALUES (1, 999)");
    site.run(&["user", "add", "second@example.com"])
        .refused()
        .is("database_unavailable")
        .says("newer release");
    assert_eq!(Server::exit_status(&mut site.command(&["serve"])), Some(1));
    site.tamper("DELETE FROM migrations WHERE number = 999");
    assert_eq!(
        site.audit(&[]).pluck("event"),
        json!(["user.added", "user.link_issued"])
    );
}

/// Unoptimised, an upload needs 1 MiB of stack, and some steps of a review over 1.5 MiB.
#[test]
fn the_server_does_not_count_on_a_threads_default_stack() {
    let site = Site::from(Database::sqlite());
    let key = site.issue_key("writer", &[]);
    let half_a_mib = (512 << 10).to_string();
    let server = Server::start(site.command(&["serve"]).env("RUST_MIN_STACK", half_a_mib));
    let writer = server.connect(&key);
    let written = writer
        .open()
        .call("upload_media", upload("pot.png", &png(8, 4)));
    assert_eq!(written["media"]["width"], 8);
}

on_both_databases!(
    requests_are_counted_and_logged_as_json_without_secrets,
    health_tells_the_truth_while_delivery_goes_on,
    behind_a_tls_proxy_links_cookies_and_hosts_follow_the_public_url,
    a_database_of_a_newer_release_is_refused_untouched
);
