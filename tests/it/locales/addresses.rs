//! Slugs, paths and links, each in its locale.

use super::{brewing, read};
use crate::support::*;

fn sitemap(site: &Site, query: &str) -> String {
    let response = site.server().request(&format!("/sitemap.xml?{query}"));
    response.text().unwrap()
}

fn resolve_says_which_locale_a_path_is_in(site: &Site) {
    site.seed_locales();
    let found = read(site, "resolve?path=/fr/recits/infusion");
    assert_eq!(found["locale"], "fr");
    assert_eq!(found["entry"]["values"]["title"], "Infusion");
    assert_eq!(found["alternates"]["de"], "/de/brewing");
    assert_eq!(read(site, "resolve?path=/stories/brewing")["locale"], "en");
    let canadian = read(site, "resolve?path=/fr/recits/infusion&locale=fr-CA");
    assert_eq!(canadian["entry"]["locale"], "fr-CA");
    site.server()
        .refuses(404, "/api/v1/resolve?path=/stories/brewing&locale=de");
}

fn a_changed_slug_redirects_within_its_locale(site: &Site) {
    site.seed_locales();
    let change =
        site.change(|set| set.translate("fr", "story", "brewing", json!({"slug": "infuser"})));
    assert_eq!(
        site.at("/fr/recits/infusion"),
        moved_to("/fr/recits/infuser")
    );
    assert_eq!(site.at("/stories/brewing"), "brewing");
    site.revert(&change, &[]);
    assert_eq!(
        site.at("/fr/recits/infuser"),
        moved_to("/fr/recits/infusion")
    );

    site.seed(|set| set.translate("de", "story", "brewing", json!({"title": "Aufguss"})));
    assert_eq!(site.at("/de/brewing"), moved_to("/de/aufguss"));
    let restarted = site.another_server();
    assert_eq!(restarted.at("/de/brewing"), moved_to("/de/aufguss"));
}

fn a_removed_locales_paths_lead_to_the_base(site: &Site) {
    site.seed_locales();
    site.seed(|set| {
        let url = json!({"fr": null, "de": null});
        set.settings(json!({"locales": [{"code": "en"}], "types": {"story": {"url": url}}}))
    });
    assert_eq!(site.at("/fr/recits/infusion"), moved_to("/stories/brewing"));
}

fn unique_values_hold_in_each_locale_by_itself(site: &Site) {
    site.seed_locales();
    site.seed(|set| {
        set.create("story", "other", json!({"title": "Infusion"}));
        set.translate("fr", "story", "other", json!({"title": "Tisane"}))
    });
    let set = site.open();
    set.translate("fr", "story", "other", json!({"slug": "infusion"}));
    let faults = set.submit_failing();
    faults.include("value_not_unique");
    assert_eq!(
        faults
            .0
            .find("code", "value_not_unique")
            .pick(&["path", "locale"]),
        json!(["slug", "fr"])
    );
}

fn a_fallback_may_not_take_the_path_of_a_translation(site: &Site) {
    site.seed_locales();
    let set = site.open();
    set.create("story", "other", json!({"title": "Infusion"}));
    let faults = set.submit_failing();
    assert!(
        faults
            .0
            .list()
            .iter()
            .all(|fault| fault["locale"] == "fr" || fault["locale"] == "fr-CA"),
        "{faults:?}"
    );
}

fn a_link_leads_to_the_page_in_the_readers_locale(site: &Site) {
    site.seed_locales();
    let values = json!({"title": "Index", "body": "See [this](entry:story/brewing)."});
    site.seed(|set| set.create("story", "index", values));
    let body = |query| read(site, &format!("entries/story/index?{query}"))["values"]["body"].take();
    assert_eq!(body(""), "See [this](/stories/brewing).");
    assert_eq!(body("locale=fr"), "See [this](/fr/recits/infusion).");
    site.seed(|set| set.translate("fr", "story", "brewing", json!({"slug": "infuser"})));
    assert_eq!(body("locale=fr"), "See [this](/fr/recits/infuser).");
}

fn a_link_to_what_is_absent_in_the_holders_locale_is_broken(site: &Site) {
    site.seed_locales();
    site.seed(|set| set.create_in("fr", "tea", "tisane", json!({"name": "Tisane"})));
    let set = site.open();
    set.edit("story", "brewing", json!({"tea": "tisane"}));
    set.submit_failing().include("reference_broken");

    let body = json!({"body": "Ou {{tea/tisane#name}}."});
    site.seed(|set| set.translate("fr", "story", "brewing", body));
    assert_eq!(
        brewing(site, "locale=fr-CA")["values"]["body"],
        "Ou Tisane."
    );

    let set = site.open();
    set.delete("tea", "tisane", 1);
    let faults = set.submit_failing();
    assert_eq!(
        faults.0[0].pick(&["code", "locale"]),
        json!(["reference_broken", "fr"])
    );
}

fn the_sitemap_lists_each_path_with_its_alternates(site: &Site) {
    site.seed_locales();
    let whole = sitemap(site, "");
    assert_eq!(whole.matches("<loc>").count(), 3, "{whole}");
    let link = r#"hreflang="fr-CA" href="https://tea.example/fr/recits/infusion""#;
    assert_eq!(whole.matches(link).count(), 3, "{whole}");
    assert!(whole.contains(r#"xmlns:xhtml="http://www.w3.org/1999/xhtml""#));

    let german = sitemap(site, "locale=de");
    assert_eq!(german.matches("<loc>").count(), 1, "{german}");
    assert!(german.contains("<loc>https://tea.example/de/brewing</loc>"));
    assert!(!sitemap(site, "fallback=none").contains("/de/"));
}

on_both_databases!(
    resolve_says_which_locale_a_path_is_in,
    a_changed_slug_redirects_within_its_locale,
    a_removed_locales_paths_lead_to_the_base,
    unique_values_hold_in_each_locale_by_itself,
    a_fallback_may_not_take_the_path_of_a_translation,
    a_link_leads_to_the_page_in_the_readers_locale,
    a_link_to_what_is_absent_in_the_holders_locale_is_broken,
    the_sitemap_lists_each_path_with_its_alternates,
);
