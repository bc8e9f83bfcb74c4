//! An entry's publishes, under every key that it has had.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fluentcms_core::entry::Entry;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Error, HistoryItem, HistoryQuery, View};
use maud::{Markup, html};

use super::in_set;
use crate::failure::Failure;
use crate::show::comparison::Comparison;
use crate::show::{text, urls, widgets};
use crate::visit::Visit;

const PER_PAGE: usize = 10;
const DIFFS_REFINED_FOR: Duration = Duration::from_millis(500);

pub struct History {
    id: EntryId,
    /// One page of them, each with the entry as it left it.
    publishes: Vec<(HistoryItem, Option<Arc<Entry>>)>,
    total: usize,
}

impl History {
    pub async fn load(visit: &Visit, view: &View, id: &EntryId) -> Result<Self, Failure> {
        let engine = &visit.engine;
        let (items, total) = publishes(visit, id, visit.offset("page", PER_PAGE), PER_PAGE).await?;
        let mut publishes = Vec::new();
        for item in items {
            let mut entry = None;
            if let Some(number) = item.version {
                entry = Some(
                    engine
                        .entry_version(view, &id.content_type, &id.key, number)
                        .await?,
                );
            }
            publishes.push((item, entry));
        }
        Ok(Self {
            id: id.clone(),
            publishes,
            total,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.total == 0
    }

    /// With `may_restore`, each version but the one that the draft has offers to come back.
    pub fn render(&self, visit: &Visit, view: &View, may_restore: bool) -> Result<Markup, Failure> {
        if self.is_empty() {
            return Ok(html! {});
        }
        let content_type = &view.collection(&self.id.content_type)?.content_type;
        let present = view.site().entry(&self.id).map(|entry| entry.version());
        let deadline = Instant::now() + DIFFS_REFINED_FOR;
        let mut cards = Vec::new();
        for (index, (publish, entry)) in self.publishes.iter().enumerate() {
            let comparison = Comparison::new(content_type, entry.as_deref(), view.site(), deadline);
            let restorable = publish
                .version
                .filter(|_| may_restore && publish.version != present);
            let restore_url =
                restorable.map(|version| in_set(visit, &urls::restoring(&self.id, version)));
            let is_open = index == 0 && self.publishes.len() > 1;
            cards.push(card(publish, &comparison, restore_url, is_open));
        }
        Ok(html! {
            h2 { "History" }
            @for card in &cards { (card) }
            (widgets::pager(visit, "page", self.total.div_ceil(PER_PAGE)))
        })
    }
}

/// None for an entry that has never been live.
async fn publishes(
    visit: &Visit,
    id: &EntryId,
    skip: usize,
    limit: usize,
) -> Result<(Vec<HistoryItem>, usize), Error> {
    let Visit { engine, actor, .. } = visit;
    let is_unknown =
        |fault: &Fault| fault.is(Code::EntryNotFound) || fault.is(Code::ContentTypeNotFound);
    match engine.entry_history(actor, query(id, skip, limit)).await {
        Err(Error::Refused(faults)) if faults.iter().all(is_unknown) => Ok((Vec::new(), 0)),
        found => found,
    }
}

/// Whether an entry has had the key, or waits for it in a set. A new one would take over the
/// first's history, and could not go live beside the second.
pub async fn is_spoken_for(visit: &Visit, id: &EntryId) -> Result<bool, Error> {
    let item = [ItemId::Entry(id.clone())];
    let pending = visit.engine.pending_changes(&visit.person, &item).await?;
    let (_, published) = publishes(visit, id, 0, 1).await?;
    Ok(published > 0 || !pending.is_empty())
}

pub fn query(id: &EntryId, skip: usize, limit: usize) -> HistoryQuery<'_> {
    HistoryQuery {
        slug: &id.content_type,
        key: &id.key,
        field: None,
        skip,
        limit,
    }
}

fn card(
    publish: &HistoryItem,
    comparison: &Comparison,
    restore_url: Option<String>,
    is_open: bool,
) -> Markup {
    let (moved, changes) = match publish.changes.split_first() {
        Some((first, rest)) if first.path == "_key" => (Some(first), rest),
        _ => (None, publish.changes.as_slice()),
    };
    let set_url = urls::set(&publish.change_set_id);
    html! {
        article.card.item {
            header {
                span.badge {
                    @match publish.version {
                        Some(version) => { "Version " (version) }
                        None => "Unpublished",
                    }
                }
                h3 { a href=(set_url) { (text::clipped(&publish.rationale, 140)) } }
                @if let Some(url) = restore_url { a href=(url) { "Restore this version" } }
            }
            (byline(publish))
            @if let Some(moved) = moved {
                p.inset {
                    span.badge.info { "Moved" }
                    " from " code { (text::inline(moved.before.as_str().unwrap_or_default())) }
                    " to " code { (text::inline(moved.after.as_str().unwrap_or_default())) }
                }
            }
            @if !changes.is_empty() {
                details.inset open[is_open] {
                    summary { "What changed" }
                    (comparison.list(changes))
                }
            }
        }
    }
}

fn byline(publish: &HistoryItem) -> Markup {
    html! {
        p.inset.quiet {
            (widgets::actor(&publish.by))
            @if publish.approved_by.is_empty() { " · published by a routing rule" }
            @for reviewer in &publish.approved_by {
                " · approved by " (widgets::actor(reviewer))
            }
            @if let Some(at) = publish.published_at { " · " (widgets::time(at)) }
            @for source in publish.sources.iter().take(3) { " · " (text::source(source)) }
        }
    }
}

/// Where the key's last publish moved its entry, if that is what it did.
pub async fn moved_to(visit: &Visit, id: &EntryId) -> Result<Option<EntryId>, Failure> {
    let Visit { engine, actor, .. } = visit;
    let (latest, _) = publishes(visit, id, 0, 1).await?;
    let Some(publish) = latest.first() else {
        return Ok(None);
    };
    let review = engine.review(actor, &publish.change_set_id).await?;
    let moved_to = review.remarks(&ItemId::Entry(id.clone())).moved_to;
    Ok(moved_to.as_ref().and_then(ItemId::entry).cloned())
}
