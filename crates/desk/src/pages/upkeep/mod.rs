//! Changing many entries at once. The address describes the change, the page shows what it would
//! do, and the button stores just that.

mod chosen;
pub mod edit;
mod recipe;
pub mod replace;

use std::time::{Duration, Instant};

use fluentcms_core::proposal::Change;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::Rewritten;
use maud::{Markup, html};

pub use self::chosen::list_parameters;
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::show::{changes, text, urls, widgets};
use crate::visit::Visit;

const COMPARING_TIME: Duration = Duration::from_millis(200);
const WARNINGS_SHOWN: usize = 5;
/// The fingerprint of the change that the page showed.
const SEEN: &str = "seen";

/// What a dry run has found, with the form that carries it out.
async fn preview(visit: &Visit, typed: &Fields, dry_run: &Rewritten) -> Result<Markup, Failure> {
    let deadline = Instant::now() + COMPARING_TIME;
    let examples = html! {
        @for example in &dry_run.examples {
            @for change in &example.changes {
                tr {
                    td data-label="Entry" { (widgets::entry_link(&example.id)) }
                    td data-label="Field" { (text::inline(&change.path)) }
                    td data-label="Change" { (changes::change(&with_lists_in_words(change), &[], deadline)) }
                }
            }
        }
    };
    let shown = html! {
        p.notice role="status" { (summary(dry_run)) }
        @for finding in dry_run.warnings.iter().take(WARNINGS_SHOWN) {
            (changes::finding(finding, true))
        }
        @if dry_run.updated > 0 {
            (widgets::stacking_table("Examples", &["Entry", "Field", "Change"], examples))
            form.stack method="post" {
                input type="hidden" name=(SEEN) value=(dry_run.fingerprint);
                input type="hidden" name="draft" value=[visit.draft.as_ref().map(|own| &own.id)];
                (visit.destination(typed, html! {}).await?)
            }
        }
    };
    Ok(html! { div.stack data-shown-change { (shown) } })
}

fn with_lists_in_words(change: &Change) -> Change {
    let mut change = change.clone();
    for side in [&mut change.before, &mut change.after] {
        if let Ok(items) = serde_json::from_value::<Vec<String>>(side.clone()) {
            *side = items.join(", ").into();
        }
    }
    change
}

fn summary(dry_run: &Rewritten) -> String {
    let mut summary = match dry_run.updated {
        0 => "Nothing would change.".to_owned(),
        count => format!("{} would change.", text::count(count, "entry", "entries")),
    };
    if dry_run.updated > dry_run.examples.len() {
        summary += &format!(" Here are the first {}.", dry_run.examples.len());
    }
    if dry_run.repeated > 0 {
        let entries = text::count(dry_run.repeated, "entry", "entries");
        summary += &format!(" Your draft has made this same change to {entries} already.");
    }
    summary
}

/// Refuses a button that was pressed for another change than would be made now.
fn check_seen(typed: &Fields, dry_run: &Rewritten) -> Result<(), Fault> {
    if typed.raw(SEEN) == dry_run.fingerprint {
        return Ok(());
    }
    let message = "The entries have changed since this page was loaded, so nothing was saved. Look \
                   at what would change now, and save again.";
    Err(Fault::of(Code::DigestMismatch, message))
}

/// Leads to the draft, which shows every change.
async fn conclude(visit: &Visit, typed: &Fields, stored: Rewritten) -> PageResult {
    let back = match &stored.change_set {
        Some(set) => urls::set(&set.id),
        None => "/entries".to_owned(),
    };
    visit.conclude(typed, stored.change_set, &back).await
}
