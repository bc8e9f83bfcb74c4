//! Keys and accounts, just off the main path.

use super::{location, refusal};
use crate::desk_website::assert_reads;
use crate::support::*;

fn expiry(site: &Site) -> Value {
    site.cli(&["agent", "list"])["items"][0]["expires_at"].take()
}

fn a_new_key_keeps_its_expiry_and_revives_nobody_unasked(site: &Site) {
    let admin = site.visitor("admin");
    site.issue_key("bot", &["--expires", "2098-06-01T10:00:00Z"]);
    let rotate = [("action", "rotate"), ("about", "bot")];
    location(admin.post("/agents", &rotate));
    assert_eq!(expiry(site), "2098-06-01T10:00:00Z");

    site.cli(&["agent", "revoke", "bot"]);
    assert_reads(&refusal(admin.post("/agents", &rotate)), &["been revoked"]);
    assert_eq!(site.security_events("agent.key_issued"), 2);

    let revive = [
        ("action", "revive"),
        ("about", "bot"),
        ("expires", "2099-01-31"),
        ("zone", "Asia/Kolkata"),
    ];
    location(admin.post("/agents", &revive));
    assert_eq!(expiry(site), "2099-01-31T18:29:59Z");
}

fn an_admin_steps_down_only_for_one_who_can_sign_in(site: &Site) {
    let admin = site.visitor("admin");
    let oneself = ("about", "admin@example.com");
    let disable = [("action", "disable"), oneself];
    let demote = [("action", "role"), ("role", "author"), oneself];
    for form in [&disable[..], &demote] {
        let page = refusal(admin.post("/people", form));
        assert_reads(&page, &["No other admin has signed in yet"]);
    }
    site.visitor("reviewer");
    site.cli(&["user", "edit", "reviewer@example.com", "--role", "admin"]);
    assert_eq!(location(admin.post("/people", &demote)), "/?done=saved");
    assert_eq!(admin.get("/people").status(), 403);
}

fn signing_in_leads_only_to_a_page(site: &Site) {
    let author = site.visitor("author");
    let stranger = Visitor::stranger(site.server());
    for path in ["/sign-out", "/autosave"] {
        assert_eq!(location(stranger.post(path, &[])), "/sign-in");
        assert_eq!(location(author.get(path)), "/");
    }
    let form = stranger.post("/facts", &[]);
    assert_eq!(location(form), "/sign-in?next=%2Ffacts");
}

fn a_second_click_on_a_password_form_does_no_harm(site: &Site) {
    let author = site.visitor("author");
    let change = [("old", PASSWORD), ("new", "another made-up one")];
    for answer in race(2, |_| location(author.post("/account", &change))) {
        let ends = ["/account?done=password", "/sign-in?next=%2Faccount"];
        assert!(ends.contains(&answer.as_str()), "{answer}");
    }
    assert_eq!(site.security_events("user.password_set"), 1);

    let url = &site.server().url;
    let reset = site.cli(&["user", "reset", "author@example.com", "--public-url", url]);
    let path = reset["link"].text().strip_prefix(url).unwrap();
    let choose = |password| {
        let form = [("email", "author@example.com"), ("password", password)];
        Visitor::stranger(site.server()).post(path, &form)
    };
    for answer in race(2, |_| choose(PASSWORD)) {
        assert!(answer.headers().contains_key("set-cookie"));
    }
    assert_eq!(choose("a third made-up one").status(), 404);
    assert_eq!(site.security_events("user.password_set"), 2);
}

fn a_second_click_on_the_backup_gets_a_whole_one(site: &Site) {
    let admin = site.visitor("admin");
    for backup in race(2, |_| admin.post("/backup", &[]).bytes().unwrap()) {
        assert!(
            zip::ZipArchive::new(std::io::Cursor::new(backup))
                .unwrap()
                .len()
                > 1
        );
    }
}

on_both_databases!(
    a_new_key_keeps_its_expiry_and_revives_nobody_unasked,
    an_admin_steps_down_only_for_one_who_can_sign_in,
    signing_in_leads_only_to_a_page,
    a_second_click_on_a_password_form_does_no_harm,
    a_second_click_on_the_backup_gets_a_whole_one
);
