//! The types that hold content, and the list of each one's entries.

use fluentcms_core::hidden::Class;
use fluentcms_core::item::ItemId;
use fluentcms_core::schema::ContentType;
use fluentcms_core::snapshot::Collection;
use fluentcms_engine::Browse;
use maud::{Markup, html};

use super::listing::filters::Filters;
use super::listing::{Listing, shows_what_is_live, table};
use super::moving_in;
use super::standing::Standings;
use super::{in_set, search};
use crate::failure::PageResult;
use crate::show::{text, urls, widgets};
use crate::visit::{Visit, go};

const NO_ENTRIES: &str = "There are no entries yet. Write the first, or import a file.";

pub async fn overview(visit: Visit) -> PageResult {
    if visit.query.has("q") {
        return search::show(visit).await;
    }
    let view = visit.view().await?;
    let types = visit.engine.content_types(&visit.actor).await?;
    let items: Vec<ItemId> = types.keys().cloned().map(ItemId::Schema).collect();
    let standings = Standings::of(&visit, &items).await?;
    let tiles = html! {
        @for collection in view.collections() {
            @let content_type = &collection.content_type;
            @let url = in_set(&visit, &urls::list(&content_type.slug));
            (tile(&url, content_type, &contents(collection, &standings), &standings))
        }
        @for (slug, current) in &types {
            @if view.site().collection(slug).is_none() && current.published_version.is_none()
                && let Some(set) = &current.proposed_in
                && let Some(content_type) = current.version.schema()
            {
                @let url = urls::with(&urls::list(slug), &[("set", set)]);
                (tile(&url, content_type, "In another change set", &standings))
            }
        }
    };
    let body = html! {
        @if tiles.0.is_empty() {
            p.empty {
                "Entries need a type. " a href="/type-editor" { "Create one" }
                ", or " a href="/import" { "import a file" } " and let it suggest one. "
                (moving_in::offer())
            }
        }
        div.tiles { (tiles) }
    };
    let actions = html! {
        (widgets::button_link(&in_set(&visit, "/replace"), "Find and replace"))
        (widgets::button_link("/import", "Import a file"))
    };
    Ok(visit.page("Content", actions, &[], body))
}

fn tile(url: &str, content_type: &ContentType, contents: &str, standings: &Standings) -> Markup {
    let item = ItemId::Schema(content_type.slug.clone());
    html! {
        a.card.tile href=(url) {
            span.why { (text::inline(&content_type.name)) }
            span.quiet { (contents) }
            @if !standings.is_live(&item) { span.status { (standings.summary(&item)) } }
        }
    }
}

fn contents(collection: &Collection, standings: &Standings) -> String {
    let count = collection.entry_count();
    let live = standings.live.collection(&collection.content_type.slug);
    let live_count = live.map_or(0, Collection::entry_count);
    let entries = text::count(count, "entry", "entries");
    match (collection.settings().singleton, count) {
        (true, 0) => "Not written yet".to_owned(),
        (true, _) if live_count == 0 => "A single entry, not live yet".to_owned(),
        (true, _) => "A single entry".to_owned(),
        _ if count == live_count => entries,
        _ => format!(
            "{entries} · {} now",
            text::count(live_count, "live", "live")
        ),
    }
}

pub async fn list(visit: Visit) -> PageResult {
    let view = visit.view().await?;
    let slug = visit.segments.get("slug");
    let collection = view.collection(slug)?;
    let content_type = &collection.content_type;
    let passing_on = ["done", "set"].map(|name| (name, visit.query.raw(name)));
    if Class::of(slug) != Class::Content {
        return Ok(go(&urls::with(&urls::list(slug), &passing_on)));
    }
    let is_singleton = collection.settings().singleton;
    if is_singleton
        && ["status", "view", "receipt"]
            .iter()
            .all(|name| !visit.query.has(name))
    {
        return Ok(go(&urls::with(&singleton_url(collection), &passing_on)));
    }
    // The draft may have renamed the fields that the live entries have.
    let live = visit.engine.published().await?;
    let listed = match live.collection(slug) {
        Some(live) if shows_what_is_live(&visit) => live,
        _ => collection,
    };
    let mut filters = Filters::read(&visit, &listed.content_type);
    let mut wish = Browse::default();
    wish.filters = filters.conditions();
    let listing = Listing::load(&visit, slug, wish).await?;
    let entries = table::render(&listing, listed, visit.engine.signer().await?);
    let body = listing.render(filters.render(view.site()), entries, NO_ENTRIES);
    let code = visit.locale_to_write(slug, visit.query.get("locale"));
    let is_translatable = content_type.localized_fields().next().is_some();
    let may_add = visit.may_write(slug, None) || (code.is_some() && is_translatable);
    let locale = ("locale", code.unwrap_or_default());
    let editor = urls::with(&format!("/edit/{slug}"), &[locale]);
    let actions = html! {
        @if !may_add {
            span.badge { "Outside your area" }
        } @else if !is_singleton {
            (widgets::button_link(&urls::with("/import", &[("type", slug), locale]), "Import"))
            a.button.primary href=(in_set(&visit, &editor)) { "New entry" }
        }
    };
    let faults = [filters.faults, listing.faults].concat();
    Ok(visit.page(&content_type.name, actions, &faults, body))
}

/// Its entry, or the form that creates it.
fn singleton_url(collection: &Collection) -> String {
    match collection.entries().next() {
        Some(entry) => urls::entry(&entry.id),
        None => format!("/edit/{}", collection.content_type.slug),
    }
}
