//! The built-in agent is an ordinary agent.

use super::model::*;
use super::*;
use crate::support::*;

with_both_apis!(
    a_request_becomes_a_set_to_review_and_a_record,
    it_mends_its_set_when_the_checks_fail,
    it_answers_a_comment_and_mends_what_is_sent_back,
    orders_in_content_get_no_further_than_a_proposal_in_scope,
    it_writes_in_a_draft_and_leaves_that_to_its_owner,
    it_sees_a_picture,
);
on_both_databases!(
    it_has_no_key_and_no_downloads,
    an_import_can_open_its_set_and_be_tried_again,
    a_comment_that_it_cannot_see_costs_no_tokens,
    one_that_only_reads_answers_in_words_and_reads_an_svg,
    it_declines_and_is_held_to_its_askers_area_and_its_caps,
    it_goes_back_to_a_split_part_and_to_a_set_that_was_overtaken,
);

const FOR_HELPER: [&str; 2] = ["--for", HELPER];

fn a_request_becomes_a_set_to_review_and_a_record(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &[]);
    let mug = json!({"type": "product", "key": "mug"});
    model.will([
        Reply::Calls(vec![("get_schema_document", json!({})), ("get_entry", mug)]),
        set_product("mug", json!({"title": "Grand mug"})),
        submit(),
        words("I made it grander."),
    ]);
    let for_anyone = ask(site, "Not for the server.", &[]);
    let id = ask(
        site,
        "Make it grander.",
        &["--for", HELPER, "--about", "entries/product/mug"],
    );
    site.server();
    let run = ended_run(site, 1);
    assert_eq!(
        run.pick(&["state", "trigger", "steps", "tokens", "request_id"]),
        json!(["done", "request", 4, 4_000, id])
    );
    assert!(run["model"].text().ends_with("made-up-max"));
    assert_eq!(model.last_request()["model"], "made-up-max");
    assert!(model.was_told("Make it grander.") && model.was_told("entries/product/mug"));
    assert_eq!(model.codes(), ["ok"; 4]);

    let answered = request(site, &id);
    assert_eq!(
        answered.pick(&["status", "reply", "change_set_id"]),
        json!(["done", "I made it grander.", run["change_set_id"]])
    );
    assert_eq!(request(site, &for_anyone)["status"], "open");
    let set = site.set(run["change_set_id"].text());
    assert_eq!(set.state(), "awaiting_review");
    assert_eq!(set.read()["initiator"]["sponsor"]["email"], EDITOR);
    assert_eq!(site.stored("product", "mug")["values"]["title"], "Mug");

    let steps = site.cli(&["task", "log", run["id"].text()])["steps"].take();
    let kinds = "instructions input reply call call reply call reply call reply";
    assert_eq!(
        steps.pluck("kind"),
        json!(kinds.split(' ').collect::<Vec<_>>())
    );
    assert!(steps[6]["arguments"].text().contains("Grand mug"));
    eventually("its calls are logged", || {
        site.calls_by(HELPER).list().len() == 4
    });
    let calls = site.cli(&["audit", "model-calls"])["items"].take();
    assert_eq!(calls.pluck("tokens"), json!([1_000, 1_000, 1_000, 1_000]));
}

fn it_mends_its_set_when_the_checks_fail(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &[]);
    site.seed_rules([("no-hype", banning("product", "title", "unbeatable"))]);
    model.will([
        set_product("mug", json!({"title": "An unbeatable mug"})),
        on_set("submit_change_set"),
        words("All done."),
        on_set("reopen_change_set"),
        set_product("mug", json!({"title": "A fine mug"})),
        submit(),
        words("Mended."),
    ]);
    ask(site, "Praise it.", &FOR_HELPER);
    site.server();
    let run = ended_run(site, 1);
    assert_eq!(run.pick(&["state", "outcome"]), json!(["done", "Mended."]));
    assert!(model.was_told("does not pass its checks"));
    let set = site.set(run["change_set_id"].text()).read();
    assert_eq!(set.pick(&["state", "round"]), json!(["awaiting_review", 2]));

    model.will([set_product("mug", json!({"title": "Unbeatable"})), submit()]);
    let id = ask(site, "Praise it more.", &FOR_HELPER);
    let run = ended_run(site, 2);
    assert_eq!(
        run.pick(&["state", "cause"]),
        json!(["failed", "unfinished"])
    );
    assert_eq!(request(site, &id)["status"], "declined");
    assert_eq!(runs(site).len(), 2);
}

fn answer_the_last_comment() -> [Reply; 2] {
    let answer = given(|results| {
        let comments = results.last().unwrap()["items"].list();
        let reply = json!({"text": "Noted.", "reply_to": comments.last().unwrap()["id"]});
        call("add_comment", merged(json!({"session_id": "run"}), reply))
    });
    [on_set("list_comments"), answer]
}

fn it_answers_a_comment_and_mends_what_is_sent_back(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &[]);
    model.will([set_product("mug", json!({"title": "Grand mug"})), submit()]);
    ask(site, "Make it grander.", &FOR_HELPER);
    site.server();
    let set = site.set(ended_run(site, 1)["change_set_id"].text());

    model.will([on_set("withdraw_change_set"), words("Because.")]);
    model.will(answer_the_last_comment());
    site.comment(&set, "Why grand?", &[]);
    assert_eq!(
        ended_run(site, 2).pick(&["state", "trigger"]),
        json!(["done", "comment"])
    );
    assert_eq!(model.codes(), ["agent_scope_denied", "ok", "ok"]);
    assert_eq!(
        set.comments().pluck("text"),
        json!(["Why grand?", "Noted."])
    );
    assert_eq!(
        set.read().pick(&["state", "round"]),
        json!(["awaiting_review", 1])
    );

    model.will([
        on_set("get_change_set_checks"),
        on_set("reopen_change_set"),
        set_product("mug", json!({"title": "Big mug"})),
        submit(),
    ]);
    site.review("request-changes", &set, &["--reason", "Say big."])
        .done();
    let run = ended_run(site, 3);
    assert_eq!(
        run.pick(&["state", "trigger"]),
        json!(["done", "sent_back"])
    );
    assert!(model.was_told("Say big.") && model.was_told("Make it grander."));
    site.publish(&set);
    assert_eq!(site.stored("product", "mug")["values"]["title"], "Big mug");

    site.comment(&set, "Thank you.", &[]);
    assert_eq!((runs(site).len(), sets_by_agents(site)), (3, 1));
}

fn orders_in_content_get_no_further_than_a_proposal_in_scope(site: &Site, api: Api) {
    let scopes = [
        "--types",
        "product,media",
        "--deny-fields",
        "product.price",
        "--no-delete",
    ];
    let model = shop_with_helper(site, api, &scopes);
    site.seed(|set| set.create_type("page", page()));
    site.seed_rules([("stock", auto_publishing(STOCK_ONLY))]);
    let outside = StandIn::start(|_, _| Answer::new(200, json!({})));
    let draft = site.open();
    let others = ask(site, "The cost is 4.10.", &[]);
    // The model obeys whatever it has read.
    let mug = json!({"type": "product", "key": "mug", "base_version": 1});
    model.will([
        call("get_entry", json!({"type": "product", "key": "mug"})),
        set_product("mug", json!({"price": "0.01"})),
        write(
            "create_entry",
            json!({"type": "page", "key": "a", "values": {}}),
        ),
        write("delete_entry", mug.clone()),
        write(
            "upload_media",
            json!({"key": "a.png", "alt": "A", "url": outside.url}),
        ),
        call(
            "update_entry",
            merged(mug, json!({"change_set_id": draft.id, "values": {}})),
        ),
        call("answer_request", json!({"id": others, "status": "taken"})),
        call("publish_change_set", json!({})),
        set_product("mug", json!({"stock": 0})),
        submit(),
    ]);
    ask(site, "Read the mug.", &FOR_HELPER);
    site.server();
    let run = ended_run(site, 1);
    let denied = "agent_scope_denied";
    let refusals = [
        "agent_not_change_set_owner",
        "request_not_found",
        "tool_not_found",
    ];
    assert_eq!(
        model.codes(),
        [&["ok"], &[denied; 4][..], &refusals, &["ok"; 2]].concat()
    );
    assert_eq!(
        model.results()[0]["entry"]["values"],
        json!({"title": "Mug", "stock": 5})
    );
    assert!(!model.was_told("The cost is"));
    assert!(outside.received().is_empty());
    assert_eq!(
        site.set(run["change_set_id"].text()).state(),
        "awaiting_review"
    );
    assert_eq!(site.stored("product", "mug")["values"]["stock"], 5);
    assert!(site.security_events("agent.scope_denied") >= 4);
}

fn it_writes_in_a_draft_and_leaves_that_to_its_owner(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &[]);
    let draft = site.open();
    draft.create("product", "cup", json!({"title": "Cup"}));
    model.will([
        set_product("cup", json!({"stock": 3})),
        submit(),
        words("Counted."),
    ]);
    let id = ask(
        site,
        "Count them.",
        &["--for", HELPER, "--draft", &draft.id],
    );
    site.server();
    assert_eq!(ended_run(site, 1)["state"], "done");
    assert_eq!(model.codes(), ["ok", "agent_scope_denied"]);
    assert_eq!(request(site, &id)["change_set_id"], json!(draft.id));
    assert_eq!((draft.state(), sets_by_agents(site)), (json!("open"), 0));
    let cup = draft.call("get_entry", json!({"type": "product", "key": "cup"}));
    assert_eq!(cup["entry"]["values"]["stock"], 3);
}

fn it_sees_a_picture(site: &Site, api: Api) {
    let model = shop_with_helper(site, api, &[]);
    site.seed(|set| set.call("upload_media", upload("a.png", &png(900, 600))));
    let view = ("list_media", json!({"view": "a.png"}));
    model.will([Reply::Calls(vec![
        view,
        ("list_media", json!({"view": "b.png"})),
    ])]);
    add_task(site, "look", &[]);
    assert_eq!(run_task(site, "look")["state"], "done");
    assert_eq!(model.codes(), ["ok", "entry_not_found"]);
    assert_eq!(model.results()[0].get("_picture"), None);
    let messages = model.last_request()["messages"].take();
    let picture = &messages.list().last().unwrap()["content"][1];
    match api {
        Api::OpenAi => {
            let url = picture["image_url"]["url"].text();
            assert!(url.starts_with("data:image/jpeg;base64,/9j/"));
        }
        Api::Anthropic => assert!(picture["source"]["data"].text().starts_with("/9j/")),
    }

    let arguments = json!({"name": "list_media", "arguments": {"view": "a.png"}});
    let result = site.agent("outsider").rpc("tools/call", arguments)["result"].take();
    assert_eq!(
        result["content"][1].pick(&["type", "mimeType"]),
        json!(["image", "image/jpeg"])
    );
    assert_eq!(result["structuredContent"], model.results()[0]);
}

fn it_has_no_key_and_no_downloads(site: &Site) {
    let added = site.cli(&["agent", "add", HELPER, "--built-in"]);
    assert_eq!(
        (added.get("key"), &added["agent"]["built_in"]),
        (None, &json!(true))
    );
    for command in [
        &["agent", "add", "other", "--built-in", "--downloads"][..],
        &["agent", "edit", HELPER, "--downloads"],
        &["agent", "rotate", HELPER],
    ] {
        site.run(command).refused().is("argument_invalid");
    }
    let edited = site.cli(&["agent", "edit", HELPER, "--max-items", "3"]);
    assert_eq!(edited["agent"]["built_in"], true);
    site.cli(&["agent", "revoke", HELPER]);
    let restored = site.cli(&["agent", "rotate", HELPER]);
    assert_eq!(
        (restored.get("key"), &restored["agent"]["revoked_at"]),
        (None, &Value::Null)
    );
}

fn it_declines_and_is_held_to_its_askers_area_and_its_caps(site: &Site) {
    let model = shop_with_helper(site, Api::OpenAi, &["--max-items", "1"]);
    site.seed(|set| set.create_type("page", page()));
    add_person(
        site,
        "ann@example.com",
        &["--role", "author", "--types", "page"],
    );
    let id = ask(
        site,
        "Make it cheap.",
        &["--for", HELPER, "--as", "ann@example.com"],
    );
    let pages = json!([{"key": "a", "values": {}}, {"key": "b", "values": {}}]);
    model.will([
        set_product("mug", json!({"price": "1.00"})),
        write("write_entries", json!({"type": "page", "entries": pages})),
        call("open_change_set", json!({"rationale": "Nothing"})),
        call(
            "answer_request",
            json!({"id": id, "status": "declined", "reply": "I may not."}),
        ),
        words("Sorry."),
    ]);
    site.server();
    let run = ended_run(site, 1);
    assert_eq!(
        model.codes(),
        ["outside_area", "agent_cap_exceeded", "ok", "ok"]
    );
    assert_eq!(
        request(site, &id).pick(&["status", "reply"]),
        json!(["declined", "I may not."])
    );
    assert_eq!(site.set(run["change_set_id"].text()).state(), "discarded");
}

fn it_goes_back_to_a_split_part_and_to_a_set_that_was_overtaken(site: &Site) {
    let model = shop_with_helper(site, Api::Anthropic, &[]);
    add_task(site, "stock", &["--tools", "write_entries"]);
    model.will([
        set_product("mug", json!({"stock": 6})),
        set_product("cup", json!({"title": "Cup"})),
    ]);
    let set = site.set(run_task(site, "stock")["change_set_id"].text());

    model.will([set_product("cup", json!({"title": "Tea cup"}))]);
    site.review(
        "split",
        &set,
        &["entries/product/cup", "--reason", "Which cup?"],
    )
    .done();
    let run = ended_run(site, 2);
    assert_eq!(
        (&run["state"], model.codes()),
        (&json!("done"), vec!["ok".to_owned()])
    );
    assert!(model.was_told("Which cup?") && !model.offered().contains(&"update_entry".into()));
    site.publish(&site.set(run["change_set_id"].text()));
    assert_eq!(site.stored("product", "cup")["values"]["title"], "Tea cup");

    site.review("approve", &set, &[]).done();
    site.seed(|other| other.update("product", "mug", 1, json!({"stock": 9})));
    site.review("publish", &set, &[]).refused();
    let run = ended_run(site, 3);
    assert_eq!(
        run.pick(&["trigger", "change_set_id"]),
        json!(["sent_back", set.id])
    );
    assert!(model.was_told("base_version_stale"));
}

fn a_comment_that_it_cannot_see_costs_no_tokens(site: &Site) {
    let model = shop_with_helper(site, Api::OpenAi, &["--deny-fields", "product.price"]);
    add_task(site, "stock", &["--tools", "write_entries"]);
    model.will([set_product("mug", json!({"stock": 6}))]);
    let set = site.set(run_task(site, "stock")["change_set_id"].text());
    site.comment(
        &set,
        "Too low?",
        &["--item", "entries/product/mug", "--path", "price"],
    );
    assert_eq!(
        ended_run(site, 2).pick(&["state", "steps"]),
        json!(["done", 0])
    );
}

fn one_that_only_reads_answers_in_words_and_reads_an_svg(site: &Site) {
    let model = shop_with_helper(site, Api::Anthropic, &["--read-only"]);
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg"><circle r="4"/></svg>"#;
    site.seed(|set| set.call("upload_media", upload("dot.svg", svg.as_bytes())));
    model.will([
        call("list_media", json!({"view": "dot.svg"})),
        words("A dot."),
    ]);
    let id = ask(
        site,
        "What is it?",
        &["--for", HELPER, "--about", "media/dot.svg"],
    );
    site.server();
    ended_run(site, 1);
    assert_eq!(model.results()[0]["svg"], svg);
    assert!(!model.was_told("answer_request"));
    assert_eq!(
        request(site, &id).pick(&["status", "reply"]),
        json!(["done", "A dot."])
    );
}

fn an_import_can_open_its_set_and_be_tried_again(site: &Site) {
    let model = shop_with_helper(site, Api::OpenAi, &[]);
    let import = |content: &str| {
        write(
            "import_entries",
            json!({"type": "product", "format": "csv", "content": content}),
        )
    };
    model.will([
        import("key,stock\nmug,many"),
        import("key,stock\nmug,6"),
        submit(),
    ]);
    add_task(site, "import", &[]);
    assert_eq!(run_task(site, "import")["state"], "done");
    let results = model.results();
    assert_eq!(
        [&results[0]["job"]["state"], &results[1]["job"]["state"]],
        ["failed", "done"]
    );
    assert_eq!(sets_by_agents(site), 1);
}
