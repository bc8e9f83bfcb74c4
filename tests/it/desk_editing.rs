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
    let answered = form.refused("keep").keep_mine();
    site.seed(|set| set.edit("note", "tea", json!({"title": "Second"})));
    let again = answered.refused("keep");
    assert_reads(&again.page, &["Take theirsSecond"]);
    site.publish(saved(site, again.keep_mine().press("keep")).submit());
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
        let form = author.open(&format!("/edit/note?new={number}"));
        form.fill("Title", "Typed").autosave()
    };
    assert!((0..100).all(|number| keep(number) == 204));
    assert_eq!([keep(100), keep(0)], [422, 204]);
}

fn a_fact_and_its_record_are_chosen_together(site: &Site) {
    site.seed(|set| {
        let fields = json!([{"name": "price", "type": "number"}]);
        set.create_type("tea", json!({"entity": true, "fields": fields}));
        set.create("tea", "assam", json!({"price": 5}))
    });
    let reviewer = site.visitor("reviewer");
    let form = reviewer
        .open("/edit/tea?key=assam")
        .fill("Source", "Phoned: 5");
    site.seed(|set| set.edit("tea", "assam", json!({"price": 99})));
    let clash = form.refused("publish");
    assert_reads(&clash.page, &["Keep minePrice5", "Take theirsPrice99"]);
    clash.keep_mine().press("publish");
    let entry = site.stored("tea", "assam");
    assert_eq!(entry["values"]["price"], 5);
    assert_eq!(entry["facts"]["price"]["source"], "Phoned: 5");
}

fn a_nested_default_is_saved_only_as_the_form_shows_it(site: &Site) {
    let robots = json!([{"name": "robots", "type": "text", "default": "index"},
                        {"name": "teaser", "type": "text"}]);
    let quote = json!({"name": "quote",
                       "fields": [{"name": "tone", "type": "text", "default": "loud"}]});
    let fields = json!([
        {"name": "seo", "type": "object", "settings": {"fields": robots}},
        {"name": "sections", "type": "blocks", "settings": {"blocks": [quote]}},
    ]);
    site.seed(|set| set.create_type("note", json!({"fields": fields})));
    let reviewer = site.visitor("reviewer");
    let form = reviewer.open("/edit/note").add_row();
    assert_eq!([form.text("Robots"), form.text("Tone")], ["index", "loud"]);
    let form = form.fill("Robots", "").fill("Teaser", "Leaves");
    form.press("publish");
    let expected = json!({"seo": {"teaser": "Leaves"},
                          "sections": [{"_block": "quote", "tone": "loud"}]});
    assert_eq!(site.stored("note", "note")["values"], expected);
}

fn the_longest_key_is_autosaved_and_published(site: &Site) {
    seed_note(site, json!({"title": "Tea"}));
    let key: String = ('\u{20000}'..).step_by(97).take(200).collect();
    site.seed(|set| set.create("note", &key, json!({"title": "Tea"})));
    let reviewer = site.visitor("reviewer");
    let form = reviewer
        .open(&format!("/edit/note?key={key}"))
        .fill("Title", "Cha");
    assert_eq!(form.autosave(), 204);
    form.press("publish");
    assert_eq!(site.stored("note", &key)["values"]["title"], "Cha");
}

fn a_drafts_entry_that_is_unpublished_meanwhile_is_saved_anew(site: &Site) {
    seed_note(site, json!({"title": "Tea", "body": "Leaves"}));
    let reviewer = site.visitor("reviewer");
    reviewer.open(FORM).fill("Title", "Mine").press("keep");
    site.seed(|set| set.delete("note", "tea", 1));
    let form = reviewer.open(FORM);
    assert_reads(&form.page, &["Saving creates it again"]);
    form.press("publish");
    let expected = json!({"title": "Mine", "body": "Leaves"});
    assert_eq!(site.stored("note", "tea")["values"], expected);
}

fn a_form_says_when_another_set_or_entry_stands_in_its_way(site: &Site) {
    seed_note(site, json!({"title": "Tea"}));
    let author = site.visitor("author");
    author
        .open("/edit/note")
        .fill("Title", "Hours")
        .press("keep");
    site.seed(|set| set.create("note", "hours", json!({"title": "Theirs"})));
    let rival = author.page("/edit/note?key=hours");
    assert_reads(&rival, &["Another entry has been published under this key"]);

    site.open().revise_type("note", 1, category());
    let chained = author.page("/type-editor?slug=note");
    assert_reads(&chained, &["This is the type as another set proposes it"]);
}

fn a_retype_under_an_open_form_erases_nothing_unannounced(site: &Site) {
    seed_note(site, json!({"title": "A dozen"}));
    let author = site.visitor("author");
    let form = author.open(FORM).fill("Body", "Leaves");
    let retype = author.open("/type-editor?slug=note");
    retype.fill("Type", "number").press("keep");
    assert_reads(&form.refused("keep").page, &["It holds A dozen, which"]);
}

fn a_form_follows_a_move_in_its_draft_and_no_new_entry_takes_the_old_key(site: &Site) {
    seed_note(site, json!({"title": "Tea"}));
    let reviewer = site.visitor("reviewer");
    let form = reviewer.open(FORM).fill("Body", "Leaves");
    let fields = [("new_key", "cha"), ("then", "keep")];
    reviewer.post("/move?item=entries/note/tea", &fields);
    saved(site, form.press("keep"));
    let second = reviewer.open("/edit/note").fill("Title", "Tea");
    let location = "/edit/note?key=tea-2&done=published";
    assert_eq!(second.press("publish").headers()["location"], location);
    assert_eq!(site.stored("note", "cha")["values"]["body"], "Leaves");
}

fn typing_can_be_read_or_saved_when_its_draft_or_set_is_out_of_reach(site: &Site) {
    seed_note(site, json!({"title": "Tea"}));
    let author = site.visitor("author");
    let new_type = author.open("/type-editor").fill("Name of the type", "Memo");
    new_type.press("keep");
    author
        .open("/edit/memo?new=1")
        .fill("Title", "Typed")
        .autosave();
    author.post("/draft", &[("action", "switch"), ("to", "")]);
    let page = author.get("/edit/memo?new=1").text().unwrap();
    assert_reads(&page, &["This is what it held.Typed"]);

    let published = site.change(|set| set.edit("note", "tea", json!({"body": "Leaves"})));
    let page = author.page(&format!("{FORM}&set={}", published.id));
    assert!(page.contains(&format!(r#"formaction="{FORM}">Save to my draft"#)));
}

on_both_databases!(
    a_retype_under_an_open_form_erases_nothing_unannounced,
    a_form_follows_a_move_in_its_draft_and_no_new_entry_takes_the_old_key,
    typing_can_be_read_or_saved_when_its_draft_or_set_is_out_of_reach,
    a_fact_and_its_record_are_chosen_together,
    a_nested_default_is_saved_only_as_the_form_shows_it,
    the_longest_key_is_autosaved_and_published,
    a_drafts_entry_that_is_unpublished_meanwhile_is_saved_anew,
    a_form_says_when_another_set_or_entry_stands_in_its_way,
    an_edit_changes_only_the_bytes_that_were_edited,
    of_two_who_save_one_field_at_once_only_one_is_saved,
    an_answer_holds_only_for_the_value_that_was_shown,
    a_form_that_does_not_say_what_it_showed_changes_nothing,
    typing_is_private_unaudited_and_not_brought_back_once_it_is_saved,
    a_person_has_a_hundred_unsaved_forms_at_most,
);
