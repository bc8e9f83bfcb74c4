//! What a page says of the form that led to it.
//!
//! Only a key travels in an address, so that a link cannot put words on a page.

use maud::{Markup, html};

use super::widgets;

pub fn named(key: &str) -> Markup {
    if let Some(message) = success(key) {
        return widgets::done(message);
    }
    html! {
        @if let Some(message) = hindrance(key) { p.notice.warn role="status" { (message) } }
    }
}

fn success(key: &str) -> Option<&'static str> {
    Some(match key {
        "saved" => "Saved.",
        "drafted" => "Saved to your draft.",
        "published" => "Published.",
        "unchanged" => "Nothing was changed.",
        "handed-over" => "It is handed over, and you stay one of its authors.",
        "disconnected" => "That connection has ended.",
        "approved" => "Your approval is counted.",
        "commented" => "Your comment is posted.",
        "sent-back" => "It is sent back, with the threads that are open.",
        "left-out" => "That is out of the set.",
        "split" => "Those items are sent back as a set of their own. This is the rest.",
        "password" => "Your password is changed, and your other sessions have ended.",
        _ => return None,
    })
}

fn hindrance(key: &str) -> Option<&'static str> {
    Some(match key {
        "blocked" => "It is saved, and stays a draft: the checks found something to mend first.",
        "draft-changed" => {
            "It is saved, and stays a draft: the draft has changed since that page was loaded. \
             Read it, then send it on."
        }
        "approved-already" => "Others have approved it meanwhile, so yours was not needed.",
        "set-changed" => "That is done. The set has changed meanwhile: read it as it is now.",
        "commented-on-changed" => {
            "Your comment is posted. The set has changed meanwhile: read it as it is now."
        }
        "thread-grew" => "That thread has a new reply, so it is still open. Read it first.",
        "thread-moved" => "That thread is no longer on this set, so nothing was done.",
        "not-sent" => "It is saved, but could not be sent on. This page shows where it stands.",
        "needs-others" => "It is submitted, and not live: your approval alone is not enough.",
        _ => return None,
    })
}
