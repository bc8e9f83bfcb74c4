//! One published entry or media file: its values and facts, where it is used, and its history.

use std::time::{Duration, Instant};

use fluentcms_core::entry::Entry;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::{HistoryItem, HistoryQuery, Signer, Usage};
use maud::{Markup, html};

use super::PAGE_SIZE;
use crate::failure::PageResult;
use crate::show::{changes, text, urls, values, widgets};
use crate::visit::Visit;

const HISTORY_PER_PAGE: usize = 10;

pub async fn show(visit: Visit) -> PageResult {
    let slug = visit.segments.get("slug").to_owned();
    let key = visit.segments.get("key").to_owned();
    let (view, signer) = (visit.view().await?, visit.engine.signer().await?);
    let query = HistoryQuery {
        slug: &slug,
        key: &key,
        field: None,
        skip: visit.offset(HISTORY_PER_PAGE),
        limit: HISTORY_PER_PAGE,
    };
    let (history, total) = visit.engine.entry_history(&visit.actor, query).await?;
    let history = html! { h2 { "History" } (publishes(&history)) (widgets::pager(&visit, "page", total.div_ceil(HISTORY_PER_PAGE))) };
    let Ok(entry) = view.entry(&slug, &key) else {
        return Ok(visit.page(
            &key,
            html! {},
            &[],
            html! { p.notice { "This entry is deleted. Reverting the set that deleted it brings it back." } (history) },
        ));
    };
    let (item, usages) = (
        ItemId::Entry(entry.id.clone()),
        view.where_used(&slug, &key, None)?,
    );
    let actions = html! {
        (widgets::button_link(&urls::with("/delete", &[("item", &item.to_string())]), "Delete"))
        a.button.primary href=(urls::editor(&item, "")) { "Edit" }
    };
    let (provenance, is_media) = (&entry.published.provenance, entry.id.is_media());
    Ok(visit.page(&if is_media { key } else { view.site().title(&entry) }, actions, &[], html! {
        p.row.quiet {
            span { a href=(if is_media { "/files".to_owned() } else { format!("/entries/{slug}") }) { (text::inline(&entry.content_type.name)) } " · " (text::inline(&entry.id.key)) " · version " (entry.version()) }
            @if provenance.ai_involved { span.badge { "An agent had a hand in it" } }
            @if !provenance.unreviewed.is_empty() { span.badge.warn { "Not all reviewed by a person" } }
        }
        (fields(view.site(), signer, &entry))
        h2 { "Where it is used" }
        (used(&visit, &usages))
        (history)
    }))
}

fn fields(site: &Snapshot, signer: &Signer, entry: &Entry) -> Markup {
    html! { dl.card.facts { @for field in &entry.content_type.fields {
        dt { (text::label(&field.name)) @if field.private { " " span.badge { "private" } } }
        dd { @match entry.values.get(&field.name) {
            None => span.quiet { "Empty" },
            Some(_) if entry.id.is_media() && field.name == "file" => (values::file(signer, entry)),
            Some(value) => {
                (values::value(site, signer, field, value))
                @if entry.content_type.entity { p.quiet {
                    (values::fact(entry.fact(field)))
                    @if entry.fact(field).is_some_and(|fact| fact.has_expired(jiff::Timestamp::now())) { " " span.badge.warn { "Stale" } }
                } }
            }
        } }
    } } }
}

fn used(visit: &Visit, usages: &[Usage]) -> Markup {
    let shown = usages
        .iter()
        .skip(visit.query.number("uses").unwrap_or(1).saturating_sub(1) * PAGE_SIZE)
        .take(PAGE_SIZE);
    html! {
        @if usages.is_empty() { (widgets::empty(html! { "No other entry refers to it or quotes it." })) } @else {
            (widgets::table("Where it is used", &["Entry", "How"], html! { @for usage in shown { tr {
                @let id = EntryId::new(usage.content_type, usage.key);
                td { a href=(urls::entry(&id)) { (text::inline(&id.to_string())) } }
                td { @for each in &usage.uses { div { code { (each.path) } @match each.field { Some(field) => { " quotes its " (field) }, None => " refers to it" } } } }
            } } }))
        }
        (widgets::pager(visit, "uses", usages.len().div_ceil(PAGE_SIZE)))
    }
}

fn publishes(history: &[HistoryItem]) -> Markup {
    let deadline = Instant::now() + Duration::from_millis(500);
    html! { @for (index, each) in history.iter().enumerate() { article.card.item {
        header {
            span.badge { @match each.version { Some(version) => { "Version " (version) }, None => "Deleted" } }
            h3 { a href=(urls::set(&each.change_set_id)) { (text::inline(&fluentcms_core::fault::clip(&each.rationale, 140))) } }
        }
        p.inset.quiet {
            (widgets::actor(&each.by))
            @if each.approved_by.is_empty() { " · published by a routing rule" }
            @for reviewer in &each.approved_by { " · approved by " (widgets::actor(reviewer)) }
            @if let Some(at) = each.published_at { " · " (widgets::time(at)) }
            @for source in each.sources.iter().take(3) { " · " (text::source(source)) }
        }
        details.inset open[index == 0 && history.len() > 1] { summary { "What changed" } (changes::list(&each.changes, deadline)) }
    } } }
}
