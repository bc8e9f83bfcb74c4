//! What a sheet shows beyond its values.

use super::workbooks::{package, zipped};
use super::*;

const FORMATS: [&str; 6] = [
    "00000",
    "&quot;SKU-&quot;0000",
    r"[&lt;=99999]00000;00000\-0000",
    r"0#\ ##\ ##",
    "#,##0",
    "0.00",
];

/// A cell is its XML, or else a text.
fn row(attributes: &str, cells: &[&str]) -> String {
    let mut row = format!("<row {attributes}>");
    for cell in cells {
        if cell.starts_with('<') {
            row += cell;
        } else {
            row += &format!(r#"<c t="inlineStr"><is><t>{cell}</t></is></c>"#);
        }
    }
    row + "</row>"
}

/// Style 1 has the first of `FORMATS`.
fn xlsx(rows: &[String], after_rows: &str, settings: &str) -> Vec<u8> {
    let mut formats = String::new();
    let mut styles = r#"<xf numFmtId="0"/>"#.to_owned();
    for (id, code) in (164..).zip(FORMATS) {
        formats += &format!(r#"<numFmt numFmtId="{id}" formatCode="{code}"/>"#);
        styles += &format!(r#"<xf numFmtId="{id}" applyNumberFormat="1"/>"#);
    }
    let styles = format!("<numFmts>{formats}</numFmts><cellXfs>{styles}</cellXfs>");
    let sheet = format!("<sheetData>{}</sheetData>{after_rows}", rows.concat());
    package(&[sheet], &styles, settings)
}

fn merged(areas: &[&str]) -> String {
    let areas = areas
        .iter()
        .map(|area| format!(r#"<mergeCell ref="{area}"/>"#));
    format!("<mergeCells>{}</mergeCells>", areas.collect::<String>())
}

#[test]
fn a_formula_counts_only_once_it_is_computed() {
    let on_load = r#"<calcPr fullCalcOnLoad="1"/>"#;
    let refused = json!([
        "line 2, column `price`: \"=1&2\"",
        "not been computed, in cell B2"
    ]);
    for (cell, settings, expected) in [
        ("<c><f>1&amp;2</f><v/></c>", "", refused.clone()),
        (r#"<c t="str"><f>1&amp;2</f></c>"#, "", refused.clone()),
        ("<c><f>1&amp;2</f><v>0</v></c>", on_load, refused),
        (
            "<c><f>1-1</f><v>0</v></c>",
            "",
            json!({"a": {"price": "0"}}),
        ),
        (
            "<c><f>1+1</f><v>2</v></c>",
            on_load,
            json!({"a": {"price": "2"}}),
        ),
        (
            r#"<c t="str"><f>""</f><v></v></c>"#,
            "",
            json!({"a": {"price": null}}),
        ),
    ] {
        // No field reads the last column, so its formula does no harm.
        let rows = [
            row("", &["sku", "price", "margin"]),
            row("", &["a", cell, "<c><f>B2/2</f></c>"]),
        ];
        check(Format::Xlsx, xlsx(&rows, "", settings), json!({}), expected);
    }
}

#[test]
fn a_merged_cell_is_in_every_row_that_it_covers() {
    let rows = [
        row("", &["Spring prices"]),
        row("", &["sku", "name", "", "price"]),
        row("", &["a", "Mug", "", "20"]),
        row("", &["b", "Cup"]),
        row(r#"r="6""#, &["c", "Jug", "", "30"]),
    ];
    let expected = json!({
        "a": {"name": "Mug", "price": "20"},
        "b": {"name": "Cup", "price": "20"},
        "c": {"name": "Jug", "price": "30"},
    });
    let areas = merged(&[
        "A1:D1",
        "B2:C2",
        "B3:C3",
        "D3:D5",
        "A6:A1048576",
        "D4:A1",
        "?:1",
    ]);
    check(Format::Xlsx, xlsx(&rows, &areas, ""), json!({}), expected);
    let heading = xlsx(&rows, &merged(&["A4:D4"]), "");
    check(
        Format::Xlsx,
        heading,
        json!({}),
        json!(["line 4", "across the whole table"]),
    );
}

#[test]
fn hidden_rows_and_columns_are_named() {
    let rows = [
        row(r#"hidden="1""#, &["A title"]),
        row("", &["sku", "name"]),
        row(r#"hidden="true""#, &["a", "Mug"]),
        row(r#"hidden="0""#, &["b", "Cup"]),
        row(r#"hidden="1""#, &[]),
    ];
    let columns = r#"<cols><col min="2" max="16384" hidden="1"/></cols>"#;
    let table = Table::read(&xlsx(&rows, columns, ""), Format::Xlsx, &Options::default()).unwrap();
    assert_eq!(table.row_count(), 2);
    assert_eq!(
        table.remarks().sentences(),
        [
            "The sheet's hidden rows are read too: 3.",
            "The sheet's hidden columns are read too: B."
        ]
    );
}

#[test]
fn a_number_keeps_the_zeros_that_its_format_gives_it() {
    for (style, number, shown) in [
        (1, "123", "00123"),
        (1, "1234567", "1234567"),
        (1, "1.5", "1.5"),
        (2, "7", "SKU-0007"),
        (3, "2134", "02134"),
        (3, "21340001", "02134-0001"),
        (4, "61234", "06 12 34"),
        (5, "1234", "1234"),
        (6, "5", "5"),
        (0, "999999999999999", "999999999999999"),
    ] {
        let cell = format!(r#"<c s="{style}"><v>{number}</v></c>"#);
        let rows = [
            row("", &["sku", "name", "stock"]),
            row("", &[&cell, &cell, r#"<c s="2"><v>12</v></c>"#]),
        ];
        let expected = json!({shown: {"name": shown, "stock": 12}});
        check(Format::Xlsx, xlsx(&rows, "", ""), json!({}), expected);
    }
}

#[test]
fn a_number_of_sixteen_digits_is_refused() {
    let long = "<c><v>4006381333931234</v></c>";
    for (cells, place) in [
        ([long, "x"], "column `sku`"),
        (["a", long], "column `name`"),
    ] {
        let rows = [row("", &["sku", "name"]), row("", &cells)];
        check(
            Format::Xlsx,
            xlsx(&rows, "", ""),
            json!({}),
            json!([place, "15 digits"]),
        );
    }
}

fn ods(rows: &str) -> Vec<u8> {
    let text = |text| {
        format!(
            r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p>
               </table:table-cell>"#
        )
    };
    let header = format!(
        "<table:table-row>{}{}</table:table-row>",
        text("sku"),
        text("price")
    );
    let content = format!(
        r#"<office:document-content><office:body><office:spreadsheet>
           <table:table table:name="S">{header}{rows}</table:table>
           </office:spreadsheet></office:body></office:document-content>"#
    );
    let parts = [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ];
    zipped(&parts.map(|(name, text)| (name.to_owned(), text.to_owned())))
}

#[test]
fn an_open_document_sheet_is_read_likewise() {
    let number = |value: u32, shown: &str, attributes: &str| {
        format!(
            r#"<table:table-cell office:value-type="float" office:value="{value}" {attributes}
               ><text:p>{shown}</text:p></table:table-cell>"#
        )
    };
    let row = |attributes: &str, cells: [&str; 2]| {
        format!(
            "<table:table-row {attributes}>{}</table:table-row>",
            cells.concat()
        )
    };
    let price = number(1200, "1,200", r#"table:number-rows-spanned="2""#);
    let covered = "<table:covered-table-cell/>";
    let file = ods(&[
        row("", [&number(7, "0-007", ""), &price]),
        row(
            r#"table:visibility="filter""#,
            [&number(1234, "1-234", ""), covered],
        ),
    ]
    .concat());
    let expected = json!({"0-007": {"price": "1200"}, "1-234": {"price": "1200"}});
    check(Format::Xlsx, &file, json!({}), expected);
    let table = Table::read(&file, Format::Xlsx, &Options::default()).unwrap();
    assert_eq!(table.remarks().hidden_rows, [3]);

    let formula = r#"<table:table-cell table:formula="of:=1+1"/>"#;
    let file = ods(&row("", [&number(7, "7", ""), formula]));
    check(
        Format::Xlsx,
        file,
        json!({}),
        json!(["\"=1+1\"", "in cell B2"]),
    );
}
