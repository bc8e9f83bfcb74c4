//! Properties of our own parsers, over generated input.

use std::sync::{Arc, LazyLock};

use fluentcms::core::field_types::FieldTypes;
use fluentcms::core::import::{Format, Options, Table};
use fluentcms::core::item::{Doc, EntryId, ItemId, Published, valid_key};
use fluentcms::core::links::{Prose, tokens};
use fluentcms::core::query::{Query, Window};
use fluentcms::core::schema::{ContentType, Lineage};
use fluentcms::core::snapshot::Snapshot;
use fluentcms::core::{cursor, media};
use proptest::prelude::*;

use crate::support::*;

/// Text made of these pieces, with any character now and then.
fn soup(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    let piece = prop_oneof![9 => prop::sample::select(pieces).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

fn content_type(
    slug: &str,
    definition: Value,
) -> Result<Arc<ContentType>, Vec<fluentcms::core::Fault>> {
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
    let types = [("product", product()), ("page", page())].map(|(slug, definition)| {
        (
            ItemId::Schema(slug.into()),
            Some(Published::draft(Doc::Schema(
                content_type(slug, definition).unwrap(),
            ))),
        )
    });
    Snapshot::default().with(1, types.into())
});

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

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_valid_key_survives_addresses_urls_and_tokens(text in soup(KEYS)) {
        if let Ok(key) = valid_key(&text) {
            prop_assert_eq!(valid_key(&key).ok(), Some(key.clone()));
            let item = ItemId::Entry(EntryId::new("page", &key));
            prop_assert_eq!(item.to_string().parse::<ItemId>().ok(), Some(item.clone()));
            let url = url::Url::parse(&format!("http://localhost/{}", media::key_in_url(&key))).unwrap();
            prop_assert_eq!(percent_encoding::percent_decode_str(&url.path()[1..]).decode_utf8().unwrap(), key.as_str());
            let quoting = format!("Only {{{{page/{key}#price}}}}.");
            prop_assert_eq!(Some(&tokens(&quoting, Prose::Plain)[0].target), item.entry());
        }
    }

    #[test]
    fn tokens_are_whole_and_in_order_and_markdown_only_hides_some(text in soup(TOKENS)) {
        let (plain, mut end) = (tokens(&text, Prose::Plain), 0);
        for token in &plain {
            let written = text[token.range.clone()].trim_start_matches('\\');
            prop_assert!(token.range.start >= end && written.starts_with("{{") && written.ends_with("}}"), "{}", written);
            end = token.range.end;
        }
        for token in tokens(&text, Prose::Markdown) {
            prop_assert!(plain.iter().any(|each| each.range == token.range));
        }
    }

    #[test]
    fn a_cursor_gives_back_its_place_and_a_made_up_one_is_refused(place in any::<String>()) {
        let encoded = cursor::encode(&place);
        prop_assert_eq!(cursor::decode::<String>(Some(&encoded)).ok(), Some(Some(place.clone())));
        let query = Query::read(&SITE, SITE.collection("page").unwrap(), &Value::Null, "title").ok().unwrap();
        for made_up in [encoded, place] {
            let refusal = query.page(Window { cursor: Some(&made_up), offset: 0, limit: 1 }).err();
            prop_assert_eq!(refusal.map(|fault| fault.code), Some("argument_invalid".to_owned()));
        }
    }

    #[test]
    fn a_query_runs_or_says_where_it_is_wrong(
        steps in prop::collection::vec(prop::sample::select(PATHS), 0..5),
        operand in soup(&["1", "-", ".", "e", ",", "true", "("]),
        sort in soup(PATHS),
    ) {
        for (filter, sort) in [(json!({steps.join("."): operand}), ""), (json!({&sort: [operand]}), &sort)] {
            match Query::read(&SITE, SITE.collection("page").unwrap(), &filter, sort) {
                Ok(query) => prop_assert_eq!(query.page(Window { cursor: None, offset: 0, limit: 1 }).unwrap().total, 0),
                Err(faults) => prop_assert!(!faults.is_empty() && faults.iter().all(|fault| fault.path.is_some())),
            }
        }
    }

    #[test]
    fn any_file_gives_rows_or_a_fault(text in soup(FILES), matter in soup(FRONT_MATTER)) {
        let (options, folder) = (Options::default(), json!({"a.md": format!("---\n{matter}\n---\nText")}).to_string());
        let files = [Format::Csv, Format::Tsv, Format::Json, Format::Jsonl, Format::Xlsx].map(|format| (format, &text));
        for (format, text) in files.into_iter().chain([(Format::Markdown, &folder)]) {
            let read = Table::read(text.as_bytes(), format, &options).and_then(|table| {
                table.rows(&*content_type("new", table.infer_definition(&options, false)?)?, &options)
            });
            prop_assert!(read.map_or_else(|faults| faults.len(), |read| read.rows.len() + read.faults.len()) > 0);
        }
    }

    #[test]
    fn a_cell_comes_back_whatever_the_separator(
        cells in prop::collection::vec("x[a-z,;|\t\n\" é]{0,8}x", 1..5),
        separator in prop::sample::select(&[",", ";", "\t"][..]),
        ending in prop::sample::select(&["\n", "\r\n"][..]),
    ) {
        let row = |(number, cell): (usize, &String)| format!("k{number}{separator}\"{}\"{ending}", cell.replace('"', "\"\""));
        let file = format!("Key{separator}TITLE{ending}{}", cells.iter().enumerate().map(row).collect::<String>());
        let table = Table::read(file.as_bytes(), Format::Csv, &Options::default()).unwrap();
        let rows = table.rows(SITE.content_type("page").unwrap(), &Options::default()).unwrap().rows;
        prop_assert_eq!(rows.iter().map(|row| row.values["title"].text()).collect::<Vec<_>>(), cells);
    }
}
