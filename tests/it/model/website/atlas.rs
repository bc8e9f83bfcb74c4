//! Where every path should lead: to a live entry, else by a written redirect, else to whatever had
//! the path last.

use std::collections::{BTreeMap, BTreeSet};

use fluentcms::core::address::Resolved;
use fluentcms::core::snapshot::Snapshot;

use super::content::{OLD_PATHS, content, item, parts};
use super::intent::{Fate, Fates};
use crate::model::reading::read_members;
use crate::model::rows::Documents;
use crate::model::tally::Tally;
use crate::support::*;

#[derive(Debug, PartialEq)]
pub enum Answer {
    Entry(String),
    Redirect(String),
    Nothing,
}

/// A path here is percent-encoded, with no slash at its end. A URL may have one.
#[derive(Clone, Default)]
pub struct Atlas {
    /// By item.
    urls: BTreeMap<String, String>,
    /// The item at each live path.
    pages: BTreeMap<String, String>,
    /// `to`, by `from`.
    written: BTreeMap<String, String>,
    /// The item that last left each path.
    former: BTreeMap<String, String>,
    /// The replacement of each entry that is gone and has one.
    heirs: BTreeMap<String, String>,
    live: BTreeSet<String>,
}

fn url_in(live: &Documents, item: &str) -> Option<String> {
    let (slug, key) = parts(item);
    let pattern = live.get("settings/site")["values"][format!("types.{slug}.url")].as_str()?;
    let mut url = pattern.replace("{key}", key);
    if url.contains("{slug}") {
        let values = read_members(live.type_of(item), &live.get(item)["values"]);
        url = url.replace("{slug}", values["slug"].as_str()?);
    }
    Some(url.replace('é', "%C3%A9"))
}

fn path_of(url: &str) -> &str {
    url.trim_end_matches('/')
}

pub fn answer_of(site: &Snapshot, path: &str) -> Answer {
    match site.resolve(path) {
        Some(Resolved::Entry(entry, _)) => {
            Answer::Entry(item(&entry.id.content_type, &entry.id.key))
        }
        Some(Resolved::Redirect { to, .. }) => Answer::Redirect(to),
        _ => Answer::Nothing,
    }
}

impl Atlas {
    /// The atlas after a publish, which may put no two things on a path and strand no redirect.
    pub fn next(&self, live: &Documents, fates: &Fates, is_revert: bool) -> Self {
        let mut next = Self::of(live);
        let moved = |item: &String| match fates.get(item) {
            Some(Fate::Moved(to)) => to.clone(),
            _ => item.clone(),
        };
        for (path, owner) in &self.former {
            next.former.insert(path.clone(), moved(owner));
        }
        for (path, owner) in &self.pages {
            // A page that a revert takes away leaves its path to whatever had it before.
            let is_gone = !live.has(owner) && !fates.contains_key(owner);
            let gives_back = is_revert && is_gone && self.former.contains_key(path);
            if !gives_back && next.pages.get(path) != Some(&moved(owner)) {
                next.former.insert(path.clone(), moved(owner));
            }
        }
        for (gone, heir) in &self.heirs {
            next.heirs.insert(gone.clone(), moved(heir));
        }
        for (gone, fate) in fates {
            if let Fate::Replaced(heir) = fate {
                next.heirs.insert(gone.clone(), heir.clone());
            }
        }
        next.heirs.retain(|gone, _| !live.has(gone));

        for (from, to) in &next.written {
            let leads_somewhere = next.end_of(to).is_some();
            if self.written.get(from) == Some(to) && self.end_of(to).is_some() {
                assert!(leads_somewhere, "the redirect from {from} to {to} broke");
            }
        }
        next
    }

    fn of(live: &Documents) -> Self {
        let mut atlas = Self::default();
        for item in content(live) {
            atlas.live.insert(item.to_owned());
            let Some(url) = url_in(live, item) else {
                continue;
            };
            let other = atlas.pages.insert(path_of(&url).into(), item.to_owned());
            assert_eq!(other, None, "two entries share a path: {item} at {url}");
            atlas.urls.insert(item.to_owned(), url);
        }
        for item in live.entries().filter(|item| parts(item).0 == "_redirect") {
            let values = &live.get(item)["values"];
            let from = values["from"].text();
            let other = atlas
                .written
                .insert(from.into(), values["to"].text().into());
            assert_eq!(other, None, "two redirects start at {from}");
        }
        atlas
    }

    pub fn url(&self, item: &str) -> Option<&str> {
        self.urls.get(item).map(String::as_str)
    }

    pub fn live_paths(&self) -> Vec<&str> {
        self.pages.keys().map(String::as_str).collect()
    }

    pub fn redirected_paths(&self) -> Vec<&str> {
        self.written.keys().map(String::as_str).collect()
    }

    /// Every path that an entry has or ever had, and those of the redirects.
    pub fn paths(&self) -> Vec<&str> {
        let known = self.pages.keys().chain(self.former.keys());
        let mut paths: BTreeSet<&str> = known.map(String::as_str).collect();
        paths.extend(self.redirected_paths());
        paths.extend(OLD_PATHS);
        paths.into_iter().collect()
    }

    /// The present URL of what had this path last, or of what replaced that.
    fn successor(&self, path: &str) -> Option<&str> {
        let mut item = self.former.get(path)?;
        while !self.live.contains(item) {
            item = self.heirs.get(item)?;
        }
        self.url(item)
    }

    /// The last address that written redirects lead to.
    fn last_stop<'a>(&'a self, mut address: &'a str) -> &'a str {
        let mut passed = BTreeSet::new();
        while !self.pages.contains_key(address)
            && let Some(to) = self.written.get(address)
        {
            assert!(passed.insert(address), "redirects loop at {address}");
            address = to;
        }
        address
    }

    /// The URL of the page, here or on another site, at which a visitor of `address` ends up.
    fn end_of<'a>(&'a self, address: &'a str) -> Option<&'a str> {
        let stop = self.last_stop(address);
        if !stop.starts_with('/') {
            return Some(stop);
        }
        match self.pages.get(stop) {
            Some(item) => self.url(item),
            None => self.successor(stop),
        }
    }

    fn answer(&self, path: &str) -> Answer {
        if let Some(item) = self.pages.get(path) {
            return Answer::Entry(item.clone());
        }
        match self.end_of(path) {
            Some(url) => Answer::Redirect(url.to_owned()),
            // The front end may have a page of its own there.
            None if self.written.contains_key(path) => {
                Answer::Redirect(self.last_stop(path).to_owned())
            }
            None => Answer::Nothing,
        }
    }

    pub fn assert_is_followed_by(&self, site: &Snapshot) {
        for path in self.paths() {
            let expected = self.answer(path);
            let loosely = format!("{}/", path.replace("%C3%A9", "é"));
            for spelling in [path, &loosely] {
                assert_eq!(answer_of(site, spelling), expected, "{spelling} is astray");
            }
            if let Answer::Redirect(to) = expected {
                let then = answer_of(site, &to);
                let is_chain = matches!(then, Answer::Redirect(_));
                assert!(!is_chain, "{path} leads to {to}, and on: {then:?}");
            }
        }
    }

    pub fn count_cases(&self, tally: &Tally) {
        for (path, owner) in &self.former {
            tally.count(if self.pages.contains_key(path) {
                "path: a former one that is live again"
            } else if self.written.contains_key(path) {
                "path: a former one that a written redirect takes"
            } else if self.live.contains(owner) {
                "path: a former one"
            } else if self.successor(path).is_some() {
                "path: of a replaced entry"
            } else {
                "path: of a deleted entry"
            });
        }
        for (from, to) in &self.written {
            if self.pages.contains_key(from) {
                tally.count("path: a written redirect that a page hides");
            } else if self.last_stop(to) != to {
                tally.count("path: a written redirect that leads through another");
            }
        }
    }
}
