//! The changes to one entry, by field: under their labels, and with objects and blocks laid out.

mod translations;

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::time::Instant;

use fluentcms_core::entry::{BLOCK_KEY, Entry};
use fluentcms_core::locale::{Locale, MOST_LOCALES, split_path};
use fluentcms_core::media::{Focus, MEDIA};
use fluentcms_core::proposal::Change;
use fluentcms_core::schema::{ContentType, Field, FieldId};
use fluentcms_core::snapshot::Snapshot;
use maud::{Markup, html};
use serde_json::Value;

use super::pictures::Pictures;
use super::places::{self, Place};
use super::{addresses, changes, focus, locales, text, values};

/// How far ahead an item is looked for in the old list, so that long lists stay cheap.
const ITEMS_SEARCHED: usize = 100;

pub struct Comparison<'a> {
    pub content_type: &'a ContentType,
    /// The entry after the changes.
    pub entry: Option<&'a Entry>,
    /// The site after them.
    pub site: &'a Snapshot,
    /// Absent where the files may since have changed, or the values name none by key.
    pub pictures: Option<Pictures<'a>>,
    pub deadline: Instant,
    /// The entry in each locale, made when a change first leads there.
    translated: [OnceCell<Box<Entry>>; MOST_LOCALES],
    /// The fields whose whole source has been shown.
    listed_sources: RefCell<HashSet<FieldId>>,
}

impl<'a> Comparison<'a> {
    pub fn new(
        content_type: &'a ContentType,
        entry: Option<&'a Entry>,
        site: &'a Snapshot,
        deadline: Instant,
    ) -> Self {
        Self {
            content_type,
            entry,
            site,
            pictures: None,
            deadline,
            translated: Default::default(),
            listed_sources: RefCell::default(),
        }
    }

    pub fn with_pictures(self, pictures: Pictures<'a>) -> Self {
        Self {
            pictures: Some(pictures),
            ..self
        }
    }
}

impl Comparison<'_> {
    pub fn list(&self, changes: &[Change]) -> Markup {
        html! {
            dl.facts {
                @for change in changes {
                    dt { (self.name(change)) }
                    dd { (self.with_source(change, &[])) }
                }
            }
        }
    }

    /// With its locale, if it has one.
    pub fn name(&self, change: &Change) -> Markup {
        let code = change.locale().or(self.locale_of(change).map(Locale::code));
        html! { (self.field_name(change)) @if let Some(code) = code { " " (locales::badge(code)) } }
    }

    pub fn field_name(&self, change: &Change) -> Markup {
        html! { span title=(text::flat(&change.path)) { (text::inline(&self.place(change).name)) } }
    }

    /// Each of `flagged` is highlighted in the new text.
    pub fn change(&self, change: &Change, flagged: &[&str]) -> Markup {
        let Change { before, after, .. } = change;
        let place = self.place(change);
        if let Some((_, from, to)) = change.movement() {
            return movement(place.value, from, to);
        }
        match &*change.plain_path() {
            "_url" => {
                let site = addresses::site_in(self.site, change.locale());
                return addresses::change(site, before.as_str(), after.as_str());
            }
            "_exists" if *after == true => return html! { "Readers get this page from now on." },
            "_exists" => return html! { "Readers no longer get this page." },
            _ => {}
        }
        if let Some(pictures) = &self.pictures {
            pictures.turn_to(change.locale());
        }
        if *self.content_type.slug == *MEDIA
            && let Some(markup) = self.change_of_file(change, flagged)
        {
            return markup;
        }
        let is_item = change.path.ends_with(']');
        // That the whole entry or item goes is said once.
        let is_whole = is_item || self.entry.is_none();
        html! {
            @if is_item && before.is_null() {
                p { span.badge.good { "Added" } }
            } @else if is_item && after.is_null() {
                p { span.badge.bad { "Removed" } }
            }
            @let are_times = changes::times(place.field, before, after).is_some();
            @if is_laid_out(place.field, before, after) || is_whole || are_times {
                (self.value(place.field, before, after, flagged))
                @if !is_whole { (changes::standing(change)) }
                (changes::record(change))
            } @else {
                (changes::change(change, flagged, self.deadline))
                (self.pictures(place.field, before, after))
            }
        }
    }

    /// Absent for a file's texts, which read as any others.
    fn change_of_file(&self, change: &Change, flagged: &[&str]) -> Option<Markup> {
        let Change { before, after, .. } = change;
        let in_words = |words: fn(&Value) -> String| {
            html! {
                div.text.diff {
                    @if !before.is_null() && before != after { del { (words(before)) } " " }
                    @if self.entry.is_some() { ins { (words(after)) } }
                }
                @if before == after { (changes::standing(change)) }
            }
        };
        match (change.path.as_str(), &self.pictures) {
            ("file", Some(pictures)) => Some(pictures.own_file()),
            ("file", None) => Some(self.value(None, before, after, flagged)),
            ("focus", pictures) => Some(html! {
                (in_words(|value| focus::in_words(Focus::from_json(value))))
                @if let Some(pictures) = pictures { (pictures.own_crops()) }
            }),
            ("private", _) => Some(in_words(|value| values::privacy_in_words(value).to_owned())),
            _ => None,
        }
    }

    fn place<'c>(&'c self, change: &'c Change) -> Place<'c> {
        let path = match change.movement() {
            Some((item, _, _)) => item,
            None => &change.path,
        };
        let removed = change.after.is_null().then_some(&change.before);
        places::locate(
            self.content_type,
            self.entry_for(change),
            &split_path(path).0,
            removed,
        )
    }

    /// Text stays as it is stored, since that is what a reviewer vouches for.
    pub fn value(
        &self,
        field: Option<&Field>,
        old: &Value,
        new: &Value,
        flagged: &[&str],
    ) -> Markup {
        if let Some(times) = changes::times(field, old, new) {
            return times;
        }
        if !is_laid_out(field, old, new) {
            return html! {
                div.row { (changes::words(old, new, flagged, self.deadline)) }
                (self.pictures(field, old, new))
            };
        }
        if !are_alike(old, new) {
            return html! {
                (self.value(field, old, &Value::Null, flagged))
                (self.value(field, &Value::Null, new, flagged))
            };
        }
        if old.is_array() || new.is_array() {
            return self.items(field, old, new, flagged);
        }
        // An object of the entry's own could be made to look like an embedded entry.
        if field.is_some_and(|field| field.targets().is_empty()) || self.pictures.is_some() {
            return self.members(field, old, new, flagged);
        }
        self.members(None, content(old), content(new), flagged)
    }

    fn members(&self, field: Option<&Field>, old: &Value, new: &Value, flagged: &[&str]) -> Markup {
        let gone = names(old).filter(|name| new.get(name).is_none());
        html! {
            dl.facts.nested {
                @for name in names(new).chain(gone) {
                    @let member = places::member(field, name);
                    dt { (text::inline(&places::member_name(member, name))) }
                    dd { (self.value(member, &old[name], &new[name], flagged)) }
                }
            }
        }
    }

    fn items(&self, list: Option<&Field>, old: &Value, new: &Value, flagged: &[&str]) -> Markup {
        html! {
            ol.values {
                @for (old, new) in paired(items_of(old), items_of(new)) {
                    @let item = if new.is_null() { old } else { new };
                    @let field = list.and_then(|list| list.item_field(item));
                    li {
                        @if let Some(kind) = places::block_name(field, item) {
                            span.badge { (text::inline(&kind)) }
                        }
                        (self.value(field, old, new, flagged))
                    }
                }
            }
        }
    }

    fn pictures(&self, field: Option<&Field>, old: &Value, new: &Value) -> Markup {
        match (&self.pictures, field) {
            (Some(pictures), Some(field)) => pictures.beside(field, old, new, self.deadline),
            _ => html! {},
        }
    }
}

fn movement(item: &Value, from: usize, to: usize) -> Markup {
    html! {
        span.badge.info { "Moved" } " "
        @if let Some(words) = places::item_words(item) { "“" (text::clipped(&words, 60)) "” " }
        "from place " (from + 1) " to place " (to + 1)
    }
}

/// Only a field that is meant for JSON is shown as that.
fn is_laid_out(field: Option<&Field>, old: &Value, new: &Value) -> bool {
    let is_json = field.is_some_and(|field| field.leaf().is_some() && field.targets().is_empty());
    let has_parts = |value: &Value| value.is_object() || !items_of(value).is_empty();
    !is_json && (has_parts(old) || has_parts(new))
}

fn are_alike(old: &Value, new: &Value) -> bool {
    let are_objects = old.is_object() && new.is_object() && old[BLOCK_KEY] == new[BLOCK_KEY];
    old.is_null() || new.is_null() || are_objects || (old.is_array() && new.is_array())
}

/// Both lists in their own order: an item that stays stands beside itself, and any other beside
/// null.
fn paired<'a>(mut old: &'a [Value], new: &'a [Value]) -> Vec<(&'a Value, &'a Value)> {
    let mut pairs = Vec::new();
    for item in new {
        let mut near = old.iter().take(ITEMS_SEARCHED);
        let Some(index) = near.position(|earlier| earlier == item) else {
            pairs.push((&Value::Null, item));
            continue;
        };
        pairs.extend(old[..index].iter().map(|gone| (gone, &Value::Null)));
        pairs.push((item, item));
        old = &old[index + 1..];
    }
    pairs.extend(old.iter().map(|gone| (gone, &Value::Null)));
    pairs
}

/// An entry that is embedded in a page reads as its values.
fn content(value: &Value) -> &Value {
    let is_entry = value["provenance"].get("human_reviewed").is_some();
    if is_entry && value["values"].is_object() && value["version"].is_i64() {
        &value["values"]
    } else {
        value
    }
}

fn names(object: &Value) -> impl Iterator<Item = &String> {
    let names = object
        .as_object()
        .into_iter()
        .flat_map(|members| members.keys());
    names.filter(|name| *name != BLOCK_KEY)
}

fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn two_lists_are_paired_so_that_each_keeps_its_order() {
        for (old, new, expected) in [
            (json!([1, 2]), json!([2]), json!([[1, null], [2, 2]])),
            (json!([1]), json!([2, 1]), json!([[null, 2], [1, 1]])),
            (
                json!([1, 2]),
                json!([2, 1]),
                json!([[1, null], [2, 2], [null, 1]]),
            ),
        ] {
            assert_eq!(json!(paired(items_of(&old), items_of(&new))), expected);
        }
    }
}
