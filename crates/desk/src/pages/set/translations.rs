//! What a reviewer is told of an item's locales, besides its changed values.

use fluentcms_core::entry::{Entry, TranslationStatus};
use fluentcms_core::proposal::{Change, ItemDiff, Remarks};
use fluentcms_core::snapshot::Snapshot;
use maud::{Markup, html};
use serde_json::Value;

use super::Reading;
use crate::pages::translation::progress::Progress;
use crate::show::{addresses, locales, text, urls};

impl Reading<'_> {
    /// The translation editor, if that is where all of its changes are made.
    pub(super) fn editor_of(&self, diff: &ItemDiff) -> String {
        match diff.item.entry().zip(only_locale(diff)) {
            Some((id, code)) => urls::editor_in(id, code, &self.set.id),
            None => urls::editor(&diff.item, &self.set.id),
        }
    }

    /// What a change to a whole field translates, provided that it was made from that.
    pub(super) fn current_source(&self, diff: &ItemDiff, change: &Change) -> Option<&Value> {
        let [_, site] = self.review.sites();
        let entry = site.entry(diff.item.entry()?)?;
        let field = entry.content_type.field(&change.plain_path())?;
        let locale = entry.locales().find(change.locale()?)?;
        let is_outdated =
            entry.translation_status(field, locale) == Some(TranslationStatus::Outdated);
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

/// A row for the translations that were current before, and are not after.
pub fn outdated([before, after]: [Option<&Entry>; 2]) -> Markup {
    let Some((before, after)) = before.zip(after) else {
        return html! {};
    };
    let mut lines = Vec::new();
    for progress in Progress::of(after) {
        let mut labels = Vec::new();
        for field in progress.outdated {
            if before.translation_status(field, progress.locale) == Some(TranslationStatus::Current)
            {
                labels.push(text::field_label(field));
            }
        }
        if !labels.is_empty() {
            let labels = text::inline(&labels.join(", "));
            lines.push(html! { div { (locales::badge(progress.locale.code())) " " (labels) } });
        }
    }
    html! {
        @if !lines.is_empty() { dt { "Becomes outdated" } dd { @for line in lines { (line) } } }
    }
}
