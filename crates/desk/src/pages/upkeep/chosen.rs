//! The entries that an address chooses: those ticked in a list, all that a list shows, or the site's.

use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Browse, Selection, View};
use maud::{Markup, html};

use crate::failure::Failure;
use crate::pages::listing::filters::Filters;
use crate::pages::listing::{PICK, chosen_shelf};
use crate::show::{locales, text, urls};
use crate::visit::Visit;

/// The parameters that say how the entries are read, and leave none out.
const CONTEXT: [&str; 2] = ["set", "locale"];

pub struct Chosen {
    pub selection: Selection,
    /// Such as "12 entries of Product".
    description: String,
}

/// Those parameters of a list's address that say which entries it shows.
pub fn list_parameters(visit: &Visit) -> Vec<(&str, &str)> {
    let narrows = |name: &str| {
        ["q", "status", "zone"].contains(&name)
            || ["field.", "test.", "value.", PICK]
                .iter()
                .any(|start| name.starts_with(start))
    };
    let all = visit.query.all();
    all.filter(|(name, value)| !value.is_empty() && (narrows(name) || CONTEXT.contains(name)))
        .collect()
}

impl Chosen {
    pub async fn read(visit: &Visit, view: &View) -> Result<Self, Failure> {
        let Some(slug) = visit.query.get("type") else {
            return Ok(Self {
                selection: Selection::default(),
                description: "the whole site".to_owned(),
            });
        };
        let collection = view.collection(slug)?;
        let mut selection = Selection::of_type(slug);
        let picks = visit.query.under(PICK);
        if !picks.is_empty() {
            selection.keys = Some(picks.into_keys().map(str::to_owned).collect());
        } else if list_parameters(visit)
            .iter()
            .any(|(name, _)| !CONTEXT.contains(name))
        {
            selection.keys = Some(listed_keys(visit, view, slug).await?);
        }
        let entries = match &selection.keys {
            Some(keys) => text::count(keys.len(), "chosen entry", "chosen entries"),
            None => format!(
                "all {}",
                text::count(collection.entry_count(), "entry", "entries")
            ),
        };
        Ok(Self {
            selection,
            description: format!("{entries} of {}", collection.content_type.name),
        })
    }

    pub fn is_narrowed(&self) -> bool {
        self.selection.keys.is_some()
    }

    /// Says which they are, and keeps the choice in a form that reloads the page.
    pub fn render(&self, visit: &Visit) -> Markup {
        html! {
            @for (name, value) in list_parameters(visit) {
                input type="hidden" name=(name) value=(value);
            }
            @if let Some(slug) = &self.selection.slug {
                input type="hidden" name="type" value=(slug);
                p.quiet {
                    "In " (text::inline(&self.description))
                    @if let Some(code) = visit.query.get("locale") {
                        ", listed in " (locales::name(code))
                    }
                    ". "
                    a href=(urls::with(&urls::list(slug), &list_parameters(visit))) {
                        "Back to the list"
                    }
                }
            }
        }
    }
}

/// Without those that only another set has, which the draft cannot change.
async fn listed_keys(visit: &Visit, view: &View, slug: &str) -> Result<Vec<String>, Failure> {
    let mut filters = Filters::read(visit, &view.collection(slug)?.content_type);
    let mut wish = Browse::default();
    wish.filters = filters.conditions();
    // A list leaves out a filter that it cannot read. Here that would change too many.
    if !filters.faults.is_empty() {
        let message = "One of the list's filters cannot be read. Go back, and correct it.";
        return Err(Fault::of(Code::ArgumentInvalid, message).into());
    }
    wish.slug = slug.to_owned();
    wish.viewed_set = visit.set_id().map(str::to_owned);
    (_, _, wish.shelf) = chosen_shelf(visit);
    wish.words = visit.query.get("q").map(str::to_owned);
    wish.limit = usize::MAX;
    let listed = visit
        .engine_in_locale()
        .browse(&visit.person, wish)
        .await?
        .entries;
    let at_hand = listed
        .iter()
        .filter(|entry| view.site().entry(&entry.id).is_some());
    let keys: Vec<String> = at_hand.map(|entry| entry.id.key.to_string()).collect();
    if keys.is_empty() {
        let message =
            "The list has no entry that your draft can change. Go back, and choose others.";
        return Err(Fault::of(Code::ArgumentInvalid, message).into());
    }
    Ok(keys)
}
