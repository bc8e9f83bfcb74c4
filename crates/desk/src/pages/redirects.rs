//! The redirects that someone wrote. They are entries, and are edited and deleted as those are.

use fluentcms_core::entry::Entry;
use fluentcms_core::hidden::REDIRECT;
use fluentcms_core::item::ItemId;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::View;
use maud::{Markup, html};

use super::{PAGE_SIZE, unpublished};
use crate::failure::{Failure, PageResult};
use crate::form::{Control, Input};
use crate::show::values::spelled;
use crate::show::{addresses, text, urls, widgets};
use crate::visit::Visit;

const STATUSES: [(&str, &str); 4] = [
    ("301", "301, permanent"),
    ("302", "302, temporary"),
    ("307", "307, temporary"),
    ("308", "308, permanent"),
];
const NONE: &str = "No redirect is here. An entry whose address changes needs none: its old \
                    address redirects by itself.";

pub async fn list(visit: Visit) -> PageResult {
    let listing = if unpublished::is_asked_for(&visit) {
        unpublished::table(&visit, REDIRECT).await?
    } else {
        table(&visit, &visit.view().await?)?
    };
    let actions = html! {
        form.row.tight role="search" {
            input type="search" name="q" value=(visit.query.raw("q")) aria-label="Path"
                placeholder="Path" dir="auto";
            button { "Filter" }
        }
        a.button.primary href={ "/edit/" (REDIRECT) } { "New redirect" }
    };
    let body = html! {
        (widgets::published_tabs(&visit))
        (listing)
    };
    Ok(visit.page("Redirects", actions, &[], body))
}

fn table(visit: &Visit, view: &View) -> Result<Markup, Failure> {
    let sought = visit.query.raw("q").trim();
    let mut found = Vec::new();
    for entry in view.collection(REDIRECT)?.entries() {
        if part(entry, "from").contains(sought) || part(entry, "to").contains(sought) {
            found.push(entry);
        }
    }
    if found.is_empty() {
        return Ok(widgets::empty(NONE));
    }
    let shown = found.iter().skip(visit.offset("page", PAGE_SIZE));
    let rows = html! { @for entry in shown.take(PAGE_SIZE) { (row(entry)) } };
    Ok(html! {
        (widgets::table("Redirects", &["From", "To", "Status", "Actions"], rows))
        (widgets::pager(visit, "page", found.len().div_ceil(PAGE_SIZE)))
    })
}

fn row(entry: &Entry) -> Markup {
    let item = ItemId::Entry(entry.id.clone());
    let from = part(entry, "from");
    let status = entry.values.get("status").map_or("301".to_owned(), spelled);
    html! {
        tr {
            th.path scope="row" {
                a href=(urls::entry(&entry.id)) data-stop { (addresses::path(from)) }
            }
            td.path { (addresses::path(part(entry, "to"))) }
            td { (status) }
            td {
                div.row {
                    @let name = text::flat(from);
                    a href=(urls::editor(&item, "")) aria-label={ "Edit " (name) } { "Edit" }
                    a href=(urls::deletion(&item)) aria-label={ "Delete " (name) } { "Delete" }
                }
            }
        }
    }
}

fn part<'a>(entry: &'a Entry, name: &str) -> &'a str {
    let value = entry.values.get(name);
    value.and_then(|value| value.as_str()).unwrap_or_default()
}

pub(super) fn control() -> Control {
    let statuses = STATUSES.map(|(status, label)| (status.to_owned(), label.to_owned()));
    Control::Group(vec![
        Input::new("from", Control::Line)
            .required()
            .help("A path, such as /old-page."),
        Input::new("to", Control::Line)
            .required()
            .help("A path of this site, or a whole web address."),
        Input::new("status", Control::Labelled(statuses.into())).help("301 if left empty."),
    ])
}

/// Says so if a redirect from this path is written already.
pub(super) fn taken(site: &Snapshot, from: &str) -> Option<Fault> {
    let mut redirects = site.collection(REDIRECT)?.entries();
    redirects.find(|redirect| part(redirect, "from") == from)?;
    let message = format!("There is a redirect from `{from}` already. Edit it under Redirects.");
    Some(Fault::of(Code::KeyTaken, message).at("from"))
}

/// A key made of the path that is redirected.
pub(super) fn key_for(from: &str) -> String {
    let words: Vec<&str> = from
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() {
        return "home".to_owned();
    }
    words.join("-").chars().take(200).collect()
}
