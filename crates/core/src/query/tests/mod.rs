#![allow(clippy::unwrap_used)]

mod indexes;
mod planned;

use serde_json::{Map, json};

use super::*;
use crate::cursor;
use crate::entry::{Patch, Stamp};
use crate::field_types::FieldTypes;
use crate::item::{Doc, EntryId, ItemId, Published};
use crate::schema::{ContentType, Lineage};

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
        {"name": "day", "type": "date"},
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
        (json!({"at": {"gt": "2030-01-31T09:00:00Z"}}), "", "b"),
        (
            json!({"_or": [{"price": {"lt": 10}}, {"tags": "x"}]}),
            "",
            "ab",
        ),
        (
            json!({"_or": [{"on": true}, {"on": false}], "tags": "x"}),
            "",
            "a",
        ),
        (
            json!({"price": {"_or": [{"lt": 10}, {"gt": 11}]}}),
            "",
            "bcd",
        ),
        (
            json!({"_and": [{"_or": [{"_key": "a"}, {"_key": "b"}]},
                         {"_or": [{"_key": "b"}, {"_key": "c"}]}]}),
            "",
            "b",
        ),
        (
            json!({"_or": [{"name": {"contains": "zeb"}}, {"price": {"ne": 10}}]}),
            "",
            "abcde",
        ),
        (json!({"_or": []}), "", ""),
        (json!({"_or": [{"price": {}}]}), "", "argument_invalid"),
        (json!({"_or": {"on": true}}), "", "argument_invalid"),
        (json!({"_or": [{"cost": 1}]}), "", "field_unknown"),
        (json!({"_or": vec![json!({}); 21]}), "", "limit_exceeded"),
        (
            json!({"_or": vec![json!({"on": true, "count": 1}); 11]}),
            "",
            "limit_exceeded",
        ),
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

#[test]
fn the_longest_text_to_look_for_is_found_in_any_case() {
    let site = with(&empty(), &json!({"a": {"name": "K".repeat(1_000)}}));
    let filter = json!({"name": {"contains": "k".repeat(1_000)}});
    assert_eq!(run(&site, &filter, ""), "a");
}

#[test]
fn a_day_stands_for_all_of_its_times() {
    let site = with(
        &empty(),
        &json!({
            "a": {"at": "2031-06-03T23:59:59.999999999Z"},
            "b": {"at": "2031-06-04T00:00:00Z"},
            "c": {"at": "2031-06-04T23:59:59.999999999Z"},
            "d": {"at": "2031-06-05T00:00:00Z"},
        }),
    );
    for (operator, expected) in [
        ("eq", "bc"),
        ("ne", "ad"),
        ("lt", "a"),
        ("lte", "abc"),
        ("gt", "d"),
        ("gte", "bcd"),
        ("in", "bc"),
    ] {
        let filter = json!({"at": {operator: "2031-06-04"}});
        assert_eq!(run(&site, &filter, ""), expected, "{operator}");
    }
    assert_eq!(
        run(&site, &json!({"at": {"lte": "9999-12-30"}}), ""),
        "abcd"
    );
}

#[test]
fn now_is_the_time_or_its_day_and_elsewhere_a_word() {
    let site = with(
        &empty(),
        &json!({
            "a": {"at": "2031-06-04T09:00:00Z", "day": "2031-06-04", "name": "now"},
            "b": {"at": "2031-06-04T15:00:00Z", "day": "2031-06-05"},
        }),
    );
    let noon = "2031-06-04T12:00:00Z".parse().unwrap();
    for (filter, expected, reads_clock) in [
        (json!({"at": {"lte": "now"}}), "a", true),
        (json!({"_or": [{"at": {"gt": "now"}}]}), "b", true),
        (json!({"day": "now"}), "a", true),
        (json!({"day": {"gt": "now"}}), "b", true),
        (json!({"name": "now"}), "a", false),
    ] {
        let things = site.collection("thing").unwrap();
        let query = Query::read_at(&site, things, &filter, "", noon).unwrap();
        let keys: String = query
            .all()
            .unwrap()
            .iter()
            .map(|entry| &*entry.id.key)
            .collect();
        assert_eq!(
            (&*keys, query.reads_clock()),
            (expected, reads_clock),
            "{filter}"
        );
    }
}
