//! Assistants that people connect over OAuth.

mod clients;
mod codes;
mod limits;
mod sponsors;
mod tokens;

use crate::support::*;

/// The causes of the refusals in the audit log, oldest first.
fn refusals(site: &Site) -> Vec<String> {
    let mut causes = Vec::new();
    for event in site.audit(&["--security"]).list() {
        if event["event"] == "connection.refused" {
            causes.push(event["details"]["message"].text().to_owned());
        }
    }
    causes
}

#[track_caller]
fn assert_logged(site: &Site, words: &[&str]) {
    let causes = refusals(site);
    for wanted in words {
        let is_logged = causes.iter().any(|cause| cause.contains(wanted));
        assert!(is_logged, "{wanted} is not among {causes:#?}");
    }
}

fn names(site: &Site) -> Value {
    site.cli(&["connection", "list"])["items"].pluck("name")
}

/// Longer than a server trusts a token without asking the database.
fn let_trust_lapse() {
    std::thread::sleep(std::time::Duration::from_millis(60));
}
