use super::*;

/// `expected` is the column's values, or a phrase of the refusal.
#[track_caller]
fn check_column(field: &str, cells: &[&str], expected: Value) {
    let mut file = format!("sku,{field}\n");
    let mut values = json!({});
    for (key, cell) in cells.iter().enumerate() {
        file += &format!("{key},\"{}\"\n", cell.replace('"', "\"\""));
        values[key.to_string()] = json!({field: expected.get(key)});
    }
    let expected = if expected.is_string() {
        json!([expected])
    } else {
        values
    };
    check(Format::Csv, file, json!({}), expected);
}

#[test]
fn an_item_in_quotes_keeps_its_separator() {
    for (cell, items) in [
        ("red,\"big, heavy\"", json!(["red", "big, heavy"])),
        ("\"a, b\" , \"c \"\"d\"\"\",", json!(["a, b", "c \"d\""])),
        ("\"a, b\"", json!(["a, b"])),
        (
            "\"Big\" belt, 12\" pan",
            json!(["\"Big\" belt", "12\" pan"]),
        ),
        ("['a, b', 'c']", json!(["a, b", "c"])),
    ] {
        check_column("tags", &[cell], json!([items]));
    }
    check_column("tags", &[r"['a\\b', 'c']"], json!("Write it as JSON"));
    check_column("tags", &["red,\"big, heavy"], json!("does not close it"));
}

#[test]
fn a_checkbox_is_a_boolean() {
    let cells = ["checked", "", "Unchecked", "✔\u{fe0f}", "☐"];
    check_column("on_sale", &cells, json!([true, null, false, true, false]));
}

#[test]
fn a_date_may_name_its_weekday() {
    for cell in [
        "Wed, 04 Jun 2031 15:05:00 +0000",
        "Wed, 4 Jun 2031 15:05 GMT",
        "Wednesday, June 4, 2031 at 3:05 PM",
        "Wed Jun 04 2031 17:05:00 GMT+0200 (Central European Summer Time)",
        "Wed Jun  4 15:05:00 UTC 2031",
        "Wed Jun 04 14:05:00 -0100 2031",
        "2031-06-04 Wed 16:05 GMT+1",
        "2031-06-04 15:05:00 +0000 UTC",
    ] {
        check_column("seen", &[cell], json!(["2031-06-04T15:05:00Z"]));
    }
    check_column("added", &["Sat. 7 June 2031"], json!(["2031-06-07"]));
    check_column("added", &["Thu, 4 Jun 2031"], json!("is a Wednesday"));
    check_column(
        "seen",
        &["4 Jun 2031 15:05 (Paris)"],
        json!("must be a time"),
    );
}

#[test]
fn a_column_may_have_one_currency() {
    let dollars = ["$1249.50", "$1,249", "-$5", "$ -.50", "7"];
    check_column(
        "price",
        &dollars,
        json!(["1249.50", "1249", "-5", "-0.50", "7"]),
    );
    check_column("price", &["1.249,50\u{a0}€", "€3"], json!(["1249.50", "3"]));
    check_column("stock", &["CHF 1'200", "3 CHF"], json!([1200, 3]));
    check_column("price", &["$5", "€5"], json!("such as $ and €"));
    check_column("price", &["US$5", "CA$5"], json!("several currencies"));
    check_column("price", &["$1,249"], json!("ambiguous"));
    check_column("price", &["12 PCS"], json!("no unit"));
}

#[test]
fn a_code_that_has_lost_its_digits_is_refused() {
    for key in ["4.00638E+12", "4,00638E+12", "4e+12"] {
        let file = format!("sku;name\n{key};x\n");
        check(
            Format::Csv,
            file,
            json!({}),
            json!(["line 2, column `sku`", "digits are lost"]),
        );
    }
    check_column("ean", &["4.00638E+12"], json!("digits are lost"));
    check_column("name", &["4.00638E+12"], json!(["4.00638E+12"]));
    check_column(
        "stock",
        &["4006381333931234"],
        json!([4006381333931234_u64]),
    );
    let expected = json!({"4E12": {"name": "x"}});
    check(Format::Csv, "sku,name\n4E12,x", json!({}), expected);
}

#[test]
fn checkboxes_weekdays_and_currencies_are_inferred() {
    let file = "sku;done;at;rent;fares\n\
                a;checked;Wed, 04 Jun 2031 15:05:00 +0000;$5;$5\n\
                b;;;$1,200.50;€5\n";
    let options = Options::default();
    let table = Table::read(file.as_bytes(), Format::Csv, &options).unwrap();
    assert_eq!(
        table.infer_definition(&options, false).unwrap()["fields"],
        json!([
            {"name": "sku", "type": "text"},
            {"name": "done", "type": "boolean"},
            {"name": "at", "type": "date_time"},
            {"name": "rent", "type": "decimal", "description": "rent, in $"},
            {"name": "fares", "type": "text"},
        ])
    );
}

#[test]
fn letters_before_a_number_are_a_currency_only_in_a_column_of_money() {
    let file = "sku,part,room,stack,fee,cost\na,PEN001,RM101,PHP 7.4,RM101,PEN001\n";
    let options = Options::default();
    let table = Table::read(file.as_bytes(), Format::Csv, &options).unwrap();
    let definition = table.infer_definition(&options, false).unwrap();
    let fields = definition["fields"].as_array().unwrap();
    let types: Vec<&Value> = fields.iter().map(|field| &field["type"]).collect();
    assert_eq!(types, ["text", "text", "text", "text", "decimal", "text"]);
}

#[test]
fn a_new_type_invents_no_digits_for_a_shortened_code() {
    for column in ["EAN13", "productEan", "phoneNumber", "Code", "Item No"] {
        let file = format!("key,{column}\na,4.00638E+12");
        let options = Options::default();
        let table = Table::read(file.as_bytes(), Format::Csv, &options).unwrap();
        let inferred = content_type(table.infer_definition(&options, false).unwrap());
        let rows = table.rows(&inferred, &options).unwrap();
        assert!(
            rows.faults[0].message.contains("digits are lost"),
            "{column}"
        );
    }
}
