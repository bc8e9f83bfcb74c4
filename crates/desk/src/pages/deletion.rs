//! Unpublishing an entry, a media file or a redirect, and deleting a content type.

use fluentcms_core::entry::Entry;
use fluentcms_core::hidden::Class;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::scope::{Plot, Plots};
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{ChangeSet, Error, Links, Target, View};
use maud::{Markup, html};
use serde_json::{Map, json};

use super::destination::faults_for_a_person;
use super::entry_editor::translations;
use super::standing::Standings;
use super::usages;
use crate::area::plots_between;
use crate::failure::{Failure, PageResult};
use crate::fields::Fields;
use crate::show::{addresses, text, urls, widgets};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> PageResult {
    page(&visit, &Fields::default(), &[]).await
}

pub async fn save(visit: Visit, fields: Fields) -> PageResult {
    let item: ItemId = visit.query.raw("item").parse()?;
    let deleted = match &item {
        ItemId::Schema(slug) => {
            let target = visit.target(&fields, &format!("Delete {item}"));
            delete_type(&visit, &fields, &target, slug).await
        }
        _ => delete_entry(&visit, &fields, deletable(&item)?).await,
    };
    // An entry that has never been live has no page any more.
    let back = match item.entry() {
        Some(id) if is_live(&visit, id).await? => urls::entry(id),
        Some(id) => urls::list(&id.content_type),
        None => "/types".to_owned(),
    };
    match deleted {
        Ok(set) => visit.conclude(&fields, Some(set), &back).await,
        Err(error) => page(&visit, &fields, &faults_for_a_person(error)).await,
    }
}

async fn is_live(visit: &Visit, id: &EntryId) -> Result<bool, Failure> {
    Ok(visit.engine.published().await?.entry(id).is_some())
}

/// Whether the draft is all that has it, under this key or one from which it moves it.
async fn is_only_drafted(visit: &Visit, id: &EntryId) -> Result<bool, Failure> {
    let item = ItemId::Entry(id.clone());
    let standings = Standings::of(visit, std::slice::from_ref(&item)).await?;
    let mut changes = standings.changes(&item).iter();
    Ok(!standings.is_live(&item) && changes.all(|change| change.moved_from.is_none()))
}

async fn delete_entry(visit: &Visit, fields: &Fields, id: &EntryId) -> Result<ChangeSet, Error> {
    let Visit { engine, actor, .. } = visit;
    let links = match (fields.raw("links"), fields.get("replacement")) {
        ("replace", Some(key)) => Links::ReplaceWith(key.to_owned()),
        ("replace", None) => {
            let message = "Choose what takes its place.";
            return Err(Fault::of(Code::ArgumentMissing, message).into());
        }
        ("remove", _) => Links::Remove,
        _ => Links::Keep,
    };
    let mut base = fields.serial("base").unwrap_or(0);
    // The engine would let the draft's own later version go unseen.
    let view = engine.site_view(actor, visit.set_id()).await?;
    let published = engine.published().await?;
    let live_version = published.entry(id).map(|live| live.version());
    let live_seen = fields.serial("live");
    if view.entry(&id.content_type, &id.key)?.version() != base
        || (live_seen.is_some() && live_seen != live_version)
    {
        let message = "It has changed since you opened this page.";
        return Err(Fault::of(Code::VersionConflict, message).into());
    }
    // The draft's version may build on an older one, from which no delete could ever follow.
    if let Some(seen) = live_seen {
        base = seen;
    }
    let target = visit.target(fields, &format!("Unpublish {id}"));
    let deleted = engine.delete_entry_and_links(actor, &target, id, base, links);
    Ok(deleted.await?.change_set)
}

/// Its settings go with it, since they may not name a type that is gone.
async fn delete_type(
    visit: &Visit,
    fields: &Fields,
    target: &Target,
    slug: &str,
) -> Result<ChangeSet, Error> {
    let Visit { engine, actor, .. } = visit;
    let base = fields.serial("base").unwrap_or(0);
    let set = engine
        .delete_content_type(actor, target, slug, base)
        .await?;
    let view = engine.site_view(actor, Some(&set.id)).await?;
    if !view.site().settings().names_type(slug) {
        return Ok(set);
    }
    let patch = Map::from_iter([("types".to_owned(), json!({slug: null}))]);
    let same_set = Target::set(&set.id);
    Ok(engine
        .update_settings(actor, &same_set, patch, None)
        .await?
        .change_set)
}

async fn page(visit: &Visit, fields: &Fields, faults: &[Fault]) -> PageResult {
    let view = visit.view().await?;
    let item: ItemId = visit.query.raw("item").parse()?;
    let mut plots = Plots::from([Plot::Structure]);
    let (title, consequences) = match &item {
        ItemId::Schema(slug) => (format!("Delete {item}"), about_type(&view, slug)?),
        _ => {
            let id = deletable(&item)?;
            let entry = view.entry(&id.content_type, &id.key)?;
            plots = plots_between(Some(&entry), None);
            let is_final = is_only_drafted(visit, id).await?;
            let verb = if is_final { "Discard" } else { "Unpublish" };
            let title = match id.class() {
                Class::Redirect => {
                    format!("{verb} the redirect from {}", view.site().title(&entry))
                }
                _ => format!("{verb} {id}"),
            };
            let published = visit.engine.published().await?;
            let live_version = published.entry(id).map(|live| live.version());
            let consequences = html! {
                input type="hidden" name="live" value=[live_version];
                @if !is_final && live_version != Some(entry.version()) {
                    p.notice.warn { "The changes that you have not published go for good." }
                }
                (about_entry(visit, &view, &entry, fields, is_final)?)
            };
            (title, consequences)
        }
    };
    let destination = visit.destination_in(&plots, fields).await?;
    let body = html! {
        form.stack method="post" {
            (consequences)
            (destination)
        }
    };
    Ok(visit.page(&title, html! {}, faults, body))
}

fn about_type(view: &View, slug: &str) -> Result<Markup, Failure> {
    let collection = view.collection(slug)?;
    let entries = text::count(collection.entry_count(), "entry", "entries");
    Ok(html! {
        input type="hidden" name="base" value=(collection.published.version.number);
        p.notice { "Its " (entries) " would go too. A revert brings back what is deleted." }
    })
}

fn about_entry(
    visit: &Visit,
    view: &View,
    entry: &Entry,
    fields: &Fields,
    is_final: bool,
) -> Result<Markup, Failure> {
    let users = usages::by_others(view, &entry.id)?;
    Ok(html! {
        input type="hidden" name="base" value=(entry.version());
        p.notice.warn[!users.is_empty()] {
            @if users.is_empty() {
                "Nothing else uses it."
            } @else {
                (usages::counted(&users)) ", and must change in the same set."
            }
            @if !is_final && let Some(url) = addresses::first_of(entry) {
                " Unless another entry takes its place, nothing will answer at "
                (addresses::path(url)) "."
            }
            @if translations::has_any(entry) && is_in_base(entry) {
                " It goes in every locale. To take it out of one, remove that translation."
            }
            @if is_final {
                " It is not live, so what the draft has of it is gone for good."
            } @else {
                " It can be restored later, from the list's “Unpublished” view."
            }
        }
        @if !users.is_empty() {
            (usages::table(visit, view.site(), &entry.id, &users))
            (link_choices(&entry.id, fields))
        } @else if !is_final && addresses::first_of(entry).is_some() {
            (address_choices(&entry.id, fields))
        }
    })
}

fn is_in_base(entry: &Entry) -> bool {
    let base = entry.locales().base();
    base.is_none_or(|base| entry.exists_in(base))
}

fn link_choices(id: &EntryId, fields: &Fields) -> Markup {
    let chosen = fields.raw("links");
    let remove = "Take them out: a link leaves its words, and a quoted fact its value";
    html! {
        div.card.padded {
            fieldset.plain {
                legend { "What becomes of these uses?" }
                (widgets::radio("links", "replace", "Point them at another", chosen))
                (replacement(id, fields))
                (widgets::radio("links", "remove", remove, chosen))
                (widgets::radio("links", "keep", "Leave them for me to change in the set", chosen))
            }
        }
    }
}

fn address_choices(id: &EntryId, fields: &Fields) -> Markup {
    let chosen = fields.get("links").unwrap_or("keep");
    html! {
        div.card.padded {
            fieldset.plain {
                legend { "What becomes of its address?" }
                (widgets::radio("links", "keep", "Let it go", chosen))
                (widgets::radio("links", "replace", "Redirect it to another entry", chosen))
                (replacement(id, fields))
            }
        }
    }
}

fn replacement(id: &EntryId, fields: &Fields) -> Markup {
    html! {
        div.field data-replacement {
            label for="replacement" { "Key of the replacement" }
            div.row.tight data-choose=(id.content_type) {
                input #replacement name="replacement" value=(fields.raw("replacement")) dir="auto"
                    autocomplete="off";
                button type="button" aria-label="Choose the replacement" hidden { "Choose…" }
            }
        }
    }
}

fn deletable(item: &ItemId) -> Result<&EntryId, Fault> {
    if let Some(id) = item.plain_entry() {
        return Ok(id);
    }
    let message = match item.entry().map(EntryId::class) {
        Some(Class::Settings) => "The settings are never deleted. Edit them under Settings.",
        Some(_) => "A component is retired, not deleted. Edit it under Components.",
        None => "A rule is retired, not deleted. Edit it in the rule book.",
    };
    Err(Fault::of(Code::ArgumentInvalid, message))
}
