//! Awkward words and typos, wherever one searches.

use super::found;
use crate::desk_website::assert_reads;
use crate::support::*;

/// The keys that the desk's search and a list's own search both give.
fn at_the_desk(visitor: &Visitor, words: &str) -> Value {
    let pages = ["/search", "/entries/page"].map(|path| visitor.page(&format!("{path}?q={words}")));
    let [anywhere, in_list] = pages.map(|page| {
        let links = page.split(r#"href="/entries/page/"#).skip(1);
        let mut keys: Vec<&str> = links.filter_map(|it| it.split(['"', '?']).next()).collect();
        keys.dedup();
        json!(keys)
    });
    assert_eq!(anywhere, in_list, "{words}");
    anywhere
}

fn every_search_finds_awkward_words_and_forgives_a_typo(site: &Site) {
    site.seed_shop();
    site.seed(|set| {
        set.create_type("page", page());
        for (key, title) in [
            ("french", "Visite de l'atelier"),
            ("event", "cart_line_saved"),
            ("nordic", "Smørrebrød in Łódź"),
            ("code", "Saw X-7B"),
            ("hyphen", "Donau\u{ad}dampfer"),
        ] {
            set.create("page", key, json!({"title": title}));
        }
        let body = "<aside>\n<p>Cr&egrave;me br&ucirc;l&eacute;e</p>\n</aside>";
        set.create("page", "html", json!({"title": "House", "body": body}))
    });
    let agent = site.agent("reader");
    let author = site.visitor("author");
    for (words, keys) in [
        ("atelier", json!(["french"])),
        ("saved", json!(["event"])),
        ("lodz smorrebrod", json!(["nordic"])),
        ("x-7", json!(["code"])),
        ("donaudampfer", json!(["hyphen"])),
        ("brulee", json!(["html"])),
        ("aside", json!([])),
        ("visite atleier", json!(["french"])),
        ("mouse", json!(["html"])),
    ] {
        assert_eq!(found(site, words), keys, "{words}");
        let hits = agent.call("search_entries", json!({"query": words}));
        assert_eq!(hits["items"].pluck("key"), keys, "{words}");
        assert_eq!(at_the_desk(&author, words), keys, "{words}");
    }
    assert_reads(&author.page("/search?q=bruele"), &["Crème brûlée"]);

    // No index has the words of a draft.
    let form = author
        .open("/edit/page?key=code")
        .fill("Title", "Mouse trapper");
    form.press("keep");
    assert_eq!(at_the_desk(&author, "mouse"), json!(["code"]));
    assert_eq!(at_the_desk(&author, "traper"), json!(["code"]));
}

/// Otherwise whether a word is corrected would tell whether a hidden entry has it.
#[test]
fn only_what_the_reader_can_find_decides_what_is_a_typo() {
    let site = Site::from(Database::sqlite());
    site.seed_locales();
    site.seed(|set| {
        set.create("story", "home", json!({"title": "House"}));
        set.translate("fr", "story", "home", json!({"title": "Les maisons"}));
        set.create("tea", "pale", json!({"name": "Mouse"}))
    });
    let narrow = site.agent_with("narrow", &["--types", "story"]);
    let hits = narrow.call("search_entries", json!({"query": "mouse"}));
    assert_eq!(hits["items"].pluck("key"), json!(["home"]));
    assert_eq!(found(&site, "mouse"), json!(["pale"]));
    assert_eq!(found(&site, "mouse&type=story"), json!([]));
    assert_eq!(found(&site, "maisnos&locale=fr"), json!(["home"]));
    assert_eq!(found(&site, "maisnos"), json!([]));

    site.seed(|set| set.settings(json!({"types": {"tea": {"listed": false}}})));
    assert_eq!(found(&site, "mouse"), json!(["home"]));
}

on_both_databases!(every_search_finds_awkward_words_and_forgives_a_typo);
