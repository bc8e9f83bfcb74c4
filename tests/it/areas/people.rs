//! Giving people areas.

use super::{OUTSIDE, member, renaming};
use crate::support::*;

fn an_area_is_set_listed_audited_and_backed_up(site: &Site) {
    site.seed_locales();
    let fay = member(
        site,
        "fay",
        &["--types", "tea, media,tea", "--locales", "FR"],
    );
    let area = json!({"types": ["tea", "media"], "locales": ["fr"]});
    let listed = site.cli(&["user", "list"])["items"].take();
    assert_eq!(listed.find("name", "fay")["area"], area);
    assert!(listed.find("email", EDITOR).get("area").is_none());
    let table = Run::of(&mut site.command(&["user", "list"])).printed();
    assert!(table.contains("tea, media in fr"), "{table}");
    assert_eq!(fay.call("get_my_access", json!({}))["scopes"]["area"], area);

    assert_eq!(site.run(&["user", "edit", &fay.email]).status, Some(2));
    // Each option changes only its own list, and a repeat is no event.
    let wider = json!({"types": null, "locales": ["fr"]});
    assert_eq!(fay.becomes(&["--types", ""])["area"], wider);
    assert_eq!(fay.becomes(&["--types", ""])["area"], wider);
    assert_eq!(fay.becomes(&["--role", "author"])["area"], wider);
    assert_eq!(site.security_events("user.area_changed"), 1);
    let events = site.audit(&["--security"]);
    let details = &events.find("event", "user.area_changed")["details"];
    assert_eq!(details.pick(&["area_before", "area"]), json!([area, wider]));

    site.cli(&["backup", "site.zip"]);
    let copy = Database::sqlite();
    copy.cli(&["restore", site.folder().join("site.zip").to_str().unwrap()]);
    let restored = copy.cli(&["user", "list"])["items"].take();
    assert_eq!(restored.find("name", "fay")["area"], wider);
}

fn an_admin_has_no_area(site: &Site) {
    site.seed_locales();
    let fay = member(site, "fay", &["--locales", "fr"]);
    for command in [
        &["user", "add", "new@example.com", "--types", "tea"][..],
        &["user", "edit", EDITOR, "--locales", "fr"],
        &[
            "user", "edit", &fay.email, "--role", "admin", "--types", "tea",
        ],
    ] {
        let refused = site.run(command).refused();
        refused.is("argument_invalid").says("An admin has no area");
    }
    site.run(&[
        "user",
        "edit",
        EDITOR,
        "--role",
        "reviewer",
        "--locales",
        "fr",
    ])
    .refused()
    .is("last_admin");
    fay.run(&["user", "edit", &fay.email, "--locales", ""])
        .refused()
        .is("role_required");

    assert!(fay.becomes(&["--role", "admin"]).get("area").is_none());
    assert_eq!(site.security_events("user.area_changed"), 1);
    let demoted = fay.becomes(&["--role", "reviewer", "--locales", "de"]);
    assert_eq!(demoted["area"]["locales"], json!(["de"]));
}

fn only_what_exists_is_given_and_what_is_removed_stays(site: &Site) {
    site.seed_locales();
    let proposing = site.open();
    proposing.create_type(
        "note",
        json!({"fields": [{"name": "text", "type": "text"}]}),
    );
    let dirk = member(site, "dirk", &["--types", "note", "--locales", "fr-CA"]);
    for (option, value, code) in [
        ("--types", "tae", "content_type_not_found"),
        ("--types", "_settings", "content_type_not_found"),
        ("--types", "_redirect", "argument_invalid"),
        ("--locales", "es", "locale_unknown"),
    ] {
        let edit = ["user", "edit", &dirk.email, option, value];
        site.run(&edit).refused().is(code);
    }

    proposing.ask("discard_change_set");
    let fewer = json!([{"code": "en"}, {"code": "fr"}, {"code": "de"}]);
    site.seed(|set| set.call("update_settings", json!({"settings": {"locales": fewer}})));
    // An area of which nothing is left holds nothing, and can still be saved.
    let set = renaming(site, "Neu", &["de"]);
    dirk.review("approve", &set, &[]).refused().is(OUTSIDE);
    dirk.becomes(&["--types", "note,tea", "--locales", "fr-CA,de"]);
    assert_eq!(dirk.approve(&set), "approved");
}

fn an_area_that_cannot_be_read_holds_nothing(site: &Site) {
    site.seed_locales();
    let fay = member(site, "fay", &["--locales", "fr"]);
    site.tamper("UPDATE people SET area = 'fr' WHERE name = 'fay'");
    let set = renaming(site, "Neuf", &["fr"]);
    fay.review("approve", &set, &[]).refused().is(OUTSIDE);
}

on_both_databases!(
    an_area_is_set_listed_audited_and_backed_up,
    an_admin_has_no_area,
    only_what_exists_is_given_and_what_is_removed_stays,
    an_area_that_cannot_be_read_holds_nothing,
);
