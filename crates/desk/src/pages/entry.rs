//! One published entry or media file: its values and facts, where it is used, and its history.

use std::time::{Duration, Instant};

use fluentcms_core::entry::Entry;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::schema::Field;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::{HistoryItem, HistoryQuery, Signer, Usage};
use jiff::Timestamp;
use maud::{Markup, html};

use super::PAGE_SIZE;
use crate::failure::{Failure, PageResult};
use crate::show::{changes, text, urls, values, widgets};
use crate::visit::Visit;

const HISTORY_PER_PAGE: usize = 10;
const DIFFS_REFINED_FOR: Duration = Duration::from_millis(500);

pub async fn show(visit: Visit) -> PageResult {
    let slug = visit.segments.get("slug");
    let key = visit.segments.get("key");
    let view = visit.view().await?;
    let signer = visit.engine.signer().await?;
    let history = history(&visit, slug, key).await?;
    let Ok(entry) = view.entry(slug, key) else {
        let body = html! {
            p.notice { "This entry is deleted. Reverting the set that deleted it brings it back." }
            (history)
        };
        return Ok(visit.page(key, html! {}, &[], body));
    };
    let usages = view.where_used(slug, key, None)?;
    let item = ItemId::Entry(entry.id.clone());
    let title = if entry.id.is_media() {
        key.to_owned()
    } else {
        view.site().title(&entry)
    };
    let actions = html! {
        (widgets::button_link(&urls::deletion(&item), "Delete"))
        a.button.primary href=(urls::editor(&item, "")) { "Edit" }
    };
    let body = html! {
        (subtitle(&entry))
        (fields(view.site(), signer, &entry))
        h2 { "Where it is used" }
        (usage_table(&visit, &usages))
        (history)
    };
    Ok(visit.page(&title, actions, &[], body))
}

fn subtitle(entry: &Entry) -> Markup {
    let provenance = &entry.published.provenance;
    let list_url = if entry.id.is_media() {
        "/files".to_owned()
    } else {
        format!("/entries/{}", entry.id.content_type)
    };
    html! {
        p.row.quiet {
            span {
                a href=(list_url) { (text::inline(&entry.content_type.name)) }
                " · " (text::inline(&entry.id.key))
                " · version " (entry.version())
            }
            @if provenance.ai_involved {
                span.badge { "An agent had a hand in it" }
            }
            @if !provenance.unreviewed.is_empty() {
                span.badge.warn { "Not all reviewed by a person" }
            }
        }
    }
}

fn fields(site: &Snapshot, signer: &Signer, entry: &Entry) -> Markup {
    html! {
        dl.card.facts {
            @for field in &entry.content_type.fields {
                dt {
                    (text::label(&field.name))
                    @if field.private {
                        " " span.badge { "private" }
                    }
                }
                dd { (field_value(site, signer, entry, field)) }
            }
        }
    }
}

fn field_value(site: &Snapshot, signer: &Signer, entry: &Entry, field: &Field) -> Markup {
    let Some(value) = entry.values.get(&field.name) else {
        return html! { span.quiet { "Empty" } };
    };
    if entry.id.is_media() && field.name == "file" {
        return values::file(signer, entry);
    }
    let fact = entry.fact(field);
    html! {
        (values::value(site, signer, field, value))
        @if entry.content_type.entity {
            p.quiet {
                (values::fact(fact))
                @if fact.is_some_and(|fact| fact.has_expired(Timestamp::now())) {
                    " " span.badge.warn { "Stale" }
                }
            }
        }
    }
}

fn usage_table(visit: &Visit, usages: &[Usage]) -> Markup {
    if usages.is_empty() {
        return widgets::empty("No other entry refers to it or quotes it.");
    }
    let shown = usages
        .iter()
        .skip(visit.offset("uses", PAGE_SIZE))
        .take(PAGE_SIZE);
    let rows = html! { @for usage in shown { (usage_row(usage)) } };
    html! {
        (widgets::table("Where it is used", &["Entry", "How"], rows))
        (widgets::pager(visit, "uses", usages.len().div_ceil(PAGE_SIZE)))
    }
}

fn usage_row(usage: &Usage) -> Markup {
    html! {
        tr {
            td { (widgets::entry_link(&EntryId::new(usage.content_type, usage.key))) }
            td {
                @for place in &usage.uses {
                    div {
                        code { (place.path) }
                        @match place.field {
                            Some(field) => { " quotes its " (field) }
                            None => " refers to it",
                        }
                    }
                }
            }
        }
    }
}

async fn history(visit: &Visit, slug: &str, key: &str) -> Result<Markup, Failure> {
    let query = HistoryQuery {
        slug,
        key,
        field: None,
        skip: visit.offset("page", HISTORY_PER_PAGE),
        limit: HISTORY_PER_PAGE,
    };
    let (publishes, total) = visit.engine.entry_history(&visit.actor, query).await?;
    let deadline = Instant::now() + DIFFS_REFINED_FOR;
    Ok(html! {
        h2 { "History" }
        @for (index, publish) in publishes.iter().enumerate() {
            @let is_open = index == 0 && publishes.len() > 1;
            (publish_card(publish, is_open, deadline))
        }
        (widgets::pager(visit, "page", total.div_ceil(HISTORY_PER_PAGE)))
    })
}

fn publish_card(publish: &HistoryItem, is_open: bool, deadline: Instant) -> Markup {
    let set_url = urls::set(&publish.change_set_id);
    html! {
        article.card.item {
            header {
                span.badge {
                    @match publish.version {
                        Some(version) => { "Version " (version) }
                        None => "Deleted",
                    }
                }
                h3 { a href=(set_url) { (text::clipped(&publish.rationale, 140)) } }
            }
            p.inset.quiet {
                (widgets::actor(&publish.by))
                @if publish.approved_by.is_empty() { " · published by a routing rule" }
                @for reviewer in &publish.approved_by {
                    " · approved by " (widgets::actor(reviewer))
                }
                @if let Some(at) = publish.published_at { " · " (widgets::time(at)) }
                @for source in publish.sources.iter().take(3) { " · " (text::source(source)) }
            }
            details.inset open[is_open] {
                summary { "What changed" }
                (changes::list(&publish.changes, deadline))
            }
        }
    }
}
