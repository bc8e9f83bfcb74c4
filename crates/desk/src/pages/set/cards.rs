//! One item of a set, with its findings and threads beside the text that they concern.

use std::mem::take;
use std::sync::Arc;

use fluentcms_core::entry::{Entry, Fact};
use fluentcms_core::finding::Finding;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::locale::split_path;
use fluentcms_core::media::MEDIA;
use fluentcms_core::proposal::{Change, ItemDiff, ItemSince, Kind, Remarks, ReviewedItem, Since};
use fluentcms_core::settings;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::Thread;
use maud::{Markup, html};

use super::beside::Beside;
use super::item_parts::anchor;
use super::marks::Carried;
use super::plan::Place;
use super::structure::sentences;
use super::{Reading, translations};
use crate::show::comparison::Comparison;
use crate::show::pictures::Pictures;
use crate::show::places::is_at_or_under;
use crate::show::{addresses, changes, text, values};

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
        let findings = self.findings_on(&diff.item);
        let (shown, left_out) = findings.split_at(findings.len().min(FINDINGS_SHOWN));
        let sites = self.review.sites();
        let beside = Beside {
            findings: shown,
            threads: self.threads_on(&diff.item),
            amendment: None,
        };
        let amendments = self.amendment_blocks(&diff.item, beside);
        html! {
            article.card.item id=(anchor(&diff.item)) tabindex="-1" data-stop data-item=(diff.item)
                data-comments-place
            {
                (self.card_header(place, &diff, &remarks))
                @if !amendments.is_empty() {
                    @for block in amendments { (block) }
                    details.whole open[!place.is_long()] {
                        summary.inset { "The whole change, from the live site" }
                        (self.card_body(diff, &remarks, sites, entries, Beside::default()))
                    }
                } @else {
                    (self.card_body(diff, &remarks, sites, entries, beside))
                }
                @if !left_out.is_empty() {
                    p.inset.quiet { "And " (left_out.len()) " more findings." }
                }
                (self.folded(&place.folded))
            }
        }
    }

    /// What has changed since the item was last read, and then each change carried from before.
    /// Its findings and threads stand in the first.
    fn amendment_blocks<'a>(&'a self, item: &ItemId, mut beside: Beside<'a>) -> Vec<Markup> {
        let shows = |it: &ItemSince| it.since == Since::Changed && !it.diff.changes.is_empty();
        let mut blocks = Vec::new();
        if let Some(changes) = self.changes
            && let Some(changed) = self.change_to(item).filter(|it| shows(it))
        {
            beside.amendment = Some(changed);
            let caption = format!("Since {}", self.earlier_moment());
            let site = &changes.interim.site;
            blocks.push(self.amendment(&caption, changed, site, take(&mut beside)));
        }
        for Carried { changed, site } in self.carried(item) {
            if shows(changed) {
                let caption = "From an earlier round, and not asked for";
                blocks.push(self.amendment(caption, changed, site, take(&mut beside)));
            }
        }
        blocks
    }

    fn amendment(
        &self,
        caption: &str,
        amendment: &ItemSince,
        earlier_site: &Arc<Snapshot>,
        beside: Beside,
    ) -> Markup {
        let [_, after] = self.review.sites();
        let sites = [earlier_site, after];
        let id = amendment.diff.item.entry();
        let entries = sites.map(|site| id.and_then(|id| site.entry(id)).map(AsRef::as_ref));
        let mut diff = amendment.diff.clone();
        if after.item(&diff.item).is_some() {
            diff.kind = Kind::Update;
        }
        html! {
            div.amendment {
                p.inset.quiet { (caption) }
                (self.card_body(diff, &Remarks::default(), sites, entries, beside))
            }
        }
    }

    fn card_body(
        &self,
        mut diff: ItemDiff,
        remarks: &Remarks,
        sites: [&Arc<Snapshot>; 2],
        entries: [Option<&Entry>; 2],
        beside: Beside,
    ) -> Markup {
        let shared_record = take_shared_record(&mut diff.changes);
        html! {
            @for finding in beside.findings_at(&diff, None) { (self.finding(finding, false)) }
            @if diff.item.is_structure() {
                (sentences(&diff))
            } @else {
                dl.facts {
                    (self.remarks(&diff.item, remarks))
                    (translations::addresses(sites[1], remarks))
                    @let comparison = self.comparison(sites, entries);
                    (self.rows(&diff, comparison.as_ref(), beside))
                    @if let Some(comparison) = &comparison {
                        (translations::now_current(entries, comparison))
                    }
                    (translations::outdated(entries))
                }
            }
            @if let Some(record) = shared_record {
                p.inset.quiet { "Each of these: " (values::fact(Some(&record))) }
            }
            (self.item_threads(&beside.threads_at(&diff, None)))
        }
    }

    pub(super) fn item_threads(&self, threads: &[&Thread]) -> Markup {
        html! {
            @for thread in threads { div.inset { (self.thread(thread, true)) } }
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

    fn card_header(&self, place: &Place, diff: &ItemDiff, remarks: &Remarks) -> Markup {
        let is_move = remarks.moved_from.is_some();
        let is_settings = diff.item == settings::item();
        let (tone, kind) = match diff.kind {
            _ if is_move => ("info", "Moved"),
            Kind::Create if !is_settings => ("good", "New"),
            Kind::Delete if !is_settings => ("bad", "Deleted"),
            _ => ("info", "Changed"),
        };
        html! {
            header {
                (self.pick_box(&diff.item))
                span.badge.(tone) { (kind) }
                h3 { (self.title(&diff.item)) }
                (self.change_badges(&diff.item))
                (self.area_badge(&diff.item))
                (self.preview_link(&diff.item, translations::only_locale(diff)))
                (self.item_comment_link(&diff.item))
                @if diff.kind != Kind::Delete { (self.edit_link(diff)) }
                (self.leave_out_button(&diff.item))
                (self.viewed_box(place.indexes()))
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
    fn rows(&self, diff: &ItemDiff, comparison: Option<&Comparison>, beside: Beside) -> Markup {
        // Where the item has one change, its header has said why.
        let amendment = beside
            .amendment
            .filter(|_| diff.changes.len() > 1 || !self.carried(&diff.item).is_empty());
        html! {
            @for (index, change) in diff.changes.iter().enumerate() {
                @let findings = beside.findings_at(diff, Some(index));
                @let flagged = flagged_texts(&findings);
                dt {
                    @match comparison {
                        Some(comparison) => (comparison.name(change)),
                        None => (text::inline(&change.path)),
                    }
                    @if let Some(amendment) = amendment {
                        " " (self.cause_badge(amendment, Some(&change.path)))
                    }
                }
                dd.change data-comments-place {
                    @match comparison {
                        Some(comparison) => (comparison.with_source(change, &flagged)),
                        None => (changes::change(change, &flagged, self.deadline)),
                    }
                    (self.field_comment_link(&diff.item, &change.path))
                    @for finding in &findings { (self.finding(finding, false)) }
                    @for thread in beside.threads_at(diff, Some(index)) {
                        (self.thread(thread, thread.first.path.as_ref() != Some(&change.path)))
                    }
                }
            }
        }
    }

    /// Absent for a rule.
    fn comparison<'a>(
        &'a self,
        [before, after]: [&'a Arc<Snapshot>; 2],
        entries: [Option<&'a Entry>; 2],
    ) -> Option<Comparison<'a>> {
        let [old, new] = entries;
        let comparison = Comparison::new(&new.or(old)?.content_type, new, after, self.deadline);
        Some(comparison.with_pictures(Pictures::new([before, after], entries, self.signer)))
    }

    pub(super) fn names_a_file(&self, id: &EntryId, path: &str) -> bool {
        self.review
            .sites()
            .iter()
            .any(|site| !files_at(site, id, path).is_empty())
    }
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
        .filter(|link| {
            *link.target.content_type == *MEDIA && is_at_or_under(&link.path, &split_path(path).0)
        })
        .map(|link| link.target.clone())
        .collect()
}
