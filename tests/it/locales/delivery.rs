use super::brewing;
use crate::support::*;

on_both_databases!(a_page_is_read_in_its_locale_with_one_shared_price);

fn a_page_is_read_in_its_locale_with_one_shared_price(site: &Site) {
    site.seed_locales();
    let french = brewing(site, "locale=fr");
    assert_eq!(
        french["values"]["body"],
        "Infusez Thé vert 2 minutes. Il coûte 9.00."
    );
    assert_eq!(french["values"]["tea"]["values"]["name"], "Thé vert");
    assert_eq!(french["url"], "/fr/recits/infusion");
    assert_eq!(french.pick(&["locale", "fallbacks"]), json!(["fr", {}]));
    let alternates = json!({
        "en": "/stories/brewing",
        "fr": "/fr/recits/infusion",
        "fr-CA": "/fr/recits/infusion",
        "de": "/de/brewing",
    });
    assert_eq!(french["alternates"], alternates);

    site.seed(|set| set.update("tea", "sencha", 2, json!({"price": "9.50"})));
    let body = &brewing(site, "locale=fr")["values"]["body"];
    assert_eq!(body, "Infusez Thé vert 2 minutes. Il coûte 9.50.");
}
