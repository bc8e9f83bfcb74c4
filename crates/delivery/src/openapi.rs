//! The OpenAPI 3.1 document of one site.

use fluentcms_core::schema::ContentType;
use fluentcms_core::snapshot::{Collection, Snapshot};
use serde_json::{Map, Value, json};

use crate::reading::LARGEST;
use crate::shapes::{components, entry_name, list, locale, map_of, named, object, text};

const FAILURES: [(&str, &str); 6] = [
    ("400", "A parameter is wrong"),
    ("401", "A valid token is needed"),
    ("403", "A preview token is needed"),
    ("404", "There is no such thing"),
    ("410", "The revision or preview is no longer kept"),
    ("503", "The server cannot answer now"),
];

pub fn document(site: &Snapshot, is_private: bool) -> Value {
    let mut schemas = components(site, false);
    schemas.insert("Errors".to_owned(), errors());

    let mut paths = Map::new();
    for collection in site.collections() {
        let path = format!("/api/v1/entries/{}", collection.content_type.slug);
        paths.insert(path.clone(), list_entries(&collection.content_type));
        paths.insert(path + "/{key}", get_entry(collection));
    }
    paths.insert("/api/v1/resolve".to_owned(), resolve(site));
    paths.insert("/sitemap.xml".to_owned(), sitemap());
    paths.insert("/api/v1/changes".to_owned(), list_changes(site));
    paths.insert("/api/v1/search".to_owned(), search(site));
    if let Some(locale) = locale(site) {
        for (path, described) in &mut paths {
            add_locale(described, &locale, path != "/api/v1/changes");
        }
    }
    paths.insert("/api/v1/schema".to_owned(), get_schema());

    let security = if is_private {
        json!([{"token": []}])
    } else {
        json!([{}, {"token": []}])
    };
    json!({
        "openapi": "3.1.0",
        "info": {"title": "fluentcms delivery", "version": "1"},
        "servers": [{"url": site.public_url()}],
        "security": security,
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    })
}

fn add_locale(path: &mut Value, locale: &Value, takes_fallback: bool) {
    let Some(parameters) = path["get"]["parameters"].as_array_mut() else {
        return;
    };
    parameters.push(query(
        "locale",
        "Read the site in this locale",
        locale.clone(),
    ));
    if takes_fallback {
        let about = "Give only the locale's own values";
        parameters.push(query(
            "fallback",
            about,
            json!({"type": "string", "enum": ["none"]}),
        ));
    }
}

fn errors() -> Value {
    let fault = json!({"code": text(), "message": text(), "path": text()});
    object(json!({"errors": list(object(fault, &["path"]))}), &[])
}

fn list_entries(content_type: &ContentType) -> Value {
    let filter = filter(filter_schema(content_type));
    let order = "Fields with commas between, and - before a descending one";
    let mut parameters = vec![filter, query("sort", order, text())];
    parameters.extend(paging());
    parameters.extend(extent());
    parameters.extend(edition());
    let entry = entry_name(&content_type.slug);
    let id = format!("list{entry}");
    let summary = format!("List: {}", content_type.name);
    get(&id, &summary, parameters, page(named(&entry)))
}

fn filter(schema: Value) -> Value {
    json!({
        "name": "filter",
        "in": "query",
        "description": "filter[FIELD]=VALUE or filter[FIELD][OPERATOR]=VALUE. Alternatives are \
                        filter[_or][0][FIELD]=A&filter[_or][1][FIELD]=B.",
        "schema": schema,
        "style": "deepObject",
        "explode": true,
    })
}

fn filter_schema(content_type: &ContentType) -> Value {
    let mut names = Vec::new();
    for field in &content_type.fields {
        if !field.private && field.innermost().leaf().is_some() {
            names.push(field.name.as_str());
        }
    }
    names.extend(["_key", "_published_at"]);
    let operand = json!({"type": ["string", "number", "boolean", "object"]});
    let properties: Value = names.iter().map(|name| (*name, operand.clone())).collect();
    json!({"type": "object", "properties": properties})
}

fn get_entry(collection: &Collection) -> Value {
    let mut key = json!({"name": "key", "in": "path", "required": true, "schema": short_text()});
    if let Some(first) = collection.entries().next() {
        key["example"] = json!(first.id.key);
    }
    let mut parameters = vec![key];
    parameters.extend(extent());
    parameters.extend(edition());
    let entry = entry_name(&collection.content_type.slug);
    let summary = format!("Read: {}", collection.content_type.name);
    get(&format!("get{entry}"), &summary, parameters, named(&entry))
}

fn resolve(site: &Snapshot) -> Value {
    let about = "A path of the site, percent-encoded or not";
    let mut path = required(query(
        "path",
        about,
        json!({"type": "string", "minLength": 1}),
    ));
    let redirect = object(json!({"to": text(), "status": {"type": "integer"}}), &[]);
    let mut answers = vec![object(json!({"redirect": redirect}), &[])];
    for collection in site.collections() {
        if collection.settings().has_urls() {
            let mut found = json!({"entry": named(&entry_name(&collection.content_type.slug))});
            if let Some(locale) = locale(site) {
                found["locale"] = locale;
                found["alternates"] = map_of(text());
            }
            answers.push(object(found, &[]));
        }
        if let Some(url) = collection.entries().next().and_then(|first| first.url()) {
            path["example"] = url.into();
        }
    }
    let mut parameters = vec![path];
    parameters.extend(extent());
    parameters.extend(edition());
    let summary = "The entry at a path, or where the path leads";
    get("resolve", summary, parameters, json!({"anyOf": answers}))
}

fn sitemap() -> Value {
    let mut parameters = vec![number("page", "A file that the index lists", 1, LARGEST)];
    parameters.extend(edition());
    let mut path = get(
        "getSitemap",
        "The sitemap, or its index",
        parameters,
        text(),
    );
    path["get"]["responses"]["200"]["content"] = json!({"application/xml": {}});
    path
}

fn list_changes(site: &Snapshot) -> Value {
    let since = number("since", "The revision of the last build", 0, LARGEST);
    let mut change = json!({
        "type": text(),
        "key": text(),
        "change": {"enum": ["created", "updated", "deleted", "affected"]},
    });
    if !site.locales().is_empty() {
        change["locales"] = list(text());
    }
    let changes = json!({"revision": {"type": "integer"}, "items": list(object(change, &[]))});
    let summary = "What has changed since a revision";
    let parameters = vec![required(since)];
    get("listChanges", summary, parameters, object(changes, &[]))
}

fn search(site: &Snapshot) -> Value {
    let mut entries = Vec::new();
    let mut filtered = Map::new();
    for collection in site.collections().filter(|it| it.settings().listed) {
        entries.push(named(&entry_name(&collection.content_type.slug)));
        if let Value::Object(own) = filter_schema(&collection.content_type)["properties"].take() {
            filtered.extend(own);
        }
    }
    let mut parameters = vec![
        required(query("q", "The words to find", short_text())),
        query("type", "Only this type", text()),
        filter(json!({"type": "object", "properties": filtered})),
    ];
    parameters.extend(paging());
    parameters.extend(extent());
    let mut hit = json!({
        "type": text(),
        "key": text(),
        "title": text(),
        "snippet": text(),
        "score": {"type": "number"},
    });
    if !entries.is_empty() {
        let about = "Given if the request has filter, fields or depth";
        hit["entry"] = json!({"description": about, "anyOf": entries});
    }
    let summary = "Entries that have every word, best first";
    get("search", summary, parameters, page(object(hit, &["entry"])))
}

fn get_schema() -> Value {
    let types = json!({"content_types": list(json!({"type": "object"}))});
    let summary = "The content types and their public fields";
    get("getSchema", summary, edition().into(), object(types, &[]))
}

fn get(id: &str, summary: &str, parameters: Vec<Value>, schema: Value) -> Value {
    let mut responses = json!({
        "200": {
            "description": summary,
            "content": content(schema),
            "headers": {
                "ETag": {"schema": text()},
                "X-Site-Revision": {"schema": {"type": "integer"}},
            },
        },
        "304": {"description": "It has the ETag that If-None-Match named"},
    });
    for (status, cause) in FAILURES {
        responses[status] = json!({"description": cause, "content": content(named("Errors"))});
    }
    json!({"get": {
        "operationId": id,
        "summary": summary,
        "parameters": parameters,
        "responses": responses,
    }})
}

fn content(schema: Value) -> Value {
    json!({"application/json": {"schema": schema}})
}

fn paging() -> [Value; 3] {
    [
        number("limit", "25 if left out", 1, 200),
        number("offset", "How many to skip", 0, LARGEST),
        query("cursor", "The previous page's next_cursor", text()),
    ]
}

fn extent() -> [Value; 2] {
    let depth = "Levels of references to embed; 1 if left out";
    [
        number("depth", depth, 0, 3),
        query(
            "fields",
            "Only these fields, such as title,author.name",
            text(),
        ),
    ]
}

fn edition() -> [Value; 3] {
    let later = "Read the site as schedules will have left it by this time; needs a preview token";
    let preview = "Read the site as this set would leave it; needs a preview token";
    [
        number("revision", "Read this revision; needs a token", 0, LARGEST),
        query("change_set", preview, text()),
        query("at", later, text()),
    ]
}

/// An empty value counts as none.
fn query(name: &str, description: &str, schema: Value) -> Value {
    json!({
        "name": name,
        "in": "query",
        "description": description,
        "allowEmptyValue": true,
        "schema": schema,
    })
}

fn number(name: &str, description: &str, minimum: usize, maximum: usize) -> Value {
    let schema = json!({"type": "integer", "minimum": minimum, "maximum": maximum});
    query(name, description, schema)
}

fn required(mut parameter: Value) -> Value {
    parameter["required"] = json!(true);
    parameter["allowEmptyValue"] = json!(false);
    parameter
}

fn short_text() -> Value {
    json!({"type": "string", "minLength": 1, "maxLength": 200})
}

fn page(item: Value) -> Value {
    let members = json!({
        "items": list(item),
        "total": {"type": "integer"},
        "next_cursor": {"type": ["string", "null"]},
    });
    object(members, &[])
}
