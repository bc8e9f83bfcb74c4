//! Selecting entries in a list, and the page that asks for a value to give them all.

use axum::response::Response;
use fluentcms_core::entry::Entry;
use fluentcms_core::hidden::Class;
use fluentcms_core::schema::Field;
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Shelf, View};
use maud::{Markup, html};
use serde_json::Value;

use super::actions::{Action, Batch, PICK};
use super::inputs::{Takes, ValueInput};
use super::{Listing, counted};
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::once;
use crate::pages::{PAGE_SIZE, unknown_action};
use crate::show::{text, urls, widgets};
use crate::visit::{Visit, go};

const SHOWN_LOCALE: &str = "shown_locale";
const FACT_SOURCE: &str = "fact_source";

/// The script shows it.
pub fn all_box() -> Markup {
    html! { input type="checkbox" data-select-all aria-label="Select all on this page" hidden; }
}

/// It carries the version that the page showed. An entry that no action fits has none.
pub fn box_of(listing: &Listing, entry: &Entry, title: &str) -> Markup {
    let version = listing.drafted.entry(&entry.id).map(|own| own.version());
    let is_restorable = listing.shelf == Shelf::Unpublished;
    let is_offered = listing.may_write() && !listing.visit.query.has("set");
    html! {
        @if is_offered && version.is_some() != is_restorable {
            input type="checkbox" name={ (PICK) (entry.id.key) } value=(version.unwrap_or(0))
                data-select aria-label={ "Select " (text::flat(title)) };
        }
    }
}

pub(super) fn form(listing: &Listing, entries: Markup) -> Markup {
    let visit = listing.visit;
    let back = visit.here(&[]);
    let action = urls::with("/selection", &[("type", &listing.slug), ("back", &back)]);
    html! {
        form.stack.selection method="post" action=(action) {
            (marks(visit))
            input type="hidden" name=(SHOWN_LOCALE) value=(visit.query.raw("locale"));
            (entries)
            div.bar {
                span.why role="status" data-selected { "Selected" }
                div.row { (buttons(listing)) }
            }
        }
    }
}

fn marks(visit: &Visit) -> Markup {
    html! {
        (once::mark())
        input type="hidden" name="draft" value=[visit.draft.as_ref().map(|draft| &draft.id)];
    }
}

fn buttons(listing: &Listing) -> Markup {
    if listing.shelf == Shelf::Unpublished {
        return html! { button name="action" value="restore" { "Restore" } };
    }
    let is_content = Class::of(&listing.slug) == Class::Content;
    let ask = html! { button name="action" value="ask" { "Ask the agent" } };
    // The other actions write the base locale.
    if !listing.visit.may_write(&listing.slug, None) {
        return html! {
            (ask)
            @if is_content { button name="action" value="replace" { "Find and replace" } }
        };
    }
    html! {
        (ask)
        @if is_content {
            button name="action" value="duplicate" { "Duplicate" }
            button name="action" value="edit" { "Edit together" }
            button name="action" value="replace" { "Find and replace" }
            @let content_type = listing.drafted.content_type(&listing.slug);
            @let fields = content_type.map_or(&[][..], |own| &own.fields);
            @if fields.iter().any(can_be_set) {
                details.list-menu.upwards {
                    summary.button { "Set a field" }
                    div.card {
                        @for field in fields.iter().filter(|field| can_be_set(field)) {
                            button name="field" value=(field.name) { (text::field_label(field)) }
                        }
                    }
                }
            }
        }
        button name="action" value="unpublish" { "Unpublish" }
    }
}

fn can_be_set(field: &Field) -> bool {
    let is_own_to_each = field.unique || matches!(field.type_name.as_str(), "markdown" | "slug");
    field.leaf().is_some() && !is_own_to_each && !matches!(Takes::of(field), Takes::Nothing)
}

pub async fn act(visit: Visit, fields: Fields) -> PageResult {
    let view = visit.view().await?;
    let content_type = view
        .collection(visit.query.raw("type"))?
        .content_type
        .clone();
    if !(1..=PAGE_SIZE).contains(&fields.under(PICK).len()) {
        let message = format!("Go back, and select 1 to {PAGE_SIZE} in the list.");
        return Err(Fault::of(Code::ArgumentInvalid, message).into());
    }
    let field = content_type.field(fields.raw("field"));
    let field = field.filter(|field| can_be_set(field));
    let action = match (fields.raw("action"), field) {
        ("ask", _) => {
            let url = urls::with("/ask", &[("locale", fields.raw(SHOWN_LOCALE))]);
            return Ok(go_on_with_picks(&visit, &fields, &url));
        }
        ("edit", _) => return Ok(go_on_with_picks(&visit, &fields, "/edit-together")),
        ("replace", _) => return Ok(go_on_with_picks(&visit, &fields, "/replace")),
        ("unpublish", _) => Action::Unpublish,
        ("duplicate", _) => Action::Duplicate,
        ("restore", _) => Action::Restore,
        ("", Some(field)) => return Ok(value_page(&visit, &view, field, &fields, &[])),
        ("set", Some(field)) => match value_for(&visit, field, &fields) {
            Ok(value) => Action::Set {
                name: field.name.clone(),
                value,
                source: fields.get(FACT_SOURCE).map(str::to_owned),
            },
            Err(fault) => return Ok(value_page(&visit, &view, field, &fields, &[fault])),
        },
        _ => return Err(unknown_action().into()),
    };
    let back = back_url(&visit);
    let receipt = Batch::new(visit, view, action).await?.run(&fields).await?;
    Ok(once::go_showing(&back, receipt))
}

fn go_on_with_picks(visit: &Visit, fields: &Fields, path: &str) -> Response {
    let mut parameters = vec![("type", visit.query.raw("type"))];
    parameters.extend(fields.all().filter(|(name, _)| name.starts_with(PICK)));
    go(&urls::with(path, &parameters))
}

fn back_url(visit: &Visit) -> String {
    let back = urls::ours(visit.query.raw("back")).map(str::to_owned);
    back.unwrap_or_else(|| urls::list(visit.query.raw("type")))
}

/// Null empties the field.
fn value_for(visit: &Visit, field: &Field, fields: &Fields) -> Result<Value, Fault> {
    let refusal = |wanted: &str| {
        let message = format!("{} must be {wanted}.", text::field_label(field));
        Fault::of(Code::ArgumentInvalid, message)
    };
    let (Some(typed), Some(leaf)) = (fields.get("value"), field.leaf()) else {
        if field.required {
            return Err(refusal("given a value"));
        }
        return Ok(Value::Null);
    };
    let given = Takes::of(field).read(typed, &visit.zone).map_err(refusal)?;
    let value = leaf.accept(&given).map_err(|wanted| refusal(&wanted))?;
    leaf.check(&value).map_err(|wanted| refusal(&wanted))?;
    Ok(value)
}

fn value_page(
    visit: &Visit,
    view: &View,
    field: &Field,
    fields: &Fields,
    faults: &[Fault],
) -> Response {
    let picks = fields.under(PICK);
    let content_type = view.site().content_type(visit.query.raw("type"));
    let is_fact = content_type.is_some_and(|own| own.entity);
    let label = text::field_label(field);
    let input = ValueInput {
        name: "value",
        label: &label,
        typed: fields.raw("value"),
        has_focus: true,
    };
    let body = html! {
        form.card.padded.stack.narrow method="post" action=(visit.here(&[])) {
            (marks(visit))
            (visit.zone.mark())
            input type="hidden" name="field" value=(field.name);
            @for (key, version) in &picks {
                input type="hidden" name={ (PICK) (key) } value=(version);
            }
            div.field {
                span aria-hidden="true" { (label) }
                (Takes::of(field).render(&input, view.site(), &visit.zone))
                @if !field.required { span.quiet { "Leave it empty to empty the field." } }
            }
            @if is_fact { (widgets::input(fields, FACT_SOURCE, "Its source", "text", false)) }
            div.row {
                button.primary name="action" value="set" { "Save to your draft" }
                (widgets::button_link(&back_url(visit), "Cancel"))
            }
        }
    };
    let entries = counted(visit.query.raw("type"), picks.len());
    visit.page(&format!("Set {label} in {entries}"), html! {}, faults, body)
}
