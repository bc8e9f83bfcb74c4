//! `renamed_from` in the files.

use super::*;

fn rename(content: &mut Value, place: &str, name: &str) {
    let field = content.pointer_mut(place).unwrap();
    field["renamed_from"] = field["name"].take();
    field["name"] = json!(name);
}

/// The settings, the rule, the slug and the reference are left with the old names.
pub fn rename_at_every_depth(files: &Files) {
    files.edit("types/author.json", |it| {
        rename(it, "/fields/0", "full_name")
    });
    files.edit("components/picture.json", |it| {
        rename(it, "/fields/1", "legend")
    });
    files.edit("components/meta.json", |it| {
        rename(it, "/fields/1", "cover")
    });
    files.edit("types/post.json", |post| {
        rename(post, "/fields/0", "headline");
        rename(post, "/fields/3", "seo");
        rename(post, "/fields/4/settings/blocks/0", "banner");
        rename(post, "/fields/4/settings/blocks/0/fields/0", "text");
        rename(post, "/fields/5/settings/of/settings/fields/0", "url");
    });
}

fn a_rename_keeps_values_at_any_depth_and_may_stay_in_the_files(site: &Site) {
    seed_magazine(site);
    let files = Files::pulled(site);
    rename_at_every_depth(&files);
    let pushed = files.publish(site, &[]);
    assert_eq!(pushed["kept"], json!([]));
    assert_eq!(
        changes(&pushed)[4..],
        ["follow settings/site", "follow rules/calm"]
    );
    let values = &site.delivered("post", "hello")["values"];
    assert_eq!(values.pick(&["headline", "by"]), json!(["Hello", "Ana"]));
    assert_eq!(values["seo"]["cover"]["legend"], "A cat");
    assert_eq!(
        values["sections"][0].pick(&["_block", "text"]),
        json!(["banner", "Hi"])
    );
    assert_eq!(values["links"][0]["url"], "/a");
    files.assert_nothing_to_push(site);

    let empty = Site::from(Database::sqlite());
    files.publish(&empty, &[]);
    assert_eq!(Files::pulled(&empty).texts(), Files::pulled(site).texts());

    // A file that is edited later still has the old name.
    files.edit("rules/calm.json", |it| it["severity"] = json!("warn"));
    assert_eq!(changes(&files.publish(site, &[])), ["update rules/calm"]);
    let rule = Files::pulled(site).read("rules/calm.json");
    assert_eq!(rule["scope"]["fields"], json!(["headline"]));
}

fn a_pull_from_staging_keeps_the_renames_that_production_needs(production: &Site) {
    seed_magazine(production);
    let staging = Site::from(Database::sqlite());
    let files = Files::pulled(production);
    files.publish(&staging, &[]);
    rename_at_every_depth(&files);
    files.publish(&staging, &[]);
    files.pull(&staging).done();
    assert_eq!(
        files.read("settings.json")["types"]["post"]["title"],
        "headline"
    );
    assert_eq!(files.pull(&staging).done()["updated"], json!([]));

    files.publish(production, &[]);
    let values = &production.stored("post", "hello")["values"];
    assert_eq!(values["headline"], "Hello");
    assert_eq!(values["seo"]["cover"]["legend"], "A cat");
    files.assert_nothing_to_push(production);
}

fn a_new_field_may_take_the_old_name_and_a_doubtful_rename_is_told(site: &Site) {
    site.seed_shop();
    let files = Files::pulled(site);
    files.edit("types/product.json", |it| rename(it, "/fields/2", "count"));
    files.add_field("types/product.json", text_field("stock"));
    files.publish(site, &[]);
    let values = &site.stored("product", "mug")["values"];
    assert_eq!(values.pick(&["count", "stock"]), json!([5, null]));
    files.assert_nothing_to_push(site);

    let typo = json!({"name": "sku", "type": "text", "renamed_from": "coed"});
    files.add_field("types/product.json", typo);
    let rehearsed = files.push(site, &["--dry-run"]).done();
    assert!(rehearsed["notes"][0].text().contains("`coed`"));

    files.edit("types/product.json", |it| {
        it["fields"][4]["renamed_from"] = json!("count")
    });
    files.push(site, &[]).refused().says("trade names");
}

on_both_databases!(
    a_new_field_may_take_the_old_name_and_a_doubtful_rename_is_told,
    a_pull_from_staging_keeps_the_renames_that_production_needs,
    a_rename_keeps_values_at_any_depth_and_may_stay_in_the_files,
);

#[test]
fn an_agent_is_told_to_leave_a_rename_that_a_routing_rule_must_follow() {
    let site = Site::from(Database::sqlite());
    site.seed_shop();
    site.seed(|set| set.propose("cheap", auto_publishing("after.title == 'Mug'")));
    let files = Files::pulled(&site);
    files.edit("types/product.json", |it| rename(it, "/fields/0", "label"));
    let key = site.issue_key("ci", &[]);
    for options in [&["--dry-run"][..], &[]] {
        let refused = files.with_key(&site, &key, "push", options).refused();
        refused.is("agent_scope_denied").says("A person must push");
    }
    files.publish(&site, &[]);
}
