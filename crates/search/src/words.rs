//! Splits text of any script into the words that are indexed and sought.

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

pub const LONGEST: usize = 60;

/// Each word, without case or accents, and where it starts. Scripts that run words together give
/// single characters, which a query then seeks as a phrase.
pub fn of(text: &str) -> impl Iterator<Item = (usize, String)> {
    as_written(text).map(|(start, word)| (start, folded(word)))
}

pub fn as_written(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.unicode_word_indices().flat_map(|(start, word)| {
        let pieces: Vec<(usize, &str)> = if word.contains(runs_together) {
            word.grapheme_indices(true).collect()
        } else {
            vec![(0, word)]
        };
        pieces
            .into_iter()
            .map(move |(offset, piece)| (start + offset, piece))
    })
}

pub fn spaced(text: &str) -> String {
    of(text).map(|(_, word)| word + " ").collect()
}

/// Katakana and Hangul. Unicode's own rules already part Han, hiragana and Thai.
fn runs_together(c: char) -> bool {
    matches!(
        c,
        '\u{1100}'..='\u{11ff}'
            | '\u{30a0}'..='\u{30ff}'
            | '\u{ac00}'..='\u{d7af}'
            | '\u{ff66}'..='\u{ff9f}'
    )
}

/// Accents, and the vowel marks of Hebrew and Arabic.
fn is_optional_mark(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{65f}')
}

pub fn folded(word: &str) -> String {
    if word.is_ascii() {
        return word[..word.len().min(LONGEST)].to_ascii_lowercase();
    }
    let bare: String = word
        .nfkd()
        .filter(|c| !is_optional_mark(*c) && !c.is_whitespace())
        .take(LONGEST)
        .collect();
    bare.to_uppercase().to_lowercase().replace('’', "'")
}
