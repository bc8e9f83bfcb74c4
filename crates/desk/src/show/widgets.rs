//! The small parts that many pages share.

use fluentcms_core::Fault;
use fluentcms_core::advice::Reader;
use fluentcms_core::state::State;
use fluentcms_engine::{ActorKind, ActorRef, ChangeSet};
use jiff::Timestamp;
use maud::{Markup, html};

use super::text;
use crate::fields::Fields;
use crate::visit::Visit;

const FAULTS_SHOWN: usize = 100;

pub fn faults(faults: &[Fault]) -> Markup {
    html! { @if !faults.is_empty() { div.notice.bad role="alert" {
        @for fault in faults.iter().take(FAULTS_SHOWN) { p { (text::message(&fault.clone().advised(Reader::Person).message)) } }
        @if faults.len() > FAULTS_SHOWN { p { "And " (faults.len() - FAULTS_SHOWN) " more." } }
    } } }
}

pub fn empty(advice: Markup) -> Markup {
    html! { p.empty { (advice) } }
}

pub fn button_link(url: &str, label: &str) -> Markup {
    html! { a.button href=(url) { (label) } }
}

/// The script puts it in the reader's own time zone.
pub fn time(at: Timestamp) -> Markup {
    html! { time datetime=(format!("{at:.0}")) { (at.strftime("%-d %b %Y, %H:%M UTC")) } }
}

pub fn actor(actor: &ActorRef) -> Markup {
    html! { (text::inline(&actor.name)) @if actor.kind == ActorKind::Agent { " " span.badge { "agent" } } }
}

pub fn state(set: &ChangeSet) -> Markup {
    let (tone, name) = match set.state {
        State::Open => ("", "Draft".to_owned()),
        State::Approved if set.publish_at.is_some() => ("info", "Scheduled".to_owned()),
        State::AwaitingReview | State::Approved | State::ChecksRunning => {
            ("info", text::label(set.state.name()))
        }
        State::ChecksFailed | State::Rejected => ("bad", text::label(set.state.name())),
        State::Published => ("good", "Published".to_owned()),
        State::Discarded | State::Reverted => ("", text::label(set.state.name())),
    };
    html! { span.badge.state.(tone) { (name) } }
}

pub fn risk(set: &ChangeSet) -> Markup {
    html! { @if let Some(risk) = &set.risk {
        span.badge.bad[risk.level == "high"].warn[risk.level == "medium"].good[risk.level == "low"] { (text::label(&risk.level)) " risk" }
    } }
}

/// It scrolls sideways on a narrow screen, by keyboard too.
pub fn table(name: &str, headings: &[&str], rows: Markup) -> Markup {
    html! { div.card.scroll tabindex="0" role="region" aria-label=(name) { table {
        thead { tr { @for heading in headings { th scope="col" { (heading) } } } }
        tbody { (rows) }
    } } }
}

pub fn pager(visit: &Visit, parameter: &str, pages: usize) -> Markup {
    let page = visit
        .query
        .number(parameter)
        .unwrap_or(1)
        .clamp(1, pages.max(1));
    let to = |page: usize| visit.here(&[(parameter, &page.to_string())]);
    html! { @if pages > 1 { nav.pager aria-label=(text::label(parameter)) {
        @if page > 1 { a.button href=(to(page - 1)) { "Previous" } }
        span.quiet { "Page " (page) " of " (pages) }
        @if page < pages { a.button href=(to(page + 1)) data-key=[(parameter == "page").then_some("n")] { "Next" } }
    } } }
}

/// Links that set one parameter, of which the first is the default.
pub fn tabs(visit: &Visit, parameter: &str, options: &[(&str, &str)]) -> Markup {
    html! { nav.tabs aria-label="Views" { @for (value, label) in options {
        a href=(super::urls::with(&visit.path, &[(parameter, value)])) aria-current=[(visit.query.raw(parameter) == *value).then_some("page")] { (label) }
    } } }
}

/// A labelled input that keeps what was typed.
pub fn input(fields: &Fields, name: &str, label: &str, kind: &str, required: bool) -> Markup {
    html! { label.field { span { (label) } input type=(kind) name=(name) value=(fields.raw(name)) required[required] dir="auto"; } }
}

pub fn password(name: &str, label: &str, is_new: bool) -> Markup {
    let purpose = if is_new {
        "new-password"
    } else {
        "current-password"
    };
    html! { label.field { span { (label) } input type="password" name=(name) required minlength=[is_new.then_some(8)] autocomplete=(purpose); } }
}

pub fn checkbox(name: &str, label: &str, is_checked: bool) -> Markup {
    html! { label.check { input type="checkbox" name=(name) value="on" checked[is_checked]; " " (label) } }
}

pub fn options<'a>(choices: impl IntoIterator<Item = (&'a str, String)>, chosen: &str) -> Markup {
    html! { @for (value, label) in choices { option value=(value) selected[value == chosen] { (text::flat(&label)) } } }
}

/// A button that posts `action`, about one thing.
pub fn action(action: &str, about: &str, label: &str, question: Option<&str>) -> Markup {
    html! { form method="post" data-confirm=[question] {
        input type="hidden" name="about" value=(about);
        button.small name="action" value=(action) { (label) }
    } }
}

/// Something that is shown once, ready to copy.
pub fn secret(heading: &str, secret: &str) -> Markup {
    html! { div.secret { div.row.spread { strong { (text::flat(heading)) } button.small type="button" data-copy { "Copy" } } pre { (secret) } } }
}

pub fn dialog(id: &str, title: &str, body: Markup) -> Markup {
    html! { div.dialog id=(id) popover role="dialog" aria-label=(title) {
        div.row.spread { h2 { (title) } button.small type="button" popovertarget=(id) popovertargetaction="hide" { "Close" } }
        (body)
    } }
}
