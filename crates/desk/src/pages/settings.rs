//! The site's settings, for reading.

use fluentcms_core::locale::{Locale, Locales};
use fluentcms_core::settings;
use fluentcms_core::snapshot::Collection;
use maud::{Markup, html};

use super::in_set;
use super::standing::Standings;
use crate::failure::PageResult;
use crate::show::{locales, text, urls, widgets};
use crate::visit::Visit;

const HEADINGS: [&str; 5] = [
    "Type",
    "Address pattern",
    "Title field",
    "Entries",
    "Listed",
];

pub async fn show(visit: Visit) -> PageResult {
    let view = visit.view().await?;
    let item = settings::item();
    let standings = Standings::of(&visit, std::slice::from_ref(&item)).await?;
    let all = view.site().locales();
    let editor = in_set(&visit, "/settings-editor");
    let actions = visit.structure_button(&editor, "Edit");
    let rows = html! { @for collection in view.collections() { (row(collection)) } };
    let body = html! {
        @if !standings.changes(&item).is_empty() { p.row { (standings.summary(&item)) } }
        dl.card.facts {
            dt { "Site address" }
            dd {
                @match view.site().settings().site_url() {
                    Some(url) => (text::source(url)),
                    None => span.quiet { "Not set" },
                }
            }
            @if !all.is_empty() {
                dt { "Locales" }
                dd { @for locale in all.all() { (locale_line(all, locale)) } }
            }
        }
        h2 { "Types" }
        @if view.collections().next().is_none() {
            (widgets::empty("Each type appears here, and can be given addresses."))
        } @else {
            (widgets::table("Settings of each type", &HEADINGS, rows))
        }
    };
    Ok(visit.page("Site settings", actions, &[], body))
}

fn locale_line(all: &Locales, locale: &Locale) -> Markup {
    let fallbacks: Vec<&str> = all.chain(locale).skip(1).map(Locale::code).collect();
    html! {
        div {
            (locales::name(locale.code()))
            span.quiet {
                @if locale.is_base() {
                    ", the base"
                } @else if fallbacks.is_empty() {
                    ", with no fallback"
                } @else {
                    ", falls back to " (fallbacks.join(", then "))
                }
            }
        }
    }
}

fn row(collection: &Collection) -> Markup {
    let content_type = &collection.content_type;
    let settings = collection.settings();
    let title = settings
        .title
        .as_ref()
        .and_then(|name| content_type.field(name));
    html! {
        tr {
            th scope="row" {
                a href=(urls::list(&content_type.slug)) { (text::inline(&content_type.name)) }
            }
            td {
                @for (code, pattern) in settings.urls() {
                    div { span.badge { (code) } " " code { (text::inline(pattern.as_str())) } }
                }
                @match &settings.url {
                    _ if !settings.urls().is_empty() => {}
                    Some(pattern) => code { (text::inline(pattern.as_str())) },
                    None => span.quiet { "None" },
                }
            }
            td {
                @match title {
                    Some(field) => (text::inline(&text::field_label(field))),
                    None => span.quiet { "Automatic" },
                }
            }
            td { @if settings.singleton { "One" } @else { "Any number" } }
            td { @if settings.listed { "Yes" } @else { "No" } }
        }
    }
}
