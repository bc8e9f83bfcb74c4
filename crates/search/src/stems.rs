//! The stems of words, in a locale that has a stemmer.

use fluentcms_core::snapshot::Snapshot;
use frostem::Stemmer;
use unicode_normalization::UnicodeNormalization;

use crate::words;

/// None for a reader who names no locale, whose words may be in any language.
pub fn stemmer_of(site: &Snapshot) -> Option<Stemmer> {
    let language = match site.named_locale()?.language() {
        // The stemmer has one name for both written forms.
        "nb" | "nn" => "no",
        other => other,
    };
    Stemmer::try_from_name(language).ok()
}

/// As [`words::of`]. A stemmer knows endings by their accents, so those are dropped afterwards.
pub fn of<'a>(text: &'a str, stemmer: &'a Stemmer) -> impl Iterator<Item = (usize, String)> {
    words::as_written(text).map(|(start, word)| {
        let word: String = word.nfc().take(words::LONGEST).collect();
        let word = word.to_lowercase().replace('’', "'");
        (start, words::folded(&stemmer.stem(&word)))
    })
}

pub fn spaced(text: &str, stemmer: &Stemmer) -> String {
    of(text, stemmer).map(|(_, stem)| stem + " ").collect()
}
