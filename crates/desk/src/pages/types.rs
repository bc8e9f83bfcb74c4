use fluentcms_core::item::ItemId;
use maud::html;

use crate::failure::PageResult;
use crate::show::{text, type_changes, urls, widgets};
use crate::visit::Visit;

pub async fn list(visit: Visit) -> PageResult {
    let types = visit.engine.content_types(&visit.actor).await?;
    Ok(visit.page("Content types", html! { a.button.primary href="/type-editor" { "New type" } }, &[], html! {
        @if types.is_empty() { (widgets::empty(html! { "A type says which fields an entry has. Create one, or ask an agent to." })) }
        @for (current, content_type) in types.values().filter_map(|current| Some((current, current.version.schema()?))) { article.card.item {
            @let item = ItemId::Schema(content_type.slug.clone());
            header {
                h2 { (text::inline(&content_type.name)) " " span.address { (content_type.slug) } }
                @if content_type.entity { span.badge.info { "Entity" } }
                @match &current.proposed_in {
                    Some(set) => a href=(urls::set(set)) { "As proposed" },
                    None => { a href=(urls::with("/delete", &[("item", &item.to_string())])) { "Delete" } a href=(urls::editor(&item, "")) { "Edit" } }
                }
            }
            @if let Some(description) = &content_type.description { p.inset.quiet { (text::inline(description)) } }
            dl.facts { @for field in &content_type.fields { dt { (field.name) } dd { (text::message(&type_changes::described(&field.to_json(false)))) } } }
        } }
    }))
}
