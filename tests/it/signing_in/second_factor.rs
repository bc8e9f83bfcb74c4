//! Codes from an app, recovery codes, and requiring them.

use std::io::Read;

use fluentcms::engine::{Engine, Settings};
use totp_rs::{Builder, Secret};

use super::browser::{Browser, Reply};
use super::provider::{Provider, account};
use super::*;

pub const CODE_PAGE: &str = "/sign-in/code";
const WRONG: &str = "12345";

/// What an app shows, that many periods from now.
pub fn code_of(key: &str, periods: u64) -> String {
    let secret = Secret::try_from_base32(key).unwrap();
    let app = Builder::new().with_secret(secret).build().unwrap();
    let now = jiff::Timestamp::now().as_second() as u64;
    app.generate(now + 30 * periods).to_string()
}

/// Someone with a second factor, and the browser in which they set it up.
pub struct Holder {
    email: String,
    pub key: String,
    pub recovery_codes: Vec<String>,
    browser: Browser,
}

impl Holder {
    pub fn new(site: &Site, name: &str, role: &str) -> Self {
        let email = add_person(site, name, role);
        let browser = Browser::new(site.server());
        browser.give_password(&email);
        browser.post("/account/second-factor", &[("password", PASSWORD)]);
        let key = browser.get(CODE_PAGE).secrets().remove(0);
        let recovery_codes = browser.give_code(&code_of(&key, 0)).secrets();
        Self {
            email,
            key,
            recovery_codes,
            browser,
        }
    }

    /// A code that is not used, as if time had passed.
    fn fresh_code(&self, site: &Site) -> String {
        site.tamper("UPDATE second_factors SET last_step = 0");
        code_of(&self.key, 0)
    }

    /// A new browser that has given the password.
    #[track_caller]
    fn challenged(&self, server: &Server) -> Browser {
        let browser = Browser::new(server);
        assert_eq!(browser.give_password(&self.email).leads_to(), CODE_PAGE);
        assert_eq!(browser.who(), None);
        browser
    }

    fn confirm(&self, change: &str, code: &str) -> Reply {
        let proof = [("password", PASSWORD), ("code", code)];
        self.browser.post(&format!("/account/{change}"), &proof)
    }
}

impl Browser {
    pub fn give_code(&self, code: &str) -> Reply {
        self.post(CODE_PAGE, &[("code", code)])
    }
}

fn a_code_works_once_and_only_for_its_owner(site: &Site) {
    let ana = Holder::new(site, "ana", "reviewer");
    let ben = Holder::new(site, "ben", "reviewer");
    let browser = ana.challenged(site.server());
    browser.give_code(" ").is_refused("Give the code");
    for code in [
        &code_of(&ben.key, 1),
        &ben.recovery_codes[0],
        &code_of(&ana.key, 9),
    ] {
        browser.give_code(code).is_refused("not right");
    }
    assert_eq!(site.security_events("user.code_refused"), 3);

    let second = site.another_server();
    let browsers = [browser, ana.challenged(&second)];
    for code in [&code_of(&ana.key, 1), &ana.recovery_codes[0].to_uppercase()] {
        for browser in &browsers {
            browser.give_password(&ana.email);
        }
        let mut statuses = race(2, |each| browsers[each].give_code(code).status);
        statuses.sort();
        assert_eq!(statuses, [303, 422]);
    }
    assert_eq!(ways_in(site, &ana.email)["recovery_codes_left"], 9);
    assert_eq!(site.security_events("user.recovery_code_used"), 1);
}

fn guesses_are_counted_across_servers_and_keep_no_recovery_code_out(site: &Site) {
    let ana = Holder::new(site, "ana", "reviewer");
    let second = site.another_server();
    let browsers = [ana.challenged(site.server()), ana.challenged(&second)];
    let mut statuses = race(8, |each| browsers[each % 2].give_code(WRONG).status);
    statuses.sort();
    assert_eq!(statuses, [422, 422, 422, 422, 422, 429, 429, 429]);
    let [browser, other] = browsers;
    let right = ana.fresh_code(site);
    browser.give_code(&right).is_refused("Wait a minute");
    assert_eq!(site.security_events("user.code_refused"), 5);

    site.tamper("UPDATE second_factors SET paused_until = 1");
    browser.give_code(WRONG).is_refused("not right");
    browser.give_code(&right).is_refused("Wait 2 minutes");
    assert_eq!(browser.give_code(&ana.recovery_codes[0]).leads_to(), "/");
    other.give_code(WRONG).is_refused("not right");
    assert_eq!(other.give_code(&ana.fresh_code(site)).leads_to(), "/");
}

fn a_challenge_ends(site: &Site) {
    let ana = Holder::new(site, "ana", "reviewer");
    let code = &ana.recovery_codes[0];
    let late = ana.challenged(site.server());
    site.tamper("UPDATE unfinished_sign_ins SET expires_at = 1");
    late.give_code(code).is_refused("used or expired");

    let cancelled = ana.challenged(site.server());
    cancelled.post(CODE_PAGE, &[("cancel", "yes")]);
    cancelled.give_code(code);
    assert_eq!(cancelled.who(), None);

    let disabled = ana.challenged(site.server());
    site.cli(&["user", "disable", &ana.email]);
    site.cli(&["user", "enable", &ana.email]);
    disabled.give_code(code).is_refused("used or expired");
    assert_eq!(refusals(site), json!([{"reason": "challenge_unknown"}]));
    assert_eq!(ways_in(site, &ana.email)["recovery_codes_left"], 10);
}

fn a_second_click_gets_the_same_and_the_address_survives(site: &Site) {
    let email = add_person(site, "ana", "reviewer");
    set_rules(site, &["--require-factor", "reviewers"]);
    let next = long_address();
    let browser = Browser::new(site.server());
    let credentials = [("email", &*email), ("password", PASSWORD)];
    let sign_in = || browser.post(&with_next("/sign-in", &next), &credentials);
    let page = sign_in().leads_to().to_owned();
    let key = browser.get(&page).secrets().remove(0);
    let mistyped = browser.post(&page, &[("code", WRONG)]);
    mistyped.is_refused("not the code for this key").says(&key);

    let code = code_of(&key, 0);
    let click = |code: &str| browser.at(site.server()).post(&page, &[("code", code)]);
    let answers = race(2, |_| click(&code));
    assert_eq!(answers[0].secrets(), answers[1].secrets());
    answers[0].says(&next.replace('&', "&amp;"));
    assert_eq!(site.security_events("user.second_factor_set"), 1);
    click(WRONG).is_refused("used or expired");

    assert_eq!(sign_in().leads_to(), page);
    click(&code).is_refused("has been used");
    for answer in race(2, |_| click(&answers[0].secrets()[0])) {
        assert_eq!(answer.leads_to(), next);
    }
}

fn a_reset_link_does_not_skip_it(site: &Site) {
    let ana = Holder::new(site, "ana", "reviewer");
    let link = reset_link(site, &ana.email);
    let browser = Browser::new(site.server());
    browser.get(&link).says("Code from your app");
    let new = ("password", "another made-up one");
    browser.post(&link, &[new]).is_refused("Give the code");
    browser
        .post(&link, &[new, ("code", WRONG)])
        .is_refused("not right");
    assert!(ana.browser.who().is_some());
    let with_old_password = ana.challenged(site.server());

    let code = ana.fresh_code(site);
    assert_eq!(browser.post(&link, &[new, ("code", &code)]).leads_to(), "/");
    assert_eq!(ana.browser.who(), None);
    let late = with_old_password.give_code(&ana.recovery_codes[0]);
    late.is_refused("used or expired");
}

fn a_first_single_sign_on_does_not_skip_it(site: &Site) {
    let provider = Provider::for_site(site);
    let ana = Holder::new(site, "ana", "reviewer");
    let ben = add_person(site, "ben", "reviewer");
    set_rules(site, &["--require-factor", "everyone"]);
    let browser = Browser::new(site.server());
    let first = provider.sign_in(&browser, account("2", &ana.email));
    assert_eq!(first.leads_to(), CODE_PAGE);
    assert_eq!(ways_in(site, &ana.email)["linked_at"], Value::Null);
    browser.give_code(&ana.fresh_code(site));
    assert_eq!(browser.who().unwrap(), ana.email);

    for (subject, email) in [("2", &ana.email), ("3", &ben)] {
        let browser = provider.signed_in(site, account(subject, email));
        assert_eq!(&browser.who().unwrap(), email);
    }
}

fn changing_it_needs_the_password_and_a_code(site: &Site) {
    let mut ana = Holder::new(site, "ana", "reviewer");
    for change in ["second-factor", "recovery-codes", "no-second-factor"] {
        ana.confirm(change, "").is_refused("Give the code");
    }
    let change = [("old", PASSWORD), ("new", PASSWORD)];
    ana.browser
        .post("/account", &change)
        .is_refused("Give the code");

    let renewed = ana.confirm("recovery-codes", &ana.recovery_codes[0]);
    let codes = ana.browser.get(renewed.leads_to()).secrets();
    let old_code = &ana.recovery_codes[1];
    ana.confirm("second-factor", old_code)
        .is_refused("not right");
    ana.confirm("second-factor", &codes[0]);
    let old_key = std::mem::replace(&mut ana.key, ana.browser.get(CODE_PAGE).secrets().remove(0));
    let codes = ana.browser.give_code(&code_of(&ana.key, 0)).secrets();

    // A new process, since this address has had most of its tries.
    let server = site.another_server();
    ana.browser = ana.browser.at(&server);
    let no_password = ana
        .browser
        .post("/account/no-second-factor", &[("code", &codes[0])]);
    no_password.is_refused("do not match");
    let old_app = ana.confirm("no-second-factor", &code_of(&old_key, 1));
    old_app.is_refused("not right");
    set_rules(site, &["--require-factor", "reviewers"]);
    let required = ana.confirm("no-second-factor", &codes[0]);
    required.is_refused("requires a second factor");
    set_rules(site, &["--require-factor", "admins"]);
    ana.confirm("no-second-factor", &codes[0]).leads_to();
    assert_eq!(
        Browser::new(&server).give_password(&ana.email).leads_to(),
        "/"
    );
}

fn requiring_it_reaches_live_sessions_promotions_and_invitations(site: &Site) {
    let [author, reviewer, admin] = ["author", "reviewer", "admin"].map(|role| {
        let browser = Browser::new(site.server());
        browser.give_password(&add_person(site, role, role));
        browser
    });
    let holder = Holder::new(site, "ana", "reviewer");
    admin.save_rules(&[("factor", "reviewers")]);
    let are_in = [&author, &reviewer, &admin, &holder.browser].map(|each| each.who().is_some());
    assert_eq!(are_in, [true, false, false, true]);
    site.cli(&["user", "edit", "author@example.com", "--role", "reviewer"]);
    assert_eq!(author.who(), None);

    // Setting one up revives no session, and ends a set-up that was begun elsewhere.
    let [browser, rival] = [(); 2].map(|()| Browser::new(site.server()));
    let keys = [&browser, &rival].map(|each| {
        each.give_password("reviewer@example.com");
        each.get(CODE_PAGE).secrets().remove(0)
    });
    browser.give_code(&code_of(&keys[0], 0));
    rival
        .give_code(&code_of(&keys[1], 0))
        .is_refused("used or expired");
    assert!(browser.who().is_some());
    assert_eq!(reviewer.who(), None);

    let invited = rival.post(&reset_link(site, EDITOR), &[("password", PASSWORD)]);
    assert_eq!(invited.leads_to(), CODE_PAGE);
    assert_eq!(rival.who(), None);
}

fn an_admin_or_the_command_line_resets_it(site: &Site) {
    let ana = Holder::new(site, "ana", "reviewer");
    let admin = Holder::new(site, "admin", "admin");
    let reset = |by: &Holder, of: &Holder| {
        let form = [("action", "reset-factor"), ("about", &of.email)];
        by.browser.post("/signing-in", &form)
    };
    assert_eq!(reset(&ana, &admin).status, 403);
    reset(&admin, &admin).is_refused("asks for proof");
    assert_eq!(reset(&admin, &ana).leads_to(), "/signing-in?done=saved");
    assert_eq!(reset(&admin, &ana).leads_to(), "/signing-in?done=unchanged");
    assert_eq!(ana.browser.who(), None);
    assert_eq!(ana.browser.give_password(&ana.email).leads_to(), "/");

    set_rules(site, &["--require-factor", "admins"]);
    site.cli(&[
        "sign-in",
        "reset-factor",
        &admin.email,
        "--as",
        &admin.email,
    ]);
    let page = admin.challenged(site.server()).get(CODE_PAGE);
    page.says("Set up a second factor");
    assert_eq!(site.security_events("user.second_factor_reset"), 2);
}

fn the_released_functions_give_no_session_that_skips_it(site: &Site) {
    let ana = Holder::new(site, "ana", "reviewer").email;
    let ben = add_person(site, "ben", "reviewer");
    let author = add_person(site, "author", "author");
    set_rules(site, &["--require-factor", "reviewers"]);
    let settings = Settings {
        media: site.folder().join("media").display().to_string(),
        ..Settings::default()
    };
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let engine = Engine::open(&site.url, settings).await.unwrap();
        for email in [&ana, &ben] {
            let person = engine.person(Some(email)).await.unwrap();
            let link = engine.password_link(None, email).await.unwrap();
            let secret = link.rsplit('/').next().unwrap();
            for attempt in [
                engine.sign_in(email, PASSWORD).await,
                engine.choose_password(secret, "a new password").await,
                engine.change_password(&person, PASSWORD, "a new one").await,
            ] {
                let faults = attempt.unwrap_err().into_faults();
                assert_eq!(faults[0].code, "second_factor_required");
            }
        }
        let session = engine.sign_in(&author, PASSWORD).await.unwrap();
        let holder = engine.session_holder(&session).await.unwrap();
        assert_eq!(holder.unwrap().email, author);
        engine.close().await.unwrap();
    });
    assert_eq!(site.security_events("user.password_set"), 0);
}

fn a_backup_holds_factors_links_and_rules_but_no_recovery_code(site: &Site) {
    let provider = Provider::for_site(site);
    let ana = Holder::new(site, "ana", "reviewer");
    provider.signed_in(site, account("1", EDITOR));
    let rules = set_rules(
        site,
        &["--require-factor", "everyone", "--domains", "a.example"],
    );
    let file = site.folder().join("site.zip");
    site.cli(&["backup", file.to_str().unwrap()]);
    let mut zip = zip::ZipArchive::new(std::fs::File::open(&file).unwrap()).unwrap();
    let mut factors = String::new();
    let mut member = zip.by_name("tables/second_factors.jsonl").unwrap();
    member.read_to_string(&mut factors).unwrap();
    assert!(factors.contains(&ana.key));
    let code = ana.recovery_codes[0].replace('-', "");
    assert!(!factors.replace('-', "").contains(&code));

    let copy = Database::sqlite();
    copy.cli(&["restore", file.to_str().unwrap()]);
    assert_eq!(copy.cli(&["sign-in", "show"])["rules"], rules);
    let issuer = &provider.stand_in.url;
    let list = [
        "sign-in",
        "list",
        "--oidc-issuer",
        issuer,
        "--oidc-client-id",
        "cms",
    ];
    assert_eq!(copy.cli(&list), site.cli(&list));
    let server = Server::start(&mut copy.command(&["serve"]));
    for code in [code, code_of(&ana.key, 1)] {
        assert_eq!(ana.challenged(&server).give_code(&code).leads_to(), "/");
    }
}

fn a_session_that_a_rule_ended_does_not_come_back(site: &Site) {
    let [ana, ben] = [("ana", "reviewer"), ("ben", "author")].map(|(name, role)| {
        let browser = Browser::new(site.server());
        browser.give_password(&add_person(site, name, role));
        browser
    });
    set_rules(site, &["--require-factor", "reviewers"]);
    assert!(ben.who().is_some());
    site.cli(&["user", "edit", "ben@example.com", "--role", "reviewer"]);
    ana.give_password("ana@example.com");
    ana.post("/sign-in/code", &[("code", "wrong")])
        .is_refused("Give your app the key again");
    assert_eq!(
        refusals(site).pluck("reason"),
        json!(["enrolment_code_wrong"])
    );
    set_rules(site, &["--require-factor", "nobody"]);
    assert_eq!([ana.who(), ben.who()], [None, None]);
}

on_both_databases!(
    a_session_that_a_rule_ended_does_not_come_back,
    a_code_works_once_and_only_for_its_owner,
    guesses_are_counted_across_servers_and_keep_no_recovery_code_out,
    a_challenge_ends,
    a_second_click_gets_the_same_and_the_address_survives,
    a_reset_link_does_not_skip_it,
    a_first_single_sign_on_does_not_skip_it,
    changing_it_needs_the_password_and_a_code,
    requiring_it_reaches_live_sessions_promotions_and_invitations,
    an_admin_or_the_command_line_resets_it,
    the_released_functions_give_no_session_that_skips_it,
    a_backup_holds_factors_links_and_rules_but_no_recovery_code,
);
