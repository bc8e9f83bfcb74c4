//! The ways to "Ask the agent", and the words for requests and runs that several pages share.

use fluentcms_core::finding::Finding;
use fluentcms_core::item::ItemId;
use fluentcms_engine::{FailureCause, Request, RequestStatus, Run, RunState};
use maud::{Markup, html};
use sha2::{Digest, Sha256};

use super::{faults, text, urls};
use crate::fields::Fields;
use crate::once;

/// The name under which a button sends, packed, what a request is to be about.
pub const SUBJECT: &str = "subject";
const LABEL: &str = "Ask the agent";

/// What the form suggests. Only its name travels in an address.
#[derive(Clone, Copy)]
pub enum Wish {
    Any,
    Finding,
    Fact,
    Translation,
}

impl Wish {
    fn name(self) -> &'static str {
        match self {
            Self::Any => "",
            Self::Finding => "finding",
            Self::Fact => "fact",
            Self::Translation => "translation",
        }
    }

    pub fn named(name: &str) -> Self {
        let known = [Self::Finding, Self::Fact, Self::Translation];
        let found = known.into_iter().find(|wish| wish.name() == name);
        found.unwrap_or(Self::Any)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Any => "",
            Self::Finding => "Fix this finding, with the smallest change that keeps the meaning.",
            Self::Fact => "This fact is stale. Update it, if you can tell what it is now.",
            Self::Translation => "Bring this translation up to date.",
        }
    }
}

/// `path` and `locale` may be empty.
pub fn url(item: &ItemId, path: &str, locale: &str, wish: Wish) -> String {
    let item = item.to_string();
    let parameters = [
        ("item", item.as_str()),
        ("path", path),
        ("locale", locale),
        ("wish", wish.name()),
    ];
    urls::with("/ask", &parameters)
}

/// For a page's title. The script offers it for a passage that is selected on that page.
pub fn button(item: &ItemId, locale: &str) -> Markup {
    html! { a.button href=(url(item, "", locale, Wish::Any)) data-ask { (LABEL) } }
}

pub fn link(url: &str) -> Markup {
    html! { a.ask href=(url) { (LABEL) } }
}

pub fn draft_button(set_id: &str) -> Markup {
    html! { a.button href=(urls::with("/ask", &[("own_set", set_id)])) { (LABEL) } }
}

/// Once on a page that has a [`finding_button`].
pub fn form() -> Markup {
    html! { form #ask method="post" action="/ask" hidden { (once::mark()) } }
}

/// `own_set` is the id of the person's set that has the finding, or empty for the live site.
pub fn finding_button(finding: &Finding, own_set: &str) -> Markup {
    let mut subject = Fields::default();
    if let Some(item) = &finding.item {
        subject.insert("item", item);
        subject.insert("path", finding.path.as_deref().unwrap_or_default());
    }
    subject.insert("finding", &faults::of_finding(finding));
    subject.insert("own_set", own_set);
    subject.insert("wish", Wish::Finding.name());
    html! { " " button.link.ask form="ask" name=(SUBJECT) value=(subject.encode()) { (LABEL) } }
}

/// A part that the script loads again while it moves, and replaces once its `moment` is another.
pub fn live(id: &str, moment: &str, is_moving: bool, content: Markup) -> Markup {
    let moment = hex::encode(&Sha256::digest(moment)[..8]);
    html! { div.stack id=(id) data-live=(moment) data-moving[is_moving] { (content) } }
}

pub fn agent_of(request: &Request) -> Markup {
    match request.taken_by.as_ref().or(request.addressee.as_ref()) {
        Some(agent) => text::inline(&agent.name),
        None => html! { "any connected assistant" },
    }
}

pub fn status(request: &Request) -> Markup {
    let (tone, name) = match request.status {
        RequestStatus::Open => ("", "Waiting"),
        RequestStatus::Taken => ("info", "Under way"),
        RequestStatus::Done => ("good", "Done"),
        RequestStatus::Declined => ("bad", "Not done"),
        _ => ("", "Cancelled"),
    };
    html! { span.badge.state.(tone) { (name) } }
}

pub fn run_state(run: &Run) -> Markup {
    let tone = match run.state {
        RunState::Running => "info",
        RunState::Done => "good",
        RunState::Failed => "bad",
        _ => "",
    };
    let name = match run.cause {
        Some(FailureCause::StepLimit) => "Out of steps".to_owned(),
        Some(FailureCause::TokenLimit) => "Out of tokens".to_owned(),
        Some(FailureCause::TimeLimit) => "Out of time".to_owned(),
        Some(FailureCause::RateLimited) => "Rate limited".to_owned(),
        Some(FailureCause::Interrupted) => "Interrupted".to_owned(),
        _ => text::label(run.state.name()),
    };
    html! { span.badge.state.(tone) { (name) } }
}
