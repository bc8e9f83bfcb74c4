//! Finds for each type and language the pattern that gives its old permalinks. Where none does, as
//! with dates in them, each entry has its whole path in a field.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::catalogue::Catalogue;
use crate::export::names::{self, Names};
use crate::export::{Export, Field, Kind, Rendition, Type, spelled_path};
use crate::report::Cause;

/// A pattern must give at least this many of ten permalinks. The others redirect.
const FIT_OF_TEN: usize = 9;

struct Page<'a> {
    key: &'a str,
    is_published: bool,
    rendition: &'a mut Rendition,
}

/// One type's pages in one language.
struct Section<'a, 'b> {
    pages: Vec<Page<'a>>,
    /// What its paths start with.
    root: String,
    /// The paths of the language that other sections have.
    taken: &'b mut Names,
}

pub fn find_patterns(catalogue: &Catalogue, export: &mut Export) {
    let ends_in_slash = ends_in_slash(catalogue);
    let mut pages: HashMap<(&str, Option<String>), Vec<Page>> = HashMap::new();
    for record in &mut export.records {
        let is_published = record.is_published();
        for rendition in &mut record.renditions {
            let section = pages
                .entry((&record.slug, rendition.locale.clone()))
                .or_default();
            section.push(Page {
                key: &record.key,
                is_published,
                rendition,
            });
        }
    }
    let mut displaced = Vec::new();
    for language in 0..catalogue.languages.all.len().max(1) {
        let locale = catalogue.languages.locale(language).map(str::to_owned);
        let mut taken = Names::of_keys();
        for own in export.types.iter_mut().filter(|own| !own.is_unlisted) {
            if language > 0 && !own.fields.iter().any(|field| field.localized) {
                continue;
            }
            let own_pages = pages
                .keys()
                .find(|(slug, other)| *slug == own.slug && *other == locale);
            let own_pages = own_pages.cloned().and_then(|key| pages.remove(&key));
            let mut section = Section {
                pages: own_pages.unwrap_or_default(),
                root: catalogue.root(language),
                taken: &mut taken,
            };
            let mut pattern = section.pattern(own, language == 0).unwrap_or_else(|| {
                displaced.extend(section.give_paths(own));
                "/{path}".to_owned()
            });
            if ends_in_slash && pattern.ends_with('}') {
                pattern.push('/');
            }
            own.urls.push((locale.clone(), pattern));
        }
    }
    for (item, path) in displaced {
        let message = format!("Another page had its address, so it is at {path}.");
        export.skip(&item, Cause::AddressChanged, message);
    }
}

fn ends_in_slash(catalogue: &Catalogue) -> bool {
    let posts = catalogue.posts.iter().flat_map(|group| &group.members);
    let paths = posts.filter_map(|member| catalogue.path_of(member.of));
    let (with, without): (Vec<_>, Vec<_>) = paths.partition(|path| path.ends_with('/'));
    with.len() > without.len()
}

impl Page<'_> {
    fn part(&self, name: &str) -> &str {
        match name {
            "key" => self.key,
            _ => self
                .rendition
                .values
                .get(name)
                .and_then(Value::as_str)
                .unwrap_or_default(),
        }
    }
}

impl Section<'_, '_> {
    fn pattern(&mut self, own: &Type, is_base: bool) -> Option<String> {
        // A key has the parents' slugs in it, and those of the base language.
        let is_nested = own.field("parent").is_some() && is_base;
        let parts = if is_nested {
            ["key", "slug"]
        } else {
            ["slug", "key"]
        };
        parts.into_iter().find_map(|part| {
            let (before, after) = self.template(own, part)?;
            let published = self.pages.iter().filter(|page| page.is_published);
            let mut paths: Vec<String> = published
                .map(|page| format!("{before}{}{after}", page.part(part)))
                .collect();
            paths.sort();
            let repeats = paths.windows(2).any(|pair| pair.first() == pair.last());
            if repeats || paths.iter().any(|path| self.taken.has(path)) {
                return None;
            }
            for path in paths {
                self.taken.take(&path);
            }
            Some(format!(
                "{}{{{part}}}{}",
                names::encoded(&before),
                names::encoded(&after)
            ))
        })
    }

    /// What stands before and after that part in most permalinks.
    fn template(&self, own: &Type, part: &str) -> Option<(String, String)> {
        let mut counts: BTreeMap<(String, String), usize> = BTreeMap::new();
        let mut total = 0;
        for page in &self.pages {
            let Some(path) = page.rendition.permalink.as_deref().map(spelled_path) else {
                continue;
            };
            // The front page must stay where it is, and not become a redirect.
            if path == spelled_path(&self.root) {
                return None;
            }
            total += 1;
            if let Some((before, after)) = path.rsplit_once(page.part(part)) {
                *counts
                    .entry((before.to_owned(), after.to_owned()))
                    .or_default() += 1;
            }
        }
        if total == 0 {
            return Some((self.usual_start(own), String::new()));
        }
        let ((before, after), count) = counts.into_iter().max_by_key(|(_, count)| *count)?;
        // A number is a date or an id, which the next post will not share.
        let own_start = before.strip_prefix(&self.root).unwrap_or(&before);
        let has_number =
            own_start.contains(|c: char| c.is_ascii_digit()) && !own_start.contains(&own.slug);
        let fits =
            count * 10 >= total * FIT_OF_TEN && !has_number && before.len() + after.len() < 150;
        fits.then_some((before, after))
    }

    fn usual_start(&self, own: &Type) -> String {
        match own.slug.as_str() {
            "post" | "page" => format!("{}/", self.root),
            slug => format!("{}/{slug}/", self.root),
        }
    }

    /// Gives the pages that could not keep theirs, each with its new one.
    fn give_paths(&mut self, own: &mut Type) -> Vec<(String, String)> {
        if own.field("path").is_none() {
            let mut field = Field::new("path", Kind::Text);
            field.description = Some("Its whole address, such as /2030/01/spring-sale.".to_owned());
            field.localized = own.fields.iter().any(|field| field.localized);
            own.fields.insert(2.min(own.fields.len()), field);
        }
        let start = self.usual_start(own);
        let mut displaced = Vec::new();
        self.pages
            .sort_by_key(|page| page.rendition.permalink.is_none());
        for page in &mut self.pages {
            let usual = || format!("{start}{}", page.part("slug"));
            let wanted = spelled_path(&page.rendition.permalink.clone().unwrap_or_else(usual));
            let path = self.taken.take(&wanted);
            if path != wanted && page.rendition.permalink.take().is_some() {
                displaced.push((format!("{}/{}", own.slug, page.key), path.clone()));
            }
            page.rendition.put("path", path);
        }
        displaced
    }
}
