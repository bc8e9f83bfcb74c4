//! The desk's pages for many entries, off the path that the browser tests take.

use super::*;

on_both_databases!(
    a_stale_page_or_a_second_click_changes_nothing_unseen,
    as_many_other_entries_are_not_changed_unseen,
    a_list_s_filters_choose_the_entries,
    what_is_typed_stays_text,
);

/// What the page's form carries to say which change it shows.
fn seen(visitor: &Visitor, path: &str) -> String {
    let page = visitor.page(path);
    let (_, rest) = page.split_once(r#"name="seen" value=""#).unwrap();
    rest.split('"').next().unwrap().to_owned()
}

fn save(visitor: &Visitor, path: &str, seen: &str) -> u16 {
    let fields = [("seen", seen), ("then", "keep"), ("once", "one form")];
    visitor.post(path, &fields).status().as_u16()
}

fn a_stale_page_or_a_second_click_changes_nothing_unseen(site: &Site) {
    site.seed_shop();
    let author = site.visitor("author");
    let path = "/edit-together?type=product&of=price&how=percent&to=10";
    assert!(author.page(path).contains("1 entry would change"));
    let stale = seen(&author, path);
    seed_products(site, &[Some("1.00"), None]);
    assert_eq!(save(&author, path, &stale), 422);
    assert!(author.draft(site).is_none());
    let fresh = seen(&author, path);

    assert_eq!(
        [save(&author, path, &fresh), save(&author, path, &fresh)],
        [303, 303]
    );
    let draft = author.draft(site).unwrap();
    assert_eq!(items(&draft), ["entries/product/mug", "entries/product/p0"]);
    assert_eq!(values(&draft, "product", "mug")["price"], "11.00");
    assert!(
        author
            .page(path)
            .contains("made this same change to 2 entries already")
    );
}

fn as_many_other_entries_are_not_changed_unseen(site: &Site) {
    site.seed_shop();
    seed_products(site, &[Some("1.00")]);
    let author = site.visitor("author");
    let path =
        "/edit-together?type=product&field.1=price&test.1=lt&value.1=5&of=stock&how=set&to=7";
    let stale = seen(&author, path);
    site.seed(|set| {
        set.edit("product", "p0", json!({"price": "10.00"}));
        set.edit("product", "mug", json!({"price": "1.00"}))
    });
    assert!(author.page(path).contains("1 entry would change"));
    assert_eq!(save(&author, path, &stale), 422);
    assert!(author.draft(site).is_none());
}

fn a_list_s_filters_choose_the_entries(site: &Site) {
    site.seed_shop();
    seed_products(site, &[Some("1.00"); 60]);
    let author = site.visitor("author");
    let cheap = "type=product&field.1=price&test.1=lt&value.1=";
    let stock = |limit| format!("/edit-together?{cheap}{limit}&of=stock&how=set&to=0");
    assert_eq!(save(&author, &stock("5"), &seen(&author, &stock("5"))), 303);
    assert_eq!(author.draft(site).unwrap().read()["operation_count"], 60);
    for unusable in ["cheap", "0"] {
        assert_eq!(author.get(&stock(unusable)).status(), 422, "{unusable}");
    }

    let spaced = author.page("/replace?find=P&replace=+P+");
    assert!(spaced.contains("replace=+P+"), "the pager keeps the spaces");
    let one = "/replace?type=product&pick.p7=1&find=P&replace=Pot";
    assert_eq!(save(&author, one, &seen(&author, one)), 303);
    let draft = author.draft(site).unwrap();
    assert_eq!(
        draft.call("find_text", json!({"find": "Pot"}))["items"].pluck("key"),
        json!(["p7"])
    );
}

fn what_is_typed_stays_text(site: &Site) {
    seed_landing(site);
    let author = site.visitor("author");
    let tag = r#"a"] + [key] \ '<b>"#;
    let typed: String = url::form_urlencoded::byte_serialize(tag.as_bytes()).collect();
    let path = |how| format!("/edit-together?type=landing&of=tags&how={how}&to={typed}");
    assert!(!author.page(&path("add-item")).contains("<b>"));
    assert_eq!(
        save(
            &author,
            &path("add-item"),
            &seen(&author, &path("add-item"))
        ),
        303
    );
    let draft = author.draft(site).unwrap();
    assert_eq!(
        values(&draft, "landing", "home")["tags"],
        json!(["mug", "sale", tag])
    );
    assert!(!author.page("/replace?find=%3Cb%3E").contains("<b>"));
    assert_eq!(
        save(
            &author,
            &path("remove-item"),
            &seen(&author, &path("remove-item"))
        ),
        303
    );
    assert_eq!(items(&draft), [""; 0]);
}
