//! The ways in which one entry uses another: `reference` fields, `{{type/key#field}}` in text, and
//! links and pictures in Markdown.

mod addresses;
mod broken;
mod destination;
mod escape;
mod in_address;
mod marks;
mod part;
mod plain;
mod prose;
mod quoted;
mod relink;
mod rendered;
mod resolve;
mod settings;
#[cfg(test)]
mod tests;
mod token;

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use serde_json::{Map, Value};

pub(crate) use self::addresses::addresses;
pub(crate) use self::destination::may_link;
pub use self::destination::written_addresses;
use self::destination::{Scheme, destinations};
pub(crate) use self::marks::marks;
pub use self::part::{HOPS, Part};
pub use self::relink::Relink;
pub use self::rendered::{Lookups, Rendered};
pub use self::resolve::{Extras, QUOTES, REPLY_BYTES, Resolver};
pub(crate) use self::settings::setting_faults;
pub use self::token::{Prose, Token, tokens};
use crate::Code;
use crate::entry::Fallback;
use crate::fault::{Fault, clip, suggest};
use crate::field_types::ValueType;
use crate::item::EntryId;
use crate::locale::LocaleSet;
use crate::media::{self, File};
use crate::schema::{ContentType, Field, FieldId};
use crate::snapshot::Snapshot;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    Reference,
    Token,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub target: EntryId,
    /// The one field used, by name; absent for a reference to the whole entry.
    pub field: Option<String>,
    pub via: Via,
    /// Where it stands in the entry that holds it.
    pub path: String,
    /// The holder's top-level field.
    pub holder: FieldId,
    /// The kinds of file that a `media` field takes.
    accept: Vec<String>,
    /// For a link or a picture in Markdown.
    scheme: Option<Scheme>,
    /// It stands in a private field, or inside one.
    pub(crate) is_private: bool,
    /// Those whose own values hold it. A link that all translations have is kept once.
    pub(crate) locales: LocaleSet,
}

/// All the ways in which one entry uses another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Uses {
    pub quotes: bool,
    pub embeds: bool,
    /// It takes only the address.
    pub links: bool,
}

impl Uses {
    pub fn add(&mut self, link: &Link) {
        if link.field.is_some() {
            self.quotes = true;
        } else if link.is_in_prose() {
            self.links = true;
        } else {
            self.embeds = true;
        }
    }
}

pub(crate) fn find(
    content_type: &ContentType,
    values: &Map<String, Value>,
    public_url: &str,
) -> Vec<Link> {
    let mut links = Vec::new();
    for top in &content_type.fields {
        let Some(value) = values.get(&top.name) else {
            continue;
        };
        // The path of the outermost private field that the walk is in, or was in last.
        let mut private_path: Option<String> = None;
        top.walk(value, &top.name, &mut |field, value, path| {
            let is_in_private = (private_path.as_deref())
                .and_then(|outer| path.strip_prefix(outer))
                .is_some_and(|rest| rest.starts_with(['.', '[']));
            if field.private && !is_in_private {
                private_path = Some(path.to_owned());
            }
            if let Some(leaf) = field.leaf()
                && let Some(text) = value.as_str()
            {
                let whole = |target| Link {
                    is_private: field.private || is_in_private,
                    ..Link::to_whole(target, path, &top.id)
                };
                add_links(leaf, text, public_url, &whole, &mut links);
            }
            true
        });
    }
    for link in &mut links {
        link.target.content_type = crate::names::shared(&link.target.content_type);
    }
    links.shrink_to_fit();
    links
}

/// `links` and `more`, with those that differ only in their locales as one.
pub(crate) fn merged(links: Vec<Link>, more: Vec<Link>) -> Vec<Link> {
    let mut all: Vec<Link> = Vec::new();
    let mut places: HashMap<_, usize> = HashMap::new();
    for link in links.into_iter().chain(more) {
        let identity = (
            link.path.clone(),
            link.target.clone(),
            link.field.clone(),
            link.scheme,
            link.accept.clone(),
            link.is_private,
        );
        match places.get(&identity) {
            Some(place) => all[*place].locales.add(link.locales),
            None => {
                places.insert(identity, all.len());
                all.push(link);
            }
        }
    }
    all.shrink_to_fit();
    all
}

fn add_links(
    leaf: &dyn ValueType,
    text: &str,
    public_url: &str,
    whole: &dyn Fn(EntryId) -> Link,
    links: &mut Vec<Link>,
) {
    if let Some(target) = leaf.referred(text) {
        let mut link = whole(target);
        if let Some(reference) = leaf.reference() {
            link.field = reference.field.clone();
            link.accept = reference.accept.clone();
        }
        links.push(link);
    }
    let Some(prose) = leaf.prose() else {
        return;
    };
    let mut seen = HashSet::new();
    for token in tokens(text, prose) {
        if !token.escaped && seen.insert((token.target.clone(), token.field)) {
            links.push(Link {
                field: Some(token.field.to_owned()),
                via: Via::Token,
                ..whole(token.target)
            });
        }
    }
    if prose != Prose::Markdown {
        return;
    }
    let mut seen = HashSet::new();
    for found in destinations(text, public_url) {
        if seen.insert((found.target.clone(), found.scheme)) {
            links.push(Link {
                scheme: Some(found.scheme),
                ..whole(found.target)
            });
        }
    }
}

impl Link {
    fn to_whole(target: EntryId, path: &str, holder: &FieldId) -> Self {
        Self {
            target,
            field: None,
            via: Via::Reference,
            path: path.to_owned(),
            holder: holder.clone(),
            accept: Vec::new(),
            scheme: None,
            is_private: false,
            locales: LocaleSet::BASE,
        }
    }

    /// Whether it is a link or a picture in Markdown, which takes only its target's address.
    pub fn is_in_prose(&self) -> bool {
        self.scheme.is_some()
    }

    /// Whether it is written as `/media/KEY`, which may just as well be a file of the front end's.
    pub(crate) fn is_plain_address(&self) -> bool {
        self.scheme == Some(Scheme::Served)
    }

    /// Why the link does not lead to something that can be delivered, if it does not.
    pub fn fault(&self, site: &Snapshot) -> Option<Fault> {
        let cause = self.follow(site).err()?;
        let target = &self.target;
        let used = match (self.via, &self.field) {
            (Via::Token, Some(field)) => format!("quotes {{{{{target}#{field}}}}}"),
            _ if self.is_in_prose() => format!("links to `{}`", clip(&target.to_string(), 300)),
            _ => format!("refers to `{target}`"),
        };
        let message = format!("`{}` {used}, but {cause}.", self.path);
        Some(Fault::of(Code::ReferenceBroken, message).at(&self.path))
    }

    /// An `Err` follows the word "but".
    fn follow(&self, site: &Snapshot) -> Result<(), String> {
        let target = &self.target;
        let slug = &target.content_type;
        let is_page = self.scheme == Some(Scheme::Entry);
        if site.content_type(slug).is_none() || (is_page && !target.is_content()) {
            return Err(format!(
                "there would be no type `{slug}`. Change it, or keep that type"
            ));
        }
        let Some(entry) = site.stored_entry(target) else {
            return Err(format!(
                "`{target}` would not exist. Change it, or create or keep that entry in this set"
            ));
        };
        if let Some(locale) = site.locale().filter(|_| !site.shows(entry)) {
            return Err(format!(
                "`{target}` would not exist in {}. Change it, or give that entry's required fields \
                 values there",
                locale.code()
            ));
        }
        if is_page && site.url(entry).is_none() {
            return Err(format!(
                "`{target}` would have no address. Give `{slug}` a `url` in the site's settings, \
                 and the entry a value for each field in it"
            ));
        }
        if media::is_private(entry) && !self.is_private {
            return Err(format!(
                "`{target}` would be private, and this field is not. Choose another file, or let \
                 that one be public"
            ));
        }
        let Some(name) = &self.field else {
            return File::of(entry).map_or(Ok(()), |file| self.accepts(&file));
        };
        let field = quotable(&entry.content_type, name)?;
        let Some(value) = site.value_with(entry, field, Fallback::Used) else {
            return Err(format!(
                "`{name}` of `{target}` would be empty. Change it, or give that field a value"
            ));
        };
        if self.via == Via::Token && !is_single(field, &value) {
            return Err(format!(
                "`{name}` is not a single value. Quote a text, number, date or the like"
            ));
        }
        Ok(())
    }

    fn accepts(&self, file: &File) -> Result<(), String> {
        if file.is_among(&self.accept) {
            return Ok(());
        }
        Err(format!(
            "that is {}, and the field takes {}. Choose another file",
            file.content_type,
            self.accept.join(", ")
        ))
    }
}

fn is_single(field: &Field, value: &Value) -> bool {
    let is_quote = field
        .reference()
        .is_some_and(|reference| reference.field.is_some());
    let is_entry = !field.targets().is_empty() && !is_quote;
    !(is_entry || value.is_array() || value.is_object())
}

/// The field that a link may name, or why it may not.
fn quotable<'a>(content_type: &'a ContentType, name: &str) -> Result<&'a Field, String> {
    let slug = &content_type.slug;
    if !content_type.entity {
        return Err(format!(
            "`{slug}` is not an entity. Give that type `entity: true`"
        ));
    }
    let Some(field) = content_type.field(name) else {
        let public = content_type.fields.iter().filter(|field| !field.private);
        let advice = suggest(name, public.map(|field| field.name.as_str()));
        return Err(format!(
            "`{slug}` would have no field `{name}`. {advice} Change it in this set, or keep that \
             field"
        ));
    };
    if field.private {
        return Err(format!(
            "`{name}` of `{slug}` is private. Use a field that may be delivered"
        ));
    }
    Ok(field)
}
