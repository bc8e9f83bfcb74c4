use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::*;
use crate::entry::{Entry, Patch};
use crate::fixtures::*;

fn entry_with(fields: Value, values: Value) -> Entry {
    let content_type = content_type("page", fields);
    let version = entry(&content_type, 1, None, values);
    Entry::new("a".into(), content_type, published(version).unwrap())
}

/// `options` has `r` for a regular expression, `c` to match case and `w` for whole words.
fn replaced(text: &str, find: &str, replacement: &str, options: &str) -> Result<String, String> {
    let page = entry_with(json!([field("body", "markdown")]), json!({"body": text}));
    let search = TextSearch {
        find: find.to_owned(),
        regex: options.contains('r'),
        match_case: options.contains('c'),
        whole_word: options.contains('w'),
        fields: Vec::new(),
    };
    let values = Finder::new(&search, &[&page.content_type])
        .and_then(|finder| Replacer::new(finder, replacement)?.values(&page))
        .map_err(|fault| fault.message)?;
    Ok(values
        .get("body")
        .and_then(Value::as_str)
        .unwrap_or(text)
        .to_owned())
}

#[test]
fn a_word_is_not_replaced_in_a_token_or_an_address() {
    for (text, expected) in [
        ("tea {{tea/tea#tea}} tea", "X {{tea/tea#tea}} X"),
        (r"\{{tea/a#b}} `{{tea/a#b}}`", r"\{{X/a#b}} `{{X/a#b}}`"),
        ("[tea](entry:tea/tea \"tea\")", "[X](entry:tea/tea \"X\")"),
        (
            "![tea](media:tea.png) [a](<tea time>)",
            "![X](media:tea.png) [a](<tea time>)",
        ),
        (
            "[a](../tea) [b](#tea) [c](tea)",
            "[a](../tea) [b](#tea) [c](tea)",
        ),
        (
            "[tea][Tea] [tea]\n\n[tea]: /tea",
            "[X][Tea] [tea]\n\n[tea]: /tea",
        ),
        (
            "(HTTPS://a.example/b_(tea)?c[d]=tea) tea",
            "(HTTPS://a.example/b_(tea)?c[d]=tea) X",
        ),
        (
            "はhttps://a.example/茶/teaのtea",
            "はhttps://a.example/茶/teaのX",
        ),
        ("https://a.example/茶tea", "https://a.example/茶tea"),
        (
            "<https://tea.example> <a href='/tea'>tea</a>",
            "<https://tea.example> <a href='/tea'>X</a>",
        ),
        (
            "See https://example.com/tea, tea.",
            "See https://example.com/tea, X.",
        ),
        (
            "See https://example.com/thé/tea tea",
            "See https://example.com/thé/tea X",
        ),
        (
            "www.tea.example or tea@example.com",
            "www.tea.example or tea@example.com",
        ),
        (
            "tea https://a.example/चाय?x=tea https://a.example/차-תה-tea",
            "X https://a.example/चाय?x=tea https://a.example/차-תה-tea",
        ),
        (
            "は https://a.example/茶tea。tea",
            "は https://a.example/茶tea。X",
        ),
        ("/shop/tea", "/shop/tea"),
    ] {
        assert_eq!(replaced(text, "tea", "X", "").unwrap(), expected);
        assert_eq!(replaced(text, "t.a", "X", "r").unwrap(), expected);
    }
}

#[test]
fn a_search_that_names_a_token_or_an_address_reaches_it() {
    let text = "{{a/b#price}} [x](https://www.old.example/blog/old.example-1?ref=z)";
    for (find, options, expected) in [
        (
            "{{a/b#price}}",
            "",
            "X [x](https://www.old.example/blog/old.example-1?ref=z)",
        ),
        (
            "#price",
            "",
            "{{a/bX}} [x](https://www.old.example/blog/old.example-1?ref=z)",
        ),
        (
            "/blog/",
            "",
            "{{a/b#price}} [x](https://www.old.exampleXold.example-1?ref=z)",
        ),
        (
            "old.example",
            "",
            "{{a/b#price}} [x](https://www.X/blog/old.example-1?ref=z)",
        ),
        (r"https?://[^)]+", "r", "{{a/b#price}} [x](X)"),
        (r"\S+", "r", text),
        ("ld.example", "", text),
        (
            ".example",
            "",
            "{{a/b#price}} [x](https://www.oldX/blog/old.example-1?ref=z)",
        ),
    ] {
        assert_eq!(
            replaced(text, find, "X", options).unwrap(),
            expected,
            "{find}"
        );
    }
}

#[test]
fn many_matches_in_one_address_take_linear_time() {
    let address = format!("https://{}b", "a.".repeat(200_000));
    let started = std::time::Instant::now();
    assert!(replaced(&address, "a.", "X", "").unwrap() == address);
    assert!(started.elapsed().as_secs() < 20);
}

#[test]
fn case_words_and_groups_work_in_any_script() {
    for (text, find, replacement, options, expected) in [
        ("ÉTÉ été İ", "été", "x", "", "x x İ"),
        ("ΟΔΟΣ οδος", "οδος", "x", "", "x x"),
        ("Tea tea", "tea", "x", "c", "Tea x"),
        (
            "tea teapot _tea_ étea",
            "tea",
            "x",
            "w",
            "x teapot _x_ étea",
        ),
        ("teapot tea teas", "tea|teapot", "x", "rw", "x x teas"),
        ("緑茶と紅茶", "茶", "ちゃ", "", "緑ちゃと紅ちゃ"),
        ("a.b axb", "a.b", "$1", "", "$1 axb"),
        ("5 USD", r"(?<n>\d+) usd", "$$${n} ${1}x", "r", "$5 5x"),
    ] {
        assert_eq!(
            replaced(text, find, replacement, options).unwrap(),
            expected
        );
    }
}

#[test]
fn a_search_that_would_mislead_is_refused() {
    for (find, replacement, says) in [
        ("", "", "1 to 2,000"),
        ("(", "", "unclosed group"),
        ("x*", "", "empty text"),
        ("tea", "$5", "no group `5`"),
        ("(tea)", "$1s", "no group `1s`"),
        ("(tea)", r"\1", "Write $1"),
    ] {
        let refusal = replaced("tea", find, replacement, "r").unwrap_err();
        assert!(refusal.contains(says), "{refusal}");
    }
}

fn computed(name: &str, source: &str) -> Result<Value, String> {
    let row = list(object("rows", json!([field("cost", "decimal")])));
    let fields = json!([
        field("price", "decimal"),
        field("data", "json"),
        text("title"),
        row
    ]);
    let values = json!({"price": "0.125", "title": "a, b", "rows": [{"cost": "1.10"}]});
    let page = entry_with(fields, values);
    let compute = BTreeMap::from([(name.to_owned(), source.to_owned())]);
    let patch = Update::new(&page.content_type, Patch::default(), &compute)
        .and_then(|mut update| update.patch(&page))
        .map_err(|faults| faults[0].message.clone())?;
    Ok(patch.values[name].clone())
}

#[test]
fn formulas_give_exact_values() {
    for (name, source, expected) in [
        ("price", "round(entry.price, 2)", json!("0.13")),
        ("price", "round(-entry.price, 2)", json!("-0.13")),
        ("price", "round(2.5)", json!("3")),
        ("price", "round(11, 2)", json!("11.00")),
        ("price", "1 / 3", json!("0.3333333333333333333333333333")),
        (
            "data",
            "[round(11, 2), 0.1 + 0.2, null]",
            json!([11, 0.3, null]),
        ),
        ("data", "entry.title.split(', ')", json!(["a", "b"])),
        (
            "data",
            "'né'.split('') + ''.split(',')",
            json!(["n", "é", ""]),
        ),
        (
            "title",
            "['a', key].join('-') + ['b', 'c'].join()",
            json!("a-abc"),
        ),
        ("title", "entry.title.replace(', ', ' & ')", json!("a & b")),
        (
            "rows",
            "entry.rows.map(row, {'cost': row.cost * 2})",
            json!([{"cost": "2.20"}]),
        ),
    ] {
        assert_eq!(computed(name, source), Ok(expected), "{source}");
    }
}

#[test]
fn a_formula_cannot_build_more_than_it_pays_for() {
    let text = format!("'{}'", "x".repeat(1_000));
    let wide = format!("{text}.replace('x', {text})");
    for (source, says) in [
        (format!("{wide}.replace('x', {text})"), "too much work"),
        (
            format!("[{wide}].map(big, {text}.split('').map(c, big))"),
            "too much work",
        ),
        (format!("{text}.split('').join({wide})"), "too much work"),
        ("round(1, 29)".to_owned(), "0 to 28 places"),
        ("round(1, 0.5)".to_owned(), "0 to 28 places"),
        ("[1].join()".to_owned(), "needs strings"),
        ("'a'.replace('a')".to_owned(), "a.replace(b, c)"),
    ] {
        let refusal = computed("data", &source).unwrap_err();
        assert!(refusal.contains(says), "{refusal}");
    }
}

#[test]
fn a_patch_can_fill_what_is_empty_and_leaves_free_json_as_it_is() {
    let fields = json!([
        list(text("tags")),
        object("seo", json!([text("title")])),
        field("data", "json")
    ]);
    let page = entry_with(fields, json!({"data": {"a": 1, "b": 2}}));
    let operations = [
        json!({"op": "add", "path": "/tags/-", "value": "new"}),
        json!({"op": "add", "path": "/seo/title", "value": "Hi"}),
        json!({"op": "remove", "path": "/data/a"}),
    ];
    let values = JsonPatch::read(&operations).unwrap().values(&page).unwrap();
    assert_eq!(
        json!(values),
        json!({"tags": ["new"], "seo": {"title": "Hi"}, "data": {"b": 2}})
    );
}
