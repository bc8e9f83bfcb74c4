use serde_json::json;

use super::*;
use crate::fixtures::{
    self, blocks, codes_and_paths, entity, field, list, object, patch, revised, stamp, text,
};

fn page(fields: Value) -> Arc<ContentType> {
    fixtures::content_type("page", fields)
}

fn write(content_type: &ContentType, start: Option<&EntryDoc>, values: &Value) -> EntryDoc {
    patch(values.clone())
        .apply(content_type, start, start, &stamp())
        .unwrap()
}

fn read(doc: &EntryDoc, content_type: &ContentType) -> Value {
    doc.read(content_type).0.into()
}

/// `json` with the names of these fields in place of their ids.
fn with_names(mut json: Value, fields: &[Field]) -> Value {
    for field in fields {
        let text = json.to_string().replace(&*field.id, &field.name);
        json = with_names(serde_json::from_str(&text).unwrap(), field.children());
    }
    json
}

#[test]
fn a_stored_value_says_what_it_is() {
    let seo = object("x", json!([text("a")]));
    let hero = blocks("x", "hero", json!([text("a")]));
    // The field, what is written, what is stored, and what is read.
    let table = json!([
        [text("x"), "[1]", "[1]", "[1]"],
        [field("x", "number"), "3.0", 3, 3],
        [field("x", "json"), 3, 3, 3],
        [field("x", "json"), {"fields": 1}, {"json": {"fields": 1}}, {"fields": 1}],
        [list(text("x")), ["a"], ["a"], ["a"]],
        [list(text("x")), "[\"a\"]", ["a"], ["a"]],
        [seo, {"a": "A"}, {"fields": {"a": "A"}}, {"a": "A"}],
        [seo, {"a": null}, {"fields": {}}, {}],
        [list(seo.clone()), [{"a": "A"}], [{"fields": {"a": "A"}}], [{"a": "A"}]],
        [
            hero,
            [{"_block": "hero", "a": "A"}],
            [{"block": "hero", "fields": {"a": "A"}}],
            [{"_block": "hero", "a": "A"}],
        ],
    ]);
    for row in table.as_array().unwrap() {
        let page = page(json!([row[0]]));
        let doc = write(&page, None, &json!({"x": row[1]}));
        let stored = with_names(json!(doc), &page.fields);
        assert_eq!(stored, json!({"values": {"x": row[2]}}), "{row}");
        assert_eq!(read(&doc, &page)["x"], row[3], "{row}");
    }
}

#[test]
fn a_patch_changes_what_it_names_and_reports_every_fault() {
    let needed = json!({"name": "a", "type": "number", "required": true});
    let page = page(json!([
        {"name": "title", "type": "text", "required": true},
        {"name": "size", "type": "text", "default": "M"},
        field("price", "decimal"),
        list(object("rows", json!([needed]))),
        blocks("body", "hero", json!([needed])),
    ]));
    let start = write(&page, None, &json!({"title": "A", "price": "65"}));
    // The values, the names to unset, and the entry that results or the faults.
    let table = json!([
        [{}, [], {"title": "A", "size": "M", "price": "65"}],
        [{"price": "65.00"}, [], {"title": "A", "size": "M", "price": "65"}],
        [{"title": "B", "price": null}, [], {"title": "B", "size": "M"}],
        [{}, ["size"], {"title": "A", "price": "65"}],
        [{"size": "L"}, ["size"], ["argument_invalid unset"]],
        [{"titel": "B"}, ["cost"], ["field_unknown titel", "field_unknown cost"]],
        [{"title": null}, [], ["value_missing title"]],
        [{"title": {}}, [], ["value_invalid title"]],
        [{"rows": 1}, [], ["value_invalid rows"]],
        [{"rows": [1, {}]}, [], ["value_invalid rows[0]", "value_missing rows[1].a"]],
        [{"rows": [{"a": "x"}]}, [], ["value_invalid rows[0].a"]],
        [{"rows": [{"a": 1, "b": 2}]}, [], ["field_unknown rows[0].b"]],
        [{"body": [{"a": 1}]}, [], ["value_invalid body[0]._block"]],
        [{"body": [{"_block": "hero"}]}, [], ["value_missing body[0].a"]],
    ]);
    for row in table.as_array().unwrap() {
        let mut patch = patch(row[0].clone());
        patch.unset = serde_json::from_value(row[1].clone()).unwrap();
        let result = match patch.apply(&page, Some(&start), Some(&start), &stamp()) {
            Ok(doc) => read(&doc, &page),
            Err(faults) => codes_and_paths(&faults),
        };
        assert_eq!(result, row[2], "{row}");
    }
}

#[test]
fn a_fact_describes_the_present_value() {
    let product = entity("product", json!([field("price", "number")]));
    let id = &product.fields[0].id;
    let old = json!({"source": "List", "owner": "Ann", "verified_at": "2020-01-01"});
    let mut start = write(&product, None, &json!({"price": 1}));
    start
        .facts
        .insert(id.clone(), serde_json::from_value(old.clone()).unwrap());
    let at = "2030-01-01T00:00:00Z";
    let stamp = Stamp {
        sources: vec!["Mail".to_owned()],
        at: at.parse().unwrap(),
        now: at.parse().unwrap(),
    };
    let renewed = json!({"source": "Mail", "owner": "Ann", "verified_at": at});
    // The patch, and the fact that results or the faults.
    let table = json!([
        [{"values": {"price": 1}}, old],
        [{"values": {"price": 1}, "confirm": true}, renewed],
        [{"values": {"price": 2}}, renewed],
        [{"values": {"price": null}}, null],
        [{"fact": {"verified_at": "now"}}, renewed],
        [{"fact": {"owner": ""}}, {"source": "List", "verified_at": "2020-01-01"}],
        [{"fact": {"source": null, "owner": null, "verified_at": null}}, null],
        [{"fact": {"verified_at": "2030-01-03"}}, ["argument_invalid facts.price.verified_at"]],
        [{"fact": {"author": "Bo"}}, ["argument_unknown facts.price.author"]],
        [
            {"fact": {"valid_from": "2030-01-02", "valid_until": "2030-01-01"}},
            ["argument_invalid facts.price.valid_until"],
        ],
        [{"values": {"price": null}, "fact": {}}, ["argument_invalid facts.price"]],
    ]);
    for row in table.as_array().unwrap() {
        let mut patch = Patch {
            values: row[0]["values"].as_object().cloned().unwrap_or_default(),
            confirm: row[0]["confirm"] == true,
            ..Patch::default()
        };
        if let Some(fact) = row[0].get("fact") {
            patch.facts.insert("price".to_owned(), fact.clone());
        }
        let result = match patch.apply(&product, Some(&start), Some(&start), &stamp) {
            Ok(doc) => json!(doc.facts.get(id)),
            Err(faults) => codes_and_paths(&faults),
        };
        assert_eq!(result, row[1], "{row}");
    }
}

#[test]
fn a_date_holds_through_its_last_moment() {
    let table = [
        ("2030-01-31", "2030-01-31T23:59:59Z", false),
        ("2030-01-31", "2030-02-01T00:00:00Z", true),
        ("2030-01-31T09:00:00Z", "2030-01-31T09:00:00Z", false),
        ("2030-01-31T09:00:00Z", "2030-01-31T09:00:01Z", true),
    ];
    for (until, now, expired) in table {
        let fact = Fact {
            valid_until: Some(until.to_owned()),
            ..Fact::default()
        };
        assert_eq!(fact.has_expired(now.parse().unwrap()), expired, "{now}");
    }
}

#[test]
fn a_merge_takes_a_value_and_its_fact_together() {
    let doc = |json: &Value| -> EntryDoc { serde_json::from_value(json.clone()).unwrap() };
    let values = |a: i64, b: i64| json!({"values": {"a": a, "b": b}});
    let with_fact = |a: i64, key: &str, text: &str| {
        let facts = json!({"a": {key: text}});
        json!({"values": {"a": a, "b": 1}, "facts": facts})
    };
    let owned = with_fact(1, "owner", "Ann");
    let early = with_fact(2, "verified_at", "2030-01-01");
    let late = with_fact(2, "verified_at", "2030-01-02");
    // Ours, theirs, the merge and its conflicts, from a base in which both values are 1.
    let table = json!([
        [values(2, 1), values(1, 3), values(2, 3), []],
        [values(2, 1), values(2, 1), values(2, 1), []],
        [values(2, 1), values(3, 3), values(2, 3), ["a"]],
        [{"values": {"b": 1}}, values(1, 3), {"values": {"b": 3}}, []],
        [{"values": {"b": 1}}, values(3, 1), {"values": {"b": 1}}, ["a"]],
        [values(1, 1), owned, owned, []],
        [values(2, 1), owned, values(2, 1), ["a"]],
        [early, late, early, []],
    ]);
    let base = doc(&values(1, 1));
    for row in table.as_array().unwrap() {
        let (merged, conflicts) = doc(&row[0]).merged(&base, &doc(&row[1]));
        assert_eq!(merged, doc(&row[2]), "{row}");
        assert_eq!(json!(conflicts), row[3], "{row}");
    }
}

/// Where a field can be.
#[derive(Clone, Copy, Debug)]
enum Depth {
    Top,
    Object,
    ObjectInObject,
    List,
    Block,
    ListInBlock,
}

impl Depth {
    /// Each with the names that lead to it.
    const ALL: [(Self, &[&str]); 6] = [
        (Self::Top, &[]),
        (Self::Object, &["seo"]),
        (Self::ObjectInObject, &["meta", "seo"]),
        (Self::List, &["rows"]),
        (Self::Block, &["body", "hero"]),
        (Self::ListInBlock, &["body", "hero", "rows"]),
    ];

    fn fields(self, fields: Value) -> Value {
        match self {
            Self::Top => fields,
            Self::Object => json!([object("seo", fields)]),
            Self::ObjectInObject => json!([object("meta", Self::Object.fields(fields))]),
            Self::List => json!([list(object("rows", fields))]),
            Self::Block => json!([blocks("body", "hero", fields)]),
            Self::ListInBlock => Self::Block.fields(Self::List.fields(fields)),
        }
    }

    fn values(self, mut values: Value) -> Value {
        match self {
            Self::Top => values,
            Self::Object => json!({"seo": values}),
            Self::ObjectInObject => json!({"meta": {"seo": values}}),
            Self::List => json!({"rows": [values]}),
            Self::Block => {
                values[BLOCK_KEY] = "hero".into();
                json!({"body": [values]})
            }
            Self::ListInBlock => Self::Block.values(Self::List.values(values)),
        }
    }
}

#[test]
fn a_set_may_keep_or_drop_an_unread_value_but_not_write_one() {
    // The published note, the set's note, and whether the set writes what the type does not read.
    let table = [
        (Some("old"), Some("old"), false),
        (Some("old"), None, false),
        (Some("old"), Some("new"), true),
        (None, Some("new"), true),
    ];
    for (depth, parents) in Depth::ALL {
        let wide = page(depth.fields(json!([text("title"), text("note")])));
        let trail = [parents, &["note"]].concat();
        for remaining in [json!([text("title")]), json!([])] {
            let narrow = revised(&wide, depth.fields(remaining.clone()));
            for (old, new, is_written) in table {
                let case = format!("{depth:?} {remaining} {old:?} {new:?}");
                let published = write(&wide, None, &depth.values(json!({"note": old})));
                let mut ours = write(&wide, None, &depth.values(json!({"note": new})));
                let trails = json!(ours.unread_changes(&narrow, &Default::default(), &published));
                let expected = if is_written {
                    json!([trail])
                } else {
                    json!([])
                };
                assert_eq!(with_names(trails, &wide.fields), expected, "{case}");
                if is_written {
                    ours.undo_unread_changes(&narrow, &Default::default(), &published);
                    assert_eq!(ours, published, "{case}");
                }
            }
        }
    }
}

#[test]
fn an_edit_keeps_the_values_of_removed_fields() {
    for (depth, _) in Depth::ALL {
        let wide = page(depth.fields(json!([text("title"), text("note")])));
        let narrow = revised(&wide, depth.fields(json!([text("title")])));
        let published = write(
            &wide,
            None,
            &depth.values(json!({"title": "A", "note": "N"})),
        );
        let edited = write(
            &narrow,
            Some(&published),
            &depth.values(json!({"title": "B"})),
        );
        let expected = depth.values(json!({"title": "B", "note": "N"}));
        assert_eq!(read(&edited, &wide), expected, "{depth:?}");
        assert!(
            edited
                .unread_changes(&narrow, &Default::default(), &published)
                .is_empty()
        );
    }
}

#[test]
fn an_item_takes_its_unread_values_along() {
    let wide = page(Depth::List.fields(json!([text("t"), text("n")])));
    let narrow = revised(&wide, Depth::List.fields(json!([text("t")])));
    let a = json!({"t": "a", "n": "1"});
    let b = json!({"t": "b", "n": "2"});
    let published = write(&wide, None, &json!({"rows": [a, b]}));
    // The rows as written, and as they would read with the field back.
    let table = json!([
        [[{"t": "b"}, {"t": "a"}], [b, a]],
        [[{"t": "b"}], [b]],
        [[{"t": "c"}, {"t": "b"}], [{"t": "c", "n": "1"}, b]],
        [[{"t": "c"}, {"t": "a"}, {"t": "b"}], [{"t": "c"}, a, b]],
    ]);
    for row in table.as_array().unwrap() {
        let edited = write(&narrow, Some(&published), &json!({"rows": row[0]}));
        assert_eq!(read(&edited, &wide)["rows"], row[1], "{row}");
        assert!(
            edited
                .unread_changes(&narrow, &Default::default(), &published)
                .is_empty()
        );
    }
}

#[test]
fn a_fact_is_unread_unless_an_entity_has_its_field() {
    let product = entity("product", json!([text("title")]));
    let id = &product.fields[0].id;
    let published = write(&product, None, &json!({"title": "A"}));
    let mut ours = published.clone();
    ours.facts.get_mut(id).unwrap().owner = Some("Ann".to_owned());
    let table = [
        (product.clone(), json!([])),
        (revised(&product, json!([])), json!([[id]])),
        (
            fixtures::content_type("product", json!([text("title")])),
            json!([[id]]),
        ),
    ];
    for (content_type, expected) in table {
        let trails = ours.unread_changes(&content_type, &Default::default(), &published);
        assert_eq!(json!(trails), expected);
        let mut undone = ours.clone();
        undone.undo_unread_changes(&content_type, &Default::default(), &published);
        assert_eq!(undone == ours, trails.is_empty());
        assert!(
            undone
                .unread_changes(&content_type, &Default::default(), &published)
                .is_empty()
        );
    }
}
