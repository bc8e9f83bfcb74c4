//! What the lists of entries, files and redirects share: statuses, search, paging and a selection.

mod actions;
mod copies;
pub mod filters;
pub mod inputs;
pub mod selection;
pub mod table;

use std::sync::Arc;

use fluentcms_core::Fault;
use fluentcms_core::entry::Entry;
use fluentcms_core::hidden::Class;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::{Browse, ChangeSet, Error, Shelf, Stage};
use maud::{Markup, html};

pub use self::actions::PICK;
use super::standing::{Standings, item_of};
use super::upkeep::list_parameters;
use super::{PAGE_SIZE, in_set};
use crate::failure::Failure;
use crate::show::{locales, text, urls, widgets};
use crate::visit::Visit;

const SHELVES: [(&str, &str, Shelf); 6] = [
    ("", "All", Shelf::All),
    ("live", "Live", Shelf::Live),
    ("draft", "Draft", Shelf::Pending(Stage::Draft)),
    ("review", "In review", Shelf::Pending(Stage::InReview)),
    ("scheduled", "Scheduled", Shelf::Pending(Stage::Scheduled)),
    ("unpublished", "Unpublished", Shelf::Unpublished),
];
const SETS_NAMED: usize = 5;

pub struct Listing<'a> {
    pub visit: &'a Visit,
    /// What the entries' references lead to.
    pub site: Arc<Snapshot>,
    pub entries: Vec<Arc<Entry>>,
    /// Why nothing is listed, such as a filter that cannot be read.
    pub faults: Vec<Fault>,
    slug: String,
    shelf: Shelf,
    standings: Standings,
    /// The site as the draft would leave it, on which actions work.
    drafted: Arc<Snapshot>,
    total: usize,
    is_narrowed: bool,
    cut_after: Option<usize>,
    left_out: Vec<ChangeSet>,
}

impl<'a> Listing<'a> {
    /// `wish` brings the page's own filters. The rest is read from the address.
    pub async fn load(visit: &'a Visit, slug: &str, mut wish: Browse) -> Result<Self, Failure> {
        let drafted = visit.view().await?.site().clone();
        let (_, _, shelf) = chosen_shelf(visit);
        wish.slug = slug.to_owned();
        wish.viewed_set = visit.set_id().map(str::to_owned);
        wish.shelf = shelf;
        wish.words = visit.query.get("q").map(str::to_owned);
        wish.sort = visit.query.get("sort").map(str::to_owned);
        wish.offset = visit.offset("page", PAGE_SIZE);
        wish.limit = PAGE_SIZE;
        let mut listing = Self {
            visit,
            site: drafted.clone(),
            entries: Vec::new(),
            faults: Vec::new(),
            slug: slug.to_owned(),
            shelf,
            standings: Standings::of(visit, &[]).await?,
            drafted,
            total: 0,
            is_narrowed: wish.words.is_some() || wish.test.is_some() || !wish.filters.is_empty(),
            cut_after: None,
            left_out: Vec::new(),
        };
        match visit.engine_in_locale().browse(&visit.person, wish).await {
            Ok(page) => {
                listing.standings = Standings::of_entries(visit, &page.entries).await?;
                listing.entries = page
                    .entries
                    .iter()
                    .map(|entry| page.site.as_read(entry))
                    .collect();
                listing.site = page.site;
                listing.total = page.total;
                listing.cut_after = page.cut_after;
                listing.left_out = page.left_out;
            }
            Err(Error::Refused(faults)) => listing.faults = faults,
            Err(error) => return Err(error.into()),
        }
        Ok(listing)
    }

    /// `controls` stand in the search form, and `advice` where the type has no entries at all.
    pub fn render(&self, controls: Markup, entries: Markup, advice: &str) -> Markup {
        html! {
            (self.tabs())
            (self.search_form(controls))
            (self.notes())
            @if !self.entries.is_empty() {
                (selection::form(self, entries))
                div.row.spread {
                    p.quiet { (counted(&self.slug, self.total)) (self.actions_on_all()) }
                    (widgets::pager(self.visit, "page", self.total.div_ceil(PAGE_SIZE)))
                }
            } @else if self.total > 0 {
                p.empty {
                    "The list ends before this page. "
                    a href=(self.visit.here(&[("page", "")])) { "Go to its start" } "."
                }
            } @else if self.faults.is_empty() {
                (widgets::empty(self.why_empty(advice)))
            }
        }
    }

    pub fn url_of(&self, entry: &Entry) -> String {
        let locale = [("locale", entry.tag().unwrap_or_default())];
        in_set(self.visit, &urls::with(&urls::entry(&entry.id), &locale))
    }

    pub fn standing_of(&self, entry: &Entry) -> Markup {
        self.standings.summary(&item_of(entry))
    }

    /// Whether the draft has it, so that it can be edited.
    pub fn is_at_hand(&self, entry: &Entry) -> bool {
        self.drafted.entry(&entry.id).is_some()
    }

    pub fn is_translatable(&self) -> bool {
        let content_type = self.drafted.content_type(&self.slug);
        let has_fields = content_type.is_some_and(|own| own.localized_fields().next().is_some());
        has_fields && !self.drafted.locales().others().is_empty()
    }

    /// In any locale.
    fn may_write(&self) -> bool {
        self.visit.locale_to_write(&self.slug, None).is_some()
    }

    /// For every page of the list, and not only this one.
    fn actions_on_all(&self) -> Markup {
        if Class::of(&self.slug) != Class::Content
            || self.shelf == Shelf::Unpublished
            || !self.may_write()
        {
            return html! {};
        }
        let mut parameters = list_parameters(self.visit);
        parameters.push(("type", &self.slug));
        html! {
            // That form writes the base locale's values, which are not those of this list.
            @if !self.visit.query.has("locale") && self.visit.may_write(&self.slug, None) {
                " · " a href=(urls::with("/edit-together", &parameters)) { "Edit them all" }
            }
            " · " a href=(urls::with("/replace", &parameters)) { "Find and replace in them all" }
        }
    }

    fn tabs(&self) -> Markup {
        html! {
            nav.tabs.statuses aria-label="Status" {
                @for (status, label, shelf) in SHELVES {
                    @let url = self.visit.here(&[("status", status), ("view", ""), ("page", "")]);
                    a href=(url) aria-current=[(shelf == self.shelf).then_some("page")] { (label) }
                }
            }
        }
    }

    fn search_form(&self, controls: Markup) -> Markup {
        let query = &self.visit.query;
        let (status, _, _) = chosen_shelf(self.visit);
        let kept = [
            ("status", status),
            ("sort", query.raw("sort")),
            ("set", query.raw("set")),
        ];
        html! {
            form.list-controls role="search" action=(self.visit.path) {
                @for (name, value) in kept {
                    @if !value.is_empty() { input type="hidden" name=(name) value=(value); }
                }
                input type="search" name="q" value=(query.raw("q")) dir="auto" maxlength="200"
                    aria-label="Search this list" placeholder="Search this list";
                @if self.is_translatable() { (locales::select(self.drafted.locales(), query)) }
                button { "Search" }
                (controls)
                @if self.is_narrowed || !self.faults.is_empty() {
                    @let all = [kept[0], kept[2], ("locale", query.raw("locale"))];
                    a.show-all href=(urls::with(&self.visit.path, &all)) {
                        "Show all"
                    }
                }
            }
        }
    }

    fn notes(&self) -> Markup {
        let viewed = self.visit.set_id();
        let mut sets: Vec<&ChangeSet> = self.left_out.iter().collect();
        sets.retain(|set| match self.shelf {
            Shelf::All => viewed != Some(&set.id),
            Shelf::Pending(stage) => Stage::of(set) == stage,
            _ => false,
        });
        html! {
            @if let Some(count) = self.cut_after {
                p.notice {
                    "Only the best " (text::count(count, "match", "matches"))
                    " are considered. Add words to find others."
                }
            }
            @if !sets.is_empty() {
                div.notice {
                    p { "More waits than one list can hold. See it as a set would leave it:" }
                    ul {
                        @for set in sets.iter().take(SETS_NAMED) { li { (self.way_into(set)) } }
                        @if sets.len() > SETS_NAMED {
                            li { a href="/sets" { (sets.len() - SETS_NAMED) " more sets" } }
                        }
                    }
                }
            }
        }
    }

    fn way_into(&self, set: &ChangeSet) -> Markup {
        html! {
            a href=(urls::with(&self.visit.path, &[("set", &set.id)])) {
                (text::clipped(&set.rationale, 80))
            }
            ", by " (text::inline(&set.initiator.name))
            ", with " (text::count(set.operation_count, "change", "changes"))
        }
    }

    fn why_empty<'t>(&self, advice: &'t str) -> &'t str {
        match self.shelf {
            _ if self.is_narrowed => "Nothing matches. Try fewer words or filters.",
            Shelf::Live => "None is live yet.",
            Shelf::Pending(Stage::Draft) => "No draft changes any of these.",
            Shelf::Pending(Stage::Scheduled) => "No change to these is scheduled.",
            Shelf::Pending(_) => "No change to these is in review.",
            Shelf::Unpublished => "What is unpublished appears here, and can be restored.",
            _ => advice,
        }
    }
}

pub fn shows_what_is_live(visit: &Visit) -> bool {
    let (_, _, shelf) = chosen_shelf(visit);
    shelf == Shelf::Live
}

pub fn chosen_shelf(visit: &Visit) -> (&'static str, &'static str, Shelf) {
    let chosen = visit.query.get("status").or(visit.query.get("view"));
    let mut shelves = SHELVES.into_iter();
    let found = shelves.find(|(status, _, _)| Some(*status) == chosen);
    found.unwrap_or(SHELVES[0])
}

fn counted(slug: &str, count: usize) -> String {
    match Class::of(slug) {
        Class::Media => text::count(count, "file", "files"),
        Class::Redirect => text::count(count, "redirect", "redirects"),
        _ => text::count(count, "entry", "entries"),
    }
}
