//! The time zone in which a person reads and types times. The script names it in a cookie.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use maud::{Markup, html};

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
