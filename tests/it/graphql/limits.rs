//! Queries that would take too much are refused, and those just inside are answered.

use super::*;

fn repeated(count: usize, write: impl Fn(usize) -> String) -> String {
    (0..count).map(write).collect::<Vec<_>>().join(" ")
}

/// This many fields deep.
fn chain(depth: usize) -> String {
    let parents = depth - 2;
    format!(
        r#"{{ maker(key: "0") {{ {} name {} }} }}"#,
        "parent {".repeat(parents),
        "}".repeat(parents)
    )
}

fn each_stated_limit_holds(site: &Site) {
    site.seed(|set| {
        model(set);
        set.create("maker", "0", json!({"name": "Own parent", "parent": "0"}));
        set.create(
            "blog-post",
            "long",
            json!({"name": "Long", "body": "x".repeat(90_000), "makers": vec!["0"; 500]}),
        );
    });
    let server = site.server();
    let roots =
        |count, root: &str| format!("{{ {} }}", repeated(count, |n| format!("a{n}: {root}")));
    let post_with = |fields: String| format!(r#"{{ blogPost(key: "long") {{ {fields} }} }}"#);
    let bodies = |count| post_with(repeated(count, |n| format!("a{n}: body")));
    let names = |count| {
        post_with(format!(
            "makers {{ {} }}",
            repeated(count, |n| format!("a{n}: __typename"))
        ))
    };
    for query in [
        chain(24),
        roots(50, "_revision"),
        roots(10, "makerList { total }"),
        bodies(20),
        names(20),
    ] {
        data(server, &query);
    }

    let doubling = repeated(40, |n| {
        format!("fragment F{n} on Query {{ ...F{0} ...F{0} }}", n + 1)
    });
    let mentions = "query($f: MakerEntryFilter!) { makerList(filter: {_or: [".to_owned()
        + &"$f ".repeat(21)
        + "]}) { total } }";
    let operations = repeated(100, |n| format!("query Q{n} {{ ...F }}"));
    let list = format!(
        "makerList(filter: {{name: {{in: [{}]}}}}) {{ total }}",
        "1 ".repeat(100)
    );
    let shared_values = format!("{operations} fragment F on Query {{ {list} }}");
    for (query, words) in [
        (chain(25), "24 fields deep"),
        (roots(51, "_revision"), "50 things"),
        (roots(11, "makerList { total }"), "10 may be lists"),
        (roots(2, "__schema { description }"), "one `__schema`"),
        (
            format!("{{ ...F0 }} {doubling} fragment F40 on Query {{ __typename }}"),
            "at most",
        ),
        (post_with("name ".repeat(5_000)), "5000 fields"),
        (
            "{ ...F } fragment F on Query { ...F }".to_owned(),
            "inside itself",
        ),
        (mentions, "20 times"),
        ("{ __schema { a: types { name } } }".to_owned(), "alias"),
        (
            "{ __schema { types { fields { type { fields { name } } } } } }".to_owned(),
            "inside another",
        ),
        (
            format!("{{ __schema {{ types {{ {} }} }} }}", "name ".repeat(600)),
            "600 fields",
        ),
        (shared_values, "5000 values in its arguments"),
        (bodies(200), "16 MB"),
        (names(600), "250000 values"),
    ] {
        refused(server, &query, "limit_exceeded", words);
    }
    for brackets in [
        "{ a ".repeat(10_000),
        format!(
            "{{ makerList(filter: {}) {{ total }} }}",
            "{a:".repeat(10_000)
        ),
        format!(
            "{{ makerList(filter: {}) {{ total }} }}",
            "[".repeat(30_000)
        ),
        format!("query($a: {}Int) {{ _revision }}", "[".repeat(30_000)),
    ] {
        refused(server, &brackets, "limit_exceeded", "64 brackets");
    }
    let query = "query($f: MakerEntryFilter) { makerList(filter: $f) { total } }";
    let body = json!({"query": query, "variables": {"f": {"_or": vec![json!({}); 200]}}});
    assert!(
        post(server, "", None, &body).1["errors"][0]["message"]
            .text()
            .contains("200 may be objects")
    );
    let (status, reply) = post(server, "", None, &json!({"query": " ".repeat(65_536)}));
    assert_eq!(
        (status, &reply["errors"][0]["extensions"]["code"]),
        (413, &json!("request_too_large"))
    );
    assert_eq!(data(server, "{ _revision }"), json!({"_revision": 1}));
}

on_both_databases!(each_stated_limit_holds);
