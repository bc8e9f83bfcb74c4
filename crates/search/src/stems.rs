//! The stems of words, in a locale that has a stemmer.

use fluentcms_core::check_types::is_invisible;
use fluentcms_core::snapshot::Snapshot;
pub use frostem::Algorithm as Language;
use frostem::Stemmer;
use unicode_normalization::UnicodeNormalization;

use crate::folding::{LONGEST, folded};

/// No word starts with it, so a stem is never taken for a word or for the start of one.
pub const MARK: char = ' ';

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
    let visible = word.chars().filter(|c| !is_invisible(*c));
    let word: String = visible.nfc().take(LONGEST).collect();
    format!("{MARK}{}", folded(&stemmer.stem(&word.to_lowercase())))
}
