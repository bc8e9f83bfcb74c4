//! Polylang's languages, and which posts and terms are translations of one another.

use std::collections::HashMap;

use fluentcms_core::locale::normal_code;
use serde_json::Value;

use super::php;
use super::wxr::{Post, Site, Term};
use crate::export::{Homes, Locale};

/// In which Polylang keeps its own records.
pub const TAXONOMIES: [&str; 4] = [
    "language",
    "term_language",
    "post_translations",
    "term_translations",
];

pub struct Language {
    pub slug: String,
    pub code: String,
    /// What its paths start with under the site's, such as `/fr`.
    pub prefix: String,
}

/// Empty for a site without Polylang.
#[derive(Default)]
pub struct Languages {
    /// The default first.
    pub all: Vec<Language>,
    /// By a term's id: its language's place, and the name of its group of translations.
    of_terms: HashMap<String, (usize, String)>,
}

impl Languages {
    pub fn of(site: &Site, homes: &Homes) -> Self {
        let mut languages = Self::default();
        for term in site.terms.iter().filter(|term| term.taxonomy == "language") {
            // Any site may have a taxonomy of this name, but only Polylang's has a locale.
            let details = php::read_array(&term.description).unwrap_or_default();
            if let Some(locale) = details["locale"].as_str() {
                languages.add(&term.slug, locale, site, homes);
            }
        }
        // An export of some posts alone has no terms of its own.
        let has_groups = |post: &Post| post.terms_in("post_translations").next().is_some();
        if languages.all.is_empty() && site.posts.iter().any(has_groups) {
            for term in site.posts.iter().flat_map(|post| post.terms_in("language")) {
                languages.add(&term.slug, "", site, homes);
            }
        }
        let of_site = site.language.split(['-', '_']).next().unwrap_or_default();
        languages
            .all
            .sort_by_key(|own| (!own.prefix.is_empty(), own.code != of_site));
        for group in site
            .terms
            .iter()
            .filter(|term| term.taxonomy == "term_translations")
        {
            languages.add_group(group);
        }
        languages
    }

    fn add(&mut self, slug: &str, locale: &str, site: &Site, homes: &Homes) {
        let short = normal_code(slug)
            .filter(|code| code.split('-').next().is_some_and(|part| part.len() <= 3));
        let is_free = |code: &String| self.all.iter().all(|own| own.code != *code);
        let code = short
            .filter(is_free)
            .or(normal_code(locale).filter(is_free));
        let Some(code) = code.filter(|_| self.place(slug).is_none()) else {
            return;
        };
        let prefix = format!("/{slug}");
        let home = homes
            .0
            .first()
            .map_or("", |home| home.path().trim_end_matches('/'));
        let own = |post: &&Post| {
            post.is_public() && post.terms_in("language").any(|term| term.slug == slug)
        };
        let mut links = site
            .posts
            .iter()
            .filter(own)
            .filter_map(|post| homes.resolve(&post.link, None))
            .peekable();
        let is_prefixed = links.peek().is_none()
            || links.any(|link| link.path().starts_with(&format!("{home}{prefix}/")));
        self.all.push(Language {
            slug: slug.to_owned(),
            code,
            prefix: if is_prefixed { prefix } else { String::new() },
        });
    }

    fn add_group(&mut self, group: &Term) {
        let Some(Value::Object(members)) = php::read_array(&group.description) else {
            return;
        };
        for (slug, id) in members {
            if let Some(place) = self.place(&slug) {
                let id = id.as_str().map_or_else(|| id.to_string(), str::to_owned);
                self.of_terms.insert(id, (place, group.slug.clone()));
            }
        }
    }

    fn place(&self, slug: &str) -> Option<usize> {
        self.all.iter().position(|own| own.slug == slug)
    }

    pub fn of_post(&self, post: &Post) -> Option<usize> {
        post.terms_in("language")
            .find_map(|term| self.place(&term.slug))
    }

    pub fn of_term(&self, term: &Term) -> Option<&(usize, String)> {
        self.of_terms.get(&term.id)
    }

    /// As a rendition has it.
    pub fn locale(&self, place: usize) -> Option<&str> {
        self.all
            .get(place)
            .filter(|_| place > 0)
            .map(|own| own.code.as_str())
    }

    pub fn prefix(&self, place: usize) -> &str {
        self.all.get(place).map_or("", |own| &own.prefix)
    }

    /// None falls back, since Polylang shows a post only in the languages that it has.
    pub fn locales(&self) -> Vec<Locale> {
        let locale = |own: &Language| Locale {
            code: own.code.clone(),
            fallback: Some(Vec::new()),
        };
        self.all.iter().map(locale).collect()
    }
}
