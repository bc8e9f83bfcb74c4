//! What a front end asks for.

use super::*;

fn a_page_comes_with_its_blocks_components_and_references(site: &Site) {
    seed(site);
    let query = r#"
        fragment Seo on SeoComponent { title image { alt contentType width } }
        { blogPost(key: "a") {
            _key _url heading: name body price extra made_by seo { ...Seo }
            maker { size } next { __typename _key ... on MakerEntry { name } }
            parts { __typename ...Seo ... on BlogPostEntry_parts_pull_quote { _block by { name } } }
          }
          absent: blogPost(key: "z") { name } }"#;
    let expected = json!({"absent": null, "blogPost": {
        "_key": "a", "_url": "/blog/a", "heading": "Tea", "body": "By Acme", "price": "9.50",
        "extra": {"a": [null]}, "made_by": "Acme",
        "seo": {"title": "Leaves", "image": {"alt": "A pot", "contentType": "image/png",
            "width": 4}},
        "maker": {"size": 3.0},
        "next": {"__typename": "MakerEntry", "_key": "acme", "name": "Acme"},
        "parts": [
            {"__typename": "BlogPostEntry_parts_pull_quote", "_block": "pull-quote",
                "by": {"name": "Acme"}},
            {"__typename": "SeoComponent", "title": "More", "image": null},
        ],
    }});
    assert_eq!(data(site.server(), query), expected);

    let query = r#"{
        french: resolve(path: "/fr/blog/a") {
          locale alternates { locale url }
          entry { _locale _fallbacks { field locale } ... on BlogPostEntry { name } } }
        moved: resolve(path: "/old") { entry { _key } redirect { to status } }
        nothing: resolve(path: "/nothing") { locale }
        own: blogPostList(locale: "fr", fallback: false) { total items { body } } }"#;
    let expected = json!({
        "french": {
            "locale": "fr",
            "alternates": [{"locale": "en", "url": "/blog/a"},
                {"locale": "fr", "url": "/fr/blog/a"}],
            "entry": {"_locale": "fr", "_fallbacks": [], "name": "Thé"},
        },
        "moved": {"entry": null, "redirect": {"to": "/blog/a", "status": 301}},
        "nothing": null,
        "own": {"total": 1, "items": [{"body": null}]},
    });
    assert_eq!(data(site.server(), query), expected);
    let query =
        r#"{ a: blogPost(key: "a") { name } b: blogPost(key: "a", locale: "en") { name } }"#;
    assert_eq!(
        data_as(site.server(), "locale=fr", None, query),
        json!({"a": {"name": "Thé"}, "b": {"name": "Tea"}})
    );
}

fn variables_fill_a_filter_and_a_fault_spoils_only_its_field(site: &Site) {
    seed(site);
    let query = "query Cheap($most: Decimal, $tag: String) {
        blogPostList(filter: {price: {lt: $most}, tags: {eq: $tag}}) { items { _key } } }
        query Other { _revision }";
    for (variables, expected) in [
        (json!({"most": "9.5"}), json!(["b"])),
        (json!({"most": 10}), json!(["a", "b"])),
        (json!({"tag": "sale", "most": null}), json!(["b"])),
    ] {
        let body = json!({"query": query, "variables": variables, "operationName": "Cheap"});
        let (_, reply) = post(site.server(), "", None, &body);
        assert_eq!(
            reply["data"]["blogPostList"]["items"].pluck("_key"),
            expected,
            "{reply}"
        );
    }

    let query = r#"query($none: String, $keys: BlogPostEntryFilter = {_key: {in: "a,b"}}) {
        one: blogPostList(filter: {_or: [{name: {eq: $none}}, {name: {eq: "Tea"}}]}) { total }
        all: blogPostList(filter: {_or: [{name: {eq: $none}}]}) { total }
        comma: blogPostList(filter: $keys) { total } }"#;
    let totals = json!({"one": {"total": 1}, "all": {"total": 2}, "comma": {"total": 0}});
    assert_eq!(data(site.server(), query), totals);

    for (arguments, code, argument) in [
        (
            r#"filter: {price: {lt: "cheap"}}"#,
            "argument_invalid",
            "filter.price.lt",
        ),
        (r#"sort: "secret""#, "field_unknown", "sort"),
        ("limit: -1", "argument_invalid", "limit"),
        (r#"locale: "xx""#, "locale_unknown", "locale"),
    ] {
        let query = format!("{{ _revision bad: blogPostList({arguments}) {{ total }} }}");
        let (status, reply) = post(site.server(), "", None, &json!({"query": query}));
        assert_eq!(
            (status, &reply["data"]),
            (200, &json!({"_revision": 1, "bad": null}))
        );
        let error = &reply["errors"][0];
        assert_eq!(error["path"], json!(["bad"]));
        assert_eq!(
            error["extensions"],
            json!({"code": code, "argument": argument})
        );
    }
    refused(
        site.server(),
        "mutation { x }",
        "argument_invalid",
        "only reads",
    );
}

fn no_private_field_is_in_the_schema(site: &Site) {
    seed(site);
    let query = "{ __schema { types { name fields { name } inputFields { name } } } }";
    let schema = data(site.server(), query).to_string();
    assert!(schema.contains("made_by") && !schema.contains("secret"));
    for query in [
        r#"{ blogPost(key: "a") { seo { secret } } }"#,
        "{ blogPostList(filter: {maker: {secret: {exists: true}}}) { total } }",
    ] {
        refused(site.server(), query, "argument_invalid", "secret");
    }
}

fn any_names_and_descriptions_give_a_valid_schema(site: &Site) {
    assert_eq!(
        data(site.server(), "{ _revision }"),
        json!({"_revision": 0})
    );
    let about = "\"\"\" \\u{0} } type X { \u{1}\u{2028}\u{feff}\u{ffff}😀\n#";
    let object = |name, fields| with_settings(name, "object", json!({"fields": fields}));
    let hidden = json!([{"name": "x", "type": "text", "private": true}]);
    site.seed(|set| {
        set.component("a.b", None, json!([field("exists", "text")]));
        for slug in ["post", "post-list", "resolve", "query", "media", "string"] {
            set.create_type(
                slug,
                json!({"description": about, "fields": [
                    {"name": "eq", "type": "text", "description": about},
                    object("a", json!([object("b", hidden.clone())])),
                    object("a_b", json!([field("true", "boolean")])),
                    with_settings("on", "blocks", json!({"blocks": [
                        {"name": "x-y", "fields": [field("in", "number")]},
                        {"name": "x.y", "fields": [field("in", "text")]},
                        {"name": "one", "use": "a.b"},
                        {"name": "two", "use": "a.b"},
                    ]})),
                    with_settings("post", "reference", json!({"target": "post"})),
                ]}),
            );
            set.create(
                slug,
                "k",
                json!({"eq": slug, "on": [{"_block": "x.y", "in": "t"}, {"_block": "two"}]}),
            );
        }
        set.settings(json!({"types": {"query": {"singleton": true}}}));
    });
    let query = r#"{
        postList { total } postList_(key: "k") { eq } resolve_(key: "k") { eq }
        query { on { ... on QueryEntry_on_x_y_ { in } ... on ABComponent { _block } } }
        __type(name: "PostEntry") { description } }"#;
    let expected = json!({
        "postList": {"total": 1}, "postList_": {"eq": "post-list"}, "resolve_": {"eq": "resolve"},
        "query": {"on": [{"in": "t"}, {"_block": "two"}]},
        "__type": {"description": about},
    });
    eventually("it is live", || {
        data(site.server(), "{ _revision }")["_revision"] == 1
    });
    assert_eq!(data(site.server(), query), expected);
}

fn a_browser_may_post_and_a_get_can_be_revalidated(site: &Site) {
    seed(site);
    let url = format!("{}/graphql", site.server().url);
    let preflight = http_client().request(reqwest::Method::OPTIONS, &url);
    let preflight = preflight
        .header("Origin", "https://example.com")
        .header("Access-Control-Request-Method", "POST");
    let allowed = preflight.send().unwrap().headers()["access-control-allow-methods"].clone();
    assert!(allowed.to_str().unwrap().contains("POST"));

    let path = "/graphql?query={_revision}";
    let first = site.server().request(path);
    assert_eq!(first.headers()["x-site-revision"], "1");
    let etag = first.headers()["etag"].to_str().unwrap();
    assert_eq!(
        site.server()
            .request_with(path, &[("If-None-Match", etag)])
            .status(),
        304
    );
    let posted = http_client().post(&url).header("If-None-Match", etag);
    assert_eq!(
        posted
            .json(&json!({"query": "{_revision}"}))
            .send()
            .unwrap()
            .status(),
        200
    );
}

on_both_databases!(
    a_page_comes_with_its_blocks_components_and_references,
    variables_fill_a_filter_and_a_fault_spoils_only_its_field,
    no_private_field_is_in_the_schema,
    any_names_and_descriptions_give_a_valid_schema,
    a_browser_may_post_and_a_get_can_be_revalidated
);

#[test]
fn the_manuals_query_works_on_the_demo() {
    let page = std::fs::read_to_string(root().join("docs/graphql.md")).unwrap();
    let query = page
        .split("```graphql")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let database = Database::sqlite();
    let server = Server::start(&mut database.command(&["serve", "--demo"]));
    let shop = data(&server, query);
    assert_eq!(shop["productList"]["items"][0]["name"], "Matcha");
    assert_eq!(
        shop["resolve"]["entry"]["headline"],
        "Le thé qui infuse pendant votre sommeil"
    );
}
