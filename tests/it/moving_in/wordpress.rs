//! What a WordPress site becomes.

use super::wxr::*;
use super::*;

on_both_databases!(
    a_site_becomes_one_set,
    nothing_private_goes_live,
    every_old_permalink_resolves,
    translations_become_locales,
);

const UPLOADS: &str = "https://tea.example/wp-content/uploads";

fn menu_item(id: u32, parent: u32, kind: &str, target: &str) -> Item {
    let key = if kind == "custom" {
        "_menu_item_url"
    } else {
        "_menu_item_object_id"
    };
    item("nav_menu_item", id, "")
        .with("title", "")
        .term("nav_menu", "main")
        .meta("_menu_item_type", kind)
        .meta("_menu_item_menu_item_parent", &parent.to_string())
        .meta(key, target)
}

fn a_site_becomes_one_set(site: &Site) {
    let terms = [
        term(1, "category", "tea", "", ""),
        term(
            2,
            "category",
            "green",
            "tea",
            "The <em>unoxidised</em> kind",
        ),
    ];
    let body = format!(
        "See <a href=\"http://www.tea.example/about/team#us\">the team</a> \
         and <a href=\"/?p=5\">more</a>.\n\n\
         [caption id=\"attachment_9\"]\
         <img src=\"{UPLOADS}/2030/01/pot-30x20.png\" alt=\"Pot\"> Our pot[/caption]"
    );
    let export = export(
        &terms,
        &[
            post(1, "sencha")
                .with("title", "Sencha <em>&amp;</em> more")
                .body(&body)
                .term("category", "green")
                .term("post_tag", "japan")
                .meta("_thumbnail_id", "9"),
            item("page", 2, "about"),
            item("page", 3, "team").under(2).at("/about/team/"),
            item("tea_room", 5, "kyoto")
                .at("/rooms/kyoto/")
                .term("region", "asia")
                .meta("Opening hours", "9 to 5")
                .meta("seats", r#"a:2:{i:0;i:4;i:1;i:8;}"#)
                .meta("_plugin_state", "1"),
            attachment(9, &format!("{UPLOADS}/2030/01/pot.png"))
                .meta("_wp_attachment_image_alt", "A pot"),
            menu_item(20, 0, "post_type", "2"),
            menu_item(21, 20, "taxonomy", "2"),
            menu_item(22, 0, "custom", "https://shop.example"),
        ],
    );
    put(site, "uploads/2030/01/pot.png", png(60, 40));
    let result = move_in(site, "wordpress", export, &["--media-from", "uploads"]);
    assert_eq!(
        result["counts"].pick(&["types", "entries", "files"]),
        json!([8, 10, 1])
    );
    assert_eq!(
        result["findings"]
            .list()
            .iter()
            .filter(|one| one["severity"] == "block")
            .count(),
        0
    );

    assert_eq!(
        values(site, "post", "sencha").pick(&[
            "title",
            "body",
            "date",
            "author",
            "featured_image",
            "categories",
            "tags"
        ]),
        json!([
            "Sencha & more",
            "See [the team](entry:page/about/team#us) and [more](entry:tea-room/kyoto).\n\n\
             ![Pot](media:2030/01/pot.png?w=30)\n\n*Our pot*",
            "2030-01-31T09:00:00Z",
            "demo",
            "2030/01/pot.png",
            ["tea/green"],
            ["japan"],
        ])
    );
    let delivered = site.delivered("post", "sencha");
    assert!(
        delivered
            .to_string()
            .contains("[the team](/about/team/#us)"),
        "{delivered}"
    );
    assert!(delivered.to_string().contains("A pot"));
    assert_eq!(values(site, "page", "about/team")["parent"], "about");
    assert_eq!(
        values(site, "category", "tea/green").pick(&["parent", "description"]),
        json!(["tea", "The *unoxidised* kind"])
    );
    assert_eq!(
        values(site, "tea-room", "kyoto").pick(&["Opening_hours", "seats", "region"]),
        json!(["9 to 5", [4, 8], ["asia"]])
    );
    assert_reported(&result, "tea-room/kyoto", "field_dropped", "_plugin_state");
    let menu = values(site, "menu", "main");
    assert_eq!(
        menu["items"].pluck("label"),
        json!(["About about", "https://shop.example"])
    );
    assert_eq!(menu["items"][0]["entry"], "page/about");
    assert_eq!(menu["items"][0]["items"][0]["entry"], "category/tea/green");
}

fn nothing_private_goes_live(site: &Site) {
    let comment = "<wp:comment><wp:comment_author_email>visitor@mail.example\
                   </wp:comment_author_email></wp:comment>";
    let export = export(
        &[],
        &[
            post(1, "open")
                .body("<a href=\"/private/\">Soon</a>")
                .and(comment)
                .meta("api_token", "hush-token"),
            post(2, "open").status("draft").body("hush draft"),
            post(3, "private")
                .status("private")
                .body("hush private")
                .meta("_thumbnail_id", "9"),
            post(4, "locked")
                .with("wp:post_password", "hush-password")
                .body("hush locked"),
            post(5, "later").status("future").body("hush later"),
            post(6, "binned").status("trash").body("hush binned"),
            item("feedback", 7, "sent")
                .with("title", "sender@mail.example")
                .body("hush sent"),
            item("edd_payment", 8, "paid").body("hush sent"),
            post(10, "club").body("[members_only]hush sent[/members_only]"),
            attachment(9, &format!("{UPLOADS}/hush.png")).under(3),
            menu_item(20, 0, "post_type", "3"),
        ],
    );
    put(site, "uploads/hush.png", png(2, 2));
    let options = ["--media-from", "uploads"];
    let first = move_in(site, "wordpress", &export, &options);
    assert_eq!(first["drafts"], Value::Null);
    assert_reported(&first, "post/private", "draft_waiting", "run this again");
    assert_reported(&first, "post/open", "comments", "1");
    assert_reported(&first, "post/open", "link_unresolved", "post/private");
    assert_reported(&first, "post 6", "not_content", "trash");
    assert!(!first.to_string().contains("mail.example"));
    let stored = |part: &str| table(site, "versions").matches(part).count();
    assert_eq!(stored("hush"), 0);
    assert_eq!(stored("About private"), 0);

    let second = migrate(site, "wordpress", &export, &options).done();
    assert_eq!(second["change_set"], Value::Null);
    assert_eq!(second["drafts"]["state"], "open");
    assert_eq!(
        items(site, &second["drafts"]),
        [
            "entries/post/later",
            "entries/post/locked",
            "entries/post/open-2",
            "entries/post/private",
            "media/hush.png"
        ]
    );
    assert_eq!(site.delivered("post", "private"), Value::Null);
    for secret in [
        "mail.example",
        "hush-password",
        "hush-token",
        "hush sent",
        "hush binned",
    ] {
        assert_eq!(stored(secret), 0, "{secret}");
    }
    let third = migrate(site, "wordpress", &export, &options).done();
    assert_eq!(third["drafts"]["id"], second["drafts"]["id"]);
    assert_eq!(third["counts"]["drafts"], 0);
}

fn every_old_permalink_resolves(site: &Site) {
    let export = export(
        &[term(1, "category", "tea", "", "")],
        &[
            post(1, "first")
                .at("/2030/01/first/")
                .meta("_wp_old_slug", "1st"),
            post(2, "%e7%b7%91%e8%8c%b6").at("/2030/02/%e7%b7%91%e8%8c%b6/"),
            item("page", 3, "home").at("/"),
            item("page", 4, "about"),
            item("room", 5, "kyoto").at("/rooms/kyoto/"),
            item("room", 6, "nara").at("/?post_type=room&p=6"),
            attachment(9, &format!("{UPLOADS}/pot.png"))
                .under(1)
                .at("/2030/01/first/pot/"),
        ],
    );
    let result = move_in(site, "wordpress", export, &[]);
    for (path, key) in [
        ("/2030/01/first/", "first"),
        ("/2030/02/緑茶/", "緑茶"),
        ("/", "home"),
        ("/about/", "about"),
        ("/rooms/kyoto/", "kyoto"),
        ("/rooms/nara/", "nara"),
        ("/category/tea/", "tea"),
        ("/author/demo/", "demo"),
    ] {
        assert_eq!(resolve(site, path)["entry"]["key"], key, "{path}");
    }
    for path in ["/2030/01/1st/", "/2030/01/first/pot/"] {
        assert_eq!(
            resolve(site, path)["redirect"]["to"],
            "/2030/01/first/",
            "{path}"
        );
    }
    assert_reported(&result, "room/nara", "address_changed", "p=6");
    let settings = site.call("get_settings", json!({}))["settings"].take();
    assert_eq!(settings["site_url"], HOME);
    assert_eq!(settings["types"]["room"]["url"], "/rooms/{slug}/");
}

fn translations_become_locales(site: &Site) {
    let terms = [
        term(
            1,
            "language",
            "fr",
            "",
            r#"a:1:{s:6:"locale";s:5:"fr_FR";}"#,
        ),
        term(
            2,
            "language",
            "en",
            "",
            r#"a:1:{s:6:"locale";s:5:"en_GB";}"#,
        ),
        term(3, "category", "news", "", ""),
        term(4, "category", "actus", "", ""),
        term(
            5,
            "term_translations",
            "pll_1",
            "",
            r#"a:2:{s:2:"en";i:3;s:2:"fr";i:4;}"#,
        ),
    ];
    let english = |id, slug| post(id, slug).term("language", "en");
    let french = |id, slug: &str| {
        post(id, slug)
            .term("language", "fr")
            .at(&format!("/fr/{slug}/"))
    };
    let pair = |item: Item, group| item.term("post_translations", group);
    let export = export(
        &terms,
        &[
            pair(english(1, "hello"), "pll_a")
                .term("category", "news")
                .body("<a href=\"/fr/seul/\">Seul</a>"),
            pair(french(2, "bonjour"), "pll_a")
                .term("category", "actus")
                .body("<a href=\"/fr/seul/\">Seul</a>"),
            french(3, "seul").term("post_tag", "the"),
            pair(english(4, "half"), "pll_b"),
            pair(french(5, "moitie"), "pll_b").status("draft"),
        ],
    );
    move_in(site, "wordpress", &export, &[]);
    assert_eq!(values(site, "post", "hello")["body"], "[Seul](/fr/seul)");
    assert_eq!(
        values_in(site, "fr", "post", "hello").pick(&["slug", "body", "categories"]),
        json!(["bonjour", "[Seul](entry:post/seul)", ["news"]])
    );
    for (path, locale) in [
        ("/hello/", "en"),
        ("/fr/bonjour/", "fr"),
        ("/fr/seul/", "fr"),
        ("/fr/category/actus/", "fr"),
    ] {
        assert_eq!(resolve(site, path)["locale"], locale, "{path}");
    }
    assert_eq!(site.delivered("post", "seul"), Value::Null);
    assert_eq!(
        site.server().get("/api/v1/entries/post/half?locale=fr").0,
        404
    );

    let again = migrate(site, "wordpress", &export, &[]).done();
    assert_eq!(items(site, &again["drafts"]), ["entries/post/half"]);
    let drafts = site.set(again["drafts"]["id"].text());
    drafts.submit();
    site.publish(&drafts);
    assert_eq!(resolve(site, "/fr/moitie/")["entry"]["key"], "half");
    assert_eq!(resolve(site, "/half/")["entry"]["key"], "half");
}

#[test]
fn blocks_and_shortcodes_become_markdown() {
    let site = Site::from(Database::sqlite());
    let cases = [
        (
            "<!-- wp:paragraph --><p>One\ntwo</p><!-- /wp:paragraph -->\
             <!-- wp:block {\"ref\":50} /--><!-- wp:calendar /-->",
            "One two\n\nShared".to_owned(),
        ),
        (
            "<!-- wp:embed --><figure><div>\nhttps://video.example/a_b\n</div>\
             <figcaption>Film</figcaption></figure><!-- /wp:embed -->",
            "<https://video.example/a_b>\n\n*Film*".to_owned(),
        ),
        ("Read [b]this[/b], now", "Read this, now".to_owned()),
        (
            "[gallery ids=\"60\"]",
            format!("![]({UPLOADS}/a.png)\n\n*Leaves*"),
        ),
        (
            "[embed]https://video.example/1[/embed]",
            "<https://video.example/1>".to_owned(),
        ),
        (
            "[row][col]Kept[/col][col]too[/col][/row] [[gallery]] [sic]",
            "Kept\n\ntoo \\[gallery\\] \\[sic\\]".to_owned(),
        ),
        (
            "[code lang=\"html\"]<b>\n\n[gallery][/code]",
            "```html\n<b>\n\n[gallery]\n```".to_owned(),
        ),
    ];
    let mut all = vec![
        item("wp_block", 50, "shared")
            .body("<!-- wp:paragraph --><p>Shared</p><!-- /wp:paragraph -->"),
        attachment(60, &format!("{UPLOADS}/a.png")).with("excerpt:encoded", "Leaves"),
    ];
    for (number, (html, _)) in cases.iter().enumerate() {
        all.push(post(number as u32 + 1, &format!("p{number}")).body(html));
    }
    let result = move_in(&site, "wordpress", export(&[], &all), &[]);
    for (number, (_, markdown)) in cases.iter().enumerate() {
        assert_eq!(
            values(&site, "post", &format!("p{number}"))["body"],
            *markdown
        );
    }
    assert_reported(&result, "post/p0", "markup_dropped", "`calendar`");
    assert_reported(&result, "post/p5", "markup_dropped", "[row]");
}

#[test]
fn text_that_looks_like_a_token_or_a_link_stays_text() {
    let site = Site::from(Database::sqlite());
    let title = r"{{tea/a#price}} and \{{tea/a#price}}";
    let body = "{{tea/a#price}} <code>{{tea/a#price}}</code> <a href=\"entry:page/none\">x</a>";
    let all = [post(1, "a").with("title", title).body(body)];
    move_in(&site, "wordpress", export(&[], &all), &[]);
    assert_eq!(
        site.delivered("post", "a")["values"].pick(&["title", "body"]),
        json!([title, "{{tea/a#price}} `{{tea/a#price}}` [x](#)"])
    );
}

#[test]
fn what_the_site_refuses_is_reported_and_the_rest_moves_in() {
    let site = Site::from(Database::sqlite());
    let fields = json!([{"name": "title", "type": "text", "settings": {"max_length": 12}}]);
    site.seed(|set| set.create_type("page", json!({"fields": fields})));
    let all = [
        item("page", 1, "a"),
        item("page", 2, "a-long-one"),
        post(3, "huge").body(&"tea ".repeat(300_000)),
        post(4, "b").body("<a href=\"/huge/\">Huge</a>"),
    ];
    let result = move_in(&site, "wordpress", export(&[], &all), &[]);
    assert_eq!(values(&site, "page", "a")["title"], "About a");
    assert_eq!(values(&site, "page", "a-long-one")["title"], Value::Null);
    assert_reported(&result, "page/a-long-one", "value_refused", "12");
    assert_reported(&result, "post/huge", "entry_refused", "1 MB");
    assert_eq!(values(&site, "post", "b")["body"], "[Huge](/huge/)");
}

#[test]
fn an_item_that_two_menus_share_is_in_each_once() {
    let site = Site::from(Database::sqlite());
    let in_menu = |menu| {
        item("nav_menu_item", 20, "shop")
            .term("nav_menu", menu)
            .meta("_menu_item_type", "custom")
            .meta("_menu_item_url", "https://shop.example")
    };
    let all = ["main", "footer", "main"].map(in_menu);
    move_in(&site, "wordpress", export(&[], &all), &[]);
    for menu in ["main", "footer"] {
        let items = &values(&site, "menu", menu)["items"];
        assert_eq!(items.pluck("url"), json!(["https://shop.example"]));
    }
}
