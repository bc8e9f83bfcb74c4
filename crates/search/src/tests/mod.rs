use std::sync::Arc;

use fluentcms_core::entry::{Patch, Stamp};
use fluentcms_core::field_types::FieldTypes;
use fluentcms_core::item::{Doc, EntryId, ItemId, Published};
use fluentcms_core::schema::{ContentType, Lineage};
use fluentcms_core::snapshot::Snapshot;
use serde_json::json;

use crate::{Index, Search, Typed};

mod following;
mod matching;

const TYPES: [&str; 2] = ["note", "page"];

fn site_without_entries() -> Snapshot {
    let fields = json!([{"name": "title", "type": "text"}, {"name": "body", "type": "markdown"}]);
    let types = TYPES.map(|slug| {
        let definition = json!({"fields": fields});
        let (lineage, field_types) = (Lineage::default(), FieldTypes::default());
        let proposed = ContentType::propose(slug, slug, definition, &lineage, &field_types);
        let doc = Doc::Schema(Arc::new(proposed.unwrap()));
        (ItemId::Schema(slug.into()), Some(Published::draft(doc)))
    });
    Snapshot::default().with(1, types.into())
}

/// A type, a key, and a title with a body or else nothing.
type Change = (&'static str, String, Option<(String, String)>);

fn after(site: &Snapshot, changes: Vec<Change>) -> Snapshot {
    let mut updates = Vec::new();
    for (slug, key, texts) in changes {
        let published = texts.map(|(title, body)| {
            let mut patch = Patch::default();
            patch.values.insert("title".into(), title.into());
            patch.values.insert("body".into(), body.into());
            let content_type = site.content_type(slug).unwrap();
            let doc = patch.apply(content_type, None, None, &Stamp::default());
            Published::draft(Doc::Entry(Arc::new(doc.unwrap())))
        });
        updates.push((ItemId::Entry(EntryId::new(slug, &key)), published));
    }
    site.with(site.revision + 1, updates)
}

fn index_of(site: &Snapshot) -> Index {
    Index::default().follow(&Snapshot::default(), site)
}

fn index_of_pages(pages: &[(&str, &str)]) -> Index {
    let change = |(number, (title, body)): (usize, &(&str, &str))| {
        let texts = (title.to_string(), body.to_string());
        ("page", format!("k{number}"), Some(texts))
    };
    let changes = pages.iter().enumerate().map(change).collect();
    index_of(&after(&site_without_entries(), changes))
}

fn search(query: &str) -> Search {
    Search {
        query: query.to_owned(),
        content_type: None,
        offset: 0,
        limit: 100,
    }
}

fn keys(index: &Index, query: &str) -> Vec<String> {
    let (hits, _) = index.search(&search(query));
    hits.into_iter().map(|hit| hit.key).collect()
}

#[test]
fn titles_rank_above_repeats_short_texts_long_ones_and_starts() {
    let index = index_of_pages(&[
        ("A", "Teapots and more"),
        ("B", "Tea and many other fine things"),
        ("C", "Tea and more"),
        ("D", "Tea and tea"),
        ("Tea", "Leaves and more"),
        ("F", "Steam"),
    ]);
    assert_eq!(keys(&index, "tea"), ["k4", "k3", "k2", "k1", "k0"]);
    assert!(keys(&index, "te").is_empty());
    let (typed, total) = index.find(&Typed::new("te"), None, 1);
    assert_eq!((&*typed[0].key, total), ("k4", 5));
}

#[test]
fn the_start_of_a_word_ranks_higher_in_a_title_than_in_the_text() {
    let index = index_of_pages(&[("A", "Teapots and more"), ("Teapots", "Leaves and more")]);
    assert_eq!(keys(&index, "teap"), ["k1", "k0"]);
}

#[test]
fn a_snippet_is_the_text_as_written_from_a_little_before_the_match() {
    let body = format!(
        "« {}Café, «naïve»   tea!{}",
        "word ".repeat(40),
        " more".repeat(60)
    );
    let index = index_of_pages(&[("¿Qué  tal?", &body)]);
    let (hits, _) = index.search(&search("cafe"));
    let start = format!("…{}Café, «naïve» tea! more", "word ".repeat(12));
    assert!(hits[0].snippet.starts_with(&start), "{}", hits[0].snippet);
    assert!(hits[0].snippet.ends_with('…') && hits[0].snippet.chars().count() <= 202);
    assert_eq!(hits[0].title, "¿Qué tal?");
    assert!(
        index.search(&search("tal")).0[0]
            .snippet
            .starts_with("¿Qué tal? « word")
    );
}

#[test]
fn only_a_cheap_search_counts_as_quick() {
    let short = index_of_pages(&[("A", "green tea")]);
    assert_eq!(short.search_if_quick(&search("tea")).unwrap().1, 1);
    let long = index_of_pages(&[("A", &"green tea ".repeat(20_000))]);
    assert!(long.search_if_quick(&search("tea")).is_none());
}
