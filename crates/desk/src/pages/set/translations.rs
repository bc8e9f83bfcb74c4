//! What a reviewer is told of an item's locales, besides its changed values.

use fluentcms_core::entry::TranslationStatus::{Current, Outdated};
use fluentcms_core::entry::{Entry, Fallback, TranslationStatus};
use fluentcms_core::locale::Locale;
use fluentcms_core::proposal::{Change, ItemDiff, Remarks};
use fluentcms_core::schema::Field;
use fluentcms_core::snapshot::Snapshot;
use maud::{Markup, html};
use serde_json::Value;

use super::Reading;
use crate::show::comparison::Comparison;
use crate::show::{addresses, locales, text};

impl Reading<'_> {
    /// The entry before the set, and after it.
    pub(super) fn sides_of(&self, diff: &ItemDiff) -> [Option<&Entry>; 2] {
        let sites = self.review.sites();
        sites.map(|site| site.entry(diff.item.entry()?).map(AsRef::as_ref))
    }

    /// What a change to a whole field translates, provided that it was made from that.
    pub(super) fn current_source(&self, diff: &ItemDiff, change: &Change) -> Option<&Value> {
        let [_, site] = self.review.sites();
        let entry = site.entry(diff.item.entry()?)?;
        let field = entry.content_type.field(&change.plain_path())?;
        let locale = entry.locales().find(change.locale()?)?;
        let is_outdated = entry.translation_status(field, locale) == Some(Outdated);
        (!is_outdated).then(|| entry.values.get(&field.name).unwrap_or(&Value::Null))
    }
}

/// The code of the locale that every change is in, unless that is the base.
pub fn only_locale(diff: &ItemDiff) -> Option<&str> {
    diff.item.plain_entry()?;
    let code = diff.changes.first()?.locale()?;
    diff.changes
        .iter()
        .all(|change| change.locale() == Some(code))
        .then_some(code)
}

/// A row for each way in which its other addresses change, unless the base's does just the same.
pub fn addresses(site: &Snapshot, remarks: &Remarks) -> Markup {
    let mut rows: Vec<(_, Vec<&str>)> = Vec::new();
    for (code, url) in &remarks.urls {
        match rows.iter_mut().find(|(other, _)| *other == url) {
            Some((_, codes)) => codes.push(code),
            None if remarks.url.as_ref() == Some(url) => {}
            None => rows.push((url, vec![code])),
        }
    }
    html! {
        @for (url, codes) in rows {
            @let site = addresses::site_in(site, codes.first().copied());
            dt { "Address" @for code in codes { " " (locales::badge(code)) } }
            dd { (addresses::change(site, url.before.as_deref(), url.after.as_deref())) }
        }
    }
}

/// By locale, the fields whose translations go from one status to the other.
fn turning(
    [before, after]: [Option<&Entry>; 2],
    [from, to]: [TranslationStatus; 2],
) -> Vec<(&Locale, Vec<&Field>)> {
    let Some((before, after)) = before.zip(after) else {
        return Vec::new();
    };
    let mut turned = Vec::new();
    for locale in after.locales().others() {
        let mut fields: Vec<&Field> = after.content_type.localized_fields().collect();
        fields.retain(|field| {
            after.translation_status(field, locale) == Some(to)
                && before.translation_status(field, locale) == Some(from)
        });
        if !fields.is_empty() {
            turned.push((locale, fields));
        }
    }
    turned
}

/// The objects, lists and blocks that become current through a change, perhaps to just one part.
fn renewed(entries: [Option<&Entry>; 2]) -> Vec<(&Locale, &Field)> {
    let mut renewed = Vec::new();
    for (locale, fields) in turning(entries, [Outdated, Current]) {
        for field in fields.into_iter().filter(|field| field.leaf().is_none()) {
            let [before, after] =
                entries.map(|entry| entry?.value_in(field, locale, Fallback::None));
            if before != after {
                renewed.push((locale, field));
            }
        }
    }
    renewed
}

pub fn renews_a_whole_field(entries: [Option<&Entry>; 2]) -> bool {
    !renewed(entries).is_empty()
}

/// A row for each of those with all of both texts, since an approval vouches for every part.
pub fn now_current(entries: [Option<&Entry>; 2], comparison: &Comparison) -> Markup {
    html! {
        @for (locale, field) in renewed(entries) {
            dt { "Becomes current" }
            dd {
                p { (locales::badge(locale.code())) " All of " (text::inline(&text::field_label(field))) }
                (comparison.whole_beside_source(field, locale))
            }
        }
    }
}

/// For a table's row: the locales in which something becomes outdated.
pub fn outdated_badge(entries: [Option<&Entry>; 2]) -> Markup {
    let turned = turning(entries, [Current, Outdated]);
    let codes: Vec<&str> = turned.iter().map(|(locale, _)| locale.code()).collect();
    html! { @if !codes.is_empty() { " " span.badge.warn { "Outdates " (codes.join(", ")) } } }
}

/// A row for the translations that were current before, and are not after.
pub fn outdated(entries: [Option<&Entry>; 2]) -> Markup {
    let mut lines = Vec::new();
    for (locale, fields) in turning(entries, [Current, Outdated]) {
        let labels: Vec<String> = fields.into_iter().map(text::field_label).collect();
        let labels = text::inline(&labels.join(", "));
        lines.push(html! { div { (locales::badge(locale.code())) " " (labels) } });
    }
    html! {
        @if !lines.is_empty() { dt { "Becomes outdated" } dd { @for line in lines { (line) } } }
    }
}
