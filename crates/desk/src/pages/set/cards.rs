//! One item of a set, with its findings beside the text that they concern.

use fluentcms_core::entry::{Entry, Fact};
use fluentcms_core::fault::top_field;
use fluentcms_core::finding::Finding;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::media::MEDIA;
use fluentcms_core::proposal::{Change, ItemDiff, Kind, Remarks, ReviewedItem};
use fluentcms_core::settings;
use fluentcms_core::snapshot::Snapshot;
use maud::{Markup, html};

use super::Reading;
use super::plan::Place;
use super::structure::sentences;
use crate::show::comparison::Comparison;
use crate::show::pictures::Pictures;
use crate::show::{addresses, changes, text, urls, values};

const FINDINGS_SHOWN: usize = 100;

impl Reading<'_> {
    pub(super) fn card(&self, place: &Place) -> Markup {
        let Some(ReviewedItem {
            mut diff, remarks, ..
        }) = self.review.items(place.index).next()
        else {
            return html! {};
        };
        let entries = self.entries(&diff.item, &remarks);
        if remarks.moved_from.is_some() {
            diff.changes = remarks.edits.clone();
        }
        let shared_record = take_shared_record(&mut diff.changes);
        let address = diff.item.to_string();
        let findings = self.findings_on(&diff.item);
        let (shown, left_out) = findings.split_at(findings.len().min(FINDINGS_SHOWN));
        html! {
            article.card.item tabindex="-1" data-stop data-item=(address) {
                (self.card_header(&diff, &remarks))
                @for finding in findings_at(&diff, None, shown) {
                    (changes::finding(finding, false))
                }
                @if diff.item.is_structure() {
                    (sentences(&diff))
                } @else {
                    dl.facts {
                        (self.remarks(&diff.item, &remarks))
                        (self.changes(&diff, entries, shown))
                    }
                }
                @if let Some(record) = shared_record {
                    p.inset.quiet { "Each of these: " (values::fact(Some(&record))) }
                }
                @if !left_out.is_empty() {
                    p.inset.quiet { "And " (left_out.len()) " more findings." }
                }
                (self.folded(&place.folded))
                (self.comment_box(&address))
            }
        }
    }

    /// The entry before the set, under whichever key it had, and after it.
    fn entries(&self, item: &ItemId, remarks: &Remarks) -> [Option<&Entry>; 2] {
        let [before, after] = self.review.sites();
        let earlier = remarks.moved_from.as_ref().unwrap_or(item);
        let old = earlier.entry().and_then(|id| before.entry(id));
        let new = item.entry().and_then(|id| after.entry(id));
        [old.map(AsRef::as_ref), new.map(AsRef::as_ref)]
    }

    fn card_header(&self, diff: &ItemDiff, remarks: &Remarks) -> Markup {
        let is_move = remarks.moved_from.is_some();
        let is_settings = diff.item == settings::item();
        let (tone, kind) = match diff.kind {
            _ if is_move => ("info", "Moved"),
            Kind::Create if !is_settings => ("good", "New"),
            Kind::Delete if !is_settings => ("bad", "Deleted"),
            _ => ("info", "Changed"),
        };
        let removal = if is_move { "unmove" } else { "remove" };
        html! {
            header {
                span.badge.(tone) { (kind) }
                h3 { (self.title(&diff.item)) }
                (self.preview_link(&diff.item))
                @if self.may_edit() {
                    @if diff.kind != Kind::Delete {
                        a href=(urls::editor(&diff.item, &self.set.id)) data-item-key="e" { "Edit" }
                    }
                    button.link form="step" name=(removal) value=(diff.item)
                        data-confirm="Take this change out of the set?" { "Leave out" }
                }
                (self.viewed_box())
            }
        }
    }

    /// The rows for what happens to an entry besides its values.
    fn remarks(&self, item: &ItemId, remarks: &Remarks) -> Markup {
        let [_, site] = self.review.sites();
        let origin = remarks.moved_from.as_ref().and_then(ItemId::entry);
        html! {
            @if let (Some(old), Some(new)) = (origin, item.entry()) {
                dt { "Key" }
                dd {
                    del { (text::inline(&old.key)) } " → " ins { (text::inline(&new.key)) }
                }
            }
            @if let Some(heir) = &remarks.replaced_by {
                dt { "Replaced by" }
                dd { (self.title(heir)) }
            }
            @if let Some(url) = &remarks.url {
                dt { "Address" }
                dd { (addresses::change(site, url.before.as_deref(), url.after.as_deref())) }
            }
        }
    }

    /// A row for each changed value.
    fn changes(
        &self,
        diff: &ItemDiff,
        entries: [Option<&Entry>; 2],
        findings: &[&Finding],
    ) -> Markup {
        let comparison = self.comparison(entries);
        html! {
            @for (index, change) in diff.changes.iter().enumerate() {
                @let findings = findings_at(diff, Some(index), findings);
                @let flagged = flagged_texts(&findings);
                @match &comparison {
                    Some(comparison) => dt { (comparison.name(change)) },
                    None => dt { (text::inline(&change.path)) },
                }
                dd {
                    @match &comparison {
                        Some(comparison) => (comparison.change(change, &flagged)),
                        None => (changes::change(change, &flagged, self.deadline)),
                    }
                    @for finding in &findings { (changes::finding(finding, false)) }
                }
            }
        }
    }

    /// Absent for a rule.
    fn comparison<'a>(&'a self, entries: [Option<&'a Entry>; 2]) -> Option<Comparison<'a>> {
        let [before, after] = self.review.sites();
        let [old, new] = entries;
        Some(Comparison {
            content_type: &new.or(old)?.content_type,
            entry: new,
            site: after,
            pictures: Some(Pictures::new([before, after], entries, self.signer)),
            deadline: self.deadline,
        })
    }

    pub(super) fn names_a_file(&self, id: &EntryId, path: &str) -> bool {
        self.review
            .sites()
            .iter()
            .any(|site| !files_at(site, id, path).is_empty())
    }
}

/// The findings that belong beside the change at `index` or, with none, to the whole item.
fn findings_at<'a>(
    diff: &ItemDiff,
    index: Option<usize>,
    findings: &[&'a Finding],
) -> Vec<&'a Finding> {
    findings
        .iter()
        .copied()
        .filter(|finding| change_concerned(diff, finding) == index)
        .collect()
}

/// The change at the finding's path, or else the first in the same field.
fn change_concerned(diff: &ItemDiff, finding: &Finding) -> Option<usize> {
    diff.item.plain_entry()?;
    let path = finding.path.as_deref()?;
    if let Some(exact) = diff.changes.iter().position(|change| change.path == path) {
        return Some(exact);
    }
    diff.changes
        .iter()
        .position(|change| top_field(&change.path) == top_field(path))
}

fn flagged_texts<'a>(findings: &[&'a Finding]) -> Vec<&'a str> {
    let texts = findings
        .iter()
        .filter_map(|finding| finding.text.as_deref());
    texts.collect()
}

/// Where several changes all get the same record, it is said once.
fn take_shared_record(changes: &mut [Change]) -> Option<Fact> {
    if changes.len() < 2 {
        return None;
    }
    let shared = new_record(&changes[0])?.clone();
    if changes
        .iter()
        .any(|change| new_record(change) != Some(&shared))
    {
        return None;
    }
    for change in changes {
        change.fact = None;
    }
    Some(shared)
}

fn new_record(change: &Change) -> Option<&Fact> {
    change.fact.as_ref()?.after.as_ref()
}

/// The media files that an entry names at or under `path`.
fn files_at(site: &Snapshot, id: &EntryId, path: &str) -> Vec<EntryId> {
    let Some(entry) = site.entry(id) else {
        return Vec::new();
    };
    entry
        .links
        .iter()
        .filter(|link| *link.target.content_type == *MEDIA && is_at_or_under(&link.path, path))
        .map(|link| link.target.clone())
        .collect()
}

fn is_at_or_under(path: &str, parent: &str) -> bool {
    path.strip_prefix(parent)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}
