//! One published entry or media file: its values and facts, where it is used, and its history.

use fluentcms_core::entry::Entry;
use fluentcms_core::hidden::Class;
use fluentcms_core::item::{EntryId, ItemId, normal_key};
use fluentcms_core::schema::Field;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::{Signer, View};
use jiff::Timestamp;
use maud::{Markup, html};

use super::history::{self, History};
use super::usages;
use crate::failure::PageResult;
use crate::show::{addresses, text, urls, values, widgets};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> PageResult {
    let key = normal_key(visit.segments.get("key"));
    let id = EntryId::new(visit.segments.get("slug"), &key);
    let view = visit.view().await?;
    let site = view.site();
    let signer = visit.engine.signer().await?;
    let history = History::load(&visit, &view, &id).await?;
    let Some(entry) = site.entry(&id) else {
        return gone(&visit, &view, &id, &history).await;
    };
    let users = usages::by_others(&view, &id)?;
    let item = ItemId::Entry(id.clone());
    let title = if id.is_media() {
        key
    } else {
        site.title(entry)
    };
    let is_redirect = id.class() == Class::Redirect;
    let actions = html! {
        (widgets::button_link(&urls::deletion(&item), "Delete"))
        @if !is_redirect { (widgets::button_link(&urls::moving(&item), "Move")) }
        a.button.primary href=(urls::editor(&item, "")) { "Edit" }
    };
    let body = html! {
        (subtitle(site, entry))
        (fields(site, signer, entry))
        @if !is_redirect {
            h2 { "Where it is used" }
            @if users.is_empty() {
                (widgets::empty("Nothing else refers to it, links to it or quotes it."))
            } @else {
                (usages::table(&visit, site, &id, &users))
            }
        }
        (history.render(&visit, &view, true)?)
    };
    Ok(visit.page(&title, actions, &[], body))
}

/// The page of a key that is no longer live.
async fn gone(visit: &Visit, view: &View, id: &EntryId, history: &History) -> PageResult {
    let Visit { engine, actor, .. } = visit;
    let (latest, _) = engine
        .entry_history(actor, history::query(id, 0, 2))
        .await?;
    let moved_to = history::moved_to(visit, id).await?;
    let last_version = latest.iter().find_map(|publish| publish.version);
    let actions = html! {
        @if moved_to.is_none() && let Some(version) = last_version {
            a.button.primary href=(urls::restoring(id, version)) { "Restore" }
        }
    };
    let body = html! {
        p.notice {
            @match &moved_to {
                Some(new) => { "It has moved to " (widgets::entry_link(new)) "." }
                None => "It is deleted, and can be restored as it was in any version.",
            }
        }
        (history.render(visit, view, moved_to.is_none())?)
    };
    Ok(visit.page(&id.key, actions, &[], body))
}

fn subtitle(site: &Snapshot, entry: &Entry) -> Markup {
    let provenance = &entry.published.provenance;
    let list_url = urls::list(&entry.id.content_type);
    html! {
        p.row.quiet {
            span.path {
                a href=(list_url) { (text::inline(&entry.content_type.name)) }
                " · " (text::inline(&entry.id.key))
                " · version " (entry.version())
                @if let Some(url) = entry.url() { " · " (addresses::link(site, url)) }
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
                    (text::inline(&text::field_label(field)))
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
