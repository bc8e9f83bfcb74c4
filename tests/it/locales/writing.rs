//! Each locale is written, published and reverted alone.

use super::{brewing, french, stored_in};
use crate::support::*;

fn title(site: &Site, locale: &str) -> Value {
    brewing(site, &format!("locale={locale}"))["values"]["title"].take()
}

fn a_read_for_editing_shows_no_fallback(site: &Site) {
    site.seed_locales();
    let german = stored_in(site, "de", "story", "brewing");
    assert_eq!(german["values"], json!({"tea": "sencha", "minutes": 2}));
    assert_eq!(german["translations"]["title"], "missing");
    let listed = site.call("list_entries", json!({"type": "story", "locale": "de"}));
    assert!(!listed.to_string().contains("Brewing"), "{listed}");
    let base = site.stored("story", "brewing");
    assert!(!base.to_string().contains("Infus"), "{base}");
}

fn a_shared_field_is_written_in_the_base_alone(site: &Site) {
    site.seed_locales();
    let set = site.open();
    let write = |values| json!({"type": "story", "key": "brewing", "base_version": 2, "locale": "fr", "values": values});
    let faults = set.refused("update_entry", write(json!({"title": "Thé", "minutes": 3})));
    faults.is("field_not_localized").says("minutes");
    set.refused("update_entry", write(json!({"title@de": "Tee"})));
    assert_eq!(set.operations(), json!([]));

    // What a read gave can be sent back whole.
    let values = merged(
        stored_in(site, "fr", "story", "brewing")["values"].take(),
        json!({"title": "Thé"}),
    );
    set.call("update_entry", write(values));
    let changes = &set.diff()[0]["changes"];
    assert_eq!(changes.pluck("path"), json!(["title"]));
    assert_eq!(
        changes[0].pick(&["locale", "before", "after"]),
        json!(["fr", "Infusion", "Thé"])
    );
}

fn a_bad_value_is_refused_in_its_locale(site: &Site) {
    site.seed_locales();
    let set = site.open();
    let write =
        json!({"type": "story", "key": "brewing", "base_version": 2, "values": {"title": 5}});
    let faults = set.refused(
        "update_entry",
        merged(write.clone(), json!({"locale": "fr"})),
    );
    faults.at(&["title"]);
    let faults = set.refused("update_entry", merged(write, json!({"locale": "es"})));
    faults.is("locale_unknown").says("de");
}

fn sets_in_different_locales_publish_and_revert_alone(site: &Site) {
    site.seed_locales();
    let sets = [("en", "Steeping"), ("fr", "Infuser"), ("de", "Aufguss")].map(|(locale, title)| {
        let set = site.open();
        set.translate(locale, "story", "brewing", json!({"title": title}));
        set.submit();
        set
    });
    site.publish(&sets[1]);
    assert_eq!(
        [title(site, "en"), title(site, "fr"), title(site, "de")],
        ["Brewing", "Infuser", "Brewing"]
    );
    site.publish(&sets[2]);
    site.publish(&sets[0]);
    site.revert(&sets[1], &[]);
    assert_eq!(
        [title(site, "en"), title(site, "fr"), title(site, "de")],
        ["Steeping", "Infusion", "Aufguss"]
    );
}

fn two_sets_in_one_locale_conflict(site: &Site) {
    site.seed_locales();
    let late = site.open();
    late.translate("fr", "story", "brewing", json!({"title": "Le thé"}));
    late.submit();
    site.seed(|set| set.translate("fr", "story", "brewing", json!({"title": "Infuser"})));
    site.review("approve", &late, &["--publish"])
        .refused()
        .include("base_version_stale");
    assert_eq!(title(site, "fr"), "Infuser");
}

fn a_conflict_in_several_locales_says_the_way_out(site: &Site) {
    site.seed_locales();
    let retitle = |set: &ChangeSet, english: &str, french: &str| {
        set.translate("en", "story", "brewing", json!({"title": english}));
        set.translate("fr", "story", "brewing", json!({"title": french}))
    };
    let late = site.open();
    retitle(&late, "Making", "Faire");
    site.seed(|set| retitle(set, "Steeping", "Infuser"));
    let version = site.stored("story", "brewing")["version"].take();
    let again = json!({"type": "story", "key": "brewing", "base_version": version, "values": {"title": "Making"}});
    late.refused("update_entry", again)
        .says("Take it out of the set");
    late.call("remove_operation", json!({"item": "entries/story/brewing"}));
    retitle(&late, "Making", "Faire");
    site.publish(late.submit());
    assert_eq!([title(site, "en"), title(site, "fr")], ["Making", "Faire"]);
}

fn taking_the_published_words_settles_that_locale(site: &Site) {
    site.seed_locales();
    let late = site.open();
    late.translate("fr", "story", "brewing", json!({"title": "Faire"}));
    let own = late.edit("story", "brewing", json!({"title": "Making"}))["version"].take();
    site.seed(|set| {
        set.edit("story", "brewing", json!({"title": "Steeping"}));
        set.translate("fr", "story", "brewing", json!({"title": "Infuser"}))
    });
    let theirs = json!({"type": "story", "key": "brewing", "base_version": own, "locale": "fr", "values": {"title": "Infuser"}});
    late.call("update_entry", theirs);
    let live = site.stored("story", "brewing")["version"].as_u64().unwrap();
    late.update("story", "brewing", live, json!({"title": "Making"}));
    site.publish(late.submit());
    assert_eq!(
        [title(site, "en"), title(site, "fr")],
        ["Making", "Infuser"]
    );
    assert_eq!(french(site, "outdated"), ["story/brewing#title"]);
}

fn nulls_clear_a_translation_with_its_slug(site: &Site) {
    site.seed_locales();
    let nulls = json!({"title": null, "slug": null, "body": null});
    site.seed(|set| set.translate("fr", "story", "brewing", nulls));
    assert_eq!(french(site, "missing").len(), 3);
}

fn an_entry_must_be_whole_in_one_locale(site: &Site) {
    site.seed_locales();
    let set = site.open();
    let half = json!({"type": "story", "key": "half", "locale": "fr", "values": {"body": "Un."}});
    set.refused("create_entry", half).is("value_missing");

    set.create_in("fr", "story", "snack", json!({"title": "Goûter"}));
    let emptied = json!({"type": "story", "key": "snack", "base_version": 1, "locale": "fr", "values": {"title": null}});
    set.refused("update_entry", emptied).is("value_missing");
    let last = json!({"type": "story", "key": "snack", "base_version": 1, "locale": "fr"});
    set.refused("delete_entry", last).says("Delete all of it");
}

fn one_locale_is_deleted_and_restored(site: &Site) {
    site.seed_locales();
    site.seed(|set| set.delete_with("story", "brewing", json!({"locale": "fr"})));
    assert_eq!(title(site, "fr"), "Brewing");
    assert_eq!(french(site, "missing").len(), 3);

    site.seed(|set| {
        set.edit(
            "story",
            "brewing",
            json!({"title": "Steeping", "minutes": 3}),
        )
    });
    let earlier = json!({"type": "story", "key": "brewing", "locale": "fr"});
    site.seed(|set| set.call("restore_entry", earlier));
    assert_eq!(
        [title(site, "en"), title(site, "fr")],
        ["Steeping", "Infusion"]
    );
    assert_eq!(brewing(site, "locale=fr")["values"]["minutes"], 3);
    assert_eq!(french(site, "outdated"), ["story/brewing#title"]);
}

fn a_deleted_entry_returns_in_every_locale(site: &Site) {
    site.seed_locales();
    let deletion = site.change(|set| set.delete("story", "brewing", 2));
    site.server()
        .refuses(404, "/api/v1/entries/story/brewing?locale=fr");
    site.revert(&deletion, &[]);
    assert_eq!(title(site, "fr"), "Infusion");
    assert_eq!(french(site, "current").len(), 4);
}

fn a_file_is_imported_into_a_locale(site: &Site) {
    site.seed_locales();
    let file = site.folder().join("german.csv");
    std::fs::write(&file, "key;name\nsencha;Grüntee\n").unwrap();
    let path = file.to_str().unwrap();
    let imported = site.cli(&["import", path, "--type", "tea", "--locale", "de"]);
    site.publish(&site.set(imported["change_set"]["id"].text()));
    let values = json!({"name": "Grüntee", "price": "9.00"});
    assert_eq!(stored_in(site, "de", "tea", "sencha")["values"], values);
    assert_eq!(site.stored("tea", "sencha")["values"]["name"], "Green tea");

    std::fs::write(&file, "key;name;price\nsencha;Grüntee;8.00\n").unwrap();
    let run = site.run(&["import", path, "--type", "tea", "--locale", "de"]);
    run.refused().include("field_not_localized");
}

fn text_is_found_and_replaced_in_one_locale(site: &Site) {
    site.seed_locales();
    let found = |locale| {
        site.call("find_text", json!({"find": "minutes", "locale": locale}))["total"].take()
    };
    assert_eq!([found("en"), found("fr"), found("de")], [1, 1, 0]);
    let replacement = json!({"find": "minutes", "replace": "min", "locale": "fr"});
    site.seed(|set| set.call("replace_text", replacement));
    assert_eq!([found("en"), found("fr")], [1, 0]);
}

fn a_reviewer_edits_a_translation(site: &Site) {
    site.seed_locales();
    let set = site.open();
    set.translate("fr", "story", "brewing", json!({"title": "Infuser"}));
    let edit = [
        "entries/story/brewing",
        r#"{"title": "Le thé"}"#,
        "--locale",
        "fr",
    ];
    site.review("edit", set.submit(), &edit).done();
    site.publish(&set);
    assert_eq!(
        [title(site, "en"), title(site, "fr")],
        ["Brewing", "Le thé"]
    );
}

fn a_backup_holds_translations_and_their_status(site: &Site) {
    site.seed_locales();
    site.seed(|set| set.edit("story", "brewing", json!({"title": "Steeping"})));
    site.issue_key("translator", &["--locales", "fr"]);
    let file = site.folder().join("site.backup");
    site.cli(&["backup", file.to_str().unwrap()]);
    let restored = Database::sqlite();
    restored.cli(&["restore", file.to_str().unwrap()]);
    let listing = ["call", "list_translations", r#"{"locale": "fr"}"#];
    assert_eq!(restored.cli(&listing), site.cli(&listing));
    assert_eq!(restored.cli(&listing)["counts"]["outdated"], 1);
    let agents = restored.cli(&["agent", "list"]);
    assert_eq!(
        agents["items"].find("name", "translator")["locales"],
        json!(["fr"])
    );
}

fn the_terminal_shows_a_translation_beside_its_source(site: &Site) {
    site.seed_locales();
    let set = site.open();
    set.translate("de", "story", "brewing", json!({"title": "Aufguss"}));
    let shown = Run::of(&mut site.command(&["review", "show", &set.submit().id])).printed();
    for text in ["title@de", "Aufguss", "Brewing", "/de/aufguss"] {
        assert!(shown.contains(text), "{text} is not in {shown}");
    }
}

on_both_databases!(
    a_read_for_editing_shows_no_fallback,
    a_shared_field_is_written_in_the_base_alone,
    a_bad_value_is_refused_in_its_locale,
    sets_in_different_locales_publish_and_revert_alone,
    two_sets_in_one_locale_conflict,
    a_conflict_in_several_locales_says_the_way_out,
    taking_the_published_words_settles_that_locale,
    nulls_clear_a_translation_with_its_slug,
    an_entry_must_be_whole_in_one_locale,
    one_locale_is_deleted_and_restored,
    a_deleted_entry_returns_in_every_locale,
    a_file_is_imported_into_a_locale,
    text_is_found_and_replaced_in_one_locale,
    a_reviewer_edits_a_translation,
    a_backup_holds_translations_and_their_status,
    the_terminal_shows_a_translation_beside_its_source,
);
