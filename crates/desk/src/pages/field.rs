//! Leads from a field of a front end's page to its input, in whichever form holds it.

use std::iter::successors;

use axum::response::IntoResponse;
use fluentcms_core::entry::{Entry, Fallback};
use fluentcms_core::item::{EntryId, normal_key};
use fluentcms_core::locale::{Locale, Locales};
use serde_json::Value;

use super::entry_editor::moved_to;
use crate::failure::{Failure, PageResult};
use crate::form::{Control, Place, inputs_for};
use crate::show::urls;
use crate::visit::{Visit, go};

/// With `ask`, it gives the address and does not go there: the script may be in that form already.
pub async fn show(mut visit: Visit) -> PageResult {
    let set = set_to_name(&visit).await?;
    visit.query.insert("set", &set);
    let address = address(&visit, &set).await?;
    if visit.query.has("ask") {
        return Ok(address.into_response());
    }
    Ok(go(&address))
}

/// A form names no set for the person's own draft. A preview may stay open until its set is decided.
async fn set_to_name(visit: &Visit) -> Result<String, Failure> {
    let Some(id) = visit.query.get("set") else {
        return Ok(String::new());
    };
    let set = visit.engine.change_set(&visit.actor, id).await?;
    let is_their_draft = visit.draft.as_ref().is_some_and(|draft| draft.id == set.id);
    if is_their_draft || !set.state.is_undecided() {
        return Ok(String::new());
    }
    Ok(set.id)
}

async fn address(visit: &Visit, set: &str) -> Result<String, Failure> {
    let view = visit.view().await?;
    let slug = visit.query.raw("type");
    view.collection(slug)?;
    let mut id = EntryId::new(slug, &normal_key(visit.query.raw("key")));
    if view.site().entry(&id).is_none() {
        id = moved_to(visit, &id).await?.unwrap_or(id);
    }
    let entry = view.entry(slug, &id.key)?;

    let path = visit.query.raw("path");
    let locale = nearest_locale(view.site().locales(), visit.query.raw("locale"));
    let locale = locale.filter(|locale| !locale.is_base() && is_localized(&entry, path));
    let form = urls::editor_in(&id, locale.map_or("", Locale::code), set);
    Ok(match place(visit, &entry, locale, path) {
        Some(place) => format!("{form}#field={}", place.name),
        None => form,
    })
}

/// A page names its own language, such as `fr-FR`, which need not be one of the site's codes.
fn nearest_locale<'a>(locales: &'a Locales, code: &str) -> Option<&'a Locale> {
    let mut wider = successors(Some(code), |code| Some(code.rsplit_once('-')?.0));
    wider.find_map(|code| locales.find(code))
}

/// A path that names no field stands for the whole entry.
fn is_localized(entry: &Entry, path: &str) -> bool {
    let name = path.split(['.', '[']).next().unwrap_or_default();
    match entry.content_type.field(name) {
        Some(field) => field.is_localized(),
        None => entry.content_type.localized_fields().next().is_some(),
    }
}

fn place(visit: &Visit, entry: &Entry, locale: Option<&Locale>, path: &str) -> Option<Place> {
    let values = match locale {
        Some(locale) => entry.in_locale(locale, Fallback::None).values,
        None => entry.values.clone(),
    };
    let control = Control::Group(inputs_for(&entry.content_type.fields, &visit.zone));
    Place::find(&control, &control.typed(&Value::Object(values)), path)
}
