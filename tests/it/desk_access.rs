//! Who gets into the desk, and what each role may do there.

use crate::support::*;

const ADMIN_PAGES: [&str; 5] = ["/people", "/agents", "/tokens", "/webhooks", "/backup"];

fn only_a_session_opens_the_desk(site: &Site) {
    let bearer = format!("Bearer {}", site.issue_key("writer", &[]));
    let cookie = bearer.replace("Bearer ", "fluentcms=");
    for path in
        ADMIN_PAGES
            .into_iter()
            .chain(["/", "/entries", "/audit", "/audit/export", "/lookup"])
    {
        let reply = site
            .server()
            .request_with(path, &[("Authorization", &bearer), ("Cookie", &cookie)]);
        assert!(
            reply.headers()["location"]
                .to_str()
                .unwrap()
                .starts_with("/sign-in"),
            "{path}"
        );
    }
    let policy = site.server().request("/sign-in").headers()["content-security-policy"]
        .to_str()
        .unwrap()
        .to_owned();
    assert!(
        policy.starts_with("default-src 'none'") && !policy.contains("unsafe"),
        "{policy}"
    );
}

fn each_role_may_do_this_much(site: &Site) {
    site.seed_shop();
    let [author, reviewer, admin] = ["author", "reviewer", "admin"].map(|role| site.visitor(role));
    for (path, statuses) in ADMIN_PAGES
        .map(|path| (path, [403, 403, 200]))
        .into_iter()
        .chain([("/audit", [403, 200, 200])])
    {
        assert_eq!(
            [&author, &reviewer, &admin].map(|person| person.get(path).status()),
            statuses,
            "{path}"
        );
    }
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
    assert_eq!(
        ["token", "webhook"].map(|kind| site.cli(&[kind, "list"])["items"].take()),
        [json!([]), json!([])]
    );

    let (price, routing) = (site.open(), site.open());
    price.update("product", "mug", 1, json!({"price": "12"}));
    assert_eq!(
        [author.publish(price.submit()), reviewer.publish(&price)],
        [403, 303]
    );
    site.review(
        "revert",
        &price,
        &["--reason", "No", "--as", "author@example.com"],
    )
    .refused()
    .is("role_required");
    routing.propose("stock", auto_publishing(STOCK_ONLY));
    assert_eq!(
        [reviewer.publish(routing.submit()), admin.publish(&routing)],
        [403, 303]
    );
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
    assert_eq!(
        form()
            .header("Origin", &site.server().url)
            .send()
            .unwrap()
            .status(),
        200
    );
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
    assert_eq!(["guess"; 8].map(|guess| attempt(guess).status()), [422; 8]);
    assert_eq!(attempt(PASSWORD).status(), 429);
    assert_eq!(site.security_events("user.sign_in_failed"), 8);
}

fn signing_out_a_reset_and_disabling_each_end_a_session(site: &Site) {
    let first = site.visitor("author");
    let again = || Visitor::signed_in(site.server(), "author@example.com");
    let second = again();
    first.post("/sign-out", &[]);
    assert_eq!(
        [first.get("/").status(), second.get("/").status()],
        [303, 200]
    );

    let link = site.cli(&[
        "user",
        "reset",
        "author@example.com",
        "--public-url",
        &site.server().url,
    ])["link"]
        .take();
    let reset = || {
        first
            .post(
                link.text().strip_prefix(&site.server().url).unwrap(),
                &[("password", PASSWORD)],
            )
            .status()
    };
    assert_eq!([reset(), reset()], [303, 404]);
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
