//! Reviews, lists and the table of what is left to translate.

use super::{FRENCH, assert_saved, retitle};
use crate::desk_website::{assert_reads, words};
use crate::support::*;

fn a_review_has_each_translation_beside_its_source_with_its_own_thread(site: &Site) {
    site.seed_locales();
    let set = site.open();
    set.translate("de", "story", "brewing", json!({"title": "Aufguss"}));
    set.edit("story", "brewing", json!({"title": "Steeping"}));
    set.submit();
    let on_german = ["--item", "entries/story/brewing", "--path", "title@de"];
    site.comment(&set, "Zu knapp", &on_german);
    let page = words(&site.visitor("reviewer").page(&format!("/sets/{}", set.id)));
    let (_, card) = page.split_once("Title en").unwrap();
    let (english, german) = card.split_once("Title de").unwrap();
    assert!(!english.contains("Zu knapp"));
    for expected in [
        "enSourceSteeping",
        "deOutdatedAufguss",
        "Zu knapp",
        "Becomes outdatedfr Title",
    ] {
        assert!(german.contains(expected), "no `{expected}` in {german}");
    }
    assert!(
        page.contains("Address de/de/brewing redirects to /de/aufguss"),
        "{page}"
    );
}

fn a_confirmation_is_shown_with_both_texts_wherever_changes_are(site: &Site) {
    site.seed_locales();
    retitle(site, "Brewing tea");
    let ann = site.visitor("reviewer");
    assert_saved(ticked!(ann.open(FRENCH)).press("keep"));
    let both = "enSourceBrewing teafrSaid to be still rightInfusion";
    let set = ann.draft(site).unwrap();
    assert_reads(&ann.page(&format!("/sets/{}", set.id)), &[both]);
    assert_reads(
        &ann.page("/entries/story/brewing"),
        &["Pending changes", both],
    );
    assert_saved(ann.open(FRENCH).press("publish"));
    assert_reads(&ann.page("/entries/story/brewing"), &["History", both]);
}

fn the_blast_radius_says_a_change_once_for_the_locales_that_read_it(site: &Site) {
    site.seed_locales();
    let set = site.open();
    set.edit("tea", "sencha", json!({"price": "9.50"}));
    let page = words(&site.visitor("reviewer").page(&format!("/sets/{}", set.id)));
    let (_, affected) = page.split_once("reads differently").unwrap();
    for row in ["Tea › Price Every locale", "Body en de", "Body fr fr-CA"] {
        assert_eq!(affected.matches(row).count(), 1, "`{row}` in {affected}");
    }
    assert_eq!(affected.matches("Body").count(), 2);
}

fn add_teas(site: &Site, count: usize) {
    let tea = |number| {
        let name = format!("Tea {number}");
        json!({"key": format!("t{number:02}"), "values": {"name": name}})
    };
    let entries: Vec<Value> = (0..count).map(tea).collect();
    site.seed(|set| set.call("write_entries", json!({"type": "tea", "entries": entries})));
}

fn a_table_of_translations_has_their_sources(site: &Site) {
    site.seed_locales();
    add_teas(site, 6);
    let set = site.open();
    for number in 0..6 {
        set.translate(
            "de",
            "tea",
            &format!("t0{number}"),
            json!({"name": format!("Tee {number}")}),
        );
    }
    let page = site.visitor("reviewer").page(&format!("/sets/{}", set.id));
    assert_reads(
        &page,
        &[
            "name (de) of 6 tea entries",
            "Translated from",
            "Tea 5emptyTee 5",
        ],
    );
    assert!(page.contains("/translate/tea?key=t05&amp;locale=de&amp;set="));
}

fn a_table_of_sources_names_what_becomes_outdated(site: &Site) {
    site.seed_locales();
    add_teas(site, 6);
    site.seed(|set| set.translate("fr", "tea", "t03", json!({"name": "Thé 3"})));
    let set = site.open();
    set.call(
        "update_entries",
        json!({"type": "tea", "values": {"name": "Tea"}}),
    );
    let page = words(&site.visitor("reviewer").page(&format!("/sets/{}", set.id)));
    assert!(page.contains("of 7 tea entries"), "{page}");
    assert_eq!(page.matches("Outdates fr").count(), 2, "{page}");
}

fn a_change_to_part_of_an_outdated_list_shows_all_of_it(site: &Site) {
    site.seed_locales();
    let steps = json!({"name": "steps", "type": "list", "localized": true, "settings": {"of": {"type": "text"}}});
    site.seed(|set| {
        set.create_type("guide", json!({"fields": [steps]}));
        set.create("guide", "one", json!({"steps": ["Sip", "Never boil"]}));
        set.translate("fr", "guide", "one", json!({"steps": ["Buvez", "Jamais"]}))
    });
    site.seed(|set| set.edit("guide", "one", json!({"steps": ["Sip", "Always boil"]})));
    let set = site.open();
    set.translate(
        "fr",
        "guide",
        "one",
        json!({"steps": ["Buvez !", "Jamais"]}),
    );
    let page = site.visitor("reviewer").page(&format!("/sets/{}", set.id));
    assert_reads(&page, &["Becomes current", "Always boil", "Jamais"]);
}

fn pickers_and_the_library_know_translations(site: &Site) {
    site.seed_locales();
    site.seed(|set| {
        set.call("upload_media", upload("pot.png", &png(4, 4)));
        set.call(
            "update_media",
            json!({"key": "pot.png", "locale": "fr", "alt": "Un rond"}),
        )
    });
    let ann = site.visitor("reviewer");
    assert_reads(
        &ann.page("/lookup?type=tea&q=vert&locale=fr"),
        &["Thé vert"],
    );
    assert_reads(
        &ann.page("/lookup?q=name&locale=fr"),
        &["Thé vert: NameThé vert"],
    );
    assert!(ann.page("/files?q=rond&locale=fr").contains("pot.png"));
    assert!(ann.page("/search?q=rond&locale=fr").contains("pot.png"));
}

fn unpublishing_a_french_entry_names_its_address(site: &Site) {
    site.seed_locales();
    site.seed(|set| set.create_in("fr", "story", "alone", json!({"title": "Seul"})));
    let page = site
        .visitor("reviewer")
        .page("/delete?item=entries/story/alone");
    assert_reads(&page, &["nothing will answer at /fr/recits/seul"]);
}

fn the_table_counts_filters_and_pages_what_the_draft_would_leave(site: &Site) {
    let ann = site.visitor("reviewer");
    assert!(!ann.page("/").contains("/translations"));
    site.seed_locales();
    add_teas(site, 60);
    retitle(site, "Brewing tea");
    assert!(ann.page("/").contains("/translations"));

    let french = ann.page("/translations?locale=fr");
    assert_reads(
        &french,
        &[
            "1 of 61 current60 missing",
            "61 translations",
            "Page 1 of 2",
        ],
    );
    assert_reads(
        &french,
        &["FieldsBrewing tea story/brewingfrOutdated Title"],
    );
    assert_reads(&ann.page("/translations?locale=fr&page=9"), &["Tea 59"]);
    assert_reads(
        &ann.page("/translations?type=story&status=missing"),
        &["2 translations"],
    );

    assert_saved(ticked!(ann.open(FRENCH)).press("keep"));
    assert_reads(
        &ann.page("/translations?status=outdated"),
        &["No translation here"],
    );
}

fn a_list_is_read_searched_and_filtered_in_a_locale(site: &Site) {
    site.seed_locales();
    let ann = site.visitor("reviewer");
    assert_reads(
        &ann.page("/entries/story"),
        &["Brewing", "fr current", "de missing"],
    );
    for list in [
        "/entries/story?locale=fr&q=infusez",
        "/entries/story?locale=fr&status=live&q=infusez",
        "/entries/story?locale=fr&field.1=title&value.1=fusion",
        "/search?locale=fr&q=infusez",
    ] {
        assert_reads(&ann.page(list), &["Infusion", "/fr/recits/infusion"]);
        let english = ann.page(&list.replace("locale=fr", "locale="));
        assert!(!english.contains("/entries/story/brewing"), "{list}");
    }
    assert_saved(ann.open(FRENCH).fill("Title", "Macération").press("keep"));
    assert_reads(
        &ann.page("/entries/story?locale=fr&q=mac%C3%A9r"),
        &["Macération"],
    );
    let german = ann.page("/entries/story/brewing?locale=de");
    assert_reads(&german, &["Not translated. Readers get en."]);
}

on_both_databases!(
    a_review_has_each_translation_beside_its_source_with_its_own_thread,
    a_confirmation_is_shown_with_both_texts_wherever_changes_are,
    the_blast_radius_says_a_change_once_for_the_locales_that_read_it,
    a_table_of_translations_has_their_sources,
    a_table_of_sources_names_what_becomes_outdated,
    a_change_to_part_of_an_outdated_list_shows_all_of_it,
    pickers_and_the_library_know_translations,
    unpublishing_a_french_entry_names_its_address,
    the_table_counts_filters_and_pages_what_the_draft_would_leave,
    a_list_is_read_searched_and_filtered_in_a_locale,
);
