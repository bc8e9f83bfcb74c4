//! The redirects that someone wrote. They are entries, and are edited and deleted as those are.

use fluentcms_core::entry::Entry;
use fluentcms_core::hidden::REDIRECT;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::Browse;
use maud::{Markup, html};

use super::in_set;
use super::listing::{Listing, selection, table};
use super::standing::item_of;
use crate::failure::PageResult;
use crate::form::{Control, Input};
use crate::show::values::spelled;
use crate::show::{addresses, text, urls};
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
    let listing = Listing::load(&visit, REDIRECT, Browse::default()).await?;
    let headings = html! {
        @for heading in ["From", "Status", "To", "Code", "Actions"] { th scope="col" { (heading) } }
    };
    let rows = html! { @for entry in &listing.entries { (row(&listing, entry)) } };
    let body = listing.render(html! {}, table::frame("Redirects", headings, rows), NONE);
    let editor = in_set(&visit, &format!("/edit/{REDIRECT}"));
    let actions = visit.structure_button(&editor, "New redirect");
    Ok(visit.page("Redirects", actions, &listing.faults, body))
}

fn row(listing: &Listing, entry: &Entry) -> Markup {
    let from = part(entry, "from");
    let code = entry.values.get("status").map_or("301".to_owned(), spelled);
    let editor = urls::editor(&item_of(entry), listing.visit.query.raw("set"));
    html! {
        tr {
            td.tick { (selection::box_of(listing, entry, from)) }
            th.path scope="row" {
                a href=(listing.url_of(entry)) data-stop { (addresses::path(from)) }
            }
            td.status { (listing.standing_of(entry)) }
            td.path data-label="To" { (addresses::path(part(entry, "to"))) }
            td data-label="Code" { (code) }
            td {
                @if listing.is_at_hand(entry) && listing.visit.may_change_structure() {
                    a href=(editor) aria-label={ "Edit " (text::flat(from)) } { "Edit" }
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
