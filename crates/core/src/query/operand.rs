//! What a filter's operand stands for. `now` is a date or a time, and a day is all of its times.

use std::cell::Cell;

use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::key::{Key, KeyKind};
use crate::snapshot::Snapshot;

const NOW: &str = "now";
const REST_OF_DAY: SignedDuration = SignedDuration::new(24 * 60 * 60 - 1, 999_999_999);

/// The keys that count as equal to an operand. Only a day has more than one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stretch {
    pub first: Key,
    pub last: Key,
}

impl Stretch {
    fn of(key: Key) -> Self {
        Self {
            first: key.clone(),
            last: key,
        }
    }

    pub fn has(&self, key: &Key) -> bool {
        self.first <= *key && *key <= self.last
    }
}

/// Reads the operands of one query.
pub struct Operands<'a> {
    pub site: &'a Snapshot,
    now: Timestamp,
    has_read_clock: Cell<bool>,
}

impl<'a> Operands<'a> {
    pub fn new(site: &'a Snapshot, now: Timestamp) -> Self {
        Self {
            site,
            now,
            has_read_clock: Cell::new(false),
        }
    }

    pub fn has_read_clock(&self) -> bool {
        self.has_read_clock.get()
    }

    /// In keys that equal values share.
    pub fn exact(&self, kind: KeyKind, operand: &Value) -> Option<Stretch> {
        if operand == NOW && matches!(kind, KeyKind::Date | KeyKind::Time) {
            self.has_read_clock.set(true);
            let key = match kind {
                KeyKind::Time => Key::Time(self.now),
                _ => kind.exact(&Offset::UTC.to_datetime(self.now).date().to_string().into())?,
            };
            return Some(Stretch::of(key));
        }
        let mut stretch = Stretch::of(kind.exact(operand)?);
        if let Key::Time(midnight) = stretch.first
            && operand.as_str()?.parse::<Timestamp>().is_err()
        {
            stretch.last = Key::Time(midnight.checked_add(REST_OF_DAY).unwrap_or(Timestamp::MAX));
        }
        Some(stretch)
    }

    /// In keys that put values in order.
    pub fn ordered(&self, kind: KeyKind, operand: &Value) -> Option<Stretch> {
        match kind {
            KeyKind::Text => kind.ordered(self.site, operand).map(Stretch::of),
            _ => self.exact(kind, operand),
        }
    }
}
