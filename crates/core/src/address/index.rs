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
use crate::locale::Locale;
use crate::snapshot::Snapshot;

/// How many written redirects may lead to one another.
pub(crate) const HOPS: usize = 20;

/// What a `Location` header cannot hold.
const UNSAFE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'\\');

#[derive(Clone, Default)]
pub(crate) struct Addresses {
    /// For each locale, in the order of the settings.
    live: Vec<Claims>,
    written: Claims,
    pub former: OrdMap<Arc<str>, FormerPath>,
}

#[non_exhaustive]
pub enum Resolved<'a> {
    /// With the locale whose path it is, on a site that has any.
    Entry(&'a Arc<Entry>, Option<&'a Locale>),
    /// `to` is the end of the way: it is never redirected again.
    Redirect { to: String, status: u16 },
}

/// An entry in one locale.
#[derive(Clone, Copy)]
pub(crate) struct Page<'a> {
    pub entry: &'a Arc<Entry>,
    locale: Option<&'a Locale>,
}

impl<'a> Page<'a> {
    fn url(self) -> Option<&'a str> {
        match self.locale {
            Some(locale) => self.entry.url_in(locale),
            None => self.entry.url(),
        }
    }
}

/// Where an address leads in the end.
pub(crate) enum Ending<'a> {
    Page(Page<'a>),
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
        self.each_claim(entry, &|claims, path| claims.add(path, entry.clone()));
    }

    pub fn remove(&mut self, entry: &Entry) {
        self.each_claim(entry, &|claims, path| claims.remove(path, &entry.id));
    }

    fn each_claim(&mut self, entry: &Entry, change: &dyn Fn(&mut Claims, Arc<str>)) {
        if let Some(redirect) = Redirect::of(entry) {
            return change(&mut self.written, normal_path(redirect.from).into());
        }
        for (index, locale) in entry.locales().each().enumerate() {
            if let Some(path) = entry.path(locale) {
                self.live
                    .resize_with(self.live.len().max(index + 1), Claims::default);
                change(&mut self.live[index], path);
            }
        }
    }

    fn live_in(&self, locale: Option<&Locale>) -> Option<&Claims> {
        self.live.get(locale.map_or(0, Locale::index))
    }

    pub fn pages_at(&self, path: &str, locale: Option<&Locale>) -> impl Iterator<Item = &EntryId> {
        let claimants = self.live_in(locale).map(|claims| claims.all(path));
        claimants.into_iter().flatten()
    }

    /// In every locale, the base first.
    fn former_at<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a FormerPath> {
        let from_there = self
            .former
            .range(Arc::<str>::from(path)..)
            .map(|(_, former)| former);
        from_there.take_while(move |former| former.place().0 == path)
    }

    pub fn redirects_at<'a>(&'a self, path: &str) -> impl Iterator<Item = &'a EntryId> + use<'a> {
        self.written.all(path)
    }
}

impl Snapshot {
    /// What answers at a path, with or without a slash at its end, and percent-encoded or not.
    /// It is sought in the reader's locale, or else in each, the base first.
    pub fn resolve(&self, given: &str) -> Option<Resolved<'_>> {
        let given = self.local_part(given).unwrap_or(given);
        // The second reading is for a path that is not encoded, and holds a `%`, `?` or `#`.
        self.answer_at(&normal_path(split_suffix(given).0))
            .or_else(|| self.answer_at(&encoded(given)))
    }

    fn answer_at(&self, path: &str) -> Option<Resolved<'_>> {
        let only = self.named_locale();
        if let Some(page) = self.page_at(path, only) {
            let shown = Some(page).filter(|page| only.is_none() || self.shows(page.entry))?;
            return Some(Resolved::Entry(shown.entry, shown.locale));
        }
        let Some(redirect) = self.redirect_at(path) else {
            let to = self.successor_at(path, only)?.url()?.to_owned();
            return Some(Resolved::Redirect {
                to,
                status: PERMANENT,
            });
        };
        let mut way = Way::default();
        let to = match self.walk(redirect.to, &mut way) {
            Ending::Page(page) => format!("{}{}", page.url()?, way.suffix),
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
            if let Some(page) = self.page_at(&path, None) {
                return Ending::Page(page);
            }
            let Some(redirect) = self.redirect_at(&path) else {
                return self
                    .successor_at(&path, None)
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
        if self
            .entry(id)
            .is_none_or(|entry| !entry.settings().has_urls())
        {
            return Vec::new();
        }
        let ends_there = |entry: &&Arc<Entry>| {
            let ending = Redirect::of(entry).map(|redirect| self.follow(redirect.to));
            matches!(ending, Some(Ending::Page(page)) if page.entry.id == *id)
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

    /// In any locale, unless `only` names one.
    pub(crate) fn page_at<'a>(&'a self, path: &str, only: Option<&'a Locale>) -> Option<Page<'a>> {
        let in_locale = |locale| {
            let entry = self.addresses.live_in(locale)?.first(path)?;
            Some(Page { entry, locale })
        };
        match only {
            Some(_) => in_locale(only),
            None => self.locales().each().find_map(in_locale),
        }
    }

    fn redirect_at(&self, path: &str) -> Option<Redirect<'_>> {
        Redirect::of(self.addresses.written.first(path)?)
    }

    /// The paths of a locale that has been removed lead to the base's.
    fn successor_at(&self, path: &str, only: Option<&Locale>) -> Option<Page<'_>> {
        for former in self.addresses.former_at(path) {
            let (_, tag) = former.place();
            if only.is_some_and(|locale| locale.tag() != tag) {
                continue;
            }
            let locales = self.locales();
            let locale = tag.and_then(|code| locales.find(code)).or(locales.base());
            let page = former.holder_in(self).map(|entry| Page { entry, locale });
            if page.is_some_and(|page| page.url().is_some()) {
                return page;
            }
        }
        None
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
