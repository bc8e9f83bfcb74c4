//! Giving, showing and ending the right to upload by URL. `media/by_url.rs` uses it.

use crate::support::*;

const TICKED: &str = r#"name="downloads" value="on" checked"#;

fn has_right(database: &Database, name: &str) -> bool {
    database.cli(&["agent", "list"])["items"].find("name", name)["downloads"] == true
}

fn it_is_off_until_it_is_given_and_each_change_is_audited(site: &Site) {
    let plain = site.agent("plain");
    let fetcher = site.agent_with("fetcher", &["--downloads"]);
    let told = |agent: &Agent| agent.call("get_my_access", json!({}))["scopes"]["downloads"].take();
    assert_eq!([told(&plain), told(&fetcher)], [Value::Null, json!(true)]);
    let listed = Run::of(&mut site.command(&["agent", "list"])).printed();
    assert_eq!(listed.matches("downloads from URLs").count(), 1, "{listed}");

    site.cli(&["agent", "edit", "plain", "--downloads"]);
    site.cli(&["agent", "edit", "fetcher", "--downloads=false"]);
    assert!(has_right(site, "plain") && !has_right(site, "fetcher"));
    let mut issued = Vec::new();
    let mut edited = Vec::new();
    for event in site.audit(&["--security"]).list() {
        let details = &event["details"];
        match event["event"].text() {
            "agent.key_issued" => issued.push(details["policy"]["scopes"]["downloads"] == true),
            "agent.edited" => edited.push(details["changes"].clone()),
            _ => {}
        }
    }
    assert_eq!(issued, [false, true]);
    let change = |after: bool| json!({"scopes.downloads": {"before": !after, "after": after}});
    assert_eq!(edited, [change(true), change(false)]);
}

fn it_outlasts_other_edits_a_new_key_and_a_backup(site: &Site) {
    site.issue_key("plain", &[]);
    site.issue_key("fetcher", &["--downloads"]);
    site.cli(&["agent", "edit", "fetcher", "--max-items", "7"]);
    site.cli(&["agent", "rotate", "fetcher"]);
    site.cli(&["backup", "site.zip"]);
    let copy = Database::sqlite();
    copy.cli(&["restore", site.folder().join("site.zip").to_str().unwrap()]);
    assert!(has_right(&copy, "fetcher") && !has_right(&copy, "plain"));
}

fn the_desk_gives_and_ends_it(site: &Site) {
    let admin = site.visitor("admin");
    let send = |more: &[(&str, &str)]| {
        let caps = [
            ("items", "5"),
            ("sets", "5"),
            ("calls", "5"),
            ("tokens", "5"),
        ];
        admin.post("/agents", &[&caps, more].concat())
    };
    assert!(!admin.page("/agents").contains(TICKED));
    send(&[("action", "add"), ("name", "bot"), ("downloads", "on")]);
    assert!(has_right(site, "bot"));
    let page = admin.page("/agents?edit=bot");
    assert!(page.contains(TICKED) && page.contains("downloads from URLs"));
    send(&[("action", "edit"), ("about", "bot")]);
    assert!(!has_right(site, "bot"));

    // A page from before that neither gives it back, nor shows it as given.
    let shown = attribute_after(&page, r#"name="shown" value=""#);
    let edit = [("action", "edit"), ("about", "bot"), ("downloads", "on")];
    let again = send(&[&edit[..], &[("shown", &shown)]].concat());
    let again = again.text().unwrap();
    assert!(again.contains("Someone has changed these limits") && !again.contains(TICKED));
    assert!(!has_right(site, "bot"));
    send(&edit);
    assert!(has_right(site, "bot"));
}

fn no_connection_can_be_given_it(site: &Site) {
    let admin = site.visitor("admin");
    let ticked = [("propose", "on"), ("downloads", "on")];
    let assistant = site.server().assistant("Claude");
    let tokens = assistant.connect_with(&admin, &ticked);
    let connection = site.server().connect(tokens.access());
    let access = connection.call("get_my_access", json!({}));
    assert_eq!(access["scopes"].get("downloads"), None);

    let name = access["agent"]["name"].text();
    site.run(&["agent", "edit", name, "--downloads"])
        .refused()
        .says("is a connection");
    let allowing = site.run(&["connection", "allow", "--downloads"]);
    assert_eq!(allowing.status, Some(2), "{allowing:?}");
    assert!(!admin.page("/connections").contains(r#"name="downloads""#));
}

on_both_databases!(
    it_is_off_until_it_is_given_and_each_change_is_audited,
    it_outlasts_other_edits_a_new_key_and_a_backup,
    the_desk_gives_and_ends_it,
    no_connection_can_be_given_it
);
