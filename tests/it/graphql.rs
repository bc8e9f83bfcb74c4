//! The GraphQL API. `tests/clients/graphql.test.js` runs the audits of GraphQL over HTTP.

mod editions;
mod equal_to_rest;
mod limits;
mod reads;

use crate::support::*;

/// The status and the JSON. `parameters` go in the address.
fn post(server: &Server, parameters: &str, token: Option<&str>, body: &Value) -> (u16, Value) {
    let mut request = http_client().post(format!("{}/graphql?{parameters}", server.url));
    if let Some(token) = token {
        request = request.bearer_auth(token);
    }
    let request = request.header("Accept", "application/graphql-response+json");
    let response = request.json(body).send().unwrap();
    (response.status().as_u16(), response.json().unwrap())
}

#[track_caller]
fn data_as(server: &Server, parameters: &str, token: Option<&str>, query: &str) -> Value {
    let (status, mut reply) = post(server, parameters, token, &json!({"query": query}));
    assert_eq!((status, reply.get("errors")), (200, None), "{query}");
    reply["data"].take()
}

#[track_caller]
fn data(server: &Server, query: &str) -> Value {
    data_as(server, "", None, query)
}

/// Asserts that the query is refused whole, with these words.
#[track_caller]
fn refused(server: &Server, query: &str, code: &str, words: &str) {
    let (status, reply) = post(server, "", None, &json!({"query": query}));
    let error = &reply["errors"][0];
    assert_eq!((status, reply.get("data")), (400, None), "{error}");
    assert_eq!(error["extensions"]["code"], code, "{error}");
    assert!(error["message"].text().contains(words), "{error}");
}

fn field(name: &str, kind: &str) -> Value {
    json!({"name": name, "type": kind})
}

fn with_settings(name: &str, kind: &str, settings: Value) -> Value {
    json!({"name": name, "type": kind, "settings": settings})
}

/// Two locales, and the types `maker` and `blog-post`, which has every kind of field.
fn model(set: &ChangeSet) {
    let text = |name| field(name, "text");
    let localized = |field| merged(field, json!({"localized": true}));
    let secret = merged(text("secret"), json!({"private": true}));
    let name = merged(localized(text("name")), json!({"required": true}));
    let maker = |name| with_settings(name, "reference", json!({"target": "maker"}));
    set.component(
        "seo",
        None,
        json!([text("title"), field("image", "media"), secret]),
    );
    let one_maker = json!({"type": "reference", "settings": {"target": "maker"}});
    let fields = json!([name, field("size", "number"), secret, maker("parent")]);
    set.create_type("maker", json!({"entity": true, "fields": fields}));
    set.create_type("blog-post", json!({"fields": [
        name,
        localized(field("body", "markdown")),
        field("price", "decimal"),
        field("size", "number"),
        field("on", "boolean"),
        field("day", "date"),
        field("at", "date_time"),
        field("extra", "json"),
        secret,
        with_settings("tags", "list", json!({"of": {"type": "text"}})),
        with_settings("venue", "object", json!({"fields": [text("city"), maker("host"), secret]})),
        with_settings("seo", "component", json!({"use": "seo"})),
        localized(with_settings("parts", "blocks", json!({"blocks": [
            {"name": "pull-quote", "fields": [text("title"), maker("by")]},
            {"name": "meta", "use": "seo"},
        ]}))),
        maker("maker"),
        with_settings("makers", "list", json!({"of": one_maker})),
        with_settings("made_by", "reference", json!({"target": "maker", "field": "name"})),
        with_settings("next", "reference", json!({"targets": ["blog-post", "maker"]})),
    ]}));
    set.call(
        "upload_media",
        merged(upload("pot.png", &png(4, 2)), json!({"alt": "A pot"})),
    );
    set.settings(json!({
        "locales": [{"code": "en"}, {"code": "fr"}],
        "types": {"blog-post": {"url": {"en": "/blog/{key}", "fr": "/fr/blog/{key}"}}},
    }));
}

fn seed(site: &Site) {
    site.seed(|set| {
        model(set);
        set.create(
            "maker",
            "acme",
            json!({"name": "Acme", "size": 3, "secret": "s"}),
        );
        set.create(
            "blog-post",
            "a",
            json!({
                "name": "Tea", "body": "By {{maker/acme#name}}", "price": "9.50",
                "extra": {"a": [null]},
                "secret": "s", "maker": "acme", "made_by": "acme", "next": "maker/acme",
                "seo": {"title": "Leaves", "image": "pot.png", "secret": "s"},
                "parts": [{"_block": "pull-quote", "title": "Sip", "by": "acme"},
                    {"_block": "meta", "title": "More"}],
            }),
        );
        set.translate("fr", "blog-post", "a", json!({"name": "Thé"}));
        set.create(
            "blog-post",
            "b",
            json!({"name": "Milk", "price": "2", "tags": ["sale"]}),
        );
        set.redirect("old", "/old", "/blog/a");
    });
}
