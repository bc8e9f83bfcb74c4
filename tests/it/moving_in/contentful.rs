//! What a Contentful space becomes.

use super::*;

on_both_databases!(a_space_becomes_one_set, only_what_is_live_there_goes_live);

fn link(kind: &str, id: &str) -> Value {
    json!({"sys": {"type": "Link", "linkType": kind, "id": id}})
}

fn entry(content_type: &str, id: &str, fields: Value) -> Value {
    let sys = json!({"id": id, "contentType": link("ContentType", content_type), "version": 2,
        "publishedVersion": 1});
    json!({"sys": sys, "fields": fields, "metadata": {"tags": [link("Tag", "hush")]}})
}

fn node(kind: &str, data: Value, content: Value) -> Value {
    json!({"nodeType": kind, "data": data, "content": content})
}

fn words(text: &str, marks: Value) -> Value {
    json!({"nodeType": "text", "value": text, "marks": marks})
}

fn space(entries: &[Value]) -> String {
    let title = json!({"id": "title", "name": "Title", "type": "Symbol", "required": true,
        "localized": true});
    let file = json!({"url": "//images.assets.example/s/pot/1/pot.png", "fileName": "pot.png",
        "contentType": "image/png"});
    let space = json!({
        "locales": [
            {"code": "de-CH", "fallbackCode": "de"},
            {"code": "de", "fallbackCode": "en-US"},
            {"code": "en-US", "default": true},
        ],
        "contentTypes": [
            {"sys": {"id": "teaRoom"}, "name": "Tea room", "displayField": "title",
                "fields": [title]},
            {"sys": {"id": "blogPost"}, "name": "Blog post", "displayField": "title", "fields": [
                title,
                {"id": "slug", "type": "Symbol", "validations": [{"unique": true},
                    {"regexp": {"pattern": "^[a-z]+$", "flags": "i"}}]},
                {"id": "body", "type": "RichText"},
                {"id": "cups", "type": "Integer", "validations": [{"range": {"min": 1, "max": 5}}]},
                {"id": "code", "type": "Symbol",
                    "validations": [{"regexp": {"pattern": "^(?!x)"}}]},
                {"id": "kind", "type": "Symbol", "validations": [{"in": ["green", "black"]}]},
                {"id": "when", "type": "Date"},
                {"id": "where", "type": "Location"},
                {"id": "note", "type": "Text", "omitted": true},
                {"id": "cover", "type": "Link", "linkType": "Asset",
                    "validations": [{"linkMimetypeGroup": ["image"]}]},
                {"id": "related", "type": "Array", "items": {"type": "Link", "linkType": "Entry",
                 "validations": [{"linkContentType": ["teaRoom", "blogPost"]}]}},
            ]},
        ],
        "assets": [{"sys": {"id": "pot", "version": 2, "publishedVersion": 1},
                    "fields": {"title": {"en-US": "Pot", "de": "Kanne"}, "file": {"en-US": file}}}],
        "tags": [{"sys": {"id": "hush", "visibility": "private"}}],
        "entries": entries,
    });
    space.to_string()
}

fn a_space_becomes_one_set(site: &Site) {
    let target = |kind, id| json!({"target": link(kind, id)});
    let item = node(
        "list-item",
        json!({}),
        json!([node(
            "paragraph",
            json!({}),
            json!([words("One", json!([]))])
        )]),
    );
    let body = node(
        "document",
        json!({}),
        json!([
            node(
                "heading-2",
                json!({}),
                json!([words("Brew *it*", json!([]))])
            ),
            node(
                "paragraph",
                json!({}),
                json!([
                    words("Hot ", json!([{"type": "bold"}])),
                    node(
                        "entry-hyperlink",
                        target("Entry", "kyoto"),
                        json!([words("there", json!([]))])
                    ),
                ])
            ),
            node("unordered-list", json!({}), json!([item, item])),
            node("embedded-entry-block", target("Entry", "kyoto"), json!([])),
            node("embedded-asset-block", target("Asset", "pot"), json!([])),
        ]),
    );
    let entries = [
        entry("teaRoom", "kyoto", json!({"title": {"en-US": "Kyoto"}})),
        entry(
            "blogPost",
            "Brew1",
            json!({
                "title": {"en-US": "Brewing", "de": "Aufguss"},
                "slug": {"en-US": "Brewing"},
                "body": {"en-US": body},
                "cups": {"en-US": 9},
                "when": {"en-US": "2030-01-31T09:00+02:00"},
                "where": {"en-US": {"lat": 35.0, "lon": 135.75}},
                "note": {"en-US": "For editors"},
                "cover": {"en-US": link("Asset", "pot")},
                "related": {"en-US": [link("Entry", "kyoto"), link("Entry", "gone"), link("Entry",
                    "Brew1")]},
            }),
        ),
    ];
    let archive = tar(&[
        ("export.json", space(&entries).into_bytes()),
        ("images.assets.example/s/pot/1/pot.png", png(4, 3)),
    ]);
    let result = move_in(site, "contentful", archive, &[]);
    assert_eq!(
        values(site, "blog-post", "Brew1").pick(&["body", "cups", "when", "cover", "related"]),
        json!([
            "## Brew \\*it\\*\n\n**Hot** [there](entry:tea-room/kyoto)\n\n- One\n- One\n\n\
             [Kyoto](entry:tea-room/kyoto \"embed\")\n\n![Pot](media:pot/pot.png)",
            9,
            "2030-01-31T07:00:00Z",
            "pot/pot.png",
            ["tea-room/kyoto", "blog-post/Brew1"],
        ])
    );
    assert_reported(&result, "blog-post/Brew1", "link_unresolved", "`gone`");
    let swiss = site
        .server()
        .get("/api/v1/entries/blog-post/Brew1?locale=de-CH")
        .1
        .to_string();
    assert!(
        swiss.contains("Aufguss") && swiss.contains("Kanne") && swiss.contains("135.75"),
        "{swiss}"
    );
    assert!(!swiss.contains("For editors"));
    assert_eq!(resolve(site, "/blog-post/Brewing")["entry"]["key"], "Brew1");

    let slug = field(site, "blog-post", "slug");
    assert_eq!(slug["unique"], true);
    assert_eq!(slug["settings"]["pattern"], "(?i)^[a-z]+$");
    assert_eq!(field(site, "blog-post", "title")["required"], true);
    assert_eq!(field(site, "blog-post", "kind")["type"], "enum");
    assert_eq!(
        field(site, "blog-post", "cups")["settings"],
        json!({"integer": true, "min": 1})
    );
    assert_reported(
        &result,
        "schema/blog-post",
        "constraint_dropped",
        "`cups` has no `max`",
    );
    assert_reported(
        &result,
        "schema/blog-post",
        "constraint_dropped",
        "`code` has no `pattern`",
    );
}

fn only_what_is_live_there_goes_live(site: &Site) {
    let room = |id: &str, sys: Value| {
        let mut room = entry(
            "teaRoom",
            id,
            json!({"title": {"en-US": format!("hush {id}")}}),
        );
        room["sys"] = merged(room["sys"].take(), sys);
        room
    };
    let embed = node(
        "embedded-entry-block",
        json!({"target": link("Entry", "draft")}),
        json!([]),
    );
    let entries = [
        room("draft", json!({"publishedVersion": null})),
        room("changed", json!({"version": 3.0, "publishedVersion": "1"})),
        room("archived", json!({"archivedVersion": 2})),
        entry(
            "blogPost",
            "a",
            json!({
                "title": {"en-US": "A"},
                "body": {"en-US": node("document", json!({}), json!([embed]))},
                "related": {"en-US": [link("Entry", "draft")]},
            }),
        ),
    ];
    let result = move_in(site, "contentful", space(&entries), &[]);
    assert!(!table(site, "versions").contains("hush"));
    assert_reported(
        &result,
        "tea-room/changed",
        "unpublished_changes",
        "--delivery-token",
    );
    assert_reported(&result, "entry archived", "not_content", "archived");
    assert_reported(
        &result,
        "media/pot/pot.png",
        "file_missing",
        "https://images.assets.example/",
    );
    let again = migrate(site, "contentful", space(&entries), &[]).done();
    assert_eq!(
        items(site, &again["drafts"]),
        ["entries/tea-room/changed", "entries/tea-room/draft"]
    );
}

#[test]
fn a_type_whose_slugs_come_to_repeat_is_addressed_by_key() {
    let site = Site::from(Database::sqlite());
    let fields = json!({"title": {"en-US": "Same"}, "slug": {"en-US": "same"}});
    let entries = ["a", "b"].map(|id| entry("blogPost", id, fields.clone()));
    move_in(&site, "contentful", space(&entries[..1]), &[]);
    move_in(&site, "contentful", space(&entries), &[]);
    assert_eq!(
        resolve(&site, "/blog-post/same")["redirect"]["to"],
        "/blog-post/a"
    );
}

fn post_with(id: &str, slug: &str, kind: &str) -> Value {
    let fields = json!({"title": {"en-US": "Tea", "de": "hush"}, "slug": {"en-US": slug},
        "kind": {"en-US": kind}});
    entry("blogPost", id, fields)
}

#[test]
fn an_entry_that_was_deleted_there_does_not_block_a_later_set() {
    let site = Site::from(Database::sqlite());
    let first = [
        post_with("a", "one", "green"),
        post_with("b", "two", "black"),
    ];
    move_in(&site, "contentful", space(&first), &[]);
    let narrowed = space(&[post_with("c", "one", "green")]).replace(",\"black\"", "");
    let result = move_in(&site, "contentful", narrowed, &[]);
    assert_eq!(resolve(&site, "/blog-post/one")["entry"]["key"], "c");
    assert_eq!(site.delivered("blog-post", "a"), Value::Null);
    assert_eq!(values(&site, "blog-post", "b")["kind"], "black");
    assert_reported(
        &result,
        "schema/blog-post",
        "constraint_dropped",
        "blog-post/b",
    );
}

#[test]
fn a_locale_that_is_not_delivered_there_is_left_out() {
    let site = Site::from(Database::sqlite());
    let mut space: Value = serde_json::from_str(&space(&[post_with("a", "one", "green")])).unwrap();
    space["locales"][1]["contentDeliveryApi"] = json!(false);
    let result = move_in(&site, "contentful", space.to_string(), &[]);
    assert_reported(&result, "locale de", "field_dropped", "not delivered");
    assert!(!table(&site, "versions").contains("hush"));
}

#[test]
fn slugs_that_give_one_path_give_no_addresses() {
    let site = Site::from(Database::sqlite());
    let entries = [
        post_with("a", "x/y", "green"),
        post_with("b", "x//y", "green"),
    ];
    move_in(&site, "contentful", space(&entries), &[]);
    assert_eq!(site.delivered("blog-post", "b")["url"], Value::Null);
}

#[test]
fn a_partial_export_deletes_no_entry_that_only_shares_a_slug() {
    let site = Site::from(Database::sqlite());
    let both = [
        post_with("a", "one", "green"),
        post_with("b", "one", "green"),
    ];
    move_in(&site, "contentful", space(&both), &[]);
    let result = migrate(&site, "contentful", space(&both[1..]), &[]).done();
    assert_eq!(result["counts"]["unpublished"], 0);
    assert_reported(&result, "blog-post/a", "gone_there", "kept");
}
