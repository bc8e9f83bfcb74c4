//! Editors, where two people or a stale page meet. The browser tests cover the forms themselves.

use crate::desk_website::{assert_reads, saved};
use crate::support::*;

const FORM: &str = "/edit/note?key=tea";

fn seed_note(site: &Site, values: Value) {
    let fields = json!([
        {"name": "title", "type": "text"},
        {"name": "body", "type": "markdown"},
        {"name": "at", "type": "date_time"},
    ]);
    site.seed(|set| {
        set.create_type("note", json!({"fields": fields}));
        set.create("note", "tea", values.clone())
    });
}

fn an_edit_changes_only_the_bytes_that_were_edited(site: &Site) {
    let at = "2030-01-31T09:30:00.123456Z";
    let body = "\r\nOne  \r\n\\{{a/b#c}}\r\n";
    seed_note(site, json!({"title": "Tea", "body": body, "at": at}));
    let reviewer = site.visitor("reviewer");
    let untouched = reviewer.open(FORM).press("publish");
    assert_eq!(
        untouched.headers()["location"],
        format!("{FORM}&done=unchanged")
    );

    let form = reviewer.open(FORM);
    let longer = format!("{}Two", form.text("Body"));
    form.fill("Body", &longer).press("publish");
    let expected = json!({"title": "Tea", "body": format!("{body}Two"), "at": at});
    assert_eq!(site.stored("note", "tea")["values"], expected);
}

fn of_two_who_save_one_field_at_once_only_one_is_saved(site: &Site) {
    seed_note(site, json!({"title": "Tea"}));
    let people = [site.visitor("reviewer"), site.visitor("admin")];
    let set = site.open();
    set.edit("note", "tea", json!({"body": "Proposed"}));
    let url = format!("{FORM}&set={}", set.id);
    for round in 0..5 {
        let forms = [0, 1].map(|who| {
            people[who]
                .open(&url)
                .fill("Title", &format!("{round}{who}"))
        });
        let mut statuses = std::thread::scope(|scope| {
            let saves = forms
                .each_ref()
                .map(|form| scope.spawn(|| form.press("keep")));
            saves.map(|save| save.join().unwrap().status().as_u16())
        });
        statuses.sort_unstable();
        assert_eq!(statuses, [303, 422]);
    }
}

fn an_answer_holds_only_for_the_value_that_was_shown(site: &Site) {
    seed_note(site, json!({"title": "Tea"}));
    let author = site.visitor("author");
    let form = author.open(FORM).fill("Title", "Mine");
    site.seed(|set| set.edit("note", "tea", json!({"title": "First"})));
    let answered = form.refused("keep").choose("mine");
    site.seed(|set| set.edit("note", "tea", json!({"title": "Second"})));
    let again = answered.refused("keep");
    assert_reads(&again.page, &["Take theirsSecond"]);
    site.publish(saved(site, again.choose("mine").press("keep")).submit());
    assert_eq!(site.stored("note", "tea")["values"]["title"], "Mine");
}

fn a_form_that_does_not_say_what_it_showed_changes_nothing(site: &Site) {
    seed_note(site, json!({"title": "Tea"}));
    let author = site.visitor("author");
    for shown in ["", "[]", "{\"values\": 1}"] {
        let response = author.post(FORM, &[("shown", shown), ("then", "keep")]);
        assert_eq!(response.status(), 422);
    }
    let deep = format!("values{}", ".a".repeat(100_000));
    let edit = format!("add {deep} a=b");
    for edit in [&edit, "raise values.x 9", "add", "duplicate values. -1"] {
        let fields = [("shown", "{}"), (&deep, "x"), ("edit", edit)];
        assert_eq!(author.post(FORM, &fields).status(), 200);
    }
    assert!(author.draft(site).is_none());
}

fn typing_is_private_unaudited_and_not_brought_back_once_it_is_saved(site: &Site) {
    seed_note(site, json!({"title": "Tea"}));
    let author = site.visitor("author");
    let admin = site.visitor("admin");
    let events = || site.run(&["audit", "verify"]).done()["events"].take();
    let before = events();
    let form = author.open(FORM).fill("Title", "Half a\0 thou");
    assert_eq!(form.autosave(), 204);
    assert_eq!(events(), before);
    assert_eq!(admin.open(FORM).text("Title"), "Tea");

    // What others publish meanwhile shows beside it.
    site.seed(|set| set.edit("note", "tea", json!({"body": "Theirs"})));
    let restored = author.open(FORM);
    assert!(restored.text("Title").ends_with("thou"));
    assert_eq!(restored.text("Body"), "Theirs");

    let finished = restored.clone().fill("Title", "A thought");
    saved(site, finished.press("keep"));
    assert_eq!(restored.autosave(), 410);
    assert_eq!(author.open(FORM).text("Title"), "A thought");
}

fn a_person_has_a_hundred_unsaved_forms_at_most(site: &Site) {
    seed_note(site, json!({"title": "Tea"}));
    let author = site.visitor("author");
    let keep = |number: usize| {
        let form = author.open(&format!("/edit/note?copy={number}"));
        form.fill("Title", "Typed").autosave()
    };
    assert!((0..100).all(|number| keep(number) == 204));
    assert_eq!([keep(100), keep(0)], [422, 204]);
}

on_both_databases!(
    an_edit_changes_only_the_bytes_that_were_edited,
    of_two_who_save_one_field_at_once_only_one_is_saved,
    an_answer_holds_only_for_the_value_that_was_shown,
    a_form_that_does_not_say_what_it_showed_changes_nothing,
    typing_is_private_unaudited_and_not_brought_back_once_it_is_saved,
    a_person_has_a_hundred_unsaved_forms_at_most,
);
