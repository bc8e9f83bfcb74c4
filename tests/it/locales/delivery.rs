use super::{brewing, keys, read};
use crate::support::*;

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

fn a_request_with_no_locale_has_no_new_members(site: &Site) {
    site.seed_locales();
    let page = brewing(site, "");
    let members: Vec<_> = page.as_object().unwrap().keys().collect();
    for new in ["locale", "fallbacks", "alternates"] {
        assert!(!members.iter().any(|name| *name == new), "{members:?}");
    }
    assert!(!page.to_string().contains("Infus"), "{page}");
    let named = brewing(site, "locale=en&depth=0");
    assert_eq!(brewing(site, "depth=0")["values"], named["values"]);
    assert_eq!(named["locale"], "en");
}

fn a_missing_value_falls_back_and_says_from_where(site: &Site) {
    site.seed_locales();
    site.seed(|set| set.translate("fr-CA", "story", "brewing", json!({"title": "Le thé"})));
    let canadian = brewing(site, "locale=fr-CA");
    assert_eq!(canadian["values"]["title"], "Le thé");
    assert_eq!(canadian["fallbacks"], json!({"body": "fr"}));
    assert_eq!(
        canadian["values"]["tea"]["fallbacks"],
        json!({"name": "fr"})
    );
    let german = brewing(site, "locale=de&fields=title,minutes");
    assert_eq!(german["values"], json!({"title": "Brewing", "minutes": 2}));
    assert_eq!(german["fallbacks"], json!({"title": "en"}));

    let own = brewing(site, "locale=fr-CA&fallback=none&fields=title,body,minutes");
    assert_eq!(own["values"], json!({"title": "Le thé", "minutes": 2}));
    let untranslated = "/api/v1/entries/story/brewing?locale=de&fallback=none";
    site.server().refuses(404, untranslated);
    assert_eq!(
        keys(site, "entries/story?locale=de&fallback=none"),
        json!([])
    );
}

fn a_token_resolves_in_the_readers_locale_inside_a_fallback(site: &Site) {
    site.seed_locales();
    site.seed(|set| set.translate("de", "tea", "sencha", json!({"name": "Grüntee"})));
    let body = &brewing(site, "locale=de")["values"]["body"];
    assert_eq!(body, "Steep Grüntee for 2 minutes. It costs 9.00.");
}

fn a_locale_that_the_site_lacks_is_refused(site: &Site) {
    site.seed_locales();
    for route in [
        "entries/story/brewing?",
        "entries/story?",
        "search?q=a&",
        "resolve?path=/&",
    ] {
        let faults = site
            .server()
            .refuses(400, &format!("/api/v1/{route}locale=es"));
        faults.is("locale_unknown").says("fr-CA");
        site.server()
            .refuses(400, &format!("/api/v1/{route}fallback=some"));
    }
    assert_eq!(brewing(site, "locale=FR-ca")["locale"], "fr-CA");
}

fn a_site_with_no_locales_ignores_them_on_shared_addresses(site: &Site) {
    site.seed_blog();
    for path in ["/sitemap.xml", "/llms.txt", "/content/article/a.md"] {
        let response = site
            .server()
            .request(&format!("{path}?locale=de&fallback=x"));
        assert_eq!(response.status(), 200, "{path}");
    }
}

fn an_entry_may_exist_in_french_alone(site: &Site) {
    site.seed_locales();
    let values = json!({"title": "Collation", "minutes": 5});
    site.seed(|set| set.create_in("fr", "story", "snack", values));
    assert_eq!(site.delivered("story", "snack"), Value::Null);
    assert_eq!(keys(site, "entries/story"), json!(["brewing"]));
    assert_eq!(read(site, "entries/story?locale=de")["total"], 1);
    assert_eq!(
        keys(site, "entries/story?locale=fr-CA"),
        json!(["brewing", "snack"])
    );
    let snack = read(site, "entries/story/snack?locale=fr");
    let paths = json!({"fr": "/fr/recits/collation", "fr-CA": "/fr/recits/collation"});
    assert_eq!(snack["alternates"], paths);
    assert_eq!(keys(site, "search?q=collation"), json!([]));
    assert!(
        !site
            .server()
            .request("/llms.txt")
            .text()
            .unwrap()
            .contains("snack")
    );
    let listed = site.call("list_entries", json!({"type": "story"}));
    assert_eq!(listed["items"].pluck("key"), json!(["brewing", "snack"]));
}

fn lists_filter_on_what_is_delivered(site: &Site) {
    site.seed_locales();
    site.seed(|set| set.create("story", "storing", json!({"title": "Storing"})));
    let found = |query: &str| keys(site, &format!("entries/story?{query}"));
    assert_eq!(
        found("locale=fr&filter[title]=Infusion"),
        json!(["brewing"])
    );
    assert_eq!(found("locale=fr&filter[title]=Brewing"), json!([]));
    assert_eq!(found("locale=fr&filter[title]=Storing"), json!(["storing"]));
    assert_eq!(
        found("locale=fr&fallback=none&filter[title]=Storing"),
        json!([])
    );
    assert_eq!(found("filter[title]=Infusion"), json!([]));
    assert_eq!(
        found("locale=fr-CA&filter[tea.name][contains]=vert"),
        json!(["brewing"])
    );
    assert_eq!(
        found("locale=de&filter[tea.name][contains]=vert"),
        json!([])
    );

    site.seed(|set| set.translate("fr", "story", "storing", json!({"title": "Conserver"})));
    assert_eq!(found("locale=fr&filter[title]=Storing"), json!([]));
    assert_eq!(found("locale=fr&sort=title"), json!(["storing", "brewing"]));
    assert_eq!(found("sort=title"), json!(["brewing", "storing"]));
}

fn lists_sort_as_the_language_does(site: &Site) {
    site.seed(|set| {
        set.create_type("tea", tea());
        set.settings(json!({"locales": [{"code": "en"}, {"code": "de"}, {"code": "sv"}]}));
        for (key, name) in [("apple", "Äpple"), ("berry", "Bär"), ("zest", "Zest")] {
            set.create("tea", key, json!({"name": name}));
        }
    });
    let german = keys(site, "entries/tea?locale=de&sort=name");
    assert_eq!(german, json!(["apple", "berry", "zest"]));
    let first = read(site, "entries/tea?locale=sv&sort=name&limit=2");
    assert_eq!(first["items"].pluck("key"), json!(["berry", "zest"]));
    let cursor = first["next_cursor"].text();
    let rest = keys(
        site,
        &format!("entries/tea?locale=sv&sort=name&cursor={cursor}"),
    );
    assert_eq!(rest, json!(["apple"]));
    assert_eq!(
        keys(site, "entries/tea?locale=sv&filter[name][gt]=Zest"),
        json!(["apple"])
    );
}

fn search_finds_stems_of_the_delivered_text(site: &Site) {
    site.seed_locales();
    site.seed(|set| {
        set.create("story", "stable", json!({"title": "Horses"}));
        set.translate("fr", "story", "stable", json!({"title": "Les chevaux"}))
    });
    let found = read(site, "search?q=cheval&locale=fr");
    assert_eq!(found["items"].pluck("title"), json!(["Les chevaux"]));
    assert_eq!(
        keys(site, "search?q=cheval&locale=fr-CA"),
        json!(["stable"])
    );
    assert_eq!(keys(site, "search?q=chevaux"), json!([]));
    assert_eq!(keys(site, "search?q=horses&locale=fr"), json!([]));
    assert_eq!(keys(site, "search?q=horses&locale=de"), json!(["stable"]));
    let by_tool = site.call("search_entries", json!({"query": "cheval", "locale": "fr"}));
    assert_eq!(by_tool["items"].pluck("key"), json!(["stable"]));

    site.seed(|set| set.translate("fr", "story", "stable", json!({"title": "Les ânes"})));
    assert_eq!(keys(site, "search?q=cheval&locale=fr-CA"), json!([]));
}

fn changes_and_webhooks_name_the_locales_that_read_differently(site: &Site) {
    site.seed_locales();
    let receiver = StandIn::start(|_, _| Answer::new(200, json!({})));
    site.cli(&["webhook", "add", &receiver.url]);
    let set = site.open();
    set.translate("fr", "tea", "sencha", json!({"name": "Thé du Japon"}));
    let affected = set.affected();
    assert_eq!(affected.pluck("key"), json!(["brewing"]));
    assert_eq!(affected[0]["locales"], json!(["fr", "fr-CA"]));
    site.publish(set.submit());

    let items = read(site, "changes?since=1")["items"].take();
    assert_eq!(items.pluck("key"), json!(["brewing", "sencha"]));
    assert_eq!(
        items.pluck("locales"),
        json!([["fr", "fr-CA"], ["fr", "fr-CA"]])
    );
    assert_eq!(receiver.received()[0].json()["data"]["items"], items);
    assert_eq!(keys(site, "changes?since=1&locale=de"), json!([]));

    site.seed(|set| set.edit("story", "brewing", json!({"title": "Steeping"})));
    let items = read(site, "changes?since=2")["items"].take();
    assert_eq!(items.pluck("locales"), json!([["en", "de"]]));
    site.seed(|set| set.edit("story", "brewing", json!({"minutes": 3})));
    let items = read(site, "changes?since=3")["items"].take();
    assert_eq!(items.pluck("locales"), json!([["en", "fr", "fr-CA", "de"]]));
}

fn provenance_follows_the_value_that_is_delivered(site: &Site) {
    site.seed_locales();
    site.seed_rules([("german", auto_publishing("locales == ['de']"))]);
    let agent = site.agent("translator");
    let set = agent.open();
    set.translate("de", "story", "brewing", json!({"title": "Aufguss"}));
    assert_eq!(set.routed()["state"], "published");
    let provenance =
        |query| brewing(site, query)["provenance"].pick(&["ai_involved", "human_reviewed"]);
    assert_eq!(provenance("locale=de"), json!([true, false]));
    assert_eq!(provenance("locale=fr"), json!([false, true]));
    assert_eq!(provenance(""), json!([false, true]));
}

fn markdown_files_and_previews_are_read_in_the_locale(site: &Site) {
    site.seed_locales();
    let page = site.server().request("/content/story/brewing.md?locale=fr");
    let page = page.text().unwrap();
    assert!(page.contains("Infusez Thé vert 2 minutes."), "{page}");
    let index = site.server().request("/llms.txt?locale=fr").text().unwrap();
    assert!(
        index.contains("[Infusion]") && index.contains("brewing.md?locale=fr"),
        "{index}"
    );

    let token = site.token("preview", &["--preview"]);
    let set = site.open();
    set.translate("de", "story", "brewing", json!({"title": "Aufguss"}));
    let route = format!(
        "/api/v1/entries/story/brewing?locale=de&change_set={}",
        set.id
    );
    let (_, preview) = site.server().get_as(&token, &route);
    assert_eq!(preview["values"]["title"], "Aufguss", "{preview}");
    assert_eq!(brewing(site, "locale=de")["values"]["title"], "Brewing");
}

fn a_files_alt_text_is_translated(site: &Site) {
    site.seed_locales();
    site.seed(|set| {
        let picture = json!({"name": "picture", "type": "media"});
        set.create_type("poster", json!({"fields": [picture]}));
        set.call(
            "upload_media",
            merged(upload("pot.png", &png(4, 4)), json!({"alt": "A pot"})),
        );
        set.create("poster", "one", json!({"picture": "pot.png"}))
    });
    assert_eq!(super::french(site, "missing"), ["_media/pot.png#alt"]);
    let french = json!({"key": "pot.png", "base_version": 1, "locale": "fr", "alt": "Une théière"});
    site.seed(|set| set.call("update_media", french));
    let alt = |query| {
        read(site, &format!("entries/poster/one?{query}"))["values"]["picture"]["alt"].take()
    };
    assert_eq!(alt("locale=fr"), "Une théière");
    assert_eq!(alt("locale=de"), "A pot");
    assert_eq!(alt(""), "A pot");
}

fn a_private_field_is_private_in_every_locale(site: &Site) {
    site.seed_locales();
    site.seed(|set| {
        set.revise_type(
            "story",
            1,
            super::story_where("body", json!({"private": true})),
        )
    });
    let page = brewing(site, "locale=fr-CA");
    assert!(!page.to_string().contains("body"), "{page}");
    assert_eq!(keys(site, "search?q=minutes&locale=fr"), json!([]));
}

on_both_databases!(
    a_page_is_read_in_its_locale_with_one_shared_price,
    a_request_with_no_locale_has_no_new_members,
    a_missing_value_falls_back_and_says_from_where,
    a_token_resolves_in_the_readers_locale_inside_a_fallback,
    a_locale_that_the_site_lacks_is_refused,
    a_site_with_no_locales_ignores_them_on_shared_addresses,
    an_entry_may_exist_in_french_alone,
    lists_filter_on_what_is_delivered,
    lists_sort_as_the_language_does,
    search_finds_stems_of_the_delivered_text,
    changes_and_webhooks_name_the_locales_that_read_differently,
    provenance_follows_the_value_that_is_delivered,
    markdown_files_and_previews_are_read_in_the_locale,
    a_files_alt_text_is_translated,
    a_private_field_is_private_in_every_locale,
);
