//! Keys of several columns, and rows that share one.

use super::*;
use crate::advice::Reader;

const SHOP: &str = "Handle,Name,Size,Variant Price\ntop,Top,Small,60\ntop,,Large,65\ncap,Cap,,7\n";

fn grouped(group: &str) -> Value {
    json!({"group": group})
}

#[test]
fn several_columns_make_a_key() {
    let key = |name: &str| json!({"key_column": name});
    let file = "Prices\nshop,code,price\nuk,007,1\nde,007,2\n";
    let expected = json!({"007-uk": {"price": "1"}, "007-de": {"price": "2"}});
    check(Format::Csv, file, key("Code + Shop"), expected);
    check(
        Format::Csv,
        file,
        key("code+shpo"),
        json!(["no column `shpo`"]),
    );
    let own_name = json!({"z": {"price": "1"}});
    check(Format::Csv, "a,b,a+b,price\nx,y,z,1", key("a+b"), own_name);
    let flawed = "a,b,price\nx-y,z,1\nx,y-z,2\nx,,3";
    let phrases = json!([
        "line 3, column `a+b`",
        "also on line 2",
        "line 4, column `b`"
    ]);
    check(Format::Csv, flawed, key("a+b"), phrases);
}

#[test]
fn a_row_of_units_is_no_entry() {
    let file = "sku,name\n-,(text)\na,A";
    check(
        Format::Csv,
        file,
        json!({}),
        json!(["line 2", "row of units"]),
    );
}

#[test]
fn rows_that_share_a_key_become_one_entry() {
    let expected = json!({
        "top": {"name": "Top", "variants": [
            {"colour": "red", "cost": "60"}, {"colour": "blue", "cost": "65"},
        ]},
        "cap": {"name": "Cap", "variants": []},
    });
    for rows in [
        "top,Top,red,60\ntop,,blue,65\ntop,,,\ncap,Cap,,",
        "top,Top,red,60\ncap,Cap,,\ntop,Top,blue,65",
        "top,Top,red,60\n,,blue,65\ncap,Cap,,",
        "top,Top,red,60\n,,blue,65\ncap,Cap,,\ntop,,,",
    ] {
        let file = format!("Handle,Name,Colour,Variant Cost\n{rows}");
        check(
            Format::Csv,
            file,
            grouped("handle=variants"),
            expected.clone(),
        );
    }
}

#[test]
fn options_choose_the_columns_of_the_items() {
    let options = json!({
        "group": "Handle=variants", "key_column": "handle", "only": ["variants"],
        "mapping": {"Size": "variants.colour", "Variant Price": "cost"},
    });
    let expected = json!({
        "top": {"variants": [{"colour": "Small", "cost": "60"}, {"colour": "Large", "cost": "65"}]},
        "cap": {"variants": [{"cost": "7"}]},
    });
    check(Format::Csv, SHOP, options, expected);
    let options = json!({"group": "Handle=variants", "only": ["name"]});
    let expected = json!({"top": {"name": "Top"}, "cap": {"name": "Cap"}});
    check(Format::Csv, SHOP, options, expected);
}

#[test]
fn grouping_loses_no_value() {
    for (file, group, phrase) in [
        (
            "id,name,cost\na,A,1\na,B,2",
            "id=variants",
            "line 3, column `name`: \"B\" differs from line 2",
        ),
        (
            "id,cost\na,1\na,free",
            "id=variants",
            "line 3, column `cost`",
        ),
        (
            "name,id,cost\nA,a,1\nB,,2",
            "id=variants",
            "line 3, column `id`: the key is empty",
        ),
        (
            "id,cost\na,1\na,2\n,3",
            "id=variants",
            "line 4, column `id`: the key is empty",
        ),
        (
            "id,stock\na,1",
            "id=variants",
            "`stock` or `variants.stock`",
        ),
        ("id,name\na,A", "id=variants", "No column feeds the items"),
        (
            "a,b,cost\nx-y,z,1\nx,y-z,2",
            "a+b=variants",
            "also on line 2",
        ),
        (SHOP, "Handle=tags", "list of objects"),
        (SHOP, "Handle=varients", "Did you mean `variants`"),
        (SHOP, "Hendle=variants", "Did you mean `Handle`"),
        (SHOP, "Handle", "as in Handle=variants"),
    ] {
        check(Format::Csv, file, grouped(group), json!([phrase]));
    }
    let options = json!({"group": "Size=variants", "key_column": "Handle"});
    check(Format::Csv, SHOP, options, json!(["grouped by their key"]));
}

#[test]
fn a_new_types_items_take_what_is_not_the_entrys() {
    for (second_row, expected) in [
        (
            "top,Top,5,L,Long,",
            json!({"handle": "top", "name": "Top", "stock": 5, "variants": [
                {"size": "S"}, {"size": "L", "note": "Long"},
            ]}),
        ),
        (
            "top,Top,,L,,",
            json!({"handle": "top", "name": "Top", "stock": 5, "note": null, "variants": [
                {"size": "S"}, {"size": "L"},
            ]}),
        ),
        (
            "top,Top,,L,,\nhat,Hat,,S,,",
            json!({"handle": "top", "name": "Top", "note": null, "variants": [
                {"stock": 5, "size": "S"}, {"size": "L"},
            ]}),
        ),
        (
            "top,,5,L,,",
            json!({"handle": "top", "name": "Top", "note": null, "variants": [
                {"stock": 5, "size": "S"}, {"stock": 5, "size": "L"},
            ]}),
        ),
    ] {
        let file = format!("Handle,Name,Stock,Size,Note,variantSku\ntop,Top,5,S,,\n{second_row}");
        let options = Options::default();
        let group = Some("Handle=variants");
        let table = Table::read_grouped(file.as_bytes(), Format::Csv, &options, group).unwrap();
        let inferred = content_type(table.infer_definition(&options, false).unwrap());
        let rows = table.rows(&inferred, &options).unwrap();
        assert_eq!(json!(rows.rows[0].values), expected);
        assert_eq!(rows.columns[5].1.as_deref(), Some("variants.variant_sku"));
    }
}

#[test]
fn a_shared_key_is_advised_to_be_grouped() {
    for options in [json!({}), json!({"key_column": "Handle"})] {
        let fault = import(Format::Csv, SHOP.as_bytes(), &options)
            .unwrap_err()
            .remove(0);
        for (reader, advice) in [
            (Reader::Shell, "--group COLUMN=field"),
            (Reader::Agent, "options.group"),
            (Reader::Person, "“Group rows”"),
        ] {
            let advised = fault.clone().advised(reader);
            assert!(advised.message.contains(advice), "{advised:?}");
            assert_eq!(advised.clone().advised(reader), advised);
        }
    }
}
