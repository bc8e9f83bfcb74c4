//! CSV and JSON, as people save them.

use super::*;

#[test]
fn a_file_saved_in_other_ways_reads_the_same() {
    for file in [
        "sku,name,price\n007,\"Belt, red\",59.99\nb,,.5\n",
        "\u{feff}SKU,Name,PRICE\r\n007,\"Belt, red\",59.99\r\nb,,0.5",
        "sku;name;price\r007;Belt, red;59,99\rb;;0,5\r",
        "sku\tname\tprice\n007\tBelt, red\t59.99\nb\t\t.5\n",
        "sku , name , price \n 007 , \"Belt, red\" , 59.99\n\n  \n,,\nb , , .5\n",
        "Prices, spring\n\nsku;name;price\n007;Belt, red;59,99\nb;;0,5\n",
        "Exported,today,\nBy,Ada,\nsku,name,price\n007,\"Belt, red\",59.99\nb,,.5\n",
        "sep=;\nsku;name;price;\n007;Belt, red;59.99;\nb;;.5;\n",
        ",sku,name,price,other\n,007,\"Belt, red\",59.99,x,\n,b,,5e-1,y,\n",
    ] {
        let expected = json!({
            "007": {"name": "Belt, red", "price": "59.99"},
            "b": {"name": null, "price": "0.5"},
        });
        check(Format::Csv, file, json!({}), expected);
    }
}

#[test]
fn a_column_settles_its_spelling_or_is_refused() {
    for (field, cells, options, expected) in [
        (
            "name",
            vec!["00123", "\"Big\" belt"],
            json!({}),
            Ok(json!(["00123", "\"Big\" belt"])),
        ),
        (
            "name",
            vec!["\"a \r\n\"\"b\"\"\""],
            json!({}),
            Ok(json!(["a \r\n\"b\""])),
        ),
        ("name", vec!["cafe\u{301}"], json!({}), Ok(json!(["café"]))),
        (
            "price",
            vec!["1,234", "2.50"],
            json!({}),
            Ok(json!(["1234", "2.50"])),
        ),
        (
            "price",
            vec!["1,234", "1.002,50", "1 000"],
            json!({}),
            Ok(json!(["1.234", "1002.50", "1000"])),
        ),
        ("price", vec!["1,234", "7"], json!({}), Err("--decimal")),
        ("price", vec!["1.234"], json!({}), Err("--decimal")),
        (
            "price",
            vec!["1,234", "1,5", "1.5"],
            json!({}),
            Err("--decimal"),
        ),
        (
            "price",
            vec!["1,234"],
            json!({"decimal": ","}),
            Ok(json!(["1.234"])),
        ),
        (
            "price",
            vec!["1,5"],
            json!({"decimal": "."}),
            Err("decimal point"),
        ),
        ("price", vec!["5 kg"], json!({}), Err("no unit")),
        (
            "stock",
            vec!["−3", "1.2E+3", "12.0"],
            json!({}),
            Ok(json!([-3, 1200, 12])),
        ),
        (
            "stock",
            vec!["NaN"],
            json!({}),
            Err("line 2, column `stock`"),
        ),
        (
            "added",
            vec!["03/04/2026", "13/04/2026"],
            json!({}),
            Ok(json!(["2026-04-03", "2026-04-13"])),
        ),
        (
            "added",
            vec!["3 Apr 2026", "April 3rd, 2026", "2026/4/3"],
            json!({}),
            Ok(json!(vec!["2026-04-03"; 3])),
        ),
        ("added", vec!["03/04/2026"], json!({}), Err("--date-format")),
        (
            "added",
            vec!["03/04/26"],
            json!({"date_format": "MM/DD/YY"}),
            Ok(json!(["2026-03-04"])),
        ),
        (
            "added",
            vec!["2026-04-03 10:00"],
            json!({}),
            Err("time of day"),
        ),
        ("added", vec!["46115"], json!({}), Err("spreadsheet")),
        (
            "added",
            vec!["2026-02-30"],
            json!({}),
            Err("must be a date"),
        ),
        (
            "seen",
            vec!["2026-04-03T15:00:00+02:00"],
            json!({}),
            Ok(json!(["2026-04-03T13:00:00Z"])),
        ),
        (
            "seen",
            vec!["4/13/2026 1:05 PM"],
            json!({}),
            Ok(json!(["2026-04-13T13:05:00Z"])),
        ),
        (
            "on_sale",
            vec!["1", "No", "TRUE"],
            json!({}),
            Ok(json!([true, false, true])),
        ),
        ("size", vec!["SMALL"], json!({}), Ok(json!(["Small"]))),
        ("size", vec!["huge"], json!({}), Err("one of")),
        (
            "tags",
            vec!["a, b,", "[\"c, d\"]"],
            json!({}),
            Ok(json!([["a", "b"], ["c, d"]])),
        ),
        (
            "tags",
            vec!["a, b|c"],
            json!({"list_separator": "|"}),
            Ok(json!([["a, b", "c"]])),
        ),
        (
            "seo",
            vec!["{\"title\": \"x\"}"],
            json!({}),
            Ok(json!([{"title": "x"}])),
        ),
        ("seo", vec!["{title"], json!({}), Err("must be JSON")),
    ] {
        let lines: String = cells
            .iter()
            .enumerate()
            .map(|(key, cell)| format!("{key};{cell}\n"))
            .collect();
        let keyed = |(key, value): (usize, &Value)| (key.to_string(), json!({field: value}));
        let expected = match expected {
            Ok(values) => values
                .as_array()
                .unwrap()
                .iter()
                .enumerate()
                .map(keyed)
                .collect(),
            Err(phrase) => json!([phrase]),
        };
        check(
            Format::Csv,
            format!("sku;{field}\n{lines}"),
            options,
            expected,
        );
    }
}

#[test]
fn a_refusal_names_its_line_and_its_cure() {
    let cases: [(&[u8], Value, Value); 15] = [
        (
            b"sku,name\na,\"x\ny\"\n\na,z",
            json!({}),
            json!(["line 5", "also on line 2"]),
        ),
        (
            b"id,sku,name\n1,a,x\n2,a,y",
            json!({}),
            json!(["line 3", "--key"]),
        ),
        (
            b"sku,name\n,x\na#,y",
            json!({}),
            json!(["line 2", "empty", "line 3"]),
        ),
        (
            b"sku,name\na,x,y\nb,x\nc,x,",
            json!({}),
            json!(["line 2: has 3 cells", "line 4: has 3 cells"]),
        ),
        (
            b"sku,name,price\na,x,1\nb,2",
            json!({}),
            json!(["line 3: has 2 of the 3 cells"]),
        ),
        (
            b"sku,name,Name\na,x,y",
            json!({}),
            json!(["line 1", "both named"]),
        ),
        (
            b"sku,name\na,\"x\nb,y",
            json!({}),
            json!(["line 2", "quote"]),
        ),
        (
            b"sku,name\na,\"x\nb,\"y\"",
            json!({}),
            json!(["line 2", "quote"]),
        ),
        (
            b"sku,name\na,caf\xe9",
            json!({}),
            json!(["line 2", "--encoding"]),
        ),
        (
            b"code,name\na,x\nb,x",
            json!({}),
            json!(["--key", "row: code."]),
        ),
        (
            b"sku,stock\na,1\nTotal,1",
            json!({}),
            json!(["line 3", "totals"]),
        ),
        (b"sku,name\n", json!({}), json!(["no rows"])),
        (b"sku,title\na,x", json!({}), json!(["--map"])),
        (
            b"sku,name\na,x",
            json!({"mapping": {"name": "nmae"}}),
            json!(["Did you mean `name`"]),
        ),
        (
            b"sku,name\na,x",
            json!({"only": ["price"]}),
            json!(["--only"]),
        ),
    ];
    for (file, options, phrases) in cases {
        check(Format::Csv, file, options, phrases);
    }
    let rows: String = (0..=100_000).map(|key| format!("{key},x\n")).collect();
    check(
        Format::Csv,
        format!("sku,name\n{rows}"),
        json!({}),
        json!(["100,000 rows"]),
    );
}

#[test]
fn options_choose_the_columns() {
    let options = json!({
        "key_column": "code", "mapping": {"title": "name"}, "only": ["name", "On sale?"],
        "encoding": "latin1",
    });
    let rows = import(
        Format::Csv,
        b"Code,Title,Name,On sale?,Stock\na,caf\xe9,x,yes,1",
        &options,
    )
    .unwrap();
    assert_eq!(
        json!(rows.rows[0].values),
        json!({"name": "café", "on_sale": true})
    );
    let columns = json!([
        ["Code", null],
        ["Title", "name"],
        ["Name", null],
        ["On sale?", "on_sale"],
        ["Stock", null]
    ]);
    assert_eq!(json!(rows.columns), columns);
}

#[test]
fn json_keeps_its_values_as_written() {
    let rows = [
        r#"{"id": 1, "name": " x ", "price": 1.230, "tags": ["a,b"]}"#,
        r#"{"id": "b", "name": null}"#,
    ];
    let expected =
        json!({"1": {"name": " x ", "price": "1.230", "tags": ["a,b"]}, "b": {"name": null}});
    check(
        Format::Jsonl,
        rows.join("\r\n\r\n"),
        json!({}),
        expected.clone(),
    );
    check(
        Format::Json,
        format!("[{}]", rows.join(",")),
        json!({}),
        expected.clone(),
    );
    check(
        Format::Json,
        format!("{{\"total\": 2, \"items\": [{}]}}", rows.join(",")),
        json!({}),
        expected,
    );
    check(
        Format::Json,
        "[\n{\"id\": 1, \"name\": \"x\"},\n7]",
        json!({}),
        json!(["line 3 (item 2)"]),
    );
    check(
        Format::Jsonl,
        "{\"id\": 1, \"id\": 2}\n{",
        json!({}),
        json!(["line 1: has `id` twice", "line 2"]),
    );
}
