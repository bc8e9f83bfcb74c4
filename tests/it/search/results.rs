//! A page of results in one request: filters, and hits with their entries.

use std::io::Read;

use jiff::{SignedDuration, Timestamp};

use super::found;
use crate::support::*;

fn seed(site: &Site) {
    site.seed(|set| {
        let secret = json!({"name": "cost", "type": "number", "private": true});
        let name = json!({"name": "name", "type": "text"});
        set.create_type("maker", json!({"fields": [name, secret]}));
        let fields = json!([
            name,
            secret,
            {"name": "about", "type": "markdown"},
            {"name": "price", "type": "number"},
            {"name": "until", "type": "date_time"},
            {"name": "maker", "type": "reference", "settings": {"target": "maker"}},
        ]);
        set.create_type("pot", json!({"fields": fields}));
        set.create("maker", "kiln", json!({"name": "Clay Kiln", "cost": 4711}));
        for price in 1..=5 {
            // Some are long enough to be compressed alone.
            let about = "Fired twice. ".repeat(price % 2 * 100);
            let pot = json!({"name": "Clay pot", "price": price, "cost": 4711, "maker": "kiln",
                "about": about});
            set.create("pot", &format!("p{price}"), pot);
        }
        set.create("pot", "iron", json!({"name": "Iron pot", "price": 3}))
    });
}

fn sorted(keys: Value) -> Value {
    let mut keys = keys.list().to_vec();
    keys.sort_by_key(Value::to_string);
    keys.into()
}

fn a_filter_narrows_the_hits_and_each_has_its_entry(site: &Site) {
    seed(site);
    let server = site.server();
    let get = |path: &str| {
        let (status, reply) = server.get(&format!("/api/v1/{path}"));
        assert_eq!(status, 200, "{path}: {reply}");
        assert!(!reply.to_string().contains("cost"), "{reply}");
        reply
    };
    let plain = get("search?q=clay&depth=&fields=");
    assert!(plain["items"][0].get("entry").is_none());
    for extent in ["depth=0", "depth=2", "fields=name"] {
        let mut page = get(&format!("search?q=clay&{extent}"));
        for hit in page["items"].as_array_mut().unwrap() {
            let path = format!(
                "entries/{}/{}?{extent}",
                hit["type"].text(),
                hit["key"].text()
            );
            assert_eq!(
                hit.as_object_mut().unwrap().remove("entry"),
                Some(get(&path))
            );
        }
        assert_eq!(page, plain);
    }
    let mixed = get("search?q=kiln&fields=price,maker.name");
    assert_eq!(mixed["items"][0]["entry"]["values"], json!({}));

    let dear = "search?q=clay&type=pot&filter[price][gte]=3&fields=maker.name&limit=2";
    let first = get(dear);
    let second = get(&format!("{dear}&cursor={}", first["next_cursor"].text()));
    assert_eq!(first["items"].pluck("key"), json!(["p4", "p3"]));
    assert_eq!(second["items"].pluck("key"), json!(["p5"]));
    assert_eq!(second.pick(&["total", "next_cursor"]), json!([3, null]));
    let maker = &second["items"][0]["entry"]["values"]["maker"];
    assert_eq!(maker["values"], json!({"name": "Clay Kiln"}));

    for (query, keys) in [
        ("clay&filter[price][ne]=1", json!(["p2", "p3", "p4", "p5"])),
        ("clay&filter[name][contains]=kiln", json!(["kiln"])),
        ("clay&filter[_key][in]=kiln,p1,iron", json!(["kiln", "p1"])),
        (
            "pot&filter[_or][0][price]=1&filter[_or][1][maker][exists]=false",
            json!(["iron", "p1"]),
        ),
        (
            "fierd&filter[maker.name]=Clay Kiln&filter[price]=5",
            json!(["p5"]),
        ),
    ] {
        assert_eq!(sorted(found(site, query)), keys, "{query}");
    }

    let path = "/api/v1/search?q=clay&depth=1";
    let packed = server.request_with(path, &[("Accept-Encoding", "gzip")]);
    let mut text = String::new();
    let mut unpacked = flate2::read::GzDecoder::new(packed);
    unpacked.read_to_string(&mut text).unwrap();
    assert_eq!(text, server.request(path).text().unwrap());

    for (query, code, path) in [
        ("filter[cost]=4711", "field_unknown", "filter.cost"),
        (
            "type=pot&filter[maker.cost]=4711",
            "field_unknown",
            "filter.maker.cost",
        ),
        ("filter[price]=dear", "argument_invalid", "filter.price"),
        ("fields=cost", "field_unknown", "fields"),
        ("type=maker&fields=price", "field_unknown", "fields"),
        ("depth=4", "argument_invalid", "depth"),
    ] {
        let refused = server.refuses(400, &format!("/api/v1/search?q=clay&{query}"));
        refused.is(code).at(&[path]);
    }

    // The hit stays the same, and its entry does not.
    let kiln_of_pot = || get("search?q=p1&depth=1")["items"][0]["entry"]["values"]["maker"].take();
    assert_eq!(kiln_of_pot()["values"]["name"], "Clay Kiln");
    site.seed(|set| set.update("maker", "kiln", 1, json!({"name": "Old Kiln"})));
    assert_eq!(kiln_of_pot()["values"]["name"], "Old Kiln");
}

#[test]
fn the_tool_filters_within_its_scope_and_now_is_not_remembered() {
    let site = Site::from(Database::sqlite());
    seed(&site);
    let whole = site.agent("whole");
    let cheap = json!({"query": "clay", "filter": {"price": {"lt": 3}}, "limit": 1});
    let hits = whole.call("search_entries", cheap.clone());
    assert_eq!(hits["items"].pluck("key"), json!(["p2"]));
    assert_eq!(hits["total"], 2);
    let narrow = site.agent_with("narrow", &["--types", "maker"]);
    narrow.refused("search_entries", cheap).is("field_unknown");

    site.server();
    let soon = Timestamp::now() + SignedDuration::from_secs(3);
    site.seed(|set| set.update("pot", "iron", 1, json!({"until": soon.to_string()})));
    let ended = || found(&site, "pot&filter[until][lt]=now");
    for _ in 0..3 {
        assert!(ended() == json!([]) || Timestamp::now() >= soon);
    }
    eventually("it has ended", || ended() == json!(["iron"]));
}

#[test]
fn the_filter_and_the_entry_are_in_the_locale_of_the_search() {
    let site = Site::from(Database::sqlite());
    site.seed_locales();
    let query = "infusion&locale=fr&filter[tea.name]=Thé vert&fields=title";
    let (_, page) = site.server().get(&format!("/api/v1/search?q={query}"));
    let entry = &page["items"][0]["entry"];
    assert_eq!(entry["values"], json!({"title": "Infusion"}), "{page}");
    assert_eq!(found(&site, "brewing&filter[tea.name]=Thé vert"), json!([]));
    for fallback in ["", "none"] {
        let hits = found(&site, &format!("brewing&locale=de&fallback={fallback}"));
        let query = format!("brewing&locale=de&fallback={fallback}&depth=1");
        assert_eq!(found(&site, &query), hits);
    }
}

on_both_databases!(a_filter_narrows_the_hits_and_each_has_its_entry);
