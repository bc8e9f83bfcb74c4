//! What the base locale's editor has to do with an entry's translations.

use fluentcms_core::entry::{Entry, Fallback, Patch, Stamp, Writing};
use fluentcms_core::locale::Locale;
use fluentcms_core::schema::ContentType;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::{ChangeSet, EntryWrite, Error, Expected, Target};
use jiff::Timestamp;
use maud::{Markup, html};

use crate::form::Input;
use crate::pages::translation::progress::{self, Progress};
use crate::pages::translation::unsetting;
use crate::show::locales;
use crate::visit::Visit;

/// Says under each input which translations an edit of it would outdate.
pub fn warn_of_outdating(inputs: &mut [Input], entry: &Entry) {
    let all = Progress::of(entry);
    for input in inputs {
        for progress in &all {
            if progress
                .current
                .iter()
                .any(|field| field.name == input.name)
            {
                input.outdates.push(progress.locale.code().to_owned());
            }
        }
    }
}

pub fn intro(visit: &Visit, entry: &Entry) -> Markup {
    html! {
        (progress::editor_switcher(visit, entry, None))
        @if entry.locale().is_some_and(|base| !entry.exists_in(base)) {
            p.notice {
                "This entry is written only in other locales. Change its shared fields here, or "
                "fill in its required ones to publish it in this locale too."
            }
        }
    }
}

/// The choice of the locale in which a new entry is written.
pub fn first_locales(visit: &Visit, site: &Snapshot, content_type: &ContentType) -> Markup {
    let is_offered = !site.locales().others().is_empty()
        && content_type.localized_fields().next().is_some()
        && ["key", "copy"].iter().all(|name| !visit.query.has(name));
    let chosen = visit.query.raw("locale");
    html! {
        @if is_offered {
            nav.tabs.locales aria-label="Locales" {
                @for locale in site.locales().all() {
                    @let tag = locale.tag().unwrap_or_default();
                    a href=(visit.here(&[("locale", tag), ("new", "")]))
                        aria-current=[(tag == chosen).then_some("page")] {
                        (locales::name(locale.code()))
                    }
                }
            }
        }
    }
}

/// Refuses the values that a write of them would.
pub fn check_form(entry: &Entry, patch: &Patch) -> Result<(), Error> {
    let writing = Writing::new(entry.settings().locales.clone(), None);
    let stamp = Stamp {
        sources: Vec::new(),
        at: Timestamp::now(),
        now: Timestamp::now(),
    };
    let (_, faults) = writing.try_patch(patch, &entry.content_type, entry.doc(), &stamp);
    if faults.is_empty() {
        Ok(())
    } else {
        Err(faults.into())
    }
}

pub fn has_any(entry: &Entry) -> bool {
    entry
        .locales()
        .others()
        .iter()
        .any(|locale| entry.is_written_in(locale))
}

/// Creates an unpublished entry again: from the form, which holds only the base locale, and with
/// the translations that it had, each as current as it was.
pub async fn recreate(
    visit: &Visit,
    target: &Target,
    entry: &Entry,
    base: Patch,
) -> Result<ChangeSet, Error> {
    let mut locales: Vec<&Locale> = entry.locales().all().iter().collect();
    locales.retain(|locale| locale.is_base() || entry.is_written_in(locale));
    // The first write has to make a whole entry.
    locales.sort_by_key(|locale| !entry.exists_in(locale));
    let mut set = None;
    for locale in locales {
        let mut patch = base.clone();
        let mut sources = Vec::new();
        if !locale.is_base() {
            patch.facts.clear();
            for field in entry.content_type.localized_fields() {
                let value = entry
                    .value_in(field, locale, Fallback::None)
                    .unwrap_or_default();
                patch.values.insert(field.name.clone(), value.into_owned());
                let translation = entry.doc().and_then(|doc| doc.translation(field, locale));
                sources.extend(translation.map(|own| (field.id.clone(), own.source.to_owned())));
            }
            patch = unsetting(patch);
        }
        let engine = visit
            .engine
            .in_locale(locale.tag())
            .translating_from(sources);
        let write = EntryWrite {
            key: entry.id.key.to_string(),
            expected: Expected::Anything,
            patch,
        };
        let written = engine.write_entry(&visit.actor, target, &entry.id.content_type, write);
        set = Some(written.await?.change_set);
    }
    Ok(set.ok_or_else(crate::pages::unknown_action)?)
}
