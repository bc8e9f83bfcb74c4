//! `serve --demo`: a shop and a blog to look at, and a set to review.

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

fn resolved(server: &Server, path: &str) -> Value {
    let (status, answer) = server.get(&format!("/api/v1/resolve?path={path}"));
    assert_eq!(status, 200, "{path}: {answer}");
    answer
}

fn destinations(markdown: &str) -> Vec<&str> {
    let rests = markdown.split("](").skip(1);
    rests.map(|rest| rest.split(')').next().unwrap()).collect()
}

fn every_link_and_picture_in_the_demos_blog_leads_somewhere(database: &Database) {
    let server = Server::start(&mut database.command(&["serve", "--demo"]));
    let articles = server.get("/api/v1/entries/article?sort=date").1["items"].take();
    assert_eq!(
        articles.pluck("url"),
        json!([
            "/blog/your-first-pot-of-green-tea",
            "/blog/cold-brew",
            "/blog/keep-the-lid-on"
        ])
    );
    let seo = &articles[0]["values"]["seo"];
    assert_eq!(seo["image"]["key"], "teapot.svg");

    let mut pictures = Vec::new();
    let mut pages = Vec::new();
    for article in articles.list() {
        for destination in destinations(article["values"]["body"].text()) {
            if let Some(path) = destination.strip_prefix(&server.url) {
                let picture = server.request(path);
                pictures.push(picture.headers()["content-type"].clone());
            } else {
                pages.push(resolved(&server, destination)["entry"]["key"].take());
            }
        }
    }
    assert_eq!(pictures, ["image/svg+xml"; 2]);
    assert_eq!(
        pages,
        [
            "guides/brewing",
            "sencha",
            "genmaicha",
            "peppermint",
            "first-pot",
            "cold-brew"
        ]
    );
}

fn the_demo_has_a_menu_a_redirect_and_a_sitemap(database: &Database) {
    let server = Server::start(&mut database.command(&["serve", "--demo"]));
    let menu = server.get("/api/v1/entries/menu/main").1;
    let paths = menu["values"]["items"].pluck("link").pluck("url");
    assert_eq!(
        paths,
        json!([
            "/home",
            "/teas/sencha",
            "/guides/brewing",
            "/blog/your-first-pot-of-green-tea"
        ])
    );
    assert_eq!(
        resolved(&server, "/brew"),
        json!({"redirect": {"to": "/guides/brewing", "status": 301}})
    );
    let sitemap = server.request("/sitemap.xml").text().unwrap();
    for path in paths.list() {
        let line = format!("<loc>{}{}</loc>", server.url, path.text());
        assert!(sitemap.contains(&line), "{line} in {sitemap}");
    }

    eventually("the demo suggests a path", || {
        server.output().contains("resolve?path=/blog/cold-brew'")
    });
    let suggested = resolved(&server, "/blog/cold-brew");
    assert_eq!(suggested["entry"]["key"], "cold-brew");
}

fn the_demo_is_in_french_too_with_one_outdated_translation(database: &Database) {
    let server = Server::start(&mut database.command(&["serve", "--demo"]));
    let french = resolved(&server, "/fr/blog/infusion-a-froid");
    assert_eq!(french["locale"], "fr");
    assert_eq!(french["entry"]["fallbacks"], json!({}));
    let body = french["entry"]["values"]["body"].text();
    assert!(body.contains("(/fr/blog/premier-the-vert)"), "{body}");

    let arguments = json!({"locale": "fr", "status": "outdated"}).to_string();
    let outdated = database.cli(&["call", "list_translations", &arguments]);
    assert_eq!(outdated["total"], 1);
    let item = &outdated["items"][0];
    assert_eq!(item.pick(&["key", "field"]), json!(["storing", "body"]));
    assert!(item["source_before"].text().contains("six months"));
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
    every_link_and_picture_in_the_demos_blog_leads_somewhere,
    the_demo_has_a_menu_a_redirect_and_a_sitemap,
    the_demo_is_in_french_too_with_one_outdated_translation,
    the_demo_starts_again_without_seeding_twice,
    the_demo_refuses_a_database_with_other_content
);
