//! Requests, the built-in agent, tasks and runs.

mod built_in;
mod desk;
mod failures;
mod keeping;
pub mod model;
mod repeats;
mod requests;
mod tasks;

use self::model::{Api, Model};
use crate::support::{Caller, EDITOR, Json, Site, Value, eventually, json};

const HELPER: &str = "helper";

/// The shop, with a model that has no script yet and a built-in agent.
fn shop_with_helper(site: &Site, api: Api, options: &[&str]) -> Model {
    // Seeding is quicker before the site has a model.
    site.seed_shop();
    let model = Model::for_site(site, api);
    site.cli(&[&["agent", "add", HELPER, "--built-in"], options].concat());
    model
}

/// Adds a person, after which commands must say who runs them.
fn add_person(site: &Site, email: &str, options: &[&str]) {
    site.set_variable("FLUENTCMS_AS", EDITOR);
    site.cli(&[&["user", "add", email], options].concat());
}

/// Gives the request's id.
#[track_caller]
fn ask(site: &Site, text: &str, options: &[&str]) -> String {
    let added = site.cli(&[&["request", "add", text], options].concat());
    added["request"]["id"].text().to_owned()
}

fn request(site: &Site, id: &str) -> Value {
    site.cli(&["request", "show", id])["request"].take()
}

/// Oldest first.
fn runs(site: &Site) -> Vec<Value> {
    let mut runs = site.cli(&["task", "runs"])["items"].list().to_vec();
    runs.reverse();
    runs
}

/// Waits for the run with this number, from 1, to end.
#[track_caller]
fn ended_run(site: &Site, number: usize) -> Value {
    let mut found = Value::Null;
    eventually(&format!("run {number} has ended"), || {
        found = runs(site).get(number - 1).cloned().unwrap_or_default();
        !found["ended_at"].is_null()
    });
    found
}

/// Has a server perform one run of the task, and gives that.
#[track_caller]
fn run_task(site: &Site, name: &str) -> Value {
    site.server();
    let number = runs(site).len() + 1;
    site.cli(&["task", "run", name]);
    ended_run(site, number)
}

#[track_caller]
fn add_task(site: &Site, name: &str, options: &[&str]) -> Value {
    let add = [
        "task", "add", name, "--agent", HELPER, "--prompt", "Tidy up.",
    ];
    site.cli(&[&add, options].concat())["task"].take()
}

/// How many sets an agent has opened.
fn sets_by_agents(site: &Site) -> usize {
    let sets = site.call("list_change_sets", json!({}));
    let sets = sets["items"].list().iter();
    sets.filter(|set| set["initiator"]["kind"] == "agent")
        .count()
}
