use super::*;
use crate::fixtures::{
    self, blocks, codes_and_paths, entry, field, list, object, propose, renamed, revised, text,
};

fn product(fields: Value) -> Arc<ContentType> {
    fixtures::content_type("product", fields)
}

/// For each field, the name in `earlier` of the one with its id.
fn origins(fields: &[Field], earlier: &[Field]) -> Value {
    let origin = |field: &Field| earlier.iter().find(|old| old.id == field.id);
    fields
        .iter()
        .map(|field| json!(origin(field).map(|old| &old.name)))
        .collect()
}

#[test]
fn a_new_id_derives_from_the_set_the_slug_and_the_name() {
    let product = product(json!([text("title")]));
    // The first bytes of the SHA-256 of `/product`, and of `/product/title/0`.
    assert_eq!(product.id, "7adda4af8b5bd4c3aaf73053b9ce178d");
    assert_eq!(&*product.fields[0].id, "e42176ea12ef");

    let emptied = revised(&product, json!([]));
    let refilled = revised(&emptied, json!([text("title")]));
    assert_eq!(refilled.id, product.id);
    assert_ne!(refilled.fields[0].id, product.fields[0].id);
}

#[test]
fn a_field_keeps_its_id_by_its_name_or_a_rename() {
    let base = product(json!([text("a"), text("b")]));
    let lineage = Lineage {
        change_set: "later",
        base: Some(&base),
        ..Lineage::default()
    };
    let malformed = |name: &str| format!("definition_malformed fields.{name}.renamed_from");
    // The new fields, and the old one that each continues, or the faults.
    let table = json!([
        [[text("b"), text("a")], ["b", "a"]],
        [[field("a", "number")], ["a"]],
        [[text("c")], [null]],
        [[renamed("a", text("c"))], ["a"]],
        [[text("a"), renamed("a", text("c"))], [null, "a"]],
        [
            [renamed("b", text("a")), renamed("a", text("b"))],
            ["b", "a"]
        ],
        [[renamed("x", text("c"))], [malformed("c")]],
        [
            [renamed("a", text("c")), renamed("a", text("d"))],
            [malformed("d")]
        ],
    ]);
    for row in table.as_array().unwrap() {
        let result = match propose("product", row[0].clone(), &lineage) {
            Ok(proposed) => origins(&proposed.fields, &base.fields),
            Err(faults) => codes_and_paths(&faults),
        };
        assert_eq!(result, row[1], "{row}");
    }
}

#[test]
fn an_amendment_builds_on_the_sets_earlier_proposal() {
    let base = product(json!([text("a"), text("b")]));
    let swap = json!([renamed("b", text("a")), renamed("a", text("b"))]);
    let amended = revised(&base, swap.clone());
    // The new fields, whether they edit the swap, and the published one that each continues.
    let table = json!([
        [swap, false, ["b", "a"]],
        [swap, true, ["a", "b"]],
        [[text("a")], false, ["b"]],
        [[renamed("a", text("c"))], false, ["a"]],
        [[renamed("a", text("c"))], true, ["b"]],
    ]);
    for row in table.as_array().unwrap() {
        let lineage = Lineage {
            change_set: "later",
            base: Some(&base),
            amended: Some(&amended),
            edits_amended: row[1] == true,
        };
        let proposed = propose("product", row[0].clone(), &lineage).unwrap();
        assert_eq!(origins(&proposed.fields, &base.fields), row[2], "{row}");
    }
}

#[test]
fn a_stored_value_is_read_under_its_fields_new_type() {
    let number = field("x", "number");
    let free = field("x", "json");
    let seo = object("x", json!([text("a")]));
    let renamed_inside = object("x", json!([renamed("a", text("b"))]));
    let hero = blocks("x", "hero", json!([text("a")]));
    let block = json!([{"_block": "hero", "a": "A"}]);
    // The old field, its value, the new field, and what that reads or the faults.
    let table = json!([
        [text("x"), "12", number, {"x": 12}],
        [text("x"), "twelve", number, ["value_invalid x"]],
        [number, 12, text("x"), {"x": "12"}],
        [number, 1, field("x", "boolean"), {"x": true}],
        [text("x"), "a", list(text("x")), {"x": ["a"]}],
        [list(text("x")), ["a"], text("x"), {"x": "a"}],
        [list(text("x")), ["a", "b"], text("x"), ["value_invalid x"]],
        [list(text("x")), ["a", "b"], free, {"x": ["a", "b"]}],
        [list(text("x")), ["1", "b"], list(number.clone()), ["value_invalid x[1]"]],
        [seo, {"a": "A"}, list(seo.clone()), {"x": [{"a": "A"}]}],
        [list(seo.clone()), [{"a": "A"}], seo, {"x": {"a": "A"}}],
        [seo, {"a": "A"}, renamed_inside, {"x": {"b": "A"}}],
        [seo, {"a": "A"}, free, ["value_invalid x"]],
        [free, {"a": "A"}, seo, {"x": {"a": "A"}}],
        [free, {"b": "B"}, seo, ["field_unknown x.b"]],
        [hero, block, hero, {"x": block}],
        [hero, block, blocks("x", "quote", json!([text("a")])), ["value_invalid x[0]"]],
        [hero, block, seo, ["value_invalid x"]],
    ]);
    for row in table.as_array().unwrap() {
        let old = product(json!([row[0]]));
        let version = entry(&old, 1, None, json!({"x": row[1]}));
        let new = revised(&old, json!([row[2]]));
        let (values, faults) = version.entry().unwrap().read(&new);
        let result = if faults.is_empty() {
            values.into()
        } else {
            codes_and_paths(&faults)
        };
        assert_eq!(result, row[3], "{row}");
    }
}

#[test]
fn an_older_entry_reads_the_default_with_which_a_field_was_added() {
    let size = |default: &str| json!([{"name": "size", "type": "text", "default": default}]);
    let first = product(json!([]));
    let second = revised(&first, size("M"));
    let third = revised(&second, size("L"));
    let older = entry(&first, 1, None, json!({}));
    let cleared = entry(&second, 2, Some(&older), json!({"size": null}));
    let newer = entry(&third, 1, None, json!({}));
    for (version, expected) in [(older, Some("M")), (cleared, None), (newer, Some("L"))] {
        let value = version.entry().unwrap().value(&third.fields[0]);
        assert_eq!(value, expected.map(Value::from));
    }
}

#[test]
fn a_type_is_stored_in_a_fixed_order_and_read_back_whole() {
    let title = json!({
        "settings": {"max_length": 9}, "example": "E", "default": "D", "description": "T",
        "private": true, "unique": true, "required": true, "type": "text", "name": "title",
    });
    let product = product(json!([
        title,
        blocks("body", "hero", json!([list(text("a"))]))
    ]));
    let stored = product.to_stored();
    assert_eq!(
        stored["definition"]["fields"][0].to_string(),
        concat!(
            r#"{"id":"e42176ea12ef","name":"title","type":"text","required":true,"unique":true,"#,
            r#""private":true,"description":"T","default":"D","example":"E","backfill":"D","#,
            r#""settings":{"max_length":9}}"#,
        )
    );
    let read = ContentType::from_stored("product", stored.clone(), &FieldTypes::default());
    assert_eq!(read.faults, []);
    assert_eq!(read.to_stored().to_string(), stored.to_string());
}

#[test]
fn a_definitions_faults_are_reported_together() {
    let unique = json!({"name": "a", "type": "text", "unique": true});
    let bad_default = json!({"name": "a", "type": "number", "default": "x"});
    let table = json!([
        [
            "Pro",
            [text("1")],
            ["slug_invalid slug", "field_name_invalid fields.1.name"]
        ],
        [
            "pro",
            [text("a"), text("A")],
            ["field_name_duplicate fields.A.name"]
        ],
        [
            "pro",
            [field("a", "txet")],
            ["field_type_unknown fields.a.type"]
        ],
        [
            "pro",
            [bad_default],
            ["definition_malformed fields.a.default"]
        ],
        [
            "pro",
            [object("o", json!([unique]))],
            ["definition_malformed fields.o.settings.fields.a.unique"],
        ],
    ]);
    for row in table.as_array().unwrap() {
        let slug = row[0].as_str().unwrap();
        let faults = propose(slug, row[1].clone(), &Lineage::default())
            .err()
            .unwrap();
        assert_eq!(codes_and_paths(&faults), row[2], "{row}");
    }
}
