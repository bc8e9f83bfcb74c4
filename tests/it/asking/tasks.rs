//! Tasks: their terms, what starts them, and the library.

use super::model::*;
use super::*;
use crate::support::*;

with_both_apis!(
    a_task_has_its_own_prompt_tools_and_model,
    a_schedule_starts_it_once_however_many_times_have_passed,
    a_publish_starts_it_but_never_its_own,
    a_stale_fact_starts_it_once,
    an_outdated_translation_starts_it,
);
on_both_databases!(
    a_task_is_added_edited_and_removed_by_an_admin,
    two_tasks_do_not_keep_each_other_going,
    nothing_hidden_starts_a_task_or_is_named_to_it,
    the_library_is_for_tasks_and_for_prompts,
    a_command_with_a_model_can_run_it_with_no_server,
);

fn a_task_has_its_own_prompt_tools_and_model(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &["--no-delete"]);
    site.seed_rules([("no-hype", banning("product", "title", "unbeatable"))]);
    let name = match api {
        Api::OpenAi => "ft:small::a1",
        Api::Anthropic => "anthropic/ft:small::a1",
    };
    let tools = "write_entries,get_entry,delete_entry";
    add_task(site, "praise", &["--tools", tools, "--task-model", name]);
    site.cli(&["task", "edit", "praise", "--prompt", "Praise the mug."]);
    model.will([
        call("list_entries", json!({"type": "product"})),
        set_product("mug", json!({"title": "Unbeatable"})),
        words("Praised."),
        set_product("mug", json!({"title": "Fine"})),
        words("Praised less."),
    ]);
    let run = run_task(site, "praise");
    assert_eq!(
        run.pick(&["state", "task", "model"]),
        json!(["done", "praise", name])
    );
    assert_eq!(model.last_request()["model"], "ft:small::a1");
    assert_eq!(model.offered(), ["get_entry", "write_entries"]);
    assert_eq!(model.codes(), ["agent_scope_denied", "ok", "ok"]);
    assert!(model.was_told("Praise the mug.") && model.was_told("rule_violated"));
    let set = site.set(run["change_set_id"].text()).read();
    assert_eq!(
        set.pick(&["state", "round", "model", "task"]),
        json!(["awaiting_review", 2, name, "praise"])
    );
    assert_eq!(
        site.calls_by(HELPER)[0],
        json!(["list_entries", false, ["agent_scope_denied"]])
    );
}

fn a_schedule_starts_it_once_however_many_times_have_passed(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &[]);
    let task = add_task(
        site,
        "yearly",
        &["--cron", "0 6 1 1 *", "--zone", "Asia/Tokyo"],
    );
    assert!(task["next_run_at"].text().ends_with("-12-31T21:00:00Z"));
    add_task(site, "paused", &["--cron", "* * * * *", "--paused"]);
    site.tamper("UPDATE jobs SET due_at = 1 WHERE kind = 'timer'");
    let _servers = [site.another_server(), site.another_server()];
    let run = ended_run(site, 1);
    assert_eq!(
        run.pick(&["state", "task", "trigger"]),
        json!(["done", "yearly", "schedule"])
    );
    let next_runs = site.cli(&["task", "list"])["items"].pluck("next_run_at");
    assert_eq!(next_runs, json!([task["next_run_at"], null]));
    assert_eq!((runs(site).len(), model.requests().len()), (1, 1));
}

fn a_publish_starts_it_but_never_its_own(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &[]);
    site.seed_rules([("stock", auto_publishing(STOCK_ONLY))]);
    add_task(site, "stock", &["--on", "publish"]);
    for key in ["cup", "jug"] {
        site.seed(|set| set.create("product", key, json!({"title": key})));
    }
    model.will([set_product("cup", json!({"stock": 1})), submit()]);
    site.server();
    let run = ended_run(site, 1);
    assert_eq!(
        run["items"],
        json!(["entries/product/cup", "entries/product/jug"])
    );
    assert!(model.was_told("entries/product/jug"));
    let set = site.set(run["change_set_id"].text());
    assert_eq!(set.state(), "published");
    site.revert(&set, &[]);
    assert_eq!(runs(site).len(), 1);
}

fn a_stale_fact_starts_it_once(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &[]);
    add_task(site, "facts", &["--on", "facts_stale"]);
    let stale = |key: &str| {
        let facts = json!({"price": {"source": "A list", "valid_until": "2020-01-01"}});
        let values = json!({"title": key, "price": "1.00"});
        json!({"type": "product", "key": key, "values": values, "facts": facts})
    };
    model.will([write("create_entry", stale("own")), submit()]);
    site.seed(|set| set.call("create_entry", stale("cup")));
    site.server();
    let run = ended_run(site, 1);
    assert_eq!(
        run.pick(&["trigger", "items"]),
        json!(["facts_stale", ["entries/product/cup"]])
    );

    site.publish(&site.set(run["change_set_id"].text()));
    site.seed(|set| set.call("create_entry", stale("jug")));
    assert_eq!(ended_run(site, 2)["items"], json!(["entries/product/jug"]));
}

fn an_outdated_translation_starts_it(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &["--locales", ""]);
    site.seed_locales();
    let add = [
        "task",
        "add",
        "french",
        "--agent",
        HELPER,
        "--from",
        "update-translations",
    ];
    site.cli(&[&add[..], &["--on", "translation_outdated"]].concat());
    site.seed(|set| set.edit("tea", "sencha", json!({"price": "11.00"})));
    assert!(runs(site).is_empty());

    site.seed(|set| set.edit("story", "brewing", json!({"title": "Steeping"})));
    let translate = given(|results| {
        let version = &results[0]["items"][0]["version"];
        let french = json!({"locale": "fr", "values": {"title": "Macération"}});
        let story = json!({"type": "story", "key": "brewing", "base_version": version});
        write("update_entry", merged(story, french))
    });
    let outdated = json!({"locale": "fr", "status": "outdated"});
    model.will([
        call("list_translations", outdated.clone()),
        translate,
        submit(),
    ]);
    site.server();
    let run = ended_run(site, 1);
    assert_eq!(run["items"], json!(["entries/story/brewing"]));
    site.publish(&site.set(run["change_set_id"].text()));
    assert_eq!(site.call("list_translations", outdated)["total"], 0);
}

fn a_task_is_added_edited_and_removed_by_an_admin(site: &Site) {
    site.cli(&["agent", "add", HELPER, "--built-in"]);
    site.issue_key("outsider", &[]);
    add_task(
        site,
        "tidy",
        &["--cron", "@daily", "--on", "publish,facts-stale"],
    );
    for (options, cause) in [
        (&["--agent", "outsider"][..], "not built in"),
        (&["--tools", "get_entri"], "get_entry"),
        (&["--cron", "61 * * * *"], "not a cron schedule"),
        (&["--zone", "Mars"], "not a time zone"),
        (&["--on", "rain"], "translation_outdated"),
        (&["--from", "juggle"], "fill-summaries"),
        (&["--max-steps", "0"], "1 to 200 steps"),
        (&["--prompt", " "], "1 to 20000"),
    ] {
        site.run(&[&["task", "edit", "tidy"], options].concat())
            .refused()
            .says(cause);
    }
    let add = ["task", "add", "TIDY", "--agent", HELPER];
    site.run(&add).refused().is("argument_missing");
    site.run(&[&add[..], &["--prompt", "Again."]].concat())
        .refused()
        .is("name_taken");

    let task = site.cli(&["task", "edit", "tidy", "--cron", "", "--model", "small"])["task"].take();
    assert_eq!(task["model"], "small");
    assert_eq!(
        task.pick(&["prompt", "cron", "on", "next_run_at"]),
        json!(["Tidy up.", null, ["publish", "facts_stale"], null])
    );
    add_person(site, "rev@example.com", &["--role", "reviewer"]);
    site.cli(&["task", "run", "tidy", "--as", "rev@example.com"]);
    site.run(&["task", "remove", "tidy", "--as", "rev@example.com"])
        .refused()
        .is("role_required");
    site.cli(&["task", "remove", "tidy"]);
    assert_eq!(
        runs(site)[0].pick(&["task", "state"]),
        json!(["tidy", "stopped"])
    );
    site.run(&["task", "run", "tidy"])
        .refused()
        .is("task_not_found");
    assert_eq!(site.security_events("task.edited"), 1);
}

fn two_tasks_do_not_keep_each_other_going(site: &Site) {
    let model = shop_with_helper(site, Api::OpenAi, &[]);
    site.seed_rules([("stock", auto_publishing(STOCK_ONLY))]);
    for name in ["up", "down"] {
        add_task(site, name, &["--on", "publish", "--tools", "write_entries"]);
    }
    for stock in [6, 5] {
        model.will([
            set_product("mug", json!({"stock": stock})),
            words("Counted."),
        ]);
    }
    run_task(site, "up");
    let second = ended_run(site, 2);
    assert_eq!(second["task"], "down");
    assert_eq!(
        site.set(second["change_set_id"].text()).state(),
        "published"
    );
    assert_eq!(runs(site).len(), 2);
}

fn nothing_hidden_starts_a_task_or_is_named_to_it(site: &Site) {
    let model = shop_with_helper(site, Api::OpenAi, &["--types", "product"]);
    add_task(site, "tidy", &["--on", "publish"]);
    site.seed(|set| {
        set.create_type("page", page());
        set.create("page", "merger", json!({}))
    });
    assert!(runs(site).is_empty());
    site.seed(|set| {
        set.create("page", "takeover", json!({}));
        set.create("product", "cup", json!({"title": "Cup"}))
    });
    site.server();
    assert_eq!(ended_run(site, 1)["items"], json!(["entries/product/cup"]));
    assert!(!model.was_told("takeover"));
}

fn the_library_is_for_tasks_and_for_prompts(site: &Site) {
    site.cli(&["agent", "add", HELPER, "--built-in"]);
    let library = site.cli(&["task", "library"])["items"].take();
    assert_eq!(library.list().len(), 5);
    let over_http = site.agent("outsider");
    let over_stdio = site.stdio_agent("local");
    let tools = over_http.tools().pluck("name");
    let agents: [&dyn Mcp; 2] = [&over_http, &over_stdio];
    for task in library.list() {
        let name = task["name"].text();
        let added = site.cli(&["task", "add", name, "--agent", HELPER, "--from", name]);
        assert_eq!(
            added["task"].pick(&["prompt", "tools"]),
            task.pick(&["prompt", "tools"])
        );
        for tool in tools.list() {
            let is_named = task["prompt"].text().contains(tool.text());
            assert!(
                !is_named || task["tools"].list().contains(tool),
                "{name} lacks {tool}"
            );
        }
        for agent in agents {
            let asked = json!({"name": name, "arguments": {"focus": "the blog"}});
            let prompt = agent.rpc("prompts/get", asked);
            let text = prompt["result"]["messages"][0]["content"]["text"].text();
            assert!(text.starts_with(task["prompt"].text()) && text.ends_with("the blog"));
        }
    }
    for agent in agents {
        let listed = agent.rpc("prompts/list", json!({}));
        assert_eq!(
            listed["result"]["prompts"].pluck("name"),
            library.pluck("name")
        );
        let unknown = agent.rpc("prompts/get", json!({"name": "juggle"}));
        assert_eq!(unknown["error"]["code"], -32602);
    }
}

fn a_command_with_a_model_can_run_it_with_no_server(site: &Site) {
    let model = shop_with_helper(site, Api::Anthropic, &[]);
    add_task(site, "stock", &[]);
    model.will([set_product("mug", json!({"stock": 6})), submit()]);
    let run = site.cli(&["task", "run", "stock", "--wait"])["run"].take();
    assert_eq!(
        site.set(run["change_set_id"].text()).state(),
        "awaiting_review"
    );

    model.will([Reply::Raw(Answer::new(500, json!({})))]);
    site.run(&["task", "run", "stock", "--wait"])
        .refused()
        .is("run_ended");
}
