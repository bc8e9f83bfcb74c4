//! The components, each with what uses it.

use fluentcms_core::component::{self, Component};
use fluentcms_core::hidden::COMPONENT;
use fluentcms_core::item::ItemId;
use fluentcms_core::schema::ContentType;
use fluentcms_core::snapshot::Snapshot;
use maud::{Markup, html};

use super::in_set;
use super::standing::Standings;
use super::types::field_list;
use crate::failure::PageResult;
use crate::show::{text, urls, widgets};
use crate::visit::Visit;

const NONE: &str = "A component is a group of fields that is defined once and used in many types, \
                    such as SEO or a call to action.";

pub async fn list(visit: Visit) -> PageResult {
    let view = visit.view().await?;
    let site = view.site();
    let field_types = &visit.engine.settings().field_types;
    let mut all = Vec::new();
    for entry in site
        .collection(COMPONENT)
        .iter()
        .flat_map(|all| all.entries())
    {
        if let Some(component) = Component::of(&entry.id.key, &entry.published.version) {
            let as_type = component.as_type(field_types);
            all.push((component, as_type));
        }
    }
    all.sort_by_key(|(component, _)| component.retired);
    let items: Vec<ItemId> = all
        .iter()
        .map(|(own, _)| component::item(&own.name))
        .collect();
    let standings = Standings::of(&visit, &items).await?;
    let editor = in_set(&visit, "/component-editor");
    let actions = visit.structure_button(&editor, "New component");
    let body = html! {
        @if all.is_empty() { (widgets::empty(NONE)) }
        @for (component, as_type) in &all {
            @let users = users(site, &all, &component.name);
            (card(&visit, &standings, component, as_type, &users))
        }
    };
    Ok(visit.page("Components", actions, &[], body))
}

/// The name and the editor of each type, and then of each component, that holds this one.
fn users(site: &Snapshot, all: &[(Component, ContentType)], name: &str) -> Vec<(String, ItemId)> {
    let mut users = Vec::new();
    for user in site.users_of_component(name) {
        users.push((user.name.clone(), ItemId::Schema(user.slug.clone())));
    }
    for (other, as_type) in all {
        if !other.retired && as_type.uses_component(name) {
            let label = format!("the component {}", other.name);
            users.push((label, component::item(&other.name)));
        }
    }
    users
}

fn card(
    visit: &Visit,
    standings: &Standings,
    component: &Component,
    as_type: &ContentType,
    users: &[(String, ItemId)],
) -> Markup {
    let name = &component.name;
    let set = visit.query.raw("set");
    html! {
        article.card.item id={ "component-" (name) } {
            header {
                h2 { (name) }
                @if component.retired { span.badge { "Retired" } }
                span.status { (standings.summary(&component::item(name))) }
                @if visit.may_change_structure() {
                    a href=(urls::editor(&component::item(name), set)) {
                        @if component.retired { "Edit or bring back" } @else { "Edit or retire" }
                    }
                }
            }
            p.inset.quiet {
                @if users.is_empty() { "Nothing uses it." } @else { "Used by " }
                @for (index, (label, item)) in users.iter().enumerate() {
                    @if index > 0 { ", " }
                    a href=(urls::editor(item, set)) { (text::inline(label)) }
                }
            }
            (field_list(&as_type.fields))
        }
    }
}
