//! The fragments that the forms' script asks for.

use axum::response::{Html, IntoResponse};
use fluentcms_core::entry::Entry;
use fluentcms_core::links::{Prose, Resolver};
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

/// The entries of one type to choose from or, with no type, the facts that can be quoted.
pub async fn lookup(visit: Visit) -> PageResult {
    let view = visit.view().await?;
    let signer = visit.engine.signer().await?.clone();
    run_blocking(move || {
        let site = view.site();
        let slug = visit.query.get("type");
        let collections = match slug {
            Some(slug) => vec![view.collection(slug)?],
            None => view
                .collections()
                .filter(|collection| collection.content_type.entity)
                .collect(),
        };
        let found = matching(site, &collections, visit.query.raw("q"));
        let choices = html! {
            @for entry in &found {
                @if slug.is_some() {
                    (entry_choice(site, &signer, entry))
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

/// The first entries whose address or title holds `sought`.
fn matching<'a>(site: &Snapshot, collections: &[&'a Collection], sought: &str) -> Vec<&'a Entry> {
    let sought = sought.trim().to_lowercase();
    let mut found = Vec::new();
    for entry in collections
        .iter()
        .flat_map(|collection| collection.entries())
    {
        let names = format!("{} {}", entry.id, site.title(entry));
        if names.to_lowercase().contains(&sought) {
            found.push(entry.as_ref());
        }
        if found.len() == CHOICES {
            break;
        }
    }
    found
}

fn entry_choice(site: &Snapshot, signer: &Signer, entry: &Entry) -> Markup {
    html! {
        button.choice type="button" data-value=(entry.id.key) {
            (values::picture(signer, entry))
            (text::inline(&site.title(entry)))
            span.address { (text::inline(&entry.id.key)) }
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
    !field.private && field.leaf().is_some() && field.reference().is_none()
}

pub async fn preview(visit: Visit, fields: Fields) -> PageResult {
    let view = visit.view().await?;
    run_blocking(move || {
        let resolved = Resolver::new(view.site()).text(fields.raw("text"), Prose::Markdown)?;
        Ok(Html(markdown::render(&resolved).0).into_response())
    })
    .await
}
