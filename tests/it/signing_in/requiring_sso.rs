//! Making single sign-on the only way in, and the way back from that.

use super::browser::Browser;
use super::provider::{Provider, account};
use super::*;

const REQUIRE: (&str, &str) = ("sso_required", "on");

fn only_an_admin_who_is_linked_can_require_it(site: &Site) {
    let require = || site.run(&["sign-in", "set", "--require-sso", "yes"]);
    require().refused().is("sso_not_set_up");
    let provider = Provider::for_site(site);
    require().refused().is("last_admin");

    let ana = add_person(site, "ana", "admin");
    let ben = add_person(site, "ben", "reviewer");
    let reviewer = provider.signed_in(site, account("3", &ben));
    assert_eq!(reviewer.get("/signing-in").status, 403);
    let unlink = [("action", "unlink"), ("about", EDITOR)];
    assert_eq!(reviewer.post("/signing-in", &unlink).status, 403);

    let linked = provider.signed_in(site, account("1", EDITOR));
    let unlinked = Browser::new(site.server());
    unlinked.give_password(&ana);
    unlinked
        .save_rules(&[REQUIRE])
        .is_refused("Sign in with it first");
    linked.save_rules(&[REQUIRE]).leads_to();
    assert_eq!(linked.who().unwrap(), EDITOR);
    linked
        .post("/signing-in", &unlink)
        .is_refused("Your account");
    assert_eq!(site.security_events("site.sign_in_rules_changed"), 1);
}

fn it_ends_the_assistants_of_those_who_are_not_linked(site: &Site) {
    let provider = Provider::for_site(site);
    let assistants = ["admin", "author"].map(|role| site.connected("Claude", &site.visitor(role)));
    provider.signed_in(site, account("1", EDITOR));
    provider.signed_in(site, account("2", "admin@example.com"));
    set_rules(site, &["--require-sso", "yes"]);
    assert_eq!(assistants.map(|assistant| assistant.status()), [200, 401]);
}

fn it_shuts_passwords_and_links_on_every_server(site: &Site) {
    let provider = Provider::for_site(site);
    let ana = add_person(site, "ana", "author");
    let second = site.another_server();
    let browser = Browser::new(&second);
    browser.give_password(&ana);
    let enrolling = browser.at(&second);
    enrolling.post("/account/second-factor", &[("password", PASSWORD)]);
    let key = enrolling.get("/sign-in/code").secrets().remove(0);
    let link = reset_link(site, &ana);
    provider.signed_in(site, account("1", EDITOR));
    set_rules(site, &["--require-sso", "yes"]);

    assert_eq!(browser.who(), None);
    let page = browser.get("/sign-in");
    assert!(!page.says("Use single sign-on").page.contains("Password"));
    let code = second_factor::code_of(&key, 0);
    for reply in [
        browser.give_password(&ana),
        browser.give_password("nobody@example.com"),
        browser.get(&link),
        browser.post(&link, &[("password", PASSWORD)]),
        browser.get("/forgot"),
        browser.post("/forgot", &[("email", &ana)]),
        enrolling.post("/sign-in/code", &[("code", &code)]),
    ] {
        reply.is_refused("requires single sign-on");
    }
    assert_eq!(refusals(site), json!([{"reason": "sso_required"}]));

    provider.sign_in(&browser, account("2", &ana));
    let change = [("old", PASSWORD), ("new", PASSWORD)];
    browser
        .post("/account", &change)
        .is_refused("requires single");

    // What it ended stays ended.
    set_rules(site, &["--require-sso", "no"]);
    assert_eq!(enrolling.who(), None);
    assert_eq!(browser.get(&link).status, 404);
    assert_eq!(browser.give_password(&ana).leads_to(), "/");
}

fn a_server_without_the_provider_lets_nobody_in_and_names_the_way_back(site: &Site) {
    let ana = add_person(site, "ana", "admin");
    Provider::for_site(site).signed_in(site, account("1", EDITOR));
    set_rules(site, &["--require-sso", "yes"]);
    site.set_variable("FLUENTCMS_OIDC_ISSUER", "");
    site.set_variable("FLUENTCMS_OIDC_CLIENT_ID", "");
    let server = site.another_server();
    assert!(server.output().contains("sign-in set --require-sso no"));
    let browser = Browser::new(&server);
    browser
        .give_password(&ana)
        .is_refused("without its provider");
    browser.get("/sign-in/sso").is_refused("No provider");

    set_rules(site, &["--require-factor", "nobody", "--require-sso", "no"]);
    browser.give_password(&ana);
    assert_eq!(browser.who().unwrap(), ana);
}

fn a_stale_page_undoes_nobodys_change(site: &Site) {
    let admin = Browser::new(site.server());
    admin.give_password(&add_person(site, "ana", "admin"));
    let stale = admin.get("/signing-in");
    set_rules(site, &["--domains", "corp.example"]);
    let reply = admin.save_rules_from(&stale, &[("join_as", "reviewer")]);
    reply
        .is_refused("has changed these rules")
        .says("corp.example");

    let mistyped = admin.save_rules_from(&reply, &[("domains", "a.example b_c")]);
    mistyped.is_refused("is not a domain").says("a.example b_c");
    admin.save_rules_from(&mistyped, &[("domains", "b.example a.example")]);
    let rules = site.cli(&["sign-in", "show"])["rules"].take();
    assert_eq!(rules["domains"], json!(["a.example", "b.example"]));
    assert_eq!(rules["join_as"], "author");
}

fn an_invitation_then_only_says_where_to_sign_in(site: &Site) {
    let Some(mailpit) = Mailpit::for_site(site) else {
        return;
    };
    site.set_variable("FLUENTCMS_AS", EDITOR);
    let provider = Provider::for_site(site);
    let admin = provider.signed_in(site, account("1", EDITOR));
    set_rules(site, &["--require-sso", "yes"]);
    assert_eq!(
        site.cli(&["user", "add", "ana@example.com"])["link"],
        Value::Null
    );
    let form = [
        ("action", "add"),
        ("email", "ben@example.com"),
        ("role", "author"),
    ];
    let page = admin.get(admin.post("/people", &form).leads_to());
    let address = format!("{}/sign-in", site.server().url);
    assert_eq!(page.says("Has not signed in").secrets(), [&*address]);
    for (subject, email) in [("2", "ana@example.com"), ("3", "ben@example.com")] {
        assert!(!mailpit.awaited(email, &address).text.contains("/welcome/"));
        provider.signed_in(site, account(subject, email));
    }
    assert!(!admin.get("/people").page.contains("Has not signed in"));
}

fn an_admin_steps_down_only_for_one_whom_the_rules_let_in(site: &Site) {
    let provider = Provider::for_site(site);
    let ana = add_person(site, "ana", "admin");
    let editor = provider.signed_in(site, account("1", EDITOR));
    set_rules(site, &["--require-sso", "yes"]);
    let demote = |admin: &Browser, email| {
        admin.post(
            "/people",
            &[("action", "role"), ("role", "author"), ("about", email)],
        )
    };
    demote(&editor, EDITOR).is_refused("No other admin has signed in");
    // The editor has no password, and needs none.
    let linked = provider.signed_in(site, account("2", &ana));
    assert_eq!(demote(&linked, &ana).leads_to(), "/?done=saved");
}

on_both_databases!(
    an_invitation_then_only_says_where_to_sign_in,
    an_admin_steps_down_only_for_one_whom_the_rules_let_in,
    only_an_admin_who_is_linked_can_require_it,
    it_ends_the_assistants_of_those_who_are_not_linked,
    it_shuts_passwords_and_links_on_every_server,
    a_server_without_the_provider_lets_nobody_in_and_names_the_way_back,
    a_stale_page_undoes_nobodys_change,
);
