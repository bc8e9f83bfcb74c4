//! What went wrong, in words for a person.

mod paths;

use fluentcms_core::advice::Reader;
use fluentcms_core::finding::Finding;
use fluentcms_core::locale::split_path;
use fluentcms_core::{Code, Fault};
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

/// Its message, with no tool, argument, flag or path in it.
pub fn plain(fault: &Fault) -> String {
    let message = fault.clone().advised(Reader::Person).message;
    in_words(&message, fault.path.as_deref())
}

pub fn of_finding(finding: &Finding) -> String {
    let message = finding.clone().advised(Reader::Person).message;
    if finding.is(Code::ChangesRequested) {
        return message;
    }
    in_words(&message, finding.path.as_deref())
}

/// A message names its place without the locale, which it has at its start.
fn in_words(message: &str, path: Option<&str>) -> String {
    paths::in_words(message, path.map(|path| split_path(path).0).as_deref())
}
