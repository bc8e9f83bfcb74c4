//! How far an entry is translated.

use fluentcms_core::entry::Entry;
use fluentcms_core::locale::Locale;
use fluentcms_core::schema::Field;
use maud::{Markup, html};

use crate::show::{locales, urls};
use crate::visit::Visit;

/// One entry's localised fields in one locale.
pub struct Progress<'a> {
    pub locale: &'a Locale,
    pub missing: Vec<&'a Field>,
    pub outdated: Vec<&'a Field>,
    pub current: Vec<&'a Field>,
}

impl<'a> Progress<'a> {
    /// For each locale but the base. Unlike `Entry::translation_status` it hashes a source once
    /// for them all, which is most of the work of counting a site.
    pub fn of(entry: &'a Entry) -> Vec<Self> {
        let mut all = Vec::new();
        let Some(doc) = entry.doc() else {
            return all;
        };
        for locale in entry.locales().others() {
            all.push(Self {
                locale,
                missing: Vec::new(),
                outdated: Vec::new(),
                current: Vec::new(),
            });
        }
        for field in entry.content_type.localized_fields() {
            let has_source = entry.source(field).is_some();
            let mut hash = None;
            for progress in &mut all {
                let Some(translation) = doc.translation(field, progress.locale) else {
                    progress.missing.extend(has_source.then_some(field));
                    continue;
                };
                if translation.source == *hash.get_or_insert_with(|| doc.source_hash(field)) {
                    progress.current.push(field);
                } else {
                    progress.outdated.push(field);
                }
            }
        }
        all
    }

    /// There is neither a source nor a translation.
    pub fn is_empty(&self) -> bool {
        self.is_complete() && self.current.is_empty()
    }

    pub fn is_complete(&self) -> bool {
        self.missing.is_empty() && self.outdated.is_empty()
    }

    /// A badge's tone, and its words.
    fn summary(&self) -> (&'static str, String) {
        if !self.outdated.is_empty() {
            ("warn", format!("{} outdated", self.outdated.len()))
        } else if self.current.is_empty() {
            ("", "missing".to_owned())
        } else if !self.missing.is_empty() {
            ("info", format!("{} missing", self.missing.len()))
        } else {
            ("good", "current".to_owned())
        }
    }
}

pub fn is_translatable(entry: &Entry) -> bool {
    let has_fields = entry.content_type.localized_fields().next().is_some();
    has_fields && !entry.locales().others().is_empty()
}

/// A link to each locale, with its status. `url` is given the locale's code, or "" for the base.
pub fn switcher(entry: &Entry, shown: Option<&Locale>, url: impl Fn(&str) -> String) -> Markup {
    let Some(base) = entry.locales().base().filter(|_| is_translatable(entry)) else {
        return html! {};
    };
    let link = |locale: &Locale, status: Markup| {
        let is_shown = locale.tag() == shown.and_then(Locale::tag);
        html! {
            a href=(url(locale.tag().unwrap_or_default()))
                aria-current=[is_shown.then_some("page")] {
                (locales::name(locale.code())) " " (status)
            }
        }
    };
    let standing = if entry.exists_in(base) {
        "source"
    } else {
        "not written"
    };
    html! {
        nav.tabs.locales aria-label="Locales" {
            (link(base, html! { span.badge { (standing) } }))
            @for progress in Progress::of(entry) {
                @let (tone, words) = progress.summary();
                @let status = html! { @if !progress.is_empty() { span.badge.(tone) { (words) } } };
                (link(progress.locale, status))
            }
        }
    }
}

/// The switcher between an entry's editors.
pub fn editor_switcher(visit: &Visit, entry: &Entry, shown: Option<&Locale>) -> Markup {
    switcher(entry, shown, |code| {
        urls::editor_in(&entry.id, code, visit.query.raw("set"))
    })
}

/// For a row of a list. Each leads to its editor, if the draft has the entry.
pub fn badges(visit: &Visit, entry: &Entry, is_at_hand: bool) -> Markup {
    html! {
        @for progress in Progress::of(entry).iter().filter(|progress| !progress.is_empty()) {
            @let code = progress.locale.code();
            @let (tone, words) = progress.summary();
            @let url = urls::editor_in(&entry.id, code, visit.query.raw("set"));
            a.badge.(tone) href=[is_at_hand.then_some(url)] { (code) " " (words) } " "
        }
    }
}
