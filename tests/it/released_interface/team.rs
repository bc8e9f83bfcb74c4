//! The part of the tour in which people and agents talk, delegate, connect and sign in.

use std::thread;

use super::tour::{Tour, TouringAgent};
use crate::support::*;

const COLLEAGUE: &str = "colleague@example.com";

pub fn run(tour: &Tour, agent: &TouringAgent) {
    let mut add = tour.command(&["user", "add", COLLEAGUE, "--password-stdin", "--json"]);
    Run::with_input(&mut add, PASSWORD).done();
    converse(tour, agent);
    ask(tour, agent);
    run_a_task(tour);
    connect(tour);
    govern_signing_in(tour);
}

fn converse(tour: &Tour, agent: &TouringAgent) {
    let set = agent.open();
    for key in ["assam", "keemun", "oolong"] {
        set.create("tea", key, json!({"name": key}));
    }
    let reasons = json!({"id": set.id, "rationale": "Add teas", "sources": ["A made-up list"]});
    agent.call("update_change_set", reasons);
    set.submit();
    let place = ["--item", "entries/tea/assam", "--path", "name"];
    let asked = tour.run("review comment", &[&[&set.id, "Why?"], &place[..]].concat());
    let thread = asked["comment"]["id"].text();
    set.call(
        "add_comment",
        json!({"text": "It sells.", "reply_to": thread}),
    );
    tour.run("review resolve", &[&set.id, thread]);
    set.call("list_comments", json!({}));
    tour.run("review leave-out", &[&set.id, "entries/tea/keemun"]);
    tour.run(
        "review split",
        &[&set.id, "entries/tea/oolong", "--reason", "Later"],
    );

    let opened = tour.run("call", &["open_change_set", r#"{"rationale": "A draft"}"#]);
    tour.run(
        "review hand-over",
        &[opened["change_set"]["id"].text(), COLLEAGUE],
    );
    tour.run("user notify", &[COLLEAGUE, "daily"]);
}

fn ask(tour: &Tour, agent: &TouringAgent) {
    let about = [
        "Shorten it",
        "--about",
        "entries/tea/green",
        "--path",
        "name",
        "--for",
        "writer",
    ];
    let answered = tour.run("request add", &about);
    let id = answered["request"]["id"].text();
    agent.call("list_requests", json!({}));
    agent.call("answer_request", json!({"id": id, "status": "taken"}));
    let set = agent.open();
    set.edit("tea", "green", json!({"name": "Gr"}));
    let answer =
        json!({"id": id, "status": "done", "reply": "Done.", "change_set_id": set.submit().id});
    agent.call("answer_request", answer);
    tour.run("request show", &[id]);

    let withdrawn = tour.run("request add", &["Add a tea"]);
    let id = withdrawn["request"]["id"].text();
    tour.run("request cancel", &[id]);
    let again = tour.run("request repeat", &[id]);
    tour.run("request list", &[]);
    tour.run("request cancel", &[again["request"]["id"].text()]);
}

fn run_a_task(tour: &Tour) {
    tour.run("agent add", &["helper", "--built-in"]);
    tour.run("task library", &[]);
    tour.run(
        "task add",
        &["look", "--agent", "helper", "--prompt", "Look around."],
    );
    tour.run("task edit", &["look", "--max-steps", "3"]);
    thread::sleep(PROPAGATION);
    let ended = tour.run("task run", &["look", "--wait"]);
    tour.run("task runs", &["look"]);
    tour.run("task log", &[ended["run"]["id"].text()]);
    tour.run("task list", &[]);
    tour.run("task stop", &["look"]);
    tour.run("task remove", &["look"]);
}

fn connect(tour: &Tour) {
    tour.run(
        "connection allow",
        &["--who", "reviewers", "--max-items", "50"],
    );
    tour.run("connection rules", &[]);
    for route in [
        "/.well-known/oauth-protected-resource",
        "/.well-known/oauth-protected-resource/mcp",
        "/.well-known/oauth-authorization-server",
    ] {
        tour.get(route, route, None);
    }
    let person = Visitor::signed_in(&tour.server, COLLEAGUE);
    let tokens = tour.server.assistant("Made-up assistant").connect(&person);
    tour.note_result("route /oauth/token", &tokens.0);
    let listed = tour.run("connection list", &[]);
    tour.run("connection revoke", &[listed["items"][0]["name"].text()]);
}

fn govern_signing_in(tour: &Tour) {
    tour.run(
        "sign-in set",
        &["--domains", "example.com", "--join-as", "author"],
    );
    tour.run("sign-in show", &[]);
    tour.run("sign-in list", &[]);
    tour.run("sign-in unlink", &[COLLEAGUE]);
    tour.run("sign-in reset-factor", &[COLLEAGUE]);
}
