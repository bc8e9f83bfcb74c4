use serde_json::{Value, json};

use super::*;
use crate::fixtures::{self, entry, put, remove, renamed, revised, schema, text};

fn product() -> Arc<ContentType> {
    let sku = json!({"name": "sku", "type": "text", "unique": true});
    let twin = json!({"name": "twin", "type": "reference", "settings": {"target": "product"}});
    fixtures::content_type("product", json!([text("title"), sku, twin]))
}

fn write(key: &str, values: Value) -> Update {
    let version = entry(&product(), 1, None, values);
    put(&format!("entries/product/{key}"), version)
}

fn revise(fields: Value) -> Update {
    put("schema/product", schema(2, &revised(&product(), fields)))
}

/// The mug has the SKU `1`, and the cup refers to it.
fn shop() -> Snapshot {
    let updates = vec![
        write("mug", json!({"title": "Mug", "sku": "1"})),
        write("cup", json!({"twin": "mug"})),
        // A type may come after its entries.
        put("schema/product", schema(1, &product())),
    ];
    Snapshot::default().with(1, updates)
}

fn values(site: &Snapshot, key: &str) -> Value {
    json!(
        site.entry(&EntryId::new("product", key))
            .map(|entry| &entry.values)
    )
}

#[test]
fn an_update_changes_the_next_snapshot_alone() {
    let site = shop();
    let renaming = revise(json!([renamed("title", text("name"))]));
    let restoring = put("schema/product", schema(3, &product()));
    let table = [
        (vec![], json!({"title": "Mug", "sku": "1"})),
        (
            vec![write("mug", json!({"title": "B"}))],
            json!({"title": "B"}),
        ),
        (vec![remove("entries/product/mug")], Value::Null),
        (vec![renaming.clone()], json!({"name": "Mug"})),
        (
            vec![renaming, restoring],
            json!({"title": "Mug", "sku": "1"}),
        ),
        (
            vec![write("mug", json!({})), remove("schema/product")],
            Value::Null,
        ),
    ];
    for (updates, expected) in table {
        let next = site.with(2, updates);
        assert_eq!(values(&next, "mug"), expected);
        assert_eq!(next.revision, 2);
        assert_ne!(next.serial(), site.serial());
        assert_eq!(values(&site, "mug"), json!({"title": "Mug", "sku": "1"}));
    }
}

#[test]
fn referrers_follow_entries_and_types() {
    let quoting = json!({"title": "{{product/mug#title}}", "twin": "mug"});
    // Each referrer of the mug, with whether it quotes a value.
    let table = [
        (write("mug", json!({})), json!([["cup", false]])),
        (remove("entries/product/mug"), json!([["cup", false]])),
        (
            write("bowl", quoting),
            json!([["bowl", true], ["cup", false]]),
        ),
        (write("cup", json!({"twin": "mugs"})), json!([])),
        (remove("entries/product/cup"), json!([])),
        (revise(json!([text("twin")])), json!([])),
        (remove("schema/product"), json!([])),
    ];
    for (row, (update, expected)) in table.into_iter().enumerate() {
        let site = shop().with(2, vec![update]);
        let referrers = site.referrers(&EntryId::new("product", "mug"));
        let found: Value = referrers
            .map(|(id, quotes)| json!([id.key, quotes]))
            .collect();
        assert_eq!(found, expected, "row {row}");
    }
}

#[test]
fn the_holders_of_a_unique_value_follow_entries_and_types() {
    let sku = product().field("sku").unwrap().id.clone();
    let table = [
        (write("cup", json!({"sku": "10"})), vec!["mug"]),
        (write("cup", json!({"sku": "1"})), vec!["cup", "mug"]),
        (write("mug", json!({"sku": "2"})), vec![]),
        (remove("entries/product/mug"), vec![]),
        (revise(json!([text("sku")])), vec![]),
    ];
    for (row, (update, expected)) in table.into_iter().enumerate() {
        let site = shop().with(2, vec![update]);
        let collection = site.collection("product").unwrap();
        let holders = collection.holders(&sku, json!("1").to_string());
        let keys: Vec<&str> = holders.map(Arc::as_ref).collect();
        assert_eq!(keys, expected, "row {row}");
    }
}

#[test]
fn only_what_changes_counts_as_a_difference() {
    let site = shop();
    // The keys that differ, and whether the type does.
    let table = [
        (write("mug", json!({})), vec!["mug"], false),
        (write("bowl", json!({})), vec!["bowl"], false),
        (remove("entries/product/cup"), vec!["cup"], false),
        (revise(json!([text("title")])), vec!["cup", "mug"], true),
    ];
    for (update, expected, type_changes) in table {
        let next = site.with(2, vec![update]);
        let old = site.collection("product").unwrap().by_key();
        let differing = next.collection("product").unwrap().differing(old);
        let keys: Vec<&str> = differing.map(|entry| &*entry.id.key).collect();
        assert_eq!(keys, expected);
        let types = next.types_changed_since(&site);
        assert_eq!(types.len(), usize::from(type_changes));
    }
}

#[test]
fn a_lookup_says_what_is_missing() {
    let site = shop().with(2, vec![write("caf\u{e9}", json!({}))]);
    let table = [
        ("product", "cafe\u{301}", None),
        (
            "product",
            "jug",
            Some("There is no `product` with the key `jug`."),
        ),
        (
            "products",
            "mug",
            Some("There is no published content type `products`. Did you mean `product`?"),
        ),
    ];
    for (slug, key, expected) in table {
        let message = site.known_entry(slug, key).err().map(|fault| fault.message);
        assert_eq!(message.as_deref(), expected);
    }
}
