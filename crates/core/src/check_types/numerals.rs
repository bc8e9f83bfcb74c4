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

/// Each whole number among `letters`, by their indices. One with spaces in it comes before its parts.
pub(super) fn numerals(source: &str, letters: &[Letter]) -> Vec<Range<usize>> {
    let at = |index: usize| letters.get(index).map_or(' ', |letter| plain(letter.c));
    let is_group = |start: usize| {
        (start..start + 3).all(|index| at(index).is_ascii_digit())
            && !at(start + 3).is_ascii_digit()
    };
    // An ordinary space may as well part two numbers; a no-break or thin one does not.
    let is_tight = |index: usize| {
        letters
            .get(index)
            .and_then(|letter| source.get(letter.source()))
            .is_some_and(|space| !space.is_ascii())
    };
    let end_of = |start: usize, takes_any_space: bool| {
        let continues = |index: &usize| match at(*index) {
            '.' | ',' | '\'' => at(index + 1).is_ascii_digit(),
            ' ' => {
                is_group(index + 1)
                    && (is_tight(*index) || (takes_any_space && index - start < LONGEST))
            }
            c => c.is_ascii_digit(),
        };
        (start..letters.len())
            .find(|index| !continues(index))
            .unwrap_or(letters.len())
    };
    let (mut found, mut next) = (Vec::new(), 0);
    while let Some(start) = (next..letters.len()).find(|index| at(*index).is_ascii_digit()) {
        next = end_of(start, false);
        let spaced = Some(end_of(start, true)).filter(|end| *end > next);
        let ranges = spaced.into_iter().chain([next]).map(|end| start..end);
        found.extend(ranges.filter(|range| range.len() <= LONGEST && stands_alone(letters, range)));
    }
    found
}

fn plain(c: char) -> char {
    let digit = || {
        ZEROS
            .iter()
            .find_map(|zero| char::from_digit((c as u32).checked_sub(*zero as u32)?, 10))
    };
    match c {
        _ if c.is_ascii() => c,
        '٫' => '.',
        '٬' => ',',
        _ => digit().unwrap_or(c),
    }
}

/// It is not part of a word, nor of a date or a time.
fn stands_alone(letters: &[Letter], range: &Range<usize>) -> bool {
    let before: Vec<char> = letters[..range.start]
        .iter()
        .rev()
        .take(4)
        .map(|letter| letter.c)
        .collect();
    let after: Vec<char> = letters[range.end..]
        .iter()
        .take(4)
        .map(|letter| letter.c)
        .collect();
    let touching = |side: &[char]| {
        side.iter()
            .copied()
            .take_while(|c| joins_words(*c))
            .collect::<String>()
    };
    let words = [touching(&before).chars().rev().collect(), touching(&after)];
    let is_whole = letters[range.clone()]
        .iter()
        .all(|letter| letter.c.is_numeric());
    let is_chained =
        |side: &[char]| matches!(side, ['-' | '/' | ':', next, ..] if next.is_numeric());
    words
        .iter()
        .all(|word| word.is_empty() || CURRENCIES.contains(&word.as_str()))
        && !(is_whole && (is_chained(&before) || is_chained(&after)))
}

/// What a numeral may mean, with as many decimal places as it shows. `1,299` has two readings.
pub(super) fn readings(numeral: &[Letter]) -> impl Iterator<Item = Decimal> + use<> {
    let text: String = numeral.iter().map(|letter| plain(letter.c)).collect();
    let fractional = text.rfind(['.', ',']).and_then(|point| {
        let (whole, fraction) = (&text[..point], &text[point + 1..]);
        let whole = ungrouped(whole).filter(|_| !whole.contains(&text[point..=point]))?;
        Some(format!("{whole}.{fraction}"))
    });
    ungrouped(&text)
        .into_iter()
        .chain(fractional)
        .filter_map(|digits| Decimal::from_str_exact(&digits).ok())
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
