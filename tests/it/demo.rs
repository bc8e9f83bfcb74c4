//! `serve --demo`: a shop to look at and a set to review.

use crate::support::*;

fn the_demo_has_a_live_shop_and_a_set_to_publish(database: &Database) {
    let server = Server::start(&mut database.command(&["serve", "--demo"]));
    eventually("the demo says what to try", || {
        server.output().contains("review")
    });

    let delivered = |slug: &Value| server.get(&format!("/api/v1/entries/{}", slug.text())).1;
    let slugs = database.cli(&["call", "list_content_types"])["items"].pluck("slug");
    let whole_site = || slugs.list().iter().map(delivered).collect::<Vec<_>>();
    let before = whole_site();
    assert!(
        before.iter().any(|list| list["total"].as_u64() > Some(0)),
        "{before:?}"
    );

    let waiting = database.cli(&["review", "list"])["items"].take();
    assert_eq!(
        waiting.pluck("state"),
        json!(["awaiting_review", "checks_failed"])
    );
    database.cli(&["review", "approve", waiting[0]["id"].text(), "--publish"]);
    eventually("delivery changes", || whole_site() != before);
}

fn the_demo_starts_again_without_seeding_twice(database: &Database) {
    let sets_after_a_start = || {
        let _server = Server::start(&mut database.command(&["serve", "--demo"]));
        database.cli(&["call", "list_change_sets"])["items"].pluck("id")
    };
    assert_eq!(sets_after_a_start(), sets_after_a_start());
}

fn the_demo_refuses_a_database_with_other_content(site: &Site) {
    site.seed(|set| set.create_type("recipe", category()));
    assert_eq!(
        Server::exit_status(&mut site.command(&["serve", "--demo"])),
        Some(1)
    );
    assert_eq!(
        site.call("list_content_types", json!({}))["items"].pluck("slug"),
        json!(["recipe"])
    );
}

#[test]
fn the_demo_has_its_own_default_database_and_prints_the_flag() {
    let database = Database::sqlite();
    let server = Server::start(
        database
            .command(&["serve", "--demo"])
            .env_remove("FLUENTCMS_DATABASE"),
    );
    eventually("the flag is printed", || {
        server
            .output()
            .contains("--database sqlite://fluentcms-data/demo.db")
    });
    let exists = |file| database.folder().join("fluentcms-data").join(file).exists();
    assert_eq!((exists("demo.db"), exists("site.db")), (true, false));
}

on_both_databases!(
    the_demo_has_a_live_shop_and_a_set_to_publish,
    the_demo_starts_again_without_seeding_twice,
    the_demo_refuses_a_database_with_other_content
);
