//! Each stated limit, at its value and just past it. `size_limits` has those on entries and
//! replies.

use crate::support::*;

type Sized<'a, T> = (&'a str, usize, &'a dyn Fn(usize) -> T);

fn many(count: usize, each: impl Fn(usize) -> Value) -> Value {
    (0..count).map(each).collect()
}

fn a(count: usize) -> String {
    "a".repeat(count)
}

#[test]
fn tools_take_this_much() {
    let site = Site::from(Database::sqlite());
    site.seed_shop();
    let agent = site.agent("writer");
    let session = |arguments| {
        merged(
            json!({"session_id": uuid::Uuid::new_v4().to_string(), "rationale": "Try"}),
            arguments,
        )
    };
    let typed = |slug: &str, fields| {
        session(json!({"name": "Type", "slug": slug, "definition": {"fields": fields}}))
    };
    let text = |name: &str| json!({"name": name, "type": "text"});
    let entry = |key: &str| json!({"type": "product", "key": key, "values": {"title": "A"}});
    let rule = |check, examples: usize| {
        let mut rule = field_rule("product", "title", check, ["bad", "good"]);
        rule["examples"] = many(examples, |index| rule["examples"][index % 2].clone());
        session(json!({"key": "rule", "rule": rule}))
    };
    let banned = |term: String| {
        json!({
            "type": "banned_terms",
            "settings": {"terms": ["bad"], "replacement": term},
        })
    };
    let limits: [Sized<Value>; 17] = [
        (
            "open_change_set",
            4_000,
            &|n| json!({"rationale": "é".repeat(n)}),
        ),
        (
            "open_change_set",
            500,
            &|n| json!({"rationale": "Try", "sources": many(n, |index| json!(index.to_string()))}),
        ),
        (
            "open_change_set",
            20_000,
            &|n| json!({"rationale": "Try", "sources": [a(n)]}),
        ),
        ("create_entry", 200, &|n| {
            session(merged(entry("new"), json!({"session_id": a(n)})))
        }),
        ("create_entry", 200, &|n| session(entry(&"音".repeat(n)))),
        ("create_content_type", 64, &|n| {
            typed(&a(n), json!([text("a")]))
        }),
        ("create_content_type", 64, &|n| {
            typed(&format!("name{n}"), json!([text(&a(n))]))
        }),
        ("create_content_type", 1_000, &|n| {
            typed(
                &format!("wide{n}"),
                many(n, |index| text(&format!("f{index}"))),
            )
        }),
        ("create_content_type", 2_000, &|n| {
            typed(
                &format!("pattern{n}"),
                json!([merged(text("a"), json!({"settings": {"pattern": a(n)}}))]),
            )
        }),
        ("write_entries", 1_000, &|n| {
            let entry = |key: usize| json!({"key": key.to_string(), "values": {"title": "A"}});
            session(json!({"type": "product", "entries": many(n, entry)}))
        }),
        ("propose_rule", 20, &|n| rule(banned(a(1)), n)),
        ("propose_rule", 100, &|n| {
            rule(banned(a(n * 1024 - 1_000)), 2)
        }),
        ("propose_rule", 4_000, &|n| {
            let expression = format!("after.title {:>1$}", "== 'good'", n - 12);
            let check = json!({"type": "expression", "settings": {"expression": expression}});
            rule(check, 2)
        }),
        (
            "list_entries",
            200,
            &|n| json!({"type": "product", "limit": n}),
        ),
        (
            "list_entries",
            200,
            &|n| json!({"type": "product", "filter": {"stock": {"in": many(n, Value::from)}}}),
        ),
        ("search_entries", 200, &|n| json!({"query": "音".repeat(n)})),
        ("upload_media", 50, &|n| {
            session(merged(
                upload("a.txt", b"a"),
                json!({"tags": many(n, |tag| json!(tag.to_string()))}),
            ))
        }),
    ];
    for (row, (tool, limit, arguments)) in limits.into_iter().enumerate() {
        let under = agent.try_call(tool, arguments(limit)).err();
        let over = agent.try_call(tool, arguments(limit + 1)).err();
        assert!(
            under.is_none() && over.is_some(),
            "row {row}, {tool} at {limit}: {under:?}, then {over:?}"
        );
        assert_ne!(over.unwrap().0[0]["code"], "internal_error");
    }
}

#[test]
fn delivery_takes_this_much() {
    let site = Site::from(Database::sqlite());
    site.seed_pages();
    let filter = |index: usize| {
        let field = ["title", "body", "_key", "product"][index % 4];
        let operator = ["ne", "lt", "lte", "gt", "gte", "in"][index / 4];
        format!("filter[{field}][{operator}]=a&")
    };
    let limits: [Sized<String>; 8] = [
        ("entries/page", 200, &|n| format!("limit={n}")),
        ("entries/page", 3, &|n| format!("depth={n}")),
        ("entries/page", 4, &|n| {
            format!("sort={}", "title,".repeat(n))
        }),
        ("entries/page", 20, &|n| (0..n).map(filter).collect()),
        ("entries/page", 3, &|n| {
            format!("filter[{}title]=a", "next.".repeat(n))
        }),
        ("entries/page", 1_000, &|n| {
            format!("filter[title][contains]={}", a(n))
        }),
        ("entries/page", 250, &|n| {
            "filter[title][in][]=a&".repeat(200) + &"filter[body][in][]=a&".repeat(n - 200)
        }),
        ("search", 10_000, &|n| format!("q=mug&offset={n}")),
    ];
    for (route, limit, query) in limits {
        let statuses = [limit, limit + 1].map(|size| {
            site.server()
                .get(&format!("/api/v1/{route}?{}", query(size)))
                .0
        });
        assert_eq!(statuses, [200, 400], "{}", query(limit));
    }
}

#[test]
fn requests_and_uploads_hold_this_much() {
    let site = Site::from(Database::sqlite());
    let agent = site.agent("writer");
    let admin = site.visitor("admin");
    let mcp = |size: usize| {
        let mut body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
            .to_string()
            .into_bytes();
        body.resize(size, b' ');
        agent
            .post("", Value::Null)
            .bearer_auth(&agent.key)
            .body(body)
            .send()
            .unwrap()
            .status()
    };
    assert_eq!([4 << 20, (4 << 20) + 1].map(mcp), [200, 413]);
    assert_eq!(
        [50 << 20, (50 << 20) + 1].map(|size| admin.upload("zeros", &vec![0; size]).status()),
        [303, 422]
    );
    assert_eq!(
        [8 << 20, (8 << 20) + 1].map(|size| admin.post("/tokens", &[("a", &a(size - 2))]).status()),
        [422, 413]
    );
    let form = [
        ("action", "add"),
        ("url", "http://127.0.0.1/"),
        (fluentcms::engine::WEBHOOK_EVENTS[0], "on"),
    ];
    let hook = |_| admin.post("/webhooks", &form).status().as_u16();
    assert_eq!((0..21).map(hook).skip(19).collect::<Vec<_>>(), [303, 422]);
}

/// The benchmark imports 100,000 rows, in a file of about 160 MB.
#[test]
fn a_file_past_the_limits_is_refused() {
    let site = Site::from(Database::sqlite());
    let path = site.folder().join("file.csv");
    let import = || {
        site.run(&[
            "import",
            "file.csv",
            "--type",
            "new",
            "--create-type",
            "--dry-run",
        ])
    };
    let wide = |columns: usize| {
        format!(
            "key{}\nk{}\n",
            (1..columns)
                .map(|column| format!(",c{column}"))
                .collect::<String>(),
            ",x".repeat(columns - 1)
        )
    };
    std::fs::write(&path, wide(1_000)).unwrap();
    assert_eq!(import().done()["created"], 1);
    for (text, limit) in [
        (wide(1_001), "1,000 columns"),
        (
            format!("key,a\n{}", "k,x\n".repeat(100_001)),
            "100,000 rows",
        ),
    ] {
        std::fs::write(&path, text).unwrap();
        import().refused().is("limit_exceeded").says(limit);
    }
    std::fs::File::create(&path)
        .unwrap()
        .set_len((200 << 20) + 1)
        .unwrap();
    import().refused().is("limit_exceeded").says("200 MB");
}
