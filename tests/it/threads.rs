//! What people and a set's agent say about it.

use crate::support::*;

const MUG: &str = "entries/product/mug";
const CUP: &str = "entries/product/cup";

fn waiting<'a>(site: &Site, agent: &'a Agent) -> ChangeSet<'a> {
    site.seed_shop();
    let set = agent.open();
    set.update("product", "mug", 1, json!({"price": "8.50"}));
    set.create("product", "cup", json!({"title": "Cup"}));
    set.submit();
    set
}

fn texts(set: &ChangeSet) -> Value {
    set.comments().pluck("text")
}

fn a_person_and_the_agent_talk_on_a_set_an_item_and_a_field(site: &Site) {
    let agent = site.agent("writer");
    let set = waiting(site, &agent);
    let digest = set.read()["digest"].take();
    site.comment(&set, "Thanks.", &[]);
    site.comment(&set, "Needed?", &["--item", CUP]);
    let asked = site.comment(&set, "Too low?", &["--item", MUG, "--path", "price"]);
    let answer = json!({"text": "It is the list price.", "reply_to": asked});
    let answer = set.call("add_comment", answer)["comment"].take();
    // A reply to a reply joins the same thread.
    site.comment(&set, "Fine.", &["--reply-to", answer["id"].text()]);
    site.review("resolve", &set, &[&asked]).done();

    let comments = set.comments();
    let row = |comment: &Value| comment.pick(&["text", "item", "path", "reply_to", "resolved"]);
    assert_eq!(
        comments.list().iter().map(row).collect::<Value>(),
        json!([
            ["Thanks.", null, null, null, false],
            ["Needed?", CUP, null, null, false],
            ["Too low?", MUG, "price", null, true],
            ["It is the list price.", MUG, "price", asked, true],
            ["Fine.", MUG, "price", asked, true],
        ])
    );
    assert_eq!(
        comments[3]["by"].pick(&["kind", "name"]),
        json!(["agent", "writer"])
    );
    assert_eq!(
        set.read().pick(&["state", "digest"]),
        json!(["awaiting_review", digest])
    );
    let events = site.audit(&["--change-set", &set.id]);
    assert_eq!(
        events.find("event", "comment.added")["details"]["text"],
        "Thanks."
    );
    assert_eq!(events.find("event", "comment.resolved")["item"], MUG);

    let first_page = set.call("list_comments", json!({"limit": 3}));
    let rest = set.call(
        "list_comments",
        json!({"cursor": first_page["next_cursor"]}),
    );
    assert_eq!(
        rest["items"].pluck("text"),
        json!(["It is the list price.", "Fine."])
    );
    assert_eq!(rest.pick(&["total", "next_cursor"]), json!([5, null]));
    let printed = Run::of(&mut site.command(&["review", "show", &set.id])).printed();
    assert!(
        printed.contains("Thread on entries/product/mug, price (resolved"),
        "{printed}"
    );
}

fn comments_outlast_whatever_becomes_of_the_set(site: &Site) {
    let agent = site.agent("writer");
    let set = waiting(site, &agent);
    site.comment(&set, "Not this one.", &["--item", CUP]);
    site.review("request-changes", &set, &["--reason", "See the cup."])
        .done();
    let reopened = set.ask("reopen_change_set");
    assert!(
        reopened["next"].text().contains("Unanswered threads: 1"),
        "{reopened}"
    );
    site.review("leave-out", set.submit(), &[CUP]).done();
    site.comment(&set, "Gone now.", &["--item", CUP]);
    site.review("reject", &set, &["--reason", "No."]).done();
    set.call("add_comment", json!({"text": "Understood."}));
    assert_eq!(
        texts(&set),
        json!(["Not this one.", "Gone now.", "Understood."])
    );

    site.cli(&["backup", "site.zip"]);
    let copy = Database::sqlite();
    let file = site.folder().join("site.zip");
    copy.cli(&["restore", file.to_str().unwrap()]);
    let shown = copy.cli(&["review", "show", &set.id]);
    assert_eq!(
        shown["comments"].pluck("text"),
        json!(["Not this one.", "Gone now.", "Understood."])
    );
    let since = copy.cli(&["review", "show", &set.id, "--since-round", "2"]);
    assert_eq!(since["diff"]["items"].pluck("since"), json!(["left_out"]));
}

fn a_set_that_is_sent_back_has_its_open_threads_as_findings(site: &Site) {
    let agent = site.agent("writer");
    let set = waiting(site, &agent);
    let settled = site.comment(&set, "A cup?", &["--item", CUP]);
    site.review("resolve", &set, &[&settled]).done();
    set.call("add_comment", json!({"text": "My own note.", "item": CUP}));
    site.comment(&set, "Too low.", &["--item", MUG, "--path", "price"]);
    assert_eq!(set.ask("get_change_set_checks")["findings"], json!([]));

    site.review("request-changes", &set, &["--reason", "Prices."])
        .done();
    let (state, findings) = set.checks();
    assert_eq!(state, "checks_failed");
    findings.are(&["changes_requested", "changes_requested"]);
    assert!(
        findings.0[0]["message"]
            .text()
            .ends_with("asks for changes: Prices.")
    );
    assert_eq!(
        findings.0[1].pick(&["item", "path", "message"]),
        json!([MUG, "price", "editor@example.com comments: Too low."])
    );

    let send_back_again = || {
        set.ask("reopen_change_set");
        site.review("request-changes", set.submit(), &["--reason", "Still."])
            .done();
        set.checks().1.0.list().len()
    };
    assert_eq!(send_back_again(), 2);
    let thread = set.comments().find("text", "Too low.")["id"].clone();
    set.call(
        "add_comment",
        json!({"text": "It is the list price.", "reply_to": thread}),
    );
    assert_eq!(send_back_again(), 1);
    site.comment(&set, "Which list?", &["--reply-to", thread.text()]);
    set.checks().1.says("Which list?").says("Too low.");
    site.comment(&set, "Wrong after all.", &["--reply-to", &settled]);
    set.checks().1.says("Wrong after all.");
}

fn a_scoped_agent_reads_the_threads_on_what_it_may_see_of_its_own_sets(site: &Site) {
    site.seed_pages();
    let options = ["--types", "product", "--deny-fields", "product.stock"];
    let scoped = site.agent_with("scoped", &options);
    let set = scoped.open();
    set.update("product", "mug", 1, json!({"price": "8.50"}));
    set.submit();
    site.set(&set.id)
        .update("page", "token", 1, json!({"title": "Hidden"}));
    set.checks();
    site.comment(&set, "On the set.", &[]);
    site.comment(&set, "On the price.", &["--item", MUG, "--path", "price"]);
    let on_stock = site.comment(&set, "Only 5 left.", &["--item", MUG, "--path", "stock"]);
    site.comment(&set, "On the page.", &["--item", "entries/page/token"]);
    site.review("request-changes", &set, &["--reason", "Mend it."])
        .done();

    assert_eq!(texts(&set), json!(["On the set.", "On the price."]));
    let findings = set.ask("get_change_set_checks")["findings"].to_string();
    assert!(
        findings.contains("On the price.") && findings.contains("Mend it."),
        "{findings}"
    );
    assert!(
        !findings.contains("Only 5") && !findings.contains("On the page"),
        "{findings}"
    );
    set.refused("add_comment", json!({"text": "?", "reply_to": on_stock}))
        .is("comment_not_found");
    set.refused(
        "add_comment",
        json!({"text": "?", "item": "entries/page/token"}),
    )
    .is("operation_not_found");
    set.refused(
        "add_comment",
        json!({"text": "?", "item": MUG, "path": "stock"}),
    )
    .is("agent_scope_denied");

    // The thread stays hidden with its field, under any name.
    let renamed = json!({"name": "units", "type": "number", "renamed_from": "stock"});
    site.seed(|set| set.revise_type("product", 1, product_with(renamed)));
    // So does one that was being written on a page from before that.
    let outdated = [
        ("action", "comment"),
        ("item", MUG),
        ("path", "stock"),
        ("text", "Now 4."),
    ];
    let posted = site
        .visitor("reviewer")
        .post(&format!("/sets/{}", set.id), &outdated);
    assert_eq!(posted.status(), 303);
    assert_eq!(texts(&set), json!(["On the set.", "On the price."]));

    let other = site.agent_with("other", &["--types", "product"]);
    assert_eq!(texts(&other.set(&set.id)), json!([]));
    let unlimited = site.agent("unlimited");
    assert_eq!(texts(&unlimited.set(&set.id)).list().len(), 5);
    unlimited
        .set(&set.id)
        .refused("add_comment", json!({"text": "Me too."}))
        .is("agent_not_change_set_owner");
}

fn a_comment_that_cannot_stand_is_refused_and_a_retry_is_not_posted_twice(site: &Site) {
    let agent = site.agent("writer");
    let set = waiting(site, &agent);
    let first = set.call("add_comment", json!({"text": "Once.", "item": MUG}));
    assert_eq!(
        set.call("add_comment", json!({"text": "Once.", "item": MUG})),
        first
    );
    let id = &first["comment"]["id"];
    for (arguments, code) in [
        (json!({"text": " "}), "argument_invalid"),
        (json!({"text": "x".repeat(4_001)}), "argument_invalid"),
        (json!({"text": "x", "item": "mug"}), "argument_invalid"),
        (
            json!({"text": "x", "item": "entries/product/jug"}),
            "operation_not_found",
        ),
        (json!({"text": "x", "path": "price"}), "argument_missing"),
        (
            json!({"text": "x", "item": MUG, "path": "prize"}),
            "field_unknown",
        ),
        (
            json!({"text": "x", "reply_to": "nothing"}),
            "comment_not_found",
        ),
        (
            json!({"text": "x", "reply_to": id, "item": CUP}),
            "argument_invalid",
        ),
    ] {
        set.refused("add_comment", arguments).is(code);
    }
    agent
        .open()
        .refused("add_comment", json!({"text": "x", "reply_to": id}))
        .is("comment_not_found");
    assert_eq!(texts(&set), json!(["Once."]));

    site.visitor("author");
    let as_author = [id.text(), "--as", "author@example.com"];
    site.review("resolve", &set, &as_author)
        .refused()
        .is("role_required");
}

fn the_comments_of_a_request_from_before_there_were_threads_are_kept(site: &Site) {
    let agent = site.agent("writer");
    let set = waiting(site, &agent);
    site.review("request-changes", &set, &["--reason", "Prices."])
        .done();
    let comment = json!({"code": "changes_requested", "severity": "block", "item": MUG,
        "message": "editor@example.com comments: Too low."});
    site.tamper(&format!(
        r#"UPDATE check_reports SET report = REPLACE(report, '"findings":[', '"findings":[{comment},')
           WHERE change_set_id = '{}'"#,
        set.id
    ));
    set.checks().1.says("Too low.");
    set.ask("reopen_change_set");
    let kept = set.submit().comments();
    assert_eq!(kept.list().len(), 1);
    assert_eq!(kept[0].pick(&["text", "item"]), json!(["Too low.", MUG]));
}

fn an_open_sets_reasons_can_be_corrected(site: &Site) {
    let agent = site.agent("writer");
    let set = waiting(site, &agent);
    let correction =
        json!({"id": set.id, "rationale": "The right reason", "sources": ["list.pdf"]});
    agent
        .refused("update_change_set", correction.clone())
        .is("change_set_not_open");
    set.ask("withdraw_change_set");
    site.agent("other")
        .refused("update_change_set", correction.clone())
        .is("agent_not_change_set_owner");
    set.cannot("update_change_set").is("argument_missing");
    agent.call("update_change_set", correction);
    let reasons = || set.read().pick(&["rationale", "sources"]);
    assert_eq!(reasons(), json!(["The right reason", ["list.pdf"]]));
    agent.call("update_change_set", json!({"id": set.id, "sources": []}));
    assert_eq!(reasons(), json!(["The right reason", []]));
    let events = site.audit(&["--change-set", &set.id]);
    let event = events.find("event", "change_set.reasons_changed");
    assert!(
        event["details"]["rationale_before"]
            .text()
            .starts_with("Test ")
    );
}

on_both_databases!(
    a_person_and_the_agent_talk_on_a_set_an_item_and_a_field,
    comments_outlast_whatever_becomes_of_the_set,
    a_set_that_is_sent_back_has_its_open_threads_as_findings,
    a_scoped_agent_reads_the_threads_on_what_it_may_see_of_its_own_sets,
    a_comment_that_cannot_stand_is_refused_and_a_retry_is_not_posted_twice,
    the_comments_of_a_request_from_before_there_were_threads_are_kept,
    an_open_sets_reasons_can_be_corrected,
);
