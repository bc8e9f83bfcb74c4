//! One search for anything: as a page, and as the contents of the script's dialog.

use std::sync::Arc;

use axum::response::{Html, IntoResponse};
use fluentcms_core::component;
use fluentcms_core::entry::Entry;
use fluentcms_core::hidden::COMPONENT;
use fluentcms_core::item::ItemId;
use fluentcms_core::snapshot::{Collection, Snapshot};
use fluentcms_engine::{Found, Role, SetQuery, Typed};
use maud::{Markup, html};

use super::standing::{Standings, item_of};
use super::{PAGE_SIZE, in_set};
use crate::failure::{Failure, PageResult};
use crate::show::{addresses, locales, text, urls, values, widgets};
use crate::visit::Visit;

/// Of each kind.
const IN_THE_DIALOG: usize = 6;
const SETS_SEARCHED: u32 = 1_000;

/// The least role that may see it, its path, its name, and other words for it.
const PAGES: [(Role, &str, &str, &str); 30] = [
    (Role::Author, "/", "Queue", "home review"),
    (Role::Author, "/draft", "Your drafts", ""),
    (Role::Author, "/sets", "Change sets", ""),
    (Role::Author, "/ask", "Ask the agent", ""),
    (Role::Author, "/requests", "Requests", "answers"),
    (Role::Reviewer, "/tasks", "Tasks", "schedule"),
    (Role::Reviewer, "/runs", "Runs", ""),
    (Role::Author, "/entries", "Content", "entries"),
    (
        Role::Author,
        "/translations",
        "Translations",
        "locales languages outdated",
    ),
    (Role::Author, "/files", "Media", "files pictures upload"),
    (Role::Author, "/import", "Import a file", ""),
    (
        Role::Author,
        "/move-in",
        "Move in",
        "migrate wordpress contentful strapi",
    ),
    (Role::Author, "/replace", "Find and replace", ""),
    (Role::Author, "/site-check", "Check the live site", "audit"),
    (Role::Author, "/redirects", "Redirects", ""),
    (Role::Author, "/facts", "Facts", "stale"),
    (Role::Author, "/types", "Types", "schema"),
    (Role::Author, "/type-editor", "New type", "create"),
    (Role::Author, "/components", "Components", ""),
    (Role::Author, "/rules", "Rule book", "rules"),
    (Role::Author, "/settings", "Settings", "addresses"),
    (Role::Author, "/account", "Your account", "password"),
    (Role::Admin, "/people", "People", "users invite"),
    (Role::Admin, "/agents", "Agents", "keys"),
    (Role::Admin, "/tokens", "Tokens", ""),
    (Role::Admin, "/webhooks", "Webhooks", ""),
    (Role::Reviewer, "/audit", "Audit log", ""),
    (
        Role::Reviewer,
        "/unreviewed",
        "What went live unreviewed",
        "",
    ),
    (Role::Reviewer, "/calls", "Tool calls", ""),
    (Role::Admin, "/backup", "Backup", ""),
];

pub async fn show(visit: Visit) -> PageResult {
    let is_dialog = visit.query.has("dialog");
    let limit = if is_dialog { IN_THE_DIALOG } else { PAGE_SIZE };
    let results = match visit.query.get("q") {
        Some(words) => Search::new(&visit, words, limit).results().await?,
        None => html! {
            p.quiet {
                "Finds entries, files, types, components, rules, redirects, change sets and the "
                "desk's pages."
            }
        },
    };
    if is_dialog {
        return Ok(Html(results.0).into_response());
    }
    let live = visit.engine.published().await?;
    let body = html! {
        form.list-controls role="search" {
            @if let Some(set) = visit.query.get("set") {
                input type="hidden" name="set" value=(set);
            }
            input type="search" name="q" value=(visit.query.raw("q")) aria-label="Search"
                dir="auto" maxlength="200" autofocus;
            (locales::select(live.locales(), &visit.query))
            button { "Search" }
        }
        div.card.padded.search-results { (results) }
    };
    Ok(visit.page("Search", html! {}, &[], body))
}

struct Search<'a> {
    visit: &'a Visit,
    words: &'a str,
    typed: Typed,
    limit: usize,
}

impl<'a> Search<'a> {
    fn new(visit: &'a Visit, words: &'a str, limit: usize) -> Self {
        Self {
            visit,
            words,
            typed: Typed::new(words),
            limit,
        }
    }

    async fn results(&self) -> Result<Markup, Failure> {
        let engine = self.visit.engine_in_locale();
        let found = engine
            .find(
                &self.visit.person,
                self.visit.set_id(),
                self.words,
                self.limit,
            )
            .await?;
        let site = &found.site;
        let groups = [
            ("Pages of the desk", self.pages()),
            ("Types", self.types(site)),
            ("Entries", self.entries(&found, &found.entries).await?),
            ("Files", self.entries(&found, &found.files).await?),
            ("Components", self.components(site)),
            ("Rules", self.rules(site)),
            ("Redirects", self.entries(&found, &found.redirects).await?),
            ("Change sets", self.sets().await?),
        ];
        let has_more =
            found.has_more_entries || groups.iter().any(|(_, all)| all.len() >= self.limit);
        Ok(html! {
            @for (title, results) in groups.iter().filter(|(_, results)| !results.is_empty()) {
                section aria-label=(title) {
                    h2 { (title) }
                    @for result in results.iter().take(self.limit) { (result) }
                }
            }
            @if groups.iter().all(|(_, results)| results.is_empty()) {
                p.quiet { "Nothing has all of these words. Try fewer." }
            } @else if has_more && self.visit.query.has("dialog") {
                a.result href=(self.visit.here(&[("dialog", "")])) { "See more results" }
            } @else if has_more {
                p.quiet { "These are the best " (self.limit) " of a kind. Add words for others." }
            }
        })
    }

    fn pages(&self) -> Vec<Markup> {
        let mut results = Vec::new();
        for (role, path, name, synonyms) in PAGES {
            let is_idle = (path == "/translations" && !self.visit.has_translations)
                || (path == "/type-editor" && !self.visit.may_change_structure());
            if !is_idle
                && self.visit.person.is(role)
                && self.typed.starts_words_of(&[name, synonyms])
            {
                results.push(result(path, name, ""));
            }
        }
        results
    }

    fn types(&self, site: &Snapshot) -> Vec<Markup> {
        let mut results = Vec::new();
        for collection in site.collections() {
            let name = &collection.content_type.name;
            let slug = &collection.content_type.slug;
            if self.typed.starts_words_of(&[name, slug]) {
                let entries = text::count(collection.entry_count(), "entry", "entries");
                results.push(result(
                    &in_set(self.visit, &urls::list(slug)),
                    name,
                    &entries,
                ));
                let editor = self.editor(&ItemId::Schema(slug.clone()));
                results.push(result(&editor, name, "Edit its fields"));
            }
        }
        results
    }

    async fn entries(&self, found: &Found, all: &[Arc<Entry>]) -> Result<Vec<Markup>, Failure> {
        let standings = Standings::of_entries(self.visit, all).await?;
        let signer = self.visit.engine.signer().await?;
        let locale = [("locale", self.visit.query.raw("locale"))];
        let row = |entry: &Arc<Entry>| {
            html! {
                a.result href=(in_set(self.visit, &urls::with(&urls::entry(&entry.id), &locale))) {
                    (values::picture(signer, entry))
                    span.result-text { (Self::about(found, entry)) }
                    (standings.badges(&item_of(entry)))
                }
            }
        };
        Ok(all.iter().map(row).collect())
    }

    fn about(found: &Found, entry: &Entry) -> Markup {
        let Found { site, typed, .. } = found;
        let spelled = |name| entry.values.get(name).map(values::spelled);
        if !entry.id.is_content() {
            let name = spelled("from").unwrap_or_else(|| entry.id.key.to_string());
            let detail = spelled("to").or_else(|| spelled("alt"));
            return names(&name, &detail.unwrap_or_default());
        }
        html! {
            span.why { (text::clipped(&site.title(entry), 100)) }
            " "
            span.quiet {
                (text::inline(&entry.content_type.name)) " · "
                @match site.url(entry) {
                    Some(url) => (addresses::path(url)),
                    None => (text::inline(&entry.id.key)),
                }
            }
            @if !typed.names(site, entry) {
                " " span.quiet { (text::inline(&typed.snippet(site, entry))) }
            }
        }
    }

    fn components(&self, site: &Snapshot) -> Vec<Markup> {
        let mut results = Vec::new();
        for entry in site
            .collection(COMPONENT)
            .into_iter()
            .flat_map(Collection::entries)
        {
            let name = &entry.id.key;
            if self.typed.is_in_name(name) {
                results.push(result(&self.editor(&component::item(name)), name, ""));
            }
        }
        results
    }

    fn rules(&self, site: &Snapshot) -> Vec<Markup> {
        let mut results = Vec::new();
        for (rule, _) in site.all_rules() {
            let words = &rule.definition.text;
            if self.typed.starts_words_of(&[&rule.key, words]) {
                let editor = self.editor(&ItemId::Rule(rule.key.clone()));
                results.push(result(&editor, words, &rule.key));
            }
        }
        results
    }

    async fn sets(&self) -> Result<Vec<Markup>, Failure> {
        let query = SetQuery {
            states: Vec::new(),
            mine: false,
            before: None,
            limit: SETS_SEARCHED,
        };
        let Visit { engine, actor, .. } = self.visit;
        let (mut sets, _) = engine.change_sets(actor, &query).await?;
        sets.retain(|set| {
            let is_its_id = self.words.len() >= 4 && set.id.starts_with(self.words);
            is_its_id
                || self
                    .typed
                    .starts_words_of(&[&set.rationale, &set.initiator.name])
        });
        let rows = sets.iter().take(self.limit).map(|set| {
            html! {
                a.result href=(urls::set(&set.id)) {
                    span.result-text { (names(&set.rationale, &set.initiator.name)) }
                    (widgets::state(set))
                }
            }
        });
        Ok(rows.collect())
    }

    fn editor(&self, item: &ItemId) -> String {
        urls::editor(item, self.visit.query.raw("set"))
    }
}

fn result(url: &str, name: &str, detail: &str) -> Markup {
    html! { a.result href=(url) { span.result-text { (names(name, detail)) } } }
}

fn names(name: &str, detail: &str) -> Markup {
    html! {
        span.why { (text::clipped(name, 100)) }
        @if !detail.is_empty() { " " span.quiet { (text::clipped(detail, 100)) } }
    }
}
