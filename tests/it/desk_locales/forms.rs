//! The forms of types, settings, rules and agents, and changes to many entries.

use super::{assert_saved, story_in};
use crate::desk_website::{assert_reads, hidden, saved};
use crate::support::*;

fn a_type_keeps_its_localised_fields_and_can_get_more(site: &Site) {
    site.seed_locales();
    let ann = site.visitor("admin");
    let form = ann.open("/type-editor?slug=tea").fill("Label", "Called");
    let set = saved(
        site,
        form.with("values.fields.1.localized", "true").press("keep"),
    );
    let page = ann.page(&format!("/sets/{}", set.id));
    assert_reads(&page, &["price is now localised"]);
    assert!(!page.contains("shared by every locale"));
}

fn the_settings_keep_what_was_not_touched_and_say_what_was(site: &Site) {
    site.seed_locales();
    let ann = site.visitor("admin");
    let form = ann
        .open("/settings-editor")
        .with("values.types.story.url.de", "")
        .with("values.types.tea.url.en", "/teas/{key}")
        .with("values.locales.3.no_fallback", "true");
    let set = saved(site, form.press("keep"));
    assert_reads(
        &ann.page(&format!("/sets/{}", set.id)),
        &[
            "de falls back to none, and no longer to the base.",
            "of story in de, /de/{slug}, is removed.",
        ],
    );
    assert_saved(ann.open("/settings-editor").press("publish"));

    let settings = site.call("get_settings", json!({}))["settings"].take();
    let mut expected = locales();
    expected[3]["fallback"] = json!([]);
    assert_eq!(settings["locales"], expected);
    let url = json!({"en": "/stories/{slug}", "fr": "/fr/recits/{slug}"});
    assert_eq!(
        settings["types"],
        json!({"story": {"url": url}, "tea": {"url": "/teas/{key}"}})
    );
    assert_reads(
        &ann.page("/settings"),
        &["fr-CA, falls back to fr, then en", "de, with no fallback"],
    );
}

fn a_rule_keeps_its_locales_and_one_on_translations_needs_no_example(site: &Site) {
    site.seed_locales();
    let mut rule = banning("story", "title", "miracle");
    rule["scope"]["locales"] = json!(["fr"]);
    rule["examples"] = json!([
        {"values": {"title@fr": "Un miracle"}, "passes": false},
        {"values": {"title@fr": "Un thé"}, "passes": true},
    ]);
    site.seed_rules([("calm", rule)]);
    let ann = site.visitor("admin");
    let form = ann
        .open("/rule-editor?key=calm")
        .with("values.scope.fields._rows", "");
    assert_saved(form.with("values.text", "Stay calm.").press("publish"));
    assert_reads(
        &ann.page("/rules"),
        &["Stay calm.", "story, in fr", "title@fr: Un miracle"],
    );

    let form = ann
        .open("/rule-editor")
        .with("values._key", "drift")
        .with("values.text", "No drift.");
    assert_saved(
        form.with("values.check.type", "translation_current")
            .press("publish"),
    );
    assert_reads(&ann.page("/rules"), &["Translation current"]);
}

fn an_agent_is_limited_to_locales_and_a_stale_form_does_not_free_it(site: &Site) {
    site.seed_locales();
    site.agent("lingo");
    let ann = site.visitor("admin");
    let send = |shown: &str, locales: &str| {
        let fields = [
            ("action", "edit"),
            ("about", "lingo"),
            ("shown", shown),
            ("locales", locales),
            ("items", "5"),
            ("sets", "5"),
            ("calls", "5"),
            ("tokens", "5"),
        ];
        ann.post("/agents", &fields)
    };
    let shown = hidden(&ann.page("/agents?edit=lingo"), "shown").replace("&amp;", "&");
    assert!(send(&shown, "xx").status().is_client_error());
    assert_saved(send(&shown, "fr, DE"));
    assert!(send(&shown, "").status().is_client_error());
    let page = ann.page("/agents?edit=lingo");
    assert_reads(&page, &["writes only fr, de"]);
    assert_eq!(hidden(&page, "locales"), "fr, de");
}

fn text_is_replaced_in_one_locale(site: &Site) {
    site.seed_locales();
    let ann = site.visitor("admin");
    let address = "/replace?find=minutes&replace=min&locale=fr";
    let page = ann.page(address);
    assert_reads(&page, &["1 match in 1 entry"]);
    assert_saved(ann.post(
        address,
        &[("seen", &hidden(&page, "seen")), ("then", "keep")],
    ));
    assert_saved(ann.open(super::FRENCH).press("publish"));
    assert!(
        story_in(site, "fr")["values"]["body"]
            .text()
            .contains("2 min.")
    );
    assert!(
        story_in(site, "en")["values"]["body"]
            .text()
            .contains("2 minutes.")
    );
}

on_both_databases!(
    a_type_keeps_its_localised_fields_and_can_get_more,
    the_settings_keep_what_was_not_touched_and_say_what_was,
    a_rule_keeps_its_locales_and_one_on_translations_needs_no_example,
    an_agent_is_limited_to_locales_and_a_stale_form_does_not_free_it,
    text_is_replaced_in_one_locale,
);
