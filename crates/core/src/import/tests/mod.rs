mod front_matter;
mod keys;
mod old_workbooks;
mod sheets;
mod values;

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use super::{Format, Options, Rows, Table};
use crate::fault::Fault;
use crate::field_types::FieldTypes;
use crate::schema::{ContentType, Lineage};

fn content_type(definition: Value) -> ContentType {
    ContentType::propose(
        "product",
        "Product",
        definition,
        &Lineage::default(),
        &FieldTypes::default(),
    )
    .unwrap()
}

fn product() -> ContentType {
    content_type(json!({"fields": [
        {"name": "name", "type": "text"},
        {"name": "price", "type": "decimal"},
        {"name": "stock", "type": "number"},
        {"name": "on_sale", "type": "boolean"},
        {"name": "added", "type": "date"},
        {"name": "seen", "type": "date_time"},
        {"name": "size", "type": "enum", "settings": {"values": ["Small", "Large"]}},
        {"name": "tags", "type": "list", "settings": {"of": {"type": "text"}}},
        {"name": "seo", "type": "object",
         "settings": {"fields": [{"name": "title", "type": "text"}]}},
        {"name": "variants", "type": "list", "settings": {"of": {"type": "object", "settings": {
            "fields": [
                {"name": "colour", "type": "text"},
                {"name": "cost", "type": "decimal"},
                {"name": "stock", "type": "number"}]}}}},
        {"name": "ean", "type": "text"},
        {"name": "body", "type": "markdown"}]}))
}

fn import(format: Format, bytes: &[u8], options: &Value) -> Result<Rows, Vec<Fault>> {
    let group = options["group"].as_str();
    let options: Options = serde_json::from_value(options.clone()).unwrap();
    let rows = Table::read_grouped(bytes, format, &options, group)?.rows(&product(), &options)?;
    if rows.faults.is_empty() {
        Ok(rows)
    } else {
        Err(rows.faults)
    }
}

/// `expected` is the values by key, or a list of phrases that the refusal must hold.
#[track_caller]
fn check(format: Format, file: impl AsRef<[u8]>, options: Value, expected: Value) {
    let shown = crate::fault::clip(&String::from_utf8_lossy(file.as_ref()), 200);
    match (import(format, file.as_ref(), &options), expected.as_array()) {
        (Ok(rows), _) => {
            let found: Value = rows
                .rows
                .into_iter()
                .map(|row| (row.key, row.values))
                .collect();
            assert_eq!(found, expected, "{shown:?}");
        }
        (Err(faults), None) => panic!("{shown:?}: {faults:?}"),
        (Err(faults), Some(phrases)) => {
            let is_said = |phrase: &Value| {
                faults
                    .iter()
                    .any(|fault| fault.message.contains(phrase.as_str().unwrap()))
            };
            assert!(
                phrases.iter().all(is_said),
                "{shown:?}: {faults:?} lacks {expected}"
            );
        }
    }
}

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

#[test]
fn markdown_keeps_its_text() {
    let laughs: String = (1..30)
        .map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1))
        .collect();
    for (text, expected) in [
        (
            "---\r\nname: 1.10\r\ntags: [a, 007]\r\n---\r\n\r\n# Hi  \r\n---\r\n",
            json!({"en/a": {
                "name": "1.10", "tags": ["a", "007"], "body": "\r\n# Hi  \r\n---\r\n",
            }}),
        ),
        ("# Hi\n", json!({"en/a": {"body": "# Hi\n"}})),
        ("---\n---\nHi", json!({"en/a": {"body": "Hi"}})),
        ("---\nname: x\n", json!(["en/a.md", "not closed"])),
        (
            "---\nname: x\nname: y\n---\n",
            json!(["en/a.md: line 3", "twice"]),
        ),
        (
            &format!("---\na0: &a0 x\n{laughs}---\n"),
            json!(["aliases"]),
        ),
        (
            &format!("---\na: {}{}\n---\n", "[".repeat(99), "]".repeat(99)),
            json!(["levels deep"]),
        ),
    ] {
        check(
            Format::Markdown,
            json!({"en/a.md": text, "logo.svg": ""}).to_string(),
            json!({}),
            expected,
        );
    }
}

fn zipped(parts: &[(String, String)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive
            .start_file(name.as_str(), SimpleFileOptions::default())
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Each sheet is the XML of its rows. Style 1 is a date.
fn workbook(sheets: &[&str]) -> Vec<u8> {
    let sheets = sheets
        .iter()
        .map(|rows| format!("<sheetData>{rows}</sheetData>"));
    let styles = r#"<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>"#;
    package(&sheets.collect::<Vec<_>>(), styles, "")
}

/// An .xlsx file, from what is inside its sheets, its styles and its settings.
fn package(sheets: &[String], styles: &str, settings: &str) -> Vec<u8> {
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, kind: &str, to: &str| {
        format!(r#"<Relationship Id="{id}" Type="{kinds}/{kind}" Target="{to}"/>"#)
    };
    let mut parts = Vec::new();
    let mut names = String::new();
    let mut links = String::new();
    for (n, sheet) in sheets.iter().enumerate() {
        let path = format!("worksheets/{n}.xml");
        names += &format!(r#"<sheet name="S{n}" sheetId="{n}" r:id="r{n}"/>"#);
        links += &link(&format!("r{n}"), "worksheet", &path);
        let sheet = format!("<worksheet>{sheet}</worksheet>");
        parts.push((format!("xl/{path}"), sheet));
    }
    let root = link("r", "officeDocument", "xl/workbook.xml");
    let book =
        format!(r#"<workbook xmlns:r="{kinds}"><sheets>{names}</sheets>{settings}</workbook>"#);
    let styles = format!("<styleSheet>{styles}</styleSheet>");
    for (name, text) in [
        (
            "_rels/.rels",
            format!("<Relationships>{root}</Relationships>"),
        ),
        ("xl/workbook.xml", book),
        (
            "xl/_rels/workbook.xml.rels",
            format!("<Relationships>{links}</Relationships>"),
        ),
        ("xl/styles.xml", styles),
    ] {
        parts.push((name.to_owned(), text));
    }
    zipped(&parts)
}

#[test]
fn a_workbook_gives_numbers_and_dates() {
    let words = |words: &[&str]| {
        let cells: String = words
            .iter()
            .map(|word| format!(r#"<c t="inlineStr"><is><t>{word}</t></is></c>"#))
            .collect();
        format!("<row>{cells}</row>")
    };
    let header = words(&["sku", "price", "added"]);
    let cells = r#"<c><v>12</v></c><c><v>1.2340000000000002</v></c><c s="1"><v>46115</v></c>"#;
    let table = format!("{header}<row>{cells}</row>");
    let failed = format!(
        r#"{header}<row r="7"><c r="A7"><v>1</v></c><c r="B7" t="e"><v>#REF!</v></c></row>"#
    );
    let far: String = (1..999)
        .map(|n| format!(r#"<row r="{n}"><c r="XFD{n}"><v>1</v></c></row>"#))
        .collect();
    let expected = json!({"12": {"price": "1.234", "added": "2026-04-03"}});
    check(
        Format::Xlsx,
        workbook(&[&words(&["A note"]), &table]),
        json!({}),
        expected.clone(),
    );
    check(
        Format::Xlsx,
        workbook(&[&failed, &table]),
        json!({"sheet": "s1"}),
        expected,
    );
    check(
        Format::Xlsx,
        workbook(&[&failed, &table]),
        json!({}),
        json!(["--sheet", "S0, S1"]),
    );
    check(
        Format::Xlsx,
        workbook(&[&failed]),
        json!({}),
        json!(["line 7", "formula"]),
    );
    check(
        Format::Xlsx,
        workbook(&[&far]),
        json!({}),
        json!(["10,000,000 cells"]),
    );
    check(Format::Xlsx, "sku,name", json!({}), json!(["workbook"]));
    let repeated = r#"<table:table-row table:number-rows-repeated="99999">
        <table:table-cell table:number-columns-repeated="999" office:value="1"/>
        </table:table-row>"#;
    check(
        Format::Xlsx,
        zipped(&[("content.xml".into(), repeated.into())]),
        json!({}),
        json!(["10,000,000 cells"]),
    );
}

#[test]
fn an_inferred_type_takes_every_column() {
    let columns = [
        ("ID", "1", "2", "id", "text"),
        ("stockOnHand", "1", "-2", "stock_on_hand", "number"),
        ("Sold", "1 200", "−1'200'000'000'000", "sold", "number"),
        ("Regular price", "1", "2", "regular_price", "decimal"),
        ("Größe (cm)", "1", "2,5", "grosse_cm", "decimal"),
        ("Code", "1", "007", "code", "text"),
        ("New?", "yes", "", "new", "boolean"),
        (
            "2nd day",
            "2026-01-02",
            "31.01.2026",
            "field_2nd_day",
            "date",
        ),
        (
            "seen",
            "2026-01-02",
            "2026-01-02 10:00",
            "seen",
            "date_time",
        ),
        ("name", "1", "x", "name", "text"),
        ("_name", "", "", "name_", "text"),
        ("名前", "x", "y", "field_", "text"),
    ];
    let lines = [
        columns.map(|c| c.0),
        columns.map(|c| c.1),
        columns.map(|c| c.2),
    ]
    .map(|cells| cells.join(";"));
    let options = Options::default();
    let table = Table::read(lines.join("\n").as_bytes(), Format::Csv, &options).unwrap();
    let inferred = content_type(table.infer_definition(&options, true).unwrap());
    let rows = table.rows(&inferred, &options).unwrap();
    assert_eq!(
        (rows.faults, inferred.fields.len()),
        (vec![], columns.len())
    );
    for ((field, (_, fed)), (.., name, type_name)) in
        inferred.fields.iter().zip(rows.columns).zip(columns)
    {
        assert!(
            field.name == name || (name.ends_with('_') && field.name.starts_with(name)),
            "{}",
            field.name
        );
        assert_eq!(
            (field.type_name.as_str(), fed.as_ref()),
            (type_name, Some(&field.name))
        );
    }
}
