//! A workbook's values, and the choice of its sheet.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::*;

pub(super) fn zipped(parts: &[(String, String)]) -> Vec<u8> {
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
pub(super) fn package(sheets: &[String], styles: &str, settings: &str) -> Vec<u8> {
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
