//! What the set page shows. The browser tests cover how it is used.

use crate::support::*;

fn guide(target: &str, weather: &str) -> Value {
    let body = format!("See [the guide](https://example.com/{target}). 今日は{weather}です。");
    json!({"body": body})
}

fn a_diff_marks_only_what_changed_and_a_schema_change_is_said_in_words(site: &Site) {
    site.seed_pages();
    site.seed(|set| set.create("page", "guide", guide("old", "雨")));
    let set = site.open();
    set.update("page", "guide", 1, guide("new", "雪"));
    set.update("page", "token", 1, json!({"body": "شاي أخضر"}));
    let renamed = json!({"name": "units", "type": "number", "renamed_from": "stock"});
    set.revise_type("product", 1, product_with(renamed));
    let reviewer = site.visitor("reviewer");
    let page = reviewer.page(&format!("/sets/{}", set.submit().id));
    for shown in [
        "example.com/<del>old</del><ins>new</ins>). 今日は<del>雨</del><ins>雪</ins>です。",
        r#"dir="auto"><ins>شاي أخضر</ins></div>"#,
        "Renames <code><bdi>stock</bdi></code> to <code><bdi>units</bdi></code>, keeping its \
         values.",
    ] {
        assert!(page.contains(shown), "{page}");
    }
}

#[test]
fn a_set_of_ten_thousand_opens_a_page_at_a_time() {
    let site = Site::from(Database::sqlite());
    site.seed(|set| set.create_type("tag", category()));
    let rows: String = (0..10_000)
        .map(|number| format!("t{number},Tag {number}\n"))
        .collect();
    std::fs::write(site.folder().join("tags.csv"), format!("key,title\n{rows}")).unwrap();
    let id = site.cli(&["import", "tags.csv", "--type", "tag"])["change_set"]["id"].take();
    let page = site
        .visitor("reviewer")
        .page(&format!("/sets/{}?page=200", id.text()));
    assert!(page.len() < 100_000, "{}", page.len());
    assert!(page.contains("Page 200 of 200"));
    assert!(page.contains("tag/t9999"));
}

on_both_databases!(a_diff_marks_only_what_changed_and_a_schema_change_is_said_in_words);
