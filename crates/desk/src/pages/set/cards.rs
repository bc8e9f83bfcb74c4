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

impl Reading<'_> {
    pub(super) fn card(&self, index: usize) -> Markup {
        let Some(mut diff) = self.review.diffs(index).next() else {
            return html! {};
        };
        let shared_record = take_shared_record(&mut diff.changes);
        let address = diff.item.to_string();
        let all = self
            .findings
            .get(address.as_str())
            .map_or(&[][..], Vec::as_slice);
        let findings = &all[..all.len().min(FINDINGS_SHOWN)];
        let place = |finding: &Finding| {
            let path = finding
                .path
                .as_deref()
                .filter(|_| diff.item.entry().is_some())?;
            let exact = diff.changes.iter().position(|change| change.path == path);
            exact.or_else(|| {
                diff.changes
                    .iter()
                    .position(|change| top_field(&change.path) == top_field(path))
            })
        };
        let at = |wanted: Option<usize>| {
            findings
                .iter()
                .copied()
                .filter(|finding| place(finding) == wanted)
                .collect::<Vec<_>>()
        };
        let (tone, kind) = match diff.kind {
            Kind::Create => ("good", "New"),
            Kind::Update => ("info", "Changed"),
            Kind::Delete => ("bad", "Deleted"),
        };
        html! { article.card.item tabindex="-1" data-stop data-item=(address) {
            header {
                span.badge.(tone) { (kind) }
                h3 { (self.title(&diff.item)) }
                (self.preview_link(&diff.item))
                @if self.may_edit() {
                    @if diff.kind != Kind::Delete { a href=(urls::editor(&diff.item, &self.set.id)) data-item-key="e" { "Edit" } }
                    button.link form="step" name="remove" value=(address) data-confirm="Take this change out of the set?" { "Leave out" }
                }
                (self.viewed_box())
            }
            @for finding in at(None) { (changes::finding(finding, false)) }
            @if let ItemId::Schema(_) = diff.item {
                @if diff.kind == Kind::Delete { p.inset { "The type is deleted, with all of its fields." } } @else {
                    ul.sentences { @for change in &diff.changes { li { (text::message(&type_changes::sentence(change))) } } }
                }
            } @else { dl.facts { @for (index, change) in diff.changes.iter().enumerate() {
                dt { (text::inline(&change.path)) }
                dd { (self.change(&diff, change, &at(Some(index)))) }
            } } }
            @if let Some(record) = shared_record { p.inset.quiet { "Each of these: " (values::fact(Some(&record))) } }
            @if all.len() > findings.len() { p.inset.quiet { "And " (all.len() - findings.len()) " more findings." } }
            (self.comment_box(&address))
        } }
    }

    fn change(&self, diff: &ItemDiff, change: &Change, findings: &[&Finding]) -> Markup {
        let flagged: Vec<&str> = findings
            .iter()
            .filter_map(|finding| finding.text.as_deref())
            .collect();
        let [before, after] = self.review.sites();
        let file = |site: &Snapshot, id: &EntryId| {
            site.entry(id).map(|entry| values::file(self.signer, entry))
        };
        let pictures = |old: Option<Markup>, new: Option<Markup>| {
            html! { div.row.pictures {
                @if let Some(old) = old { div { span.badge.bad { "Before" } (old) } }
                @if let Some(new) = new { div { span.badge.good { "After" } (new) } }
            } }
        };
        html! {
            @match diff.item.entry() {
                Some(id) if id.is_media() && change.path == "file" => (pictures(file(before, id), file(after, id))),
                Some(id) => {
                    (changes::change(change, &flagged, self.deadline))
                    @let [old, new] = [before, after].map(|site| files_at(site, id, &change.path));
                    @if old != new { @let [old, new] = [(before, old), (after, new)].map(|(site, ids)| (!ids.is_empty()).then(|| html! { @for id in ids.iter().take(12) { (file(site, id).unwrap_or_default()) } }));
                        (pictures(old, new))
                    }
                }
                None => (changes::change(change, &flagged, self.deadline)),
            }
            @for finding in findings { (changes::finding(finding, false)) }
        }
    }

    pub(super) fn names_a_file(&self, id: &EntryId, path: &str) -> bool {
        self.review
            .sites()
            .iter()
            .any(|site| !files_at(site, id, path).is_empty())
    }

    pub(super) fn title(&self, item: &ItemId) -> Markup {
        let [before, after] = self.review.sites();
        html! { @match item {
            ItemId::Schema(slug) => { "Content type " (slug) }
            ItemId::Rule(key) => { "Rule " (text::inline(key)) }
            ItemId::Entry(id) => {
                @let title = [after, before].iter().find_map(|site| Some(site.title(site.entry(id)?))).filter(|title| **title != *id.key && !id.is_media());
                @if let Some(title) = title { (text::inline(&title)) " " }
                span.address { (text::inline(&id.to_string())) }
            }
        } }
    }

    /// The type's published `preview_url`, so that a set cannot choose where its reviewer is sent.
    pub(super) fn preview_link(&self, item: &ItemId) -> Markup {
        let [before, after] = self.review.sites();
        let url = item
            .entry()
            .filter(|id| self.set.state.is_undecided() && after.entry(id).is_some())
            .and_then(|id| {
                let pattern = before
                    .content_type(&id.content_type)?
                    .preview_url
                    .as_ref()?;
                urls::web(
                    &pattern
                        .replace("{key}", &key_in_url(&id.key))
                        .replace("{change_set}", &self.set.id),
                )
            });
        html! { @if let Some(url) = url { a href=(url) target="_blank" rel="noopener noreferrer" data-item-key="p" { "Preview" } } }
    }

    pub(super) fn viewed_box(&self) -> Markup {
        html! { @if self.may_decide() { label.check { input type="checkbox" data-viewed; " Viewed" } } }
    }

    pub(super) fn comment_box(&self, address: &str) -> Markup {
        let name = format!("comment {address}");
        html! { @if self.may_decide() { details.inset.comment open[self.typed.get(&name).is_some()] {
            summary { "Comment" }
            textarea name=(name) form="request-changes-form" rows="2" dir="auto" maxlength="4000" aria-label={ "Comment on " (text::flat(address)) }
                placeholder="Sent when you request changes" { (self.typed.raw(&name)) }
        } } }
    }
}

/// Where several changes all get the same record, it is said once.
fn take_shared_record(changes: &mut [Change]) -> Option<Fact> {
    let record = |change: &Change| change.fact.as_ref()?.after.clone();
    let first = record(changes.get(1)?).filter(|first| {
        changes
            .iter()
            .all(|each| record(each).as_ref() == Some(first))
    })?;
    changes.iter_mut().for_each(|change| change.fact = None);
    Some(first)
}

/// The media files that an entry names at or under `path`.
fn files_at(site: &Snapshot, id: &EntryId, path: &str) -> Vec<EntryId> {
    let is_under = |at: &str| {
        at.strip_prefix(path)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    let links = site.entry(id).into_iter().flat_map(|entry| &entry.links);
    links
        .filter(|link| *link.target.content_type == *MEDIA && is_under(&link.path))
        .map(|link| link.target.clone())
        .collect()
}
