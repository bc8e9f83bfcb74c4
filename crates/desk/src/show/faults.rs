//! What went wrong, in words for a person.

use fluentcms_core::Fault;
use fluentcms_core::advice::Reader;
use maud::{Markup, html};

use super::text;

const FAULTS_SHOWN: usize = 100;

pub fn list(faults: &[Fault]) -> Markup {
    if faults.is_empty() {
        return html! {};
    }
    html! {
        div.notice.bad role="alert" {
            @for fault in faults.iter().take(FAULTS_SHOWN) {
                p { (text::message(&plain(fault))) }
            }
            @if faults.len() > FAULTS_SHOWN {
                p { "And " (faults.len() - FAULTS_SHOWN) " more." }
            }
        }
    }
}

/// Its message, with no tool, argument or flag in it.
pub fn plain(fault: &Fault) -> String {
    fault.clone().advised(Reader::Person).message
}
