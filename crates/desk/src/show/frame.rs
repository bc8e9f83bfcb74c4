//! What surrounds every page.

use axum::response::{Html, IntoResponse, Response};
use fluentcms_core::Fault;
use fluentcms_engine::Role;
use maud::{DOCTYPE, Markup, html};

use super::{text, widgets};
use crate::assets;
use crate::failure::status;
use crate::visit::Visit;

/// A label, the role that it needs, and the paths that belong to it. It leads to the first.
type Section = (&'static str, Role, &'static [&'static str]);

const WORK: &[Section] = &[
    ("Queue", Role::Author, &["/", "/sets"]),
    (
        "Content",
        Role::Author,
        &["/entries", "/edit", "/import", "/delete"],
    ),
    ("Media", Role::Author, &["/files", "/file-editor"]),
    ("Facts", Role::Author, &["/facts"]),
    ("Types", Role::Author, &["/types", "/type-editor"]),
    ("Rule book", Role::Author, &["/rules", "/rule-editor"]),
];
const ADMINISTRATION: &[Section] = &[
    ("People", Role::Admin, &["/people"]),
    ("Agents", Role::Admin, &["/agents"]),
    ("Tokens", Role::Admin, &["/tokens"]),
    ("Webhooks", Role::Admin, &["/webhooks"]),
    ("Audit log", Role::Reviewer, &["/audit"]),
    ("Tool calls", Role::Reviewer, &["/calls"]),
    ("Backup", Role::Admin, &["/backup"]),
];

/// Only a key travels in an address, so that a link cannot put words on a page.
fn notice(key: &str) -> Option<&'static str> {
    Some(match key {
        "saved" => "Saved.",
        "unchanged" => "Nothing was changed, so there is nothing to review.",
        "password" => "Your password is changed, and your other sessions have ended.",
        _ => return None,
    })
}

fn document(title: &str, faults: &[Fault], body: Markup) -> Response {
    let page = html! { (DOCTYPE) html lang="en" {
        head {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { (text::flat(title)) " · fluentcms" }
            link rel="icon" href=(assets::url("icon.svg"));
            link rel="stylesheet" href=(assets::url("desk.css"));
            @for script in ["forms.js", "review.js"] { script type="module" src=(assets::url(script)) {} }
        }
        body { (body) }
    } };
    (status(faults), Html(page.0)).into_response()
}

fn brand() -> Markup {
    html! { a.brand href="/" { img src=(assets::url("icon.svg")) alt="" width="22" height="22"; "fluentcms" } }
}

/// A page for someone who may not be signed in.
pub fn bare(title: &str, faults: &[Fault], body: Markup) -> Response {
    document(
        title,
        faults,
        html! { main.bare { (brand()) div.card.padded.stack { h1 { (title) } (widgets::faults(faults)) (body) } } },
    )
}

impl Visit {
    /// `actions` stand beside the title.
    pub fn page(&self, title: &str, actions: Markup, faults: &[Fault], body: Markup) -> Response {
        let path = if self.path.starts_with("/entries/_media/") {
            "/files"
        } else {
            &self.path
        };
        let top = format!("/{}", path.split('/').nth(1).unwrap_or_default());
        let links = |sections: &[Section]| {
            html! { @for (label, _, paths) in sections.iter().filter(|(_, role, _)| self.person.is(*role)) {
                a href=(paths[0]) aria-current=[paths.contains(&top.as_str()).then_some("page")] { (label) }
            } }
        };
        document(
            title,
            faults,
            html! {
                a.skip href="#main" { "Skip to the content" }
                div.shell {
                    header.side {
                        (brand())
                        nav aria-label="Sections" {
                            (links(WORK))
                            @if self.person.is(Role::Reviewer) { span.group { "Administration" } (links(ADMINISTRATION)) }
                        }
                        div.me {
                            a href="/account" { (text::inline(&self.person.name)) }
                            form method="post" action="/sign-out" { button.small { "Sign out" } }
                        }
                    }
                    main #main .stack {
                        div.row.spread.top { h1 { (text::inline(title)) } div.row { (actions) } }
                        @if let Some(notice) = notice(self.query.raw("done")).filter(|_| faults.is_empty()) { p.notice.good role="status" { (notice) } }
                        (widgets::faults(faults))
                        (body)
                    }
                }
            },
        )
    }
}
