//! The stems of words, in a locale that has a stemmer.

use fluentcms_core::snapshot::Snapshot;
pub use frostem::Algorithm as Language;
use frostem::Stemmer;
use unicode_normalization::UnicodeNormalization;

use crate::words;

/// No word starts with it, so a stem is never taken for a word or for the start of one.
const MARK: char = ' ';

/// None for a reader who names no locale, whose words may be in any language.
pub fn language_of(site: &Snapshot) -> Option<Language> {
    let language = match site.named_locale()?.language() {
        // The stemmer has one name for both written forms.
        "nb" | "nn" => "no",
        other => other,
    };
    Language::from_name(language).ok()
}

/// A stemmer knows endings by their accents, so those are dropped afterwards.
pub fn term(word: &str, stemmer: &Stemmer) -> String {
    let word: String = word.nfc().take(words::LONGEST).collect();
    let word = word.to_lowercase().replace('’', "'");
    format!("{MARK}{}", words::folded(&stemmer.stem(&word)))
}

pub fn terms(text: &str, stemmer: &Stemmer) -> Vec<String> {
    let words = words::pieces(text).into_iter().map(|piece| piece.word);
    let words = words.filter(|word| !words::folded(word).is_empty());
    words.map(|word| term(word, stemmer)).collect()
}
