use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Page, SOURCE, TARGET};
use crate::xliff::Returned;
use crate::xliff::id::UnitId;

fn prose() -> impl Strategy<Value = String> {
    let parts = [
        "{{a/b#c}}",
        "\\",
        "[x](entry:a/b)",
        "![](media:a.png)",
        "https://x.example/?a&b",
        "`",
        "\r\n",
        "\r",
        "\n\n",
        "\t",
        " ",
        "<",
        "&amp;",
        "]]>",
        "\"",
        "\0",
        "\u{ffff}",
        "\u{85}",
    ];
    let known = prop::sample::select(parts.to_vec()).prop_map(str::to_owned);
    let part = prop_oneof![3 => known, 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(part, 0..12).prop_map(|parts| format!("é {}", parts.concat()))
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text_comes_back_as_it_went(source in prose()) {
        let page = Page::markdown(&source);
        let file = page.export();
        let is_forbidden = |c: char| (c < ' ' && !"\t\n".contains(c)) || c == '\u{ffff}';
        prop_assert!(!file.contains(is_forbidden));
        let (_, rest) = file.split_once("<source>").unwrap();
        let (content, _) = rest.split_once("</source>").unwrap();
        let target = content.replacen('é', "ü", 1);
        page.reads(page.with_target(&target), &source.replacen('é', "ü", 1));
    }

    #[test]
    fn a_damaged_file_is_refused_or_keeps_its_token(at in 0..900usize, byte in any::<u8>()) {
        let page = Page::markdown(SOURCE);
        let mut file = page.with_target(TARGET).into_bytes();
        let at = file.len().saturating_sub(at + 1);
        file[at] = byte;
        let is_same_entry = Returned::read(&file).is_ok_and(|returned| {
            returned.entries.first().is_some_and(|entry| entry.id == page.entry.id)
        });
        if is_same_entry && let Ok((value, _)) = page.import(&file) {
            let token = "{{tea/a#name}}";
            prop_assert!(value.as_str().unwrap().contains(token));
        }
    }

    #[test]
    fn any_key_makes_an_id_that_reads_back(key in "\\PC{1,40}") {
        let mut id = UnitId::parse("fr.1.page.a.f.s.0.p.0").unwrap();
        id.origin.entry.key = key.into();
        let spelled = id.to_string();
        prop_assert!(spelled.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)));
        prop_assert_eq!(UnitId::parse(&spelled), Some(id));
    }
}
