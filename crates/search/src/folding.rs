//! One form for all the ways in which a word is typed: without case, accents or invisible marks.

use fluentcms_core::check_types::is_invisible;
use unicode_normalization::UnicodeNormalization;

/// In characters. The rest of a word does not count.
pub const LONGEST: usize = 60;

pub fn folded(word: &str) -> String {
    if word.is_ascii() && !word.contains(is_invisible) {
        return word[..word.len().min(LONGEST)].to_ascii_lowercase();
    }
    let bare = word.nfkd().filter(|c| !is_optional(*c));
    // The way through upper case makes `ß` equal `ss`, `ı` equal `i`, and `ς` equal `σ`.
    let upper = bare
        .flat_map(char::to_lowercase)
        .flat_map(char::to_uppercase);
    let mut folded = String::with_capacity(word.len());
    for letter in upper.flat_map(char::to_lowercase).take(LONGEST) {
        match plain_spelling(letter) {
            Some(plain) => folded += plain,
            None => folded.push(letter),
        }
    }
    if let Some((end, _)) = folded.char_indices().nth(LONGEST) {
        folded.truncate(end);
    }
    folded
}

/// Accents, the vowel marks of Hebrew and Arabic, Catalan's middle dot, and what is not seen.
fn is_optional(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{65f}' | '·')
        || c.is_whitespace()
        || is_invisible(c)
}

/// For the letters that Unicode does not take apart: what is typed on a keyboard that lacks them.
fn plain_spelling(letter: char) -> Option<&'static str> {
    Some(match letter {
        'æ' => "ae",
        'ɓ' | 'ƀ' => "b",
        'đ' | 'ð' | 'ɖ' | 'ɗ' => "d",
        'ə' | 'ǝ' | 'ɛ' => "e",
        'ƒ' => "f",
        'ǥ' => "g",
        'ħ' => "h",
        'ɨ' => "i",
        'ƙ' => "k",
        'ł' => "l",
        'ŋ' | 'ɲ' => "n",
        'ø' | 'ɔ' => "o",
        'œ' => "oe",
        'ĸ' => "q",
        'ŧ' => "t",
        'þ' => "th",
        'ʉ' => "u",
        'ƴ' => "y",
        'ƶ' | 'ʒ' => "z",
        'ґ' => "г",
        '’' => "'",
        _ => return None,
    })
}
