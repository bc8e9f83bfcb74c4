//! The files that a changed value names, before and after, whether they are published or not.

use fluentcms_core::entry::Entry;
use fluentcms_core::item::EntryId;
use fluentcms_core::links::{Link, Prose};
use fluentcms_core::schema::Field;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::Signer;
use maud::{Markup, html};
use serde_json::Value;

use super::{places, values};

const FILES_SHOWN: usize = 12;

/// Each pair is before and after.
pub struct Pictures<'a> {
    pub sites: [&'a Snapshot; 2],
    pub entries: [Option<&'a Entry>; 2],
    pub signer: &'a Signer,
}

impl Pictures<'_> {
    /// For an entry that is itself a file.
    pub fn own_file(&self) -> Markup {
        let file = |entry| values::file(self.signer, entry);
        side_by_side(self.entries[0].map(file), self.entries[1].map(file))
    }

    /// The files that one value names, if they differ, and how Markdown with links will read.
    pub fn beside(&self, field: &Field, before: &Value, after: &Value) -> Markup {
        let [old_site, new_site] = self.sites;
        let [old_entry, new_entry] = self.entries;
        let old = files_in(old_entry, field, before);
        let new = files_in(new_entry, field, after);
        html! {
            @if old != new {
                (side_by_side(self.files(old_site, &old), self.files(new_site, &new)))
            }
            @if !links_in(new_entry, field, after).is_empty() {
                details.rendered {
                    summary { "As it will read" }
                    (values::value(new_site, self.signer, field, after))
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

fn files_in(entry: Option<&Entry>, field: &Field, value: &Value) -> Vec<EntryId> {
    let mut files = Vec::new();
    if let (Some(leaf), Some(written)) = (field.leaf(), value.as_str()) {
        files.extend(leaf.referred(written));
    }
    for link in links_in(entry, field, value) {
        files.push(link.target.clone());
    }
    files.retain(EntryId::is_media);
    files.sort();
    files.dedup();
    files
}

/// Those of the entry's links in Markdown that stand in this value. It is sought by its text,
/// since its place in a list may differ between before and after.
fn links_in<'a>(entry: Option<&'a Entry>, field: &Field, value: &Value) -> Vec<&'a Link> {
    let is_markdown = field.leaf().and_then(|leaf| leaf.prose()) == Some(Prose::Markdown);
    let Some(entry) = entry.filter(|_| is_markdown && value.is_string()) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for link in entry.links.iter().filter(|link| link.is_in_prose()) {
        if places::locate(&entry.content_type, Some(entry), &link.path, None).value == value {
            found.push(link);
        }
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
