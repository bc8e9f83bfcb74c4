//! The content types, with those that are only proposed.

use fluentcms_core::item::ItemId;
use fluentcms_core::schema::{ContentType, Field};
use maud::{Markup, html};

use crate::failure::PageResult;
use crate::show::{text, type_changes, urls, widgets};
use crate::visit::Visit;

const NO_TYPES: &str = "A type says which fields an entry has. Create one, or ask an agent to.";

pub async fn list(visit: Visit) -> PageResult {
    let types = visit.engine.content_types(&visit.actor).await?;
    let actions = html! { a.button.primary href="/type-editor" { "New type" } };
    let body = html! {
        @if types.is_empty() { (widgets::empty(NO_TYPES)) }
        @for current in types.values() {
            @if let Some(content_type) = current.version.schema() {
                (card(content_type, current.proposed_in.as_deref()))
            }
        }
    };
    Ok(visit.page("Content types", actions, &[], body))
}

fn card(content_type: &ContentType, proposed_in: Option<&str>) -> Markup {
    let item = ItemId::Schema(content_type.slug.clone());
    html! {
        article.card.item {
            header {
                h2 { (text::inline(&content_type.name)) " " span.address { (content_type.slug) } }
                @if content_type.entity {
                    span.badge.info { "Entity" }
                }
                @if let Some(set) = proposed_in {
                    a href=(urls::set(set)) { "As proposed" }
                } @else {
                    a href=(urls::deletion(&item)) { "Delete" }
                    a href=(urls::editor(&item, "")) { "Edit" }
                }
            }
            @if let Some(description) = &content_type.description {
                p.inset.quiet { (text::inline(description)) }
            }
            (field_list(&content_type.fields))
        }
    }
}

pub(super) fn field_list(fields: &[Field]) -> Markup {
    html! {
        dl.facts {
            @for field in fields {
                dt { (field.name) }
                dd { (text::message(&type_changes::described(&field.to_json(false)))) }
            }
        }
    }
}
