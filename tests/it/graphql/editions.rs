//! Tokens, previews, earlier revisions, and what is remembered between them.

use super::*;

fn a_preview_has_the_sets_own_schema_and_leaks_to_nobody(site: &Site) {
    seed(site);
    let preview = site.token("preview", &["--preview"]);
    let reader = site.token("reader", &[]);
    let agent = site.agent("writer");
    let set = agent.open();
    set.create_type("event", json!({"fields": [field("poster", "media")]}));
    set.call("upload_media", upload("new.png", &png(2, 2)));
    set.create("event", "fair", json!({"poster": "new.png"}));
    set.edit("maker", "acme", json!({"name": "Draft"}));
    let server = site.server();
    let parameters = format!("change_set={}", set.id);

    let query = r#"{ event(key: "fair") {
        poster { url } _provenance { aiInvolved humanReviewed publishedAt } } }"#;
    let event = data_as(server, &parameters, Some(&preview), query)["event"].take();
    let provenance = json!({"aiInvolved": true, "humanReviewed": false, "publishedAt": null});
    assert_eq!(event["_provenance"], provenance);
    let signed = event["poster"]["url"].text();
    let path = &signed[signed.find("/media/").unwrap()..];
    assert_eq!(server.request(path).status(), 200);
    refused(server, query, "argument_invalid", "event");

    // Only what is selected counts, or with nothing selected, the whole entry.
    let query = r#"{
        all: maker(key: "acme") { ...Trust }
        size: maker(key: "acme") { size name @skip(if: true) ...Trust } }
        fragment Trust on Entry { _provenance { humanReviewed } }"#;
    let trust = data_as(server, &parameters, Some(&preview), query);
    let is_reviewed = |alias: &str| trust[alias]["_provenance"]["humanReviewed"] == true;
    assert!(!is_reviewed("all") && is_reviewed("size"));

    let query = r#"{ maker(key: "acme") { name } }"#;
    let name =
        |parameters, token| data_as(server, parameters, token, query)["maker"]["name"].take();
    assert_eq!(name(&parameters, Some(&preview)), "Draft");
    assert_eq!(name("", Some(&preview)), "Acme");
    for (token, status) in [(None, 401), (Some(&*reader), 403), (Some("wrong"), 401)] {
        let (got, reply) = post(server, &parameters, token, &json!({"query": query}));
        assert_eq!((got, reply.get("data")), (status, None));
    }

    site.publish(set.submit());
    eventually("it is live", || name("", None) == "Draft");
    assert_eq!(name("revision=1", Some(&reader)), "Acme");
}

fn only_a_token_learns_who_reviewed(site: &Site) {
    seed(site);
    let token = site.token("reader", &[]);
    let server = site.server();
    let query =
        r#"{ blogPost(key: "a") { maker { _provenance { reviewers sources changeSetId } } } }"#;
    let told = |token| data_as(server, "", token, query)["blogPost"]["maker"]["_provenance"].take();
    let (_, rest) = server.get_as(&token, "/api/v1/entries/maker/acme");
    let rest = &rest["provenance"];
    assert_eq!(rest["reviewers"].list().len(), 1);
    let expected = json!({"reviewers": rest["reviewers"], "sources": rest["sources"],
        "changeSetId": rest["change_set_id"]});
    assert_eq!(told(Some(&token)), expected);
    assert_eq!(
        told(None),
        json!({"reviewers": null, "sources": null, "changeSetId": null})
    );

    let private = Server::start(&mut site.command(&["serve", "--private"]));
    let body = json!({"query": "{ __schema { types { name } } }"});
    assert_eq!(post(&private, "", None, &body).0, 401);
    assert_eq!(post(&private, "", Some(&token), &body).0, 200);
}

fn a_field_made_private_leaves_remembered_queries_and_earlier_revisions(site: &Site) {
    let note = |is_private: bool| {
        json!({"fields": [{"name": "text", "type": "text",
        "private": is_private}]})
    };
    site.seed(|set| {
        set.create_type("note", note(false));
        set.create("note", "a", json!({"text": "Open"}))
    });
    let token = site.token("reader", &[]);
    let query = r#"{ note(key: "a") { text } }"#;
    let status = |parameters| {
        post(
            site.server(),
            parameters,
            Some(&token),
            &json!({"query": query}),
        )
        .0
    };
    assert_eq!([status(""), status("revision=1")], [200, 200]);
    site.seed(|set| set.revise_type("note", 1, note(true)));
    eventually("it is private", || status("") == 400);
    assert_eq!(status("revision=1"), 400);
}

on_both_databases!(
    a_preview_has_the_sets_own_schema_and_leaks_to_nobody,
    only_a_token_learns_who_reviewed,
    a_field_made_private_leaves_remembered_queries_and_earlier_revisions
);
