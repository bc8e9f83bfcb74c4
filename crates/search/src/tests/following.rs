//! An index's answers depend on its snapshot alone.

use proptest::prelude::*;
use serde_json::Value;

use super::*;
use crate::folding::folded;
use crate::text::Text;
use crate::words;

/// What `scan` understands.
const PLAIN: &[&str] = &["tea", "te", "café", "CAFE", "cup", "绿", "茶", "ラテ"];
const AWKWARD: &[&str] = &[
    "teapot", "teapots", "taepot", "TeaPot", "tea", "pot", "kettle", "settle", "kettel", "l'eau",
    "X7", "75", "ø", "\u{200b}", "_", "茶",
];

fn text(words: &[&'static str], most_words: usize) -> impl Strategy<Value = String> + use<> {
    let word = prop::sample::select(words.to_vec());
    let gap = prop::sample::select(vec![" ", " ", ", ", "-", ""]);
    let pairs = prop::collection::vec((word, gap), 1..=most_words);
    pairs.prop_map(|pairs| pairs.iter().flat_map(|(word, gap)| [*word, *gap]).collect())
}

fn publish(words: &[&'static str]) -> impl Strategy<Value = Vec<Change>> + use<> {
    let texts = prop::option::weighted(0.8, (text(words, 2), text(words, 12)));
    let change = (prop::sample::select(TYPES.to_vec()), "k[0-9]", texts);
    prop::collection::vec(change, 1..12)
}

/// What the manual says of one word, by reading every entry.
fn scan(site: &Snapshot, search: &Search) -> Vec<String> {
    let sought: Vec<String> = words::written(&search.query)
        .into_iter()
        .map(folded)
        .collect();
    let has = |text: &str| {
        let words = words::written(text).into_iter();
        let words: Vec<String> = words.flat_map(words::with_parts).map(folded).collect();
        match &sought[..] {
            [one] if one.chars().count() >= 3 => words.iter().any(|word| word.starts_with(one)),
            phrase => words.windows(phrase.len()).any(|run| run == phrase),
        }
    };
    let mut found = Vec::new();
    for entry in site.collections().flat_map(|it| it.entries()) {
        let text = Text::read(site, entry);
        let slug = search.content_type.as_deref();
        if slug.is_none_or(|slug| slug == &*entry.id.content_type)
            && (has(&text.title) || has(&text.body))
        {
            found.push(entry.id.to_string());
        }
    }
    found
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn an_index_finds_what_a_scan_does(
        publishes in prop::collection::vec(publish(PLAIN), 1..10),
        slug in prop::option::of(prop::sample::select(TYPES.to_vec())),
    ) {
        let mut site = site_without_entries();
        let mut index = index_of(&site);
        for changes in publishes {
            let next = after(&site, changes);
            index = index.follow(&site, &next);
            site = next;
        }
        let found = |query: &str| {
            let content_type = slug.map(str::to_owned);
            let asked = Search { content_type, ..search(query) };
            let (hits, _) = index.search(&asked);
            let ids = hits.iter().map(|hit| format!("{}/{}", hit.content_type, hit.key));
            let mut ids: Vec<String> = ids.collect();
            ids.sort();
            (ids, scan(&site, &asked))
        };
        for first in PLAIN.iter().chain(&["绿茶"]) {
            let (by_index, by_scan) = found(first);
            prop_assert_eq!(&by_index, &by_scan);
            let (_, mut both) = found("tea");
            both.retain(|id| by_scan.contains(id));
            prop_assert_eq!(found(&format!("{first} tea")).0, both);
        }
    }

    #[test]
    fn a_typo_finds_the_words_that_are_one_slip_away(
        words in prop::collection::vec("[abя]{4,7}", 1..40),
        query in "[abя]{5,6}",
    ) {
        let pages: Vec<_> = words.iter().map(|word| ("", word.as_str())).collect();
        let is_known = words.iter().any(|word| word.starts_with(&query));
        let mut meant: Vec<&String> = words.iter().collect();
        meant.retain(|word| strsim::osa_distance(word, &query) == 1);
        if is_known {
            meant = vec![&query];
        }
        let mut expected = Vec::new();
        for (number, word) in words.iter().enumerate() {
            if meant.iter().any(|meant| word.starts_with(*meant)) {
                expected.push(format!("k{number}"));
            }
        }
        let mut found = keys(&index_of_pages(&pages), &query);
        found.sort();
        expected.sort();
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn any_text_is_split_whole_and_finds_itself(text in "(\\PC|[\u{ad}\u{200b}'_aA1.]){0,12}") {
        let pieces = words::pieces(&text);
        prop_assert_eq!(pieces.iter().map(|piece| piece.text).collect::<String>(), text.clone());
        let index = index_of_pages(&[(&text, "")]);
        for word in words::written(&text) {
            prop_assert_eq!(keys(&index, word), ["k0"], "{}", word);
        }
    }

    #[test]
    fn an_index_that_followed_answers_as_a_new_one(
        publishes in prop::collection::vec(publish(AWKWARD), 1..10),
        queries in prop::collection::vec(text(AWKWARD, 3), 6),
        slug in prop::option::of(prop::sample::select(TYPES.to_vec())),
    ) {
        let mut site = site_without_entries();
        let mut index = index_of(&site);
        for changes in publishes {
            let next = after(&site, changes);
            let followed = index.follow(&site, &next);
            let back = followed.follow(&next, &site);
            let new = index_of(&next);
            for query in &queries {
                let content_type = slug.map(str::to_owned);
                let asked = Search { content_type, ..search(query) };
                let answer = json!(followed.search(&asked));
                prop_assert_eq!(&answer, &json!(new.search(&asked)));
                prop_assert_eq!(json!(back.search(&asked)), json!(index.search(&asked)));

                let (hits, total) = followed.search(&asked);
                prop_assert_eq!(total, hits.len());
                let page = followed.search(&Search { offset: 1, limit: 2, ..asked });
                let expected: Value = hits.iter().skip(1).take(2).map(|hit| json!(hit)).collect();
                prop_assert_eq!(json!(page), json!([expected, total]));

                let typed = Typed::new(query);
                let forgiving = [&followed, &new].map(|index| index.forgiving(&typed));
                for [own, anew] in [[Some(typed.clone()), Some(typed)], forgiving] {
                    let found = own.as_ref().map(|typed| followed.find(typed, None, 100));
                    prop_assert_eq!(&found, &anew.map(|typed| new.find(&typed, None, 100)));
                    let entries = next.collections().flat_map(|it| it.entries());
                    let finds = own.map(|it| entries.filter(|entry| it.finds(&next, entry)).count());
                    prop_assert_eq!(found.map(|(_, total)| total), finds, "{}", query);
                }
            }
            site = next;
            index = followed;
        }
    }
}
