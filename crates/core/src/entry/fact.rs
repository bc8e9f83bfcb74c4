//! The record that stands behind one value of an entity: where it came from, and how long it holds.

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Code;
use crate::fault::{Fault, child_path, clip, quote, suggest};

const KEYS: [&str; 5] = [
    "source",
    "owner",
    "valid_from",
    "valid_until",
    "verified_at",
];
const TEXT_LIMIT: usize = 2_000;

/// Its times are dates or RFC 3339 times, kept as whichever was given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub valid_from: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub valid_until: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verified_at: Option<String>,
}

/// What a write records for the facts that it changes, unless it says otherwise.
#[derive(Clone, Default)]
pub struct Stamp {
    pub sources: Vec<String>,
    /// When the set was opened, so that a repeated write stores the same.
    pub at: Timestamp,
    pub now: Timestamp,
}

impl Stamp {
    pub(super) fn source(&self) -> Option<String> {
        if self.sources.is_empty() {
            return None;
        }
        Some(clip(&self.sources.join("; "), TEXT_LIMIT - 1))
    }
}

impl Fact {
    /// A date is valid through its last moment, in UTC.
    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.valid_until
            .as_deref()
            .and_then(end_of)
            .is_some_and(|end| end < now)
    }

    pub fn verified(&self) -> Option<Timestamp> {
        self.verified_at.as_deref().and_then(start_of)
    }

    /// Applies a client's changes to the record. A null clears a key.
    pub(super) fn amend(
        &mut self,
        given: &Map<String, Value>,
        stamp: &Stamp,
        path: &str,
        faults: &mut Vec<Fault>,
    ) {
        for (key, value) in given {
            let path = child_path(path, &clip(key, 80));
            let (slot, read) = match key.as_str() {
                "source" => (&mut self.source, text(value)),
                "owner" => (&mut self.owner, text(value)),
                "valid_from" => (&mut self.valid_from, time(value, stamp)),
                "valid_until" => (&mut self.valid_until, time(value, stamp)),
                "verified_at" => (&mut self.verified_at, past_time(value, stamp)),
                _ => {
                    let message = format!("Unknown key `{path}`. {}", suggest(key, KEYS));
                    faults.push(Fault::of(Code::ArgumentUnknown, message).at(path));
                    continue;
                }
            };
            if value.is_null() || *value == "" {
                *slot = None;
                continue;
            }
            match read {
                Ok(read) => *slot = Some(read),
                Err(wanted) => {
                    let message = format!("`{path}` must be {wanted}, not {}.", quote(value));
                    faults.push(Fault::of(Code::ArgumentInvalid, message).at(path));
                }
            }
        }
        if let Some(from) = self.valid_from.as_deref().and_then(start_of)
            && let Some(until) = self.valid_until.as_deref().and_then(end_of)
            && from > until
        {
            let path = child_path(path, "valid_until");
            let message = format!("`{path}` must not be before `valid_from`.");
            faults.push(Fault::of(Code::ArgumentInvalid, message).at(path));
        }
    }
}

fn text(value: &Value) -> Result<String, &'static str> {
    let text = value.as_str().unwrap_or_default().trim();
    if text.is_empty() || text.chars().count() > TEXT_LIMIT {
        return Err("text of up to 2,000 characters");
    }
    Ok(text.to_owned())
}

fn time(value: &Value, stamp: &Stamp) -> Result<String, &'static str> {
    let text = value.as_str().unwrap_or_default().trim();
    if text == "now" {
        return Ok(stamp.at.to_string());
    }
    if let Ok(time) = text.parse::<Timestamp>() {
        return Ok(time.to_string());
    }
    if let Some(date) = date(text) {
        return Ok(date.to_string());
    }
    Err("a date such as \"2030-01-31\", a time such as \"2030-01-31T09:00:00Z\", or \"now\"")
}

/// A day's grace allows for a writer in another time zone.
fn past_time(value: &Value, stamp: &Stamp) -> Result<String, &'static str> {
    let time = time(value, stamp)?;
    let is_ahead = start_of(&time)
        .is_some_and(|time| time.duration_since(stamp.now) > SignedDuration::from_hours(24));
    if is_ahead {
        Err("a time that has passed")
    } else {
        Ok(time)
    }
}

fn date(text: &str) -> Option<Date> {
    if text.len() != "2030-01-31".len() {
        return None;
    }
    text.parse().ok()
}

fn start_of(text: &str) -> Option<Timestamp> {
    instant(text, Time::MIN)
}

fn end_of(text: &str) -> Option<Timestamp> {
    instant(text, Time::MAX)
}

/// A time as it is, or a date at this time of day in UTC.
fn instant(text: &str, time_of_day: Time) -> Option<Timestamp> {
    if let Ok(time) = text.parse() {
        return Some(time);
    }
    let local = date(text)?.to_datetime(time_of_day);
    TimeZone::UTC.to_timestamp(local).ok()
}
