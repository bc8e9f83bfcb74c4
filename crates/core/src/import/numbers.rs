//! Reads numbers as people spell them.

use rust_decimal::Decimal;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Point,
    Comma,
}

/// The mark that a column's numbers prove, if they prove one and not the other.
pub(super) fn settle<'a>(texts: impl Iterator<Item = &'a str>) -> Option<Mark> {
    let mut proofs = texts
        .filter(|text| text.contains(['.', ',']))
        .filter_map(
            |text| match (with_mark(text, Mark::Point), with_mark(text, Mark::Comma)) {
                (Some(_), None) => Some(Mark::Point),
                (None, Some(_)) => Some(Mark::Comma),
                _ => None,
            },
        );
    proofs
        .next()
        .filter(|first| proofs.all(|proof| proof == *first))
}

pub(super) fn is_number(text: &str) -> bool {
    with_mark(text, Mark::Point)
        .or_else(|| with_mark(text, Mark::Comma))
        .is_some()
}

/// An `Err` completes a sentence about the cell.
pub(super) fn read(text: &str, mark: Option<Mark>) -> Result<Decimal, String> {
    let not_a_number = || {
        "must be a number such as -12.50: up to 28 digits 0-9, with no unit, currency sign or brackets.".to_owned()
    };
    match mark {
        Some(mark) => with_mark(text, mark).ok_or_else(|| match (is_number(text), mark) {
            (true, Mark::Point) => {
                "is not a number with a decimal point. Correct it, or check --decimal.".to_owned()
            }
            (true, Mark::Comma) => {
                "is not a number with a decimal comma. Correct it, or check --decimal.".to_owned()
            }
            (false, _) => not_a_number(),
        }),
        None => match (with_mark(text, Mark::Point), with_mark(text, Mark::Comma)) {
            (Some(point), Some(comma)) if point != comma => Err(format!(
                "is ambiguous: it is {point} with --decimal '.' and {comma} with --decimal ','. Give one of them.",
                point = point.normalize(),
                comma = comma.normalize()
            )),
            (point, comma) => point.or(comma).ok_or_else(not_a_number),
        },
    }
}

pub(super) fn with_mark(text: &str, mark: Mark) -> Option<Decimal> {
    if text.len() > 80 {
        return None;
    }
    let (decimal, grouping) = if mark == Mark::Point {
        ('.', ',')
    } else {
        (',', '.')
    };
    let (sign, unsigned) = match text.strip_prefix(['-', '−']) {
        Some(unsigned) => ("-", unsigned),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (digits, exponent) = unsigned
        .split_once(['e', 'E'])
        .map_or((unsigned, None), |(d, e)| (d, Some(e)));
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let whole = if exponent.is_some() {
        whole.to_owned()
    } else {
        ungrouped(whole, grouping)?
    };
    if !is_digits(&whole) || !is_digits(fraction) || whole.len() + fraction.len() == 0 {
        return None;
    }
    let plain = format!(
        "{sign}0{whole}{}{fraction}",
        if fraction.is_empty() { "" } else { "." }
    );
    let exact = Decimal::from_str_exact(&plain).ok()?;
    match exponent {
        Some(exponent) => {
            let exponent = exponent.parse::<i8>().ok()?;
            Decimal::from_scientific(&format!("{}e{exponent}", exact.normalize()))
                .ok()
                .map(|n| n.normalize())
        }
        None => Some(exact),
    }
}

fn is_digits(text: &str) -> bool {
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
