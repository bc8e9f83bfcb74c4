//! Who gets into the desk, and what each role may do there.

use crate::support::*;

const ADMIN_PAGES: [&str; 5] = ["/people", "/agents", "/tokens", "/webhooks", "/backup"];

fn only_a_session_opens_the_desk(site: &Site) {
    let server = site.server();
    let key = site.issue_key("writer", &[]);
    let bearer = format!("Bearer {key}");
    let cookie = format!("fluentcms={key}");
    let other_pages = ["/", "/entries", "/audit", "/audit/export", "/lookup"];
    for path in ADMIN_PAGES.into_iter().chain(other_pages) {
        let reply = server.request_with(path, &[("Authorization", &bearer), ("Cookie", &cookie)]);
        let location = reply.headers()["location"].to_str().unwrap();
        assert!(location.starts_with("/sign-in"), "{path}");
    }
    let reply = server.request("/sign-in");
    let policy = reply.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'"), "{policy}");
    assert!(!policy.contains("unsafe"), "{policy}");
}

fn each_role_may_do_this_much(site: &Site) {
    site.seed_shop();
    let author = site.visitor("author");
    let reviewer = site.visitor("reviewer");
    let admin = site.visitor("admin");
    let statuses = |path| [&author, &reviewer, &admin].map(|person| person.get(path).status());
    for path in ADMIN_PAGES {
        assert_eq!(statuses(path), [403, 403, 200], "{path}");
    }
    assert_eq!(statuses("/audit"), [403, 200, 200]);
    assert_eq!(statuses("/unreviewed"), [403, 200, 200]);

    let addition = [
        ("action", "add"),
        ("name", "n"),
        ("email", "n@example.com"),
        ("role", "admin"),
        ("url", "http://127.0.0.1/"),
    ];
    for path in ADMIN_PAGES {
        assert_eq!(reviewer.post(path, &addition).status(), 403, "{path}");
    }
    assert_eq!(site.cli(&["token", "list"])["items"], json!([]));
    assert_eq!(site.cli(&["webhook", "list"])["items"], json!([]));

    let price = site.open();
    let routing = site.open();
    price.update("product", "mug", 1, json!({"price": "12"}));
    assert_eq!(author.publish(price.submit()), 403);
    assert_eq!(reviewer.publish(&price), 303);
    let as_author = ["--reason", "No", "--as", "author@example.com"];
    site.review("revert", &price, &as_author)
        .refused()
        .is("role_required");
    routing.propose("stock", auto_publishing(STOCK_ONLY));
    assert_eq!(reviewer.publish(routing.submit()), 403);
    assert_eq!(admin.publish(&routing), 303);
}

fn a_form_from_another_site_does_nothing(site: &Site) {
    let admin = site.visitor("admin");
    let form = || admin.form("/tokens", &[("action", "add"), ("name", "forged")]);
    for forged in [
        form(),
        form().header("Origin", "https://other.example"),
        form().header("Origin", "null"),
        form().header("Sec-Fetch-Site", "same-site"),
    ] {
        assert_eq!(forged.send().unwrap().status(), 403);
    }
    assert_eq!(site.cli(&["token", "list"])["items"], json!([]));
    let genuine = form().header("Origin", &site.server().url);
    assert_eq!(genuine.send().unwrap().status(), 303);
}

fn guessing_is_throttled_and_signing_in_leads_nowhere_else(site: &Site) {
    site.visitor("author");
    let attempt = |password| {
        Visitor::stranger(site.server()).post(
            "/sign-in?next=//other.example",
            &[("email", "Author@example.com"), ("password", password)],
        )
    };
    assert_eq!(attempt(PASSWORD).headers()["location"], "/");
    for _ in 0..8 {
        assert_eq!(attempt("guess").status(), 422);
    }
    assert_eq!(attempt(PASSWORD).status(), 429);
    assert_eq!(site.security_events("user.sign_in_failed"), 8);
}

fn signing_out_a_reset_and_disabling_each_end_a_session(site: &Site) {
    let first = site.visitor("author");
    let again = || Visitor::signed_in(site.server(), "author@example.com");
    let second = again();
    first.post("/sign-out", &[]);
    assert_eq!(first.get("/").status(), 303);
    assert_eq!(second.get("/").status(), 200);

    let url = &site.server().url;
    let reset = site.cli(&["user", "reset", "author@example.com", "--public-url", url]);
    let path = reset["link"].text().strip_prefix(url).unwrap();
    let new_password = [("password", PASSWORD)];
    assert_eq!(first.post(path, &new_password).status(), 303);
    assert_eq!(first.post(path, &new_password).status(), 404);
    assert_eq!(second.get("/").status(), 303);

    let third = again();
    site.cli(&["user", "disable", "author@example.com"]);
    assert_eq!(third.get("/").status(), 303);
    site.run(&["user", "disable", EDITOR])
        .refused()
        .is("last_admin");
}

on_both_databases!(
    only_a_session_opens_the_desk,
    each_role_may_do_this_much,
    a_form_from_another_site_does_nothing,
    guessing_is_throttled_and_signing_in_leads_nowhere_else,
    signing_out_a_reset_and_disabling_each_end_a_session
);
