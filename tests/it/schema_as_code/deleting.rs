//! What the files lack.

use super::*;

fn remove_at(content: &mut Value, list: &str, index: usize) {
    let list = content.pointer_mut(list).unwrap();
    list.as_array_mut().unwrap().remove(index);
}

fn nothing_is_deleted_unless_that_is_asked(site: &Site) {
    seed_magazine(site);
    site.seed(|set| {
        set.component("spare", None, seo_fields());
        set.create_type("category", category());
        set.settings(json!({"types": {"category": {"listed": false}}}));
        set.create("category", "tea", json!({"title": "Tea"}))
    });
    let before = site.stored("post", "hello");
    let files = Files::pulled(site);
    for name in ["types/category", "components/spare", "rules/calm"] {
        files.remove(&format!("{name}.json"));
    }
    files.edit("components/picture.json", |it| remove_at(it, "/fields", 0));
    files.edit("types/author.json", |it| remove_at(it, "/fields", 1));
    files.edit("types/post.json", |post| {
        remove_at(post, "/fields/4/settings/blocks", 1);
        remove_at(post, "/fields/4/settings/blocks/0/fields", 1);
        remove_at(post, "/fields/5/settings/of/settings/fields", 1);
    });
    files.add_field("types/post.json", text_field("teaser"));
    let settings = json!({
        "locales": [{"code": "en"}, {"code": "fr"}],
        "types": {"author": null, "post": {"title": "title", "url": {"en": "/{slug}"}}},
    });
    files.write("settings.json", &settings);

    let pushed = files.publish(site, &[]);
    assert_eq!(changes(&pushed), ["update schema/post"]);
    assert_eq!(pushed["changes"][0]["details"], json!(["add `teaser`"]));
    let line = |it: &Value| {
        format!(
            "{} {}",
            it["item"].text(),
            it["path"].as_str().unwrap_or("*")
        )
    };
    let mut kept: Vec<String> = pushed["kept"].list().iter().map(line).collect();
    kept.sort();
    assert_eq!(
        kept,
        [
            "components/picture file",
            "components/spare *",
            "rules/calm *",
            "schema/author fee",
            "schema/category *",
            "schema/post links.label",
            "schema/post sections.figure",
            "schema/post sections.hero.note",
            "settings/site locales.de",
            "settings/site site_url",
            "settings/site types.author",
            "settings/site types.category",
            "settings/site types.post.url.fr",
        ]
    );
    let after = site.stored("post", "hello");
    for field in ["sections", "links", "meta"] {
        assert_eq!(after["values"][field], before["values"][field]);
    }

    files.publish(site, &["--delete"]);
    files.assert_nothing_to_push(site);
    let left = Files::pulled(site);
    assert_eq!(
        Vec::from_iter(left.texts().keys()),
        Vec::from_iter(files.texts().keys())
    );
    assert_eq!(left.read("types/post.json"), files.read("types/post.json"));
    assert_eq!(
        left.read("settings.json")["types"],
        json!({"post": settings["types"]["post"]})
    );
    assert_eq!(
        site.stored("post", "hello")["values"]["links"],
        json!([{"href": "/a"}])
    );
}

fn fields_inside_one_that_changes_its_shape_are_not_lost_unasked(site: &Site) {
    seed_magazine(site);
    let files = Files::pulled(site);
    files.write(
        "components/link.json",
        json!({"fields": [text_field("href")]}),
    );
    files.edit("types/post.json", |post| {
        let link = json!({"type": "component", "settings": {"use": "link"}});
        post["fields"][5]["settings"]["of"] = link;
    });
    let refused = files.push(site, &[]).refused();
    refused.says("`links.label`").says("--delete");

    files.add_field("components/link.json", text_field("label"));
    files.publish(site, &[]);
    assert_eq!(
        site.stored("post", "hello")["values"]["links"][0]["label"],
        "A"
    );
}

fn what_was_retired_comes_back_with_its_file(site: &Site) {
    seed_magazine(site);
    site.seed(|set| set.component("spare", None, seo_fields()));
    let whole = Files::pulled(site);
    let files = Files::pulled(site);
    files.write("components/spare.json", json!({"retired": true}));
    files.edit("rules/calm.json", |rule| rule["retired"] = json!(true));
    let pushed = files.publish(site, &[]);
    assert_eq!(
        changes(&pushed),
        ["delete components/spare", "delete rules/calm"]
    );
    files.assert_nothing_to_push(site);

    let pushed = whole.publish(site, &[]);
    assert_eq!(
        changes(&pushed),
        ["create components/spare", "create rules/calm"]
    );
    assert_eq!(Files::pulled(site).texts(), whole.texts());
}

fn a_wrong_folder_deletes_nothing_and_the_base_locale_stays(site: &Site) {
    site.seed(|set| set.settings(json!({"locales": locales()})));
    let files = Files::new();
    files
        .push(site, &["--delete"])
        .refused()
        .is("file_unreadable");
    let missing = site.run(&["schema", "push", "nowhere", "--delete"]);
    missing.refused().is("file_unreadable").says("nowhere");

    files.write("settings.json", json!({"locales": [{"code": "fr"}]}));
    let rehearsed = files.push(site, &["--delete", "--dry-run"]);
    rehearsed.refused().says("`en` is the base locale");
    files.write("settings.json", json!({}));
    files.publish(site, &["--delete"]);
    let settings = Files::pulled(site).read("settings.json");
    assert_eq!(settings, json!({"locales": [{"code": "en"}]}));
    files.assert_nothing_to_push(site);
}

on_both_databases!(
    a_wrong_folder_deletes_nothing_and_the_base_locale_stays,
    fields_inside_one_that_changes_its_shape_are_not_lost_unasked,
    nothing_is_deleted_unless_that_is_asked,
    what_was_retired_comes_back_with_its_file,
);
