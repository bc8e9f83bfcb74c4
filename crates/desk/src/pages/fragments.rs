//! The fragments that the forms' script asks for.

use axum::response::{Html, IntoResponse};
use fluentcms_core::entry::Entry;
use fluentcms_core::schema::Field;
use fluentcms_core::snapshot::{Collection, Snapshot};
use fluentcms_engine::Signer;
use maud::{Markup, html};

use crate::blocking::run_blocking;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{markdown, text, values};
use crate::visit::Visit;

const CHOICES: usize = 20;

/// The entries of some types to choose from or, with no type, the facts that can be quoted.
pub async fn lookup(visit: Visit) -> PageResult {
    let view = visit.view().await?;
    let signer = visit.engine.signer().await?.clone();
    run_blocking(move || {
        let site = view.site();
        let slugs = visit.query.get("type");
        let with_type = visit.query.has("with_type");
        let collections = match slugs {
            // One of several may be only proposed, in another set.
            Some(slugs) if with_type => slugs
                .split(' ')
                .filter_map(|slug| view.collection(slug).ok())
                .collect(),
            Some(slug) => vec![view.collection(slug)?],
            None => view
                .collections()
                .filter(|collection| collection.content_type.entity)
                .collect(),
        };
        let found = matching(site, &collections, visit.query.raw("q"));
        let choices = html! {
            @for entry in &found {
                @if slugs.is_some() {
                    (entry_choice(site, &signer, entry, with_type))
                } @else {
                    (fact_choices(site, entry))
                }
            }
            @if found.is_empty() {
                p.quiet {
                    "Nothing matches. Only what is published, or in this set, can be chosen."
                }
            }
        };
        Ok(Html(choices.0).into_response())
    })
    .await
}

/// The first entries whose key, title or address holds `sought`. Each type gets its share.
fn matching<'a>(site: &Snapshot, collections: &[&'a Collection], sought: &str) -> Vec<&'a Entry> {
    let sought = sought.trim().to_lowercase();
    let is_match = |entry: &&Entry| {
        let url = entry.url().unwrap_or_default();
        let names = format!("{} {} {url}", entry.id, site.title(entry));
        names.to_lowercase().contains(&sought)
    };
    let mut found = Vec::new();
    for (index, collection) in collections.iter().enumerate() {
        let share = CHOICES
            .saturating_sub(found.len())
            .div_ceil(collections.len() - index);
        let entries = collection.entries().map(AsRef::as_ref);
        found.extend(entries.filter(is_match).take(share));
    }
    found
}

fn entry_choice(site: &Snapshot, signer: &Signer, entry: &Entry, with_type: bool) -> Markup {
    let value = if with_type {
        entry.id.to_string()
    } else {
        entry.id.key.to_string()
    };
    html! {
        button.choice type="button" data-value=(value) {
            (values::picture(signer, entry))
            (text::inline(&site.title(entry)))
            span.address { (text::inline(&value)) }
        }
    }
}

fn fact_choices(site: &Snapshot, entry: &Entry) -> Markup {
    html! {
        @for field in entry.content_type.fields.iter().filter(|field| can_be_quoted(field)) {
            @if let Some(value) = entry.values.get(&field.name) {
                button.choice type="button" data-value={ "{{" (entry.id) "#" (field.name) "}}" } {
                    span { (text::inline(&site.title(entry))) ": " (field.name) }
                    span.address { (text::clipped(&values::spelled(value), 40)) }
                }
            }
        }
    }
}

fn can_be_quoted(field: &Field) -> bool {
    !field.private && field.leaf().is_some() && field.targets().is_empty()
}

pub async fn preview(visit: Visit, fields: Fields) -> PageResult {
    let view = visit.view().await?;
    let signer = visit.engine.signer().await?.clone();
    run_blocking(move || {
        let rendered = markdown::resolved(view.site(), &signer, fields.raw("text"))?;
        Ok(Html(rendered.0).into_response())
    })
    .await
}
