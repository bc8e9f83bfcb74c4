//! When a translation is out of date.

use super::french;
use crate::support::*;

const TITLE: [&str; 1] = ["story/brewing#title"];
const NONE: [&str; 0] = [];

fn retitle(site: &Site, title: &str) {
    site.seed(|set| set.edit("story", "brewing", json!({"title": title})));
}

fn confirm(set: &ChangeSet, base_version: u64, fields: Value) -> Result<Value, Faults> {
    let entry = json!({"type": "story", "key": "brewing", "base_version": base_version});
    set.try_call(
        "update_entry",
        merged(entry, json!({"locale": "fr", "still_right": fields})),
    )
}

fn editing_a_source_outdates_and_reverting_it_clears(site: &Site) {
    site.seed_locales();
    assert_eq!(french(site, "outdated"), NONE);
    let edit = site.change(|set| set.edit("story", "brewing", json!({"title": "Steeping"})));
    let listed = site.call(
        "list_translations",
        json!({"locale": "fr", "status": "outdated"}),
    );
    assert_eq!(
        listed["counts"],
        json!({"missing": 0, "outdated": 1, "current": 3})
    );
    let texts = listed["items"][0].pick(&["source", "source_before", "value"]);
    assert_eq!(texts, json!(["Steeping", "Brewing", "Infusion"]));
    site.revert(&edit, &[]);
    assert_eq!(french(site, "outdated"), NONE);
}

fn the_earlier_source_is_found_behind_several_edits(site: &Site) {
    site.seed_locales();
    retitle(site, "Steeping");
    retitle(site, "Making tea");
    let listed = site.call(
        "list_translations",
        json!({"locale": "fr", "status": "outdated"}),
    );
    assert_eq!(listed["items"][0]["source_before"], "Brewing");
}

fn a_changed_fact_or_shared_value_outdates_nothing(site: &Site) {
    site.seed_locales();
    site.seed(|set| {
        set.edit("tea", "sencha", json!({"price": "9.50"}));
        set.edit("story", "brewing", json!({"minutes": 3}))
    });
    assert_eq!(french(site, "outdated"), NONE);
}

fn a_translation_is_confirmed_and_that_is_reviewed(site: &Site) {
    site.seed_locales();
    retitle(site, "Steeping");
    let set = site.open();
    confirm(&set, 3, json!(["minutes"]))
        .unwrap_err()
        .is("field_not_localized");
    confirm(&set, 3, json!(["title"])).unwrap();
    let confirmed = &set.diff()[0]["still_right"];
    assert!(confirmed.to_string().contains("Steeping"), "{confirmed}");
    assert_eq!(french(site, "outdated"), TITLE);
    site.publish(set.submit());
    assert_eq!(french(site, "outdated"), NONE);
    site.revert(&set, &[]);
    assert_eq!(french(site, "outdated"), TITLE);
}

fn a_files_alt_text_is_confirmed(site: &Site) {
    site.seed_locales();
    let update =
        |more| site.seed(|set| set.call("update_media", merged(json!({"key": "pot.png"}), more)));
    site.seed(|set| set.call("upload_media", upload("pot.png", &png(4, 4))));
    update(json!({"locale": "fr", "alt": "Une théière"}));
    update(json!({"alt": "A pot"}));
    assert_eq!(french(site, "outdated"), ["_media/pot.png#alt"]);
    update(json!({"locale": "fr", "still_right": ["alt"]}));
    assert_eq!(french(site, "outdated"), NONE);
}

fn only_new_words_bring_a_translation_up_to_date(site: &Site) {
    site.seed_locales();
    retitle(site, "Steeping");
    site.seed(|set| {
        set.translate(
            "fr",
            "story",
            "brewing",
            json!({"title": "Infusion", "body": "Voilà."}),
        );
        set.call(
            "replace_text",
            json!({"find": "Infusion", "replace": "Infusions", "locale": "fr"}),
        )
    });
    assert_eq!(french(site, "outdated"), TITLE);
    site.seed(|set| set.translate("fr", "story", "brewing", json!({"title": "Infuser"})));
    assert_eq!(french(site, "outdated"), NONE);
}

fn a_translation_that_was_overtaken_arrives_outdated(site: &Site) {
    site.seed_locales();
    let slow = site.open();
    slow.translate("fr", "story", "brewing", json!({"title": "Infuser"}));
    slow.submit();
    retitle(site, "Storing");
    site.publish(&slow);
    assert_eq!(french(site, "outdated"), TITLE);

    // So does one written later, from a read that is older than the source.
    let stale = json!({"type": "story", "key": "brewing", "base_version": 2, "locale": "de", "values": {"title": "Aufguss"}});
    site.seed(|set| set.call("update_entry", stale));
    let german = super::stored_in(site, "de", "story", "brewing");
    assert_eq!(german["translations"]["title"], "outdated");
}

fn a_source_and_its_translation_publish_together(site: &Site) {
    site.seed_locales();
    let both = site.change(|set| {
        set.edit("story", "brewing", json!({"title": "Storing"}));
        set.translate("fr", "story", "brewing", json!({"title": "Conserver"}))
    });
    assert_eq!(french(site, "outdated"), NONE);
    site.revert(&both, &[]);
    assert_eq!(french(site, "outdated"), NONE);
    assert_eq!(
        super::brewing(site, "locale=fr")["values"]["title"],
        "Infusion"
    );
}

fn translations_are_listed_by_type_and_in_pages(site: &Site) {
    site.seed_locales();
    let list = |more| site.call("list_translations", merged(json!({"locale": "de"}), more));
    assert_eq!(
        list(json!({"type": "tea"}))["items"].pluck("source"),
        json!(["Green tea"])
    );
    let first = list(json!({"limit": 3}));
    let rest = list(json!({"limit": 3, "cursor": first["next_cursor"]}));
    assert_eq!(
        (first["total"].clone(), rest["items"].list().len()),
        (json!(4), 1)
    );
    site.refused("list_translations", json!({"locale": "en"}))
        .says("base");
}

on_both_databases!(
    editing_a_source_outdates_and_reverting_it_clears,
    the_earlier_source_is_found_behind_several_edits,
    a_changed_fact_or_shared_value_outdates_nothing,
    a_translation_is_confirmed_and_that_is_reviewed,
    a_files_alt_text_is_confirmed,
    only_new_words_bring_a_translation_up_to_date,
    a_translation_that_was_overtaken_arrives_outdated,
    a_source_and_its_translation_publish_together,
    translations_are_listed_by_type_and_in_pages,
);
