//! Gives each post, term and author its type and key, before any value refers to one.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use fluentcms_core::field_types::slug_of;

use super::content::content_among;
use super::languages::{self, Languages};
use super::wxr::{Post, Site, Term};
use crate::export::names::{self, Names};
use crate::export::{Export, Homes, Inclusions};
use crate::html;

const OWN_TAXONOMIES: [&str; 2] = ["nav_menu", "post_format"];
const ANCESTORS: usize = 20;

pub struct Catalogue<'a> {
    pub site: &'a Site,
    pub homes: Homes,
    pub languages: Languages,
    /// Each type's slug here, by its name there.
    pub post_types: BTreeMap<&'a str, String>,
    pub taxonomies: BTreeMap<&'a str, String>,
    pub posts: Vec<Group<&'a Post>>,
    pub terms: Vec<Group<&'a Term>>,
    /// Of every type.
    pub by_id: HashMap<&'a str, &'a Post>,
    /// By id: its group's place, and its language's.
    post_places: HashMap<&'a str, (usize, usize)>,
    /// By taxonomy and slug: its group's place.
    term_places: HashMap<(&'a str, &'a str), usize>,
    terms_by_id: HashMap<&'a str, usize>,
}

/// What becomes one entry: a post or a term, and its translations.
pub struct Group<T> {
    pub slug: String,
    pub key: String,
    /// In the order of their languages.
    pub members: Vec<Member<T>>,
}

pub struct Member<T> {
    pub of: T,
    pub language: usize,
    pub slug: String,
    /// Its slug, after its parents'.
    pub lineage: String,
}

impl<T> Group<T> {
    pub fn name(&self) -> String {
        format!("{}/{}", self.slug, self.key)
    }
}

impl<'a> Catalogue<'a> {
    pub fn of(site: &'a Site, inclusions: &Inclusions, export: &mut Export) -> Self {
        let mut catalogue = Self {
            site,
            languages: Languages::of(site, &export.homes),
            homes: export.homes.clone(),
            post_types: BTreeMap::from([("post", "post".to_owned()), ("page", "page".to_owned())]),
            taxonomies: BTreeMap::from([
                ("category", "category".to_owned()),
                ("post_tag", "tag".to_owned()),
            ]),
            posts: Vec::new(),
            terms: Vec::new(),
            by_id: site
                .posts
                .iter()
                .rev()
                .map(|post| (post.id.as_str(), post))
                .collect(),
            post_places: HashMap::new(),
            term_places: HashMap::new(),
            terms_by_id: HashMap::new(),
        };
        export.locales = catalogue.languages.locales();
        let mut slugs = Names::of_types();
        for slug in ["post", "page", "category", "tag", "author", "menu"] {
            slugs.take(slug);
        }
        let posts = content_among(site, inclusions, export);
        for kind in posts
            .iter()
            .map(|post| post.kind.as_str())
            .collect::<BTreeSet<_>>()
        {
            catalogue
                .post_types
                .entry(kind)
                .or_insert_with(|| slugs.take(&names::type_slug(kind)));
        }
        let terms = catalogue.terms_of(&posts);
        for name in terms
            .iter()
            .map(|term| term.taxonomy.as_str())
            .collect::<BTreeSet<_>>()
        {
            catalogue
                .taxonomies
                .entry(name)
                .or_insert_with(|| slugs.take(&names::type_slug(name)));
        }
        catalogue.group_terms(&terms, &posts);
        catalogue.group_posts(posts);
        catalogue
    }

    /// Those that are declared, and then those that only a post names.
    fn terms_of(&self, posts: &[&'a Post]) -> Vec<&'a Term> {
        let is_translated = !self.languages.all.is_empty();
        let mut seen = HashSet::new();
        let mut terms = Vec::new();
        for term in self
            .site
            .terms
            .iter()
            .chain(posts.iter().flat_map(|post| &post.terms))
        {
            let taxonomy = term.taxonomy.as_str();
            let is_machinery = OWN_TAXONOMIES.contains(&taxonomy)
                || taxonomy.starts_with("wp_")
                || taxonomy.starts_with("flamingo_")
                || (is_translated && languages::TAXONOMIES.contains(&taxonomy));
            if !is_machinery && !taxonomy.is_empty() && seen.insert((taxonomy, &term.slug)) {
                terms.push(term);
            }
        }
        terms
    }

    fn group_posts(&mut self, mut posts: Vec<&'a Post>) {
        // A published post has first choice of a key.
        posts.sort_by_key(|post| (!post.is_public(), post.number()));
        let mut groups: Vec<Vec<Member<&Post>>> = Vec::new();
        let mut by_name: HashMap<(&str, &str), usize> = HashMap::new();
        for post in posts {
            let language = self.languages.of_post(post).unwrap_or(0);
            let name = post
                .terms_in("post_translations")
                .next()
                .map(|term| (&*post.kind, &*term.slug));
            let place = name.map(|name| *by_name.entry(name).or_insert(groups.len()));
            let member = self.post_member(post, language);
            match place.and_then(|place| groups.get_mut(place)) {
                Some(group) if group.iter().all(|other| other.language != language) => {
                    group.push(member)
                }
                _ => groups.push(vec![member]),
            }
        }
        let mut keys = Names::of_keys();
        for mut members in groups {
            members.sort_by_key(|member| member.language);
            let leading = members.iter().min_by_key(|member| !member.of.is_public());
            let Some(leading) = leading else { continue };
            let slug = self
                .post_types
                .get(&*leading.of.kind)
                .cloned()
                .unwrap_or_default();
            let key = free_key(&mut keys, &slug, &leading.lineage);
            for member in &members {
                let place = (self.posts.len(), member.language);
                self.post_places.entry(&member.of.id).or_insert(place);
            }
            self.posts.push(Group { slug, key, members });
        }
    }

    fn post_member(&self, post: &'a Post, language: usize) -> Member<&'a Post> {
        let slug_of_post = |post: &Post| slug(&post.slug, &post.title, &post.id);
        let parent_of = |child: &&'a Post| {
            let parent = self.by_id.get(&*child.parent).copied();
            parent.filter(|parent| parent.kind == child.kind)
        };
        Member {
            of: post,
            language,
            slug: slug_of_post(post),
            lineage: lineage(post, parent_of, slug_of_post),
        }
    }

    fn group_terms(&mut self, terms: &[&'a Term], posts: &[&'a Post]) {
        let by_slug: HashMap<_, _> = terms
            .iter()
            .map(|term| ((&*term.taxonomy, &*term.slug), *term))
            .collect();
        let mut used_in: HashMap<(&str, &str), BTreeSet<usize>> = HashMap::new();
        for post in posts {
            for term in &post.terms {
                let languages = used_in.entry((&term.taxonomy, &term.slug)).or_default();
                languages.insert(self.languages.of_post(post).unwrap_or(0));
            }
        }
        let mut groups: Vec<Vec<(usize, &Term)>> = Vec::new();
        let mut by_name: HashMap<&str, usize> = HashMap::new();
        for term in terms {
            let used = used_in.get(&(&*term.taxonomy, &*term.slug));
            let (language, place) = match self.languages.of_term(term) {
                Some((language, name)) => (*language, *by_name.entry(name).or_insert(groups.len())),
                None => (
                    used.and_then(BTreeSet::first).copied().unwrap_or(0),
                    groups.len(),
                ),
            };
            match groups.get_mut(place) {
                Some(group) if group.iter().all(|other| other.0 != language) => {
                    group.push((language, term))
                }
                _ => groups.push(vec![(language, term)]),
            }
        }
        let slug_of_term = |term: &Term| slug(&term.slug, &term.name, &term.id);
        let parent_of =
            |child: &&'a Term| by_slug.get(&(&*child.taxonomy, &*child.parent)).copied();
        let mut keys = Names::of_keys();
        for group in groups {
            let mut by_language: BTreeMap<usize, &Term> = group.iter().copied().collect();
            for (_, term) in group {
                self.term_places
                    .insert((&term.taxonomy, &term.slug), self.terms.len());
                self.terms_by_id.insert(&term.id, self.terms.len());
                // A post may have a term that was never translated into its language.
                for language in used_in
                    .get(&(&*term.taxonomy, &*term.slug))
                    .into_iter()
                    .flatten()
                {
                    by_language.entry(*language).or_insert(term);
                }
            }
            let members = by_language.into_iter().map(|(language, term)| Member {
                of: term,
                language,
                slug: slug_of_term(term),
                lineage: lineage(term, parent_of, slug_of_term),
            });
            let members: Vec<_> = members.collect();
            let Some(leading) = members.first() else {
                continue;
            };
            let slug = self
                .taxonomies
                .get(&*leading.of.taxonomy)
                .cloned()
                .unwrap_or_default();
            let key = free_key(&mut keys, &slug, &leading.lineage);
            self.terms.push(Group { slug, key, members });
        }
    }

    /// Its group, and its own language.
    pub fn post(&self, id: &str) -> Option<(&Group<&'a Post>, usize)> {
        let (place, language) = self.post_places.get(id)?;
        Some((self.posts.get(*place)?, *language))
    }

    pub fn term(&self, taxonomy: &'a str, slug: &'a str) -> Option<&Group<&'a Term>> {
        self.terms.get(*self.term_places.get(&(taxonomy, slug))?)
    }

    pub fn term_with_id(&self, id: &str) -> Option<&Group<&'a Term>> {
        self.terms
            .get(*self.terms_by_id.get(id).filter(|_| !id.is_empty())?)
    }

    /// What the paths of a language start with.
    pub fn root(&self, language: usize) -> String {
        let home = self.homes.0.first().map_or("", |home| home.path());
        names::decoded(home.trim_end_matches('/')) + self.languages.prefix(language)
    }

    /// Absent if it had only an address such as `/?p=1`.
    pub fn path_of(&self, post: &Post) -> Option<String> {
        let url = self
            .homes
            .resolve(&post.link, None)
            .filter(|_| !post.link.is_empty())?;
        let names_language = url.query_pairs().all(|(name, _)| name == "lang");
        names_language.then(|| names::decoded(url.path()))
    }
}

/// WordPress percent-encodes a slug, and a draft has none yet.
pub fn slug(stored: &str, title: &str, id: &str) -> String {
    let own = names::decoded(stored);
    let is_plain = own
        .chars()
        .all(|c| c.is_alphanumeric() || "-_.~".contains(c));
    if is_plain && own.contains(char::is_alphanumeric) && own.chars().count() <= 200 {
        return own;
    }
    let words = slug_of(&own).or_else(|| slug_of(&html::to_text(title)));
    words
        .or_else(|| slug_of(id))
        .unwrap_or("untitled".to_owned())
}

fn lineage<'t, T>(
    own: &'t T,
    parent_of: impl Fn(&&'t T) -> Option<&'t T>,
    slug: impl Fn(&T) -> String,
) -> String {
    let mut line: Vec<&T> = Vec::new();
    for one in std::iter::successors(Some(own), parent_of).take(ANCESTORS) {
        if line.iter().any(|other| std::ptr::eq(*other, one)) {
            break;
        }
        line.push(one);
    }
    let slugs: Vec<String> = line.into_iter().rev().map(slug).collect();
    slugs.join("/")
}

pub fn free_key(keys: &mut Names, slug: &str, wanted: &str) -> String {
    let name = keys.take(&format!("{slug}/{}", names::key(wanted)));
    name[slug.len() + 1..].to_owned()
}
