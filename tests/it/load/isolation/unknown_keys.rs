//! A flood of made-up keys and tokens.

use std::time::Instant;

use crate::support::*;

on_both_databases!(new_keys_work_at_once_among_unknown_ones);

/// As a delivery token, an agent's key or a connection's token, by its number.
fn is_refused(server: &Server, number: usize) -> bool {
    let status = match number % 3 {
        0 => {
            server
                .get_as(&format!("made-up-{number}"), "/api/v1/schema")
                .0
        }
        1 => server.connect(&format!("fcms_{number}")).status(),
        _ => server.connect(&format!("fcms_at_{number}")).status(),
    };
    status == 401
}

fn new_keys_work_at_once_among_unknown_ones(site: &Site) {
    let server = site.server();
    let key = site.issue_key("new", &[]);
    assert!(is_refused(server, 1));
    assert_eq!(server.connect(&key).status(), 200);

    let token = site.token("new", &[]);
    assert!(is_refused(server, 0));
    assert_eq!(server.get_as(&token, "/api/v1/schema").0, 200);
}

#[test]
fn unknown_keys_share_their_reads_of_the_database() {
    const CLIENTS: usize = 30;
    const ROUNDS: usize = 10;
    on_postgres(|database| {
        let site = Site::from(database);
        let relay = Relay::to(&site.url);
        let server = Server::start(&mut site.command(&["serve", "--database", &relay.url]));
        assert!((0..3).all(|number| is_refused(&server, number)));

        let before = relay.statements();
        let started = Instant::now();
        race(CLIENTS, |client| {
            for round in 0..ROUNDS {
                assert!(is_refused(&server, client * ROUNDS + round));
            }
        });
        let statements = relay.statements() - before;
        // Twenty batches and five polls a second, and a first read for each client after a pause.
        let allowed = 25.0 * started.elapsed().as_secs_f64() + 3.0 * CLIENTS as f64;
        assert!((statements as f64) < allowed, "{statements} statements");
    });
}
