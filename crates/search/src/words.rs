//! Splits text of any script into the words that are indexed and sought.

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

pub const LONGEST: usize = 60;

/// A word as it is written, with all that follows up to the next.
pub struct Piece<'a> {
    pub text: &'a str,
    /// Empty for what comes before the first word.
    pub word: &'a str,
}

/// They add up to the text. Scripts that run words together give single characters, which a query
/// then seeks as a phrase.
pub fn pieces(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut last = (0, "");
    let mut begin = |start: usize, word| {
        let (last_start, last_word) = std::mem::replace(&mut last, (start, word));
        if start > last_start {
            pieces.push(Piece {
                text: &text[last_start..start],
                word: last_word,
            });
        }
    };
    for (start, word) in text.unicode_word_indices() {
        if word.is_ascii() || !word.contains(runs_together) {
            begin(start, word);
            continue;
        }
        for (offset, character) in word.grapheme_indices(true) {
            begin(start + offset, character);
        }
    }
    begin(text.len(), "");
    pieces
}

/// Each word, without case or accents.
pub fn of(text: &str) -> impl Iterator<Item = String> {
    let words = pieces(text).into_iter().map(|piece| folded(piece.word));
    words.filter(|word| !word.is_empty())
}

pub fn spaced(text: &str) -> String {
    of(text).map(|word| word + " ").collect()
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
