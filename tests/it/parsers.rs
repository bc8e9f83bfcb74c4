//! Properties of our own parsers, over generated input.

use std::sync::{Arc, LazyLock};

use fluentcms::core::field_types::FieldTypes;
use fluentcms::core::import::{Format, Options, Rows, Table};
use fluentcms::core::item::{Doc, EntryId, ItemId, Published, valid_key};
use fluentcms::core::links::{Prose, tokens};
use fluentcms::core::query::{Query, Window};
use fluentcms::core::schema::{ContentType, Lineage};
use fluentcms::core::snapshot::Snapshot;
use fluentcms::core::{Fault, cursor, media};
use proptest::prelude::*;

use crate::support::*;

/// Text made of these pieces, with any character now and then.
fn soup(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        9 => prop::sample::select(pieces).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

fn content_type(slug: &str, definition: Value) -> Result<Arc<ContentType>, Vec<Fault>> {
    ContentType::propose(
        slug,
        slug,
        definition,
        &Lineage::default(),
        &FieldTypes::default(),
    )
    .map(Arc::new)
}

static SITE: LazyLock<Snapshot> = LazyLock::new(|| {
    let mut types = Vec::new();
    for (slug, definition) in [("product", product()), ("page", page())] {
        let doc = Doc::Schema(content_type(slug, definition).unwrap());
        types.push((ItemId::Schema(slug.into()), Some(Published::draft(doc))));
    }
    Snapshot::default().with(1, types)
});

fn pages(filter: &Value, sort: &str) -> Result<Query<'static>, Vec<Fault>> {
    Query::read(&SITE, SITE.collection("page").unwrap(), filter, sort)
}

fn one_after(cursor: Option<&str>) -> Window<'_> {
    Window {
        cursor,
        offset: 0,
        limit: 1,
    }
}

/// Reads a file as the type that is inferred from it.
fn import(text: &str, format: Format) -> Result<Rows, Vec<Fault>> {
    let options = Options::default();
    let table = Table::read(text.as_bytes(), format, &options)?;
    let inferred = content_type("new", table.infer_definition(&options, false)?)?;
    table.rows(&inferred, &options)
}

const KEYS: &[&str] = &[
    "a", "/", ".", " ", "e\u{301}", "音", "%", "#", "?", "\u{2000}", "\u{212b}",
];
const TOKENS: &[&str] = &[
    "{{",
    "}}",
    "{{p/k#f}}",
    "p/",
    "k",
    "#f",
    "\\",
    "`",
    "\n",
    "    ",
    "<a>",
    "é",
];
const PATHS: &[&str] = &[
    "title", "price", "product", "next", ".", ",", "-", "_key", "in", "gte", "exists", "contains",
];
const FILES: &[&str] = &[
    "key",
    "a",
    ",",
    ";",
    "\t",
    "\n",
    "\r\n",
    "\"",
    "1,234",
    "03/04/2026",
    "1e999",
    "sep=",
    "\u{feff}",
    "{",
    "}",
    "[",
    "]",
    ":",
    "{\"key\":\"a\"}",
    "key,a\n",
    "PK\u{3}\u{4}",
];
const FRONT_MATTER: &[&str] = &[
    "a: ", "- ", "\n", "  ", "&x ", "*x", "[", "]", "{", "}", "|", "\"", "!!", "---\n", "1",
];
const PAGES: &[&str] = &[
    "---", "+++", ";;;", "\n", "\r", " ", "toml", "{", "}", "\"a\"", ":", "=", "title", "#+",
    "<!--", "-->", ".. ", "é", "1",
];
const CELLS: &[&str] = &[
    "$", "€", "-", "−", "1", "2031", ".", ",", " ", "\"", "E+12", "Wed", "Jun", ":", "GMT", "+",
    " (", ")", "['", "]",
];

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_valid_key_survives_addresses_urls_and_tokens(text in soup(KEYS)) {
        if let Ok(key) = valid_key(&text) {
            prop_assert_eq!(valid_key(&key).ok(), Some(key.clone()));
            let item = ItemId::Entry(EntryId::new("page", &key));
            prop_assert_eq!(item.to_string().parse::<ItemId>().ok(), Some(item.clone()));
            let address = format!("http://localhost/{}", media::key_in_url(&key));
            let url = url::Url::parse(&address).unwrap();
            let decoded = percent_encoding::percent_decode_str(&url.path()[1..]);
            prop_assert_eq!(decoded.decode_utf8().unwrap(), key.as_str());
            let quoting = format!("Only {{{{page/{key}#price}}}}.");
            prop_assert_eq!(Some(&tokens(&quoting, Prose::Plain)[0].target), item.entry());
        }
    }

    #[test]
    fn tokens_are_whole_and_in_order_and_markdown_only_hides_some(text in soup(TOKENS)) {
        let plain = tokens(&text, Prose::Plain);
        let mut end = 0;
        for token in &plain {
            let written = text[token.range.clone()].trim_start_matches('\\');
            prop_assert!(token.range.start >= end, "{}", written);
            prop_assert!(written.starts_with("{{") && written.ends_with("}}"), "{}", written);
            end = token.range.end;
        }
        for token in tokens(&text, Prose::Markdown) {
            prop_assert!(plain.iter().any(|other| other.range == token.range));
        }
    }

    #[test]
    fn a_cursor_gives_back_its_place_and_a_made_up_one_is_refused(place in any::<String>()) {
        let encoded = cursor::encode(&place);
        prop_assert_eq!(cursor::decode::<String>(Some(&encoded)).ok(), Some(Some(place.clone())));
        let query = pages(&Value::Null, "title").unwrap();
        for made_up in [encoded, place] {
            let refusal = query.page(one_after(Some(&made_up))).err();
            prop_assert_eq!(refusal.map(|fault| fault.code), Some("argument_invalid".to_owned()));
        }
    }

    #[test]
    fn a_query_runs_or_says_where_it_is_wrong(
        steps in prop::collection::vec(prop::sample::select(PATHS), 0..5),
        operand in soup(&["1", "-", ".", "e", ",", "true", "("]),
        sort in soup(PATHS),
    ) {
        let by_path = json!({steps.join("."): operand});
        let by_soup = json!({&sort: [operand]});
        for (filter, sort) in [(by_path, ""), (by_soup, &sort)] {
            match pages(&filter, sort) {
                Ok(query) => prop_assert_eq!(query.page(one_after(None)).unwrap().total, 0),
                Err(faults) => {
                    prop_assert!(!faults.is_empty());
                    prop_assert!(faults.iter().all(|fault| fault.path.is_some()));
                }
            }
        }
    }

    #[test]
    fn any_file_gives_rows_or_a_fault(text in soup(FILES), matter in soup(FRONT_MATTER)) {
        let folder = json!({"a.md": format!("---\n{matter}\n---\nText")}).to_string();
        for (format, text) in [
            (Format::Csv, &text),
            (Format::Tsv, &text),
            (Format::Json, &text),
            (Format::Jsonl, &text),
            (Format::Xlsx, &text),
            (Format::Markdown, &folder),
        ] {
            match import(text, format) {
                Ok(read) => prop_assert!(read.rows.len() + read.faults.len() > 0),
                Err(faults) => prop_assert!(!faults.is_empty()),
            }
        }
    }

    #[test]
    fn any_page_gives_one_row_or_one_fault(text in soup(PAGES)) {
        let folder = json!({"a.md": text}).to_string();
        let table = Table::read(folder.as_bytes(), Format::Markdown, &Options::default());
        prop_assert_eq!(table.map(|table| table.row_count()), Ok(1));
    }

    #[test]
    fn any_cell_gives_a_value_or_names_its_line(text in soup(CELLS)) {
        let options = Options::default();
        let file = json!([{"key": "a", "value": text}]).to_string();
        let table = Table::read(file.as_bytes(), Format::Json, &options).unwrap();
        for field in [
            json!({"name": "value", "type": "decimal"}),
            json!({"name": "value", "type": "date_time"}),
            json!({"name": "value", "type": "list", "settings": {"of": {"type": "number"}}}),
        ] {
            let content_type = content_type("new", json!({"fields": [field]})).unwrap();
            let read = table.rows(&content_type, &options).unwrap();
            prop_assert_eq!(read.rows.len() + read.faults.len(), 1);
            prop_assert!(read.faults.iter().all(|fault| fault.message.starts_with("line 1")));
        }
    }

    #[test]
    fn a_cell_comes_back_whatever_the_separator(
        cells in prop::collection::vec("x[a-z,;|\t\n\" é]{0,8}x", 1..5),
        separator in prop::sample::select(&[",", ";", "\t"][..]),
        ending in prop::sample::select(&["\n", "\r\n"][..]),
    ) {
        let mut file = format!("Key{separator}TITLE{ending}");
        for (number, cell) in cells.iter().enumerate() {
            file += &format!("k{number}{separator}\"{}\"{ending}", cell.replace('"', "\"\""));
        }
        let options = Options::default();
        let table = Table::read(file.as_bytes(), Format::Csv, &options).unwrap();
        let rows = table.rows(SITE.content_type("page").unwrap(), &options).unwrap().rows;
        let titles: Vec<&str> = rows.iter().map(|row| row.values["title"].text()).collect();
        prop_assert_eq!(titles, cells);
    }
}
