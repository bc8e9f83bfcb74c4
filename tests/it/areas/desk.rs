//! The queue, the mail and the desk's pages follow areas.

use super::{member, renaming};
use crate::support::*;

const READ_ONLY: &str = "data-outside-area";

fn the_queue_holds_what_one_can_act_on(site: &Site) {
    site.seed_locales();
    let fay = member(site, "fay", &["--locales", "fr"]);
    let dirk = member(site, "dirk", &["--locales", "de"]);
    let sam = member(site, "sam", &["--types", "story"]);
    let desks = [&fay, &dirk, &sam].map(|member| member.at_the_desk());
    let admin = site.visitor("admin");
    let counts = || {
        let everybody = desks.iter().chain([&admin]);
        everybody
            .map(|desk| desk.page("/waiting"))
            .collect::<String>()
    };
    let agent = site.agent("translator");
    let set = renaming(&agent, "Sencha", &["fr", "de"]);
    let path = format!("/sets/{}", set.id);
    assert_eq!(counts(), "1101");
    let [french, _, stories] = &desks;
    assert!(!stories.page("/").contains(&path));
    assert!(stories.page("/sets").contains(&path));
    let page = stories.page(&path);
    assert!(page.contains("It is outside your area") && !page.contains("Approve</button>"));

    assert_eq!(french.publish(&set), 403);
    assert_eq!(set.read()["decisions"], json!([]));
    fay.approve(&set);
    assert_eq!(counts(), "0101");
    assert!(french.page("/").contains("Partly approved"));
    dirk.approve(&set);
    assert_eq!(counts(), "0001");
    let page = french.page(&path);
    assert!(page.contains("waits for someone whose area holds all of it"));
    assert_eq!(admin.publish(&set), 303);
    assert!(!french.page(&path).contains("Revert</button>"));
    assert!(admin.page(&path).contains("Revert</button>"));
}

fn ones_own_set_waits_for_oneself_where_nobody_else_can_approve(site: &Site) {
    site.seed_locales();
    let bo = member(site, "bo", &[]);
    bo.becomes(&["--role", "admin"]);
    let desk = bo.at_the_desk();
    let set = renaming(&bo, "Sencha", &["fr", "de"]);
    assert_eq!(desk.page("/waiting"), "0");
    site.cli(&[
        "user",
        "edit",
        EDITOR,
        "--role",
        "reviewer",
        "--locales",
        "fr",
    ]);
    assert_eq!(desk.page("/waiting"), "1");
    assert_eq!(desk.publish(&set), 303);
}

fn mail_goes_to_those_whose_area_it_concerns(site: &Site) {
    site.seed_locales();
    let fay = member(site, "fay", &["--locales", "fr"]);
    let dirk = member(site, "dirk", &["--locales", "de"]);
    let Some(mailpit) = Mailpit::for_site(site) else {
        return;
    };
    let agent = site.agent("translator");
    let french = renaming(&agent, "Sencha", &["fr"]);
    mailpit.awaited(&fay.email, &french.id);
    let german = renaming(&agent, "Sencha", &["de"]);
    mailpit.awaited(&dirk.email, &german.id);
    mailpit.awaited(EDITOR, &german.id);
    assert!(!mailpit.has_told(&dirk.email, &french.id));
    assert!(!mailpit.has_told(&fay.email, &german.id));

    let both = renaming(&agent, "Matcha", &["fr", "de"]);
    fay.approve(&both);
    dirk.approve(&both);
    let waiting = "Approved, and waiting to be published";
    mailpit.awaited(EDITOR, waiting);
    assert!(!mailpit.has_told(&fay.email, waiting));
}

fn a_form_outside_the_area_is_only_read(site: &Site) {
    site.seed_locales();
    let fay = member(site, "fay", &["--types", "story", "--locales", "fr"]);
    let desk = fay.at_the_desk();
    for path in [
        "/edit/story?key=brewing",
        "/edit/story",
        "/edit/_redirect",
        "/translate/story?key=brewing&locale=de",
        "/translate/tea?key=sencha&locale=fr",
        "/delete?item=entries/story/brewing",
        "/delete?item=schema/story",
        "/move?item=entries/story/brewing",
        "/file-editor",
        "/type-editor?slug=story",
        "/component-editor",
        "/rule-editor",
        "/settings-editor",
    ] {
        let page = desk.page(path);
        assert!(
            page.contains(READ_ONLY) && !page.contains(r#"name="then""#),
            "{path}"
        );
    }
    for (path, offer) in [
        ("/types", "/type-editor"),
        ("/rules", "/rule-editor"),
        ("/settings", "/settings-editor"),
        ("/components", "/component-editor"),
        ("/redirects", "/edit/_redirect"),
        ("/files", "/file-editor"),
        ("/entries/tea", "/edit/tea"),
        ("/entries/story/brewing", "/delete"),
        ("/entries/tea/sencha", "/edit/tea"),
        ("/import", r#"value="tea""#),
        ("/move-in", "Getting the export"),
        ("/lookup?types=tea", "data-create"),
    ] {
        assert!(!desk.page(path).contains(offer), "{path}");
    }
    assert!(
        desk.page("/entries/story")
            .contains("/edit/story?locale=fr")
    );
    assert!(!desk.page("/edit/story?locale=fr").contains(READ_ONLY));

    // A form that was open as the area was narrowed keeps what was typed.
    let form = desk.open("/edit/story?locale=fr").fill("Title", "Paris");
    fay.becomes(&["--locales", "de"]);
    assert_eq!(form.press("keep").status(), 403);
    let page = form.press("keep").text().unwrap();
    assert!(page.contains("outside the area"), "{page}");
    assert!(page.contains("Paris</textarea>"), "{page}");
}

fn the_people_page_sets_and_shows_areas(site: &Site) {
    site.seed_locales();
    let admin = site.visitor("admin");
    let area = || site.cli(&["user", "list"])["items"].find("name", "Fay")["area"].clone();
    let invite = |role| {
        let about = [
            ("action", "add"),
            ("email", "fay@example.com"),
            ("name", "Fay"),
        ];
        let choices = [("role", role), ("type tea", "on"), ("locale fr-CA", "on")];
        admin.post("/people", &[about, choices].concat())
    };
    assert!(
        invite("admin")
            .text()
            .unwrap()
            .contains("An admin has no area")
    );
    assert_eq!(invite("reviewer").status(), 303);
    assert_eq!(area(), json!({"types": ["tea"], "locales": ["fr-CA"]}));
    assert!(admin.page("/people").contains("tea in fr-CA"));

    let fewer = json!([{"code": "en"}, {"code": "fr"}, {"code": "de"}]);
    site.seed(|set| set.call("update_settings", json!({"settings": {"locales": fewer}})));
    let path = "/people?area=fay%40example.com";
    assert!(
        admin
            .page(path)
            .contains(r#"name="locale fr-CA" value="on" checked"#)
    );
    let save = [
        ("action", "area"),
        ("about", "fay@example.com"),
        ("type media", "on"),
    ];
    assert_eq!(site.visitor("reviewer").post(path, &save).status(), 403);
    assert_eq!(admin.post(path, &save).status(), 303);
    assert_eq!(area(), json!({"types": ["media"], "locales": null}));
    assert_eq!(admin.get("/people?area=nobody").status(), 404);
}

fn a_stale_area_form_widens_nothing(site: &Site) {
    site.seed_locales();
    let pat = member(site, "pat", &[]);
    let admin = site.visitor("admin");
    let path = "/people?area=pat@example.com";
    let shown = attribute_after(&admin.page(path), r#"name="shown" value=""#);
    pat.becomes(&["--locales", "fr"]);
    let form = [
        ("action", "area"),
        ("about", &pat.email),
        ("shown", &shown),
        ("type tea", "on"),
    ];
    let page = admin.post(path, &form).text().unwrap();
    for name in ["type tea", "locale fr"] {
        assert!(
            page.contains(&format!(r#"name="{name}" value="on" checked"#)),
            "{name}"
        );
    }
    let people = site.cli(&["user", "list"])["items"].take();
    assert_eq!(
        people.find("email", &pat.email)["area"]["locales"],
        json!(["fr"])
    );
}

on_both_databases!(
    a_stale_area_form_widens_nothing,
    the_queue_holds_what_one_can_act_on,
    ones_own_set_waits_for_oneself_where_nobody_else_can_approve,
    mail_goes_to_those_whose_area_it_concerns,
    a_form_outside_the_area_is_only_read,
    the_people_page_sets_and_shows_areas,
);
