//! What is no longer live, and bringing one entry back.

use crate::support::*;

fn restore(set: &ChangeSet, key: &str, version: Option<u64>) -> Value {
    set.call(
        "restore_entry",
        json!({"type": "article", "key": key, "version": version}),
    )
}

fn unpublished(site: &Site, more: Value) -> Value {
    let arguments = merged(json!({"type": "article", "unpublished": true}), more);
    site.call("list_entries", arguments)["items"].pluck("key")
}

fn a_deleted_entry_is_listed_and_comes_back_whole(site: &Site) {
    site.seed_blog();
    site.seed(|set| set.edit("article", "a", json!({"slug": "sencha"})));
    let before = site.stored("article", "a");
    site.seed(|set| set.delete("article", "a", 2));
    site.seed(|set| set.delete("article", "b", 1));
    assert_eq!(unpublished(site, json!({})), json!(["a", "b"]));
    assert_eq!(
        unpublished(site, json!({"sort": "-_published_at", "limit": 1})),
        json!(["b"])
    );
    assert_eq!(
        unpublished(site, json!({"filter": {"slug": "sencha"}})),
        json!(["a"])
    );

    let set = site.open();
    let version = restore(&set, "a", None)["entry"]["version"].take();
    assert_eq!(restore(&set, "a", None)["entry"]["version"], version);
    let moving = json!({"type": "article", "key": "a", "new_key": "green"});
    set.refused("move_entry", moving).says("Publish that first");
    assert_eq!(
        unpublished(site, json!({"change_set_id": set.id})),
        json!(["b"])
    );
    site.publish(set.submit());
    let parts = ["values", "facts"];
    assert_eq!(
        site.stored("article", "a").pick(&parts),
        before.pick(&parts)
    );
    assert_eq!(site.at("/blog/green-tea"), moved_to("/blog/sencha"));
    assert_eq!(unpublished(site, json!({})), json!(["b"]));
}

fn any_version_is_restored_under_todays_schema(site: &Site) {
    site.seed_blog();
    site.seed(|set| set.edit("article", "a", json!({"body": "Old", "note": "Gone"})));
    site.seed(|set| {
        set.edit(
            "article",
            "a",
            json!({"title": "Sencha", "body": "New", "note": null}),
        );
        set.delete("article", "b", 1)
    });
    let mut definition = article();
    definition["fields"][2] = json!({"name": "text", "type": "markdown", "renamed_from": "body"});
    definition["fields"][4] = json!({"name": "author", "type": "text", "required": true});
    site.seed(|set| {
        set.revise_type("article", 1, definition);
        set.edit("article", "a", json!({"author": "The shop"}))
    });
    site.seed(|set| set.move_entry("article", "a", "green"));

    let set = site.open();
    assert_eq!(
        restore(&set, "green", Some(2))["entry"]["values"],
        json!({"title": "Green tea", "slug": "green-tea", "text": "Old", "author": "The shop"})
    );
    let lacking = restore(&set, "b", None)["warnings"].take();
    Faults(lacking).is("value_missing").at(&["author"]);
    set.checks().1.is("value_missing");
    set.edit("article", "b", json!({"author": "The shop"}));
    site.publish(set.submit());
    assert_eq!(site.delivered("article", "green")["values"]["text"], "Old");

    let set = site.open();
    let missing = |key, version| json!({"type": "article", "key": key, "version": version});
    set.refused("restore_entry", missing("green", Some(99)))
        .is("version_not_found");
    set.refused("restore_entry", missing("never", None))
        .is("entry_not_found");
    restore(&set, "green", None);
    assert_eq!(set.operations(), json!([]));
}

fn an_agents_words_stay_its_own_when_a_person_restores_them(site: &Site) {
    site.seed_blog();
    let agent = site.agent("writer");
    let set = agent.open();
    set.edit("article", "a", json!({"body": "Written for you."}));
    site.publish(set.submit());
    site.seed(|set| set.delete("article", "a", 2));
    site.seed(|set| restore(set, "a", None));
    assert_eq!(
        site.delivered("article", "a")["provenance"]["ai_involved"],
        true
    );
}

fn its_links_follow_what_has_moved_since(site: &Site) {
    site.seed_blog();
    let links = |key: &str| {
        let body = format!("[{{{{article/{key}#title}}}}](entry:article/{key})");
        json!({"body": body, "related": [key]})
    };
    site.seed(|set| set.edit("article", "a", links("b")));
    site.seed(|set| set.edit("article", "a", json!({"body": null, "related": null})));
    site.seed(|set| set.move_entry("article", "b", "black"));
    site.seed(|set| set.create("article", "b", json!({"title": "A stranger"})));

    let set = site.open();
    set.move_entry("article", "black", "assam");
    restore(&set, "a", Some(2));
    site.publish(set.submit());
    let parts = ["body", "related"];
    assert_eq!(
        site.stored("article", "a")["values"].pick(&parts),
        links("assam").pick(&parts)
    );
}

fn a_deleted_file_comes_back_with_its_bytes(site: &Site) {
    let bytes = png(8, 8);
    site.seed(|set| set.call("upload_media", upload("leaf.png", &bytes)));
    site.seed(|set| set.delete("_media", "leaf.png", 1));
    site.seed(|set| {
        set.call(
            "restore_entry",
            json!({"type": "_media", "key": "leaf.png"}),
        )
    });
    assert_eq!(
        site.server().request("/media/leaf.png").bytes().unwrap(),
        bytes
    );
}

on_both_databases!(
    a_deleted_entry_is_listed_and_comes_back_whole,
    any_version_is_restored_under_todays_schema,
    an_agents_words_stay_its_own_when_a_person_restores_them,
    its_links_follow_what_has_moved_since,
    a_deleted_file_comes_back_with_its_bytes,
);
