//! The small parts that many pages share.

use fluentcms_core::item::EntryId;
use fluentcms_core::rules::Risk;
use fluentcms_core::state::State;
use fluentcms_engine::{ActorKind, ActorRef, ChangeSet};
use jiff::Timestamp;
use maud::{Markup, html};

use super::{text, urls};
use crate::fields::Fields;
use crate::once;
use crate::visit::Visit;

/// Says that something went well.
pub fn done(message: &str) -> Markup {
    html! { p.notice.good role="status" { (message) } }
}

/// Stands where there is nothing to list.
pub fn empty(advice: &str) -> Markup {
    html! { p.empty { (advice) } }
}

pub fn button_link(url: &str, label: &str) -> Markup {
    html! { a.button href=(url) { (label) } }
}

pub fn entry_link(id: &EntryId) -> Markup {
    html! { a href=(urls::entry(id)) { (text::inline(&id.to_string())) } }
}

/// The script puts it in the reader's own time zone.
pub fn time(at: Timestamp) -> Markup {
    html! { time datetime=(format!("{at:.0}")) { (at.strftime("%-d %b %Y, %H:%M UTC")) } }
}

pub fn actor(actor: &ActorRef) -> Markup {
    html! {
        (text::inline(&actor.name))
        @if actor.kind == ActorKind::Agent {
            " " span.badge { "agent" }
        }
    }
}

pub fn state(set: &ChangeSet) -> Markup {
    let is_sent_back = set.sent_back().is_some();
    let tone = match set.state {
        _ if is_sent_back => "warn",
        State::Open | State::Discarded | State::Reverted => "",
        State::AwaitingReview | State::Approved | State::ChecksRunning => "info",
        State::ChecksFailed | State::Rejected => "bad",
        State::Published => "good",
    };
    let name = match set.state {
        _ if is_sent_back => "Changes requested".to_owned(),
        State::Open if set.reopened_by().is_some() => "Reopened".to_owned(),
        State::Open => "Draft".to_owned(),
        State::Approved if set.publish_at.is_some() => "Scheduled".to_owned(),
        state => text::label(state.name()),
    };
    html! { span.badge.state.(tone) { (name) } }
}

pub fn risk(risk: &Risk) -> Markup {
    let level = risk.level.as_str();
    html! {
        span.badge.bad[level == "high"].warn[level == "medium"].good[level == "low"] {
            (text::label(level)) " risk"
        }
    }
}

/// It scrolls sideways on a narrow screen, by keyboard too.
pub fn table(name: &str, headings: &[&str], rows: Markup) -> Markup {
    table_of(name, headings, rows, false)
}

/// On a narrow screen each row stands as a block, whose cells are named by their `data-label`.
pub fn stacking_table(name: &str, headings: &[&str], rows: Markup) -> Markup {
    table_of(name, headings, rows, true)
}

fn table_of(name: &str, headings: &[&str], rows: Markup, stacks: bool) -> Markup {
    html! {
        div.card.scroll.stacking[stacks] tabindex="0" role="region" aria-label=(name) {
            table {
                thead {
                    tr {
                        @for heading in headings {
                            th scope="col" { (heading) }
                        }
                    }
                }
                tbody { (rows) }
            }
        }
    }
}

/// The `aria-sort` of a column, if the page is sorted by it.
pub fn sort_order(visit: &Visit, column: &str) -> Option<&'static str> {
    let sort = visit.query.raw("sort");
    if sort.trim_start_matches('-') != column {
        None
    } else if sort.starts_with('-') {
        Some("descending")
    } else {
        Some("ascending")
    }
}

/// Sorts by a column or, if the page is sorted so already, turns the order round.
pub fn sort_link(visit: &Visit, column: &str, label: &str) -> Markup {
    html! { a href=(sort_url(visit, column)) { (label) } }
}

pub fn sort_url(visit: &Visit, column: &str) -> String {
    let sort = if visit.query.raw("sort") == column {
        format!("-{column}")
    } else {
        column.to_owned()
    };
    visit.here(&[("sort", &sort), ("page", "")])
}

pub fn pager(visit: &Visit, parameter: &str, pages: usize) -> Markup {
    pager_to(visit, parameter, pages, "")
}

/// `fragment`, with its `#`, keeps the reader at a list that is not at the top of its page.
pub fn pager_to(visit: &Visit, parameter: &str, pages: usize, fragment: &str) -> Markup {
    if pages <= 1 {
        return html! {};
    }
    let page = visit.page_number(parameter).min(pages);
    let url = |page: usize| visit.here(&[(parameter, &page.to_string())]) + fragment;
    let key = (parameter == "page").then_some("n");
    html! {
        nav.pager aria-label=(text::label(parameter)) {
            @if page > 1 {
                a.button href=(url(page - 1)) { "Previous" }
            }
            span.quiet { "Page " (page) " of " (pages) }
            @if page < pages {
                a.button href=(url(page + 1)) data-key=[key] { "Next" }
            }
        }
    }
}

/// The way on through a list whose length is not known.
pub fn older(url: &str) -> Markup {
    html! { div.pager { (button_link(url, "Older")) } }
}

/// Links that set one parameter, of which the first is the default.
pub fn tabs(visit: &Visit, parameter: &str, options: &[(&str, &str)]) -> Markup {
    let chosen = visit.query.raw(parameter);
    html! {
        nav.tabs aria-label="Views" {
            @for (value, label) in options {
                @let url = urls::with(&visit.path, &[(parameter, value)]);
                a href=(url) aria-current=[(chosen == *value).then_some("page")] { (label) }
            }
        }
    }
}

/// A labelled input that keeps what was typed.
pub fn input(fields: &Fields, name: &str, label: &str, kind: &str, required: bool) -> Markup {
    html! {
        label.field {
            span { (label) }
            input type=(kind) name=(name) value=(fields.raw(name)) required[required] dir="auto";
        }
    }
}

/// A labelled choice among values with their labels, which keeps what was chosen.
pub fn select(fields: &Fields, name: &str, label: &str, options: &[(&str, &str)]) -> Markup {
    html! {
        label.field {
            span { (label) }
            select name=(name) {
                @for (value, label) in options { (option(value, label, fields.raw(name))) }
            }
        }
    }
}

/// The inputs that `Zone::days` reads.
pub fn days(visit: &Visit) -> Markup {
    html! {
        (visit.zone.mark())
        (input(&visit.query, "from", "From", "date", false))
        (input(&visit.query, "to", "To", "date", false))
    }
}

pub fn password(name: &str, label: &str, is_new: bool) -> Markup {
    let purpose = if is_new {
        "new-password"
    } else {
        "current-password"
    };
    html! {
        label.field {
            span { (label) }
            input type="password" name=(name) required minlength=[is_new.then_some(8)]
                autocomplete=(purpose);
        }
    }
}

pub fn checkbox(name: &str, label: &str, is_checked: bool) -> Markup {
    html! {
        label.check {
            input type="checkbox" name=(name) value="on" checked[is_checked];
            " " (label)
        }
    }
}

pub fn radio(name: &str, value: &str, label: &str, chosen: &str) -> Markup {
    html! {
        label.check {
            input type="radio" name=(name) value=(value) checked[value == chosen] required;
            " " (label)
        }
    }
}

pub fn option(value: &str, label: &str, chosen: &str) -> Markup {
    html! { option value=(value) selected[value == chosen] { (text::flat(label)) } }
}

/// A button that posts `action`, about one thing.
pub fn action(action: &str, about: &str, label: &str, question: Option<&str>) -> Markup {
    html! {
        form method="post" data-confirm=[question] {
            (once::mark())
            input type="hidden" name="about" value=(about);
            button.small name="action" value=(action) { (label) }
        }
    }
}

/// Something to copy.
pub fn secret(heading: &str, secret: &str) -> Markup {
    html! {
        div.secret {
            div.row.spread {
                strong { (text::flat(heading)) }
                button.small type="button" data-copy { "Copy" }
            }
            pre { (secret) }
        }
    }
}

pub fn dialog(id: &str, title: &str, body: Markup) -> Markup {
    html! {
        div.dialog id=(id) popover role="dialog" aria-label=(title) {
            div.row.spread {
                h2 { (title) }
                button.small type="button" popovertarget=(id) popovertargetaction="hide" { "Close" }
            }
            (body)
        }
    }
}
