//! The translation editor, and the base locale's beside it.

use super::{ENGLISH, FRENCH, assert_saved, outdated, retitle, story_in};
use crate::desk_website::{assert_reads, words};
use crate::support::*;

fn a_fallback_is_never_filled_in_and_never_saved(site: &Site) {
    site.seed_locales();
    let ann = site.visitor("reviewer");
    let form = ann.open("/translate/story?key=brewing&locale=fr-CA");
    assert_eq!([form.text("Title"), form.text("Body")], ["", ""]);
    assert_reads(
        &form.page,
        &[
            "Brewing",
            "readers get fr, or else en.",
            "Shared by every locale",
        ],
    );
    assert!(!form.page.contains(">Minutes</label>"));

    assert_saved(form.fill("Title", "Tisane").press("publish"));
    let expected = json!({"title": "Tisane", "slug": "tisane", "tea": "sencha", "minutes": 2});
    assert_eq!(story_in(site, "fr-CA")["values"], expected);
    assert_eq!(story_in(site, "fr")["values"]["title"], "Infusion");
}

fn words_typed_while_the_source_is_published_anew_arrive_outdated(site: &Site) {
    site.seed_locales();
    let ann = site.visitor("reviewer");
    let form = ann.open(FRENCH).fill("Title", "Infuser");
    retitle(site, "Never brew");
    assert_saved(form.press("publish"));
    assert_eq!(story_in(site, "fr")["values"]["title"], "Infuser");
    assert_eq!(outdated(site), ["title"]);

    let form = ann.open(FRENCH);
    assert!(form.page.contains("<del>Brewing</del>"));
    assert_saved(form.fill("Title", "Ne jamais infuser").press("publish"));
    assert!(outdated(site).is_empty());
}

fn so_do_words_typed_while_another_tab_changes_the_source_in_the_draft(site: &Site) {
    site.seed_locales();
    let ann = site.visitor("reviewer");
    let form = ann.open(FRENCH).fill("Title", "Infuser");
    let english = ann.open(ENGLISH);
    assert_reads(
        &english.page,
        &["An edit outdates its translation into fr."],
    );
    assert_saved(english.fill("Title", "Never brew").press("keep"));
    assert_saved(form.press("keep"));
    assert_saved(ann.open(FRENCH).press("publish"));
    assert_eq!(
        site.stored("story", "brewing")["values"]["title"],
        "Never brew"
    );
    assert_eq!(story_in(site, "fr")["values"]["title"], "Infuser");
    assert_eq!(outdated(site), ["title"]);
}

fn typing_that_is_brought_back_keeps_the_source_that_it_was_made_from(site: &Site) {
    site.seed_locales();
    let ann = site.visitor("reviewer");
    assert_eq!(ann.open(FRENCH).fill("Title", "Infuser").autosave(), 204);
    assert_eq!(
        ann.open("/translate/story?key=brewing&locale=de")
            .text("Title"),
        ""
    );
    assert_eq!(ann.open(ENGLISH).text("Title"), "Brewing");
    retitle(site, "Never brew");

    let restored = ann.open(FRENCH);
    assert_eq!(restored.text("Title"), "Infuser");
    assert_reads(&restored.page, &["The source has changed since you began"]);
    assert_saved(restored.press("publish"));
    assert_eq!(outdated(site), ["title"]);
}

fn still_right_holds_only_for_the_source_and_the_words_that_were_shown(site: &Site) {
    site.seed_locales();
    retitle(site, "Brewing tea");
    let ann = site.visitor("reviewer");
    let form = ticked!(ann.open(FRENCH));
    retitle(site, "Never brew");
    let again = form.refused("publish");
    assert_reads(
        &again.page,
        &["has changed since you called it still right", "Never brew"],
    );
    assert!(ann.draft(site).is_none());

    let form = ticked!(again);
    let set = site.open();
    set.edit("story", "brewing", json!({"title": "Brew less"}));
    set.translate("fr", "story", "brewing", json!({"title": "Autre chose"}));
    site.publish(set.submit());
    retitle(site, "Never brew");
    let again = form.refused("publish");
    assert_eq!(again.text("Title"), "Autre chose");
    assert_eq!(outdated(site), ["title"]);

    let form = ticked!(again);
    assert_eq!(form.autosave(), 204);
    assert!(ann.page(FRENCH).contains(" checked> Still right"));
    for _click in 0..2 {
        assert_saved(form.press("publish"));
    }
    assert!(outdated(site).is_empty());
}

fn two_who_translate_one_field_choose_and_two_locales_never_meet(site: &Site) {
    site.seed_locales();
    let ann = site.visitor("reviewer");
    let bob = site.visitor("admin");
    assert_saved(ann.open(FRENCH).fill("Title", "D'Ann").press("keep"));
    let german = bob
        .open("/translate/story?key=brewing&locale=de")
        .fill("Title", "Aufguss");
    assert_saved(bob.open(FRENCH).fill("Title", "De Bob").press("publish"));
    assert_saved(german.press("publish"));

    let english = ann.open(ENGLISH);
    assert_reads(&english.page, &["another change to this entry in fr"]);
    assert_saved(english.fill("Minutes", "3").press("keep"));
    let form = ann.open(FRENCH);
    assert_reads(&form.page, &["Someone else has changed this too", "De Bob"]);
    assert_saved(form.refused("keep").keep_mine().press("publish"));
    assert_eq!(story_in(site, "fr")["values"]["title"], "D'Ann");
    let german = story_in(site, "de")["values"].take();
    assert_eq!(
        [&german["title"], &german["minutes"]],
        [&json!("Aufguss"), &json!(3)]
    );
}

fn a_translation_is_removed_only_as_it_was_shown(site: &Site) {
    site.seed_locales();
    let ann = site.visitor("reviewer");
    let form = ann.open(FRENCH);
    site.seed(|set| set.translate("fr", "story", "brewing", json!({"title": "Nouveau"})));
    assert_saved(form.refused("remove").press("remove"));
    let form = ann.open(FRENCH);
    assert!(!form.page.contains("Remove translation"));
    assert_saved(form.press("publish"));
    assert_eq!(
        story_in(site, "fr")["values"],
        json!({"tea": "sencha", "minutes": 2})
    );
    assert_eq!(
        site.stored("story", "brewing")["values"]["title"],
        "Brewing"
    );
}

fn an_entry_is_written_in_french_alone_and_its_shared_fields_in_the_base(site: &Site) {
    site.seed_locales();
    let ann = site.visitor("reviewer");
    let form = ann
        .open("/edit/story?locale=fr")
        .fill("Title", "Seul")
        .fill("Minutes", "4");
    let response = form.press("publish");
    let location = response.headers()["location"].to_str().unwrap();
    assert!(
        location.starts_with("/translate/story?key=seul&locale=fr"),
        "{location}"
    );
    assert!(!ann.page(location).contains("Remove translation"));

    let english = ann.open("/edit/story?key=seul");
    assert_eq!(english.text("Title"), "");
    assert_reads(&english.page, &["written only in other locales"]);
    assert_saved(english.fill("Minutes", "5").press("publish"));
    assert_eq!(ann.get("/api/v1/entries/story/seul").status(), 404);
    let french = ann.page("/api/v1/entries/story/seul?locale=fr");
    let french: Value = serde_json::from_str(&french).unwrap();
    assert_eq!(french["values"]["title"], "Seul");
    assert_eq!(french["values"]["minutes"], 5);
}

fn an_entry_that_is_unpublished_meanwhile_comes_back_with_its_translations(site: &Site) {
    site.seed_locales();
    let ann = site.visitor("reviewer");
    assert_saved(ann.open(ENGLISH).fill("Title", "Never brew").press("keep"));
    let version = site.stored("story", "brewing")["version"].as_u64().unwrap();
    site.seed(|set| set.delete("story", "brewing", version));
    ann.open(FRENCH).fill("Title", "Perdu").refused("keep");

    ann.open(ENGLISH).fill("Minutes", "many").refused("keep");
    assert_saved(ann.open(ENGLISH).fill("Minutes", "3").press("publish"));
    assert_eq!(story_in(site, "fr")["values"]["title"], "Infusion");
    assert_eq!(outdated(site), ["title"]);
}

fn an_address_with_nothing_to_translate_says_why(site: &Site) {
    site.seed_locales();
    site.seed_shop();
    let ann = site.visitor("author");
    for (address, reason) in [
        (
            "/translate/story?key=brewing&locale=xx",
            "There is no locale",
        ),
        (
            "/translate/story?key=brewing&locale=en",
            "is the base locale",
        ),
        ("/translate/story?key=nothing&locale=fr", "nothing"),
        (
            "/translate/product?key=mug&locale=fr",
            "nothing to translate",
        ),
        ("/translations?locale=xx", "There is no locale"),
        ("/entries/story/brewing?locale=xx", "There is no locale"),
    ] {
        let response = ann.get(address);
        assert!(response.status().is_client_error(), "{address}");
        assert!(
            words(&response.text().unwrap()).contains(reason),
            "{address}"
        );
    }
}

on_both_databases!(
    a_fallback_is_never_filled_in_and_never_saved,
    words_typed_while_the_source_is_published_anew_arrive_outdated,
    so_do_words_typed_while_another_tab_changes_the_source_in_the_draft,
    typing_that_is_brought_back_keeps_the_source_that_it_was_made_from,
    still_right_holds_only_for_the_source_and_the_words_that_were_shown,
    two_who_translate_one_field_choose_and_two_locales_never_meet,
    a_translation_is_removed_only_as_it_was_shown,
    an_entry_is_written_in_french_alone_and_its_shared_fields_in_the_base,
    an_entry_that_is_unpublished_meanwhile_comes_back_with_its_translations,
    an_address_with_nothing_to_translate_says_why,
);
