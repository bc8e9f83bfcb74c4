//! What the person's area lets them change, so that a page offers nothing that would be refused.

use fluentcms_core::entry::Entry;
use fluentcms_core::item::ItemId;
use fluentcms_core::scope::{Locator, Plot, Plots};
use maud::{Markup, html};

use crate::show::text;
use crate::visit::Visit;

impl Visit {
    /// Types, rules, components, the settings and redirects.
    pub fn may_change_structure(&self) -> bool {
        self.person.area.holds(&Plot::Structure)
    }

    /// A page's main button, for those who may.
    pub fn structure_button(&self, url: &str, label: &str) -> Markup {
        html! {
            @if self.may_change_structure() {
                a.button.primary href=(url) { (label) }
            } @else {
                span.badge { "Outside your area" }
            }
        }
    }

    /// `tag` names a locale other than the base.
    pub fn plot(&self, slug: &str, tag: Option<&str>) -> Plot {
        Plot::of(slug, tag, &self.locales)
    }

    pub fn may_write(&self, slug: &str, tag: Option<&str>) -> bool {
        self.person.area.holds(&self.plot(slug, tag))
    }

    /// The locale in which they would write the type: the wanted one, or else the first of theirs.
    /// It is empty for the base, and absent if they have none.
    pub fn locale_to_write<'a>(&'a self, slug: &str, wanted: Option<&'a str>) -> Option<&'a str> {
        let others = self.locales.others().iter().map(|locale| locale.tag());
        let mut tags = [wanted, None].into_iter().chain(others);
        let tag = tags.find(|tag| self.may_write(slug, *tag))?;
        Some(tag.unwrap_or_default())
    }

    /// Whether they may delete, move or copy it, with every locale that it has.
    pub fn holds_entry(&self, entry: &Entry) -> bool {
        self.person
            .area
            .holds_all(&plots_between(Some(entry), None))
    }

    /// Why a form that changes these cannot be saved, if it cannot.
    pub fn outside_area(&self, plots: &Plots) -> Option<Markup> {
        let area = &self.person.area;
        let outside = area.lacks(plots);
        if outside.is_empty() {
            return None;
        }
        Some(html! {
            p.notice.warn data-outside-area {
                "You can only read this. It would change " (text::inline(&Plot::list(outside)))
                ", and your area is " (text::inline(&area.to_string())) ". An admin can widen it."
            }
        })
    }
}

/// Of a change to an entry, from or to nothing.
pub fn plots_between(before: Option<&Entry>, after: Option<&Entry>) -> Plots {
    let Some(entry) = after.or(before) else {
        return Plots::new();
    };
    let item = ItemId::Entry(entry.id.clone());
    let sides = [before, after].map(|side| Some(&**side?.published.version.entry()?));
    Locator::new(&item, Some(&entry.content_type), entry.locales()).plots(sides, None)
}
