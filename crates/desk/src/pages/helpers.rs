//! The fragments that the forms' script asks for.

use axum::response::{Html, IntoResponse};
use fluentcms_core::entry::Entry;
use fluentcms_core::fault::clip;
use fluentcms_core::links::{Prose, Resolver};
use fluentcms_core::snapshot::Snapshot;
use maud::{Markup, html};

use crate::blocking::run_blocking;
use crate::failure::PageResult;
use crate::fields::Fields;
use crate::show::{markdown, text, values};
use crate::visit::Visit;

const CHOICES: usize = 20;

/// The entries of one type to choose from or, with no type, the facts that can be quoted.
pub async fn lookup(visit: Visit) -> PageResult {
    let (view, signer) = (visit.view().await?, visit.engine.signer().await?.clone());
    run_blocking(move || {
        let (site, slug, sought) = (view.site(), visit.query.get("type"), visit.query.raw("q").trim().to_lowercase());
        let collections = match slug {
            Some(slug) => vec![view.collection(slug)?],
            None => view.collections().filter(|collection| collection.content_type.entity).collect(),
        };
        let matches = |entry: &Entry| format!("{} {}", entry.id, site.title(entry)).to_lowercase().contains(&sought);
        let found: Vec<_> = collections.iter().flat_map(|collection| collection.entries()).filter(|entry| matches(entry)).take(CHOICES).collect();
        let choices = html! {
            @for entry in &found { @if slug.is_none() { (facts_of(site, entry)) } @else {
                button.choice type="button" data-value=(entry.id.key) { (values::picture(&signer, entry)) (text::inline(&site.title(entry))) span.address { (text::inline(&entry.id.key)) } }
            } }
            @if found.is_empty() { p.quiet { "Nothing matches. Only what is published, or in this set, can be chosen." } }
        };
        Ok(Html(choices.0).into_response())
    })
    .await
}

fn facts_of(site: &Snapshot, entry: &Entry) -> Markup {
    let single =
        entry.content_type.fields.iter().filter(|field| {
            !field.private && field.leaf().is_some() && field.reference().is_none()
        });
    html! { @for (field, value) in single.filter_map(|field| Some((field, entry.values.get(&field.name)?))) {
        button.choice type="button" data-value=(format!("{{{{{}#{}}}}}", entry.id, field.name)) {
            span { (text::inline(&site.title(entry))) ": " (field.name) } span.address { (text::inline(&clip(&values::spelled(value), 40))) }
        }
    } }
}

pub async fn preview(visit: Visit, fields: Fields) -> PageResult {
    let view = visit.view().await?;
    run_blocking(move || {
        Ok(Html(
            markdown::render(
                &Resolver::new(view.site()).text(fields.raw("text"), Prose::Markdown)?,
            )
            .0,
        )
        .into_response())
    })
    .await
}
