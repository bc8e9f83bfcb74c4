//! What answers at a path: a live entry, else a written redirect, else whatever had the path last.

use std::sync::Arc;

use imbl::OrdMap;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use url::{Origin, Url};

use super::claims::Claims;
use super::redirect::{PERMANENT, Redirect};
use super::{FormerPath, encoded, normal_path, split_suffix};
use crate::entry::Entry;
use crate::hidden::REDIRECT;
use crate::item::EntryId;
use crate::snapshot::Snapshot;

/// How many written redirects may lead to one another.
pub(crate) const HOPS: usize = 20;

/// What a `Location` header cannot hold.
const UNSAFE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'\\');

#[derive(Clone, Default)]
pub(crate) struct Addresses {
    live: Claims,
    written: Claims,
    pub former: OrdMap<Arc<str>, FormerPath>,
}

#[non_exhaustive]
pub enum Resolved<'a> {
    Entry(&'a Arc<Entry>),
    /// `to` is the end of the way: it is never redirected again.
    Redirect {
        to: String,
        status: u16,
    },
}

/// Where an address leads in the end.
pub(crate) enum Ending<'a> {
    Page(&'a Arc<Entry>),
    OtherSite(&'a str),
    /// No entry is there, though the front end may have a page of its own.
    Unknown(&'a str),
    Endless,
}

/// What is gathered on the way to an ending.
#[derive(Default)]
struct Way<'a> {
    /// The last `?` and `#` that a redirect adds.
    suffix: &'a str,
    /// One temporary redirect makes the whole way temporary.
    temporary_status: Option<u16>,
}

impl Addresses {
    pub fn add(&mut self, entry: &Arc<Entry>) {
        if let Some((claims, path)) = self.claim(entry) {
            claims.add(path, entry.clone());
        }
    }

    pub fn remove(&mut self, entry: &Entry) {
        if let Some((claims, path)) = self.claim(entry) {
            claims.remove(path, &entry.id);
        }
    }

    fn claim(&mut self, entry: &Entry) -> Option<(&mut Claims, Arc<str>)> {
        match Redirect::of(entry) {
            Some(redirect) => Some((&mut self.written, normal_path(redirect.from).into())),
            None => Some((&mut self.live, entry.path()?.into())),
        }
    }

    pub fn pages_at<'a>(&'a self, path: &str) -> impl Iterator<Item = &'a EntryId> + use<'a> {
        self.live.all(path)
    }

    pub fn redirects_at<'a>(&'a self, path: &str) -> impl Iterator<Item = &'a EntryId> + use<'a> {
        self.written.all(path)
    }
}

impl Snapshot {
    /// What answers at a path, with or without a slash at its end, and percent-encoded or not.
    pub fn resolve(&self, given: &str) -> Option<Resolved<'_>> {
        let given = self.local_part(given).unwrap_or(given);
        // The second reading is for a path that is not encoded, and holds a `%`, `?` or `#`.
        self.answer_at(&normal_path(split_suffix(given).0))
            .or_else(|| self.answer_at(&encoded(given)))
    }

    fn answer_at(&self, path: &str) -> Option<Resolved<'_>> {
        if let Some(entry) = self.page_at(path) {
            return Some(Resolved::Entry(entry));
        }
        let Some(redirect) = self.redirect_at(path) else {
            let to = self.successor_at(path)?.url()?.to_owned();
            return Some(Resolved::Redirect {
                to,
                status: PERMANENT,
            });
        };
        let mut way = Way::default();
        let to = match self.walk(redirect.to, &mut way) {
            Ending::Page(entry) => format!("{}{}", entry.url()?, way.suffix),
            Ending::Unknown(to) => format!("{}{}", split_suffix(to).0, way.suffix),
            Ending::OtherSite(to) => to.to_owned(),
            Ending::Endless => return None,
        };
        let status = way.temporary_status.filter(|_| !redirect.is_temporary());
        Some(Resolved::Redirect {
            to: utf8_percent_encode(&to, UNSAFE).to_string(),
            status: status.unwrap_or(redirect.status),
        })
    }

    pub(crate) fn follow<'a>(&'a self, to: &'a str) -> Ending<'a> {
        self.walk(to, &mut Way::default())
    }

    fn walk<'a>(&'a self, mut to: &'a str, way: &mut Way<'a>) -> Ending<'a> {
        for _ in 0..HOPS {
            let Some(local) = self.local_part(to) else {
                return Ending::OtherSite(to);
            };
            let (path, suffix) = split_suffix(local);
            if !suffix.is_empty() {
                way.suffix = suffix;
            }
            let path = normal_path(path);
            if let Some(entry) = self.page_at(&path) {
                return Ending::Page(entry);
            }
            let Some(redirect) = self.redirect_at(&path) else {
                return self
                    .successor_at(&path)
                    .map_or(Ending::Unknown(to), Ending::Page);
            };
            if redirect.is_temporary() {
                way.temporary_status = Some(redirect.status);
            }
            to = redirect.to;
        }
        Ending::Endless
    }

    /// The written redirects that end at this entry.
    pub fn redirects_to(&self, id: &EntryId) -> Vec<&Arc<Entry>> {
        if self.entry(id).is_none_or(|entry| entry.url().is_none()) {
            return Vec::new();
        }
        let ends_there = |entry: &&Arc<Entry>| {
            let ending = Redirect::of(entry).map(|redirect| self.follow(redirect.to));
            matches!(ending, Some(Ending::Page(page)) if page.id == *id)
        };
        self.redirects().filter(ends_there).collect()
    }

    pub(crate) fn redirects(&self) -> impl Iterator<Item = &Arc<Entry>> {
        let collection = self.collection(REDIRECT);
        collection.into_iter().flat_map(|all| all.entries())
    }

    /// The path of an address of this site.
    fn local_part<'a>(&self, address: &'a str) -> Option<&'a str> {
        if address.starts_with('/') {
            return Some(address);
        }
        let (own_origin, own_path) = split_origin(self.settings().site_url()?)?;
        let (origin, path) = split_origin(address)?;
        let rest = path
            .strip_prefix(own_path)
            .filter(|_| origin == own_origin)?;
        (rest.is_empty() || rest.starts_with(['/', '?', '#'])).then_some(rest)
    }

    fn page_at(&self, path: &str) -> Option<&Arc<Entry>> {
        self.addresses.live.first(path)
    }

    fn redirect_at(&self, path: &str) -> Option<Redirect<'_>> {
        Redirect::of(self.addresses.written.first(path)?)
    }

    fn successor_at(&self, path: &str) -> Option<&Arc<Entry>> {
        let entry = self.addresses.former.get(path)?.holder_in(self)?;
        entry.url().is_some().then_some(entry)
    }
}

/// A web address's origin, however it is spelled, and the rest as it is written.
fn split_origin(address: &str) -> Option<(Origin, &str)> {
    let (_, after_scheme) = address.split_once("://")?;
    let rest = after_scheme
        .find(['/', '?', '#'])
        .map_or("", |end| &after_scheme[end..]);
    Some((Url::parse(address).ok()?.origin(), rest))
}
