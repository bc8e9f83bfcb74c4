//! The two pages that a browser gets. Anyone may open them, so they show only what delivery does.

use axum::extract::{Path, State};
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::{Html, IntoResponse, Response};
use fluentcms_engine::Engine;
use maud::{DOCTYPE, Markup, html};

pub async fn status(State(engine): State<Engine>) -> Response {
    let site = engine.snapshot().unwrap_or_default();
    page(html! {
        p { "Running, at revision " (site.revision) ". Agents connect to " code { (engine.settings().public_url) "/mcp" } "." }
        h2 { "Published content" }
        @if site.collections().next().is_none() { p { "Nothing is published yet." } }
        ul {
            @for collection in site.collections() {
                li {
                    a href={ "/api/v1/entries/" (collection.content_type.slug) } { (collection.content_type.name) }
                    " (" (collection.entry_count()) ")"
                }
            }
        }
        p { "To see what waits for review, run " code { "fluentcms review list" } "." }
    })
}

/// Where a set's `url` leads.
pub async fn set(Path(id): Path<String>) -> Response {
    // People paste this into a shell, so only the characters of an id get through.
    let id: String = id.chars().filter(|c| c.is_ascii_hexdigit() || *c == '-').take(36).collect();
    page(html! { p { "To review this change set, run " code { "fluentcms review show " (id) } "." } })
}

fn page(content: Markup) -> Response {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { "fluentcms" }
                style { "body { font: 1rem/1.5 system-ui; max-width: 40rem; margin: 3rem auto; padding: 0 1rem }" }
            }
            body { main { h1 { "fluentcms" } (content) } }
        }
    };
    ([(CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'")], Html(page.into_string()))
        .into_response()
}
