//! What surrounds every page.

use axum::response::{Html, IntoResponse, Response};
use fluentcms_core::Fault;
use fluentcms_core::hidden::REDIRECT;
use fluentcms_core::media::MEDIA;
use fluentcms_engine::Role;
use maud::{DOCTYPE, Markup, html};
use url::Url;

use super::{faults, notices, text, urls};
use crate::assets;
use crate::failure::status;
use crate::visit::Visit;

struct Section {
    label: &'static str,
    /// The least that may see it.
    role: Role,
    /// Those that belong to it. It leads to the first.
    paths: &'static [&'static str],
}

const fn section(label: &'static str, role: Role, paths: &'static [&'static str]) -> Section {
    Section { label, role, paths }
}

const REQUESTS: &str = "/requests";
const TRANSLATIONS: &str = "/translations";

const WORK: &[Section] = &[
    section("Queue", Role::Author, &["/", "/sets"]),
    section("Requests", Role::Author, &[REQUESTS, "/ask"]),
    section("Calendar", Role::Author, &["/calendar"]),
    section(
        "Content",
        Role::Author,
        &[
            "/entries",
            "/edit",
            "/import",
            "/move-in",
            "/delete",
            "/move",
            "/restore",
            "/replace",
            "/edit-together",
        ],
    ),
    section(
        "Translations",
        Role::Author,
        &[TRANSLATIONS, "/translate", "/xliff"],
    ),
    section("Media", Role::Author, &["/files", "/file-editor"]),
    section("Redirects", Role::Author, &["/redirects"]),
    section("Facts", Role::Author, &["/facts"]),
    section("Types", Role::Author, &["/types", "/type-editor"]),
    section(
        "Components",
        Role::Author,
        &["/components", "/component-editor"],
    ),
    section(
        "Rule book",
        Role::Author,
        &["/rules", "/rule-editor", "/site-check"],
    ),
    section("Settings", Role::Author, &["/settings", "/settings-editor"]),
    section("Connections", Role::Author, &["/connections"]),
];
const ADMINISTRATION: &[Section] = &[
    section("People", Role::Admin, &["/people"]),
    section("Signing in", Role::Admin, &["/signing-in"]),
    section("Agents", Role::Admin, &["/agents"]),
    section(
        "Tasks",
        Role::Reviewer,
        &["/tasks", "/task-editor", "/runs"],
    ),
    section("Tokens", Role::Admin, &["/tokens"]),
    section("Webhooks", Role::Admin, &["/webhooks"]),
    section("Audit log", Role::Reviewer, &["/audit", "/unreviewed"]),
    section("Tool calls", Role::Reviewer, &["/calls"]),
    section("Backup", Role::Admin, &["/backup"]),
];

fn document(title: &str, faults: &[Fault], head: Markup, body: Markup) -> Response {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (text::flat(title)) " · fluentcms" }
                link rel="icon" href=(assets::url("icon.svg"));
                link rel="stylesheet" href=(assets::url("desk.css"));
                script type="module" src=(assets::url("desk.js")) {}
                (head)
            }
            body { (body) }
        }
    };
    (status(faults), Html(page.0)).into_response()
}

fn brand() -> Markup {
    html! {
        a.brand href="/" {
            img src=(assets::url("icon.svg")) alt="" width="22" height="22";
            "fluentcms"
        }
    }
}

/// A page for someone who may not be signed in.
pub fn bare(title: &str, faults: &[Fault], body: Markup) -> Response {
    document(title, faults, html! {}, card(title, faults, body))
}

/// A page that goes on to another site. Under `form-action 'self'`, Chromium follows no redirect
/// there after a form.
pub fn leaving(title: &str, url: &Url, body: Markup) -> Response {
    let refresh = html! { meta http-equiv="refresh" content={ "0; url=" (url) }; };
    document(title, &[], refresh, card(title, &[], body))
}

fn card(title: &str, faults: &[Fault], body: Markup) -> Markup {
    html! {
        main.bare {
            (brand())
            div.card.padded.stack {
                h1 { (title) }
                (faults::list(faults))
                (body)
            }
        }
    }
}

impl Visit {
    /// `actions` stand beside the title.
    pub fn page(&self, title: &str, actions: Markup, faults: &[Fault], body: Markup) -> Response {
        let framed = html! {
            a.skip href="#main" { "Skip to the content" }
            div.shell {
                (self.side_bar())
                main #main .stack {
                    (self.top_bar())
                    div.row.spread.top {
                        h1 { (text::inline(title)) }
                        div.row { (actions) }
                    }
                    @if faults.is_empty() {
                        (notices::named(self.query.raw("done")))
                    } @else {
                        (faults::list(faults))
                    }
                    @if let Some(receipt) = &self.receipt { (receipt) }
                    (body)
                }
            }
        };
        if self.waiting == 0 {
            return document(title, faults, html! {}, framed);
        }
        document(
            &format!("({}) {title}", self.waiting),
            faults,
            html! {},
            framed,
        )
    }

    fn top_bar(&self) -> Markup {
        html! {
            div.top-bar {
                a.search href="/search" data-search {
                    span { "Search" }
                    kbd aria-hidden="true" { "/" }
                }
                (self.draft_button())
            }
        }
    }

    fn draft_button(&self) -> Markup {
        if let Some(set) = self.query.get("set") {
            return html! { a.draft.active href=(urls::set(set)) { "Editing inside a change set" } };
        }
        let here = self.here(&[]);
        let back = if self.path == "/draft" { "" } else { &here };
        html! {
            a.draft.active[self.draft.is_some()] href=(urls::with("/draft", &[("back", back)]))
                data-drafts
            {
                @if let Some(draft) = &self.draft {
                    span.quiet { "Draft" }
                    span.name { (text::clipped(&draft.rationale, 60)) }
                    span.badge { (text::count(draft.operation_count, "change", "changes")) }
                } @else {
                    span.quiet { "No draft" }
                    span.name { "The live site" }
                }
            }
        }
    }

    fn side_bar(&self) -> Markup {
        html! {
            header.side {
                (brand())
                nav aria-label="Sections" {
                    (self.links(WORK))
                    @if self.person.is(Role::Reviewer) {
                        span.group { "Administration" }
                        (self.links(ADMINISTRATION))
                    }
                }
                div.me {
                    a href="/account" { (text::inline(&self.person.name)) }
                    form method="post" action="/sign-out" {
                        button.small { "Sign out" }
                    }
                }
            }
        }
    }

    fn links(&self, sections: &[Section]) -> Markup {
        let here = self.section_path();
        html! {
            @for section in sections {
                @let is_idle = section.paths[0] == TRANSLATIONS && !self.has_translations;
                @if self.person.is(section.role) && !is_idle {
                    @let current = section.paths.contains(&here.as_str()).then_some("page");
                    @let count = match section.paths[0] {
                        "/" => Some("waiting-count"),
                        REQUESTS => Some("answers-count"),
                        _ => None,
                    };
                    a href=(section.paths[0]) aria-current=[current] aria-describedby=[count] {
                        (section.label)
                        @if section.paths[0] == "/" { (self.waiting_count()) }
                        @if section.paths[0] == REQUESTS { (self.answers_count()) }
                    }
                }
            }
        }
    }

    fn waiting_count(&self) -> Markup {
        html! {
            span.count #waiting-count hidden[self.waiting == 0] aria-hidden="true" {
                " " span data-waiting { (self.waiting) }
                span.offscreen { " waiting for you" }
            }
        }
    }

    fn answers_count(&self) -> Markup {
        html! {
            span.count #answers-count hidden[self.answers == 0] aria-hidden="true" {
                " " span data-answers { (self.answers) }
                span.offscreen { " answered" }
            }
        }
    }

    /// The start of the path, by which a section knows its pages.
    fn section_path(&self) -> String {
        let item = self.query.raw("item");
        let slug = self.segments.get("slug");
        if self.path.starts_with("/translate/") {
            return TRANSLATIONS.to_owned();
        }
        if slug == MEDIA || item.starts_with("media/") {
            return "/files".to_owned();
        }
        if slug == REDIRECT || item.starts_with("entries/_redirect/") {
            return "/redirects".to_owned();
        }
        format!("/{}", self.path.split('/').nth(1).unwrap_or_default())
    }
}
