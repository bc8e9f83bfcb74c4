//! The entries and redirects that use an entry or a file.

use fluentcms_core::entry::{Entry, Fallback};
use fluentcms_core::hidden::Class;
use fluentcms_core::item::EntryId;
use fluentcms_core::links::Link;
use fluentcms_core::locale::{Locale, split_path};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::{Usage, Use, View};
use maud::{Markup, html};

use super::{PAGE_SIZE, in_set};
use crate::failure::Failure;
use crate::show::{locales, places, text, urls, widgets};
use crate::visit::Visit;

/// Without the entry's links to itself, which go wherever it goes.
pub fn by_others<'a>(view: &'a View, used: &EntryId) -> Result<Vec<Usage<'a>>, Failure> {
    let mut usages = view.where_used(&used.content_type, &used.key, None)?;
    usages.retain(|usage| usage.item.entry() != Some(used));
    Ok(usages)
}

/// Such as "2 entries and 1 redirect use it".
pub fn counted(usages: &[Usage]) -> String {
    let is_redirect = |usage: &&Usage| Class::of(usage.content_type) == Class::Redirect;
    let redirects = usages.iter().filter(is_redirect).count();
    let mut users = Vec::new();
    if usages.len() > redirects {
        users.push(text::count(usages.len() - redirects, "entry", "entries"));
    }
    if redirects > 0 {
        users.push(text::count(redirects, "redirect", "redirects"));
    }
    let verb = if usages.len() == 1 { "uses" } else { "use" };
    format!("{} {verb} it", users.join(" and "))
}

pub fn table(visit: &Visit, site: &Snapshot, used: &EntryId, usages: &[Usage]) -> Markup {
    let shown = usages.iter().skip(visit.offset("uses", PAGE_SIZE));
    let rows = html! { @for usage in shown.take(PAGE_SIZE) { (row(visit, site, used, usage)) } };
    html! {
        (widgets::table("Where it is used", &["Entry", "How"], rows))
        (widgets::pager(visit, "uses", usages.len().div_ceil(PAGE_SIZE)))
    }
}

fn row(visit: &Visit, site: &Snapshot, used: &EntryId, usage: &Usage) -> Markup {
    let id = EntryId::new(usage.content_type, usage.key);
    let Some(holder) = site.entry(&id) else {
        return html! {};
    };
    let link = html! {
        a href=(in_set(visit, &urls::entry(&id))) { (text::clipped(&site.title(holder), 100)) }
    };
    html! {
        tr {
            @if id.class() == Class::Redirect {
                td.path { (link) }
                td { "Redirects to it" }
            } @else {
                td {
                    (link) " " span.beneath { (text::inline(&id.to_string())) }
                }
                td { @for place in &usage.uses { (manner(holder, used, place)) } }
            }
        }
    }
}

fn manner(holder: &Entry, used: &EntryId, place: &Use) -> Markup {
    let (path, _) = split_path(place.path);
    let is_there = |link: &&Link| link.path == path && link.target == *used;
    let link = holder.links.iter().find(is_there);
    let held_in: Vec<&Locale> = link
        .iter()
        .flat_map(|link| holder.locales_of(link))
        .collect();
    let translated = held_in
        .first()
        .filter(|locale| !locale.is_base())
        .map(|locale| holder.in_locale(locale, Fallback::None));
    let reading = translated.as_ref().unwrap_or(holder);
    let name = places::locate(&holder.content_type, Some(reading), &path, None).name;
    let mut links = holder.links.iter();
    let is_in_prose = links.any(|link| link.path == path && link.is_in_prose());
    html! {
        div {
            (text::inline(&name))
            @match place.field {
                Some(field) => { " quotes its " (field) }
                None if is_in_prose && used.is_media() => " shows it, or links to it",
                None if is_in_prose => " links to it",
                None => " refers to it",
            }
            @if held_in.iter().any(|locale| !locale.is_base()) {
                @for locale in &held_in { " " (locales::badge(locale.code())) }
            }
        }
    }
}
