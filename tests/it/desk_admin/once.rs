//! A form acts once, however often and wherever it is sent.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::{location, refusal};
use crate::support::*;

fn secret_in(page: &str) -> Option<&str> {
    let (_, rest) = page.split_once("<pre>")?;
    rest.split("</pre>").next()
}

fn new_agent(name: &str) -> [(&str, &str); 7] {
    [
        ("once", "a page"),
        ("action", "add"),
        ("name", name),
        ("items", "10"),
        ("sets", "10"),
        ("calls", "100"),
        ("tokens", "0"),
    ]
}

fn a_form_sent_to_two_servers_at_once_acts_once(site: &Site) {
    let admin = site.visitor("admin");
    let other = site.another_server();
    let tabs = [admin.at(site.server()), admin.at(&other)];
    let send = |runner: usize| location(tabs[runner % 2].post("/agents", &new_agent("bot")));
    let receipts = race(8, send);
    assert!(receipts.iter().all(|receipt| *receipt == receipts[0]));
    assert_eq!(site.security_events("agent.key_issued"), 1);

    let pages = tabs.map(|tab| tab.page(&receipts[0]));
    let key = secret_in(&pages[0]).unwrap();
    assert_eq!(secret_in(&pages[1]), Some(key));
    other.connect(key).call("get_my_access", json!({}));
}

fn a_refused_form_can_be_sent_again(site: &Site) {
    let admin = site.visitor("admin");
    let form = [("once", "a page"), ("action", "add"), ("name", "site")];
    site.token("site", &[]);
    refusal(admin.post("/tokens", &form));
    site.cli(&["token", "revoke", "site"]);
    location(admin.post("/tokens", &form));
    assert_eq!(site.security_events("token.issued"), 2);
}

/// The server may or may not have begun when the line drops. Either way there is one agent.
fn a_hang_up_loses_no_key(site: &Site) {
    let admin = site.visitor("admin");
    let address = site.server().url.strip_prefix("http://").unwrap();
    for wait in 0..12 {
        let name = format!("bot-{wait}");
        let form = new_agent(&name);
        let body = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(form)
            .finish();
        let request = format!(
            "POST /agents HTTP/1.1\r\nHost: {address}\r\nCookie: {}\r\n\
             Sec-Fetch-Site: same-origin\r\nContent-Length: {}\r\n\
             Content-Type: application/x-www-form-urlencoded\r\n\r\n{body}",
            admin.cookie(),
            body.len()
        );
        let mut line = TcpStream::connect(address).unwrap();
        line.write_all(request.as_bytes()).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(wait * 2));
        drop(line);

        let page = admin.page(&location(admin.post("/agents", &form)));
        let agent = site.server().connect(secret_in(&page).unwrap());
        agent.call("get_my_access", json!({}));
    }
    assert_eq!(site.security_events("agent.key_issued"), 12);
}

fn a_secret_is_shown_to_its_session_alone_and_stored_sealed(site: &Site) {
    let admin = site.visitor("admin");
    let elsewhere = Visitor::signed_in(site.server(), "admin@example.com");
    let token = [("once", "a page"), ("action", "add"), ("name", "site")];
    let invitation = [
        ("once", "a page"),
        ("action", "add"),
        ("email", "new@example.com"),
        ("role", "author"),
    ];
    let mut secrets = vec![admin.cookie().split_once('=').unwrap().1.to_owned()];
    for (path, form) in [
        ("/agents", &new_agent("bot")[..]),
        ("/tokens", &token),
        ("/people", &invitation),
    ] {
        let receipt = location(admin.post(path, form));
        assert_eq!(secret_in(&elsewhere.page(&receipt)), None);
        let page = admin.page(&receipt);
        let secret = secret_in(&page).unwrap().rsplit('/').next().unwrap();
        secrets.push(secret.to_owned());
    }

    // A backup holds every table.
    let backup = admin.post("/backup", &[]).bytes().unwrap();
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(backup)).unwrap();
    let mut stored = String::new();
    for index in 0..archive.len() {
        let mut member = archive.by_index(index).unwrap();
        member.read_to_string(&mut stored).unwrap();
    }
    assert_eq!(stored.matches(r#""sent_at":"#).count(), 3);
    for secret in secrets {
        let in_hex: String = secret.bytes().map(|byte| format!("{byte:02x}")).collect();
        assert!(!stored.contains(&secret) && !stored.contains(&in_hex));
    }
}

fn a_form_is_forgotten_after_a_day(site: &Site) {
    let admin = site.visitor("admin");
    let receipt = location(admin.post("/agents", &new_agent("first")));
    site.tamper("UPDATE sent_forms SET sent_at = sent_at - 90000000000");
    location(admin.post("/agents", &new_agent("second")));
    assert_eq!(secret_in(&admin.page(&receipt)), None);
}

on_both_databases!(
    a_form_sent_to_two_servers_at_once_acts_once,
    a_refused_form_can_be_sent_again,
    a_hang_up_loses_no_key,
    a_secret_is_shown_to_its_session_alone_and_stored_sealed,
    a_form_is_forgotten_after_a_day
);
