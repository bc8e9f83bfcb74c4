use serde_json::{Value, json};

use super::Merger;
use crate::fields::Fields;
use crate::form::{Control, Input};

/// Rows are written `title:text`, with spaces between.
fn list(rows: &str) -> Value {
    let row = |row: &str| {
        let (title, text) = row.split_once(':').unwrap_or((row, "-"));
        json!({"title": title, "text": text})
    };
    rows.split_whitespace().map(row).collect()
}

#[test]
fn lists_merge_by_row_and_clash_only_where_both_changed_one_thing() {
    let inputs = ["title", "text"].map(|name| Input::new(name, Control::Line));
    let control = Control::list(Control::Group(inputs.into()));
    for (mine, theirs, expected, clashes) in [
        ("a:1 b c", "a b:2 c", "a:1 b:2 c", 0),
        ("a:1 b c", "A b c", "A:1 b c", 0),
        ("a:1 b c", "a:2 b c", "a:1 b c", 1),
        ("a:1 b c", "z:9 b c", "a:1 b c", 1),
        ("c a b", "a:2 b c", "c a:2 b", 0),
        ("a:1 b c", "c b a", "c b a:1", 0),
        ("b a c", "a c b", "b a c", 1),
        ("a x b c", "y a b c z", "y a x b c z", 0),
        ("a:1 b c", "a c", "a:1 c", 0),
        ("a b:1 c", "a c", "a b:1 c", 1),
        ("a c", "a b:2 c", "a c", 1),
        ("a b c x y", "a b c x", "a b c x y", 0),
    ] {
        let base = control.typed(&list("a b c"));
        let typed = control.aligned(&base, &control.typed(&list(mine)));
        let present = list(theirs);
        let answers = Fields::default();
        let mut merger = Merger::new(&answers);
        let merged = merger.merge(&control, &base, &typed, &control.typed(&present));
        let value = control.value(&merged, &present, "", &mut Vec::new());
        assert_eq!(value, list(expected), "{mine} over {theirs}");
        assert_eq!(merger.clashes.len(), clashes, "{mine} over {theirs}");
    }
}
