//! The other pages that a set makes read differently.

use std::collections::{HashMap, HashSet};

use fluentcms_core::entry::Entry;
use fluentcms_core::locale::{Locale, Locales, path_in, split_path};
use fluentcms_core::proposal::{AffectedPage, Change};
use fluentcms_core::schema::Field;
use maud::{Markup, html};

use super::{AFFECTED_PER_PAGE, Reading};
use crate::show::comparison::Comparison;
use crate::show::{locales, places, text, widgets};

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
                            @let code = page.changes.first().and_then(Change::locale);
                            (self.preview_link(&page.item, code))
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
        let comparison = Comparison::new(&entry.content_type, Some(entry), site, self.deadline);
        let renames = Renames::among(&page.changes, old, entry);
        html! {
            dl.facts {
                @for (change, tags) in alike(&page.changes) {
                    @let name = html! {
                        (comparison.field_name(change)) (readers(site.locales(), &tags))
                    };
                    @if let Some(old_name) = renames.old_names.get(change.path.as_str()) {
                        dt { (name) }
                        dd {
                            span.badge { "Same value" } " "
                            "Until now, front ends read it as " code { (old_name) } "."
                        }
                    } @else if !renames.old_paths.contains(change.path.as_str()) {
                        dt { (name) }
                        dd { (comparison.change(change, &[])) }
                    }
                }
            }
        }
    }
}

/// Each change once, with the tags of all the locales that read it.
fn alike(changes: &[Change]) -> Vec<(&Change, Vec<Option<&str>>)> {
    let mut positions = HashMap::new();
    let mut rows = Vec::new();
    for change in changes {
        let likeness = (
            change.plain_path(),
            change.before.to_string(),
            change.after.to_string(),
        );
        let position = *positions.entry(likeness).or_insert(rows.len());
        if position == rows.len() {
            rows.push((change, Vec::new()));
        }
        rows[position].1.push(change.locale());
    }
    rows
}

fn readers(all: &Locales, tags: &[Option<&str>]) -> Markup {
    let base = all.base().map(Locale::code);
    let is_every =
        tags.len() == all.all().len() && all.all().iter().all(|it| tags.contains(&it.tag()));
    html! {
        @if is_every {
            " " span.badge.locale { "Every locale" }
        } @else {
            @for code in tags.iter().filter_map(|tag| tag.or(base)) { " " (locales::badge(code)) }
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

/// The field with which a path ends, and the path up to its name, with its locale.
fn member_at<'a>(entry: &'a Entry, path: &str) -> Option<(String, &'a Field)> {
    let (path, tag) = split_path(path);
    let field = places::locate(&entry.content_type, Some(entry), &path, None).field?;
    Some((path_in(path.strip_suffix(&field.name)?, tag), field))
}
