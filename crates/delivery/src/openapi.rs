//! The OpenAPI 3.1 document of one site.

use fluentcms_core::schema::ContentType;
use fluentcms_core::snapshot::{Collection, Snapshot};
use serde_json::{Map, Value, json};

use crate::reading::LARGEST;
use crate::shapes::{components, entry_name, named, object};

pub fn document(site: &Snapshot, is_private: bool) -> Value {
    let text = json!({"type": "string"});
    let mut schemas = components(site, false);
    let fault = object(
        json!({"code": text, "message": text, "path": text}),
        &["path"],
    );
    schemas.insert(
        "Errors".to_owned(),
        object(json!({"errors": list(fault)}), &[]),
    );

    let mut paths: Map<String, Value> = site.collections().flat_map(entry_paths).collect();
    let change = object(
        json!({"type": text, "key": text, "change": {"enum": ["created", "updated", "deleted", "affected"]}}),
        &[],
    );
    let changes = object(
        json!({"revision": {"type": "integer"}, "items": list(change)}),
        &[],
    );
    let since = required(number(
        "since",
        "The revision of the last build",
        0,
        LARGEST,
    ));
    paths.insert(
        "/api/v1/changes".to_owned(),
        get(
            "listChanges",
            "What has changed since a revision",
            vec![since],
            changes,
        ),
    );
    let hit = object(
        json!({"type": text, "key": text, "title": text, "snippet": text, "score": {"type": "number"}}),
        &[],
    );
    let words = required(query(
        "q",
        "The words to find",
        json!({"type": "string", "minLength": 1, "maxLength": 200}),
    ));
    let parameters = [words, query("type", "Only this type", text.clone())]
        .into_iter()
        .chain(paging())
        .collect();
    paths.insert(
        "/api/v1/search".to_owned(),
        get(
            "search",
            "Entries that have every word, best first",
            parameters,
            page(hit),
        ),
    );
    let types = object(
        json!({"content_types": list(json!({"type": "object"}))}),
        &[],
    );
    paths.insert(
        "/api/v1/schema".to_owned(),
        get(
            "getSchema",
            "The content types and their public fields",
            edition().into(),
            types,
        ),
    );

    json!({
        "openapi": "3.1.0",
        "info": {"title": "fluentcms delivery", "version": "1"},
        "servers": [{"url": site.public_url()}],
        "security": if is_private { json!([{"token": []}]) } else { json!([{}, {"token": []}]) },
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    })
}

fn entry_paths(collection: &Collection) -> [(String, Value); 2] {
    let ContentType { slug, name, .. } = &*collection.content_type;
    let (entry, text) = (entry_name(slug), json!({"type": "string"}));
    let form = [
        number(
            "depth",
            "Levels of references to embed; 1 if left out",
            0,
            3,
        ),
        query(
            "fields",
            "Only these fields, with commas between",
            text.clone(),
        ),
    ];
    let mut key = json!({"name": "key", "in": "path", "required": true, "schema": {"type": "string", "minLength": 1, "maxLength": 200}});
    collection
        .entries()
        .take(1)
        .for_each(|first| key["example"] = json!(first.id.key));
    let one = [key]
        .into_iter()
        .chain(form.clone())
        .chain(edition())
        .collect();

    let mut filter = query(
        "filter",
        "filter[FIELD]=VALUE or filter[FIELD][OPERATOR]=VALUE",
        filter_schema(&collection.content_type),
    );
    (filter["style"], filter["explode"]) = (json!("deepObject"), json!(true));
    let many = [
        filter,
        query(
            "sort",
            "Fields with commas between, and - before a descending one",
            text,
        ),
    ];
    let many = many
        .into_iter()
        .chain(paging())
        .chain(form)
        .chain(edition())
        .collect();
    [
        (
            format!("/api/v1/entries/{slug}"),
            get(
                &format!("list{entry}"),
                &format!("List: {name}"),
                many,
                page(named(&entry)),
            ),
        ),
        (
            format!("/api/v1/entries/{slug}/{{key}}"),
            get(
                &format!("get{entry}"),
                &format!("Read: {name}"),
                one,
                named(&entry),
            ),
        ),
    ]
}

fn filter_schema(content_type: &ContentType) -> Value {
    let single = content_type
        .fields
        .iter()
        .filter(|field| !field.private && field.innermost().leaf().is_some());
    let names = single
        .map(|field| field.name.clone())
        .chain(["_key".to_owned(), "_published_at".to_owned()]);
    json!({"type": "object", "properties": names.map(|name| (name, json!({"type": ["string", "number", "boolean", "object"]}))).collect::<Map<_, _>>()})
}

fn get(id: &str, summary: &str, parameters: Vec<Value>, schema: Value) -> Value {
    let reply = |description: &str, schema: Value| json!({"description": description, "content": {"application/json": {"schema": schema}}});
    let mut responses = json!({"200": reply(summary, schema), "304": {"description": "It has the ETag that If-None-Match named"}});
    responses["200"]["headers"] = json!({"ETag": {"schema": {"type": "string"}}, "X-Site-Revision": {"schema": {"type": "integer"}}});
    for (status, cause) in [
        ("400", "A parameter is wrong"),
        ("401", "A valid token is needed"),
        ("403", "A preview token is needed"),
        ("404", "There is no such thing"),
        ("410", "The revision or preview is no longer kept"),
        ("503", "The server cannot answer now"),
    ] {
        responses[status] = reply(cause, named("Errors"));
    }
    json!({"get": {"operationId": id, "summary": summary, "parameters": parameters, "responses": responses}})
}

fn paging() -> [Value; 3] {
    [
        number("limit", "25 if left out", 1, 200),
        number("offset", "How many to skip", 0, LARGEST),
        query(
            "cursor",
            "The previous page's next_cursor",
            json!({"type": "string"}),
        ),
    ]
}

fn edition() -> [Value; 2] {
    [
        number("revision", "Read this revision; needs a token", 0, LARGEST),
        query(
            "change_set",
            "Read the site as this set would leave it; needs a preview token",
            json!({"type": "string"}),
        ),
    ]
}

fn query(name: &str, description: &str, schema: Value) -> Value {
    json!({"name": name, "in": "query", "description": description, "schema": schema})
}

fn number(name: &str, description: &str, minimum: usize, maximum: usize) -> Value {
    query(
        name,
        description,
        json!({"type": "integer", "minimum": minimum, "maximum": maximum}),
    )
}

fn required(mut parameter: Value) -> Value {
    parameter["required"] = json!(true);
    parameter
}

fn list(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

fn page(item: Value) -> Value {
    object(
        json!({"items": list(item), "total": {"type": "integer"}, "next_cursor": {"type": ["string", "null"]}}),
        &[],
    )
}
