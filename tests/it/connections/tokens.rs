//! Tokens: short-lived, rotating, revocable and stored only as hashes.

use std::fs::File;
use std::io::read_to_string;

use super::{assert_logged, let_trust_lapse, names};
use crate::support::*;

fn pass_the_grace(site: &Site) {
    site.tamper("UPDATE oauth_tokens SET rotated_at = rotated_at - 31000000");
}

fn clients_may_race_on_refresh_across_servers(site: &Site) {
    let servers = [site.server(), &site.another_server()];
    let client = servers[0].assistant("Claude");
    let first = client.connect(&site.visitor("author"));
    let winners = race(6, |turn| {
        let there = servers[turn % 2].assistant_as(&client.client_id, CALLBACK);
        there.refresh(first.refresh()).unwrap()
    });
    // The client keeps whichever answer came last, and comes back an hour later.
    pass_the_grace(site);
    for tokens in &winners {
        assert_ne!(tokens.refresh(), first.refresh());
        assert_eq!(servers[1].connect(tokens.access()).status(), 200);
        client.refresh(tokens.refresh()).unwrap();
    }
    assert_eq!(names(site), json!(["Claude, for author@example.com"]));
}

fn a_refresh_token_that_comes_after_its_grace_ends_the_connection(site: &Site) {
    let client = site.server().assistant("Claude");
    let first = client.connect(&site.visitor("author"));
    client.refresh(first.refresh()).unwrap();
    // Using it within the grace does not start the grace again.
    site.tamper("UPDATE oauth_tokens SET rotated_at = rotated_at - 15000000");
    let second = client.refresh(first.refresh()).unwrap();
    site.tamper("UPDATE oauth_tokens SET rotated_at = rotated_at - 16000000");

    assert_eq!(
        client.refresh(first.refresh()).unwrap_err(),
        "invalid_grant"
    );
    assert_eq!(site.server().connect(second.access()).status(), 401);
    assert_eq!(
        client.refresh(second.refresh()).unwrap_err(),
        "invalid_grant"
    );
    assert_eq!(site.security_events("connection.ended"), 1);
    assert_logged(site, &["refresh token was used already", "was revoked"]);
}

fn a_token_opens_only_what_it_is_for(site: &Site) {
    let server = site.server();
    let client = server.assistant("Claude");
    let other = server.assistant("Other");
    let tokens = client.connect(&site.visitor("author"));
    assert_eq!(server.connect(tokens.refresh()).status(), 401);
    assert_eq!(
        server.connect(&format!("{}0", tokens.access())).status(),
        401
    );
    assert_eq!(
        client.refresh(tokens.access()).unwrap_err(),
        "invalid_grant"
    );
    assert_eq!(
        other.refresh(tokens.refresh()).unwrap_err(),
        "invalid_grant"
    );
    let revoking = other.post("revoke", &[("token", tokens.access())]);
    assert_eq!(revoking.unwrap_err(), "invalid_grant");
    assert_eq!(server.get_as(tokens.access(), "/api/v1/entries/any").0, 401);
    let bearer = format!("Bearer {}", tokens.access());
    let desk = server.request_with("/sets", &[("Authorization", &bearer)]);
    assert_eq!(desk.status(), 303);
    assert_logged(
        site,
        &["token is unknown", "not a refresh token", "another client"],
    );
    client.refresh(tokens.refresh()).unwrap();
}

fn tokens_expire_and_a_refreshed_one_goes_on_with_the_same_set(site: &Site) {
    site.seed_shop();
    let client = site.server().assistant("Claude");
    let first = client.connect(&site.visitor("author"));
    let earlier = site.server().connect(first.access());
    let set = earlier.open();
    set.update("product", "mug", 1, json!({"stock": 4}));

    site.tamper("UPDATE oauth_tokens SET expires_at = expires_at - 3600000000");
    let_trust_lapse();
    assert_eq!(earlier.status(), 401);
    assert_logged(site, &["token has expired"]);
    let second = client.refresh(first.refresh()).unwrap();
    site.server().connect(second.access()).set(&set.id).submit();
    // A running import and a waiting set know their agent by this.
    let events = site.audit(&["--change-set", &set.id]);
    let credentials = ["change_set.opened", "change_set.submitted"]
        .map(|name| events.find("event", name)["details"]["credential"].text());
    assert_eq!(credentials[0], credentials[1]);

    // Thirty days pass.
    site.tamper("UPDATE oauth_tokens SET expires_at = expires_at - 2592000000000");
    assert_eq!(
        client.refresh(second.refresh()).unwrap_err(),
        "invalid_grant"
    );
}

fn a_client_that_refreshes_in_a_loop_is_told_to_wait(site: &Site) {
    let client = site.server().assistant("Claude");
    let tokens = client.connect(&site.visitor("author"));
    site.tamper(
        "WITH RECURSIVE counted(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < 59)
         INSERT INTO oauth_tokens
         SELECT site_id, 'made up ' || n, TRUE, agent_id, family, FALSE, created_at, expires_at,
             created_at FROM counted, oauth_tokens WHERE is_refresh",
    );
    assert_eq!(
        client.refresh(tokens.refresh()).unwrap_err(),
        "temporarily_unavailable"
    );
    site.tamper("UPDATE oauth_tokens SET created_at = created_at - 60000000");
    client.refresh(tokens.refresh()).unwrap();
}

fn signing_out_on_one_computer_leaves_the_other(site: &Site) {
    let person = site.visitor("author");
    let client = site.server().assistant("Claude");
    let laptop = client.connect(&person);
    let desktop = client.connect(&person);
    for token in [laptop.access(), laptop.refresh(), "never issued"] {
        client.post("revoke", &[("token", token)]).unwrap();
    }
    assert_eq!(
        client.refresh(laptop.refresh()).unwrap_err(),
        "invalid_grant"
    );
    assert_eq!(site.server().connect(laptop.access()).status(), 401);
    assert_eq!(site.server().connect(desktop.access()).status(), 200);
    assert_eq!(site.security_events("connection.tokens_revoked"), 1);

    client
        .post("revoke", &[("token", desktop.refresh())])
        .unwrap();
    assert_eq!(names(site), json!([]));
}

fn a_backup_keeps_connections_and_holds_no_secret(site: &Site) {
    let client = site.server().assistant("Claude");
    let code = client.code(&site.visitor("author"), &[("propose", "on")]);
    let tokens = client.exchange(&code, &[]).unwrap();
    site.cli(&["connection", "allow", "--max-items", "7"]);
    let path = site.folder().join("site.backup");
    let file = path.to_str().unwrap();
    site.cli(&["backup", file]);

    let mut everything = site.server().output();
    let mut archive = zip::ZipArchive::new(File::open(file).unwrap()).unwrap();
    for index in 0..archive.len() {
        everything += &read_to_string(archive.by_index(index).unwrap()).unwrap();
    }
    for secret in [&code, tokens.access(), tokens.refresh()] {
        assert!(!everything.contains(secret));
    }

    let copy = Database::sqlite();
    copy.cli(&["restore", file]);
    for command in ["list", "rules"] {
        assert_eq!(
            copy.cli(&["connection", command]),
            site.cli(&["connection", command])
        );
    }
    let server = Server::start(&mut copy.command(&["serve"]));
    let there = server.assistant_as(&client.client_id, CALLBACK);
    let refreshed = there.refresh(tokens.refresh()).unwrap();
    assert_eq!(refreshed.0["scope"], "read propose");
}

on_both_databases!(
    clients_may_race_on_refresh_across_servers,
    a_refresh_token_that_comes_after_its_grace_ends_the_connection,
    a_token_opens_only_what_it_is_for,
    tokens_expire_and_a_refreshed_one_goes_on_with_the_same_set,
    a_client_that_refreshes_in_a_loop_is_told_to_wait,
    signing_out_on_one_computer_leaves_the_other,
    a_backup_keeps_connections_and_holds_no_secret,
);
