//! Reads dates and times as people spell them.

use jiff::Timestamp;
use jiff::civil::{Date, Time, Weekday};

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

pub(super) fn settle(texts: impl Iterator<Item = impl AsRef<str>>) -> Known {
    let mut proofs = texts.filter_map(|text| match both_ways(&split(text.as_ref()).0) {
        (Some(_), None) => Some(Order::Dmy),
        (None, Some(_)) => Some(Order::Mdy),
        _ => None,
    });
    match proofs.next() {
        Some(first) if proofs.all(|proof| proof == first) => Known::Proved(first),
        _ => Known::Nothing,
    }
}

/// Whether a time of day follows the date; `None` if the text is no date in any order.
pub(super) fn has_time(text: &str, known: Known) -> Option<bool> {
    let (day, clock) = split(text);
    let (day_first, month_first) = both_ways(&day);
    let date = day_first
        .or(month_first)
        .or_else(|| date(&day, known).ok())?;
    instant(date, clock)?;
    Some(!clock.is_empty())
}

/// An `Err` completes a sentence about the cell.
pub(super) fn read_date(text: &str, known: Known) -> Result<Date, String> {
    let (day, clock) = split(text);
    let date = date(&day, known)?;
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
    instant(date(&day, known)?, clock)
        .ok_or_else(|| "must be a time such as 2030-01-31 09:00:00 +01:00.".to_owned())
}

/// The date, and the clock from its hour on.
fn split(text: &str) -> (String, &str) {
    // JavaScript ends with the zone's name in brackets, after its offset.
    let text = match text.rsplit_once(" (") {
        Some((before, name)) if name.ends_with(')') && has_offset(before) => before,
        _ => text,
    };
    let Some(colon) = text.find(':') else {
        return (text.to_owned(), "");
    };
    let before_hour = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    let (day, clock) = text.split_at(before_hour.len());
    let day = day
        .strip_suffix('T')
        .or(day.strip_suffix('t'))
        .unwrap_or(day);
    let day = day.trim_end_matches([' ', ',']);
    let day = day.strip_suffix(" at").unwrap_or(day);
    // C's `asctime` writes the year last.
    match clock.rsplit_once(' ') {
        Some((clock, year)) if is_year(year) => (format!("{day} {year}"), clock),
        _ => (day.to_owned(), clock),
    }
}

fn has_offset(text: &str) -> bool {
    text.rsplit(' ').next().is_some_and(|zone| {
        let zone = zone.trim_start_matches("GMT").trim_start_matches("UTC");
        zone.starts_with(['+', '-'])
    })
}

fn is_year(word: &str) -> bool {
    word.len() == 4 && number(word).is_some()
}

fn words(day: &str) -> impl Iterator<Item = &str> {
    day.split(['-', '/', '.', ' ', ','])
        .filter(|word| !word.is_empty())
}

fn both_ways(day: &str) -> (Option<Date>, Option<Date>) {
    (
        in_order(day, Order::Dmy, false),
        in_order(day, Order::Mdy, false),
    )
}

fn date(day: &str, known: Known) -> Result<Date, String> {
    if day.len() == 5 && day.bytes().all(|byte| byte.is_ascii_digit()) {
        let problem = "looks like a spreadsheet's number for a date. Format the column as dates, \
                       and save again.";
        return Err(problem.to_owned());
    }
    let date = match known {
        Known::Stated(order) => in_order(day, order, true),
        Known::Proved(order) => in_order(day, order, false),
        Known::Nothing => in_any_order(day)?,
    };
    let problem =
        "must be a date such as 2030-01-31. For another order, give --date-format dmy or mdy.";
    let date = date.ok_or_else(|| problem.to_owned())?;
    if words(day)
        .filter_map(weekday_named)
        .any(|named| named != date.weekday())
    {
        let weekday = date.strftime("%A");
        return Err(format!(
            "names another weekday than {date} has, which is a {weekday}. Correct one of them."
        ));
    }
    Ok(date)
}

fn in_any_order(day: &str) -> Result<Option<Date>, String> {
    match both_ways(day) {
        (Some(one), Some(other)) if one != other => Err(format!(
            "is ambiguous: it is {one} with --date-format dmy and {other} with --date-format mdy. \
             Give one of them."
        )),
        (one, other) => Ok(one.or(other)),
    }
}

fn in_order(text: &str, order: Order, takes_short_year: bool) -> Option<Date> {
    let parts: Vec<&str> = words(text)
        .filter(|word| weekday_named(word).is_none())
        .take(4)
        .collect();
    let [a, b, c] = parts[..] else { return None };
    let (year, month, day) = match order_shown([a, b, c], order)? {
        Order::Ymd => (a, b, c),
        Order::Dmy => (c, b, a),
        Order::Mdy => (c, a, b),
    };
    let year = match year.len() {
        4 => number(year)?,
        2 if takes_short_year => in_nearest_century(number(year)?),
        _ => return None,
    };
    let month = month_named(month).or_else(|| small_number(month))?;
    Date::new(year, month, small_number(without_ordinal(day))?).ok()
}

/// A year of four digits at the start, or a month's name, overrules the order that is `expected`.
fn order_shown([first, second, third]: [&str; 3], expected: Order) -> Option<Order> {
    if is_year(first) {
        Some(Order::Ymd)
    } else if month_named(first).is_some() {
        Some(Order::Mdy)
    } else if expected == Order::Ymd && third.len() < 4 {
        Some(Order::Ymd)
    } else if month_named(second).is_some() {
        Some(Order::Dmy)
    } else {
        (expected != Order::Ymd).then_some(expected)
    }
}

/// From 1969 to 2068.
fn in_nearest_century(year: i16) -> i16 {
    if year < 69 { 2000 + year } else { 1900 + year }
}

fn without_ordinal(day: &str) -> &str {
    ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|ending| day.strip_suffix(ending))
        .unwrap_or(day)
}

fn number(text: &str) -> Option<i16> {
    if !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    text.parse().ok()
}

fn small_number(text: &str) -> Option<i8> {
    number(text)?.try_into().ok()
}

fn month_named(word: &str) -> Option<i8> {
    const MONTHS: &str =
        "january february march april may june july august september october november december";
    place_among(MONTHS, word)
}

fn weekday_named(word: &str) -> Option<Weekday> {
    const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
    Weekday::from_monday_one_offset(place_among(WEEKDAYS, word)?).ok()
}

/// From 1, of the name that starts with this word of three letters or more.
fn place_among(names: &str, word: &str) -> Option<i8> {
    if word.len() < 3 {
        return None;
    }
    let index = names.split(' ').position(|name| {
        name.get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
    })?;
    Some(index as i8 + 1)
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
    let time_end = clock.find(|c: char| !"0123456789:.".contains(c));
    let (time, rest) = clock.split_at(time_end.unwrap_or(clock.len()));
    let (hour, minutes) = time.split_once(':')?;
    let (hour, zone) = hour_of_day(number(hour)?, rest);
    let time = format!("{hour:02}:{minutes}").parse().ok()?;
    Some((time, offset(zone)))
}

/// Of a zone such as `+0100`, `GMT+1` or `UTC`.
fn offset(zone: &str) -> String {
    let zone = zone.trim_start_matches("UTC").trim_start_matches("GMT");
    let zone = zone.trim_end_matches("UTC");
    match zone.as_bytes() {
        [] => "Z".to_owned(),
        [sign @ (b'+' | b'-'), hour] => format!("{}0{}", char::from(*sign), char::from(*hour)),
        _ => zone.to_owned(),
    }
}

/// The hour out of 24, and what follows any AM or PM at the start of `rest`.
fn hour_of_day(hour: i16, rest: &str) -> (i16, &str) {
    if (1..=12).contains(&hour) {
        if let Some(zone) = rest.strip_prefix("AM") {
            return (hour % 12, zone);
        }
        if let Some(zone) = rest.strip_prefix("PM") {
            return (hour % 12 + 12, zone);
        }
    }
    (hour, rest)
}
