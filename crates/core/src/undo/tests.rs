use serde_json::json;

use super::*;
use crate::fixtures::{self, entry, field, renamed, revised, text};

fn paths(undo: &Undo) -> Value {
    undo.conflicts
        .iter()
        .map(|(path, _)| path.as_str())
        .collect()
}

fn product() -> Arc<ContentType> {
    fixtures::content_type(
        "product",
        json!([field("a", "number"), field("b", "number")]),
    )
}

/// Each of the three is an entry's values, or `null` for its absence.
fn undo_entry(before: &Value, after: &Value, now: &Value, overwrite: bool) -> Undo {
    let product = product();
    let doc = |values: &Value| {
        if values.is_null() {
            return None;
        }
        Some(entry(&product, 1, None, values.clone()).doc)
    };
    let before = doc(before);
    let after = doc(after);
    let now = doc(now);
    let history = History {
        before: before.as_ref(),
        after: after.as_ref(),
        now: now.as_ref(),
        content_type: Some(&product),
    };
    history.undo(overwrite, &FieldTypes::default())
}

#[test]
fn an_entry_goes_back_field_by_field() {
    // Before, after, now; the result, the result when overwriting, and the conflicts.
    let table = json!([
        [{"a": 1}, {"a": 2}, {"a": 2}, {"a": 1}, {"a": 1}, []],
        [{"a": 1}, {"a": 2}, {"a": 1}, {"a": 1}, {"a": 1}, []],
        [{"a": 1}, {"a": 2}, {"a": 2, "b": 5}, {"a": 1, "b": 5}, {"a": 1, "b": 5}, []],
        [{"a": 1}, {"a": 2}, {"a": 3}, {"a": 3}, {"a": 1}, ["a"]],
        [{}, {"a": 2, "b": 2}, {"a": 3, "b": 2}, {"a": 3}, {}, ["a"]],
        [null, {"a": 1}, {"a": 1}, null, null, []],
        [null, {"a": 1}, null, null, null, []],
        [null, {"a": 1}, {"a": 2}, {"a": 2}, null, [""]],
        [{"a": 1}, null, null, {"a": 1}, {"a": 1}, []],
        [{"a": 1}, null, {"a": 2}, {"a": 2}, {"a": 1}, [""]],
        [{"a": 1}, {"a": 2}, null, null, {"a": 1}, [""]],
    ]);
    for row in table.as_array().unwrap() {
        for (overwrite, expected) in [(false, &row[3]), (true, &row[4])] {
            let undo = undo_entry(&row[0], &row[1], &row[2], overwrite);
            let values = match &undo.doc {
                Some(Doc::Entry(doc)) => doc.read(&product()).0.into(),
                _ => Value::Null,
            };
            assert_eq!(values, *expected, "{row}");
            assert_eq!(paths(&undo), row[5], "{row}");
        }
    }
}

#[test]
fn a_conflict_says_what_has_happened_since() {
    let changed = "`a` has changed since: it is 3, and a revert would make it empty.";
    let table = json!([
        [{}, {"a": 2}, {"a": 3}, changed],
        [null, {"a": 2}, {"a": 3}, "It has been changed since."],
        [{}, null, {"a": 3}, "It has been created again since."],
        [{}, {"a": 2}, null, "It has been deleted since."],
    ]);
    for row in table.as_array().unwrap() {
        let undo = undo_entry(&row[0], &row[1], &row[2], false);
        assert_eq!(row[3], undo.conflicts[0].1);
    }
}

#[test]
fn a_type_goes_back_setting_by_setting() {
    let a = text("a");
    let b = text("b");
    let c = text("c");
    let limited = |settings: Value| json!({"name": "a", "type": "text", "settings": settings});
    let max_5 = limited(json!({"max_length": 5}));
    let max_9 = limited(json!({"max_length": 9}));
    let min_1 = limited(json!({"min_length": 1}));
    let both = limited(json!({"min_length": 1, "max_length": 5}));
    // From the fields `a` and `b`: after, now; the result, the result when overwriting, and the
    // conflicts.
    let table = json!([
        [[a, b, c], [a, b, c], [a, b], [a, b], []],
        [[b], [b, c], [a, b, c], [a, b, c], []],
        [[b, a], [b, max_5], [max_5, b], [max_5, b], []],
        [
            [renamed("a", text("x")), b],
            [text("x"), c],
            [a, c],
            [a, c],
            []
        ],
        [[max_5, b], [both, b], [min_1, b], [min_1, b], []],
        [
            [max_5, b],
            [max_9, b],
            [max_9, b],
            [a, b],
            ["fields.a.settings.max_length"]
        ],
        [[max_5, b], [b], [b], [a, b], ["fields.a"]],
    ]);
    for row in table.as_array().unwrap() {
        let before = fixtures::content_type("product", json!([a, b]));
        let after = revised(&before, row[0].clone());
        let now = revised(&after, row[1].clone());
        let history = History {
            before: Some(&Doc::Schema(before.clone())),
            after: Some(&Doc::Schema(after)),
            now: Some(&Doc::Schema(now)),
            content_type: None,
        };
        for (overwrite, expected) in [(false, &row[2]), (true, &row[3])] {
            let undo = history.undo(overwrite, &FieldTypes::default());
            assert_eq!(paths(&undo), row[4], "{row}");
            let Some(Doc::Schema(undone)) = undo.doc else {
                panic!("no type: {row}");
            };
            assert_eq!(undone.definition()["fields"], *expected, "{row}");
            // With its id, a field that returns finds its values again.
            if let Some(field) = undone.field("a") {
                assert_eq!(field.id, before.fields[0].id, "{row}");
            }
        }
    }
}
