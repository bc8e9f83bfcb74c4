//! The files that a changed value names, before and after, whether they are published or not.

use std::cell::Cell;
use std::collections::HashMap;
use std::time::Instant;

use fluentcms_core::entry::{Entry, Fallback};
use fluentcms_core::item::EntryId;
use fluentcms_core::links::{Link, Prose};
use fluentcms_core::media::File;
use fluentcms_core::schema::Field;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::Signer;
use maud::{Markup, html};
use serde_json::Value;

use super::{addresses, focus, places, prose_diff, values};

const FILES_SHOWN: usize = 12;

/// The files in an entry's Markdown, by the text that holds them. Its path would not do,
/// since a list's item may have another before than after.
type ProseFiles = HashMap<String, Vec<EntryId>>;

/// Each pair is before and after.
pub struct Pictures<'a> {
    sites: [&'a Snapshot; 2],
    entries: [Option<&'a Entry>; 2],
    links: [ProseFiles; 2],
    /// The sites in the locale of the change that is being shown.
    reading: Cell<[&'a Snapshot; 2]>,
    signer: &'a Signer,
}

impl<'a> Pictures<'a> {
    pub fn new(
        sites: [&'a Snapshot; 2],
        entries: [Option<&'a Entry>; 2],
        signer: &'a Signer,
    ) -> Self {
        let links = entries.map(|entry| entry.map(prose_files).unwrap_or_default());
        Self {
            reading: Cell::new(sites),
            sites,
            entries,
            links,
            signer,
        }
    }

    /// Has the texts that follow quote their facts in this locale.
    pub fn turn_to(&self, code: Option<&str>) {
        self.reading
            .set(self.sites.map(|site| addresses::site_in(site, code)));
    }

    /// For an entry that is itself a file.
    pub fn own_file(&self) -> Markup {
        let file = |entry| values::file(self.signer, entry);
        let advice = html! { "Consider making it private." };
        html! {
            (side_by_side(self.entries[0].map(file), self.entries[1].map(file)))
            @if let Some(entry) = self.entries[1] {
                (values::privacy_advice(self.sites[1], entry, advice))
            }
        }
    }

    /// What its focus does. The picture is left out where the change of its bytes shows it.
    pub fn own_crops(&self) -> Markup {
        let [old, new] = self.entries.map(|entry| File::of(entry?));
        let crops = |entry| {
            html! {
                @if old == new { (values::file(self.signer, entry)) }
                (focus::crops(self.signer, entry))
            }
        };
        side_by_side(self.entries[0].map(crops), self.entries[1].map(crops))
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
                    (prose_diff::render(self.reading.get(), self.signer, texts, deadline))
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

fn files_in(in_prose: &ProseFiles, field: &Field, value: &Value) -> Vec<EntryId> {
    let mut files = Vec::new();
    if let (Some(leaf), Some(written)) = (field.leaf(), value.as_str()) {
        files.extend(leaf.referred(written));
    }
    if is_markdown(field)
        && let Some(named) = value.as_str().and_then(|written| in_prose.get(written))
    {
        files.extend_from_slice(named);
    }
    files.retain(EntryId::is_media);
    files.sort();
    files.dedup();
    files
}

fn is_markdown(field: &Field) -> bool {
    field.leaf().and_then(|leaf| leaf.prose()) == Some(Prose::Markdown)
}

fn prose_files(entry: &Entry) -> ProseFiles {
    let mut found = ProseFiles::new();
    if !entry.links.iter().any(is_file_in_prose) {
        return found;
    }
    if entry.locales().is_empty() {
        add_prose_files(entry, &mut found);
    }
    for locale in entry.locales().all() {
        add_prose_files(&entry.in_locale(locale, Fallback::None), &mut found);
    }
    found
}

fn add_prose_files(entry: &Entry, found: &mut ProseFiles) {
    for links in entry.links.chunk_by(|a, b| a.path == b.path) {
        let mut files = links
            .iter()
            .filter(|link| is_file_in_prose(link))
            .peekable();
        if files.peek().is_none() {
            continue;
        }
        let place = places::locate(&entry.content_type, Some(entry), &links[0].path, None);
        let written = place.value.as_str().unwrap_or_default().to_owned();
        found
            .entry(written)
            .or_default()
            .extend(files.map(|link| link.target.clone()));
    }
}

fn is_file_in_prose(link: &Link) -> bool {
    link.is_in_prose() && link.target.is_media()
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
