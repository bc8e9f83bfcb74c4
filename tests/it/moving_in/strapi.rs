//! What a Strapi 5 project becomes.

use super::*;

on_both_databases!(a_project_becomes_one_set, a_newer_component_is_revised);

const PAGE: &str = "api::page.page";
const TEA: &str = "api::tea.tea";

fn schemas(hero_has_note: bool) -> Vec<Value> {
    let localized = json!({"i18n": {"localized": true}});
    let mut hero = json!({
        "image": {"type": "media", "allowedTypes": ["images"]},
        "links": {"type": "component", "component": "shared.link", "repeatable": true},
    });
    if hero_has_note {
        hero["note"] = json!({"type": "string"});
    }
    vec![
        json!({"uid": PAGE, "kind": "collectionType", "info": {"singularName": "page"},
               "options": {"draftAndPublish": true}, "pluginOptions": localized, "attributes": {
            "title": {"type": "string", "required": true, "pluginOptions": localized},
            "slug": {"type": "uid", "targetField": "title"},
            "rank": {"type": "integer"},
            "text": {"type": "blocks", "pluginOptions": localized},
            "sections": {"type": "dynamiczone", "components": ["layout.hero"],
                "pluginOptions": localized},
            "teas": {"type": "relation", "relation": "manyToMany", "target": TEA,
                "inversedBy": "pages"},
            "owner": {"type": "relation", "relation": "oneToOne",
                "target": "plugin::users-permissions.user"},
            "code": {"type": "password"},
        }}),
        json!({"uid": TEA, "kind": "collectionType", "info": {"singularName": "tea"},
            "attributes": {
            "name": {"type": "string"},
            "pages": {"type": "relation", "relation": "manyToMany", "target": PAGE,
                "mappedBy": "teas"},
        }}),
        json!({"uid": "layout.hero", "modelType": "component", "attributes": hero}),
        json!({"uid": "shared.link", "modelType": "component", "attributes": {
            "tea": {"type": "relation", "relation": "oneToOne", "target": TEA},
            "isExternal": {"type": "boolean", "default": true},
        }}),
    ]
}

fn lines(values: &[Value]) -> Vec<u8> {
    let lines = values.iter().map(|value| format!("{value}\n"));
    lines.collect::<String>().into_bytes()
}

fn archive(schemas: &[Value], entities: &[Value], links: &[Value]) -> Vec<u8> {
    tar(&[
        ("schemas/1.jsonl", lines(schemas)),
        ("entities/1.jsonl", lines(entities)),
        ("links/1.jsonl", lines(links)),
    ])
}

fn project(note: Option<&str>) -> Vec<u8> {
    let page = |id: u32, locale: &str, title: &str, is_live: bool, more: Value| {
        let data = json!({"documentId": "doc1", "locale": locale, "title": title,
            "slug": format!("home-{locale}"),
                          "rank": 3, "code": "hush",
                              "publishedAt": is_live.then_some("2030-01-31T09:00:00.000Z")});
        json!({"type": PAGE, "id": id, "data": merged(data, more)})
    };
    let content = json!({
        "text": [
            {"type": "heading", "level": 2, "children": [{"type": "text", "text": "Hi",
                "italic": true}]},
            {"type": "image", "image": {"url": "http://cms.example/uploads/pot_1.png",
                "alternativeText": "Pot"}},
        ],
        "sections": [{"__component": "layout.hero", "id": 7, "note": note, "links": [{"id": 8,
            "isExternal": null}]}],
    });
    let entities = [
        json!({"type": "plugin::i18n.locale", "id": 1, "data": {"code": "en"}}),
        json!({"type": "plugin::i18n.locale", "id": 2, "data": {"code": "fr"}}),
        json!({"type": "plugin::users-permissions.user", "id": 1,
            "data": {"email": "hush@mail.example"}}),
        json!({"type": "plugin::upload.file", "id": 4, "data": {"hash": "pot_1", "ext": ".png",
            "url": "/uploads/pot_1.png"}}),
        json!({"type": TEA, "id": 1, "data": {"documentId": "sencha", "name": "Sencha"}}),
        json!({"type": TEA, "id": 2, "data": {"documentId": "assam", "name": "Assam"}}),
        page(1, "fr", "Accueil", true, content),
        page(2, "en", "Home", true, json!({})),
        page(3, "en", "Next home", false, json!({})),
    ];
    let link = |left, right| json!({"kind": "relation.basic", "left": left, "right": right});
    let links = [
        link(
            json!({"type": PAGE, "ref": 1, "field": "teas", "pos": 2}),
            json!({"type": TEA, "ref": 1, "field": "pages"}),
        ),
        link(
            json!({"type": PAGE, "ref": 1, "field": "teas", "pos": 1}),
            json!({"type": TEA, "ref": 2, "field": "pages"}),
        ),
        link(
            json!({"type": "shared.link", "ref": 8, "field": "tea"}),
            json!({"type": TEA, "ref": 1}),
        ),
        link(
            json!({"type": "plugin::upload.file", "ref": 4, "field": "related"}),
            json!({"type": "layout.hero", "ref": 7, "field": "image"}),
        ),
    ];
    let default = json!({"type": "core-store", "value": {"key": "plugin_i18n_default_locale",
        "value": "fr"}});
    gzip(&tar(&[
        (
            "schemas/schemas_00001.jsonl",
            lines(&schemas(note.is_some())),
        ),
        ("entities/entities_00001.jsonl", lines(&entities)),
        ("assets/uploads/pot_1.png", png(4, 3)),
        ("links/links_00001.jsonl", lines(&links)),
        ("configuration/configuration_00001.jsonl", lines(&[default])),
    ]))
}

fn a_project_becomes_one_set(site: &Site) {
    let result = move_in(site, "strapi", project(None), &[]);
    assert_eq!(
        result["counts"].pick(&["types", "components", "entries", "files"]),
        json!([2, 2, 3, 1])
    );
    let page = values(site, "page", "doc1");
    assert_eq!(
        page.pick(&["title", "text", "teas", "rank"]),
        json!([
            "Accueil",
            "## *Hi*\n\n![Pot](media:pot_1.png)",
            ["assam", "sencha"],
            3
        ])
    );
    let hero = &page["sections"][0];
    assert_eq!(
        hero.pick(&["_block", "image"]),
        json!(["layout.hero", "pot_1.png"])
    );
    assert_eq!(
        hero["links"][0].pick(&["tea", "isExternal"]),
        json!(["sencha", null])
    );
    assert_eq!(values(site, "tea", "sencha")["pages"], json!(["doc1"]));
    assert_eq!(values_in(site, "en", "page", "doc1")["title"], "Home");
    assert_eq!(resolve(site, "/page/home-en")["locale"], "en");
    assert_reported(&result, "schema/page", "accounts", "`code` holds passwords");
    assert_reported(&result, "plugin::users-permissions.user", "accounts", "1");

    let again = migrate(site, "strapi", project(None), &[]).done();
    assert_eq!(again["change_set"], Value::Null);
    let drafts = site.set(again["drafts"]["id"].text());
    let diff = site.call("get_change_set_diff", json!({"id": drafts.id}));
    assert_eq!(
        diff["items"][0]["changes"].pluck("after"),
        json!(["Next home"])
    );
    assert!(!table(site, "versions").contains("hush"));
}

fn a_newer_component_is_revised(site: &Site) {
    move_in(site, "strapi", project(None), &[]);
    let result = move_in(site, "strapi", project(Some("New")), &[]);
    assert_eq!(
        items(site, &result["change_set"]),
        ["components/layout.hero", "entries/page/doc1", "schema/page"]
    );
    assert_eq!(values(site, "page", "doc1")["sections"][0]["note"], "New");
}

#[test]
fn an_empty_uid_stays_empty_and_a_single_type_may_have_several_documents() {
    let site = Site::from(Database::sqlite());
    let attributes = json!({
        "title": {"type": "string"},
        "slug": {"type": "uid", "targetField": "title"},
    });
    let schema = json!({"uid": PAGE, "kind": "singleType", "attributes": attributes});
    let row = |id: &str| json!({"type": PAGE, "data": {"documentId": id, "title": "Same"}});
    let archive = archive(&[schema], &[row("a"), row("b")], &[]);
    let result = move_in(&site, "strapi", archive, &[]);
    assert_eq!(values(&site, "page", "b")["slug"], Value::Null);
    assert_reported(&result, "schema/page", "constraint_dropped", "singleton");
}

#[test]
fn what_visitors_sent_is_left_out_unless_it_is_included() {
    let site = Site::from(Database::sqlite());
    let role = "plugin::users-permissions.role";
    let permission = "plugin::users-permissions.permission";
    let mut schemas = Vec::new();
    let mut entities = vec![json!({"type": role, "id": 1, "data": {"type": "public"}})];
    let mut links = Vec::new();
    for (id, name, action, text) in [
        (1, "article", Some("find"), "Open"),
        (2, "enquiry", Some("create"), "hush"),
        (3, "order", None, "hush"),
        (4, "customer", None, "Included"),
        (5, "banner", None, "By token"),
    ] {
        let uid = format!("api::{name}.{name}");
        let attributes = json!({"text": {"type": "text"}, "email": {"type": "email"}});
        schemas.push(json!({"uid": uid, "attributes": attributes,
            "options": {"privateAttributes": ["email"]}}));
        let data = json!({"documentId": "a", "text": text, "email": "a@mail.example"});
        entities.push(json!({"type": uid, "id": id, "data": data}));
        if let Some(action) = action {
            let data = json!({"action": format!("{uid}.{action}")});
            entities.push(json!({"type": permission, "id": id, "data": data}));
            links.push(
                json!({"left": {"type": permission, "field": "role", "ref": id},
                "right": {"type": role, "field": "permissions", "ref": 1}}),
            );
        }
    }
    let archive = archive(&schemas, &entities, &links);
    let result = move_in(&site, "strapi", archive, &["--include", "customer"]);
    assert_eq!(
        result["counts"]["by_type"],
        json!({"article": 1, "banner": 1, "customer": 1})
    );
    assert!(!table(&site, "versions").contains("hush"));
    assert_reported(&result, "enquiry", "type_left_out", "Anyone may add");
    assert_reported(&result, "order", "type_left_out", "name");
    assert_reported(
        &result,
        "schema/banner",
        "constraint_dropped",
        "Public role",
    );
    assert_eq!(
        site.delivered("article", "a")["values"]["email"],
        Value::Null
    );
}

#[test]
fn a_document_is_not_delivered_empty_in_a_locale_that_it_lacks() {
    let site = Site::from(Database::sqlite());
    let localized = json!({"i18n": {"localized": true}});
    let schema = json!({"uid": PAGE, "pluginOptions": localized,
        "attributes": {"title": {"type": "string", "pluginOptions": localized}}});
    let row = |id: &str, locale: &str| {
        let data = json!({"documentId": id, "locale": locale, "title": locale});
        json!({"type": PAGE, "data": data})
    };
    let archive = archive(&[schema], &[row("a", "en"), row("b", "fr")], &[]);
    move_in(&site, "strapi", archive, &[]);
    assert_eq!(site.delivered("page", "b"), Value::Null);
    assert_eq!(values_in(&site, "fr", "page", "b")["title"], "fr");
}

#[test]
fn a_single_types_new_document_replaces_the_old() {
    let site = Site::from(Database::sqlite());
    let schemas = [json!({"uid": PAGE, "kind": "singleType",
        "attributes": {"title": {"type": "string"}}})];
    for id in ["old", "new"] {
        let row = json!({"type": PAGE, "data": {"documentId": id, "title": "Home"}});
        move_in(&site, "strapi", archive(&schemas, &[row], &[]), &[]);
    }
    assert_eq!(site.delivered("page", "old"), Value::Null);
    assert_eq!(values(&site, "page", "new")["title"], "Home");
}
