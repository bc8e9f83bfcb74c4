//! Reads numbers as people spell them.

use rust_decimal::Decimal;

const NOT_A_NUMBER: &str = "must be a number such as -12.50: up to 28 digits 0-9, with no unit or \
                            brackets.";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Point,
    Comma,
}

impl Mark {
    /// The digits before it, and those after it.
    fn split(self, digits: &str) -> (&str, &str) {
        let mark = match self {
            Self::Point => '.',
            Self::Comma => ',',
        };
        digits.split_once(mark).unwrap_or((digits, ""))
    }

    /// What then parts the thousands.
    fn grouping(self) -> char {
        match self {
            Self::Point => ',',
            Self::Comma => '.',
        }
    }
}

/// The mark that a column's numbers prove, if they prove one and not the other.
pub(super) fn settle(texts: impl Iterator<Item = impl AsRef<str>>) -> Option<Mark> {
    let mut proofs = texts
        .filter(|text| text.as_ref().contains(['.', ',']))
        .filter_map(|text| proved_by(text.as_ref()));
    let first = proofs.next()?;
    proofs.all(|proof| proof == first).then_some(first)
}

fn proved_by(text: &str) -> Option<Mark> {
    match both_ways(text) {
        (Some(_), None) => Some(Mark::Point),
        (None, Some(_)) => Some(Mark::Comma),
        _ => None,
    }
}

fn both_ways(text: &str) -> (Option<Decimal>, Option<Decimal>) {
    (with_mark(text, Mark::Point), with_mark(text, Mark::Comma))
}

pub(super) fn is_number(text: &str) -> bool {
    with_mark(text, Mark::Point)
        .or_else(|| with_mark(text, Mark::Comma))
        .is_some()
}

/// An `Err` completes a sentence about the cell.
pub(super) fn read(text: &str, mark: Option<Mark>) -> Result<Decimal, String> {
    let Some(mark) = mark else {
        return with_either_mark(text);
    };
    if let Some(number) = with_mark(text, mark) {
        return Ok(number);
    }
    if !is_number(text) {
        return Err(NOT_A_NUMBER.to_owned());
    }
    let name = match mark {
        Mark::Point => "point",
        Mark::Comma => "comma",
    };
    Err(format!(
        "is not a number with a decimal {name}. Correct it, or check --decimal."
    ))
}

fn with_either_mark(text: &str) -> Result<Decimal, String> {
    match both_ways(text) {
        (Some(point), Some(comma)) if point != comma => Err(format!(
            "is ambiguous: it is {} with --decimal '.' and {} with --decimal ','. Give one of \
             them.",
            point.normalize(),
            comma.normalize()
        )),
        (Some(number), _) | (None, Some(number)) => Ok(number),
        (None, None) => Err(NOT_A_NUMBER.to_owned()),
    }
}

pub(super) fn with_mark(text: &str, mark: Mark) -> Option<Decimal> {
    if text.len() > 80 {
        return None;
    }
    let (sign, unsigned) = split_sign(text);
    let Some((digits, exponent)) = unsigned.split_once(['e', 'E']) else {
        let (whole, fraction) = mark.split(unsigned);
        return from_parts(sign, &ungrouped(whole, mark.grouping())?, fraction);
    };
    let (whole, fraction) = mark.split(digits);
    let significand = from_parts(sign, whole, fraction)?.normalize();
    let exponent: i8 = exponent.parse().ok()?;
    let number = Decimal::from_scientific(&format!("{significand}e{exponent}")).ok()?;
    Some(number.normalize())
}

fn split_sign(text: &str) -> (&str, &str) {
    match text.strip_prefix(['-', '−']) {
        Some(unsigned) => ("-", unsigned),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    }
}

fn from_parts(sign: &str, whole: &str, fraction: &str) -> Option<Decimal> {
    if !is_digits(whole) || !is_digits(fraction) || (whole.is_empty() && fraction.is_empty()) {
        return None;
    }
    let point = if fraction.is_empty() { "" } else { "." };
    Decimal::from_str_exact(&format!("{sign}0{whole}{point}{fraction}")).ok()
}

pub(super) fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Removes thousands separators where they stand as such: `1,234,567`, or India's `12,34,567`.
fn ungrouped(whole: &str, grouping: char) -> Option<String> {
    let Some(separator) = whole.chars().find(|c| !c.is_ascii_digit()) else {
        return Some(whole.to_owned());
    };
    let groups: Vec<&str> = whole.split(separator).collect();
    let [first, middle @ .., last] = groups.as_slice() else {
        return None;
    };
    let all_of = |length| middle.iter().all(|group| group.len() == length);
    let is_grouped = [grouping, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’']
        .contains(&separator)
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && (all_of(3) || (separator == ',' && first.len() < 3 && all_of(2)));
    is_grouped.then(|| groups.concat())
}
