use std::sync::Arc;

use serde_json::{Value, json};

use super::*;
use crate::fixtures::{
    self, codes_and_paths, entry, operation, patch, put, remove, renamed, revised, schema, text,
};
use crate::item::EntryId;
use crate::proposal::Proposal;
use crate::snapshot::Update;

fn product() -> Arc<ContentType> {
    let sku = json!({"name": "sku", "type": "text", "unique": true});
    fixtures::entity("product", json!([text("title"), text("cost"), sku]))
}

fn page() -> Arc<ContentType> {
    fixtures::content_type("page", json!([text("title")]))
}

fn memo() -> Arc<ContentType> {
    fixtures::content_type("memo", json!([text("title")]))
}

fn write(content_type: &ContentType, key: &str, values: Value) -> Update {
    let address = format!("entries/{}/{key}", content_type.slug);
    put(&address, entry(content_type, 1, None, values))
}

fn put_type(content_type: &Arc<ContentType>) -> Update {
    put(
        &format!("schema/{}", content_type.slug),
        schema(1, content_type),
    )
}

fn put_rule(key: &str, field: &str) -> Update {
    let definition = json!({"text": "Be brief.", "kind": "style", "scope": {"fields": [field]}});
    put(&format!("rules/{key}"), fixtures::rule(key, 1, definition))
}

fn shop() -> Snapshot {
    let updates = vec![
        put_type(&product()),
        put_type(&page()),
        put_type(&memo()),
        write(
            &product(),
            "mug",
            json!({"title": "Mug", "cost": "7", "sku": "1"}),
        ),
        write(&page(), "home", json!({"title": "{{product/mug#title}}"})),
        write(&memo(), "plan", json!({"title": "{{product/mug#cost}}"})),
        put_rule("titles", "title"),
        put_rule("costs", "cost"),
        put_rule("outlays", "outlay"),
    ];
    Snapshot::default().with(1, updates)
}

/// It sees pages whole, products without their cost, and no memos.
fn scope() -> Scope {
    let cost = DeniedField {
        slug: "product".to_owned(),
        id: product().field("cost").unwrap().id.clone(),
        name: "cost".to_owned(),
    };
    Scope {
        types: Some(vec!["product".to_owned(), "page".to_owned()]),
        deny_fields: vec![cost],
        ..Scope::default()
    }
}

fn visible_names(scope: &Scope, content_type: &Arc<ContentType>) -> Value {
    let visible = scope.visible_type(content_type);
    visible
        .fields
        .iter()
        .map(|field| field.name.as_str())
        .collect()
}

#[test]
fn a_denial_holds_by_id_and_by_name() {
    let outlay = renamed("cost", text("outlay"));
    // The type's new fields, those that stay visible, and how the scope is shown.
    let table = json!([
        [
            [text("title"), text("cost")],
            ["title"],
            "; not product.cost"
        ],
        [[text("title"), outlay], ["title"], "; not product.outlay"],
        [
            [outlay, text("cost")],
            [],
            "; not product.outlay; not product.cost"
        ],
        [[text("Cost")], [], "; not product.Cost"],
        [[renamed("title", text("cost"))], [], "; not product.cost"],
        [[text("costs")], ["costs"], "; not product.cost"],
    ]);
    let scope = Scope {
        types: None,
        ..scope()
    };
    for row in table.as_array().unwrap() {
        let product = revised(&product(), row[0].clone());
        assert_eq!(visible_names(&scope, &product), row[1], "{row}");
        let shown = scope.as_named_in(&fixtures::site(&product, [])).to_string();
        assert_eq!(row[2], shown.strip_prefix("all types").unwrap(), "{row}");
    }
    let other_type = fixtures::content_type("page", json!([text("cost")]));
    assert_eq!(visible_names(&scope, &other_type), json!(["cost"]));
}

#[test]
fn a_denial_is_not_shaken_off_over_several_publishes() {
    let outlay = renamed("cost", text("outlay"));
    let spend = renamed("outlay", text("spend"));
    // The type's fields at each publish, and those that are visible in the end.
    let table = json!([
        [[[], [text("cost")], [outlay]], []],
        [[[outlay], [], [text("outlay")]], []],
        [
            [[outlay], [spend], [text("spend"), text("outlay")]],
            ["outlay"]
        ],
    ]);
    for row in table.as_array().unwrap() {
        let mut scope = scope();
        let mut product = product();
        for fields in row[0].as_array().unwrap() {
            let before = fixtures::site(&product, []);
            product = revised(&product, fields.clone());
            let after = fixtures::site(&product, []);
            scope.follow(&before, &after);
            assert!(!scope.follow(&before, &after), "{row}");
        }
        assert_eq!(visible_names(&scope, &product), row[1], "{row}");
    }
}

#[test]
fn a_patch_may_not_name_a_denied_field() {
    let table = json!([
        [{"title": "A"}, []],
        [{"title": "A", "cost": null}, ["agent_scope_denied cost"]],
        [{"cots": "1"}, ["field_unknown cots"]],
    ]);
    for row in table.as_array().unwrap() {
        let result = scope().allows_patch(&product(), &patch(row[0].clone()));
        let faults = result.err().unwrap_or_default();
        assert_eq!(codes_and_paths(&faults), row[1], "{row}");
    }
    let typo = scope().allows_patch(&product(), &patch(json!({"cots": "1"})));
    assert_eq!(
        typo.unwrap_err()[0].message,
        "There is no field `cots`. Use one of: title, sku."
    );
}

#[test]
fn a_sets_operations_are_held_to_the_present_scope() {
    let site = Arc::new(shop());
    let change = |(item, proposed): Update| {
        let base = site.item(&item).map(|published| &published.version);
        operation(
            &item.to_string(),
            base,
            proposed.map(|published| published.version),
        )
    };
    let mug = |values: Value| write(&product(), "mug", values);
    let cup = |values: Value| write(&product(), "cup", values);
    let home = |title: &str| write(&page(), "home", json!({"title": title}));
    let read_only = Scope {
        read_only: true,
        ..scope()
    };
    let no_delete = Scope {
        no_delete: true,
        ..scope()
    };
    let no_schema = Scope {
        no_schema: true,
        ..scope()
    };
    let revising = "change the type `product`, since some of its fields are denied to it";
    // What the key may not do, if anything.
    let table = [
        (scope(), mug(json!({"title": "B", "cost": "7"})), None),
        (
            scope(),
            mug(json!({"cost": "8"})),
            Some("use `product.cost`"),
        ),
        (scope(), mug(json!({})), Some("use `product.cost`")),
        (scope(), cup(json!({"title": "Cup"})), None),
        (
            scope(),
            cup(json!({"cost": "1"})),
            Some("use `product.cost`"),
        ),
        (scope(), home("{{product/mug#sku}}"), None),
        (
            scope(),
            home("{{product/mug#cost}}"),
            Some("use `product.cost`"),
        ),
        (
            scope(),
            home("{{memo/plan#title}}"),
            Some("use the type `memo`"),
        ),
        (
            scope(),
            remove("entries/memo/plan"),
            Some("use the type `memo`"),
        ),
        (scope(), remove("media/logo"), Some("change media")),
        (scope(), remove("entries/page/home"), None),
        (scope(), put_type(&page()), None),
        (scope(), put_type(&product()), Some(revising)),
        (read_only, home("A"), Some("write")),
        (no_delete, remove("entries/page/home"), Some("delete")),
        (no_schema, put_type(&page()), Some("change content types")),
    ];
    for (row, (scope, update, refusal)) in table.into_iter().enumerate() {
        let mut operation = change(update);
        let proposal = Proposal::new(site.clone(), vec![operation.clone()], false);
        let message = scope
            .findings(&proposal)
            .pop()
            .map(|finding| finding.message);
        let expected = refusal.map(|what| {
            format!(
                "The key's scopes have changed since this was written. This key may not {what}. \
                 Whoever set its scopes can widen them."
            )
        });
        assert_eq!(message, expected, "row {row}");

        operation.ai_involved = false;
        let by_a_person = Proposal::new(site.clone(), vec![operation], false);
        assert_eq!(scope.findings(&by_a_person), [], "row {row}");
    }
}

/// Each entry's values by its address, and the rules' keys.
fn content(site: &Snapshot) -> Value {
    let mut content = json!({});
    for collection in site.collections() {
        for entry in collection.entries() {
            content[entry.id.to_string()] = entry.values.clone().into();
        }
    }
    content["rules"] = site.all_rules().map(|(rule, _)| &*rule.key).collect();
    content
}

/// What else a snapshot knows: its types, who uses the mug, and who holds each unique value.
fn lookups(site: &Snapshot) -> Vec<String> {
    let mut lines = vec![format!("revision {}", site.revision)];
    for (user, quotes) in site.referrers(&EntryId::new("product", "mug")) {
        lines.push(format!("{user} {quotes}"));
    }
    for collection in site.collections() {
        lines.push(collection.content_type.to_stored().to_string());
        for field in &collection.content_type.fields {
            for value in ["1", "2"] {
                let holders = collection.holders(&field.id, json!(value).to_string());
                lines.extend(holders.map(|key| format!("{key} holds {value}")));
            }
        }
    }
    lines
}

#[test]
fn a_mask_lacks_whatever_the_scope_hides() {
    let expected = json!({
        "page/home": {"title": "{{product/mug#title}}"},
        "product/mug": {"title": "Mug", "sku": "1"},
        "rules": ["outlays", "titles"],
    });
    let masked = scope().mask(&shop());
    assert_eq!(content(&masked), expected);
    let users = masked.referrers(&EntryId::new("product", "mug"));
    let users: Vec<String> = users.map(|(id, _)| id.to_string()).collect();
    assert_eq!(users, ["page/home"]);
}

/// Publishes to the shop, each of one kind.
fn publishes() -> Vec<(&'static str, Update)> {
    let revise = |base: Arc<ContentType>, fields: Value| put_type(&revised(&base, fields));
    let quoting = json!({"title": "{{product/mug#sku}}"});
    let quoting_unseen = json!({"cost": "{{product/mug#title}}", "sku": "2"});
    let name = renamed("title", text("name"));
    let outlay = renamed("cost", text("outlay"));
    vec![
        ("add a product", write(&product(), "cup", quoting_unseen)),
        ("add a page", write(&page(), "about", quoting.clone())),
        ("add a memo", write(&memo(), "note", quoting)),
        (
            "change a product",
            write(&product(), "mug", json!({"sku": "2"})),
        ),
        (
            "change a page",
            write(&page(), "home", json!({"title": "Home"})),
        ),
        ("delete a product", remove("entries/product/mug")),
        ("delete a page", remove("entries/page/home")),
        (
            "rename a visible field",
            revise(product(), json!([name, text("cost")])),
        ),
        (
            "rename the denied field",
            revise(product(), json!([text("title"), outlay])),
        ),
        (
            "remove the denied field",
            revise(product(), json!([text("title")])),
        ),
        ("revise a visible type", revise(page(), json!([name]))),
        ("revise a hidden type", revise(memo(), json!([name]))),
        ("delete a masked type", remove("schema/product")),
        ("delete a visible type", remove("schema/page")),
        ("restore a masked type", put_type(&product())),
        (
            "add a type",
            put_type(&fixtures::content_type("toy", json!([]))),
        ),
        ("add a rule", put_rule("skus", "sku")),
        ("make a rule secret", put_rule("titles", "cost")),
        ("delete a rule", remove("rules/titles")),
    ]
}

#[test]
fn masking_again_gives_what_masking_afresh_does() {
    let scope = scope();
    let start = shop();
    let start_masked = scope.mask(&start);
    let publishes = publishes();
    for (first_name, first) in &publishes {
        let middle = start.with(2, vec![first.clone()]);
        let middle_masked = scope.mask_again(&middle, &start, &start_masked);
        for (second_name, second) in &publishes {
            let end = middle.with(3, vec![second.clone()]);
            let table = [
                ("one step", &middle, middle_masked.clone()),
                (
                    "two steps",
                    &end,
                    scope.mask_again(&end, &middle, &middle_masked),
                ),
                (
                    "a leap",
                    &end,
                    scope.mask_again(&end, &start, &start_masked),
                ),
                (
                    "a step back",
                    &start,
                    scope.mask_again(&start, &middle, &middle_masked),
                ),
            ];
            for (route, site, again) in table {
                let afresh = scope.mask(site);
                let case = format!("{first_name}, {second_name}: {route}");
                assert_eq!(content(&again), content(&afresh), "{case}");
                assert_eq!(lookups(&again), lookups(&afresh), "{case}");
            }
        }
    }
}

#[test]
fn masking_again_reads_only_the_entry_that_changed() {
    let product = product();
    let values = json!({"title": "Old", "cost": "7"});
    let updates = (0..2_000).map(|key| write(&product, &key.to_string(), values.clone()));
    let earlier = shop().with(2, updates.collect());
    let earlier_masked = scope().mask(&earlier);
    let changed = write(&product, "1234", json!({"title": "New", "cost": "8"}));
    let site = earlier.with(3, vec![changed]);

    let masked = scope().mask_again(&site, &earlier, &earlier_masked);
    let mut shared = 0;
    let mut rebuilt = Vec::new();
    for entry in masked.collection("product").unwrap().entries() {
        if Arc::ptr_eq(entry, earlier_masked.entry(&entry.id).unwrap()) {
            shared += 1;
        } else {
            rebuilt.push(json!([entry.id.key, entry.values]));
        }
    }
    assert_eq!(rebuilt, [json!(["1234", {"title": "New"}])]);
    assert_eq!(shared, 2_000);
    // A type that is seen whole takes no memory of its own.
    let home = EntryId::new("page", "home");
    assert!(Arc::ptr_eq(
        masked.entry(&home).unwrap(),
        site.entry(&home).unwrap()
    ));
}
