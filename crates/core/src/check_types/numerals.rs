//! Numbers as people write them in prose: `19.90`, `19,90`, `1,299.00`, `1 299,00`.

use std::ops::Range;

use rust_decimal::Decimal;

use super::letters::{Letter, joins_words};

/// The zero of ASCII, and of the Arabic, Persian, Devanagari, Bengali and Thai digits.
const ZEROS: [char; 6] = ['0', '٠', '۰', '०', '০', '๐'];
/// Letters that may touch a number without making it part of a word.
const CURRENCIES: [&str; 14] = [
    "aud", "brl", "cad", "chf", "cny", "dkk", "eur", "gbp", "inr", "jpy", "kr", "nok", "sek", "usd",
];
const LONGEST: usize = 48;

/// Each whole number among `letters`, by their indices. One with spaces in it comes before its
/// parts.
pub(super) fn numerals(source: &str, letters: &[Letter]) -> Vec<Range<usize>> {
    let text = Digits { source, letters };
    let mut found = Vec::new();
    let mut next = 0;
    while let Some(start) = (next..letters.len()).find(|index| text.is_digit(*index)) {
        next = text.end_of(start, false);
        let spaced_end = text.end_of(start, true);
        if spaced_end > next && is_numeral(letters, &(start..spaced_end)) {
            found.push(start..spaced_end);
        }
        if is_numeral(letters, &(start..next)) {
            found.push(start..next);
        }
    }
    found
}

/// A text in which the digits and separators of other scripts read as ASCII's.
struct Digits<'a> {
    source: &'a str,
    letters: &'a [Letter],
}

impl Digits<'_> {
    fn at(&self, index: usize) -> char {
        self.letters
            .get(index)
            .map_or(' ', |letter| plain(letter.c))
    }

    fn is_digit(&self, index: usize) -> bool {
        self.at(index).is_ascii_digit()
    }

    /// Whether exactly three digits start here.
    fn is_group(&self, start: usize) -> bool {
        (start..start + 3).all(|index| self.is_digit(index)) && !self.is_digit(start + 3)
    }

    /// An ordinary space may as well part two numbers; a no-break or thin one does not.
    fn is_tight_space(&self, index: usize) -> bool {
        let written = self.source.get(self.letters[index].source());
        written.is_some_and(|space| !space.is_ascii())
    }

    fn end_of(&self, start: usize, takes_any_space: bool) -> usize {
        for index in start..self.letters.len() {
            let continues = match self.at(index) {
                '.' | ',' | '\'' => self.is_digit(index + 1),
                ' ' => {
                    let takes_space = takes_any_space && index - start < LONGEST;
                    self.is_group(index + 1) && (takes_space || self.is_tight_space(index))
                }
                c => c.is_ascii_digit(),
            };
            if !continues {
                return index;
            }
        }
        self.letters.len()
    }
}

fn plain(c: char) -> char {
    match c {
        '\0'..='\x7f' => c,
        '٫' => '.',
        '٬' => ',',
        _ => ascii_digit(c).unwrap_or(c),
    }
}

fn ascii_digit(c: char) -> Option<char> {
    ZEROS.into_iter().find_map(|zero| {
        let value = u32::from(c).checked_sub(zero.into())?;
        char::from_digit(value, 10)
    })
}

/// It is not too long, nor part of a word, a date or a time.
fn is_numeral(letters: &[Letter], range: &Range<usize>) -> bool {
    if range.len() > LONGEST {
        return false;
    }
    // Both lead away from the number.
    let before = nearest(letters[..range.start].iter().rev());
    let after = nearest(letters[range.end..].iter());
    let prefix: String = touching_word(&before).iter().rev().collect();
    let suffix: String = touching_word(&after).iter().collect();
    if !may_touch(&prefix) || !may_touch(&suffix) {
        return false;
    }
    let is_whole = letters[range.clone()]
        .iter()
        .all(|letter| letter.c.is_numeric());
    !(is_whole && (is_chained(&before) || is_chained(&after)))
}

/// One more than a currency's code has.
fn nearest<'a>(side: impl Iterator<Item = &'a Letter>) -> Vec<char> {
    side.take(4).map(|letter| letter.c).collect()
}

fn touching_word(side: &[char]) -> &[char] {
    let length = side.iter().take_while(|c| joins_words(**c)).count();
    &side[..length]
}

fn may_touch(word: &str) -> bool {
    word.is_empty() || CURRENCIES.contains(&word)
}

fn is_chained(side: &[char]) -> bool {
    matches!(side, ['-' | '/' | ':', next, ..] if next.is_numeric())
}

/// What a numeral may mean, with as many decimal places as it shows. `1,299` has two readings.
pub(super) fn readings(numeral: &[Letter]) -> impl Iterator<Item = Decimal> + use<> {
    let text: String = numeral.iter().map(|letter| plain(letter.c)).collect();
    [ungrouped(&text), with_fraction(&text)]
        .into_iter()
        .flatten()
        .filter_map(|digits| Decimal::from_str_exact(&digits).ok())
}

/// The digits, with the last point or comma as the decimal point, if it is the only one like it.
fn with_fraction(text: &str) -> Option<String> {
    let (whole, rest) = text.split_at(text.rfind(['.', ','])?);
    let (mark, fraction) = rest.split_at(1);
    if whole.contains(mark) {
        return None;
    }
    Some(format!("{}.{fraction}", ungrouped(whole)?))
}

/// The digits of a whole number, if it is grouped in threes, or in the Indian way.
fn ungrouped(text: &str) -> Option<String> {
    let groups: Vec<&str> = text.split(['.', ',', '\'', ' ']).collect();
    let is_regular = match groups.as_slice() {
        [first, middle @ .., last] => {
            first.len() <= 3
                && last.len() == 3
                && middle.iter().all(|group| (2..=3).contains(&group.len()))
        }
        _ => true,
    };
    (is_regular && (text == "0" || !text.starts_with('0'))).then(|| groups.concat())
}
