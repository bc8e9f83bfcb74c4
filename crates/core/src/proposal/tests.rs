use serde_json::{Value, json};

use super::*;
use crate::fixtures::{
    self, codes_and_paths, entity, entry, field, list, object, operation, put, remove, renamed,
    revised, schema, text,
};
use crate::item::Doc;
use crate::schema::ContentType;
use crate::snapshot::Update;

const MUG: &str = "entries/product/mug";
const CUP: &str = "entries/product/cup";
const PRODUCT: &str = "schema/product";

/// A site whose one entry, the mug, is at version 1.
struct Shop {
    product: Arc<ContentType>,
    mug: Version,
    site: Arc<Snapshot>,
}

impl Shop {
    fn of(product: Arc<ContentType>, values: Value) -> Self {
        let mug = entry(&product, 1, None, values);
        let site = Arc::new(fixtures::site(&product, [("mug", mug.clone())]));
        Self { product, mug, site }
    }

    fn new() -> Self {
        let product = fixtures::content_type("product", json!([text("title"), price()]));
        Self::of(product, json!({"title": "A", "price": 1}))
    }

    fn publish(&mut self, update: Update) {
        self.site = Arc::new(self.site.with(2, vec![update]));
    }

    /// Another set publishes these values as version 2, or with `null` deletes the mug.
    fn overtaken_by(values: Value) -> Self {
        let mut shop = Self::new();
        if values.is_null() {
            shop.publish(remove(MUG));
        } else {
            shop.publish(put(MUG, entry(&shop.product, 2, Some(&shop.mug), values)));
        }
        shop
    }

    /// Writes these values on version 1, or with `null` deletes the mug.
    fn write(&self, values: Value) -> Operation {
        if values.is_null() {
            return operation(MUG, Some(&self.mug), None);
        }
        let proposed = entry(&self.product, 3, Some(&self.mug), values);
        operation(MUG, Some(&self.mug), Some(proposed))
    }

    fn create(&self, address: &str, values: Value) -> Operation {
        operation(address, None, Some(entry(&self.product, 1, None, values)))
    }

    fn revise(&self, fields: Value) -> Operation {
        let proposed = schema(2, &revised(&self.product, fields));
        operation(PRODUCT, Some(&schema(1, &self.product)), Some(proposed))
    }

    fn propose(&self, operations: Vec<Operation>) -> Proposal {
        Proposal::new(self.site.clone(), operations, false)
    }

    /// Each change as `[path, before, after]`.
    fn diff(&self, operation: Operation) -> Value {
        let proposal = self.propose(vec![operation]);
        rows(&proposal.diff(&proposal.effects[0]).changes)
    }
}

fn price() -> Value {
    field("price", "number")
}

fn rows(changes: &[Change]) -> Value {
    changes
        .iter()
        .map(|change| json!([change.path, change.before, change.after]))
        .collect()
}

fn summary(findings: &[Finding]) -> Value {
    let faults: Vec<_> = findings.iter().map(Finding::to_fault).collect();
    codes_and_paths(&faults)
}

#[test]
fn a_write_is_carried_over_what_was_published_since() {
    // Theirs, ours, the mug after ours, and the conflicts. A null is a delete.
    let table = json!([
        [{"price": 2}, {"title": "B"}, {"title": "B", "price": 2}, []],
        [{"price": 2}, {"price": 2}, {"title": "A", "price": 2}, []],
        [{"price": 2}, {"price": 3}, {"title": "A", "price": 3}, ["base_version_stale price"]],
        [{"price": 2}, {"price": null}, {"title": "A"}, ["base_version_stale price"]],
        [{"price": null}, {"title": "B"}, {"title": "B"}, []],
        [{"price": 2}, null, null, ["base_version_stale price"]],
        [{}, null, null, []],
        [null, {"price": 3}, {"title": "A", "price": 3}, ["base_version_stale"]],
        [null, null, null, []],
    ]);
    for row in table.as_array().unwrap() {
        let shop = Shop::overtaken_by(row[0].clone());
        let proposal = shop.propose(vec![shop.write(row[1].clone())]);
        let [_, after] = proposal.sides(&EntryId::new("product", "mug"));
        assert_eq!(json!(after.map(|mug| &mug.values)), row[2], "{row}");
        assert_eq!(summary(proposal.conflicts()), row[3], "{row}");
        let both_write = !row[0].is_null() && !row[1].is_null();
        assert_eq!(proposal.effects[0].merged, both_write, "{row}");
    }
}

#[test]
fn a_conflict_gives_both_values_and_the_version_to_build_on() {
    let table = [
        (json!({"price": 3}), "this change makes it 3"),
        (json!({"price": null}), "this change makes it empty"),
        (Value::Null, "it was 1 in the version being deleted"),
    ];
    let shop = Shop::overtaken_by(json!({"price": 2}));
    for (ours, intent) in table {
        let proposal = shop.propose(vec![shop.write(ours)]);
        let expected = format!(
            "`price` is 2 in published version 2, and {intent}. Read the entry, then write again \
             with base_version: 2, naming the value that should stand."
        );
        assert_eq!(proposal.conflicts()[0].message, expected);
    }
}

#[test]
fn a_type_is_never_merged() {
    let mut shop = Shop::new();
    shop.publish(put(PRODUCT, schema(2, &shop.product)));
    let table = [
        (Some(2), None),
        (None, Some("Another set has published a type `product`.")),
        (
            Some(1),
            Some("This builds on version 1, but version 2 is published."),
        ),
        (
            Some(3),
            Some("This builds on version 3 from change set set, which is not published."),
        ),
    ];
    for (base, expected) in table {
        let base = base.map(|number| schema(number, &shop.product));
        let proposed = schema(4, &shop.product);
        let proposal = shop.propose(vec![operation(PRODUCT, base.as_ref(), Some(proposed))]);
        let conflict = proposal.conflicts().first();
        let opening = conflict.and_then(|conflict| conflict.message.split_inclusive('.').next());
        assert_eq!(opening, expected);
    }
}

#[test]
fn the_checks_name_what_a_set_would_break() {
    let sku = json!({"name": "sku", "type": "decimal", "unique": true});
    let twin = json!({"name": "twin", "type": "reference", "settings": {"target": "product"}});
    let product = fixtures::content_type("product", json!([text("title"), sku, twin]));
    let shop = Shop::of(product, json!({"title": "A", "sku": "1.0"}));
    let needed = json!({"name": "size", "type": "text", "required": true});
    let with_default = json!({"name": "size", "type": "text", "required": true, "default": "M"});
    let drop_type = operation(PRODUCT, Some(&schema(1, &shop.product)), None);
    let lookalike = schema(
        1,
        &fixtures::content_type("pro-duct", json!([text("title")])),
    );
    let delete_mug = shop.write(Value::Null);
    let refer_to_mug = shop.create(CUP, json!({"twin": "mug"}));
    let same_sku = shop.create(CUP, json!({"sku": "1.00"}));
    let table = [
        (vec![shop.create(CUP, json!({"sku": "2"}))], vec![]),
        (vec![same_sku.clone()], vec!["value_not_unique sku"]),
        (vec![same_sku, shop.write(json!({"sku": "3"}))], vec![]),
        (vec![shop.create(MUG, json!({}))], vec!["key_taken key"]),
        (vec![refer_to_mug.clone()], vec![]),
        (
            vec![refer_to_mug, delete_mug.clone()],
            vec!["reference_broken twin"],
        ),
        (
            vec![shop.create("entries/toy/ball", json!({}))],
            vec!["content_type_not_found"],
        ),
        (vec![drop_type.clone()], vec!["content_type_in_use"]),
        (vec![drop_type, delete_mug], vec![]),
        (
            vec![operation("schema/pro-duct", None, Some(lookalike))],
            vec!["slug_taken slug"],
        ),
        (
            vec![shop.revise(json!([needed]))],
            vec!["value_missing size"],
        ),
        (vec![shop.revise(json!([with_default]))], vec![]),
        (
            vec![shop.revise(json!([field("title", "number")]))],
            vec!["value_invalid title"],
        ),
        (
            vec![shop.revise(json!([sku])), shop.write(json!({"title": "B"}))],
            vec!["field_unknown title"],
        ),
        (
            vec![shop.revise(json!([sku])), shop.write(json!({"sku": "2"}))],
            vec![],
        ),
    ];
    for (row, (operations, expected)) in table.into_iter().enumerate() {
        let findings = shop.propose(operations).findings();
        assert_eq!(summary(&findings), json!(expected), "row {row}");
    }
}

#[test]
fn a_value_cannot_hide_in_an_object_that_loses_its_last_field() {
    let fields = json!([object("seo", json!([text("note")]))]);
    let shop = Shop::of(fixtures::content_type("product", fields), json!({}));
    let operations = vec![
        shop.write(json!({"seo": {"note": "unseen"}})),
        shop.revise(json!([object("seo", json!([]))])),
    ];
    let findings = shop.propose(operations).findings();
    assert_eq!(summary(&findings), json!(["field_unknown seo.note"]));
}

/// A shop whose page quotes the mug's price.
fn shop_with_a_page() -> Shop {
    let product = entity("product", json!([text("title"), price()]));
    let mut shop = Shop::of(product, json!({"title": "A", "price": 1}));
    let page = fixtures::content_type("page", json!([text("body")]));
    let home = entry(
        &page,
        1,
        None,
        json!({"body": "Only {{product/mug#price}}"}),
    );
    shop.publish(put("schema/page", schema(1, &page)));
    shop.publish(put("entries/page/home", home));
    shop
}

#[test]
fn a_page_is_affected_only_if_it_would_read_differently() {
    let shop = shop_with_a_page();
    let retitled = shop.propose(vec![shop.write(json!({"title": "B"}))]);
    assert_eq!(retitled.affected(), []);

    let repriced = shop.propose(vec![shop.write(json!({"price": 2}))]);
    let home = EntryId::new("page", "home");
    let changes = repriced.affected_page(&home).changes;
    assert_eq!(rows(&changes), json!([["body", "Only 1", "Only 2"]]));
    assert_eq!(repriced.affected(), [home]);
    assert_eq!(repriced.blast_radius(&MUG.parse().unwrap()), 1);
}

#[test]
fn renaming_a_quoted_field_says_what_to_write() {
    let shop = shop_with_a_page();
    let rename = shop.revise(json!([renamed("price", field("cost", "number"))]));
    let findings = shop.propose(vec![rename]).findings();
    assert_eq!(summary(&findings), json!(["reference_broken body"]));
    assert_eq!(
        findings[0].message,
        "`body` quotes {{product/mug#price}}, and this set renames that field. Write \
         {{product/mug#cost}} instead, in this set."
    );
}

#[test]
fn an_entrys_diff_names_the_smallest_place_that_changes() {
    let seo = object("seo", json!([text("title"), text("note")]));
    let product = fixtures::content_type("product", json!([seo, list(text("tags"))]));
    let shop = Shop::of(product, json!({"seo": {"title": "A"}, "tags": ["a", "b"]}));
    let table = json!([
        [{}, []],
        [{"seo": {"title": "B"}}, [["seo.title", "A", "B"]]],
        [{"seo": {"note": "N"}}, [["seo.note", null, "N"], ["seo.title", "A", null]]],
        [{"seo": null}, [["seo", {"title": "A"}, null]]],
        [{"tags": ["a", "c"]}, [["tags[1]", "b", "c"]]],
        [{"tags": ["a"]}, [["tags", ["a", "b"], ["a"]]]],
        [null, [["seo", {"title": "A"}, null], ["tags", ["a", "b"], null]]],
    ]);
    for row in table.as_array().unwrap() {
        assert_eq!(shop.diff(shop.write(row[0].clone())), row[1], "{row}");
    }
    let created = shop.diff(shop.create(CUP, json!({"tags": ["x"]})));
    assert_eq!(created, json!([["tags", null, ["x"]]]));
}

#[test]
fn a_change_to_a_fact_alone_is_in_the_diff_and_the_digest() {
    let shop = shop_with_a_page();
    let mut doc = EntryDoc::clone(shop.mug.entry().unwrap());
    let id = &shop.product.field("price").unwrap().id;
    doc.facts.get_mut(id).unwrap().owner = Some("Ann".to_owned());
    let proposed = fixtures::version(2, Doc::Entry(Arc::new(doc)));
    let proposal = shop.propose(vec![operation(MUG, Some(&shop.mug), Some(proposed))]);
    let at = "1970-01-01T00:00:00Z";
    let fact = json!({"before": {"verified_at": at}, "after": {"owner": "Ann", "verified_at": at}});
    assert_eq!(
        json!(proposal.diff(&proposal.effects[0]).changes),
        json!([{"path": "price", "before": 1, "after": 1, "fact": fact}])
    );
    let unchanged = shop.propose(vec![shop.write(json!({}))]);
    assert_ne!(proposal.digest(), unchanged.digest());
}

#[test]
fn a_types_diff_follows_fields_by_identity() {
    let shop = Shop::new();
    let title = text("title");
    let capped = json!({"name": "price", "type": "number", "settings": {"max": 9}});
    let table = json!([
        [[title, price()], []],
        [[title], [["fields.price", price(), null]]],
        [
            [title, price(), text("size")],
            [["fields.size", null, text("size")]]
        ],
        [
            [renamed("title", text("name")), price()],
            [["fields.name.name", "title", "name"]]
        ],
        [
            [title, text("price")],
            [["fields.price.type", "number", "text"]]
        ],
        [[title, capped], [["fields.price.settings.max", null, 9]]],
        [
            [price(), title],
            [["fields", ["title", "price"], ["price", "title"]]]
        ],
    ]);
    for row in table.as_array().unwrap() {
        assert_eq!(shop.diff(shop.revise(row[0].clone())), row[1], "{row}");
    }
    let deleted = shop.diff(operation(PRODUCT, Some(&schema(1, &shop.product)), None));
    let expected = json!([
        ["name", "product", null],
        ["entity", false, null],
        ["fields.title", title, null],
        ["fields.price", price(), null],
    ]);
    assert_eq!(deleted, expected);
}

#[test]
fn a_digest_changes_with_the_diff_and_nothing_else() {
    // The SHA-256 of these two lines, joined:
    // ["entries/product/mug","update",
    // [[["e42176ea12ef","text",false,null,[]],"A","B",[null,null]]]]
    let approved = "d3346b06d52af23fcb1ced94dfad397b359ecd8672adcf3ce1a39c44ad1fb5eb";
    // What is published meanwhile, our write, and whether the approval holds.
    let table = json!([
        [{}, {"title": "B"}, true],
        [{"price": 2}, {"title": "B"}, true],
        [{}, {"title": "B", "price": 1}, true],
        [{"title": "C"}, {"title": "B"}, false],
        [{}, {"title": "C"}, false],
        [{}, {"title": "B", "price": 2}, false],
    ]);
    for row in table.as_array().unwrap() {
        let shop = Shop::overtaken_by(row[0].clone());
        let proposal = shop.propose(vec![shop.write(row[1].clone())]);
        assert_eq!(row[2], proposal.digest() == approved, "{row}");
    }

    let private = json!({"name": "title", "type": "text", "private": true});
    let table = [
        (renamed("title", text("name")), true),
        (field("title", "markdown"), false),
        (private, false),
    ];
    for (title, holds) in table {
        let mut shop = Shop::new();
        let product = revised(&shop.product, json!([title, price()]));
        shop.publish(put(PRODUCT, schema(2, &product)));
        let proposal = shop.propose(vec![shop.write(json!({"title": "B"}))]);
        assert_eq!(proposal.digest() == approved, holds, "{title}");
    }
}
