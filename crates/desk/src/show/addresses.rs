//! Where entries stand in the public site.

use fluentcms_core::address::Resolved;
use fluentcms_core::entry::Entry;
use fluentcms_core::snapshot::Snapshot;
use maud::{Markup, html};
use percent_encoding::percent_decode_str;

use super::{text, urls};

/// In its own script, and not percent-encoded.
pub fn path(url: &str) -> Markup {
    html! { code { (text::inline(&percent_decode_str(url).decode_utf8_lossy())) } }
}

/// It leads to the page, if the settings say where the site is.
pub fn link(site: &Snapshot, url: &str) -> Markup {
    let site_url = site.settings().site_url();
    let Some(whole) = site_url.and_then(|start| urls::web(&format!("{start}{url}"))) else {
        return path(url);
    };
    html! { a href=(whole) rel="noopener noreferrer" target="_blank" { (path(url)) } }
}

/// The site as readers of this locale get it. With no code, it is `site` itself.
pub fn site_in<'a>(site: &'a Snapshot, code: Option<&str>) -> &'a Snapshot {
    match code.and_then(|code| site.locales().find(code)) {
        Some(locale) => site.delivered_in(Some(locale)),
        None => site,
    }
}

/// Its address in the first locale where it has one.
pub fn first_of(entry: &Entry) -> Option<&str> {
    let mut others = entry.locales().others().iter();
    entry
        .url()
        .or_else(|| others.find_map(|locale| entry.url_in(locale)))
}

/// What becomes of an entry's address in `site`, which is as a set leaves it.
pub fn change(site: &Snapshot, before: Option<&str>, after: Option<&str>) -> Markup {
    let Some(old) = before else {
        return html! { @if let Some(new) = after { (path(new)) } };
    };
    let heir = match site.resolve(old) {
        Some(Resolved::Entry(entry, _)) if site.url(entry) != after => Some(&entry.id),
        _ => None,
    };
    html! {
        @match (heir, after) {
            (None, Some(new)) => { (path(old)) " redirects to " (path(new)) }
            (None, None) => { "It is no longer at " (path(old)) }
            (Some(heir), _) => {
                @if let Some(new) = after { "It moves to " (path(new)) ", and " }
                (text::inline(&heir.to_string())) " takes over " (path(old))
            }
        }
    }
}
