//! Moving in from another system's export, and the report on it.

use std::time::{Duration, Instant};

use fluentcms_core::{Code, Fault};
use fluentcms_engine::Mode;
use fluentcms_migrate::{
    Cause, Downloads, Inclusions, Input, Order, Report, Skipped, Status, System, by_cause, migrate,
};
use maud::{Markup, html};

use crate::body::FileLimit;
use crate::failure::PageResult;
use crate::fields::{Fields, Upload};
use crate::once;
use crate::show::{text, urls, widgets};
use crate::visit::Visit;

const PATH: &str = "/move-in";
/// A proxy may give up on a longer request. What was downloaded is kept for the next.
const DOWNLOADING: Duration = Duration::from_secs(40);
const LISTED: usize = 100;
const INCLUDE: &str = "Types to bring all the same, with commas between them";

/// For a site that is still empty.
pub fn offer() -> Markup {
    html! {
        "Is your site elsewhere? "
        a href=(PATH) { "Move in from WordPress, Contentful or Strapi" } "."
    }
}

pub async fn show(visit: Visit) -> PageResult {
    page(&visit, &visit.query, &[])
}

pub async fn save(visit: Visit, upload: Upload) -> PageResult {
    let fields = &upload.fields;
    let Some((system, file)) = System::named(fields.raw("system")).zip(upload.file) else {
        let fault = Fault::of(Code::ArgumentInvalid, "Choose a system, and its export.");
        return page(&visit, fields, &[fault]);
    };
    let is_rehearsal = fields.has("rehearse");
    let order = Order {
        system,
        input: Input::Upload {
            name: file.name,
            bytes: file.bytes,
        },
        media_from: None,
        downloads: match fields.has("download") {
            true => Downloads::Until(Instant::now() + DOWNLOADING),
            false => Downloads::None,
        },
        inclusions: Inclusions::of(fields.raw("include").split(',')),
        overwrite: false,
        mode: if is_rehearsal {
            Mode::DryRun
        } else {
            Mode::Store
        },
    };
    match migrate(&visit.engine, &visit.person, order, &Status::default()).await {
        Ok(report) => {
            let download = if fields.has("download") { "on" } else { "" };
            let mut choices = vec![("system", system.word()), ("download", download)];
            choices.push(("include", fields.raw("include")));
            if report.has(Cause::TypeLeftOut) {
                choices.push(("left_out", "on"));
            }
            let again = urls::with(PATH, &choices);
            Ok(once::go_showing(&again, outcome(&report, is_rehearsal)))
        }
        Err(error) => page(&visit, fields, &error.into_faults()),
    }
}

fn page(visit: &Visit, fields: &Fields, faults: &[Fault]) -> PageResult {
    let systems = System::ALL.map(|system| (system.word(), system.name()));
    let downloads = fields.has("download");
    let form = html! {
        form.card.padded.stack method="post" action=(PATH) enctype="multipart/form-data" {
            (once::mark())
            p {
                "Another system's export becomes one set of types, entries, files and addresses, \
                 and nothing is live until that is published. Send a newer export later to get \
                 what has changed."
            }
            div.inputs {
                (widgets::select(fields, "system", "From", &systems))
                label.field {
                    span { "Its export, of up to " (FileLimit::IMPORT.megabytes()) " MB" }
                    input type="file" name="file" required
                        data-megabytes=(FileLimit::IMPORT.megabytes());
                }
            }
            @if fields.has("left_out") || !fields.raw("include").is_empty() {
                (widgets::input(fields, "include", INCLUDE, "text", false))
            }
            div.flag {
                (widgets::checkbox("download", "Download its files from the old site", downloads))
            }
            div.row {
                button.primary { "Move in" }
                button name="rehearse" value="on" { "Only show what would happen" }
            }
        }
    };
    let body = html! {
        @if visit.person.area.is_everywhere() { (form) (how_to_export()) } @else {
            (widgets::empty("Moving in changes the whole site, which is outside your area."))
        }
    };
    Ok(visit.page("Move in", html! {}, faults, body))
}

fn how_to_export() -> Markup {
    html! {
        section.card.padded.stack aria-label="Getting the export" {
            h2 { "Getting the export" }
            ul {
                li { "WordPress: choose Tools, Export, All content." }
                li { "Contentful: run " code { "contentful space export --include-drafts" } "." }
                li { "Strapi 5: run " code { "npx strapi export --no-encrypt" } "." }
            }
            p.quiet {
                "For a larger export, or a folder of files, run "
                code { "fluentcms migrate" } " on the server."
            }
        }
    }
}

fn outcome(report: &Report, is_rehearsal: bool) -> Markup {
    let words = report.counts.in_words();
    let waits = report.has(Cause::DraftWaiting);
    html! {
        section.card.padded.stack aria-label="Result" {
            p.notice.good role="status" {
                @if words.is_empty() {
                    "Nothing that was published there is new here."
                } @else if is_rehearsal {
                    "This would propose " (words) ". Nothing is stored yet."
                } @else {
                    "Proposed: " (words) "."
                }
                @if report.counts.drafts > 0 {
                    " " (text::count(report.counts.drafts, "draft is", "drafts are"))
                    " new or changed."
                }
                @if waits { " For its drafts, publish the set and send the export again." }
            }
            @if !is_rehearsal && (report.change_set.is_some() || report.drafts.is_some()) {
                div.row {
                    @if let Some(set) = &report.change_set {
                        a.button.primary href=(urls::set(&set.id)) { "Review the set" }
                    }
                    @if let Some(set) = &report.drafts {
                        (widgets::button_link(&urls::set(&set.id), "Open the drafts"))
                    }
                }
            }
            @if !report.skipped.is_empty() { h2 { "What was not carried" } }
            @for (cause, group) in by_cause(&report.skipped) { (losses(cause, &group)) }
        }
    }
}

fn losses(cause: Cause, group: &[&Skipped]) -> Markup {
    html! {
        details {
            summary { (cause.heading()) " (" (group.len()) ")" }
            ul {
                @for one in group.iter().take(LISTED) {
                    li { code.path { (text::inline(&one.item)) } " " (text::message(&one.message)) }
                }
                @if group.len() > LISTED {
                    li.quiet {
                        (group.len() - LISTED) " more, which "
                        code { "fluentcms migrate --dry-run --json" } " lists."
                    }
                }
            }
        }
    }
}
