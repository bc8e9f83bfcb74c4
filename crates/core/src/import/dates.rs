//! Reads dates and times as people spell them.

use jiff::Timestamp;
use jiff::civil::{Date, Time};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Dmy,
    Mdy,
    Ymd,
}

impl Order {
    /// Takes `dmy`, and so also `DD/MM/YYYY` and `%d %b %Y`.
    pub fn from_format(format: &str) -> Option<Self> {
        let mut letters: Vec<char> = format
            .to_lowercase()
            .replace("%b", "m")
            .chars()
            .filter(|c| c.is_alphabetic())
            .collect();
        letters.dedup();
        match letters.as_slice() {
            ['d', 'm', 'y', ..] => Some(Self::Dmy),
            ['m', 'd', 'y', ..] => Some(Self::Mdy),
            ['y', 'm', 'd', ..] => Some(Self::Ymd),
            _ => None,
        }
    }
}

/// What is known of the order in a column's dates.
#[derive(Clone, Copy)]
pub(super) enum Known {
    Nothing,
    Proved(Order),
    /// Only this says where a year of two digits stands.
    Stated(Order),
}

pub(super) fn settle<'a>(texts: impl Iterator<Item = &'a str>) -> Known {
    let mut proofs = texts.filter_map(|text| match both_ways(split(text).0) {
        (Some(_), None) => Some(Order::Dmy),
        (None, Some(_)) => Some(Order::Mdy),
        _ => None,
    });
    proofs
        .next()
        .filter(|first| proofs.all(|proof| proof == *first))
        .map_or(Known::Nothing, Known::Proved)
}

/// Whether a time of day follows the date; `None` if the text is no date in any order.
pub(super) fn has_time(text: &str, known: Known) -> Option<bool> {
    let (day, clock) = split(text);
    let (day_first, month_first) = both_ways(day);
    let date = day_first
        .or(month_first)
        .or_else(|| date(day, known).ok())?;
    instant(date, clock).map(|_| !clock.is_empty())
}

/// An `Err` completes a sentence about the cell.
pub(super) fn read_date(text: &str, known: Known) -> Result<Date, String> {
    let (day, clock) = split(text);
    let date = date(day, known)?;
    if time_and_offset(clock).is_some_and(|(time, _)| time == Time::midnight()) {
        return Ok(date);
    }
    Err(
        "has a time of day, which a date field would lose. Remove it, or use a date_time field."
            .to_owned(),
    )
}

/// A time that names no offset is in UTC.
pub(super) fn read_time(text: &str, known: Known) -> Result<Timestamp, String> {
    let (day, clock) = split(text);
    instant(date(day, known)?, clock)
        .ok_or_else(|| "must be a time such as 2030-01-31 09:00:00 +01:00.".to_owned())
}

/// The date, and the clock from its hour on.
fn split(text: &str) -> (&str, &str) {
    let Some(colon) = text.find(':') else {
        return (text, "");
    };
    let (day, clock) = text.split_at(
        text[..colon]
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .len(),
    );
    (day.trim_end_matches([' ', ',', 'T', 't']), clock)
}

fn both_ways(day: &str) -> (Option<Date>, Option<Date>) {
    (
        in_order(day, Order::Dmy, false),
        in_order(day, Order::Mdy, false),
    )
}

fn date(day: &str, known: Known) -> Result<Date, String> {
    if day.len() == 5 && day.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err("looks like a spreadsheet's number for a date. Format the column as dates, and save again.".into());
    }
    let date = match (known, both_ways(day)) {
        (Known::Stated(order), _) => in_order(day, order, true),
        (Known::Proved(order), _) => in_order(day, order, false),
        (_, (Some(one), Some(other))) if one != other => {
            return Err(format!(
                "is ambiguous: it is {one} with --date-format dmy and {other} with --date-format mdy. Give one of them."
            ));
        }
        (_, (one, other)) => one.or(other),
    };
    date.ok_or_else(|| {
        "must be a date such as 2030-01-31. For another order, give --date-format dmy or mdy."
            .into()
    })
}

/// A year of four digits at the start, or a month's name, overrules `order`.
fn in_order(day: &str, order: Order, takes_short_year: bool) -> Option<Date> {
    let parts: Vec<&str> = day
        .split(['-', '/', '.', ' ', ','])
        .filter(|part| !part.is_empty())
        .take(4)
        .collect();
    let [a, b, c] = parts[..] else { return None };
    let (year, month, day) = match order {
        _ if a.len() == 4 && number(a).is_some() => (a, b, c),
        _ if month_named(a).is_some() => (c, a, b),
        Order::Ymd if c.len() < 4 => (a, b, c),
        _ if month_named(b).is_some() => (c, b, a),
        Order::Dmy => (c, b, a),
        Order::Mdy => (c, a, b),
        Order::Ymd => return None,
    };
    let year = match (year.len(), number(year)?) {
        (4, year) => year,
        (2, year) if takes_short_year => year + if year < 69 { 2000 } else { 1900 },
        _ => return None,
    };
    let day = ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|ending| day.strip_suffix(ending))
        .unwrap_or(day);
    let small = |text| number(text).and_then(|number| i8::try_from(number).ok());
    Date::new(
        year,
        month_named(month).or_else(|| small(month))?,
        small(day)?,
    )
    .ok()
}

fn number(text: &str) -> Option<i16> {
    text.bytes()
        .all(|byte| byte.is_ascii_digit())
        .then(|| text.parse().ok())
        .flatten()
}

fn month_named(word: &str) -> Option<i8> {
    const MONTHS: &str =
        "january february march april may june july august september october november december";
    let starts = |month: &str| {
        month
            .get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    (word.len() >= 3)
        .then(|| MONTHS.split(' ').zip(1..).find(|(month, _)| starts(month)))
        .flatten()
        .map(|(_, n)| n)
}

fn instant(date: Date, clock: &str) -> Option<Timestamp> {
    let (time, offset) = time_and_offset(clock)?;
    format!("{date}T{time}{offset}").parse().ok()
}

fn time_and_offset(clock: &str) -> Option<(Time, String)> {
    if clock.is_empty() {
        return Some((Time::midnight(), "Z".to_owned()));
    }
    let clock = clock.to_uppercase().replace(char::is_whitespace, "");
    let (time, rest) = clock.split_at(
        clock
            .find(|c: char| !"0123456789:.".contains(c))
            .unwrap_or(clock.len()),
    );
    let (hour, minutes) = time.split_once(':')?;
    let (hour, zone) = match (
        number(hour)?,
        rest.strip_prefix("AM"),
        rest.strip_prefix("PM"),
    ) {
        (hour @ 1..=12, Some(zone), _) => (hour % 12, zone),
        (hour @ 1..=12, _, Some(zone)) => (hour % 12 + 12, zone),
        (hour, ..) => (hour, rest),
    };
    let offset = zone.trim_start_matches("UTC").trim_start_matches("GMT");
    let time = format!("{hour:02}:{minutes}").parse().ok()?;
    Some((
        time,
        if offset.is_empty() { "Z" } else { offset }.to_owned(),
    ))
}
