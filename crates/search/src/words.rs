//! Splits text of any script into the words that are indexed and sought.

use std::ops::Range;

use fluentcms_core::check_types::is_invisible;
use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

use crate::folding::folded;

/// A word as it is written, with all that follows up to the next.
pub struct Piece<'a> {
    pub text: &'a str,
    /// Empty for what comes before the first word.
    pub word: &'a str,
}

/// They add up to the text. A word is letters or a number, so `l'an`, `a_b` and `7B` have two.
/// Scripts that run words together give single characters. A query seeks all those as phrases.
pub fn pieces(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut last = 0..0;
    let mut begin = |word: Range<usize>| {
        if is_one_word(text, &last, &word) {
            last.end = word.end;
            return;
        }
        if word.start > last.start {
            pieces.push(Piece {
                text: &text[last.start..word.start],
                word: &text[last.clone()],
            });
        }
        last = word;
    };
    for (start, compound) in text.unicode_word_indices() {
        if compound.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            begin(start..start + compound.len());
            continue;
        }
        for word in letters_and_numbers(compound) {
            let word = start + word.start..start + word.end;
            if !text[word.clone()].contains(runs_together) {
                begin(word);
                continue;
            }
            for (offset, character) in text[word.clone()].grapheme_indices(true) {
                begin(word.start + offset..word.start + offset + character.len());
            }
        }
    }
    begin(text.len()..text.len());
    pieces
}

/// Each word, as it is written.
pub fn written(text: &str) -> Vec<&str> {
    let words = pieces(text).into_iter().map(|piece| piece.word);
    words.filter(|word| !folded(word).is_empty()).collect()
}

/// The word, and then its parts if it has several.
pub fn with_parts(word: &str) -> impl Iterator<Item = &str> {
    let whole = (!word.is_empty()).then_some(word);
    whole.into_iter().chain(parts(word))
}

/// Those of `camelCase` and `HTMLPage`, and those that a zero-width space parts. Most words have
/// none. A word is indexed whole as well, since whoever seeks it may type it in any case.
pub fn parts(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    if !word.chars().skip(1).any(|c| c.is_uppercase() || is_gap(c)) {
        return parts;
    }
    let mut letters: Vec<(usize, char)> = word.char_indices().collect();
    letters.retain(|(_, c)| !is_attached(*c));
    let is_lower = |place: usize| letters.get(place).is_some_and(|(_, c)| c.is_lowercase());
    let mut start = 0;
    for place in 1..letters.len() {
        let (offset, letter) = letters[place];
        // One small letter is a plural's, as in `URLs`.
        let is_hump = is_lower(place - 1) || (is_lower(place + 1) && is_lower(place + 2));
        let follows_gap = word[letters[place - 1].0..offset].contains(is_gap);
        if follows_gap || (letter.is_uppercase() && is_hump) {
            parts.push(&word[start..offset]);
            start = offset;
        }
    }
    if start > 0 {
        parts.push(&word[start..]);
    }
    parts
}

/// Unicode's rules keep `l'an`, `a_b`, `a.b` and `7B` whole. Of those, only `1.5` stays so here.
fn letters_and_numbers(compound: &str) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    let mut open = None;
    for (offset, c) in compound.char_indices() {
        let end = offset + c.len_utf8();
        let kind = if is_attached(c) {
            open
        } else if c.is_numeric() {
            Some(Kind::Number)
        } else if c.is_alphabetic() && !is_apostrophe(c) {
            Some(Kind::Letters)
        } else {
            let is_in_number = c != '_' && compound[end..].starts_with(char::is_numeric);
            open.filter(|kind| *kind == Kind::Number && is_in_number)
        };
        match words.last_mut() {
            _ if kind.is_none() => {}
            Some(word) if kind == open => word.end = end,
            _ => words.push(offset..end),
        }
        open = kind;
    }
    words
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Letters,
    Number,
}

/// Whether nothing that can be seen parts two runs of letters, in a script that spaces its words.
fn is_one_word(text: &str, first: &Range<usize>, second: &Range<usize>) -> bool {
    let has_case = |c: char| c.is_lowercase() || c.is_uppercase();
    let between = &text[first.end..second.start];
    between.starts_with(is_invisible)
        && between.chars().all(is_invisible)
        && text[first.clone()].starts_with(has_case)
        && text[second.clone()].starts_with(has_case)
}

/// It belongs to the letter before it.
fn is_attached(c: char) -> bool {
    !c.is_ascii_graphic() && (is_combining_mark(c) || is_invisible(c) || c == '·')
}

/// The zero-width space and non-joiner.
fn is_gap(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{200c}')
}

pub fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '‘' | 'ʼ' | '`' | '´')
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
