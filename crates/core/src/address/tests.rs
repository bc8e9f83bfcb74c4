use std::sync::Arc;

use serde_json::json;

use super::claims::Claims;
use super::*;
use crate::entry::Entry;
use crate::fixtures::{content_type, field, text};
use crate::item::{Doc, EntryId, Published};

fn path(pattern: &str, key: &str, title: &str) -> Option<String> {
    let page = content_type("page", json!([text("title"), field("year", "number")]));
    let values = json!({"title": title, "year": 2030});
    Pattern::read(pattern)
        .unwrap()
        .fill(&page, key, values.as_object().unwrap())
}

#[test]
fn a_value_is_only_ever_part_of_a_path() {
    for (pattern, key, title, expected) in [
        ("/{year}/{key}", "a/b c", "", Some("/2030/a/b%20c")),
        ("/blog/{title}/", "k", "é", Some("/blog/%C3%A9/")),
        ("/{title}", "k", "e\u{301}", Some("/%C3%A9")),
        ("/{title}", "k", "/example.com", Some("/example.com")),
        ("/{title}", "k", "\\example.com", Some("/%5Cexample.com")),
        ("/{title}", "k", "a?b#c&d%41", Some("/a%3Fb%23c%26d%2541")),
        ("/{title}", "k", "{{a/b#c}}", Some("/%7B%7Ba/b%23c%7D%7D")),
        ("/{title}/", "k", "/", Some("/")),
        ("/caf%C3%A9/{key}.html", "k", "", Some("/caf%C3%A9/k.html")),
        ("/{title}", "k", " ", None),
    ] {
        assert_eq!(
            path(pattern, key, title).as_deref(),
            expected,
            "{pattern} {title}"
        );
    }
}

#[test]
fn what_is_no_pattern_is_refused() {
    for pattern in [
        "",
        "blog/{slug}",
        "//host/{key}",
        "/{",
        "/}",
        "/{}",
        "/{a.b}",
        "/a?b",
        "/../a",
    ] {
        assert!(Pattern::read(pattern).is_err(), "{pattern}");
    }
}

#[test]
fn every_spelling_of_a_path_has_one_normal_form() {
    for spelling in [
        "/café/a b",
        "/caf%C3%A9/a%20b/",
        "cafe%CC%81//a b",
        "/caf%c3%a9/a b//",
    ] {
        assert_eq!(normal_path(spelling), "/caf%C3%A9/a%20b", "{spelling}");
    }
}

#[test]
fn a_path_passes_to_its_next_claimant() {
    let page = content_type("page", json!([text("title")]));
    let mut claims = Claims::default();
    for key in ["b", "d", "a", "c"] {
        let published = Published::draft(Doc::Entry(Arc::default()));
        let entry = Entry::new(key.into(), page.clone(), published);
        claims.add("/x".into(), Arc::new(entry));
    }
    for (leaving, left) in [
        ("e", "abcd"),
        ("c", "abd"),
        ("a", "bd"),
        ("b", "d"),
        ("d", ""),
    ] {
        claims.remove("/x".into(), &EntryId::new("page", leaving));
        let keys: String = claims.all("/x").map(|id| &*id.key).collect();
        assert_eq!(keys, left);
    }
}
