//! The trip to the provider, and whom it lets in.

use super::browser::Browser;
use super::provider::{Provider, account};
use super::*;

const ANA: &str = "ana@example.com";

fn editor() -> Value {
    account("1", EDITOR)
}

fn an_address_finds_a_person_once_and_then_the_subject_does(site: &Site) {
    let provider = Provider::for_site(site);
    add_person(site, "ana", "reviewer");
    let first = provider.signed_in(site, account("2", "Ana@Example.com"));
    assert_eq!(first.who().unwrap(), ANA);

    provider.rotate_key();
    for moved in [account("2", EDITOR), json!({"sub": "2"})] {
        assert_eq!(provider.signed_in(site, moved).who().unwrap(), ANA);
    }
    assert_eq!(site.security_events("user.sso_linked"), 1);

    let successor = Browser::new(site.server());
    provider
        .sign_in(&successor, account("3", ANA))
        .is_refused("linked to another account");
    assert_eq!(successor.who(), None);
    let logged = json!([{"reason": "other_subject", "email": ANA, "detail": "3"}]);
    assert_eq!(refusals(site), logged);

    assert_eq!(site.cli(&["sign-in", "unlink", ANA])["changed"], true);
    assert_eq!(site.cli(&["sign-in", "unlink", ANA])["changed"], false);
    assert_eq!(first.who(), None);
    assert_eq!(
        provider.signed_in(site, account("3", ANA)).who().unwrap(),
        ANA
    );
}

fn a_subject_means_nothing_at_another_issuer(site: &Site) {
    Provider::for_site(site).signed_in(site, editor());
    let other = Provider::for_site(site);
    let server = site.another_server();
    let browser = Browser::new(&server);
    other
        .sign_in(&browser, account("1", ANA))
        .is_refused("has not been invited");
    other.sign_in(&browser, account("9", EDITOR));
    assert_eq!(browser.who().unwrap(), EDITOR);
}

fn only_a_verified_address_counts_and_userinfo_may_give_it(site: &Site) {
    let provider = Provider::for_site(site);
    let browser = Browser::new(site.server());
    for claims in [
        json!({"sub": "1"}),
        json!({"sub": "1", "email": EDITOR}),
        json!({"sub": "1", "email": EDITOR, "email_verified": false}),
        json!({"sub": "1", "email": EDITOR, "email_verified": "false"}),
    ] {
        let reply = provider.sign_in(&browser, claims);
        reply.is_refused("no verified address");
    }
    let with_userinfo = |userinfo| {
        let back = provider.approve(&browser.get("/sign-in/sso"), json!({"sub": "1"}));
        provider.tell_as_userinfo(userinfo);
        browser.get(&back)
    };
    with_userinfo(account("2", EDITOR)).is_refused("about someone else");
    assert_eq!(browser.who(), None);
    with_userinfo(editor());
    assert_eq!(browser.who().unwrap(), EDITOR);
}

fn a_disabled_person_stays_out(site: &Site) {
    let provider = Provider::for_site(site);
    let ben = add_person(site, "ben", "author");
    add_person(site, "ana", "author");
    set_rules(site, &["--domains", "example.com"]);
    let browser = provider.signed_in(site, account("2", ANA));
    for (subject, email) in [("2", ANA), ("3", &ben)] {
        site.cli(&["user", "disable", email]);
        let reply = provider.sign_in(&browser, account(subject, email));
        reply.is_refused("is disabled");
    }
    site.cli(&["user", "enable", ANA]);
    assert_eq!(browser.who(), None);
    assert_eq!(ways_in(site, &ben)["linked_at"], Value::Null);
    assert_eq!(refusals(site).pluck("email"), json!([ANA, ben]));
}

fn an_allowed_domain_joins_in_the_chosen_role(site: &Site) {
    let provider = Provider::for_site(site);
    site.set_variable("FLUENTCMS_AS", EDITOR);
    let browser = Browser::new(site.server());
    let rules = set_rules(site, &["--domains", "@Corp.example, corp.example,"]);
    assert_eq!(rules["domains"], json!(["corp.example"]));
    for email in [ANA, "a@sub.corp.example", "a@xcorp.example", "corp.example"] {
        let reply = provider.sign_in(&browser, account("2", email));
        reply.is_refused("has not been invited");
    }
    for email in ["a@b@corp.example", "a b@corp.example"] {
        let reply = provider.sign_in(&browser, account("2", email));
        reply.is_refused("is not an email address");
    }
    let unverified = json!({"sub": "2", "email": "kim@corp.example"});
    provider
        .sign_in(&browser, unverified)
        .is_refused("verified");

    let name = format!("<b>Kim{}", "m".repeat(300));
    let kim = merged(account("2", "kim@corp.example"), json!({"name": name}));
    for browser in race(2, |_| provider.signed_in(site, kim.clone())) {
        browser.get("/").says("&lt;b&gt;Kim");
    }
    set_rules(site, &["--join-as", "reviewer"]);
    provider.signed_in(site, account("3", "lee@corp.example"));
    let people = site.cli(&["user", "list"])["items"].take();
    assert_eq!(people.pluck("role"), json!(["admin", "author", "reviewer"]));

    for options in [
        ["--join-as", "admin"],
        ["--domains", "*.corp.example"],
        ["--domains", "kim@corp.example"],
        ["--domains", "com"],
    ] {
        let set = site.run(&[&["sign-in", "set"][..], &options].concat());
        set.refused().is("argument_invalid");
    }
    assert_eq!(set_rules(site, &["--domains", ""])["domains"], json!([]));
}

fn nobody_joins_before_there_is_an_admin(database: &Database) {
    let provider = Provider::for_site(database);
    database.cli(&["sign-in", "set", "--domains", "example.com"]);
    let server = Server::start(&mut database.command(&["serve"]));
    let reply = provider.sign_in(&Browser::new(&server), editor());
    reply.is_refused("Open the set-up link");
    assert_eq!(database.cli(&["user", "list"])["items"], json!([]));
}

fn a_trip_ends_once_in_the_browser_that_began_it(site: &Site) {
    let provider = Provider::for_site(site);
    let browser = Browser::new(site.server());
    let other = Browser::new(site.server());
    let back = provider.approve(&browser.get("/sign-in/sso"), editor());
    other.get(&back).is_refused("another browser");
    let own_departure = other.get("/sign-in/sso");
    other.get(&back).is_refused("another browser");

    // Someone else's code, with a state of one's own, lacks its verifier.
    let own = provider.approve(&own_departure, account("2", ANA));
    let (code, _) = back.split_once("&state").unwrap();
    let (_, state) = own.split_once("&state").unwrap();
    let injected = other.get(&format!("{code}&state{state}"));
    injected.is_refused("did not confirm");
    assert_eq!(other.who(), None);

    let mut statuses = race(3, |_| browser.at(site.server()).get(&back).status);
    statuses.sort();
    assert_eq!(statuses, [303, 403, 403]);

    let late = provider.approve(&browser.get("/sign-in/sso"), editor());
    site.tamper("UPDATE unfinished_sign_ins SET expires_at = 1");
    browser.get(&late).is_refused("used or expired");
    for _ in 0..20 {
        other
            .get("/sign-in/sso/return?state=%00")
            .is_refused("used");
    }
    let reasons = refusals(site).pluck("reason");
    assert_eq!(reasons, json!(["state_unknown", "code_rejected"]));
}

fn a_wrong_token_is_refused_and_logged(site: &Site) {
    let provider = Provider::for_site(site);
    let browser = Browser::new(site.server());
    let depart = || browser.get("/sign-in/sso");
    let cases = [
        (
            json!({"iss": "https://id.example.com"}),
            "from another issuer",
        ),
        (json!({"aud": "other"}), "for another client"),
        (json!({"exp": 1}), "has expired"),
        (json!({"nonce": "other"}), "from another sign-in"),
        (json!({"sub": null}), "malformed"),
    ];
    for (changes, words) in &cases {
        let claims = merged(editor(), changes.clone());
        provider.sign_in(&browser, claims).is_refused(words);
    }
    let back = provider.approve(&depart(), editor());
    provider.rotate_key();
    browser.get(&back).is_refused("keys signed");
    let mixed_up = provider.approve(&depart(), editor()) + "&iss=https://id.example.com";
    browser.get(&mixed_up).is_refused("came back from another");
    assert_eq!(browser.who(), None);
    assert_eq!(refusals(site).list().len(), cases.len() + 2);
}

fn a_provider_in_trouble_leaves_the_way_on_open(site: &Site) {
    let provider = Provider::for_site(site);
    let browser = Browser::new(site.server());
    let start = "/sign-in/sso?next=%2Ffacts";
    let down = Answer::new(503, json!({}));
    provider.fail(Some(("openid-configuration", down.clone())));
    let reply = browser.get(start);
    reply.is_refused("no usable answer").says(start);
    assert_eq!(refusals(site)[0]["detail"], "discovery: 503");

    let moved = Answer {
        headers: vec![("location", "/elsewhere".to_owned())],
        ..Answer::new(307, json!({}))
    };
    let huge = Answer::new(200, json!("x".repeat(600_000)));
    let unknown = Answer::new(401, json!({"error": "invalid_client"}));
    for (path, answer, words) in [
        ("/token", down.clone(), "no usable answer"),
        ("/token", moved, "no usable answer"),
        ("/token", unknown, "did not confirm"),
        ("/token", Answer::new(200, json!({})), "no ID token"),
        ("/keys", huge, "no usable answer"),
        ("/keys", Answer::new(200, json!([1])), "keys signed"),
    ] {
        provider.fail(Some((path, answer)));
        let back = provider.approve(&browser.get(start), editor());
        browser.get(&back).is_refused(words).says(start);
    }
    let asked = provider.stand_in.received();
    assert!(asked.iter().all(|request| request.path != "/elsewhere"));

    let back = provider.approve(&browser.get(start), editor());
    let reply = browser.get(&format!(
        "{back}&error=access_denied&error_description=Ring+us"
    ));
    reply.is_refused("was cancelled").says(start);
    assert!(!reply.page.contains("Ring us"));
    assert_eq!(browser.who(), None);

    provider.fail(Some(("/userinfo", down)));
    provider.signed_in(site, editor());
    provider.signed_in(site, json!({"sub": "1"}));

    drop(provider);
    let server = site.another_server();
    let reply = Browser::new(&server).get(start);
    assert_eq!(reply.says("Password").status, 503);
}

fn each_tab_goes_on_to_its_own_address_through_any_server(site: &Site) {
    let provider = Provider::for_site(site);
    site.set_variable("FLUENTCMS_PUBLIC_URL", "http://cms.example");
    let second = site.another_server();
    let browser = Browser::new(site.server());
    let long = long_address();
    let link = with_next("/sign-in/sso", &long);
    browser.get(&with_next("/sign-in", &long)).says(&link);
    let mut trips = Vec::new();
    for (next, end) in [(&*long, &*long), ("/facts", "/facts"), ("//x.example", "/")] {
        let departure = browser.get(&with_next("/sign-in/sso", next));
        assert!(departure.leads_to().len() < 500);
        trips.push((provider.approve(&departure, editor()), end));
    }
    let browser = browser.at(&second);
    for (back, end) in trips {
        assert_eq!(browser.get(&back).leads_to(), end);
    }
    assert_eq!(browser.at(site.server()).who().unwrap(), EDITOR);
    let with_backslash = Browser::new(&second).get(r"/facts?a=\");
    browser
        .get(with_backslash.leads_to())
        .says("/sign-in/sso?next=%2Ffacts%3Fa%3D%255C");
    let too_long = with_next("/sign-in/sso", &long.repeat(2));
    browser.get(&too_long).is_refused("over 8 KB");
}

fn a_person_links_any_account_by_giving_their_password(site: &Site) {
    let provider = Provider::for_site(site);
    provider.signed_in(site, editor());
    add_person(site, "ana", "author");
    let browser = Browser::new(site.server());
    browser.give_password(ANA);
    let begin = |password| browser.post("/account/link", &[("password", password)]);
    begin("a wrong password").is_refused("do not match");
    let taken = browser.get(&provider.approve(&begin(PASSWORD), editor()));
    taken.is_refused("linked to someone else");

    let abandoned = provider.approve(&begin(PASSWORD), json!({"sub": "3"}));
    browser.give_password(&add_person(site, "ben", "author"));
    browser.get(&abandoned).is_refused("no longer signed in");
    assert_eq!(ways_in(site, ANA)["linked_at"], Value::Null);

    browser.give_password(ANA);
    for subject in ["2", "4"] {
        let back = provider.approve(&begin(PASSWORD), json!({"sub": subject}));
        assert_eq!(browser.get(&back).leads_to(), "/account?done=saved");
    }
    let linked = provider.signed_in(site, json!({"sub": "4"}));
    assert_eq!(linked.who().unwrap(), ANA);
    let former = provider.sign_in(&Browser::new(site.server()), json!({"sub": "2"}));
    former.is_refused("no verified address");
}

fn a_reset_takes_back_what_the_old_password_set_up(site: &Site) {
    let provider = Provider::for_site(site);
    add_person(site, "ana", "author");
    let assistant = site.connected("Claude", &Visitor::signed_in(site.server(), ANA));
    let thief = Browser::new(site.server());
    thief.give_password(ANA);
    let outside = json!({"sub": "9", "email": "outside@example.org"});
    let departure = thief.post("/account/link", &[("password", PASSWORD)]);
    thief.get(&provider.approve(&departure, outside.clone()));
    thief.get("/account").says("outside@example.org");

    let owner = Browser::new(site.server());
    owner.post(
        &reset_link(site, ANA),
        &[("password", "another made-up password")],
    );
    assert_eq!(owner.who().unwrap(), ANA);
    assert_eq!(assistant.status(), 401);
    provider
        .sign_in(&thief, outside)
        .is_refused("no verified address");
}

fn linking_ends_an_invitation_and_a_name_cannot_pass_for_an_address(site: &Site) {
    let provider = Provider::for_site(site);
    site.set_variable("FLUENTCMS_AS", EDITOR);
    site.cli(&["user", "add", ANA, "--role", "author"]);
    let invitation = reset_link(site, ANA);
    provider.signed_in(site, account("2", ANA));
    assert_eq!(Browser::new(site.server()).get(&invitation).status, 404);
    assert_eq!(refusals(site).pluck("reason"), json!(["link_unknown"]));

    set_rules(site, &["--domains", "example.com"]);
    for (subject, name) in [("3", EDITOR), ("4", "Two\nlines")] {
        let email = format!("new{subject}@example.com");
        provider.signed_in(
            site,
            merged(account(subject, &email), json!({"name": name})),
        );
        assert_eq!(ways_in(site, &email)["name"], *email);
    }
}

fn a_mailbox_gives_no_password_to_someone_who_only_has_the_provider(site: &Site) {
    let Some(mailpit) = Mailpit::for_site(site) else {
        return;
    };
    Provider::for_site(site).signed_in(site, editor());
    Browser::new(site.server()).post("/forgot", &[("email", EDITOR)]);
    let mail = mailpit.awaited(EDITOR, "your company's account");
    assert!(!mail.text.contains("/welcome/"));
    assert_eq!(site.security_events("user.link_issued"), 1);
    reset_link(site, EDITOR);
    mailpit.awaited(EDITOR, "/welcome/");
}

#[test]
fn a_provider_that_cannot_be_used_is_refused_at_the_start() {
    let database = Database::sqlite();
    let show = |options: &str| {
        let options: Vec<&str> = options.split(' ').collect();
        database.run(&[&["sign-in", "show"][..], &options].concat())
    };
    for (options, words) in [
        ("--oidc-issuer https://localhost", "needs both"),
        (
            "--oidc-issuer id.example.com --oidc-client-id cms",
            "https://",
        ),
        (
            "--oidc-issuer https://localhost --oidc-client-id cms --allow-outbound 127.0.0.1",
            "not among the hosts",
        ),
    ] {
        let run = show(options);
        assert!(
            run.status != Some(0) && run.stdout.contains(words),
            "{run:?}"
        );
    }
    let shown = show("--oidc-issuer https://localhost --oidc-client-id cms").done();
    let redirect_uri = "http://127.0.0.1:8420/sign-in/sso/return";
    assert_eq!(shown["redirect_uri"], redirect_uri);
}

on_both_databases!(
    a_reset_takes_back_what_the_old_password_set_up,
    linking_ends_an_invitation_and_a_name_cannot_pass_for_an_address,
    an_address_finds_a_person_once_and_then_the_subject_does,
    a_subject_means_nothing_at_another_issuer,
    only_a_verified_address_counts_and_userinfo_may_give_it,
    a_disabled_person_stays_out,
    an_allowed_domain_joins_in_the_chosen_role,
    nobody_joins_before_there_is_an_admin,
    a_trip_ends_once_in_the_browser_that_began_it,
    a_wrong_token_is_refused_and_logged,
    a_provider_in_trouble_leaves_the_way_on_open,
    each_tab_goes_on_to_its_own_address_through_any_server,
    a_person_links_any_account_by_giving_their_password,
    a_mailbox_gives_no_password_to_someone_who_only_has_the_provider,
);
