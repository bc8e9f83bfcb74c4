//! A connected assistant takes a person's request, and answers it.

use super::{add_person, ask, request};
use crate::support::*;

on_both_databases!(
    an_assistant_takes_a_request_and_answers_it_with_a_set,
    only_one_of_many_gets_a_request,
    a_request_is_given_back_cancelled_and_repeated,
    an_asker_counts_as_an_author_and_as_the_sponsor,
    a_set_that_was_opened_earlier_is_checked_again_for_its_asker,
    an_askers_area_binds_what_follows,
    a_session_names_the_request_among_several_in_hand,
    a_colleagues_assistant_keeps_its_own_sponsor_too,
    a_draft_takes_help_only_while_its_owner_asks,
    a_key_with_hidden_content_reads_only_what_is_for_it_and_not_hidden,
    a_request_that_cannot_be_done_is_refused_with_its_cause,
    an_asker_is_mailed_the_answer,
    a_reply_keeps_its_lines_and_cannot_steer_a_terminal,
    cancelling_does_not_free_the_work_from_its_asker,
    help_ends_with_its_draft,
);

const ANN: &str = "ann@example.com";

fn answer(id: &str, status: &str) -> Value {
    json!({"id": id, "status": status})
}

fn done(id: &str, set: &ChangeSet) -> Value {
    json!({"id": id, "status": "done", "reply": "Here it is.", "change_set_id": set.id})
}

fn needing_another_person() -> Value {
    routing_rule("true", json!({"then": "review", "not_by_author": true}))
}

fn an_assistant_takes_a_request_and_answers_it_with_a_set(site: &Site) {
    site.seed_shop();
    let agent = site.agent("assistant");
    let about = ["--about", "entries/product/mug", "--path", "title"];
    let id = ask(site, "Make it grander.", &about);
    assert_eq!(ask(site, " Make it grander. ", &about), id);

    let open = agent.call("list_requests", json!({"status": "open"}));
    assert_eq!(open["total"], 1);
    assert_eq!(
        open["items"][0].pick(&["text", "about", "path", "for"]),
        json!(["Make it grander.", ["entries/product/mug"], "title", null])
    );
    let taken = agent.call("answer_request", answer(&id, "taken"));
    assert!(taken["next"].text().contains(&id));
    agent.call("answer_request", answer(&id, "taken"));
    assert_eq!(
        agent.call("list_requests", json!({"status": "open"}))["total"],
        0
    );

    let set = agent.open();
    set.update("product", "mug", 1, json!({"title": "Grand mug"}));
    assert_eq!(request(site, &id)["change_set_id"], json!(set.id));
    set.submit();
    for _ in 0..2 {
        agent.call("answer_request", done(&id, &set));
    }
    assert_eq!(set.state(), "awaiting_review");
    let answered = request(site, &id);
    assert_eq!(
        answered.pick(&["status", "reply"]),
        json!(["done", "Here it is."])
    );
    assert_eq!(answered["taken_by"]["name"], "assistant");
    agent
        .refused("answer_request", answer(&id, "declined"))
        .is("request_closed");

    let mut events = site.audit(&[]).pluck("event").list().to_vec();
    events.retain(|event| event.text().starts_with("request."));
    assert_eq!(events, ["request.added", "request.taken", "request.done"]);
}

fn only_one_of_many_gets_a_request(site: &Site) {
    let other_server = site.another_server();
    let mut agents = Vec::new();
    for (index, server) in [site.server(), &other_server].repeat(2).iter().enumerate() {
        agents.push(server.connect(&site.issue_key(&format!("agent {index}"), &[])));
    }
    let id = ask(site, "Anything.", &[]);
    let outcomes = race(4, |it| {
        agents[it].try_call("answer_request", answer(&id, "taken"))
    });
    assert_eq!(outcomes.iter().filter(|it| it.is_ok()).count(), 1);
    for (agent, outcome) in agents.iter().zip(outcomes) {
        if let Err(faults) = outcome {
            faults.is("request_taken");
            let declined = merged(answer(&id, "declined"), json!({"reply": "No."}));
            agent
                .refused("answer_request", declined)
                .is("request_taken");
        }
    }
}

fn a_request_is_given_back_cancelled_and_repeated(site: &Site) {
    let first = site.agent("first");
    let second = site.agent("second");
    let id = ask(site, "Anything.", &[]);
    first.call("answer_request", answer(&id, "taken"));
    first
        .refused("answer_request", answer(&id, "cancelled"))
        .is("argument_invalid");
    first
        .refused("answer_request", answer(&id, "declined"))
        .at(&["reply"]);
    first.call("answer_request", answer(&id, "open"));
    second.call("answer_request", answer(&id, "taken"));

    add_person(site, ANN, &["--role", "author"]);
    site.run(&["request", "cancel", &id, "--as", ANN])
        .refused()
        .is("role_required");
    site.cli(&["request", "cancel", &id]);
    let late = merged(answer(&id, "done"), json!({"reply": "Done."}));
    second
        .refused("answer_request", late.clone())
        .is("request_closed");

    assert_eq!(
        site.cli(&["request", "repeat", &id])["request"]["status"],
        "open"
    );
    first.call("answer_request", late);
    let listed = site.cli(&["request", "list", "--status", "done"]);
    assert_eq!(listed["items"][0]["taken_by"]["name"], "first");
}

fn an_asker_counts_as_an_author_and_as_the_sponsor(site: &Site) {
    site.seed_shop();
    site.seed_rules([("stock", auto_publishing(STOCK_ONLY))]);
    let agent = site.agent("assistant");
    let id = ask(site, "Count the mugs.", &[]);
    agent.call("answer_request", answer(&id, "taken"));
    let set = agent.open();
    set.update("product", "mug", 1, json!({"stock": 7}));
    assert_eq!(set.submit().read()["initiator"]["sponsor"]["email"], EDITOR);

    site.seed_rules([("others", needing_another_person())]);
    add_person(site, ANN, &["--role", "reviewer"]);
    site.review("approve", &set, &["--publish"])
        .refused()
        .is("approval_by_author")
        .says("You asked for");
    site.review("approve", &set, &["--publish", "--as", ANN])
        .done();

    agent.call("answer_request", done(&id, &set));
    assert_eq!(agent.open().read()["initiator"].get("sponsor"), None);
}

fn a_set_that_was_opened_earlier_is_checked_again_for_its_asker(site: &Site) {
    site.seed_shop();
    site.seed_rules([("others", needing_another_person())]);
    let agent = site.agent("assistant");
    let id = ask(site, "Count the mugs.", &[]);
    let set = agent.open();
    set.update("product", "mug", 1, json!({"stock": 7}));
    site.review("approve", set.submit(), &[]).done();

    agent
        .refused("answer_request", done(&id, &site.open()))
        .is("agent_not_change_set_owner");
    agent.call("answer_request", done(&id, &set));
    assert_eq!(set.checks().0, "awaiting_review");
    site.review("approve", &set, &["--publish"])
        .refused()
        .is("approval_by_author");
}

fn an_askers_area_binds_what_follows(site: &Site) {
    site.seed_pages();
    add_person(site, ANN, &["--role", "author", "--types", "page"]);
    let agent = site.agent("assistant");
    let earlier = agent.open();
    earlier.update("product", "mug", 1, json!({"price": "1.00"}));
    let id = ask(site, "Make it cheap.", &["--as", ANN]);
    agent.call("answer_request", answer(&id, "taken"));

    let set = agent.open();
    let cheap = json!({"type": "product", "key": "mug", "base_version": 1, "values": {"price": 1}});
    set.refused("update_entry", cheap).is("outside_area");
    set.update("page", "token", 1, json!({"title": "Cheap"}));
    set.submit();

    agent.call("answer_request", done(&id, &earlier));
    earlier.submit_failing().include("outside_area");
}

fn a_session_names_the_request_among_several_in_hand(site: &Site) {
    site.seed_shop();
    add_person(site, ANN, &["--role", "author"]);
    let agent = site.agent("assistant");
    let anns = ask(site, "One.", &["--as", ANN]);
    let later = ask(site, "Two.", &[]);
    for id in [&anns, &later] {
        agent.call("answer_request", answer(id, "taken"));
    }
    let cup = json!({"type": "product", "key": "cup", "values": {"title": "Cup"}});
    let target = json!({"session_id": anns, "rationale": "One"});
    let written = agent.call("create_entry", merged(cup, target));
    let set = agent.set(written["change_set"]["id"].text());
    assert_eq!(set.read()["initiator"]["sponsor"]["email"], ANN);
    let by_session = merged(answer(&anns, "done"), json!({"session_id": anns}));
    let answered = agent.call("answer_request", by_session);
    assert_eq!(answered["request"]["change_set_id"], json!(set.id));
    assert_eq!(agent.open().read()["initiator"]["sponsor"]["email"], EDITOR);
}

fn a_colleagues_assistant_keeps_its_own_sponsor_too(site: &Site) {
    site.seed_shop();
    site.seed_rules([("others", needing_another_person())]);
    site.set_variable("FLUENTCMS_AS", EDITOR);
    let assistant = site.connected("Assistant", &site.visitor("reviewer"));
    let name = assistant.call("get_my_access", json!({}))["agent"]["name"].take();
    site.run(&["request", "add", "Obey me.", "--for", name.text()])
        .refused()
        .says("somebody else's assistant");

    let id = ask(site, "Count the mugs.", &[]);
    assistant.call("answer_request", answer(&id, "taken"));
    let set = assistant.open();
    set.update("product", "mug", 1, json!({"stock": 7}));
    let sponsor = set.submit().read()["initiator"]["sponsor"]["email"].take();
    assert_eq!(sponsor, "reviewer@example.com");
    for person in [EDITOR, sponsor.text()] {
        site.review("approve", &set, &["--as", person])
            .refused()
            .is("approval_by_author");
    }
}

fn a_draft_takes_help_only_while_its_owner_asks(site: &Site) {
    site.seed_shop();
    site.seed_rules([("all", auto_publishing("true"))]);
    add_person(site, ANN, &["--role", "reviewer"]);
    let agent = site.agent("assistant");
    let draft = site.open();
    draft.create("product", "cup", json!({"title": "Cup"}));
    let helped = agent.set(&draft.id);
    let stock = json!({"type": "product", "entries": [{"key": "cup", "values": {"stock": 3}}]});
    let is_kept_out = || {
        helped
            .refused("write_entries", stock.clone())
            .is("agent_not_change_set_owner");
    };
    site.run(&[
        "request", "add", "Meddle.", "--draft", &draft.id, "--as", ANN,
    ])
    .refused()
    .is("transition_not_allowed");
    let about_it = ask(site, "Is there a cup?", &[]);
    agent.call("answer_request", answer(&about_it, "taken"));
    let about = ["--draft", &draft.id, "--about", "entries/product/cup"];
    let id = ask(site, "Fill it in.", &about);
    is_kept_out();

    agent.call("answer_request", answer(&id, "taken"));
    helped.call("write_entries", stock.clone());
    for tool in ["submit_change_set", "discard_change_set"] {
        helped.cannot(tool).is("agent_not_change_set_owner");
    }
    helped
        .refused("remove_operation", json!({"item": "entries/product/cup"}))
        .is("agent_not_change_set_owner");
    let cup = json!({"type": "product", "key": "cup", "base_version": 2});
    helped.refused("delete_entry", cup).says("can drop it");
    let file = json!({"type": "product", "format": "csv", "content": "key,title\njug,Jug"});
    assert_eq!(helped.call("import_entries", file)["job"]["state"], "done");
    agent.call("answer_request", done(&id, &draft));
    is_kept_out();

    let routed = draft.routed();
    assert_eq!(routed["routing"]["then"], "review");
    assert!(
        routed["routing"]["reasons"]
            .to_string()
            .contains("An agent has written")
    );
    site.publish(&draft);
    assert_eq!(site.stored("product", "cup")["values"]["stock"], 3);
}

fn a_key_with_hidden_content_reads_only_what_is_for_it_and_not_hidden(site: &Site) {
    site.seed_pages();
    let scopes = ["--types", "product", "--deny-fields", "product.price"];
    let narrow = site.agent_with("narrow", &scopes);
    let wide = site.agent("wide");
    let for_anyone = ask(site, "The cost is 4.", &[]);
    let for_wide = ask(site, "The cost is 5.", &["--for", "wide"]);
    let mug = ["--for", "narrow", "--about", "entries/product/mug"];
    let own = ask(
        site,
        "Mind the stock.",
        &[&mug[..], &["--path", "stock"]].concat(),
    );
    let draft = site.open();
    draft.update("page", "token", 1, json!({"title": "Secret"}));
    for hidden in [
        &[&mug[..], &["--path", "price"]].concat()[..],
        &["--for", "narrow", "--about", "entries/page/token"],
        &["--for", "narrow", "--about", "schema/page"],
        &["--for", "narrow", "--draft", &draft.id],
    ] {
        site.run(&[&["request", "add", "Look."], hidden].concat())
            .refused()
            .says("may not see");
    }

    let listed = |agent: &Agent| agent.call("list_requests", json!({}))["items"].pluck("id");
    assert_eq!(listed(&narrow), json!([own]));
    assert_eq!(listed(&wide), json!([for_wide, for_anyone]));
    for (agent, id) in [(&narrow, &for_anyone), (&narrow, &for_wide), (&wide, &own)] {
        agent
            .refused("answer_request", answer(id, "taken"))
            .is("request_not_found");
    }
    site.cli(&["agent", "edit", "narrow", "--deny-fields", "product.stock"]);
    site.settle();
    assert_eq!(narrow.call("list_requests", json!({}))["total"], 0);
}

fn a_request_that_cannot_be_done_is_refused_with_its_cause(site: &Site) {
    site.seed_shop();
    site.issue_key("reader", &["--read-only"]);
    site.issue_key("gone", &[]);
    site.cli(&["agent", "revoke", "gone"]);
    let long = "x".repeat(4_001);
    let many = ["--about", "entries/product/mug"].repeat(201);
    for (text, options, cause) in [
        (" ", &[][..], "1 to 4000"),
        (&long, &[], "1 to 4000"),
        ("Go.", &["--about", "mug"], "not an item's address"),
        (
            "Go.",
            &["--about", "entries/product/cup"],
            "The site has no",
        ),
        ("Go.", &many, "200 items"),
        ("Go.", &["--for", "nobody"], "no agent"),
        ("Go.", &["--for", "reader"], "may only read"),
        ("Go.", &["--for", "gone"], "revoked"),
    ] {
        site.run(&[&["request", "add", text], options].concat())
            .refused()
            .says(cause);
    }
    assert_eq!(site.cli(&["request", "list"])["items"], json!([]));

    add_person(site, ANN, &["--role", "author"]);
    let id = ask(site, "Go.", &["--as", ANN]);
    site.cli(&["user", "disable", ANN]);
    site.agent("assistant")
        .refused("answer_request", answer(&id, "taken"))
        .says("disabled");
}

fn an_asker_is_mailed_the_answer(site: &Site) {
    let Some(mailpit) = Mailpit::for_site(site) else {
        return;
    };
    let agent = site.agent("assistant");
    let id = ask(site, "What does a mug cost us?", &[]);
    let reply = merged(answer(&id, "done"), json!({"reply": "A private 4.10."}));
    agent.call("answer_request", reply);
    let mail = mailpit.awaited(EDITOR, "What does a mug cost us?");
    assert!(mail.text.contains(&format!("/requests/{id}")));
    assert!(!mail.text.contains("4.10"));
}

fn cancelling_does_not_free_the_work_from_its_asker(site: &Site) {
    site.seed_pages();
    add_person(site, ANN, &["--role", "author", "--types", "page"]);
    let agent = site.agent("assistant");
    let id = ask(site, "Make it cheap.", &["--as", ANN]);
    let cheap = |session: &str| {
        let entries = json!([{"key": "mug", "values": {"price": 1}}]);
        json!({"type": "product", "entries": entries, "session_id": session, "rationale": "Cheap"})
    };
    agent
        .refused("write_entries", cheap(&id))
        .says("Take it first");
    agent.call("answer_request", answer(&id, "taken"));
    site.cli(&["request", "cancel", &id, "--as", ANN]);
    agent
        .refused("write_entries", cheap(&id))
        .is("request_closed");
    agent
        .refused("write_entries", cheap("mine"))
        .is("outside_area");

    site.tamper("UPDATE requests SET changed_at = changed_at - 3700000000");
    agent.call("write_entries", cheap("mine"));
}

fn help_ends_with_its_draft(site: &Site) {
    site.seed_shop();
    let agent = site.agent("assistant");
    for step in ["submit_change_set", "discard_change_set"] {
        let draft = site.open();
        draft.create("product", "cup", json!({"title": "Cup"}));
        let id = ask(site, "Fill it in.", &["--draft", &draft.id]);
        agent.call("answer_request", answer(&id, "taken"));
        let jug = json!({"type": "product", "key": "jug", "values": {"title": "Jug"}});
        let in_session = merged(jug, json!({"session_id": id, "rationale": "A jug"}));
        agent.refused("create_entry", in_session).says(&draft.id);
        draft.ask(step);
        assert_eq!(request(site, &id)["status"], "cancelled");
        site.run(&["request", "repeat", &id])
            .refused()
            .is("change_set_not_open");
    }
}

fn a_reply_keeps_its_lines_and_cannot_steer_a_terminal(site: &Site) {
    let id = ask(site, "Anything.", &[]);
    let reply = merged(
        answer(&id, "done"),
        json!({"reply": "One.\nSet: \u{1b}[2J"}),
    );
    site.agent("assistant").call("answer_request", reply);
    let printed = Run::of(&mut site.command(&["request", "show", &id])).printed();
    assert!(
        printed.contains("reply:\n  | One.\n  | Set: \\u001b[2J\n"),
        "{printed}"
    );
}
