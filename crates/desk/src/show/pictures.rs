//! The files that a changed value names, before and after, whether they are published or not.

use std::collections::HashMap;
use std::time::Instant;

use fluentcms_core::entry::Entry;
use fluentcms_core::item::EntryId;
use fluentcms_core::links::{Link, Prose};
use fluentcms_core::schema::Field;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::Signer;
use maud::{Markup, html};
use serde_json::Value;

use super::{places, prose_diff, values};

const FILES_SHOWN: usize = 12;

/// An entry's links and pictures in Markdown, by the text that holds them. Its path would not do,
/// since a list's item may have another before than after.
type ProseLinks<'a> = HashMap<&'a str, &'a [Link]>;

/// Each pair is before and after.
pub struct Pictures<'a> {
    sites: [&'a Snapshot; 2],
    entries: [Option<&'a Entry>; 2],
    links: [ProseLinks<'a>; 2],
    signer: &'a Signer,
}

impl<'a> Pictures<'a> {
    pub fn new(
        sites: [&'a Snapshot; 2],
        entries: [Option<&'a Entry>; 2],
        signer: &'a Signer,
    ) -> Self {
        let links = entries.map(|entry| entry.map(prose_links).unwrap_or_default());
        Self {
            sites,
            entries,
            links,
            signer,
        }
    }

    /// For an entry that is itself a file.
    pub fn own_file(&self) -> Markup {
        let file = |entry| values::file(self.signer, entry);
        side_by_side(self.entries[0].map(file), self.entries[1].map(file))
    }

    /// The files that one value names, if they differ, and how Markdown will read.
    pub fn beside(
        &self,
        field: &Field,
        before: &Value,
        after: &Value,
        deadline: Instant,
    ) -> Markup {
        let [old_site, new_site] = self.sites;
        let [old_links, new_links] = &self.links;
        let old = files_in(old_links, field, before);
        let new = files_in(new_links, field, after);
        let texts = [before, after].map(|text| text.as_str().unwrap_or_default());
        html! {
            @if old != new {
                (side_by_side(self.files(old_site, &old), self.files(new_site, &new)))
            }
            @if is_markdown(field) && before != after && after.is_string() {
                details.rendered {
                    summary { "As it will read" }
                    (prose_diff::render(self.sites, self.signer, texts, deadline))
                }
            }
        }
    }

    fn files(&self, site: &Snapshot, ids: &[EntryId]) -> Option<Markup> {
        if ids.is_empty() {
            return None;
        }
        Some(html! {
            @for id in ids.iter().take(FILES_SHOWN) {
                @if let Some(entry) = site.entry(id) { (values::file(self.signer, entry)) }
            }
        })
    }
}

fn files_in(links: &ProseLinks, field: &Field, value: &Value) -> Vec<EntryId> {
    let mut files = Vec::new();
    if let (Some(leaf), Some(written)) = (field.leaf(), value.as_str()) {
        files.extend(leaf.referred(written));
    }
    for link in links_in(links, field, value) {
        if link.is_in_prose() {
            files.push(link.target.clone());
        }
    }
    files.retain(EntryId::is_media);
    files.sort();
    files.dedup();
    files
}

fn is_markdown(field: &Field) -> bool {
    field.leaf().and_then(|leaf| leaf.prose()) == Some(Prose::Markdown)
}

fn links_in<'a>(links: &ProseLinks<'a>, field: &Field, value: &Value) -> &'a [Link] {
    if !is_markdown(field) {
        return &[];
    }
    let found = value.as_str().and_then(|written| links.get(written));
    found.copied().unwrap_or_default()
}

fn prose_links(entry: &Entry) -> ProseLinks<'_> {
    let mut found = HashMap::new();
    for links in entry.links.chunk_by(|a, b| a.path == b.path) {
        if !links.iter().any(Link::is_in_prose) {
            continue;
        }
        let place = places::locate(&entry.content_type, Some(entry), &links[0].path, None);
        found.insert(place.value.as_str().unwrap_or_default(), links);
    }
    found
}

fn side_by_side(old: Option<Markup>, new: Option<Markup>) -> Markup {
    html! {
        div.row.pictures {
            @if let Some(old) = old {
                div { span.badge.bad { "Before" } (old) }
            }
            @if let Some(new) = new {
                div { span.badge.good { "After" } (new) }
            }
        }
    }
}
