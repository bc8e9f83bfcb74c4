//! The other pages that a set makes read differently.

use std::collections::{HashMap, HashSet};

use fluentcms_core::entry::Entry;
use fluentcms_core::proposal::{AffectedPage, Change};
use fluentcms_core::schema::Field;
use maud::{Markup, html};

use super::{AFFECTED_PER_PAGE, Reading};
use crate::show::comparison::Comparison;
use crate::show::{places, text, widgets};

impl Reading<'_> {
    pub(super) fn affected(&self, total: usize, pages: &[AffectedPage]) -> Markup {
        let pages_in_all = total.div_ceil(AFFECTED_PER_PAGE);
        html! {
            section.stack #affected {
                h2 { (text::count(total, "other page reads", "other pages read")) " differently" }
                @for page in pages {
                    article.card.item tabindex="-1" data-stop {
                        header {
                            h3 {
                                @if let Some(id) = page.item.entry() { (widgets::entry_link(id)) }
                            }
                            (self.preview_link(&page.item))
                        }
                        (self.side_effects(page))
                    }
                }
                (widgets::pager_to(self.visit, "affected_pages", pages_in_all, "#affected"))
            }
        }
    }

    fn side_effects(&self, page: &AffectedPage) -> Markup {
        let [old_site, site] = self.review.sites();
        let id = page.item.entry();
        let Some((old, entry)) = id.and_then(|id| old_site.entry(id).zip(site.entry(id))) else {
            return html! {};
        };
        let comparison = Comparison {
            content_type: &entry.content_type,
            entry: Some(entry),
            site,
            pictures: None,
            deadline: self.deadline,
        };
        let renames = Renames::among(&page.changes, old, entry);
        html! {
            dl.facts {
                @for change in &page.changes {
                    @if let Some(old_name) = renames.old_names.get(change.path.as_str()) {
                        dt { (comparison.name(change)) }
                        dd {
                            span.badge { "Same value" } " "
                            "Until now, front ends read it as " code { (old_name) } "."
                        }
                    } @else if !renames.old_paths.contains(change.path.as_str()) {
                        dt { (comparison.name(change)) }
                        dd { (comparison.change(change, &[])) }
                    }
                }
            }
        }
    }
}

/// Delivery tells a renamed field as one member that goes and another that comes.
#[derive(Default)]
struct Renames<'a> {
    /// By the new path.
    old_names: HashMap<&'a str, &'a str>,
    old_paths: HashSet<&'a str>,
}

impl<'a> Renames<'a> {
    fn among(changes: &'a [Change], before: &'a Entry, after: &'a Entry) -> Self {
        let mut gone = HashMap::new();
        for change in changes.iter().filter(|change| change.after.is_null()) {
            if let Some((parent, field)) = member_at(before, &change.path) {
                gone.insert((parent, &field.id), (change, field.name.as_str()));
            }
        }
        let mut renames = Self::default();
        for change in changes.iter().filter(|change| change.before.is_null()) {
            if let Some((parent, field)) = member_at(after, &change.path)
                && let Some((old, old_name)) = gone.get(&(parent, &field.id))
                && old.before == change.after
            {
                renames.old_names.insert(&change.path, old_name);
                renames.old_paths.insert(&old.path);
            }
        }
        renames
    }
}

/// The field with which a path ends, and the path up to its name.
fn member_at<'a>(entry: &'a Entry, path: &'a str) -> Option<(&'a str, &'a Field)> {
    let field = places::locate(&entry.content_type, Some(entry), path, None).field?;
    Some((path.strip_suffix(&field.name)?, field))
}
