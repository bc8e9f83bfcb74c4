//! What went wrong, in words for a person.

mod paths;

use fluentcms_core::advice::Reader;
use fluentcms_core::finding::Finding;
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
                p { (text::message(&told(fault))) }
            }
            @if faults.len() > FAULTS_SHOWN {
                p { "And " (faults.len() - FAULTS_SHOWN) " more." }
            }
        }
    }
}

/// Its message, with no tool, argument, flag or path in it.
pub fn told(fault: &Fault) -> String {
    let message = fault.clone().advised(Reader::Person).message;
    paths::in_words(&message, fault.path.as_deref())
}

/// The same, but a message that starts with the fault's own path keeps that, so that a form can
/// put its input's label there.
pub fn plain(fault: &Fault) -> String {
    let message = fault.clone().advised(Reader::Person).message;
    let path = fault.path.as_deref();
    if let Some(path) = path
        && !path.starts_with("rule.examples")
        && let Some(rest) = message.strip_prefix(&format!("`{path}`"))
    {
        return format!("`{path}`{}", paths::in_words(rest, Some(path)));
    }
    paths::in_words(&message, path)
}

pub fn of_finding(finding: &Finding) -> String {
    let message = finding.clone().advised(Reader::Person).message;
    if finding.is(Code::ChangesRequested) {
        return message;
    }
    paths::in_words(&message, finding.path.as_deref())
}
