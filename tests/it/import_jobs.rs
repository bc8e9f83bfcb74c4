//! `import_entries` and `get_job`.

use crate::support::*;

on_both_databases!(
    a_job_imports_once_however_often_it_is_sent,
    a_failed_job_lists_its_rows_and_stores_nothing,
    a_job_that_changes_nothing_leaves_no_open_set,
    a_job_is_held_to_its_senders_caps,
    a_sets_imports_run_in_order,
    a_job_survives_a_kill,
    a_revoked_key_imports_nothing,
);

/// Enough that the job is still under way when the call returns.
const MANY: usize = 4_000;

fn csv(content: &str) -> Value {
    json!({"type": "product", "format": "csv", "key_column": "key", "content": content})
}

fn rows(count: usize) -> Value {
    csv(&(0..count).fold("key,title,price\n".to_owned(), |text, n| {
        text + &format!("p{n},Product {n},{n}.50\n")
    }))
}

fn in_session(arguments: Value) -> Value {
    merged(
        arguments,
        json!({"session_id": "s", "rationale": "New prices"}),
    )
}

/// The job that this reply names, once it is over.
fn outcome(caller: &impl Caller, queued: &Value) -> Value {
    let mut job = Value::Null;
    eventually("the job is over", || {
        job = caller.call("get_job", json!({"id": queued["job"]["id"]}))["job"].take();
        job["state"] == "done" || job["state"] == "failed"
    });
    job
}

/// Queues an import, and kills its server before the job can end.
fn interrupted(site: &Site, key: &str) -> Value {
    let server = site.another_server();
    server
        .connect(key)
        .call("import_entries", in_session(rows(MANY)))
}

fn a_job_imports_once_however_often_it_is_sent(site: &Site) {
    site.seed_shop();
    let agent = site.agent("bot");
    let call = in_session(merged(rows(3), json!({"file_name": "prices.csv"})));
    let queued = agent.call("import_entries", call.clone());
    let at_once = agent.call("import_entries", call.clone());
    let job = outcome(&agent, &queued);
    assert_eq!(
        job.pick(&["state", "done", "total", "errors", "created"]),
        json!(["done", 3, 3, [], 3])
    );
    assert_eq!(job["missing_keys"], json!(["mug"]));
    assert_eq!(at_once["job"]["id"], job["id"]);
    assert_eq!(agent.call("import_entries", call)["job"], job);

    let set = agent.set(queued["change_set"]["id"].text());
    assert_eq!(
        set.read()["operations"].pluck("proposed_version"),
        json!([1, 1, 1])
    );
    assert_eq!(set.submit().read()["sources"], json!(["prices.csv"]));
    site.agent("other")
        .refused("get_job", json!({"id": job["id"]}))
        .is("agent_not_change_set_owner");
    agent
        .refused("get_job", json!({"id": "nothing"}))
        .is("job_not_found");
}

fn a_failed_job_lists_its_rows_and_stores_nothing(site: &Site) {
    site.seed_shop();
    let set = site.open();
    let bad = (0..60).fold("key,title,price\ngood,Good,1\n".to_owned(), |text, n| {
        text + &format!("p{n},P,-1\n")
    });
    let job = outcome(site, &set.call("import_entries", csv(&bad)));
    assert_eq!(job.pick(&["state", "error_count"]), json!(["failed", 60]));
    Faults::of(&job).says("line 3");
    Faults::of(
        &site.call(
            "get_job",
            json!({"id": job["id"], "cursor": job["next_cursor"]}),
        )["job"],
    )
    .says("line 62");
    assert_eq!(set.operations(), json!([]));
    set.refused("import_entries", merged(rows(1), json!({"type": "prodct"})))
        .is("content_type_not_found");
    set.refused("import_entries", merged(rows(1), json!({"format": "xlsx"})))
        .at(&["content"]);
}

fn a_job_that_changes_nothing_leaves_no_open_set(site: &Site) {
    site.seed_shop();
    let same = csv("key,price\nmug,10\n");
    let own = site.open();
    let queued = site.call("import_entries", in_session(same.clone()));
    assert_eq!(
        outcome(site, &queued).pick(&["state", "unchanged"]),
        json!(["done", 1])
    );
    assert_eq!(
        site.set(queued["change_set"]["id"].text()).state(),
        "discarded"
    );
    outcome(site, &own.call("import_entries", same));
    assert_eq!(own.state(), "open");
}

fn a_job_is_held_to_its_senders_caps(site: &Site) {
    site.seed_shop();
    let agent = site.agent_with("bot", &["--max-items", "2"]);
    let set = agent.open();
    site.agent("other")
        .set(&set.id)
        .refused("import_entries", rows(1))
        .is("agent_not_change_set_owner");
    Faults::of(&outcome(&agent, &set.call("import_entries", rows(3)))).is("agent_cap_exceeded");
    assert_eq!(set.operations(), json!([]));
    assert_eq!(
        site.security_events("agent.items_per_change_set_exceeded"),
        1
    );
}

fn a_sets_imports_run_in_order(site: &Site) {
    site.seed_shop();
    let key = site.issue_key("bot", &[]);
    let first = interrupted(site, &key);
    let agent = site.server().connect(&key);
    let set = agent.set(first["change_set"]["id"].text());
    let second = set.call("import_entries", csv("key,price\np0,99\n"));
    assert_eq!(
        outcome(&agent, &second).pick(&["state", "updated"]),
        json!(["done", 1])
    );
}

fn a_job_survives_a_kill(site: &Site) {
    site.seed_shop();
    let key = site.issue_key("bot", &[]);
    let queued = interrupted(site, &key);
    let id = queued["change_set"]["id"].text();
    site.set(id)
        .cannot("submit_change_set")
        .is("import_pending")
        .says(queued["job"]["id"].text());
    assert_eq!(site.set(id).read()["operation_count"], 0);

    let agent = site.server().connect(&key);
    let _rival = site.another_server();
    assert_eq!(
        outcome(&agent, &queued).pick(&["state", "done", "created"]),
        json!(["done", MANY, MANY])
    );
    let set = agent.set(id).submit().read();
    assert_eq!(
        (
            &set["operation_count"],
            &set["operations"][0]["proposed_version"]
        ),
        (&json!(MANY), &json!(1))
    );
}

fn a_revoked_key_imports_nothing(site: &Site) {
    site.seed_shop();
    let queued = interrupted(site, &site.issue_key("bot", &[]));
    site.cli(&["agent", "revoke", "bot"]);
    Faults::of(&outcome(site, &queued)).is("key_not_accepted");
    assert_eq!(
        site.set(queued["change_set"]["id"].text()).read()["operation_count"],
        0
    );
}
