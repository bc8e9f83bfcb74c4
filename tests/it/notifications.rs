//! Who is told of what, by mail and in a chat.

use std::io::Write;
use std::net::TcpListener;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use crate::support::*;

const REVIEWER: &str = "reviewer@example.com";
const AUTHOR: &str = "author@example.com";

fn add_colleagues(site: &Site) {
    site.set_variable("FLUENTCMS_AS", EDITOR);
    for (email, role) in [(REVIEWER, "reviewer"), (AUTHOR, "author")] {
        let add = [
            "user",
            "add",
            email,
            "--role",
            role,
            "--password-stdin",
            "--json",
        ];
        Run::with_input(&mut site.command(&add), PASSWORD).done();
    }
}

fn proposal<'a>(caller: &'a impl Caller, key: &str, rationale: &str) -> ChangeSet<'a> {
    let opened = caller.call("open_change_set", json!({"rationale": rationale}));
    let set = caller.set(opened["change_set"]["id"].text());
    set.create("product", key, json!({"title": key}));
    set.submit();
    set
}

fn each_person_is_told_of_what_needs_them(site: &Site) {
    site.seed_shop();
    add_colleagues(site);
    let Some(mailpit) = Mailpit::for_site(site) else {
        return;
    };
    let agent = site.agent("writer");
    // The commands from here on know nothing of mail, as those in a person's own shell would not.
    site.set_variable("FLUENTCMS_SMTP_URL", "");
    site.set_variable("FLUENTCMS_MAIL_FROM", "");

    let set = proposal(&agent, "cup", "Add a cup");
    for reviewer in [EDITOR, REVIEWER] {
        let mail = mailpit.awaited(reviewer, &format!("{}/sets/{}", site.server().url, set.id));
        assert_eq!(mail.subject, "Review needed: Add a cup");
    }
    let thread = site.comment(&set, "Why a cup?", &["--as", REVIEWER]);
    set.call(
        "add_comment",
        json!({"text": "It is on the list.", "reply_to": thread}),
    );
    mailpit.awaited(REVIEWER, "By writer\n> It is on the list.");
    site.publish(&set);
    mailpit.awaited(REVIEWER, "Published: Add a cup");

    site.set_variable("FLUENTCMS_AS", AUTHOR);
    let own = proposal(site, "jug", "Add a jug");
    site.review(
        "request-changes",
        &own,
        &["--reason", "Name its size.", "--as", REVIEWER],
    )
    .done();
    mailpit.awaited(
        AUTHOR,
        "Changes requested: Add a jug\nBy reviewer@example.com\n> Name its size.",
    );
    assert_eq!(mailpit.to(AUTHOR).len(), 1);
    for unasked in ["It is on the list.", "Published"] {
        assert!(!mailpit.has_told(EDITOR, unasked), "{unasked}");
    }
    assert!(!mailpit.has_told(REVIEWER, "Why a cup?"));

    let undone = proposal(site, "pot", "Add a pot");
    site.review("approve", &undone, &["--publish", "--as", REVIEWER])
        .done();
    site.review(
        "revert",
        &undone,
        &["--reason", "No pots.", "--as", REVIEWER],
    )
    .done();
    mailpit.awaited(AUTHOR, "Reverted: ");
}

fn a_burst_makes_one_message_without_what_is_dealt_with(site: &Site) {
    site.seed_shop();
    add_colleagues(site);
    let Some(mailpit) = Mailpit::for_site(site) else {
        return;
    };
    site.set_variable("FLUENTCMS_NOTIFY_AFTER", "6");
    let _second_server = site.another_server();
    let agent = site.agent("writer");
    let hostile = "Tea\r\nBcc: thief@example.com\r\n\r\nReview needed: \u{202e}x";
    proposal(&agent, "cup", hostile);
    let dealt_with = proposal(&agent, "jug", "Add a jug");
    site.review("reject", &dealt_with, &["--reason", "No."])
        .done();
    proposal(&agent, "pot", "Add a pot");

    let mail = mailpit.awaited(REVIEWER, "Add a pot");
    let title = "Review needed: Tea Bcc: thief@example.com Review needed: x";
    assert_eq!(mail.subject, format!("{title} (and 1 more)"));
    assert!(
        mail.text.starts_with(title) && !mail.text.contains("jug"),
        "{mail:?}"
    );
    let headers = mailpit.get(&format!("message/{}/headers", mail.id));
    assert_eq!(headers["Auto-Submitted"], json!(["auto-generated"]));
    assert_eq!(headers["Bcc"], Value::Null);
    mailpit.awaited(EDITOR, "Add a pot");
    assert_eq!(mailpit.get("messages")["total"], 2);
}

fn a_person_chooses_at_once_daily_or_never(site: &Site) {
    site.seed_shop();
    add_colleagues(site);
    site.cli(&["user", "edit", AUTHOR, "--role", "reviewer"]);
    let Some(mailpit) = Mailpit::for_site(site) else {
        return;
    };
    let daily = ["user", "notify", REVIEWER, "daily", "--zone", "Asia/Tokyo"];
    assert_eq!(site.cli(&daily)["notifications"]["paces"]["reply"], "daily");
    site.cli(&[
        "user",
        "notify",
        AUTHOR,
        "never",
        "--about",
        "review_needed",
    ]);
    site.run(&["user", "notify", EDITOR, "never", "--as", AUTHOR])
        .refused()
        .is("role_required");
    site.run(&["user", "notify", EDITOR, "--zone", "Mars"])
        .refused()
        .is("argument_invalid");

    let agent = site.agent("writer");
    for (key, rationale) in [("cup", "Add a cup"), ("jug", "Add a jug")] {
        proposal(&agent, key, rationale);
        mailpit.awaited(EDITOR, rationale);
    }
    assert_eq!(mailpit.get("messages")["total"], 2);
    site.tamper("UPDATE jobs SET due_at = 1 WHERE kind = 'mail'");
    let mail = mailpit.awaited(REVIEWER, "Add a jug");
    assert_eq!(mail.subject, "Review needed: Add a cup (and 1 more)");
    assert!(mailpit.to(AUTHOR).is_empty());
}

fn a_missed_schedule_and_a_missed_end_are_told(site: &Site) {
    site.seed_pages();
    add_colleagues(site);
    let Some(mailpit) = Mailpit::for_site(site) else {
        return;
    };
    let later = (Timestamp::now() + SignedDuration::from_hours(1)).to_string();
    let repricing = site.open();
    repricing.update("product", "mug", 1, json!({"price": "12.00"}));
    site.review("approve", repricing.submit(), &[]).done();
    site.review("publish", &repricing, &["--at", &later]).done();
    site.seed(|set| set.update("product", "mug", 1, json!({"price": "11.00"})));
    let campaign = proposal(site, "cup", "Cups for a week");
    site.review("approve", &campaign, &[]).done();
    site.review("publish", &campaign, &["--until", &later])
        .done();
    site.seed(|set| set.create("page", "cups", json!({"product": "cup"})));
    let soon = || (Timestamp::now() + SignedDuration::from_secs(3)).to_string();
    site.review("publish", &repricing, &["--at", &soon()])
        .done();
    site.review("publish", &campaign, &["--until", &soon()])
        .done();

    let reviewer = Visitor::signed_in(site.server(), REVIEWER);
    mailpit.awaited(REVIEWER, "Schedule missed: Test ");
    mailpit.awaited(REVIEWER, "Campaign end missed: The end of: Cups for a week");
    // The findings stay in the desk, since they quote values.
    assert!(mailpit.has_told(REVIEWER, "> It does not pass its checks"));
    for quoted in ["\"12.00\"", "base_version", "page/cups"] {
        assert!(!mailpit.has_told(REVIEWER, quoted), "{quoted}");
    }
    assert!(mailpit.to(AUTHOR).is_empty());
    let queue = reviewer.page("/");
    assert!(queue.contains("<title>(2) Queue"), "{queue}");
    assert!(
        queue.contains("has failed.") && queue.contains("should have ended"),
        "{queue}"
    );
    assert!(
        reviewer
            .page(&format!("/sets/{}", repricing.id))
            .contains("has failed.")
    );
    site.review("reject", &repricing, &["--reason", "Too late."])
        .done();
    assert_eq!(reviewer.page("/waiting"), "1");
}

fn an_owner_is_told_once_of_each_fact_that_goes_stale(site: &Site) {
    site.seed_shop();
    add_colleagues(site);
    let Some(mailpit) = Mailpit::for_site(site) else {
        return;
    };
    site.server();
    let set_fact = |field: &str, owner: &str, valid_until: &str| {
        let version = site.stored("product", "mug")["version"].take();
        let facts = json!({field: {"owner": owner, "valid_until": valid_until}});
        let update =
            json!({"type": "product", "key": "mug", "base_version": version, "facts": facts});
        site.seed(|set| set.call("update_entry", update));
    };
    let times_told = || {
        let mails = mailpit.to(AUTHOR);
        mails
            .iter()
            .filter(|mail| mail.text.contains("mug#price"))
            .count()
    };
    set_fact("price", "Author@Example.com", "2020-01-01");
    let mail = mailpit.awaited(AUTHOR, "product/mug#price");
    assert_eq!(mail.subject, "Your facts have gone stale: 1 to check");
    let mine = Visitor::signed_in(site.server(), AUTHOR).page("/facts?status=mine");
    assert!(mine.contains("product/mug"), "{mine}");

    // This one goes stale by itself, with no publish to prompt a look.
    let soon = Timestamp::now() + SignedDuration::from_secs(8);
    set_fact(
        "stock",
        "The author <author@example.com>",
        &soon.to_string(),
    );
    eventually("it has expired", || Timestamp::now() > soon);
    site.tamper("UPDATE jobs SET due_at = 1 WHERE kind = 'stale_facts'");
    mailpit.awaited(AUTHOR, "product/mug#stock");
    assert_eq!(times_told(), 1);
    assert!(!mailpit.has_told(REVIEWER, "stale"));

    set_fact("title", "late@example.com", "2020-01-01");
    set_fact("price", REVIEWER, "2020-01-01");
    mailpit.awaited(REVIEWER, "product/mug#price");
    site.cli(&["user", "add", "late@example.com"]);
    site.tamper("UPDATE jobs SET due_at = 1 WHERE kind = 'stale_facts'");
    mailpit.awaited("late@example.com", "product/mug#title");
}

fn a_dead_mail_server_delays_mail_and_nothing_else(site: &Site) {
    site.seed_shop();
    // It takes connections, and never greets them.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    site.mail_through(&address);
    let chat = StandIn::start(|_, _| Answer::new(200, Value::Null));
    site.cli(&["webhook", "add", &chat.url, "--format", "slack"]);
    let agent = site.agent("writer");
    proposal(&agent, "cup", "Add a cup");
    let (mut connection, _) = silent.accept().unwrap();

    let started = Instant::now();
    site.publish(&proposal(&agent, "jug", "Add a jug"));
    assert_eq!(site.delivered("product", "jug")["key"], "jug");
    eventually("the chat hears", || {
        chat.received()
            .iter()
            .any(|it| it.body.contains("Published"))
    });
    assert!(
        started.elapsed() < Duration::from_secs(15),
        "it waited for the mail's time-out"
    );

    // A refusal in its greeting is no refusal of the mail.
    connection
        .write_all(b"554 No SMTP service here\r\n")
        .unwrap();
    drop((connection, silent));
    let admin = site.visitor("admin");
    eventually("the desk says so", || {
        let page = admin.page("/people");
        page.contains("delayed") && page.contains("@example.com)")
    });
    let Some(mailpit) = Mailpit::start(&address, &[]) else {
        return;
    };
    mailpit.awaited(EDITOR, "Add a cup");
}

fn a_chat_gets_one_message_in_which_nobodys_text_is_markup(site: &Site) {
    site.seed_shop();
    site.set_variable("FLUENTCMS_NOTIFY_AFTER", "5");
    let chat = StandIn::start(|_, _| Answer::new(200, Value::Null));
    let program = StandIn::start(|_, _| Answer::new(200, Value::Null));
    site.cli(&["webhook", "add", &chat.url, "--format", "slack"]);
    site.cli(&[
        "webhook",
        "add",
        &program.url,
        "--events",
        "reply,changes_requested",
    ]);
    let agent = site.agent("writer");
    let set = proposal(
        &agent,
        "cup",
        "<!channel> & `@all` [x](https://example.com)\nmore",
    );
    let returned = proposal(&agent, "jug", "Add a jug");
    site.review("request-changes", &returned, &["--reason", "Why?"])
        .done();
    let comment = returned.call("add_comment", json!({"text": "Because."}))["comment"].take();

    eventually("the chat hears", || !chat.received().is_empty());
    let url = |set: &ChangeSet| format!("{}/sets/{}", site.server().url, set.id);
    let id = comment["id"].text();
    let lines = [
        format!(
            "<{}|Review needed>: `&lt;!channel&gt; &amp; '@all' [x](https://example.com) more` by `writer`",
            url(&set)
        ),
        format!(
            "<{}|Changes requested>: `Add a jug` by `{EDITOR}` – `Why?`",
            url(&returned)
        ),
        format!(
            "<{}?thread={id}#thread-{id}|Comment>: `Add a jug` by `writer` – `Because.`",
            url(&returned)
        ),
    ];
    assert_eq!(chat.received()[0].json()["text"], lines.join("\n"));
    let bodies: Value = program.received().iter().map(Received::json).collect();
    assert_eq!(
        bodies.find("type", "changes_requested")["data"]["text"],
        "Why?"
    );
    let reply = &bodies.find("type", "reply")["data"];
    assert_eq!(
        reply.pick(&["by", "text", "comment_id"]),
        json!(["writer", "Because.", id])
    );
    let formats = site.cli(&["webhook", "list"])["items"].pluck("format");
    assert_eq!(formats, json!(["slack", "json"]));
}

fn an_edit_calls_people_again_only_if_it_voids_an_approval(site: &Site) {
    site.seed_shop();
    add_colleagues(site);
    let Some(mailpit) = Mailpit::for_site(site) else {
        return;
    };
    let agent = site.agent("writer");
    let set = proposal(&agent, "cup", "Add a cup");
    mailpit.awaited(REVIEWER, "Add a cup");
    let edit = |title: &str| {
        let values = json!({"title": title}).to_string();
        site.review("edit", &set, &["entries/product/cup", &values])
            .done()
    };
    edit("One");
    proposal(&agent, "jug", "Add a jug");
    assert!(
        !mailpit
            .awaited(REVIEWER, "Add a jug")
            .text
            .contains("Add a cup")
    );
    assert_eq!(mailpit.to(REVIEWER).len(), 2);
    site.review("approve", &set, &["--as", REVIEWER]).done();
    edit("Two");
    eventually("they are called again", || mailpit.to(REVIEWER).len() == 3);
}

fn a_revert_that_waits_for_an_admin_is_told_as_a_revert(site: &Site) {
    site.seed_shop();
    add_colleagues(site);
    let Some(mailpit) = Mailpit::for_site(site) else {
        return;
    };
    // Only a server sends mail.
    site.server();
    let set = site.open();
    set.propose("all", auto_publishing("content_type == 'product'"));
    site.publish(set.submit());
    site.review("revert", &set, &["--reason", "Too lax.", "--as", REVIEWER])
        .done();
    mailpit.awaited(EDITOR, "A revert waits: Too lax.");
}

on_both_databases!(
    a_revert_that_waits_for_an_admin_is_told_as_a_revert,
    an_edit_calls_people_again_only_if_it_voids_an_approval,
    each_person_is_told_of_what_needs_them,
    a_burst_makes_one_message_without_what_is_dealt_with,
    a_person_chooses_at_once_daily_or_never,
    a_missed_schedule_and_a_missed_end_are_told,
    an_owner_is_told_once_of_each_fact_that_goes_stale,
    a_dead_mail_server_delays_mail_and_nothing_else,
    a_chat_gets_one_message_in_which_nobodys_text_is_markup,
);
