//! What went live with no person's review.

use fluentcms_core::hidden::REDIRECT;
use fluentcms_engine::{Role, Unreviewed, UnreviewedQuery, View};
use maud::{Markup, html};

use crate::failure::PageResult;
use crate::show::{locales, text, urls, widgets};
use crate::visit::Visit;

const TITLE: &str = "What went live unreviewed";
const ROWS_SHOWN: usize = 200;
const NOTHING: &str = "Nothing here went live unreviewed. What a routing rule publishes by itself, \
                       and what lay outside a reviewer's sample, appears here.";

pub async fn list(visit: Visit) -> PageResult {
    visit.person.require(Role::Reviewer)?;
    let view = visit.view().await?;
    let mut query = UnreviewedQuery::default();
    [query.from, query.until] = match visit.zone.days(&visit.query) {
        Ok(days) => days,
        Err(fault) => return Ok(visit.page(TITLE, html! {}, &[fault], filter_form(&visit, &view))),
    };
    query.slug = visit.query.get("type").map(str::to_owned);
    query.limit = Some(ROWS_SHOWN + 1);
    let changes = visit.engine.unreviewed(&query).await?;

    let headings = ["Time", "Change", "Fields", "By", "Why", "Now"];
    let rows = html! { @for change in changes.iter().take(ROWS_SHOWN) { (row(change)) } };
    let body = html! {
        (filter_form(&visit, &view))
        @if changes.is_empty() {
            (widgets::empty(NOTHING))
        } @else {
            (widgets::stacking_table("Unreviewed changes", &headings, rows))
        }
        @if changes.len() > ROWS_SHOWN {
            p.quiet {
                "These are the latest " (ROWS_SHOWN) ". Choose fewer days, or list them all with "
                code { "fluentcms audit unreviewed" } "."
            }
        }
    };
    Ok(visit.page(TITLE, html! {}, &[], body))
}

fn filter_form(visit: &Visit, view: &View) -> Markup {
    let chosen = visit.query.raw("type");
    html! {
        form.log-filter {
            (widgets::days(visit))
            label.field {
                span { "Type" }
                select name="type" {
                    (widgets::option("", "All", chosen))
                    @for collection in view.collections() {
                        @let slug = &collection.content_type.slug;
                        (widgets::option(slug, slug, chosen))
                    }
                    (widgets::option("media", "media", chosen))
                    (widgets::option(REDIRECT, "redirects", chosen))
                }
            }
            div.row.wide {
                button { "Filter" }
                span.quiet { "Days are in " (visit.zone.name()) "." }
            }
        }
    }
}

fn row(change: &Unreviewed) -> Markup {
    html! {
        tr {
            td.quiet { (widgets::time(change.published_at)) }
            td {
                (text::label(change.kind.name())) " "
                @if let Some(id) = change.item.entry() { (widgets::entry_link(id)) }
            }
            td data-label="Fields" {
                (text::clipped(&change.fields.join(", "), 120))
                @for code in &change.locales { " " (locales::badge(code)) }
            }
            td data-label="By" { (widgets::actor(&change.by)) }
            td data-label="Why" {
                a href=(urls::set(&change.change_set_id)) { (text::label(change.reason)) }
                @if let Some(rule) = &change.rule {
                    div.quiet { "Rule " (text::inline(rule)) }
                }
            }
            td {
                @if change.still_unreviewed {
                    span.badge.warn { "Still live" }
                } @else {
                    span.quiet { "Changed or reviewed since" }
                }
            }
        }
    }
}
