//! A change to a translation, beside the source that it has to fit.

use fluentcms_core::entry::{Entry, Fallback, TranslationStatus};
use fluentcms_core::fault::top_field;
use fluentcms_core::locale::Locale;
use fluentcms_core::proposal::Change;
use fluentcms_core::schema::Field;
use maud::{Markup, html};
use serde_json::Value;

use super::Comparison;
use crate::show::{locales, places, text};

impl Comparison<'_> {
    /// [`Self::change`] in its own language and, for a translation, beside its source.
    pub fn with_source(&self, change: &Change, flagged: &[&str]) -> Markup {
        let Some(locale) = self.locale_of(change) else {
            return self.change(change, flagged);
        };
        if change.movement().is_some() {
            return self.change(change, flagged);
        }
        let field = self.content_type.field(top_field(&change.path));
        let Some((entry, field)) = self.entry.zip(field).filter(|_| !locale.is_base()) else {
            return locales::within(Some(locale), self.change(change, flagged));
        };
        let is_outdated =
            entry.translation_status(field, locale) == Some(TranslationStatus::Outdated);
        let is_confirmation = change.before == change.after;
        let translation = if is_confirmation {
            self.as_stored(Some(field), &change.after)
        } else {
            self.change(change, flagged)
        };
        html! {
            div.sides.translated {
                (self.source(entry, field, change))
                div {
                    p.row.side-name {
                        (locales::name(locale.code()))
                        @if is_outdated {
                            span.badge.warn { "Outdated" }
                        } @else if is_confirmation {
                            span.badge.info { "Said to be still right" }
                        }
                    }
                    (locales::within(Some(locale), translation))
                    @if is_outdated { p.quiet { "It was made from another source than this one." } }
                }
            }
        }
    }

    pub fn whole_beside_source(&self, field: &Field, locale: &Locale) -> Markup {
        let Some(entry) = self.entry else {
            return html! {};
        };
        let side = |locale: &Locale| {
            let value = entry.value_in(field, locale, Fallback::None);
            let value = value.as_deref().unwrap_or(&Value::Null);
            html! {
                p.row.side-name { (locales::name(locale.code())) }
                (locales::within(Some(locale), self.as_stored(Some(field), value)))
            }
        };
        html! {
            div.sides.translated {
                @if let Some(base) = entry.locales().base() { div.source { (side(base)) } }
                div { (side(locale)) }
            }
        }
    }

    /// The language of the changed value. A shared one has none.
    pub(super) fn locale_of(&self, change: &Change) -> Option<&Locale> {
        let all = self.site.locales();
        match change.locale() {
            Some(code) => all.find(code),
            None => locales::of_field(
                self.content_type.field(top_field(&change.path))?,
                all.base(),
            ),
        }
    }

    /// The entry with the values that the change's path leads into.
    pub(super) fn entry_for(&self, change: &Change) -> Option<&Entry> {
        let entry = self.entry?;
        let mut all = entry.locales().all().iter().zip(&self.translated);
        match all.find(|(locale, _)| Some(locale.code()) == change.locale()) {
            Some((locale, made)) => {
                Some(made.get_or_init(|| Box::new(entry.in_locale(locale, Fallback::Used))))
            }
            None => Some(entry),
        }
    }

    /// A whole value with its tokens and addresses as they are written.
    pub fn as_stored(&self, field: Option<&Field>, value: &Value) -> Markup {
        match value {
            Value::Null => html! { p.quiet { "Empty" } },
            Value::String(written) => text::block(written),
            _ => self.value(field, value, value, &[]),
        }
    }

    fn source(&self, entry: &Entry, field: &Field, change: &Change) -> Markup {
        let base = entry.locales().base();
        let place = places::locate(self.content_type, Some(entry), &change.plain_path(), None);
        let whole = entry.values.get(&field.name).unwrap_or(&Value::Null);
        html! {
            div.source {
                p.row.side-name {
                    @if let Some(base) = base { (locales::name(base.code())) }
                    span.badge { "Source" }
                }
                @if self.lines_up(entry, change) {
                    (locales::within(base, self.as_stored(place.field, place.value)))
                } @else if self.listed_sources.borrow_mut().insert(field.id.clone()) {
                    p.quiet {
                        "Its items do not line up with the translation's, so this is all of it."
                    }
                    (locales::within(base, self.as_stored(Some(field), whole)))
                } @else {
                    p.quiet { "All of it stands beside an earlier change to this field." }
                }
            }
        }
    }

    /// Whether each list on the change's path is as long in the source, and has the same kind of
    /// block there. Otherwise an index would pair texts that have nothing to do with each other.
    fn lines_up(&self, source: &Entry, change: &Change) -> bool {
        let path = change.plain_path();
        if path.ends_with(']') && change.after.is_null() {
            return false;
        }
        let sides = [Some(source), self.entry_for(change)];
        path.match_indices(['[', ']']).all(|(index, bracket)| {
            let end = index + usize::from(bracket == "]");
            let [ours, theirs] =
                sides.map(|side| places::locate(self.content_type, side, &path[..end], None));
            ours.name == theirs.name
                && ours.value.as_array().map(Vec::len) == theirs.value.as_array().map(Vec::len)
        })
    }
}
