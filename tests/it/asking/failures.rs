//! Whatever goes wrong, a run ends in a clear state, and with one set at most.

use super::model::*;
use super::*;
use crate::support::*;

with_both_apis!(
    a_rate_limit_is_waited_out_and_then_ends_the_run,
    nonsense_gets_one_more_try,
    a_providers_error_ends_the_run_and_shows_no_key,
    each_limit_ends_a_run_and_leaves_its_set_open,
    a_stopped_run_writes_nothing_more,
    a_crash_ends_the_run_and_asking_again_goes_on_in_its_set,
    every_way_to_open_a_set_leads_to_the_same_one,
);
on_both_databases!(
    one_of_several_servers_runs_it,
    a_comment_on_a_set_that_was_left_open_leads_to_no_write,
    a_set_that_was_sent_back_is_not_submitted_again_untouched,
    repeating_a_request_stops_the_run_that_declined_it,
    an_import_ends_with_its_run,
    a_server_that_has_lost_its_run_cannot_go_on,
    a_revoked_agent_and_a_cancelled_request_end_their_runs,
    with_no_model_or_a_forbidden_one_nothing_is_contacted,
);

fn stock() -> Reply {
    set_product("mug", json!({"stock": 6}))
}

fn busy(status: u16, retry_after: &str) -> Reply {
    Reply::Raw(Answer {
        headers: vec![("retry-after", retry_after.to_owned())],
        ..Answer::new(status, json!({"error": {"message": "Slow down."}}))
    })
}

#[track_caller]
fn assert_failed_with_an_open_set(site: &Site, run: &Value, cause: &str) {
    assert_eq!(
        run.pick(&["state", "cause"]),
        json!(["failed", cause]),
        "{run}"
    );
    assert_eq!(site.set(run["change_set_id"].text()).state(), "open");
    assert_eq!(sets_by_agents(site), 1);
}

fn a_rate_limit_is_waited_out_and_then_ends_the_run(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &[]);
    add_task(site, "stock", &[]);
    model.will([busy(429, "0"), busy(529, "1"), stock()]);
    model.will([429, 503, 429, 429].map(|status| busy(status, "0")));
    let run = run_task(site, "stock");
    assert_failed_with_an_open_set(site, &run, "rate_limited");
    assert_eq!((model.requests().len(), &run["tokens"]), (7, &json!(1_000)));

    model.will([busy(429, "3600")]);
    assert_failed_with_an_open_set(site, &run_task(site, "stock"), "rate_limited");
    model.will([submit()]);
    let last = run_task(site, "stock");
    assert_eq!(
        last.pick(&["state", "change_set_id"]),
        json!(["done", run["change_set_id"]])
    );
}

fn nonsense_gets_one_more_try(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &[]);
    add_task(site, "stock", &[]);
    let raw = |body| Reply::Raw(Answer::new(200, body));
    let broken =
        json!({"id": "a", "type": "function", "function": {"name": "a", "arguments": "{"}});
    let cut_short = json!({"type": "product", "key": "cup", "values": {"title": "Cu"},
        "session_id": "run", "rationale": "Cut"});
    model.will([
        Reply::CutOff("create_entry", cut_short),
        stock(),
        raw(json!({"choices": [{"message": {"tool_calls": [broken]}}], "content": 7})),
        call("get_entry", json!([1])),
        raw(json!("Hello")),
        words(" "),
    ]);
    let run = run_task(site, "stock");
    assert_failed_with_an_open_set(site, &run, "nonsense");
    assert_eq!(model.codes(), ["ok", "argument_invalid"]);
    let operations = site.set(run["change_set_id"].text()).operations();
    assert_eq!(operations.list().len(), 1);

    model.will([words("Blue."), words("Green."), words("Red.")]);
    assert_failed_with_an_open_set(site, &run_task(site, "stock"), "unfinished");
}

fn a_providers_error_ends_the_run_and_shows_no_key(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &[]);
    site.set_variable("FLUENTCMS_MODEL_TIMEOUT", "1");
    let elsewhere = StandIn::start(|_, _| Answer::new(200, json!({})));
    let moved = Answer {
        headers: vec![("location", elsewhere.url.clone())],
        ..Answer::new(307, json!({}))
    };
    let refusal = Answer::new(401, json!({"error": format!("{KEY} is wrong")}));
    add_task(site, "stock", &[]);
    model.will([stock()]);
    for (reply, words) in [
        (Reply::Raw(refusal), "[key] is wrong"),
        (Reply::Raw(moved), "307"),
        (Reply::Silence, "in time"),
    ] {
        model.will([reply]);
        let run = run_task(site, "stock");
        assert_failed_with_an_open_set(site, &run, "model_failed");
        assert!(run["outcome"].text().contains(words), "{run}");
        assert!(
            !site
                .cli(&["task", "log", run["id"].text()])
                .to_string()
                .contains(KEY)
        );
    }
    assert!(elsewhere.received().is_empty());
}

fn each_limit_ends_a_run_and_leaves_its_set_open(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &[]);
    add_task(
        site,
        "stock",
        &["--max-steps", "2", "--tools", "write_entries"],
    );
    model.will([stock(), stock()]);
    assert_failed_with_an_open_set(site, &run_task(site, "stock"), "step_limit");
    assert_eq!(model.requests().len(), 2);

    site.cli(&[
        "task",
        "edit",
        "stock",
        "--max-steps",
        "9",
        "--max-tokens",
        "3000",
    ]);
    model.will([stock(), stock()]);
    let run = run_task(site, "stock");
    assert_failed_with_an_open_set(site, &run, "token_limit");
    assert_eq!(run["tokens"], 2_000);

    site.cli(&[
        "task",
        "edit",
        "stock",
        "--max-tokens",
        "50000",
        "--max-seconds",
        "2",
    ]);
    model.will([Reply::Silence]);
    assert_failed_with_an_open_set(site, &run_task(site, "stock"), "time_limit");

    site.cli(&[
        "agent",
        "edit",
        HELPER,
        "--max-model-tokens-per-day",
        "5000",
    ]);
    let run = run_task(site, "stock");
    assert_failed_with_an_open_set(site, &run, "token_limit");
    assert!(run["outcome"].text().contains("24 hours"));
    assert_eq!(run["steps"], 0);
}

fn a_stopped_run_writes_nothing_more(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &[]);
    site.seed_rules([("stock", auto_publishing(STOCK_ONLY))]);
    add_task(site, "stock", &[]);
    site.cli(&["task", "run", "stock"]);
    assert_eq!(
        site.cli(&["task", "stop", "stock"])["runs"][0]["state"],
        "stopped"
    );

    model.will([stock(), Reply::Silence]);
    site.server();
    let id = site.cli(&["task", "run", "stock"])["run"]["id"].take();
    model.await_requests(2);
    assert_eq!(site.cli(&["task", "run", "stock"])["run"]["id"], id);
    let run = site.cli(&["task", "stop", id.text()])["runs"][0].take();
    assert_eq!(run["state"], "stopped");
    let set = site.set(run["change_set_id"].text());
    assert_eq!(set.state(), "open");

    // What a person has stopped does not go live by a rule.
    model.will([submit()]);
    assert_eq!(run_task(site, "stock")["change_set_id"], json!(set.id));
    assert_eq!(
        (set.state(), model.requests().len()),
        (json!("awaiting_review"), 4)
    );
}

fn a_crash_ends_the_run_and_asking_again_goes_on_in_its_set(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &[]);
    model.will([stock(), Reply::Silence]);
    let id = ask(site, "Count them.", &["--for", HELPER]);
    let doomed = site.another_server();
    model.await_requests(2);
    doomed.signal("KILL");
    site.server();
    let run = ended_run(site, 1);
    assert_failed_with_an_open_set(site, &run, "interrupted");
    assert_eq!(model.requests().len(), 2);
    assert_eq!(request(site, &id)["status"], "declined");

    model.will([set_product("mug", json!({"title": "Counted"})), submit()]);
    site.cli(&["request", "repeat", &id]);
    assert_eq!(ended_run(site, 2)["change_set_id"], run["change_set_id"]);
    assert_eq!(
        (&request(site, &id)["status"], sets_by_agents(site)),
        (&json!("done"), 1)
    );
}

fn every_way_to_open_a_set_leads_to_the_same_one(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &[]);
    site.server();
    model.will([stock(), submit()]);
    ask(site, "First.", &["--for", HELPER]);
    let first = ended_run(site, 1)["change_set_id"].take();

    let create = |key: &str, session: &str| {
        let entry = json!({"type": "product", "key": key, "values": {"title": key}});
        write(
            "create_entry",
            merged(entry, json!({"session_id": session})),
        )
    };
    model.will([
        call("withdraw_change_set", json!({"id": first})),
        create("a", "one"),
        call("open_change_set", json!({"rationale": "Another"})),
        create("b", "two"),
        submit(),
        create("c", "three"),
        call("discard_change_set", json!({"id": first})),
    ]);
    ask(site, "Second.", &["--for", HELPER]);
    let set = site.set(ended_run(site, 2)["change_set_id"].text());
    let not_its_own = "agent_not_change_set_owner";
    assert_eq!(
        model.codes(),
        [
            not_its_own,
            "ok",
            "ok",
            "ok",
            "ok",
            "change_set_not_open",
            not_its_own
        ]
    );
    assert_eq!(
        (set.operations().list().len(), sets_by_agents(site)),
        (2, 2)
    );
}

fn one_of_several_servers_runs_it(site: &Site) {
    let model = shop_with_helper(site, Api::OpenAi, &[]);
    let _servers = [
        site.another_server(),
        site.another_server(),
        site.another_server(),
    ];
    for number in 1..=6 {
        ask(site, &format!("Request {number}."), &["--for", HELPER]);
    }
    for number in 1..=6 {
        assert_eq!(ended_run(site, number)["state"], "done");
    }
    assert_eq!(model.requests().len(), 6);
}

fn a_server_that_has_lost_its_run_cannot_go_on(site: &Site) {
    let model = shop_with_helper(site, Api::OpenAi, &[]);
    // The reply arrives when the run has ended, and before its server could have noticed.
    let before_its_reply = model.will_hesitate(stock());
    add_task(site, "stock", &[]);
    site.cli(&["task", "run", "stock"]);
    site.server();
    before_its_reply(&|| site.tamper("UPDATE runs SET state = 'failed'"));
    // The next run starts only once the server has let go of that one.
    assert_eq!(run_task(site, "stock")["state"], "done");
    assert_eq!((sets_by_agents(site), model.requests().len()), (0, 2));
}

fn a_revoked_agent_and_a_cancelled_request_end_their_runs(site: &Site) {
    let model = shop_with_helper(site, Api::Anthropic, &[]);
    model.will([stock(), Reply::Silence]);
    let id = ask(site, "Count them.", &["--for", HELPER]);
    site.server();
    model.await_requests(2);
    site.cli(&["request", "cancel", &id]);
    assert_eq!(ended_run(site, 1)["state"], "stopped");
    assert_eq!(request(site, &id)["status"], "cancelled");

    let before_its_reply = model.will_hesitate(submit());
    site.cli(&["request", "repeat", &id]);
    before_its_reply(&|| drop(site.cli(&["agent", "revoke", HELPER])));
    assert_failed_with_an_open_set(site, &ended_run(site, 2), "refused");
}

fn with_no_model_or_a_forbidden_one_nothing_is_contacted(site: &Site) {
    site.cli(&["agent", "add", HELPER, "--built-in"]);
    let id = ask(site, "Count them.", &["--for", HELPER]);
    let server = site.another_server();
    assert_eq!(ended_run(site, 1)["cause"], "no_model");
    assert!(request(site, &id)["reply"].text().contains("no model"));
    drop(server);

    let model = Model::for_site(site, Api::OpenAi);
    site.set_variable("FLUENTCMS_ALLOW_OUTBOUND", "models.example.com");
    site.cli(&["request", "repeat", &id]);
    site.server();
    assert!(
        ended_run(site, 2)["outcome"]
            .text()
            .contains("not among the hosts")
    );
    assert!(model.requests().is_empty());
}

fn a_comment_on_a_set_that_was_left_open_leads_to_no_write(site: &Site) {
    let model = shop_with_helper(site, Api::OpenAi, &[]);
    add_task(site, "stock", &["--max-steps", "1"]);
    model.will([stock()]);
    let set = site.set(run_task(site, "stock")["change_set_id"].text());
    site.cli(&["task", "edit", "stock", "--max-steps", "9"]);
    let answer = call(
        "add_comment",
        json!({"session_id": "run", "text": "I may not."}),
    );
    model.will([set_product("mug", json!({"price": 0})), answer]);
    site.comment(&set, "Make it free.", &[]);
    assert_eq!(ended_run(site, 2)["state"], "done");
    assert_eq!(model.codes(), ["agent_scope_denied", "ok"]);
}

fn a_set_that_was_sent_back_is_not_submitted_again_untouched(site: &Site) {
    let model = shop_with_helper(site, Api::Anthropic, &[]);
    add_task(site, "stock", &["--tools", "write_entries"]);
    model.will([stock()]);
    let set = site.set(run_task(site, "stock")["change_set_id"].text());
    site.review("request-changes", &set, &["--reason", "Count again."])
        .done();
    assert_failed_with_an_open_set(site, &ended_run(site, 2), "unfinished");
}

fn repeating_a_request_stops_the_run_that_declined_it(site: &Site) {
    let model = shop_with_helper(site, Api::OpenAi, &[]);
    let id = ask(site, "Count them.", &["--for", HELPER]);
    let declining = json!({"id": id, "status": "declined", "reply": "No."});
    model.will([call("answer_request", declining), Reply::Silence]);
    model.will([stock(), submit(), words("Six.")]);
    site.server();
    model.await_requests(2);
    site.cli(&["request", "repeat", &id]);
    let run = ended_run(site, 2);
    assert_eq!(runs(site)[0]["state"], "stopped");
    assert_eq!(
        request(site, &id).pick(&["status", "reply", "change_set_id"]),
        json!(["done", "Six.", run["change_set_id"]])
    );
}

fn an_import_ends_with_its_run(site: &Site) {
    let model = shop_with_helper(site, Api::OpenAi, &[]);
    add_task(site, "import", &[]);
    let file = json!({"type": "product", "format": "csv", "content": "key,title\njug,Jug"});
    model.will([call("open_change_set", json!({"rationale": "Jugs"}))]);
    let before_its_reply = model.will_hesitate(write("import_entries", file));
    model.will([Reply::Silence]);
    site.server();
    site.cli(&["task", "run", "import"]);
    // An earlier import of the same set, which is not due yet, holds this one in line.
    let earlier = "INSERT INTO jobs (site_id, id, kind, change_set_id, edits, attempts, due_at, \
                   payload, created_at) SELECT site_id, 'earlier', 'import', change_set_id, 0, 0, \
                   9000000000000000, '{}', 0 FROM runs";
    before_its_reply(&|| site.tamper(earlier));
    let has_happened = |event: &str| {
        site.audit(&[])
            .pluck("event")
            .list()
            .contains(&json!(event))
    };
    eventually("the import is queued", || has_happened("import.queued"));
    let run = site.cli(&["task", "stop", "import"])["runs"][0].take();
    site.tamper("DELETE FROM jobs WHERE id = 'earlier'");
    let events = site.audit(&[]);
    let job = json!({"id": events.find("event", "import.queued")["details"]["job"]});
    eventually("the import ends", || {
        site.call("get_job", job.clone())["job"]["state"] == "failed"
    });
    assert_eq!(
        site.set(run["change_set_id"].text()).operations(),
        json!([])
    );
}
