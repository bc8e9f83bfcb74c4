//! Which entries differ between two snapshots. The work grows with the difference, not with the
//! site.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde::Serialize;

use crate::entry::Entry;
use crate::interrupt::checkpoint;
use crate::item::EntryId;
use crate::locale::Locale;
use crate::proposal::{locales_of_either, reads_differently, reads_differently_in};
use crate::snapshot::Snapshot;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Changed {
    #[serde(rename = "type")]
    pub content_type: String,
    pub key: String,
    /// `created`, `updated`, `deleted`, or `affected` for one that only reads differently.
    pub change: &'static str,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LocaleChanges {
    #[serde(flatten)]
    pub changed: Changed,
    /// The codes of those in which it reads differently, on a site that has locales.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locales: Option<Vec<String>>,
    #[serde(skip)]
    by_locale: Vec<(String, &'static str)>,
}

impl LocaleChanges {
    /// What a reader of one locale sees of it. An entry's first translation may create it there.
    pub fn only_in(&self, locale: &Locale) -> Option<Self> {
        let own = self
            .by_locale
            .iter()
            .find(|(code, _)| code == locale.code())?;
        Some(Self {
            changed: Changed {
                change: own.1,
                ..self.changed.clone()
            },
            locales: Some(vec![own.0.clone()]),
            by_locale: vec![own.clone()],
        })
    }
}

impl Snapshot {
    /// These entries, and every one that uses one of them, however indirectly.
    pub(crate) fn with_users(&self, mut reach: BTreeSet<EntryId>) -> BTreeSet<EntryId> {
        let mut pending: Vec<(EntryId, bool)> = reach.iter().map(|id| (id.clone(), true)).collect();
        let mut followed: HashSet<EntryId> = reach.iter().cloned().collect();
        while let Some((used, is_rewritten)) = pending.pop() {
            for (holder, uses) in self.uses_of(&used) {
                // An address follows from its entry's own values alone.
                let takes_address = uses.links && is_rewritten;
                if !takes_address && !uses.quotes && !uses.embeds {
                    continue;
                }
                reach.insert(holder.clone());
                // A quoted value or an address becomes part of the holder's own; an embedded entry
                // goes no further.
                let goes_on = uses.quotes || takes_address || used.is_media();
                if goes_on && followed.insert(holder.clone()) {
                    pending.push((holder.clone(), false));
                }
            }
        }
        reach
    }

    /// Every entry that may read differently here than in `old`.
    pub fn touched_since(&self, old: &Snapshot) -> BTreeSet<EntryId> {
        let slugs: BTreeSet<_> = old.slugs().chain(self.slugs()).collect();
        let mut touched = BTreeSet::new();
        for slug in slugs {
            match (old.collection(slug), self.collection(slug)) {
                (Some(old), Some(new)) => {
                    touched.extend(new.differing(old.by_key()).map(|entry| entry.id.clone()));
                }
                (Some(only), None) | (None, Some(only)) => {
                    touched.extend(only.entries().map(|entry| entry.id.clone()));
                }
                (None, None) => {}
            }
        }
        self.with_users(touched)
    }

    /// Whether at least `count` entries are not shared with `other`. It looks at no more than that.
    pub fn differs_by(&self, count: usize, other: &Snapshot) -> bool {
        let mut found = 0;
        for slug in self.slugs() {
            found += match (self.collection(slug), other.collection(slug)) {
                (Some(own), Some(others)) => own.differing(others.by_key()).take(count).count(),
                (Some(own), None) => own.entry_count(),
                (None, _) => 0,
            };
            if found >= count {
                return true;
            }
        }
        false
    }

    /// What a front end that was built from `old` must build again.
    pub fn changes_since(&self, old: &Snapshot) -> Vec<Changed> {
        let changes = self.locale_changes_since(old).into_iter();
        changes.map(|change| change.changed).collect()
    }

    /// The same, with the locales in which each has changed.
    pub fn locale_changes_since(&self, old: &Snapshot) -> Vec<LocaleChanges> {
        let touched = self.touched_since(old);
        let mut changes = Vec::new();
        for id in touched.iter().filter(|id| id.is_content()) {
            checkpoint();
            let mut by_locale = Vec::new();
            for locale in locales_of_either(old, self) {
                if let Some(change) = self.change_in(locale, old, id, &touched) {
                    by_locale.push((locale.code().to_owned(), change));
                }
            }
            let in_some_locale = (!by_locale.is_empty()).then_some("affected");
            let Some(change) = self.change_since(old, id).or(in_some_locale) else {
                continue;
            };
            let codes = by_locale.iter().map(|(code, _)| code.clone());
            changes.push(LocaleChanges {
                changed: Changed {
                    content_type: id.content_type.to_string(),
                    key: id.key.to_string(),
                    change,
                },
                locales: (!self.locales().is_empty()).then(|| codes.collect()),
                by_locale,
            });
        }
        changes
    }

    fn change_since(&self, old: &Snapshot, id: &EntryId) -> Option<&'static str> {
        match (old.entry(id), self.entry(id)) {
            (None, None) => None,
            (None, Some(_)) => Some("created"),
            (Some(_), None) => Some("deleted"),
            (Some(before), Some(after)) if before.version() != after.version() => Some("updated"),
            (Some(_), Some(_)) => reads_differently(old, self, id).then_some("affected"),
        }
    }

    fn change_in(
        &self,
        locale: &Locale,
        old: &Snapshot,
        id: &EntryId,
        touched: &BTreeSet<EntryId>,
    ) -> Option<&'static str> {
        let before = old.entry(id).filter(|entry| entry.exists_in(locale));
        let after = self.entry(id).filter(|entry| entry.exists_in(locale));
        let (before, after) = match (before, after) {
            (None, None) => return None,
            (None, Some(_)) => return Some("created"),
            (Some(_), None) => return Some("deleted"),
            (Some(before), Some(after)) => (before, after),
        };
        if before.version() != after.version() && has_new_values(before, after, locale) {
            return Some("updated");
        }
        // A field that becomes localised keeps its words, but is then said to fall back.
        if !fallbacks(before, locale).eq(fallbacks(after, locale)) {
            return Some("affected");
        }
        // Only then need it be rendered.
        let may_differ = !Arc::ptr_eq(&before.content_type, &after.content_type)
            || before.settings() != after.settings()
            || after
                .links
                .iter()
                .any(|link| touched.contains(&link.target));
        (may_differ && reads_differently_in(old, self, id, Some(locale))).then_some("affected")
    }
}

/// Whether a reader of the locale gets another stored value, or gets one from another locale.
fn has_new_values(before: &Entry, after: &Entry, locale: &Locale) -> bool {
    after.content_type.fields.iter().any(|field| {
        let [old, new] = [before, after].map(|entry| {
            let origin = entry.origin(field, locale);
            let tag = origin.and_then(Locale::tag);
            let stored = match origin {
                Some(origin) => entry.doc().and_then(|doc| doc.own(field, origin)),
                None => None,
            };
            (tag, stored, entry.fact(field).filter(|_| locale.is_base()))
        });
        old != new
    })
}

/// Each delivered field that a reader of the locale gets from another, with that one's code.
fn fallbacks<'a>(entry: &'a Entry, locale: &'a Locale) -> impl Iterator<Item = (&'a str, &'a str)> {
    let fields = entry.content_type.localized_fields();
    fields.filter(|field| !field.private).filter_map(|field| {
        let origin = entry.origin(field, locale)?.code();
        (origin != locale.code()).then_some((&*field.id, origin))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::fixtures::{content_type, entry, put, revised, schema, site, text};

    #[test]
    fn a_write_unshares_one_entry_and_a_revision_all_of_its_type() {
        let note = content_type("note", json!([text("title")]));
        let version = |number| entry(&note, number, None, json!({"title": "Tea"}));
        let old = site(&note, ["a", "b", "c"].map(|key| (key, version(1))));

        let written = old.with(2, vec![put("entries/note/a", version(2))]);
        assert!(old.differs_by(1, &written));
        assert!(!old.differs_by(2, &written));

        let longer = revised(&note, json!([text("title"), text("body")]));
        let reread = old.with(2, vec![put("schema/note", schema(2, &longer))]);
        assert!(old.differs_by(3, &reread));
    }
}
