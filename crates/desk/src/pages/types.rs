//! The content types as the draft would leave them, with those that other sets propose.

use fluentcms_core::item::ItemId;
use fluentcms_core::schema::{ContentType, Field};
use fluentcms_core::snapshot::Collection;
use maud::{Markup, html};

use super::in_set;
use super::standing::Standings;
use crate::failure::PageResult;
use crate::show::{text, type_changes, urls, widgets};
use crate::visit::Visit;

const NO_TYPES: &str = "A type says which fields an entry has. Create one, or ask an agent to.";

pub async fn list(visit: Visit) -> PageResult {
    let view = visit.view().await?;
    let types = visit.engine.content_types(&visit.actor).await?;
    let items: Vec<ItemId> = types.keys().cloned().map(ItemId::Schema).collect();
    let standings = Standings::of(&visit, &items).await?;
    let editor = in_set(&visit, "/type-editor");
    let actions = visit.structure_button(&editor, "New type");
    let body = html! {
        @if types.is_empty() { (widgets::empty(NO_TYPES)) }
        @for (slug, current) in &types {
            @if let Some(collection) = view.site().collection(slug) {
                (card(&collection.content_type, &standings, links(&visit, collection)))
            } @else if let Some(content_type) = current.version.schema() {
                @let set = current.deleted_in.as_ref().or(current.proposed_in.as_ref());
                (card(content_type, &standings, link_to_set(set)))
            }
        }
    };
    Ok(visit.page("Content types", actions, &[], body))
}

fn links(visit: &Visit, collection: &Collection) -> Markup {
    let slug = &collection.content_type.slug;
    let item = ItemId::Schema(slug.clone());
    let (entries_url, entries) = match collection.entry_count() {
        0 if visit.may_write(slug, None) => {
            (format!("/edit/{slug}"), "Write its first entry".to_owned())
        }
        count => (urls::list(slug), text::count(count, "entry", "entries")),
    };
    html! {
        a href=(in_set(visit, &entries_url)) { (entries) }
        @if visit.may_change_structure() {
            a href=(in_set(visit, &urls::deletion(&item))) { "Delete" }
            a href=(in_set(visit, &urls::editor(&item, ""))) { "Edit" }
        }
    }
}

fn link_to_set(id: Option<&String>) -> Markup {
    html! { @if let Some(id) = id { a href=(urls::set(id)) { "See its set" } } }
}

fn card(content_type: &ContentType, standings: &Standings, links: Markup) -> Markup {
    html! {
        article.card.item {
            header {
                h2 { (text::inline(&content_type.name)) " " span.address { (content_type.slug) } }
                @if content_type.entity {
                    span.badge.info { "Entity" }
                }
                span.status { (standings.summary(&ItemId::Schema(content_type.slug.clone()))) }
                span.row { (links) }
            }
            @if let Some(description) = &content_type.description {
                p.inset.quiet { (text::inline(description)) }
            }
            (field_list(&content_type.fields))
        }
    }
}

/// Folded, under the first few labels.
pub(super) fn field_list(fields: &[Field]) -> Markup {
    let labels: Vec<String> = fields.iter().map(text::field_label).collect();
    html! {
        details.inset {
            summary {
                (text::count(fields.len(), "field", "fields"))
                @if !fields.is_empty() { ": " (text::clipped(&labels.join(", "), 100)) }
            }
            dl.facts {
                @for field in fields {
                    dt { (field.name) }
                    dd { (text::message(&type_changes::described(&field.to_json(false)))) }
                }
            }
        }
    }
}
