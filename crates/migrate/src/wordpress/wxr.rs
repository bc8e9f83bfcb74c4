//! The posts, terms and authors of an export, as WordPress has them.

use std::collections::HashSet;

use fluentcms_core::{Code, Fault};

use super::restrictions::Restriction;
use super::xml::{Channel, Element, too_much};
use crate::input::Text;

const ITEMS: usize = 500_000;

#[derive(Default)]
pub struct Site {
    pub homes: Vec<String>,
    pub language: String,
    pub authors: Vec<Author>,
    pub terms: Vec<Term>,
    /// Of every type, attachments and menus' items among them.
    pub posts: Vec<Post>,
}

/// An account's address is never read.
pub struct Author {
    pub login: String,
    pub name: String,
}

#[derive(Clone, Default)]
pub struct Term {
    pub id: String,
    pub taxonomy: String,
    pub slug: String,
    /// Its slug.
    pub parent: String,
    pub name: String,
    pub description: String,
    pub meta_keys: Vec<String>,
}

pub struct Post {
    pub id: String,
    pub kind: String,
    pub status: String,
    pub title: String,
    pub link: String,
    pub guid: String,
    pub creator: String,
    pub content: String,
    pub excerpt: String,
    pub slug: String,
    /// Its id.
    pub parent: String,
    pub order: i64,
    pub date: Option<String>,
    pub has_password: bool,
    pub restriction: Option<Restriction>,
    pub is_sticky: bool,
    pub attachment_url: String,
    /// With only their taxonomy, slug and name.
    pub terms: Vec<Term>,
    pub meta: Vec<(String, String)>,
    pub comments: usize,
}

impl Site {
    /// A large site comes in several files, which repeat its terms and authors.
    pub fn read(texts: Vec<Text>) -> Result<Self, Fault> {
        let mut site = Self::default();
        let mut is_export = false;
        for text in texts {
            let decoded = text.decoded()?;
            let Some(mut channel) = Channel::of(&text.name, &decoded)? else {
                continue;
            };
            while let Some(element) = channel.next_child()? {
                is_export |= element.name.starts_with("wp:");
                site.add(element);
                if site.posts.len() + site.terms.len() + site.authors.len() > ITEMS {
                    return Err(too_much(format!(
                        "An export may hold {ITEMS} posts and terms"
                    )));
                }
            }
        }
        if !is_export && site.posts.is_empty() {
            let message = "This is no WordPress export. Make one under Tools, Export, and give its \
                           XML file, or a zip or a folder of several.";
            return Err(Fault::of(Code::FileMalformed, message));
        }
        let mut seen = HashSet::new();
        site.posts.retain(|post| {
            // An export that was put together by hand may give one item to several menus.
            let menu = post
                .terms_in("nav_menu")
                .next()
                .map(|menu| menu.slug.clone());
            let names = [&post.id, &post.kind, &post.guid, &post.slug].map(String::clone);
            seen.insert((names, menu))
        });
        Ok(site)
    }

    fn add(&mut self, mut element: Element) {
        match element.name.as_str() {
            "wp:base_blog_url" => self.homes.insert(0, element.text.trim().to_owned()),
            "link" => self.homes.push(element.text.trim().to_owned()),
            "language" => self.language = element.text.trim().to_owned(),
            "wp:author" | "wp:wp_author" => self.authors.push(Author {
                login: element.word("wp:author_login"),
                name: element.word("wp:author_display_name"),
            }),
            "wp:category" => {
                let names = [
                    "category_nicename",
                    "category_parent",
                    "cat_name",
                    "category_description",
                ];
                self.terms.push(Term::read(element, "category", names));
            }
            "wp:tag" => {
                let names = ["tag_slug", "tag_parent", "tag_name", "tag_description"];
                self.terms.push(Term::read(element, "post_tag", names));
            }
            "wp:term" => {
                let taxonomy = element.word("wp:term_taxonomy");
                let names = ["term_slug", "term_parent", "term_name", "term_description"];
                self.terms.push(Term::read(element, &taxonomy, names));
            }
            // A plain feed has items too, but they have no type.
            "item" => self
                .posts
                .extend(Some(Post::read(element)).filter(|post| !post.kind.is_empty())),
            _ => {}
        }
    }
}

impl Term {
    fn read(mut element: Element, taxonomy: &str, names: [&str; 4]) -> Self {
        let [slug, parent, name, description] =
            names.map(|name| element.word(&format!("wp:{name}")));
        let meta = element
            .children
            .iter_mut()
            .filter(|child| child.name == "wp:termmeta");
        Self {
            meta_keys: meta.map(|meta| meta.word("wp:meta_key")).collect(),
            id: element.word("wp:term_id"),
            taxonomy: taxonomy.to_owned(),
            slug,
            parent,
            name,
            description,
        }
    }
}

impl Post {
    fn read(mut element: Element) -> Self {
        let in_utc = time(&element.word("wp:post_date_gmt"));
        let mut post = Self {
            id: element.word("wp:post_id"),
            kind: element.word("wp:post_type"),
            status: element.word("wp:status"),
            title: element.take("title"),
            link: element.word("link"),
            guid: element.word("guid"),
            creator: element.word("dc:creator"),
            content: element.take("content:encoded"),
            excerpt: element.take("excerpt:encoded"),
            slug: element.word("wp:post_name"),
            parent: element.word("wp:post_parent"),
            order: element.word("wp:menu_order").parse().unwrap_or(0),
            // A draft has only a local time, and the export does not say its zone.
            date: in_utc.or(time(&element.word("wp:post_date"))),
            has_password: !element.take("wp:post_password").is_empty(),
            restriction: None,
            is_sticky: element.word("wp:is_sticky") == "1",
            attachment_url: element.word("wp:attachment_url"),
            terms: Vec::new(),
            meta: Vec::new(),
            comments: 0,
        };
        for mut child in element.children {
            match child.name.as_str() {
                "category" if !child.nicename.is_empty() => post.terms.push(Term {
                    // Exports before WXR 1.1 call it so.
                    taxonomy: if child.domain == "tag" {
                        "post_tag".to_owned()
                    } else {
                        child.domain
                    },
                    slug: child.nicename,
                    name: child.text,
                    ..Term::default()
                }),
                "wp:postmeta" => post
                    .meta
                    .push((child.word("wp:meta_key"), child.take("wp:meta_value"))),
                "wp:comment" => post.comments += 1,
                _ => {}
            }
        }
        post
    }

    /// Whether anyone could read it there.
    pub fn is_public(&self) -> bool {
        self.status == "publish" && !self.has_password && self.restriction.is_none()
    }

    /// Empty if it has none.
    pub fn meta(&self, key: &str) -> &str {
        let found = self.meta.iter().find(|(own, _)| own == key);
        found.map_or("", |(_, value)| value.trim())
    }

    pub fn terms_in<'a>(&'a self, taxonomy: &'a str) -> impl Iterator<Item = &'a Term> {
        self.terms
            .iter()
            .filter(move |term| term.taxonomy == taxonomy)
    }

    /// A plugin that copies a post copies its guid too.
    pub fn origin(&self) -> String {
        format!("{} {}", self.id, self.guid)
    }

    /// Older posts have lower ones.
    pub fn number(&self) -> u64 {
        self.id.parse().unwrap_or(u64::MAX)
    }
}

fn time(text: &str) -> Option<String> {
    let time: jiff::Timestamp = format!("{text}Z").parse().ok()?;
    Some(time.to_string())
}
