#![allow(clippy::unwrap_used)]

use proptest::prelude::*;
use serde_json::Map;

use super::*;
use crate::entry::{Patch, Stamp};
use crate::field_types::FieldTypes;
use crate::item::{Doc, EntryId, ItemId, Published};
use crate::schema::Lineage;

fn empty() -> Snapshot {
    let inner = json!([
        {"name": "title", "type": "text"},
        {"name": "secret", "type": "text", "private": true},
    ]);
    let definition = json!({"entity": true, "fields": [
        {"name": "name", "type": "text"},
        {"name": "price", "type": "decimal"},
        {"name": "count", "type": "number"},
        {"name": "cost", "type": "decimal", "private": true},
        {"name": "on", "type": "boolean"},
        {"name": "at", "type": "date_time"},
        {"name": "tags", "type": "list", "settings": {"of": {"type": "text"}}},
        {"name": "seo", "type": "object", "settings": {"fields": inner}},
        {"name": "parts", "type": "blocks", "settings": {"blocks": [
            {"name": "hero", "fields": inner},
            {"name": "note", "fields": [{"name": "title", "type": "text", "private": true}]},
        ]}},
        {"name": "next", "type": "reference", "settings": {"target": "thing"}},
        {"name": "same", "type": "reference", "settings": {"target": "thing", "field": "price"}},
    ]});
    let thing = ContentType::propose(
        "thing",
        "Thing",
        definition,
        &Lineage::default(),
        &FieldTypes::default(),
    )
    .unwrap();
    Snapshot::default().with(
        1,
        vec![(
            ItemId::Schema("thing".into()),
            Some(Published::draft(Doc::Schema(Arc::new(thing)))),
        )],
    )
}

/// A null removes the entry.
fn with(site: &Snapshot, entries: &Value) -> Snapshot {
    let mut updates = Vec::new();
    for (key, values) in entries.as_object().unwrap() {
        let item = ItemId::Entry(EntryId::new("thing", key));
        updates.push((item, values.as_object().map(|values| thing(site, values))));
    }
    site.with(site.revision + 1, updates)
}

fn thing(site: &Snapshot, values: &Map<String, Value>) -> Published {
    let patch = Patch {
        values: values.clone(),
        ..Patch::default()
    };
    let content_type = site.content_type("thing").unwrap();
    let doc = patch.apply(content_type, None, None, &Stamp::default());
    Published::draft(Doc::Entry(Arc::new(doc.unwrap())))
}

/// The keys, read two at a time by cursor, or the first fault's code.
fn run(site: &Snapshot, filter: &Value, sort: &str) -> String {
    let query = match Query::read(site, site.collection("thing").unwrap(), filter, sort) {
        Ok(query) => query,
        Err(faults) => return faults[0].code.clone(),
    };
    let mut keys = Vec::new();
    let mut cursor: Option<String> = None;
    loop {
        let page = query
            .page(Window {
                cursor: cursor.as_deref(),
                offset: 0,
                limit: 2,
            })
            .unwrap();
        keys.extend(page.entries.iter().map(|entry| entry.id.key.to_string()));
        if !page.has_more {
            assert_eq!(page.total, keys.len());
            return keys.concat();
        }
        cursor = page
            .entries
            .last()
            .map(|last| cursor::encode(query.place_after(last)));
    }
}

fn shop() -> Snapshot {
    with(
        &empty(),
        &json!({
            "a": {"name": "Zebra", "price": "10.00", "count": -2.5, "on": true,
                  "tags": ["x", "y", "x"], "seo": {"title": "Stripes", "secret": "s"}},
            "b": {"name": "Äpfel", "price": "9.5", "count": 1e30, "next": "a",
                  "at": "2030-01-31T09:00:00.5Z", "tags": []},
            "c": {"name": "apple", "price": "12345678901234567.89", "count": 0, "same": "b",
                  "at": "2030-01-31T09:00:00Z", "parts": [{"_block": "hero", "title": "Hi"}]},
            "d": {"name": "Only {{thing/a#price}}", "price": "12345678901234567.88", "next": "b",
                  "parts": [{"_block": "note", "title": "Hi"}]},
            "e": {"on": false, "tags": ["y"]},
        }),
    )
}

#[test]
fn filters_and_orders_give_these_keys() {
    let site = shop();
    for (filter, sort, expected) in [
        (json!({}), "", "abcde"),
        (json!({}), "-_key", "edcba"),
        (json!({}), "name", "bcdae"),
        (json!({}), "-name", "adcbe"),
        (json!({}), "price", "badce"),
        (json!({}), "count", "acbde"),
        (json!({}), "at", "cbade"),
        (json!({}), "-on,-next.price", "aebdc"),
        (json!({"price": 10}), "", "a"),
        (json!({"price": {"gte": "9.50", "lt": 11}}), "price", "ba"),
        (json!({"price": "12345678901234567.89"}), "", "c"),
        (json!({"price": {"ne": 10}}), "", "bcde"),
        (json!({"count": "-0"}), "", "c"),
        (json!({"name": "A\u{308}pfel"}), "", "b"),
        (json!({"name": {"contains": "äPF"}}), "", "b"),
        (json!({"name": {"contains": "10.00"}}), "", "d"),
        (json!({"name": {"starts_with": "a"}}), "", "c"),
        (json!({"name": {"lt": "b"}}), "", "bc"),
        (json!({"tags": "x"}), "", "a"),
        (json!({"tags": "y", "on": "false"}), "", "e"),
        (json!({"tags": {"exists": false}}), "", "bcd"),
        (json!({"_key": {"in": "e,a"}}), "", "ae"),
        (json!({"at": {"gt": "2030-01-31"}}), "", "bc"),
        (json!({"seo": {"title": {"eq": "Stripes"}}}), "", "a"),
        (json!({"next": "a"}), "", "b"),
        (json!({"next.next.name": "Zebra"}), "", "d"),
        (json!({"same": {"lt": 10}}), "", "c"),
        (json!({"parts._block": "note"}), "", "d"),
        (json!({"parts.title": "Hi"}), "", "c"),
        (json!({"cost": 1}), "", "field_unknown"),
        (
            json!({"next": {"cost": {"exists": true}}}),
            "",
            "field_unknown",
        ),
        (json!({"seo.secret": "s"}), "", "field_unknown"),
        (json!({}), "cost", "field_unknown"),
        (json!({}), "tags", "argument_invalid"),
        (json!({"price": {"over": 1}}), "", "argument_unknown"),
        (json!({"price": "cheap"}), "", "argument_invalid"),
        (json!({"price": {"contains": 1}}), "", "argument_invalid"),
        (json!({"next.next.next.name": "x"}), "", ""),
        (
            json!({"next.next.next.next.name": "x"}),
            "",
            "limit_exceeded",
        ),
    ] {
        assert_eq!(run(&site, &filter, sort), expected, "{filter} {sort}");
    }
}

fn some_values() -> impl Strategy<Value = Value> {
    let tags = prop::collection::vec("[xy]", 0..3);
    (0..4_u8, 0..90_u8, tags).prop_map(|(price, next, tags)| {
        json!({
            "price": (price > 0).then_some(price),
            "next": next.to_string(),
            "tags": tags,
            "name": format!("{{{{thing/{next}#price}}}}"),
        })
    })
}

fn edits() -> impl Strategy<Value = Value> {
    let edit = (0..90_u8, prop::option::weighted(0.8, some_values()));
    prop::collection::vec(edit, 1..40).prop_map(|edits| {
        edits
            .into_iter()
            .map(|(key, values)| (key.to_string(), json!(values)))
            .collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_carried_across_snapshots_equals_what_is_built_afresh(
        steps in prop::collection::vec(edits(), 1..6),
    ) {
        let mut site = empty();
        let mut all = Map::new();
        for step in steps {
            site = with(&site, &step);
            all.extend(step.as_object().unwrap().clone());
            let fresh = with(&empty(), &all.clone().into());
            for (filter, sort) in [
                (json!({}), "-price"),
                (json!({"tags": "x"}), "next.price"),
                (json!({"name": "2"}), ""),
            ] {
                prop_assert_eq!(run(&site, &filter, sort), run(&fresh, &filter, sort));
            }
            for entry in site.collection("thing").unwrap().entries() {
                let carried = site.rendered(entry).unwrap();
                let built = fresh.rendered(fresh.entry(&entry.id).unwrap()).unwrap();
                prop_assert_eq!(&carried.json, &built.json);
            }
        }
    }
}

fn sorted<'a>(site: &'a Snapshot, sort: &str) -> Query<'a> {
    Query::read(site, site.collection("thing").unwrap(), &Value::Null, sort).unwrap()
}

fn index_of(query: &Query) -> Arc<index::Index> {
    let indexes = &query.collection.indexes;
    indexes.get(query.site, query.collection, &query.columns)
}

#[test]
fn other_revisions_and_previews_leave_the_current_index() {
    let previous = shop();
    let current = with(&previous, &json!({"a": null}));
    index_of(&sorted(&previous, "name"));
    let index = index_of(&sorted(&current, "name"));
    assert!(sorted(&previous, "name").is_quick());
    for key in ["b", "c", "d"] {
        assert!(Arc::ptr_eq(&index, &index_of(&sorted(&current, "name"))));
        let preview = with(&current, &json!({key: null}));
        index_of(&sorted(&preview, "name"));
        assert!(sorted(&preview, "name").is_quick());
    }
    assert!(Arc::ptr_eq(&index, &index_of(&sorted(&current, "name"))));
}

#[test]
fn an_index_is_patched_from_the_earlier_one() {
    let before = shop();
    let after = with(&before, &json!({"e": null}));
    let old = index_of(&sorted(&before, "price"));
    let new = index_of(&sorted(&after, "price"));
    assert_eq!(new.rows_with(None).len(), 4);
    for (old_row, new_row) in old.rows_with(None).iter().zip(new.rows_with(None)) {
        assert!(Arc::ptr_eq(old_row, new_row));
    }
}

#[test]
fn many_requests_for_a_new_index_get_the_same_one() {
    let site = shop();
    let start = std::sync::Barrier::new(8);
    let request = || {
        start.wait();
        index_of(&sorted(&site, "name"))
    };
    let indexes: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|_| scope.spawn(request)).collect();
        threads.into_iter().map(|one| one.join().unwrap()).collect()
    });
    assert!(indexes.iter().all(|index| Arc::ptr_eq(index, &indexes[0])));
}

#[test]
fn a_full_cache_keeps_the_index_just_built_and_drops_others() {
    let names = ["name", "price", "count", "on", "at", "next", "same", "_key"];
    let sorts: Vec<String> = names
        .iter()
        .flat_map(|first| names.map(|second| format!("{first},{second}")))
        .collect();
    let mut site = shop();
    for round in 0..4 {
        site = with(&site, &json!({"e": {"count": round}}));
        for sort in &sorts {
            index_of(&sorted(&site, sort));
            assert!(sorted(&site, sort).is_quick(), "{sort} in round {round}");
        }
        let kept = sorts.iter().filter(|sort| sorted(&site, sort).is_quick());
        assert!((24..=48).contains(&kept.count()));
    }
}

#[test]
fn an_index_of_more_than_100_000_entries_is_kept() {
    let site = empty();
    let entry = thing(&site, &Map::new());
    let item = |key: u32| ItemId::Entry(EntryId::new("thing", &key.to_string()));
    let entries = (0..=100_000).map(|key| (item(key), Some(entry.clone())));
    let before = site.with(2, entries.collect());
    let after = with(&before, &json!({"new": {}}));
    index_of(&sorted(&before, ""));
    index_of(&sorted(&after, ""));
    assert!(sorted(&before, "").is_quick());
    assert!(sorted(&after, "").is_quick());
}
