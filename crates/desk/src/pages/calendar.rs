//! A month of schedules and campaigns, in the person's own time zone.

use fluentcms_core::fault::clip;
use fluentcms_core::state::State;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ChangeSet, Planned};
use jiff::civil::{Date, Time};
use jiff::{Timestamp, ToSpan};
use maud::{Markup, html};

use crate::failure::PageResult;
use crate::show::{text, urls, widgets};
use crate::visit::Visit;
use crate::zone::Zone;

const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

/// Something that a set does on one day.
struct Happening<'a> {
    set: &'a ChangeSet,
    /// Absent for a campaign that runs all day.
    time: Option<Time>,
    word: &'static str,
    tone: &'static str,
}

pub async fn show(visit: Visit) -> PageResult {
    let today = visit.zone.local(Timestamp::now()).date();
    let first = match visit.query.get("month") {
        Some(month) => first_of(month)?,
        None => today.first_of_month(),
    };
    let planned = visit.engine.calendar(&visit.person).await?;
    let days = first.series(1.day()).take(first.days_in_month() as usize);
    let days: Vec<(Date, Vec<Happening>)> = days
        .map(|day| (day, happenings(&planned, &visit.zone, day)))
        .collect();
    let body = html! {
        (visit.zone.mark())
        div.row.spread {
            h2 { (first.strftime("%B %Y")) }
            span.quiet { "Times are in " (visit.zone.name()) "." }
        }
        @if days.iter().all(|(_, happenings)| happenings.is_empty()) {
            (nothing_planned(&planned, &visit.zone, first))
        }
        div.card.calendar {
            @for weekday in WEEKDAYS { div.weekday aria-hidden="true" { (weekday) } }
            @for _ in 0..first.weekday().to_monday_zero_offset() { div.day.idle {} }
            @for (day, happenings) in &days { (cell(*day, *day == today, happenings)) }
            @for _ in first.last_of_month().weekday().to_monday_one_offset()..7 { div.day.idle {} }
        }
    };
    let actions = html! {
        (widgets::button_link(&month_url(first.saturating_sub(1.month())), "Earlier"))
        (widgets::button_link("/calendar", "Today"))
        (widgets::button_link(&month_url(first.saturating_add(1.month())), "Later"))
    };
    Ok(visit.page("Calendar", actions, &[], body))
}

fn first_of(month: &str) -> Result<Date, Fault> {
    let first = format!("{month}-01").parse::<Date>().ok();
    let message = "Give the month as a year and a number, such as 2030-01.";
    first.ok_or_else(|| Fault::of(Code::ArgumentInvalid, message))
}

fn month_url(day: Date) -> String {
    urls::with(
        "/calendar",
        &[("month", &day.strftime("%Y-%m").to_string())],
    )
}

fn nothing_planned(planned: &[Planned], zone: &Zone, first: Date) -> Markup {
    let mut starts = planned.iter().map(|plan| zone.local(plan.start).date());
    html! {
        p.empty {
            "Nothing is planned for this month. "
            @if let Some(next) = starts.find(|start| *start > first) {
                a href=(month_url(next)) { "The next is in " (next.strftime("%B %Y")) } "."
            } @else {
                "“Publish later”, on a set that you approve, gives it a time."
            }
        }
    }
}

fn happenings<'a>(planned: &'a [Planned], zone: &Zone, day: Date) -> Vec<Happening<'a>> {
    let mut found = Vec::new();
    for Planned { set, start, .. } in planned {
        let start = zone.local(*start);
        let end = set.until().map(|end| zone.local(end));
        let mut add = |time, word, tone| {
            found.push(Happening {
                set,
                time,
                word,
                tone,
            })
        };
        if start.date() == day {
            let (word, tone) = match set.state {
                State::Published => ("Started", "good"),
                _ if set.publish_at.is_some() && end.is_some() => ("Starts", "info"),
                _ if set.publish_at.is_some() => ("Goes live", "info"),
                _ => ("Missed", "bad"),
            };
            add(Some(start.time()), word, tone);
        }
        match end {
            Some(end) if end.date() == day => add(Some(end.time()), "Ends", "warn"),
            Some(end) if start.date() < day && day < end.date() => add(None, "Runs", "runs"),
            _ => {}
        }
    }
    found.sort_by_key(|happening| happening.time);
    found
}

fn cell(day: Date, is_today: bool, happenings: &[Happening]) -> Markup {
    html! {
        div.day.idle[happenings.is_empty()].today[is_today] data-day=(day) {
            span.date {
                span.name { (day.strftime("%A")) " " }
                (day.day())
                @if is_today { span.offscreen { ", today" } }
            }
            @for Happening { set, time, word, tone } in happenings {
                a.happening.(tone) href=(urls::set(&set.id))
                    title=(text::flat(&clip(&set.rationale, 200)))
                {
                    strong {
                        @if let Some(time) = time { (time.strftime("%H:%M")) " " }
                        (word)
                    }
                    " " (text::clipped(&set.rationale, 60))
                }
            }
        }
    }
}
