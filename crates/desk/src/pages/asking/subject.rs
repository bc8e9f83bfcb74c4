//! What a request is about, in a form and on a page.

use fluentcms_core::item::ItemId;
use fluentcms_core::locale::split_path;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::RequestSubject;
use maud::{Markup, html};

use crate::fields::Fields;
use crate::form::ROOT;
use crate::pages::listing::PICK;
use crate::show::{locales, text, widgets};

const ITEMS_SHOWN: usize = 12;

/// From an address, from the button that led to the form, or from the form's own hidden inputs.
pub fn read(fields: &Fields, site: &Snapshot) -> RequestSubject {
    let mut subject = RequestSubject::default();
    subject
        .about
        .extend(fields.raw("item").lines().map(str::to_owned));
    for key in fields.under(PICK).into_keys() {
        let id = fluentcms_core::item::EntryId::new(fields.raw("type"), key);
        subject.about.push(ItemId::Entry(id).to_string());
    }
    subject.locale = fields.get("locale").map(str::to_owned);
    if let Some(path) = fields.get("path") {
        let (path, code) = split_path(path);
        subject.path = Some(path.into_owned());
        subject.locale = code.map(str::to_owned).or(subject.locale);
    } else if let Some(address) = subject.about.first() {
        subject.path = field_of_input(site, address, fields.raw("input"));
    }
    subject.passage = fields.get("passage").map(str::to_owned);
    subject.finding = fields.get("finding").map(str::to_owned);
    subject
}

/// An editor's inputs are named by the ids of their fields.
fn field_of_input(site: &Snapshot, address: &str, input: &str) -> Option<String> {
    let item: ItemId = address.parse().ok()?;
    let entry = site.entry(item.entry()?)?;
    let id = input.strip_prefix(ROOT)?.split('.').nth(1)?;
    let mut fields = entry.content_type.fields.iter();
    Some(fields.find(|field| *field.id == *id)?.name.clone())
}

pub fn hidden_inputs(subject: &RequestSubject) -> Markup {
    html! {
        input type="hidden" name="item" value=(subject.about.join("\n"));
        input type="hidden" name="path" value=[&subject.path];
        input type="hidden" name="locale" value=[&subject.locale];
        input type="hidden" name="passage" value=[&subject.passage];
        input type="hidden" name="finding" value=[&subject.finding];
    }
}

/// The terms and values of a `dl`.
pub fn particulars(subject: &RequestSubject) -> Markup {
    let about = &subject.about;
    html! {
        @if !about.is_empty() {
            dt { "About" }
            dd {
                @for address in about.iter().take(ITEMS_SHOWN) { div { (item(address)) } }
                @if about.len() > ITEMS_SHOWN {
                    details {
                        summary { "And " (about.len() - ITEMS_SHOWN) " more" }
                        @for address in &about[ITEMS_SHOWN..] { div { (item(address)) } }
                    }
                }
            }
        }
        @if let Some(path) = &subject.path { dt { "Field" } dd { (text::inline(&text::label(path))) } }
        @if let Some(code) = &subject.locale { dt { "Locale" } dd { (locales::name(code)) } }
        @if let Some(passage) = &subject.passage {
            dt { "Passage" } dd { blockquote.passage { (text::block(passage)) } }
        }
        @if let Some(finding) = &subject.finding { dt { "Finding" } dd { (text::message(finding)) } }
    }
}

pub fn item(address: &str) -> Markup {
    match address.parse() {
        Ok(ItemId::Entry(id)) => widgets::entry_link(&id),
        _ => text::inline(address),
    }
}
