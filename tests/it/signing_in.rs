//! Single sign-on and second factors. `desk-signing-in.test.js` tries them with a real browser and
//! a real provider.

pub mod browser;
mod provider;
mod requiring_sso;
pub mod second_factor;
mod sso;

use crate::support::*;

/// Adds `NAME@example.com` with a password, and gives that address.
fn add_person(site: &Site, name: &str, role: &str) -> String {
    site.set_variable("FLUENTCMS_AS", EDITOR);
    let email = format!("{name}@example.com");
    let add = ["user", "add", &email, "--role", role, "--password-stdin"];
    Run::with_input(site.command(&add).arg("--json"), PASSWORD).done();
    email
}

#[track_caller]
fn set_rules(site: &Site, options: &[&str]) -> Value {
    site.cli(&[&["sign-in", "set"], options].concat())["rules"].take()
}

fn ways_in(site: &Site, email: &str) -> Value {
    let everyone = site.cli(&["sign-in", "list"]);
    everyone["items"].find("email", email).clone()
}

/// The path of a new reset link.
fn reset_link(site: &Site, email: &str) -> String {
    let reset = site.cli(&["user", "reset", email]);
    let (_, secret) = reset["link"].text().split_once("/welcome/").unwrap();
    format!("/welcome/{secret}")
}

/// The details of each refused sign-in on record, oldest first.
fn refusals(site: &Site) -> Value {
    let events = site.audit(&["--security"]);
    let refused = events.list().iter();
    let refused = refused.filter(|event| event["event"] == "user.sign_in_refused");
    refused.map(|event| event["details"].clone()).collect()
}

/// As long as the address of a consent page may be.
fn long_address() -> String {
    format!(
        "/audit?a=b%20c&uri=https%3A%2F%2Fx&state={}",
        "s".repeat(5_000)
    )
}

fn with_next(path: &str, next: &str) -> String {
    let next: String = url::form_urlencoded::byte_serialize(next.as_bytes()).collect();
    format!("{path}?next={next}")
}
