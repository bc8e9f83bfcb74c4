//! Changes to types, settings and keys lose no translation.

use super::{brewing, french, read, story_where};
use crate::support::*;

fn all_are_current(site: &Site) {
    assert_eq!(
        french(site, "current").len(),
        4,
        "{:?}",
        french(site, "outdated")
    );
}

fn a_field_that_is_shared_again_keeps_its_translations(site: &Site) {
    site.seed_locales();
    let body = || {
        brewing(site, "locale=fr")["values"]["body"]
            .text()
            .to_owned()
    };
    let shared = story_where("body", json!({"localized": false}));
    site.seed(|set| set.revise_type("story", 1, shared));
    assert!(body().starts_with("Steep Thé vert"), "{}", body());

    site.seed(|set| set.edit("story", "brewing", json!({"minutes": 3})));
    site.seed(|set| set.revise_type("story", 2, story()));
    assert!(body().starts_with("Infusez"), "{}", body());
    all_are_current(site);
}

fn a_field_that_becomes_localised_keeps_its_value_as_the_source(site: &Site) {
    site.seed_locales();
    let change = site.change(|set| {
        set.revise_type(
            "story",
            1,
            story_where("minutes", json!({"localized": true})),
        );
        set.translate("de", "story", "brewing", json!({"minutes": 3}))
    });
    let minutes = |query| brewing(site, query)["values"]["minutes"].take();
    assert_eq!(
        [minutes(""), minutes("locale=fr"), minutes("locale=de")],
        [2, 2, 3]
    );
    site.revert(&change, &[]);
    assert_eq!(minutes("locale=de"), 2);
}

fn a_removed_locale_keeps_its_values(site: &Site) {
    site.seed_locales();
    site.seed(|set| {
        let url = json!({"fr": null});
        set.settings(
            json!({"locales": [{"code": "en"}, {"code": "de"}], "types": {"story": {"url": url}}}),
        )
    });
    site.server()
        .refuses(400, "/api/v1/entries/story/brewing?locale=fr");
    site.seed(|set| set.edit("story", "brewing", json!({"title": "Steeping"})));
    site.seed(|set| set.settings(json!({"locales": locales()})));
    assert_eq!(brewing(site, "locale=fr")["values"]["title"], "Infusion");
    assert_eq!(french(site, "outdated"), ["story/brewing#title"]);
}

fn settings_that_make_no_sense_are_refused(site: &Site) {
    site.seed_locales();
    let set = site.open();
    let refused =
        |locales| set.refused("update_settings", json!({"settings": {"locales": locales}}));
    refused(json!([{"code": "fr"}, {"code": "en"}, {"code": "de"}])).says("base");
    refused(Value::Null).says("base");
    let with = |more: Value| {
        let mut all = locales();
        all.as_array_mut().unwrap().push(more);
        refused(all)
    };
    with(json!({"code": "fr"})).says("fr");
    with(json!({"code": "not a tag"})).says("language tag");
    with(json!({"code": "es", "fallback": ["pt"]})).at(&["locales[4].fallback"]);
    let many = (0..33).map(|number| json!({"code": format!("en-{number:03}")}));
    refused(locales().list().iter().cloned().chain(many).collect()).says("32");
}

fn only_a_top_level_field_is_localised(site: &Site) {
    let inner = json!({"name": "title", "type": "text", "localized": true});
    let seo = json!({"name": "seo", "type": "object", "settings": {"fields": [inner]}});
    let arguments = json!({"name": "Page", "slug": "page", "definition": {"fields": [seo]}});
    site.open()
        .refused("create_content_type", arguments)
        .says("top-level");
}

fn a_move_rewrites_the_links_in_every_locale(site: &Site) {
    site.seed_locales();
    let moved = site.change(|set| {
        set.move_entry("tea", "sencha", "green");
        set.move_entry("story", "brewing", "steeping")
    });
    let page = read(site, "entries/story/steeping?locale=fr");
    assert_eq!(
        page["values"]["body"],
        "Infusez Thé vert 2 minutes. Il coûte 9.00."
    );
    all_are_current(site);
    site.revert(&moved, &[]);
    assert_eq!(brewing(site, "locale=fr")["values"]["title"], "Infusion");
    all_are_current(site);
}

fn a_renamed_field_takes_its_translations_and_tokens_along(site: &Site) {
    site.seed_locales();
    let mut definition = tea();
    definition["fields"][0]["name"] = json!("label");
    definition["fields"][0]["renamed_from"] = json!("name");
    let revision = json!({"slug": "tea", "base_version": 1, "definition": definition});
    site.seed(|set| set.call("revise_content_type", revision));
    let page = brewing(site, "locale=fr");
    assert_eq!(page["values"]["tea"]["values"]["label"], "Thé vert");
    assert_eq!(
        page["values"]["body"],
        "Infusez Thé vert 2 minutes. Il coûte 9.00."
    );
    all_are_current(site);
}

fn a_stricter_type_is_checked_against_translations(site: &Site) {
    site.seed_locales();
    let set = site.open();
    set.revise_type(
        "story",
        1,
        story_where("title", json!({"settings": {"max_length": 7}})),
    );
    let faults = set.submit_failing();
    assert_eq!(faults.0.pluck("locale"), json!(["fr"]), "{faults:?}");
    faults.at(&["title"]);
}

fn a_site_moves_from_one_entry_per_language(site: &Site) {
    site.seed_blog();
    site.seed(|set| {
        set.create("article", "de/a", json!({"title": "Grüner Tee"}));
        set.edit("article", "b", json!({"related": ["de/a"]}))
    });
    site.seed(|set| {
        let mut definition = article();
        definition["fields"][0]["localized"] = json!(true);
        definition["fields"][1]["localized"] = json!(true);
        set.revise_type("article", 1, definition);
        set.settings(json!({"locales": [{"code": "en"}, {"code": "de"}]}));
        set.translate("de", "article", "a", json!({"title": "Grüner Tee"}));
        set.delete_with("article", "de/a", json!({"replace_with": "a"}))
    });
    let found = read(site, "resolve?path=/blog/gr%C3%BCner-tee");
    assert_eq!(
        (&found["locale"], &found["entry"]["key"]),
        (&json!("de"), &json!("a")),
        "{found}"
    );
    assert_eq!(
        site.stored("article", "b")["values"]["related"],
        json!(["a"])
    );
}

on_both_databases!(
    a_field_that_is_shared_again_keeps_its_translations,
    a_field_that_becomes_localised_keeps_its_value_as_the_source,
    a_removed_locale_keeps_its_values,
    settings_that_make_no_sense_are_refused,
    only_a_top_level_field_is_localised,
    a_move_rewrites_the_links_in_every_locale,
    a_renamed_field_takes_its_translations_and_tokens_along,
    a_stricter_type_is_checked_against_translations,
    a_site_moves_from_one_entry_per_language,
);
