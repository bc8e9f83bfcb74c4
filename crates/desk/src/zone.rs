//! The time zone in which a person reads and types times. The script names it in a cookie.

use fluentcms_core::{Code, Fault};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use maud::{Markup, html};

use crate::fields::Fields;

#[derive(Clone)]
pub struct Zone(TimeZone);

impl Zone {
    /// UTC, if the name is unknown.
    pub fn named(name: &str) -> Self {
        Self(TimeZone::get(name).unwrap_or(TimeZone::UTC))
    }

    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    /// Belongs in every form with a time, which is then read in the zone that the form named.
    pub fn mark(&self) -> Markup {
        html! { input type="hidden" name="zone" value=(self.name()); }
    }

    /// As a `datetime-local` input holds it, and sends it back: in its shortest form.
    pub fn typed(&self, at: Timestamp) -> String {
        let precise = format!("{:.3}", self.0.to_datetime(at));
        let seconds = precise.trim_end_matches('0').trim_end_matches('.');
        seconds.strip_suffix(":00").unwrap_or(seconds).to_owned()
    }

    /// A time that the clocks skip or repeat is read by the offset from before they changed.
    pub fn read(&self, typed: &str) -> Option<Timestamp> {
        let time: DateTime = typed.trim().parse().ok()?;
        self.0.to_timestamp(time).ok()
    }

    /// `read`, for an input that showed a time. Left alone, it stays that time, though the clocks
    /// repeat its hour.
    pub fn read_over(&self, typed: &str, shown: Option<Timestamp>) -> Option<Timestamp> {
        let read = self.read(typed)?;
        let unchanged = shown.filter(|shown| self.read(&self.typed(*shown)) == Some(read));
        Some(unchanged.unwrap_or(read))
    }

    pub fn local(&self, at: Timestamp) -> DateTime {
        self.0.to_datetime(at)
    }

    /// As a `date` input holds it.
    pub fn day_of(&self, at: Timestamp) -> String {
        self.0.to_datetime(at).date().to_string()
    }

    /// From the start of the day `from` to the end of the day `to`. Either may be left empty.
    pub fn days(&self, query: &Fields) -> Result<[Option<Timestamp>; 2], Fault> {
        let from = self.start_of_day(query.raw("from"));
        let until = self.end_of_day(query.raw("to"));
        if query.has("from") != from.is_some() || query.has("to") != until.is_some() {
            let message = "Give each day as a date, such as 2030-01-31.";
            return Err(Fault::of(Code::ArgumentInvalid, message));
        }
        if until.is_some() && from >= until {
            let message = "“From” is later than “To”. Swap them.";
            return Err(Fault::of(Code::ArgumentInvalid, message));
        }
        Ok([from, until])
    }

    pub fn start_of_day(&self, typed: &str) -> Option<Timestamp> {
        let day: Date = typed.trim().parse().ok()?;
        self.0.to_timestamp(day.into()).ok()
    }

    /// The first moment of the next day.
    pub fn end_of_day(&self, typed: &str) -> Option<Timestamp> {
        let day: Date = typed.trim().parse().ok()?;
        self.0.to_timestamp(day.tomorrow().ok()?.into()).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::Zone;

    #[test]
    fn a_time_in_a_repeated_hour_stays_as_it_is_unless_it_is_changed() {
        let zone = Zone::named("Europe/Berlin");
        let second = "2030-10-27T01:30:00Z".parse().ok();
        assert_eq!(zone.read_over("2030-10-27T02:30", second), second);
        let changed = zone.read_over("2030-10-27T02:45", second);
        assert_eq!(changed, "2030-10-27T00:45:00Z".parse().ok());
    }

    #[test]
    fn a_time_is_shown_as_a_browser_sends_it_back() {
        let zone = Zone::named("Asia/Kolkata");
        for (at, typed) in [
            ("2030-01-31T04:30:00Z", "2030-01-31T10:00"),
            ("2030-01-31T04:30:10Z", "2030-01-31T10:00:10"),
            ("2030-01-31T04:30:00.25Z", "2030-01-31T10:00:00.25"),
        ] {
            let at = at.parse().unwrap();
            assert_eq!(zone.typed(at), typed);
            assert_eq!(zone.read(typed), Some(at));
        }
    }
}
