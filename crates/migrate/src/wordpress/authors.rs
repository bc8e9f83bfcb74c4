//! Those who wrote a post. Nothing of their accounts is kept but a name and a slug.

use std::collections::{BTreeMap, HashMap};

use fluentcms_core::field_types::slug_of;

use super::catalogue::{Catalogue, free_key};
use super::slug_field;
use crate::export::names::Names;
use crate::export::{Export, Field, Kind, Record, Rendition, Standing, Type};
use crate::html;
use crate::report::Cause;

/// Gives each one's `author/KEY` by login.
pub fn add<'a>(catalogue: &Catalogue<'a>, export: &mut Export) -> HashMap<&'a str, String> {
    let fields = vec![Field::new("name", Kind::Text), slug_field("name")];
    export.types.push(Type::new("author", "Author", fields));
    // By login: their name, and whether they have written anything public.
    let mut authors: BTreeMap<&str, (&str, Option<bool>)> = BTreeMap::new();
    for author in &catalogue.site.authors {
        authors.insert(&author.login, (&author.name, None));
    }
    for member in catalogue.posts.iter().flat_map(|group| &group.members) {
        let login = member.of.creator.as_str();
        let (_, is_public) = authors.entry(login).or_insert((login, None));
        *is_public = Some(member.of.is_public()).max(*is_public);
    }
    authors.remove("");
    if !catalogue.site.authors.is_empty() {
        let message = "Those who wrote a post became entries with a name and a slug, and nobody \
                       can sign in as one.";
        export.skip("users", Cause::Accounts, message);
    }
    let mut keys = Names::of_keys();
    let mut by_login = HashMap::new();
    // A login that is a slug already keeps it.
    let mut authors = Vec::from_iter(authors);
    authors.sort_by_key(|(login, _)| slug_of(login).as_deref() != Some(login));
    for (login, (name, is_public)) in authors {
        let Some(is_public) = is_public else { continue };
        // Either may be a mail address, of which the domain is left out.
        let before_domain = |text: &str| text.split('@').next().unwrap_or_default().to_owned();
        let name = before_domain(&html::to_text(if name.is_empty() { login } else { name }));
        let slug = slug_of(if login.contains('@') { &name } else { login });
        let key = free_key(&mut keys, "author", &slug.unwrap_or("author".to_owned()));
        let mut rendition = Rendition::default();
        rendition.put("name", name);
        rendition.put("slug", key.as_str());
        rendition.permalink = is_public.then(|| format!("{}/author/{key}", catalogue.root(0)));
        by_login.insert(login, format!("author/{key}"));
        export.records.push(Record {
            slug: "author".to_owned(),
            key,
            origins: Vec::new(),
            standing: if is_public {
                Standing::Published
            } else {
                Standing::Unpublished
            },
            renditions: vec![rendition],
        });
    }
    by_login
}
