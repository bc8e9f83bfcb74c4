//! `fluentcms import`, as a person, as an agent and through a server.

mod files;

use std::fs;
use std::process::Command;

use crate::support::*;

on_both_databases!(
    a_file_becomes_one_checked_set,
    every_bad_row_is_named_and_nothing_is_stored,
    a_dry_run_stores_nothing,
    confirming_renews_unchanged_values,
    create_type_can_be_run_again,
    a_folder_of_markdown_comes_back_unchanged,
    findings_are_printed,
    an_agent_is_held_to_its_caps,
    an_agent_imports_through_a_server,
    large_files_are_refused,
);

const PRICES: &str = "Key,Title,Price,Colour\nmug,Mug,12.50,red\ncap,Cap,7,blue\n";

fn file(site: &Site, name: &str, content: impl AsRef<[u8]>) {
    let path = site.folder().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn import(site: &Site, name: &str, options: &[&str]) -> Run {
    Run::of(&mut import_command(site, name, options))
}

fn import_as(site: &Site, key: &str, name: &str, options: &[&str]) -> Run {
    Run::of(import_command(site, name, options).env("FLUENTCMS_AGENT_KEY", key))
}

fn import_command(site: &Site, name: &str, options: &[&str]) -> Command {
    let mut command = site.command(&["import", name, "--type", "product", "--key", "Key"]);
    command.args(options).arg("--json");
    command
}

fn tally(result: &Value) -> Value {
    result.pick(&["created", "updated", "unchanged"])
}

fn publish(site: &Site, result: &Value) {
    site.publish(&site.set(result["change_set"]["id"].text()));
}

fn entry(site: &Site, slug: &str, key: &str) -> Value {
    site.call("get_entry", json!({"type": slug, "key": key}))["entry"].take()
}

fn a_file_becomes_one_checked_set(site: &Site) {
    site.seed_shop();
    site.seed(|set| set.create("product", "old", json!({"title": "Old"})));
    file(site, "lists/prices.csv", PRICES);
    let result = import(site, "lists/prices.csv", &[]).done();
    assert_eq!(tally(&result), json!([1, 1, 0]));
    assert_eq!(
        result.pick(&["unmatched_columns", "missing_keys"]),
        json!([["Colour"], ["old"]])
    );
    assert_eq!(
        result["change_set"].pick(&["state", "sources"]),
        json!(["awaiting_review", ["prices.csv"]])
    );
    publish(site, &result);
    let mug = entry(site, "product", "mug");
    assert_eq!(
        mug["values"],
        json!({"title": "Mug", "price": "12.50", "stock": 5})
    );
    assert_eq!(mug["facts"]["price"]["source"], "prices.csv");

    let sets = site.set_count();
    let again = import(site, "lists/prices.csv", &[]).done();
    assert_eq!(
        (tally(&again), &again["change_set"]),
        (json!([0, 0, 2]), &Value::Null)
    );
    assert!(again["message"].text().contains("Nothing changes"));
    assert_eq!(site.set_count(), sets);

    let mapped = import(
        site,
        "lists/prices.csv",
        &["--map", "Colour=code", "--only", "code"],
    )
    .done();
    publish(site, &mapped);
    assert_eq!(entry(site, "product", "cap")["values"]["code"], "blue");
}

fn every_bad_row_is_named_and_nothing_is_stored(site: &Site) {
    site.seed_shop();
    file(
        site,
        "bad.csv",
        "Key,Title,Price\ngood,Good,1\na,A,free\nb,B,-1\nc,,2\ngood,Twice,3\n",
    );
    import(site, "bad.csv", &[])
        .refused()
        .says("line 3")
        .says("line 4")
        .says("line 5")
        .says("line 6");
    assert_eq!(site.set_count(), 1);
}

fn a_dry_run_stores_nothing(site: &Site) {
    file(site, "prices.csv", PRICES);
    let events = site.audit(&[]);
    let result = import(site, "prices.csv", &["--create-type", "--dry-run"]).done();
    assert_eq!(
        (tally(&result), &result["change_set"]),
        (json!([2, 0, 0]), &Value::Null)
    );
    assert!(result["created_type"]["fields"].is_array());
    assert_eq!((site.audit(&[]), site.set_count()), (events, json!(0)));
}

fn confirming_renews_unchanged_values(site: &Site) {
    site.seed_shop();
    file(site, "same.csv", "Key,Price\nmug,10\n");
    let before = entry(site, "product", "mug");
    let result = import(site, "same.csv", &["--confirm"]).done();
    assert_eq!(tally(&result), json!([0, 1, 0]));
    publish(site, &result);
    let after = entry(site, "product", "mug");
    assert_eq!(after["values"], before["values"]);
    assert_ne!(
        after["facts"]["price"]["verified_at"],
        before["facts"]["price"]["verified_at"]
    );
}

fn create_type_can_be_run_again(site: &Site) {
    file(site, "prices.csv", PRICES);
    import(site, "prices.csv", &[])
        .refused()
        .is("content_type_not_found");
    let run = || import(site, "prices.csv", &["--create-type", "--entity"]);
    let first = run().done();
    assert_eq!(
        first["change_set"].pick(&["state", "operation_count"]),
        json!(["awaiting_review", 3])
    );
    let id = first["change_set"]["id"].text();
    let waiting = run().done();
    assert!(
        waiting["change_set"].is_null() && waiting["message"].text().contains(id),
        "{waiting}"
    );
    file(site, "other.csv", PRICES.replace("12.50", "13.50"));
    import(site, "other.csv", &["--create-type"])
        .refused()
        .is("slug_taken")
        .says(id);

    publish(site, &first);
    assert_eq!(tally(&run().done()), json!([0, 0, 2]));
    assert_eq!(
        site.call("get_content_type", json!({"slug": "product"}))["content_type"]["entity"],
        true
    );
    assert_eq!(site.set_count(), 1);
}

fn a_folder_of_markdown_comes_back_unchanged(site: &Site) {
    file(
        site,
        "pages/guides/intro.md",
        "---\ntitle: Intro\n---\nHello  \n*world*\n",
    );
    file(site, "pages/logo.png", [0xff, 0]);
    file(site, "pages/.git/notes.md", "Hidden");
    let result = site.cli(&["import", "pages", "--type", "page", "--create-type"]);
    assert_eq!(tally(&result), json!([1, 0, 0]));
    publish(site, &result);
    assert_eq!(
        entry(site, "page", "guides/intro")["values"].pick(&["title", "body"]),
        json!(["Intro", "Hello  \n*world*\n"])
    );
}

fn findings_are_printed(site: &Site) {
    site.seed_shop();
    file(site, "codes.csv", "Key,Title,Code\na,A,same\nb,B,same\n");
    let printed =
        Run::of(&mut site.command(&["import", "codes.csv", "--type", "product", "--key", "Key"]))
            .printed();
    for expected in [
        "2 created",
        "Not in the file",
        "blocks entries/product/",
        "checks_failed",
    ] {
        assert!(printed.contains(expected), "{printed}");
    }
}

fn an_agent_is_held_to_its_caps(site: &Site) {
    site.seed_shop();
    file(site, "prices.csv", PRICES);
    let small = site.issue_key("small", &["--max-items", "1"]);
    import_as(site, &small, "prices.csv", &[])
        .refused()
        .is("agent_cap_exceeded");
    assert_eq!(
        (
            site.security_events("agent.items_per_change_set_exceeded"),
            site.set_count()
        ),
        (1, json!(1))
    );
    let result = import_as(site, &site.issue_key("bot", &[]), "prices.csv", &[]).done();
    assert_eq!(
        result["change_set"]["initiator"].pick(&["kind", "name"]),
        json!(["agent", "bot"])
    );
}

fn an_agent_imports_through_a_server(site: &Site) {
    let key = site.issue_key("bot", &[]);
    let remote = |name, options: &[&str]| {
        import_as(
            site,
            &key,
            name,
            &[&["--url", &site.server().url], options].concat(),
        )
    };
    file(site, "latin.csv", b"Key,Title,Stock\nmug,Caf\xe9,5\n");
    let options = ["--create-type", "--encoding", "windows-1252"];
    assert_eq!(
        remote("latin.csv", &[&options[..], &["--dry-run"]].concat()).done()["created"],
        1
    );
    assert_eq!(site.set_count(), 0);
    let result = remote("latin.csv", &options).done();
    assert_eq!(
        result["change_set"].pick(&["state", "sources"]),
        json!(["awaiting_review", ["latin.csv"]])
    );
    publish(site, &result);
    assert_eq!(entry(site, "product", "mug")["values"]["title"], "Café");

    assert_eq!(
        remote("latin.csv", &options).done()["change_set"],
        Value::Null
    );
    file(site, "bad.csv", "Key,Stock\nmug,many\n");
    remote("bad.csv", &[]).refused().says("line 2");
    file(site, "large.csv", "x".repeat(5 << 20));
    remote("large.csv", &[])
        .refused()
        .is("request_too_large")
        .says("--url");
    assert_eq!(site.set_count(), 1);
}

fn large_files_are_refused(site: &Site) {
    fs::File::create(site.folder().join("huge.csv"))
        .unwrap()
        .set_len((200 << 20) + 1)
        .unwrap();
    import(site, "huge.csv", &[])
        .refused()
        .is("limit_exceeded")
        .says("200 MB");
    import(site, "absent.csv", &[])
        .refused()
        .is("file_unreadable");
}
