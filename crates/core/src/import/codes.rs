//! Digits that name something rather than count it.

use super::names::snake_case;

/// In a column's name.
const WORDS: [&str; 10] = [
    "sku", "ean", "upc", "gtin", "isbn", "barcode", "zip", "postcode", "phone", "version",
];

/// At the end of a name. Such a column may count things too, so it is only held to its digits.
const ENDINGS: [&str; 7] = ["code", "id", "no", "nr", "number", "ref", "serial"];

/// Completes a sentence about the cell.
pub(super) const MANGLED: &str = "is a long code that a spreadsheet has shortened, so its digits \
                                  are lost. Format the column as text, and enter or export them \
                                  again.";

pub(super) fn are_named_by(field: &str) -> bool {
    let name = snake_case(field);
    let mut words = name.split('_');
    words.any(|word| WORDS.contains(&word.trim_end_matches(|c: char| c.is_ascii_digit())))
}

/// Whether the cell of that field is a code that has lost its digits.
pub(super) fn is_mangled_in(field: &str, text: &str) -> bool {
    if !is_mangled(text) {
        return false;
    }
    let name = snake_case(field);
    let last_word = name.rsplit('_').next().unwrap_or_default();
    are_named_by(field) || ENDINGS.contains(&last_word)
}

/// Such as `4.00638E+12`.
pub(super) fn is_mangled(text: &str) -> bool {
    let Some((significand, exponent)) = text.split_once("E+").or_else(|| text.split_once("e+"))
    else {
        return false;
    };
    let (whole, fraction) = significand
        .split_once(['.', ','])
        .unwrap_or((significand, ""));
    let mut digits = whole
        .bytes()
        .chain(fraction.bytes())
        .chain(exponent.bytes());
    whole.len() == 1 && exponent.len() == 2 && digits.all(|byte| byte.is_ascii_digit())
}
