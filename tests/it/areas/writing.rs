//! Every way to write is held to the writer's area.

use std::fs;

use super::{BREWING, OUTSIDE, SENCHA, member, renaming, route_teas};
use crate::support::*;

fn brewing(more: Value) -> Value {
    merged(json!({"type": "story", "key": "brewing"}), more)
}

fn no_write_leaves_its_locales_or_its_types(site: &Site) {
    site.seed_locales();
    let french = member(site, "fay", &["--locales", "fr"]);
    let teas = member(site, "tom", &["--types", "tea"]);
    let retitle = json!([{"op": "replace", "path": "/title", "value": "Mine"}]);
    let redirect = json!({"from": "/old", "to": "/stories/brewing"});
    let note = json!({"fields": [{"name": "text", "type": "text"}]});
    let writes = [
        (
            "update_entry",
            brewing(json!({"base_version": 2, "values": {"title": "Mine"}})),
        ),
        (
            "update_entry",
            brewing(json!({"base_version": 2, "values": {"minutes": 9}})),
        ),
        (
            "update_entry",
            brewing(json!({"base_version": 2, "patch": retitle})),
        ),
        (
            "update_entry",
            brewing(json!({"base_version": 2, "locale": "de", "values": {"title": "Tee"}})),
        ),
        (
            "create_entry",
            json!({"type": "story", "key": "new", "values": {"title": "New"}}),
        ),
        ("delete_entry", brewing(json!({"base_version": 2}))),
        ("move_entry", brewing(json!({"new_key": "mine"}))),
        ("replace_text", json!({"find": "Steep", "replace": "Boil"})),
        (
            "replace_text",
            json!({"find": "Steep", "replace": "Boil", "dry_run": true}),
        ),
        (
            "update_entries",
            json!({"type": "story", "values": {"minutes": 5}}),
        ),
        ("upload_media", upload("pot.png", &png(4, 4))),
        (
            "create_entry",
            json!({"type": "_redirect", "key": "old", "values": redirect}),
        ),
        (
            "update_settings",
            json!({"settings": {"site_url": "https://other.example"}}),
        ),
        (
            "propose_component",
            json!({"name": "seo", "fields": note["fields"]}),
        ),
        (
            "propose_rule",
            json!({"key": "calm", "rule": banning("tea", "name", "amazing")}),
        ),
        (
            "create_content_type",
            json!({"slug": "note", "name": "Note", "definition": note}),
        ),
        (
            "delete_content_type",
            json!({"slug": "story", "base_version": 1}),
        ),
    ];
    for writer in [&french, &teas] {
        let set = writer.open();
        for (tool, arguments) in &writes {
            set.refused(tool, arguments.clone()).is(OUTSIDE);
        }
        assert_eq!(set.operations(), json!([]));
        set.translate("fr", "tea", "sencha", json!({"name": "Sencha"}));
        // They still read everything.
        let read = writer.call("get_entry", brewing(json!({})));
        assert_eq!(read["entry"]["values"]["title"], "Brewing");
    }
}

fn facts_restores_imports_and_xliff_are_held_to_it(site: &Site) {
    site.seed_locales();
    site.seed(|set| set.edit("tea", "sencha", json!({"price": "11.00"})));
    let fay = member(site, "fay", &["--locales", "fr"]);
    let set = fay.open();
    let sencha = |more| merged(json!({"type": "tea", "key": "sencha"}), more);
    let facts = json!({"base_version": 3, "facts": {"price": {"source": "A list"}}});
    set.refused("update_entry", sencha(facts)).is(OUTSIDE);
    set.refused("restore_entry", sencha(json!({"version": 2})))
        .is(OUTSIDE);

    fs::write(site.folder().join("teas.csv"), "key,name\nsencha,Sencha\n").unwrap();
    let import = ["import", "teas.csv", "--type", "tea"];
    fay.run(&import).refused().is(OUTSIDE);
    fay.run(&[&import[..], &["--locale", "fr"]].concat()).done();

    site.cli(&["translations", "export", "de.xlf", "--locale", "de"]);
    let path = site.folder().join("de.xlf");
    let source = "<source>Green tea</source>";
    let translated = format!("{source}<target>Grüntee</target>");
    let file = fs::read_to_string(&path).unwrap();
    fs::write(&path, file.replace(source, &translated)).unwrap();
    let take_back = ["translations", "import", "de.xlf"];
    fay.run(&take_back).refused().is(OUTSIDE).says("tea in de");
    fay.becomes(&["--locales", "de"]);
    fay.run(&take_back).done();
}

fn an_entry_comes_and_goes_in_every_locale_that_it_has(site: &Site) {
    site.seed_locales();
    let fay = member(site, "fay", &["--locales", "fr"]);
    let set = fay.open();
    set.create_in("fr", "story", "paris", json!({"title": "Paris"}));
    fay.review("approve", set.submit(), &["--publish"]).done();
    let set = fay.open();
    set.move_entry("story", "paris", "lyon");
    fay.review("approve", set.submit(), &["--publish"]).done();
    assert_eq!(set.state(), "published");

    let eve = member(site, "eve", &["--locales", "en"]);
    let delete = brewing(json!({"base_version": 2}));
    let refused = eve.open().refused("delete_entry", delete.clone());
    refused.is(OUTSIDE).says("story in fr");
    fay.open().call(
        "delete_entry",
        merged(delete.clone(), json!({"locale": "fr"})),
    );
    eve.becomes(&["--locales", "en,fr"]);
    eve.open().call("delete_entry", delete);
}

fn a_move_needs_every_entry_that_it_rewrites(site: &Site) {
    site.seed_locales();
    let tom = member(site, "tom", &["--types", "tea"]);
    let moving = json!({"type": "tea", "key": "sencha", "new_key": "green"});
    let set = tom.open();
    set.refused("move_entry", moving).is(OUTSIDE).says(BREWING);
    assert_eq!(set.operations(), json!([]));

    // The path that it leaves redirects by itself, with no operation.
    tom.becomes(&["--types", "story,media"]);
    set.edit("story", "brewing", json!({"slug": "steeping"}));
    set.call("upload_media", upload("pot.png", &png(4, 4)));
    tom.review("approve", set.submit(), &["--publish"]).done();
    site.settle();
    assert_eq!(site.at("/stories/brewing"), moved_to("/stories/steeping"));
}

fn a_reviewer_changes_only_their_part_of_anothers_set(site: &Site) {
    site.seed_locales();
    let fay = member(site, "fay", &["--locales", "fr"]);
    let set = site.open();
    set.edit("tea", "sencha", json!({"name": "Sencha"}));
    set.translate("fr", "story", "brewing", json!({"title": "Infuser"}));
    set.submit();
    let hers = fay.set(&set.id);
    hers.translate("fr", "tea", "sencha", json!({"name": "Le sencha"}));
    set.checks();

    // Putting the published value back would take the English change out.
    let undo =
        json!({"type": "tea", "entries": [{"key": "sencha", "values": {"name": "Green tea"}}]});
    hers.refused("write_entries", undo).is(OUTSIDE);
    hers.refused("remove_operation", json!({"item": SENCHA}))
        .is(OUTSIDE);
    fay.review("leave-out", &set, &[SENCHA])
        .refused()
        .is(OUTSIDE);
    fay.review("split", &set, &[SENCHA, "--reason", "No."])
        .refused()
        .is(OUTSIDE);
    fay.review("split", &set, &[BREWING, "--reason", "No."])
        .done();
    assert_eq!(set.read()["operations"].pluck("item"), json!([SENCHA]));

    // An approved set keeps its approvals from those who have no part in it.
    let german = renaming(site, "Grüntee", &["de"]);
    site.review("approve", &german, &[]).done();
    let edit = [SENCHA, r#"{"name": "Thé"}"#, "--locale", "fr"];
    fay.review("edit", &german, &edit).refused().is(OUTSIDE);
    assert_eq!(german.state(), "approved");
}

fn a_draft_is_handed_from_one_area_to_another(site: &Site) {
    site.seed_locales();
    let eve = member(site, "eve", &["--locales", "en"]);
    let fay = member(site, "fay", &["--locales", "fr"]);
    let set = eve.open();
    set.create("story", "new", json!({"title": "New"}));
    fay.set(&set.id).cannot("submit_change_set").is(OUTSIDE);
    eve.review("hand-over", &set, &[&fay.email]).done();
    let set = fay.set(&set.id);
    set.translate("fr", "story", "new", json!({"title": "Neuf"}));
    set.submit();
    assert_eq!(fay.approve(&set), "awaiting_review");
    assert_eq!(eve.approve(&set), "approved");
}

fn an_assistant_is_held_to_its_sponsors_area_as_it_is_now(site: &Site) {
    site.seed_locales();
    let bo = member(site, "bo", &["--locales", "fr,de"]);
    let assistant = site.connected("Claude", &bo.at_the_desk());
    let access = assistant.call("get_my_access", json!({}));
    assert_eq!(access["scopes"]["area"]["locales"], json!(["fr", "de"]));
    let set = assistant.open();
    let shared = brewing(json!({"base_version": 2, "values": {"minutes": 9}}));
    set.refused("update_entry", shared)
        .is(OUTSIDE)
        .says("get_my_access");
    assert_eq!(site.security_events("agent.scope_denied"), 1);
    set.translate("de", "tea", "sencha", json!({"name": "Grüntee"}));
    site.review("approve", set.submit(), &[]).done();

    bo.becomes(&["--locales", "fr"]);
    let german = brewing(json!({"base_version": 2, "locale": "de", "values": {"title": "Tee"}}));
    assistant.open().refused("update_entry", german).is(OUTSIDE);
    set.checks().1.is(OUTSIDE).about(&[SENCHA]);
    site.review("publish", &set, &[]).refused().is(OUTSIDE);
}

fn a_restore_is_held_to_it_after_the_entry_has_moved_on(site: &Site) {
    site.seed_locales();
    let fay = member(site, "fay", &["--locales", "fr"]);
    let set = fay.open();
    set.translate("fr", "tea", "sencha", json!({"name": "Thé"}));
    site.seed(|set| set.translate("en", "tea", "sencha", json!({"price": "99"})));
    set.refused(
        "restore_entry",
        json!({"type": "tea", "key": "sencha", "version": 2}),
    )
    .is(OUTSIDE);
    set.translate("fr", "tea", "sencha", json!({"name": "Thé du Japon"}));
    set.submit();
}

fn someone_with_no_part_in_a_set_cannot_void_its_approvals(site: &Site) {
    site.seed_locales();
    route_teas(site, json!({"then": "review", "approvals": 2}));
    let fay = member(site, "fay", &["--locales", "fr"]);
    let set = fay.set(&renaming(site, "Tea", &["en"]).id);
    let source = json!({"type": "tea", "key": "sencha", "base_version": 3, "values": {}, "sources": ["Mine"]});
    set.refused("update_entry", source).is(OUTSIDE);
    site.review("approve", &set, &[]).done();
    let french = json!([{"key": "brewing", "values": {"title": "Infuser"}}]);
    set.refused(
        "write_entries",
        json!({"type": "story", "locale": "fr", "entries": french}),
    )
    .is(OUTSIDE);
}

on_both_databases!(
    a_restore_is_held_to_it_after_the_entry_has_moved_on,
    someone_with_no_part_in_a_set_cannot_void_its_approvals,
    an_assistant_is_held_to_its_sponsors_area_as_it_is_now,
    no_write_leaves_its_locales_or_its_types,
    facts_restores_imports_and_xliff_are_held_to_it,
    an_entry_comes_and_goes_in_every_locale_that_it_has,
    a_move_needs_every_entry_that_it_rewrites,
    a_reviewer_changes_only_their_part_of_anothers_set,
    a_draft_is_handed_from_one_area_to_another,
);
