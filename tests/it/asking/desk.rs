//! Asking and following in the desk, without its script.

use super::model::*;
use super::*;
use crate::support::*;

on_both_databases!(
    an_author_asks_follows_and_is_told,
    with_no_model_it_says_what_to_set_and_still_asks,
    a_finding_in_a_failed_set_reopens_it_for_the_agent,
    a_task_is_edited_by_an_admin_and_not_over_anothers_edit,
);

const MARKUP: &str = "<img src=x onerror=alert(1)>";

fn location(response: &reqwest::blocking::Response) -> String {
    assert_eq!(response.status(), 303);
    response.headers()["location"].to_str().unwrap().to_owned()
}

fn unread(person: &Visitor) -> String {
    let response = person.get("/waiting");
    response.headers()["unread-answers"]
        .to_str()
        .unwrap()
        .to_owned()
}

fn an_author_asks_follows_and_is_told(site: &Site) {
    let model = shop_with_helper(site, Api::OpenAi, &[]);
    site.set_variable("FLUENTCMS_AS", EDITOR);
    let author = site.visitor("author");
    let reviewer = site.visitor("reviewer");
    let form = author.page("/ask?item=entries/product/mug&passage=Planted&text=Planted");
    assert!(form.contains(r#"value="helper" selected"#) && !form.contains("dir=\"auto\">Planted"));
    assert!(!form.contains(r#"value="Planted""#));

    model.will([
        set_product("mug", json!({"title": MARKUP})),
        submit(),
        words(MARKUP),
    ]);
    let fields = [
        ("once", "1"),
        ("action", "ask"),
        ("text", MARKUP),
        ("item", "entries/product/mug"),
        ("passage", MARKUP),
        ("for", HELPER),
    ];
    let url = location(&author.post("/ask", &fields));
    let run = ended_run(site, 1);
    assert_eq!(location(&author.post("/ask", &fields)), url);
    assert_eq!(runs(site).len(), 1);

    reviewer.page(&url);
    assert_eq!(
        (unread(&author), unread(&reviewer)),
        ("1".into(), "0".into())
    );
    assert!(author.page("/requests").contains("New answer"));
    let run_url = format!("/runs/{}", run["id"].text());
    let set_url = format!("/sets/{}", run["change_set_id"].text());
    for (path, link) in [(&url, &run_url), (&run_url, &set_url), (&set_url, &url)] {
        let page = author.page(path);
        assert!(page.contains(link.as_str()), "{path}");
        assert!(
            page.contains("&lt;img src=x") && !page.contains(MARKUP),
            "{path}"
        );
    }
    assert_eq!(unread(&author), "0");
    assert_eq!(author.post(&url, &[("action", "cancel")]).status(), 422);
    assert_eq!(author.get("/tasks").status(), 403);
    assert_eq!(author.get("/requests/none").status(), 404);
}

fn with_no_model_it_says_what_to_set_and_still_asks(site: &Site) {
    site.seed_shop();
    site.cli(&["agent", "add", HELPER, "--built-in"]);
    let assistant = site.agent("assistant");
    let admin = site.visitor("admin");
    for path in ["/ask", "/requests", "/tasks"] {
        assert!(admin.page(path).contains("FLUENTCMS_MODEL"), "{path}");
    }
    assert!(!admin.page("/ask").contains(r#"value="helper""#));

    let refused = admin.post(
        "/ask",
        &[("action", "ask"), ("text", "Kept."), ("item", "mug")],
    );
    assert_eq!(refused.status(), 422);
    assert!(refused.text().unwrap().contains("Kept.</textarea>"));
    location(&admin.post("/ask", &[("action", "ask"), ("text", "Count them.")]));
    assert_eq!(
        assistant.call("list_requests", json!({}))["items"][0]["text"],
        "Count them."
    );
}

fn a_finding_in_a_failed_set_reopens_it_for_the_agent(site: &Site) {
    site.seed_shop();
    site.seed_rules([("no-hype", banning("product", "title", "unbeatable"))]);
    let narrow = site.agent_with("narrow", &["--deny-fields", "product.price"]);
    let author = site.visitor("author");
    site.set_variable("FLUENTCMS_AS", "author@example.com");
    let set = site.open();
    set.update("product", "mug", 1, json!({"title": "Unbeatable"}));
    set.submit_failing();
    let page = author.page(&format!("/sets/{}", set.id));
    let subject = attribute_after(&page, r#"name="subject" value=""#).replace("&amp;", "&");
    let form = author.page(&location(&author.post("/ask", &[("subject", &subject)])));
    assert!(form.contains("Fix this finding") && form.contains("is then reopened"));

    let mut fields = vec![("action", "ask"), ("own_set", &*set.id), ("in_set", "on")];
    fields.extend([
        ("item", "entries/product/mug"),
        ("finding", "It costs 4.10."),
    ]);
    fields.extend([("text", "Fix it."), ("for", "nobody")]);
    assert_eq!(author.post("/ask", &fields).status(), 404);
    assert_eq!(set.state(), "checks_failed");
    fields.push(("for", "narrow"));
    location(&author.post("/ask", &fields));
    assert_eq!(set.state(), "open");
    let listed = narrow.call("list_requests", json!({}))["items"][0].take();
    assert_eq!(
        (&listed["draft"], listed.get("finding")),
        (&json!(set.id), None)
    );
}

fn a_task_is_edited_by_an_admin_and_not_over_anothers_edit(site: &Site) {
    site.set_variable("FLUENTCMS_AS", EDITOR);
    site.cli(&["agent", "add", HELPER, "--built-in"]);
    let task = add_task(site, "tidy", &[]);
    let admin = site.visitor("admin");
    let url = format!("/task-editor?task={}", task["id"].text());
    let save = |person: &Visitor, page: &str, steps: &str| {
        let shown = attribute_after(page, r#"name="shown" value=""#);
        let mut fields = vec![("shown", &*shown), ("name", "tidy"), ("agent", HELPER)];
        fields.extend([
            ("prompt", "Mine."),
            ("tool.get_entry", "on"),
            ("on.publish", "on"),
        ]);
        fields.extend([
            ("max_steps", steps),
            ("max_tokens", "9000"),
            ("max_seconds", "60"),
        ]);
        person.post(&url, &fields)
    };
    let opened = admin.page(&url);
    assert_eq!(save(&site.visitor("reviewer"), &opened, "5").status(), 403);
    assert_eq!(save(&admin, &opened, "many").status(), 422);

    site.cli(&["task", "edit", "tidy", "--prompt", "Theirs."]);
    let overtaken = save(&admin, &opened, "5").text().unwrap();
    assert!(overtaken.contains("Somebody has changed") && overtaken.contains("Mine.</textarea>"));
    location(&save(&admin, &overtaken, "5"));
    assert_eq!(
        site.cli(&["task", "list"])["items"][0].pick(&["prompt", "tools", "on", "max_steps"]),
        json!(["Mine.", ["get_entry"], ["publish"], 5])
    );
}
