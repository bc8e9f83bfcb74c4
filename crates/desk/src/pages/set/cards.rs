//! One item of a set, with its findings beside the text that they concern.

use fluentcms_core::entry::Fact;
use fluentcms_core::fault::top_field;
use fluentcms_core::finding::Finding;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::media::{MEDIA, key_in_url};
use fluentcms_core::proposal::{Change, ItemDiff, Kind};
use fluentcms_core::snapshot::Snapshot;
use maud::{Markup, html};

use super::Reading;
use crate::show::{changes, text, type_changes, urls, values};

const FINDINGS_SHOWN: usize = 100;
const FILES_SHOWN: usize = 12;

impl Reading<'_> {
    pub(super) fn card(&self, index: usize) -> Markup {
        let Some(mut diff) = self.review.diffs(index).next() else {
            return html! {};
        };
        let shared_record = take_shared_record(&mut diff.changes);
        let address = diff.item.to_string();
        let findings = self
            .findings
            .get(address.as_str())
            .map_or(&[][..], Vec::as_slice);
        let (shown, left_out) = findings.split_at(findings.len().min(FINDINGS_SHOWN));
        html! {
            article.card.item tabindex="-1" data-stop data-item=(address) {
                (self.card_header(&diff))
                @for finding in findings_on(&diff, None, shown) {
                    (changes::finding(finding, false))
                }
                @if let ItemId::Schema(_) = diff.item {
                    (type_sentences(&diff))
                } @else {
                    dl.facts {
                        @for (index, change) in diff.changes.iter().enumerate() {
                            @let findings = findings_on(&diff, Some(index), shown);
                            dt { (text::inline(&change.path)) }
                            dd { (self.change(&diff, change, &findings)) }
                        }
                    }
                }
                @if let Some(record) = shared_record {
                    p.inset.quiet { "Each of these: " (values::fact(Some(&record))) }
                }
                @if !left_out.is_empty() {
                    p.inset.quiet { "And " (left_out.len()) " more findings." }
                }
                (self.comment_box(&address))
            }
        }
    }

    fn card_header(&self, diff: &ItemDiff) -> Markup {
        let (tone, kind) = match diff.kind {
            Kind::Create => ("good", "New"),
            Kind::Update => ("info", "Changed"),
            Kind::Delete => ("bad", "Deleted"),
        };
        html! {
            header {
                span.badge.(tone) { (kind) }
                h3 { (self.title(&diff.item)) }
                (self.preview_link(&diff.item))
                @if self.may_edit() {
                    @if diff.kind != Kind::Delete {
                        a href=(urls::editor(&diff.item, &self.set.id)) data-item-key="e" { "Edit" }
                    }
                    button.link form="step" name="remove" value=(diff.item)
                        data-confirm="Take this change out of the set?" { "Leave out" }
                }
                (self.viewed_box())
            }
        }
    }

    fn change(&self, diff: &ItemDiff, change: &Change, findings: &[&Finding]) -> Markup {
        let flagged: Vec<&str> = findings
            .iter()
            .filter_map(|finding| finding.text.as_deref())
            .collect();
        html! {
            @match diff.item.entry() {
                Some(id) if id.is_media() && change.path == "file" => (self.replaced_file(id)),
                Some(id) => {
                    (changes::change(change, &flagged, self.deadline))
                    (self.named_files(id, &change.path))
                }
                None => (changes::change(change, &flagged, self.deadline)),
            }
            @for finding in findings { (changes::finding(finding, false)) }
        }
    }

    /// A media file, before and after.
    fn replaced_file(&self, id: &EntryId) -> Markup {
        let [before, after] = self.review.sites();
        let old = before
            .entry(id)
            .map(|entry| values::file(self.signer, entry));
        let new = after
            .entry(id)
            .map(|entry| values::file(self.signer, entry));
        side_by_side(old, new)
    }

    /// The files that an entry names at `path`, before and after, if they differ.
    fn named_files(&self, id: &EntryId, path: &str) -> Markup {
        let [before, after] = self.review.sites();
        let old = files_at(before, id, path);
        let new = files_at(after, id, path);
        if old == new {
            return html! {};
        }
        side_by_side(self.files(before, &old), self.files(after, &new))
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

    pub(super) fn names_a_file(&self, id: &EntryId, path: &str) -> bool {
        self.review
            .sites()
            .iter()
            .any(|site| !files_at(site, id, path).is_empty())
    }

    pub(super) fn title(&self, item: &ItemId) -> Markup {
        match item {
            ItemId::Schema(slug) => html! { "Content type " (slug) },
            ItemId::Rule(key) => html! { "Rule " (text::inline(key)) },
            ItemId::Entry(id) => html! {
                @if let Some(title) = self.entry_title(id) { (text::inline(&title)) " " }
                span.address { (text::inline(&id.to_string())) }
            },
        }
    }

    /// Absent where the address says as much.
    fn entry_title(&self, id: &EntryId) -> Option<String> {
        if id.is_media() {
            return None;
        }
        let [before, after] = self.review.sites();
        let title = match after.entry(id) {
            Some(entry) => after.title(entry),
            None => before.title(before.entry(id)?),
        };
        (title != *id.key).then_some(title)
    }

    pub(super) fn preview_link(&self, item: &ItemId) -> Markup {
        let Some(url) = self.preview_url(item) else {
            return html! {};
        };
        html! {
            a href=(url) target="_blank" rel="noopener noreferrer" data-item-key="p" { "Preview" }
        }
    }

    /// From the type as published, so that a set cannot choose where its reviewer is sent.
    fn preview_url(&self, item: &ItemId) -> Option<String> {
        let id = item.entry()?;
        let [before, after] = self.review.sites();
        if !self.set.state.is_undecided() || after.entry(id).is_none() {
            return None;
        }
        let pattern = before
            .content_type(&id.content_type)?
            .preview_url
            .as_ref()?;
        let url = pattern
            .replace("{key}", &key_in_url(&id.key))
            .replace("{change_set}", &self.set.id);
        urls::web(&url)
    }

    pub(super) fn viewed_box(&self) -> Markup {
        if !self.may_decide() {
            return html! {};
        }
        html! {
            label.check {
                input type="checkbox" data-viewed;
                " Viewed"
            }
        }
    }

    pub(super) fn comment_box(&self, address: &str) -> Markup {
        if !self.may_decide() {
            return html! {};
        }
        let name = format!("comment {address}");
        html! {
            details.inset.comment open[self.typed.has(&name)] {
                summary { "Comment" }
                textarea name=(name) form="request-changes-form" rows="2" dir="auto"
                    maxlength="4000" aria-label={ "Comment on " (text::flat(address)) }
                    placeholder="Sent when you request changes" { (self.typed.raw(&name)) }
            }
        }
    }
}

/// The findings that belong beside the change at `index` or, with none, to the whole item.
fn findings_on<'a>(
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
    if !matches!(diff.item, ItemId::Entry(_)) {
        return None;
    }
    let path = finding.path.as_deref()?;
    if let Some(exact) = diff.changes.iter().position(|change| change.path == path) {
        return Some(exact);
    }
    diff.changes
        .iter()
        .position(|change| top_field(&change.path) == top_field(path))
}

fn type_sentences(diff: &ItemDiff) -> Markup {
    if diff.kind == Kind::Delete {
        return html! { p.inset { "The type is deleted, with all of its fields." } };
    }
    html! {
        ul.sentences {
            @for change in &diff.changes {
                li { (text::message(&type_changes::sentence(change))) }
            }
        }
    }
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
