//! What each undecided set would do to one entry.

use std::time::{Duration, Instant};

use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::proposal::{Kind, entry_changes};
use fluentcms_engine::{PendingChange, View};
use maud::{Markup, html};

use super::standing::Standings;
use crate::failure::Failure;
use crate::show::comparison::Comparison;
use crate::show::pictures::Pictures;
use crate::show::{text, urls, widgets};
use crate::visit::Visit;

/// Of older sets, only who and why is said.
const COMPARED: usize = 10;
const DIFFS_REFINED_FOR: Duration = Duration::from_millis(200);

/// `shown` is the version whose values the page has already.
pub async fn section(
    visit: &Visit,
    view: &View,
    standings: &Standings,
    id: &EntryId,
    shown: Option<i64>,
) -> Result<Markup, Failure> {
    let item = ItemId::Entry(id.clone());
    let deadline = Instant::now() + DIFFS_REFINED_FOR;
    let mut cards = Vec::new();
    for (index, change) in standings.changes(&item).iter().enumerate() {
        let is_on_the_page = change.kind == Kind::Create && change.proposed_version == shown;
        let mut diff = html! {};
        if index < COMPARED && change.kind != Kind::Delete && !is_on_the_page {
            diff = compare(visit, view, id, change, deadline).await?;
        }
        cards.push(card(visit, change, standings.deed(&item, change), diff));
    }
    Ok(html! {
        @if !cards.is_empty() {
            section.stack aria-label="Pending changes" {
                h2 { "Pending changes" }
                @for card in &cards { (card) }
            }
        }
    })
}

async fn compare(
    visit: &Visit,
    view: &View,
    id: &EntryId,
    change: &PendingChange,
    deadline: Instant,
) -> Result<Markup, Failure> {
    let mut versions = [None, None];
    let numbers = [change.base_version, change.proposed_version];
    for (version, number) in versions.iter_mut().zip(numbers) {
        if let Some(number) = number {
            let engine = &visit.engine;
            let reading = engine.entry_version(view, &id.content_type, &id.key, number);
            *version = Some(reading.await?);
        }
    }
    let [before, after] = versions.each_ref().map(Option::as_deref);
    let changes = entry_changes(before, after, |_| true);
    if changes.is_empty() {
        return Ok(html! { p.inset.quiet { "It changes fields that only its own set has." } });
    }
    let site = view.site().as_ref();
    let signer = visit.engine.signer().await?;
    let content_type = &view.collection(&id.content_type)?.content_type;
    let pictures = Pictures::new([site, site], [before, after], signer);
    let comparison = Comparison::new(content_type, after, site, deadline).with_pictures(pictures);
    Ok(comparison.list(&changes))
}

fn card(visit: &Visit, change: &PendingChange, deed: Markup, diff: Markup) -> Markup {
    let set = &change.set;
    let is_current = visit.draft.as_ref().is_some_and(|draft| draft.id == set.id);
    let place = |id: &EntryId, set: &str| {
        html! { a href=(urls::with(&urls::entry(id), &[("set", set)])) { (text::inline(&id.key)) } }
    };
    html! {
        article.card.item {
            header {
                h3 { a href=(urls::set(&set.id)) { (text::clipped(&set.rationale, 140)) } }
                @if is_current {
                    span.badge.warn { "Your current draft" }
                } @else {
                    (widgets::state(set))
                }
            }
            p.inset.quiet {
                (deed)
                @if let Some(from) = &change.moved_from { ", from " (place(from, "")) }
                @if let Some(to) = &change.moved_to {
                    ", to " (place(to, if is_current { "" } else { &set.id }))
                }
                @if let Some(at) = set.publish_at { " · goes live " (widgets::time(at)) }
            }
            (diff)
        }
    }
}
