//! Filters, order, fields and paging, in delivery and in `list_entries`.

mod files;
mod quotes;

use crate::support::*;

fn seed_catalogue(site: &Site) -> Agent {
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type("brand", category());
    set.create_type(
        "product",
        json!({"fields": [
            {"name": "title", "type": "text"},
            {"name": "price", "type": "decimal"},
            {"name": "cost", "type": "decimal", "private": true},
            {"name": "tags", "type": "list", "settings": {"of": {"type": "text"}}},
            {"name": "size", "type": "object",
             "settings": {"fields": [{"name": "width", "type": "number"}]}},
            {"name": "brand", "type": "reference", "settings": {"target": "brand"}},
        ]}),
    );
    set.create("brand", "acme", json!({"title": "Acme"}));
    set.create(
        "product",
        "a",
        json!({"title": "Zebra mug", "price": "9.50", "cost": "1", "tags": ["new", "sale"]}),
    );
    set.create(
        "product",
        "b",
        json!({"title": "Éclair tin", "price": "100", "size": {"width": 3}, "brand": "acme"}),
    );
    set.create(
        "product",
        "c",
        json!({"title": "apple MUG", "price": "9.5", "tags": ["sale"], "size": {"width": 12}}),
    );
    set.create("product", "d", json!({"title": "Fig jar"}));
    site.publish(set.submit());
    agent
}

fn keys(page: &Value) -> String {
    page["items"]
        .list()
        .iter()
        .map(|item| item["key"].text())
        .collect()
}

fn queries_give_these_entries(site: &Site) {
    seed_catalogue(site);
    for (query, expected) in [
        ("filter[price]=9.500", "ac"),
        ("filter[price][ne]=9.5", "bd"),
        ("filter[price][gt]=10", "b"),
        ("filter[price][gte]=9.5&filter[price][lt]=100", "ac"),
        ("filter[_key][in]=a,d", "ad"),
        ("filter[title][contains]=mug", "ac"),
        ("filter[title][starts_with]=Fig", "d"),
        ("filter[price][exists]=false", "d"),
        ("filter[tags]=sale", "ac"),
        ("filter[size.width][lte]=3", "b"),
        ("filter[brand]=acme", "b"),
        ("filter[brand][title]=Acme", "b"),
        ("filter[_published_at][lt]=2001-01-01", ""),
        ("filter[_published_at][lte]=now", "abcd"),
        (
            "filter[_or][0][price][gt]=10&filter[_or][1][tags]=new",
            "ab",
        ),
        (
            "filter[_or][7][tags]=sale&filter[_or][7][size.width]=12&filter[_or][2][_key][in][]=d",
            "cd",
        ),
        (
            "filter[tags]=sale&filter[_or][0][brand]=acme&filter[_or][1][_or][0][_key]=c",
            "c",
        ),
        (
            "filter[price][_or][0][gt]=10&filter[price][_or][1][exists]=false",
            "bd",
        ),
        ("sort=title", "cbda"),
        ("sort=-price", "bacd"),
        ("sort=price,title", "cabd"),
        ("sort=-_key&offset=1&limit=2", "cb"),
        ("offset=9", ""),
    ] {
        let (status, page) = site
            .server()
            .get(&format!("/api/v1/entries/product?{query}"));
        assert_eq!((status, keys(&page).as_str()), (200, expected), "{query}");
    }
}

fn list_entries_takes_the_same_query(site: &Site) {
    let query = json!({
        "type": "product", "filter": {"price": {"lt": 10}}, "sort": "title", "fields": ["title"],
    });
    let page = seed_catalogue(site).call("list_entries", query);
    assert_eq!(
        page["items"].pluck("values"),
        json!([{"title": "apple MUG"}, {"title": "Zebra mug"}])
    );
    let delivered = site
        .server()
        .get("/api/v1/entries/product?filter[price][lt]=10&sort=title&fields=title")
        .1;
    assert_eq!(
        delivered["items"].pluck("values"),
        page["items"].pluck("values")
    );
}

fn alternatives_choose_what_a_tool_lists_and_updates(site: &Site) {
    let agent = seed_catalogue(site);
    let filter =
        json!({"_or": [{"price": {"gt": 10}}, {"tags": "new"}], "_published_at": {"lte": "now"}});
    let listed = agent.call("list_entries", json!({"type": "product", "filter": filter}));
    assert_eq!(keys(&listed), "ab");
    let update =
        json!({"type": "product", "filter": filter, "values": {"price": 1}, "dry_run": true});
    assert_eq!(agent.call("update_entries", update)["updated"], 2);
}

fn a_list_that_reads_the_clock_follows_it(site: &Site) {
    let set = site.open();
    set.create_type(
        "event",
        json!({"fields": [{"name": "ends", "type": "date_time"}]}),
    );
    set.create("event", "a", json!({"ends": "2090-01-01T00:00:00Z"}));
    site.publish(set.submit());
    let server = site.server();
    let token = site.token("preview", &["--preview"]);
    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(4);
    let set = site.open();
    set.create("event", "b", json!({"ends": soon}));
    site.publish(set.submit());

    let upcoming = "/api/v1/entries/event?filter[ends][gt]=now";
    let ahead = server
        .get_as(&token, &format!("{upcoming}&at=2091-01-01"))
        .1;
    assert_eq!(keys(&ahead), "");
    eventually("it is live", || {
        server.get("/api/v1/entries/event/b").0 == 200
    });
    // It is asked for often enough to be remembered, if it could be.
    eventually("it has ended", || keys(&server.get(upcoming).1) == "a");
    assert!(jiff::Timestamp::now() >= soon);
}

fn fields_reach_through_objects_blocks_and_references(site: &Site) {
    let set = site.open();
    let text = |name: &str| json!({"name": name, "type": "text"});
    let boss = json!({"name": "boss", "type": "reference", "settings": {"target": "person"}});
    let pay = json!({"name": "pay", "type": "number", "private": true});
    set.create_type(
        "person",
        json!({"fields": [text("name"), text("bio"), pay, boss]}),
    );
    set.create_type("post", json!({"fields": [
        text("title"),
        {"name": "seo", "type": "object", "settings": {"fields": [text("title"), text("note")]}},
        {"name": "parts", "type": "blocks", "settings": {"blocks": [
            {"name": "quote", "fields": [text("text"), boss]},
            {"name": "rule", "fields": [text("style")]}]}},
        {"name": "author", "type": "reference", "settings": {"target": "person"}},
    ]}));
    set.create("person", "c", json!({"name": "C", "bio": "Top"}));
    set.create(
        "person",
        "b",
        json!({"name": "B", "bio": "Middle", "boss": "c"}),
    );
    set.create(
        "person",
        "a",
        json!({"name": "A", "bio": "New", "pay": 1, "boss": "b"}),
    );
    set.create("post", "p", json!({
        "title": "P", "seo": {"title": "S", "note": "N"}, "author": "a",
        "parts": [{"_block": "quote", "text": "Q", "boss": "c"}, {"_block": "rule", "style": "x"}],
    }));
    site.publish(set.submit());

    let stub = |key: &str| json!({"type": "person", "key": key});
    let post = "/api/v1/entries/post/p";
    for (query, expected) in [
        (
            "fields=title,author.name",
            json!({"title": "P", "author": {"name": "A"}}),
        ),
        ("fields=seo.note", json!({"seo": {"note": "N"}})),
        (
            "fields=author.boss.boss.name&depth=0",
            json!({"author": {"boss": {"boss": {"name": "C"}}}}),
        ),
        ("fields=author.boss", json!({"author": {"boss": stub("b")}})),
        (
            "fields=author,author.boss.name",
            json!({"author": {"name": "A", "bio": "New", "boss": {"name": "B", "bio": "Middle",
                "boss": stub("c")}}}),
        ),
        (
            "fields=parts.boss.name",
            json!({"parts": [{"_block": "quote", "boss": {"name": "C"}}, {"_block": "rule"}]}),
        ),
        (
            "fields=parts._block",
            json!({"parts": [{"_block": "quote"}, {"_block": "rule"}]}),
        ),
    ] {
        let (status, entry) = site.server().get(&format!("{post}?{query}"));
        assert_eq!((status, only_values(&entry)), (200, expected), "{query}");
    }
    for (fields, named) in [
        ("author.pay", "author.pay"),
        ("author.boss.boss.boss.name", "too far"),
        ("author.", "author."),
    ] {
        site.server()
            .refuses(400, &format!("{post}?fields={fields}"))
            .names(named);
    }
}

/// Each entry that is embedded gives way to its values.
fn only_values(value: &Value) -> Value {
    match value.get("values").unwrap_or(value) {
        Value::Object(members) => members
            .iter()
            .map(|(name, member)| (name, only_values(member)))
            .collect(),
        Value::Array(items) => items.iter().map(only_values).collect(),
        other => other.clone(),
    }
}

fn what_is_unknown_or_private_is_refused_by_name(site: &Site) {
    seed_catalogue(site);
    for (query, named) in [
        ("filters[price]=1", "filters"),
        ("filter[prise]=1", "prise"),
        ("filter[price][above]=1", "above"),
        ("filter[price]=cheap", "cheap"),
        ("sort=colour", "colour"),
        ("sort=tags", "tags"),
        ("fields=colour", "colour"),
        ("filter[cost][gt]=0", "cost"),
        ("sort=cost", "cost"),
        ("fields=cost", "cost"),
        ("fields=brand.colour", "brand.colour"),
        ("fields=price.amount", "comes whole"),
        ("filter[_or][price]=1", "filter[_or][0]"),
        ("filter[_or][0]=1", "filter[_or][0]"),
        ("filter[_or][0][price]=1&filter[_or][1][cost]=1", "cost"),
        ("cursor=c00&offset=1", "offset"),
    ] {
        site.server()
            .refuses(400, &format!("/api/v1/entries/product?{query}"))
            .names(named);
    }
}

fn a_cursor_survives_publishes_that_move_the_list(site: &Site) {
    seed_catalogue(site);
    let page = |rest: &str| {
        site.server()
            .get(&format!("/api/v1/entries/product?sort=title&limit=2{rest}"))
            .1
    };
    let first = page("");
    assert_eq!(keys(&first), "cb");
    site.seed(|set| {
        set.delete("product", "b", 1);
        set.create("product", "e", json!({"title": "Acorn"}))
    });
    let second = page(&format!("&cursor={}", first["next_cursor"].text()));
    assert_eq!(
        (keys(&second).as_str(), &second["next_cursor"]),
        ("da", &Value::Null)
    );
    assert_eq!(keys(&page("")), "ec");
}

fn replies_are_compressed_and_open_to_other_origins(site: &Site) {
    seed_catalogue(site);
    let headers = [
        ("Accept-Encoding", "gzip"),
        ("Origin", "https://shop.example"),
    ];
    let reply = site
        .server()
        .request_with("/api/v1/entries/product", &headers);
    assert_eq!(reply.headers()["content-encoding"], "gzip");
    assert_eq!(reply.headers()["access-control-allow-origin"], "*");
    let held = [("If-None-Match", reply.headers()["etag"].to_str().unwrap())];
    assert_eq!(
        site.server()
            .request_with("/api/v1/entries/product", &held)
            .status(),
        304
    );
}

on_both_databases!(
    queries_give_these_entries,
    alternatives_choose_what_a_tool_lists_and_updates,
    a_list_that_reads_the_clock_follows_it,
    fields_reach_through_objects_blocks_and_references,
    list_entries_takes_the_same_query,
    what_is_unknown_or_private_is_refused_by_name,
    a_cursor_survives_publishes_that_move_the_list,
    replies_are_compressed_and_open_to_other_origins
);
