use serde_json::{Value, json};

use super::*;
use crate::fixtures::{self, stamp};
use crate::item::ItemId;
use crate::scope::DeniedField;

/// A mug that was published as `(title, price, cost)` = `("A", 1, 7)`, and then as `present`.
struct Shop {
    content_type: Arc<ContentType>,
    first: Version,
    site: Snapshot,
    id: EntryId,
}

impl Shop {
    fn with(present: Value) -> Self {
        let content_type = fixtures::content_type(
            "product",
            json!([
                {"name": "title", "type": "text"},
                {"name": "price", "type": "number"},
                {"name": "cost", "type": "number", "required": true},
            ]),
        );
        let first = fixtures::entry(
            &content_type,
            1,
            None,
            json!({"title": "A", "price": 1, "cost": 7}),
        );
        let second = fixtures::entry(&content_type, 2, Some(&first), present);
        let site = fixtures::site(&content_type, [("mug", second)]);
        Self {
            content_type,
            first,
            site,
            id: EntryId::new("product", "mug"),
        }
    }

    /// The set's own write as version 3 on version 1, or with `null` its delete.
    fn pending(&self, values: Value) -> Operation {
        let proposed = (!values.is_null())
            .then(|| fixtures::entry(&self.content_type, 3, Some(&self.first), values));
        Operation {
            item: ItemId::Entry(self.id.clone()),
            base: Some(self.first.clone()),
            proposed,
            ai_involved: true,
        }
    }

    fn planner<'a>(&'a self, pending: Option<&'a Operation>, scope: &'a Scope) -> Planner<'a> {
        Planner::new(&self.site, &self.content_type, &self.id, pending, scope)
    }

    fn seen(&self, planner: &Planner, named: i64) -> Seen {
        planner
            .seen(Some(named))
            .unwrap_or_else(|| Seen::Earlier(self.first.clone()))
    }

    fn without_cost(&self) -> Scope {
        let id = self.content_type.field("cost").unwrap().id.clone();
        let denied = DeniedField {
            slug: "product".into(),
            id,
            name: "cost".into(),
        };
        Scope {
            deny_fields: vec![denied],
            ..Scope::default()
        }
    }

    /// `[base, title, price, cost]`, or the faults as `code path`.
    fn outcome(&self, planned: Result<Plan, Vec<Fault>>) -> Value {
        match planned {
            Ok(plan) => {
                let values = Value::from(plan.doc.read(&self.content_type).0);
                json!([
                    plan.base.map(|base| base.number),
                    values["title"],
                    values["price"],
                    values["cost"]
                ])
            }
            Err(faults) => fixtures::codes_and_paths(&faults),
        }
    }
}

#[test]
fn an_update_merges_by_field() {
    let conflict = json!(["version_conflict price"]);
    // Published since, the set's own write, the version named, the write, and what comes of it.
    let cases = [
        (
            json!({"price": 2}),
            None,
            2,
            json!({"price": 3}),
            json!([2, "A", 3, 7]),
        ),
        (
            json!({"price": 2}),
            None,
            1,
            json!({"title": "B"}),
            json!([2, "B", 2, 7]),
        ),
        (
            json!({"price": 2}),
            None,
            1,
            json!({"price": 2}),
            json!([2, "A", 2, 7]),
        ),
        (
            json!({"price": 2}),
            None,
            1,
            json!({"price": 3}),
            conflict.clone(),
        ),
        (
            json!({"price": 2}),
            None,
            1,
            json!({"price": null}),
            conflict.clone(),
        ),
        // Naming the set's own version, or its base, stays on that base.
        (
            json!({"price": 2}),
            Some(json!({"title": "B"})),
            3,
            json!({"cost": 8}),
            json!([1, "B", 1, 8]),
        ),
        (
            json!({"price": 2}),
            Some(json!({"title": "B"})),
            1,
            json!({"cost": 8}),
            json!([1, "B", 1, 8]),
        ),
        // Naming the published version rebases the set's write.
        (
            json!({"price": 2}),
            Some(json!({"title": "B"})),
            2,
            json!({"cost": 8}),
            json!([2, "B", 2, 8]),
        ),
        (
            json!({"price": 2}),
            Some(json!({"price": 3})),
            2,
            json!({"cost": 8}),
            conflict.clone(),
        ),
        (
            json!({"price": 2}),
            Some(json!({"price": 3})),
            2,
            json!({"price": 4}),
            json!([2, "A", 4, 7]),
        ),
        (
            json!({"price": 2}),
            Some(json!({"price": 3})),
            3,
            json!({"price": 4}),
            conflict,
        ),
        (
            json!({"price": 2}),
            None,
            2,
            json!({"cost": null}),
            json!(["value_missing cost"]),
        ),
    ];
    for (row, (present, ours, named, write, expected)) in cases.into_iter().enumerate() {
        let shop = Shop::with(present);
        let pending = ours.map(|ours| shop.pending(ours));
        let planner = shop.planner(pending.as_ref(), Scope::UNLIMITED);
        let planned = planner.update(
            &shop.seen(&planner, named),
            &fixtures::patch(write),
            &stamp(),
        );
        assert_eq!(shop.outcome(planned), expected, "row {row}");
    }
}

#[test]
fn a_write_that_changes_nothing_needs_no_operation() {
    let shop = Shop::with(json!({"price": 2}));
    let planner = shop.planner(None, Scope::UNLIMITED);
    for (price, equals_base) in [(2, true), (3, false)] {
        let plan = planner.update(
            &Seen::Present,
            &fixtures::patch(json!({"price": price})),
            &stamp(),
        );
        assert_eq!(plan.ok().unwrap().equals_base(), equals_base);
    }
}

#[test]
fn a_key_is_free_only_where_the_set_deletes_the_entry() {
    let shop = Shop::with(json!({}));
    let without_cost = shop.without_cost();
    let cases = [
        (
            None,
            Scope::UNLIMITED,
            json!({"cost": 1}),
            json!(["key_taken key"]),
        ),
        (
            Some(json!({"title": "B"})),
            Scope::UNLIMITED,
            json!({"cost": 1}),
            json!(["key_taken key"]),
        ),
        (
            Some(Value::Null),
            Scope::UNLIMITED,
            json!({"cost": 1}),
            json!([1, null, null, 1]),
        ),
        (
            Some(Value::Null),
            Scope::UNLIMITED,
            json!({"title": "B"}),
            json!(["value_missing cost"]),
        ),
        // What the writer cannot see is carried over, and counts as given.
        (
            Some(Value::Null),
            &without_cost,
            json!({"title": "B"}),
            json!([1, "B", null, 7]),
        ),
        (
            Some(Value::Null),
            &without_cost,
            json!({"cost": 1}),
            json!(["agent_scope_denied cost"]),
        ),
    ];
    for (row, (ours, scope, write, expected)) in cases.into_iter().enumerate() {
        let pending = ours.map(|ours| shop.pending(ours));
        let planned = shop
            .planner(pending.as_ref(), scope)
            .create(&fixtures::patch(write), &stamp());
        assert_eq!(shop.outcome(planned), expected, "row {row}");
    }
}

#[test]
fn a_delete_conflicts_with_any_later_change_and_quotes_no_hidden_value() {
    let shop = Shop::with(json!({"cost": 8}));
    let without_cost = shop.without_cost();
    let cases = [
        (Scope::UNLIMITED, 2, json!(2)),
        (Scope::UNLIMITED, 1, json!(["version_conflict cost"])),
        (&without_cost, 1, json!(["version_conflict"])),
    ];
    for (scope, named, expected) in cases {
        let planner = shop.planner(None, scope);
        let outcome = match planner.delete(&shop.seen(&planner, named)) {
            Ok(base) => json!(base.map(|base| base.number)),
            Err(faults) => fixtures::codes_and_paths(&faults),
        };
        assert_eq!(outcome, expected);
    }
}
