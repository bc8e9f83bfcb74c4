//! Whether an item is live, and who has a change to it pending.

use std::collections::HashMap;
use std::sync::Arc;

use fluentcms_core::entry::Entry;
use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::Kind;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::{PendingChange, Stage};
use maud::{Markup, html};

use crate::failure::Failure;
use crate::show::text;
use crate::visit::Visit;

const AUTHORS_NAMED: usize = 2;

pub struct Standings {
    pub live: Arc<Snapshot>,
    pending: HashMap<ItemId, Vec<PendingChange>>,
    reader_id: String,
}

impl Standings {
    pub async fn of(visit: &Visit, items: &[ItemId]) -> Result<Self, Failure> {
        Ok(Self {
            live: visit.engine.published().await?,
            pending: visit.engine.pending_changes(&visit.person, items).await?,
            reader_id: visit.person.id.clone(),
        })
    }

    pub async fn of_entries(visit: &Visit, entries: &[Arc<Entry>]) -> Result<Self, Failure> {
        let items: Vec<ItemId> = entries.iter().map(|entry| item_of(entry)).collect();
        Self::of(visit, &items).await
    }

    pub fn is_live(&self, item: &ItemId) -> bool {
        self.live.item(item).is_some()
    }

    /// With the newest set first.
    pub fn changes(&self, item: &ItemId) -> &[PendingChange] {
        self.pending.get(item).map_or(&[], Vec::as_slice)
    }

    pub fn badges(&self, item: &ItemId) -> Markup {
        let changes = self.changes(item).iter();
        let mut stages: Vec<Stage> = changes.map(|change| Stage::of(&change.set)).collect();
        stages.sort_unstable();
        stages.dedup();
        html! {
            span.badges {
                @if self.is_live(item) {
                    span.badge.good { "Live" }
                } @else if stages.is_empty() {
                    span.badge { "Unpublished" }
                }
                @for stage in stages { " " (stage_badge(stage)) }
            }
        }
    }

    /// The badges, and below them who changes it.
    pub fn summary(&self, item: &ItemId) -> Markup {
        let changes = self.changes(item);
        html! {
            (self.badges(item))
            @for change in changes.iter().take(AUTHORS_NAMED) {
                " " span.pending-by { (self.deed(item, change)) }
            }
            @if changes.len() > AUTHORS_NAMED {
                " " span.pending-by { "and " (changes.len() - AUTHORS_NAMED) " more" }
            }
        }
    }

    /// Such as "Changed by you".
    pub fn deed(&self, item: &ItemId, change: &PendingChange) -> Markup {
        let is_move = change.moved_from.is_some() || change.moved_to.is_some();
        let verb = match change.kind {
            _ if is_move => "Moved",
            Kind::Create => "Added",
            Kind::Update => "Changed",
            Kind::Delete if item.plain_entry().is_some() => "To be unpublished",
            Kind::Delete => "To be deleted",
        };
        let author = &change.set.initiator;
        html! {
            (verb) " by "
            @if author.id == self.reader_id { "you" } @else { (text::clipped(&author.name, 40)) }
        }
    }
}

pub fn item_of(entry: &Entry) -> ItemId {
    ItemId::Entry(entry.id.clone())
}

fn stage_badge(stage: Stage) -> Markup {
    match stage {
        Stage::Draft => html! { span.badge.warn { "Draft" } },
        Stage::Scheduled => html! { span.badge.info { "Scheduled" } },
        _ => html! { span.badge.info { "In review" } },
    }
}
