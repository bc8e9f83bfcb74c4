//! What WordPress's plugins and newer blocks put into an export.

use super::wxr::*;
use super::*;

on_both_databases!(
    what_was_not_for_everyone_does_not_go_live,
    a_shop_keeps_its_variations_and_not_its_customers,
);

const UPLOADS: &str = "https://tea.example/wp-content/uploads";

fn block(name: &str, attributes: Value, html: &str) -> String {
    format!("<!-- wp:{name} {attributes} -->{html}<!-- /wp:{name} -->")
}

fn paragraph(text: &str) -> String {
    block("paragraph", json!({}), &format!("<p>{text}</p>"))
}

fn what_was_not_for_everyone_does_not_go_live(site: &Site) {
    let hush = paragraph("hush");
    let hidden = json!({"metadata": {"blockVisibility": false}});
    let body = [
        paragraph("One"),
        block("group", hidden, &format!("<div>{hush}hush</div>")),
        block("premium-content/subscriber-view", json!({}), &hush),
        paragraph("Two"),
        "<!-- wp:jetpack/paywall /-->".to_owned(),
        hush.clone(),
    ];
    let access = "_jetpack_newsletter_access";
    let writer = term(1, "author", "cap-demo", "", "Demo demo 7 hush@mail.example");
    let all = [
        post(1, "teaser")
            .body(&body.concat())
            .meta(access, "subscribers"),
        post(2, "open")
            .meta(access, "everybody")
            .body("<!-- wp:jetpack/paywall /-->Free")
            .meta("_thumbnail_id", "10"),
        attachment(10, &format!("{UPLOADS}/edd/cover.png")),
        attachment(11, &format!("{UPLOADS}/edd/hush.png")),
        post(3, "paid").body(&hush).meta(access, "paid_subscribers"),
        item("page", 4, "staff")
            .body(&hush)
            .meta("_members_access_role", "editor"),
        item("forum", 5, "closed").status("private"),
        item("topic", 6, "plans").under(5).body(&hush),
        item("reply", 7, "agreed").under(6).body(&hush),
        item("page", 8, "under").under(4),
        attachment(9, &format!("{UPLOADS}/woocommerce_uploads/book.txt")),
    ];
    put(site, "uploads/woocommerce_uploads/book.txt", "Sold");
    put(site, "uploads/edd/cover.png", png(2, 2));
    put(site, "uploads/edd/hush.png", png(3, 2));
    let export = export(&[writer], &all);
    let options = ["--media-from", "uploads"];
    let result = move_in(site, "wordpress", &export, &options);
    assert!(!table(site, "versions").contains("hush"));
    assert_eq!(values(site, "post", "teaser")["body"], "One\n\nTwo");
    assert_eq!(
        values(site, "post", "open").pick(&["body", "featured_image"]),
        json!(["Free", "edd/cover.png"])
    );
    assert_ne!(site.delivered("page", "staff/under"), Value::Null);
    for lost in ["paywall", "`group`", "subscriber-view"] {
        assert_reported(&result, "post/teaser", "markup_dropped", lost);
    }
    assert_reported(&result, "author-2/cap-demo", "accounts", "description");
    let book = "media/woocommerce_uploads/book.txt";
    site.server().refuses(404, &format!("/{book}"));

    let again = migrate(site, "wordpress", &export, &options).done();
    let drafts = items(site, &again["drafts"]);
    for item in [
        "post/paid",
        "page/staff",
        "topic/plans",
        "reply/agreed",
        book,
    ] {
        assert_reported(&result, item, "held_back", "");
        assert!(drafts.iter().any(|draft| draft.ends_with(item)), "{item}");
    }
}

fn a_shop_keeps_its_variations_and_not_its_customers(site: &Site) {
    let variation = |id, slug, parent| item("product_variation", id, slug).under(parent);
    let excerpt = "<ul><li>Warm</li></ul><a href=\"/product/pot/\">Sizes</a>";
    let all = [
        item("product", 1, "pot")
            .at("/product/pot/")
            .with("excerpt:encoded", excerpt),
        variation(2, "pot-blue", 1).at("/product/pot/"),
        item("product", 3, "soon").status("draft"),
        variation(4, "soon-blue", 3),
        post(8, "news").with("excerpt:encoded", excerpt),
        item("shop_order", 5, "hush"),
        item("club_customer", 6, "hush"),
        item("executive_order", 7, "first"),
    ];
    let export = export(&[], &all);
    let result = move_in(site, "wordpress", &export, &[]);
    assert_eq!(
        values(site, "product", "pot")["excerpt"],
        "- Warm\n\n[Sizes](entry:product/pot)"
    );
    let blue = site.delivered("product-variation", "pot-blue");
    assert_eq!(blue["url"], Value::Null);
    assert_eq!(
        values(site, "product-variation", "pot-blue")["parent_product"],
        "pot"
    );
    assert_eq!(
        site.delivered("product-variation", "soon-blue"),
        Value::Null
    );
    assert_reported(&result, "post/news", "markup_dropped", "excerpt");
    assert_reported(&result, "executive_order", "type_left_out", "has 1");

    let included = move_in(
        site,
        "wordpress",
        &export,
        &["--include", "executive-order"],
    );
    assert_eq!(included["counts"]["by_type"], json!({"executive-order": 1}));
    assert!(!table(site, "versions").contains("hush"));
}

#[test]
fn a_pattern_shows_what_its_user_put_into_it() {
    let site = Site::from(Database::sqlite());
    let named = |name: &str| json!({"level": 3, "metadata": {"name": name}});
    let pattern = [
        block("heading", named("Head"), "<h3>Usual</h3>"),
        block("paragraph", named("Text"), "<p>Usual</p>"),
        block(
            "button",
            named("Go"),
            "<a href=\"https://a.example\">Usual</a>",
        ),
        block("button", named("Half"), "<p>Usual</p>"),
    ];
    let content = json!({
        "Head": {"content": "Own <em>head</em>"},
        "Go": {"text": "Own", "url": "https://b.example"},
        "Half": {"text": "Own"},
    });
    let body = format!(
        "<!-- wp:block {} /-->",
        json!({"ref": 2, "content": content})
    );
    let all = [
        post(1, "a").body(&body),
        item("wp_block", 2, "card").body(&pattern.concat()),
    ];
    let result = move_in(&site, "wordpress", export(&[], &all), &[]);
    assert_eq!(
        values(&site, "post", "a")["body"],
        "### Own *head*\n\nUsual\n\n[Own](https://b.example)\n\nUsual"
    );
    assert_reported(&result, "post/a", "markup_dropped", "`Half`");
}

#[test]
fn a_page_builders_box_keeps_its_title_and_its_button() {
    let site = Site::from(Database::sqlite());
    let body = "[row][et_pb_cta title=\"Tea &amp; cake\" button_text=\"Book\" \
                button_url=\"https://a.example\"]\
                Come [su_tooltip title=\"Hint\"]in[/su_tooltip].[/et_pb_cta][/row]";
    move_in(
        &site,
        "wordpress",
        export(&[], &[post(1, "a").body(body)]),
        &[],
    );
    assert_eq!(
        values(&site, "post", "a")["body"],
        "**Tea & cake**\n\n[Book](https://a.example)\n\nCome in."
    );
}

#[test]
fn a_link_to_a_languages_own_host_is_tracked_and_a_files_page_gives_no_warning() {
    let site = Site::from(Database::sqlite());
    let french = "https://fr.tea.example/salut/";
    let all = [
        post(1, "a").body(&format!("<a href=\"{french}\">Salut</a>")),
        post(2, "salut").with("link", french),
        attachment(3, &format!("{UPLOADS}/th%C3%A9.png")),
    ];
    put(&site, "uploads/thé.png", png(2, 2));
    let options = ["--media-from", "uploads"];
    let result = move_in(&site, "wordpress", export(&[], &all), &options);
    assert_eq!(
        values(&site, "post", "a")["body"],
        "[Salut](entry:post/salut)"
    );
    assert_eq!(result["counts"]["redirects"], 1);
    let codes = result["findings"].pluck("code");
    assert!(
        !codes.list().contains(&json!("reference_broken")),
        "{codes}"
    );
}
